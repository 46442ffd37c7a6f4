//! From the boxes of an open cloud to the points of a cloud, and the error of using those.

use std::sync::Arc;

use glam::DVec3;
use hashbrown::HashMap;

use super::lines::Line;
use super::{EXACT, Node, Tree};
use crate::base::error::Result;
use crate::base::frame::Frame;
use crate::base::kernel::{GAUSSIAN_PEAK, Kernel};
use crate::base::support::Support;
use crate::sample::MAX_MAGNITUDE;
use crate::summary::space::cells::{Doubt, IN_STEP};
use crate::summary::space::cloud::systematic;
use crate::summary::space::{Cloud, Point};

/// What an open cloud holds at one moment.
#[derive(Clone, Debug)]
pub(crate) struct JointSnapshot {
    pub tree: Tree,
    pub nodes: Arc<Vec<Node>>,
    /// The least and the greatest observation on each axis.
    pub extremes: [DVec3; 2],
}

impl JointSnapshot {
    /// The cloud of `size` observations.
    pub fn cloud(&self, size: f64, supports: [Support; 3]) -> Result<Cloud> {
        self.parted_by(&[], size, supports)
    }

    /// A cloud in which a selector can see the point masses that boxes hide, if there are any.
    pub fn with_point_masses(&self, size: f64, supports: [Support; 3]) -> Result<Option<Cloud>> {
        let has_boxes = self.nodes.iter().any(|node| node.level != EXACT);
        let axes = (0..self.tree.dimensions).filter(|_| has_boxes);
        let lines: Vec<Line> =
            axes.flat_map(|axis| Line::all(&self.nodes, axis, self.extremes)).collect();
        (!lines.is_empty()).then(|| self.parted_by(&lines, size, supports)).transpose()
    }

    fn parted_by(&self, lines: &[Line], size: f64, supports: [Support; 3]) -> Result<Cloud> {
        let (dimensions, cell_widths) = (self.tree.dimensions, self.typical_sides());
        // Points may be as far past a bound as those of a typical box, and no further.
        let lowest = DVec3::from(supports.map(|support| support.lower)) - cell_widths / 4.0;
        let highest = DVec3::from(supports.map(|support| support.upper)) + cell_widths / 4.0;
        let limit = DVec3::splat(MAX_MAGNITUDE);
        let (mut points, mut shares) = (Vec::new(), Vec::new());
        for node in self.nodes.iter() {
            // Two lines in one box cannot be told apart, and may be the same one.
            let on_line = lines.iter().find_map(|line| line.share_of(node));
            points.extend(
                on_line.map(|(share, position)| Point { position, mass: share * node.mass() }),
            );
            let rest = on_line.map_or(1.0, |(share, _)| 1.0 - share);
            node.cell().for_each_point(|offset, mass| {
                let position = (node.corner + offset * node.sides()).max(lowest).min(highest);
                points.push(Point { position: position.clamp(-limit, limit), mass: rest * mass });
            });
            shares.resize(points.len(), node.sums[1] / node.mass());
        }
        Cloud { dimensions, points, shares, cell_widths, size, supports, ..Cloud::default() }
            .normalised(false)
    }

    /// Those of the median observation's box, among the ones that are not exact.
    pub(super) fn typical_sides(&self) -> DVec3 {
        let boxes = self.nodes.iter().filter(|node| node.level != EXACT);
        let mut masses: Vec<(i32, f64)> = boxes.map(|node| (node.level, node.mass())).collect();
        masses.sort_by_key(|&(level, _)| level);
        let each = || masses.iter().map(|&(_, mass)| mass);
        let level =
            masses.get(systematic(each(), each().sum(), 1)[0]).map_or(EXACT, |found| found.0);
        let sides = self.tree.node(DVec3::ZERO, level).sides();
        if self.tree.dimensions == 2 { sides.with_z(0.0) } else { sides }
    }

    /// About the most that the cloud's points can move a sum, as a share of its peak; and the share
    /// of the mass that is in boxes too wide for a log density.
    pub fn error(&self, frame: &Frame, kernel: Kernel) -> (f64, f64) {
        /// A box whose own term is in this much doubt may spoil the logarithm around it.
        const ROUGH: f64 = 1e-2;
        if self.nodes.iter().all(|node| node.level == EXACT) {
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
        (worst, rough / self.nodes.iter().map(Node::mass).sum::<f64>())
    }

    /// The greatest sum, in whitened coordinates, at a few places that are likely to be high.
    fn peak(&self, frame: &Frame, kernel: Kernel) -> f64 {
        const PLACES: usize = 8;
        let height = |node: &Node| {
            node.mass() / (node.sides() / frame.widths).max(DVec3::splat(0.1)).element_product()
        };
        let heights = Vec::from_iter(self.nodes.iter().map(height));
        let highest = (0..heights.len()).max_by(|&a, &b| heights[a].total_cmp(&heights[b]));
        let likely = systematic(heights.iter().copied(), heights.iter().sum(), PLACES);
        let places = likely.into_iter().chain(highest).chain(self.most_crowded(frame));
        let mut sums = Vec::from_iter(places.map(|index| (self.nodes[index].mean(), 0.0)));

        let widths = frame.conditional_widths();
        for node in self.nodes.iter() {
            let mean = node.mean();
            for (place, sum) in &mut sums {
                let u = frame.whiten_step(mean - *place);
                if u.abs().cmplt(DVec3::splat(4.0)).all() {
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
        let height = |run: &[Node]| {
            let (mut low, mut high, mut mass) = (DVec3::INFINITY, DVec3::NEG_INFINITY, 0.0);
            for node in run {
                (low, high) = (low.min(node.corner), high.max(node.corner + node.sides()));
                mass += node.mass();
            }
            mass / ((high - low) / frame.widths).max(DVec3::splat(0.1)).element_product()
        };
        let heights = self.nodes.chunks_exact(NEIGHBOURS).map(height).enumerate();
        let (run, _) = heights.max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some(run * NEIGHBOURS + NEIGHBOURS / 2)
    }
}
