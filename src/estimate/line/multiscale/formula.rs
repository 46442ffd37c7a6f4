//! One part of a multiscale estimate, before it is scaled to area 1: log f(x) = Σ wₖ(x) log fₖ(x).

use super::blend::{Blend, Part, Span, Weights};
use super::rung::CutKernels;
use crate::base::envelope::Envelope;
use crate::base::exec::vectorised;
use crate::base::grid::{Atom, skip};
use crate::base::kernel::lanes::each;
use crate::base::support::{Boundary, Support};
use crate::sum::line::local::{self, LANES, Lanes, Lengths, LocalSums, Points, Run};

#[derive(Clone, Debug)]
pub(super) struct Formula {
    pub part: Part,
    pub support: Support,
    /// Where the local fits are cut off: at hard edges, and at bounds that have no images.
    cuts: [f64; 2],
    /// From the number of the lowest rung that has any weight.
    lowest: usize,
    /// Each has runs that are short enough wherever it has weight.
    rungs: Vec<LocalSums>,
    unit: f64,
    /// In bandwidths beyond the nearest observation.
    reach: f64,
    error: f64,
}

impl Formula {
    /// For sorted `atoms` and a fit of bandwidth `h`, within a relative `error`.
    pub fn new(
        atoms: &[Atom],
        (blend, part): (&Blend, &Part),
        h: f64,
        support: Support,
        error: f64,
    ) -> Self {
        /// Far from the data, the series of a longer run could turn negative.
        const LONGEST_RUN: f64 = 0.5;
        /// Runs may be twice as long this many bandwidths from where their rung has weight.
        const DOUBLING: f64 = 16.0;
        let cuts = cuts(part, &support);
        let widest = Support { lower: cuts[0], upper: cuts[1], ..support }.widest_bandwidth();
        let bandwidth =
            |rung: usize| blend.rung(rung as f64, h).min(widest).min(support.widest_bandwidth());
        let spans = part.knots[..part.knots.len() - 1].iter().map(|&x| part.span_at(x, &support));
        let in_use: Vec<_> = spans.map(|span| span.rungs()).collect();
        let lowest = in_use.iter().map(|rungs| rungs.start).min().unwrap_or(0);
        let end = in_use.iter().map(|rungs| rungs.end).max().unwrap_or(0);
        let bandwidths: Vec<f64> = (lowest..end).map(bandwidth).collect();

        let share = local::longest_run(error).min(LONGEST_RUN);
        let limits = in_use.iter().map(|rungs| share * bandwidths[rungs.start - lowest]).collect();
        let is_circle = support.boundary == Boundary::Periodic;
        let lengths = Envelope::new(part.knots.clone(), limits, share / DOUBLING, is_circle);
        let mut runs = runs_within(atoms, &lengths);
        // A whole sample just out of reach must add less than the error to one observation.
        let reach = (-2.0 * (error * blend.unit).ln()).sqrt();
        // Each rung is summed only from the first knot to the last at which it has weight.
        let mut intervals = vec![[f64::MAX, f64::MIN]; end - lowest];
        for (rungs, ends) in in_use.iter().zip(part.knots.windows(2)) {
            for [from, to] in &mut intervals[rungs.start - lowest..rungs.end - lowest] {
                (*from, *to) = (from.min(ends[0]), ends[1]);
            }
        }
        let lengths = Lengths { longest: share, reach };
        let rung = |(h, interval)| LocalSums::new(&mut runs, interval, h, &support, lengths);
        let rungs = bandwidths.into_iter().zip(intervals).map(rung).collect();
        Self { part: part.clone(), support, cuts, lowest, rungs, unit: blend.unit, reach, error }
    }

    fn rungs_in(&self, span: &Span) -> impl Iterator<Item = (usize, &LocalSums)> {
        span.rungs().map(|number| (number, &self.rungs[number - self.lowest]))
    }

    /// The least and the greatest bandwidth that have weight between the knots around `x`.
    pub fn bandwidths_at(&self, x: f64) -> [f64; 2] {
        let rungs = self.part.span_at(x, &self.support).rungs();
        [rungs.start, rungs.end - 1].map(|number| self.rungs[number - self.lowest].bandwidth)
    }

    /// The bandwidth whose inverse square is the weighted mean of the rungs' at `x`.
    pub fn effective_bandwidth(&self, x: f64) -> f64 {
        let (span, [least, _]) = (self.part.span_at(x, &self.support), self.bandwidths_at(x));
        let splines = span.basis(x - span.from);
        let term = |(number, rung): (usize, &LocalSums)| {
            span.weight(number, splines) * (least / rung.bandwidth).powi(2)
        };
        least / self.rungs_in(&span).map(term).sum::<f64>().sqrt()
    }

    /// The distance beyond which an observation adds nothing at `x`.
    pub fn reach_at(&self, x: f64) -> f64 {
        self.reach * self.bandwidths_at(x)[1]
    }

