//! The observations that a pass does not bin.

use super::tally::LANES;
use crate::sample::{MAX_MAGNITUDE, Rejects};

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

    /// Adds those of later rows.
    pub fn append(&mut self, later: Self) {
        self.values.extend(later.values);
        self.weights.extend(later.weights);
        self.rejects.append(later.rejects);
    }

    /// Keeps the unweighted values whose bits are set in `mask`.
    #[inline(always)]
    pub(super) fn keep_masked(&mut self, first_row: usize, values: &[f64; LANES], mut mask: u64) {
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
