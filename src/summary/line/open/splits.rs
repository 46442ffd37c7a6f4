//! The binary tree of cells whose widths are powers of two, and how it is kept to a budget.
//!
//! Put in order, each two neighbouring cells are held apart by one split in that tree. A budget is
//! a choice of the splits to keep.

use crate::base::grid::power_of_two_below;

/// The lower edge of the cell of this width that holds `x`: `x` itself for width 0.
#[inline]
pub(crate) fn cell_start(x: f64, width: f64) -> f64 {
    let index = (x / width).floor();
    let start = if index.is_finite() { index * width } else { x };
    // The quotient of a tiny negative x rounds to 0, and adding 0 turns −0 into 0.
    if start > x { start - width } else { start + 0.0 }
}

/// The width of the narrowest cell that holds both values: 0 if they are equal.
#[inline]
pub(crate) fn common_width(a: f64, b: f64) -> f64 {
    if (a < 0.0) != (b < 0.0) {
        return f64::INFINITY;
    }
    // A cell holds its lower edge, which below 0 is the one further from the origin.
    let [a, b] = [a, b].map(|x| x.abs().to_bits() - u64::from(x < 0.0));
    let octave = power_of_two_below(f64::from_bits(a.max(b)));
    match u64::BITS - (a ^ b).leading_zeros() {
        0 => 0.0,
        bits => (octave * (f64::EPSILON * (1_u64 << bits.min(53)) as f64)).max(f64::MIN_POSITIVE),
    }
}

/// Keeps at most `room` splits, by making them infinite, and returns the greatest cost and size
/// of a cell whose split is not kept. A split is given as any measure of the size of the cell that it
/// divides, and that cell costs its mass times the `price` of its size.
///
/// Most splits are kept by cost, so outliers and tails cannot take the bulk's resolution. The rest
/// are kept by size alone, which leaves light tails with cells as fine as those of the bulk.
pub(crate) fn keep(
    splits: &mut [f64],
    masses: impl Iterator<Item = f64>,
    price: impl Fn(f64) -> f64,
    room: usize,
) -> (f64, f64) {
    let costs = costs(splits, masses, price);
    let dearest = threshold(costs.clone(), 2 * room / 3);
    for (split, _) in splits.iter_mut().zip(costs).filter(|(_, cost)| *cost > dearest) {
        *split = f64::INFINITY;
    }
    let largest = threshold(splits.to_vec(), room);
    splits.iter_mut().filter(|split| **split > largest).for_each(|split| *split = f64::INFINITY);
    (dearest, largest)
}

fn costs(
    splits: &[f64],
    masses: impl Iterator<Item = f64>,
    price: impl Fn(f64) -> f64,
) -> Vec<f64> {
    let mut costs = vec![f64::INFINITY; splits.len()];
    // The splits whose cell has not ended yet, largest first, and the mass before each cell.
    let mut open: Vec<(usize, f64)> = Vec::new();
    let mut below = 0.0;
    for (index, mass) in masses.enumerate() {
        let size = splits.get(index).copied().unwrap_or(f64::INFINITY);
        let mut before = below;
        below += mass;
        while let Some((split, start)) = open.pop_if(|(split, _)| splits[*split] < size) {
            (costs[split], before) = ((below - start) * price(splits[split]), start);
        }
        if size < f64::INFINITY {
            let sibling = open.last().filter(|(split, _)| splits[*split] == size);
            open.push((index, sibling.map_or(before, |&(_, start)| start)));
        }
    }
    costs
}

/// The least value that at most `count` of `values` exceed.
fn threshold(mut values: Vec<f64>, count: usize) -> f64 {
    *values.select_nth_unstable_by(count, |a, b| b.total_cmp(a)).1
}
