//! The area of an estimate with the linear boundary kernel, which is only roughly 1.

use super::{Estimator, Sampler};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::kernel::Kernel;
use crate::base::quadrature;
use crate::base::support::{Boundary, Support};
use crate::sum::space::{DEEP, Extent};
use crate::summary::space::cloud::systematic;

/// The probes for a `tol` of 10⁻³, if all of the mass is near a bound.
const PROBES: f64 = 65_536.0;

/// A probe takes as long as this many nodes of a grid.
const NODES_PER_PROBE: f64 = 12.0;

impl Estimator {
    /// The integral of the height over the support: on a grid if the estimate is smooth and its
    /// extent is modest, and otherwise at quasi-random points under the kernels.
    pub fn area(&self, tol: f64, exec: &Exec) -> Result<f64> {
        let effort = (1e-3 / tol).clamp(0.125, 4.0);
        let area = match self.integrals_on_grid(effort, exec)? {
            Some([area, _]) => area,
            None => self.area_by_probes(effort, exec)?,
        };
        Ok(area.max(f64::MIN_POSITIVE))
    }

    /// The nodes and the weights along each axis, unless probes are the better way.
    fn rules(&self, effort: f64) -> Option<[(Vec<f64>, Vec<f64>); 3]> {
        /// In bandwidths. Where the boundary kernel is bent away from zero it has almost a corner,
        /// so the panels at a bound are narrow. From there they grow.
        const PANELS: (f64, f64) = (0.15, 1.4);
        /// In bandwidths: nodes further out would be too coarsely rounded.
        const FARTHEST: f64 = 1e10;
        let (bumps, widths) = (&self.sum.bumps, self.frame().conditional_widths());
        // An adaptive estimate's boundary kernel follows its scales, which can change abruptly.
        if bumps.kernel != Kernel::Gaussian || self.is_adaptive() {
            return None;
        }
        let data = Extent::of(bumps.cloud.points.iter().map(|point| point.position));
        let (finest, widest) = (PANELS.0 / effort.sqrt(), PANELS.1 / effort.powf(1.0 / 6.0));
        let mut rules = [(); 3].map(|()| (vec![0.0], vec![1.0]));
        let mut most = NODES_PER_PROBE * PROBES * effort;
        for axis in 0..bumps.frame.dimensions {
            let (support, reach) = (self.supports[axis], self.reach()[axis]);
            // Between two near bounds the bend can be anywhere, however wide the kernel is.
            let h = widths[axis].min(support.width() / 16.0);
            let (from, to) = match support.boundary {
                Boundary::Periodic => (support.lower, support.upper),
                _ => (
                    (data.low[axis] - reach).max(support.lower),
                    (data.high[axis] + reach).min(support.upper),
                ),
            };
            if (to - from) / (widest * h) > most || from.abs().max(to.abs()) > FARTHEST * h {
                return None;
            }
            let knots = graded_knots(&support, (from, to), finest * h, widest * h);
            let weighted =
                quadrature::nodes(&knots).map(|(x, w)| (x, w / bumps.frame.widths[axis]));
            rules[axis] = weighted.unzip();
            most /= rules[axis].0.len() as f64;
        }
        (most >= 1.0).then_some(rules)
    }

    /// The integrals of the height and of its square, unless a grid would not serve. An `effort`
    /// of 1 is for a `tol` of 10⁻³.
    pub fn integrals_on_grid(&self, effort: f64, exec: &Exec) -> Result<Option<[f64; 2]>> {
        let Some([(xs, across), (ys, along), (zs, up)]) = self.rules(effort) else {
            return Ok(None);
        };
        let heights = self.on_grid(&[xs, ys, zs], *exec)?;
        let weights = up.iter().flat_map(|z| along.iter().map(move |y| y * z));
        let (mut area, mut square) = (0.0, 0.0);
        for (row, of_row) in heights.chunks(across.len()).zip(weights) {
            for (height, weight) in row.iter().zip(&across) {
                let mass = of_row * weight * height;
                (area, square) = (area + mass, square + mass * height);
            }
        }
        Ok(Some([area, square].map(|sum| sum / self.frame().root.determinant())))
    }

    /// Only the kernels that a bound reaches gain or lose any area.
    fn area_by_probes(&self, effort: f64, exec: &Exec) -> Result<f64> {
        let (bumps, points) = (&self.sum.bumps, &self.sum.bumps.cloud.points);
        // In order of depth, which most of the weight's variation follows.
        let ranked = (0..points.len()).map(|index| (bumps.depth(index) as f32, index));
        let mut near: Vec<(f32, usize)> =
            ranked.filter(|&(depth, _)| depth < DEEP as f32).collect();
        near.sort_unstable_by_key(|&(depth, _)| depth.to_bits());
        let masses = || near.iter().map(|&(_, index)| points[index].mass);
        let mass: f64 = masses().sum();
        let count = (PROBES * effort * mass.sqrt()).ceil() as usize;
        let picks: Vec<usize> =
            systematic(masses(), mass, count).iter().map(|&k| near[k].1).collect();
        let probes = Sampler::new(self).cover(&picks, exec)?;
        let gain: f64 = probes.iter().map(|probe| probe.weight - 1.0).sum();
        Ok(1.0 + mass * gain / count.max(1) as f64)
    }
}

/// The ends of panels that grow from the `finest` at a linear bound to the `widest`.
fn graded_knots(support: &Support, (from, to): (f64, f64), finest: f64, widest: f64) -> Vec<f64> {
    /// A panel's width over its distance from the bound.
    const GROWTH: f64 = 0.3;
    let (mut knots, mut x) = (vec![from], from);
    while x < to {
        let depth = if support.is_linear() { support.depth(x) } else { f64::INFINITY };
        x = to.min(x + (finest + GROWTH * depth).min(widest));
        knots.push(x);
    }
    knots
}
