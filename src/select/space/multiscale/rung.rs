//! One rung: the sums under its kernel at every node of a grid, and the [fit](super::local) there.
//!
//! The kernel and its products with the offsets are separable, so the sums are filtered along one
//! axis at a time. That is done for a row of nodes at once, and nothing but the findings is kept.

use super::local::{FLOOR, Local, compare};
use crate::base::dyadic::Grid;
use crate::base::error::Result;
use crate::base::exec::{Exec, vectorised};

/// Nodes that are worked on together, in vector registers.
const LANES: usize = 8;
type Lanes = [f64; LANES];

/// With less than this seen and expected under the kernel, the correction is taken to be none.
pub(super) const NEGLIGIBLE: f64 = FLOOR / 300.0;

/// What a rung finds at a node.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Finding {
    /// The logarithm of the correction.
    pub log_ratio: f64,
    /// How much of that an observation at the node owes to itself.
    pub leverage: f64,
    /// The observations under the kernel, each weighted by the kernel over its peak.
    pub neighbours: f64,
}

impl Finding {
    /// Whether more is seen than was expected, by about this log likelihood ratio. The leverage is
    /// one over the count that the correction rests on.
    pub fn is_higher_by(&self, surprise: f64) -> bool {
        let Self { log_ratio, leverage, .. } = *self;
        let least = surprise * leverage;
        // The first test is the weaker, and spares most nodes the exponential.
        log_ratio * log_ratio.abs() > 2.0 * least && log_ratio + (-log_ratio).exp_m1() > least
    }
}

/// Masses at the nodes of a grid, in units of a typical independent observation.
pub(super) struct Masses<'a> {
    pub observed: &'a [f64],
    pub expected: &'a [f64],
    /// What leaves with one of the observations at each node.
    pub own: &'a [f64],
}

/// The steps from the centre to the last node under a kernel of this `width`.
pub(super) fn reach(width: f64) -> usize {
    /// In bandwidths. What is cut off is cut from the observed and the expected alike.
    const REACH: f64 = 3.0;
    (REACH * width + 0.01) as usize
}

/// The findings at every node, for a kernel whose standard deviation is `width` steps.
pub(super) fn fit(grid: &Grid, width: f64, masses: &Masses, exec: &Exec) -> Result<Vec<Finding>> {
    const NANOSECONDS: f64 = 60.0;
    const ROWS_PER_JOB: usize = 32;
    let (kernel, [length, rows, _]) = (Taps::new(width), grid.shape);
    let rows_per_job = if grid.dimensions == 2 { ROWS_PER_JOB } else { rows };
    let mut findings = vec![Finding::default(); grid.len()];
    let jobs = findings.chunks_mut(length * rows_per_job).enumerate();
    let work = |(): &mut (), (job, findings): (usize, &mut [Finding])| {
        vectorised(
            #[inline(always)]
            || match grid.dimensions {
                2 => fit_rows::<2>(grid, &kernel, masses, job * rows_per_job, findings),
                _ => fit_rows::<3>(grid, &kernel, masses, job * rows_per_job, findings),
            },
        );
    };
    exec.share(jobs, NANOSECONDS * grid.len() as f64, || (), work)?;
    Ok(findings)
}

#[inline(always)]
fn fit_rows<const D: usize>(
    grid: &Grid,
    kernel: &Taps,
    masses: &Masses,
    first_row: usize,
    findings: &mut [Finding],
) {
    let [length, rows, _] = grid.shape;
    let mut observed = Rows::new(grid, kernel, masses.observed, first_row / rows);
    let mut expected = Rows::new(grid, kernel, masses.expected, first_row / rows);
    for (row, findings) in (first_row..).zip(findings.chunks_mut(length)) {
        observed.move_to(grid, kernel, row % rows);
        expected.move_to(grid, kernel, row % rows);
        for (first, findings) in (0..).step_by(LANES).zip(findings.chunks_mut(LANES)) {
            let plain = [observed.along(kernel, 0, first), expected.along(kernel, 0, first)];
            if (0..LANES).all(|lane| plain[0][0][lane] + plain[1][0][lane] < NEGLIGIBLE) {
                continue;
            }
            let seen = observed.sums::<D>(kernel, plain[0], first);
            let due = expected.sums::<D>(kernel, plain[1], first);
            let own = lanes(masses.own, row * length + first);
            let [mut log_ratios, mut leverages] = [[0.0; LANES]; 2];
            for lane in 0..LANES {
                (log_ratios[lane], leverages[lane]) =
                    compare::<D>(local(&seen, lane), local(&due, lane), own[lane], kernel.blur);
            }
            for (lane, finding) in findings.iter_mut().enumerate() {
                let (log_ratio, leverage) = (log_ratios[lane], leverages[lane]);
                *finding = Finding { log_ratio, leverage, neighbours: seen[0][lane] };
            }
        }
    }
}

#[inline(always)]
fn local(sums: &[Lanes; 10], lane: usize) -> Local {
    let [mass, u, v, w, uu, uv, vv, uw, vw, ww] = sums;
    Local {
        mass: mass[lane],
        first: [u[lane], v[lane], w[lane]],
        second: [uu[lane], uv[lane], vv[lane], uw[lane], vw[lane], ww[lane]],
    }
}

/// The values from `first` on, with zeros beyond their end.
#[inline(always)]
fn lanes(values: &[f64], first: usize) -> Lanes {
    let rest = values.get(first..).unwrap_or_default();
    if let Some(&lanes) = rest.first_chunk() {
        return lanes;
    }
    let mut lanes = [0.0; LANES];
    lanes.iter_mut().zip(rest).for_each(|(lane, &value)| *lane = value);
    lanes
}

