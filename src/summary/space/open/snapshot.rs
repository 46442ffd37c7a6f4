//! From the boxes of an open cloud to the points of a cloud.

use std::ops::Range;

use glam::DVec3;

use super::lines::Line;
use super::{EXACT, HIGHEST_LEVEL, Node, Nodes, Tree};
use crate::base::error::Result;
use crate::base::support::Support;
use crate::sample::{MAX_MAGNITUDE, pieces};
use crate::summary::space::cloud::systematic;
use crate::summary::space::{Cloud, Point};

/// What an open cloud holds at one moment.
#[derive(Clone, Debug)]
pub(crate) struct JointSnapshot {
    pub tree: Tree,
    pub nodes: Nodes,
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
        let axes = 0..if self.has_boxes() { self.tree.dimensions } else { 0 };
        let lines: Vec<Line> =
            axes.flat_map(|axis| Line::all(&self.nodes, axis, self.extremes)).collect();
        (!lines.is_empty()).then(|| self.parted_by(&lines, size, supports)).transpose()
    }

    /// Whether any rows have been joined.
    pub fn has_boxes(&self) -> bool {
        self.nodes.iter().any(|node| node.level != EXACT)
    }

    /// The most points that its cloud can have.
    pub fn most_points(&self) -> usize {
        let most = |node: Node| if node.level == EXACT { 1 } else { 2 * self.tree.dimensions };
        self.nodes.iter().map(most).sum()
    }

    /// `count` of the cloud's points, each as often as its mass deserves, without making them all.
    pub fn picks(&self, count: usize, size: f64, supports: [Support; 3]) -> Cloud {
        let (mut cloud, mut own) = (self.empty_cloud(size, supports), Vec::new());
        let masses = Vec::from_iter(self.nodes.iter().map(|node| node.mass()));
        let slots = systematic(masses.iter().copied(), masses.iter().sum(), count);
        for (turn, slot) in slots.into_iter().enumerate() {
            own.clear();
            Self::extend(&mut own, &self.nodes.get(slot), 1.0, &cloud);
            cloud.points.push(Point { mass: 1.0 / count as f64, ..own[turn % own.len()] });
        }
        cloud
    }

    /// Shows a visitor the points of some `slots` and their shares, a few at a time. They are those
    /// of a cloud `like` this one, but their masses are not scaled.
    pub fn read(&self, slots: Range<usize>, like: &Cloud, visit: &mut dyn FnMut(&[Point], &[f64])) {
        const NODES: usize = 128;
        let (mut points, mut shares) = (Vec::new(), Vec::new());
        for slots in pieces(slots, NODES) {
            for node in slots.map(|slot| self.nodes.get(slot)) {
                Self::extend(&mut points, &node, 1.0, like);
                shares.resize(points.len(), node.sums[1] / node.mass());
            }
            visit(&points, &shares);
            points.clear();
            shares.clear();
        }
    }

    fn empty_cloud(&self, size: f64, supports: [Support; 3]) -> Cloud {
        let (dimensions, cell_widths) = (self.tree.dimensions, self.sides_of(0.5));
        Cloud { dimensions, cell_widths, size, supports, ..Cloud::default() }
    }

    fn parted_by(&self, lines: &[Line], size: f64, supports: [Support; 3]) -> Result<Cloud> {
        let (empty, most) = (self.empty_cloud(size, supports), self.most_points());
        let (mut points, mut shares) = (Vec::with_capacity(most), Vec::with_capacity(most));
        for node in self.nodes.iter() {
            // Two lines in one box cannot be told apart, and may be the same one.
            let on_line = lines.iter().find_map(|line| line.share_of(&node));
            points.extend(
                on_line.map(|(share, position)| Point { position, mass: share * node.mass() }),
            );
            Self::extend(&mut points, &node, on_line.map_or(1.0, |(share, _)| 1.0 - share), &empty);
            shares.resize(points.len(), node.sums[1] / node.mass());
        }
        Cloud { points, shares, ..empty }.normalised(false)
    }

    /// Adds the points that stand for this `share` of a node, in a cloud `like` this one.
    #[inline(always)]
    fn extend(points: &mut Vec<Point>, node: &Node, share: f64, like: &Cloud) {
        // Points may be as far past a bound as those of a typical box, and no further.
        let lowest = DVec3::from(like.supports.map(|it| it.lower)) - like.cell_widths / 4.0;
        let highest = DVec3::from(like.supports.map(|it| it.upper)) + like.cell_widths / 4.0;
        let limit = DVec3::splat(MAX_MAGNITUDE);
        let mut add = |position: DVec3, mass: f64| {
            let position = position.max(lowest).min(highest).clamp(-limit, limit);
            points.push(Point { position, mass: share * mass });
        };
        if node.level == EXACT {
            return add(node.corner, node.mass());
        }
        node.cell().for_each_point(|offset, mass| add(node.corner + offset * node.sides(), mass));
    }

    /// The sides that this `share` of the observations in boxes have at most.
    pub(super) fn sides_of(&self, share: f64) -> DVec3 {
        if !self.has_boxes() {
            return DVec3::ZERO;
        }
        let mut masses = vec![0.0; 2 * HIGHEST_LEVEL as usize + 1];
        for node in self.nodes.iter().filter(|node| node.level != EXACT) {
            masses[(node.level.clamp(-HIGHEST_LEVEL, HIGHEST_LEVEL) + HIGHEST_LEVEL) as usize] +=
                node.mass();
        }
        let mut left = share * masses.iter().sum::<f64>();
        let reaches = |mass: &f64| {
            left -= mass;
            left < 0.0
        };
        let level = masses.iter().position(reaches).unwrap_or_default();
        let sides = self.tree.node(DVec3::ZERO, level as i32 - HIGHEST_LEVEL).sides();
        if self.tree.dimensions == 2 { sides.with_z(0.0) } else { sides }
    }
}
