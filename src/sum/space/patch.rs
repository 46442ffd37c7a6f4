//! The Gaussian sum of the points in one box, as a cubic spline.
//!
//! In whitened coordinates the Gaussian is a product, so the 1-D convolution is made along each
//! axis in turn. A range of scales is interpolated between a few, the rungs of a ladder.

use std::f64::consts::PI;

use glam::DVec3;

use super::bands::Bands;
use super::boxes::Extent;
use super::{Bumps, DEEP, Precision, Terms};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::kernel::lanes::ln;
use crate::base::mesh::Mesh;
use crate::base::spline::{apply, interpolate, stencil_slopes};
use crate::sum::spectrum::{nodes_per_bandwidth, smoothed};

/// With fewer, aliasing grows faster than the fourth power of the step.
const LEAST_NODES_PER_BANDWIDTH: f64 = 1.6;

/// A boundary kernel needs the spline's slope, which misses by at most this much of the peak times
/// the cube of the step (measured).
const SLOPE_ERROR: f64 = 0.012;

/// The grids and rungs for a group of points of like scale.
pub(super) struct Plan {
    dimensions: usize,
    nodes_per_unit: DVec3,
    /// The nodes between a box and the edge of its grid.
    margin: DVec3,
    /// No sum is wanted outside this.
    domain: Extent,
    reach: f64,
    /// The logarithm of each rung's scale.
    rungs: Vec<f64>,
    has_moments: bool,
    /// The volume of the group's kernels, over that of the narrowest of all.
    pub volume: f64,
}

impl Plan {
    pub fn new(bumps: &Bumps, group: &[usize], precision: Precision, narrowest: f64) -> Self {
        /// The ladder's share of the error, where there is one.
        const FOR_RUNGS: f64 = 0.3;
        let (dimensions, mut error) = (bumps.frame.dimensions, precision.error);
        let is_near =
            precision.has_moments() && group.iter().any(|&index| bumps.depth(index) < DEEP);
        let gains = if is_near { precision.gains } else { DVec3::ONE };
        let scales = group.iter().filter_map(|&index| bumps.scales.get(index));
        let least = scales.clone().copied().reduce(f64::min).unwrap_or(1.0);
        let most = scales.copied().fold(least, f64::max);
        let rungs = ladder(least, most, dimensions, FOR_RUNGS * error / gains.max_element());
        if rungs.len() > 1 {
            error *= 1.0 - FOR_RUNGS;
        }
        let for_values =
            nodes_per_bandwidth(error / dimensions as f64).max(LEAST_NODES_PER_BANDWIDTH);
        let for_slope =
            |gain: f64| if gain > 1.0 { (SLOPE_ERROR * gain / error).cbrt() } else { 0.0 };
        let nodes_per_unit = gains.map(|gain| for_slope(gain).max(for_values)) / least;
        let reach = precision.reach();
        let margin = (nodes_per_unit * reach * most).ceil() + 2.0;
        Self {
            dimensions,
            nodes_per_unit,
            margin,
            domain: bumps.domain(),
            reach,
            rungs,
            has_moments: precision.has_moments(),
            volume: (least / narrowest).powi(dimensions as i32),
        }
    }

    /// The nodes of a box's grid that are below the box, and all of them.
    fn layout(&self, Extent { low, high }: Extent) -> (DVec3, DVec3) {
        let margin = |room: DVec3| {
            ((room.max(DVec3::ZERO) * self.nodes_per_unit).ceil() + 2.0).min(self.margin)
        };
        let (below, above) = (margin(low - self.domain.low), margin(self.domain.high - high));
        let lengths = ((high - low) * self.nodes_per_unit).ceil() + below + above + 1.0;
        (below, if self.dimensions == 2 { lengths.with_z(1.0) } else { lengths })
    }

    /// The size of the grid for a box.
    pub fn nodes(&self, extent: Extent) -> f64 {
        self.layout(extent).1.element_product()
    }

    /// The work of one node, over that at the default tolerance and a fixed bandwidth.
    pub fn effort(&self) -> f64 {
        const USUAL_MARGIN: f64 = 14.0;
        self.rungs.len() as f64 * (self.margin.max_element() / USUAL_MARGIN).max(1.0)
    }

    /// Lagrange's weight on one rung, as a function of the logarithm of a point's scale.
    fn weight(&self, rung: f64) -> impl Fn(f64) -> f64 + Sync + use<> {
        let others = Vec::from_iter(self.rungs.iter().copied().filter(|&other| other != rung));
        let product = move |at: f64| others.iter().map(|other| at - other).product::<f64>();
        let factor = 1.0 / product(rung);
        move |log_scale| factor * product(log_scale)
    }

    /// For each axis, the filter that turns spread mass into coefficients at this scale.
    fn taps(&self, scale: f64) -> Vec<Vec<f64>> {
        let along = |axis: usize| {
            let per_bandwidth = self.nodes_per_unit[axis] * scale;
            let radius = (self.reach * per_bandwidth) as usize;
            let mut impulse = vec![0.0; (4 * radius).next_power_of_two()];
            impulse[0] = 1.0 / scale;
            let half = &smoothed(impulse, per_bandwidth)[..=radius];
            half[1..].iter().rev().chain(half).copied().collect()
        };
        (0..self.dimensions).map(along).collect()
    }
}

