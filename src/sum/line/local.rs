//! The sums behind a local likelihood: Sₖ(x) = Σ mass × uᵏ exp(−u²/2) for k = 0, 1 and 2, where
//! u = (position − x)/h.
//!
//! Each short run of atoms is replaced by its moments, and its terms by a Taylor series about its
//! middle, as in the fast Gauss transform (Greengard and Strain 1991). Runs are joined as h grows,
//! so a sum has a dozen or two terms at any bandwidth.

use std::ops::Range;

use crate::base::exec::vectorised;
use crate::base::grid::Atom;
use crate::base::kernel::lanes::{at_least, at_most, each, exp};
use crate::base::support::{Boundary, Support};

/// The number of points that are summed at together, in vector registers.
pub(crate) const LANES: usize = 8;

pub(crate) type Lanes = [f64; LANES];

/// Points in rising order. They are given from an origin, so that they keep their precision far
/// from zero.
pub(crate) struct Points {
    pub origin: f64,
    pub offsets: Lanes,
}

/// The number of moments kept, from the mass on.
const TERMS: usize = 8;

const INVERSE_FACTORIALS: [f64; TERMS] =
    [1.0, 1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0];

/// The longest run, in bandwidths, that leaves a local fit within `error` of its height.
pub(crate) fn longest_run(error: f64) -> f64 {
    /// The first term left out, for a run one bandwidth long with all of its mass at the ends.
    const ERROR_AT_ONE: f64 = 4.6e-5;
    (error / ERROR_AT_ONE).powf(1.0 / TERMS as f64)
}

/// Neighbouring atoms, as their moments about the middle of the interval that they span.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    from: f64,
    to: f64,
    /// Σ mass × tᵏ/k!, where t goes from −1 to 1 over the interval.
    moments: [f64; TERMS],
}

/// `first` × tᵏ, with few products that wait for each other.
#[inline(always)]
fn powers(first: f64, t: f64) -> [f64; TERMS] {
    let (square, second) = (t * t, first * t);
    let low = [first, second, first * square, second * square];
    each(|k| if k < 4 { low[k] } else { low[k - 4] * (square * square) })
}

impl Run {
    /// From one or more sorted atoms.
    #[inline(always)]
    pub fn of(atoms: &[Atom]) -> Self {
        let (from, to) = (atoms[0].position, atoms[atoms.len() - 1].position);
        let (mut sums, per_half) = ([0.0; TERMS], per_half(from, to));
        for atom in atoms {
            let terms = powers(atom.mass, (atom.position - from) * per_half - 1.0);
            sums = each(|k| sums[k] + terms[k]);
        }
        Self { from, to, moments: each(|k| sums[k] * INVERSE_FACTORIALS[k]) }
    }

    /// This run and the next as one, by the binomial theorem.
    #[inline(always)]
    fn joined(&self, next: &Self) -> Self {
        let (from, to) = (self.from, self.to.max(next.to));
        let (mut moments, per_half) = ([0.0; TERMS], per_half(from, to));
        for part in [self, next] {
            let share = (part.to - part.from) * per_half / 2.0;
            let shifts = powers(1.0, (part.from - from) * per_half + share - 1.0);
            for (j, shrink) in powers(1.0, share).into_iter().enumerate() {
                for k in j..TERMS {
                    let shift = shifts[k - j] * INVERSE_FACTORIALS[k - j];
                    moments[k] += part.moments[j] * shrink * shift;
                }
            }
        }
        Self { from, to, moments }
    }

    /// The mean and the variance of the atoms' positions, in units of `unit` from `origin`.
    #[inline(always)]
    pub fn mean_and_variance(&self, origin: f64, unit: f64) -> (f64, f64) {
        let (half, mean) = ((self.to - self.from) / 2.0 / unit, self.moments[1] / self.moments[0]);
        let variance = 2.0 * self.moments[2] / self.moments[0] - mean * mean;
        ((self.from - origin) / unit + half * (1.0 + mean), variance * half * half)
    }

    /// That of its [`Term`], where half of its length is this many bandwidths.
    #[inline(always)]
    fn polynomial(&self, half: f64) -> [f64; TERMS] {
        let scales = powers(1.0, half);
        let a: [f64; TERMS] = each(|k| self.moments[k] * scales[k]);
        // The sum of aₖ times the kth Hermite polynomial.
        [
            a[0] - a[2] + 3.0 * a[4] - 15.0 * a[6],
            a[1] - 3.0 * a[3] + 15.0 * a[5] - 105.0 * a[7],
            a[2] - 6.0 * a[4] + 45.0 * a[6],
            a[3] - 10.0 * a[5] + 105.0 * a[7],
            a[4] - 15.0 * a[6],
            a[5] - 21.0 * a[7],
            a[6],
            a[7],
        ]
    }
}

/// One over half of an interval's length.
#[inline(always)]
fn per_half(from: f64, to: f64) -> f64 {
    2.0 / (to - from).max(4.0 * f64::MIN_POSITIVE)
}

/// Joins those of the sorted `runs` that are `among` these, for as long as they stay at most `length`
/// long, and returns where they then are.
fn join(runs: &mut Vec<Run>, among: Range<usize>, length: f64) -> Range<usize> {
    let mut last = among.start;
    vectorised(
        #[inline(always)]
        || {
            for index in among.start + 1..among.end {
                let fits = runs[index].to - runs[last].from <= length;
                let run = if fits { runs[last].joined(&runs[index]) } else { runs[index] };
                last += usize::from(!fits);
                runs[last] = run;
            }
        },
    );
    runs.drain(last + 1..among.end);
    among.start..last + 1
}

