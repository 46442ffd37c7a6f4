//! Rounding, and how much noisier than chance the counts of the values are.
//!
//! On a lattice, values are equal by chance, and a value's neighbours show how often. Off one they
//! never are, so every tie adds to the noise. A lattice need only be even locally, which covers
//! significant digits, brackets, and the logarithms of rounded values.

use std::f64::consts::PI;

use super::{FEW_VALUES, ramp};
use crate::base::exec::vectorised;
use crate::base::grid::{Atom, totals};
use crate::base::kernel::lanes::{at_least, at_most};
use crate::summary::line::{expected_mass, median_of_three};

/// A gap is compared with this many on either side.
const REACH: usize = 8;

/// Lengths within the first ratio are equal, and within the second are not two steps and one.
/// Neither is a ratio of small whole numbers, or rounding error would decide for such gaps.
const EQUAL: f64 = 1.099;
const SIMILAR: f64 = 1.749;

#[inline(always)]
fn are_within(a: f64, b: f64, ratio: f64) -> bool {
    (a < ratio * b) & (b < ratio * a)
}

/// A stretch of the line on which values are rounded to one step.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    pub from: f64,
    pub to: f64,
    pub step: f64,
}

/// Distinct values in order, and which of the gaps between them are one step of a lattice.
pub(super) struct Lattice<'a> {
    values: &'a [Atom],
    gaps: Vec<f64>,
    is_step: Vec<bool>,
    /// The weighted share of the gaps that are steps. Chance gives about 0.05.
    regularity: f64,
}

impl<'a> Lattice<'a> {
    pub fn of(values: &'a [Atom]) -> Self {
        let gaps: Vec<f64> =
            values.windows(2).map(|two| two[1].position - two[0].position).collect();
        let lattice = Self { values, is_step: steps(&gaps), gaps, regularity: 0.0 };
        let add = |[steps, all]: [f64; 2], (gap, &is_step): (usize, &bool)| {
            [steps + lattice.weight(gap) * f64::from(is_step), all + lattice.weight(gap)]
        };
        let [steps, all] = lattice.is_step.iter().enumerate().fold([0.0; 2], add);
        Self { regularity: steps / all.max(f64::MIN_POSITIVE), ..lattice }
    }

    /// Each gap counts for the lighter of its two values, so that a lone heavy one has no say.
    fn weight(&self, gap: usize) -> f64 {
        self.values[gap].mass.min(self.values[gap + 1].mass)
    }

    /// The values one step below and above a value, where there are any.
    fn neighbours(&self, index: usize) -> [Option<&'a Atom>; 2] {
        let below = (index > 0 && self.is_step[index - 1]).then(|| &self.values[index - 1]);
        [below, self.values.get(index + 1).filter(|_| self.is_step[index])]
    }

    /// Whether most gaps are steps.
    pub fn is_regular(&self) -> bool {
        self.regularity > 0.5
    }

    /// Whether the values below and above a gap are tied. Even gaps without ties, as in a series
    /// with a steady trend, are not rounding.
    fn ties_beside(&self, gap: usize) -> [bool; 2] {
        [gap, gap + 1].map(|index| self.values[index].copies() > 1.0 + 1e-9)
    }

    /// The typical step beside tied values, if most gaps are steps.
    pub fn step(&self) -> Option<f64> {
        let counts = |&gap: &usize| self.is_step[gap] && self.ties_beside(gap) != [false; 2];
        let steps = (0..self.gaps.len()).filter(counts);
        let steps = steps.map(|gap| (self.gaps[gap], self.weight(gap)));
        self.is_regular().then(|| upper_mean(steps.collect()))
    }

    /// The runs of like steps between tied values, in order.
    pub fn runs(&self) -> Vec<Run> {
        let counts = |&gap: &usize| self.is_step[gap] && self.ties_beside(gap) == [true; 2];
        let mut runs: Vec<Run> = Vec::new();
        for gap in (0..self.gaps.len()).filter(counts) {
            let ([from, to], step) =
                ([gap, gap + 1].map(|it| self.values[it].position), self.gaps[gap]);
            match runs.last_mut() {
                Some(last) if are_within(last.step, step, EQUAL) => last.to = to,
                _ => runs.push(Run { from, to, step }),
            }
        }
        runs
    }

    /// Whether the shortest gaps are multiples of one that is at least `finest`, as they are among
    /// values recorded to a few digits, however sparse.
    pub fn has_divisor(&self, finest: f64) -> bool {
        const COMPARED: usize = 8;
        let mut gaps = self.gaps.clone();
        if gaps.len() > COMPARED {
            gaps.select_nth_unstable_by_key(COMPARED, |gap| gap.to_bits());
            gaps.truncate(COMPARED);
        }
        gaps.sort_unstable_by_key(|gap| gap.to_bits());
        let divisors = (1..=1000).filter_map(|parts| Some(gaps.first()? / f64::from(parts)));
        let divides = |by: f64| gaps.iter().all(|gap| (gap / by - (gap / by).round()).abs() < 0.01);
        divisors.take_while(|&divisor| divisor >= finest).any(divides)
    }

