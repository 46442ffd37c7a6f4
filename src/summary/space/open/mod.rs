//! A joint sample that stays open to more rows, in a bounded space.
//!
//! Rows are kept exactly while they fit. After that they are joined into boxes, which are smallest
//! where the data are densest and hold what the cells of a one-shot fit do.

mod error;
mod finder;
mod lines;
mod nodes;
mod order;
mod pass;
mod prune;
mod scatter;
mod snapshot;
mod tree;

use std::sync::Arc;

use glam::DVec3;

use finder::Finder;
pub(crate) use nodes::Nodes;
use nodes::Single;
use pass::Batch;
pub(crate) use snapshot::JointSnapshot;
pub(crate) use tree::{EXACT, HIGHEST_LEVEL, MOST_OCTAVES, Node, Tree};

use super::slots::Slots;
use crate::base::error::Result;
use crate::base::exec::{Exec, uncancelled};
use crate::sample::{JointRows, ROWS_PER_JOB, Tally, pieces};

/// The most memory in use for each node that is kept: the node, half of one that has come since
/// the last pruning, the tables that find them, and the room to sort them.
const BYTES_PER_NODE: usize = 300;

/// Boxes fill in step with the stream until it is this many times as heavy as at the last pruning.
/// Then they close, since a stream that long can place its boxes better.
const MOST_GROWTH: f64 = 8.0;

/// Masses are in one unit throughout.
#[derive(Clone)]
pub(crate) struct OpenCloud {
    capacity: usize,
    /// It means nothing while every node is exact.
    tree: Tree,
    /// Snapshots share them.
    nodes: Nodes,
    /// The mass of them all.
    total: f64,
    /// The greatest [cost](Tree::price) of a box that the last pruning made, over the mass then.
    dearest: f64,
    pruned_at: f64,
    /// The least and the greatest observation on each axis.
    extremes: [DVec3; 2],
    is_exact: bool,
    /// For the nodes that the last pruning left.
    finder: Option<Arc<Finder>>,
    /// The places of the singles, which are the exact nodes that have come since.
    singles: Slots,
    /// The share of the latest rows that no node took.
    miss_rate: f64,
}

impl OpenCloud {
    pub fn new(dimensions: usize, memory: usize) -> Self {
        let (nodes, finder, singles) = Default::default();
        let (capacity, tree) = (memory / BYTES_PER_NODE, Tree { dimensions, octaves: [0; 3] });
        let extremes = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        Self {
            capacity,
            tree,
            nodes,
            extremes,
            is_exact: true,
            finder,
            singles,
            miss_rate: 1.0,
            total: 0.0,
            dearest: 0.0,
            pruned_at: 0.0,
        }
    }

    pub fn footprint(&self) -> usize {
        self.nodes.footprint()
            + self.singles.footprint()
            + self.finder.as_deref().map_or(0, Finder::footprint)
    }

    /// Fewer rows than this do not repay copying a cloud that is shared.
    pub fn shortest_pass(&self) -> usize {
        self.capacity / 4
    }

    /// Whether adding this many rows is likely to be quick, and to need no pruning.
    pub fn takes_quickly(&self, rows: usize) -> bool {
        const MOST_ROWS: usize = 1 << 21;
        let nodes = self.nodes.len() + (self.miss_rate * rows as f64) as usize;
        rows <= MOST_ROWS && 2 * nodes <= 3 * self.capacity
    }

    /// Reads the rows without adding them, and fails if one is at fault.
    pub fn check(rows: &JointRows, exec: &Exec) -> Result<Tally> {
        let mut tally = Tally::default();
        for job in pieces(0..rows.len(), ROWS_PER_JOB) {
            exec.report(job.start as f64 / rows.len() as f64)?;
            rows.read(job, &mut tally, |_, _| ())?;
        }
        Ok(tally)
    }

