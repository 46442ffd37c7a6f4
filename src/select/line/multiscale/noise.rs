//! Ties and dependence, as the scores see them: counts that are noisier than chance.

use std::borrow::Cow;

use crate::base::grid::{Atom, skip};
use crate::diagnosis::{Diagnosis, ramp};
use crate::summary::line::{Blocks, Summary, noise_in_cells};

/// The atoms, with the pairs of observations that are left out together as their self-pairs: the
/// copies of a value, up to the excess noise, and the draws of a chain that depend on each other.
pub(super) fn with_dependent_pairs<'a>(
    summary: &'a Summary,
    diagnosis: &Diagnosis,
) -> Cow<'a, [Atom]> {
    let for_ties = diagnosis.excess_noise.max(noise_of_heaps(summary, diagnosis));
    let for_chains = summary.blocks.as_ref().map_or(1.0, |blocks| design_effect(summary, blocks));
    if for_ties == 1.0 && for_chains == 1.0 {
        return Cow::Borrowed(&summary.atoms);
    }
    let mut values = summary.values();
    let in_atom = |(index, atom): (usize, &Atom)| {
        let next = summary.atoms.get(index + 1).map_or(f64::INFINITY, |next| next.position);
        let count = skip(values, 0, |value| value.position <= atom.position.midpoint(next));
        copies_among(values.split_off(..count).unwrap_or_default(), diagnosis)
    };
    let local = Vec::from_iter(summary.atoms.iter().enumerate().map(in_atom));
    let inflated = |(index, &atom): (usize, &Atom)| {
        // After importance resampling, the values in one tail have far more copies than the rest.
        // A value that has far more than its neighbours is a feature of the density, and stays so.
        let beside = |other: usize| local.get(other).copied().unwrap_or(1.0);
        let hereabouts = local[index].min(beside(index.wrapping_sub(1)).max(beside(index + 1)));
        let copies = for_ties.min(atom.copies()).max(hereabouts).max(for_chains);
        Atom { self_pairs: copies * atom.self_pairs, ..atom }
    };
    summary.atoms.iter().enumerate().map(inflated).collect()
}

/// The copies of a typical observation among some `values`, as far as they are sure to be one.
fn copies_among(values: &[Atom], diagnosis: &Diagnosis) -> f64 {
    let masses = &diagnosis.point_masses;
    let is_smooth = |value: &&Atom| {
        let after =
            masses.partition_point(|it| it.value < value.position && !it.holds(value.position));
        !masses.get(after).is_some_and(|it| it.holds(value.position))
    };
    let add = |[all, own]: [f64; 2], value: &Atom| {
        [all + value.mass * value.mass, own + value.self_pairs]
    };
    match values.iter().filter(is_smooth).fold([0.0; 2], add) {
        [all, own] if all > own && own > 0.0 => (all / own).powf(diagnosis.unexplained),
        _ => 1.0,
    }
}

/// Evenly spaced heaps average out under a kernel that hides them, but uneven ones stay as noise.
/// That can be told from the density's own shape only where the heaps are many.
fn noise_of_heaps(summary: &Summary, diagnosis: &Diagnosis) -> f64 {
    /// The numbers of heaps to a standard deviation over which the measure comes to be trusted.
    const MANY: [f64; 2] = [20.0, 60.0];
    diagnosis.heaping.map_or(1.0, |step| {
        let trust = ramp(super::central_scale(&summary.atoms) / step, MANY[0], MANY[1]);
        noise_in_cells(summary.values(), step).powf(trust)
    })
}

/// The variance between blocks of the mass in an interval, over that for independent draws.
fn design_effect(summary: &Summary, blocks: &Blocks) -> f64 {
    /// Intervals of equal mass, about as wide as the rungs that usually win.
    const INTERVALS: usize = 12;
    let (mut ends, mut below) = (Vec::with_capacity(INTERVALS), 0.0);
    for atom in &summary.atoms {
        below += atom.mass;
        if below * INTERVALS as f64 >= ends.len() as f64 + 1.0 - 1e-9 {
            ends.push(atom.position + blocks.cell_width / 2.0);
        }
    }
    ends.push(f64::MAX);
    let masses_in = |block: &Vec<Atom>| {
        let mut start = 0;
        let up_to = |end: &f64| {
            let stop = skip(block, start, |atom| atom.position <= *end);
            block[std::mem::replace(&mut start, stop)..stop].iter().map(|atom| atom.mass).sum()
        };
        ends.iter().map(up_to).collect::<Vec<f64>>()
    };
    let by_block: Vec<Vec<f64>> = blocks.atoms.iter().map(masses_in).collect();
    let shares: Vec<f64> = blocks.masses().collect();
    let (mut between, mut by_chance) = (0.0, 0.0);
    for interval in 0..ends.len() {
        let mass: f64 = by_block.iter().map(|masses| masses[interval]).sum();
        let squares =
            by_block.iter().zip(&shares).map(|(m, share)| (m[interval] - share * mass).powi(2));
        between += squares.sum::<f64>() / blocks.cross_pairs();
        by_chance += mass * (1.0 - mass) * summary.self_pairs;
    }
    // Chains that disagree entirely are still worth two observations.
    (between / by_chance).min(0.5 / summary.self_pairs).max(1.0)
}
