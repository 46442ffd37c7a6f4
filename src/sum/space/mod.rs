//! Σ mass × K(u/λ)/λᵈ over all of space, in whitened coordinates: what every joint estimate is
//! built from.
//!
//! Crowded boxes of a Gaussian sum are convolved on a grid. All else is summed term by term.

mod bands;
mod boxes;
mod patch;
mod scatter;
mod sweep;
mod tree;

use std::ops::{AddAssign, Mul, Range};
use std::sync::{Arc, OnceLock};

pub(crate) use boxes::Extent;
use glam::DVec3;
use patch::{Patch, Plan};
pub(crate) use tree::Tree;

use crate::base::error::Result;
use crate::base::exec::{Exec, cached, uncancelled, vectorised};
use crate::base::frame::Frame;
use crate::base::kernel::Kernel;
use crate::summary::space::cloud::Cloud;

/// In bandwidths. The linear boundary kernel hardly changes the term of a point that is deeper.
pub(crate) const DEEP: f64 = 6.0;

/// The kernels on a cloud's points.
#[derive(Debug)]
pub(crate) struct Bumps {
    pub cloud: Arc<Cloud>,
    pub frame: Frame,
    pub kernel: Kernel,
    /// For each point, λ: the factor on its kernel's width. Empty if all are 1.
    pub scales: Vec<f64>,
}

impl Bumps {
    pub fn len(&self) -> usize {
        self.cloud.points.len()
    }

    #[inline(always)]
    pub fn whitened(&self, index: usize) -> DVec3 {
        self.frame.whiten(self.cloud.points[index].position)
    }

    /// The same in fewer steps, which may overflow for a point that is far outside any box.
    #[inline(always)]
    fn whitened_within(&self, index: usize) -> DVec3 {
        let position = self.cloud.points[index].position;
        match self.frame.dimensions {
            2 => self.frame.whiten_within::<2>(position).with_z(0.0),
            _ => self.frame.whiten_within::<3>(position),
        }
    }

    #[inline(always)]
    pub fn scale(&self, index: usize) -> f64 {
        self.scales.get(index).copied().unwrap_or(1.0)
    }

    /// mass/λᵈ.
    #[inline(always)]
    fn height(&self, index: usize) -> f64 {
        let (scale, is_flat) = (self.scale(index), self.frame.dimensions == 2);
        self.cloud.points[index].mass / (scale * scale * if is_flat { 1.0 } else { scale })
    }

    /// The least and the greatest scale.
    pub fn scale_range(&self) -> (f64, f64) {
        let ends = self.scales.iter().map(|&scale| (scale, scale));
        ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((1.0, 1.0))
    }

    /// How many of its own bandwidths a point is from the nearest bound with the linear kernel.
    pub fn depth(&self, index: usize) -> f64 {
        let (supports, x) = (&self.cloud.supports, self.cloud.points[index].position);
        let along = |axis: usize| supports[axis].depth(x[axis]) / self.frame.widths[axis];
        let linear = (0..3).filter(|&axis| supports[axis].is_linear());
        linear.map(along).fold(f64::MAX, f64::min).max(0.0) / self.scale(index)
    }

    /// A box around the places where a sum can be wanted, which the linear bounds cut off.
    fn domain(&self) -> Extent {
        let ends = self.cloud.supports.map(|support| match support.is_linear() {
            true => [support.lower, support.upper],
            false => [f64::NEG_INFINITY, f64::INFINITY],
        });
        let corner = |code: usize| [0, 1, 2].map(|axis| ends[axis][code >> axis & 1]).into();
        Extent::of((0..8).map(|code| self.frame.whiten(corner(code))))
    }

    /// The indices of the points, in groups whose scales are within a factor of two.
    fn groups(&self, least: f64) -> Vec<Vec<usize>> {
        if self.scales.is_empty() {
            return vec![(0..self.len()).collect()];
        }
        let mut groups = Vec::new();
        for (index, scale) in self.scales.iter().enumerate() {
            let octave = libm::ilogb(scale / least) as usize;
            groups.resize_with(groups.len().max(octave + 1), Vec::new);
            groups[octave].push(index);
        }
        groups
    }
}

/// A sum of terms, and the sum of each times its u/λ.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Terms {
    pub value: f64,
    pub moment: DVec3,
}

impl AddAssign for Terms {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        (self.value, self.moment) = (self.value + other.value, self.moment + other.moment);
    }
}

