//! Direct sums, over a k-d tree that skips the points out of reach.

use std::array::from_fn;
use std::ops::Range;

use glam::DVec3;

use super::boxes::Extent;
use super::{Bumps, Terms};
use crate::base::error::Result;
use crate::base::exec::{Exec, vectorised};
use crate::base::kernel::lanes::{FAR, each, exp, with_pdf};
use crate::base::kernel::{GAUSSIAN_PEAK, Kernel};

/// The points of a leaf, which are summed in vector registers.
const LEAF: usize = 32;
const LANES: usize = 8;

type Lanes = [f64; LANES];

#[derive(Clone, Copy, Debug)]
struct Bump {
    /// Of its point in the cloud.
    index: usize,
    position: DVec3,
    /// mass/λᵈ.
    height: f64,
    scale: f64,
}

/// A point, as seen from a place near it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Near {
    pub index: usize,
    pub offset: DVec3,
    /// mass/λᵈ.
    pub height: f64,
}

/// Spare lanes have no height.
#[derive(Clone, Debug)]
struct Chunk {
    positions: [Lanes; 3],
    heights: Lanes,
    /// One over each scale.
    rates: Lanes,
}

impl Chunk {
    fn new(bumps: &[Bump]) -> Self {
        let spare = Bump { height: 0.0, ..bumps[0] };
        let lanes = |of: &dyn Fn(&Bump) -> f64| -> Lanes {
            from_fn(|lane| of(bumps.get(lane).unwrap_or(&spare)))
        };
        Self {
            positions: [0, 1, 2].map(|axis| lanes(&|bump| bump.position[axis])),
            heights: lanes(&|bump| bump.height),
            rates: lanes(&|bump| 1.0 / bump.scale),
        }
    }

    #[inline(always)]
    fn offset(&self, lane: usize, u: DVec3) -> DVec3 {
        let [x, y, z] = &self.positions;
        (u - DVec3::new(x[lane], y[lane], z[lane])) * self.rates[lane]
    }
}

/// Nodes are in depth-first order, so an inner node's first child is the next.
#[derive(Clone, Debug)]
struct Node {
    extent: Extent,
    widest: f64,
    /// The logarithm of the sum of the heights.
    log_height: f64,
    chunks: Range<usize>,
    /// The first node that is not below this one.
    after: usize,
}

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    kernel: Kernel,
    dimensions: usize,
    nodes: Vec<Node>,
    chunks: Vec<Chunk>,
    /// For each chunk, the indices of its points. Plain sums do not read them.
    indices: Vec<[usize; LANES]>,
}

impl Tree {
    pub fn new(bumps: &Bumps, members: &[usize], exec: &Exec) -> Result<Self> {
        let dimensions = bumps.frame.dimensions;
        let bump = |&index: &usize| Bump {
            index,
            position: bumps.whitened(index),
            height: bumps.height(index).max(f64::MIN_POSITIVE),
            scale: bumps.scale(index),
        };
        let mut tree = Self {
            kernel: bumps.kernel,
            dimensions,
            nodes: vec![],
            chunks: vec![],
            indices: vec![],
        };
        if !members.is_empty() {
            tree.grow(&mut members.iter().map(bump).collect::<Vec<_>>(), exec)?;
        }
        Ok(tree)
    }

    fn grow(&mut self, bumps: &mut [Bump], exec: &Exec) -> Result<()> {
        const POINTS_PER_REPORT: usize = 1 << 15;
        if bumps.len() >= POINTS_PER_REPORT {
            exec.report(0.0)?;
        }
        let (index, first_chunk) = (self.nodes.len(), self.chunks.len());
        let extent = Extent::of(bumps.iter().map(|bump| bump.position));
        let (widest, height) = (bumps.iter())
            .fold((0.0, 0.0), |(widest, sum), bump| (bump.scale.max(widest), sum + bump.height));
        self.nodes.push(Node { extent, widest, log_height: height.ln(), chunks: 0..0, after: 0 });
        if bumps.len() <= LEAF {
            self.chunks.extend(bumps.chunks(LANES).map(Chunk::new));
            let indices =
                |bumps: &[Bump]| from_fn(|lane| bumps.get(lane).unwrap_or(&bumps[0]).index);
            self.indices.extend(bumps.chunks(LANES).map(indices));
        } else {
            let (axis, half) = (extent.longest_axis(), (bumps.len() / 2).next_multiple_of(LANES));
            bumps
                .select_nth_unstable_by(half, |a, b| a.position[axis].total_cmp(&b.position[axis]));
            let (lower, upper) = bumps.split_at_mut(half);
            self.grow(lower, exec)?;
            self.grow(upper, exec)?;
        }
        self.nodes[index].chunks = first_chunk..self.chunks.len();
        self.nodes[index].after = self.nodes.len();
        Ok(())
    }

