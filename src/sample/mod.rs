//! Checked, typed views of the caller's data.

mod chains;
pub(crate) mod chunk;
mod column;
mod groups;
mod joint;
pub(crate) mod lanes;
mod table;

use std::ops::Range;

use chains::Labels;
pub(crate) use chains::{Chains, Members, blocks_of};
pub use column::Column;
pub(crate) use column::{BLOCK, map_blocks_into, map_rows_into, pieces};
pub use groups::{Groups, MAX_GROUPS};
pub(crate) use joint::{JointRows, Tally, too_many_columns};
pub(crate) use table::{Table, check_width};

use crate::base::error::{Error, ErrorKind, Result, ensure};
use crate::base::exec::{Exec, vectorised};
pub use crate::base::grid::MAX_MAGNITUDE;
use crate::base::support::Support;

/// The most rows that a sample may have.
pub const MAX_ROWS: usize = 1 << 36;

/// The most columns for anything that needs a grid.
pub const MAX_DIMENSIONS: usize = 3;

/// The most columns that a sample may have: see [`Kde::fit_wide`](crate::Kde::fit_wide).
pub const MAX_COLUMNS: usize = 16;

/// Rows between two reports of progress, and in one thread's job.
pub(crate) const ROWS_PER_JOB: usize = 1 << 18;

/// Observations, with their weights. Nothing is copied, or checked until the sample is used.
#[derive(Clone, Debug)]
pub struct Sample<'a> {
    columns: Vec<Column<'a>>,
    weights: Option<Column<'a>>,
    counts: Option<Column<'a>>,
    labels: Option<Labels<'a>>,
    drop_non_finite: bool,
}

impl<'a, C: Into<Column<'a>>> From<C> for Sample<'a> {
    fn from(column: C) -> Self {
        Self::new(column)
    }
}

impl<'a> Sample<'a> {
    /// A sample of one variable.
    pub fn new(column: impl Into<Column<'a>>) -> Self {
        Self::from_columns([column.into()])
    }

    /// A sample with one column for each axis.
    pub fn from_columns(columns: impl IntoIterator<Item = Column<'a>>) -> Self {
        let columns = columns.into_iter().collect();
        Self { columns, weights: None, counts: None, labels: None, drop_non_finite: false }
    }

    /// The number of columns.
    pub fn dimensions(&self) -> usize {
        self.columns.len()
    }

    pub(crate) fn columns(&self) -> &[Column<'a>] {
        &self.columns
    }

    /// One of the columns, with the same weights and chains.
    pub(crate) fn axis(&self, axis: usize) -> Self {
        Self { columns: vec![self.columns[axis]], ..*self }
    }

    /// Other values for the same rows, with the same weights and chains.
    pub(crate) fn with_columns<'b>(&self, columns: impl Iterator<Item = Column<'b>>) -> Sample<'b>
    where
        'a: 'b,
    {
        let [weights, counts] = [self.weights, self.counts].map(|it| it.map(Column::reborrow));
        let labels = self.labels.map(|labels| match labels {
            Labels::OneChain => Labels::OneChain,
            Labels::ByRow(labels) => Labels::ByRow(labels.reborrow()),
            Labels::Clusters(labels) => Labels::Clusters(labels.reborrow()),
        });
        let drop_non_finite = self.drop_non_finite;
        Sample { columns: columns.collect(), weights, counts, labels, drop_non_finite }
    }

    /// Importance weights, on any scale. The sample is worth Kish's effective size.
    #[must_use]
    pub fn weights(self, weights: impl Into<Column<'a>>) -> Self {
        Self { weights: Some(weights.into()), ..self }
    }

    /// How often each row was seen. The fit is that of the repeated sample.
    #[must_use]
    pub fn counts(self, counts: impl Into<Column<'a>>) -> Self {
        Self { counts: Some(counts.into()), ..self }
    }

    /// Says that the rows are successive draws of one Markov chain, so that selectors and bands
    /// allow for their dependence.
    #[must_use]
    pub fn one_chain(self) -> Self {
        Self { labels: Some(Labels::OneChain), ..self }
    }

    /// Like [`one_chain`](Self::one_chain), for several: rows with equal labels are one chain, in
    /// the order in which they come.
    #[must_use]
    pub fn chains(self, labels: impl Into<Column<'a>>) -> Self {
        Self { labels: Some(Labels::ByRow(labels.into())), ..self }
    }

    /// Says that rows with equal labels depend on each other, as those of one household or school
    /// do in a survey, so that selectors, bands and tests allow for it. It replaces any chains.
    #[must_use]
    pub fn clusters(self, labels: impl Into<Column<'a>>) -> Self {
        Self { labels: Some(Labels::Clusters(labels.into())), ..self }
    }

    /// The chains in the checked `rows` of this sample, if it has any.
    pub(crate) fn checked_chains(&self, rows: &Rows) -> Result<Option<Chains>> {
        self.labels.map(|labels| Chains::new(labels, rows)).transpose()
    }

    /// Drops NaN and infinite observations, and notes their number, instead of failing.
    #[must_use]
    pub fn drop_non_finite(self, drop_non_finite: bool) -> Self {
        Self { drop_non_finite, ..self }
    }

    /// Checks all but the observations, which are checked in the pass that reads them.
    pub(crate) fn rows(&self, support: Support, exec: &Exec) -> Result<Rows<'a>> {
        let dimension = self.columns.len();
        ensure!(dimension > 0, Empty, "the sample has no columns");
        ensure!(
            dimension == 1,
            Unsupported,
            "the sample has {dimension} columns, but this takes one"
        );
        let values = self.columns[0];
        let length = values.len();
        ensure!(length > 0, Empty, "the sample is empty");
        ensure!(length <= MAX_ROWS, TooLarge, "{length} rows are past the limit of {MAX_ROWS}");
        ensure!(
            self.weights.is_none() || self.counts.is_none(),
            Unsupported,
            "give weights or counts, not both"
        );
        let weights = (self.weights.or(self.counts))
            .map(|column| Weights::check(column, self.counts.is_some(), length, exec))
            .transpose()?;
        Ok(Rows {
            values,
            weights,
            has_counts: self.counts.is_some(),
            support,
            drop_non_finite: self.drop_non_finite,
        })
    }
}