    /// The typical gap beside tied values, on a lattice or off it. Other gaps count as 0, and so
    /// does a mass of `untied` observations that are not among the values.
    pub fn resolution(&self, untied: f64) -> f64 {
        let gaps = &self.gaps;
        let local = |gap: usize| {
            let is_tied = self.ties_beside(gap) != [false; 2];
            // The median passes over the one wide gap between two clusters.
            let beside = |other: usize| gaps.get(other).copied().unwrap_or(0.0);
            let median = median_of_three(beside(gap.wrapping_sub(1)), gaps[gap], beside(gap + 1));
            let length = if gaps.len() == 1 { gaps[0] } else { median };
            (if is_tied { length } else { 0.0 }, self.weight(gap))
        };
        upper_mean((0..gaps.len()).map(local).chain([(0.0, untied)]).collect())
    }

    /// The variance of the counts over that of independent observations.
    pub fn dispersion(&self) -> f64 {
        let [pairs, self_pairs] = totals(self.values, |it| [it.mass * it.mass, it.self_pairs]);
        let tied = pairs / self_pairs;
        match self.evidence() {
            0.0 => tied.max(1.0),
            evidence => {
                self.dispersion_on_lattice().min(tied).powf(evidence) * tied.powf(1.0 - evidence)
            }
        }
    }

    /// From 0 where chance explains the steps to 1 where it does not. On a lattice so sparse that
    /// this is 0, chance makes few ties.
    pub fn evidence(&self) -> f64 {
        ramp(self.regularity, 0.1, 0.2)
    }

    /// The mean square of the counts' standardised second differences, with empty sites as zeros.
    ///
    /// Between two occupied sites, each is limited to twice the smaller first difference, and to 0
    /// where the counts rise or fall throughout (a minmod limiter). So the density's own slopes and
    /// jumps add nothing.
    fn dispersion_on_lattice(&self) -> f64 {
        /// The share of the variance of normal noise that the limiter leaves.
        const LEFT: f64 = 0.52;
        const EMPTY: Atom = Atom { position: 0.0, mass: 0.0, self_pairs: 0.0 };
        let (mut sum, mut weights, mut squares) = (0.0, 0.0, 0.0);
        // The first and the last value have a neighbour on one side only.
        for index in 1..self.values.len().saturating_sub(1) {
            let (at, neighbours) = (&self.values[index], self.neighbours(index));
            let [below, above] = neighbours.map(|value| value.unwrap_or(&EMPTY));
            let weight = below.self_pairs + at.self_pairs + above.self_pairs;
            let variance = (weight + 3.0 * at.self_pairs).max(f64::MIN_POSITIVE);
            let (rise, fall) = (at.mass - below.mass, at.mass - above.mass);
            let square = match neighbours {
                [Some(_), Some(_)] => (2.0 * median_of_three(rise, fall, 0.0)).powi(2) / LEFT,
                _ => (rise + fall).powi(2),
            };
            // Each empty site beside the value has a term of its own.
            let empty = neighbours.iter().filter(|value| value.is_none()).count() as f64;
            sum += weight / variance * square + empty * at.mass * at.mass;
            let weight = weight + empty * at.self_pairs;
            (weights, squares) = (weights + weight, squares + weight * weight);
        }
        // Each term has variance 2, and its overlap with the next ones doubles that.
        let (mean, error) = ((sum / weights).max(1.0), 2.0 * squares.sqrt() / weights);
        // On a short lattice a few tall counts are the density's shape.
        let belief = ramp(self.values.len() as f64, 2.0 * FEW_VALUES, 4.0 * FEW_VALUES);
        // Too low a figure passes noise for structure, so one that is significant errs high.
        if mean > 1.0 {
            (mean * (1.0 + error)).powf(belief * ramp(mean.ln() / error, 2.0, 4.0))
        } else {
            1.0
        }
    }
}

/// Whether each gap is about the shortest nearby, and that occurs twice; or is one of three equal
/// gaps; or continues the trend of those beside it.
fn steps(gaps: &[f64]) -> Vec<bool> {
    let padded = [&[f64::INFINITY; REACH], gaps, &[f64::INFINITY; REACH]].concat();
    let mut steps = vec![false; gaps.len()];
    vectorised(
        #[inline(always)]
        || {
            for (is_step, near) in steps.iter_mut().zip(padded.windows(2 * REACH + 1)) {
                let (gap, mut least, mut second) = (near[REACH], f64::INFINITY, f64::INFINITY);
                for &other in &near[..=2 * REACH] {
                    second = at_most(at_least(other, least), second);
                    least = at_most(other, least);
                }
                let is_equal = |index: usize| are_within(near[index], gap, EQUAL);
                let (before, after) = (is_equal(REACH - 1), is_equal(REACH + 1));
                *is_step = ((second < EQUAL * least) & (gap < SIMILAR * least))
                    | (before & (after | is_equal(REACH - 2)))
                    | (after & is_equal(REACH + 2));
            }
        },
    );
    let is_trend =
        |&[a, b, c]: &[f64; 3]| are_within(a / b, b / c, EQUAL * EQUAL) & are_within(a, b, SIMILAR);
    for (index, is_step) in steps.iter_mut().enumerate() {
        let middle = index.saturating_sub(1).min(gaps.len().saturating_sub(3));
        *is_step |= gaps[middle..].first_chunk().is_some_and(is_trend);
    }
    steps
}

