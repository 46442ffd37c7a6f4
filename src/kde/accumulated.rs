//! An accumulator in the place of rows. Nothing can be read again, so where a one-shot fit would
//! go back for finer cells, this checks that the ones it has will do.

use crate::accumulator::Accumulator;
use crate::error::{Brief, Note, NoteKind, Result, ensure};
use crate::kernel::Kernel;
use crate::summary::{Resolution, Snapshot, Spread, Summary};
use crate::support::Support;

/// Cells this share of the bandwidth move a selector's answer by under 0.1%, once spread out.
const WIDEST_TO_SELECT: f64 = 1.0 / 8.0;

pub(super) struct Accumulated<'s> {
    pub accumulator: &'s Accumulator,
    snapshot: Snapshot,
    support: Support,
}

impl<'s> Accumulated<'s> {
    pub fn new(accumulator: &'s Accumulator, support: Support) -> Result<Self> {
        ensure!(accumulator.size() > 0.0, Empty, "the accumulator is empty; push data to it first");
        let snapshot = accumulator.snapshot();
        snapshot.check_support(&support)?;
        Ok(Self { accumulator, snapshot, support })
    }

    pub fn summarise(&self, resolution: Resolution) -> Summary {
        let summary = self.snapshot.summary(resolution, self.accumulator.size(), self.support);
        Summary { dropped: self.accumulator.dropped() as usize, ..summary }
    }

    /// The spread, from the finest cells that there are.
    pub fn spread(&self) -> Spread {
        Spread::of(&self.summarise(Resolution::Width(0.0)))
    }

    /// Fails unless the cells are fine enough for a selector to have found `h`.
    pub fn check_selected(&self, kernel: Kernel, h: f64) -> Result<()> {
        let widest = WIDEST_TO_SELECT * h;
        if self.snapshot.widest_cell() <= widest {
            return Ok(());
        }
        let excess = self.snapshot.equivalent_width(kernel, h, 0.0) / widest;
        ensure!(
            excess <= 1.0,
            TooCoarse,
            "the accumulator's cells are too wide to choose a bandwidth as small as {}; give the \
             bandwidth, or accumulate with more memory (about {} times as much)",
            Brief(h),
            // The estimate at that bandwidth will want cells finer again.
            Brief((8.0 * excess).ceil())
        );
        Ok(())
    }

    /// The summary for an estimate at `h` that allows cells `widest` wide, or lighter cells that
    /// are wider, in which case there is a note.
    pub fn fine_enough(
        &self,
        summary: Summary,
        kernel: Kernel,
        h: f64,
        widest: f64,
    ) -> Result<(Summary, Option<Note>)> {
        if self.snapshot.widest_cell() <= widest {
            return Ok((summary, None));
        }
        let memory = self.accumulator.memory();
        ensure!(
            widest > 0.0,
            TooCoarse,
            "with this kernel and tol the estimate needs every distinct value, and the \
             accumulator has joined some; raise tol, use a smooth kernel, or accumulate with more \
             memory than {memory} bytes"
        );
        let joined = widest / 2.0;
        let width = self.snapshot.equivalent_width(kernel, h, joined);
        ensure!(
            width <= widest,
            TooCoarse,
            "tol needs cells at most {} wide at a bandwidth of {}, and the accumulator's are worth \
             {}; raise tol or the bandwidth, or accumulate with more memory (about {} times as much)",
            Brief(widest),
            Brief(h),
            Brief(width),
            Brief((1.5 * width / widest).ceil())
        );
        let share = self.snapshot.share_wider_than(widest);
        let message = format!(
            "the sparsest {}% of the sample was kept in wide cells; there the density is within \
             tol of the peak, but its logarithm is rough",
            Brief(100.0 * share)
        );
        let summary = match summary.cell_width <= joined {
            true => summary,
            false => self.summarise(Resolution::Width(joined)),
        };
        Ok((summary, Some(Note::new(NoteKind::CoarseTails, share, message))))
    }
}
