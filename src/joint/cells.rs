//! The pass over a large joint sample: the mass, mean and covariance of each occupied cell.
//!
//! A few points with those moments then stand for a cell's observations. That is an error of third
//! order in its width, and none at all for a lone observation or for rounded data.

use std::hash::BuildHasher;
use std::ops::Range;

use glam::{DMat3, DVec3};
use hashbrown::{DefaultHashBuilder, HashTable};

use super::cloud::{Cloud, Point};
use super::frame::Frame;
use crate::error::Result;
use crate::exec::{Exec, prefetch};
use crate::kernel::{GAUSSIAN_PEAK, Kernel};
use crate::matrix::{outer, padded, semidefinite_root};
use crate::quadrature::edge;
use crate::sample::{JointRows, Tally, pieces};

/// A variance below this, in squared cell widths, is the rounding of the sums.
const NO_VARIANCE: f64 = 1e-9;

/// The skews of cells add as a random walk, or in step along a line or plane of them. This times
/// the root of the sum of their squares covers both.
pub(super) const IN_STEP: f64 = 3.0;

/// The bits of a cell's index, over all axes, by which it is first looked for.
const RECENT_BITS: usize = 18;

/// Σ weight × (1, weight, x, y, x², xy, y², z, xz, yz, z²), with coordinates in widths from the
/// cell's corner. Two dimensions use the first seven.
pub(crate) type Sums = [f64; 11];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    /// Whole numbers: the lowest corner, in widths from the origin.
    pub index: DVec3,
    pub sums: Sums,
}

impl Cell {
    fn mass(&self) -> f64 {
        self.sums[0]
    }

    /// The mean from the corner, and the covariance, in widths.
    pub fn moments(&self) -> (DVec3, DMat3) {
        let [_, _, x, y, xx, xy, yy, z, xz, yz, zz] = self.sums.map(|sum| sum / self.mass());
        let mean = DVec3::new(x, y, z);
        (mean, DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]) - outer(mean, mean))
    }

    /// Whether the cell is worth at least `count` observations, which are not all equal.
    pub fn is_spread_crowd(&self, count: f64) -> bool {
        self.mass().powi(2) >= count * self.sums[1]
            && self.moments().1.diagonal().max_element() > NO_VARIANCE
    }

    /// The sums for coordinates `shift` + `scale` × these.
    pub fn moved(&self, shift: DVec3, scale: DVec3) -> Sums {
        let [mass, self_pairs, x, y, xx, xy, yy, z, xz, yz, zz] = self.sums;
        let scaled = DVec3::new(x, y, z) * scale;
        let first = scaled + mass * shift;
        let second = |i: usize, j: usize, sum: f64| {
            scale[i] * scale[j] * sum + scaled[i] * shift[j] + shift[i] * first[j]
        };
        let [xx, xy, yy] = [second(0, 0, xx), second(0, 1, xy), second(1, 1, yy)];
        let [xz, yz, zz] = [second(0, 2, xz), second(1, 2, yz), second(2, 2, zz)];
        [mass, self_pairs, first.x, first.y, xx, xy, yy, first.z, xz, yz, zz]
    }

    /// Visits two points for each direction in which the observations spread, which together have
    /// their mass, mean and covariance. A point is its offset in widths, and its mass.
    #[inline]
    pub fn for_each_point(&self, mut visit: impl FnMut(DVec3, f64)) {
        let (mean, covariance) = self.moments();
        let (root, _) = semidefinite_root(covariance, [0, 1, 2], NO_VARIANCE);
        let directions = || (0..3).map(|axis| root.col(axis)).filter(|&d| d != DVec3::ZERO);
        let rank = directions().count() as f64;
        if rank == 0.0 {
            visit(mean, self.mass());
        }
        for step in directions().map(|direction| direction * rank.sqrt()) {
            visit(mean + step, self.mass() / (2.0 * rank));
            visit(mean - step, self.mass() / (2.0 * rank));
        }
    }

    /// What using those points can cost a sum with this `peak`, if the cell has these `widths`.
    pub fn doubt(&self, frame: &Frame, kernel: Kernel, widths: DVec3, peak: f64) -> Doubt {
        let (moments, sides, dimensions) = (self.moments(), sides(frame, widths), frame.dimensions);
        if moments.1.diagonal().max_element() <= NO_VARIANCE {
            return Doubt::default();
        }
        let content = Content::new(self.mass() / peak, moments, sides);
        let share = content.mass * GAUSSIAN_PEAK.powi(dimensions as i32);
        let filled = |axis: usize| (sides.col(axis)[axis] * GAUSSIAN_PEAK).min(1.0);
        let on_edges = content.on_edges(kernel, dimensions, sides)
            * (0..dimensions).map(filled).product::<f64>();
        // However wide it is, the error is at most all that it adds.
        let of_own = content.skew_error().min(1.0);
        Doubt { of_own, from_skew: share * of_own, on_edges: on_edges.min(share) }
    }
}

