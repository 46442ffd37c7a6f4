//! A joint sample that stays open to more rows, in a bounded space.
//!
//! Rows are kept exactly while they fit. After that they are joined into boxes, which are smallest
//! where the data are densest and hold what the cells of a one-shot fit do.

mod finder;
mod lines;
mod order;
mod pass;
mod prune;
mod scatter;
mod snapshot;
mod tree;

use std::sync::Arc;

use glam::DVec3;

use finder::Finder;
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
    nodes: Arc<Vec<Node>>,
    /// The mass of them all.
    total: f64,
    /// The greatest [cost](Tree::price) of a box that the last pruning made, over the mass then.
    dearest: f64,
    pruned_at: f64,
    /// The least and the greatest observation on each axis.
    extremes: [DVec3; 2],
    is_exact: bool,
    /// For the nodes that the last pruning left.
    finder: Option<Finder>,
    /// The slots of the exact nodes that have come since.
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
        size_of_val(self.nodes.as_slice())
            + self.singles.footprint()
            + self.finder.as_ref().map_or(0, Finder::footprint)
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
                (self.finder.as_ref(), self.finder.as_ref().map_or(0, |it| it.nodes));
            batch.read(rows, done..done + count, (finder, kept), &exec)?;
            (self.extremes, self.total) =
                (batch.extremes(self.extremes), self.total + batch.mass());
            let total = self.total.min(MOST_GROWTH * self.pruned_at);
            let nodes = Arc::make_mut(&mut self.nodes);
            batch.add_to(&mut nodes[..kept], &self.tree, [self.dearest, total], &exec)?;

            let before = nodes.len();
            let expected = ((rows.len() - done) as f64 * self.miss_rate) as usize;
            let most = 3 * self.capacity / 2;
            self.singles.reserve(expected.min(most.saturating_sub(before)), |at| nodes[at].corner);
            for row in batch.misses().iter().flatten() {
                batch.add::<2>(row, single(nodes, &mut self.singles, row.position, most));
            }
            self.miss_rate = (nodes.len() - before) as f64 / count as f64;
            self.keep_to_budget(&exec)?;
            done += count;
        }
        Ok(())
    }

    /// Short enough to stay in the cache, and never to take the nodes far past their budget.
    fn longest_batch(&self) -> usize {
        const MOST_ROWS: usize = 1 << 16;
        let free = (3 * self.capacity / 2).saturating_sub(self.nodes.len());
        (free + spare(3 * self.capacity / 2)).min(self.capacity / 4).min(MOST_ROWS)
    }

    fn keep_to_budget(&mut self, exec: &Exec) -> Result<()> {
        if 2 * self.nodes.len() > 3 * self.capacity { self.prune(exec) } else { Ok(()) }
    }

    /// Multiplies every mass by `factor`.
    pub fn rescale(&mut self, factor: f64) {
        Arc::make_mut(&mut self.nodes).iter_mut().for_each(|node| node.scale(factor));
        self.pruned_at *= factor;
        self.total = self.nodes.iter().map(Node::mass).sum();
    }

    /// Takes in another cloud, whose masses are `factor` units each.
    pub fn merge(&mut self, JointSnapshot { tree, nodes, extremes }: &JointSnapshot, factor: f64) {
        self.extremes = [self.extremes[0].min(extremes[0]), self.extremes[1].max(extremes[1])];
        if self.is_exact {
            self.tree = *tree;
            self.is_exact = nodes.iter().all(|node| node.level == EXACT);
        }
        let (mut rest, most) = (nodes.as_slice(), 3 * self.capacity / 2);
        while let Some(batch) = rest.split_off(..self.longest_batch().min(rest.len()))
            && !batch.is_empty()
        {
            let own = Arc::make_mut(&mut self.nodes);
            for node in batch {
                let mut node = self.tree.conformed(node);
                node.scale(factor);
                self.total += node.mass();
                match node.level {
                    EXACT => single(own, &mut self.singles, node.corner, most).absorb(&node),
                    _ => append(own, node, most),
                }
            }
            uncancelled(|exec| self.keep_to_budget(exec));
        }
    }

    pub fn snapshot(&self) -> JointSnapshot {
        JointSnapshot { tree: self.tree, nodes: self.nodes.clone(), extremes: self.extremes }
    }
}

/// The exact node for `x`, which is made if none has been since the last pruning.
#[inline]
fn single<'n>(
    nodes: &'n mut Vec<Node>,
    singles: &mut Slots,
    x: DVec3,
    most: usize,
) -> &'n mut Node {
    let new = Node::exact(x);
    let slot = singles.find(new.corner, nodes.len(), |slot| nodes[slot].corner);
    if slot == nodes.len() {
        append(nodes, new, most);
    }
    &mut nodes[slot]
}

/// Adds a node to a list that is pruned once it has over `most`.
#[inline]
fn append(nodes: &mut Vec<Node>, node: Node, most: usize) {
    let count = nodes.len();
    if count == nodes.capacity() {
        // The last step is long, so that the old room and the new are within the budget.
        let more = if 8 * count < most { count } else { most.saturating_sub(count) };
        nodes.reserve_exact(more + spare(most));
    }
    nodes.push(node);
}

/// By how many nodes a batch may pass the `most` that are kept between prunings.
fn spare(most: usize) -> usize {
    most / 64 + 1
}
