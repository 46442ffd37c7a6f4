//! How far the boxes of an open cloud can move a kernel sum.

use glam::DVec3;
use hashbrown::HashMap;

use super::{EXACT, JointSnapshot, Node};
use crate::base::frame::Frame;
use crate::base::kernel::{GAUSSIAN_PEAK, Kernel};
use crate::summary::space::cells::{Doubt, IN_STEP};
use crate::summary::space::cloud::systematic;

impl JointSnapshot {
    /// About the most that the cloud's points can move a sum, as a share of its peak; and the share
    /// of the mass that is in boxes too wide for a log density.
    pub fn error(&self, frame: &Frame, kernel: Kernel) -> (f64, f64) {
        /// A box whose own term is in this much doubt may spoil the logarithm around it.
        const ROUGH: f64 = 1e-2;
        if !self.has_boxes() {
            return (0.0, 0.0);
        }
        let (peak, mut rough) = (self.peak(frame, kernel), 0.0);
        // Boxes differ, so their errors are added up over cubes of the kernel's volume. There are
        // two grids of those, since the faces of one would part some neighbours.
        let mut cubes: HashMap<([u64; 3], bool), [f64; 3]> = HashMap::new();
        for node in self.nodes.iter().filter(|node| node.level != EXACT) {
            let Doubt { of_own, from_skew, on_edges } =
                node.cell().doubt(frame, kernel, node.sides(), peak);
            rough += if of_own > ROUGH { node.mass() } else { 0.0 };
            let place = frame.whiten(node.mean()) * GAUSSIAN_PEAK;
            for is_shifted in [false, true] {
                let cube =
                    (place + f64::from(is_shifted) / 2.0).floor().to_array().map(f64::to_bits);
                let [sum, squares, edges] = cubes.entry((cube, is_shifted)).or_default();
                (*sum, *squares, *edges) =
                    (*sum + from_skew, *squares + from_skew * from_skew, *edges + on_edges);
            }
        }
        let in_cube = |[sum, squares, edges]: [f64; 3]| sum.min(IN_STEP * squares.sqrt()) + edges;
        let worst = cubes.into_values().map(in_cube).fold(0.0, f64::max);
        (worst, rough / self.nodes.iter().map(|node| node.mass()).sum::<f64>())
    }

    /// The greatest sum, in whitened coordinates, at a few places that are likely to be high.
    fn peak(&self, frame: &Frame, kernel: Kernel) -> f64 {
        const PLACES: usize = 8;
        const REACH: f64 = 4.0;
        let height = |node: Node| {
            node.mass() / (node.sides() / frame.widths).max(DVec3::splat(0.1)).element_product()
        };
        let heights = Vec::from_iter(self.nodes.iter().map(height));
        let highest = (0..heights.len()).max_by(|&a, &b| heights[a].total_cmp(&heights[b]));
        let likely = systematic(heights.iter().copied(), heights.iter().sum(), PLACES);
        let places = likely.into_iter().chain(highest).chain(self.most_crowded(frame));
        let mut sums = Vec::from_iter(places.map(|index| (self.nodes.get(index).mean(), 0.0)));

        let widths = frame.conditional_widths();
        for node in self.nodes.iter() {
            let mean = node.mean();
            for (place, sum) in &mut sums {
                // The first test is the quicker, and rules out most nodes.
                if (mean - *place).abs().cmplt(2.0 * REACH * frame.widths).all()
                    && let u = frame.whiten_step(mean - *place)
                    && u.abs().cmplt(DVec3::splat(REACH)).all()
                {
                    // The mass of a box that is wider than the kernel is not all at its mean.
                    let spread = (node.sides() / widths).max(DVec3::ONE);
                    let factor = |axis: usize| kernel.pdf(u[axis]) / spread[axis];
                    *sum += node.mass() * (0..frame.dimensions).map(factor).product::<f64>();
                }
            }
        }
        sums.into_iter().map(|(_, sum)| sum).fold(0.0, f64::max)
    }

    /// A node among the neighbours that have the most mass for the space that they span. One node
    /// alone says little of that, since a lone row in the tails takes no space.
    fn most_crowded(&self, frame: &Frame) -> Option<usize> {
        const NEIGHBOURS: usize = 64;
        let height = |run: usize| {
            let (mut low, mut high, mut mass) = (DVec3::INFINITY, DVec3::NEG_INFINITY, 0.0);
            for node in (0..NEIGHBOURS).map(|k| self.nodes.get(run * NEIGHBOURS + k)) {
                (low, high) = (low.min(node.corner), high.max(node.corner + node.sides()));
                mass += node.mass();
            }
            mass / ((high - low) / frame.widths).max(DVec3::splat(0.1)).element_product()
        };
        let heights = (0..self.nodes.len() / NEIGHBOURS).map(height).enumerate();
        let (run, _) = heights.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(run * NEIGHBOURS + NEIGHBOURS / 2)
    }
}
