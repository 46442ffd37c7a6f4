//! The atoms within reach of each of a rising row of points, found without searching.

use std::ops::Range;

use crate::grid::{Atom, skip, within};

/// A window that slides along sorted atoms. It always holds just what [`within`] would give.
pub(super) struct Sweep<'a> {
    atoms: &'a [Atom],
    /// The least distance that is out of reach.
    distance: f64,
    window: Range<usize>,
}

impl<'a> Sweep<'a> {
    pub fn starting_at(x: f64, atoms: &'a [Atom], h: f64, reach: f64) -> Self {
        let mut distance = reach * h;
        while distance / h >= reach {
            distance = distance.next_down();
        }
        while distance / h < reach {
            distance = distance.next_up();
        }
        Self { atoms, distance, window: within(atoms, x, h, reach) }
    }

    /// The window at `x`, which is no less than any point before.
    #[inline(always)]
    pub fn advance_to(&mut self, x: f64) -> Range<usize> {
        let Self { atoms, distance, .. } = *self;
        self.window = skip(atoms, self.window.start, |atom| x - atom.position >= distance)
            ..skip(atoms, self.window.end, |atom| x - atom.position > -distance);
        self.window.clone()
    }
}
