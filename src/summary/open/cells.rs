//! Cells of many widths on one origin, and how they are kept to a budget.
//!
//! Widths are powers of two, so the cells are nodes of one binary tree. Each pair of neighbours is
//! held apart by one split in that tree, and a budget is a choice of the splits to keep.

use crate::grid::{Atom, power_of_two_below};

/// An atom, and the interval that its observations are known to lie in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub start: f64,
    /// A power of two, or 0 if the observations are equal.
    pub width: f64,
    pub atom: Atom,
}

impl Cell {
    /// The cell of this width that holds the atom.
    pub fn around(atom: Atom, width: f64) -> Self {
        let position = atom.position;
        let start = if width > 0.0 { (position / width).floor() * width + 0.0 } else { position };
        // The quotient of a tiny negative position rounds to 0.
        Self { start: if start > position { start - width } else { start }, width, atom }
    }

    /// A cell comes before the narrower ones inside it.
    fn order(&self, other: &Self) -> std::cmp::Ordering {
        self.start.total_cmp(&other.start).then(other.width.total_cmp(&self.width))
    }

    /// The width of the narrowest cell that holds both this one and the `next`.
    fn common_width(&self, next: &Self) -> f64 {
        if self.start < 0.0 && next.start >= 0.0 {
            return f64::INFINITY;
        }
        // A cell holds its lower edge, which below 0 is the one further from the origin.
        let bits = |x: f64| x.abs().to_bits() - u64::from(x < 0.0);
        let (own, other) = (bits(self.start), bits(next.start));
        let octave = power_of_two_below(f64::from_bits(own.max(other)));
        let apart = match u64::BITS - (own ^ other).leading_zeros() {
            0 => 0.0,
            differing => octave * f64::EPSILON * (1_u64 << differing.min(53)) as f64,
        };
        apart.max(self.width).max(next.width).max(f64::MIN_POSITIVE)
    }
}

/// Puts the cells in order, and joins those that are the same.
pub(super) fn sort(cells: &mut Vec<Cell>) {
    cells.sort_by(Cell::order);
    cells.dedup_by(|next, kept| {
        let is_same = (next.start, next.width) == (kept.start, kept.width);
        if is_same {
            kept.atom.absorb(&next.atom);
        }
        is_same
    });
}

/// Joins sorted cells until there are at most `capacity`. The two `extremes` stay exact.
///
/// An estimate's error at a point goes as the density there times the width squared, which is a
/// cell's mass times its width. Most splits are kept by that cost, so outliers and tails cannot
/// take the bulk's resolution. The rest are kept by width alone, which leaves light tails with
/// cells as fine as those of the bulk.
pub(super) fn prune(cells: &mut Vec<Cell>, capacity: usize, extremes: [f64; 2]) {
    if cells.len() <= capacity {
        return;
    }
    let is_extreme = |cell: &mut Cell| cell.width == 0.0 && extremes.contains(&cell.start);
    let set_aside: Vec<Cell> = cells.extract_if(.., is_extreme).collect();
    let mut splits: Vec<f64> = cells.windows(2).map(|two| two[0].common_width(&two[1])).collect();
    let (costs, room) = (costs(cells, &splits), capacity - set_aside.len() - 1);

    let dearest_joined = threshold(costs.clone(), 2 * room / 3);
    for (width, _) in splits.iter_mut().zip(costs).filter(|(_, cost)| *cost > dearest_joined) {
        *width = f64::INFINITY;
    }
    let widest_joined = threshold(splits.clone(), room);

    let mut splits = splits.into_iter();
    cells.dedup_by(|next, kept| {
        let Some(width) = splits.next().filter(|&width| width <= widest_joined) else {
            return false;
        };
        kept.atom.absorb(&next.atom);
        kept.width = kept.width.max(width);
        true
    });
    cells.iter_mut().for_each(|cell| *cell = Cell::around(cell.atom, cell.width));
    cells.extend(set_aside);
    sort(cells);
}

/// For each split, the mass times the width of the cell that it divides.
fn costs(cells: &[Cell], splits: &[f64]) -> Vec<f64> {
    let mut costs = vec![0.0; splits.len()];
    // The splits whose cell has not ended yet, widest first, and the mass before each cell.
    let mut open: Vec<(usize, f64)> = Vec::new();
    let mut below = 0.0;
    for (index, cell) in cells.iter().enumerate() {
        let width = splits.get(index).copied().unwrap_or(f64::INFINITY);
        let mut before = below;
        below += cell.atom.mass;
        while let Some((split, start)) = open.pop_if(|(split, _)| splits[*split] < width) {
            (costs[split], before) = ((below - start) * splits[split], start);
        }
        if width.is_finite() {
            let sibling = open.last().filter(|(split, _)| splits[*split] == width);
            open.push((index, sibling.map_or(before, |&(_, start)| start)));
        } else if let Some(cost) = costs.get_mut(index) {
            *cost = f64::INFINITY;
        }
    }
    costs
}

/// The least value that at most `count` of `values` exceed.
fn threshold(mut values: Vec<f64>, count: usize) -> f64 {
    *values.select_nth_unstable_by(count, |a, b| b.total_cmp(a)).1
}
