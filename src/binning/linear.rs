//! Linear binning: the one pass over the data, and at large n the whole cost of a fit.
//!
//! Each cell keeps its mass and the sum of its observations' fractional positions. Those are the
//! two linear weights in another basis, and they give the cell's mean.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::error::Result;
use crate::exec::{Exec, read_ahead, vectorised};
use crate::grid::{Atom, Lattice};
use crate::sample::{Block, MAX_MAGNITUDE, Rejects, Rows, pieces};

const FRACTION_BITS: u32 = 20;
const COUNT_BITS: u32 = 22;
const CELL_SHIFT: u32 = FRACTION_BITS + COUNT_BITS;
const FRACTION_UNIT: f64 = 1.0 / (1 << FRACTION_BITS) as f64;

/// The most cells that the bits above a count and a fraction can number, less some spare ones.
pub(crate) const MAX_CELLS: usize = (1 << (u64::BITS - CELL_SHIFT)) - LANES;

/// Points located together in vector registers, with one test of their range. With more, reading
/// the next ones overlaps less with adding these.
const LANES: usize = 32;

/// What a pass leaves.
#[derive(Default)]
pub(crate) struct Binned {
    /// One for each occupied cell, in order, with weights as given.
    pub atoms: Vec<Atom>,
    /// The observations outside the lattice, in the order of their rows.
    pub strays: Strays,
    /// The number of observations in the atoms.
    pub count: usize,
}

/// Observations kept one by one.
#[derive(Clone, Default)]
pub(crate) struct Strays {
    pub values: Vec<f64>,
    /// Empty for a sample without weights.
    pub weights: Vec<f64>,
    pub rejects: Rejects,
}

impl Strays {
    #[inline]
    pub fn keep(&mut self, row: usize, value: f64, weight: Option<f64>) {
        if self.rejects.admit(row, value, weight.unwrap_or(1.0)) {
            self.values.push(value);
            self.weights.extend(weight);
        }
    }

    /// Keeps the unweighted values whose bits are set in `mask`.
    #[inline(always)]
    fn keep_masked(&mut self, first_row: usize, values: &[f64; LANES], mut mask: u64) {
        /// With more, as from a second cluster, it is quicker to copy without branches.
        const FEW: u32 = 3;
        let is_usable = |all: bool, value: &f64| all & (value.abs() <= MAX_MAGNITUDE);
        if mask.count_ones() > FEW && values.iter().fold(true, is_usable) {
            let start = self.values.len();
            self.values.extend_from_slice(values);
            let (kept, mut count) = (&mut self.values[start..][..LANES], 0);
            for (lane, &value) in values.iter().enumerate() {
                kept[count % LANES] = value;
                count += (mask >> lane & 1) as usize;
            }
            return self.values.truncate(start + count);
        }
        while mask != 0 {
            let lane = mask.trailing_zeros() as usize;
            self.keep(first_row + lane, values[lane], None);
            mask &= mask - 1;
        }
    }
}

/// Turns a value into its cell and fraction.
///
/// Adding a large power of two leaves the position in the low bits of the sum, as a fixed-point
/// number. Anything outside the lattice, NaN included, comes out at or above `limit`.
#[derive(Clone, Copy)]
struct Locator {
    start: f64,
    cells_per_unit: f64,
    limit: u64,
}

impl Locator {
    fn new(Lattice { start, width, cells }: Lattice) -> Self {
        Self { start, cells_per_unit: 1.0 / width, limit: (cells as u64) << FRACTION_BITS }
    }

    #[inline(always)]
    fn locate(self, value: f64) -> u64 {
        const ZERO: f64 = (1_u64 << (52 - FRACTION_BITS)) as f64;
        ((value - self.start) * self.cells_per_unit + ZERO).to_bits().wrapping_sub(ZERO.to_bits())
    }
}

/// The rows in jobs so short that threads end a quick pass together.
pub(crate) fn short_jobs(rows: &Rows) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
    pieces(0..rows.len(), 1 << 15)
}

/// Bins every row of the sample.
pub(crate) fn bin(rows: &Rows, lattice: Lattice, exec: &Exec) -> Result<Binned> {
    let (sums, strays) = Sums::of(rows, lattice, exec)?;
    Ok(sums.binned(strays))
}

/// What a pass adds up in the cells of a lattice. Later passes over more rows can be added to it.
#[derive(Clone)]
pub(crate) struct Sums {
    pub lattice: Lattice,
    /// No more cells than this are occupied.
    rows: usize,
    cells: Cells,
}

#[derive(Clone)]
enum Cells {
    Unweighted(Tally),
    /// Each cell's mass, sum of fractions and self-pairs, and the number of observations.
    Weighted(Vec<[f64; 3]>, usize),
}

impl Sums {
    pub fn of(rows: &Rows, lattice: Lattice, exec: &Exec) -> Result<(Self, Strays)> {
        let (cells, strays) = match rows.weights {
            None => sum_unweighted(rows, lattice, exec),
            Some(_) => sum_weighted(rows, lattice, exec),
        }?;
        Ok((Self { lattice, rows: rows.len(), cells }, strays))
    }

