//! The cells of rows with weights: one vector addition for each row.

use super::tally::LANES;
use super::{FRACTION_BITS, Layout, Strays, atom};
use crate::base::exec::read_ahead;
use crate::base::grid::{Atom, WHOLE};
use crate::sample::Block;

/// A cell's mass, its sum of weighted fractions, its self-pairs and its number of observations.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Cell([f64; 4]);

impl Cell {
    #[inline(always)]
    fn add(&mut self, terms: [f64; 4]) {
        self.0 = std::array::from_fn(|k| self.0[k] + terms[k]);
    }
}

#[derive(Clone)]
pub(super) struct Weighted(Vec<Cell>);

impl Weighted {
    pub fn new(cells: usize) -> Self {
        Self(vec![Cell::default(); cells])
    }

    #[inline(always)]
    pub fn add(&mut self, locate: impl Fn(f64) -> u64, block: &Block, strays: &mut Strays) {
        let (cells, &Block { first_row, values, weights }) = (self.0.as_mut_slice(), block);
        let (mut positions, mut terms) = ([0; LANES], [[0.0; 4]; LANES]);
        let groups = values.chunks(LANES).zip(weights.chunks(LANES));
        for (first_row, (values, weights)) in (first_row..).step_by(LANES).zip(groups) {
            read_ahead(values);
            let slots = positions.iter_mut().zip(&mut terms);
            for ((position, terms), (&value, &weight)) in slots.zip(values.iter().zip(weights)) {
                *position = locate(value);
                let low_bits = *position % (1 << FRACTION_BITS);
                let fraction = f64::from_bits(low_bits | WHOLE.to_bits()) - WHOLE;
                *terms = [weight, weight * fraction, weight * weight, f64::from(weight > 0.0)];
            }
            for lane in 0..values.len().min(LANES) {
                match cells.get_mut((positions[lane] >> FRACTION_BITS) as usize) {
                    Some(cell) => cell.add(terms[lane]),
                    None => strays.keep(first_row + lane, values[lane], Some(weights[lane])),
                }
            }
        }
    }

    pub fn absorb(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| own.add(other.0));
    }

    /// Appends an atom for each occupied cell, and counts their observations.
    pub fn atoms(&self, lattice: impl Layout, mut atoms: Vec<Atom>) -> (Vec<Atom>, usize) {
        let mut count = 0.0;
        for (cell, &Cell([mass, fractions, self_pairs, copies])) in self.0.iter().enumerate() {
            atoms.extend((mass > 0.0).then(|| atom(lattice, cell, mass, fractions, self_pairs)));
            count += copies;
        }
        (atoms, count as usize)
    }
}