/// The weighted mean of the lengths between their 60% and 90% quantiles. It errs towards the
/// longer ones, which are harder to hide, and unlike a quantile it never jumps.
pub(super) fn upper_mean(mut weighted: Vec<(f64, f64)>) -> f64 {
    let total: f64 = weighted.iter().map(|(_, weight)| weight).sum();
    weighted.sort_unstable_by_key(|(length, _)| length.to_bits());
    let (mut below, mut mean) = (0.0, Atom { position: 0.0, mass: 0.0, self_pairs: 0.0 });
    for (length, weight) in weighted {
        let mass = (below + weight).min(0.9 * total) - f64::max(below, 0.6 * total);
        if mass > 0.0 {
            mean.absorb(&Atom { position: length, mass, self_pairs: 0.0 });
        }
        below += weight;
    }
    mean.position
}

/// The bandwidth, in steps, at which evenly spaced `masses` make no modes of their own. They are
/// this `share` of the sample.
///
/// Their ripple is 2 share exp(−2π²h²) cos 2πx, and must bend less than the density does at a mode.
/// For a normal density, that bend over the height is 1/σ² = 2R(f′)/R(f).
pub(super) fn steps_to_hide(masses: &[f64], share: f64) -> f64 {
    /// For fully rounded data. The ripple is then from 1.4% down to about the default tolerance.
    const STEPS: [f64; 2] = [0.5, 0.7];
    let squares: f64 = masses.iter().map(|mass| mass * mass).sum();
    let slopes: f64 = masses.windows(2).map(|two| (two[1] - two[0]).powi(2)).sum();
    let variance = (4.0 * PI * PI * squares / slopes).ln() / (2.0 * PI * PI);
    let variance = variance.max(STEPS[0].powi(2)).min(STEPS[1].powi(2));
    (variance + share.ln() / (2.0 * PI * PI)).max(0.0).sqrt()
}

/// The values with some of them cut down to the level of the lattice beside them, since a hole
/// would be as sharp a feature as the spike. Off a lattice that level is 0.
///
/// Each of the `cuts` is an index, and the share of its excess that is to go.
pub(super) fn cut_down(values: &[Atom], cuts: &[(usize, f64)]) -> Vec<Atom> {
    let mut rest = values.to_vec();
    for &(index, share) in cuts {
        // Only the values in reach decide which gaps are steps.
        let from = index.saturating_sub(REACH + 1);
        let lattice = Lattice::of(&values[from..values.len().min(index + REACH + 2)]);
        let beside = lattice.neighbours(index - from).into_iter().flatten();
        let (count, sum) = beside.fold((0.0, 0.0), |(count, sum), it| (count + 1.0, sum + it.mass));
        let Atom { position, mass, self_pairs } = values[index];
        let level = (sum / f64::max(count, 1.0)).min(expected_mass(values, index));
        let left = level + (1.0 - share) * (mass - level);
        rest[index] = Atom { position, mass: left, self_pairs: self_pairs * left / mass };
    }
    rest
}

/// Takes out the rare values that lie between the sites of a lattice, as imputed or unrounded ones
/// do, and returns them. Left in, each would make the sites on either side look isolated.
///
/// If they are a third of the mass or more, the sites are heaps and all values stay.
pub(super) fn take_strays(values: &mut Vec<Atom>) -> Vec<Atom> {
    let [pairs, self_pairs] = totals(values, |it| [it.mass * it.mass, it.self_pairs]);
    // A typical observation has pairs/self_pairs copies, and a rare one under the root of that.
    let is_common = |value: &Atom| value.copies().powi(2) * self_pairs > pairs;
    let common: Vec<Atom> = values.iter().copied().filter(is_common).collect();
    let (lattice, mut sites) = (Lattice::of(&common), 0_usize);
    let is_stray = |value: &Atom| {
        let is_site = is_common(value);
        sites += usize::from(is_site);
        !is_site && lattice.is_step.get(sites.wrapping_sub(1)) == Some(&true)
    };
    let are_strays: Vec<bool> = values.iter().map(is_stray).collect();
    let signed =
        values.iter().zip(&are_strays).map(|(it, &is)| if is { -2.0 } else { 1.0 } * it.mass);
    let is_rounded = signed.sum::<f64>() > 0.0 && lattice.is_regular();
    let mut are_strays = are_strays.into_iter();
    values.extract_if(.., |_| is_rounded && are_strays.next() == Some(true)).collect()
}
