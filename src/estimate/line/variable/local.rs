//! The local estimator's bandwidth: h(x) = widest × (1 + S(x))^(−1/5), for a Gaussian sum S that
//! is large where the density is sharply curved and 0 far from the data.

use serde::{Deserialize, Serialize};

use super::stretches::joined;
use super::tiers::{Bump, Tiers};
use crate::base::grid::power_of_two_below;
use crate::base::kernel::Kernel;
use crate::base::quadrature::even;
use crate::base::root::edge;
use crate::base::support::{Boundary, Support};
use crate::estimate::line::Stretch;
use crate::sample::MAX_MAGNITUDE;

/// How h(x) varies. With the fit's bandwidth, it defines h(x).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Curvature {
    /// The bandwidth where S is 0, over the fit's bandwidth.
    pub ceiling: f64,
    /// The standard deviation of the terms of S.
    pub smoothing: f64,
    /// The position of each term, in order, and its mass in units of `smoothing`.
    pub terms: Vec<(f64, f64)>,
}

impl Curvature {
    /// No term is heavier, which keeps h(x) within a factor of a few hundred of its ceiling.
    pub const MOST_MASS: f64 = 1e12;

    /// Whether stored values are ones that a fit of this bandwidth could have.
    pub fn is_sound(&self, bandwidth: f64, support: &Support) -> bool {
        let is_sound = |&(position, mass): &(f64, f64)| {
            position.abs() <= 2.0 * MAX_MAGNITUDE
                && !support.excludes(position)
                && (0.0..=Self::MOST_MASS).contains(&mass)
        };
        (0.5..1e3).contains(&self.ceiling)
            && (self.ceiling * bandwidth).is_finite()
            && (1.0 / MAX_MAGNITUDE..=support.widest_bandwidth().min(1e3 * MAX_MAGNITUDE))
                .contains(&self.smoothing)
            && self.terms.iter().all(is_sound)
            && self.terms.is_sorted_by(|a, b| a.0 <= b.0)
    }
}

/// h(x), ready to evaluate.
#[derive(Clone, Debug)]
pub(crate) struct Scale {
    pub widest: f64,
    smoothing: f64,
    sum: Tiers,
}

impl Scale {
    pub fn new(curvature: &Curvature, bandwidth: f64, support: &Support) -> Self {
        let smoothing = curvature.smoothing;
        let bump = |&(position, mass): &(f64, f64)| Bump { position, mass, bandwidth: smoothing };
        // S is mirrored in a bound that has no images of its own, or it would fade there.
        let boundary = if support.is_linear() { Boundary::Reflect } else { support.boundary };
        let (bumps, folded) = (curvature.terms.iter().map(bump), Support { boundary, ..*support });
        Self {
            widest: (curvature.ceiling * bandwidth).min(support.widest_bandwidth()),
            smoothing,
            sum: Tiers::new(bumps, smoothing, Kernel::Gaussian, &folded),
        }
    }

    /// `widest` over h(x).
    pub fn shrink(&self, x: f64) -> f64 {
        (1.0 + self.smoothing * self.sum.sums(x, 1.0).value).powf(0.2)
    }

    pub fn at(&self, x: f64) -> f64 {
        self.widest / self.shrink(x)
    }

    /// The position of each term of S, and h there. The least h(x) is at or beside one of them.
    fn samples(&self) -> impl Iterator<Item = (f64, f64)> {
        let bumps = self.sum.tiers.iter().flat_map(|tier| tier.bumps());
        bumps.map(|bump| (bump.position, self.at(bump.position)))
    }

    pub(super) fn narrowest(&self) -> f64 {
        self.samples().map(|(_, h)| h).fold(self.widest, f64::min)
    }

    /// The scale of detail in `runs` of data, as stretches that overlap.
    pub(super) fn detail(&self, mut runs: Vec<Stretch>) -> Vec<Stretch> {
        /// Beyond this many of its standard deviations, a term of S halves h(x) once at most.
        const SPREAD: f64 = 3.0;
        /// The share of `widest` that counts as no change.
        const SLACK: f64 = 0.75;
        runs.iter_mut().for_each(|run| run.bandwidth = SLACK * self.widest);
        let narrow: Vec<_> = self.samples().filter(|&(_, h)| h < SLACK * self.widest).collect();
        let level = |h: f64| {
            SLACK * self.widest * power_of_two_below((h / self.widest / SLACK).powi(2)).sqrt()
        };
        let mut detail = Vec::new();
        for alike in narrow.chunk_by(|a, b| level(a.1) == level(b.1)) {
            let (bandwidth, margin) = (level(alike[0].1), SPREAD * self.smoothing);
            let around =
                |&(x, _): &(f64, f64)| Stretch { from: x - margin, to: x + margin, bandwidth };
            for near in joined(alike.iter().map(around)) {
                let later = &runs[runs.partition_point(|run| run.to < near.from)..];
                let clip = |run: &Stretch| Stretch {
                    from: near.from.max(run.from),
                    to: near.to.min(run.to),
                    bandwidth,
                };
                detail.extend(later.iter().take_while(|run| run.from <= near.to).map(clip));
            }
        }
        [runs, detail].concat()
    }

    /// Each x in `stretch` at which x + `offset` × h(x) is one of the sorted `positions`.
    pub(super) fn crossings(&self, stretch: &Stretch, offset: f64, positions: &[f64]) -> Vec<f64> {
        /// Enough that the map is all but monotone between nodes.
        const NODES_PER_BANDWIDTH: f64 = 4.0;
        let map = |x: f64| x + offset * self.at(x);
        let steps = (NODES_PER_BANDWIDTH * (stretch.to - stretch.from) / stretch.bandwidth).ceil();
        let nodes = even(stretch.from, stretch.to, steps as usize + 1);
        let nodes: Vec<(f64, f64)> = nodes.map(|x| (x, map(x))).collect();
        let mut crossings = Vec::new();
        for pair in nodes.windows(2) {
            let (low, high) =
                if pair[0].1 < pair[1].1 { (pair[0], pair[1]) } else { (pair[1], pair[0]) };
            let [first, end] = [low.1, high.1].map(|y| positions.partition_point(|&at| at < y));
            crossings.extend(
                positions[first..end].iter().map(|&at| edge(low.0, high.0, |x| map(x) <= at)),
            );
        }
        crossings
    }
}
