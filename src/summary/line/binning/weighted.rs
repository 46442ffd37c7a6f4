//! The cells of rows with weights: one vector addition for each row.

use std::hint::black_box;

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
        let &Block { first_row, values, weights } = block;
        let (groups, rest) = values.as_chunks::<LANES>();
        for (index, (values, weights)) in groups.iter().zip(weights.as_chunks().0).enumerate() {
            read_ahead(values);
            read_ahead(weights);
            self.add_group(&locate, first_row + index * LANES, (values, weights), strays);
        }
        for (row, &value) in (groups.len() * LANES..).zip(rest) {
            self.add_group(&locate, first_row + row, (&[value], &[weights[row]]), strays);
        }
    }

    #[inline(always)]
    fn add_group<const N: usize>(
        &mut self,
        locate: &impl Fn(f64) -> u64,
        first_row: usize,
        (values, weights): (&[f64; N], &[f64; N]),
        strays: &mut Strays,
    ) {
        let (mut indices, mut terms) = ([0; N], [[0.0; 4]; N]);
        for lane in 0..N {
            let (position, weight) = (locate(values[lane]), weights[lane]);
            let low_bits = position % (1 << FRACTION_BITS);
            let fraction = f64::from_bits(low_bits | WHOLE.to_bits()) - WHOLE;
            let count = if weight > 0.0 { 1.0 } else { 0.0 };
            indices[lane] = (position >> FRACTION_BITS) as usize;
            terms[lane] = [weight, weight * fraction, weight * weight, count];
        }
        let (cells, (indices, terms)) = (self.0.as_mut_slice(), black_box((&indices, &terms)));
        let mut is_any_outside = false;
        for lane in 0..N {
            match cells.get_mut(indices[lane]) {
                Some(cell) => cell.add(terms[lane]),
                None => is_any_outside = true,
            }
        }
        for lane in (0..N).filter(|&lane| is_any_outside && indices[lane] >= cells.len()) {
            strays.keep(first_row + lane, values[lane], Some(weights[lane]));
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
