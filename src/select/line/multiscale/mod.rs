//! Weighing the rungs of the multiscale estimate, by likelihood cross-validation at each place.
//!
//! The line is cut into cells (`mesh`), and every rung is scored in each (`score`). A hidden Markov
//! chain along the line turns the scores into weights (`path`), which are then smoothed (`knots`).
//! That is done with and without each hard edge that the data suggest (`edges`), and the results
//! are mixed by their evidence. Last, bumps that chance explains are levelled (`levels`).

mod edges;
mod knots;
mod levels;
mod mesh;
mod noise;
mod path;
mod resolution;
mod score;
mod table;

use edges::{Edge, Steps};
pub(crate) use levels::level;
use mesh::{Cell, Extent, Unresolved};
use resolution::Resolution;
use score::Scorer;
use table::Table;

use super::{Outcome, Selection};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::grid::{Atom, totals};
use crate::base::support::{Boundary, Support};
use crate::diagnosis::Diagnosis;
use crate::estimate::ladder::RUNG_RATIO;
use crate::estimate::line::multiscale::{Blend, Part};
use crate::summary::line::Summary;

/// The least bandwidth that a cell resolves, over its width.
const LEAST_RUNG: f64 = 0.75;

/// The most rungs that are tried in one cell.
const MOST_RUNGS: usize = 24;

/// The widest rung, and the distance that the cells reach beyond the data, over their range.
const WIDEST_RUNG: f64 = 2.0;
const MARGIN: f64 = 3.0;

/// What a hard edge costs in log evidence.
const EDGE_COST: f64 = 5.0;

/// A handful of values always look as if they ended sharply, so it costs this much over n more.
const EDGE_COST_FOR_FEW: f64 = 20.0;

/// Chooses the blend for the smooth part of a sample.
pub(super) fn select(summary: &Summary, diagnosis: &Diagnosis, exec: Exec) -> Result<Outcome> {
    let (atoms, support) = (&*noise::with_dependent_pairs(summary, diagnosis), summary.support);
    // Nothing can be left out of fewer than two observations.
    let unit = totals(atoms, |atom| [atom.self_pairs])[0].min(0.5);
    let resolution = Resolution::new(diagnosis);
    let steps = |end: f64| Steps { rounding: resolution.step_at(end), cell: summary.width_at(end) };
    let [first, last] = summary.ends().map(steps);
    let edges = [
        Edge::new(atoms.iter(), -1.0, unit, first),
        Edge::new(atoms.iter().rev(), 1.0, unit, last),
    ];
    let extent = extent(summary, resolution, &edges);
    let cells = match mesh::cells(atoms, 1.0 / unit, &extent) {
        Ok(cells) => cells,
        Err(Unresolved(width)) => return Ok(Outcome::FinerCells(width)),
    };
    let narrowest = cells.iter().map(|cell| cell.resolution).fold(f64::MAX, f64::min);
    let scale = central_scale(atoms).max(narrowest);
    let rungs = ladder(LEAST_RUNG * narrowest, scale, widest_rung(summary, &extent), &extent);
    let shape = Table::new(cells.iter().map(|cell| {
        let finest = rungs.partition_point(|&h| h < LEAST_RUNG * cell.resolution * (1.0 - 1e-9));
        finest.min(rungs.len() - 1)..rungs.len().min(finest + MOST_RUNGS)
    }));

    let closures = closures(&edges, EDGE_COST + EDGE_COST_FOR_FEW * unit, &extent, &support);
    let cuts: Vec<[f64; 2]> = closures.iter().map(|closure| closure.cuts).collect();
    let scorer = Scorer::new(atoms, &cells, unit);
    let scores = scorer.scores((&shape, cells.len()), (&rungs, scale), (&support, &cuts), &exec)?;
    let weigh =
        |(closure, scores): (Closure, Table)| closure.weighed(&scores, &cells, &rungs, &extent);
    let parts = mixed(closures.into_iter().zip(scores).map(weigh).collect(), &rungs, &extent);

    let mean_rung = |cell: &Cell| -> f64 {
        let [mass] = totals(&atoms[cell.atoms.clone()], |atom| [atom.mass]);
        mass * parts
            .iter()
            .map(|part| part.share * part.mean_rung(cell.middle(), &support))
            .sum::<f64>()
    };
    let occupied = cells.iter().filter(|cell| !cell.atoms.is_empty());
    let lowest_rung = RUNG_RATIO.powf(-occupied.map(mean_rung).sum::<f64>());
    let blend = Blend { lowest_rung, unit, extremes: extent.core, parts, point_masses: Vec::new() };
    let (bandwidth, blend) = (rungs[0] / lowest_rung, Some(blend));
    Ok(Outcome::Chosen(Selection { bandwidth, blend, ..Selection::default() }))
}

fn extent<'a>(summary: &'a Summary, resolution: Resolution, edges: &[Edge; 2]) -> Extent<'a> {
    let Support { lower, upper, boundary } = summary.support;
    let is_circle = boundary == Boundary::Periodic;
    let core = match is_circle {
        true => [lower, upper],
        false => [edges[0].position.max(lower), edges[1].position.min(upper)],
    };
    let margin = MARGIN * (core[1] - core[0]).max(resolution.finest());
    let whole = [(core[0] - margin).max(lower), (core[1] + margin).min(upper)];
    Extent { core, whole, is_circle, resolution, summary }
}

