//! A slice of any joint estimate, as a mixture of narrow Gaussian kernels on a lattice.
//!
//! The lattice grows outwards from the data for as long as the density matters, so empty space
//! costs nothing, and it is made finer until the density changes little from node to node.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::cumulative::{Cumulative, on_scale};
use super::lattice::{Lattice, Node, Ruler};
use crate::base::error::{Result, ensure};
use crate::base::exec::Exec;
use crate::base::matrix::padded;
use crate::base::support::Boundary;
use crate::base::transform::{Transform, TransformedAxis};
use crate::estimate::kernels::{Kernels, require_data_near};
use crate::estimate::space::Form;
use crate::fit::JointFit;
use crate::query::Quantity;
use crate::sample::Column;
use crate::summary::space::cloud::systematic;

const MOST_NODES: usize = 1 << 16;

/// The most that a second difference may be, over the peak: a seventh of a normal curve's
/// standard deviation between nodes.
const MOST_BEND: f64 = 0.02;

struct Slice<'a> {
    fit: &'a JointFit,
    given: &'a [(usize, f64)],
    free: &'a [usize],
    /// The lattice is even on these scales of the free axes.
    scales: &'a [TransformedAxis],
    /// Observations near the slice, by their coordinates along it.
    seeds: Vec<Vec<f64>>,
}

pub(super) fn tabulate(
    fit: &JointFit,
    given: &[(usize, f64)],
    free: &[usize],
    scales: &[TransformedAxis],
    exec: &Exec,
) -> Result<Kernels> {
    const SEEDS: usize = 512;
    /// The highest share of the peak at which a heavy tail may be cut off.
    const HIGHEST_CUTOFF: f64 = 2e-4;
    let (kernels, exec) = (fit.kernels(), &exec.starting());
    let (window, closeness) = neighbourhood(fit, &kernels, given)?;
    let near = Vec::from_iter(closeness.iter().zip(&kernels.masses).map(|(k, mass)| k * mass));
    let share: f64 = near.iter().sum();
    require_data_near(share, fit.size())?;
    let along = |row: usize| {
        let scaled = |(&axis, scale)| on_scale(scale, kernels.centres[(row, axis)]);
        free.iter().zip(scales).map(scaled).collect()
    };
    let seeds = systematic(near.iter().copied(), share, SEEDS).into_iter().map(along).collect();
    let slice = Slice { fit, given, free, scales, seeds };

    let width = |(&axis, scale): (&usize, &TransformedAxis)| {
        if scale.transform == Transform::None { window[axis] } else { 1.0 }
    };
    let widths = Vec::from_iter(free.iter().zip(scales).map(width));
    let (mut factor, mut cutoff) = (0.5, if free.len() == 1 { 1e-9 } else { 1e-6 });
    let mut found: Option<Lattice> = None;
    // Past these many steps, only a jump is left to resolve.
    for _ in 0..64 {
        match slice.grow(&Vec::from_iter(widths.iter().map(|h| h * factor)), cutoff, exec)? {
            Some(lattice) => {
                if found.insert(lattice).sharpest_bend() <= MOST_BEND {
                    break;
                }
                factor /= 2.0;
            }
            None if 10.0 * cutoff < HIGHEST_CUTOFF => cutoff *= 10.0,
            None if found.is_none() => factor *= 4.0,
            None => break,
        }
    }
    let found = found.filter(|lattice| !lattice.heights.is_empty());
    ensure!(found.is_some(), OutOfSupport, "the density is 0 all along the given values");
    let squares: f64 = closeness.iter().zip(&kernels.self_pairs).map(|(k, it)| k * k * it).sum();
    let found = found.expect("it was checked");
    let lattice = slice.integrated(&found).unwrap_or_else(|| found.sharpened());
    Ok(lattice.kernels(&widths, squares / share / share))
}

/// The widths of a window that counts as near, and its height at each point for a peak of 1. It is
/// the fit's own kernel by the slice, but no wider than Scott's rule: a local normal fit borrows
/// strength from far away, and that is not the same as having data here.
fn neighbourhood(
    fit: &JointFit,
    kernels: &Kernels,
    given: &[(usize, f64)],
) -> Result<(Vec<f64>, Vec<f64>)> {
    let closeness = |window: &[f64]| {
        let square = |centre: ndarray::ArrayView1<f64>| -> f64 {
            let offset = |&(axis, value): &(usize, f64)| {
                let (support, gap) = (kernels.supports[axis], (value - centre[axis]).abs());
                let is_circle = support.boundary == Boundary::Periodic;
                (if is_circle { gap.min(support.width() - gap) } else { gap }) / window[axis]
            };
            given.iter().map(|given| offset(given).powi(2)).sum()
        };
        Vec::from_iter(kernels.centres.outer_iter().map(square))
    };
    let widths = &kernels.bandwidth.widths;
    let squares = closeness(widths);
    let nearest = (0..squares.len()).min_by(|&a, &b| squares[a].total_cmp(&squares[b]));
    let place = kernels.centres.row(nearest.unwrap_or(0)).to_vec();
    let local = match &fit.form {
        Form::Multiscale(estimate) => estimate.widths_at(padded(&place, 0.0)),
        _ => padded(widths, 1.0) * fit.local_bandwidth(&place)?,
    };
    let (scatter, rule) =
        (kernels.scatter(widths), fit.effective_size().powf(-1.0 / (widths.len() + 4) as f64));
    let width = |(axis, h): (usize, &f64)| match rule * scatter[(axis, axis)].sqrt() {
        most if most > 0.0 => local[axis].min(h * most),
        _ => local[axis],
    };
    let window = Vec::from_iter(widths.iter().enumerate().map(width));
    let heights = closeness(&window).into_iter().map(|square| (-0.5 * square).exp()).collect();
    Ok((window, heights))
}

