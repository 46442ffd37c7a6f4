//! The estimate at a fixed or adaptive bandwidth, and its value at any point.

use std::sync::OnceLock;

use glam::DVec3;

use super::{Estimator, Model, Probe, Sampler};
use crate::base::error::Result;
use crate::base::exec::{Exec, cached, vectorised};
use crate::base::kernel::Kernel;
use crate::base::support::Support;
use crate::sum::space::{Precision, Sum};

/// The error of the sums that log densities are taken from.
const PRECISE: f64 = 2e-5;

/// The promised error of a Gaussian log density near 0.
const LOG_TOL: f64 = 1e-3;

/// A sum of kernels.
#[derive(Clone, Debug)]
pub(crate) struct Mixture {
    pub model: Model,
    pub estimator: Estimator,
    /// The rest are made on first use, since most fits are only plotted.
    sketch: OnceLock<Option<Estimator>>,
    precise: OnceLock<(f64, Sum)>,
    direct: OnceLock<Sum>,
    probes: OnceLock<Vec<Probe>>,
}

impl Mixture {
    pub fn new(model: Model, exec: &Exec) -> Result<Self> {
        let mut estimator = Estimator::new(&model, model.summing_error(), exec)?;
        let (sketch, precise, direct, probes) = Default::default();
        if model.cloud.supports.iter().any(Support::is_linear) {
            let quick = cached(&sketch, || model.sketch(exec))?.as_ref().unwrap_or(&estimator);
            estimator.scale = 1.0 / quick.area(model.tol, &exec.finished())?;
        }
        Ok(Self { model, estimator, sketch, precise, direct, probes })
    }

    pub fn scale_at(&self, x: DVec3) -> f64 {
        if x.is_nan() { f64::NAN } else { self.estimator.scale_at(self.estimator.clamp(x)) }
    }

    pub fn pdf_at(&self, x: DVec3) -> f64 {
        match x {
            _ if x.is_nan() => f64::NAN,
            _ if self.estimator.excludes(x) => 0.0,
            _ => self.density(self.estimator.height(x)),
        }
    }

    /// [`pdf_at`](Self::pdf_at) each of some points. Those clear of the bounds are summed together.
    pub fn pdfs(&self, [xs, ys, zs]: [&[f64]; 3], out: &mut [f64]) {
        let estimator = &self.estimator;
        let points = xs.iter().zip(ys).zip(zs).map(|((&x, &y), &z)| DVec3::new(x, y, z));
        vectorised(
            #[inline(always)]
            || {
                for (value, x) in out.iter_mut().zip(points) {
                    *value = if x.is_finite() && estimator.is_plain(x) {
                        let sum = estimator.sum.inlined_value(estimator.frame().whiten(x));
                        self.density(sum.max(0.0))
                    } else {
                        self.pdf_at(x)
                    };
                }
            },
        );
    }

    /// An estimator's height as a density.
    #[inline(always)]
    pub fn density(&self, height: f64) -> f64 {
        self.estimator.frame().density(self.estimator.scale * height)
    }

    /// The log density: from a grid where that is sure to be close enough, else by a direct sum.
    pub fn logarithm(&self, exec: &Exec) -> Result<impl Fn(DVec3) -> f64 + Sync + use<'_>> {
        let estimator = &self.estimator;
        let sum = |error| Sum::new(estimator.sum.bumps.clone(), Precision::plain(error), exec);
        let (doubt, precise) = cached(&self.precise, || {
            sum(if self.model.tol < PRECISE { 0.0 } else { PRECISE }).map(|sum| (sum.doubt(), sum))
        })?;
        precise.prepare(exec)?;
        let shift = estimator.scale.ln() - estimator.frame().log_volume();
        Ok(move |x: DVec3| {
            if x.is_nan() || estimator.excludes(x) {
                return self.pdf_at(x).ln();
            }
            if self.model.kernel != Kernel::Gaussian {
                return estimator.height(x).ln() + shift;
            }
            if self.model.tol >= PRECISE && estimator.is_plain(x) {
                let height = precise.value(estimator.frame().whiten(x));
                let logarithm = height.ln() + shift;
                if height * LOG_TOL / 2.0 * logarithm.abs().max(1.0) > *doubt {
                    return logarithm;
                }
            }
            let direct = self.direct.get_or_init(|| Sum::direct(estimator.sum.bumps.clone()));
            estimator.log_height(x, direct) + shift
        })
    }

    /// An estimator that is quick enough to evaluate all over the support.
    pub fn quick(&self, exec: &Exec) -> Result<&Estimator> {
        let sketch = cached(&self.sketch, || self.model.sketch(exec))?;
        let estimator = sketch.as_ref().unwrap_or(&self.estimator);
        estimator.sum.prepare(&exec.finished())?;
        Ok(estimator)
    }

    /// Weighted points that stand for the whole estimate, highest first.
    pub fn probes(&self, exec: &Exec) -> Result<&[Probe]> {
        let make = || Sampler::new(self.quick(&exec.starting())?).probes(exec);
        cached(&self.probes, make).map(Vec::as_slice)
    }
}
