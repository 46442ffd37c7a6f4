//! Rows of two or three columns.

use std::ops::Range;

use super::{
    BLOCK, Block, MAX_COLUMNS, MAX_DIMENSIONS, MAX_MAGNITUDE, Rejects, Rows, Sample, chains,
};
use crate::base::error::{Error, ErrorKind, Result, ensure};
use crate::base::exec::Exec;
use crate::base::support::Support;

/// A sample of several variables, whose shape and weights have been checked.
pub(crate) struct JointRows<'a> {
    /// Each column, with the weights of all.
    pub axes: Vec<Rows<'a>>,
    /// The rows of each Markov chain, or nothing for independent rows.
    pub chains: chains::Members,
    /// Whether those are clusters instead.
    pub are_clusters: bool,
}

/// The rows that a pass used, and those that it dropped on request.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub used: usize,
    pub dropped: usize,
}

pub(crate) fn too_many_columns(count: usize) -> Error {
    let message = format!(
        "{count} columns are past the limit of {MAX_DIMENSIONS} for this call; a plain fit takes \
         up to {MAX_COLUMNS}, or estimate them in pairs"
    );
    Error::new(ErrorKind::Unsupported, message).at_column(MAX_DIMENSIONS)
}

impl<'a> Sample<'a> {
    /// Checks all but the observations, which are checked in the pass that reads them.
    pub(crate) fn joint_rows(&self, supports: &[Support], exec: &Exec) -> Result<JointRows<'a>> {
        let dimensions = self.dimensions();
        ensure!(dimensions != 1, Unsupported, "a joint estimate takes 2 or 3 columns, not 1");
        ensure!(dimensions > 0, Empty, "the sample has no columns");
        if dimensions > MAX_DIMENSIONS {
            return Err(too_many_columns(dimensions));
        }
        let first = self.axis(0).rows(supports[0], exec)?;
        self.check_lengths()?;
        let axis = |(&values, &support)| Rows { values, support, ..first };
        let chains = self.labels.map(|labels| chains::Members::new(labels, first.len()));
        Ok(JointRows {
            axes: self.columns.iter().zip(supports).map(axis).collect(),
            chains: chains.transpose()?.unwrap_or_default(),
            are_clusters: self.labels.is_some_and(chains::Labels::are_clusters),
        })
    }
}

impl JointRows<'_> {
    pub fn len(&self) -> usize {
        self.axes[0].len()
    }

    /// Visits the usable `rows` in order, a block of columns and weights at a time, and fails at
    /// the first row at fault. In two dimensions the third column is 0.
    ///
    /// An `#[inline(always)]` visitor is vectorised.
    pub fn read(
        &self,
        rows: Range<usize>,
        tally: &mut Tally,
        mut visit: impl FnMut([&[f64]; 3], &[f64]),
    ) -> Result<()> {
        static ZEROS: [f64; BLOCK] = [0.0; BLOCK];
        let (mut second, mut third, mut outcome) = (Vec::new(), Vec::new(), Ok(()));
        let mut kept: [Vec<f64>; 4] = Default::default();
        self.axes[0].for_each_block(
            rows,
            #[inline(always)]
            |Block { first_row, values, mut weights }| {
                let rows = first_row..first_row + values.len();
                let mut columns = [
                    values,
                    self.axes[1].values.block(rows.clone(), &mut second),
                    match self.axes.get(2) {
                        Some(axis) => axis.values.block(rows, &mut third),
                        None => &ZEROS[..values.len()],
                    },
                ];
                if outcome.is_err() {
                    return;
                }
                if !self.is_clean(columns, weights) {
                    outcome = self.sift(first_row, columns, weights, &mut kept, tally);
                    (columns, weights) = ([0, 1, 2].map(|axis| &kept[axis][..]), &kept[3]);
                }
                tally.used += weights.len();
                visit(columns, weights);
            },
        );
        outcome
    }

    #[inline(always)]
    fn is_clean(&self, columns: [&[f64]; 3], weights: &[f64]) -> bool {
        let mut is_clean =
            self.axes[0].weights.is_none() || weights.iter().fold(true, |all, &w| all & (w > 0.0));
        for (axis, values) in self.axes.iter().zip(columns) {
            let (low, high) =
                (axis.support.lower.max(-MAX_MAGNITUDE), axis.support.upper.min(MAX_MAGNITUDE));
            is_clean &= values.iter().fold(true, |all, &x| all & (x >= low) & (x <= high));
        }
        is_clean
    }

    /// Copies the usable rows of a block to `kept`: three columns, and the weights.
    #[inline(never)]
    fn sift(
        &self,
        first_row: usize,
        columns: [&[f64]; 3],
        weights: &[f64],
        kept: &mut [Vec<f64>; 4],
        tally: &mut Tally,
    ) -> Result<()> {
        kept.iter_mut().for_each(Vec::clear);
        for (index, &weight) in weights.iter().enumerate().filter(|(_, weight)| **weight > 0.0) {
            let values = columns.map(|column| column[index]);
            if self.admit(first_row + index, values)? {
                let row = values.into_iter().chain([weight]);
                kept.iter_mut().zip(row).for_each(|(column, value)| column.push(value));
            } else {
                tally.dropped += 1;
            }
        }
        Ok(())
    }

    /// False if the row is dropped on request.
    fn admit(&self, row: usize, values: [f64; 3]) -> Result<bool> {
        for (column, (axis, value)) in self.axes.iter().zip(values).enumerate() {
            let mut rejects = Rejects::default();
            if !rejects.admit(row, value, 1.0) {
                rejects.dropped(axis).map_err(|error| error.at_column(column))?;
                return Ok(false);
            }
        }
        for (column, (axis, value)) in self.axes.iter().zip(values).enumerate() {
            if axis.support.excludes(value) {
                let outside = axis.slice(row..row + 1).check_support();
                outside.map_err(|error| error.at_row(row).at_column(column))?;
            }
        }
        Ok(true)
    }
}
