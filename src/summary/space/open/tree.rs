//! Boxes whose sides are powers of two. Each level of their tree doubles one side, in turn.

use std::f64::consts::SQRT_2;

use glam::DVec3;

use crate::summary::line::splits::{cell_start, common_width};
use crate::summary::space::cells::{Cell, Sums};

/// The level of a node whose observations are equal.
pub(crate) const EXACT: i32 = i32::MIN;

/// Sides are from 2⁻¹⁰⁰⁰ to 2¹⁰⁰⁰, which holds any observation.
pub(crate) const MOST_OCTAVES: i32 = 1000;

/// This far from level 0, every side has reached its limit.
pub(crate) const HIGHEST_LEVEL: i32 = 7 * MOST_OCTAVES;

/// The observations in one box. A pass waits on memory for each row, so it is two cache lines long.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(crate) struct Node {
    /// The lowest corner.
    pub corner: DVec3,
    /// The binary logarithm of each side. For an exact node, so low that no other point is inside.
    octaves: [i16; 3],
    pub level: i32,
    /// The highest level to which it may grow, which leaves out its neighbours.
    pub reach: i16,
    /// It takes more rows while it has less than this share of the stream's mass.
    pub limit: f32,
    pub sums: Sums,
}

impl Node {
    pub fn exact(position: DVec3) -> Self {
        let (octaves, reach, limit, sums) = ([-1023; 3], i16::MIN, f32::INFINITY, Sums::default());
        Self { corner: position + 0.0, octaves, level: EXACT, reach, limit, sums }
    }

    /// One over each side.
    #[inline(always)]
    pub fn rates(&self) -> DVec3 {
        let [x, y, z] = self.octaves;
        DVec3::new(power_of_two(-x), power_of_two(-y), power_of_two(-z))
    }

    /// From the corner to `x`, in sides.
    #[inline(always)]
    pub fn offset(&self, x: DVec3) -> DVec3 {
        (x - self.corner) * self.rates()
    }

    pub fn mass(&self) -> f64 {
        self.sums[0]
    }

    pub fn sides(&self) -> DVec3 {
        let [x, y, z] = self.octaves;
        DVec3::new(power_of_two(x), power_of_two(y), power_of_two(z))
    }

    /// Its content, in sides from the corner.
    pub fn cell(&self) -> Cell {
        Cell { index: DVec3::ZERO, sums: self.sums }
    }

    pub fn mean(&self) -> DVec3 {
        let [mass, _, x, y, _, _, _, z, ..] = self.sums;
        self.corner + DVec3::new(x, y, z) * (1.0 / mass.max(f64::MIN_POSITIVE)) * self.sides()
    }

    /// Multiplies the weights by `factor`. The mass stays positive, however small.
    pub fn scale(&mut self, factor: f64) {
        let factor = factor.max(f64::MIN_POSITIVE / self.mass());
        self.sums = self.sums.map(|sum| sum * factor);
        self.sums[1] *= factor;
    }

    /// Takes in a node that is inside this one.
    pub fn absorb(&mut self, inner: &Self) {
        let (shift, scale) = (self.offset(inner.corner), inner.sides() * self.rates());
        let moved = inner.cell().moved(shift, scale);
        self.sums.iter_mut().zip(moved).for_each(|(sum, part)| *sum += part);
    }
}

/// The shape of the boxes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Tree {
    pub dimensions: usize,
    /// The sides at level 0 are two to these powers.
    pub octaves: [i32; 3],
}

impl Tree {
    /// The empty node at this level that holds `x`.
    #[inline]
    pub fn node(&self, x: DVec3, level: i32) -> Node {
        if level == EXACT {
            return Node::exact(x);
        }
        let mut node = Node { octaves: [0; 3], level, limit: 0.0, ..Node::exact(x) };
        for axis in 0..self.dimensions {
            let steps = (level + axis as i32).div_euclid(self.dimensions as i32);
            let octave = (self.octaves[axis] + steps).clamp(-MOST_OCTAVES, MOST_OCTAVES);
            node.octaves[axis] = octave as i16;
            node.corner[axis] = cell_start(x[axis], power_of_two(octave as i16));
        }
        node
    }

    /// The lowest level at which the side along `axis` is at least `width`, a power of two.
    #[inline]
    fn level(&self, axis: usize, width: f64) -> i32 {
        let octave = match width {
            0.0 => return EXACT,
            f64::INFINITY => return i32::MAX - axis as i32,
            _ => (width.to_bits() >> 52) as i32 - 1023,
        };
        self.dimensions as i32 * (octave - self.octaves[axis]) - axis as i32
    }

