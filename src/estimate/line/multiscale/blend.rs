//! What a model holds of a multiscale estimate: the weight of each rung at each place.

use std::ops::{Range, RangeInclusive};

use serde::{Deserialize, Serialize};

use crate::base::kernel::lanes::each;
use crate::base::support::{Boundary, Support};
use crate::estimate::ladder::RUNG_RATIO;
use crate::sample::MAX_MAGNITUDE;

/// A mixture of point masses and of one to four smooth parts, which differ in their hard edges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Blend {
    /// The bandwidth of rung 0 over the fit's own.
    pub lowest_rung: f64,
    /// The mass of one independent observation.
    pub unit: f64,
    /// The observations lie between these.
    pub extremes: [f64; 2],
    pub parts: Vec<Part>,
    /// The value and the probability of each, in order. The model's atoms are the rest of the sample.
    pub point_masses: Vec<(f64, f64)>,
}

/// The weighted geometric mean of the rungs, for one choice of hard edges.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Part {
    /// Its share of what the point masses leave.
    pub share: f64,
    /// Where the first or the last knot is a hard edge that was found in the data, the length over
    /// which the density falls by a factor e beyond it.
    pub edges: [Option<f64>; 2],
    /// The weights are cubic splines with these knots, and constant beyond them.
    pub knots: Vec<f64>,
    /// The coefficients of the B-spline that is centred on each knot.
    pub weights: Vec<Weights>,
}

/// The weights of consecutive rungs, which sum to 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Weights {
    pub first: usize,
    pub values: Vec<f64>,
    pub level: Option<Level>,
}

/// A constant that the log density is drawn to around a knot, where the rungs make a bump by chance.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Level {
    /// At 1, it takes the place of the rungs.
    pub share: f64,
    pub log_density: f64,
    /// How far the dip was below it, and the bump above it. Its pull fades from there to twice as
    /// far, so that it leaves a steep slope beside it alone.
    pub swing: [f64; 2],
}

impl Level {
    /// What it adds to the rungs' `log_density`, where its B-spline is 1.
    #[inline(always)]
    pub fn pull(&self, log_density: f64) -> f64 {
        let gap = self.log_density - log_density;
        let t = (2.0 - gap.abs() / self.swing[usize::from(gap < 0.0)]).clamp(0.0, 1.0);
        self.share * gap * t * t * t * (10.0 + t * (6.0 * t - 15.0))
    }

    fn is_sound(&self) -> bool {
        (0.0..=1.0).contains(&self.share)
            && self.log_density.abs() < 2e3
            && self.swing.iter().all(|swing| (1e-6..4e3).contains(swing))
    }
}

impl Weights {
    pub fn rungs(&self) -> Range<usize> {
        self.first..self.first + self.values.len()
    }

    #[inline(always)]
    pub fn of(&self, rung: usize) -> f64 {
        self.values.get(rung.wrapping_sub(self.first)).copied().unwrap_or(0.0)
    }
}

/// The interval between two knots, with what the splines need of its surroundings.
pub(super) struct Span<'a> {
    pub from: f64,
    /// The knots from the second before it to the third after its start, measured from that start.
    knots: [f64; 6],
    pub weights: [&'a Weights; 4],
}

impl Part {
    pub(super) fn ends(&self) -> [f64; 2] {
        [self.knots[0], self.knots[self.knots.len() - 1]]
    }

    /// The indices of the fewest knots, and at least two, that take in an interval.
    pub fn knots_around(&self, [from, to]: [f64; 2]) -> RangeInclusive<usize> {
        let last = self.knots.len() - 1;
        let first = self.knots[1..last].partition_point(|&knot| knot <= from);
        first..=self.knots.partition_point(|&knot| knot < to).clamp(first + 1, last)
    }

    /// The span that holds `x`, or the nearest.
    pub(super) fn span_at(&self, x: f64, support: &Support) -> Span<'_> {
        let count = self.knots.len() - 1;
        let index = self.knots[1..count].partition_point(|&knot| knot <= x) as isize;
        // Past the ends, spans and weights go round a period, and otherwise repeat the last.
        let inside = |index: isize, last: usize| match support.boundary {
            Boundary::Periodic => index.rem_euclid(count as isize) as usize,
            _ => index.clamp(0, last as isize) as usize,
        };
        let [a, b, c, d, e] = each(|step| {
            let span = inside(index + step as isize - 2, count - 1);
            self.knots[span + 1] - self.knots[span]
        });
        let weights = |step: isize| &self.weights[inside(index + step, count)];
        Span {
            from: self.knots[index as usize],
            knots: [-a - b, -b, 0.0, c, c + d, c + d + e],
            weights: [weights(-1), weights(0), weights(1), weights(2)],
        }
    }

    /// The mean of the rung's number at `x`.
    pub fn mean_rung(&self, x: f64, support: &Support) -> f64 {
        let span = self.span_at(x, support);
        let mean = |weights: &Weights| -> f64 {
            weights.rungs().zip(&weights.values).map(|(rung, weight)| rung as f64 * weight).sum()
        };
        span.weights.iter().zip(span.basis(x - span.from)).map(|(w, spline)| spline * mean(w)).sum()
    }
}

