//! Cross-validation scores from the estimate itself, for any kernel, bounds and chains.
//!
//! Heights are densities in whitened coordinates, so that they are in range in any unit.

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use glam::DVec3;

use super::quadrature::{self, Integrals};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::kernel::Kernel;
use crate::base::support::Support;
use crate::estimate::space::left_out::{Rest, over_images, own_terms, rest, without};
use crate::estimate::space::{Estimator, Model, Sampler};
use crate::select::Method;
use crate::select::space::blocks::Blocks;
use crate::sum::space::{Bumps, Precision, Sum};
use crate::summary::space::cloud::{Cloud, Point};

/// An estimate, and what is left of it at each point without that point's observation or block.
pub(in crate::select::space) struct LeftOut {
    model: Model,
    estimator: Estimator,
    error: f64,
    blocks: Blocks,
    rests: Vec<Rest>,
}

impl LeftOut {
    /// Sums miss by at most `error` of their peak.
    pub fn new(model: Model, blocks: &Blocks, error: f64, exec: &Exec) -> Result<Self> {
        let (estimator, cloud, exec) =
            (Estimator::new(&model, error, exec)?, &model.cloud, &exec.finished());
        let mut rests = vec![Rest::default(); cloud.points.len()];
        let nanoseconds = estimator.nanoseconds();
        if blocks.ranges.is_empty() {
            let swept = estimator.swept_at_points(error, exec)?;
            exec.fill(&mut rests, if swept.is_some() { 50.0 } else { nanoseconds }, |index| {
                let x = estimator.place(index);
                let own = own_terms(&estimator, index, x) * (blocks.copies * cloud.share(index));
                // A sweep's rounding would hide whether an isolated point has any neighbour.
                let found = swept.as_ref().map(|swept| without(&estimator, x, swept[index], own));
                found.filter(|it| !it.is_isolated).unwrap_or_else(|| rest(&estimator, x, own))
            })?;
        }
        for block in &blocks.ranges {
            let points = &cloud.points[block.clone()];
            let part =
                Cloud { dimensions: cloud.dimensions, points: points.into(), ..Cloud::default() };
            let (frame, kernel) = (*estimator.frame(), model.kernel);
            let bumps = Bumps { cloud: Arc::new(part), frame, kernel, scales: Vec::new() };
            let own = Sum::new(bumps.into(), Precision::plain(error), exec)?;
            exec.fill(&mut rests[block.clone()], 2.0 * nanoseconds, |index| {
                let x = points[index].position;
                rest(&estimator, x, over_images(&estimator, x, |u| own.terms(u)))
            })?;
        }
        Ok(Self { model, estimator, error, blocks: blocks.clone(), rests })
    }

    /// The method's score for data that are measured in these `units`.
    pub fn score(&self, method: Method, units: DVec3, exec: &Exec) -> Result<f64> {
        let frame = self.estimator.frame();
        let volume = (frame.widths / units).element_product() * frame.root.determinant();
        let log_volume = frame.log_volume() - units.map(f64::ln).element_sum();
        if method == Method::Lcv {
            return Ok(log_volume - self.log_likelihood(exec)?);
        }
        let pairs = if method == Method::M1 { 1.0 } else { self.blocks.cross_pairs };
        let Integrals { area, square } = self.integrals(exec)?;
        Ok((square / area - 2.0 * self.mean_height() / pairs) / area / volume)
    }

    pub fn least_scale(&self) -> f64 {
        self.estimator.scale_range.0
    }

    pub fn isolated(&self) -> usize {
        self.rests.iter().filter(|rest| rest.is_isolated).count()
    }

    fn points(&self) -> &[Point] {
        &self.model.cloud.points
    }

    fn mean_height(&self) -> f64 {
        self.points().iter().zip(&self.rests).map(|(point, rest)| point.mass * rest.height).sum()
    }

