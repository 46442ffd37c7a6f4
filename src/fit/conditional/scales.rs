//! The scale on which to take a slice along an axis.
//!
//! No even lattice can hold both a pole and the tail beyond it. Where the multiscale estimate has
//! opened an end out with a logarithm, its slice does so too.

use crate::base::error::Result;
use crate::base::support::{Boundary, Support};
use crate::base::transform::{Transform, TransformedAxis};
use crate::estimate::space::{Form, JointDensity};

/// The scale for one `axis` of a `density`.
pub(super) fn scale_of(density: &JointDensity, axis: usize) -> Result<TransformedAxis> {
    /// An even lattice will do unless a map's scale is under this share of the column's range.
    const FINE: f64 = 1e-3;
    /// The estimate has next to no mass this many scales beyond the centre and the data.
    const BEYOND: f64 = 10.0;
    let support = density.supports()[axis];
    let mut tight = Support { boundary: Boundary::Linear, ..support };
    let Form::Multiscale(estimate) = &density.form else {
        return TransformedAxis::new(Transform::None, support);
    };
    let values = || estimate.cloud.points.iter().map(|point| point.position[axis]);
    let (least, most) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
    let maps = estimate.clusters.iter().map(|cluster| cluster.coordinates.chart.maps[axis]);
    let (fine, mut opens) = (FINE * (most - least), [false; 2]);
    for (centre, scale) in maps.flat_map(|map| map.asinhs()).filter(|it| it.1 < fine) {
        if centre < least + fine {
            (opens[0], tight.lower) = (true, tight.lower.max(centre.min(least) - BEYOND * scale));
        } else if centre > most - fine {
            (opens[1], tight.upper) = (true, tight.upper.min(centre.max(most) + BEYOND * scale));
        }
    }
    match opens {
        [false, false] => TransformedAxis::new(Transform::None, support),
        _ if tight.width().is_finite() => TransformedAxis::new(Transform::Logit, tight),
        _ => TransformedAxis::new(Transform::Log, tight),
    }
}
