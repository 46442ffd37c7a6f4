//! Cubic cells by their whole-number coordinates, as keys of a hash map.

use glam::DVec3;

pub(crate) type Key = [i64; 3];

/// The cell of unit side that holds `position`.
#[inline(always)]
pub(crate) fn key(position: DVec3) -> Key {
    position.floor().to_array().map(|index| index as i64)
}

/// A cell and those that touch it.
pub(crate) fn neighbours(cell: Key, dimensions: usize) -> impl Iterator<Item = Key> {
    let shifted = move |code: i64| {
        let step = |axis: usize| (code / 3_i64.pow(axis as u32) + 1) % 3 - 1;
        [0, 1, 2].map(|axis| cell[axis].saturating_add(step(axis)))
    };
    (0..3_i64.pow(dimensions as u32)).map(shifted)
}
