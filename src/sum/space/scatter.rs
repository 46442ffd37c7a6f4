//! Direct sums at the nodes of a grid, by adding each point's kernel to the nodes that it reaches.

use std::ops::Range;

use glam::DVec3;

use super::Bumps;
use super::tree::bell;
use crate::base::error::Result;
use crate::base::exec::{Exec, vectorised};
use crate::base::kernel::GAUSSIAN_PEAK;
use crate::base::kernel::lanes::{FAR, at_most, with_pdf};

/// Ascending nodes along one axis.
struct Axis<'a> {
    nodes: &'a [f64],
    /// One over their mean step.
    rate: f64,
}

impl<'a> Axis<'a> {
    fn new(nodes: &'a [f64]) -> Self {
        Self { nodes, rate: (nodes.len() - 1) as f64 / (nodes[nodes.len() - 1] - nodes[0]) }
    }

    /// The nodes within `reach` of `x`, with room for rounding.
    #[inline(always)]
    fn near(&self, x: f64, reach: f64) -> Range<usize> {
        const ROOM: f64 = 1.0 + 1e-9;
        self.count_below(x, -ROOM * reach)..self.count_below(x, ROOM * reach)
    }

    /// The number of nodes that are less than `offset` past `x`. If they are even, the first guess
    /// is right.
    #[inline(always)]
    fn count_below(&self, x: f64, offset: f64) -> usize {
        let (nodes, is_below) = (self.nodes, |node: &f64| node - x < offset);
        let guess = (((x - nodes[0] + offset) * self.rate + 1.0) as usize).min(nodes.len());
        match nodes[..guess].last().is_none_or(is_below) && !nodes.get(guess).is_some_and(is_below)
        {
            true => guess,
            false => nodes.partition_point(is_below),
        }
    }
}

/// Adds the terms of the `members` to `values`, which has the first axis fastest. With a `moment`,
/// each is multiplied by the node's offset along that axis, in the kernel's widths.
pub(super) fn add(
    bumps: &Bumps,
    members: &[usize],
    reach: f64,
    nodes: [&[f64]; 3],
    moment: Option<usize>,
    values: &mut [f64],
    exec: &Exec,
) -> Result<()> {
    const SLABS: usize = 8;
    /// The work of a round, which bounds the time between two reports of progress.
    const NANOSECONDS_PER_ROUND: f64 = 1e8;
    // Each thread takes slabs of the grid, so every node has its terms in the order of the points.
    let last = bumps.frame.dimensions - 1;
    let (layer, thickness) = (values.len() / nodes[last].len(), nodes[last].len().div_ceil(SLABS));
    let axes = &nodes.map(Axis::new);
    let mut done = 0;
    while done < members.len() {
        let (mut count, mut nanoseconds) = (0, 0.0);
        while done + count < members.len() && nanoseconds < NANOSECONDS_PER_ROUND {
            nanoseconds += cost(bumps, members[done + count], reach, axes);
            count += 1;
        }
        let members_now = &members[done..][..count];
        let work = |factors: &mut [Vec<f64>; 3], (slab, values): (usize, &mut [f64])| {
            let layers = slab * thickness..slab * thickness + values.len() / layer;
            let mut slab = Slab { bumps, axes, moment, layers, values, factors };
            vectorised(
                #[inline(always)]
                || {
                    with_pdf!(bumps.kernel, |pdf| {
                        for &index in members_now {
                            slab.add(index, reach, pdf);
                        }
                    })
                },
            );
        };
        let slabs = values.chunks_mut(layer * thickness).enumerate();
        let exec = exec.paused_at(done as f64 / members.len() as f64);
        exec.share(slabs, nanoseconds, Default::default, work)?;
        done += count;
    }
    Ok(())
}

