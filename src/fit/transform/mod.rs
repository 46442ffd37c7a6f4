//! Transformed axes. Each call is made on a transformed copy of the data, by whichever estimator
//! the options name, and its result is then restated for the original variables.

mod ties;

use super::{AnyFit, Fit, Fitted, JointFit, Kde, Source};
use crate::base::error::{Brief, Error, ErrorKind, Note, NoteKind, Result, ensure};
use crate::base::exec::Exec;
use crate::base::support::Support;
use crate::base::transform::{Transform, TransformedAxis};
use crate::estimate::space::JointDensity;
use crate::sample::{Column, MAX_DIMENSIONS, Rows, Sample, too_many_columns};
use crate::select::Bandwidth;
use crate::select::line::Selection;
use crate::select::space::JointSelection;

/// A wider kernel on a log scale spreads each observation over ten orders of magnitude or more.
const WIDEST_KERNEL: f64 = 6.0;

impl<'a> Kde<'a> {
    /// Estimates every axis on this scale, which suits skewed data and data that pile up near a
    /// bound. The transform starts from the [bounds](Self::bounds).
    ///
    /// The fit is a density of the original variable. A bandwidth, given or reported, is on the
    /// transformed scale.
    ///
    /// ```
    /// use kernfold::{Kde, Transform};
    ///
    /// let incomes = [12.0, 19.5, 23.1, 31.7, 38.2, 44.9, 61.3, 95.4, 240.8];
    /// let fit = Kde::new().transform(Transform::Log).fit(&incomes)?;
    /// assert_eq!(fit.cdf(0.0), 0.0);
    /// assert!(fit.modes()[0].x < fit.median());
    /// # Ok::<(), kernfold::Error>(())
    /// ```
    #[must_use]
    pub fn transform(self, transform: Transform) -> Self {
        Self { transforms: [transform; 3], transformed_axes: None, ..self }
    }

    /// The [`transform`](Self::transform) of each axis in turn.
    #[must_use]
    pub fn transforms(self, transforms: &[Transform]) -> Self {
        let each = [0, 1, 2].map(|axis| transforms.get(axis).copied().unwrap_or_default());
        Self { transforms: each, transformed_axes: Some(transforms.len()), ..self }
    }

    /// The options on the transformed scales, and the axes that lead there.
    pub(super) fn without_transforms(
        &self,
        dimensions: usize,
    ) -> Result<(Self, [TransformedAxis; 3])> {
        let given = self.transformed_axes.unwrap_or(dimensions);
        ensure!(
            given == dimensions,
            LengthMismatch,
            "transforms were given for {given} of {dimensions} axes; give one for each"
        );
        let (plain, mut axes) = (self.transform(Transform::None), [TransformedAxis::default(); 3]);
        if self.transforms == plain.transforms {
            return Ok((plain, axes));
        }
        if dimensions > MAX_DIMENSIONS {
            return Err(too_many_columns(dimensions));
        }
        self.check_supports(dimensions)?;
        for (index, support) in self.all_supports().into_iter().enumerate().take(dimensions) {
            let width = match self.choice() {
                Bandwidth::Fixed(h) => h,
                Bandwidth::Matrix(matrix) => matrix.widths[index],
                Bandwidth::Select(_) => 0.0,
            };
            axes[index] = check_width(self.transforms[index], self.adjust * width)
                .and(TransformedAxis::new(self.transforms[index], support))
                .map_err(|error| in_column(error, index, dimensions))?;
        }
        Ok((plain.supports(&axes.map(|axis| axis.transformed_support())[..dimensions]), axes))
    }

    /// Makes a `call` on the transformed scales. If a method is to choose, ties are diagnosed
    /// first, while the steps of any rounding are still even.
    pub(super) fn transformed<T: Restate>(
        &self,
        source: Source,
        call: impl FnOnce(&Kde, Source) -> Result<T>,
    ) -> Result<T> {
        let (mut options, axes) = self.without_transforms(source.dimensions())?;
        if axes.iter().all(|axis| axis.transform == Transform::None) {
            return options.wrapped(source, call);
        }
        let Source::Sample(sample) = source else {
            let message = "an accumulator cannot be combined with a transform, since its cells \
                           are on the original scale; accumulate the transformed values instead";
            return Err(Error::new(ErrorKind::Unsupported, message));
        };
        options.check(sample.dimensions())?;
        let exec = options.exec.step(0.2).finished();
        let mut columns = Vec::new();
        for (index, rows) in checked_rows(&sample, &exec)?.iter().enumerate() {
            let column = transformed_column(rows, &axes[index], &exec);
            columns.push(column.map_err(|error| in_column(error, index, sample.dimensions()))?);
        }
        let transformed = sample.with_columns(columns.iter().map(Column::from));
        let ties = match matches!(self.choice(), Bandwidth::Select(_)) {
            true => ties::Ties::of(&sample, &transformed, &axes, &exec)?,
            false => ties::Ties::default(),
        };
        let result = match ties.is_rounded() {
            true => ties
                .with_spread(&sample, &axes, &exec, |spread| options.wrapped(spread.into(), call)),
            false => options.wrapped(transformed.into(), call),
        };
        result?.restate(&Restatement { axes, ties: &ties.notes, exec: self.exec.finished() })
    }
}

