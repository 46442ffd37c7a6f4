//! Counting the copies of each value, which for rounded data is exact and as quick as binning.

use super::exact;
use crate::base::error::Result;
use crate::base::exec::{Exec, read_ahead};
use crate::base::grid::Atom;
use crate::sample::{BLOCK, Block, Rejects, Rows};
use crate::summary::line::binning::{Binned, Strays, short_jobs};

/// With more slots the table would leave the cache.
const MOST_SLOTS: usize = 1 << 14;

/// So sparse that a value is nearly always in the first slot tried.
const SLOTS_PER_VALUE: usize = 4;

/// Rows that share one test for being all equal, as sorted ones are.
const GROUP: usize = 8;

/// Knuth's multiplicative hash.
#[inline(always)]
pub(super) fn first_slot(value: f64, slots: usize) -> usize {
    (value.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (slots.leading_zeros() + 1)) as usize
}

/// A hash table from the bits of a value to its count, whose size is a power of two.
struct Counts {
    /// A free slot has a key that belongs elsewhere, so that one comparison finds a known value.
    keys: Vec<u64>,
    counts: Vec<u64>,
    /// The sums of the weights and of their squares. Empty for rows without weights.
    weights: Vec<[f64; 2]>,
    /// The slots in use.
    used: Vec<usize>,
    rejects: Rejects,
}

/// One atom for each distinct value, or `None` if there are too many, or the rows have weights.
pub(super) fn count(rows: &Rows, exec: &Exec) -> Result<Option<Binned>> {
    if rows.weights.is_some() { Ok(None) } else { count_with_weights(rows, exec) }
}

/// The same for any rows.
pub(super) fn count_with_weights(rows: &Rows, exec: &Exec) -> Result<Option<Binned>> {
    // Sums of weights depend on their order, so threads must not share them.
    let has_weights = rows.weights.is_some();
    let exec = &if has_weights { exec.threads(1) } else { *exec };
    // A table that is not yet overfull has room for a whole block more.
    let slots = (rows.len() / 4).clamp(2 * BLOCK, MOST_SLOTS).next_power_of_two();
    let work = |counts: &mut Counts, job: std::ops::Range<usize>| {
        if !counts.is_overfull() {
            rows.for_each_block(
                job,
                #[inline(always)]
                |block| counts.add_block(&block),
            );
        }
    };
    let tables =
        exec.share(short_jobs(rows), rows.len() as f64, || Counts::new(slots, has_weights), work)?;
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
    tables.iter().for_each(|table| strays.rejects.append(table.rejects));
    let count = tables
        .iter()
        .flat_map(|table| table.used.iter().map(|&slot| table.counts[slot] as usize))
        .sum();
    Ok(Some(Binned { atoms, strays, count }))
}

impl Counts {
    fn new(slots: usize, has_weights: bool) -> Self {
        let mut keys = vec![0; slots];
        keys[0] = 1;
        let weights = vec![[0.0; 2]; if has_weights { slots } else { 0 }];
        Self {
            keys,
            counts: vec![0; slots],
            weights,
            used: Vec::new(),
            rejects: Rejects::default(),
        }
    }

    fn is_overfull(&self) -> bool {
        self.used.len() > self.keys.len() / SLOTS_PER_VALUE
    }

    #[inline(always)]
    fn add_block(&mut self, &Block { first_row, values, weights }: &Block) {
        if self.is_overfull() {
            return;
        }
        if !self.weights.is_empty() {
            return self.add_each(first_row, values, weights);
        }
        let (groups, rest) = values.as_chunks::<GROUP>();
        for (first_row, group) in (first_row..).step_by(GROUP).zip(groups) {
            read_ahead(group);
            let done = add_known(&self.keys, &mut self.counts, group);
            if done < GROUP {
                self.add_each(first_row + done, &group[done..], weights);
            }
        }
        self.add_each(first_row + GROUP * groups.len(), rest, weights);
    }

    #[cold]
    #[inline(never)]
    fn add_each(&mut self, first_row: usize, values: &[f64], weights: &[f64]) {
        let Self { keys, counts, weights: sums, used, rejects } = self;
        for ((row, &value), &weight) in (first_row..).zip(values).zip(weights) {
            if rejects.admit(row, value, weight) {
                let mut slot = first_slot(value, keys.len());
                while counts[slot] > 0 && keys[slot] != value.to_bits() {
                    slot = (slot + 1) & (keys.len() - 1);
                }
                used.extend((counts[slot] == 0).then_some(slot));
                (keys[slot], counts[slot]) = (value.to_bits(), counts[slot] + 1);
                if let Some([sum, squares]) = sums.get_mut(slot) {
                    (*sum, *squares) = (*sum + weight, *squares + weight * weight);
                }
            }
        }
    }

    /// Adding 0 turns −0 into 0.
    fn atoms(&self) -> impl Iterator<Item = Atom> {
        self.used.iter().map(|&slot| {
            let unweighted = [self.counts[slot] as f64; 2];
            let [mass, self_pairs] = self.weights.get(slot).copied().unwrap_or(unweighted);
            Atom { position: f64::from_bits(self.keys[slot]) + 0.0, mass, self_pairs }
        })
    }
}

/// Counts values up to one that is not in its first slot, and returns how many those were.
#[inline(always)]
fn add_known(keys: &[u64], counts: &mut [u64], group: &[f64; GROUP]) -> usize {
    let counts = &mut counts[..keys.len()];
    let is_constant = group[0] == group[GROUP - 1] && group.iter().all(|&value| value == group[0]);
    let mut add = |value: f64, copies: u64| {
        let slot = first_slot(value, keys.len());
        (keys[slot] == value.to_bits()).then(|| counts[slot] += copies).is_some()
    };
    if is_constant {
        return if add(group[0], GROUP as u64) { GROUP } else { 0 };
    }
    for (lane, &value) in group.iter().enumerate() {
        if !add(value, 1) {
            return lane;
        }
    }
    GROUP
}
