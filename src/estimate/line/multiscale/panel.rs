//! The log density of one part as a polynomial on each of a row of panels.

use std::sync::LazyLock;

use super::formula::Formula;
use crate::base::chebyshev::Series;
use crate::base::error::{Result, ensure};
use crate::base::exec::{Exec, vectorised};
use crate::base::kernel::lanes::{at_most, each, exp};
use crate::base::quadrature::{even, gauss_legendre};
use crate::sum::line::local::{LANES, Points};

/// In the least bandwidth that has weight there. A wider panel could miss a bump.
const WIDEST_PANEL: f64 = 3.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Panel {
    pub from: f64,
    pub to: f64,
    pub log_density: Series<LANES>,
}

impl Panel {
    /// Between two points that have no knot between them, without any levels.
    fn of_rungs(formula: &Formula, from: f64, to: f64) -> Self {
        Self { from, to, log_density: Series::through(&formula.of_rungs(&points(from, to))) }
    }

    /// The same panel with the levels that the `formula` has.
    pub fn levelled(self, formula: &Formula) -> Self {
        let of_rungs = || self.log_density.at_each(&Series::<LANES>::POINTS);
        let values = formula.levelled(&points(self.from, self.to), of_rungs);
        values.map_or(self, |values| Self { log_density: Series::through(&values), ..self })
    }

    #[inline(always)]
    pub fn at(&self, x: f64) -> f64 {
        self.log_density.at((x - self.from) / (self.to - self.from) * 2.0 - 1.0)
    }

    /// The log density is between these.
    pub fn range(&self) -> [f64; 2] {
        let [mean, rest @ ..] = self.log_density.0;
        let swing: f64 = rest.iter().map(|term| term.abs()).sum();
        [mean - swing, mean + swing]
    }

    /// More than the terms that the series leaves out, even where a corner makes them fall slowly.
    fn error(&self) -> f64 {
        let [.., before, last] = self.log_density.0;
        3.0 * last.abs() + 0.6 * before.abs()
    }

    /// ∫f over the panel, in units of exp(`log_unit`).
    pub fn area(&self, log_unit: f64) -> f64 {
        static RULE: LazyLock<[[f64; 12]; 2]> = LazyLock::new(gauss_legendre);
        let ([nodes, weights], shift) = (&*RULE, (self.to - self.from).ln() - log_unit);
        let terms: [f64; 12] = vectorised(
            #[inline(always)]
            || {
                each(
                    #[inline(always)]
                    |k| weights[k] * exponential(self.log_density.at(2.0 * nodes[k] - 1.0) + shift),
                )
            },
        );
        terms.iter().sum()
    }
}

/// eˣ, which is 0 below −700.
#[inline(always)]
pub(super) fn exponential(x: f64) -> f64 {
    if x > -700.0 { exp(at_most(x, 700.0)) } else { 0.0 }
}

fn points(from: f64, to: f64) -> Points {
    Points {
        origin: from,
        offsets: each(|k| (to - from) * (0.5 + 0.5 * Series::<LANES>::POINTS[k])),
    }
}

fn check_count(panels: f64) -> Result<()> {
    /// Far above what any sample takes, unless `adjust` is tiny.
    const MOST_PANELS: f64 = 2e5;
    ensure!(
        panels < MOST_PANELS,
        BadBandwidth,
        "adjust is too small for a multiscale estimate; raise it, or use \"auto\""
    );
    Ok(())
}

pub(super) fn log_peak(panels: &[Panel]) -> f64 {
    panels.iter().map(|panel| panel.log_density.0[0]).fold(f64::MIN, f64::max)
}

/// Even panels between two points that have no knot between them, without any levels.
pub(super) fn between(
    formula: &Formula,
    from: f64,
    to: f64,
) -> impl DoubleEndedIterator<Item = Panel> {
    let widest = WIDEST_PANEL * formula.bandwidths_at(from.midpoint(to))[0];
    let mut ends: Vec<f64> =
        even(from, to, ((to - from) / widest).ceil().max(1.0) as usize + 1).collect();
    ends.dedup();
    (1..ends.len()).map(move |k| Panel::of_rungs(formula, ends[k - 1], ends[k]))
}

/// One part among the data, before it is levelled, refined or scaled to area 1. This is most of the
/// work, so the same draft shows which bumps to level and then becomes the estimate.
pub(crate) struct Draft {
    pub(super) formula: Formula,
    pub(super) panels: Vec<Panel>,
}

impl Draft {
    /// For observations between these `extremes`.
    pub(super) fn new(formula: Formula, extremes: [f64; 2], exec: &Exec) -> Result<Self> {
        const SPANS_PER_JOB: usize = 8;
        const NANOSECONDS_PER_SPAN: f64 = 3e3;
        let knots = &formula.part.knots;
        let needed = |ends: &[f64]| (ends[1] - ends[0]) / formula.bandwidths_at(ends[0])[0];
        check_count(knots.windows(2).map(needed).sum::<f64>() / WIDEST_PANEL)?;
        let (first, last) = formula.part.knots_around(extremes).into_inner();
        let job = |start: usize| {
            let spans = knots[start..=last.min(start + SPANS_PER_JOB)].windows(2);
            Vec::from_iter(spans.flat_map(|ends| between(&formula, ends[0], ends[1])))
        };
        let (jobs, work) = ((first..last).step_by(SPANS_PER_JOB), (last - first) as f64);
        let panels = exec.map(jobs, NANOSECONDS_PER_SPAN * work, job)?.concat();
        Ok(Self { formula, panels })
    }

    /// The density at `x`, which is never 0.
    pub fn density(&self, x: f64) -> f64 {
        holding(&self.panels, x).at(x).clamp(-700.0, 700.0).exp()
    }
}

/// The one of the `panels` that holds `x`, or the nearest.
#[inline(always)]
pub(super) fn holding(panels: &[Panel], x: f64) -> &Panel {
    &panels[panels[..panels.len() - 1].partition_point(|panel| panel.to < x)]
}

/// Halves panels until each is within `error` of the peak, and its logarithm well within 10⁻³.
pub(super) fn refined(
    panels: Vec<Panel>,
    formula: &Formula,
    error: f64,
    exec: &Exec,
) -> Result<Vec<Panel>> {
    const LOG_ERROR: f64 = 5e-4;
    /// Only a corner takes more, and by then it is too slight to matter.
    const MOST_HALVINGS: u32 = 12;
    let log_peak = log_peak(&panels);
    let is_fine = |panel: &Panel| {
        let highest = panel.range()[1];
        panel.error() <= LOG_ERROR * (log_peak - highest).max(1.0)
            && panel.error() * exponential((highest - log_peak).min(1.0)) <= error
    };
    let mut done = Vec::with_capacity(panels.len());
    let mut pending: Vec<(Panel, u32)> = panels.into_iter().rev().map(|panel| (panel, 0)).collect();
    while let Some((panel, halvings)) = pending.pop() {
        let middle = panel.from.midpoint(panel.to);
        if is_fine(&panel)
            || halvings == MOST_HALVINGS
            || middle == panel.from
            || middle == panel.to
        {
            done.push(panel);
        } else {
            exec.report(0.0)?;
            check_count(done.len() as f64 / 4.0)?;
            let half = |(from, to)| Panel::of_rungs(formula, from, to).levelled(formula);
            let halves = [(middle, panel.to), (panel.from, middle)].map(half);
            pending.extend(halves.map(|half| (half, halvings + 1)));
        }
    }
    Ok(done)
}
