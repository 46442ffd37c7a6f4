//! The transforms that a user can ask for, and what one means beside an axis's bounds.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::AxisMap;
use crate::base::error::{Brief, Error, ErrorKind, Result, ensure, parse_name};
use crate::base::support::{Boundary, Support};

/// The scale on which an axis's density is estimated. The fit is still a density of the original
/// variable, and answers every query on the original scale.
// Stored fits hold the position of a variant, so new ones go last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Transform {
    /// The variable itself.
    #[default]
    None,
    /// The logarithm of the distance from the lower bound, or from the upper if that is the only
    /// one. Without bounds, the lower bound is 0.
    Log,
    /// log((x − lower)/(upper − x)). Without bounds, they are 0 and 1.
    Logit,
}

impl Transform {
    /// Every transform.
    pub const ALL: [Self; 3] = [Self::None, Self::Log, Self::Logit];

    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Log => "log",
            Self::Logit => "logit",
        }
    }
}

impl FromStr for Transform {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse_name("transform", text, &Self::ALL, Self::name)
    }
}

/// An axis with its transform, the bounds of the original variable, and the map that they define.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct TransformedAxis {
    pub transform: Transform,
    pub support: Support,
    pub map: AxisMap,
}

impl TransformedAxis {
    /// Fills in the bounds that were not `given`, and fails unless they suit the transform.
    pub fn new(transform: Transform, given: Support) -> Result<Self> {
        given.check()?;
        let support = match transform {
            Transform::Log if !given.is_bounded() => Support { lower: 0.0, ..given },
            Transform::Logit if !given.is_bounded() => Support { lower: 0.0, upper: 1.0, ..given },
            _ => given,
        };
        let (Support { lower, upper, boundary }, name) = (support, transform.name());
        let map = match transform {
            Transform::None => return Ok(Self { transform, support, map: AxisMap::Identity }),
            Transform::Log if lower.is_finite() => AxisMap::LogAbove { lower },
            Transform::Log => AxisMap::LogBelow { upper },
            Transform::Logit => AxisMap::Logit { lower, upper },
        };
        ensure!(
            boundary != Boundary::Periodic,
            Unsupported,
            "a periodic axis cannot have the {name} transform"
        );
        ensure!(
            transform != Transform::Logit || support.width().is_finite(),
            BadArgument,
            "the logit transform needs two finite bounds, but they are {} and {}; \
             for one bound use \"log\"",
            Brief(lower),
            Brief(upper)
        );
        let axis = Self { transform, support, map };
        ensure!(
            boundary == Boundary::Linear || axis.transformed_support().is_bounded(),
            Unsupported,
            "the {name} transform leaves no bound to reflect in; choose one or the other"
        );
        Ok(axis)
    }

    /// The bounds on the transformed scale. One that the transform starts from is infinitely far.
    pub fn transformed_support(&self) -> Support {
        let Support { lower, upper, boundary } = self.support;
        Support { lower: self.map.forward(lower), upper: self.map.forward(upper), boundary }
    }

    /// The point of the support whose transform is `y`.
    #[inline]
    pub fn inverse(&self, y: f64) -> f64 {
        self.map.inverse(y).clamp(self.support.lower, self.support.upper)
    }

    /// The logarithm of the derivative of [`inverse`](Self::inverse) at `y`. It is exact even where
    /// the point is too near a bound for a float to tell how near.
    pub fn log_stretch(&self, y: f64) -> f64 {
        match self.map {
            AxisMap::LogAbove { .. } => y,
            AxisMap::LogBelow { .. } => -y,
            AxisMap::Logit { lower, upper } => {
                (upper - lower).ln() - y.abs() - 2.0 * (-y.abs()).exp().ln_1p()
            }
            map => -map.log_slope(map.inverse(y)),
        }
    }

    /// The transform of an observation. One that is not finite is left for the pass to deal with.
    #[inline]
    pub fn of_observation(&self, x: f64) -> f64 {
        if x.is_finite() { self.map.forward(x) } else { x }
    }

    /// Fails if a finite observation is beyond a bound, or on one that the transform starts from.
    pub fn check_observation(&self, x: f64) -> Result<()> {
        if self.support.excludes(x) || self.map.forward(x).is_infinite() {
            let (lower, upper) = (Brief(self.support.lower), Brief(self.support.upper));
            let message = format!(
                "an observation, {x:?}, is on or beyond a bound of the {} transform, whose range \
                 is from {lower} to {upper}; move the bound, or fit without the transform",
                self.transform.name()
            );
            return Err(Error::new(ErrorKind::OutOfSupport, message));
        }
        Ok(())
    }
}
