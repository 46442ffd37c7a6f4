//! Single values that have a probability of their own, such as zeros in rainfall, or a top code.
//!
//! Every value has a residual from what its neighbours predict. Heaps and repeats give residuals of
//! all sizes. Point masses are outliers among the residuals, however many of them there are.

use super::lattice::{Lattice, cut_down, take_strays};
use super::{Diagnosis, ramp};
use crate::base::error::{Brief, Note, NoteKind};
use crate::base::grid::Atom;
use crate::base::support::{Boundary, Support};
use crate::summary::line::{Blocks, Summary, expected_mass, residual};

/// A point mass has a residual over this many times that of any value which is not one.
const OUTLYING: f64 = 3.0;

/// Its count is also from over the first to the second of these times those of the values near it.
/// The density's own shape can double a count, however large the sample.
const TALL: [f64; 2] = [2.0, 3.0];

/// A value that has a probability of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PointMass {
    pub value: f64,
    /// Its share of the whole sample, over what the smooth part gives that value.
    pub mass: f64,
    /// The share of the observations at the value that belong to the smooth part.
    pub(super) smooth_share: f64,
    /// Values this near differ from it only by arithmetic noise.
    tolerance: f64,
}

impl PointMass {
    pub fn holds(&self, value: f64) -> bool {
        (value - self.value).abs() <= self.tolerance
    }
}

/// The point masses among the `values` of a sample of this `size`, and the values without them.
pub(super) fn split(
    values: &[Atom],
    size: f64,
    tolerance: f64,
    taken: fn(f64) -> f64,
) -> (Vec<PointMass>, Vec<Atom>) {
    // A stray on each side would make an ordinary site of a lattice stand out.
    let mut sites = values.to_vec();
    let (strays, values) = (take_strays(&mut sites), &sites);
    let mut cuts = outliers(values, size);
    cuts.iter_mut().for_each(|(_, share)| *share = taken(*share));
    let mut rest = cut_down(values, &cuts);
    let describe = |&(index, _): &(usize, f64)| {
        let (Atom { position: value, mass, .. }, level) = (values[index], rest[index].mass);
        PointMass { value, mass: mass - level, smooth_share: level / mass, tolerance }
    };
    let found = cuts.iter().map(describe).collect();
    rest.retain(|value| value.mass > 0.0);
    rest.extend(strays);
    rest.sort_by(|a, b| a.position.total_cmp(&b.position));
    (found, rest)
}

/// The index of each value whose residual stands clear of the ordinary ones, in order, and the share
/// of its excess to take as a point mass. That rises from 0 with the evidence (firm thresholding),
/// so one more copy never changes much.
fn outliers(values: &[Atom], size: f64) -> Vec<(usize, f64)> {
    // Where counts are small, the greatest of n Poisson residuals grows as log n.
    let least = size.ln().max(OUTLYING);
    let judge = |index: usize| {
        let expected = expected_mass(values, index);
        let tallness = ramp(values[index].mass / expected, TALL[0], TALL[1]);
        (residual(&values[index], expected), tallness, index)
    };
    let tied = (0..values.len()).filter(|&index| values[index].copies() > least / OUTLYING);
    let mut ranked: Vec<_> = tied.map(judge).filter(|it| it.0 > least / OUTLYING).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    // Evenly spaced ones, with three gaps or more to show it.
    let are_heaps = |count: usize| {
        let mut tall = Vec::from_iter(ranked[..count].iter().map(|it| values[it.2]));
        tall.sort_by(|a, b| a.position.total_cmp(&b.position));
        count > 3 && Lattice::of(&tall).is_regular()
    };
    let (mut cuts, mut share) = (Vec::new(), 0.0);
    for rank in (0..ranked.iter().take_while(|it| it.1 > 0.0).count()).rev() {
        let (residual, tallness, index) = ranked[rank];
        let ordinary = ranked.get(rank + 1).map_or(least, |next| OUTLYING * next.0);
        // A value is as much of a point mass as any with a smaller residual.
        let own = ramp(residual / ordinary, 1.0, 1.5);
        if own > share && !are_heaps(rank + 1) {
            share = own;
        }
        cuts.extend((share > 0.0).then_some((index, share * tallness)));
    }
    // Large heaps have residuals as great as a point mass's, and so hide it. But they follow the
    // density, which zeros and top codes at the ends of the sample do not.
    for &(residual, _, index) in ranked.iter().filter(|it| it.0 > least) {
        let share = match index {
            0 => over_heaps(values.iter()),
            _ if index == values.len() - 1 => over_heaps(values.iter().rev()),
            _ => continue,
        };
        cuts.extend((share > 0.0).then_some((index, share * ramp(residual / least, 1.0, 1.5))));
    }
    cuts.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    cuts.dedup_by_key(|&mut (index, _)| index);
    cuts
}

