//! From the widest rung to the narrowest: each corrects the estimate so far, by as much as
//! cross-validation in the neighbourhood supports.

use std::borrow::Cow;
use std::cell::Cell;

use glam::DVec3;

use super::boxes::boxes;
use super::counts::{Counts, MOST_COPIED, Source};
use super::cut::cut_normal;
use super::rows::Batch;
use super::rung::{self, Masses};
use super::tails::Tails;
use super::weights::weigh;
use super::window::{occupied, rows_of, within};
use crate::base::dyadic::Grid;
use crate::base::error::Result;
use crate::base::exec::{Exec, vectorised};
use crate::base::kernel::lanes::{at_least, at_most, exp};
use crate::estimate::ladder::RUNG_RATIO;
use crate::estimate::space::multiscale::{Cluster, Coordinates, Patch, RIM, Start, WIDEST_STEP};

/// The bandwidth of a grid's narrower rung, in steps. Each grid has two.
const WIDTH: f64 = 1.5;

/// But the widest has these, the first of which is close to a normal fit.
const FIRST_RUNGS: i32 = 4;

/// What differs between two dimensions and three, where nodes cost far more.
struct Effort {
    /// Grids down to this step are tried wherever there are data, even if wider ones lost.
    tried_step: f64,
    most_nodes: usize,
    /// Whether masses that a bound cuts are integrated at half the step, which is far more exact.
    halves_at_bounds: bool,
    /// Whether a rung keeps to the part of its grid that has masses within the kernel's reach.
    crops: bool,
}

const EFFORTS: [Effort; 2] = [
    Effort { tried_step: 0.125, most_nodes: 1 << 18, halves_at_bounds: true, crops: false },
    Effort { tried_step: 0.25, most_nodes: 1 << 19, halves_at_bounds: false, crops: true },
];

/// What the rungs need to know of one cluster.
pub(super) struct Ladder<'a> {
    pub coordinates: Coordinates,
    pub start: Start,
    pub tails: Tails,
    /// The least share of the cluster that counts as one observation under a kernel this wide.
    pub dependent_share: &'a dyn Fn(f64) -> f64,
    /// And the rows that do, because they belong to one group.
    pub copies: &'a dyn Fn(f64) -> f64,
    /// The rows say nothing of narrower kernels.
    pub least_bandwidth: f64,
    /// An earlier estimate and a factor: its bandwidths times that are used, with no scores.
    pub adjusted: Option<(&'a Cluster, f64)>,
    pub exec: Exec<'a>,
}

/// A ladder on its way down.
struct Descent<'a> {
    ladder: &'a Ladder<'a>,
    effort: &'a Effort,
    /// The cluster's mass, and the mean share of its rows.
    mass: f64,
    share: f64,
    rows_per_mass: f64,
    nodes_left: Cell<usize>,
}

/// A patch that rungs are still to correct.
struct Draft {
    patch: Patch,
    /// How much of the log density at a node an observation there owes to itself.
    leverage: Vec<f64>,
    /// Whether any rung has had weight, here or on a finer grid.
    has_changed: bool,
}

/// The box of a grid that a rung works on, and what does not depend on the rung.
struct Window<'a> {
    grid: Grid,
    masses: Cow<'a, [f64]>,
    coverage: Option<Vec<f64>>,
    /// The grid of half the step and its coverage, if masses are integrated on that.
    halved: Option<(Grid, Option<Vec<f64>>)>,
    /// 0 at the outermost nodes, which lack what lies beyond them, and 1 elsewhere.
    whole: Vec<f64>,
    taper: Vec<f64>,
    /// What leaves with one of the observations at each node.
    own: Vec<f64>,
}