    /// Adds sums on the same lattice. Both must be weighted, or neither.
    pub fn absorb(&mut self, other: Self) {
        self.rows += other.rows;
        match (&mut self.cells, other.cells) {
            (Cells::Unweighted(own), Cells::Unweighted(other)) => own.absorb(&other),
            (Cells::Weighted(own, count), Cells::Weighted(other, other_count)) => {
                let pairs = own.as_flattened_mut().iter_mut().zip(other.as_flattened());
                pairs.for_each(|(own, other)| *own += other);
                *count += other_count;
            }
            _ => unreachable!("weighted and unweighted sums are kept apart"),
        }
    }

    pub fn binned(&self, strays: Strays) -> Binned {
        let lattice = self.lattice;
        // With room for the strays, which join the atoms later.
        let room = lattice.cells.min(self.rows) + strays.values.len().min(MAX_CELLS);
        let mut atoms = Vec::with_capacity(room);
        let (atoms, count) = match &self.cells {
            Cells::Unweighted(tally) => vectorised(
                #[inline(always)]
                move || tally.atoms(lattice, atoms),
            ),
            Cells::Weighted(sums, count) => {
                let occupied = sums.iter().enumerate().filter(|(_, [mass, ..])| *mass > 0.0);
                atoms.extend(
                    occupied.map(|(cell, sum)| atom(lattice, cell, sum[0], sum[1], sum[2])),
                );
                (atoms, *count)
            }
        };
        Binned { atoms, strays, count }
    }
}

#[inline(always)]
fn atom(lattice: Lattice, cell: usize, mass: f64, fractions: f64, self_pairs: f64) -> Atom {
    let offset = f64::from(cell as i32) + fractions / mass * FRACTION_UNIT;
    Atom { position: lattice.start + offset * lattice.width, mass, self_pairs }
}

/// Integer sums, which come out the same in any order and so on any number of threads.
#[derive(Clone)]
struct Tally {
    /// For each cell, the wrapping sum of its points' positions above their count. The last
    /// [`LANES`] are spare.
    packed: Vec<u64>,
    /// Rows added since `packed` was last emptied.
    pending: usize,
    /// Counts and sums of fractions moved out of `packed` before they could overflow.
    totals: Vec<(u64, u64)>,
}

impl Tally {
    fn new(cells: usize) -> Self {
        Self { packed: vec![0; cells + LANES], pending: 0, totals: vec![] }
    }

    #[inline(always)]
    fn add(&mut self, locator: Locator, block: &Block, strays: &mut Strays) {
        let increment = |position: u64| position << COUNT_BITS | 1;
        let packed = self.packed.as_mut_slice();
        let mut add = |in_cell_of: u64, amount: u64| {
            let cell = &mut packed[(in_cell_of >> CELL_SHIFT) as usize];
            *cell = cell.wrapping_add(amount);
        };
        let (groups, rest) = block.values.as_chunks::<LANES>();
        for (index, values) in groups.iter().enumerate() {
            read_ahead(values);
            let (mut increments, mut signs) = ([0; LANES], 0);
            for (lane, slot) in increments.iter_mut().enumerate() {
                let position = locator.locate(values[lane]);
                signs |= position | (locator.limit - 1).wrapping_sub(position);
                *slot = increment(position);
            }
            if signs >> 63 != 0 {
                // Each goes to a spare cell of its own, since additions to one would have to wait.
                let mut outside = 0;
                for (lane, slot) in increments.iter_mut().enumerate() {
                    let is_outside = locator.locate(values[lane]) >= locator.limit;
                    let spare = (locator.limit << COUNT_BITS) + ((lane as u64) << CELL_SHIFT);
                    *slot = if is_outside { spare } else { *slot };
                    outside |= u64::from(is_outside) << lane;
                }
                strays.keep_masked(block.first_row + index * LANES, values, outside);
            }
            match in_two_cells(&increments) {
                Some([first, last]) => {
                    add(increments[0], first);
                    add(increments[LANES - 1], last);
                }
                None => increments.iter().for_each(|&increment| add(increment, increment)),
            }
        }
        for (row, &value) in (block.first_row + groups.len() * LANES..).zip(rest) {
            match locator.locate(value) {
                position if position < locator.limit => {
                    add(increment(position), increment(position))
                }
                _ => strays.keep(row, value, None),
            }
        }
    }

