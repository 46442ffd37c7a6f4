//! Each rung's cross-validated log likelihood in each cell:
//!
//! Σ over the cell's observations of [γ log f₋ᵢ − (γ − 1) log f], less n ∫f over the cell.
//!
//! The estimates are taken at the cell's middle, which makes this the Poisson likelihood of the
//! cells' counts. So it is fair to every rung, however the cells' widths vary.

use super::mesh::Cell;
use super::table::Table;
use crate::base::error::Result;
use crate::base::exec::{Exec, vectorised};
use crate::base::grid::{Atom, totals};
use crate::base::kernel::lanes::{at_most, each, exp, ln};
use crate::base::support::Support;
use crate::estimate::line::multiscale::CutKernels;
use crate::sum::line::local::{self, LANES, Lanes, Lengths, LocalSums, Points, Run};

/// In bandwidths. Neither an observation nor an end matters to a score from further away.
const REACH: f64 = 4.5;

/// This many observations are added to h f, so that a lone one does not choose its own rung.
const FLOOR: f64 = 0.03;

/// The scores count for this many times the log likelihood. Smoothing the weights afterwards takes
/// about as much back.
const SHARPNESS: f64 = 1.3;

/// γ for a rung of bandwidth `h`. At 1 the score is plain likelihood cross-validation, which leaves
/// false modes. Rungs finer than the sample's `scale` have more chances to be lucky, and pay more.
fn strictness(h: f64, scale: f64) -> f64 {
    (1.0 + 0.17 * (scale / h).log2()).clamp(1.0, 2.0)
}

/// What the cells hold, a field at a time, and padded for a last group of lanes.
#[derive(Default)]
struct Contents {
    middle: Vec<f64>,
    width: Vec<f64>,
    mass: Vec<f64>,
    /// The mass that is left out with an observation, and the mean and variance of its place in
    /// widths from the middle.
    own: Vec<f64>,
    mean: Vec<f64>,
    variance: Vec<f64>,
    /// The independent observations to a unit of mass, hereabouts.
    precision: Vec<f64>,
}

/// A sample in cells, ready to be scored.
pub(super) struct Scorer {
    contents: Contents,
    runs: Vec<Run>,
    unit: f64,
}

impl Scorer {
    /// One independent observation has the mass `unit`, and the atoms' self-pairs sum to that.
    pub fn new(atoms: &[Atom], cells: &[Cell], unit: f64) -> Self {
        let (mut contents, mut runs) = (Contents::default(), Vec::with_capacity(cells.len()));
        let last = &cells[cells.len() - 1];
        let padding = Cell { atoms: 0..0, ..last.clone() };
        vectorised(
            #[inline(always)]
            || {
                for cell in cells.iter().chain([&padding; LANES]) {
                    let atoms = &atoms[cell.atoms.clone()];
                    let [mass, self_pairs] = totals(atoms, |atom| [atom.mass, atom.self_pairs]);
                    let (mut mean, mut variance) = (0.0, 0.0);
                    if !atoms.is_empty() {
                        let run = Run::of(atoms);
                        (mean, variance) = run.mean_and_variance(cell.middle(), cell.width());
                        runs.push(run);
                    }
                    contents.middle.push(cell.middle());
                    contents.width.push(cell.width());
                    contents.mass.push(mass);
                    contents.own.push(self_pairs / mass.max(f64::MIN_POSITIVE));
                    contents.mean.push(mean);
                    contents.variance.push(variance);
                }
            },
        );
        contents.precision = precisions(&contents.mass, &contents.own, unit);
        Self { contents, runs, unit }
    }

    /// The scores in a table of this `shape`, for each of the pairs of `cuts` at which the local
    /// fits may end. The first pair takes in the others.
    pub fn scores(
        mut self,
        (shape, cells): (&Table, usize),
        (rungs, scale): (&[f64], f64),
        (support, cuts): (&Support, &[[f64; 2]]),
        exec: &Exec,
    ) -> Result<Vec<Table>> {
        let mut tables = vec![shape.clone(); cuts.len()];
        // The series of a run may miss by about one observation.
        let lengths =
            Lengths { longest: local::longest_run(self.unit).clamp(1.0, 1.8), reach: REACH };
        for (rung, &h) in rungs.iter().enumerate() {
            exec.report(rung as f64 / rungs.len() as f64)?;
            let is_tried = |&cell: &usize| shape.rungs(cell).contains(&rung);
            let Some((mut next, last)) = (0..cells).find(is_tried).zip((0..cells).rfind(is_tried))
            else {
                continue;
            };
            let interval = [next, last].map(|cell| self.contents.middle[cell]);
            let sums = LocalSums::new(&mut self.runs, interval, h, support, lengths);
            let gamma = strictness(h, scale);
            while let Some(first) = (next..=last).find(is_tried) {
                let count = (first..cells.min(first + LANES)).take_while(is_tried).count();
                next = first + count;
                vectorised(
                    #[inline(always)]
                    || {
                        let group = self.group(first..next, &sums);
                        let mut uncut = None;
                        for (cuts, table) in
                            cuts.iter().zip(&mut tables).filter(|it| group.is_within(it.0))
                        {
                            let scores = match (group.in_reach(cuts), uncut) {
                                (near, Some((same, scores))) if near == same => scores,
                                (near, _) => {
                                    let scores = self.score(&group, near, gamma);
                                    uncut.get_or_insert((near, scores));
                                    scores
                                }
                            };
                            (first..next)
                                .zip(scores)
                                .for_each(|(cell, score)| table.set(cell, rung, score));
                        }
                    },
                );
            }
        }
        Ok(tables)
    }

