//! One rung of the ladder: the local log-quadratic likelihood estimate at one bandwidth (Loader
//! 1996; Hjort and Jones 1996).
//!
//! The kernel times a log-quadratic density is again log-quadratic. So the local likelihood is
//! greatest where that product has the mass S₀, the mean m and the variance v of the
//! kernel-weighted sample. On the whole line that gives h f(x) = S₀ exp(−m²/2v)/√(2πv).

use std::f64::consts::{SQRT_2, TAU};
use std::sync::LazyLock;

use super::cut::{FARTHEST, LogQuadratics, NEAREST};
use crate::base::chebyshev::Series;
use crate::base::kernel::lanes::{at_least, at_most, each, exp, ln};
use crate::base::kernel::{GAUSSIAN_PEAK, Kernel};
use crate::sum::line::local::{LANES, Lanes, Points};

/// The mean and the variance are drawn towards those of a flat density, as if by this many
/// observations. So a thin neighbourhood gives the plain kernel estimate.
pub(super) const MEAN_PRIOR: f64 = 0.1;
pub(super) const VARIANCE_PRIOR: f64 = 3.0;

/// A fit is far noisier where an end cuts off the kernel, so there the priors count for more: by
/// this times the relative gain in the kernel's precision.
pub(super) const PRIOR_AT_ENDS: f64 = 25.0;

/// The variance is at most the product of the mean's distances to the two ends, and reaches that
/// with all of the mass on them. It is kept below that product over this.
pub(super) const LEAST_ROOM: f64 = 1.4;

/// The kernel at each of some points, as the ends of the support leave it.
pub(crate) struct CutKernels {
    /// The distances to the ends, in bandwidths from each point, unless both are infinite.
    ends: Option<[Lanes; 2]>,
    mean: Lanes,
    variance: Lanes,
    /// The mass of the observation in which the priors are counted.
    prior_unit: Lanes,
}

/// h f(x) at each point, as `factor` × exp(`exponent`).
pub(crate) struct Heights {
    factor: Lanes,
    exponent: Lanes,
}

impl Heights {
    #[inline(always)]
    pub fn values(&self) -> Lanes {
        each(
            #[inline(always)]
            |lane| self.factor[lane] * exp(at_least(at_most(self.exponent[lane], 300.0), -300.0)),
        )
    }

    #[inline(always)]
    pub fn logs(&self) -> Lanes {
        each(
            #[inline(always)]
            |lane| ln(self.factor[lane]) + self.exponent[lane],
        )
    }
}

/// The mass and the first two moments of the standard normal beyond each of some `distances`.
#[inline(always)]
fn normal_tails(distances: &Lanes) -> [Lanes; 3] {
    /// Nothing to speak of is further out.
    const FAR: f64 = 9.0;
    /// Mills's ratio is nearly a straight line in 1/(1 + distance/this), which runs from ¼ to 1.
    const BEND: f64 = 3.0;
    static RATIO: LazyLock<Series<16>> = LazyLock::new(|| {
        let distance = |t: f64| BEND * (8.0 / (3.0 * t + 5.0) - 1.0);
        let ratio = |z: f64| libm::erfc(z / SQRT_2) / 2.0 / Kernel::Gaussian.pdf(z);
        Series::through(&Series::POINTS.map(|t| ratio(distance(t))))
    });
    let (ratio, [mut mass, mut first, mut second]) = (&*RATIO, [[0.0; LANES]; 3]);
    for lane in 0..LANES {
        let z = at_least(at_most(distances[lane], FAR), 0.0);
        first[lane] = GAUSSIAN_PEAK * exp(-0.5 * z * z);
        mass[lane] = first[lane] * ratio.at((8.0 * BEND / (BEND + z) - 5.0) * (1.0 / 3.0));
        second[lane] = mass[lane] + z * first[lane];
    }
    [mass, first, second]
}

