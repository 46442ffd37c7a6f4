//! Whether cells may hide equal values.
//!
//! Counts that vary as those of independent, distinct values do clear a sample at little cost.
//! They never convict one: a narrow peak looks like a tie until the values themselves are read.

use std::ops::Range;

use crate::base::exec::vectorised;
use crate::base::grid::Atom;
use crate::base::kernel::lanes::{at_least, at_most};
use crate::sample::MAX_MAGNITUDE;

/// In standard errors, a cell that is worth a closer look. A false alarm costs only time.
pub(super) const SPIKE: f64 = 6.0;

/// What is known of the equal values in a summary's cells.
#[derive(Debug)]
pub(crate) struct Ties {
    /// The distinct values in order, wherever the cells were suspect. Their masses are shares of the
    /// whole sample.
    pub values: Vec<Atom>,
    /// Whether they come from a few stretches that stand for the rest, which is then not clear of ties.
    pub are_typical: bool,
    /// The [`dispersion`] of an accumulator's cells, whose values cannot be read again. Otherwise 1.
    pub uncounted_noise: f64,
}

/// The mass that the neighbours of an atom predict for it, erring high, and at least that of one
/// of its observations.
///
/// Each side predicts its nearest mass, and where the masses rise towards the atom, carries that
/// rise on geometrically. A neighbour that stands out too is held to a multiple of the next ones.
pub(crate) fn expected_mass(atoms: &[Atom], index: usize) -> f64 {
    /// Observations added to each count, so that small ones show no steep rise by chance.
    const PRIOR: f64 = 10.0;
    const STEEPEST: f64 = 5.0;
    let one = atoms[index].self_pairs / atoms[index].mass;
    let predict = |near: &Atom, middle: &Atom, far: &Atom| {
        let median = median_of_three(near.mass, middle.mass, far.mass);
        let near = near.mass.clamp(median, STEEPEST * median);
        near * ((near + PRIOR * one) / (median + PRIOR * one))
    };
    let below = atoms[..index].last_chunk().map(|[far, middle, near]| predict(near, middle, far));
    let above =
        atoms[index + 1..].first_chunk().map(|[near, middle, far]| predict(near, middle, far));
    // A side that ends after two atoms shows no rise, but it does show a level.
    let level = |side: &[Atom]| if let [a, b] = side { a.mass.min(b.mass) } else { one };
    below
        .unwrap_or(level(&atoms[..index]))
        .max(above.unwrap_or(level(&atoms[index + 1..])))
        .max(one)
}

pub(crate) fn median_of_three(a: f64, b: f64, c: f64) -> f64 {
    a.min(b).max(a.max(b).min(c))
}

/// By how many Poisson standard errors an atom exceeds the `expected` mass.
pub(crate) fn residual(atom: &Atom, expected: f64) -> f64 {
    (atom.mass - expected) / (expected * atom.self_pairs / atom.mass).sqrt()
}

/// The median mass of the atoms near one. Among thousands of thin cells, many have two or three
/// light neighbours by chance.
fn median_around(atoms: &[Atom], index: usize) -> f64 {
    const REACH: usize = 12;
    let near = &atoms[index.saturating_sub(REACH)..atoms.len().min(index + REACH + 1)];
    let mut masses = Vec::from_iter(near.iter().map(|atom| atom.mass));
    *masses.select_nth_unstable_by((near.len() - 1) / 2, f64::total_cmp).1
}

/// The Poisson deviance of an atom's count from the `expected` mass. Unlike the square of a
/// [`residual`], it is close to chi-squared however small the counts are.
fn deviance(atom: &Atom, expected: f64) -> f64 {
    2.0 * atom.copies() * ((atom.mass / expected).ln() - 1.0 + expected / atom.mass)
}

/// The whole line.
pub(super) const EVERYWHERE: Range<f64> = -MAX_MAGNITUDE..MAX_MAGNITUDE.next_up();

