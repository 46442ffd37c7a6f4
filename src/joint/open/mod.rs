//! A joint sample that stays open to more rows, in a bounded space.
//!
//! Rows are kept exactly while they fit. After that they are joined into boxes, which are smallest
//! where the data are densest and hold what the cells of a one-shot fit do.

mod snapshot;
mod tree;

use std::hash::BuildHasher;
use std::ops::Range;

use glam::DVec3;
use hashbrown::{DefaultHashBuilder, HashTable};

pub(crate) use snapshot::JointSnapshot;
pub(crate) use tree::{EXACT, MOST_OCTAVES, Node, Tree};

use super::cloud::systematic;
use crate::error::Result;
use crate::exec::Exec;
use crate::sample::{JointRows, ROWS_PER_JOB, Tally, pieces};
use crate::summary::splits;

/// The most memory in use for each node that is kept: the node, half of one that has come since
/// the last pruning, their places in the tables, and the work of pruning.
const BYTES_PER_NODE: usize = 320;

/// Masses are in one unit throughout.
#[derive(Clone)]
pub(crate) struct OpenCloud {
    capacity: usize,
    /// It means nothing while every node is exact.
    tree: Tree,
    nodes: Vec<Node>,
    /// The least and the greatest observation on each axis.
    extremes: [DVec3; 2],
    /// Those of the nodes that are not exact, lowest first.
    levels: Vec<i32>,
    slots: HashTable<u32>,
    hasher: DefaultHashBuilder,
    /// The slot last used near each place, which saves nearly all searching.
    recent: Vec<u32>,
    /// One over the size of a place.
    place_rates: DVec3,
}

impl OpenCloud {
    pub fn new(dimensions: usize, memory: usize) -> Self {
        let (nodes, levels, slots, hasher, recent, place_rates) = Default::default();
        let (capacity, tree) = (memory / BYTES_PER_NODE, Tree { dimensions, octaves: [0; 3] });
        let extremes = [DVec3::INFINITY, DVec3::NEG_INFINITY];
        Self { capacity, tree, nodes, extremes, levels, slots, hasher, recent, place_rates }
    }

    pub fn footprint(&self) -> usize {
        size_of_val(self.nodes.as_slice())
            + size_of::<u32>() * (self.slots.len() + self.recent.len())
    }

