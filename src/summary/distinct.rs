//! Counting the copies of each value, which for rounded data is exact and as quick as binning.

use std::collections::BTreeMap;

use super::exact;
use crate::binning::linear::{Binned, Strays, short_jobs};
use crate::error::Result;
use crate::exec::{Exec, read_ahead};
use crate::grid::Atom;
use crate::sample::{Block, Rejects, Rows};

/// With more slots the table would leave the cache.
const MOST_SLOTS: usize = 1 << 14;

/// So sparse that a value is nearly always in the first slot tried.
const SLOTS_PER_VALUE: usize = 4;

/// Rows that share one test for being all equal, as sorted ones are.
const GROUP: usize = 32;

/// The bits of −0, which no key has.
const FREE: u64 = 1 << 63;

/// Adding 0 turns −0 into 0.
#[inline(always)]
fn key(value: f64) -> u64 {
    (value + 0.0).to_bits()
}

/// Knuth's multiplicative hash.
#[inline(always)]
fn first_slot(key: u64, shift: u32) -> usize {
    (key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> shift) as usize
}

/// A hash table from keys to counts, whose size is a power of two.
struct Counts {
    slots: Vec<(u64, u64)>,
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
    let slots = (rows.len() / 4).clamp(8 * GROUP, MOST_SLOTS).next_power_of_two();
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
    let mut atoms: Vec<Atom> = tables.iter().flat_map(Counts::atoms).collect();
    exact::order(&mut atoms, &exec.finished())?;
    // A table that gave up has too many on its own, so threads do not change the answer.
    if atoms.len() > slots / SLOTS_PER_VALUE {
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
        Self { slots: vec![(FREE, 0); slots], used: Vec::new(), rejects: Vec::new() }
    }

    fn is_overfull(&self) -> bool {
        self.used.len() > self.slots.len() / SLOTS_PER_VALUE
    }

    #[inline(always)]
    fn add_block(&mut self, &Block { first_row, values, .. }: &Block, rejects: &mut Rejects) {
        let shift = self.slots.len().leading_zeros() + 1;
        let (groups, rest) = values.as_chunks::<GROUP>();
        for (first_row, group) in (first_row..).step_by(GROUP).zip(groups) {
            if self.is_overfull() {
                return;
            }
            read_ahead(group);
            let (keys, slots) = (group.map(key), self.slots.as_mut_slice());
            let is_constant = keys[0] == keys[GROUP - 1]
                && keys.iter().fold(0, |differ, key| differ | key ^ keys[0]) == 0;
            let mut add_if_known = |key: u64, copies: u64| {
                let (held, count) = &mut slots[first_slot(key, shift)];
                (*held == key).then(|| *count += copies).is_some()
            };
            if !(is_constant && add_if_known(keys[0], GROUP as u64))
                && let Some(done) = keys.iter().position(|&key| !add_if_known(key, 1))
            {
                self.add_each(first_row + done, &group[done..], shift, rejects);
            }
        }
        if !self.is_overfull() {
            self.add_each(first_row + GROUP * groups.len(), rest, shift, rejects);
        }
    }

    #[inline(never)]
    fn add_each(&mut self, first_row: usize, values: &[f64], shift: u32, rejects: &mut Rejects) {
        for (row, &value) in (first_row..).zip(values) {
            if rejects.admit(row, value, 1.0) {
                self.search_and_add(key(value), shift);
            }
        }
    }

    fn search_and_add(&mut self, key: u64, shift: u32) {
        let mut slot = first_slot(key, shift);
        while ![FREE, key].contains(&self.slots[slot].0) {
            slot = (slot + 1) & (self.slots.len() - 1);
        }
        if self.slots[slot].0 == FREE {
            self.used.push(slot);
        }
        self.slots[slot] = (key, self.slots[slot].1 + 1);
    }

    fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.used.iter().map(|&slot| {
            let (key, count) = self.slots[slot];
            Atom { position: f64::from_bits(key), mass: count as f64, self_pairs: count as f64 }
        })
    }
}
