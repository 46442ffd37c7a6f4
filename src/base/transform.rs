//! Increasing maps of one axis, on whose scale an estimate is made.
//!
//! If g is the density of y = `forward(x)`, that of x is g(y) × exp(`log_slope(x)`).

mod axis;
mod bend;

use serde::{Deserialize, Serialize};

pub use axis::Transform;
pub(crate) use axis::TransformedAxis;
pub(crate) use bend::Bend;

/// Beyond this on a log scale, a distance or its reciprocal is about to overflow.
pub(crate) const FARTHEST_LOG: f64 = 700.0;

/// An increasing map from an axis to the scale on which its density is estimated.
// Stored fits hold the position of a variant, so new ones go last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) enum AxisMap {
    #[default]
    Identity,
    /// asinh((x − centre)/scale): linear within `scale` of the centre, and logarithmic beyond.
    Asinh { centre: f64, scale: f64 },
    /// log(x − lower). This and the next two are infinite on their bounds and beyond them.
    LogAbove { lower: f64 },
    /// −log(upper − x).
    LogBelow { upper: f64 },
    /// log((x − lower)/(upper − x)).
    Logit { lower: f64, upper: f64 },
    /// The sum of two asinh maps. Well between their centres it is a logit, yet it has no bounds.
    TwoAsinh { centres: [f64; 2], scales: [f64; 2] },
    /// An asinh map with a [`Bend`] in it, which opens out a pole and yet leaves room for a tail.
    BentAsinh { centre: f64, scale: f64, bend: Bend },
}

impl AxisMap {
    /// Whether it maps the whole line, with parameters that a fit could have.
    pub fn is_sound(self) -> bool {
        match self {
            Self::Identity => true,
            Self::Asinh { centre, scale } => centre.is_finite() && scale.is_normal() && scale > 0.0,
            Self::TwoAsinh { centres: [low, high], scales } => scales.into_iter().all(|scale| {
                scale.is_normal() && scale > 0.0 && (1e-150..=1.0).contains(&(scale / (high - low)))
            }),
            Self::BentAsinh { centre, scale, bend } => {
                Self::Asinh { centre, scale }.is_sound() && bend.is_sound()
            }
            Self::LogAbove { .. } | Self::LogBelow { .. } | Self::Logit { .. } => false,
        }
    }

    /// The centre and the scale of each asinh in it.
    pub fn asinhs(self) -> Vec<(f64, f64)> {
        match self {
            Self::Asinh { centre, scale } | Self::BentAsinh { centre, scale, .. } => {
                vec![(centre, scale)]
            }
            Self::TwoAsinh { centres, scales } => centres.into_iter().zip(scales).collect(),
            _ => Vec::new(),
        }
    }

    #[inline]
    pub fn forward(self, x: f64) -> f64 {
        match self {
            Self::Identity => x,
            Self::Asinh { centre, scale } => asinh(standard(x, centre, scale)),
            Self::LogAbove { lower } => distance(lower, x).ln(),
            Self::LogBelow { upper } => -distance(x, upper).ln(),
            Self::Logit { lower, upper } => distance(lower, x).ln() - distance(x, upper).ln(),
            Self::TwoAsinh { centres, scales } => {
                asinh(standard(x, centres[0], scales[0]))
                    + asinh(standard(x, centres[1], scales[1]))
            }
            Self::BentAsinh { centre, scale, bend } => {
                bend.forward(asinh(standard(x, centre, scale)))
            }
        }
    }

    /// It never reaches a bound that the map starts from, even by rounding.
    #[inline]
    pub fn inverse(self, y: f64) -> f64 {
        let exp = |y: f64| y.clamp(-FARTHEST_LOG, FARTHEST_LOG).exp();
        let above = |lower: f64, distance: f64| (lower + distance).max(lower.next_up());
        let below = |upper: f64, distance: f64| (upper - distance).min(upper.next_down());
        match self {
            Self::Identity => y,
            Self::Asinh { centre, scale } => centre + scale * y.sinh(),
            Self::BentAsinh { centre, scale, bend } => centre + scale * bend.inverse(y).sinh(),
            Self::LogAbove { lower } => above(lower, exp(y)),
            Self::LogBelow { upper } => below(upper, exp(-y)),
            // Each half is measured from its own bound, so that it keeps its digits there.
            Self::Logit { lower, upper } if y < 0.0 => {
                above(lower, (upper - lower) / (1.0 + exp(-y)))
            }
            Self::Logit { lower, upper } => below(upper, (upper - lower) / (1.0 + exp(y))),
            Self::TwoAsinh { centres: [low, high], scales: [of_low, of_high] } => {
                // The exponential of the nearer asinh is the root of a quadratic.
                let offset = |growth: f64, own: f64, other: f64| {
                    let [s, t] = [own, other].map(|scale| scale / (high - low));
                    let (square, constant) = (s + t / growth, s + t * growth);
                    let root = (1.0 + (1.0 + square * constant).sqrt()) / square;
                    own * (root - root.recip()) / 2.0
                };
                match y < (of_high / of_low).ln() {
                    true => low + offset(exp(y), of_low, of_high),
                    false => high - offset(exp(-y), of_high, of_low),
                }
            }
        }
    }

