//! A summary that stays open to more rows, in a bounded space.
//!
//! Values are kept exactly while they fit. After that the pass of the one-shot fit adds them to
//! lattices that stay open, and whatever else is kept is pruned to the budget.

mod cells;
mod plan;
mod snapshot;
mod spikes;
pub(crate) mod splits;

use std::sync::Arc;

pub(crate) use cells::Cell;
use plan::Plan;
pub(crate) use snapshot::Snapshot;

use super::{distinct, exact};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::grid::Atom;
use crate::sample::{MAX_MAGNITUDE, Rows};
use crate::summary::line::binning::{Binned, Strays, Sums};

/// The most memory in use for each cell that is kept: the cell, its copies while cells are being
/// merged, and its share of the lattices and of the rows in hand.
const BYTES_PER_CELL: usize = 224;

/// More runs than this are merged, however short they are.
const MOST_RUNS: usize = 256;

/// The rows of one pass are at most this many times the capacity, lest many of them be strays.
const LONGEST_PASS: f64 = 32.0;

/// A chunk of this many times the capacity goes mostly to the lattices, if its values do not fit.
const LONG_CHUNK: usize = 4;

/// Masses are in one unit throughout. Its clones share their large parts until one changes them.
#[derive(Clone)]
pub(crate) struct OpenSummary {
    capacity: usize,
    /// Each is in order.
    runs: Vec<Arc<Vec<Cell>>>,
    /// The least and the greatest observation.
    extremes: [f64; 2],
    is_exact: bool,
    plan: Plan,
    /// For the first few lattices of the plan.
    sums: Vec<Arc<Sums>>,
    /// What the weights in `sums` are, and the factor that takes them to the unit of mass.
    are_counts: bool,
    factor: f64,
}

/// One pass over some rows, which has not changed the summary yet.
struct Pass {
    rows: usize,
    dropped: usize,
    new_plan: Option<Plan>,
    sums: Vec<Sums>,
    singles: Vec<Atom>,
}

impl OpenSummary {
    pub fn new(memory: usize) -> Self {
        Self {
            capacity: memory / BYTES_PER_CELL,
            runs: Vec::new(),
            extremes: [f64::INFINITY, f64::NEG_INFINITY],
            is_exact: true,
            plan: Plan::default(),
            sums: Vec::new(),
            are_counts: false,
            factor: 1.0,
        }
    }

    /// The bytes that it holds and shares with no clone.
    pub fn footprint(&self) -> usize {
        let runs = self.runs.iter().filter(|run| Arc::strong_count(run) == 1);
        let sums = self.sums.iter().filter(|sums| Arc::strong_count(sums) == 1);
        runs.map(|run| size_of_val(run.as_slice()))
            .chain(sums.map(|sums| size_of::<Atom>() * sums.lattice.cells))
            .sum()
    }

    /// Fewer rows than this do not repay a pass of their own.
    pub fn shortest_pass(&self) -> usize {
        self.capacity / 2
    }

    /// Adds rows whose weights are `factor` units of mass each, and returns the number dropped. An
    /// error changes nothing. Rows with another kind of weight must wait for [`Self::close_pass`].
    pub fn add(&mut self, rows: &Rows, factor: f64, mut exec: Exec) -> Result<usize> {
        let (mut done, mut dropped) = (0, 0);
        let mut draft: Option<Self> = None;
        while done < rows.len() {
            let rest = rows.slice(done..rows.len());
            let pass =
                draft.as_ref().unwrap_or(self).read(&rest, &mut exec).map_err(|mut error| {
                    error.row = error.row.map(|row| row + done);
                    error
                })?;
            (done, dropped) = (done + pass.rows, dropped + pass.dropped);
            if done < rows.len() && draft.is_none() {
                draft = Some(self.clone());
            }
            draft.as_mut().unwrap_or(self).commit(pass, rows.has_counts, factor);
        }
        if let Some(draft) = draft {
            *self = draft;
        }
        Ok(dropped)
    }

    /// Reads as many of the first rows as the budget allows.
    fn read(&self, all: &Rows, exec: &mut Exec) -> Result<Pass> {
        let first = |capacities: f64| {
            all.slice(0..all.len().min((capacities * self.capacity as f64) as usize))
        };
        // Sorting the start of a long chunk would take many times as long as binning all of it.
        let is_long = all.len() >= LONG_CHUNK * self.capacity;
        if self.is_exact && !(is_long && has_more_values(all, self.capacity)) {
            return Self::read_exactly(all, &first(0.5), exec);
        }
        // The first lattice also has the room that the sorted values would have taken.
        let cells = if self.is_exact { self.capacity } else { self.capacity / 2 };
        let (new_plan, missed) = self.plan.review(&first(LONGEST_PASS), cells, self.extremes);
        let rows = first(LONGEST_PASS.min(0.5 / missed));
        let exec = exec.step(rows.len() as f64 / all.len() as f64);

        let (mut lattices, mut sums) = (new_plan.as_ref().unwrap_or(&self.plan).0.iter(), vec![]);
        let mut bin = |rows: &Rows, lattice, exec: &Exec| {
            Sums::of(rows, lattice, exec).map(|(binned, strays)| {
                sums.push(binned);
                strays
            })
        };
        let mut strays = match lattices.next() {
            Some(&lattice) => bin(&rows, lattice, &exec)?,
            None => exact::collect(&rows, &exec)?,
        };
        let dropped = strays.rejects.dropped(&rows)?;
        for &lattice in lattices {
            // Clearing and adding this many cells costs what keeping one stray does.
            const CELLS_PER_STRAY: usize = 128;
            if CELLS_PER_STRAY * strays.values.len() < lattice.cells {
                break;
            }
            strays = bin(&rows.like(&strays.values, &strays.weights), lattice, &exec.finished())?;
        }
        let singles = exact::atoms(strays, &exec.finished())?;
        Ok(Pass { rows: rows.len(), dropped, new_plan, sums, singles })
    }