    /// Appends an atom for each occupied cell, and counts their observations.
    #[inline(always)]
    fn atoms(&self, lattice: Lattice, mut atoms: Vec<Atom>) -> (Vec<Atom>, usize) {
        // In sparse tails a branch for each cell would be a toss of a coin.
        #[inline(always)]
        fn mask<T>(cells: &[T], is_occupied: impl Fn(&T) -> bool) -> u64 {
            let bit = |(index, cell)| u64::from(is_occupied(cell)) << index;
            cells[..cells.len().min(64)].iter().enumerate().fold(0, |mask, each| mask | bit(each))
        }
        let (packed, mut count) = (&self.packed[..lattice.cells], 0);
        for start in (0..packed.len()).step_by(64) {
            let mut occupied = mask(&packed[start..], |&packed| packed != 0);
            if let Some(totals) = self.totals.get(start..) {
                occupied |= mask(totals, |&(count, _)| count != 0);
            }
            while occupied != 0 {
                let cell = start + occupied.trailing_zeros() as usize;
                let (copies, fractions) = self.cell(cell);
                let mass = copies as i64 as f64;
                atoms.push(atom(lattice, cell, mass, fractions as i64 as f64, mass));
                count += copies as usize;
                occupied &= occupied - 1;
            }
        }
        (atoms, count)
    }

    /// The count and the sum of fractions of one cell.
    #[inline(always)]
    fn cell(&self, cell: usize) -> (u64, u64) {
        let packed = self.packed[cell];
        let count = packed & ((1 << COUNT_BITS) - 1);
        let fractions = packed.wrapping_sub((count * cell as u64) << CELL_SHIFT) >> COUNT_BITS;
        let earlier = self.totals.get(cell).unwrap_or(&(0, 0));
        (earlier.0 + count, earlier.1 + fractions)
    }

    /// Empties `packed` if this many more rows could overflow it.
    fn make_room_for(&mut self, rows: usize) {
        self.pending += rows;
        if self.pending >= 1 << COUNT_BITS {
            self.totals.resize(self.packed.len(), (0, 0));
            for cell in 0..self.packed.len() {
                self.totals[cell] = self.cell(cell);
            }
            self.packed.fill(0);
            self.pending = rows;
        }
    }

    fn absorb(&mut self, other: &Self) {
        self.make_room_for(other.pending);
        for (own, other) in self.packed.iter_mut().zip(&other.packed) {
            *own = own.wrapping_add(*other);
        }
        self.totals.resize(self.totals.len().max(other.totals.len()), (0, 0));
        for (own, other) in self.totals.iter_mut().zip(&other.totals) {
            *own = (own.0 + other.0, own.1 + other.1);
        }
    }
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

fn sum_unweighted(rows: &Rows, lattice: Lattice, exec: &Exec) -> Result<(Cells, Strays)> {
    let locator = Locator::new(lattice);
    // Each thread keeps the strays of each job under its first row.
    let work = |(tally, by_job): &mut (Tally, Vec<_>), job: Range<usize>| {
        let (first_row, mut strays) = (job.start, Strays::default());
        tally.make_room_for(job.len());
        rows.for_each_block(
            job,
            #[inline(always)]
            |block: Block| tally.add(locator, &block, &mut strays),
        );
        by_job.push((first_row, strays));
    };
    let start = || (Tally::new(lattice.cells), Vec::new());
    let (tallies, by_job): (Vec<_>, Vec<_>) =
        exec.share(short_jobs(rows), rows.len() as f64, start, work)?.into_iter().unzip();
    let mut tallies = tallies.into_iter();
    let mut tally = tallies.next().expect("the calling thread has one");
    tallies.for_each(|other| tally.absorb(&other));

    let by_row: BTreeMap<usize, Strays> = by_job.into_iter().flatten().collect();
    let mut all = Strays::default();
    all.values.reserve_exact(by_row.values().map(|job| job.values.len()).sum());
    for strays in by_row.into_values() {
        all.values.extend(strays.values);
        all.rejects.append(strays.rejects);
    }
    Ok((Cells::Unweighted(tally), all))
}

/// Floating-point sums depend on their order, so this runs on one thread.
fn sum_weighted(rows: &Rows, lattice: Lattice, exec: &Exec) -> Result<(Cells, Strays)> {
    let locator = Locator::new(lattice);
    let mut sums = vec![[0.0; 3]; lattice.cells];
    let (mut strays, mut count) = (Strays::default(), 0);
    for job in rows.jobs() {
        exec.report(job.start as f64 / rows.len() as f64)?;
        rows.for_each_block(job, |block| {
            count += add_weighted(&mut sums, locator, &block, &mut strays);
        });
    }
    Ok((Cells::Weighted(sums, count), strays))
}

/// Returns the number of observations that fell in the cells.
fn add_weighted(
    sums: &mut [[f64; 3]],
    locator: Locator,
    block: &Block,
    strays: &mut Strays,
) -> usize {
    let (&Block { first_row, values, weights }, mut count) = (block, 0);
    for (row, (value, &weight)) in (first_row..).zip(values.iter().zip(weights)) {
        read_ahead(std::slice::from_ref(value));
        let position = locator.locate(*value);
        match sums.get_mut((position >> FRACTION_BITS) as usize) {
            Some([mass, fractions, self_pairs]) => {
                *mass += weight;
                *fractions += weight * f64::from(position as u32 % (1 << FRACTION_BITS));
                *self_pairs += weight * weight;
                count += usize::from(weight > 0.0);
            }
            None => strays.keep(row, *value, Some(weight)),
        }
    }
    count
}
