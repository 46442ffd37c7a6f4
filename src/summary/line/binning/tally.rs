//! The cells of rows without weights: one integer addition for each row.

use std::collections::BTreeMap;

use super::{FRACTION_BITS, Layout, Strays, atom, one_behind};
use crate::base::exec::read_ahead;
use crate::base::grid::{Atom, WHOLE};
use crate::sample::Block;

const COUNT_BITS: u32 = 22;
const CELL_SHIFT: u32 = FRACTION_BITS + COUNT_BITS;

/// The most cells that the bits above a count and a fraction can number, less some spare ones.
pub(crate) const MAX_CELLS: usize = (1 << (u64::BITS - CELL_SHIFT)) - LANES;

/// Points located together in vector registers, with one test of their range.
pub(super) const LANES: usize = 32;

/// Integer sums, which come out the same in any order and so on any number of threads.
#[derive(Clone)]
pub(super) struct Tally {
    /// For each cell, the wrapping sum of its points' positions above their count. The last
    /// [`LANES`] are spare.
    packed: Vec<u64>,
    /// No cell of `packed` counts more than this.
    fullest: usize,
    /// Counts and sums of fractions moved out of the few cells that could have overflowed.
    spilled: BTreeMap<usize, (u64, u64)>,
}

impl Tally {
    pub fn new(cells: usize) -> Self {
        Self { packed: vec![0; cells + LANES], fullest: 0, spilled: BTreeMap::new() }
    }

    #[inline(always)]
    pub fn add(&mut self, locate: impl Fn(f64) -> u64, block: &Block, strays: &mut Strays) {
        let limit = ((self.packed.len() - LANES) as u64) << FRACTION_BITS;
        let increment = |position: u64| position << COUNT_BITS | 1;
        let packed = self.packed.as_mut_slice();
        let mut add = |in_cell_of: u64, amount: u64| {
            let cell = &mut packed[(in_cell_of >> CELL_SHIFT) as usize];
            *cell = cell.wrapping_add(amount);
        };
        let (groups, rest) = block.values.as_chunks::<LANES>();
        one_behind(
            groups.len(),
            [0; LANES],
            #[inline(always)]
            |index, increments| {
                let (values, mut signs) = (&groups[index], 0);
                read_ahead(values);
                for (lane, slot) in increments.iter_mut().enumerate() {
                    let position = locate(values[lane]);
                    signs |= position | (limit - 1).wrapping_sub(position);
                    *slot = increment(position);
                }
                if signs >> 63 != 0 {
                    // Each goes to a spare cell of its own, since additions to one would have to wait.
                    let mut outside = 0;
                    for (lane, slot) in increments.iter_mut().enumerate() {
                        let is_outside = locate(values[lane]) >= limit;
                        let spare = (limit << COUNT_BITS) + ((lane as u64) << CELL_SHIFT);
                        *slot = if is_outside { spare } else { *slot };
                        outside |= u64::from(is_outside) << lane;
                    }
                    strays.keep_masked(block.first_row + index * LANES, values, outside);
                }
            },
            #[inline(always)]
            |increments| match in_two_cells(increments) {
                Some([first, last]) => {
                    add(increments[0], first);
                    add(increments[LANES - 1], last);
                }
                None => increments.iter().for_each(|&increment| add(increment, increment)),
            },
        );
        for (row, &value) in (block.first_row + groups.len() * LANES..).zip(rest) {
            match locate(value) {
                position if position < limit => add(increment(position), increment(position)),
                _ => strays.keep(row, value, None),
            }
        }
    }

