//! The density that the ladder starts from, and that holds beyond its grids.

use std::f64::consts::TAU;

use glam::DVec3;

use super::chart::{Chart, LAP};
use super::patch::RIM;
use crate::base::dyadic::Grid;

/// The step of a cluster's first grid.
pub(crate) const WIDEST_STEP: f64 = 0.5;

/// The standard normal, with a small share in a wider one so that no observation starts out as
/// impossible. It is uniform along the axes that wrap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Start {
    pub wide_share: f64,
    pub wide_deviation: f64,
}

impl Start {
    /// The one whose wide part reaches this far, if a grid can.
    pub fn new(dimensions: usize, wide_share: f64, farthest: f64) -> Self {
        /// In two and in three dimensions. What lies a third further out still is left out.
        const FARTHEST: [f64; 2] = [48.0, 12.0];
        Self { wide_share, wide_deviation: farthest.clamp(3.0, FARTHEST[dimensions - 2]) / 3.0 }
    }

    /// The first grid, which holds all but a negligible part of it.
    pub fn grid(&self, chart: &Chart) -> Grid {
        let half = (4.0 * self.wide_deviation / WIDEST_STEP).ceil() as usize + RIM;
        let (mut first, mut shape) = ([0; 3], [1; 3]);
        for axis in 0..chart.dimensions {
            (first[axis], shape[axis]) = match chart.wraps[axis] {
                true => (0, (LAP / WIDEST_STEP) as usize),
                false => (-(half as i64), 2 * half + 1),
            };
        }
        Grid { dimensions: chart.dimensions, step: WIDEST_STEP, first, shape, wraps: chart.wraps }
    }

    /// Its logarithm at `z`, on the axes of its first `grid`.
    pub fn log_density(&self, grid: &Grid, z: DVec3) -> f64 {
        let [narrow, wide] = self.logarithms(grid, 0.0)(z);
        log_sum(narrow, wide)
    }

    /// The coefficients of its logarithm as a spline. `narrow` may replace those of the standard
    /// normal, given with the place of their node.
    pub fn coefficients(&self, grid: &Grid, narrow: impl Fn(usize, f64) -> f64) -> Vec<f64> {
        // Those of the square of a coordinate are less than it by a third of the squared step.
        let logarithm = self.logarithms(grid, grid.step * grid.step / 3.0);
        let coefficient = |(index, node)| {
            let [standard, wide] = logarithm(grid.position(node));
            log_sum(narrow(index, standard), wide)
        };
        grid.nodes().enumerate().map(coefficient).collect()
    }

    /// The logarithms of its narrow part and its wide one, with `less` taken from each squared
    /// coordinate.
    pub(super) fn logarithms(&self, grid: &Grid, less: f64) -> impl Fn(DVec3) -> [f64; 2] + use<> {
        let is_open = DVec3::from(grid.wraps.map(|wraps| f64::from(!wraps)));
        let laps = 3.0 - is_open.element_sum();
        let open = grid.dimensions as f64 - laps;
        let part = |share: f64, deviation: f64| {
            let peak = share.ln() - open * (deviation * TAU.sqrt()).ln() - laps * LAP.ln();
            (peak, 0.5 / (deviation * deviation))
        };
        let [narrow, wide] =
            [part(1.0 - self.wide_share, 1.0), part(self.wide_share, self.wide_deviation)];
        move |z| {
            let square = (z * is_open).length_squared() - open * less;
            [narrow.0 - narrow.1 * square, wide.0 - wide.1 * square]
        }
    }
}

/// ln(eᵃ + eᵇ).
#[inline]
pub(super) fn log_sum(a: f64, b: f64) -> f64 {
    a.max(b) + (1.0 + (-(a - b).abs()).exp()).ln()
}
