//! An estimator's heights at every combination of some nodes, from whole grids of sums.

use super::Estimator;
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::kernel::lanes::at_least;
use crate::estimate::line::{LinearKernel, bend};

/// The nodes of one axis whose images of one kind are within reach of the data.
struct Imaged {
    /// The images, in ascending order.
    places: Vec<f64>,
    /// Which node each is the image of.
    indices: Vec<usize>,
}

impl Estimator {
    /// The heights at ascending `nodes`, with the first axis fastest. Outside the support they are 0.
    pub fn on_grid(&self, nodes: &[Vec<f64>; 3], mut exec: Exec) -> Result<Vec<f64>> {
        let linear = Vec::from_iter((0..3).filter(|&axis| self.supports[axis].is_linear()));
        let mut heights =
            self.over_images(nodes, None, exec.step(1.0 / (linear.len() + 1) as f64))?;
        heights.iter_mut().for_each(|height| *height = height.max(0.0));
        if linear.is_empty() {
            return Ok(heights);
        }
        let rates =
            Vec::from_iter(heights.iter().map(|&sum| 1.0 / at_least(sum, f64::MIN_POSITIVE)));
        let scales = self.scales_on_grid(nodes, exec.starting())?;
        for (done, &axis) in linear.iter().enumerate() {
            let exec = exec.step(1.0 / (linear.len() - done) as f64);
            let mut offsets = self.over_images(nodes, Some(axis), exec)?;
            offsets.iter_mut().zip(&rates).for_each(|(moment, rate)| *moment *= rate);
            match self.is_adaptive() {
                true => self.correct_adaptive(
                    (nodes, axis),
                    &offsets,
                    &scales,
                    &mut heights,
                    exec.finished(),
                )?,
                false => self.correct((nodes, axis), &offsets, &mut heights),
            }
        }
        Ok(heights)
    }

    /// Multiplies `heights` by the boundary kernel's factors along one axis, for these mean
    /// `offsets`. With one bandwidth, that kernel depends on the coordinate along the axis alone.
    fn correct(
        &self,
        (nodes, axis): (&[Vec<f64>; 3], usize),
        offsets: &[f64],
        heights: &mut [f64],
    ) {
        let kernels = Vec::from_iter(
            nodes[axis].iter().map(|&x| self.linear_kernel(axis, x, |_| (1.0, 1.0))),
        );
        let run =
            if axis == 0 { kernels.len() } else { nodes[..axis].iter().map(Vec::len).product() };
        let runs = heights.chunks_mut(run).zip(offsets.chunks(run));
        for ((heights, offsets), kernel) in runs.zip(kernels.iter().cycle()) {
            let pairs = heights.iter_mut().zip(offsets);
            match axis {
                0 => pairs
                    .zip(&kernels)
                    .for_each(|((height, &offset), kernel)| apply(kernel, offset, height)),
                _ => pairs.for_each(|(height, &offset)| apply(kernel, offset, height)),
            }
        }
    }

    /// The same where the kernel also depends on the `scales` at the nodes, and those on the bounds.
    fn correct_adaptive(
        &self,
        (nodes, axis): (&[Vec<f64>; 3], usize),
        offsets: &[f64],
        scales: &[f64],
        heights: &mut [f64],
        exec: Exec,
    ) -> Result<()> {
        const NANOSECONDS: f64 = 30.0;
        let on_bound = |bound: f64| {
            let mut feet = nodes.clone();
            feet[axis] = vec![bound];
            if bound.is_finite() { self.scales_on_grid(&feet, exec) } else { Ok(Vec::new()) }
        };
        let on_bounds =
            [on_bound(self.supports[axis].lower)?, on_bound(self.supports[axis].upper)?];
        let (stride, length) =
            (nodes[..axis].iter().map(Vec::len).product::<usize>(), nodes[axis].len());
        exec.share_slices(heights, NANOSECONDS, |first, heights| {
            for (node, height) in (first..).zip(heights) {
                let (line, foot) = (node / stride, node / stride / length * stride + node % stride);
                let scales = |side: usize| (on_bounds[side][foot], scales[node]);
                apply(
                    &self.linear_kernel(axis, nodes[axis][line % length], scales),
                    offsets[node],
                    height,
                );
            }
        })
    }

    /// At each node in the support, the sum or one of its moments, added up over the node's images.
    fn over_images(
        &self,
        nodes: &[Vec<f64>; 3],
        moment: Option<usize>,
        mut exec: Exec,
    ) -> Result<Vec<f64>> {
        let [xs, ys, zs] = &[0, 1, 2].map(|axis| self.imaged(axis, &nodes[axis]));
        let count: usize = nodes.iter().map(Vec::len).product();
        let (mut total, mut left) = (Vec::new(), xs.len() * ys.len() * zs.len());
        for (y, z) in zs.iter().flat_map(|z| ys.iter().map(move |y| (y, z))) {
            for x in xs {
                let places = [x, y, z].map(|image| &image.places[..]);
                let sums = self.sum.on_grid(places, moment, &exec.step(1.0 / left as f64))?;
                left -= 1;
                if total.is_empty()
                    && sums.len() == count
                    && [x, y, z].iter().all(|it| it.indices.is_sorted())
                {
                    total = sums;
                    continue;
                }
                total.try_reserve_exact(count - total.len())?;
                total.resize(count, 0.0);
                let rows = z
                    .indices
                    .iter()
                    .flat_map(|k| y.indices.iter().map(move |j| k * nodes[1].len() + j));
                for (row, sums) in rows.zip(sums.chunks(x.places.len())) {
                    let total = &mut total[row * nodes[0].len()..];
                    x.indices.iter().zip(sums).for_each(|(&i, sum)| total[i] += sum);
                }
            }
        }
        total.resize(count, 0.0);
        Ok(total)
    }

    fn imaged(&self, axis: usize, nodes: &[f64]) -> Vec<Imaged> {
        let (support, reach) = (&self.supports[axis], self.reach()[axis]);
        let imaged = self.images[axis].iter().map(|image| {
            let inside = nodes.iter().enumerate().filter(|&(_, &x)| !support.excludes(x));
            let images = inside.map(|(index, &x)| (image.of(x), index));
            let mut near = Vec::from_iter(images.filter(|&(x, _)| support.depth(x) >= -reach));
            near.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (places, indices) = near.into_iter().unzip();
            Imaged { places, indices }
        });
        imaged.filter(|imaged| !imaged.places.is_empty()).collect()
    }
}

/// Where the sum is 0, the offset and the kernel can be anything.
#[inline(always)]
fn apply(LinearKernel { level, slope }: &LinearKernel, offset: f64, height: &mut f64) {
    *height = if *height > 0.0 { *height * bend(level + slope * offset) } else { 0.0 };
}
