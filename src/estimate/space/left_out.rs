//! What is left of a sum of kernels at a point, without some of its own terms.

use glam::DVec3;

use super::Estimator;
use crate::sum::space::Terms;

/// With less than this share of its own term from the others, an observation is isolated: taking
/// that term from the sum would leave mostly the sum's error.
const ISOLATED: f64 = 0.02;

#[derive(Clone, Copy, Default)]
pub(crate) struct Rest {
    pub height: f64,
    pub is_isolated: bool,
}

/// The estimate at `x` without the `own` terms.
pub(crate) fn rest(estimator: &Estimator, x: DVec3, own: Terms) -> Rest {
    let terms = if estimator.is_plain(x) {
        Terms { value: estimator.height(x), ..Terms::default() }
    } else {
        over_images(estimator, x, |u| estimator.sum.terms(u))
    };
    without(estimator, x, terms, own)
}

/// The same, given all the `terms` at `x`.
pub(crate) fn without(estimator: &Estimator, x: DVec3, mut terms: Terms, own: Terms) -> Rest {
    terms += own * -1.0;
    let is_plain = estimator.is_plain(x) || terms.value <= 0.0;
    let factor = if is_plain { 1.0 } else { estimator.boundary_factor(x, terms) };
    Rest { height: terms.value * factor, is_isolated: terms.value < ISOLATED * own.value }
}

pub(crate) fn over_images(estimator: &Estimator, x: DVec3, at: impl Fn(DVec3) -> Terms) -> Terms {
    let frame = estimator.frame();
    if estimator.is_plain(x) {
        return at(frame.whiten(x));
    }
    let mut terms = Terms::default();
    estimator.for_each_image(x, estimator.reach(), |u| terms += at(u));
    terms
}

/// The terms at `x` from a unit mass that is there, and has the scale of this point.
pub(crate) fn own_terms(estimator: &Estimator, index: usize, x: DVec3) -> Terms {
    let bumps = &estimator.sum.bumps;
    let (centre, rate) = (bumps.frame.whiten(x), 1.0 / bumps.scale(index));
    over_images(estimator, x, |u| {
        let offset = (u - centre) * rate;
        let factors = (0..bumps.frame.dimensions).map(|axis| rate * bumps.kernel.pdf(offset[axis]));
        let value = factors.product();
        Terms { value, moment: value * offset }
    })
}
