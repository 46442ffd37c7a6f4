//! An estimator's heights at every combination of some nodes, from whole grids of sums.

use std::iter::repeat;

use glam::DVec3;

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
        let mut sums = |moment, done: usize| {
            self.over_images(nodes, moment, exec.step(1.0 / (linear.len() + 2 - done) as f64))
        };
        let (mut heights, mut moments) = (sums(None, 0)?, [const { Vec::new() }; 3]);
        heights.iter_mut().for_each(|height| *height = height.max(0.0));
        for (done, &axis) in (1..).zip(&linear) {
            moments[axis] = sums(Some(axis), done)?;
        }
        if linear.is_empty() {
            return Ok(heights);
        }

        // With one bandwidth, the boundary kernel along an axis depends on that coordinate alone.
        let kernels = [0, 1, 2].map(|axis| {
            let nodes = nodes[axis].iter().filter(|_| linear.contains(&axis));
            Vec::from_iter(nodes.map(|&x| self.linear_kernel(axis, x, |_| 1.0)))
        });
        let [across, along, up] = nodes;
        let nanoseconds = if self.is_adaptive() { self.nanoseconds() } else { 3.0 };
        let mut rows = Vec::from_iter(heights.chunks_mut(across.len()));
        exec.share_slices(&mut rows, nanoseconds * across.len() as f64, |first, rows| {
            let mut rates = vec![0.0; across.len()];
            for (row, heights) in (first..).zip(rows) {
                let (j, k) = (row % along.len(), row / along.len());
                for (rate, &height) in rates.iter_mut().zip(&**heights) {
                    *rate = 1.0 / at_least(height, f64::MIN_POSITIVE);
                }
                let offsets = |axis: usize| {
                    moments[axis][row * across.len()..].iter().zip(&rates).map(|(m, rate)| m * rate)
                };
                if self.is_adaptive() {
                    let mut each = vec![DVec3::ZERO; across.len()];
                    for &axis in &linear {
                        each.iter_mut().zip(offsets(axis)).for_each(|(all, one)| all[axis] = one);
                    }
                    for ((height, &x), offset) in heights.iter_mut().zip(across).zip(each) {
                        if *height > 0.0 {
                            *height *=
                                self.factor_for_offset(DVec3::new(x, along[j], up[k]), offset);
                        }
                    }
                    continue;
                }
                for &axis in &linear {
                    match axis {
                        0 => correct(heights, offsets(0), kernels[0].iter()),
                        _ => correct(
                            heights,
                            offsets(axis),
                            repeat(&kernels[axis][[j, k][axis - 1]]),
                        ),
                    }
                }
            }
        })?;
        Ok(heights)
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

/// Multiplies heights by the boundary kernel's factors along one axis, for these mean offsets.
fn correct<'a>(
    heights: &mut [f64],
    offsets: impl Iterator<Item = f64>,
    kernels: impl Iterator<Item = &'a LinearKernel>,
) {
    for ((height, offset), LinearKernel { level, slope }) in
        heights.iter_mut().zip(offsets).zip(kernels)
    {
        *height = if *height > 0.0 { *height * bend(level + slope * offset) } else { 0.0 };
    }
}
