//! Single values that hold far more than their share, such as the zeros in rainfall.

use super::{Blocks, Summary};
use crate::error::{Brief, Note, NoteKind};
use crate::grid::Atom;

const LEAST_MASS: f64 = 0.02;
const LEAST_COPIES: f64 = 5.0;

/// A point mass outweighs each of this many values on either side, by [`LEAST_RATIO`].
const NEIGHBOURS: usize = 5;
const LEAST_RATIO: f64 = 10.0;

/// With fewer distinct values, a heavy one is just the mode of discrete data.
const LEAST_VALUES: usize = 12;

impl Summary {
    /// The summary with each point mass cut down to its neighbours' level, and a note on each.
    ///
    /// Taking the value out would leave a hole in rounded data, as sharp a feature as the spike.
    pub fn without_point_masses(&self) -> Option<(Self, Vec<Note>)> {
        // Masses are rounded, so a count that is exactly on a limit needs a little room.
        const ROOM: f64 = 1.0 + 1e-9;
        let atoms = &self.atoms;
        let around = |index: usize, reach: usize| {
            let after = atoms[index + 1..].iter().take(reach);
            atoms[index.saturating_sub(reach)..index].iter().chain(after).map(|atom| atom.mass)
        };
        let is_point_mass = |&index: &usize| {
            let atom = &atoms[index];
            ROOM * atom.mass >= LEAST_MASS
                && ROOM * atom.copies() >= LEAST_COPIES
                && around(index, NEIGHBOURS).all(|mass| atom.mass > ROOM * LEAST_RATIO * mass)
        };
        let spikes: Vec<usize> = (0..atoms.len()).filter(is_point_mass).collect();
        if spikes.is_empty() || atoms.len() < LEAST_VALUES {
            return None;
        }
        let (mut rest, mut notes) = (self.clone(), Vec::new());
        for index in spikes {
            let Atom { position, mass, self_pairs } = atoms[index];
            let level = around(index, 1).sum::<f64>() / around(index, 1).count() as f64;
            rest.atoms[index] =
                Atom { position, mass: level, self_pairs: self_pairs * level / mass };
            if let Some(blocks) = &mut rest.blocks {
                let is_clear =
                    |atom: &Atom| (atom.position - position).abs() > blocks.cell_width / 2.0;
                blocks.atoms.iter_mut().for_each(|block| block.retain(is_clear));
            }
            // Other values in the same cell have pulled its mean by up to this much.
            let value = roundest_within(position, 4.0 * self.cell_width * level / mass);
            let message = format!(
                "{:.1}% of the sample is the one value {}; the bandwidth was chosen from the rest",
                100.0 * mass,
                Brief(value),
            );
            notes.push(Note::new(NoteKind::PointMass, value, message));
        }
        rest.blocks = rest.blocks.map(Blocks::normalised).filter(|blocks| blocks.atoms.len() > 1);
        Some((rest.normalised(), notes))
    }
}

/// The number with the fewest digits within `doubt` of `value`.
fn roundest_within(value: f64, doubt: f64) -> f64 {
    let rounded = (0..17).filter_map(|digits| format!("{value:.digits$e}").parse::<f64>().ok());
    [0.0].into_iter().chain(rounded).find(|near| (near - value).abs() <= doubt).unwrap_or(value)
}