/// Chebyshev nodes in log λ, as few as interpolate a kernel to within `error` of its peak.
fn ladder(least: f64, most: f64, dimensions: usize, error: f64) -> Vec<f64> {
    let (middle, half) = (least.ln().midpoint(most.ln()), (most / least).ln() / 2.0);
    // Each derivative in log λ is about d + 1 times the one before, at first.
    let growth = |order: u32| (dimensions as f64 + 1.0).max(f64::from(order).powf(0.85));
    let (mut count, mut miss) = (1, growth(1) * half);
    while miss > error {
        count += 1;
        miss *= growth(count) * half / 2.0 / f64::from(count);
    }
    let node = |k: u32| middle + half * (PI * (f64::from(k) + 0.5) / f64::from(count)).cos();
    (0..count).map(node).collect()
}

#[derive(Clone, Debug)]
pub(super) struct Patch {
    low: DVec3,
    nodes_per_unit: DVec3,
    margin: DVec3,
    /// The positions between which a stencil stays on the grid.
    first: DVec3,
    last: DVec3,
    coefficients: Mesh,
    /// With each rung times its scale, where moments are wanted and the scales are not all 1.
    scaled: Option<Mesh>,
}

impl Patch {
    pub fn new(
        bumps: &Bumps,
        members: &[usize],
        extent: Extent,
        plan: &Plan,
        exec: &Exec,
    ) -> Result<Self> {
        let (margin, lengths) = plan.layout(extent);
        let shape = lengths.to_array().map(|length| length as usize);
        let is_flat = plan.dimensions == 2;
        let mut patch = Self {
            low: extent.low,
            nodes_per_unit: plan.nodes_per_unit,
            margin,
            first: DVec3::ONE.with_z(if is_flat { f64::MIN } else { 1.0 }),
            last: (lengths - 2.0).with_z(if is_flat { f64::MAX } else { lengths.z - 2.0 }),
            coefficients: Mesh::new([0; 3]),
            scaled: (plan.has_moments && !bumps.scales.is_empty()).then(|| Mesh::new(shape)),
        };
        let bands = Bands::new(bumps, members, |u| patch.node(u), shape, exec)?;
        let mass = |index: usize| bumps.cloud.points[index].mass;
        for &rung in &plan.rungs {
            let mut mesh = if let [_] = plan.rungs[..] {
                bands.spread(|u| patch.node(u), mass, exec)?
            } else {
                let weight = plan.weight(rung);
                let on_rung = |index: usize| mass(index) * weight(ln(bumps.scale(index)));
                bands.spread(|u| patch.node(u), on_rung, exec)?
            };
            mesh.convolve(&plan.taps(rung.exp()), exec)?;
            if let Some(scaled) = &mut patch.scaled {
                scaled.add(&mesh, rung.exp());
            }
            mesh.add(&patch.coefficients, 1.0);
            patch.coefficients = mesh;
        }
        Ok(patch)
    }

    #[inline(always)]
    fn node(&self, u: DVec3) -> DVec3 {
        (u - self.low) * self.nodes_per_unit + self.margin
    }

    #[inline(always)]
    fn covers(&self, node: DVec3) -> bool {
        node.cmpgt(self.first).all() & node.cmplt(self.last).all()
    }

    #[inline(always)]
    pub fn value(&self, u: DVec3) -> f64 {
        let node = self.node(u);
        if self.covers(node) { self.coefficients.interpolate(node) } else { 0.0 }
    }

    /// Adds the value at `start` moved by each of the ascending `shifts` along the first
    /// coordinate, or else the moment's component in a `direction`.
    #[inline(always)]
    pub fn add_row(
        &self,
        (start, shifts): (DVec3, &[f64]),
        direction: Option<DVec3>,
        values: &mut [f64],
        line: &mut Vec<f64>,
    ) {
        let node = self.node(start);
        if !self.covers(node.with_x(self.margin.x)) {
            return;
        }
        let place =
            |shift: &f64| (start.x + shift - self.low.x) * self.nodes_per_unit.x + self.margin.x;
        let from = shifts.partition_point(|shift| place(shift) <= self.first.x);
        let to = shifts.partition_point(|shift| place(shift) < self.last.x);
        let (places, values) = (shifts[from..to].iter().map(place), &mut values[from..to]);
        let downhill = direction.map(|direction| -direction * self.nodes_per_unit);
        let mesh = if direction.is_some() { self.for_moments() } else { &self.coefficients };
        if downhill.is_none_or(|it| it.with_x(0.0) != DVec3::ZERO) {
            mesh.line(node, downhill, line);
            for (value, x) in values.iter_mut().zip(places.clone()) {
                *value += interpolate(line, x);
            }
        }
        if let Some(downhill) = downhill.filter(|it| it.x != 0.0) {
            mesh.line(node, None, line);
            for (value, x) in values.iter_mut().zip(places) {
                *value += downhill.x * apply(line, stencil_slopes(x));
            }
        }
    }

    /// The spline whose slope is minus the moment, since for the Gaussian u K(u) is −∇K(u).
    #[inline(always)]
    fn for_moments(&self) -> &Mesh {
        self.scaled.as_ref().unwrap_or(&self.coefficients)
    }

    #[inline(always)]
    pub fn terms(&self, u: DVec3) -> Terms {
        let node = self.node(u);
        if !self.covers(node) {
            return Terms::default();
        }
        let slope = self.for_moments().gradient(node);
        Terms { value: self.coefficients.interpolate(node), moment: -slope * self.nodes_per_unit }
    }

    /// No value is above this.
    pub fn peak(&self) -> f64 {
        self.coefficients.values.iter().copied().fold(0.0, f64::max)
    }
}