impl Ladder<'_> {
    /// The estimate, whose mass is that of the rows.
    pub fn fit(&self, source: Source) -> Result<Cluster> {
        let grid = self.start.grid(&self.coordinates.chart);
        let (effort, counts) =
            (&EFFORTS[grid.dimensions - 2], Counts::new(source, grid, source.count)?);
        let mass: f64 = counts.masses.iter().sum();
        let mean_share = || counts.pairs.iter().flatten().sum::<f64>() / mass;
        let share = source.equal_share.unwrap_or_else(mean_share);
        let nodes_left = Cell::new(4 * effort.most_nodes);
        let descent = Descent {
            ladder: self,
            effort,
            mass,
            share,
            rows_per_mass: source.count as f64 / mass,
            nodes_left,
        };
        let widest = widths(&grid)[0] * grid.step;
        let mut log_density = match self.coordinates.coverage(&grid, DVec3::ZERO) {
            None => self.start.coefficients(&grid, |_, standard| standard),
            Some(coverage) => {
                let size = mass / descent.unit(widest);
                let (cut, taper) =
                    (cut_normal(&grid, &counts.masses, &coverage, size), taper(&grid));
                self.start
                    .coefficients(&grid, |k, standard| standard + taper[k] * (cut[k] - standard))
            }
        };
        for (value, node) in log_density.iter_mut().zip(grid.nodes()) {
            *value -= self.tails.penalty(grid.position(node));
        }
        let patch = Patch {
            grid,
            log_density,
            log_bandwidth: vec![widest.ln(); grid.len()],
            children: Vec::new(),
        };
        let mut draft = Draft { patch, leverage: vec![0.0; grid.len()], has_changed: false };
        descent.descend(&mut draft, counts, source)?;
        draft.patch.round();
        Ok(Cluster::new(self.coordinates, self.start, draft.patch, mass))
    }
}