/// Fails if a given bandwidth is so wide that it must have been meant for the original scale.
fn check_width(transform: Transform, h: f64) -> Result<()> {
    ensure!(
        transform == Transform::None || !(h.is_finite() && h > WIDEST_KERNEL),
        BadBandwidth,
        "the bandwidth is on the {} scale, where {} is past the limit of {WIDEST_KERNEL}",
        transform.name(),
        Brief(h)
    );
    Ok(())
}

fn in_column(error: Error, index: usize, dimensions: usize) -> Error {
    if dimensions > 1 { error.at_column(index) } else { error }
}

/// Each column with the sample's weights, once their lengths and the weights are checked.
fn checked_rows<'s>(sample: &Sample<'s>, exec: &Exec) -> Result<Vec<Rows<'s>>> {
    match sample.dimensions() {
        1 => Ok(vec![sample.rows(Support::default(), exec)?]),
        _ => Ok(sample.joint_rows(&[Support::default(); 3], exec)?.axes),
    }
}

fn transformed_column(rows: &Rows, axis: &TransformedAxis, exec: &Exec) -> Result<Vec<f64>> {
    const NANOSECONDS: f64 = 8.0;
    let mut column = Vec::new();
    column.try_reserve_exact(rows.len())?;
    column.resize(rows.len(), 0.0);
    rows.values.map_into(&mut column, NANOSECONDS, exec, |x| axis.of_observation(x))?;
    if axis.transform != Transform::None {
        let support = axis.transformed_support();
        for (row, _) in (0..).zip(&column).filter(|(_, y)| !y.is_finite() || support.excludes(**y))
        {
            let x = rows.values.get(row);
            if x.is_finite() && rows.weight(row) > 0.0 {
                axis.check_observation(x).map_err(|error| error.at_row(row))?;
            }
        }
    }
    Ok(column)
}

/// What it takes to carry a result back from the transformed scales.
pub(super) struct Restatement<'a> {
    axes: [TransformedAxis; 3],
    /// The notes on the ties of the transformed axes, in their original units.
    ties: &'a [Note],
    exec: Exec<'a>,
}

impl Restatement<'_> {
    /// Whether a note gives a value or a step of a transformed axis.
    fn is_on_ties(&self, note: &Note) -> bool {
        matches!(note.kind, NoteKind::Rounded | NoteKind::Heaped | NoteKind::PointMass)
            && self.axes[note.column.unwrap_or(0)].transform != Transform::None
    }

    fn notes(&self, mut notes: Vec<Note>) -> Vec<Note> {
        notes.retain(|note| !self.is_on_ties(note));
        notes.extend(self.ties.iter().filter(|note| self.is_on_ties(note)).cloned());
        notes
    }
}

/// The result of a call on transformed data.
pub(super) trait Restate: Sized {
    fn restate(self, by: &Restatement) -> Result<Self>;
}

impl Restate for Fit {
    fn restate(self, by: &Restatement) -> Result<Self> {
        let density = self.density.back_transformed(by.axes[0], &by.exec)?;
        Ok(Self { density, notes: by.notes(self.notes), ..self })
    }
}

impl Restate for JointFit {
    fn restate(self, by: &Restatement) -> Result<Self> {
        let density = self.density.back_transformed(by.axes);
        Ok(Self { density, notes: by.notes(self.notes), ..self })
    }
}

impl Restate for Selection {
    fn restate(self, by: &Restatement) -> Result<Self> {
        Ok(Self { notes: by.notes(self.notes), ..self })
    }
}

impl Restate for JointSelection {
    fn restate(self, by: &Restatement) -> Result<Self> {
        Ok(Self { notes: by.notes(self.notes), ..self })
    }
}

/// A score stays on the transformed scale, as its bandwidth does.
impl Restate for f64 {
    fn restate(self, _: &Restatement) -> Result<Self> {
        Ok(self)
    }
}

impl<T: Restate> Restate for Vec<T> {
    fn restate(self, by: &Restatement) -> Result<Self> {
        self.into_iter().map(|result| result.restate(by)).collect()
    }
}

impl JointFit {
    /// A fit of some `axes`, which `derive` makes from this one's `inner` density. The result is
    /// on the scales that `transformed` gives for all the axes, and is carried back from them.
    pub(super) fn derived(
        &self,
        inner: &JointDensity,
        transformed: &[TransformedAxis; 3],
        axes: &[usize],
        exec: &Exec,
        derive: impl FnOnce(&Self) -> Result<AnyFit>,
    ) -> Result<AnyFit> {
        let Self { method, size, effective_size, .. } = *self;
        let (density, notes) = (inner.clone(), self.notes.clone());
        let derived = derive(&Fitted { density, method, size, effective_size, notes })?;
        let by = Restatement {
            axes: [0, 1, 2].map(|k| axes.get(k).map(|&it| transformed[it]).unwrap_or_default()),
            ties: &self.notes_on(axes),
            exec: exec.finished(),
        };
        match derived {
            AnyFit::Line(fit) => fit.restate(&by).map(AnyFit::Line),
            AnyFit::Joint(fit) => fit.restate(&by).map(AnyFit::Joint),
        }
    }
}
