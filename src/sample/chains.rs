//! Which rows belong to which Markov chain or cluster, and blocks of them that are nearly independent.

use std::ops::Range;

use hashbrown::HashMap;
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use super::{Column, Rows};
use crate::base::error::{Error, ErrorKind, Result, ensure};

/// Enough blocks to estimate a variance from, and few enough that each outlasts the chain's memory.
const BLOCKS: usize = 32;

/// How the caller says that rows depend on each other.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Labels<'a> {
    OneChain,
    ByRow(Column<'a>),
    /// The rows of a cluster are in no order, so a block never holds only some of them.
    Clusters(Column<'a>),
}

impl<'a> Labels<'a> {
    pub fn column(self) -> Option<Column<'a>> {
        match self {
            Self::OneChain => None,
            Self::ByRow(labels) | Self::Clusters(labels) => Some(labels),
        }
    }

    /// Labels of the same kind for other rows.
    pub fn like(self, labels: Column<'_>) -> Labels<'_> {
        if self.are_clusters() { Labels::Clusters(labels) } else { Labels::ByRow(labels) }
    }

    pub fn are_clusters(self) -> bool {
        matches!(self, Self::Clusters(_))
    }
}

pub(crate) struct Chains {
    /// The rows of each chain, as [`Chains::with_rows`] gives them.
    pub ranges: Vec<Range<usize>>,
    pub are_clusters: bool,
    /// Values and weights chain by chain, if the caller's rows take turns between chains.
    regrouped: Option<(Vec<f64>, Vec<f64>)>,
}

impl Chains {
    pub fn new(labels: Labels, rows: &Rows) -> Result<Self> {
        let (members, are_clusters) = (Members::new(labels, rows.len())?, labels.are_clusters());
        if let Some(stuck) = members.iter().find(|runs| !are_clusters && !moves(runs, rows)) {
            let message = "a chain never moved: it has one draw, or all are equal; leave it out";
            return Err(Error::new(ErrorKind::NoSpread, message).at_row(stuck[0].rows.start));
        }
        if !are_clusters && members.iter().all(|runs| runs.len() == 1) {
            let ranges = members.runs.into_iter().map(|run| run.rows).collect();
            return Ok(Self { ranges, are_clusters, regrouped: None });
        }
        let (mut ranges, mut order) = (Vec::new(), Vec::new());
        order.try_reserve(rows.len())?;
        for runs in members.iter() {
            let start = order.len();
            runs.iter().for_each(|run| order.extend(run.rows.clone()));
            ranges.push(start..order.len());
        }
        let weights = rows.weights.map(|_| order.iter().map(|&row| rows.weight(row)).collect());
        let regrouped = Some((rows.values.pick(&order), weights.unwrap_or_default()));
        Ok(Self { ranges, are_clusters, regrouped })
    }

    /// Calls `read` with the rows in an order in which each chain is one range.
    pub fn with_rows<T>(&self, rows: &Rows, read: impl FnOnce(&Rows) -> T) -> T {
        match &self.regrouped {
            Some((values, weights)) => read(&rows.like(values, weights)),
            None => read(rows),
        }
    }

    pub fn blocks(&self) -> Vec<Range<usize>> {
        blocks_of(&self.ranges, self.are_clusters)
    }
}

/// About [`BLOCKS`] ranges of like length. Long chains are cut, and short ones are joined.
/// Clusters are only joined.
pub(crate) fn blocks_of(chains: &[Range<usize>], are_clusters: bool) -> Vec<Range<usize>> {
    let rows = chains[chains.len() - 1].end;
    let target = rows.div_ceil(BLOCKS);
    let mut blocks: Vec<Range<usize>> = Vec::new();
    for chain in chains {
        match blocks.last_mut() {
            Some(last) if last.len() + chain.len() <= target => last.end = chain.end,
            _ if are_clusters => blocks.push(chain.clone()),
            _ => {
                let parts = ((chain.len() + target / 2) / target).max(1);
                let cut = |part: usize| chain.start + chain.len() * part / parts;
                blocks.extend((0..parts).map(|part| cut(part)..cut(part + 1)));
            }
        }
    }
    blocks
}

/// The rows of each chain, in order of first appearance.
///
/// Clusters are shuffled by their labels instead. Blocks join neighbours in this list, and
/// neighbours in a file are often alike.
#[derive(Default)]
pub(crate) struct Members {
    /// One list for all, since a survey may have a cluster for every few rows.
    runs: Vec<Run>,
}

/// Consecutive rows of one chain.
pub(crate) struct Run {
    /// What the chains are sorted by, and the label's identity.
    chain: (u64, u64),
    pub rows: Range<usize>,
}

impl Members {
    pub(super) fn new(labels: Labels, rows: usize) -> Result<Self> {
        let are_clusters = labels.are_clusters();
        let Some(labels) = labels.column() else { return Ok(Self::one_chain(rows)) };
        let (given, noun) = (labels.len(), if are_clusters { "cluster" } else { "chain" });
        ensure!(given == rows, LengthMismatch, "{given} {noun} labels for {rows} observations");
        let (mut runs, mut first_rows, mut start) = (Vec::new(), HashMap::new(), 0);
        for end in labels.changes().chain([rows]) {
            let (label, identity) = (labels.get(start), labels.identity(start));
            if label.is_nan() {
                let message = format!("a {noun} label is missing");
                return Err(Error::new(ErrorKind::BadArgument, message).at_row(start));
            }
            let rank = match are_clusters {
                true => SplitMix64::seed_from_u64((label + 0.0).to_bits()).next_u64(),
                false => *first_rows.entry(identity).or_insert(start as u64),
            };
            runs.push(Run { chain: (rank, identity), rows: start..end });
            start = end;
        }
        runs.sort_by_key(|run| run.chain);
        Ok(Self { runs })
    }

    pub fn one_chain(rows: usize) -> Self {
        Self { runs: vec![Run { chain: (0, 0), rows: 0..rows }] }
    }

    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// The runs of each chain.
    pub fn iter(&self) -> impl Iterator<Item = &[Run]> {
        self.runs.chunk_by(|a, b| a.chain == b.chain)
    }
}

/// False if the chain has draws that count, and they are all equal.
fn moves(runs: &[Run], rows: &Rows) -> bool {
    let present = runs.iter().flat_map(|run| run.rows.clone());
    let present = present.filter(|&row| rows.weight(row) > 0.0);
    let mut values = present.map(|row| rows.values.get(row)).filter(|value| value.is_finite());
    values.next().is_none_or(|first| values.any(|value| value != first))
}