    /// Adds rows that passed [`Self::check`], whose weights are `factor` units of mass each. If it
    /// is cancelled, the cloud is of no further use.
    pub fn add(&mut self, rows: &JointRows, factor: f64, exec: &Exec) -> Result<()> {
        let (mut batch, mut done) = (Batch::new(factor, rows.axes[0].has_counts), 0);
        while done < rows.len() {
            let exec = exec.paused_at(done as f64 / rows.len() as f64);
            let count = self.longest_batch().min(rows.len() - done);
            let (finder, kept) =
                (self.finder.as_deref(), self.finder.as_ref().map_or(0, |it| it.nodes));
            batch.read(rows, done..done + count, (finder, kept), &exec)?;
            (self.extremes, self.total) =
                (batch.extremes(self.extremes), self.total + batch.mass());
            let total = self.total.min(MOST_GROWTH * self.pruned_at);
            batch.add_to(
                (&mut self.nodes.pages, kept),
                &self.tree,
                [self.dearest, total],
                &exec,
            )?;

            let before = self.nodes.len();
            let expected = ((rows.len() - done) as f64 * self.miss_rate) as usize;
            self.add_singles(batch.misses(), expected);
            self.miss_rate = (self.nodes.len() - before) as f64 / count as f64;
            self.keep_to_budget(&exec)?;
            done += count;
        }
        Ok(())
    }

    /// Adds each to the single at its place, which is made if there is none. Room is made for as
    /// many new ones as are `expected`.
    fn add_singles(&mut self, new: impl Iterator<Item = Single> + Clone, expected: usize) {
        let (free, count) = (self.free_slots(), new.clone().count());
        let singles = Arc::make_mut(&mut self.nodes.singles);
        self.singles.reserve(expected.min(free), |slot| singles[slot].position);
        if singles.len() + count > singles.capacity() {
            singles.reserve_exact(singles.len().max(expected).min(free).max(count));
        }
        for Single { position, mass, self_pairs } in new {
            // Adding 0 turns −0 into 0.
            let position = position + 0.0;
            let slot = self.singles.find(position, singles.len(), |slot| singles[slot].position);
            match singles.get_mut(slot) {
                Some(it) => (it.mass, it.self_pairs) = (it.mass + mass, it.self_pairs + self_pairs),
                None => singles.push(Single { position, mass, self_pairs }),
            }
        }
    }

    /// The nodes that may be added before a pruning. A batch may pass the limit by a little.
    fn free_slots(&self) -> usize {
        let most = 3 * self.capacity / 2;
        most.saturating_sub(self.nodes.len()) + most / 64 + 1
    }

    /// Short enough to stay in the cache, and never to take the nodes far past their budget.
    fn longest_batch(&self) -> usize {
        const MOST_ROWS: usize = 1 << 16;
        self.free_slots().min(self.capacity / 4).min(MOST_ROWS)
    }

    fn keep_to_budget(&mut self, exec: &Exec) -> Result<()> {
        if 2 * self.nodes.len() > 3 * self.capacity { self.prune(exec) } else { Ok(()) }
    }

    /// Multiplies every mass by `factor`.
    pub fn rescale(&mut self, factor: f64) {
        self.nodes.update(|node| node.scale(factor));
        self.pruned_at *= factor;
        self.total = self.nodes.iter().map(|node| node.mass()).sum();
    }

    /// Takes in another cloud, whose masses are `factor` units each.
    pub fn merge(&mut self, JointSnapshot { tree, nodes, extremes }: &JointSnapshot, factor: f64) {
        self.extremes = [self.extremes[0].min(extremes[0]), self.extremes[1].max(extremes[1])];
        // Only what follows the last box can become singles, if the nodes are to keep their order.
        let paged = nodes.iter().rposition(|node| node.level != EXACT).map_or(0, |last| last + 1);
        if self.is_exact {
            (self.tree, self.is_exact) = (*tree, paged == 0);
        }
        let mut done = 0;
        while done < nodes.len() {
            let (tree, end) = (self.tree, nodes.len().min(done + self.longest_batch()));
            let taken = |slot: usize| {
                let mut node = nodes.get(slot);
                node.scale(factor);
                node
            };
            let middle = paged.clamp(done, end);
            self.total = (done..end).fold(self.total, |total, slot| total + taken(slot).mass());
            self.nodes.extend((done..middle).map(|slot| tree.conformed(&taken(slot))));
            let singles = (middle..end).map(|slot| Single::of(&taken(slot)));
            self.add_singles(singles, nodes.len() - paged.max(done));
            uncancelled(|exec| self.keep_to_budget(exec));
            done = end;
        }
    }

    pub fn snapshot(&self) -> JointSnapshot {
        JointSnapshot { tree: self.tree, nodes: self.nodes.clone(), extremes: self.extremes }
    }
}