impl Descent<'_> {
    /// The mass of one independent observation under a kernel of this `bandwidth`.
    fn unit(&self, bandwidth: f64) -> f64 {
        let Ladder { copies, dependent_share, .. } = self.ladder;
        (self.share * copies(bandwidth)).max(self.mass * dependent_share(bandwidth))
    }

    /// Applies a grid's rungs, and then those of finer grids where they could win.
    fn descend(&self, draft: &mut Draft, counts: Counts, source: Source) -> Result<()> {
        let (grid, (window, promise)) = (draft.patch.grid, self.apply_rungs(draft, &counts)?);
        if WIDTH * grid.step / 2.0 < self.ladder.least_bandwidth {
            return Ok(());
        }
        let children = self.finer_grids(&grid, &window, &promise);
        let gathered = match counts.finer {
            Some(_) => Vec::new(),
            None => gather(&counts, &children, source, self.rows_per_mass)?,
        };
        let Counts { finer, .. } = counts;
        for (index, child) in children.into_iter().enumerate() {
            let [log_density, log_bandwidth, leverage] =
                [&draft.patch.log_density, &draft.patch.log_bandwidth, &draft.leverage]
                    .map(|values| grid.refine(values, &child));
            let patch = Patch { grid: child, log_density, log_bandwidth, children: Vec::new() };
            let mut next = Draft { patch, leverage, has_changed: false };
            match &finer {
                Some(finer) => self.descend(&mut next, finer.crop(child), source)?,
                None => {
                    let (count, rows) = &gathered[index];
                    let read = |visit: &mut dyn FnMut(&Batch)| match rows {
                        Some(rows) => self.ladder.exec.report(0.0).map(|()| visit(rows)),
                        None => (source.pass)(visit),
                    };
                    let read_count = rows.as_ref().map_or(source.count, |rows| rows.masses.len());
                    let source = Source { pass: &read, count: read_count, ..source };
                    self.descend(&mut next, Counts::new(source, child, *count)?, source)?;
                }
            }
            draft.has_changed |= next.has_changed;
            draft.patch.children.extend(next.has_changed.then_some(next.patch));
        }
        Ok(())
    }

    /// Grids of half the step, over the nodes of a `window` that have any `promise`. If there is no
    /// room for those, they keep to the more crowded nodes, so that a narrow peak is still followed.
    fn finer_grids(&self, grid: &Grid, window: &Grid, promise: &[f64]) -> Vec<Grid> {
        const MORE_CROWDED: f64 = 4.0;
        // Half of what is left is kept for the grids inside these.
        let (room, mut least) = (self.nodes_left.get() / 2, 1.0);
        loop {
            let marked = Vec::from_iter(promise.iter().map(|&neighbours| neighbours > least));
            let boxes = boxes(window, &marked, RIM as i64).into_iter();
            let children = Vec::from_iter(boxes.map(|(low, high)| grid.finer(low, high)));
            let nodes: usize = children.iter().map(Grid::len).sum();
            if nodes <= room && children.iter().all(|it| it.len() <= self.effort.most_nodes) {
                self.nodes_left.set(self.nodes_left.get() - nodes);
                return children;
            }
            least *= MORE_CROWDED;
        }
    }

    fn window<'c>(&self, counts: &'c Counts, grid: Grid) -> Window<'c> {
        let coverage = self.ladder.coordinates.coverage(&grid, DVec3::ZERO);
        let halved = coverage.as_ref().filter(|_| self.effort.halves_at_bounds).map(|_| {
            let halved = grid.halved();
            (halved, self.ladder.coordinates.coverage(&halved, DVec3::ZERO))
        });
        let whole = grid.inwards(|depth| f64::from(depth + 1 >= RIM));
        let masses = within(&counts.grid, &counts.masses, &grid);
        let own = match &counts.pairs {
            Some(pairs) => zip(&within(&counts.grid, pairs, &grid), &masses, |pairs, mass| {
                pairs / (mass * self.share).max(f64::MIN_POSITIVE)
            }),
            None => vec![1.0; grid.len()],
        };
        Window { grid, masses, coverage, halved, whole, taper: taper(&grid), own }
    }

    /// The box in which a rung of this `width` has anything to correct, where one observation has
    /// a mass of `unit`. One outlier can make the widest grid ten times as large as that.
    fn reached(&self, patch: &Patch, counts: &Counts, width: f64, unit: f64) -> Grid {
        if !self.effort.crops {
            return patch.grid;
        }
        let least = rung::NEGLIGIBLE * unit;
        let least_log = (least / (self.mass * patch.grid.cell_volume())).ln();
        let counts = |k: usize| counts.masses[k] >= least || patch.log_density[k] >= least_log;
        occupied(&patch.grid, counts, rung::reach(width) + RIM)
    }

    /// Applies a grid's rungs. Each node of a box gets its neighbours if finer ones could win there,
    /// and otherwise 0.
    fn apply_rungs(&self, draft: &mut Draft, counts: &Counts) -> Result<(Grid, Vec<f64>)> {
        /// A finer grid is tried where the last rung had this weight and has these neighbours.
        const WON: (f64, f64) = (0.2, 4.0);
        /// And down to the tried step, where it has these.
        const CROWDED: f64 = 30.0;
        /// A peak far narrower than the rung gains too little in its window to win, but it still
        /// stands out at its own node. Chance gives so great a surprise once in 300,000 places.
        const SURPRISING: f64 = 6.0;
        let (full, mut last) = (draft.patch.grid, None::<(Window, _, _)>);
        for (index, width) in widths(&full).into_iter().enumerate() {
            let log_bandwidth = (width * full.step).ln();
            let unit = self.unit(width * full.step);
            let grid = self.reached(&draft.patch, counts, width, unit);
            let kept = last.take().map(|(window, ..)| window).filter(|it| it.grid == grid);
            let window = kept.unwrap_or_else(|| self.window(counts, grid));
            let Window { coverage, halved, whole, taper, own, .. } = &window;
            let observed = zip(&window.masses, whole, |mass, whole| mass * whole / unit);
            let log_density = &within(&full, &draft.patch.log_density, &grid);
            let (expected, volume) = match halved {
                Some((halved, coverage)) => {
                    let refined = grid.refine(log_density, halved);
                    let expected = expected(halved, &refined, coverage.as_deref());
                    (halved.coarsen(&expected, &grid), halved.cell_volume())
                }
                None => (expected(&grid, log_density, coverage.as_deref()), grid.cell_volume()),
            };
            let scale = self.mass / unit * volume;
            let expected = zip(&expected, whole, |density, whole| scale * density * whole);
            let masses = Masses { observed: &observed, expected: &expected, own };
            let findings = rung::fit(&grid, width, &masses, &self.ladder.exec)?;
            let mut weights = match self.ladder.adjusted {
                _ if grid.step == WIDEST_STEP && index == 0 => vec![1.0; grid.len()],
                Some((earlier, factor)) => follow(earlier, &grid, log_bandwidth - factor.ln()),
                None => {
                    weigh(&grid, width, &masses, &findings, &within(&full, &draft.leverage, &grid))
                }
            };
            let Draft { patch, leverage, has_changed } = draft;
            for (k, node) in rows_of(&full, &grid).flatten().enumerate() {
                let (finding, weight) = (findings[k], weights[k] * taper[k]);
                weights[k] = weight;
                patch.log_density[node] += weight * finding.log_ratio;
                patch.log_bandwidth[node] += weight * (log_bandwidth - patch.log_bandwidth[node]);
                leverage[node] += weight * (finding.leverage - leverage[node]);
                *has_changed |= weight > 0.0;
            }
            last = Some((window, findings, weights));
        }
        let (Window { grid, coverage, taper, .. }, findings, weights) =
            last.expect("a grid has rungs");
        let crowded = if grid.step > self.effort.tried_step { CROWDED } else { f64::INFINITY };
        let is_promising = |k: usize| {
            let is_inside =
                taper[k] > 0.0 && coverage.as_ref().is_none_or(|shares| shares[k] > 0.0);
            let has_won = weights[k] > WON.0 || findings[k].is_higher_by(SURPRISING);
            is_inside && findings[k].neighbours > if has_won { WON.1 } else { crowded }
        };
        let promise = |k: usize| if is_promising(k) { findings[k].neighbours } else { 0.0 };
        Ok((grid, (0..grid.len()).map(promise).collect()))
    }
}

