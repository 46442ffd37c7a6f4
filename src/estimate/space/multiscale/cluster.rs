//! The estimate of one cluster of the sample, on its own chart.

use glam::DVec3;

use super::chart::Coordinates;
use super::patch::{Patch, Tile};
use super::start::Start;

/// One term of the mixture that a multiscale estimate is. Most have only one.
#[derive(Clone, Debug)]
pub(crate) struct Cluster {
    pub coordinates: Coordinates,
    pub start: Start,
    pub patch: Patch,
    /// Its share of the whole.
    pub mass: f64,
    /// The integral of the splines' density over the support.
    pub area: f64,
    /// The logarithm of the factor that gives them the cluster's mass.
    pub(super) log_scale: f64,
}

impl Cluster {
    /// The cluster that has this `mass` on the support.
    pub fn new(coordinates: Coordinates, start: Start, patch: Patch, mass: f64) -> Self {
        let area = patch.area(&coordinates);
        Self { coordinates, start, patch, mass, area, log_scale: (mass / area).ln() }
    }

    pub fn set_mass(&mut self, mass: f64) {
        (self.mass, self.log_scale) = (mass, (mass / self.area).ln());
    }

    /// Visits tiles that hold all but a negligible part of the cluster.
    pub fn for_each_tile(&self, mut visit: impl FnMut(Tile)) {
        for patch in self.patch.all() {
            patch.for_each_tile(&self.coordinates, |tile| {
                visit(Tile { log_density: tile.log_density + self.log_scale, ..tile });
            });
        }
    }

    /// The log density of the chart's coordinates.
    #[inline]
    pub fn log_density_on_chart(&self, z: DVec3) -> f64 {
        let unscaled = match self.patch.at(z) {
            Some(patch) => patch.grid.interpolate(&patch.log_density, z),
            None => self.start.log_density(&self.patch.grid, z),
        };
        unscaled + self.log_scale
    }

    /// The log density at a point of the support.
    #[inline]
    pub fn log_density(&self, x: DVec3) -> f64 {
        let x = self.coordinates.unroll(x);
        self.log_density_on_chart(self.coordinates.of(x)) + self.coordinates.log_jacobian(x)
    }

    /// The logarithm of the bandwidth, in the chart's units.
    pub fn log_bandwidth_on_chart(&self, z: DVec3) -> f64 {
        // The rungs leave the edge of the widest patch as it was.
        let spline = |patch: &Patch| patch.grid.interpolate(&patch.log_bandwidth, z);
        self.patch.at(z).map_or(self.patch.log_bandwidth[0], spline)
    }
}