/// From 0 to 1: how far the first of the `values` is above any of the next, as far as it takes to
/// pass as much mass again and three heaps. A heap has over the root of its copies.
fn over_heaps<'a>(mut values: impl Iterator<Item = &'a Atom>) -> f64 {
    let Some(end) = values.next() else { return 0.0 };
    let (mut passed, mut heaps, mut tallest) = (0.0, 0, 0.0_f64);
    for value in values {
        (passed, tallest) = (passed + value.mass, tallest.max(value.mass));
        heaps += usize::from(value.copies().powi(2) > end.copies());
        if passed > end.mass && heaps >= 3 {
            return ramp(end.mass / tallest, TALL[0], TALL[1]);
        }
    }
    0.0
}

/// The `summary` with these `atoms`, which lack the point masses unless they are cells.
pub(super) fn without(summary: &Summary, exact: Option<Vec<Atom>>, found: &[PointMass]) -> Summary {
    let mut rest = summary.clone();
    match exact {
        Some(atoms) => rest.atoms = atoms,
        None => subtract(&mut rest.atoms, found, summary),
    }
    if let Some(mut blocks) = rest.blocks.take() {
        let reach = blocks.cell_width / 2.0;
        let is_clear = |atom: &Atom| {
            found.iter().all(|it| (atom.position - it.value).abs() > reach.max(it.tolerance))
        };
        blocks.atoms.iter_mut().for_each(|block| block.retain(is_clear));
        rest.blocks = Some(Blocks::normalised(blocks)).filter(|blocks| blocks.atoms.len() > 1);
    }
    rest.normalised()
}

/// Takes each point mass out of the cells around it, nearest first.
fn subtract(cells: &mut Vec<Atom>, found: &[PointMass], summary: &Summary) {
    for &PointMass { value, mut mass, tolerance, .. } in found {
        let reach = summary.width_at(value) + tolerance;
        let from = cells.partition_point(|cell| cell.position < value - reach);
        let to = cells.partition_point(|cell| cell.position <= value + reach);
        let mut near: Vec<&mut Atom> = cells[from..to].iter_mut().collect();
        near.sort_by(|a, b| (a.position - value).abs().total_cmp(&(b.position - value).abs()));
        for cell in near {
            let taken = mass.min(cell.mass);
            // Less than half of an observation is rounding.
            let is_emptied = (cell.mass - taken) * cell.mass < cell.self_pairs / 2.0;
            let share = if is_emptied { 0.0 } else { 1.0 - taken / cell.mass };
            if share > 0.0 {
                cell.position = value + ((cell.position - value) / share).clamp(-reach, reach);
            }
            (cell.mass, cell.self_pairs, mass) =
                (share * cell.mass, share * cell.self_pairs, mass - taken);
        }
        cells[from..to].sort_by(|a, b| a.position.total_cmp(&b.position));
    }
    cells.retain(|cell| cell.mass > 0.0);
}

impl Diagnosis {
    /// Changes the linear boundary kernel for reflection if a point mass is on a bound, and says
    /// so. That kernel would give it a third more mass, at the cost of all the rest.
    pub fn reflect_point_mass_on_bound(&self, support: &mut Support) -> Option<Note> {
        let mut values = self.point_masses.iter().map(|mass| mass.value);
        let bound =
            values.find(|&x| support.is_linear() && [support.lower, support.upper].contains(&x))?;
        support.boundary = Boundary::Reflect;
        let message = format!(
            "the bound {} holds a point mass, so the estimate is reflected there to keep its size",
            Brief(bound)
        );
        Some(Note::new(NoteKind::PointMass, bound, message))
    }
}
