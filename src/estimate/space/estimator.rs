//! A joint kernel sum that keeps to its bounds, with a fixed or an adaptive bandwidth.

use std::cell::LazyCell;
use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::Model;
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::frame::Frame;
use crate::base::support::{Image, Support};
use crate::estimate::adaptation::{Adaptation, Widths, log_height};
use crate::estimate::line::{LinearKernel, bend, boundary_gain};
use crate::sum::space::{Bumps, Precision, Sum, Terms};

/// Heights are densities in whitened coordinates, before they are scaled to area 1.
#[derive(Clone, Debug)]
pub(crate) struct Estimator {
    pub sum: Sum,
    pub supports: [Support; 3],
    /// One over the area, which only the linear boundary kernel changes.
    pub scale: f64,
    /// The least and the greatest factor on the bandwidth.
    pub scale_range: (f64, f64),
    /// Along each axis. The estimate adds up the sum at every combination of them.
    pub(super) images: [Vec<Image>; 3],
    /// How far from a bound the estimate differs from the sum.
    zone: DVec3,
    pilot: Option<Arc<Pilot>>,
}

impl Estimator {
    /// Sums that miss by at most `error` times their peak.
    pub fn new(model: &Model, error: f64, exec: &Exec) -> Result<Self> {
        let (frame, kernel, supports) = (model.frame(), model.kernel, model.cloud.supports);
        let (pilot, scales) = (model.adaptation)
            .map(|adaptation| Pilot::new(model, adaptation, error, exec))
            .transpose()?
            .unzip();
        let scales = scales.unwrap_or_default();
        let bumps = Arc::new(Bumps { cloud: model.cloud.clone(), frame, kernel, scales });
        let scale_range = bumps.scale_range();

        let mut gains = DVec3::ONE;
        for axis in (0..3).filter(|&axis| supports[axis].is_linear()) {
            let gain = DVec3::splat(boundary_gain(frame.widths[axis], &supports[axis]));
            let crosses_bound = frame.root.row(axis).cmpne(DVec3::ZERO);
            gains = DVec3::select(crosses_bound, gains.max(gain), gains);
        }
        let zone = frame.widths * kernel.practical_reach() * scale_range.1;
        Ok(Self {
            sum: Sum::new(bumps, Precision { error, gains }, exec)?,
            supports,
            scale: 1.0,
            scale_range,
            images: [0, 1, 2].map(|axis| supports[axis].images(zone[axis])),
            zone,
            pilot: pilot.map(Arc::new),
        })
    }

    #[inline(always)]
    pub fn frame(&self) -> &Frame {
        &self.sum.bumps.frame
    }

    pub fn excludes(&self, x: DVec3) -> bool {
        !x.is_finite() || (0..3).any(|axis| self.supports[axis].excludes(x[axis]))
    }

    /// The nearest point of the support.
    pub fn clamp(&self, x: DVec3) -> DVec3 {
        [0, 1, 2]
            .map(|axis| x[axis].clamp(self.supports[axis].lower, self.supports[axis].upper))
            .into()
    }

    /// Whether a coordinate is inside the support, and out of reach of its bounds.
    #[inline(always)]
    pub fn is_clear(&self, axis: usize, x: f64) -> bool {
        self.supports[axis].depth(x) >= self.zone[axis]
    }

    /// Whether the estimate at `x` is just the sum there.
    #[inline(always)]
    pub fn is_plain(&self, x: DVec3) -> bool {
        self.is_clear(0, x.x) && self.is_clear(1, x.y) && self.is_clear(2, x.z)
    }

    /// Along each axis, the distance beyond which no term is in the sum.
    pub fn reach(&self) -> DVec3 {
        self.frame().widths * self.sum.reach * self.scale_range.1
    }

    /// Visits the whitened images of `x` that are within `reach` of the support.
    #[inline]
    pub fn for_each_image(&self, x: DVec3, reach: DVec3, mut visit: impl FnMut(DVec3)) {
        let near = |axis: usize| {
            let images = self.images[axis].iter().map(move |image| image.of(x[axis]));
            images.filter(move |&image| self.supports[axis].depth(image) >= -reach[axis])
        };
        for z in near(2) {
            for y in near(1) {
                near(0).for_each(|x| visit(self.frame().whiten(DVec3::new(x, y, z))));
            }
        }
    }

