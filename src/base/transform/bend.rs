//! A smooth change of slope that can be undone in closed form.

use serde::{Deserialize, Serialize};

use super::hypotenuse;

/// An odd function, whose slope rises along a hyperbola from about 1 to `ratio`. It does so within
/// about a `width` of the `knee`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bend {
    pub knee: f64,
    pub width: f64,
    pub ratio: f64,
}

impl Bend {
    pub(super) fn is_sound(self) -> bool {
        (0.0..1e3).contains(&self.knee)
            && [self.width, self.ratio].iter().all(|it| (1.0..1e3).contains(it))
    }

    #[inline]
    pub(super) fn forward(self, u: f64) -> f64 {
        (self.hyperbola(u.abs() - self.knee) - self.hyperbola(-self.knee)).copysign(u)
    }

    #[inline]
    pub(super) fn inverse(self, y: f64) -> f64 {
        let (height, (mean, half)) = (y.abs() + self.hyperbola(-self.knee), self.slopes());
        let least = self.width * self.ratio.sqrt();
        let beyond = (mean * height - half * least * hypotenuse(height / least)) / self.ratio;
        (self.knee + beyond).copysign(y)
    }

    #[inline]
    pub(super) fn slope(self, u: f64) -> f64 {
        let (widths, (mean, half)) = ((u.abs().min(1e100) - self.knee) / self.width, self.slopes());
        mean + half * widths / hypotenuse(widths)
    }

    fn hyperbola(self, beyond: f64) -> f64 {
        let (mean, half) = self.slopes();
        mean * beyond + half * self.width * hypotenuse(beyond / self.width)
    }

    /// The mean of the two slopes, and half of their difference.
    fn slopes(self) -> (f64, f64) {
        (self.ratio.midpoint(1.0), (self.ratio - 1.0) / 2.0)
    }
}
