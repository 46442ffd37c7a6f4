//! The immutable joint estimate, and its value at any point.

mod area;
mod estimator;
mod grid;
pub(crate) mod left_out;
mod mixture;
pub(crate) mod multiscale;
mod sampler;
pub(crate) mod transformed;
mod view;

use std::sync::Arc;

pub(crate) use estimator::Estimator;
use glam::DVec3;
pub(crate) use mixture::Mixture;
use multiscale::Multiscale;
pub(crate) use sampler::{Probe, Sampler};
use transformed::Transformed;
pub use view::JointView;

use crate::base::error::{Result, ensure};
use crate::base::exec::Exec;
use crate::base::frame::Frame;
use crate::base::kernel::Kernel;
use crate::base::matrix::{BandwidthMatrix, padded};
use crate::base::support::Support;
use crate::estimate::line::{Adaptation, boundary_gain, default_tol};
use crate::summary::space::cells::Cells;
use crate::summary::space::cloud::Cloud;

/// The share of the tolerance that is left for the cells. The sums have the rest.
const SHARE_FOR_CELLS: f64 = 0.5;

/// Below this, a grid would be too fine to repay making.
const SMALLEST_FAST_TOL: f64 = 1e-10;

/// The error of the sums that integrals and searches use, where the fit's own are finer.
const SKETCHED: f64 = 2e-4;

/// All that defines a sum of kernels. A multiscale estimate has its splines too.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    pub cloud: Arc<Cloud>,
    pub kernel: Kernel,
    /// Diagonal, unless the kernel is the Gaussian.
    pub bandwidth: BandwidthMatrix,
    pub adaptation: Option<Adaptation>,
    pub tol: f64,
}

impl Model {
    pub fn frame(&self) -> Frame {
        Frame::new(&self.bandwidth, self.cloud.centre(), &self.cloud.supports)
    }

    /// The error that cells may add to a sum, over its peak, for an estimate within `tol`.
    pub fn cell_error(tol: f64, bandwidth: &BandwidthMatrix, supports: &[Support; 3]) -> f64 {
        // At a bound that the data reach, the linear boundary kernel also doubles the peak.
        let gain = |axis: usize| boundary_gain(bandwidth.widths[axis], &supports[axis]) / 2.0;
        // The promise on log densities holds at any tolerance.
        let tol = tol.min(default_tol(bandwidth.dimensions()));
        SHARE_FOR_CELLS * tol / (0..3).map(gain).fold(1.0, f64::max)
    }

    fn summing_error(&self) -> f64 {
        let tol = self.tol.min(default_tol(self.cloud.dimensions));
        if tol < SMALLEST_FAST_TOL { 0.0 } else { (1.0 - SHARE_FOR_CELLS) * tol }
    }

    /// Much the same estimate, if this one is too slow to be evaluated all over its support.
    fn sketch(&self, exec: &Exec) -> Result<Option<Estimator>> {
        /// Up to this many points, a compact kernel's own sums are quick enough.
        const FEW: usize = 1 << 13;
        if self.kernel == Kernel::Gaussian {
            let is_slow = self.summing_error() < SKETCHED;
            return is_slow.then(|| Estimator::new(self, SKETCHED, exec)).transpose();
        }
        if self.cloud.points.len() <= FEW {
            return Ok(None);
        }
        // Cells that leave a few hundred points under a kernel.
        let lattice = self.frame().scaled(if self.cloud.dimensions == 2 { 0.5 } else { 1.0 });
        let cells = Cells::new(lattice).of_cloud(&self.cloud, usize::MAX, &exec.starting())?;
        let Some(cells) = cells else { return Ok(None) };
        let cloud = cells.coarser_cloud(&self.cloud)?.into();
        Estimator::new(&Self { cloud, ..*self }, 0.0, exec).map(Some)
    }
}

/// A kernel density estimate in two or three dimensions. It owns all that it needs, and can be
/// shared between threads.
#[derive(Clone, Debug)]
pub struct JointDensity {
    pub(crate) model: Model,
    pub(crate) form: Form,
}

/// How an estimate's values are found.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a fit is made once, and seldom moved")]
pub(crate) enum Form {
    Mixture(Mixture),
    Multiscale(Multiscale),
    Transformed(Box<Transformed>),
}