    /// The height at a point of the support.
    #[inline]
    pub fn height(&self, x: DVec3) -> f64 {
        let (plain, factor) = self.parts(x);
        plain * factor
    }

    /// The sum over the images of `x`, and what the linear boundary kernel multiplies it by.
    pub fn parts(&self, x: DVec3) -> (f64, f64) {
        if self.is_plain(x) {
            return (self.sum.value(self.frame().whiten(x)).max(0.0), 1.0);
        }
        let mut terms = Terms::default();
        self.for_each_image(x, self.reach(), |u| terms += self.sum.terms(u));
        if terms.value > 0.0 { (terms.value, self.boundary_factor(x, terms)) } else { (0.0, 1.0) }
    }

    /// The logarithm of the height at each of its own points, from sums that may miss by `error`.
    fn log_heights_at_points(&self, error: f64, exec: &Exec) -> Result<Vec<f64>> {
        let mut logs = vec![0.0; self.sum.bumps.len()];
        match self.swept_at_points(error, exec)? {
            Some(swept) => exec.fill(&mut logs, 50.0, |index| {
                let terms = swept[index];
                log_height(terms.value * self.boundary_factor(self.place(index), terms))
            }),
            None => exec.fill(&mut logs, self.nanoseconds(), |index| {
                log_height(self.height(self.place(index)))
            }),
        }?;
        Ok(logs)
    }

    /// One of its own points, which rounding may have left just outside the support.
    pub fn place(&self, index: usize) -> DVec3 {
        self.clamp(self.sum.bumps.cloud.points[index].position)
    }

    /// The terms over the images of each of its own points, if a sweep is the quicker way to sums
    /// that may miss by `error`.
    pub fn swept_at_points(&self, error: f64, exec: &Exec) -> Result<Option<Vec<Terms>>> {
        self.sum.prepare(exec)?;
        if !self.sum.sweeps(error) {
            return Ok(None);
        }
        let (mut images, mut starts) = (Vec::new(), vec![0]);
        for index in 0..self.sum.bumps.len() {
            self.for_each_image(self.place(index), self.reach(), |u| images.push(u));
            starts.push(images.len());
        }
        let each = self.sum.at_each(&images, self.supports.iter().any(Support::is_linear), exec)?;
        let total = |ends: &[usize]| {
            let mut terms = Terms::default();
            each[ends[0]..ends[1]].iter().for_each(|&part| terms += part);
            terms
        };
        Ok(Some(starts.windows(2).map(total).collect()))
    }

    /// The logarithm of a Gaussian height, from the `direct` sum, however far `x` is from the data.
    pub fn log_height(&self, x: DVec3, direct: &Sum) -> f64 {
        self.log_over_images(x, |u| direct.log_terms(u))
    }

    /// The same without the terms of some points.
    pub fn log_height_without(&self, x: DVec3, direct: &Sum, left_out: Range<usize>) -> f64 {
        self.log_over_images(x, |u| direct.log_terms_without(u, left_out.clone()))
    }

    fn log_over_images(&self, x: DVec3, log_terms: impl Fn(DVec3) -> (f64, Terms)) -> f64 {
        let (mut log_scale, mut terms) = (f64::MIN, Terms::default());
        self.for_each_image(x, DVec3::INFINITY, |u| {
            let (log_part, part) = log_terms(u);
            let top = log_scale.max(log_part);
            terms = terms * (log_scale - top).exp();
            terms += part * (log_part - top).exp();
            log_scale = top;
        });
        log_scale + (terms.value * self.boundary_factor(x, terms)).ln()
    }