/// Weights that are finite, non-negative and not all zero.
#[derive(Clone, Copy)]
pub(crate) struct Weights<'a> {
    column: Column<'a>,
    /// A power of two that brings the largest weight within reach of 1, so that squares stay in range.
    scale: f64,
}

impl<'a> Weights<'a> {
    fn check(column: Column<'a>, are_counts: bool, length: usize, exec: &Exec) -> Result<Self> {
        /// Weights this near 1 are read as they are, which saves a copy.
        const SAFE_EXPONENT: i32 = 32;
        const MAX_COUNT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        let (name, rule) = match are_counts {
            true => ("counts", "whole numbers from 0 to 2^53"),
            false => ("weights", "finite and not negative"),
        };
        let given = column.len();
        ensure!(given == length, LengthMismatch, "{given} {name} for {length} observations");
        let most = if are_counts { MAX_COUNT } else { f64::MAX };
        let is_valid = |w: f64| (w >= 0.0) & (w <= most) & (!are_counts | (w.trunc() == w));
        let largest_of = |job: Range<usize>| {
            let (mut largest, mut buffer) = (0.0_f64, Vec::new());
            for rows in pieces(job, BLOCK) {
                let weights = column.block(rows.clone(), &mut buffer);
                let (reach, are_whole) = vectorised(
                    #[inline(always)]
                    || {
                        // By its bits, a negative number or NaN is above every valid weight.
                        let bits = weights.iter().map(|w| (w + 0.0).to_bits()).fold(0, u64::max);
                        let is_whole = |all: bool, w: &f64| all & (w.trunc() == *w);
                        (f64::from_bits(bits), !are_counts || weights.iter().fold(true, is_whole))
                    },
                );
                let all_valid = are_whole && is_valid(reach);
                if !all_valid && let Some(index) = weights.iter().position(|&w| !is_valid(w)) {
                    let message = format!("{name} must be {rule}, but one is {:?}", weights[index]);
                    return Err(
                        Error::new(ErrorKind::BadWeight, message).at_row(rows.start + index)
                    );
                }
                largest = largest.max(reach);
            }
            Ok(largest)
        };
        let jobs = pieces(0..length, ROWS_PER_JOB);
        let of_jobs = exec.starting().map(jobs, 0.25 * length as f64, largest_of)?;
        let largest = of_jobs.into_iter().try_fold(0.0, |most, own| own.map(|it| it.max(most)))?;
        ensure!(largest > 0.0, BadWeight, "all {name} are zero");
        let exponent = libm::ilogb(largest).clamp(-1022, 1022);
        let exponent = if are_counts || exponent.abs() < SAFE_EXPONENT { 0 } else { exponent };
        Ok(Self { column, scale: libm::scalbn(1.0, -exponent) })
    }
}

/// A sample whose shape and weights have been checked.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a> {
    pub values: Column<'a>,
    pub weights: Option<Weights<'a>>,
    /// Whether the weights say how often each row was seen.
    pub has_counts: bool,
    pub support: Support,
    pub drop_non_finite: bool,
}