/// Whether values that each come about this many `times` account for all that cells of this `width`
/// show: counts that vary just so much more than chance, and no spike beyond that.
pub(super) fn are_explained(atoms: &[Atom], width: f64, times: f64) -> bool {
    /// Heaps that add less than this to the noise count as a part of it in any case.
    const LEEWAY: f64 = 1.5;
    let repeated = |atom: &Atom| Atom { self_pairs: times * atom.self_pairs, ..*atom };
    (1.0 / LEEWAY..LEEWAY).contains(&(noise_in_cells(atoms, width) / times))
        && Suspects::of(&Vec::from_iter(atoms.iter().map(repeated)), width).spikes.is_empty()
}

/// What the counts in some cells show that ties might explain.
pub(super) struct Suspects {
    /// The stretches around the cells that stand above their neighbours, in order.
    spikes: Vec<Range<f64>>,
    /// Whether the counts as a whole vary more than chance allows.
    is_noisy: bool,
}

impl Suspects {
    /// Among `atoms` from cells of this `width`.
    pub fn of(atoms: &[Atom], width: f64) -> Self {
        /// Chance gives a spike to fewer than one sample in this many, however many cells it has.
        const RARITY: f64 = 100.0;
        let (last, least) = (atoms.len() - 1, 2.0 * (RARITY * atoms.len() as f64).ln());
        let is_spike = |&index: &usize| {
            let mass_of = |index: usize| atoms.get(index).map_or(0.0, |atom| atom.mass);
            let (atom, lighter) =
                (&atoms[index], mass_of(index.wrapping_sub(1)).min(mass_of(index + 1)));
            let is_above =
                |expected| residual(atom, expected) > SPIKE && deviance(atom, expected) > least;
            // The lighter neighbour rules out nearly every cell, and quickly.
            (atom.mass - lighter).powi(2) * atom.mass > SPIKE * SPIKE * lighter * atom.self_pairs
                && is_above(expected_mass(atoms, index))
                && is_above(median_around(atoms, index))
        };
        let mut spikes: Vec<Range<f64>> = Vec::new();
        for index in (0..=last).filter(is_spike) {
            // With the neighbours that a value there is to be compared with.
            let from = atoms[index.saturating_sub(3)].position - width;
            let to = (atoms[last.min(index + 3)].position + width).next_up();
            match spikes.last_mut() {
                Some(before) if before.end >= from => before.end = to,
                _ => spikes.push(from..to),
            }
        }
        Self { spikes, is_noisy: dispersion(atoms, width, 1.0) > 1.0 }
    }

    /// The same on another scale.
    pub fn map(self, to: impl Fn(f64) -> f64) -> Self {
        Self { spikes: self.spikes.iter().map(|it| to(it.start)..to(it.end)).collect(), ..self }
    }

    /// The stretches whose values must be counted, in order: those that nothing else `clears`.
    pub fn stretches(mut self, clears: impl Fn(&Range<f64>) -> bool) -> Vec<Range<f64>> {
        const MOST_STRETCHES: usize = 8;
        self.spikes.retain(|spike| !clears(spike));
        if self.spikes.len() > MOST_STRETCHES || (self.is_noisy && !clears(&EVERYWHERE)) {
            return vec![EVERYWHERE];
        }
        self.spikes
    }
}

/// The [`dispersion`] of cells of this `width`, however far it is above 1.
pub(crate) fn noise_in_cells(atoms: &[Atom], width: f64) -> f64 {
    (0..3).fold(1.0, |guess, _| dispersion(atoms, width, guess))
}

