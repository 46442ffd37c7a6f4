//! The observations at a sharp edge of binned data, which are kept exactly.
//!
//! Far from the data, the log density follows the nearest observation, and a cell's moments do not
//! say where that is. Tails that thin out need nothing: their last cells hold one observation each.

use std::ops::Range;

use glam::DVec3;
use hashbrown::{HashMap, HashSet};

use super::cells::Cells;
use super::cloud::{Cloud, Point};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::grid::WHOLE;
use crate::base::lattice::{Key, key, neighbours};
use crate::sample::{BLOCK, JointRows, Tally};

/// Chance alone seldom leaves a cell of this many observations beside empty space.
const CROWDED: f64 = 10.0;

/// Blocks of cells, each about two bandwidths wide, that touch an empty block.
pub(crate) struct Fringe {
    /// One over the cells along a block's side.
    shrink: f64,
    blocks: HashSet<Key>,
}

impl Fringe {
    /// `None` if no crowded cell is on it.
    pub fn of(cells: &Cells, rows: &JointRows) -> Option<Self> {
        let dimensions = cells.lattice.dimensions;
        let shrink = if dimensions == 2 { 0.25 } else { 0.5 };
        let mut is_crowded = HashMap::<Key, bool>::new();
        for cell in &cells.cells {
            let is_block_crowded = is_crowded.entry(key(cell.index * shrink)).or_default();
            *is_block_crowded = *is_block_crowded || cell.is_spread_crowd(CROWDED);
        }
        // Beyond a bound nothing is evaluated.
        let is_evaluated = |block: &Key| {
            let middle = cells.place((DVec3::from(block.map(|index| index as f64)) + 0.5) / shrink);
            !rows.axes.iter().zip(middle.to_array()).any(|(axis, x)| axis.support.excludes(x))
        };
        let empty_beside = |blocks: &mut dyn Iterator<Item = Key>| {
            let beside = blocks.flat_map(|block| neighbours(block, dimensions));
            let mut empty =
                HashSet::<Key>::from_iter(beside.filter(|it| !is_crowded.contains_key(it)));
            empty.retain(is_evaluated);
            // In heavy tails, the first few strays fill all of these.
            for point in cells.strays.iter().flat_map(|strays| &strays.parts).flatten() {
                if empty.is_empty() {
                    break;
                }
                empty.remove(&key(cells.lattice.whiten_within::<3>(point.position) * shrink));
            }
            empty
        };
        let crowded = is_crowded.iter().filter(|(_, crowded)| **crowded).map(|(block, _)| *block);
        if empty_beside(&mut { crowded }).is_empty() {
            return None;
        }
        let empty = empty_beside(&mut is_crowded.keys().copied());
        let is_exposed = |block: &Key| neighbours(*block, dimensions).any(|it| empty.contains(&it));
        Some(Self { shrink, blocks: is_crowded.keys().copied().filter(is_exposed).collect() })
    }

    /// Reads the rows again. Returns the cloud, and the cells that are still in it.
    pub fn cloud(&self, cells: &Cells, rows: &JointRows, exec: &Exec) -> Result<(Cloud, Cells)> {
        const NANOSECONDS: f64 = 4.0;
        let holds = |index: DVec3| {
            cells.strays.as_ref().is_some_and(|strays| strays.holds(index))
                || self.blocks.contains(&key(index * self.shrink))
        };
        let mut inner = Cells::new(cells.lattice);
        cells.cells.iter().filter(|cell| !holds(cell.index)).for_each(|cell| inner.add_cell(cell));

        let sieve = Sieve::new(&self.blocks, cells.lattice.dimensions);
        let collect = |range: Range<usize>| {
            let (mut kept, mut places) = (Vec::new(), [0; BLOCK]);
            let visit = rows.read(
                range,
                &mut Tally::default(),
                #[inline(always)]
                |[x, y, z], weights| {
                    let (count, lattice) = (weights.len().min(BLOCK), cells.lattice);
                    let (x, y, z) = (&x[..count], &y[..count], &z[..count]);
                    let position = |row: usize| DVec3::new(x[row], y[row], z[row]);
                    for (row, place) in places[..count].iter_mut().enumerate() {
                        *place =
                            sieve.place(lattice.whiten_within::<3>(position(row)) * self.shrink);
                    }
                    for (row, (&place, &mass)) in places.iter().zip(weights).enumerate() {
                        let may_hold = sieve.is_marked[place as usize] || cells.strays.is_some();
                        if may_hold && holds(lattice.whiten_within::<3>(position(row))) {
                            kept.push(Point { position: position(row), mass });
                        }
                    }
                },
            );
            visit.map(|()| kept)
        };
        let parts = exec.map(rows.axes[0].jobs(), NANOSECONDS * rows.len() as f64, collect)?;

        let (mut points, mut shares) = inner.points();
        for part in parts {
            points.extend(part?);
        }
        shares.extend(points[shares.len()..].iter().map(|point| point.mass));
        Ok((Cloud::of_rows(rows, points, shares, cells.tally)?, inner))
    }
}

/// Some blocks, by the low bits of their coordinates. It clears most rows without a hash.
struct Sieve {
    /// The bits that are taken from each axis.
    bits: [u32; 3],
    is_marked: Vec<bool>,
}

impl Sieve {
    fn new(blocks: &HashSet<Key>, dimensions: usize) -> Self {
        let bits = if dimensions == 2 { [8, 8, 0] } else { [6; 3] };
        let mut sieve = Self { bits, is_marked: vec![false; 1 << bits.iter().sum::<u32>()] };
        for block in blocks {
            let place = sieve.place(block.map(|index| index as f64).into());
            sieve.is_marked[place as usize] = true;
        }
        sieve
    }

    /// For the block that holds these coordinates.
    #[inline(always)]
    fn place(&self, position: DVec3) -> u32 {
        let low =
            |x: f64, bits: u32| (x.floor() + 1.5 * WHOLE).to_bits() as u32 & ((1 << bits) - 1);
        let [x, y, z] = self.bits;
        (low(position.z, z) << y | low(position.y, y)) << x | low(position.x, x)
    }
}
