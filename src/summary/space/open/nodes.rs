//! All the nodes of an open cloud, in a form that is cheap to copy.

use std::sync::Arc;

use glam::DVec3;

use super::Node;
use crate::base::exec::fetch;

/// Copies of a cloud share a page of this many nodes until one changes it. Pages are small enough
/// for the allocator to reuse, where one long list would be new memory at every copy.
pub(super) const PAGE: usize = 512;

pub(super) type Page = Arc<Vec<Node>>;

/// An exact node in a third of the space.
#[derive(Clone, Copy, Debug)]
pub(super) struct Single {
    pub position: DVec3,
    pub mass: f64,
    /// The sum of its squared weights.
    pub self_pairs: f64,
}

impl Single {
    pub fn of(node: &Node) -> Self {
        Self { position: node.corner, mass: node.mass(), self_pairs: node.sums[1] }
    }

    #[inline(always)]
    fn node(&self) -> Node {
        let mut node = Node::exact(self.position);
        (node.sums[0], node.sums[1]) = (self.mass, self.self_pairs);
        node
    }
}

/// Slots count those in the pages, and then the singles.
#[derive(Clone, Debug, Default)]
pub(crate) struct Nodes {
    /// All but the last are full.
    pub(super) pages: Vec<Page>,
    paged: usize,
    pub(super) singles: Arc<Vec<Single>>,
}

impl Nodes {
    pub fn len(&self) -> usize {
        self.paged + self.singles.len()
    }

    pub fn footprint(&self) -> usize {
        self.paged * size_of::<Node>() + size_of_val(self.singles.as_slice())
    }

    #[inline(always)]
    pub fn get(&self, slot: usize) -> Node {
        match slot.checked_sub(self.paged) {
            None => self.pages[slot / PAGE][slot % PAGE],
            Some(single) => self.singles[single].node(),
        }
    }

    #[inline(always)]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Node> + DoubleEndedIterator + Clone {
        (0..self.len()).map(
            #[inline(always)]
            |slot| self.get(slot),
        )
    }

    /// Changes every node. Exact ones must stay exact.
    pub(super) fn update(&mut self, change: impl Fn(&mut Node)) {
        self.pages.iter_mut().flat_map(Arc::make_mut).for_each(&change);
        for single in Arc::make_mut(&mut self.singles) {
            let mut node = single.node();
            change(&mut node);
            *single = Single::of(&node);
        }
    }

    /// The nodes in these `slots`, which hold each one once. A page is freed with its last node, so
    /// a list that is made from them takes little more memory.
    pub(super) fn into_order(mut self, slots: &[u32]) -> impl Iterator<Item = Node> {
        const AHEAD: usize = 16;
        let mut left = Vec::from_iter(self.pages.iter().map(|page| page.len()));
        slots.iter().enumerate().map(move |(place, &slot)| {
            let ahead = *slots.get(place + AHEAD).unwrap_or(&slot) as usize;
            self.singles.get(ahead.wrapping_sub(self.paged)).into_iter().for_each(fetch);
            let (node, page) = (self.get(slot as usize), slot as usize / PAGE);
            if (slot as usize) < self.paged {
                left[page] -= 1;
                if left[page] == 0 {
                    self.pages[page] = Page::default();
                }
            }
            node
        })
    }
}

/// Adds to the pages.
impl Extend<Node> for Nodes {
    fn extend<I: IntoIterator<Item = Node>>(&mut self, nodes: I) {
        let mut nodes = nodes.into_iter().peekable();
        while nodes.peek().is_some() {
            if self.paged.is_multiple_of(PAGE) {
                self.pages.push(Vec::with_capacity(PAGE).into());
            }
            let page = Arc::make_mut(&mut self.pages[self.paged / PAGE]);
            let before = page.len();
            page.reserve_exact(PAGE - before);
            page.extend(nodes.by_ref().take(PAGE - before));
            self.paged += page.len() - before;
        }
    }
}

impl FromIterator<Node> for Nodes {
    fn from_iter<I: IntoIterator<Item = Node>>(nodes: I) -> Self {
        let mut all = Self::default();
        all.extend(nodes);
        all
    }
}
