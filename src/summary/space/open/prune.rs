//! Joining nodes until they fit the budget, and setting how far each may grow before the next time.

use glam::DVec3;

use super::finder::Finder;
use super::order::{self, Key};
use super::{EXACT, MOST_OCTAVES, Node, OpenCloud, Tree};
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
        let fitting = Tree { octaves: picks.each_ref().map(|axis| octave(axis)), ..self.tree };
        if std::mem::take(&mut self.is_exact) {
            self.tree = fitting;
        } else if !fitting.is_like(&self.tree) {
            self.tree = fitting;
            self.nodes.update(|node| *node = fitting.conformed(node));
        }
        let keys = order::sorted(&self.tree, &self.nodes, exec)?;
        exec.report(0.0)?;
        self.join(keys, room);
        exec.report(0.0)?;
        let bulk = [0.003, 0.997].map(|share: f64| {
            DVec3::from(picks.each_ref().map(|axis| axis[(share * axis.len() as f64) as usize]))
        });
        self.finder = Some(Finder::new(&self.tree, &self.nodes, bulk).into());
        Ok(())
    }

    /// Puts the nodes in the order of their `keys`, and joins them until there are `room` at most.
    fn join(&mut self, keys: Vec<Key>, room: usize) {
        /// The split between two nodes that are the same box, which is never kept.
        const SAME: f64 = f64::NEG_INFINITY;
        let tree = self.tree;
        let split = |two: &[Key]| {
            let [a, b] = [two[0], two[1]].map(|key| (key.corner, key.level));
            if a == b { SAME } else { tree.split(a, b) }
        };
        let levels = Vec::from_iter(keys.windows(2).map(split));
        let slots = Vec::from_iter(keys.iter().map(|key| key.slot));
        drop(keys);

        let (mut splits, mut largest) = (levels.clone(), None);
        if levels.iter().filter(|&&level| level != SAME).count() >= room {
            let masses = Vec::from_iter(self.nodes.iter().map(|node| node.mass()));
            let masses = Vec::from_iter(slots.iter().map(|&slot| masses[slot as usize]));
            let price = |level: f64| if level == SAME { 0.0 } else { tree.price(level as i32) };
            let (dearest, size) = splits::keep(&mut splits, masses.into_iter(), price, room - 1);
            (self.dearest, largest) = (dearest / self.total, Some(size));
        } else {
            splits.iter_mut().filter(|split| **split != SAME).for_each(|it| *it = f64::INFINITY);
        }

        // Each run of nodes between two splits that are kept becomes one box.
        let (mut nodes, mut first) = (std::mem::take(&mut self.nodes).into_order(&slots), 0_usize);
        let join = |joined: &[f64]| {
            let mut node = nodes.next().expect("a node follows each split");
            let level = joined.iter().fold(node.level, |most, &level| most.max(level as i32));
            if level > node.level {
                node = tree.raised(&node, level);
            }
            nodes.by_ref().take(joined.len()).for_each(|inner| node.absorb(&inner));
            let apart = [first.wrapping_sub(1), first + joined.len()].map(|it| levels.get(it));
            first += joined.len() + 1;
            let Some(largest) = largest else { return node };
            let reach = apart.into_iter().flatten().fold(largest, |most, at| most.min(at - 1.0));
            node.reach = reach as i16;
            tree.limited(node, self.dearest)
        };
        self.nodes = splits.split(|&split| split == f64::INFINITY).map(join).collect();
    }

    /// The number of nodes to keep. The share of the mass that is in lone rows estimates how many
    /// of the next rows will find no node (Good and Turing), and so how much room to leave for them.
    fn room(&self) -> usize {
        let is_lone = |node: &Node| node.level == EXACT && node.cell().count() < 1.5;
        let lone: f64 = self.nodes.iter().filter(is_lone).map(|node| node.mass()).sum();
        (self.capacity as f64 * (1.0 - (lone / self.total).min(1.0) / 4.0)) as usize
    }

    /// For each axis, the distinct coordinates of some observations, in order.
    fn picks(&self) -> [Vec<f64>; 3] {
        const PICKS: usize = 1024;
        let slots = systematic(self.nodes.iter().map(|node| node.mass()), self.total, PICKS);
        [0, 1, 2].map(|axis| {
            let mut values = Vec::from_iter(slots.iter().map(|&i| self.nodes.get(i).mean()[axis]));
            values.sort_unstable_by(f64::total_cmp);
            values.dedup();
            values
        })
    }
}

/// The binary logarithm of the shortest length that holds a quarter of the sorted `values`. Boxes
/// take their shape from it, since neither tails nor the distance between clusters change it.
fn octave(values: &[f64]) -> i32 {
    let lengths = values.windows(values.len() / 4 + 2).map(|run| run[run.len() - 1] - run[0]);
    lengths.reduce(f64::min).map_or(0, libm::ilogb).clamp(-MOST_OCTAVES, MOST_OCTAVES)
}
