//! A value that holds a point mass of one column, once boxes have mixed it with its neighbours.
//!
//! Left like that it is a thin ridge to a selector. The value shows in the moments of the boxes that
//! it dominates, and its share of any box in how far that falls short of an even spread about it.

use glam::DVec3;

use super::{EXACT, Node, Nodes};
use crate::base::grid::Atom;
use crate::base::support::Support;
use crate::summary::space::cells::NO_VARIANCE;
use crate::summary::space::cloud::column_summary;

/// The rows that have one `value` on one `axis`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    axis: usize,
    value: f64,
    /// The least and the greatest observation on that axis.
    ends: [f64; 2],
}

impl Line {
    /// The likely ones. A false one moves a little mass within its boxes, which a selector cannot see.
    pub fn all(nodes: &Nodes, axis: usize, extremes: [DVec3; 2]) -> Vec<Self> {
        /// Chance and rounding tie no value this many times as often as they do the average one.
        const STANDS_OUT: f64 = 10.0;
        const LEAST_TIES: f64 = 2.0;
        const MOST_LINES: usize = 16;
        let is_pure = |node: &Node| node.cell().moments().1.col(axis)[axis] <= NO_VARIANCE;
        let atom = |node: Node| Atom { position: node.mean()[axis], mass: 1.0, self_pairs: 1.0 };
        let pure: Vec<Atom> = nodes.iter().filter(is_pure).map(atom).collect();
        let count = pure.len() as f64;
        let values = (count > 0.0).then(|| column_summary(pure, Support::default()).atoms);
        let mut values = values.unwrap_or_default();
        let least = (STANDS_OUT * (count / values.len() as f64 - 1.0)).max(LEAST_TIES);
        values.retain(|value| value.copies().round() - 1.0 >= least);
        values.sort_by(|a, b| b.mass.total_cmp(&a.mass));
        let ends = extremes.map(|corner| corner[axis]);
        let line = |value: f64| Self { axis, value, ends };
        let mut lines: Vec<Self> =
            values.iter().take(MOST_LINES).map(|it| line(it.position)).collect();
        let is_new = |node: &Node| lines.iter().all(|line| line.share_of(node).is_none());
        let mut mixed: Vec<_> =
            nodes.iter().filter(is_new).filter_map(|it| dominant_value(&it, axis, ends)).collect();
        mixed.sort_by(|a, b| a.0.position.total_cmp(&b.0.position));
        for run in mixed.chunk_by(|a, b| b.0.position - a.0.position < a.1.min(b.1) / 4.0) {
            let mean = Atom::mean_of(&Vec::from_iter(run.iter().map(|it| it.0))).position;
            let end = ends.into_iter().find(|end| (end - mean).abs() < run[0].1 / 16.0);
            let (line, held) = (line(end.unwrap_or(mean)), run.iter().map(|it| it.0.mass));
            // A line runs through many boxes, and rounded data have many lines.
            let is_common = run.len() >= 8 && 8 * run.len() > mixed.len();
            // Boxes on the flank of a narrow peak agree on a value too, but the rest do not.
            let is_line = is_common && 4.0 * held.sum::<f64>() > line.mass_crossed(nodes);
            lines.extend(is_line.then_some(line));
        }
        lines
    }

    /// The mass of the boxes that it runs through.
    fn mass_crossed(&self, nodes: &Nodes) -> f64 {
        nodes.iter().filter(|node| self.crosses(node)).map(|node| node.mass()).sum()
    }

    fn crosses(&self, node: &Node) -> bool {
        let at = (self.value - node.corner[self.axis]) * node.rates()[self.axis];
        node.level != EXACT && (0.0..1.0).contains(&at)
    }

    /// The part of a box's mass that is on the line, and its place, if the line runs through it.
    pub fn share_of(&self, node: &Node) -> Option<(f64, DVec3)> {
        if !self.crosses(node) {
            return None;
        }
        let Self { axis, value, ends } = *self;
        let in_sides = |x: f64| (x - node.corner[axis]) * node.rates()[axis];
        let (at, [from, to]) = (in_sides(value), ends.map(|end| in_sides(end).clamp(0.0, 1.0)));
        let ((mean, covariance), mut place) = (node.cell().moments(), node.mean());
        let square = covariance.col(axis)[axis] + (mean[axis] - at).powi(2);
        let if_even = (to - from).powi(2) / 12.0 + (from.midpoint(to) - at).powi(2);
        place[axis] = value;
        (square < if_even).then(|| ((1.0 - square / if_even).min(1.0), place))
    }
}

/// The value that holds a good part of a box, with that part's mass, and the box's side.
///
/// An even spread, mixed with a share p at an offset t from its middle, has a mean offset pt, and
/// a mean square offset that is p(t² − 1/12) more than its own.
fn dominant_value(node: &Node, axis: usize, ends: [f64; 2]) -> Option<(Atom, f64)> {
    let [from, to] =
        ends.map(|end| ((end - node.corner[axis]) * node.rates()[axis]).clamp(0.0, 1.0));
    let (mean, covariance) = node.cell().moments();
    let offset = (mean[axis] - from.midpoint(to)) / (to - from);
    let square = covariance.col(axis)[axis] / (to - from).powi(2) + offset * offset - 1.0 / 12.0;
    let share = 6.0 * ((square * square + offset * offset / 3.0).sqrt() - square);
    // Chance gives about 2/√k among k observations, and a steep slope up to a third.
    let least = 1.0 / 3.0 + 2.0 * node.sums[1].sqrt() / node.mass();
    let side = 1.0 / node.rates()[axis];
    let position = node.corner[axis] + (from.midpoint(to) + (to - from) * offset / share) * side;
    let atom = Atom { position, mass: share * node.mass(), self_pairs: 0.0 };
    (node.level != EXACT && share > least).then_some((atom, side))
}
