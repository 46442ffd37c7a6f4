//! The standard deviation and the quartiles, without sorting the sample.

use super::{Summary, exact};
use crate::binning::linear::Strays;
use crate::error::Result;
use crate::exec::Exec;
use crate::grid::{Atom, power_of_two_below};
use crate::sample::lanes::weighted_sum;
use crate::sample::{Block, Rows};

/// The interquartile range of the standard normal distribution, as Silverman rounds it.
const NORMAL_IQR: f64 = 1.34;

const QUARTILES: [f64; 2] = [0.25, 0.75];

/// Rows that share one test for values near a quartile.
const GROUP: usize = 16;

/// Finds the spread of a summary's sample more exactly than its atoms show it.
pub(crate) type Measure<'a> = dyn Fn(&Summary, &Exec) -> Result<Spread> + 'a;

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
        for atom in &summary.atoms {
            let deviation = moments.deviation(atom.position);
            moments.first += atom.mass * deviation;
            moments.second += atom.mass * deviation * deviation;
        }
        let standard_deviation = moments.standard_deviation(1.0, summary);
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
            rows.for_each_block(
                job,
                #[inline(always)]
                |block| {
                    moments.add_block(&block);
                    brackets[0].add_block(&block);
                    brackets[1].add_block(&block);
                },
            );
        }
        let total = summary.total_weight;
        let [lower, upper] = brackets.map(|bracket| bracket.quantile(total, summary));
        let standard_deviation = moments.standard_deviation(total, summary);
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
#[derive(Clone, Copy)]
struct Moments {
    centre: f64,
    scale: f64,
    first: f64,
    second: f64,
}

impl Moments {
    fn about(centre: f64, summary: &Summary) -> Self {
        let scale = 1.0 / power_of_two_below(summary.range().max(f64::MIN_POSITIVE));
        Self { centre, scale, first: 0.0, second: 0.0 }
    }

    #[inline(always)]
    fn deviation(self, value: f64) -> f64 {
        let deviation = (value - self.centre) * self.scale;
        // Rows that were dropped, or have no weight, may hold anything.
        if deviation.abs() < 1e9 { deviation } else { 0.0 }
    }

    #[inline(always)]
    fn add_block(&mut self, &Block { values, weights, .. }: &Block) {
        let about = *self;
        self.first += weighted_sum(values, weights, |x| about.deviation(x));
        self.second += weighted_sum(values, weights, |x| about.deviation(x).powi(2));
    }

    fn standard_deviation(&self, total: f64, summary: &Summary) -> f64 {
        let variance = (self.second / total - (self.first / total).powi(2)).max(0.0);
        (variance / (1.0 - summary.self_pairs)).sqrt() / self.scale
    }
}

/// An interval that holds a quantile: the values in it, and the weight below it.
struct Bracket {
    probability: f64,
    low: f64,
    high: f64,
    below: f64,
    inside: Strays,
    /// A value inside that was seen to repeat, and the weight of its later copies. They are summed
    /// and not kept, since rounded data have many.
    heap: Option<(f64, f64)>,
}

impl Bracket {
    fn around(summary: &Summary, probability: f64) -> Self {
        let parts = overlapping(&summary.atoms, 0.0, span(summary, probability));
        let widen = |(low, high): (f64, f64), (at, _): (f64, f64)| (low.min(at), high.max(at));
        let (low, high) = parts.fold((f64::MAX, f64::MIN), widen);
        let margin = 1.01 * summary.cell_width;
        let (low, high, inside) = (low - margin, high + margin, Strays::default());
        Self { probability, low, high, below: 0.0, inside, heap: None }
    }

    #[inline(always)]
    fn add_block(&mut self, &Block { values, weights, .. }: &Block) {
        let (low, high, heaped) = (self.low, self.high, self.heap.map_or(f64::NAN, |heap| heap.0));
        let one_if = |holds: bool| if holds { 1.0 } else { 0.0 };
        self.below += weighted_sum(values, weights, |x| one_if((x < low) & (x >= f64::MIN)));
        if let Some((_, weight)) = &mut self.heap {
            *weight += weighted_sum(values, weights, |x| one_if(x == heaped));
        }
        let is_new = |x: f64| (x >= low) & (x <= high) & (x != heaped);
        let mut keep = |start: usize, values: &[f64]| {
            for (&value, &weight) in
                values.iter().zip(&weights[start..]).filter(|(x, _)| is_new(**x))
            {
                self.inside.keep(0, value, Some(weight));
            }
        };
        let (groups, rest) = values.as_chunks::<GROUP>();
        for (index, group) in groups.iter().enumerate() {
            if group.iter().fold(false, |any, &x| any | is_new(x)) {
                keep(index * GROUP, group);
            }
        }
        keep(groups.len() * GROUP, rest);
        if let (None, &[.., before, last]) = (self.heap, self.inside.values.as_slice()) {
            self.heap = (before == last).then_some((last, 0.0));
        }
    }

    fn quantile(mut self, total: f64, summary: &Summary) -> Result<f64> {
        if let Some((value, weight)) = self.heap {
            self.inside.keep(0, value, Some(weight));
        }
        let mut atoms = exact::atoms(self.inside, &Exec::default())?;
        atoms.iter_mut().for_each(|atom| atom.mass /= total);
        Ok(quantile(&atoms, self.below / total, summary, self.probability))
    }
}