impl CutKernels {
    /// For points between the two `ends`, where one observation has the mass `unit`.
    #[inline(always)]
    pub fn new(ends: [f64; 2], h: f64, unit: f64, points: &Points) -> Self {
        let (mut mean, mut variance) = ([0.0; LANES], [1.0; LANES]);
        if ends[0].is_infinite() && ends[1].is_infinite() {
            return Self { ends: None, mean, variance, prior_unit: [unit; LANES] };
        }
        let below: Lanes = each(|lane| (points.origin - ends[0] + points.offsets[lane]) / h);
        let above: Lanes = each(|lane| (ends[1] - points.origin - points.offsets[lane]) / h);
        let [mut left, mut right] = [[[0.0; LANES]; 3]; 2];
        for (tails, distances) in [(&mut left, &below), (&mut right, &above)] {
            if distances[0].is_finite() {
                *tails = normal_tails(distances);
            }
        }
        for lane in 0..LANES {
            let per_mass = 1.0 / (1.0 - left[0][lane] - right[0][lane]);
            mean[lane] = (left[1][lane] - right[1][lane]) * per_mass;
            variance[lane] =
                (1.0 - left[2][lane] - right[2][lane]) * per_mass - mean[lane] * mean[lane];
        }
        let prior_unit = each(|lane| unit * (1.0 + PRIOR_AT_ENDS * (1.0 / variance[lane] - 1.0)));
        Self { ends: Some([below, above]), mean, variance, prior_unit }
    }

    /// The fit at each point, from its three sums. Near an end it is solved to within `error`, or
    /// with `None` read from a table.
    #[inline(always)]
    pub fn heights(&self, [s0, s1, s2]: &[Lanes; 3], error: Option<f64>) -> Heights {
        /// Stands for nothing, where a logarithm or a quotient is to be taken.
        const TINY: f64 = 1e-150;
        let [mut mass, mut mean, mut deviation] = [[0.0; LANES]; 3];
        for lane in 0..LANES {
            mass[lane] = at_least(s0[lane], TINY);
            let squares = at_least(s2[lane] - s1[lane] * s1[lane] / mass[lane], 0.0);
            let prior = MEAN_PRIOR * self.prior_unit[lane];
            mean[lane] = (s1[lane] + prior * self.mean[lane]) / (mass[lane] + prior);
            let prior = VARIANCE_PRIOR * self.prior_unit[lane];
            deviation[lane] =
                ((squares + prior * self.variance[lane]) / (mass[lane] + prior)).sqrt();
        }
        // One over the deviation, and the distances from the mean to the ends in deviations.
        let [mut scale, mut below, mut above] = [[FARTHEST; LANES]; 3];
        match &self.ends {
            None => scale = each(|lane| 1.0 / deviation[lane]),
            Some([to_lower, to_upper]) => {
                for lane in 0..LANES {
                    let low = at_least(at_most(to_lower[lane] + mean[lane], 1.0 / TINY), TINY);
                    let high = at_least(at_most(to_upper[lane] - mean[lane], 1.0 / TINY), TINY);
                    let widest = at_most(
                        at_most(low, high) * (1.0 / NEAREST),
                        (low * high * (1.0 / LEAST_ROOM)).sqrt(),
                    );
                    scale[lane] = 1.0 / at_most(deviation[lane], widest);
                    below[lane] = at_most(low * scale[lane], FARTHEST);
                    above[lane] = at_most(high * scale[lane], FARTHEST);
                }
            }
        }
        let z: Lanes = each(|lane| -mean[lane] * scale[lane]);
        let mut exponent = each(|lane| -0.5 * (z[lane] * z[lane] + TAU.ln()));
        let is_cut = |lane: usize| at_most(below[lane], above[lane]) < FARTHEST;
        if self.ends.is_some() && (0..LANES).any(is_cut) {
            let shapes = LogQuadratics::between(&below, &above, error);
            exponent = each(|k| if is_cut(k) { shapes.at(k, z[k]) } else { exponent[k] });
        }
        Heights { factor: each(|lane| mass[lane] * scale[lane]), exponent }
    }
}
