//! From a point to the one box that might hold it, by the splits that part the boxes.

use glam::DVec3;

use super::{Nodes, Tree};
use crate::base::exec::fetch;

/// Points that go down the tree together, so that their reads from memory overlap.
pub(super) const LANES: usize = 64;

/// Marks a link as the slot of a node, and not that of a fork.
const LEAF: u32 = 1 << 31;

#[derive(Clone, Copy)]
struct Fork {
    threshold: f64,
    /// For a point below the threshold, and for any other.
    links: [u32; 2],
    level: i32,
    axis: u32,
}

/// It finds only nodes with no other inside them.
#[derive(Clone)]
pub(super) struct Finder {
    /// It knows this many of the first nodes.
    pub nodes: usize,
    forks: Vec<Fork>,
    root: u32,
    /// A grid of equal boxes over the bulk, and for each the link that all of its points reach.
    corner: DVec3,
    rates: DVec3,
    counts: DVec3,
    shortcuts: Vec<u32>,
}

impl Finder {
    /// For `nodes` in order, with shortcuts between the two corners of the `bulk`.
    pub fn new(tree: &Tree, nodes: &Nodes, bulk: [DVec3; 2]) -> Self {
        let place = |slot: usize| (nodes.get(slot).corner, nodes.get(slot).level);
        let is_leaf = |&slot: &usize| {
            slot + 1 == nodes.len()
                || tree.split(place(slot), place(slot + 1)) > f64::from(place(slot).1)
        };
        let mut leaves = (0..nodes.len()).filter(is_leaf);
        let mut last = leaves.next().expect("the last node is a leaf");
        // The forks on the way to the last leaf, highest first.
        let (mut forks, mut spine) = (Vec::<Fork>::with_capacity(nodes.len()), Vec::<u32>::new());
        for leaf in leaves {
            let (level, axis, threshold) = tree.fork(place(last).0, place(leaf).0);
            let mut below = LEAF | last as u32;
            while let Some(lower) = spine.pop_if(|fork| forks[*fork as usize].level < level) {
                below = lower;
            }
            if let Some(&parent) = spine.last() {
                forks[parent as usize].links[1] = forks.len() as u32;
            }
            spine.push(forks.len() as u32);
            let links = [below, LEAF | leaf as u32];
            forks.push(Fork { threshold, links, level, axis: axis as u32 });
            last = leaf;
        }
        let root = spine.first().copied().unwrap_or(LEAF | last as u32);
        let (corner, rates, counts, shortcuts) = Default::default();
        Self { nodes: nodes.len(), forks, root, corner, rates, counts, shortcuts }
            .with_shortcuts(tree, bulk)
    }

    fn with_shortcuts(mut self, tree: &Tree, [low, high]: [DVec3; 2]) -> Self {
        let counts_at = |level: i32| {
            let first = tree.node(low, level);
            ((high - first.corner) * first.rates()).floor() + 1.0
        };
        let most = 4.0 * self.forks.len() as f64 + 8.0;
        let levels = Vec::from_iter(-super::HIGHEST_LEVEL..super::HIGHEST_LEVEL);
        let level = levels[levels.partition_point(|&at| counts_at(at).element_product() > most)];
        let first = tree.node(low, level);
        (self.corner, self.rates, self.counts) = (first.corner, first.rates(), counts_at(level));
        let [across, down, deep] = self.counts.to_array().map(|count| count as usize);
        self.shortcuts = vec![self.root; across * down * deep];
        // Each fork above the grid's level divides a block of the grid between its two links.
        let mut blocks = vec![(self.root, [0..across, 0..down, 0..deep])];
        while let Some((link, block)) = blocks.pop() {
            let Some(fork) = self.forks.get(link as usize).filter(|fork| fork.level > level) else {
                let [xs, ys, zs] = block;
                for row in zs.flat_map(|z| ys.clone().map(move |y| y + down * z)) {
                    self.shortcuts[across * row..][xs.clone()].fill(link);
                }
                continue;
            };
            let (axis, mut halves) = (fork.axis as usize, [block.clone(), block]);
            let cut = ((fork.threshold - self.corner[axis]) * self.rates[axis]).ceil() as usize;
            let cut = cut.clamp(halves[0][axis].start, halves[0][axis].end);
            (halves[0][axis].end, halves[1][axis].start) = (cut, cut);
            blocks.extend(fork.links.into_iter().zip(halves).filter(|it| !it.1[axis].is_empty()));
        }
        self
    }

    pub fn footprint(&self) -> usize {
        size_of_val(self.forks.as_slice()) + size_of_val(self.shortcuts.as_slice())
    }

    #[inline(always)]
    fn step(&self, link: u32, x: &DVec3) -> u32 {
        let fork = &self.forks[link as usize];
        fork.links[usize::from(x.as_ref()[fork.axis as usize] >= fork.threshold)]
    }

    #[inline(always)]
    fn fetch(&self, link: u32) {
        // The last fork stands in for a leaf, which saves a branch that is hard to predict.
        self.forks
            .get((link as usize).min(self.forks.len().wrapping_sub(1)))
            .into_iter()
            .for_each(fetch);
    }

    /// The slots for at most [`LANES`] points.
    #[inline(always)]
    pub fn find(&self, points: &[DVec3]) -> [u32; LANES] {
        // The shortcuts are far apart in memory, so all are asked for before any is read.
        let mut shortcuts = [&self.root; LANES];
        for (shortcut, &x) in shortcuts.iter_mut().zip(points) {
            let index = ((x - self.corner) * self.rates).floor();
            if (index.cmpge(DVec3::ZERO) & index.cmplt(self.counts)).all() {
                let place = index.x + self.counts.x * (index.y + self.counts.y * index.z);
                *shortcut = &self.shortcuts[place as i32 as usize];
                fetch(*shortcut);
            }
        }
        let (mut links, mut going, mut count) = (shortcuts.map(|link| *link), [0; LANES], 0);
        for (lane, &link) in links[..points.len()].iter().enumerate() {
            self.fetch(link);
            going[count] = lane;
            count += usize::from(link < LEAF);
        }
        while count > 0 {
            for turn in 0..std::mem::take(&mut count) {
                let lane = going[turn];
                links[lane] = self.step(links[lane], &points[lane]);
                self.fetch(links[lane]);
                going[count] = lane;
                count += usize::from(links[lane] < LEAF);
            }
        }
        links.map(|link| link ^ LEAF)
    }
}
