//! A dense grid of cubic B-spline weights in two or three dimensions.

use glam::DVec3;

use crate::base::error::Result;
use crate::base::exec::{Exec, prefetch, vectorised};
use crate::base::spline::{apply, stencil, stencil_slopes};

type Stencil = (usize, [f64; 4]);

/// Positions are counted in nodes, and keep more than one node clear below and two above.
#[derive(Clone, Debug)]
pub(crate) struct Mesh {
    /// In two dimensions the last length is 1.
    pub shape: [usize; 3],
    /// With the first axis fastest.
    pub values: Vec<f64>,
}

impl Mesh {
    pub fn new(shape: [usize; 3]) -> Self {
        // −0 adds nothing either, but is written now. A page that is read first faults twice.
        Self { shape, values: vec![-0.0; shape.iter().product()] }
    }

    /// Calls `visit` with the start and the weight of each row that two stencils cover.
    #[inline(always)]
    fn for_rows(shape: [usize; 3], y: Stencil, z: Stencil, mut visit: impl FnMut(usize, f64)) {
        if shape[2] == 1 {
            for j in 0..4 {
                visit((y.0 + j) * shape[0], y.1[j]);
            }
            return;
        }
        for k in 0..4 {
            for j in 0..4 {
                visit(((z.0 + k) * shape[1] + y.0 + j) * shape[0], y.1[j] * z.1[k]);
            }
        }
    }

    /// Asks for the nodes around a position.
    #[inline(always)]
    pub fn prefetch(&self, position: DVec3) {
        let [x, y, z] = position.to_array().map(stencil);
        Self::for_rows(
            self.shape,
            y,
            z,
            #[inline(always)]
            |row, _| prefetch(self.values.as_ptr().wrapping_add(row + x.0), 1),
        );
    }

    /// Adds a mass to the nodes around its position.
    #[inline(always)]
    pub fn spread(&mut self, position: DVec3, mass: f64) {
        let (first, weights) = stencil(position.x);
        let (along, values) = (weights.map(|weight| weight * mass), self.values.as_mut_slice());
        Self::for_rows(
            self.shape,
            stencil(position.y),
            stencil(position.z),
            #[inline(always)]
            |row, weight| {
                let nodes = &mut values[row + first..][..4];
                (0..4).for_each(|i| nodes[i] += weight * along[i]);
            },
        );
    }

    #[inline(always)]
    fn under(&self, (first, weights): Stencil, y: Stencil, z: Stencil) -> f64 {
        let mut sums = [0.0; 4];
        Self::for_rows(
            self.shape,
            y,
            z,
            #[inline(always)]
            |row, weight| {
                let nodes = &self.values[row + first..][..4];
                (0..4).for_each(|i| sums[i] += weight * nodes[i]);
            },
        );
        apply(&sums, (0, weights))
    }

    /// The spline that has these values as its coefficients.
    #[inline(always)]
    pub fn interpolate(&self, at: DVec3) -> f64 {
        self.under(stencil(at.x), stencil(at.y), stencil(at.z))
    }

    /// Writes the coefficients of that spline along the first axis, through `at`, to `line`. With a
    /// `direction`, they are those of its derivative along the other axes' part of that.
    #[inline(always)]
    pub fn line(&self, at: DVec3, direction: Option<DVec3>, line: &mut Vec<f64>) {
        line.clear();
        line.resize(self.shape[0], 0.0);
        let (y, z) = (stencil(at.y), stencil(at.z));
        let Some(direction) = direction else { return self.add_rows(y, z, 1.0, line) };
        if direction.y != 0.0 {
            self.add_rows(stencil_slopes(at.y), z, direction.y, line);
        }
        if direction.z != 0.0 {
            self.add_rows(y, stencil_slopes(at.z), direction.z, line);
        }
    }

    #[inline(always)]
    fn add_rows(&self, y: Stencil, z: Stencil, factor: f64, line: &mut [f64]) {
        let (length, is_flat) = (self.shape[0], self.shape[2] == 1);
        let planes = if is_flat { &[1.0][..] } else { &z.1 };
        for (plane, weight) in (if is_flat { 0 } else { z.0 }..).zip(planes) {
            let rows = &self.values[(plane * self.shape[1] + y.0) * length..];
            let [a, b, c, d] = [0, 1, 2, 3].map(|row| &rows[row * length..][..line.len()]);
            let w = y.1.map(|of_row| of_row * weight * factor);
            for i in 0..line.len() {
                line[i] += (w[0] * a[i] + w[1] * b[i]) + (w[2] * c[i] + w[3] * d[i]);
            }
        }
    }

