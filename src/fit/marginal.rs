//! The estimate along some of a joint fit's axes.

use std::iter::repeat_n;
use std::ops::Range;

use glam::DVec3;

use super::{AnyFit, Fit, JointFit, Kde};
use crate::base::error::{Error, ErrorKind, Note, Result, ensure};
use crate::base::exec::Exec;
use crate::base::grid::Atom;
use crate::estimate::line::{self, Density, Variation};
use crate::estimate::space::{Form, JointDensity, Mixture, Model};
use crate::sample::{Sample, blocks_of};
use crate::select::space::multiscale::Preview;
use crate::summary::space::{Cloud, Point};

/// Fails unless `axes` are some of a fit's, each at most once.
pub(super) fn check_axes(axes: &[usize], dimensions: usize) -> Result<()> {
    ensure!(!axes.is_empty(), BadArgument, "a marginal needs at least one axis");
    for (place, &axis) in axes.iter().enumerate() {
        let message = match axis {
            _ if axis >= dimensions => "the fit has no such axis",
            _ if axes[..place].contains(&axis) => "an axis is given twice",
            _ => continue,
        };
        return Err(Error::new(ErrorKind::BadArgument, message).at_column(axis));
    }
    Ok(())
}

impl JointFit {
    /// The estimate of the columns `axes`, counted from 0, in that order and at this bandwidth.
    ///
    /// That is the integral over the other axes, if the bandwidth is fixed and they have no linear
    /// boundary kernel. An adaptive fit's marginal adapts to its own pilot, and a multiscale fit's
    /// is the multiscale estimate of those columns, from the rows that it has kept.
    pub fn marginal(&self, axes: &[usize], exec: &Exec) -> Result<AnyFit> {
        check_axes(axes, self.dimensions())?;
        match (axes, &self.form) {
            (_, Form::Transformed(it)) => {
                self.derived(&it.inner, &it.axes, axes, exec, |fit| fit.marginal(axes, exec))
            }
            (&[axis], Form::Multiscale(estimate)) => {
                self.refit(axis, estimate.adjust, exec).map(AnyFit::Line)
            }
            (&[axis], _) => self.along(axis, exec).map(AnyFit::Line),
            _ => self.across(axes, exec).map(AnyFit::Joint),
        }
    }

    /// The notes on the whole sample and on these axes, with their columns counted anew.
    pub(super) fn notes_on(&self, axes: &[usize]) -> Vec<Note> {
        let moved = |note: &Note| {
            let place = note.column.map(|column| axes.iter().position(|&axis| axis == column));
            let column = place.flatten().filter(|_| axes.len() > 1);
            (place != Some(None)).then(|| Note { column, ..note.clone() })
        };
        self.notes.iter().filter_map(moved).collect()
    }

    /// The multiscale estimate of one column.
    fn refit(&self, axis: usize, adjust: f64, exec: &Exec) -> Result<Fit> {
        let cloud = &self.model.cloud;
        let (support, points) = (cloud.supports[axis], &cloud.points);
        let values = Vec::from_iter(
            points.iter().map(|point| point.position[axis].clamp(support.lower, support.upper)),
        );
        let masses = Vec::from_iter(points.iter().map(|point| point.mass));
        let counts =
            Vec::from_iter((0..points.len()).map(|i| (masses[i] / cloud.share(i)).round()));
        let chain = |(label, rows): (u32, &Range<usize>)| repeat_n(f64::from(label), rows.len());
        let labels = Vec::from_iter((0..).zip(&cloud.chains).flat_map(chain));
        // The points of an accumulator's boxes are no copies, whatever they stand for.
        let has_counts = cloud.cell_widths == DVec3::ZERO
            && !cloud.shares.is_empty()
            && cloud.shares.iter().all(|share| (share / cloud.shares[0] - 1.0).abs() < 1e-9);
        let sample = match Sample::new(&values) {
            sample if has_counts => sample.counts(&counts),
            sample if masses.iter().any(|&mass| mass != masses[0]) => sample.weights(&masses),
            sample => sample,
        };
        let sample = match sample {
            sample if labels.is_empty() => sample,
            sample if cloud.are_clusters => sample.clusters(&labels),
            sample => sample.chains(&labels),
        };
        let options = Kde { exec: *exec, ..Kde::new().supports(&[support]).adjust(adjust) };
        Ok(Fit { size: self.size(), ..options.fit(sample)? })
    }

    fn along(&self, axis: usize, exec: &Exec) -> Result<Fit> {
        let Model { ref cloud, kernel, bandwidth, adaptation, tol } = self.model;
        let (support, effective_size) = (cloud.supports[axis], self.effective_size());
        let atom = |&Point { position, mass }: &Point| Atom {
            position: position[axis].clamp(support.lower, support.upper),
            mass,
            self_pairs: mass / effective_size,
        };
        let sorted = |rows: Range<usize>| {
            let mut atoms: Vec<Atom> = cloud.points[rows].iter().map(atom).collect();
            atoms.sort_unstable_by(|a, b| a.position.total_cmp(&b.position));
            atoms
        };
        let blocks = if cloud.chains.is_empty() {
            Vec::new()
        } else {
            blocks_of(&cloud.chains, cloud.are_clusters)
        };
        let model = line::Model {
            atoms: sorted(0..cloud.points.len()).into(),
            unsorted: None,
            blocks: blocks.into_iter().filter(|block| !block.is_empty()).map(sorted).collect(),
            kernel,
            bandwidth: bandwidth.widths[axis],
            variation: adaptation.map(Variation::Adaptive),
            blend: None,
            support,
            tol,
        };
        let (density, notes) = (Density::new(model, exec)?, self.notes_on(&[axis]));
        Ok(Fit { density, method: self.method, size: self.size(), effective_size, notes })
    }

    fn across(&self, axes: &[usize], exec: &Exec) -> Result<Self> {
        let whole = &*self.model.cloud;
        let project = |x: DVec3| [0, 1, 2].map(|k| axes.get(k).map_or(0.0, |&axis| x[axis])).into();
        let point = |point: &Point| Point { position: project(point.position), ..*point };
        let cloud = Cloud {
            dimensions: axes.len(),
            points: whole.points.iter().map(point).collect(),
            shares: whole.shares.clone(),
            chains: whole.chains.clone(),
            cell_widths: project(whole.cell_widths),
            supports: [0, 1, 2]
                .map(|k| axes.get(k).map(|&axis| whole.supports[axis]).unwrap_or_default()),
            ..*whole
        };
        let (cloud, bandwidth) = (cloud.into(), self.bandwidth().of_axes(axes));
        let density = match &self.form {
            Form::Mixture(_) => JointDensity::of_mixture(Mixture::new(
                Model { cloud, bandwidth, ..self.model },
                exec,
            )?),
            Form::Multiscale(estimate) => JointDensity::of_multiscale(
                Preview::new(&cloud, None)?.fit(estimate.adjust, *exec)?,
                self.tol(),
            ),
            Form::Transformed(_) => unreachable!("a marginal is taken on the transformed scales"),
        };
        Ok(Self::of(density, self.method, self.notes_on(axes)))
    }
}