    /// ∫f̂ and ∫f̂². Over all of space the first is 1, and the second a sum over pairs.
    fn integrals(&self, exec: &Exec) -> Result<Integrals> {
        /// Heights below this share of the mean add next to nothing to it.
        const LOW: f64 = 3e-3;
        /// Their error is much the same for each trial, and slight beside that of a 3-D estimate.
        const DRAWS: usize = 4096;
        let Model { cloud, kernel, bandwidth, adaptation, .. } = &self.model;
        let of_area_one = |square: f64| Integrals { area: 1.0, square };
        // A lattice that resolves the narrowest kernels and covers the widest would be vast in 3-D.
        if adaptation.is_some() && cloud.dimensions == 3 {
            return Sampler::new(&self.estimator).square(DRAWS, &exec.finished()).map(of_area_one);
        }
        if adaptation.is_some() {
            let least = LOW * self.mean_height();
            let points = self.points().iter().zip(&self.rests);
            let seeds = points.filter(|(_, rest)| rest.height > least).map(|(at, _)| at.position);
            return Ok(of_area_one(
                quadrature::integrate(&self.estimator, seeds, least, exec)?.square,
            ));
        }
        if cloud.supports.iter().any(Support::is_bounded) {
            return self.within_bounds(exec);
        }
        if *kernel != Kernel::Gaussian {
            return self.compact_pairs(exec).map(of_area_one);
        }
        let twice = Model { bandwidth: bandwidth.scaled(SQRT_2)?, ..self.model.clone() };
        let twice = Estimator::new(&twice, self.error, exec)?;
        let term = |point: &Point| point.mass * twice.height(point.position);
        let sum = total(self.points(), twice.nanoseconds(), exec, term)?;
        Ok(of_area_one(sum / SQRT_2.powi(cloud.dimensions as i32)))
    }

    fn within_bounds(&self, exec: &Exec) -> Result<Integrals> {
        /// The share of one observation's peak at which the estimate has ended.
        const END: f64 = 1e-3;
        let Model { cloud, kernel, .. } = &self.model;
        if cloud.supports.iter().any(Support::is_linear)
            && let Some([area, square]) = self.estimator.integrals_on_grid(1.0, &exec.finished())?
        {
            return Ok(Integrals { area, square });
        }
        let least = END * cloud.self_pairs * kernel.pdf(0.0).powi(cloud.dimensions as i32);
        let seeds = self.points().iter().map(|point| point.position);
        quadrature::integrate(&self.estimator, seeds, least, exec)
    }

    /// Σ K∗K over the pairs that are in reach along the first axis.
    fn compact_pairs(&self, exec: &Exec) -> Result<f64> {
        let (frame, kernel) = (self.estimator.frame(), self.model.kernel);
        let whiten = |point: &Point| Point { position: frame.whiten(point.position), ..*point };
        let mut points: Vec<Point> = self.points().iter().map(whiten).collect();
        points.sort_unstable_by(|a, b| a.position.x.total_cmp(&b.position.x));
        let reach = 2.0 * kernel.half_width();
        total(&points, 2.0 * points.len() as f64, exec, |point| {
            let from = points.partition_point(|other| point.position.x - other.position.x > reach);
            let offsets =
                points[from..].iter().map(|other| (other.position - point.position, other.mass));
            let near = offsets
                .take_while(|(u, _)| u.x <= reach)
                .filter(|(u, _)| u.abs().max_element() < reach);
            let overlap = |u: DVec3| {
                (0..frame.dimensions).map(|a| kernel.self_convolution(u[a])).product::<f64>()
            };
            point.mass * near.map(|(u, mass)| mass * overlap(u)).sum::<f64>()
        })
    }

    /// The mean logarithm of the leave-out estimates, each scaled to area 1.
    fn log_likelihood(&self, exec: &Exec) -> Result<f64> {
        const ISOLATED_NANOSECONDS: f64 = 5000.0;
        let (cloud, is_gaussian) = (&self.model.cloud, self.model.kernel == Kernel::Gaussian);
        let mut logarithms = vec![0.0; self.rests.len()];
        let direct = Sum::direct(self.estimator.sum.bumps.clone());
        let nanoseconds =
            10.0 + ISOLATED_NANOSECONDS * self.isolated() as f64 / self.rests.len() as f64;
        exec.finished().fill(&mut logarithms, nanoseconds, |index| {
            let (rest, (own, mass)) = (self.rests[index], self.blocks.left_out(cloud, index));
            match rest.is_isolated {
                true if is_gaussian => {
                    let x = self.estimator.place(index);
                    self.estimator.log_height_without(x, &direct, own) - (1.0 - mass).ln()
                }
                // All that the subtraction can have left is its rounding.
                _ if rest.height < 1e-12 * mass => f64::NEG_INFINITY,
                _ => (rest.height / (1.0 - mass)).ln(),
            }
        })?;
        let is_linear = cloud.supports.iter().any(Support::is_linear);
        let area = if is_linear { self.within_bounds(exec)?.area } else { 1.0 };
        let terms = self.points().iter().zip(logarithms).map(|(point, log)| point.mass * log);
        Ok(terms.sum::<f64>() - area.ln())
    }
}

/// Σ term(point), the same on any number of threads.
fn total(
    points: &[Point],
    nanoseconds: f64,
    exec: &Exec,
    term: impl Fn(&Point) -> f64 + Sync,
) -> Result<f64> {
    let mut terms = vec![0.0; points.len()];
    exec.finished().fill(&mut terms, nanoseconds, |index| term(&points[index]))?;
    Ok(terms.iter().sum())
}
