//! Gaussian sums in many dimensions, over leaves of nearby points.
//!
//! In so many dimensions a kernel reaches a large share of the sample, and the inner nodes of a
//! tree rule out little. So the leaves are kept in one list. Each is either ruled out by its box or
//! summed whole, in single precision and for several points while it is in the cache.

use std::f32::consts::LOG2_E;

use ndarray::{Array2, ArrayView1};

use crate::base::error::Result;
use crate::base::exec::{Exec, vectorised};

/// The most points in a leaf.
const LEAF: usize = 256;

/// The points that share a pass over the leaves.
const BATCH: usize = 16;

/// Single-precision numbers that are summed side by side.
const LANES: usize = 32;

type Lanes = [f32; LANES];

/// Within this many bandwidths, single precision gives a term to about a thousandth.
const NEAR: f64 = 100.0;

/// A smaller error than this needs double precision throughout.
const LEAST_SINGLE_ERROR: f64 = 4e-3;

#[derive(Clone, Debug)]
struct Leaf {
    /// The rows of its points.
    members: Vec<usize>,
    /// Its box: the centre, and half of each side.
    centre: Vec<f64>,
    half_sides: Vec<f64>,
    radius: f64,
    /// The largest of its points' log masses.
    log_heaviest: f64,
    /// For each group of points: their log masses less that, and then their offsets from the
    /// centre along each axis.
    lanes: Vec<Lanes>,
}

/// Weighted points, in coordinates in which the kernel is exp(−|u|²/2).
#[derive(Clone, Debug)]
pub(crate) struct Leaves {
    positions: Array2<f64>,
    log_masses: Vec<f64>,
    leaves: Vec<Leaf>,
}

/// Which sums to take.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    /// The factor on the kernel's width.
    pub width: f64,
    /// The most by which a sum may be off, relative to itself.
    pub error: f64,
    /// For each sum, the point to leave out of it. It may be empty.
    pub left_out: &'a [usize],
}

/// log(eᵃ + eᵇ).
pub(crate) fn log_sum(a: f64, b: f64) -> f64 {
    if a.min(b) == f64::NEG_INFINITY { a.max(b) } else { a.max(b) + (-(a - b).abs()).exp().ln_1p() }
}

impl Leaves {
    /// The masses sum to 1.
    pub fn new(positions: Array2<f64>, masses: &[f64], exec: &Exec) -> Result<Self> {
        const NANOSECONDS: f64 = 15.0;
        let log_masses = Vec::from_iter(masses.iter().map(|mass| mass.ln()));
        // Each row goes with its coordinate on the axis that is being split.
        let mut rows = Vec::from_iter((0..masses.len()).map(|row| (0.0, row)));
        let mut runs = vec![rows.as_mut_slice()];
        while runs.iter().any(|run| run.len() > LEAF) {
            let halve = |run| halves(run, &positions);
            let halved = exec.map(runs.into_iter(), NANOSECONDS * masses.len() as f64, halve)?;
            runs = halved.into_iter().flatten().filter(|run| !run.is_empty()).collect();
        }
        let leaf = |run: &mut [(f64, usize)]| {
            Leaf::new(run.iter().map(|&(_, row)| row).collect(), &positions, &log_masses)
        };
        let leaves = exec.map(runs.into_iter(), NANOSECONDS * masses.len() as f64, leaf)?;
        Ok(Self { positions, log_masses, leaves })
    }

    pub fn positions(&self) -> &Array2<f64> {
        &self.positions
    }

    /// Writes log Σ mass × exp(−|u − position|²/2 width²) for each u that `point` writes, given its
    /// index. No sum depends on which others are taken with it.
    pub fn log_sums(
        &self,
        point: impl Fn(usize, &mut [f64]) + Sync,
        request: Request,
        out: &mut [f64],
        exec: &Exec,
    ) -> Result<()> {
        let dimensions = self.positions.ncols();
        let nanoseconds = 0.1 * (self.positions.len() * out.len()) as f64;
        let work = |(): &mut (), (batch, out): (usize, &mut [f64])| {
            let mut points = vec![0.0; dimensions * out.len()];
            for (index, u) in (batch * BATCH..).zip(points.chunks_mut(dimensions)) {
                point(index, u);
            }
            let left_out = request.left_out.get(batch * BATCH..).unwrap_or_default();
            vectorised(
                #[inline(always)]
                || self.batch(&points, Request { left_out, ..request }, out),
            );
        };
        exec.share(out.chunks_mut(BATCH).enumerate(), nanoseconds, || (), work).map(drop)
    }

