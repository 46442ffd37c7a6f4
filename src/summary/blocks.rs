//! What is kept of Markov chains: a coarse summary of each block, and their effective size.

use std::ops::Range;

use super::{Reduced, Resolution, Spread, Summary, exact};
use crate::error::{Note, NoteKind, Result};
use crate::exec::{Exec, vectorised};
use crate::grid::Atom;
use crate::sample::lanes::weighted_sum;
use crate::sample::{Chains, Rows, pieces};

/// The autocorrelation is taken between the means of at most about this many batches of draws.
const BATCHES: usize = 2048;

/// With fewer effective draws than this, blocks are too short to be independent.
const POOR_MIXING: f64 = 100.0;

#[derive(Clone, Debug)]
pub(crate) struct Blocks {
    /// The atoms of each block. Their masses sum to 1 over all blocks.
    pub atoms: Vec<Vec<Atom>>,
    /// The width of their cells, or 0 if they are exact.
    pub cell_width: f64,
    /// The number of independent draws that would give the mean as precisely.
    pub effective_size: f64,
}

impl Blocks {
    /// Reads the rows of `summary` again, block by block, in cells `coarsening` times as wide.
    pub fn new(
        summary: &Summary,
        rows: &Rows,
        chains: &Chains,
        coarsening: f64,
        exec: &Exec,
    ) -> Result<Self> {
        let (cell_width, ranges) = (coarsening * summary.cell_width, chains.blocks());
        chains.with_rows(rows, |rows| {
            let reduce = |done: &mut Vec<_>, range: Range<usize>| {
                let (resolution, alone) =
                    (Resolution::Width(cell_width), Exec::default().threads(1));
                done.push((range.start, Reduced::new(&rows.slice(range), resolution, alone)));
            };
            let done = exec.share(ranges.into_iter(), rows.len() as f64, Vec::new, reduce)?;
            let mut done: Vec<_> = done.into_iter().flatten().collect();
            done.sort_by_key(|(start, _)| *start);
            let mut atoms = Vec::new();
            for (_, block) in done {
                let mut block = block?;
                if block.cell_width < cell_width {
                    exact::merge_into_cells(&mut block.atoms, cell_width);
                }
                atoms.push(block.atoms);
            }
            let effective_size = effective_size(summary, rows, &chains.ranges);
            Ok(Self { atoms, cell_width, effective_size }.normalised())
        })
    }

    pub(super) fn normalised(mut self) -> Self {
        self.atoms.retain(|block| !block.is_empty());
        let scale = 1.0 / self.masses().sum::<f64>();
        self.atoms.iter_mut().flatten().for_each(|atom| atom.scale(scale));
        self
    }

    /// The mass of each block.
    pub fn masses(&self) -> impl Iterator<Item = f64> {
        self.atoms.iter().map(|block| block.iter().map(|atom| atom.mass).sum())
    }

    /// The weight of pairs of draws that are in different blocks.
    pub fn cross_pairs(&self) -> f64 {
        1.0 - self.masses().map(|mass| mass * mass).sum::<f64>()
    }

    pub fn mixing_note(&self, summary: &Summary) -> Option<Note> {
        (self.effective_size < POOR_MIXING.min(summary.effective_size() / 4.0)).then(|| {
            let message = format!(
                "the chains are worth only about {:.0} independent draws, too few to judge their \
                 own error; run them longer",
                self.effective_size
            );
            Note::new(NoteKind::PoorMixing, self.effective_size, message)
        })
    }
}

/// Geyer's (1992) initial positive sequence estimate, on batches of draws.
///
/// Draws are clipped, so that heavy tails have a mean. Deviations are from the mean of all chains,
/// so chains that disagree are worth little.
fn effective_size(summary: &Summary, rows: &Rows, chains: &[Range<usize>]) -> f64 {
    const CLIP_IN_SCALES: f64 = 5.0;
    let spread = Spread::of(summary);
    let (centre, scale) = (spread.midhinge, 1.0 / spread.robust());
    let clipped = move |x: f64| {
        let z = (x - centre) * scale;
        let z = if z > CLIP_IN_SCALES { CLIP_IN_SCALES } else { z };
        if z < -CLIP_IN_SCALES { -CLIP_IN_SCALES } else { z }
    };
    let moment = |f: &dyn Fn(f64) -> f64| -> f64 {
        summary.atoms.iter().map(|atom| atom.mass * f(clipped(atom.position))).sum()
    };
    let mean = moment(&|z| z);
    let variance = moment(&|z| (z - mean).powi(2));

    let deviation = |x: f64| if x.abs() < f64::INFINITY { clipped(x) - mean } else { 0.0 };
    let batch_sum = |batch: Range<usize>| {
        let mut sum = 0.0;
        vectorised(
            #[inline(always)]
            || {
                rows.for_each_block(
                    batch,
                    #[inline(always)]
                    |block| sum += weighted_sum(block.values, block.weights, deviation),
                );
            },
        );
        sum / summary.total_weight
    };
    let size = rows.len().div_ceil(BATCHES);
    let series: Vec<Vec<f64>> =
        chains.iter().map(|chain| pieces(chain.clone(), size).map(batch_sum).collect()).collect();

    let covariance = |lag: usize| -> f64 {
        let pairs = series.iter().flat_map(|sums| sums.iter().zip(sums.iter().skip(lag)));
        pairs.map(|(a, b)| a * b).sum()
    };
    let paired = (0..).map(|k| covariance(2 * k) + covariance(2 * k + 1));
    let sum_variance = 2.0 * paired.take_while(|&sum| sum > 0.0).sum::<f64>() - covariance(0);
    // Alternating draws can beat independent ones for the mean, but not for a density.
    let most = summary.effective_size();
    if sum_variance > 0.0 { (variance / sum_variance).clamp(1.0, most.max(1.0)) } else { most }
}
