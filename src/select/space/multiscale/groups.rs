//! Rows that share a value because they belong together, as pupils share their school's mean.
//!
//! Such a column has as many independent values as there are groups. Rounding does not explain its
//! ties, so spreading them leaves stripes, and those must count as noise.

use glam::DVec3;

use super::rows::Row;
use crate::base::grid::{Atom, GOLDEN};
use crate::base::support::Support;
use crate::diagnosis::Diagnosis;
use crate::summary::space::cloud::{column_summary, systematic};

/// The rows from which pairs are taken.
const PROBES: usize = 2048;

/// The groups that the values of one column make.
#[derive(Clone, Debug)]
pub(super) struct Groups {
    /// The variance of the column's counts over that for independent values.
    pub excess_noise: f64,
    /// Pairs of different observations that share a value.
    pairs: Vec<[Row; 2]>,
}

impl Default for Groups {
    fn default() -> Self {
        Self { excess_noise: 1.0, pairs: Vec::new() }
    }
}

impl Groups {
    /// From a column's distinct `values` in order, and distinct `rows` with the place of each in
    /// those. Unless the rows `are_observations`, they stand for boxes, which hide some ties.
    pub fn new(
        values: &[f64],
        rows: impl ExactSizeIterator<Item = (usize, Row)> + Clone,
        support: Support,
        are_observations: bool,
    ) -> Self {
        /// The fewest rows that show a tie, since a pair of a box's own points may share a value.
        /// And a factor for the rest of each group, which boxes have mixed with its neighbours.
        const IN_BOXES: (usize, f64) = (3, 2.0);
        if values.len() == rows.len() {
            return Self::default();
        }
        let empty = |&position: &f64| Atom { position, mass: 0.0, self_pairs: 0.0 };
        let (mut atoms, mut counts) =
            (Vec::from_iter(values.iter().map(empty)), vec![0; values.len()]);
        for (value, row) in rows.clone() {
            atoms[value].mass += row.mass;
            atoms[value].self_pairs += row.mass * row.share;
            counts[value] += 1;
        }
        let (fewest, for_hidden) = if are_observations { (1, 1.0) } else { IN_BOXES };
        let is_seen = |value: usize| counts[value] >= fewest;
        let atoms = Vec::from_iter((0..values.len()).filter(|&k| is_seen(k)).map(|k| atoms[k]));
        if atoms.is_empty() {
            return Self::default();
        }
        let excess = Diagnosis::of(&column_summary(atoms, support)).excess_noise - 1.0;
        if excess > 0.0 {
            let seen = rows.filter(|&(value, _)| is_seen(value));
            Self { excess_noise: 1.0 + for_hidden * excess, pairs: pairs(seen.collect()) }
        } else {
            Self::default()
        }
    }

    /// For a kernel of any bandwidth, the number of rows that are in effect one observation. It is
    /// fewer under a narrow one, which holds only part of a group. `place` puts a row on the chart.
    pub fn copies(&self, place: impl Fn(Row) -> Option<DVec3>) -> impl Fn(f64) -> f64 {
        let square = |&[a, b]: &[Row; 2]| Some(place(a)?.distance_squared(place(b)?));
        let squares = Vec::from_iter(self.pairs.iter().filter_map(square));
        move |bandwidth| {
            let kernel = |square: &f64| (-square / (2.0 * bandwidth * bandwidth)).exp();
            let overlap = squares.iter().map(kernel).sum::<f64>() / squares.len().max(1) as f64;
            1.0 + (self.excess_noise - 1.0) * overlap
        }
    }
}

/// Rows picked by their mass, each with another of its value that is picked alike.
fn pairs(mut rows: Vec<(usize, Row)>) -> Vec<[Row; 2]> {
    rows.sort_by_key(|&(value, _)| value);
    let mut below = vec![0.0];
    below.extend(rows.iter().scan(0.0, |sum, (_, row)| {
        *sum += row.mass;
        Some(*sum)
    }));
    let with_partner = |(k, probe): (usize, usize)| {
        let (value, row) = rows[probe];
        let [start, end] = [value, value + 1].map(|next| rows.partition_point(|it| it.0 < next));
        let share = (k as f64 * GOLDEN).fract();
        let place = below[start] + share * (below[end] - below[start]);
        let partner = start + below[start + 1..end].partition_point(|&sum| sum <= place);
        (partner != probe || row.mass > 1.5 * row.share).then(|| [row, rows[partner].1])
    };
    let probes = systematic(rows.iter().map(|(_, row)| row.mass), below[rows.len()], PROBES);
    probes.into_iter().enumerate().filter_map(with_partner).collect()
}
