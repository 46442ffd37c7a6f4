//! The cells of rows with weights: one vector addition for each row.

use super::{FRACTION_BITS, Layout, Strays, atom, one_behind};
use crate::base::exec::read_ahead;
use crate::base::grid::{Atom, WHOLE};
use crate::sample::Block;
use crate::sample::lanes::for_each_where;

/// Rows located together in vector registers.
const LANES: usize = 16;

/// A cell's mass, its sum of weighted fractions, its self-pairs and its number of observations.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Cell([f64; 4]);

impl Cell {
    /// The index of the cell for an observation at this `position`, and what it adds there.
    #[inline(always)]
    fn of(position: u64, weight: f64) -> (usize, Self) {
        let low_bits = position % (1 << FRACTION_BITS);
        let fraction = f64::from_bits(low_bits | WHOLE.to_bits()) - WHOLE;
        let count = if weight > 0.0 { 1.0 } else { 0.0 };
        let terms = [weight, weight * fraction, weight * weight, count];
        ((position >> FRACTION_BITS) as usize, Self(terms))
    }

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
        let (groups, weight_groups) = (values.as_chunks::<LANES>().0, weights.as_chunks().0);
        let (cells, mut is_any_outside) = (self.0.as_mut_slice(), false);
        let mut add = |index: usize, terms: &Cell| match cells.get_mut(index) {
            Some(cell) => cell.add(terms.0),
            None => is_any_outside = true,
        };
        let blank = ([0; LANES], [Cell::default(); LANES]);
        one_behind(
            groups.len(),
            blank,
            #[inline(always)]
            |group, located| {
                read_ahead(&groups[group]);
                read_ahead(&weight_groups[group]);
                let (values, weights): (_, [f64; LANES]) = (groups[group], weight_groups[group]);
                let (mut indices, mut terms) = blank;
                for lane in 0..LANES {
                    (indices[lane], terms[lane]) = Cell::of(locate(values[lane]), weights[lane]);
                }
                *located = (indices, terms);
            },
            #[inline(always)]
            |(indices, terms)| (0..LANES).for_each(|lane| add(indices[lane], &terms[lane])),
        );
        for row in groups.len() * LANES..values.len() {
            let (index, terms) = Cell::of(locate(values[row]), weights[row]);
            add(index, &terms);
        }
        if is_any_outside {
            let limit = (cells.len() as u64) << FRACTION_BITS;
            let keep = |row: usize| strays.keep(first_row + row, values[row], Some(weights[row]));
            for_each_where(values, |&value| locate(value) >= limit, keep);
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
