//! The area of an estimate with the linear boundary kernel, which is only roughly 1.

use glam::DVec3;

use super::{Estimator, Sampler};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::kernel::Kernel;
use crate::base::lattice::evenly_spread;
use crate::base::quadrature;
use crate::base::random::uniforms;
use crate::base::support::{Boundary, Support};
use crate::estimate::line::default_tol;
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

    /// A key that brings together the points that the bounds treat alike, so that the rules are
    /// stratified: the interleaved bits of a place on each axis, which is finest near its bounds.
    fn depth_key(&self, index: usize) -> u64 {
        /// In bandwidths: about how far in a bound changes a kernel's area.
        const DECAY: f64 = 1.5;
        let bumps = &self.sum.bumps;
        let x = bumps.cloud.points[index].position;
        let widths = bumps.frame.widths * bumps.scale(index);
        let places = [0, 1, 2].map(|axis| {
            let (support, x) = (&self.supports[axis], x[axis]);
            let half = (-support.depth(x).max(0.0) / widths[axis] / DECAY).exp() / 2.0;
            let place = if x - support.lower > support.upper - x { 0.5 + half } else { 0.5 - half };
            if support.is_linear() { (place * f64::from(u16::MAX)) as u64 } else { 0 }
        });
        let add_bit = |key, bit| places.iter().fold(key, |key, at| (key << 1) | ((at >> bit) & 1));
        (0..u16::BITS).rev().fold(0, add_bit)
    }

    /// Only the kernels that a bound reaches gain or lose any area.
    ///
    /// Where an adaptive estimate's scales change abruptly, the boundary kernel can put much of the
    /// area where few probes fall. So several randomly shifted rules are extended until they agree.
    fn area_by_probes(&self, effort: f64, exec: &Exec) -> Result<f64> {
        const RULES: usize = 16;
        /// The standard errors that must fit within the default `tol`.
        const STANDARD_ERRORS: f64 = 3.0;
        const MOST_PROBES: usize = 1 << 22;
        let (bumps, points) = (&self.sum.bumps, &self.sum.bumps.cloud.points);
        let mut near = Vec::from_iter((0..points.len()).filter(|&index| bumps.depth(index) < DEEP));
        near.sort_by_cached_key(|&index| self.depth_key(index));
        let masses = || near.iter().map(|&index| points[index].mass);
        let mass: f64 = masses().sum();
        let length = (PROBES * effort * mass.sqrt() / RULES as f64).ceil() as usize;
        if length == 0 {
            return Ok(1.0);
        }
        let picks = systematic(masses(), mass, RULES * length);
        let (sampler, dimensions, mut uniform) =
            (Sampler::new(self), self.frame().dimensions, uniforms(0));
        let shifts = [(); RULES].map(|()| DVec3::new(uniform(), uniform(), uniform()));
        let (mut gains, mut terms, mut area) = ([0.0; RULES], vec![0.0; picks.len()], 1.0);
        for round in 0..MOST_PROBES.div_ceil(picks.len()) {
            let rule = |k: usize| (k + round) % RULES;
            exec.fill(&mut terms, sampler.nanoseconds(), |k| {
                let even = evenly_spread(dimensions, round * length + k / RULES);
                let (place, stretch) = towards_faces((even + shifts[rule(k)]).fract(), dimensions);
                stretch * (sampler.probe(near[picks[k]], place).weight - 1.0)
            })?;
            terms.iter().enumerate().for_each(|(k, term)| gains[rule(k)] += term);
            let (gain, each) =
                (gains.iter().sum::<f64>(), mass / ((round + 1) * terms.len()) as f64);
            let scatter: f64 = gains.iter().map(|part| (part - gain / RULES as f64).powi(2)).sum();
            area = 1.0 + each * gain;
            if STANDARD_ERRORS * each * scatter.sqrt() <= area * default_tol(dimensions) {
                break;
            }
        }
        Ok(area)
    }
}

/// A point of the unit square or cube moved by 3t² − 2t³, and the Jacobian of that. The boundary
/// kernel is largest at the faces, and the integrand becomes periodic, which suits the rule.
fn towards_faces(t: DVec3, dimensions: usize) -> (DVec3, f64) {
    let slopes = (6.0 * t * (1.0 - t)).to_array();
    (t * t * (3.0 - 2.0 * t), slopes[..dimensions].iter().product())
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