fn widest_rung(summary: &Summary, extent: &Extent) -> f64 {
    let (width, range) = (summary.support.width(), extent.core[1] - extent.core[0]);
    match summary.support.boundary {
        // Between two bounds, wider rungs go on drawing the fit towards a flat one.
        Boundary::Linear if width.is_finite() => WIDEST_RUNG * (range + width),
        Boundary::Linear => WIDEST_RUNG * range,
        // With its images a wider kernel is flat, and only takes more of them.
        _ => (WIDEST_RUNG * range).min(width / 2.0),
    }
}

/// The standard deviation of the normal distribution whose middle 90% is as long as the sample's.
fn central_scale(atoms: &[Atom]) -> f64 {
    const TAIL: f64 = 0.05;
    const NORMAL_LENGTH: f64 = 3.29;
    let quantile = |atoms: &mut dyn Iterator<Item = &Atom>| {
        let mut beyond = 0.0;
        let mut passed = atoms.skip_while(|atom| {
            beyond += atom.mass;
            beyond < TAIL * (1.0 + 1e-9)
        });
        passed.next().map_or(0.0, |atom| atom.position)
    };
    (quantile(&mut atoms.iter().rev()) - quantile(&mut atoms.iter())) / NORMAL_LENGTH
}

/// The bandwidths from about `finest` to `widest`. They follow the sample's
/// `scale`, so that a change of unit changes nothing.
fn ladder(finest: f64, scale: f64, widest: f64, extent: &Extent) -> Vec<f64> {
    let steps = (finest.ln() - scale.ln()) / RUNG_RATIO.ln();
    let lowest = (scale.ln() + steps.floor() * RUNG_RATIO.ln())
        .exp()
        .max(LEAST_RUNG * extent.resolution.finest());
    let rungs =
        std::iter::successors(Some(lowest), |h| Some(h * RUNG_RATIO).filter(|&h| h <= widest));
    rungs.collect()
}

/// One choice of the sides that end in a hard edge.
struct Closure {
    edges: [Option<f64>; 2],
    /// Where the local fits are cut off: at those edges, or at bounds that have no images.
    cuts: [f64; 2],
    log_prior: f64,
}

/// A closure, with the rungs' probabilities in the cells that it covers.
struct Weighed<'a> {
    edges: [Option<f64>; 2],
    cells: &'a [Cell],
    probabilities: Table,
    log_evidence: f64,
}

/// The choices that are worth scoring, from that with no hard edge on.
fn closures(edges: &[Edge; 2], cost: f64, extent: &Extent, support: &Support) -> Vec<Closure> {
    let has_images = support.is_bounded() && support.boundary != Boundary::Linear;
    let cuts = if has_images {
        [f64::NEG_INFINITY, f64::INFINITY]
    } else {
        [support.lower, support.upper]
    };
    let mut all = vec![Closure { edges: [None; 2], cuts, log_prior: 0.0 }];
    for (side, edge) in edges.iter().enumerate() {
        if has_images || extent.core[side] == extent.whole[side] || edge.plausibility == 0.0 {
            continue;
        }
        for index in 0..all.len() {
            let Closure { mut edges, mut cuts, log_prior } = all[index];
            (edges[side], cuts[side]) = (Some(edge.tail), edge.position);
            all.push(Closure { edges, cuts, log_prior: log_prior + edge.plausibility.ln() - cost });
        }
    }
    all
}

impl Closure {
    fn weighed<'a>(
        self,
        scores: &Table,
        cells: &'a [Cell],
        rungs: &[f64],
        extent: &Extent,
    ) -> Weighed<'a> {
        let start = cells.partition_point(|cell| cell.from < self.cuts[0]);
        let count = cells.partition_point(|cell| cell.to <= self.cuts[1]) - start;
        // On a circle the chain runs a lap before and a lap after the one that is kept.
        let (spare, period) =
            (if extent.is_circle { count } else { 0 }, extent.core[1] - extent.core[0]);
        let visits = 0..count + 2 * spare;
        let middle = |k: usize| cells[start + k % count].middle() + (k / count) as f64 * period;
        let mut table = scores.picked(visits.clone().map(|k| start + k % count));
        let log_evidence =
            self.log_prior + path::weigh(&mut table, &Vec::from_iter(visits.map(middle)), rungs);
        let probabilities = if spare > 0 { table.picked(spare..spare + count) } else { table };
        Weighed {
            edges: self.edges,
            cells: &cells[start..start + count],
            probabilities,
            log_evidence,
        }
    }
}

/// The parts, in proportion to their evidence, so that the estimate moves smoothly from open to
/// closed as the data change.
fn mixed(closures: Vec<Weighed>, rungs: &[f64], extent: &Extent) -> Vec<Part> {
    /// This share of the greatest evidence is taken from each, so that most fits have one part.
    const TRIM: f64 = 0.2;
    let best = closures.iter().map(|closure| closure.log_evidence).fold(f64::MIN, f64::max);
    let share = |closure: &Weighed| ((closure.log_evidence - best).exp() - TRIM).max(0.0);
    let total: f64 = closures.iter().map(share).sum();
    let part = |closure: &Weighed| {
        let (knots, weights) =
            knots::smoothed(&closure.probabilities, closure.cells, rungs, extent.is_circle);
        Part { share: share(closure) / total, edges: closure.edges, knots, weights }
    };
    closures.iter().filter(|closure| share(closure) > 0.0).map(part).collect()
}
