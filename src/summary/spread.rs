//! The standard deviation and the quartiles, without sorting the sample.

use super::{Summary, exact};
use crate::binning::linear::Strays;
use crate::error::Result;
use crate::exec::{Exec, vectorised};
use crate::grid::{Atom, power_of_two_below};
use crate::sample::{Block, Rows};

/// The interquartile range of the standard normal distribution, as Silverman rounds it.
const NORMAL_IQR: f64 = 1.34;

const QUARTILES: [f64; 2] = [0.25, 0.75];

/// Independent partial sums, which the compiler keeps in vector registers.
const LANES: usize = 4;

/// Rows that share one test for values near a quartile.
const GROUP: usize = 32;

/// How wide a sample is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spread {
    /// With n − 1 as its divisor.
    pub standard_deviation: f64,
    /// Between quantiles of Hyndman and Fan's type 7, which is R's default.
    pub interquartile_range: f64,
    /// Halfway between those quartiles.
    pub midhinge: f64,
}

impl Spread {
    /// The spread of the atoms: exact if they are, else off by at most a cell.
    pub fn of(summary: &Summary) -> Self {
        let [lower, upper] = QUARTILES.map(|p| quantile(&summary.atoms, 0.0, summary, p));
        let mut moments = Moments::about(lower, summary);
        summary.atoms.iter().for_each(|atom| moments.add(0, atom.position, atom.mass));
        let standard_deviation = moments.standard_deviation(summary);
        Self {
            standard_deviation,
            interquartile_range: upper - lower,
            midhinge: lower.midpoint(upper),
        }
    }

    /// The exact spread, from a second pass that keeps only the values near the quartiles.
    pub fn measure(rows: &Rows, summary: &Summary, exec: &Exec) -> Result<Self> {
        if summary.cell_width == 0.0 {
            return Ok(Self::of(summary));
        }
        let mut brackets = QUARTILES.map(|p| Bracket::around(summary, p));
        let mut moments = Moments::about(brackets[0].low, summary);
        for job in rows.jobs() {
            exec.report(job.start as f64 / rows.len() as f64)?;
            vectorised(
                #[inline(always)]
                || {
                    rows.for_each_block(
                        job,
                        #[inline(always)]
                        |block| {
                            moments.add_block(&block);
                            brackets[0].add_block(&block);
                            brackets[1].add_block(&block);
                        },
                    );
                },
            );
        }
        let total = moments.mass.iter().sum();
        let [lower, upper] = brackets.map(|bracket| bracket.quantile(total, summary));
        let standard_deviation = moments.standard_deviation(summary);
        let (lower, upper) = (lower?, upper?);
        Ok(Self {
            standard_deviation,
            interquartile_range: upper - lower,
            midhinge: lower.midpoint(upper),
        })
    }

    /// The smaller of the two as a normal standard deviation, or the first where the second is 0.
    pub fn robust(&self) -> f64 {
        match self.interquartile_range {
            0.0 => self.standard_deviation,
            range => self.standard_deviation.min(range / NORMAL_IQR),
        }
    }
}

/// Type 7 is the mean of the quantile function over a span of mass 1/n, and in that form it
/// holds for weights too. Returns the span.
fn span(summary: &Summary, probability: f64) -> (f64, f64) {
    let from = probability * (1.0 - summary.self_pairs);
    (from, from + summary.self_pairs)
}

/// The atoms that overlap the span, each with the mass that it has there.
fn overlapping(
    atoms: &[Atom],
    mut below: f64,
    (from, to): (f64, f64),
) -> impl Iterator<Item = (f64, f64)> {
    // Rounding in the running sum must not lend a share to a far outlier next in line.
    let sliver = 1e-7 * (to - from);
    let overlaps = atoms.iter().map_while(move |atom| {
        let start = below;
        below += atom.mass;
        (start < to).then(|| (atom.position, below.min(to) - start.max(from)))
    });
    overlaps.filter(move |&(_, overlap)| overlap > sliver)
}

fn quantile(atoms: &[Atom], below: f64, summary: &Summary, probability: f64) -> f64 {
    let parts = overlapping(atoms, below, span(summary, probability));
    let mut mean = Atom { position: 0.0, mass: 0.0, self_pairs: 0.0 };
    parts.for_each(|(position, mass)| mean.absorb(&Atom { position, mass, self_pairs: 0.0 }));
    mean.position
}

/// Weighted sums of powers, taken about a central value and on the scale of the range, so that
/// they neither cancel nor overflow.
struct Moments {
    centre: f64,
    scale: f64,
    mass: [f64; LANES],
    first: [f64; LANES],
    second: [f64; LANES],
}