/// Consecutive rows, as `f64`.
pub(crate) struct Block<'a> {
    pub first_row: usize,
    pub values: &'a [f64],
    pub weights: &'a [f64],
}

impl Rows<'_> {
    /// Copies that an earlier pass made of some of these rows, with their weights if they have any.
    pub fn like<'b>(&self, values: &'b [f64], weights: &'b [f64]) -> Rows<'b> {
        let as_copied = |_| Weights { column: weights.into(), scale: 1.0 };
        let Self { has_counts, support, drop_non_finite, .. } = *self;
        Rows {
            values: values.into(),
            weights: self.weights.map(as_copied),
            has_counts,
            support,
            drop_non_finite,
        }
    }

    pub fn slice(&self, rows: Range<usize>) -> Self {
        let weights =
            self.weights.map(|all| Weights { column: all.column.slice(rows.clone()), ..all });
        Self { values: self.values.slice(rows), weights, ..*self }
    }

    /// Fails at the first observation outside the support.
    pub fn check_support(&self) -> Result<()> {
        let is_outside = |x: f64| x.is_finite() && self.support.excludes(x);
        let at_fault = |&row: &usize| is_outside(self.values.get(row)) && self.weight(row) > 0.0;
        let error = |row: usize| self.support.outside(self.values.get(row)).at_row(row);
        (0..self.len()).find(at_fault).map(error).map_or(Ok(()), Err)
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights.column.get(row) * weights.scale)
    }

    /// The rows in ranges that each make one job.
    pub fn jobs(&self) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        pieces(0..self.len(), ROWS_PER_JOB)
    }

    /// Reads `rows` in order. An `#[inline(always)]` visitor is [`vectorised`].
    pub fn for_each_block(&self, rows: Range<usize>, mut visit: impl FnMut(Block)) {
        static ONES: [f64; BLOCK] = [1.0; BLOCK];
        let (mut value_buffer, mut weight_buffer, mut scaled) = (vec![], vec![], vec![]);
        vectorised(
            #[inline(always)]
            || {
                for rows in pieces(rows, BLOCK) {
                    let weights = match &self.weights {
                        None => &ONES[..rows.len()],
                        Some(Weights { column, scale: 1.0 }) => {
                            column.block(rows.clone(), &mut weight_buffer)
                        }
                        Some(Weights { column, scale }) => {
                            scaled.clear();
                            let given = column.block(rows.clone(), &mut weight_buffer);
                            scaled.extend(given.iter().map(|weight| weight * scale));
                            &scaled
                        }
                    };
                    let values = self.values.block(rows.clone(), &mut value_buffer);
                    visit(Block { first_row: rows.start, values, weights });
                }
            },
        );
    }
}

/// The rows that a pass could not use.
#[derive(Clone, Copy, Default)]
pub(crate) struct Rejects {
    non_finite: usize,
    first_non_finite: Option<usize>,
    first_too_large: Option<usize>,
}

impl Rejects {
    /// Whether the row takes part in the estimate. Zero weight is absence, whatever the value.
    #[inline]
    pub fn admit(&mut self, row: usize, value: f64, weight: f64) -> bool {
        let usable = value.abs() <= MAX_MAGNITUDE;
        if !usable && weight > 0.0 {
            if value.is_finite() {
                self.first_too_large.get_or_insert(row);
            } else {
                self.first_non_finite.get_or_insert(row);
                self.non_finite += 1;
            }
        }
        usable && weight > 0.0
    }

    pub fn append(&mut self, other: Self) {
        let first = |a: Option<usize>, b: Option<usize>| a.into_iter().chain(b).min();
        self.non_finite += other.non_finite;
        self.first_non_finite = first(self.first_non_finite, other.first_non_finite);
        self.first_too_large = first(self.first_too_large, other.first_too_large);
    }

    /// The number of rows dropped on request, or the error for the first row at fault.
    pub fn dropped(self, rows: &Rows) -> Result<usize> {
        if let Some(row) = self.first_non_finite.filter(|_| !rows.drop_non_finite) {
            let what = if rows.values.get(row).is_nan() { "missing or NaN" } else { "infinite" };
            let message =
                format!("an observation is {what}; remove it, or ask to drop such values");
            return Err(Error::new(ErrorKind::NotFinite, message).at_row(row));
        }
        if let Some(row) = self.first_too_large {
            let message = format!("an observation is past the limit of {MAX_MAGNITUDE:e} in size");
            return Err(Error::new(ErrorKind::TooLarge, message).at_row(row));
        }
        Ok(self.non_finite)
    }
}
