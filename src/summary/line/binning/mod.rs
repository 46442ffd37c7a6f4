//! Linear binning: the one pass over the data, and at large n the whole cost of a fit.
//!
//! Each cell keeps its mass and the sum of its observations' fractional positions. Those are the
//! two linear weights in another basis, and they give the cell's mean.

mod graded;
mod strays;
mod tally;
mod weighted;

use std::collections::BTreeMap;
use std::hint::black_box;
use std::ops::Range;

pub(crate) use graded::{GradedCells, Grading};
pub(crate) use strays::Strays;
pub(crate) use tally::MAX_CELLS;
use tally::Tally;
use weighted::Weighted;

use crate::base::error::Result;
use crate::base::exec::{Exec, vectorised};
use crate::base::grid::{Atom, Lattice, WHOLE};
use crate::sample::{Block, ROWS_PER_JOB, Rows, pieces};

const FRACTION_BITS: u32 = 20;
const FRACTION_UNIT: f64 = 1.0 / (1 << FRACTION_BITS) as f64;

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

/// Where the cells of a pass lie.
pub(crate) trait Layout: Copy + Sync {
    fn cells(&self) -> usize;

    /// Turns a value into its cell and its fraction of that, as one fixed-point number. Anything
    /// outside the cells, NaN included, comes out beyond the last.
    fn locator(&self) -> impl Fn(f64) -> u64 + Copy + Sync + use<Self>;

    /// The value that is this many cells from the start of the first.
    fn value(&self, cells: f64) -> f64;
}

impl Layout for Lattice {
    #[inline(always)]
    fn cells(&self) -> usize {
        self.cells
    }

    /// Adding a large power of two leaves the position in the low bits of the sum.
    #[inline(always)]
    fn locator(&self) -> impl Fn(f64) -> u64 + Copy + Sync + use<> {
        const ZERO: f64 = WHOLE * FRACTION_UNIT;
        let (start, cells_per_unit) = (self.start, 1.0 / self.width);
        #[inline(always)]
        move |value| {
            ((value - start) * cells_per_unit + ZERO).to_bits().wrapping_sub(ZERO.to_bits())
        }
    }

    #[inline(always)]
    fn value(&self, cells: f64) -> f64 {
        self.start + cells * self.width
    }
}

/// The rows in jobs so short that threads end a quick pass together.
pub(crate) fn short_jobs(rows: &Rows) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
    pieces(0..rows.len(), 1 << 15)
}

/// Bins every row of the sample.
pub(crate) fn bin(rows: &Rows, lattice: impl Layout, exec: &Exec) -> Result<Binned> {
    let (sums, strays) = Sums::of(rows, lattice, exec)?;
    Ok(sums.binned(strays))
}

/// What a pass adds up in the cells of a lattice. Later passes over more rows can be added to it.
#[derive(Clone)]
pub(crate) struct Sums<L = Lattice> {
    pub lattice: L,
    /// No more cells than this are occupied.
    rows: usize,
    cells: Cells,
}

#[derive(Clone)]
enum Cells {
    Unweighted(Tally),
    Weighted(Weighted),
}

impl<L: Layout> Sums<L> {
    pub fn of(rows: &Rows, lattice: L, exec: &Exec) -> Result<(Self, Strays)> {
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
            (Cells::Weighted(own), Cells::Weighted(other)) => own.absorb(&other),
            _ => unreachable!("weighted and unweighted sums are kept apart"),
        }
    }

    pub fn binned(&self, strays: Strays) -> Binned {
        let lattice = self.lattice;
        // With room for the strays, which join the atoms later.
        let room = lattice.cells().min(self.rows) + strays.values.len().min(MAX_CELLS);
        let atoms = Vec::with_capacity(room);
        let (atoms, count) = match &self.cells {
            Cells::Unweighted(tally) => vectorised(
                #[inline(always)]
                move || tally.atoms(lattice, atoms),
            ),
            Cells::Weighted(sums) => sums.atoms(lattice, atoms),
        };
        Binned { atoms, strays, count }
    }
}

