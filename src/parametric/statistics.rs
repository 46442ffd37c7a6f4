//! What the families need to know of a sample.
//!
//! Every spread is measured from the mean of its own rows, and spreads pool as in an analysis of
//! variance: within parts plus between them. All terms are positive, so none cancels.

use std::sync::LazyLock;

use super::distribution::{poisson_divergence, poisson_log_mass};
use super::family::Family;
use super::special::LogRatio;
use crate::sample::lanes::{reach, weighted_sum};

/// A mean to twice the usual digits: that of 1e9 + noise would otherwise keep only seven of the
/// noise's.
#[derive(Clone, Copy, Default)]
pub(super) struct Mean {
    pub value: f64,
    remainder: f64,
}

impl Mean {
    fn new(centre: f64, offset: f64) -> Self {
        let value = centre + offset;
        Self { value, remainder: offset - (value - centre) }
    }

    fn minus(self, other: Self) -> f64 {
        (self.value - other.value) + (self.remainder - other.remainder)
    }

    /// 1 − mean.
    pub fn complement(self) -> f64 {
        (1.0 - self.value) - self.remainder
    }

    pub fn log(self) -> f64 {
        libm::log(self.value) + self.remainder / self.value
    }
}

/// Weighted averages over some rows. Those that the family does not need stay zero.
#[derive(Clone, Copy, Default)]
pub(super) struct Statistics {
    pub weight: f64,
    pub squared_weight: f64,
    pub mean: Mean,
    /// With divisor n. The variance would overflow in some units.
    pub sd: f64,
    /// The log of the mean less the mean of the logs, which Jensen's inequality keeps positive.
    pub gap: f64,
    /// The same for 1 − x.
    pub complement_gap: f64,
    /// The standard deviation of the logs, with divisor n.
    pub log_sd: f64,
    /// The mean log probability under the Poisson with this mean.
    pub poisson_log_mass: f64,
}

/// Room for one block's intermediate values.
#[derive(Default)]
pub(super) struct Scratch {
    shares: Vec<f64>,
    logs: Vec<f64>,
    gaps: Vec<f64>,
}

impl Statistics {
    /// Of one block, whose values lie in the family's support and whose weights are positive.
    #[inline(always)]
    pub fn of(family: Family, values: &[f64], weights: &[f64], scratch: &mut Scratch) -> Self {
        let weight = weighted_sum(weights, weights, |_| 1.0);
        // Weights are scaled so that the largest is near 1; beside it this block is nothing.
        if weight < f64::MIN_POSITIVE {
            return Self::default();
        }
        let squared_weight = weighted_sum(weights, weights, |weight| weight);
        scratch.shares.clear();
        let reciprocal = 1.0 / weight;
        scratch.shares.extend(weights.iter().map(|weight| weight * reciprocal));

        let (mean, sd) = moments(values, &scratch.shares);
        let mut block = Self { weight, squared_weight, mean, sd, ..Self::default() };
        if family == Family::Poisson {
            block.poisson_log_mass = mean_poisson_log_mass(values, &scratch.shares, mean.value);
        }
        if needs_logs(family) {
            block.gap = scratch.gap(values, mean, 0.0, 1.0);
        }
        match family {
            Family::Lognormal => block.log_sd = moments(&scratch.logs, &scratch.shares).1,
            Family::Beta => block.complement_gap = scratch.gap(values, mean, 1.0, -1.0),
            _ => {}
        }
        block
    }