/// exp(−u²/2) times 1, u and u², at whole steps from the centre outwards.
struct Taps {
    taps: Vec<[f64; 3]>,
    /// The variance, in squared bandwidths, that spreading on the grid gives an observation.
    blur: f64,
}

impl Taps {
    fn new(width: f64) -> Self {
        let tap = |lag: u32| {
            let u = f64::from(lag) / width;
            [1.0, u, u * u].map(|power| power * (-u * u / 2.0).exp())
        };
        let taps = (0..=reach(width) as u32).map(tap).collect();
        Self { taps, blur: 1.0 / (3.0 * width * width) }
    }

    /// The three sums at a run of nodes, given the `values` at each place under the kernel.
    #[inline(always)]
    fn sums(&self, values: impl Fn(usize) -> Lanes) -> [Lanes; 3] {
        let centre = self.taps.len() - 1;
        let mut sums = [values(centre), [0.0; LANES], [0.0; LANES]];
        for (lag, [plain, first, second]) in (1..).zip(&self.taps[1..]) {
            let (after, before) = (values(centre + lag), values(centre - lag));
            for lane in 0..LANES {
                sums[0][lane] += plain * (after[lane] + before[lane]);
                sums[1][lane] += first * (after[lane] - before[lane]);
                sums[2][lane] += second * (after[lane] + before[lane]);
            }
        }
        sums
    }

    /// Where the slices of this `length` start that are under the kernel at a `place` on an axis.
    /// Those beyond the grid start beyond any values.
    fn starts(&self, grid: &Grid, axis: usize, place: usize, length: usize) -> Vec<usize> {
        let (node, reach) = (grid.first[axis] + place as i64, self.taps.len() as i64 - 1);
        let start = |other| grid.place(axis, other).map_or(usize::MAX / 2, |place| place * length);
        (node - reach..=node + reach).map(start).collect()
    }

    /// Filters across those slices, and writes the first `N` of the sums from `offset` on.
    #[inline(always)]
    fn across<const N: usize>(
        &self,
        values: &[f64],
        (starts, length): (&[usize], usize),
        (results, offset): (&mut [Vec<f64>], usize),
    ) {
        for first in (0..length).step_by(LANES) {
            let sums = self.sums(
                #[inline(always)]
                |place| lanes(values, starts[place] + first),
            );
            for power in 0..N {
                results[power][offset + first..][..LANES].copy_from_slice(&sums[power]);
            }
        }
        // The last lanes read into the next slice.
        for result in &mut results[..N] {
            result[offset + length..][..LANES].fill(0.0);
        }
    }
}

/// The sums of one field of masses along the later axes, for one row at a time.
struct Rows<'a> {
    masses: &'a [f64],
    /// In three dimensions, the sums with 1, w and w² along the last axis, on one plane.
    planes: Vec<Vec<f64>>,
    /// The sums with 1, v, v², w, vw and w², with room for the kernel's reach at each end.
    rows: Vec<Vec<f64>>,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    fn new(grid: &Grid, kernel: &Taps, masses: &'a [f64], plane: usize) -> Self {
        let (mut planes, area) = (Vec::new(), grid.shape[0] * grid.shape[1]);
        if grid.dimensions == 3 {
            planes = vec![vec![0.0; area + LANES]; 3];
            let starts = kernel.starts(grid, 2, plane, area);
            kernel.across::<3>(masses, (&starts, area), (&mut planes, 0));
        }
        let row = vec![0.0; grid.shape[0] + 2 * kernel.taps.len() + LANES];
        Self { masses, planes, rows: vec![row; 3 * (grid.dimensions - 1)] }
    }

    #[inline(always)]
    fn move_to(&mut self, grid: &Grid, kernel: &Taps, row: usize) {
        let (reach, length) = (kernel.taps.len() - 1, grid.shape[0]);
        let slices = (&kernel.starts(grid, 1, row, length)[..], length);
        if let [plain, first, second] = &self.planes[..] {
            kernel.across::<3>(plain, slices, (&mut self.rows, reach));
            kernel.across::<2>(first, slices, (&mut self.rows[3..], reach));
            kernel.across::<1>(second, slices, (&mut self.rows[5..], reach));
        } else {
            kernel.across::<3>(self.masses, slices, (&mut self.rows, reach));
        }
        for row in self.rows.iter_mut().filter(|_| grid.wraps[0]) {
            for lag in 0..reach {
                row[reach + length + lag] = row[reach + lag];
                row[reach - 1 - lag] = row[reach + length - 1 - lag];
            }
        }
    }

    /// One of the rows, filtered along the first axis at the nodes from `first` on.
    #[inline(always)]
    fn along(&self, kernel: &Taps, row: usize, first: usize) -> [Lanes; 3] {
        let values = &self.rows[row][first..];
        kernel.sums(
            #[inline(always)]
            |place| *values[place..].first_chunk().expect("a row has room at its end"),
        )
    }

    /// The sums with 1, u, v, w, uu, uv, vv, uw, vw and ww, given those with 1, u and uu.
    #[inline(always)]
    fn sums<const D: usize>(&self, kernel: &Taps, plain: [Lanes; 3], first: usize) -> [Lanes; 10] {
        let mut sums = [[0.0; LANES]; 10];
        [sums[0], sums[1], sums[4]] = plain;
        [sums[2], sums[5], _] = self.along(kernel, 1, first);
        [sums[6], ..] = self.along(kernel, 2, first);
        if D == 3 {
            [sums[3], sums[7], _] = self.along(kernel, 3, first);
            [sums[8], ..] = self.along(kernel, 4, first);
            [sums[9], ..] = self.along(kernel, 5, first);
        }
        sums
    }
}