impl Moments {
    fn about(centre: f64, summary: &Summary) -> Self {
        let scale = 1.0 / power_of_two_below(summary.range().max(f64::MIN_POSITIVE));
        Self { centre, scale, mass: [0.0; LANES], first: [0.0; LANES], second: [0.0; LANES] }
    }

    #[inline(always)]
    fn add(&mut self, lane: usize, value: f64, weight: f64) {
        let deviation = (value - self.centre) * self.scale;
        // Rows that were dropped, or have no weight, may hold anything.
        let (deviation, weight) =
            if deviation.abs() < 1e9 { (deviation, weight) } else { (0.0, 0.0) };
        self.mass[lane] += weight;
        self.first[lane] += weight * deviation;
        self.second[lane] += weight * deviation * deviation;
    }

    #[inline(always)]
    fn add_block(&mut self, block: &Block) {
        let mut sums = Self { ..*self };
        in_lanes(block.values, block.weights, |lane, value, weight| sums.add(lane, value, weight));
        *self = sums;
    }

    fn standard_deviation(&self, summary: &Summary) -> f64 {
        let [mass, first, second] =
            [self.mass, self.first, self.second].map(|s| s.iter().sum::<f64>());
        let variance = (second / mass - (first / mass).powi(2)).max(0.0);
        (variance / (1.0 - summary.self_pairs)).sqrt() / self.scale
    }
}

/// Visits each value and weight with one of four lanes, in a loop that vectorises.
#[inline(always)]
pub(super) fn in_lanes(values: &[f64], weights: &[f64], mut visit: impl FnMut(usize, f64, f64)) {
    let ((values, last_values), (weights, last_weights)) =
        (values.as_chunks::<LANES>(), weights.as_chunks::<LANES>());
    for (values, weights) in values.iter().zip(weights) {
        for lane in 0..LANES {
            visit(lane, values[lane], weights[lane]);
        }
    }
    for (&value, &weight) in last_values.iter().zip(last_weights) {
        visit(0, value, weight);
    }
}

/// An interval that holds a quantile: the values in it, and the weight below it.
struct Bracket {
    probability: f64,
    low: f64,
    high: f64,
    below: [f64; LANES],
    inside: Strays,
    /// The first value found inside. Its copies are summed, not kept: rounded data have many.
    pivot: f64,
    at_pivot: [f64; LANES],
}

impl Bracket {
    fn around(summary: &Summary, probability: f64) -> Self {
        let parts = overlapping(&summary.atoms, 0.0, span(summary, probability));
        let widen = |(low, high): (f64, f64), (at, _): (f64, f64)| (low.min(at), high.max(at));
        let (low, high) = parts.fold((f64::MAX, f64::MIN), widen);
        let margin = 1.01 * summary.cell_width;
        let (low, high, inside) = (low - margin, high + margin, Strays::default());
        let zeros = [0.0; LANES];
        Self { probability, low, high, below: zeros, inside, pivot: f64::NAN, at_pivot: zeros }
    }

    #[inline(always)]
    fn add_block(&mut self, block: &Block) {
        let Self { low, high, mut below, mut at_pivot, .. } = *self;
        for (values, weights) in block.values.chunks(GROUP).zip(block.weights.chunks(GROUP)) {
            let pivot = self.pivot;
            let is_new = |value: f64| (value >= low) & (value <= high) & (value != pivot);
            let mut new = [0_u64; LANES];
            in_lanes(values, weights, |lane, value, weight| {
                below[lane] += if (value < low) & (value >= f64::MIN) { weight } else { 0.0 };
                at_pivot[lane] += if value == pivot { weight } else { 0.0 };
                new[lane] |= u64::from(is_new(value));
            });
            if new.iter().fold(0, |any, lane| any | lane) != 0 {
                for (&value, &weight) in values.iter().zip(weights).filter(|(v, _)| is_new(**v)) {
                    self.inside.keep(0, value, Some(weight));
                }
                self.pivot = self.inside.values.first().copied().unwrap_or(f64::NAN);
            }
        }
        (self.below, self.at_pivot) = (below, at_pivot);
    }

    fn quantile(mut self, total: f64, summary: &Summary) -> Result<f64> {
        self.inside.keep(0, self.pivot, Some(self.at_pivot.iter().sum()));
        let mut atoms = exact::atoms(self.inside)?;
        atoms.iter_mut().for_each(|atom| atom.mass /= total);
        Ok(quantile(&atoms, self.below.iter().sum::<f64>() / total, summary, self.probability))
    }
}
