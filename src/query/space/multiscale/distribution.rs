//! Levels, moments and draws.

use glam::{DMat3, DVec3};

use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::support::Boundary;
use crate::estimate::space::multiscale::{Multiscale, Probe, Sampler};
use crate::query::space::distribution::draw_by_rejection;
use crate::summary::space::cloud::{Point, moments};

impl Multiscale {
    /// The highest probes that together hold `probability`. There is at least one.
    pub(super) fn holding(&self, probability: f64, exec: &Exec) -> Result<&[Probe]> {
        let (probes, mut held) = (self.probes(exec)?, 0.0);
        let last = probes.iter().position(|probe| {
            held += probe.weight;
            held >= probability
        });
        Ok(&probes[..last.map_or(probes.len(), |last| last + 1)])
    }

    /// The log density above which the estimate holds `probability`.
    pub fn log_level(&self, probability: f64, exec: &Exec) -> Result<f64> {
        Ok(self.holding(probability, exec)?.last().map_or(0.0, |probe| probe.log_density))
    }

    /// The mean, and the covariance in bandwidths.
    pub fn moments(&self, exec: &Exec) -> Result<(DVec3, DMat3)> {
        let (cloud, mut points) = (&self.cloud, Vec::new());
        if cloud.supports.iter().any(|support| support.boundary == Boundary::Periodic) {
            // A coordinate jumps where a period starts, which may be inside a tile.
            let point = |probe: &Probe| Point { position: probe.position, mass: probe.weight };
            points.extend(self.probes(exec)?.iter().map(point));
        } else {
            for cluster in &self.clusters {
                exec.report(0.0)?;
                cluster.for_each_tile(|tile| {
                    let position = cluster.coordinates.mirrored_point(tile.centre);
                    points.push(Point { position, mass: tile.mass(cloud.dimensions) });
                });
            }
        }
        Ok(moments(points.iter().copied(), cloud.centre(), self.bandwidth.widths))
    }

    pub fn draw(&self, seed: u64, out: &mut [f64], exec: &Exec) -> Result<()> {
        let sampler = Sampler::new(self, &exec.starting())?;
        let propose = |tile: usize, uniforms: DVec3, test: f64| {
            let (x, height) = sampler.place(tile, uniforms);
            (test < height).then_some(x)
        };
        let cost = (self.cloud.dimensions, self.nanoseconds());
        draw_by_rejection(sampler.envelopes(), propose, cost, seed, out, exec)
    }
}
