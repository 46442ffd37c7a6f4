//! Joining nodes until they fit the budget, and setting how far each may grow before the next time.

use std::sync::Arc;

use glam::DVec3;

use super::finder::Finder;
use super::{EXACT, MOST_OCTAVES, Node, OpenCloud, Tree, order};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::summary::line::splits;
use crate::summary::space::cloud::systematic;

impl OpenCloud {
    #[inline(never)]
    pub(super) fn prune(&mut self, exec: &Exec) -> Result<()> {
        (self.finder, self.singles) = Default::default();
        self.pruned_at = self.total;
        let (picks, room) = (self.picks(), self.room());
        let nodes = Arc::make_mut(&mut self.nodes);
        let fitting = Tree { octaves: picks.each_ref().map(|axis| octave(axis)), ..self.tree };
        if std::mem::take(&mut self.is_exact) || !fitting.is_like(&self.tree) {
            self.tree = fitting;
            let boxes = nodes.iter_mut().filter(|node| node.level != EXACT);
            boxes.for_each(|node| *node = fitting.conformed(node));
        }
        order::sort(&self.tree, nodes, exec)?;
        nodes.dedup_by(|next, kept| {
            let is_same = (next.corner, next.level) == (kept.corner, kept.level);
            is_same.then(|| kept.absorb(next)).is_some()
        });
        let bulk = [0.003, 0.997].map(|share: f64| {
            DVec3::from(picks.each_ref().map(|axis| axis[(share * axis.len() as f64) as usize]))
        });
        if nodes.len() > room {
            exec.report(0.0)?;
            self.dearest = join(&self.tree, nodes, room, self.total);
        }
        exec.report(0.0)?;
        self.finder = Some(Finder::new(&self.tree, nodes, bulk));
        Ok(())
    }

    /// The number of nodes to keep. The share of the mass that is in lone rows estimates how many
    /// of the next rows will find no node (Good and Turing), and so how much room to leave for them.
    fn room(&self) -> usize {
        let is_lone = |node: &&Node| node.level == EXACT && node.cell().count() < 1.5;
        let lone: f64 = self.nodes.iter().filter(is_lone).map(Node::mass).sum();
        (self.capacity as f64 * (1.0 - (lone / self.total).min(1.0) / 4.0)) as usize
    }

    /// For each axis, the distinct coordinates of some observations, in order.
    fn picks(&self) -> [Vec<f64>; 3] {
        const PICKS: usize = 1024;
        let slots = systematic(self.nodes.iter().map(Node::mass), self.total, PICKS);
        [0, 1, 2].map(|axis| {
            let mut values: Vec<f64> = slots.iter().map(|&i| self.nodes[i].mean()[axis]).collect();
            values.sort_unstable_by(f64::total_cmp);
            values.dedup();
            values
        })
    }
}

/// Joins nodes that are in order, and have this `total` mass, until there are `room` of them at most.
/// Returns the greatest cost of a box that it made, over that mass.
fn join(tree: &Tree, nodes: &mut Vec<Node>, room: usize, total: f64) -> f64 {
    let levels: Vec<f64> = nodes.windows(2).map(|two| tree.split(&two[0], &two[1])).collect();
    let (mut splits, masses) = (levels.clone(), nodes.iter().map(Node::mass));
    let (dearest, largest) = splits::keep(&mut splits, masses, |level| tree.price(level), room - 1);

    // Each run of nodes between two splits that are kept becomes one box.
    let (mut first, mut count) = (0, 0);
    for joined in splits.split(|split| split.is_infinite()) {
        let (run, mut node) = (first..=first + joined.len(), nodes[first]);
        if let Some(level) = joined.iter().copied().reduce(f64::max) {
            node = tree.node(node.corner, level as i32);
            nodes[run.clone()].iter().for_each(|inner| node.absorb(inner));
        }
        let apart = [first.wrapping_sub(1), *run.end()].map(|split| levels.get(split));
        node.reach =
            apart.into_iter().flatten().fold(largest, |most, at| most.min(at - 1.0)) as i16;
        nodes[count] = tree.limited(node, dearest / total);
        (first, count) = (run.end() + 1, count + 1);
    }
    nodes.truncate(count);
    dearest / total
}

/// The binary logarithm of the shortest length that holds a quarter of the sorted `values`. Boxes
/// take their shape from it, since neither tails nor the distance between clusters change it.
fn octave(values: &[f64]) -> i32 {
    let lengths = values.windows(values.len() / 4 + 2).map(|run| run[run.len() - 1] - run[0]);
    lengths.reduce(f64::min).map_or(0, libm::ilogb).clamp(-MOST_OCTAVES, MOST_OCTAVES)
}