    #[inline(always)]
    fn batch(&self, points: &[f64], request: Request, out: &mut [f64]) {
        let (dimensions, rate) = (self.positions.ncols(), 0.5 / request.width.powi(2));
        // Leaves whose kernels are all below this share of the sum add less than that share to it,
        // since the masses sum to 1. The rest of the error is left for rounding.
        let log_slight = (0.7 * request.error).ln();
        let points = Vec::from_iter(points.chunks(dimensions));
        let mut ceilings = vec![[f64::NEG_INFINITY; BATCH]; self.leaves.len()];
        let (mut along, mut nearest) = (vec![[0.0; BATCH]; dimensions], [(f64::MIN, 0); BATCH]);
        for (k, u) in points.iter().enumerate() {
            along.iter_mut().zip(*u).for_each(|(axis, &u)| axis[k] = u);
        }
        for (index, (leaf, ceilings)) in self.leaves.iter().zip(&mut ceilings).enumerate() {
            let mut squares = [0.0; BATCH];
            for ((u, centre), half_side) in along.iter().zip(&leaf.centre).zip(&leaf.half_sides) {
                for k in 0..BATCH {
                    let gap = (u[k] - centre).abs() - half_side;
                    squares[k] += if gap > 0.0 { gap * gap } else { 0.0 };
                }
            }
            for k in 0..BATCH {
                ceilings[k] = -rate * squares[k];
                if ceilings[k] > nearest[k].0 {
                    nearest[k] = (ceilings[k], index);
                }
            }
        }
        let left_out = |k: usize| request.left_out.get(k).copied();
        for (k, sum) in out.iter_mut().enumerate() {
            *sum = self.leaf_sum(&self.leaves[nearest[k].1], points[k], left_out(k), request);
        }
        for (index, (leaf, ceilings)) in self.leaves.iter().zip(&ceilings).enumerate() {
            for (k, sum) in out.iter_mut().enumerate() {
                if ceilings[k] >= *sum + log_slight && index != nearest[k].1 {
                    *sum = log_sum(*sum, self.leaf_sum(leaf, points[k], left_out(k), request));
                }
            }
        }
    }

    #[inline(always)]
    fn leaf_sum(&self, leaf: &Leaf, u: &[f64], left_out: Option<usize>, request: Request) -> f64 {
        let rate = 0.5 / request.width.powi(2);
        let square: f64 = u.iter().zip(&leaf.centre).map(|(u, c)| (u - c) * (u - c)).sum();
        let left_out = left_out.and_then(|row| leaf.members.binary_search(&row).ok());
        let is_near = square.sqrt() + leaf.radius < NEAR * request.width;
        if is_near && request.error >= LEAST_SINGLE_ERROR && leaf.members.len() > 1 {
            return leaf.single_sum(u, rate as f32, left_out);
        }
        let exponent = |(place, &row): (usize, &usize)| {
            let offsets = self.positions.row(row).into_iter().zip(u).map(|(x, u)| x - u);
            let square: f64 = offsets.map(|offset| offset * offset).sum();
            (Some(place) != left_out).then(|| self.log_masses[row] - rate * square)
        };
        let exponents = Vec::from_iter(leaf.members.iter().enumerate().filter_map(exponent));
        let top = exponents.iter().copied().fold(f64::MIN, f64::max);
        top + exponents.iter().map(|exponent| (exponent - top).exp()).sum::<f64>().ln()
    }
}

/// Some rows in two parts, on either side of about the median of their widest axis. Those of one
/// leaf all stay in the second.
fn halves<'r>(
    rows: &'r mut [(f64, usize)],
    positions: &Array2<f64>,
) -> [&'r mut [(f64, usize)]; 2] {
    let half = rows.len().div_ceil(LEAF) / 2 * LEAF;
    if half > 0 {
        // The variance, unlike the range, is not set by the few farthest points. A leaf's worth
        // of the rows shows it well enough.
        let picks = rows.iter().step_by(rows.len() / LEAF);
        let variance = |axis: usize| {
            let values = picks.clone().map(|&(_, row)| positions[(row, axis)]);
            let mean = values.clone().sum::<f64>() / picks.len() as f64;
            (values.map(|value| (value - mean).powi(2)).sum::<f64>(), axis)
        };
        let widest = (0..positions.ncols()).map(variance).max_by(|a, b| a.0.total_cmp(&b.0));
        let along = positions.column(widest.map_or(0, |(_, axis)| axis));
        rows.iter_mut().for_each(|(x, row)| *x = along[*row]);
        rows.select_nth_unstable_by(half, |a, b| a.0.total_cmp(&b.0));
    }
    rows.split_at_mut(half).into()
}

