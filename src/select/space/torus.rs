//! A sample's characteristic function, from a grid that it is wound around.
//!
//! Wide gaps are closed up first, so outliers and far clusters cost no nodes. What is still too
//! long overlaps itself, which thin tails hardly show.

use std::f64::consts::{FRAC_1_SQRT_2, TAU};

use glam::{DMat3, DVec3};
use rustfft::num_complex::Complex64;

use super::gaps::Gaps;
use super::standardised::{Ends, Standardised};
use crate::base::error::Result;
use crate::base::exec::{Exec, vectorised};
use crate::base::fft;
use crate::base::mesh::Mesh;
use crate::base::spline::sharpening;
use crate::summary::space::cloud::{Cloud, Point};

/// What a torus must hold, in nodes.
#[derive(Clone, Copy)]
pub(super) struct Room {
    /// The gap that is left between the two ends of the data, and between clusters.
    pub margin: f64,
    /// The most nodes along an axis.
    pub longest: usize,
    /// Clusters that are wound onto each other merge into a wider one. So an axis may be longer by
    /// their number, up to this factor.
    pub most_clusters: f64,
    /// The highest frequency wanted, in radians to a node.
    pub band: f64,
}

/// The sample at one frequency. Each stands for its negative too.
#[derive(Clone, Copy)]
pub(super) struct Wave {
    /// In radians to a node.
    pub frequency: DVec3,
    /// The place of its term in a transform.
    index: usize,
    /// What undoes the spline's blur in that term's square.
    sharpening: f64,
}

/// The sample's power at one frequency.
#[derive(Clone, Copy)]
pub(super) struct Power {
    /// P.
    pub whole: f64,
    /// The part of it from pairs that are left out together.
    pub own: f64,
    /// For chains, the variance of the mean of the blocks' characteristic functions.
    pub between_blocks: f64,
}

pub(super) struct Torus<'a> {
    sample: &'a Standardised,
    /// From the sample's units to nodes. Its inverse is triangular, as roots are.
    pub to_nodes: DMat3,
    lengths: [usize; 3],
    gaps: [Gaps; 3],
    pub band: f64,
    /// Along each open axis that is too long, how far from the origin points are clear of others.
    clear: DVec3,
}

impl<'a> Torus<'a> {
    /// A torus for `points`, on which a kernel of this root is `nodes` wide along each axis.
    pub fn new(
        sample: &'a Standardised,
        points: &[Point],
        root: DMat3,
        nodes: f64,
        room: Room,
    ) -> Self {
        let mut rows = aligned(sample, root, nodes).transpose();
        let (mut lengths, mut gaps, mut clear) = ([1; 3], <[Gaps; 3]>::default(), DVec3::INFINITY);
        for axis in 0..sample.dimensions() {
            let (row, ends) = (rows.col(axis), sample.ends[axis]);
            let copies = if ends.is_mirrored() { 2.0 } else { 1.0 };
            if ends.is_closed() {
                // A whole number of laps keeps the two ends together.
                let period = copies * sample.width(axis) * row[axis];
                let laps = (period / room.longest as f64).ceil();
                lengths[axis] = quick_length(period / laps);
                *rows.col_mut(axis) *= lengths[axis] as f64 * laps / period;
            } else {
                let along = points.iter().map(|point| row.dot(sample.standardise(point.position)));
                gaps[axis] = vectorised(
                    #[inline(always)]
                    || Gaps::new(along.clone(), room.margin),
                );
                let needed = copies * gaps[axis].extent + room.margin;
                let mut longest = room.longest as f64;
                if needed > longest && room.most_clusters > 1.0 {
                    let clusters = gaps[axis].clusters(along).min(room.most_clusters);
                    // That leaves a 3-D grid at most 128 nodes to a side.
                    longest = (longest * clusters).min(longest.max(128.0));
                }
                lengths[axis] = quick_length(needed.min(longest));
                if needed > lengths[axis] as f64 {
                    clear[axis] = (lengths[axis] as f64 - room.margin) / 2.0;
                }
            }
        }
        Self { sample, to_nodes: rows.transpose(), lengths, gaps, band: room.band, clear }
    }

    /// The number of nodes: a sum over all frequencies, over this, is an integral over (2π)ᵈ.
    pub fn volume(&self) -> f64 {
        self.lengths.iter().product::<usize>() as f64
    }

    /// The steps between frequencies.
    pub fn spacing(&self) -> DVec3 {
        TAU / DVec3::from(self.lengths.map(|length| length as f64))
    }

    pub fn highest(&self) -> [usize; 3] {
        (self.band / self.spacing()).to_array().map(|steps| steps as usize)
    }