    /// The product, over the axes, of what the 1-D linear boundary kernel multiplies a sum by.
    pub fn boundary_factor(&self, x: DVec3, terms: Terms) -> f64 {
        let offset = self.frame().root * terms.moment / terms.value;
        let own = LazyCell::new(|| self.scale_at(x));
        let along = |axis: usize| {
            let scales = |side: usize| {
                let mut foot = x;
                foot[axis] = [self.supports[axis].lower, self.supports[axis].upper][side];
                (self.scale_at(foot), *own)
            };
            let LinearKernel { level, slope } = self.linear_kernel(axis, x[axis], scales);
            bend(level + slope * offset[axis])
        };
        let is_near =
            |&axis: &usize| self.supports[axis].is_linear() && !self.is_clear(axis, x[axis]);
        (0..3).filter(is_near).map(along).product()
    }

    /// The 1-D boundary kernel at `x` along an axis. For the lower side, 0, and the upper, 1,
    /// `scales` gives the scale at the point's foot on that bound, and at the point itself.
    ///
    /// A bound cuts the kernel off where an observation on it would be, so that one's scale counts.
    #[inline]
    pub(super) fn linear_kernel(
        &self,
        axis: usize,
        x: f64,
        scales: impl Fn(usize) -> (f64, f64),
    ) -> LinearKernel {
        /// At a bound that the data do not reach, the scale says nothing of theirs.
        const MOST_OVER_OWN: f64 = 1.5;
        let beyond = |side: usize, bound: f64| {
            let (at_foot, own) = if bound.is_finite() { scales(side) } else { (1.0, 1.0) };
            (x - bound) / self.frame().widths[axis] / at_foot.min(MOST_OVER_OWN * own)
        };
        let Support { lower, upper, .. } = self.supports[axis];
        LinearKernel::between(self.sum.bumps.kernel, beyond(1, upper), beyond(0, lower))
    }

    pub fn is_adaptive(&self) -> bool {
        self.pilot.is_some()
    }

    /// The factors on the bandwidth at every combination of some nodes; none if it is fixed.
    pub(super) fn scales_on_grid(&self, nodes: &[Vec<f64>; 3], exec: Exec) -> Result<Vec<f64>> {
        let Some(pilot) = &self.pilot else { return Ok(Vec::new()) };
        let mut heights = pilot.estimator.on_grid(nodes, exec)?;
        heights.iter_mut().for_each(|height| *height = pilot.scales.at(log_height(*height)));
        Ok(heights)
    }

    /// The factor on the bandwidth that an observation at `x` gets.
    pub fn scale_at(&self, x: DVec3) -> f64 {
        self.pilot.as_ref().map_or(1.0, |pilot| pilot.scale_at(x))
    }

    /// About how long one height takes.
    pub fn nanoseconds(&self) -> f64 {
        let bounded = self.supports.iter().filter(|support| support.is_bounded()).count();
        self.sum.nanoseconds() * (1 + bounded) as f64
    }
}

/// The adaptive estimator's fixed estimate, and the factors on the bandwidth that follow from it.
#[derive(Debug)]
struct Pilot {
    estimator: Estimator,
    scales: Widths,
}

impl Pilot {
    /// The pilot, and the scale that it gives each point.
    fn new(
        model: &Model,
        adaptation: Adaptation,
        error: f64,
        exec: &Exec,
    ) -> Result<(Self, Vec<f64>)> {
        /// An error in the pilot is repeated in the estimate, and in its logarithm far out.
        const SHARE: f64 = 0.3;
        const MOST_ERROR: f64 = 4e-4;
        let (cloud, exec) = (&model.cloud, &exec.finished());
        let fixed = Model {
            bandwidth: model.bandwidth.scaled(adaptation.pilot)?,
            adaptation: None,
            ..model.clone()
        };
        let room =
            |axis: usize| cloud.supports[axis].widest_bandwidth() / model.bandwidth.widths[axis];
        let room = (0..3).map(room).fold(f64::INFINITY, f64::min);
        let error = (SHARE * error).min(MOST_ERROR);
        let estimator = Estimator::new(&fixed, error, exec)?;
        let mut each = estimator.log_heights_at_points(error, exec)?;
        let masses = cloud.points.iter().map(|point| point.mass);
        let scales = Widths::new(adaptation, 1.0, room, masses, &mut each);
        Ok((Self { estimator, scales }, each))
    }

    fn scale_at(&self, x: DVec3) -> f64 {
        self.scales.at(log_height(self.estimator.height(x)))
    }
}