    /// The derivative of [`forward`](Self::forward) at `x`.
    #[inline]
    pub fn slope(self, x: f64) -> f64 {
        match self {
            Self::Identity => 1.0,
            Self::Asinh { .. } | Self::BentAsinh { .. } => self.log_slope(x).exp(),
            Self::LogAbove { lower } => distance(lower, x).recip(),
            Self::LogBelow { upper } => distance(x, upper).recip(),
            Self::Logit { lower, upper } => distance(lower, x).recip() + distance(x, upper).recip(),
            Self::TwoAsinh { centres, scales } => {
                let slope =
                    |k: usize| hypotenuse(standard(x, centres[k], scales[k])).recip() / scales[k];
                slope(0) + slope(1)
            }
        }
    }

    /// The logarithm of the derivative of [`forward`](Self::forward) at `x`.
    #[inline]
    pub fn log_slope(self, x: f64) -> f64 {
        match self {
            Self::Identity => 0.0,
            Self::Asinh { centre, scale } => {
                -hypotenuse(standard(x, centre, scale)).ln() - scale.ln()
            }
            Self::BentAsinh { centre, scale, bend } => {
                let straight = Self::Asinh { centre, scale };
                straight.log_slope(x) + bend.slope(straight.forward(x)).ln()
            }
            Self::LogAbove { .. } => -self.forward(x),
            Self::LogBelow { .. } => self.forward(x),
            Self::Logit { lower, upper } => {
                (upper - lower).ln() - distance(lower, x).ln() - distance(x, upper).ln()
            }
            Self::TwoAsinh { .. } => self.slope(x).max(f64::MIN_POSITIVE).ln(),
        }
    }
}

/// How far `high` is above `low`: 0 if it is below, and NaN if either is.
#[inline]
fn distance(low: f64, high: f64) -> f64 {
    if high <= low { 0.0 } else { high - low }
}

/// Overflow must not make a finite value infinite.
#[inline]
fn standard(x: f64, centre: f64, scale: f64) -> f64 {
    if x.is_finite() { ((x - centre) / scale).clamp(-1e307, 1e307) } else { x }
}

/// Several times as quick as the library's, which also keeps its relative error small near 0.
#[inline]
fn asinh(u: f64) -> f64 {
    (u.abs() + hypotenuse(u)).ln().copysign(u)
}

/// √(1 + u²), without overflow.
#[inline]
fn hypotenuse(u: f64) -> f64 {
    if u.abs() < 1e150 { (1.0 + u * u).sqrt() } else { u.abs() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_inverse_and_the_slope_agree_with_the_map() {
        let two = AxisMap::TwoAsinh { centres: [-0.5, 7.0], scales: [1e-3, 0.2] };
        let bend = Bend { knee: 3.0, width: 1.5, ratio: 4.0 };
        let bent = AxisMap::BentAsinh { centre: 2.0, scale: 0.3, bend };
        for map in [AxisMap::Identity, AxisMap::Asinh { centre: 2.0, scale: 0.3 }, two, bent] {
            for x in [-1e100, -40.0, -0.5, 1.9, 2.0, 7.0, 1e9_f64] {
                assert!((map.inverse(map.forward(x)) / x - 1.0).abs() < 1e-12, "{map:?} {x}");
                let step = 1e-6 * x.abs();
                let slope = (map.forward(x + step) - map.forward(x - step)) / (2.0 * step);
                assert!((slope.ln() - map.log_slope(x)).abs() < 1e-6, "{map:?} {x}");
            }
        }
    }
}