impl Span<'_> {
    /// The rungs that have weight somewhere in it.
    pub fn rungs(&self) -> Range<usize> {
        let hull =
            |all: Range<usize>, one: Range<usize>| all.start.min(one.start)..all.end.max(one.end);
        self.weights[1..].iter().map(|weights| weights.rungs()).fold(self.weights[0].rungs(), hull)
    }

    /// A rung's weight where the B-splines have these values.
    pub fn weight(&self, rung: usize, splines: [f64; 4]) -> f64 {
        self.weights.iter().zip(splines).map(|(weights, spline)| weights.of(rung) * spline).sum()
    }

    /// The four B-splines at this distance from its start, by the recurrence of Cox and de Boor.
    #[inline(always)]
    pub fn basis(&self, offset: f64) -> [f64; 4] {
        let (knots, x) = (&self.knots, offset.max(0.0).min(self.knots[3]));
        let mut splines = [1.0, 0.0, 0.0, 0.0];
        for degree in 1..4 {
            let mut carried = 0.0;
            for k in 0..degree {
                let (low, high) = (knots[k + 3 - degree], knots[k + 3]);
                let rising = splines[k] * ((x - low) / (high - low));
                (splines[k], carried) = (carried + splines[k] - rising, rising);
            }
            splines[degree] = carried;
        }
        splines
    }
}

/// The weight of one rung at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RungWeight {
    /// The place.
    pub x: f64,
    /// The rung's bandwidth.
    pub bandwidth: f64,
    /// The weights at one place sum to 1.
    pub weight: f64,
}

impl Blend {
    /// The bandwidth of a `rung`, which need not be whole, in a fit whose own is `h`.
    pub fn rung(&self, rung: f64, h: f64) -> f64 {
        h * self.lowest_rung * RUNG_RATIO.powf(rung)
    }

    /// The probability that the point masses leave.
    pub fn smooth_share(&self) -> f64 {
        1.0 - self.point_masses.iter().map(|(_, probability)| probability).sum::<f64>()
    }

    /// The weighted geometric mean of the rungs at `x`.
    pub fn bandwidth_at(&self, x: f64, h: f64, support: &Support) -> f64 {
        self.rung(self.parts.iter().map(|part| part.share * part.mean_rung(x, support)).sum(), h)
    }

    /// Moves the weight of the finest rung in use to the next, and returns that one's bandwidth in a
    /// fit whose own is `h`.
    pub fn drop_finest_rung(&mut self, h: f64) -> f64 {
        let all = || self.parts.iter().flat_map(|part| &part.weights);
        let finest = all().map(|weights| weights.first).min().unwrap_or(0);
        for weights in self.parts.iter_mut().flat_map(|part| &mut part.weights) {
            if weights.first == finest {
                let moved = weights.values.remove(0);
                weights.values.resize(weights.values.len().max(1), 0.0);
                (weights.first, weights.values[0]) = (finest + 1, weights.values[0] + moved);
            }
        }
        self.rung(finest as f64 + 1.0, h)
    }

    /// The rungs that have weight at each of the largest part's knots among the data.
    pub fn rung_weights(&self, h: f64) -> Vec<RungWeight> {
        let largest = self.parts.iter().max_by(|a, b| a.share.total_cmp(&b.share));
        let knots = largest.into_iter().flat_map(|part| {
            let around = part.knots_around(self.extremes);
            part.knots[around.clone()].iter().zip(&part.weights[around])
        });
        let at_knot = |(&x, weights): (&f64, &Weights)| {
            let weight = |rung: usize| RungWeight {
                x,
                bandwidth: self.rung(rung as f64, h),
                weight: weights.of(rung),
            };
            Vec::from_iter(weights.rungs().map(weight))
        };
        knots.flat_map(at_knot).collect()
    }

    /// Whether a fit with this bandwidth and support could have it.
    pub fn is_sound(&self, h: f64, support: &Support) -> bool {
        let is_place = |x: &f64| x.abs() <= 16.0 * MAX_MAGNITUDE && !support.excludes(*x);
        let is_length = |length: f64| (1e-305..=16.0 * MAX_MAGNITUDE).contains(&length);
        let is_distribution = |shares: &mut dyn Iterator<Item = f64>| {
            let total: f64 = shares.map(|share| if share >= 0.0 { share } else { f64::NAN }).sum();
            (total - 1.0).abs() < 1e-9
        };
        let are_weights = |weights: &Weights| {
            let last = weights.first as f64 + weights.values.len() as f64;
            is_distribution(&mut weights.values.iter().copied())
                && is_length(self.rung(last, h))
                && weights.level.as_ref().is_none_or(Level::is_sound)
        };
        let is_part = |part: &Part| {
            part.knots.len() >= 2
                && part.knots.len() == part.weights.len()
                && part.knots.iter().all(is_place)
                && part.knots.windows(2).all(|ends| is_length(ends[1] - ends[0]))
                && part.edges.into_iter().flatten().all(is_length)
                && part.weights.iter().all(are_weights)
        };
        let masses = &self.point_masses;
        is_length(self.rung(0.0, h))
            && (1e-30..=1.0).contains(&self.unit)
            && self.extremes.iter().all(is_place)
            && self.parts.len() <= 4
            && is_distribution(&mut self.parts.iter().map(|part| part.share))
            && self.parts.iter().all(is_part)
            && masses.iter().all(|(value, probability)| is_place(value) && *probability > 0.0)
            && masses.is_sorted_by(|a, b| a.0 < b.0)
            && self.smooth_share() > 0.0
    }
}