    #[inline(always)]
    fn sums(&self, rung: &LocalSums, points: &Points) -> [Lanes; 3] {
        let distance = |lane: usize| rung.distance(points.origin + points.offsets[lane]);
        let nearest = distance(0).max(distance(LANES - 1));
        rung.at((self.reach * self.reach + nearest * nearest).sqrt(), points)
    }

    /// Σ wₖ log fₖ at points that have no knot between them.
    pub fn of_rungs(&self, points: &Points) -> Lanes {
        let span = self.span_of(points);
        vectorised(
            #[inline(always)]
            || {
                let ([sa, sb, sc, sd], mut total) = (splines_at(&span, points), [0.0; LANES]);
                for (number, rung) in self.rungs_in(&span) {
                    let [a, b, c, d] = [0, 1, 2, 3].map(|knot| span.weights[knot].of(number));
                    let weights: Lanes = each(|k| a * sa[k] + b * sb[k] + c * sc[k] + d * sd[k]);
                    if weights.iter().any(|&weight| weight > 0.0) {
                        let kernels = CutKernels::new(self.cuts, rung.bandwidth, self.unit, points);
                        let logs =
                            kernels.heights(&self.sums(rung, points), Some(self.error)).logs();
                        total = each(|k| total[k] + weights[k] * (logs[k] - rung.log_bandwidth));
                    }
                }
                total
            },
        )
    }

    /// log f at such points, from what the rungs give there, or `None` if no level changes that.
    pub fn levelled(&self, points: &Points, of_rungs: impl FnOnce() -> Lanes) -> Option<Lanes> {
        let span = self.span_of(points);
        span.weights.iter().any(|weights| weights.level.is_some()).then(|| {
            let of_rungs = of_rungs();
            let add = |total: Lanes, (weights, spline): (&&Weights, Lanes)| match weights.level {
                Some(level) => each(|k| total[k] + spline[k] * level.pull(of_rungs[k])),
                None => total,
            };
            span.weights.iter().zip(splines_at(&span, points)).fold(of_rungs, add)
        })
    }

    fn span_of(&self, points: &Points) -> Span<'_> {
        self.part.span_at(points.origin + points.offsets[LANES / 2], &self.support)
    }

    /// The derivative of log f(`x`) with respect to the mass at each position, with the weights
    /// held as they are. A level moves with the rungs that it stands in for.
    pub fn influence(&self, x: f64) -> impl Fn(f64) -> f64 + use<> {
        /// The step of the differences, in observations.
        const STEP: f64 = 1e-3;
        let (span, points) =
            (self.part.span_at(x, &self.support), Points { origin: x, offsets: [0.0; LANES] });
        let splines = span.basis(x - span.from);
        let gradient = |(number, rung): (usize, &LocalSums)| {
            let weight = span.weight(number, splines);
            // The first three lanes each move one sum, and the fourth none.
            let mut sums = self.sums(rung, &points);
            let step = STEP * self.unit;
            (0..3).for_each(|k| sums[k][k] += step);
            let kernels = CutKernels::new(self.cuts, rung.bandwidth, self.unit, &points);
            let heights = kernels.heights(&sums, Some(self.error.min(1e-12))).logs();
            (rung.bandwidth, [0, 1, 2].map(|k| weight * (heights[k] - heights[3]) / step))
        };
        let gradients: Vec<_> = self.rungs_in(&span).map(gradient).collect();
        let (images, reach) = (self.support.images(self.reach_at(x)), self.reach);
        move |position| {
            let term = |offset: f64, &(h, [a, b, c]): &(f64, [f64; 3])| match offset / h {
                u if u.abs() < reach => (a + u * (b + u * c)) * (-0.5 * u * u).exp(),
                _ => 0.0,
            };
            let offsets = images.iter().map(|image| image.of(position) - x);
            offsets.flat_map(|offset| gradients.iter().map(move |g| term(offset, g))).sum()
        }
    }
}

/// A `span`'s four B-splines at the `points`.
#[inline(always)]
fn splines_at(span: &Span, points: &Points) -> [Lanes; 4] {
    let mut splines = [[0.0; LANES]; 4];
    for (lane, offset) in points.offsets.iter().enumerate() {
        [splines[0][lane], splines[1][lane], splines[2][lane], splines[3][lane]] =
            span.basis(points.origin - span.from + offset);
    }
    splines
}

fn cuts(part: &Part, support: &Support) -> [f64; 2] {
    let given = match support.boundary {
        Boundary::Linear => [support.lower, support.upper],
        _ => [f64::NEG_INFINITY, f64::INFINITY],
    };
    [0, 1].map(|side| part.edges[side].map_or(given[side], |_| part.ends()[side]))
}

/// The sorted atoms in runs, each no longer than `lengths` allows where it starts.
fn runs_within(mut atoms: &[Atom], lengths: &Envelope) -> Vec<Run> {
    vectorised(
        #[inline(always)]
        || {
            let mut runs = Vec::new();
            while let Some(&Atom { position: start, .. }) = atoms.first() {
                let length = lengths.at(start);
                let (run, rest) = atoms.split_at(skip(atoms, 1, |a| a.position - start <= length));
                runs.push(Run::of(run));
                atoms = rest;
            }
            runs
        },
    )
}