impl Slice<'_> {
    /// The nodes at about these `spacings` that are joined to a seed by densities above `cutoff`
    /// times the peak, or `None` if they are too many.
    fn grow(&self, spacings: &[f64], cutoff: f64, exec: &Exec) -> Result<Option<Lattice>> {
        let ruler = |(k, scale): (usize, &TransformedAxis)| {
            Ruler::new(
                scale.transformed_support(),
                self.seeds[self.seeds.len() / 2][k],
                spacings[k],
            )
        };
        let rulers = self.scales.iter().enumerate().map(ruler).collect();
        let mut lattice = Lattice { rulers, heights: BTreeMap::new(), log_peak: 0.0 };
        let place = |seed: &Vec<f64>| {
            [0, 1].map(|k| lattice.rulers.get(k).map_or(0, |ruler| ruler.place(seed[k])))
        };
        let (mut front, mut log_peak) =
            (BTreeSet::from_iter(self.seeds.iter().map(place)), f64::MIN);
        while !front.is_empty() {
            if lattice.heights.len() + front.len() > MOST_NODES {
                return Ok(None);
            }
            let logs = self.log_densities(&lattice.rulers, &front, exec)?;
            log_peak = logs.iter().copied().fold(log_peak, f64::max);
            lattice.heights.extend(front.iter().copied().zip(logs.iter().copied()));
            let high = front.iter().zip(&logs).filter(|(_, log)| **log > log_peak + cutoff.ln());
            let beside = high.flat_map(|(&node, _)| lattice.neighbours(node));
            front = beside.filter(|node| !lattice.heights.contains_key(node)).collect();
        }
        lattice.heights.values_mut().for_each(|height| *height = (*height - log_peak).exp());
        lattice.heights.retain(|_, height| *height > 1e-3 * cutoff);
        Ok(Some(Lattice { log_peak, ..lattice }))
    }

    /// The masses between even nodes on a line, if the heights that were `found` miss its area.
    fn integrated(&self, found: &Lattice) -> Option<Lattice> {
        const MOST_MISSED: f64 = 0.02;
        const NODES: f64 = 16_384.0;
        let (Form::Multiscale(estimate), &[axis], [scale]) =
            (&self.fit.form, self.free, self.scales)
        else {
            return None;
        };
        if scale.support.boundary == Boundary::Periodic {
            return None;
        }
        let mut through = DVec3::ZERO;
        self.given.iter().for_each(|&(axis, value)| through[axis] = value);
        let log_area =
            found.log_peak + (found.rulers[0].spacing * found.heights.values().sum::<f64>()).ln();
        let cumulative = Cumulative::new(estimate, through, (axis, scale), log_area);
        // Heights that are resolved may also have found a peak between the chart's steps.
        let (missed, is_resolved) = (cumulative.total() - 1.0, found.sharpest_bend() <= MOST_BEND);
        let is_wrong = missed > MOST_MISSED || (missed < -MOST_MISSED && !is_resolved);
        let [low, high] = cumulative.extent();
        if !(is_wrong && missed.is_finite() && low < high) {
            return None;
        }
        let ruler = Ruler::new(scale.transformed_support(), low, (high - low) / NODES);
        let below = |place| cumulative.up_to(ruler.position(place) - ruler.spacing / 2.0);
        let places = ruler.place(low)..=ruler.place(high);
        let masses = places.map(|place| ([place, 0], below(place + 1) - below(place)));
        let heights = BTreeMap::from_iter(masses.filter(|&(_, mass)| mass > 0.0));
        // To reach one cluster's heavy tails, a step may have to blur far more mass than they hold.
        let blurred = heights.values().copied().fold(0.0, f64::max);
        (estimate.clusters.len() > 1 || blurred < 2.0 * missed.abs()).then_some(Lattice {
            rulers: vec![ruler],
            heights,
            log_peak: 0.0,
        })
    }

    fn log_densities(
        &self,
        rulers: &[Ruler],
        nodes: &BTreeSet<Node>,
        exec: &Exec,
    ) -> Result<Vec<f64>> {
        let mut columns = vec![Vec::new(); self.fit.dimensions()];
        for &(axis, value) in self.given {
            columns[axis] = vec![value; nodes.len()];
        }
        let mut log_stretches = vec![0.0; nodes.len()];
        for (k, (&axis, scale)) in self.free.iter().zip(self.scales).enumerate() {
            for (node, sum) in nodes.iter().zip(&mut log_stretches) {
                let y = rulers[k].position(node[k]);
                columns[axis].push(scale.inverse(y));
                *sum += scale.log_stretch(y);
            }
        }
        let (columns, mut logs) =
            (Vec::from_iter(columns.iter().map(Column::from)), vec![0.0; nodes.len()]);
        self.fit.evaluate(Quantity::LogPdf, &columns, &mut logs, exec)?;
        Ok(logs.iter().zip(log_stretches).map(|(log, stretch)| log + stretch).collect())
    }
}