    /// One of each pair of opposite frequencies in the band, without 0.
    pub fn waves(&self) -> Vec<Wave> {
        let (highest, spacing) = (self.highest(), self.spacing());
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let factors: Vec<f64> =
                sharpening(self.lengths[axis]).take(highest[axis] + 1).collect();
            let most = highest[axis] as isize;
            let term = |k: isize| (k as f64 * spacing[axis], factors[k.unsigned_abs()].powi(2));
            (if axis == 0 { 0 } else { -most }..=most).map(term).collect::<Vec<_>>()
        });
        let (mut waves, mut start) = (Vec::with_capacity(xs.len() * ys.len() * zs.len()), 0);
        for &(z, for_z) in &zs {
            for &(y, for_y) in &ys {
                let row = (start..).zip(&xs).map(|(index, &(x, for_x))| Wave {
                    frequency: DVec3::new(x, y, z),
                    index,
                    sharpening: for_x * for_y * for_z,
                });
                let in_band = |wave: &Wave| wave.frequency.length_squared() <= self.band.powi(2);
                waves.extend(row.skip(usize::from((z, y) <= (0.0, 0.0))).take_while(in_band));
                start += xs.len();
            }
        }
        waves
    }

    /// The indices of the points that are clear of others, and of those that may be wound onto them.
    pub fn parted(&self, points: &[Point]) -> [Vec<usize>; 2] {
        let is_clear = |&index: &usize| {
            self.clear == DVec3::INFINITY
                || self.place(&points[index]).abs().cmple(self.clear).all()
        };
        (0..points.len()).partition(is_clear).into()
    }

    /// The power of the sample's cloud, or of a part of it, at each of these waves.
    pub fn powers(&self, cloud: &Cloud, waves: &[Wave], exec: &Exec) -> Result<Vec<Power>> {
        let blocks = &self.sample.blocks;
        if blocks.ranges.is_empty() {
            let transform = self.transform(&cloud.points, exec)?;
            let power = |wave: &Wave| Power {
                whole: wave.sharpening * transform[wave.index].norm_sqr(),
                own: cloud.self_pairs,
                between_blocks: 0.0,
            };
            return Ok(waves.iter().map(power).collect());
        }
        // Over the blocks: Σφ, Σ mass × φ and Σ|φ|².
        let mut sums = vec![(Complex64::ZERO, Complex64::ZERO, 0.0); waves.len()];
        for (done, (block, mass)) in blocks.ranges.iter().zip(&blocks.masses).enumerate() {
            exec.report(done as f64 / blocks.ranges.len() as f64)?;
            let transform =
                self.transform(&cloud.points[block.clone()], &exec.without_progress())?;
            for (wave, sum) in waves.iter().zip(&mut sums) {
                let part = transform[wave.index];
                *sum = (sum.0 + part, sum.1 + part * mass, sum.2 + part.norm_sqr());
            }
        }
        let power = |(wave, (whole, weighted, own)): (&Wave, (Complex64, Complex64, f64))| {
            let (power, shared) = (whole.norm_sqr(), (weighted * whole.conj()).re);
            let scatter = own - 2.0 * shared + (1.0 - blocks.cross_pairs) * power;
            Power {
                whole: wave.sharpening * power,
                own: wave.sharpening * own,
                between_blocks: wave.sharpening * scatter / blocks.cross_pairs,
            }
        };
        Ok(waves.iter().zip(sums).map(power).collect())
    }

    /// Σ mass × exp(−iωᵀx), blurred by the spline. Along a mirrored axis the wave is √2 cos ωx.
    fn transform(&self, points: &[Point], exec: &Exec) -> Result<Vec<Complex64>> {
        const POINTS_PER_REPORT: usize = 1 << 16;
        let mut mesh = Mesh::new(self.lengths.map(|length| length + 3 * usize::from(length > 1)));
        for (done, part) in points.chunks(POINTS_PER_REPORT).enumerate() {
            exec.report((done * POINTS_PER_REPORT) as f64 / points.len() as f64)?;
            vectorised(
                #[inline(always)]
                || self.spread(part, &mut mesh),
            );
        }
        let (mut mesh, axes) = (mesh.wound(self.lengths), 0..self.sample.dimensions());
        for axis in axes.clone().filter(|&axis| self.sample.ends[axis].is_mirrored()) {
            mesh.mirror(axis, FRAC_1_SQRT_2);
        }
        Ok(fft::forward_grid(mesh.values, &self.lengths[axes], &self.highest()))
    }

    #[inline(always)]
    fn place(&self, point: &Point) -> DVec3 {
        let DVec3 { x, y, z } = self.to_nodes * self.sample.standardise(point.position);
        DVec3::new(self.gaps[0].closed(x), self.gaps[1].closed(y), self.gaps[2].closed(z))
    }

    #[inline(always)]
    fn spread(&self, points: &[Point], mesh: &mut Mesh) {
        let lengths = DVec3::from(self.lengths.map(|length| length as f64));
        // A stencil at either very end could leave the mesh.
        let (rates, first, last) = (lengths.recip(), DVec3::splat(1e-9), lengths - 1e-9);
        for point in points {
            let at = self.place(point);
            let wound = at - (at * rates).floor() * lengths;
            mesh.spread(wound.max(first).min(last) + 1.0, point.mass);
        }
    }
}

/// A kernel's standard deviation along each axis, with the other coordinates held fixed.
pub(super) fn conditional_widths(root: DMat3) -> DVec3 {
    let inverse = root.inverse();
    DVec3::from([0, 1, 2].map(|axis| inverse.col(axis).length())).recip()
}

/// About a kernel's least and greatest width in any direction. In two dimensions they span 1.
pub(super) fn width_range(root: DMat3) -> (f64, f64) {
    let widest = (root * root.transpose()).diagonal().max_element().sqrt();
    (conditional_widths(root).min_element(), widest)
}

/// The map to nodes: along the kernel, except that a period must lie along an axis of the grid.
fn aligned(sample: &Standardised, root: DMat3, nodes: f64) -> DMat3 {
    let mut frame = root;
    for axis in (0..3).filter(|&axis| sample.ends[axis] == Ends::Periodic) {
        (0..3).for_each(|column| frame.col_mut(column)[axis] = 0.0);
        *frame.col_mut(axis) = DVec3::AXES[axis];
    }
    let whiten = frame.inverse();
    let mut rates = nodes / conditional_widths(whiten * root);
    if sample.dimensions() == 2 {
        rates.z = 1.0;
    }
    DMat3::from_diagonal(rates) * whiten
}

/// The next length of 4, 5, 6 or 7 times a power of two.
fn quick_length(least: f64) -> usize {
    let least = (least.ceil() as usize).max(8);
    least.next_multiple_of(1 << (least.ilog2() - 2))
}
