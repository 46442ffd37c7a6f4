//! The rows of heavy tails, which are kept as they are. Most would have a cell to themselves, and
//! finding it would take far longer than the rest of the pass.

use glam::DVec3;
use hashbrown::HashMap;

use crate::base::frame::Frame;
use crate::base::lattice::{Key, key};
use crate::sample::JointRows;
use crate::summary::space::cloud::{Cloud, Point};

/// The rows beyond a box of cells around the lattice's origin.
#[derive(Clone, Debug)]
pub(crate) struct Strays {
    /// The cells from the origin to each side of the box.
    pub reach: DVec3,
    /// About their share of the rows.
    pub share: f64,
    pub parts: Vec<Vec<Point>>,
}

impl Strays {
    /// None yet, if a pilot shows that there will be many, and few to a cell.
    pub fn expected(rows: &JointRows, lattice: &Frame, reach: DVec3) -> Option<Self> {
        const PILOT_ROWS: usize = 2048;
        const LEAST_SHARE: f64 = 0.05;
        /// A cell and its points take about as long as this many strays.
        const MOST_OTHERS: f64 = 10.0;
        let (strays, dimensions) =
            (Self { reach, share: 0.0, parts: Vec::new() }, lattice.dimensions);
        let among = |rows_read: usize| {
            let pilot = Cloud::pilot(rows, rows_read).ok()?;
            let positions = pilot.points.iter().map(|point| lattice.whiten(point.position));
            let found = Vec::from_iter(positions.filter(|&position| strays.holds(position)));
            (found.len() as f64 > LEAST_SHARE * rows_read as f64).then_some(found)
        };
        // Light tails show in far fewer rows.
        let found = among(PILOT_ROWS / 16).and_then(|_| among(PILOT_ROWS))?;
        // So few rows seldom share a cell, so their pairs are counted in blocks of cells.
        let side: f64 = if dimensions == 2 { 16.0 } else { 8.0 };
        let (mut blocks, mut pairs) = (HashMap::<Key, f64>::new(), 0.0);
        for position in &found {
            let earlier = blocks.entry(key(position / side)).or_default();
            (pairs, *earlier) = (pairs + 2.0 * *earlier, *earlier + 1.0);
        }
        let (count, rows_per_pick) = (found.len() as f64, rows.len() as f64 / PILOT_ROWS as f64);
        // The others in a stray's cell. One more pair allows for those that a pilot misses.
        let others = (pairs + 2.0) / count * rows_per_pick / side.powi(dimensions as i32);
        (others < MOST_OTHERS).then_some(Self { share: count / PILOT_ROWS as f64, ..strays })
    }

    /// Whether a row at these coordinates of the lattice is one.
    #[inline(always)]
    pub fn holds(&self, position: DVec3) -> bool {
        !(position.floor() + 0.5).abs().cmplt(self.reach).all()
    }
}