/// The sorted `runs` that are at most a `distance` further from some point of an interval than the
/// nearest one is.
fn around(runs: &[Run], [from, to]: [f64; 2], distance: f64) -> Range<usize> {
    let before = &runs[runs.partition_point(|run| run.to < from).saturating_sub(1)];
    let after = &runs[runs.partition_point(|run| run.from <= to).min(runs.len() - 1)];
    let (from, to) = (before.to.min(from) - distance, after.from.max(to) + distance);
    runs.partition_point(|run| run.to < from)..runs.partition_point(|run| run.from <= to)
}

/// A run, and the polynomial p for which it adds p(y) exp(−y²/2) to S₀, y bandwidths past its middle.
#[derive(Clone, Copy, Debug)]
struct Term {
    from: f64,
    to: f64,
    polynomial: [f64; TERMS],
}

/// In bandwidths, how long a run may be, and how far one counts.
#[derive(Clone, Copy)]
pub(crate) struct Lengths {
    pub longest: f64,
    pub reach: f64,
}

/// A sample, ready to be summed at one bandwidth.
#[derive(Clone, Debug)]
pub(crate) struct LocalSums {
    pub bandwidth: f64,
    pub log_bandwidth: f64,
    /// In order.
    terms: Vec<Term>,
}

impl LocalSums {
    /// For sums on an `interval`, from the sorted `runs` and their mirrorings and shifts within
    /// `reach` bandwidths. Those runs are first joined up to the `longest` number of bandwidths,
    /// which also readies them for a wider bandwidth.
    pub fn new(
        runs: &mut Vec<Run>,
        interval: [f64; 2],
        bandwidth: f64,
        support: &Support,
        Lengths { longest, reach }: Lengths,
    ) -> Self {
        let needed = match support.boundary {
            Boundary::Periodic => 0..runs.len(),
            _ => around(runs, interval, reach * bandwidth),
        };
        let needed = join(runs, needed, longest * bandwidth);
        let (runs, images) = (&runs[needed], support.images(reach * bandwidth));
        let mut terms = Vec::with_capacity(images.len() * runs.len());
        vectorised(
            #[inline(always)]
            || {
                for image in &images {
                    for run in runs {
                        let (from, to) = (image.of(run.from), image.of(run.to));
                        // A mirror changes the sign of the length, and so of the odd moments.
                        let polynomial = run.polynomial((to - from) / 2.0 / bandwidth);
                        terms.push(Term {
                            from: at_most(from, to),
                            to: at_least(from, to),
                            polynomial,
                        });
                    }
                }
            },
        );
        if images.len() > 1 {
            terms.sort_by(|a, b| a.from.total_cmp(&b.from));
        }
        Self { bandwidth, log_bandwidth: bandwidth.ln(), terms }
    }

    /// The distance from `x` to the nearest run, in bandwidths.
    pub fn distance(&self, x: f64) -> f64 {
        let (before, after) = self.terms.split_at(self.terms.partition_point(|run| run.to < x));
        let behind = before.last().map_or(f64::MAX, |run| x - run.to);
        after.first().map_or(behind, |run| (run.from - x).clamp(0.0, behind)) / self.bandwidth
    }

    /// S₀, S₁ and S₂ at each point, over the runs that come within `reach` bandwidths of one.
    #[inline(always)]
    pub fn at(&self, reach: f64, points: &Points) -> [Lanes; 3] {
        /// Keeps the powers of y in range at points so far from a run that it adds nothing.
        const FARTHEST: f64 = 30.0;
        let (runs, h) = (&self.terms, self.bandwidth);
        let (Points { origin, offsets }, per_bandwidth) = (points, 1.0 / h);
        let (low, high) = (offsets[0] - reach * h, offsets[LANES - 1] + reach * h);
        let near = &runs[runs.partition_point(|run| run.to - origin < low)..];
        let [mut s0, mut s1, mut s2] = [[0.0; LANES]; 3];
        for run in near.iter().take_while(|run| run.from - origin <= high) {
            let (terms, middle) = (&run.polynomial, run.from - origin + (run.to - run.from) / 2.0);
            for lane in 0..LANES {
                let y = at_least(
                    at_most((offsets[lane] - middle) * per_bandwidth, FARTHEST),
                    -FARTHEST,
                );
                // Horner's rule for p, p′ and p″/2, since S₁ = S₀′ and S₂ = S₀″ + S₀ as functions of y.
                let (mut value, mut slope, mut bend) =
                    (terms[TERMS - 1] * y + terms[TERMS - 2], terms[TERMS - 1], 0.0);
                for term in terms[..TERMS - 2].iter().rev() {
                    bend = bend * y + slope;
                    slope = slope * y + value;
                    value = value * y + term;
                }
                let (weight, first) = (exp(-0.5 * y * y), slope - y * value);
                s0[lane] += weight * value;
                s1[lane] += weight * first;
                s2[lane] += weight * (2.0 * bend - y * (slope + first));
            }
        }
        [s0, s1, s2]
    }
}