    /// Counts the values of `all` the rows if they are few, as rounded data's are, and else sorts
    /// the `first` ones.
    fn read_exactly<'r>(all: &Rows<'r>, first: &Rows<'r>, exec: &mut Exec) -> Result<Pass> {
        let (rows, Binned { mut atoms, strays, .. }) =
            match distinct::count_with_weights(all, &exec.starting())? {
                Some(counted) => (all, counted),
                None => {
                    let strays = exact::collect(first, &exec.starting())?;
                    (first, Binned { strays, ..Binned::default() })
                }
            };
        let dropped = strays.rejects.dropped(rows)?;
        atoms.extend(exact::atoms(strays, &exec.step(rows.len() as f64 / all.len() as f64))?);
        Ok(Pass { rows: rows.len(), dropped, new_plan: None, sums: Vec::new(), singles: atoms })
    }

    fn commit(&mut self, pass: Pass, are_counts: bool, factor: f64) {
        if let Some(plan) = pass.new_plan {
            self.close_pass();
            self.plan = plan;
        }
        (self.are_counts, self.factor) = (are_counts, factor);
        let is_first = self.is_exact && !pass.sums.is_empty();
        for (index, sums) in pass.sums.into_iter().enumerate() {
            match self.sums.get_mut(index) {
                Some(own) => Arc::make_mut(own).absorb(sums),
                None => self.sums.push(Arc::new(sums)),
            }
        }
        if let (Some(first), Some(last)) = (pass.singles.first(), pass.singles.last()) {
            self.reach([first.position, last.position]);
            self.keep(self.cells_of(pass.singles, 0.0));
        }
        if is_first {
            self.is_exact = false;
            self.close_pass();
            self.plan = Plan::default();
        }
    }

    /// Turns the sums on the open lattices into cells.
    pub fn close_pass(&mut self) {
        for sums in std::mem::take(&mut self.sums) {
            let (atoms, width) = (sums.binned(Strays::default()).atoms, sums.lattice.width);
            drop(sums);
            self.keep(self.cells_of(atoms, width));
        }
    }

    fn cells_of(&self, atoms: Vec<Atom>, width: f64) -> Vec<Cell> {
        let cell = |mut atom: Atom| {
            if self.are_counts {
                atom.self_pairs = atom.mass;
            }
            atom.scale(self.factor);
            Cell::around(atom, width)
        };
        atoms.into_iter().map(cell).collect()
    }

    fn reach(&mut self, [least, greatest]: [f64; 2]) {
        self.extremes = [self.extremes[0].min(least), self.extremes[1].max(greatest)];
    }

    fn keep(&mut self, run: Vec<Cell>) {
        self.runs.push(Arc::new(run));
        let kept: usize = self.runs.iter().map(|run| run.len()).sum();
        if 2 * kept > 3 * self.capacity || self.runs.len() > MOST_RUNS {
            let cells = self.take_cells();
            self.runs.push(Arc::new(cells));
        }
    }

    /// Merges the runs, within the capacity.
    fn take_cells(&mut self) -> Vec<Cell> {
        let mut cells = Vec::with_capacity(self.runs.iter().map(|run| run.len()).sum());
        self.runs.drain(..).for_each(|run| cells.extend_from_slice(&run));
        cells::sort(&mut cells);
        self.is_exact &= cells.len() <= self.capacity;
        cells::prune(&mut cells, self.capacity, self.extremes);
        cells.shrink_to_fit();
        cells
    }

    /// Multiplies every mass by `factor`.
    pub fn rescale(&mut self, factor: f64) {
        self.close_pass();
        for run in &mut self.runs {
            Arc::make_mut(run).iter_mut().for_each(|cell| cell.atom.scale(factor));
        }
    }

    /// Takes in another summary, whose masses are `factor` units each.
    pub fn merge(&mut self, Snapshot { mut cells, extremes }: Snapshot, factor: f64) {
        cells.iter_mut().for_each(|cell| cell.atom.scale(factor));
        self.is_exact &= cells.iter().all(|cell| cell.width == 0.0);
        self.reach(extremes);
        self.keep(cells);
    }

    pub fn close(mut self) -> Snapshot {
        self.close_pass();
        Snapshot { cells: self.take_cells(), extremes: self.extremes }
    }
}

/// Whether the first rows prove that there are over `count` distinct values, by having as many
/// distinct hashes.
fn has_more_values(rows: &Rows, count: usize) -> bool {
    let bits = (8 * count).next_power_of_two();
    let mut seen = vec![0_u64; bits / 64];
    rows.for_each_block(0..rows.len().min(3 * count / 2), |block| {
        for (&value, &weight) in block.values.iter().zip(block.weights) {
            let bit = distinct::first_slot(value + 0.0, bits);
            seen[bit / 64] |= u64::from(weight > 0.0 && value.abs() <= MAX_MAGNITUDE) << (bit % 64);
        }
    });
    seen.iter().map(|word| word.count_ones() as usize).sum::<usize>() > count
}