    /// Of the rows of both.
    pub fn merge(self, other: Self, family: Family) -> Self {
        // Moving the heavier part's mean loses the fewest digits.
        let (heavy, light) =
            if self.weight >= other.weight { (self, other) } else { (other, self) };
        if light.weight == 0.0 {
            return heavy;
        }
        let weight = heavy.weight + light.weight;
        let (p, q) = (heavy.weight / weight, light.weight / weight);
        let distance = light.mean.minus(heavy.mean);
        let mean = Mean::new(heavy.mean.value, heavy.mean.remainder + q * distance);
        let pool = |f: &dyn Fn(&Self, f64) -> f64| {
            p * f(&heavy, -q * distance) + q * f(&light, p * distance)
        };
        let mut both = Self {
            weight,
            squared_weight: heavy.squared_weight + light.squared_weight,
            mean,
            sd: pooled_sd([p, q], [heavy.sd, light.sd], distance),
            ..Self::default()
        };
        if needs_logs(family) {
            both.gap = pool(&|part, shift| {
                part.gap + LogRatio::new(part.mean.value, mean.value, shift).gap
            });
        }
        match family {
            Family::Poisson => {
                both.poisson_log_mass = pool(&|part, _| {
                    part.poisson_log_mass - poisson_divergence(part.mean.value, mean.value)
                });
            }
            Family::Lognormal => {
                let means = LogRatio::new(light.mean.value, heavy.mean.value, distance);
                let log_distance = means.log - (light.gap - heavy.gap);
                both.log_sd = pooled_sd([p, q], [heavy.log_sd, light.log_sd], log_distance);
            }
            Family::Beta => {
                both.complement_gap = pool(&|part, shift| {
                    let means = LogRatio::new(part.mean.complement(), mean.complement(), -shift);
                    part.complement_gap + means.gap
                });
            }
            _ => {}
        }
        both
    }

    /// The mean of ln x.
    pub fn mean_log(&self) -> f64 {
        self.mean.log() - self.gap
    }
}

fn needs_logs(family: Family) -> bool {
    matches!(family, Family::Power | Family::Lognormal | Family::Gamma | Family::Beta)
}

impl Scratch {
    /// Jensen's gap for y = `origin` + `sign` × x. It leaves ln y, less a constant, in `logs`.
    #[inline(always)]
    fn gap(&mut self, values: &[f64], mean: Mean, origin: f64, sign: f64) -> f64 {
        let base = origin + sign * mean.value;
        self.logs.resize(values.len(), 0.0);
        self.gaps.resize(values.len(), 0.0);
        for ((&x, log), gap) in values.iter().zip(&mut self.logs).zip(&mut self.gaps) {
            let ratio = LogRatio::new(origin + sign * x, base, sign * (x - mean.value));
            (*log, *gap) = (ratio.log, ratio.gap);
        }
        let remainder = sign * mean.remainder;
        weighted_sum(&self.gaps, &self.shares, |gap| gap)
            - LogRatio::new(base + remainder, base, remainder).gap
    }
}

/// The mean and standard deviation, for `shares` that sum to 1. Equal values give exactly 0.
#[inline(always)]
fn moments(values: &[f64], shares: &[f64]) -> (Mean, f64) {
    let rough = weighted_sum(values, shares, |x| x);
    let mean @ Mean { value, remainder } =
        Mean::new(rough, weighted_sum(values, shares, |x| x - rough));
    let reach = reach(values, value);
    if reach == 0.0 {
        return (Mean::new(value, 0.0), 0.0);
    }
    let unit = reach.max(f64::MIN_POSITIVE);
    let per_unit = 1.0 / unit;
    let variance = weighted_sum(values, shares, |x| square((x - value - remainder) * per_unit));
    (mean, unit * variance.sqrt())
}

/// The standard deviation of two parts whose means are `distance` apart.
fn pooled_sd([p, q]: [f64; 2], [first, second]: [f64; 2], distance: f64) -> f64 {
    let unit = first.max(second).max(distance.abs()).max(f64::MIN_POSITIVE);
    let within = p * square(first / unit) + q * square(second / unit);
    unit * (within + p * q * square(distance / unit)).sqrt()
}

#[inline(always)]
pub(super) fn square(x: f64) -> f64 {
    x * x
}

#[inline(always)]
fn mean_poisson_log_mass(values: &[f64], shares: &[f64], mean: f64) -> f64 {
    /// Up to here, x ln x and ln x! cancel at most three digits.
    const TABLED: usize = 1024;
    static LOG_FACTORIALS: LazyLock<[f64; TABLED]> =
        LazyLock::new(|| std::array::from_fn(|x| libm::lgamma((x + 1) as f64)));
    if mean > 0.0 && reach(values, 0.0) < TABLED as f64 {
        let table = &*LOG_FACTORIALS;
        mean * (libm::log(mean) - 1.0) - weighted_sum(values, shares, |x| table[x as u32 as usize])
    } else {
        weighted_sum(values, shares, |x| poisson_log_mass(x, mean))
    }
}
