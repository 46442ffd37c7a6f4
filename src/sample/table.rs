//! A checked copy of the usable rows, for work that needs each of them, in any number of columns.

use std::ops::Range;

use ndarray::Array2;

use super::{MAX_COLUMNS, ROWS_PER_JOB, Rejects, Sample, chains};
use crate::base::error::{Error, ErrorKind, Result, ensure};
use crate::base::exec::Exec;
use crate::base::support::Support;

pub(crate) struct Table {
    /// A row for each usable observation, chain by chain or cluster by cluster.
    pub values: Array2<f64>,
    /// Positive. They are counts if the sample has those, and all 1 if it has no weights either.
    pub weights: Vec<f64>,
    pub are_counts: bool,
    /// Where each row is in the sample.
    pub origins: Vec<usize>,
    /// The rows of each chain or cluster, or nothing for independent rows.
    pub chains: Vec<Range<usize>>,
    pub are_clusters: bool,
    /// The number of rows left out for not being finite.
    pub dropped: usize,
}

pub(crate) fn check_width(count: usize) -> Result<()> {
    ensure!(count > 0, Empty, "the sample has no columns");
    if count > MAX_COLUMNS {
        let message = format!("{count} columns are past the limit of {MAX_COLUMNS}");
        return Err(Error::new(ErrorKind::Unsupported, message).at_column(MAX_COLUMNS));
    }
    Ok(())
}

impl Sample<'_> {
    pub(crate) fn table(&self, exec: &Exec) -> Result<Table> {
        let dimensions = self.dimensions();
        check_width(dimensions)?;
        let first = self.axis(0).rows(Support::default(), exec)?;
        self.check_lengths()?;
        let labels = self.labels.unwrap_or(chains::Labels::OneChain);
        let (mut values, mut weights, mut origins) = (Vec::new(), Vec::new(), Vec::new());
        values.try_reserve_exact(first.len() * dimensions)?;
        let (mut chains, mut dropped) = (Vec::new(), 0);
        for runs in chains::Members::new(labels, first.len())?.iter() {
            let start = origins.len();
            let members = runs.iter().flat_map(|run| run.rows.clone());
            'rows: for row in members.filter(|&row| first.weight(row) > 0.0) {
                if row.is_multiple_of(ROWS_PER_JOB) {
                    exec.report(0.0)?;
                }
                for (axis, &column) in self.columns.iter().enumerate() {
                    let mut rejects = Rejects::default();
                    if !rejects.admit(row, column.get(row), 1.0) {
                        let place = |e: Error| if dimensions > 1 { e.at_column(axis) } else { e };
                        let rows = super::Rows { values: column, ..first };
                        dropped += rejects.dropped(&rows).map_err(place)?;
                        continue 'rows;
                    }
                }
                values.extend(self.columns.iter().map(|column| column.get(row)));
                weights.push(first.weight(row));
                origins.push(row);
            }
            chains.extend(Some(start..origins.len()).filter(|chain| !chain.is_empty()));
        }
        ensure!(!origins.is_empty(), Empty, "no finite observation is left");
        Ok(Table {
            values: Array2::from_shape_vec((origins.len(), dimensions), values)
                .expect("each row has every column"),
            weights,
            are_counts: self.weights.is_none(),
            origins,
            chains: if self.labels.is_some() { chains } else { Vec::new() },
            are_clusters: labels.are_clusters(),
            dropped,
        })
    }

    /// Fails unless the columns are equally long.
    pub(super) fn check_lengths(&self) -> Result<()> {
        let expected = self.columns[0].len();
        let Some(axis) = self.columns.iter().position(|column| column.len() != expected) else {
            return Ok(());
        };
        let length = self.columns[axis].len();
        let message = format!("a column has {length} rows, but the first has {expected}");
        Err(Error::new(ErrorKind::LengthMismatch, message).at_column(axis))
    }
}

impl Table {
    pub fn len(&self) -> usize {
        self.origins.len()
    }

    pub fn total(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// The weight of one of the observations in a row.
    pub fn share(&self, row: usize) -> f64 {
        if self.are_counts { 1.0 } else { self.weights[row] }
    }

    /// The number of observations.
    pub fn size(&self) -> f64 {
        if self.are_counts { self.total() } else { self.len() as f64 }
    }

    /// Kish's effective size.
    pub fn effective_size(&self) -> f64 {
        let squares: f64 = (0..self.len()).map(|row| self.weights[row] * self.share(row)).sum();
        self.total() * (self.total() / squares)
    }
}
