//! The sample on the grids of the ladder.

use std::rc::Rc;

use super::rows::Batch;
use crate::base::dyadic::Grid;
use crate::base::error::Result;

/// So many rows may be copied, to spare later passes the search for them among the rest.
pub(super) const MOST_COPIED: usize = 1 << 16;

/// Shows a visitor every row, a batch at a time.
pub(super) type Pass<'a> = &'a dyn Fn(&mut dyn FnMut(&Batch)) -> Result<()>;

/// Rows on a chart, and what is known of them beforehand.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub pass: Pass<'a>,
    /// About how many there are.
    pub count: usize,
    /// Their share, if all have the same.
    pub equal_share: Option<f64>,
}

/// Rows spread on a grid.
pub(super) struct Counts {
    pub grid: Grid,
    pub masses: Vec<f64>,
    /// The masses times their shares, unless all shares are equal.
    pub pairs: Option<Vec<f64>>,
    /// The same rows on a grid of half the step, if those are at hand.
    pub finer: Option<Rc<Counts>>,
}

impl Counts {
    /// Spreading a row costs the same on any grid, so many rows are spread on a finer one, and
    /// the coarser ones are made from that. The grid holds about `count` rows.
    pub fn new(source: Source, grid: Grid, count: usize) -> Result<Self> {
        const MOST_NODES: [usize; 2] = [1 << 17, 1 << 19];
        let finer = grid.finer(grid.first, [0, 1, 2].map(|axis| grid.span(axis).end));
        if finer.len() <= MOST_NODES[grid.dimensions - 2].min(count) {
            let finer = Self::new(source, finer, count)?;
            let coarsen = |values: &Vec<f64>| finer.grid.coarsen(values, &grid);
            let (masses, pairs) = (coarsen(&finer.masses), finer.pairs.as_ref().map(coarsen));
            return Ok(Self { grid, masses, pairs, finer: Some(finer.into()) });
        }
        let mut masses = vec![0.0; grid.len()];
        let mut pairs = source.equal_share.is_none().then(|| masses.clone());
        (source.pass)(&mut |batch| {
            grid.spread(&mut masses, &batch.axes, &batch.masses);
            if let Some(pairs) = &mut pairs {
                let products = batch.masses.iter().zip(&batch.shares).map(|(a, b)| a * b);
                grid.spread(pairs, &batch.axes, &Vec::from_iter(products));
            }
        })?;
        Ok(Self { grid, masses, pairs, finer: None })
    }

    /// The part that is on a box of the same lattice.
    pub fn crop(&self, grid: Grid) -> Self {
        let crop = |values: &Vec<f64>| self.grid.crop(values, &grid);
        let (masses, pairs) = (crop(&self.masses), self.pairs.as_ref().map(crop));
        Self { grid, masses, pairs, finer: self.finer.clone() }
    }
}
