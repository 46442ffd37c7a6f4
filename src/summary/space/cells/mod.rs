//! A large joint sample as the mass, mean and covariance of each occupied cell.
//!
//! A few points with those moments then stand for a cell's observations. That is an error of third
//! order in its width, and none at all for a lone observation or for rounded data.

mod cell;
mod error;
mod pass;
mod strays;

pub(crate) use cell::{Cell, Doubt, IN_STEP, NO_VARIANCE, Sums, terms};
pub(crate) use error::Fill;
use glam::{DMat3, DVec3};

pub(crate) use strays::Strays;

use super::cloud::{Cloud, Point};
use super::slots::Slots;
use crate::base::error::Result;
use crate::base::frame::Frame;
use crate::sample::{JointRows, Tally};

/// The occupied cells of a lattice with no limits, in the order in which they were first seen.
#[derive(Clone, Debug)]
pub(crate) struct Cells {
    /// The cells are its unit cubes, so they lie along the kernel however that is tilted.
    pub lattice: Frame,
    pub cells: Vec<Cell>,
    pub tally: Tally,
    /// The rows that are in no cell, if there are heavy tails.
    pub strays: Option<Strays>,
    slots: Slots,
}

impl Cells {
    pub fn new(lattice: Frame) -> Self {
        let (cells, tally, slots) = Default::default();
        Self { lattice, cells, tally, strays: None, slots }
    }

    /// Makes room for `count` cells in all.
    fn reserve(&mut self, count: usize) {
        let Self { cells, slots, .. } = self;
        let more = count.saturating_sub(cells.len());
        slots.reserve(more, |slot| cells[slot].index);
        cells.reserve(more);
    }

    /// False if an observation is so many cells out that it cannot be placed within one.
    pub fn is_precise(&self) -> bool {
        const FARTHEST: f64 = (1_u64 << 40) as f64;
        self.cells.iter().all(|cell| cell.index.abs().cmplt(DVec3::splat(FARTHEST)).all())
    }

    /// The point at these coordinates of the lattice.
    #[inline(always)]
    pub fn place(&self, position: DVec3) -> DVec3 {
        self.lattice.origin + self.lattice.colour_step(position)
    }

    /// The edges of a cell, as columns.
    fn edges(&self) -> DMat3 {
        DMat3::from_diagonal(self.lattice.widths) * self.lattice.root
    }

    /// The place of the cell with this index, which is made if there is none.
    #[inline(never)]
    fn slot(&mut self, index: DVec3) -> usize {
        let Self { cells, slots, .. } = self;
        let slot = slots.find(index, cells.len(), |slot| cells[slot].index);
        if slot == cells.len() {
            cells.push(Cell { index, sums: Sums::default() });
        }
        slot
    }

    pub fn add_cell(&mut self, cell: &Cell) {
        let slot = self.slot(cell.index);
        self.cells[slot].sums.iter_mut().zip(cell.sums).for_each(|(sum, part)| *sum += part);
    }

    /// Takes in cells of the same lattice.
    fn merge(&mut self, other: &Self) {
        other.cells.iter().for_each(|cell| self.add_cell(cell));
        self.tally.used += other.tally.used;
        self.tally.dropped += other.tally.dropped;
    }

    /// The [points](Cell::for_each_point) of every cell and the strays, and each one's [share](Cloud::share).
    pub fn points(&self) -> (Vec<Point>, Vec<f64>) {
        let strays = self.strays.iter().flat_map(|strays| &strays.parts);
        let most = 2 * self.lattice.dimensions * self.cells.len()
            + strays.clone().map(Vec::len).sum::<usize>();
        let (mut points, mut shares) = (Vec::with_capacity(most), Vec::with_capacity(most));
        for cell in &self.cells {
            cell.for_each_point(|offset, mass| {
                let position = self.place(cell.index + offset);
                points.push(Point { position, mass });
            });
            shares.resize(points.len(), cell.sums[1] / cell.mass());
        }
        for part in strays {
            points.extend_from_slice(part);
            shares.extend(part.iter().map(|point| point.mass));
        }
        (points, shares)
    }

    /// The cloud of the `rows` that were binned.
    pub fn cloud(&self, rows: &JointRows) -> Result<Cloud> {
        let (points, shares) = self.points();
        let cell_widths = self.widths();
        Ok(Cloud { cell_widths, ..Cloud::of_rows(rows, points, shares, self.tally)? })
    }

    /// The cloud in place of a `finer` one that was binned. Its points are not read.
    pub fn coarser_cloud(&self, finer: &Cloud) -> Result<Cloud> {
        let ((points, shares), cell_widths) = (self.points(), self.widths().max(finer.cell_widths));
        Cloud { points, shares, cell_widths, chains: Vec::new(), ..*finer }.normalised(false)
    }

    fn widths(&self) -> DVec3 {
        let sides = self.lattice.conditional_widths();
        if self.lattice.dimensions == 2 { sides.with_z(0.0) } else { sides }
    }
}
