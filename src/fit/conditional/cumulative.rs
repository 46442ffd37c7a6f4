//! The integral of a multiscale estimate along a line, taken on each cluster's own chart.
//!
//! There it is smooth, so this misses no mass even where one even lattice cannot hold all of the
//! clusters, as when a pole lies between two of them.

use glam::DVec3;

use crate::base::transform::{FARTHEST_LOG, TransformedAxis};
use crate::estimate::space::multiscale::{Cluster, Multiscale};

/// For each cluster, places on the line in order, and its integral up to each.
pub(super) struct Cumulative(Vec<Vec<(f64, f64)>>);

impl Cumulative {
    /// Along an `axis` on its `scale`, `through` a point, and in a unit that has this logarithm.
    pub fn new(
        estimate: &Multiscale,
        through: DVec3,
        (axis, scale): (usize, &TransformedAxis),
        log_unit: f64,
    ) -> Self {
        /// In a chart's units: the step, and how many are taken to each side.
        const STEP: f64 = 0.002;
        const STEPS: i32 = 8_000;
        let along = |cluster: &Cluster| {
            let (coordinates, chart) = (&cluster.coordinates, &cluster.coordinates.chart);
            let place =
                |t: f64| chart.maps[axis].inverse(chart.origin[axis] + chart.units[axis] * t);
            let mut middle = coordinates.unroll(through);
            middle[axis] = place(0.0);
            let (start, way) = (coordinates.of(middle), chart.root.inverse().col(axis));
            let (nearest, step) = (-start.dot(way) / way.length_squared(), STEP / way.length());
            let log_factor = coordinates.log_jacobian(middle)
                - chart.maps[axis].log_slope(middle[axis])
                + (chart.units[axis] * step).ln()
                - log_unit;
            let running = (-STEPS..STEPS).scan(0.0, |sum, k| {
                let t = nearest + step * f64::from(k);
                if !scale.support.excludes(place(t)) {
                    *sum += (cluster.log_density_on_chart(start + way * t) + log_factor).exp();
                }
                Some((on_scale(scale, place(t + step / 2.0)), *sum))
            });
            running.collect()
        };
        Self(estimate.clusters.iter().map(along).collect())
    }

    pub fn total(&self) -> f64 {
        self.up_to(f64::INFINITY)
    }

    pub fn up_to(&self, y: f64) -> f64 {
        let of_cluster = |sums: &Vec<(f64, f64)>| match sums.partition_point(|it| it.0 <= y) {
            0 => 0.0,
            all if all == sums.len() => sums[all - 1].1,
            next => {
                let [(from, below), (to, through)] = [sums[next - 1], sums[next]];
                below + (through - below) * (y - from) / (to - from)
            }
        };
        self.0.iter().map(of_cluster).sum()
    }

    /// The places between which all but a negligible part of it lies.
    pub fn extent(&self) -> [f64; 2] {
        let slight = 1e-6 * self.total();
        let steps = self.0.iter().flat_map(|sums| {
            let last = sums[sums.len() - 1].1 - slight;
            sums.windows(2).filter(move |two| two[1].1 > slight && two[0].1 < last)
        });
        steps.fold([f64::MAX, f64::MIN], |[low, high], two| [low.min(two[0].0), high.max(two[1].0)])
    }
}

/// A finite place on the `scale` for `x`, even if that is on or beyond a bound.
pub(super) fn on_scale(scale: &TransformedAxis, x: f64) -> f64 {
    let y = scale.map.forward(x.clamp(scale.support.lower, scale.support.upper));
    if y.is_infinite() { FARTHEST_LOG.copysign(y) } else { y }
}