/// Calls `locate` for each of this many `groups` of rows, and `add` on what it left for the one
/// before. Additions then need not wait for the long calculation of their own cells.
#[inline(always)]
fn one_behind<Located: Copy>(
    groups: usize,
    blank: Located,
    mut locate: impl FnMut(usize, &mut Located),
    mut add: impl FnMut(&Located),
) {
    let mut both = [blank; 2];
    for group in 0..=groups {
        if group < groups {
            locate(group, &mut both[group % 2]);
        }
        if group > 0 {
            // Reading single values from memory is quicker than taking them out of vector registers.
            add(black_box(&both[1 - group % 2]));
        }
    }
}

#[inline(always)]
fn atom(lattice: impl Layout, cell: usize, mass: f64, fractions: f64, self_pairs: f64) -> Atom {
    let offset = f64::from(cell as i32) + fractions / mass * FRACTION_UNIT;
    Atom { position: lattice.value(offset), mass, self_pairs }
}

fn sum_unweighted(rows: &Rows, lattice: impl Layout, exec: &Exec) -> Result<(Cells, Strays)> {
    let locator = lattice.locator();
    // Each thread keeps the strays of each job under its first row.
    let work = |(tally, by_job): &mut (Tally, Vec<_>), job: Range<usize>| {
        let (first_row, mut strays) = (job.start, Strays::default());
        rows.for_each_block(
            job.clone(),
            #[inline(always)]
            |block: Block| tally.add(locator, &block, &mut strays),
        );
        tally.make_room_after(job.len());
        by_job.push((first_row, strays));
    };
    let start = || (Tally::new(lattice.cells()), Vec::new());
    let (tallies, by_job): (Vec<_>, Vec<_>) =
        exec.share(short_jobs(rows), rows.len() as f64, start, work)?.into_iter().unzip();
    let mut tallies = tallies.into_iter();
    let mut tally = tallies.next().expect("the calling thread has one");
    tallies.for_each(|other| tally.absorb(&other));

    let by_row: BTreeMap<usize, Strays> = by_job.into_iter().flatten().collect();
    let mut all = Strays::default();
    all.values.reserve_exact(by_row.values().map(|job| job.values.len()).sum());
    by_row.into_values().for_each(|strays| all.append(strays));
    Ok((Cells::Unweighted(tally), all))
}

/// Floating-point sums depend on their order, so jobs are dealt in turn to the same few sets of
/// cells on any number of threads.
fn sum_weighted(rows: &Rows, lattice: impl Layout, exec: &Exec) -> Result<(Cells, Strays)> {
    /// Fewer rows to a cell do not repay adding up another set.
    const ROWS_PER_CELL: usize = 16;
    const MOST_SETS: usize = 8;
    const NANOSECONDS: f64 = 1.5;
    let (locator, cells, mut exec) = (lattice.locator(), lattice.cells(), *exec);
    let useful = rows.len() / (ROWS_PER_CELL * cells).max(ROWS_PER_JOB);
    let mut sets = vec![None; 1 << useful.clamp(1, MOST_SETS).ilog2()];
    let mut strays = Strays::default();
    for round in pieces(0..rows.len(), 2 * ROWS_PER_JOB * sets.len()) {
        let add = |(job, set): (Range<usize>, &mut Option<Weighted>)| {
            let (set, mut strays) =
                (set.get_or_insert_with(|| Weighted::new(cells)), Strays::default());
            rows.for_each_block(
                job,
                #[inline(always)]
                |block| set.add(locator, &block, &mut strays),
            );
            strays
        };
        let exec = exec.step(round.len() as f64 / (rows.len() - round.start) as f64);
        let jobs = pieces(round.clone(), round.len().div_ceil(sets.len())).zip(&mut sets);
        let of_jobs = exec.map(jobs, NANOSECONDS * round.len() as f64, add)?;
        of_jobs.into_iter().for_each(|later| strays.append(later));
    }
    let mut sets = sets.into_iter().flatten();
    let mut sums = sets.next().unwrap_or_else(|| Weighted::new(cells));
    sets.for_each(|other| sums.absorb(&other));
    Ok((Cells::Weighted(sums), strays))
}
