//! Cells that widen with the distance from a centre, as floating-point numbers do from zero. One
//! pass then resolves a peak or a pole there, and still has few cells in a long tail.

use super::{FRACTION_BITS, Layout};
use crate::base::exec::vectorised;
use crate::base::grid::{Atom, MAX_MAGNITUDE};

const MANTISSA_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// There are 2^`bits` cells each time that the distance from the `centre`, plus the `knee`, doubles.
/// So a value's cell is the leading bits of that sum.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grading {
    pub centre: f64,
    /// A power of two.
    pub knee: f64,
    pub bits: u32,
}

impl Grading {
    /// The width of the cell that holds `x`.
    #[inline(always)]
    pub fn width_at(&self, x: f64) -> f64 {
        let exponent = ((x - self.centre).abs() + self.knee).to_bits() >> MANTISSA_BITS;
        f64::from_bits((exponent - u64::from(self.bits)) << MANTISSA_BITS)
    }

    /// How many floating-point numbers there are to a cell, in the sum with the knee.
    #[inline(always)]
    fn floats_per_cell(&self) -> f64 {
        (1_i64 << (MANTISSA_BITS - self.bits)) as f64
    }

    /// The signed number of cells from the centre to `x`.
    #[inline(always)]
    fn coordinate(&self, x: f64) -> f64 {
        let floats = ((x - self.centre).abs() + self.knee).to_bits() - self.knee.to_bits();
        (floats as i64 as f64 * (1.0 / self.floats_per_cell())).copysign(x - self.centre)
    }

    /// The inverse of [`coordinate`](Self::coordinate).
    #[inline(always)]
    pub fn value(&self, coordinate: f64) -> f64 {
        let floats = (coordinate.abs() * self.floats_per_cell()) as i64 as u64;
        let sum =
            f64::from_bits((self.knee.to_bits() + floats).min((4.0 * MAX_MAGNITUDE).to_bits()));
        self.centre + (sum - self.knee).copysign(coordinate)
    }

    /// The `atoms` once their cells are all made 1 wide. Their masses are then densities, which do
    /// not jump where the cells' width does.
    pub fn evened(&self, atoms: &[Atom]) -> Vec<Atom> {
        let typical = self.width_at(atoms[atoms.len() / 2].position);
        vectorised(
            #[inline(always)]
            || {
                let mut evened = atoms.to_vec();
                for atom in &mut evened {
                    atom.scale((typical / self.width_at(atom.position)).clamp(1e-50, 1e50));
                    atom.position = self.coordinate(atom.position);
                }
                evened
            },
        )
    }

    /// The whole cells that lie between two values, if there are any.
    pub fn between(self, from: f64, to: f64) -> Option<GradedCells> {
        let (first, end) = (self.coordinate(from).floor() + 1.0, self.coordinate(to).ceil() - 1.0);
        (first < end).then_some(GradedCells {
            grading: self,
            first: first as i64,
            cells: (end - first) as usize,
        })
    }
}

/// Consecutive cells of a grading.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GradedCells {
    pub grading: Grading,
    /// Counted from the centre.
    first: i64,
    cells: usize,
}

impl Layout for GradedCells {
    #[inline(always)]
    fn cells(&self) -> usize {
        self.cells
    }

    #[inline(always)]
    fn locator(&self) -> impl Fn(f64) -> u64 + Copy + Sync + use<> {
        let Self { grading: Grading { centre, knee, bits }, first, .. } = *self;
        let (shift, start) =
            (MANTISSA_BITS - FRACTION_BITS - bits, (first << FRACTION_BITS) as u64);
        #[inline(always)]
        move |value| {
            let offset = value - centre;
            let outwards = ((offset.abs() + knee).to_bits() - knee.to_bits()) >> shift;
            (if offset < 0.0 { !outwards } else { outwards }).wrapping_sub(start)
        }
    }

    #[inline(always)]
    fn value(&self, cells: f64) -> f64 {
        self.grading.value(self.first as f64 + cells)
    }
}
