//! Any joint estimate of transformed variables, as a density of the original ones.

use std::array::from_fn;
use std::sync::OnceLock;

use glam::DVec3;

use super::view::Nodes;
use super::{Form, JointDensity, Model};
use crate::base::error::Result;
use crate::base::exec::{Exec, cached};
use crate::base::transform::{Transform, TransformedAxis};
use crate::summary::space::{Cloud, Point};

#[derive(Clone, Debug)]
pub(crate) struct Transformed {
    /// The estimate on the transformed scales.
    pub inner: JointDensity,
    pub axes: [TransformedAxis; 3],
    probes: OnceLock<Vec<Probe>>,
}

/// One node of a rule for integrating over the estimate.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Probe {
    /// On the transformed scales.
    pub position: DVec3,
    /// Their sum is 1.
    pub weight: f64,
    /// That of the original variables.
    pub log_density: f64,
}

impl JointDensity {
    /// This estimate of transformed variables, as a density of the original ones.
    pub(crate) fn back_transformed(self, axes: [TransformedAxis; 3]) -> Self {
        if axes.iter().all(|axis| axis.transform == Transform::None) {
            return self;
        }
        let estimate = Transformed { inner: self, axes, probes: OnceLock::new() };
        let inner = &estimate.inner.model;
        let back = |point: &Point| Point { position: estimate.inverse(point.position), ..*point };
        let cloud = Cloud {
            points: inner.cloud.points.iter().map(back).collect(),
            shares: inner.cloud.shares.clone(),
            chains: inner.cloud.chains.clone(),
            supports: axes.map(|axis| axis.support),
            ..*inner.cloud
        };
        let model = Model { cloud: cloud.into(), ..*inner };
        Self { model, form: Form::Transformed(estimate.into()) }
    }

    /// For each axis, the scale on which the estimate was made. [`bandwidth`](Self::bandwidth) and
    /// [`tol`](Self::tol) are on those scales, and all else is on the original ones.
    pub fn transforms(&self) -> Vec<Transform> {
        let axes = self.transformed().map(|estimate| estimate.axes).unwrap_or_default();
        axes[..self.dimensions()].iter().map(|axis| axis.transform).collect()
    }

    pub(crate) fn transformed(&self) -> Option<&Transformed> {
        if let Form::Transformed(estimate) = &self.form { Some(estimate) } else { None }
    }
}

impl Transformed {
    /// About how long one value takes, once the estimate is ready for many under `exec`.
    pub fn prepare(&self, exec: &Exec) -> Result<f64> {
        /// For the transforms and their slopes.
        const NANOSECONDS: f64 = 50.0;
        Ok(NANOSECONDS + self.inner.prepare(exec)?)
    }

    pub fn forward(&self, x: DVec3) -> DVec3 {
        from_fn(|axis| self.axes[axis].map.forward(x[axis])).into()
    }

    pub fn inverse(&self, y: DVec3) -> DVec3 {
        from_fn(|axis| self.axes[axis].inverse(y[axis])).into()
    }

    pub fn slopes(&self, x: DVec3) -> DVec3 {
        from_fn(|axis| self.axes[axis].map.slope(x[axis])).into()
    }

    /// A log density on the transformed scales as one at `x`. Slopes are infinite at a bound.
    pub fn log_density(&self, x: DVec3, inner: f64) -> f64 {
        let log_slopes = (0..3).map(|axis| self.axes[axis].map.log_slope(x[axis]));
        if inner.is_finite() { inner + log_slopes.sum::<f64>() } else { inner }
    }

    /// The log density of the original variables, at a point `y` on the transformed scales.
    pub fn log_density_from(&self, y: DVec3) -> f64 {
        self.log_density(self.inverse(y), self.inner.pdf_at(y).ln())
    }

    pub fn pdf_at(&self, x: DVec3) -> f64 {
        let inner = self.inner.pdf_at(self.forward(x));
        if inner > 0.0 { inner * self.slopes(x).element_product() } else { inner }
    }

    pub fn scale_at(&self, x: DVec3) -> f64 {
        self.inner.scale_at(self.forward(x).map(|y| y.clamp(f64::MIN, f64::MAX)))
    }

    pub fn on_grid(&self, nodes: &[Nodes; 3], exec: &Exec) -> Result<Vec<f64>> {
        let [across, along, up] = nodes.map(|axis| axis.to_vec());
        let mut values = vec![0.0; across.len() * along.len() * up.len()];
        exec.fill(&mut values, self.prepare(&exec.starting())?, |index| {
            let (column, row) = (index % across.len(), index / across.len());
            self.pdf_at(DVec3::new(across[column], along[row % along.len()], up[row / along.len()]))
        })?;
        Ok(values)
    }

    /// The inner estimate's rule of integration, in order of the original density, highest first.
    pub fn probes(&self, exec: &Exec) -> Result<&[Probe]> {
        let make = || {
            let probe = |position, weight, inner| {
                let log_density = self.log_density(self.inverse(position), inner);
                Probe { position, weight, log_density }
            };
            let mut probes: Vec<Probe> = match &self.inner.form {
                Form::Mixture(mixture) => (mixture.probes(exec)?.iter())
                    .map(|it| probe(it.position, it.weight, mixture.density(it.height).ln()))
                    .collect(),
                Form::Multiscale(estimate) => (estimate.probes(exec)?.iter())
                    .map(|it| probe(it.position, it.weight, it.log_density))
                    .collect(),
                Form::Transformed(_) => unreachable!("an axis has only one transform"),
            };
            probes.sort_by(|a, b| b.log_density.total_cmp(&a.log_density));
            Ok(probes)
        };
        cached(&self.probes, make).map(Vec::as_slice)
    }
}