    /// Appends an atom for each occupied cell, and counts their observations.
    #[inline(always)]
    pub fn atoms(&self, lattice: impl Layout, mut atoms: Vec<Atom>) -> (Vec<Atom>, usize) {
        const BATCH: usize = 256;
        let float = |whole: u64| f64::from_bits(whole | WHOLE.to_bits()) - WHOLE;
        let (mut count, mut cells, mut sums) = (0, [0; BATCH], [0; BATCH]);
        let mut batch = [Atom { position: 0.0, mass: 0.0, self_pairs: 0.0 }; BATCH];
        for (start, packed) in
            (0..).step_by(BATCH).zip(self.packed[..lattice.cells()].chunks(BATCH))
        {
            if packed.iter().fold(0, |any, packed| any | packed) == 0 {
                continue;
            }
            // In sparse tails a branch for each cell would be a toss of a coin.
            let mut occupied = 0;
            for (cell, &packed) in (start..).zip(packed) {
                (cells[occupied % BATCH], sums[occupied % BATCH]) = (cell as u32, packed);
                occupied += usize::from(packed != 0);
            }
            for index in 0..occupied.min(BATCH) {
                let (copies, fractions) = unpack(cells[index] as usize, sums[index]);
                batch[index] = atom(
                    lattice,
                    cells[index] as usize,
                    float(copies),
                    float(fractions),
                    float(copies),
                );
                count += copies;
            }
            for (&cell, earlier) in self.spilled.range(start..start + packed.len()) {
                let (copies, fractions) = unpack(cell, self.packed[cell]);
                let (mass, fractions) =
                    ((earlier.0 + copies) as f64, (earlier.1 + fractions) as f64);
                let index = cells[..occupied].partition_point(|&other| (other as usize) < cell);
                batch[index] = atom(lattice, cell, mass, fractions, mass);
                count += earlier.0;
            }
            atoms.extend_from_slice(&batch[..occupied]);
        }
        (atoms, count as usize)
    }

    /// Notes that this many rows were added, and leaves every cell under half full.
    pub fn make_room_after(&mut self, rows: usize) {
        const HALF_FULL: usize = 1 << (COUNT_BITS - 1);
        const HEAVY: usize = HALF_FULL / 4;
        self.fullest += rows;
        if self.fullest < HALF_FULL {
            return;
        }
        for (cell, packed) in self.packed.iter_mut().enumerate() {
            let (count, fractions) = unpack(cell, *packed);
            if count as usize > HEAVY {
                // One observation stays, to mark the cell as occupied.
                *packed = (cell as u64) << CELL_SHIFT | 1;
                spill(&mut self.spilled, cell, (count - 1, fractions));
            }
        }
        self.fullest = HEAVY;
    }

    pub fn absorb(&mut self, other: &Self) {
        for (own, other) in self.packed.iter_mut().zip(&other.packed) {
            *own = own.wrapping_add(*other);
        }
        other.spilled.iter().for_each(|(&cell, &sums)| spill(&mut self.spilled, cell, sums));
        self.make_room_after(other.fullest);
    }
}

/// The count and the sum of fractions of one cell.
#[inline(always)]
fn unpack(cell: usize, packed: u64) -> (u64, u64) {
    let count = packed & ((1 << COUNT_BITS) - 1);
    (count, packed.wrapping_sub((count * u64::from(cell as u32)) << CELL_SHIFT) >> COUNT_BITS)
}

fn spill(spilled: &mut BTreeMap<usize, (u64, u64)>, cell: usize, (count, fractions): (u64, u64)) {
    let sums = spilled.entry(cell).or_default();
    *sums = (sums.0 + count, sums.1 + fractions);
}

/// Additions to one cell wait for each other, so sorted data are added up first. If all of the
/// `increments` are in the first one's cell or the last one's, these are the sums for the two.
#[inline(always)]
fn in_two_cells(increments: &[u64; LANES]) -> Option<[u64; 2]> {
    let [first, last] = [increments[0], increments[LANES - 1]].map(|each| each >> CELL_SHIFT);
    if first.abs_diff(last) > 1 {
        return None;
    }
    let (mut all, mut in_first, mut is_elsewhere) = (0_u64, 0_u64, false);
    for &each in increments {
        let cell = each >> CELL_SHIFT;
        all = all.wrapping_add(each);
        in_first = in_first.wrapping_add(if cell == first { each } else { 0 });
        is_elsewhere |= (cell != first) & (cell != last);
    }
    (!is_elsewhere).then_some([in_first, all.wrapping_sub(in_first)])
}