    /// The level of the smallest box that holds both points, and the axis of its split.
    #[inline(always)]
    fn parting(&self, a: DVec3, b: DVec3) -> (i32, usize) {
        let mut highest = (EXACT, 0);
        for axis in 0..self.dimensions {
            let level = self.level(axis, common_width(a.as_ref()[axis], b.as_ref()[axis]));
            highest = if level > highest.0 { (level, axis) } else { highest };
        }
        highest
    }

    /// The same for points in order, and the least coordinate on the second one's side of the split.
    #[inline(always)]
    pub fn fork(&self, before: DVec3, after: DVec3) -> (i32, usize, f64) {
        let (level, axis) = self.parting(before, after);
        let (before, after) = (before.as_ref()[axis], after.as_ref()[axis]);
        let half = common_width(before, after) / 2.0;
        let threshold = if half.is_finite() { cell_start(after, half) } else { 0.0 };
        // Subnormal numbers can be closer than the narrowest box.
        (level, axis, if threshold > before { threshold } else { after })
    }

    /// The level of the smallest box that holds two others, given by their corners and levels. It
    /// is infinite across an axis.
    #[inline]
    pub fn split(&self, a: (DVec3, i32), b: (DVec3, i32)) -> f64 {
        match self.parting(a.0, b.0).0.max(a.1).max(b.1) {
            level if level > i32::MAX / 2 => f64::INFINITY,
            level => f64::from(level),
        }
    }

    /// The same observations in the node at `level`, which is no lower than their own.
    pub fn raised(&self, node: &Node, level: i32) -> Node {
        let mut outer = self.node(node.corner, level);
        outer.absorb(node);
        outer
    }

    /// The node with its limit, if the `dearest` box that was joined cost that much for each unit of
    /// the stream's mass. A box may cost twice as much. Then the stream has moved, and rows that
    /// fall there are kept apart for the next pruning to judge.
    pub fn limited(&self, node: Node, dearest: f64) -> Node {
        match node.level {
            EXACT => node,
            level => Node { limit: (2.0 * dearest / self.price(level)) as f32, ..node },
        }
    }

    /// Grows a node to hold `x`, if the last pruning would have joined the two in a stream of this
    /// `total` mass. Most rows that fall between boxes then need no node of their own.
    #[inline(never)]
    pub fn stretch(&self, node: &mut Node, x: DVec3, dearest: f64, total: f64) -> bool {
        let (reach, (level, _)) = (node.reach, self.parting(node.corner, x));
        let grows = (node.level + 1..=i32::from(reach)).contains(&level)
            && node.mass() * self.price(level) < dearest * total;
        if grows {
            *node = self.limited(Node { reach, ..self.raised(node, level) }, dearest);
        }
        grows
    }

    /// A node of any tree as the smallest one of this tree that holds it.
    pub fn conformed(&self, node: &Node) -> Node {
        let along = |axis| self.level(axis, node.sides()[axis]);
        self.raised(node, (0..self.dimensions).map(along).fold(EXACT, i32::max))
    }

    /// What a unit of mass costs at this level: the length of a side.
    ///
    /// In 2-D that evens out the error, which goes as the density times the cube of the side. In
    /// 3-D it also keeps boxes that are wider than the kernel light.
    #[inline]
    pub fn price(&self, level: i32) -> f64 {
        const CUBE_ROOTS: [f64; 3] = [1.0, 1.259_921_049_894_873_2, 1.587_401_051_968_199_4];
        let (octaves, root) = match self.dimensions {
            2 => (level.div_euclid(2), [1.0, SQRT_2][level.rem_euclid(2) as usize]),
            _ => (level.div_euclid(3), CUBE_ROOTS[level.rem_euclid(3) as usize]),
        };
        root * power_of_two(octaves.clamp(-500, 500) as i16)
    }

    /// Whether the boxes of the two have so nearly one shape that either would do.
    pub fn is_like(&self, other: &Self) -> bool {
        let shifts = || (0..self.dimensions).map(|axis| self.octaves[axis] - other.octaves[axis]);
        shifts().all(|shift| shifts().all(|another| shift - another < 2))
    }
}

/// 0 at an exponent of −1023.
#[inline(always)]
fn power_of_two(exponent: i16) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}
