//! Direct sums at the nodes of a grid, by adding each point's kernel to the nodes that it reaches.

mod products;

use std::ops::Range;

use glam::DVec3;
use products::{OVERHANG, Products};

use super::tree::bell;
use super::{Bumps, Extent};
use crate::base::error::Result;
use crate::base::exec::{Exec, vectorised};
use crate::base::kernel::GAUSSIAN_PEAK;
use crate::base::kernel::lanes::{FAR, at_most, with_pdf};

/// The parts of the last axis that threads take. So no node's sum depends on their number.
const SLABS: usize = 8;

/// Ascending nodes along one axis.
struct Axis<'a> {
    nodes: &'a [f64],
    /// The same, and then some zeros.
    padded: Vec<f64>,
    /// One over their mean step.
    rate: f64,
}

impl<'a> Axis<'a> {
    fn new(nodes: &'a [f64]) -> Self {
        let rate = (nodes.len() - 1) as f64 / (nodes[nodes.len() - 1] - nodes[0]);
        Self { nodes, padded: [nodes, &[0.0; OVERHANG]].concat(), rate }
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
    /// The work of a round, which bounds the time between two reports of progress.
    const NANOSECONDS_PER_ROUND: f64 = 1e8;
    let last = bumps.frame.dimensions - 1;
    let (layer, thickness) = (values.len() / nodes[last].len(), nodes[last].len().div_ceil(SLABS));
    let grid = Grid { bumps, axes: nodes.map(Axis::new), reach, moment };
    let extent = Extent {
        low: nodes.map(|axis| axis[0]).into(),
        high: nodes.map(|axis| axis[axis.len() - 1]).into(),
    };
    let mut rest = members.iter();
    while rest.len() > 0 {
        let exec = exec.paused_at(1.0 - rest.len() as f64 / members.len() as f64);
        let (mut in_slabs, mut nanoseconds) = (<[Vec<usize>; SLABS]>::default(), 0.0);
        while nanoseconds < NANOSECONDS_PER_ROUND
            && let Some(&index) = rest.next()
        {
            let (x, reaches) = (bumps.cloud.points[index].position, grid.reaches(index));
            if extent.gap(x).cmple(1.001 * reaches).all() {
                let near = grid.axes[last].near(x[last], reaches[last]);
                let slabs = &mut in_slabs[near.start / thickness..near.end.div_ceil(thickness)];
                slabs.iter_mut().for_each(|members| members.push(index));
                nanoseconds += grid.cost(reaches);
            }
        }
        let work = |(): &mut (), (slab, values): (usize, &mut [f64])| {
            let layers = slab * thickness..slab * thickness + values.len() / layer;
            vectorised(
                #[inline(always)]
                || match bumps.frame.is_diagonal() {
                    true => with_pdf!(bumps.kernel, |pdf| {
                        grid.add_products(&in_slabs[slab], &layers, values, pdf)
                    }),
                    false => grid.add_tilted(&in_slabs[slab], &layers, values),
                },
            );
        };
        exec.share(values.chunks_mut(layer * thickness).enumerate(), nanoseconds, || (), work)?;
    }
    Ok(())
}

/// The nodes, and the terms that are wanted at them.
struct Grid<'a> {
    bumps: &'a Bumps,
    axes: [Axis<'a>; 3],
    reach: f64,
    moment: Option<usize>,
}

impl Grid<'_> {
    /// How far a point's kernel reaches along each axis.
    #[inline(always)]
    fn reaches(&self, index: usize) -> DVec3 {
        self.reach * (self.bumps.frame.widths * self.bumps.scale(index))
    }

    /// About the nanoseconds that a kernel with these `reaches` takes.
    fn cost(&self, reaches: DVec3) -> f64 {
        const TO_START: f64 = 100.0;
        let for_a_node = if self.bumps.frame.is_diagonal() { 0.1 } else { 1.0 };
        let reached = |axis: usize| {
            let Axis { nodes, rate, .. } = self.axes[axis];
            (2.0 * reaches[axis] * rate).min(nodes.len() as f64)
        };
        TO_START + for_a_node * (0..3).map(reached).product::<f64>()
    }

