//! The boxes of an open cloud as many points, for an estimate that looks for detail at every scale.
//!
//! The few points that stand for a box under a wide kernel would be spikes under a narrow one.

use glam::DVec3;

use super::lines::Line;
use super::{EXACT, JointSnapshot};
use crate::base::error::Result;
use crate::base::lattice::evenly_spread;
use crate::base::matrix::semidefinite_root;
use crate::base::support::Support;
use crate::summary::space::cells::NO_VARIANCE;
use crate::summary::space::{Cloud, Point};

impl JointSnapshot {
    /// The cloud of `size` observations in which those of a box are spread evenly, with its mean
    /// and about its covariance. Those on a point mass of a column keep that value.
    pub fn scattered(&self, size: f64, supports: [Support; 3]) -> Result<Cloud> {
        const MOST_PAIRS: f64 = 8.0;
        let (dimensions, [lowest, highest]) = (self.tree.dimensions, self.extremes);
        let lines = (0..dimensions).flat_map(|axis| {
            Line::all(&self.nodes, axis, self.extremes).into_iter().map(move |line| (axis, line))
        });
        let (lines, mut points, mut shares) = (Vec::from_iter(lines), Vec::new(), Vec::new());
        for node in self.nodes.iter() {
            let (cell, first) = (node.cell(), points.len());
            let (mean, covariance) = cell.moments();
            let (root, _) = semidefinite_root(covariance, [0, 1, 2], NO_VARIANCE);
            let pairs = match node.level == EXACT || root.diagonal() == DVec3::ZERO {
                true => 0,
                false => (cell.count() / 2.0).round().clamp(1.0, MOST_PAIRS) as usize,
            };
            for pair in 0..pairs {
                let offset =
                    root * (evenly_spread(dimensions, first / 2 + pair) - 0.5) * 12_f64.sqrt();
                points.extend([mean + offset, mean - offset].map(|place| Point {
                    position: (node.corner + place * node.sides()).clamp(lowest, highest),
                    mass: node.mass() / (2 * pairs) as f64,
                }));
            }
            if pairs == 0 {
                points.push(Point {
                    position: node.mean().clamp(lowest, highest),
                    mass: node.mass(),
                });
            } else if let Some((axis, (share, place))) =
                lines.iter().find_map(|(axis, line)| Some((*axis, line.share_of(&node)?)))
            {
                let moved = (share * (2 * pairs) as f64).round() as usize;
                points[first..][..moved]
                    .iter_mut()
                    .for_each(|point| point.position[axis] = place[axis]);
            }
            shares.resize(points.len(), node.sums[1] / node.mass());
        }
        // The narrowest kernels are wanted at a peak, where the boxes are narrowest too.
        let cell_widths = self.sides_of(0.02);
        Cloud { dimensions, points, shares, cell_widths, size, supports, ..Cloud::default() }
            .normalised(false)
    }
}