impl JointDensity {
    pub(crate) fn of_mixture(mixture: Mixture) -> Self {
        Self { model: mixture.model.clone(), form: Form::Mixture(mixture) }
    }

    pub(crate) fn of_multiscale(estimate: Multiscale, tol: f64) -> Self {
        let (cloud, bandwidth) = (estimate.cloud.clone(), estimate.bandwidth);
        let model = Model { cloud, kernel: Kernel::Gaussian, bandwidth, adaptation: None, tol };
        Self { model, form: Form::Multiscale(estimate) }
    }

    /// The number of axes: 2 or 3.
    pub fn dimensions(&self) -> usize {
        self.model.cloud.dimensions
    }

    /// The kernel's covariance, H. Where that varies, it is for the geometric mean of the widths.
    pub fn bandwidth(&self) -> BandwidthMatrix {
        self.model.bandwidth
    }

    /// The adaptive estimator's α, and 0 for a fixed bandwidth.
    pub fn sensitivity(&self) -> f64 {
        self.model.adaptation.map_or(0.0, |adaptation| adaptation.sensitivity)
    }

    /// The kernel along each axis.
    pub fn kernel(&self) -> Kernel {
        self.model.kernel
    }

    /// For each axis, the bounds and what is done at them.
    pub fn supports(&self) -> &[Support] {
        &self.model.cloud.supports[..self.dimensions()]
    }

    /// The most by which any value differs from the direct sum, as a share of the peak. The
    /// multiscale estimate is a spline by definition, and does not depend on it.
    pub fn tol(&self) -> f64 {
        self.model.tol
    }

    /// The density at a point: never negative, and NaN only if a coordinate is.
    pub fn pdf(&self, x: &[f64]) -> Result<f64> {
        self.check_axes(x.len(), "coordinates")?;
        Ok(self.pdf_at(padded(x, 0.0)))
    }

    /// The log density at a point. With the Gaussian kernel it is finite throughout the support,
    /// and within 10⁻³ × max(1, |log f|), far into the tails where [`pdf`](Self::pdf) is 0.
    pub fn log_pdf(&self, x: &[f64]) -> Result<f64> {
        self.check_axes(x.len(), "coordinates")?;
        Ok(match &self.form {
            Form::Mixture(mixture) => mixture.logarithm(&Exec::alone())?(padded(x, 0.0)),
            Form::Multiscale(estimate) => estimate.log_density(padded(x, 0.0)),
            Form::Transformed(estimate) => {
                let y = estimate.forward(padded(x, 0.0)).to_array();
                estimate.log_density(padded(x, 0.0), estimate.inner.log_pdf(&y[..x.len()])?)
            }
        })
    }

    /// The factor by which the kernel of an observation at `x` is widened: 1 if the bandwidth is
    /// fixed. Beyond a bound it is the one at the bound.
    pub fn local_bandwidth(&self, x: &[f64]) -> Result<f64> {
        self.check_axes(x.len(), "coordinates")?;
        Ok(self.scale_at(padded(x, 0.0)))
    }

    pub(crate) fn check_axes(&self, given: usize, what: &str) -> Result<()> {
        let dimensions = self.dimensions();
        ensure!(given == dimensions, LengthMismatch, "{given} {what} for {dimensions} dimensions");
        Ok(())
    }

    pub(crate) fn scale_at(&self, x: DVec3) -> f64 {
        match &self.form {
            Form::Mixture(mixture) => mixture.scale_at(x),
            Form::Multiscale(estimate) => estimate.scale_at(x),
            Form::Transformed(estimate) => estimate.scale_at(x),
        }
    }

    pub(crate) fn pdf_at(&self, x: DVec3) -> f64 {
        match &self.form {
            Form::Mixture(mixture) => mixture.pdf_at(x),
            Form::Multiscale(estimate) => estimate.log_density(x).exp(),
            Form::Transformed(estimate) => estimate.pdf_at(x),
        }
    }

    /// Gets ready for many values, and says about how many nanoseconds each will take.
    pub(crate) fn prepare(&self, exec: &Exec) -> Result<f64> {
        match &self.form {
            Form::Mixture(Mixture { estimator, .. }) => {
                estimator.sum.prepare(exec).map(|_| estimator.nanoseconds())
            }
            Form::Multiscale(estimate) => Ok(estimate.nanoseconds()),
            Form::Transformed(estimate) => estimate.prepare(exec),
        }
    }
}