    /// Fewer rows than this do not repay copying a cloud that is shared.
    pub fn shortest_pass(&self) -> usize {
        self.capacity / 4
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

    /// Adds rows that passed [`Self::check`], whose weights are `factor` units of mass each.
    pub fn add(&mut self, rows: &JointRows, range: Range<usize>, factor: f64) {
        let are_counts = rows.axes[0].has_counts;
        let added = rows.read(
            range,
            &mut Tally::default(),
            #[inline(always)]
            |columns, weights| match self.tree.dimensions {
                2 => self.add_block::<2, 7>(columns, weights, factor, are_counts),
                _ => self.add_block::<3, 11>(columns, weights, factor, are_counts),
            },
        );
        added.expect("the rows were checked");
    }

    #[inline(always)]
    fn add_block<const D: usize, const TERMS: usize>(
        &mut self,
        columns: [&[f64]; 3],
        weights: &[f64],
        factor: f64,
        are_counts: bool,
    ) {
        /// Rows whose nodes are looked up together, so that the reads from memory overlap.
        const LANES: usize = 64;
        let places = (4 * self.capacity).min(64 * self.nodes.len() + 1).next_power_of_two();
        self.recent.resize(places.max(self.recent.len()), 0);
        for rows in pieces(0..weights.len(), LANES) {
            let position = |row: usize| DVec3::from(columns.map(|column| column[row]));
            let mut found = [(0, 0); LANES];
            for (row, found) in rows.clone().zip(&mut found) {
                let place = self.place::<D>(position(row));
                *found = (place, self.recent[place] as usize);
                if let Some(node) = self.nodes.get(found.1) {
                    crate::exec::fetch(node);
                }
            }
            for (row, (place, mut slot)) in rows.zip(found) {
                let (position, mass) =
                    (position(row), (weights[row] * factor).max(f64::MIN_POSITIVE));
                let offset = |node: &Node| (position - node.corner) * node.rates;
                let takes_it = |node: &Node| {
                    let inside = |axis: usize| (0.0..1.0).contains(&offset(node)[axis]);
                    (0..D).fold(node.mass() < node.limit, |all, axis| all & inside(axis))
                };
                if !self.nodes.get(slot).is_some_and(takes_it) {
                    slot = self.home(position);
                    self.recent[place] = slot as u32;
                }
                let node = &mut self.nodes[slot];
                let (DVec3 { x, y, z }, own) =
                    (offset(node), if are_counts { factor } else { mass });
                let terms = [1.0, own, x, y, x * x, x * y, y * y, z, x * z, y * z, z * z];
                (0..TERMS).for_each(|term| node.sums[term] += mass * terms[term]);
                self.extremes = [self.extremes[0].min(position), self.extremes[1].max(position)];
            }
            self.keep_to_budget();
        }
    }

    /// Where in `recent` a point's node is looked for first.
    #[inline(always)]
    fn place<const D: usize>(&self, x: DVec3) -> usize {
        /// Adding this leaves a whole number, of either sign, in the low bits.
        const WHOLE: f64 = (3_u64 << 51) as f64;
        /// 2⁶⁴ over the powers of the root of x⁴ = x + 1, which spread a block of places evenly.
        const STRIDES: [u64; 3] =
            [0xd1b5_4a32_d192_ed03, 0xabc9_8388_fb8f_ac03, 0x8cb9_2ba7_2f3d_8dd7];
        let part = |axis: usize| {
            let bits = match self.levels.is_empty() {
                true => x[axis].to_bits() ^ x[axis].to_bits() >> 32,
                false => ((x[axis] * self.place_rates[axis]).floor() + WHOLE).to_bits(),
            };
            bits.wrapping_mul(STRIDES[axis])
        };
        let hash = (0..D).map(part).fold(0, u64::wrapping_add);
        ((u128::from(hash) * self.recent.len() as u128) >> 64) as usize
    }

    /// The smallest node that holds `x` and has room, or else a new one for `x` alone.
    #[inline(never)]
    fn home(&mut self, x: DVec3) -> usize {
        let at = |&level: &i32| self.find(&self.tree.node(x, level));
        let mut around = [EXACT].iter().chain(&self.levels).filter_map(at);
        let found = around.next().filter(|&slot| self.nodes[slot].mass() < self.nodes[slot].limit);
        found.unwrap_or_else(|| self.append(Node::exact(x)))
    }

    #[inline]
    fn find(&self, node: &Node) -> Option<usize> {
        let is_same = |&slot: &u32| key(&self.nodes[slot as usize]) == key(node);
        self.slots.find(self.hasher.hash_one(key(node)), is_same).map(|&slot| slot as usize)
    }

    fn append(&mut self, node: Node) -> usize {
        let Self { nodes, slots, hasher, capacity, .. } = self;
        let slot = nodes.len();
        if slot == nodes.capacity() {
            nodes.reserve_exact(slot.min((3 * *capacity / 2).saturating_sub(slot)) + 64);
        }
        nodes.push(node);
        let hash = |&slot: &u32| hasher.hash_one(key(&nodes[slot as usize]));
        slots.insert_unique(hash(&(slot as u32)), slot as u32, hash);
        slot
    }

    /// Adds a node of this cloud's tree.
    fn insert(&mut self, node: Node) {
        match self.find(&node) {
            Some(slot) => self.nodes[slot].absorb(&node),
            None => _ = self.append(node),
        }
        if let (Err(at), true) = (self.levels.binary_search(&node.level), node.level != EXACT) {
            self.levels.insert(at, node.level);
        }
    }

    #[inline(always)]
    fn keep_to_budget(&mut self) {
        if 2 * self.nodes.len() > 3 * self.capacity {
            self.prune();
        }
    }

    #[inline(never)]
    fn prune(&mut self) {
        let fitting = self.fitting_tree();
        if self.levels.is_empty() || !fitting.is_like(&self.tree) {
            self.tree = fitting;
            self.nodes.iter_mut().for_each(|node| *node = fitting.conformed(node));
        }
        let Self { tree, capacity, ref mut nodes, .. } = *self;
        nodes.sort_unstable_by(|a, b| tree.order(a, b));
        // A change of tree can bring two nodes together.
        nodes.dedup_by(|next, kept| (key(next) == key(kept)).then(|| kept.absorb(next)).is_some());
        let mut splits: Vec<f64> =
            nodes.windows(2).map(|two| tree.split(&two[0], &two[1])).collect();
        let (masses, room) = (nodes.iter().map(Node::mass), capacity.min(splits.len()) - 1);
        let dearest = splits::keep(&mut splits, masses, |level| tree.price(level), room);

        let mut splits = splits.into_iter();
        nodes.dedup_by(|next, kept| {
            let Some(level) = splits.next().filter(|level| level.is_finite()) else {
                return false;
            };
            if level as i32 > kept.level {
                *kept = tree.raised(kept, level as i32);
            }
            kept.absorb(next);
            true
        });
        // A box may double its cost. Then the stream is longer or has moved, and rows that fall
        // there are kept apart for the next pruning to judge.
        for node in nodes.iter_mut().filter(|node| node.level != EXACT) {
            node.limit = 2.0 * dearest / tree.price(f64::from(node.level));
        }
        self.index();
    }

    /// Makes the tables afresh.
    fn index(&mut self) {
        let Self { nodes, slots, hasher, .. } = self;
        let hash = |&slot: &u32| hasher.hash_one(key(&nodes[slot as usize]));
        slots.clear();
        for slot in 0..nodes.len() as u32 {
            slots.insert_unique(hash(&slot), slot, hash);
        }

        let mut masses = std::collections::BTreeMap::new();
        for node in nodes.iter().filter(|node| node.level != EXACT) {
            *masses.entry(node.level).or_insert(0.0) += node.mass();
        }
        self.levels = masses.keys().copied().collect();
        // Places are as small as the boxes of all but a twentieth of the mass.
        let rank = systematic(masses.values().copied(), masses.values().sum(), 10)[0];
        let level = self.levels.get(rank).copied().unwrap_or(0);
        self.place_rates = self.tree.node(DVec3::ZERO, level).rates;
        self.recent.fill(u32::MAX);
    }

    /// The tree whose boxes are as long on each axis as the data are where they crowd.
    fn fitting_tree(&self) -> Tree {
        const PICKS: usize = 1024;
        let masses = || self.nodes.iter().map(Node::mass);
        let picks = systematic(masses(), masses().sum(), PICKS);
        let octave = |axis: usize| {
            let mut values: Vec<f64> = picks.iter().map(|&i| self.nodes[i].mean()[axis]).collect();
            values.sort_unstable_by(f64::total_cmp);
            // A heap of equal values has no width.
            values.dedup();
            let lengths =
                values.windows(values.len() / 4 + 2).map(|run| run[run.len() - 1] - run[0]);
            lengths.reduce(f64::min).map_or(0, libm::ilogb).clamp(-MOST_OCTAVES, MOST_OCTAVES)
        };
        Tree { octaves: [0, 1, 2].map(octave), ..self.tree }
    }

    /// Multiplies every mass by `factor`.
    pub fn rescale(&mut self, factor: f64) {
        self.nodes.iter_mut().for_each(|node| node.scale(factor));
    }

    /// Takes in another cloud, whose masses are `factor` units each.
    pub fn merge(&mut self, JointSnapshot { tree, nodes, extremes }: &JointSnapshot, factor: f64) {
        self.extremes = [self.extremes[0].min(extremes[0]), self.extremes[1].max(extremes[1])];
        if self.levels.is_empty() {
            self.tree = *tree;
        }
        for node in nodes {
            let mut node = self.tree.conformed(node);
            node.scale(factor);
            self.insert(node);
            self.keep_to_budget();
        }
    }

    pub fn close(mut self) -> JointSnapshot {
        if !self.levels.is_empty() && self.nodes.len() > self.capacity + 1 {
            self.prune();
        }
        JointSnapshot { tree: self.tree, nodes: self.nodes, extremes: self.extremes }
    }
}

#[inline(always)]
fn key(node: &Node) -> ([u64; 3], i32) {
    (node.corner.to_array().map(f64::to_bits), node.level)
}
