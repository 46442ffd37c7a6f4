//! One part of a multiscale estimate as a density: log f as a polynomial on each of a row of
//! panels, and as a straight line beyond them.

use super::blend::Blend;
use super::formula::Formula;
use super::panel::{self, Draft, Panel, exponential, holding, log_peak, refined};
use crate::base::chebyshev::Series;
use crate::base::error::Result;
use crate::base::exec::{Exec, vectorised};
use crate::base::grid::skip;
use crate::base::kernel::lanes::{at_least, each};
use crate::estimate::line::Stretch;
use crate::sum::line::local::{LANES, Lanes};

/// Beyond the data, the formula gives way to an exponential tail at the first knot where that tail
/// holds less than this share of one observation. Further out a local fit has nothing to go on.
pub(super) const IN_OPEN_TAIL: f64 = 0.01;

/// The density beyond the panels on one side.
#[derive(Clone, Copy, Debug)]
struct Tail {
    start: f64,
    log_density: f64,
    /// The distance over which it falls by a factor e, and that to the bound.
    length: f64,
    room: f64,
}

impl Tail {
    #[inline(always)]
    fn at(&self, x: f64) -> f64 {
        at_least(self.log_density - (x - self.start).abs() / self.length, f64::MIN)
    }

    fn area(&self, log_unit: f64) -> f64 {
        exponential(self.log_density + self.length.ln() - log_unit)
            * -(-self.room / self.length).exp_m1()
    }
}

#[derive(Clone, Debug)]
pub(super) struct Curve {
    pub formula: Formula,
    /// In order, and each starts where the one before ends.
    panels: Vec<Panel>,
    tails: [Tail; 2],
    /// Added to the formula, this gives the curve its probability.
    log_scale: f64,
}

impl Curve {
    /// The draft's formula within `error` of its peak, scaled to hold this `probability`.
    pub fn new(
        Draft { formula, panels: among_data }: Draft,
        probability: f64,
        &Blend { extremes, unit, .. }: &Blend,
        error: f64,
        exec: &Exec,
    ) -> Result<Self> {
        let knots = &formula.part.knots;
        let (first, last) = formula.part.knots_around(extremes).into_inner();
        let (mut panels, lower) = outwards(&formula, 0, knots[..=first].iter().rev(), unit);
        panels.reverse();
        panels.extend(among_data.into_iter().map(|panel| panel.levelled(&formula)));
        let (outer, upper) = outwards(&formula, 1, knots[last..].iter(), unit);
        panels.extend(outer);

        let panels = refined(panels, &formula, error, exec)?;
        let ends =
            [(panels[0].from, panels[0]), (panels[panels.len() - 1].to, panels[panels.len() - 1])];
        let tails = [0, 1].map(|side| {
            let ((start, panel), support) = (ends[side], formula.support);
            let room = ([support.lower, support.upper][side] - start).abs();
            Tail { start, log_density: panel.at(start), length: [lower, upper][side], room }
        });
        let log_area = |panel: &Panel| panel.log_density.0[0] + (panel.to - panel.from).ln();
        let log_unit = panels.iter().map(log_area).fold(f64::MIN, f64::max);
        let area = panels.iter().map(|panel| panel.area(log_unit)).sum::<f64>()
            + tails.iter().map(|tail| tail.area(log_unit)).sum::<f64>();
        Ok(Self { formula, panels, tails, log_scale: (probability / area).ln() - log_unit })
    }

    /// At a bound the panel runs on a little way, so that it can be differentiated there.
    #[inline(always)]
    pub fn log_pdf(&self, x: f64) -> f64 {
        let [lower, upper] = &self.tails;
        self.log_scale
            + match x {
                _ if x < lower.start && lower.room > 0.0 => lower.at(x),
                _ if x > upper.start && upper.room > 0.0 => upper.at(x),
                _ => holding(&self.panels, x).at(x),
            }
    }

    /// Adds the density at each of some rising `nodes` in the support to `sums`, a panel at a time.
    pub fn add_along(&self, nodes: &[f64], sums: &mut [f64]) {
        let ([from, to], mut panel) = (self.ends(), 0);
        let inside = nodes.partition_point(|&x| x < from)..nodes.partition_point(|&x| x <= to);
        for node in (0..inside.start).chain(inside.end..nodes.len()) {
            sums[node] += exponential(self.log_pdf(nodes[node]));
        }
        let (mut nodes, mut sums) = (&nodes[inside.clone()], &mut sums[inside]);
        vectorised(
            #[inline(always)]
            || {
                while let Some(&first) = nodes.first() {
                    panel = skip(&self.panels, panel, |panel| panel.to < first);
                    let own = &self.panels[panel];
                    let count = nodes.iter().take(LANES).filter(|&&x| x <= own.to).count();
                    let places: Lanes = each(|lane| nodes[lane.min(count - 1)]);
                    let values: Lanes = each(
                        #[inline(always)]
                        |lane| exponential(self.log_scale + own.at(places[lane])),
                    );
                    sums[..count].iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
                    (nodes, sums) = (&nodes[count..], &mut std::mem::take(&mut sums)[count..]);
                }
            },
        );
    }

    /// Where the panels end and the tails begin.
    pub fn ends(&self) -> [f64; 2] {
        self.tails.map(|tail| tail.start)
    }

