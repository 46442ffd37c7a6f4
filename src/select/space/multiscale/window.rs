//! A box of the nodes of a grid, on the same lattice.

use std::borrow::Cow;
use std::ops::Range;

use crate::base::dyadic::Grid;

/// The box around the nodes whose indices pass a test, with a `margin` where the grid has room. It
/// is whole along an axis that wraps, and if no node passes.
pub(super) fn occupied(grid: &Grid, passes: impl Fn(usize) -> bool, margin: usize) -> Grid {
    let ([length, rows, planes], mut window) = (grid.shape, *grid);
    let (mut low, mut high) = ([usize::MAX; 3], [0; 3]);
    for row in 0..rows * planes {
        let mut passing = (0..length).filter(|x| passes(row * length + x));
        for x in passing.next().into_iter().chain(passing.next_back()) {
            for (axis, place) in [x, row % rows, row / rows].into_iter().enumerate() {
                (low[axis], high[axis]) = (low[axis].min(place), high[axis].max(place));
            }
        }
    }
    for axis in (0..3).filter(|&axis| !grid.wraps[axis] && low[axis] <= high[axis]) {
        let from = low[axis].saturating_sub(margin);
        window.first[axis] += from as i64;
        window.shape[axis] = (high[axis] + margin + 1).min(grid.shape[axis]) - from;
    }
    window
}

/// The indices in a grid of each row of a `window` on it.
pub(super) fn rows_of(grid: &Grid, window: &Grid) -> impl Iterator<Item = Range<usize>> + use<> {
    let [x, y, z] = [0, 1, 2].map(|axis| (window.first[axis] - grid.first[axis]) as usize);
    let (shape, [length, rows, planes]) = (grid.shape, window.shape);
    (0..rows * planes).map(move |row| {
        let start = ((z + row / rows) * shape[1] + y + row % rows) * shape[0] + x;
        start..start + length
    })
}

/// The values in a `window` on a grid.
pub(super) fn within<'a>(grid: &Grid, values: &'a [f64], window: &Grid) -> Cow<'a, [f64]> {
    if window == grid {
        return values.into();
    }
    Vec::from_iter(rows_of(grid, window).map(|row| &values[row])).concat().into()
}