    #[inline(always)]
    fn group(&self, cells: std::ops::Range<usize>, sums: &LocalSums) -> Group {
        let (first, Contents { middle, width, own, mean, variance, .. }) =
            (cells.start, &self.contents);
        let origin = middle[first];
        let points =
            Points { origin, offsets: each(|k| middle[(first + k).min(cells.end - 1)] - origin) };
        let (h, log_h, sums) = (sums.bandwidth, sums.log_bandwidth, sums.at(REACH, &points));
        let (width, own, mean, variance) =
            (lanes(width, first), lanes(own, first), lanes(mean, first), lanes(variance, first));
        let mut others = sums;
        for lane in 0..LANES {
            // The observation that is left out is somewhere in the cell, as if normally.
            let in_bandwidths = at_most(width[lane] / h, REACH);
            let (u, spread) =
                (mean[lane] * in_bandwidths, variance[lane] * in_bandwidths * in_bandwidths);
            let shrink = 1.0 / (1.0 + spread);
            let term = own[lane] * shrink.sqrt() * exp(-0.5 * u * u * shrink);
            others[0][lane] -= term;
            others[1][lane] -= term * shrink * u;
            others[2][lane] -= term * shrink * (shrink * u * u + spread);
        }
        Group { first, h, log_h, points, sums, others }
    }

    #[inline(always)]
    fn score(&self, group: &Group, cuts: [f64; 2], gamma: f64) -> Lanes {
        let (&Group { first, h, log_h, .. }, Contents { width, mass, precision, .. }) =
            (group, &self.contents);
        let (width, mass, precision) =
            (lanes(width, first), lanes(mass, first), lanes(precision, first));
        let kernels = CutKernels::new(cuts, h, self.unit, &group.points);
        let (fitted, per_bandwidth) = (kernels.heights(&group.sums, None).values(), 1.0 / h);
        let mut scores: Lanes = each(|lane| -fitted[lane] * width[lane] * per_bandwidth);
        if mass.iter().any(|&mass| mass > 0.0) {
            let left_out = kernels.heights(&group.others, None).values();
            let floor = FLOOR * self.unit;
            for lane in 0..LANES {
                let (seen, unseen) = (fitted[lane], at_most(left_out[lane], fitted[lane]));
                scores[lane] += mass[lane]
                    * (gamma * ln(unseen + floor) - (gamma - 1.0) * ln(seen + floor) - log_h);
            }
        }
        each(|lane| SHARPNESS * precision[lane] * scores[lane])
    }
}

/// Neighbouring cells at one rung, with their sums, and those without an observation of their own.
struct Group {
    first: usize,
    h: f64,
    log_h: f64,
    points: Points,
    sums: [Lanes; 3],
    others: [Lanes; 3],
}

impl Group {
    /// Whether any of the cells lies between the `cuts`.
    #[inline(always)]
    fn is_within(&self, &[lower, upper]: &[f64; 2]) -> bool {
        self.points.origin <= upper && self.points.origin + self.points.offsets[LANES - 1] >= lower
    }

    /// The `cuts`, with each that is out of reach made infinite.
    #[inline(always)]
    fn in_reach(&self, &[lower, upper]: &[f64; 2]) -> [f64; 2] {
        let (Points { origin, offsets }, reach) = (&self.points, REACH * self.h);
        [
            if origin - lower < reach { lower } else { f64::NEG_INFINITY },
            if upper - origin - offsets[LANES - 1] < reach { upper } else { f64::INFINITY },
        ]
    }
}

#[inline(always)]
fn lanes(values: &[f64], first: usize) -> &Lanes {
    values[first..].first_chunk().expect("the contents are padded")
}

/// One over the weight of an observation around each cell. Where importance weights are large, or
/// values repeat, counts are noisier than elsewhere and say less.
fn precisions(mass: &[f64], own: &[f64], unit: f64) -> Vec<f64> {
    /// The share of a cell's say that reaches the next.
    const MEMORY: f64 = 0.8;
    // Each sum starts with one typical observation, for cells that have none near.
    let mut around = vec![[unit, unit * unit]; mass.len()];
    let mut sweep = |cells: &mut dyn Iterator<Item = usize>| {
        let mut sums = [0.0; 2];
        for cell in cells {
            sums = [MEMORY * sums[0] + mass[cell], MEMORY * sums[1] + mass[cell] * own[cell]];
            around[cell] = [around[cell][0] + sums[0], around[cell][1] + sums[1]];
        }
    };
    sweep(&mut (0..mass.len()));
    sweep(&mut (0..mass.len()).rev());
    around.into_iter().map(|[mass, self_pairs]| mass / self_pairs).collect()
}