    /// The points beyond which it has at most this much probability on each side. They take in the
    /// whole fall from a hard edge, so that a curve is seen to end there.
    pub fn extent(&self, beyond: f64) -> [f64; 2] {
        /// In lengths of the tail.
        const FALL: f64 = 6.0;
        let walk = |tail: &Tail, outwards: f64, panels: &mut dyn Iterator<Item = &Panel>| {
            let (mut mass, mut end) = (tail.area(-self.log_scale), tail.start);
            let is_edge = self.formula.part.edges[usize::from(outwards > 0.0)].is_some();
            if mass > beyond || is_edge {
                let lengths = (mass / beyond).ln().max(if is_edge { FALL } else { 0.0 });
                return end + outwards * (tail.length * lengths).min(tail.room);
            }
            for panel in panels {
                mass += panel.area(-self.log_scale);
                if mass > beyond {
                    break;
                }
                end = if outwards < 0.0 { panel.to } else { panel.from };
            }
            end
        };
        let [lower, upper] = &self.tails;
        [
            walk(lower, -1.0, &mut self.panels.iter()),
            walk(upper, 1.0, &mut self.panels.iter().rev()),
        ]
    }

    /// Each panel, with the bandwidth of a plain estimate that would suffer as much there, for its
    /// peak, from moving the observations in each cell to their mean.
    pub fn details(&self, log_peak: f64) -> impl Iterator<Item = Stretch> {
        /// A log-quadratic fit's equivalent kernel bends as much as a Gaussian this much narrower.
        const SHARPER: f64 = 0.6;
        /// However far below the peak, cells any wider would show in the log density.
        const MOST_RELIEF: f64 = 6.0;
        self.panels.iter().map(move |panel| {
            let Panel { from, to, log_density: Series(terms) } = *panel;
            let (half, bend) =
                ((to - from) / 2.0, (terms[1] * terms[1] + 4.0 * terms[2].abs()).sqrt());
            let rung = SHARPER * self.formula.effective_bandwidth(from + half);
            let below_peak = (log_peak - self.log_scale - panel.range()[1]).max(0.0);
            let relief = exponential(below_peak / 2.0);
            Stretch {
                from,
                to,
                bandwidth: (rung * relief.min(MOST_RELIEF)).min(half / bend * relief),
            }
        })
    }

    /// About the greatest log density.
    pub fn log_peak(&self) -> f64 {
        self.log_scale + log_peak(&self.panels)
    }

    /// Each panel, and each tail for this many of its `lengths`, with the width of a Gaussian
    /// whose logarithm changes as quickly.
    pub fn stretches(&self, lengths: f64) -> impl Iterator<Item = Stretch> {
        /// A panel this far below its part's whole probability need not be resolved.
        const LOG_NEGLIGIBLE: f64 = -25.0;
        let of_panel = |panel: &Panel| {
            let (Panel { from, to, log_density: Series(terms) }, width) =
                (*panel, panel.to - panel.from);
            let bend: Lanes = each(|order| terms[order].abs() * (order * order) as f64);
            let pace = terms[1].abs() + 2.0 * bend[2..].iter().sum::<f64>().sqrt();
            let matters = panel.range()[1] + self.log_scale + width.ln() > LOG_NEGLIGIBLE;
            Stretch { from, to, bandwidth: width / if matters { pace.max(1.0) } else { 1.0 } }
        };
        let [lower, upper] =
            self.tails.map(|tail| (tail.start, tail.length, lengths * tail.length));
        let tails = [
            Stretch { from: lower.0 - lower.2, to: lower.0, bandwidth: 2.0 * lower.1 },
            Stretch { from: upper.0, to: upper.0 + upper.2, bandwidth: 2.0 * upper.1 },
        ];
        let has_room = |(_, tail): &(Stretch, Tail)| tail.room > 0.0;
        let tails = tails.into_iter().zip(self.tails).filter(has_room).map(|(stretch, _)| stretch);
        self.panels.iter().map(of_panel).chain(tails)
    }
}

/// The panels beyond the data on one `side`, from the first of the `knots` outwards, and the length
/// of the tail that follows them.
fn outwards<'a>(
    formula: &Formula,
    side: usize,
    knots: impl Iterator<Item = &'a f64>,
    unit: f64,
) -> (Vec<Panel>, f64) {
    /// Past the last knot, a rung has died away within this many of its bandwidths.
    const MOST_STEPS: u32 = 64;
    /// A tail falls by at least this much in logarithm from one knot to the next.
    const LEAST_FALL: f64 = 0.25;
    let (end, edge) = (formula.part.ends()[side], formula.part.edges[side]);
    let (support, step) = (formula.support, formula.bandwidths_at(end)[0]);
    let further = (1..=if edge.is_some() { 0 } else { MOST_STEPS })
        .map(|k| (end + [-step, step][side] * f64::from(k)).clamp(support.lower, support.upper));
    let (mut knots, mut panels) = (knots.copied().chain(further), Vec::new());
    let mut near = knots.next().unwrap_or(end);
    for far in knots {
        if far == near {
            break;
        }
        let (first, levelled) = (panels.len(), |panel: Panel| panel.levelled(formula));
        match side {
            0 => panels.extend(panel::between(formula, far, near).rev().map(levelled)),
            _ => panels.extend(panel::between(formula, near, far).map(levelled)),
        }
        let (inner, outer) = (panels[first].at(near), panels[panels.len() - 1].at(far));
        let length = (far - near).abs() / (inner - outer).max(LEAST_FALL);
        if edge.is_none() && outer + length.ln() < (IN_OPEN_TAIL * unit).ln() {
            return (panels, length);
        }
        near = far;
    }
    (panels, edge.unwrap_or(step))
}