    /// Its gradient, in units of nodes.
    #[inline(always)]
    pub fn gradient(&self, at: DVec3) -> DVec3 {
        let (x, y, z) = (stencil(at.x), stencil(at.y), stencil(at.z));
        DVec3::new(
            self.under(stencil_slopes(at.x), y, z),
            self.under(x, stencil_slopes(at.y), z),
            if self.shape[2] == 1 { 0.0 } else { self.under(x, y, stencil_slopes(at.z)) },
        )
    }

    /// The mesh wound around circles of these `lengths`, which start at its second nodes.
    pub fn wound(&self, lengths: [usize; 3]) -> Self {
        let mut wound = Self::new(lengths);
        let around = |axis: usize, node: usize| (node + lengths[axis] - 1) % lengths[axis];
        for (index, row) in self.values.chunks(self.shape[0]).enumerate() {
            let (y, z) = (around(1, index % self.shape[1]), around(2, index / self.shape[1]));
            let circle = &mut wound.values[(z * lengths[1] + y) * lengths[0]..][..lengths[0]];
            circle[lengths[0] - 1] += row[0];
            for lap in row[1..].chunks(lengths[0]) {
                circle.iter_mut().zip(lap).for_each(|(sum, value)| *sum += value);
            }
        }
        wound
    }

    /// Sets each value of a [wound](Self::wound) mesh to `factor` times the sum of itself and its
    /// mirror image in the first node of an axis.
    pub fn mirror(&mut self, axis: usize, factor: f64) {
        let (length, stride) = (self.shape[axis], self.shape[..axis].iter().product::<usize>());
        for slab in self.values.chunks_mut(length * stride) {
            for node in 0..=length / 2 {
                let (here, there) = (node * stride, (length - node) % length * stride);
                for offset in 0..stride {
                    let sum = factor * (slab[here + offset] + slab[there + offset]);
                    (slab[here + offset], slab[there + offset]) = (sum, sum);
                }
            }
        }
    }

    /// Adds `factor` times a mesh of the same shape.
    pub fn add(&mut self, other: &Self, factor: f64) {
        self.values.iter_mut().zip(&other.values).for_each(|(sum, value)| *sum += factor * value);
    }

    /// Convolves each axis with an even filter of an odd number of `taps`. Beyond the edges there
    /// is no mass.
    pub fn convolve(&mut self, taps: &[Vec<f64>], exec: &Exec) -> Result<()> {
        const NANOSECONDS_PER_TAP: f64 = 0.06;
        let (shape, mut filtered, mut stride) = (self.shape, vec![0.0; self.values.len()], 1);
        for (axis, taps) in taps.iter().enumerate() {
            let (radius, length) = (taps.len() / 2, shape[axis]);
            let filter = |first: usize, rows: &mut [&mut [f64]]| {
                let mut padded = vec![0.0; if axis == 0 { length + 2 * radius } else { 0 }];
                for (row, sums) in (first..).zip(rows) {
                    let start = row * shape[0];
                    if axis == 0 {
                        padded[radius..][..length].copy_from_slice(&self.values[start..][..length]);
                        combine(&padded, 1, taps, sums);
                    } else {
                        let place = start / stride % length;
                        let (before, after) = (radius.min(place), radius.min(length - 1 - place));
                        let taps = &taps[radius - before..=radius + after];
                        combine(&self.values[start - before * stride..], stride, taps, sums);
                    }
                }
            };
            let nanoseconds = NANOSECONDS_PER_TAP * (taps.len() * shape[0]) as f64;
            exec.share_slices(
                &mut Vec::from_iter(filtered.chunks_mut(shape[0])),
                nanoseconds,
                filter,
            )?;
            std::mem::swap(&mut self.values, &mut filtered);
            stride *= length;
        }
        Ok(())
    }
}

/// Sets each `sums[i]` to Σ `taps[k]` × `values[i + k × stride]`.
fn combine(values: &[f64], stride: usize, taps: &[f64], sums: &mut [f64]) {
    vectorised(
        #[inline(always)]
        || match sums.len() {
            24.. => combine_by::<24>(values, stride, taps, sums),
            8.. => combine_by::<8>(values, stride, taps, sums),
            _ => combine_by::<1>(values, stride, taps, sums),
        },
    );
}

/// The sums of a run stay in registers while the taps go by. The last run overlaps the one before.
#[inline(always)]
fn combine_by<const RUN: usize>(values: &[f64], stride: usize, taps: &[f64], sums: &mut [f64]) {
    for start in (0..sums.len()).step_by(RUN) {
        let (start, mut run) = (start.min(sums.len() - RUN), [0.0; RUN]);
        for (k, tap) in taps.iter().enumerate() {
            let values = &values[start + k * stride..][..RUN];
            for i in 0..RUN {
                run[i] += tap * values[i];
            }
        }
        sums[start..][..RUN].copy_from_slice(&run);
    }
}
