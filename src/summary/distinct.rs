//! Counting the copies of each value, which for rounded data is exact and as quick as binning.

use std::collections::BTreeMap;

use super::exact;
use crate::binning::linear::{Binned, Strays, short_jobs};
use crate::error::Result;
use crate::exec::{Exec, read_ahead};
use crate::grid::Atom;
use crate::sample::{BLOCK, Block, MAX_MAGNITUDE, Rejects, Rows};

/// With more slots the table would leave the cache.
const MOST_SLOTS: usize = 1 << 14;

/// So sparse that a value is nearly always in the first slot tried.
const SLOTS_PER_VALUE: usize = 4;

/// Rows that share one test for being all equal, as sorted ones are.
const GROUP: usize = 8;

/// Knuth's multiplicative hash.
#[inline(always)]
fn first_slot(key: u64, shift: u32) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift) as usize
}

/// A hash table from the bits of a value to its count, whose size is a power of two.
struct Counts {
    /// A free slot has a key that belongs elsewhere, so that one comparison finds a known value.
    keys: Vec<u64>,
    counts: Vec<u64>,
    /// The slots in use.
    used: Vec<usize>,
    /// The rows of each job that could not be used, under its first row.
    rejects: Vec<(usize, Rejects)>,
}

/// One atom for each distinct value, or `None` if there are too many, or the rows have weights.
pub(super) fn count(rows: &Rows, exec: &Exec) -> Result<Option<Binned>> {
    if rows.weights.is_some() {
        return Ok(None);
    }
    // A table that is not yet overfull has room for a whole block more.
    let slots = (rows.len() / 4).clamp(2 * BLOCK, MOST_SLOTS).next_power_of_two();
    let work = |counts: &mut Counts, job: std::ops::Range<usize>| {
        let (first_row, mut rejects) = (job.start, Rejects::default());
        if !counts.is_overfull() {
            rows.for_each_block(
                job,
                #[inline(always)]
                |block| counts.add_block(&block, &mut rejects),
            );
        }
        counts.rejects.push((first_row, rejects));
    };
    let tables = exec.share(short_jobs(rows), rows.len() as f64, || Counts::new(slots), work)?;
    if tables.iter().any(Counts::is_overfull) {
        return Ok(None);
    }
    let mut atoms: Vec<Atom> = tables.iter().flat_map(Counts::atoms).collect();
    exact::order(&mut atoms, &exec.finished())?;
    // One table would have given up, or all but, and threads must not change the answer.
    if atoms.len() >= slots / SLOTS_PER_VALUE {
        return Ok(None);
    }
    let mut strays = Strays::default();
    let by_row: BTreeMap<_, _> = tables.into_iter().flat_map(|table| table.rejects).collect();
    by_row.into_values().for_each(|rejects| strays.rejects.append(rejects));
    let count = atoms.iter().map(|atom| atom.mass as usize).sum();
    Ok(Some(Binned { atoms, strays, count }))
}

impl Counts {
    fn new(slots: usize) -> Self {
        let mut keys = vec![0; slots];
        keys[0] = 1;
        Self { keys, counts: vec![0; slots], used: Vec::new(), rejects: Vec::new() }
    }

    fn is_overfull(&self) -> bool {
        self.used.len() > self.keys.len() / SLOTS_PER_VALUE
    }

    #[inline(always)]
    fn add_block(&mut self, &Block { first_row, values, .. }: &Block, rejects: &mut Rejects) {
        if self.is_overfull() {
            return;
        }
        let Self { keys, counts, used, .. } = self;
        let mut table = Table { counts: &mut counts[..keys.len()], keys, used, rejects };
        let (groups, rest) = values.as_chunks::<GROUP>();
        for (first_row, group) in (first_row..).step_by(GROUP).zip(groups) {
            read_ahead(group);
            if group[0] == group[GROUP - 1]
                && group.iter().all(|&value| value == group[0])
                && group[0].abs() <= MAX_MAGNITUDE
            {
                table.add(first_row, group[0], GROUP as u64);
            } else {
                for (lane, &value) in group.iter().enumerate() {
                    table.add(first_row + lane, value, 1);
                }
            }
        }
        for (row, &value) in (first_row + GROUP * groups.len()..).zip(rest) {
            table.add(row, value, 1);
        }
    }

    /// Adding 0 turns −0 into 0.
    fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.used.iter().map(|&slot| {
            let (position, mass) =
                (f64::from_bits(self.keys[slot]) + 0.0, self.counts[slot] as f64);
            Atom { position, mass, self_pairs: mass }
        })
    }
}

/// [`Counts`] as slices, which stay in registers while a block is added.
struct Table<'a> {
    keys: &'a mut [u64],
    counts: &'a mut [u64],
    used: &'a mut Vec<usize>,
    rejects: &'a mut Rejects,
}

impl Table<'_> {
    #[inline(always)]
    fn add(&mut self, row: usize, value: f64, copies: u64) {
        let (key, slots) = (value.to_bits(), self.keys.len());
        let mut slot = first_slot(key, slots.leading_zeros() + 1);
        if self.keys[slot] != key {
            if !self.rejects.admit(row, value, 1.0) {
                return;
            }
            slot = claim(self.keys, self.counts, self.used, slot, key);
        }
        self.counts[slot] += copies;
    }
}

/// The slot from `slot` on that holds a key, or now does.
#[cold]
fn claim(
    keys: &mut [u64],
    counts: &[u64],
    used: &mut Vec<usize>,
    mut slot: usize,
    key: u64,
) -> usize {
    while counts[slot] > 0 && keys[slot] != key {
        slot = (slot + 1) & (keys.len() - 1);
    }
    if counts[slot] == 0 {
        keys[slot] = key;
        used.push(slot);
    }
    slot
}