/// What one cell adds to the error of a sum, within the volume of a kernel.
#[derive(Default)]
pub(crate) struct Doubt {
    /// Over its own term's peak. The others are over the sum's.
    pub of_own: f64,
    pub from_skew: f64,
    pub on_edges: f64,
}

/// The occupied cells of a lattice with no limits, in the order in which they were first seen.
#[derive(Clone, Debug)]
pub(crate) struct Cells {
    pub dimensions: usize,
    pub origin: DVec3,
    /// In two dimensions the third is 1.
    pub widths: DVec3,
    pub cells: Vec<Cell>,
    pub tally: Tally,
    slots: HashTable<u32>,
    hasher: DefaultHashBuilder,
    /// The slot last used for each value of the low bits of an index. It saves nearly all hashing.
    recent: Vec<u32>,
}

impl Cells {
    pub fn new(dimensions: usize, origin: DVec3, widths: DVec3) -> Self {
        let (cells, tally, slots, hasher, recent) = Default::default();
        Self { dimensions, origin, widths, cells, tally, slots, hasher, recent }
    }

    /// Bins all of the rows, unless that takes more than `most` cells.
    pub fn of_rows(self, rows: &JointRows, most: usize, exec: &Exec) -> Result<Option<Self>> {
        const NANOSECONDS: f64 = 6.0;
        const ROWS_PER_PART: usize = 1 << 20;
        /// What a million normal rows fill, in two and three dimensions.
        const USUAL_CELLS: [usize; 2] = [28_000, 114_000];
        const ROWS_PER_CHECK: usize = 1 << 14;
        // Sums depend on their order, so the rows are dealt to a number of parts that only the
        // size decides, whatever the number of threads.
        let count = if rows.len() < 1 << 24 { 2 } else { 8 };
        let mut parts = vec![(self, Ok(())); count];
        let add =
            |(): &mut (), ((cells, outcome), share): (&mut (Self, Result<()>), Range<usize>)| {
                cells.reserve(most.min(USUAL_CELLS[cells.dimensions - 2]));
                for rows_now in pieces(share, ROWS_PER_CHECK) {
                    if outcome.is_ok() && cells.cells.len() <= most {
                        *outcome = cells.add_rows(rows, rows_now);
                    }
                }
            };
        for round in pieces(0..rows.len(), count * ROWS_PER_PART) {
            exec.report(round.start as f64 / rows.len() as f64)?;
            let jobs = parts.iter_mut().zip(pieces(round.clone(), round.len().div_ceil(count)));
            exec.without_progress().share(jobs, NANOSECONDS * round.len() as f64, || (), add)?;
            for (cells, outcome) in &parts {
                outcome.clone()?;
                if cells.cells.len() > most {
                    return Ok(None);
                }
            }
        }
        let merged = parts.into_iter().map(|(cells, _)| cells).reduce(|mut all, part| {
            all.merge(&part);
            all
        });
        Ok(merged.filter(|all| all.cells.len() <= most && all.is_finite()))
    }