impl Mul<f64> for Terms {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { value: self.value * factor, moment: self.moment * factor }
    }
}

/// How far a sum may be from the direct one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Precision {
    /// Over the peak. 0 asks for the direct sum.
    pub error: f64,
    /// Along each whitened axis, what a boundary kernel will multiply errors by.
    pub gains: DVec3,
}

impl Precision {
    /// For sums whose moments are not wanted.
    pub fn plain(error: f64) -> Self {
        Self { error, gains: DVec3::ONE }
    }

    fn has_moments(&self) -> bool {
        self.gains != DVec3::ONE
    }

    /// The distance beyond which Gaussian terms are left out.
    fn reach(&self) -> f64 {
        /// The terms beyond r add up to about this many times exp(−r²/2) of the peak.
        const TAILS: f64 = 20.0;
        (2.0 * (TAILS * self.gains.element_product() / self.error).ln()).sqrt()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Sum {
    pub bumps: Arc<Bumps>,
    /// In scales. Terms from further away are left out.
    pub reach: f64,
    error: f64,
    patches: Vec<Patch>,
    /// The points that are in no patch.
    rest: Vec<usize>,
    /// Over the rest. It is made on first use, since a grid of values does not need it.
    tree: OnceLock<Tree>,
}

impl Sum {
    pub fn new(bumps: Arc<Bumps>, precision: Precision, exec: &Exec) -> Result<Self> {
        let (error, reach) = (precision.error, precision.reach());
        if bumps.kernel != Kernel::Gaussian || error == 0.0 {
            return Ok(Self::direct(bumps));
        }
        let (mut patches, mut rest) = (Vec::new(), Vec::new());
        let narrowest = bumps.scale_range().0;
        for group in bumps.groups(narrowest) {
            let plan = Plan::new(&bumps, &group, precision, narrowest);
            for (extent, members) in boxes::crowded(&bumps, group, &plan, &mut rest) {
                patches.push(Patch::new(&bumps, &members, extent, &plan, &exec.finished())?);
            }
        }
        Ok(Self { bumps, reach, error, patches, rest, tree: OnceLock::new() })
    }

    /// Every term, one by one.
    pub fn direct(bumps: Arc<Bumps>) -> Self {
        let (reach, rest) = (bumps.kernel.reach(), (0..bumps.len()).collect());
        Self { bumps, reach, error: 0.0, patches: Vec::new(), rest, tree: OnceLock::new() }
    }

    /// Does under `exec` what the first value would otherwise have to.
    pub fn prepare(&self, exec: &Exec) -> Result<()> {
        self.grown_tree(exec).map(drop)
    }

    fn grown_tree(&self, exec: &Exec) -> Result<&Tree> {
        cached(&self.tree, || Tree::new(&self.bumps, &self.rest, exec))
    }

    #[inline]
    fn tree(&self) -> &Tree {
        self.tree.get().unwrap_or_else(|| uncancelled(|exec| self.grown_tree(exec)))
    }

    /// The sum at a point in whitened coordinates. It can be just below 0.
    #[inline]
    pub fn value(&self, u: DVec3) -> f64 {
        vectorised(
            #[inline(always)]
            || self.inlined_value(u),
        )
    }

    /// The same, for a loop that is already vectorised.
    #[inline(always)]
    pub fn inlined_value(&self, u: DVec3) -> f64 {
        let is_reached = !self.rest.is_empty() && self.tree().may_reach(u, self.reach);
        let mut sum = if is_reached { self.value_within(u, self.reach) } else { 0.0 };
        for patch in &self.patches {
            sum += patch.value(u);
        }
        sum
    }

    pub fn terms(&self, u: DVec3) -> Terms {
        let mut terms = self.tree().terms::<true>(u, self.reach);
        vectorised(
            #[inline(always)]
            || {
                for patch in &self.patches {
                    terms += patch.terms(u);
                }
            },
        );
        terms
    }

    /// Whether [`at_each`](Self::at_each) is the quicker way to many sums that may miss by `error`.
    pub fn sweeps(&self, error: f64) -> bool {
        let Bumps { frame, kernel, scales, .. } = &*self.bumps;
        *kernel != Kernel::Gaussian
            && frame.dimensions == 2
            && scales.is_empty()
            && error >= sweep::ROUNDING
    }

    /// The terms at many places at once, with or without their moments, for a sum that
    /// [`sweeps`](Self::sweeps).
    pub fn at_each(&self, places: &[DVec3], has_moments: bool, exec: &Exec) -> Result<Vec<Terms>> {
        sweep::at_each(&self.bumps, self.grown_tree(exec)?, places, has_moments, exec)
    }

    /// log c, and the terms over c, for a c that keeps them from underflowing however far `u` is.
    /// This must be a direct Gaussian sum.
    pub fn log_terms(&self, u: DVec3) -> (f64, Terms) {
        self.tree().log_terms(u)
    }

    /// The terms that are in no patch, from within `reach` of `u` and perhaps some beyond.
    pub fn value_within(&self, u: DVec3, reach: f64) -> f64 {
        self.tree().terms::<false>(u, reach).value
    }

    /// Like [`log_terms`](Self::log_terms), without the points that are `left_out`.
    pub fn log_terms_without(&self, u: DVec3, left_out: Range<usize>) -> (f64, Terms) {
        self.tree().nearest_terms(u, left_out)
    }

    /// The logarithm of the others' terms at one point. This must be a direct Gaussian sum.
    pub fn log_without(&self, index: usize) -> f64 {
        let (log_scale, terms) =
            self.log_terms_without(self.bumps.whitened(index), index..index + 1);
        log_scale + terms.value.ln()
    }

    /// The sum at every combination of ascending `nodes`, with the first axis fastest. With a
    /// `moment`, each term is multiplied by the offset along that axis, in its kernel's widths.
    pub fn on_grid(
        &self,
        nodes: [&[f64]; 3],
        moment: Option<usize>,
        exec: &Exec,
    ) -> Result<Vec<f64>> {
        let (mut values, mut exec) = (Vec::new(), *exec);
        let count = nodes.iter().map(|axis| axis.len()).product();
        values.try_reserve_exact(count)?;
        values.resize(count, 0.0);
        scatter::add(
            &self.bumps,
            &self.rest,
            self.reach,
            nodes,
            moment,
            &mut values,
            &exec.step(0.5),
        )?;
        if self.patches.is_empty() {
            return Ok(values);
        }
        let (frame, [across, along, up]) = (&self.bumps.frame, nodes);
        let direction = moment.map(|axis| frame.root.row(axis));
        let shifts: Vec<f64> =
            across.iter().map(|x| frame.whiten_step(DVec3::X * (x - frame.origin.x)).x).collect();
        let mut rows: Vec<&mut [f64]> = values.chunks_mut(across.len()).collect();
        let nanoseconds = self.patch_nanoseconds() * across.len() as f64;
        exec.share_slices(&mut rows, nanoseconds, |first, rows| {
            let mut line = Vec::new();
            for (row, values) in (first..).zip(rows) {
                let start =
                    frame.origin.with_y(along[row % along.len()]).with_z(up[row / along.len()]);
                vectorised(
                    #[inline(always)]
                    || {
                        for patch in &self.patches {
                            if frame.keeps_rows() {
                                patch.add_row(
                                    (frame.whiten(start), &shifts),
                                    direction,
                                    values,
                                    &mut line,
                                );
                                continue;
                            }
                            for (value, &x) in values.iter_mut().zip(across) {
                                let u = frame.whiten(start.with_x(x));
                                *value += match direction {
                                    None => patch.value(u),
                                    Some(direction) => patch.terms(u).moment.dot(direction),
                                };
                            }
                        }
                    },
                );
            }
        })?;
        Ok(values)
    }

    /// The most by which any value can be off.
    pub fn doubt(&self) -> f64 {
        let heights = self.rest.iter().map(|&index| self.bumps.height(index));
        let left_out = self.bumps.kernel.pdf(self.reach) * heights.sum::<f64>();
        self.error * self.patches.iter().map(Patch::peak).sum::<f64>() + left_out
    }

    fn patch_nanoseconds(&self) -> f64 {
        (if self.bumps.frame.dimensions == 2 { 10.0 } else { 30.0 }) * self.patches.len() as f64
    }

    /// About how long one value takes.
    pub fn nanoseconds(&self) -> f64 {
        let near = self.rest.len() as f64 * if self.reach > 10.0 { 1.0 } else { 0.05 };
        30.0 + self.patch_nanoseconds() + 2.0 * near
    }
}
