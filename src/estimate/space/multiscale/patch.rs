//! A log density as nested cubic splines, which are fine only where it has detail.

use std::array::from_fn;

use glam::DVec3;

use super::chart::Coordinates;
use crate::base::dyadic::Grid;
use crate::base::exec::vectorised;
use crate::base::kernel::lanes::{at_least, at_most, each, exp};
use crate::base::spline::stencil;

/// The nodes at each edge of a patch that no rung changes, so that it joins its parent smoothly.
pub(crate) const RIM: usize = 3;

/// The splines on one box. Its children have half its step, do not overlap, and equal it at their
/// edges, so the whole has two continuous derivatives.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Patch {
    pub grid: Grid,
    pub log_density: Vec<f64>,
    pub log_bandwidth: Vec<f64>,
    pub children: Vec<Patch>,
}

/// A small cube of the plane or of space. Together they cover the grids once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tile {
    pub centre: DVec3,
    pub side: f64,
    /// The log density at the centre.
    pub log_density: f64,
    /// How much higher that is at the highest neighbour along each axis, summed over the axes.
    pub rise: f64,
    /// Its weight in an integral over the support, over its volume.
    pub coverage: f64,
}

/// The tiles of one patch, as the nodes of a grid that is moved by `shift`.
struct Tiling {
    tiles: Grid,
    shift: DVec3,
    /// The log density at each.
    values: Vec<f64>,
    /// As in a [`Tile`], and 0 under a child.
    coverage: Vec<f64>,
}

impl Patch {
    /// The finest patch that is defined at `z`.
    #[inline]
    pub fn at(&self, z: DVec3) -> Option<&Self> {
        let mut patch = Some(self).filter(|patch| patch.grid.holds(z))?;
        while let Some(child) = patch.children.iter().find(|child| child.grid.holds(z)) {
            patch = child;
        }
        Some(patch)
    }