    /// False only if no point is within `reach` of `u`. This is far quicker than an empty sum.
    #[inline(always)]
    pub fn may_reach(&self, u: DVec3, reach: f64) -> bool {
        let is_near = |root: &Node| root.extent.gap(u).max_element() < reach * root.widest;
        self.nodes.first().is_some_and(is_near)
    }

    /// The terms of the points within `reach` of `u`, and perhaps of some beyond. Without
    /// `MOMENTS`, theirs is left at 0.
    pub fn terms<const MOMENTS: bool>(&self, u: DVec3, reach: f64) -> Terms {
        let kernel = self.kernel;
        let peak = GAUSSIAN_PEAK.powi(self.dimensions as i32);
        vectorised(
            #[inline(always)]
            || match kernel {
                Kernel::Gaussian => self.sum::<MOMENTS>(
                    u,
                    |gap, widest| gap.length_squared() < (reach * widest).powi(2),
                    #[inline(always)]
                    |[x, y, z]| {
                        each(
                            #[inline(always)]
                            |k| peak * bell(x[k] * x[k] + y[k] * y[k] + z[k] * z[k]),
                        )
                    },
                ),
                _ => with_pdf!(kernel, |pdf| self.sum::<MOMENTS>(
                    u,
                    |gap, widest| gap.max_element() < reach * widest,
                    #[inline(always)]
                    |offsets| {
                        let mut products = [1.0; LANES];
                        for offsets in &offsets[..self.dimensions] {
                            for lane in 0..LANES {
                                products[lane] *= pdf(offsets[lane]);
                            }
                        }
                        products
                    },
                )),
            },
        )
    }

    #[inline(always)]
    fn sum<const MOMENTS: bool>(
        &self,
        u: DVec3,
        is_near: impl Fn(DVec3, f64) -> bool,
        kernel: impl Fn(&[Lanes; 3]) -> Lanes,
    ) -> Terms {
        let (mut index, mut sums) = (0, LaneSums::default());
        while let Some(node) = self.nodes.get(index) {
            if !is_near(node.extent.gap(u), node.widest) {
                index = node.after;
                continue;
            }
            index += 1;
            if node.after == index {
                sums.add::<MOMENTS>(&self.chunks[node.chunks.clone()], u, &kernel);
            }
        }
        sums.total()
    }

    /// Visits the points that are within `reach` of `u`, a leaf at a time. If `is_ahead`, only those
    /// whose first coordinate is no less than its own.
    #[inline(always)]
    pub fn for_each_near(
        &self,
        u: DVec3,
        reach: f64,
        is_ahead: bool,
        mut visit: impl FnMut(&[Near]),
    ) {
        let (mut index, mut found) = (0, [Near::default(); LEAF + 1]);
        let least = if is_ahead { u.x } else { f64::NEG_INFINITY };
        while let Some(node) = self.nodes.get(index) {
            if node.extent.gap(u).length_squared() > reach * reach || node.extent.high.x < least {
                index = node.after;
                continue;
            }
            index += 1;
            if node.after > index {
                continue;
            }
            // Whether a point is near is a toss of a coin, so it takes no branch.
            let mut count = 0;
            for (chunk, indices) in
                self.chunks[node.chunks.clone()].iter().zip(&self.indices[node.chunks.clone()])
            {
                for (lane, &index) in indices.iter().enumerate() {
                    let ([x, y, z], height) = (&chunk.positions, chunk.heights[lane]);
                    let offset = DVec3::new(x[lane], y[lane], z[lane]) - u;
                    found[count] = Near { index, offset, height };
                    let is_near = offset.length_squared() <= reach * reach;
                    count += usize::from(is_near & (height > 0.0) & (x[lane] >= least));
                }
            }
            visit(&found[..count]);
        }
    }