    /// The nodes that a point reaches, if any, in some `layers` of the last axis. They are counted
    /// from the first of those.
    #[inline(always)]
    fn near(&self, index: usize, layers: &Range<usize>) -> Option<[Range<usize>; 3]> {
        let (x, reaches) = (self.bumps.cloud.points[index].position, self.reaches(index));
        let (mut near, last) = ([0..1, 0..1, 0..1], self.bumps.frame.dimensions - 1);
        for axis in 0..last + 1 {
            near[axis] = self.axes[axis].near(x[axis], reaches[axis]);
        }
        let within = |node: usize| node.clamp(layers.start, layers.end) - layers.start;
        near[last] = within(near[last].start)..within(near[last].end);
        (!near.iter().any(Range::is_empty)).then_some(near)
    }

    /// The shape of those layers, and the padded coordinates of their nodes.
    fn slab(&self, layers: &Range<usize>) -> ([usize; 3], [&[f64]; 3]) {
        let last = self.bumps.frame.dimensions - 1;
        let mut shape = self.axes.each_ref().map(|axis| axis.nodes.len());
        let mut coordinates = self.axes.each_ref().map(|axis| axis.padded.as_slice());
        (shape[last], coordinates[last]) = (layers.len(), &coordinates[last][layers.start..]);
        (shape, coordinates)
    }

    /// Adds kernels that are the product of a `pdf` along each axis.
    #[inline(always)]
    fn add_products(
        &self,
        members: &[usize],
        layers: &Range<usize>,
        values: &mut [f64],
        pdf: impl Fn(f64) -> f64,
    ) {
        let (Self { bumps, moment, .. }, (shape, coordinates)) = (self, self.slab(layers));
        let (mut products, is_flat) = (Products::new(values, shape), bumps.frame.dimensions == 2);
        for &index in members {
            let Some(near) = self.near(index, layers) else { continue };
            let (x, height) = (bumps.cloud.points[index].position, bumps.height(index));
            let rates = (bumps.frame.widths * bumps.scale(index)).recip();
            products.add(
                &near,
                coordinates,
                #[inline(always)]
                |axis, node| {
                    if axis == 2 && is_flat {
                        return height;
                    }
                    let u = (node - x[axis]) * rates[axis];
                    let offset = if *moment == Some(axis) { u } else { 1.0 };
                    pdf(at_most(u.abs(), FAR)) * offset * if axis == 2 { height } else { 1.0 }
                },
            );
        }
        products.flush();
    }

    /// Adds Gaussian kernels that do not lie along the axes.
    #[inline(always)]
    fn add_tilted(&self, members: &[usize], layers: &Range<usize>, values: &mut [f64]) {
        let (Self { bumps, reach, moment, .. }, (shape, coordinates)) = (self, self.slab(layers));
        let frame = &bumps.frame;
        let along = frame.whiten_step(DVec3::X * frame.widths.x);
        let peak = GAUSSIAN_PEAK.powi(frame.dimensions as i32);
        for &index in members {
            let Some([xs, ys, zs]) = self.near(index, layers) else { continue };
            let (x, scale) = (bumps.cloud.points[index].position, bumps.scale(index));
            let (height, widths) = (peak * bumps.height(index), frame.widths * scale);
            for k in zs {
                for j in ys.clone() {
                    let start = DVec3::new(x.x, coordinates[1][j], coordinates[2][k]);
                    let across = frame.whiten_step(start - x) / scale;
                    if across.reject_from(along).length_squared() > reach * reach {
                        continue;
                    }
                    let (level, slope) = match *moment {
                        None => (height, 0.0),
                        Some(0) => (0.0, height),
                        Some(axis) => (height * (start - x)[axis] / widths[axis], 0.0),
                    };
                    let rate = 1.0 / widths.x;
                    let row = &mut values[(k * shape[1] + j) * shape[0]..][xs.clone()];
                    for (sum, node) in row.iter_mut().zip(&coordinates[0][xs.clone()]) {
                        let u = (node - x.x) * rate;
                        *sum += (level + slope * u) * bell((across + along * u).length_squared());
                    }
                }
            }
        }
    }
}
