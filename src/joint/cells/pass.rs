//! The one pass over a large joint sample, and at large n most of the cost of a fit.

use std::ops::Range;

use glam::DVec3;

use super::{Cell, Cells};
use crate::error::Result;
use crate::exec::{Exec, prefetch};
use crate::sample::{BLOCK, JointRows, pieces};

/// The bits of a cell's index, over all axes, by which it is first looked for: in two dimensions,
/// and in three.
const RECENT_BITS: [usize; 2] = [16, 18];

impl Cells {
    /// Bins all of the rows, unless that takes more than `most` cells.
    pub fn of_rows(self, rows: &JointRows, most: usize, exec: &Exec) -> Result<Option<Self>> {
        const NANOSECONDS: f64 = 6.0;
        const ROWS_PER_PART: usize = 1 << 20;
        /// What a million normal rows fill, in two and three dimensions.
        const USUAL_CELLS: [usize; 2] = [14_000, 57_000];
        const ROWS_PER_CHECK: usize = 1 << 14;
        // Sums depend on their order, so the rows are dealt to a number of parts that only the
        // size decides, whatever the number of threads.
        let count = if rows.len() < 1 << 24 { 2 } else { 8 };
        let mut parts = vec![(self, Ok(())); count];
        let add =
            |(): &mut (), ((cells, outcome), share): (&mut (Self, Result<()>), Range<usize>)| {
                cells.reserve(most.min(USUAL_CELLS[cells.lattice.dimensions - 2]));
                for rows_now in pieces(share, ROWS_PER_CHECK) {
                    if outcome.is_ok() && cells.cells.len() <= most {
                        *outcome = cells.add_rows(rows, rows_now);
                    }
                }
            };
        for round in pieces(0..rows.len(), count * ROWS_PER_PART) {
            exec.report(round.start as f64 / rows.len() as f64)?;
            let jobs = parts.iter_mut().zip(pieces(round.clone(), round.len().div_ceil(count)));
            exec.without_progress().share(jobs, NANOSECONDS * round.len() as f64, || (), add)?;
            for (cells, outcome) in &parts {
                outcome.clone()?;
                if cells.cells.len() > most {
                    return Ok(None);
                }
            }
        }
        let merged = parts.into_iter().map(|(cells, _)| cells).reduce(|mut all, part| {
            all.merge(&part);
            all
        });
        Ok(merged.filter(|all| all.cells.len() <= most && all.is_precise()))
    }

    fn add_rows(&mut self, rows: &JointRows, range: Range<usize>) -> Result<()> {
        let mut tally = self.tally;
        let outcome = rows.read(
            range,
            &mut tally,
            #[inline(always)]
            |columns, weights| self.add_block(columns, weights),
        );
        self.tally = tally;
        outcome
    }

    /// Adds rows that have been checked, without counting them.
    #[inline(always)]
    pub fn add_block(&mut self, columns: [&[f64]; 3], weights: &[f64]) {
        if self.recent.is_empty() {
            self.recent = vec![0; 1 << RECENT_BITS[self.lattice.dimensions - 2]];
        }
        match self.lattice.dimensions {
            2 => self.add_columns::<2, 7>(columns, weights),
            _ => self.add_columns::<3, 11>(columns, weights),
        }
    }

    #[inline(always)]
    fn add_columns<const D: usize, const TERMS: usize>(
        &mut self,
        columns: [&[f64]; 3],
        weights: &[f64],
    ) {
        /// Rows located together in vector registers.
        const LANES: usize = 64;
        /// Adding this leaves a whole number, of either sign, in the low bits.
        const WHOLE: f64 = (3_u64 << 51) as f64;
        let (bits, lattice) = (RECENT_BITS[D - 2] / D, self.lattice);
        let (mut indices, mut offsets) = ([[0.0; LANES]; 3], [[0.0; LANES]; 3]);
        for rows in pieces(0..weights.len(), LANES) {
            let ([x, y, z], mut keys) =
                ([0, 1, 2].map(|axis| &columns[axis][rows.clone()]), [0; LANES]);
            for lane in 0..rows.len().min(LANES) {
                let position = lattice.whiten_within::<D>(DVec3::new(x[lane], y[lane], z[lane]));
                for axis in 0..D {
                    // Adding 0 turns −0 into 0.
                    let index = position[axis].floor() + 0.0;
                    (indices[axis][lane], offsets[axis][lane]) = (index, position[axis] - index);
                    keys[lane] |= ((index + WHOLE).to_bits() % (1 << bits)) << (bits * axis);
                }
            }
            for column in &[x, y, z][..D] {
                prefetch(column.as_ptr().wrapping_add(BLOCK), size_of::<[f64; LANES]>());
            }
            // The cells are beyond the near caches, so all are asked for before any is used.
            let mut slots = [0; LANES];
            for (slot, &key) in slots.iter_mut().zip(&keys[..rows.len()]) {
                *slot = self.recent[key as usize] as usize;
                prefetch(self.cells.as_ptr().wrapping_add(*slot), size_of::<Cell>());
            }
            for (lane, &weight) in (0..LANES).zip(&weights[rows]) {
                let index = DVec3::new(indices[0][lane], indices[1][lane], indices[2][lane]);
                let differs = |cell: &Cell| {
                    (0..D).fold(0, |any, axis| {
                        any | cell.index[axis].to_bits() ^ index[axis].to_bits()
                    })
                };
                let cell = match self.cells.get_mut(slots[lane]) {
                    Some(cell) if differs(cell) == 0 => cell,
                    _ => {
                        let slot = self.slot(index);
                        self.recent[keys[lane] as usize] = slot as u32;
                        &mut self.cells[slot]
                    }
                };
                let (x, y, z) = (offsets[0][lane], offsets[1][lane], offsets[2][lane]);
                let terms = [1.0, weight, x, y, x * x, x * y, y * y, z, x * z, y * z, z * z];
                (0..TERMS).for_each(|term| cell.sums[term] += weight * terms[term]);
            }
        }
    }
}
