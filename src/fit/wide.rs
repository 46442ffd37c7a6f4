//! Fits of four to sixteen columns.

use std::cmp::Ordering;

use ndarray::{Array2, Axis};

use super::conditional::free_axes;
use super::marginal::check_axes;
use super::{AnyFit, Fitted, Kde, Source, check_tol};
use crate::base::dense::Covariance;
use crate::base::error::{Brief, Error, ErrorKind, Note, Result, ensure};
use crate::base::exec::Exec;
use crate::base::kernel::Kernel;
use crate::base::support::Support;
use crate::base::transform::Transform;
use crate::estimate::kernels::Kernels;
use crate::estimate::wide::WideDensity;
use crate::sample::{MAX_DIMENSIONS, Sample, Table};
use crate::select::space::Shape;
use crate::select::{Bandwidth, wide};
use crate::summary::line::uneven_weights_note;

const DEFAULT_TOL: f64 = 0.01;

/// A fit of four to sixteen variables.
pub type WideFit = Fitted<WideDensity>;

/// A fit of any number of variables.
#[derive(Clone, Debug)]
#[expect(clippy::large_enum_variant, reason = "a fit is made once, and seldom moved")]
pub enum GeneralFit {
    /// Of one to three, with every query.
    Gridded(AnyFit),
    /// Of four or more, with the queries that need no grid.
    Wide(WideFit),
}

impl GeneralFit {
    /// The number of axes.
    pub fn dimensions(&self) -> usize {
        match self {
            Self::Gridded(fit) => fit.dimensions(),
            Self::Wide(fit) => fit.dimensions(),
        }
    }

    /// The estimate's mean along each axis.
    pub fn mean(&self, exec: &Exec) -> Result<Vec<f64>> {
        match self {
            Self::Gridded(fit) => fit.mean(exec),
            Self::Wide(fit) => Ok(fit.mean()),
        }
    }

    /// The estimate's variance, or the entries of its covariance matrix.
    pub fn variance(&self, exec: &Exec) -> Result<Vec<f64>> {
        match self {
            Self::Gridded(fit) => fit.variance(exec),
            Self::Wide(fit) => Ok(fit.variance()),
        }
    }

    /// Fills `out` with independent draws, as the columns of a matrix.
    pub fn draw(&self, seed: u64, out: &mut [f64], exec: &Exec) -> Result<()> {
        match self {
            Self::Gridded(fit) => fit.draw(seed, out, exec),
            Self::Wide(fit) => fit.draw(seed, out, exec),
        }
    }
}

impl Kde<'_> {
    /// Estimates the joint density of four to sixteen columns, with the Gaussian kernel.
    ///
    /// The bandwidth is a number, a [`wide_bandwidth`](Self::wide_bandwidth), or a multiple of the
    /// covariance that a method chooses: by default, by likelihood cross-validation. `tol` is
    /// relative to each value, and is 0.01 by default.
    pub fn fit_wide<'s>(&self, sample: impl Into<Sample<'s>>) -> Result<WideFit> {
        let sample = sample.into();
        self.check_wide(sample.dimensions())?;
        Ok(self.fit_table(&sample.table(&self.exec)?)?.0)
    }

    /// [`fit_any`](Self::fit_any) for up to three columns, and [`fit_wide`](Self::fit_wide) for more.
    pub fn fit_general<'s>(&self, sample: impl Into<Source<'s>>) -> Result<GeneralFit> {
        match sample.into() {
            Source::Sample(sample) if sample.dimensions() > MAX_DIMENSIONS => {
                self.fit_wide(sample).map(GeneralFit::Wide)
            }
            source => self.fit_any(source).map(GeneralFit::Gridded),
        }
    }

    pub(super) fn check_wide(&self, dimensions: usize) -> Result<()> {
        ensure!(
            dimensions > MAX_DIMENSIONS,
            Unsupported,
            "a wide fit takes at least 4 columns, not {dimensions}"
        );
        for (is_given, option) in [
            (self.kernel != Kernel::Gaussian, "a kernel other than the gaussian"),
            (self.sensitivity != 0.0, "the adaptive estimator"),
            (self.supported_axes.is_some() || self.support != Support::default(), "bounds"),
            (
                self.transformed_axes.is_some() || self.transforms != [Transform::None; 3],
                "a transform",
            ),
        ] {
            ensure!(!is_given, Unsupported, "a fit of {dimensions} columns cannot have {option}");
        }
        ensure!(
            self.adjust > 0.0 && self.adjust.is_finite(),
            BadBandwidth,
            "adjust must be positive and finite, not {}",
            Brief(self.adjust)
        );
        check_tol(self.tol.unwrap_or(DEFAULT_TOL))
    }

    /// The fit, and the kernel that stands for each row.
    pub(super) fn fit_table(&self, table: &Table) -> Result<(WideFit, Vec<usize>)> {
        let (mut exec, dimensions) = (self.exec, table.values.ncols());
        ensure!(
            table.chains.is_empty(),
            Unsupported,
            "a fit of {dimensions} columns cannot allow for chains or clusters; choose at most \
             {MAX_DIMENSIONS} columns, or take the rows as independent"
        );
        let (kernels, places) = distinct_rows(table, &exec.step(0.05))?;
        let (bandwidth, method) = match (self.wide_bandwidth, self.choice()) {
            (Some(values), _) => (given(values, dimensions)?, None),
            (None, Bandwidth::Fixed(h)) => (given(&[h], dimensions)?, None),
            (None, Bandwidth::Matrix(matrix)) => {
                let message = format!(
                    "the bandwidth has {} axes, but the sample has {dimensions}",
                    matrix.dimensions()
                );
                return Err(Error::new(ErrorKind::LengthMismatch, message));
            }
            (None, Bandwidth::Select(method)) => {
                let shape = self.shape.unwrap_or(Shape::Full);
                (wide::select(&kernels, method, shape, exec.step(0.9))?, Some(method))
            }
        };
        ensure!(
            self.shape != Some(Shape::Diagonal)
                || bandwidth.correlation == Array2::<f64>::eye(dimensions),
            Unsupported,
            "the shape is \"diagonal\", but the bandwidth matrix is not"
        );
        let kernels = Kernels { bandwidth: bandwidth.scaled(self.adjust), ..kernels };
        let density = WideDensity::new(kernels, self.tol.unwrap_or(DEFAULT_TOL), &exec)?;
        let (size, effective_size) = (table.size(), table.effective_size());
        let notes = [Note::dropped(table.dropped), uneven_weights_note(effective_size, size)];
        let notes = notes.into_iter().flatten().collect();
        exec.report(1.0)?;
        Ok((Fitted { density, method, size, effective_size, notes }, places))
    }
}