/// The variance of the counts' second differences over that for Poisson counts, or 1 if it is not
/// significantly more. It is too low where it is far above the `guess`.
///
/// The counts are those of linear binning, in which rounding finer than the cells makes no beats.
fn dispersion(atoms: &[Atom], width: f64, guess: f64) -> f64 {
    const SIGNIFICANT: f64 = 3.5;
    /// Longer gaps are closed up to this many cells, which leaves every difference as it was.
    const LONGEST_GAP: usize = 4;
    /// The atoms that are binned at a time, so that their nodes stay in the nearest cache.
    const BATCH: usize = 128;
    /// The last nodes of a batch, which the next may add to or take differences with.
    const KEPT: usize = 4;
    let [excess, total, squares] = vectorised(
        #[inline(always)]
        || {
            let [mut masses, mut pairs] = [[0.0; KEPT + LONGEST_GAP * BATCH + LANES]; 2];
            let (mut sums, mut before, scale) = (Differences::new(guess), f64::MIN, 1.0 / width);
            for batch in atoms.chunks(BATCH) {
                let mut upper = KEPT - 1;
                for atom in batch {
                    let place = (atom.position * scale).clamp(-1e18, 1e18);
                    let cell = place.floor();
                    upper += at_most(cell - before, LONGEST_GAP as f64) as u32 as usize;
                    for (node, share) in [(upper - 1, 1.0 - (place - cell)), (upper, place - cell)]
                    {
                        masses[node] += share * atom.mass;
                        pairs[node] += share * atom.self_pairs;
                    }
                    before = cell;
                }
                sums.add(upper - 3, &masses, &pairs);
                for nodes in [&mut masses, &mut pairs] {
                    nodes.copy_within(upper + 1 - KEPT..=upper, 0);
                    nodes[KEPT..upper + 1].fill(0.0);
                }
            }
            sums.add(KEPT - 2, &masses, &pairs);
            sums.sums.map(|lanes| lanes.iter().sum::<f64>())
        },
    );
    // Each term has variance 2, and its overlap with the next ones doubles that.
    if excess > SIGNIFICANT * (4.0 * squares).sqrt() { 1.0 + excess / total } else { 1.0 }
}

const LANES: usize = 8;

/// Weighted sums over second differences, several at a time: of their squares less their variances
/// by chance, of those variances, and of the squares of those.
struct Differences {
    sums: [[f64; LANES]; 3],
    clip: f64,
}

impl Differences {
    #[inline(always)]
    fn new(guess: f64) -> Self {
        /// No one difference counts for more than this many variances, so edges and peaks do little.
        const CLIP: f64 = 16.0;
        Self { sums: [[0.0; LANES]; 3], clip: CLIP * guess }
    }

    /// Adds the first `count` of those of consecutive nodes with these `masses` and self-`pairs`,
    /// which run on for a whole group of lanes.
    #[inline(always)]
    fn add(&mut self, count: usize, masses: &[f64], pairs: &[f64]) {
        let [mut excess, mut total, mut squares] = self.sums;
        for start in (0..count).step_by(LANES) {
            let shifted = |nodes: &[f64], by: usize| -> [f64; LANES] {
                *nodes[start + by..].first_chunk().expect("the nodes run on")
            };
            let (m0, m1, m2) = (shifted(masses, 0), shifted(masses, 1), shifted(masses, 2));
            let (p0, p1, p2) = (shifted(pairs, 0), shifted(pairs, 1), shifted(pairs, 2));
            for k in 0..LANES {
                let difference = m0[k] - 2.0 * m1[k] + m2[k];
                let variance = 4.0 / 9.0 * (p0[k] + 4.0 * p1[k] + p2[k]);
                // All but the emptiest nodes get the same say. One observation's mass is pairs/mass.
                let (mass, pairs) = (m0[k] + m1[k] + m2[k], p0[k] + p1[k] + p2[k]);
                let mass = if k < count - start { mass } else { 0.0 };
                let weight = mass * mass
                    / at_least(variance * mass * mass + 4.0 * pairs * pairs, f64::MIN_POSITIVE);
                excess[k] +=
                    weight * (at_most(difference * difference, self.clip * variance) - variance);
                total[k] += weight * variance;
                squares[k] += (weight * variance) * (weight * variance);
            }
        }
        self.sums = [excess, total, squares];
    }
}
