//! Joined cells that are too heavy for a smooth density, and so must be mostly one value.
//!
//! Cells differ in width, and those of early rows may hold the narrower ones of later rows. So a
//! cell must stand out from the density around it, as well as from the cells that are next in order.

use super::Cell;
use crate::base::grid::Atom;
use crate::summary::line::ties::{SPIKE, expected_mass, residual};

/// Cells in order of their means, and their atoms.
pub(super) struct Spikes<'a> {
    pub cells: &'a [Cell],
    pub atoms: &'a [Atom],
}

impl Spikes<'_> {
    /// The value that a cell stands for, if it is exact or a spike. One value may be in several
    /// cells, of which the narrowest places it best.
    pub fn value_of(&self, index: usize) -> Option<f64> {
        let cell = &self.cells[index];
        if cell.width == 0.0 {
            return Some(cell.atom.position);
        }
        self.stands_out(index).then(|| {
            let inside = self.first_from(cell.start)..self.first_from(cell.start + cell.width);
            let spikes = inside.filter(|&other| self.stands_out(other)).map(|it| &self.cells[it]);
            roundest(spikes.min_by(|a, b| a.width.total_cmp(&b.width)).unwrap_or(cell))
        })
    }

    fn first_from(&self, x: f64) -> usize {
        self.atoms.partition_point(|atom| atom.position < x)
    }

    fn stands_out(&self, index: usize) -> bool {
        /// Neighbouring cells of smooth data differ in mass by a few times.
        const MARGIN: f64 = 4.0;
        let exceeds = |expected: f64| residual(&self.atoms[index], MARGIN * expected) > SPIKE;
        exceeds(expected_mass(self.atoms, index)) && exceeds(self.mass_beside(&self.cells[index]))
    }

    /// The mass that a cell would have at the density on its fuller side.
    fn mass_beside(&self, &Cell { start, width, .. }: &Cell) -> f64 {
        let below = self.atoms[..self.first_from(start)].iter().rev();
        let above = self.atoms[self.first_from(start + width)..].iter();
        mass_over(width, start, below).max(mass_over(width, start + width, above))
    }
}

/// The mass in this `width`, at the density of some `atoms` that lead away from an `edge`.
fn mass_over<'a>(width: f64, edge: f64, atoms: impl Iterator<Item = &'a Atom>) -> f64 {
    /// The density is taken over at least this many, and at least the width.
    const LEAST_CELLS: usize = 8;
    let (mut mass, mut length) = (0.0, width);
    for (count, atom) in atoms.enumerate() {
        let distance = (atom.position - edge).abs();
        if count >= LEAST_CELLS && distance > width {
            break;
        }
        (mass, length) = (mass + atom.mass, length.max(distance));
    }
    mass * width / length.max(f64::MIN_POSITIVE)
}

/// A cell's mean, or a round number from which its other observations could have pulled that.
fn roundest(&Cell { width, atom, .. }: &Cell) -> f64 {
    let unit = 10_f64.powf(-width.log10().ceil());
    let rounded = (atom.position * unit).round() / unit;
    if (rounded - atom.position).abs() <= width / 4.0 { rounded + 0.0 } else { atom.position }
}
