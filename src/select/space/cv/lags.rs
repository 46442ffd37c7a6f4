//! The part of the least-squares score that comes from pairs with a point in the tails.
//!
//! Tails are too long for a grid, but their points have few neighbours. So the pairs are listed
//! once, and gathered by their differences. Each trial matrix is then a short sum over those.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use glam::{DMat3, DVec3};

use crate::base::error::Result;
use crate::base::exec::{Exec, vectorised};
use crate::base::kernel::{GAUSSIAN_PEAK, Kernel};
use crate::select::space::standardised::Standardised;
use crate::select::space::waves::Waves;
use crate::sum::space::{Bumps, Tree};
use crate::summary::space::cells::{Cell, Sums, terms};

/// In bandwidths. The differences in a cell are replaced by a few with their mean and covariance,
/// which moves the minimum by about 0.1%.
const CELL: f64 = 0.5;

/// With more pairs than this for each point, an estimate for each trial is the quicker way.
const MOST_NEIGHBOURS: f64 = 2e4;

/// Differences, in the sample's units, with the weights of the two Gaussians in the score.
pub(super) struct Lags {
    dimensions: usize,
    terms: Waves,
}

impl Lags {
    /// For the pairs within `reach` widths of this root that are not both in the `bulk`; `None` if
    /// they are too many. The pairs that are not left out together have the weight `pairs`.
    pub fn new(
        sample: &Standardised,
        (root, reach): (DMat3, f64),
        [bulk, tails]: &[Vec<usize>; 2],
        pairs: f64,
        exec: &Exec,
    ) -> Result<Option<Self>> {
        const TRIED: usize = 64;
        const POINTS_PER_REPORT: usize = 256;
        let (cloud, blocks, kernel) = (&sample.cloud, &sample.blocks, Kernel::Gaussian);
        let frame = sample.model(kernel, root)?.frame();
        let bumps = Bumps { cloud: cloud.clone(), frame, kernel, scales: Vec::new() };
        let tree = |part| Tree::new(&bumps, part, &exec.starting());
        // Two points of the tails are listed from the one that is behind along the first axis.
        let trees = [(tree(bulk)?, false), (tree(tails)?, true)];

        let (stride, mut count) = (tails.len().div_ceil(TRIED).max(1), 0);
        for &index in tails.iter().step_by(stride) {
            for (tree, is_ahead) in &trees {
                tree.for_each_near(bumps.whitened(index), reach, *is_ahead, |near| {
                    count += near.len()
                });
            }
        }
        if (count * stride) as f64 > MOST_NEIGHBOURS * cloud.points.len() as f64 {
            return Ok(None);
        }

        let has_blocks = !blocks.ranges.is_empty();
        let [mut all, mut own] = [reach, if has_blocks { reach } else { 0.0 }]
            .map(|reach| Histogram::new(reach, cloud.dimensions));
        for (done, &index) in tails.iter().enumerate() {
            if done % POINTS_PER_REPORT == 0 {
                exec.report(done as f64 / tails.len() as f64)?;
            }
            let (mass, block) = (cloud.points[index].mass, blocks.left_out(cloud, index).0);
            for (tree, is_ahead) in &trees {
                vectorised(
                    #[inline(always)]
                    || {
                        tree.for_each_near(
                            bumps.whitened(index),
                            reach,
                            *is_ahead,
                            #[inline(always)]
                            |found| {
                                for near in found {
                                    // A pair counts in both orders, unless it is listed from both ends.
                                    let orders =
                                        if *is_ahead && near.offset.x == 0.0 { 1.0 } else { 2.0 };
                                    // An observation's pair with itself is left to a closed form.
                                    let other = near.height
                                        - if near.index == index {
                                            cloud.share(index)
                                        } else {
                                            0.0
                                        };
                                    all.add(near.offset, orders * mass * other);
                                    if has_blocks && block.contains(&near.index) {
                                        own.add(near.offset, orders * mass * other);
                                    }
                                }
                            },
                        )
                    },
                );
            }
        }
        let overlap = SQRT_2.powi(-(cloud.dimensions as i32));
        let all = all.atoms().map(|(lag, mass)| (lag, [overlap * mass, -2.0 * mass / pairs]));
        let own = own.atoms().map(|(lag, mass)| (lag, [0.0, 2.0 * mass / pairs]));
        let standard = |(lag, weights)| (frame.colour_step(lag) / sample.units, weights);
        Ok(Some(Self {
            dimensions: cloud.dimensions,
            terms: all.chain(own).map(standard).collect(),
        }))
    }

    /// Σ weight × (K∗K − 2K/pairs) at the differences, for the Gaussian that has this root.
    pub fn score(&self, root: DMat3) -> f64 {
        let sum = self.terms.smoothed(root.inverse().transpose() * FRAC_1_SQRT_2);
        sum * GAUSSIAN_PEAK.powi(self.dimensions as i32) / root.determinant()
    }
}

/// The moments of the differences in each cell. A difference and its negative are one.
struct Histogram {
    /// From the middle to either end of an axis, in cells.
    half: DVec3,
    strides: DVec3,
    cells: Vec<Sums>,
}

impl Histogram {
    fn new(reach: f64, dimensions: usize) -> Self {
        let half = (reach / CELL).ceil() + 1.0;
        let (side, layers) = (2.0 * half, if dimensions == 2 { 1.0 } else { 2.0 * half });
        Self {
            half: DVec3::new(0.0, half, (layers / 2.0).floor()),
            strides: DVec3::new(1.0, half, half * side),
            cells: vec![Sums::default(); (half * side * layers) as usize],
        }
    }

    #[inline(always)]
    fn add(&mut self, lag: DVec3, weight: f64) {
        let lag = lag * 1.0_f64.copysign(lag.x);
        let position = lag * (1.0 / CELL) + self.half;
        let corner = position.floor();
        let sums = &mut self.cells[corner.dot(self.strides) as u32 as usize];
        let terms = terms(position - corner, weight, 0.0);
        (0..terms.len()).for_each(|term| sums[term] += terms[term]);
    }

    /// Differences and their weights.
    fn atoms(&self) -> impl Iterator<Item = (DVec3, f64)> {
        let [_, row, layer] = self.strides.to_array().map(|stride| stride as usize);
        let mut atoms = Vec::new();
        for (place, &sums) in self.cells.iter().enumerate().filter(|(_, sums)| sums[0] > 0.0) {
            let corner = [place % row, place % layer / row, place / layer];
            let index = DVec3::from(corner.map(|index| index as f64)) - self.half;
            let cell = Cell { index, sums };
            cell.for_each_point(|offset, weight| atoms.push(((index + offset) * CELL, weight)));
        }
        atoms.into_iter()
    }
}
