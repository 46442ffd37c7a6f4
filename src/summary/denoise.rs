//! Rounded values that arithmetic has left slightly unequal, such as 0.3 and 0.1 + 0.2.

use std::borrow::Cow;

use super::ties::gaps;
use super::{Summary, exact};
use crate::grid::Atom;

/// Noise is at least this many octaves smaller than the gaps between the values themselves.
const VOID_OCTAVES: i32 = 8;

/// Values this close, for their size, differ only by rounding in double precision.
const ROUNDING_ERROR: f64 = 16.0 * f64::EPSILON;

impl Summary {
    /// The summary with values that differ only by arithmetic noise made equal.
    pub fn denoised(&self) -> Cow<'_, Self> {
        let Some(noise) = self.arithmetic_noise() else {
            return Cow::Borrowed(self);
        };
        let mut summary = self.clone();
        exact::merge_closer_than(&mut summary.atoms, noise);
        Cow::Owned(summary)
    }

    /// The width of the noise, if there is any. Its sign is a void in the sizes of the gaps.
    fn arithmetic_noise(&self) -> Option<f64> {
        if self.atoms.len() > 1 && self.is_one_value(&self.atoms) {
            return Some(self.range());
        }
        // For exact atoms the test of ties is the quicker one, and for cells the search for voids.
        if self.cell_width == 0.0 && !self.is_tied() {
            return None;
        }
        let mut is_seen = [false; 1 << 11];
        gaps(&self.atoms).for_each(|gap| is_seen[(gap.abs().to_bits() >> 52) as usize] = true);
        let octaves: Vec<i32> =
            (-1023..).zip(is_seen).filter_map(|(octave, seen)| seen.then_some(octave)).collect();
        let below_voids = octaves.windows(2).filter(|pair| pair[1] - pair[0] > VOID_OCTAVES);
        // Wide enough for a whole cluster, and still far below the next gap.
        let widths = below_voids.map(|pair| libm::scalbn(1.0, pair[0] + VOID_OCTAVES / 2));
        widths.take_while(|&width| self.is_tied() && self.clusters_are_noise(width)).last()
    }

    /// Noise leaves a few values in each of many clusters. Tight clusters of real data are the
    /// reverse: few, with many values in each.
    fn clusters_are_noise(&self, width: f64) -> bool {
        const MOST_VALUES: usize = 64;
        let clusters = || self.atoms.chunk_by(|a, b| b.position - a.position <= width);
        let count = clusters().count();
        clusters().all(|cluster| self.is_one_value(cluster))
            || (clusters().filter(|cluster| cluster.len() > 1).count() >= 3
                && clusters().all(|cluster| cluster.len() <= MOST_VALUES)
                && self.atoms.len() <= count * count.max(4))
    }

    /// True of values that are equal but for rounding, or that the edge of a cell has split.
    fn is_one_value(&self, cluster: &[Atom]) -> bool {
        let (first, last) = (cluster[0].position, cluster[cluster.len() - 1].position);
        last - first <= (ROUNDING_ERROR * first.abs()).max(self.cell_width / 8.0)
    }
}
