//! The likelihood score of a plain Gaussian estimate, from a rough grid and a few direct sums.
//!
//! A grid's errors differ from term to term, so they average out at a point that has many
//! neighbours. Only the other points need direct sums, and theirs are short.

use std::sync::Arc;

use glam::DVec3;

use super::summing_error;
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::kernel::{GAUSSIAN_PEAK, Kernel};
use crate::base::support::Support;
use crate::estimate::space::Model;
use crate::sum::space::{Bumps, Precision, Sum};
use crate::summary::space::{Cells, Cloud};

/// A point whose neighbours add up to this many times its own term is read from the grid.
const CROWDED: f64 = 2.0;

/// With less than this, taking its own term from a direct sum would leave too few digits.
const ISOLATED: f64 = 1e-4;

/// In widths. A term from further away is under 10⁻⁴ of that.
const REACH: f64 = 6.1;

/// In bandwidths: the side of the cells that a crowded sample is scored on.
const CELL: f64 = 0.3;

/// Whether [`score`] applies.
pub(super) fn serves(cloud: &Cloud, kernel: Kernel) -> bool {
    let is_bounded = cloud.supports.iter().any(Support::is_bounded);
    kernel == Kernel::Gaussian && cloud.chains.is_empty() && !is_bounded
}

/// Along each axis, a width that the best kernel has at least.
///
/// The best H is the mean square of the terms' differences. For the last observation along an
/// axis, every one of those is at least the gap before it.
pub(super) fn least_widths(cloud: &Cloud) -> DVec3 {
    // At each end of each axis: the last coordinate, the one before it, and the last point.
    let mut ends = [[(f64::MIN, f64::MIN, 0); 2]; 3];
    for (index, point) in cloud.points.iter().enumerate() {
        for (ends, x) in ends.iter_mut().zip(point.position.to_array()) {
            for (end, x) in ends.iter_mut().zip([x, -x]) {
                *end = if x > end.0 { (x, end.0, index) } else { (end.0, end.1.max(x), end.2) };
            }
        }
    }
    let width = |(last, before, index): (f64, f64, usize)| {
        let mass = cloud.points[index].mass;
        let is_lone = mass < 1.5 * cloud.share(index) && before > f64::MIN;
        if is_lone { (last - before) * mass.sqrt() } else { 0.0 }
    };
    ends.map(|[high, low]| width(high).max(width(low))).into()
}

/// A cloud of far fewer points that has the same score near this kernel, if there is one. Outliers
/// make the kernel so wide that the whole bulk is in a few cells.
pub(super) fn condensed(model: &Model, exec: &Exec) -> Result<Option<Arc<Cloud>>> {
    let (empty, most) = (Cells::new(model.frame().scaled(CELL)), model.cloud.points.len() / 2);
    let Some(cells) = empty.of_cloud(&model.cloud, most, exec)? else { return Ok(None) };
    let (points, shares) = cells.points();
    let Cloud { dimensions, size, self_pairs, .. } = *model.cloud;
    Ok((points.len() < most && shares.iter().all(|&share| share > 0.0))
        .then(|| Cloud { dimensions, points, shares, size, self_pairs, ..Cloud::default() }.into()))
}

/// Minus the mean logarithm of the leave-one-out estimates, for data in these `units`.
pub(super) fn score(model: &Model, units: DVec3, is_condensed: bool, exec: &Exec) -> Result<f64> {
    let (cloud, frame) = (&model.cloud, model.frame());
    // These move the minimum by about 0.1%. Errors do not average out over a few heavy cells.
    let error = match cloud.dimensions {
        dimensions if is_condensed => summing_error(dimensions),
        2 => 3e-4,
        _ => 3e-3,
    };
    let bumps = Bumps { cloud: cloud.clone(), frame, kernel: model.kernel, scales: Vec::new() };
    let (bumps, peak) = (Arc::new(bumps), GAUSSIAN_PEAK.powi(cloud.dimensions as i32));
    let rough = Sum::new(bumps.clone(), Precision::plain(error), exec)?;
    let direct = Sum::direct(bumps.clone());
    let mut terms = vec![0.0; cloud.points.len()];
    exec.finished().fill(&mut terms, rough.nanoseconds(), |index| {
        let (u, share) = (bumps.whitened(index), cloud.share(index));
        let (own, mass) = (peak * share, cloud.points[index].mass);
        let logarithm = match rough.value(u) - own {
            rest if rest >= CROWDED * own => rest.ln(),
            _ => match direct.value_within(u, REACH) - own {
                rest if rest >= ISOLATED * own => rest.ln(),
                _ => direct.log_without(index),
            },
        };
        mass * (logarithm - (1.0 - share).ln())
    })?;
    Ok(frame.log_volume() - units.map(f64::ln).element_sum() - terms.iter().sum::<f64>())
}