/// About the nanoseconds that one point takes: one for each node that it reaches, and some more.
fn cost(bumps: &Bumps, index: usize, reach: f64, axes: &[Axis; 3]) -> f64 {
    const TO_START: f64 = 200.0;
    let lengths = 2.0 * reach * bumps.scale(index) * bumps.frame.widths;
    let reached =
        |axis: usize| (lengths[axis] * axes[axis].rate).min(axes[axis].nodes.len() as f64);
    TO_START + (0..3).map(reached).product::<f64>()
}

/// The nodes in some `layers` of the last axis.
struct Slab<'a> {
    bumps: &'a Bumps,
    axes: &'a [Axis<'a>; 3],
    moment: Option<usize>,
    layers: Range<usize>,
    values: &'a mut [f64],
    /// Room for a product kernel's factors along each axis.
    factors: &'a mut [Vec<f64>; 3],
}

impl Slab<'_> {
    #[inline(always)]
    fn add(&mut self, index: usize, reach: f64, pdf: impl Fn(f64) -> f64) {
        let Self { bumps, axes, moment, .. } = *self;
        let coordinates = [axes[0].nodes, axes[1].nodes, axes[2].nodes];
        let (frame, point, scale) = (&bumps.frame, bumps.cloud.points[index], bumps.scale(index));
        let (last, widths) = (frame.dimensions - 1, frame.widths * scale);
        let [from, to] = [self.layers.start, self.layers.end - 1].map(|k| coordinates[last][k]);
        let x = point.position;
        if (from - x[last]).max(x[last] - to) > 1.001 * reach * widths[last] {
            return;
        }
        let mut near = [0..1, 0..1, 0..1];
        for axis in 0..frame.dimensions {
            near[axis] = axes[axis].near(x[axis], reach * widths[axis]);
        }
        near[last] = near[last].start.max(self.layers.start)..near[last].end.min(self.layers.end);
        if near.iter().any(Range::is_empty) {
            return;
        }
        let height = point.mass / scale.powi(frame.dimensions as i32);
        let is_product = frame.is_diagonal();
        for axis in (0..frame.dimensions).filter(|_| is_product) {
            let (factors, centre, rate) = (&mut self.factors[axis], x[axis], 1.0 / widths[axis]);
            factors.resize(near[axis].len(), 0.0);
            for (factor, node) in factors.iter_mut().zip(&coordinates[axis][near[axis].clone()]) {
                let u = (node - centre) * rate;
                *factor = pdf(at_most(u.abs(), FAR)) * if moment == Some(axis) { u } else { 1.0 };
            }
        }
        let along = frame.whiten_step(DVec3::X * frame.widths.x);
        let skipped = self.layers.start * if last == 1 { 1 } else { coordinates[1].len() };
        for (plane, k) in near[2].clone().enumerate() {
            let height = height * self.factors[2].get(plane).unwrap_or(&1.0);
            for (line, j) in near[1].clone().enumerate() {
                let row = (k * coordinates[1].len() + j - skipped) * coordinates[0].len();
                let values = &mut self.values[row..][near[0].clone()];
                if is_product {
                    let height = height * self.factors[1][line];
                    values.iter_mut().zip(&self.factors[0]).for_each(|(sum, f)| *sum += height * f);
                    continue;
                }
                let start = DVec3::new(x.x, coordinates[1][j], coordinates[2][k]);
                let across = frame.whiten_step(start - x) / scale;
                if across.reject_from(along).length_squared() > reach * reach {
                    continue;
                }
                let height = height * GAUSSIAN_PEAK.powi(frame.dimensions as i32);
                let (level, slope) = match moment {
                    None => (height, 0.0),
                    Some(0) => (0.0, height),
                    Some(axis) => (height * (start - x)[axis] / widths[axis], 0.0),
                };
                let rate = 1.0 / widths.x;
                for (sum, node) in values.iter_mut().zip(&coordinates[0][near[0].clone()]) {
                    let u = (node - x.x) * rate;
                    *sum += (level + slope * u) * bell((across + along * u).length_squared());
                }
            }
        }
    }
}