    /// Makes room for `count` cells in all.
    fn reserve(&mut self, count: usize) {
        let Self { cells, slots, hasher, .. } = self;
        let more = count.saturating_sub(cells.len());
        slots.reserve(more, |&slot| hash(hasher, cells[slot as usize].index));
        cells.reserve(more);
    }

    /// False if an observation is so many widths out that its index overflowed.
    pub fn is_finite(&self) -> bool {
        self.cells.iter().all(|cell| cell.index.is_finite())
    }

    pub fn add_rows(&mut self, rows: &JointRows, range: Range<usize>) -> Result<()> {
        let mut tally = self.tally;
        let outcome = rows.read(
            range,
            &mut tally,
            #[inline(always)]
            |columns, weights| self.add_block(columns, weights),
        );
        self.tally = tally;
        outcome
    }

    /// Adds rows that have been checked, without counting them.
    #[inline(always)]
    pub fn add_block(&mut self, columns: [&[f64]; 3], weights: &[f64]) {
        if self.recent.is_empty() {
            self.recent = vec![0; 1 << RECENT_BITS];
        }
        match self.dimensions {
            2 => self.add_columns::<2, 7>(columns, weights),
            _ => self.add_columns::<3, 11>(columns, weights),
        }
    }

    #[inline(always)]
    fn add_columns<const D: usize, const TERMS: usize>(
        &mut self,
        columns: [&[f64]; 3],
        weights: &[f64],
    ) {
        /// Rows located together in vector registers.
        const LANES: usize = 64;
        /// Adding this leaves a whole number, of either sign, in the low bits.
        const WHOLE: f64 = (3_u64 << 51) as f64;
        let (bits, rates) = (RECENT_BITS / D, self.widths.recip());
        let (mut indices, mut offsets) = ([[0.0; LANES]; 3], [[0.0; LANES]; 3]);
        for rows in pieces(0..weights.len(), LANES) {
            let mut keys = [0; LANES];
            for axis in 0..D {
                let (origin, rate) = (self.origin[axis], rates[axis]);
                for (lane, value) in (0..LANES).zip(&columns[axis][rows.clone()]) {
                    let position = (value - origin) * rate;
                    // Adding 0 turns −0 into 0.
                    let index = position.floor() + 0.0;
                    (indices[axis][lane], offsets[axis][lane]) = (index, position - index);
                    keys[lane] |= ((index + WHOLE).to_bits() % (1 << bits)) << (bits * axis);
                }
            }
            // The cells are beyond the near caches, so all are asked for before any is used.
            let mut slots = [0; LANES];
            for (slot, key) in slots.iter_mut().zip(&keys[..rows.len()]) {
                *slot = self.recent[*key as usize % (1 << RECENT_BITS)] as usize;
                let cell = self.cells.as_ptr().wrapping_add(*slot).cast::<f64>();
                prefetch(cell);
                prefetch(cell.wrapping_add(7));
                prefetch(cell.wrapping_add(TERMS + 2));
            }
            for (lane, &weight) in (0..LANES).zip(&weights[rows]) {
                let index = DVec3::new(indices[0][lane], indices[1][lane], indices[2][lane]);
                let differs = |cell: &Cell| {
                    (0..D).fold(0, |any, axis| {
                        any | cell.index[axis].to_bits() ^ index[axis].to_bits()
                    })
                };
                let cell = match self.cells.get_mut(slots[lane]) {
                    Some(cell) if differs(cell) == 0 => cell,
                    _ => {
                        let slot = self.slot(index);
                        self.recent[keys[lane] as usize] = slot as u32;
                        &mut self.cells[slot]
                    }
                };
                let (x, y, z) = (offsets[0][lane], offsets[1][lane], offsets[2][lane]);
                let terms = [1.0, weight, x, y, x * x, x * y, y * y, z, x * z, y * z, z * z];
                (0..TERMS).for_each(|term| cell.sums[term] += weight * terms[term]);
            }
        }
    }