impl Leaf {
    /// Stands for the logarithm of no mass.
    const NOTHING: f32 = -1e30;

    fn new(mut rows: Vec<usize>, positions: &Array2<f64>, log_masses: &[f64]) -> Self {
        rows.sort_unstable();
        let ends = |along: ArrayView1<f64>| {
            let hull =
                |(low, high): (f64, f64), &row: &usize| (low.min(along[row]), high.max(along[row]));
            let (low, high) = rows.iter().fold((f64::MAX, f64::MIN), hull);
            let centre = low.midpoint(high);
            (centre, (high - centre).max(centre - low))
        };
        let (centre, half_sides): (Vec<_>, Vec<_>) =
            positions.columns().into_iter().map(ends).unzip();
        let log_heaviest = rows.iter().map(|&row| log_masses[row]).fold(f64::MIN, f64::max);
        let mut lanes = Vec::new();
        for group in rows.chunks(LANES) {
            let mut add = |spare: f32, of: &dyn Fn(usize) -> f64| {
                lanes.push(std::array::from_fn(|k| group.get(k).map_or(spare, |&r| of(r) as f32)));
            };
            add(Self::NOTHING, &|row| log_masses[row] - log_heaviest);
            for (axis, centre) in centre.iter().enumerate() {
                add(0.0, &|row| positions[(row, axis)] - centre);
            }
        }
        let radius = half_sides.iter().map(|half| half * half).sum::<f64>().sqrt();
        Self { members: rows, centre, half_sides, radius, log_heaviest, lanes }
    }

    /// The logarithm of the sum of the terms at `u`, but for the one whose place is `left_out`.
    #[inline(always)]
    fn single_sum(&self, u: &[f64], rate: f32, left_out: Option<usize>) -> f64 {
        let mut exponents = [[Self::NOTHING; LANES]; LEAF / LANES];
        for (group, exponents) in self.lanes.chunks_exact(u.len() + 1).zip(&mut exponents) {
            let mut logs = group[0];
            for ((offsets, u), centre) in group[1..].iter().zip(u).zip(&self.centre) {
                let own = (u - centre) as f32;
                for k in 0..LANES {
                    logs[k] -= rate * (offsets[k] - own) * (offsets[k] - own);
                }
            }
            *exponents = logs;
        }
        if let Some(place) = left_out {
            exponents[place / LANES][place % LANES] = Self::NOTHING;
        }
        let larger = |a: f32, b: f32| if a > b { a } else { b };
        let (mut tops, mut sums) = ([Self::NOTHING; LANES], [0.0; LANES]);
        for exponents in &exponents {
            for k in 0..LANES {
                tops[k] = larger(tops[k], exponents[k]);
            }
        }
        let top = folded(tops, larger);
        for exponents in &exponents {
            for k in 0..LANES {
                sums[k] += exp(larger(exponents[k] - top, -60.0));
            }
        }
        self.log_heaviest + f64::from(top + folded(sums, |a, b| a + b).ln())
    }
}

/// Combines the lanes by halves, which vectorises.
#[inline(always)]
fn folded(mut lanes: Lanes, combine: impl Fn(f32, f32) -> f32) -> f32 {
    for half in [16, 8, 4, 2, 1] {
        for k in 0..half {
            lanes[k] = combine(lanes[k], lanes[k + half]);
        }
    }
    lanes[0]
}

/// eˣ to 10⁻⁴, for x in [−60, 0], as a power of two times a Taylor series.
#[inline(always)]
fn exp(x: f32) -> f32 {
    /// Adding this rounds to a whole number, and leaves it in the low bits as a biased exponent.
    const ROUNDER: f32 = 1.5 * (1 << 23) as f32 + 127.0;
    let rounded = x * LOG2_E + ROUNDER;
    let t = x - (rounded - ROUNDER) * std::f32::consts::LN_2;
    let series = 1.0 + t * (1.0 + t * (0.5 + t * (1.0 / 6.0 + t * (1.0 / 24.0))));
    series * f32::from_bits(rounded.to_bits() << 23)
}