    /// This patch and all below it, each before its children.
    pub fn all(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.children.iter().flat_map(Self::all)).collect()
    }

    /// Rounds the coefficients to the single precision in which they are stored.
    pub fn round(&mut self) {
        let values = self.log_density.iter_mut().chain(&mut self.log_bandwidth);
        values.for_each(|value| *value = f64::from(*value as f32));
        self.children.iter_mut().for_each(Self::round);
    }

    /// The integral over the support of the density of this patch and those below it.
    pub fn area(&self, coordinates: &Coordinates) -> f64 {
        let own = |patch: &Self, slab: Grid| {
            let Tiling { tiles, mut values, coverage, .. } = patch.tiling(&slab, coordinates);
            let sums = vectorised(
                #[inline(always)]
                || {
                    for (value, share) in values.iter_mut().zip(&coverage) {
                        *value = share * exp(at_most(at_least(*value, -100.0), 100.0));
                    }
                    values.resize(values.len().next_multiple_of(8), 0.0);
                    let add = |sums: [f64; 8], terms: &[f64; 8]| each(|k| sums[k] + terms[k]);
                    values.as_chunks().0.iter().fold([0.0; 8], add)
                },
            );
            sums.iter().sum::<f64>() * tiles.cell_volume()
        };
        let whole = |patch: &Self| patch.slabs().map(|slab| own(patch, slab)).sum::<f64>();
        self.all().into_iter().map(whole).sum()
    }

    /// Runs of the grid's planes whose splines cover it once, and whose tiles stay in the cache.
    fn slabs(&self) -> impl Iterator<Item = Grid> + use<> {
        const CELLS: usize = 6;
        let (grid, planes) = (self.grid, self.grid.shape[2]);
        let cells = if grid.dimensions == 2 || grid.wraps[2] { planes } else { CELLS };
        (0..planes.saturating_sub(3).max(1)).step_by(cells).map(move |first| {
            let mut slab = grid;
            slab.first[2] += first as i64;
            slab.shape[2] = (cells + 3).min(planes - first);
            slab
        })
    }

    /// The tiles on a `grid` that is some or all of the patch's planes.
    fn tiling(&self, grid: &Grid, coordinates: &Coordinates) -> Tiling {
        /// The widest tile, and the fewest to a cell's side, in two and in three dimensions.
        const FINENESS: [(f64, f64); 2] = [(0.125, 2.0), (0.25, 1.0)];
        let dimensions = grid.dimensions;
        let before = (grid.first[2] - self.grid.first[2]) as usize * grid.shape[0] * grid.shape[1];
        let (widest, fewest) = FINENESS[dimensions - 2];
        let parts = (grid.step / widest).max(fewest) as i64;
        let mut tiles = Grid { step: grid.step / parts as f64, ..*grid };
        let mut shift = DVec3::ZERO;
        for axis in 0..dimensions {
            let (skipped, cut) = if grid.wraps[axis] { (0, 0) } else { (1, 3) };
            tiles.first[axis] = (grid.first[axis] + skipped) * parts;
            tiles.shape[axis] = (grid.shape[axis] - cut) * parts as usize;
            shift[axis] = tiles.step / 2.0;
        }
        let values = grid.combine(&self.log_density[before..][..grid.len()], &tiles, |tile| {
            let within = (tile.rem_euclid(parts) as f64 + 0.5) / parts as f64;
            (tile.div_euclid(parts) - 1, stencil(1.0 + within).1)
        });
        let mut coverage =
            coordinates.coverage(&tiles, shift).unwrap_or_else(|| vec![1.0; tiles.len()]);
        for child in &self.children {
            let [xs, ys, zs] = from_fn(|axis| {
                if axis == dimensions || child.grid.wraps[axis] {
                    return 0..tiles.shape[axis];
                }
                let place = |node: i64| {
                    (node * parts / 2 - tiles.first[axis]).clamp(0, tiles.shape[axis] as i64)
                };
                let span = child.grid.span(axis);
                place(span.start + 1) as usize..place(span.end - 2) as usize
            });
            for row in zs.flat_map(|z| ys.clone().map(move |y| z * tiles.shape[1] + y)) {
                coverage[row * tiles.shape[0]..][xs.clone()].fill(0.0);
            }
        }
        Tiling { tiles, shift, values, coverage }
    }

    /// Visits the tiles of the part that no child covers, but for those of negligible density.
    pub fn for_each_tile(&self, coordinates: &Coordinates, mut visit: impl FnMut(Tile)) {
        const NEGLIGIBLE: f64 = -21.0;
        let Tiling { tiles, shift, values, coverage } = self.tiling(&self.grid, coordinates);
        let strides = [1, tiles.shape[0], tiles.shape[0] * tiles.shape[1]];
        let rise = |index: usize, axis: usize, node: i64| {
            let (span, stride) = (tiles.span(axis), strides[axis]);
            let step_to = |other: usize| values[other] - values[index];
            match (node > span.start, node + 1 < span.end) {
                (true, true) => step_to(index - stride).max(step_to(index + stride)).max(0.0),
                (true, false) => step_to(index - stride).abs(),
                (false, _) => step_to(index + stride).abs(),
            }
        };
        for (index, node) in tiles.nodes().enumerate().filter(|&(k, _)| values[k] > NEGLIGIBLE) {
            let centre = tiles.position(node) + shift;
            let coverage = coverage[index];
            if coverage != 0.0 {
                let rise = (0..tiles.dimensions).map(|axis| rise(index, axis, node[axis])).sum();
                let log_density = values[index];
                visit(Tile { centre, side: tiles.step, log_density, rise, coverage });
            }
        }
    }
}

impl Tile {
    pub fn volume(&self, dimensions: usize) -> f64 {
        self.side * self.side * if dimensions == 2 { 1.0 } else { self.side }
    }

    /// A log density that is not passed in it. The margin is for a peak between the centres.
    pub fn ceiling(&self) -> f64 {
        const MARGIN: f64 = 0.1;
        self.log_density + MARGIN + 0.6 * self.rise
    }

    /// Its term in the integral of the density over the support.
    pub fn mass(&self, dimensions: usize) -> f64 {
        self.log_density.exp() * self.coverage * self.volume(dimensions)
    }

    /// The place in it that numbers from 0 to 1 pick.
    pub fn place(&self, dimensions: usize, uniforms: DVec3) -> DVec3 {
        let offset = from_fn(|axis| if axis < dimensions { uniforms[axis] - 0.5 } else { 0.0 });
        self.centre + self.side * DVec3::from(offset)
    }
}
