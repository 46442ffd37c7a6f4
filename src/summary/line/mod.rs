//! All that is kept of the data: sorted atoms, each a distinct value or the mean of one cell.
//!
//! Selectors and estimators read nothing else. Moving a cell's observations to their mean is an
//! error of second order in its width, and none at all for rounded data.

pub(crate) mod binning;
mod blocks;
mod copies;
mod crowd;
mod denoise;
mod distinct;
mod exact;
mod mixing;
mod open;
mod pilot;
mod reduce;
mod spread;
mod ties;

use std::sync::Arc;

use binning::Grading;
pub(crate) use blocks::Blocks;
pub(crate) use crowd::{Crowd, Crowded, Members};
pub(crate) use denoise::{denoised, noise_width};
pub(crate) use mixing::{effective_size, mixes_poorly, mixing_note};
pub(crate) use open::{Cell, OpenSummary, Snapshot, splits};
use reduce::Reduced;
pub(crate) use reduce::Resolution;
pub(crate) use spread::{Measure, Spread, Wanted};
pub(crate) use ties::{Ties, expected_mass, median_of_three, noise_in_cells, residual};

use crate::base::error::{Note, NoteKind, Result, ensure};
use crate::base::exec::Exec;
use crate::base::grid::{Atom, totals};
use crate::base::support::Support;
use crate::sample::Rows;

/// A sample, reduced.
#[derive(Clone, Debug)]
pub(crate) struct Summary {
    /// In order of position, with masses that sum to 1.
    pub atoms: Vec<Atom>,
    /// The width of the cells in the bulk of the data, or 0 if every atom is exact.
    pub cell_width: f64,
    /// How their width varies, if it does.
    pub grading: Option<Grading>,
    /// The number of observations.
    pub size: f64,
    /// The sum of the rows' weights, before they were normalised.
    pub total_weight: f64,
    /// Σw² for normalised weights: 1/n when they are equal.
    pub self_pairs: f64,
    /// The number of rows left out for not being finite.
    pub dropped: usize,
    /// Every atom is inside it.
    pub support: Support,
    /// For draws from Markov chains.
    pub blocks: Option<Blocks>,
    /// If the atoms are cells, what is known of the ties in them.
    pub ties: Option<Arc<Ties>>,
}

impl Summary {
    /// Reads the sample once, and again where its cells may hide ties.
    pub fn new(rows: &Rows, resolution: Resolution, exec: Exec) -> Result<Self> {
        Self::knowing(None, rows, resolution, exec)
    }

    /// The same, but with no search for ties if an earlier pass found these `ties`.
    pub fn knowing(
        ties: Option<Arc<Ties>>,
        rows: &Rows,
        resolution: Resolution,
        mut exec: Exec,
    ) -> Result<Self> {
        let Reduced { atoms, cell_width, grading, count, dropped } =
            Reduced::new(rows, resolution, exec.step(0.8))?;
        ensure!(count > 0, Empty, "no finite observation is left");
        let support = rows.support;
        if support.excludes(atoms[0].position) || support.excludes(atoms[atoms.len() - 1].position)
        {
            rows.check_support()?;
        }
        let (size, total_weight, self_pairs) = (count as f64, 1.0, 0.0);
        let summary = Self {
            atoms,
            cell_width,
            grading,
            size,
            total_weight,
            self_pairs,
            dropped,
            support,
            blocks: None,
            ties: None,
        };
        let mut summary =
            if rows.weights.is_none() { summary.divided([size; 2]) } else { summary.normalised() };
        if cell_width > 0.0 {
            summary = match ties {
                Some(_) => Self { ties, ..summary },
                None => copies::with_ties(rows, summary, exec)?,
            };
        }
        Ok(if rows.has_counts { Self { size: summary.total_weight, ..summary } } else { summary })
    }

    /// The width of the cells at `x`.
    #[inline(always)]
    pub fn width_at(&self, x: f64) -> f64 {
        self.grading.map_or(self.cell_width, |grading| grading.width_at(x))
    }

    /// The distinct values, in order, of all observations that may be tied.
    pub fn values(&self) -> &[Atom] {
        self.ties.as_ref().map_or(&self.atoms, |ties| &ties.values)
    }

    /// Scales the masses to sum to 1.
    pub fn normalised(self) -> Self {
        let sums = totals(&self.atoms, |atom| [atom.mass, atom.self_pairs]);
        self.divided(sums)
    }

    /// The same, given the sums over the atoms.
    fn divided(mut self, [mass, self_pairs]: [f64; 2]) -> Self {
        let scale = 1.0 / mass;
        self.atoms.iter_mut().for_each(|atom| atom.scale(scale));
        Self {
            total_weight: self.total_weight * mass,
            self_pairs: self_pairs * scale * scale,
            ..self
        }
    }

    /// Takes the sample to be worth only this many observations, because they repeat.
    pub fn count_as(&mut self, independent: f64) {
        let copies = self.independent_size() / independent;
        if copies <= 1.0 {
            return;
        }
        self.atoms
            .iter_mut()
            .for_each(|atom| atom.self_pairs = (copies * atom.self_pairs).min(atom.mass));
        self.self_pairs *= copies;
    }

    /// The number of independent, equally weighted observations that the sample is worth.
    pub fn independent_size(&self) -> f64 {
        self.blocks.as_ref().map_or(self.effective_size(), |blocks| blocks.effective_size)
    }

    /// The width of the widest cells, which are the blocks' if there are any.
    pub fn coarsest_cell(&self) -> f64 {
        self.blocks.as_ref().map_or(self.cell_width, |blocks| blocks.cell_width)
    }

    /// Kish's effective sample size: n when the weights are equal.
    pub fn effective_size(&self) -> f64 {
        let size = 1.0 / self.self_pairs;
        if (size - self.size).abs() < 1e-12 * size { self.size } else { size }
    }

    /// The positions of the first atom and the last.
    pub fn ends(&self) -> [f64; 2] {
        [self.atoms[0].position, self.atoms[self.atoms.len() - 1].position]
    }

    /// From the first atom to the last.
    pub fn range(&self) -> f64 {
        self.atoms[self.atoms.len() - 1].position - self.atoms[0].position
    }

    /// What there is to say of the sample, whatever the bandwidth.
    pub fn notes(&self) -> impl Iterator<Item = Note> {
        let uneven = uneven_weights_note(self.effective_size(), self.size);
        let mixing = mixing_note(self.independent_size(), self.effective_size());
        [Note::dropped(self.dropped), uneven, mixing].into_iter().flatten()
    }
}

/// Says so if a few of this many `observations` have nearly all of the weight.
pub(crate) fn uneven_weights_note(effective_size: f64, observations: f64) -> Option<Note> {
    const FEW: f64 = 5.0;
    (effective_size < FEW.min(observations / 1.5)).then(|| {
        let message = format!(
            "the weights are so uneven that the sample is worth only {effective_size:.1} \
             observations, too few to show a density"
        );
        Note::new(NoteKind::UnevenWeights, effective_size, message)
    })
}