/// One h, an h for each axis, or the entries of H.
fn given(values: &[f64], dimensions: usize) -> Result<Covariance> {
    let count = values.len();
    if count == 1 || count == dimensions {
        return Ok(Covariance::diagonal(values.repeat(dimensions / count)));
    }
    let matrix = Array2::from_shape_vec((dimensions, dimensions), values.to_vec()).map_err(|_| {
        let message = format!(
            "the bandwidth has {count} values; give 1, one for each of the {dimensions} axes, or \
             a square matrix"
        );
        Error::new(ErrorKind::LengthMismatch, message)
    })?;
    Ok(Covariance::new(&matrix, &vec![1.0; dimensions]))
}

/// A kernel at each distinct row, in sorted order, so that the order of the rows changes nothing;
/// and the kernel of each row.
fn distinct_rows(table: &Table, exec: &Exec) -> Result<(Kernels, Vec<usize>)> {
    let (values, total) = (&table.values, table.total());
    // The first column goes with each index, since it nearly always settles the order.
    let compare = |a: &(f64, usize), b: &(f64, usize)| {
        let by_rows = || values.row(a.1).iter().partial_cmp(values.row(b.1));
        a.0.partial_cmp(&b.0)
            .filter(|order| order.is_ne())
            .or_else(by_rows)
            .unwrap_or(Ordering::Equal)
    };
    let mut order = Vec::from_iter(values.column(0).iter().copied().zip(0..));
    exec.sort_by(&mut order, compare)?;
    let (mut firsts, mut masses, mut self_pairs) = (Vec::new(), Vec::new(), Vec::new());
    let mut places = vec![0; table.len()];
    for copies in order.chunk_by(|a, b| compare(a, b).is_eq()) {
        copies.iter().for_each(|&(_, row)| places[row] = firsts.len());
        firsts.push(copies[0].1);
        let mass = copies.iter().map(|&(_, row)| table.weights[row]).sum::<f64>() / total;
        masses.push(mass.max(f64::MIN_POSITIVE));
        let squares = copies.iter().map(|&(_, row)| table.weights[row] * table.share(row));
        self_pairs.push(squares.sum::<f64>() / total / total);
    }
    let kernels = Kernels {
        centres: values.select(Axis(0), &firsts),
        masses,
        self_pairs,
        blocks: Vec::new(),
        kernel: Kernel::Gaussian,
        bandwidth: Covariance::diagonal(vec![1.0; values.ncols()]),
        supports: vec![Support::default(); values.ncols()],
    };
    Ok((kernels, places))
}

impl WideFit {
    /// The integral over all but the columns `axes`, counted from 0, in that order.
    pub fn marginal(&self, axes: &[usize], exec: &Exec) -> Result<GeneralFit> {
        check_axes(axes, self.dimensions())?;
        self.part(self.kernels.marginal(axes), exec)
    }

    /// The fit of the other axes at `given` values of some, as for a
    /// [`JointFit`](crate::JointFit::conditional).
    pub fn conditional(&self, given: &[(usize, f64)], exec: &Exec) -> Result<GeneralFit> {
        let free = free_axes(given, &self.kernels.supports)?;
        self.part(self.kernels.conditional(given, &free, self.size)?, exec)
    }

    fn part(&self, kernels: Kernels, exec: &Exec) -> Result<GeneralFit> {
        if kernels.dimensions() <= MAX_DIMENSIONS {
            return self.gridded(kernels, self.tol(), exec).map(GeneralFit::Gridded);
        }
        let effective_size = kernels.effective_size();
        let density = WideDensity::new(kernels, self.tol(), exec)?;
        Ok(GeneralFit::Wide(self.record_of_part(density, effective_size)))
    }
}