    /// The place of the cell with this index, which is made if there is none.
    #[inline(never)]
    fn slot(&mut self, index: DVec3) -> usize {
        let Self { cells, slots, hasher, .. } = self;
        let entry = slots.entry(
            hash(hasher, index),
            |&slot| cells[slot as usize].index == index,
            |&slot| hash(hasher, cells[slot as usize].index),
        );
        let slot = *entry.or_insert(cells.len() as u32).get() as usize;
        if slot == cells.len() {
            cells.push(Cell { index, sums: Sums::default() });
        }
        slot
    }

    pub fn add_cell(&mut self, cell: &Cell) {
        let slot = self.slot(cell.index);
        self.cells[slot].sums.iter_mut().zip(cell.sums).for_each(|(sum, part)| *sum += part);
    }

    /// Takes in cells of the same origin and widths.
    pub fn merge(&mut self, other: &Self) {
        other.cells.iter().for_each(|cell| self.add_cell(cell));
        self.tally.used += other.tally.used;
        self.tally.dropped += other.tally.dropped;
    }

    /// The [points](Cell::for_each_point) of every cell, and each one's [share](Cloud::share).
    pub fn points(&self) -> (Vec<Point>, Vec<f64>) {
        let most = 2 * self.dimensions * self.cells.len();
        let (mut points, mut shares) = (Vec::with_capacity(most), Vec::with_capacity(most));
        for cell in &self.cells {
            cell.for_each_point(|offset, mass| {
                let position = self.origin + (cell.index + offset) * self.widths;
                points.push(Point { position, mass });
            });
            shares.resize(points.len(), cell.sums[1] / cell.mass());
        }
        (points, shares)
    }

    /// The cloud of the `rows` that were binned.
    pub fn cloud(&self, rows: &JointRows) -> Result<Cloud> {
        let (points, shares) = self.points();
        let cell_widths =
            self.widths.with_z(if self.dimensions == 2 { 0.0 } else { self.widths.z });
        Ok(Cloud { cell_widths, ..Cloud::of_rows(rows, points, shares, self.tally)? })
    }

    /// The widths of cells that are likely to keep within `error` of a Gaussian sum's peak.
    pub fn widths_for(frame: &Frame, error: f64) -> DVec3 {
        /// How far chance takes the worst cell beyond an evenly filled one.
        const UNEVEN: f64 = 1.6;
        let widths = |share: f64| {
            padded(&(frame.conditional_widths() * share).to_array()[..frame.dimensions], 1.0)
        };
        let is_fine = |share: f64| {
            let sides = sides(frame, widths(share));
            let mass = (sides + DMat3::from_diagonal(DVec3::Z * (3 - frame.dimensions) as f64))
                .determinant();
            let even = Content::new(mass, (DVec3::splat(0.5), DMat3::IDENTITY / 12.0), sides);
            UNEVEN * even.error(Kernel::Gaussian, frame.dimensions, sides) <= error
        };
        widths(edge(0.0, 1.0, is_fine))
    }

    fn middle(&self, cell: &Cell) -> DVec3 {
        let [mass, _, x, y, _, _, _, z, ..] = cell.sums;
        self.origin + (cell.index + DVec3::new(x, y, z) / mass) * self.widths
    }