/// The bandwidths of a grid's rungs, in its steps.
fn widths(grid: &Grid) -> Vec<f64> {
    let count = if grid.step == WIDEST_STEP { FIRST_RUNGS } else { 2 };
    (0..count).rev().map(|k| WIDTH * RUNG_RATIO.powi(k)).collect()
}

/// The share of a change that each node takes: none on the rim, and all a little way in from it.
fn taper(grid: &Grid) -> Vec<f64> {
    grid.inwards(|depth| ((depth + 1).saturating_sub(RIM) as f64 / 3.0).min(1.0))
}

/// For each of the `children` of a grid, about how many rows it holds; and those rows, unless it
/// would take longer to copy them than to read them all again.
fn gather(
    counts: &Counts,
    children: &[Grid],
    source: Source,
    rows_per_mass: f64,
) -> Result<Vec<(usize, Option<Batch>)>> {
    let size_up = |child: &Grid| {
        let mass: f64 = counts.grid.crop(&counts.masses, &child.coarser()).iter().sum();
        let count = (mass * rows_per_mass).round() as usize;
        (
            count,
            (count <= MOST_COPIED.max(source.count / 16) && 2 * count <= source.count)
                .then(Batch::default),
        )
    };
    let mut gathered = Vec::from_iter(children.iter().map(size_up));
    if gathered.iter().any(|(_, rows)| rows.is_some()) {
        (source.pass)(&mut |batch| {
            for (child, (_, rows)) in children.iter().zip(&mut gathered) {
                if let Some(rows) = rows {
                    rows.extend(batch.iter().filter(|row| child.holds(row.position)));
                }
            }
        })?;
    }
    Ok(gathered)
}

fn zip(a: &[f64], b: &[f64], f: impl Fn(f64, f64) -> f64) -> Vec<f64> {
    a.iter().zip(b).map(|(&a, &b)| f(a, b)).collect()
}

/// A spline's density on the support, blurred as spreading blurs the observations.
///
/// Just beyond a bound it is slightly negative. Without that part its variance would be too great.
fn expected(grid: &Grid, log_density: &[f64], coverage: Option<&[f64]>) -> Vec<f64> {
    let mut values = grid.at_nodes(log_density);
    vectorised(
        #[inline(always)]
        || {
            // Less would bring subnormal numbers, which are slow.
            for value in &mut values {
                *value = exp(at_most(at_least(*value, -100.0), 100.0));
            }
        },
    );
    values.iter_mut().zip(coverage.unwrap_or_default()).for_each(|(value, share)| *value *= share);
    grid.at_nodes(&values)
}

/// The weights that give a rung wherever an `earlier` estimate went down to this bandwidth.
fn follow(earlier: &Cluster, grid: &Grid, log_bandwidth: f64) -> Vec<f64> {
    let weight = |node| {
        let shortfall = earlier.log_bandwidth_on_chart(grid.position(node)) - log_bandwidth;
        (1.0 - shortfall / RUNG_RATIO.ln()).clamp(0.0, 1.0)
    };
    grid.nodes().map(weight).collect()
}
