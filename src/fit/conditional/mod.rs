//! The estimate along some of a joint fit's axes, at given values of the others.

mod cumulative;
mod lattice;
mod scales;
mod slice;

use std::iter::repeat_n;

use glam::DMat3;
use ndarray::Array2;

use super::marginal::check_axes;
use super::{AnyFit, Fitted, JointFit};
use crate::base::dense::Covariance;
use crate::base::error::{Brief, Error, ErrorKind, NoteKind, Result, ensure};
use crate::base::exec::Exec;
use crate::base::grid::Atom;
use crate::base::matrix::{BandwidthMatrix, padded};
use crate::base::support::Support;
use crate::base::transform::{Transform, TransformedAxis};
use crate::estimate::kernels::Kernels;
use crate::estimate::line::{self, Density, default_tol};
use crate::estimate::space::{Form, JointDensity, Mixture, Model};
use crate::sample::blocks_of;
use crate::summary::space::{Cloud, Point};

impl JointFit {
    /// The fit of the other axes, in their order, at `given` values of some: pairs of an axis,
    /// counted from 0, and its value. It is this density along that slice, scaled to area 1.
    ///
    /// Its effective size is that of the observations near the slice, and it is an error if there
    /// are next to none.
    ///
    /// ```
    /// use kernfold::{Exec, Kde, Sample};
    ///
    /// let minutes = [3.6, 1.8, 3.3, 2.3, 4.5, 2.9, 4.7, 3.6, 2.0, 4.4, 1.8, 3.9];
    /// let waiting = [79, 54, 74, 62, 85, 55, 88, 85, 51, 85, 54, 84];
    /// let fit = Kde::new().fit_joint(Sample::from_columns([(&minutes).into(), (&waiting).into()]))?;
    /// let exec = Exec::default();
    /// assert!(fit.conditional(&[(0, 4.4)], &exec)?.mean(&exec)?[0] > 75.0);
    /// # Ok::<(), kernfold::Error>(())
    /// ```
    pub fn conditional(&self, given: &[(usize, f64)], exec: &Exec) -> Result<AnyFit> {
        let free = free_axes(given, self.supports())?;
        let (inner, mut axes) = match self.transformed() {
            Some(estimate) => (&estimate.inner, estimate.axes),
            None => (&self.density, Default::default()),
        };
        let given =
            Vec::from_iter(given.iter().map(|&(axis, x)| (axis, axes[axis].map.forward(x))));
        let mut scales = Vec::new();
        for &axis in &free {
            // A fit has room for one transform on each axis.
            scales.push(match axes[axis].transform {
                Transform::None => scales::scale_of(inner, axis)?,
                _ => TransformedAxis::new(Transform::None, inner.supports()[axis])?,
            });
            if axes[axis].transform == Transform::None {
                axes[axis] = scales[scales.len() - 1];
            }
        }
        self.derived(inner, &axes, &free, exec, |fit| fit.sliced(&given, &free, &scales, *exec))
    }

    /// The conditional of a fit that has no transforms, on the `scales` of its `free` axes.
    fn sliced(
        &self,
        given: &[(usize, f64)],
        free: &[usize],
        scales: &[TransformedAxis],
        mut exec: Exec,
    ) -> Result<AnyFit> {
        let is_plain = matches!(self.form, Form::Mixture(_))
            && self.model.adaptation.is_none()
            && !self.supports().iter().any(Support::is_bounded);
        let kernels = match is_plain {
            true => self.kernels().conditional(given, free, self.size)?,
            false => slice::tabulate(self, given, free, scales, &exec.step(0.8))?,
        };
        self.gridded(kernels, self.tol(), &exec)
    }

    /// A kernel of the typical bandwidth at each point.
    fn kernels(&self) -> Kernels {
        let (cloud, dimensions) = (&self.model.cloud, self.dimensions());
        let BandwidthMatrix { correlation, .. } = self.bandwidth();
        let blocks = match cloud.chains.is_empty() {
            true => Vec::new(),
            false => blocks_of(&cloud.chains, cloud.are_clusters),
        };
        let labels =
            blocks.iter().enumerate().flat_map(|(label, rows)| repeat_n(label, rows.len()));
        let masses = Vec::from_iter(cloud.points.iter().map(|point| point.mass));
        Kernels {
            centres: Array2::from_shape_fn((masses.len(), dimensions), |(row, axis)| {
                cloud.points[row].position[axis]
            }),
            self_pairs: masses.iter().map(|mass| mass / self.effective_size).collect(),
            masses,
            blocks: labels.collect(),
            kernel: self.kernel(),
            bandwidth: Covariance {
                widths: self.bandwidth().widths(),
                correlation: Array2::from_shape_fn((dimensions, dimensions), |(i, j)| {
                    correlation.col(j)[i]
                }),
            },
            supports: self.supports().to_vec(),
        }
    }
}