    /// log c, and the Gaussian terms over c, where c is about the largest of them.
    pub fn log_terms(&self, u: DVec3) -> (f64, Terms) {
        // Near the data the plain sum is much quicker, and what it leaves out is known to be slight.
        const REACH: f64 = 7.0;
        const SLIGHT: f64 = 1e-5;
        let near = self.terms::<true>(u, REACH);
        if SLIGHT * near.value
            > (self.nodes[0].log_height - 0.5 * REACH * REACH).exp()
                * GAUSSIAN_PEAK.powi(self.dimensions as i32)
        {
            return (0.0, near);
        }
        self.nearest_terms(u, 0..0)
    }

    /// The same from the nearest points outwards, without those that are `left_out`.
    pub fn nearest_terms(&self, u: DVec3, left_out: Range<usize>) -> (f64, Terms) {
        /// A node this many e-folds below the sum so far cannot show in its logarithm.
        const DEPTH: f64 = 20.0;
        let ceiling = |index: usize| {
            let node = &self.nodes[index];
            (node.log_height - 0.5 * (node.extent.gap(u) / node.widest).length_squared(), index)
        };
        let (mut log_scale, mut terms, mut pending) =
            (f64::MIN, Terms::default(), vec![ceiling(0)]);
        while let Some((most, index)) = pending.pop() {
            let node = &self.nodes[index];
            if most < log_scale + terms.value.ln() - DEPTH {
                continue;
            }
            if node.after > index + 1 {
                let (a, b) = (ceiling(index + 1), ceiling(self.nodes[index + 1].after));
                pending.extend(if a.0 > b.0 { [b, a] } else { [a, b] });
                continue;
            }
            for (chunk, indices) in node.chunks.clone().map(|k| (&self.chunks[k], self.indices[k]))
            {
                let counts =
                    |&lane: &usize| chunk.heights[lane] > 0.0 && !left_out.contains(&indices[lane]);
                for lane in (0..LANES).filter(counts) {
                    let (v, height) = (chunk.offset(lane, u), chunk.heights[lane]);
                    let exponent = -0.5 * v.length_squared();
                    if exponent > log_scale {
                        let shrink = (log_scale - exponent).exp();
                        terms = terms * shrink;
                        log_scale = exponent;
                    }
                    let value = height * (exponent - log_scale).exp();
                    terms += Terms { value, moment: value * v };
                }
            }
        }
        (log_scale + self.dimensions as f64 * GAUSSIAN_PEAK.ln(), terms)
    }
}

/// exp(−`square`/2), or 0 where that underflows.
#[inline(always)]
pub(super) fn bell(square: f64) -> f64 {
    let is_near = square < FAR * FAR;
    let value = exp(-0.5 * if is_near { square } else { 0.0 });
    if is_near { value } else { 0.0 }
}

#[derive(Default)]
struct LaneSums {
    values: Lanes,
    moments: [Lanes; 3],
}

impl LaneSums {
    #[inline(always)]
    fn add<const MOMENTS: bool>(
        &mut self,
        chunks: &[Chunk],
        u: DVec3,
        kernel: &impl Fn(&[Lanes; 3]) -> Lanes,
    ) {
        for chunk in chunks {
            let Chunk { positions: [x, y, z], rates, .. } = chunk;
            let offsets: [Lanes; 3] = [
                each(|k| (u.x - x[k]) * rates[k]),
                each(|k| (u.y - y[k]) * rates[k]),
                each(|k| (u.z - z[k]) * rates[k]),
            ];
            let values = kernel(&offsets);
            for lane in 0..LANES {
                let term = chunk.heights[lane] * values[lane];
                self.values[lane] += term;
                if MOMENTS {
                    self.moments[0][lane] += term * offsets[0][lane];
                    self.moments[1][lane] += term * offsets[1][lane];
                    self.moments[2][lane] += term * offsets[2][lane];
                }
            }
        }
    }

    #[inline(always)]
    fn total(&self) -> Terms {
        let sum = |lanes: Lanes| {
            let [a, b, c, d] = each(|k| lanes[k] + lanes[k + LANES / 2]);
            (a + b) + (c + d)
        };
        Terms { value: sum(self.values), moment: self.moments.map(sum).into() }
    }
}