    /// The sum at the heaviest cell, in whitened coordinates: about its peak, and not much more.
    fn peak(&self, frame: &Frame, kernel: Kernel) -> f64 {
        const NEAR: f64 = 3.0;
        let heaviest = self.cells.iter().max_by(|a, b| a.mass().total_cmp(&b.mass()));
        let centre = heaviest.map_or(self.origin, |cell| self.middle(cell));
        let term = |cell: &Cell| {
            let u = frame.whiten_step(self.middle(cell) - centre);
            let factors = u.to_array().into_iter().take(self.dimensions).map(|u| kernel.pdf(u));
            if u.abs().max_element() < NEAR { cell.mass() * factors.product::<f64>() } else { 0.0 }
        };
        self.cells.iter().map(term).sum()
    }

    /// About the most that using [`points`](Self::points) for the observations can move a sum, as
    /// a share of its peak.
    pub fn error(&self, frame: &Frame, kernel: Kernel) -> f64 {
        let (sides, peak) = (sides(frame, self.widths), self.peak(frame, kernel));
        let error = |cell: &Cell| match cell.moments() {
            (_, covariance) if covariance.diagonal().max_element() <= NO_VARIANCE => 0.0,
            moments => Content::new(cell.mass() / peak, moments, sides).error(
                kernel,
                self.dimensions,
                sides,
            ),
        };
        self.cells.iter().map(error).fold(0.0, f64::max)
    }
}

#[inline(always)]
fn hash(hasher: &DefaultHashBuilder, index: DVec3) -> u64 {
    hasher.hash_one((index.x.to_bits(), index.y.to_bits(), index.z.to_bits()))
}

/// The whitened sides of a cell, as columns. In two dimensions the third is 0.
fn sides(frame: &Frame, widths: DVec3) -> DMat3 {
    let [x, y, z] = DVec3::AXES.map(|axis| frame.whiten_step(axis * widths));
    DMat3::from_cols(x, y, if frame.dimensions == 2 { DVec3::ZERO } else { z })
}

/// A cell's observations in whitened coordinates.
struct Content {
    /// Over the estimate's peak.
    mass: f64,
    /// The farthest that they can be from their mean, along each axis.
    extent: DVec3,
    covariance: DMat3,
}

impl Content {
    fn new(mass: f64, (mean, covariance): (DVec3, DMat3), sides: DMat3) -> Self {
        let extent = sides.abs() * mean.max(1.0 - mean);
        Self { mass, extent, covariance: sides * covariance * sides.transpose() }
    }

    /// The most by which the third moment can move the cell's term, over that term's peak.
    fn skew_error(&self) -> f64 {
        /// The largest third derivative of the Gaussian, over 3! and its peak.
        const THIRD_ORDER: f64 = 0.23;
        // A third moment is at most the variance times the greatest deviation.
        THIRD_ORDER * ((self.covariance.abs() * DVec3::ONE).max_element() * self.extent.length())
    }

    /// The error, over the peak, if all of the cells nearby are like this one.
    fn error(&self, kernel: Kernel, dimensions: usize, sides: DMat3) -> f64 {
        let share = self.mass * GAUSSIAN_PEAK.powi(dimensions as i32);
        self.skew_error() * (IN_STEP * share.sqrt()).min(1.0)
            + self.on_edges(kernel, dimensions, sides)
    }

    /// The part of that which a compact kernel adds.
    fn on_edges(&self, kernel: Kernel, dimensions: usize, sides: DMat3) -> f64 {
        let Some(profile) = kernel.profile() else {
            return 0.0;
        };
        // A layer of cells lies on each jump and corner, and only those err by more.
        let (half_width, sides) = (kernel.half_width(), sides.diagonal());
        let volume = sides.to_array()[..dimensions].iter().product::<f64>();
        let on_edges = |axis: usize| {
            let deviation = self.covariance.col(axis)[axis].max(0.0).sqrt() / half_width;
            let moved = profile.total_jump() * f64::from(deviation > 0.0) / 2.0
                + profile.total_corner() * deviation / 2.0
                + profile.most_curvature() * deviation * deviation;
            moved * self.mass / volume * sides[axis] / half_width
        };
        (0..dimensions).map(on_edges).sum()
    }
}