/// The axes that are not `given`, once those are checked.
pub(super) fn free_axes(given: &[(usize, f64)], supports: &[Support]) -> Result<Vec<usize>> {
    let axes = Vec::from_iter(given.iter().map(|&(axis, _)| axis));
    ensure!(
        (1..supports.len()).contains(&axes.len()),
        BadArgument,
        "a conditional needs values for at least one axis, and not for all"
    );
    check_axes(&axes, supports.len())?;
    for &(axis, value) in given {
        let (kind, fault) = match value {
            _ if !value.is_finite() => (ErrorKind::BadArgument, "is not a finite number"),
            _ if supports[axis].excludes(value) => {
                (ErrorKind::OutOfSupport, "is outside the bounds")
            }
            _ => continue,
        };
        let message = format!("the given value {} {fault}", Brief(value));
        return Err(Error::new(kind, message).at_column(axis));
    }
    Ok((0..supports.len()).filter(|axis| !axes.contains(axis)).collect())
}

impl<D> Fitted<D> {
    /// The record of a marginal or a conditional of this fit.
    pub(super) fn record_of_part<P>(&self, density: P, effective_size: f64) -> Fitted<P> {
        let notes = self.notes.iter().filter(|note| note.kind == NoteKind::Dropped).cloned();
        let (method, size) = (self.method, self.size);
        Fitted { density, method, size, effective_size, notes: notes.collect() }
    }

    /// Such a part, if it has at most three axes, as a fit with every query.
    pub(super) fn gridded(&self, kernels: Kernels, tol: f64, exec: &Exec) -> Result<AnyFit> {
        let (dimensions, effective_size) = (kernels.dimensions(), kernels.effective_size());
        let (effective_size, tol) =
            (effective_size.min(self.effective_size).max(1.0), tol.min(default_tol(dimensions)));
        let Kernels { centres, masses, self_pairs, blocks, kernel, bandwidth, supports } = kernels;
        let mut end = 0;
        let blocks = Vec::from_iter(blocks.chunk_by(|a, b| a == b).map(|block| {
            end += block.len();
            end - block.len()..end
        }));
        if dimensions == 1 {
            let sorted = |rows: std::ops::Range<usize>| {
                let mut atoms = Vec::from_iter(rows.map(|row| Atom {
                    position: centres[(row, 0)],
                    mass: masses[row],
                    self_pairs: self_pairs[row],
                }));
                atoms.sort_by(|a, b| a.position.total_cmp(&b.position));
                atoms
            };
            let (atoms, h) = (sorted(0..masses.len()), bandwidth.widths[0]);
            let model = line::Model {
                blocks: blocks.into_iter().map(sorted).collect(),
                tol,
                ..line::Model::sketch(atoms, kernel, h, supports[0])
            };
            let density = Density::new(model, exec)?;
            return Ok(AnyFit::Line(self.record_of_part(density, effective_size)));
        }
        let point = |(row, &mass): (usize, &f64)| {
            let along = |axis: usize| centres.get((row, axis)).copied().unwrap_or(0.0);
            Point { position: [0, 1, 2].map(along).into(), mass }
        };
        let cloud = Cloud {
            dimensions,
            points: masses.iter().enumerate().map(point).collect(),
            are_clusters: !blocks.is_empty(),
            chains: blocks,
            size: self.size,
            self_pairs: 1.0 / effective_size,
            independent_size: effective_size,
            supports: [0, 1, 2].map(|axis| supports.get(axis).copied().unwrap_or_default()),
            ..Cloud::default()
        };
        let mut correlation = DMat3::IDENTITY;
        bandwidth.correlation.indexed_iter().for_each(|((i, j), &r)| correlation.col_mut(j)[i] = r);
        let bandwidth =
            BandwidthMatrix::new(dimensions, padded(&bandwidth.widths, 1.0), correlation)?;
        let model = Model { cloud: cloud.into(), kernel, bandwidth, adaptation: None, tol };
        let density = JointDensity::of_mixture(Mixture::new(model, exec)?);
        Ok(AnyFit::Joint(self.record_of_part(density, effective_size)))
    }
}
