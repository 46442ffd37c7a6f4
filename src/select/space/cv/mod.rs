//! Least-squares and likelihood cross-validation: the minimum that lies downhill from `auto`'s
//! matrix. Scores over matrices have many minima, and the deepest are degenerate.

mod lags;
mod likelihood;
mod pairs;
mod quadrature;
mod score;

use std::sync::Arc;

use glam::{DMat3, DVec3};
use pairs::PairSpectrum;
pub(super) use score::LeftOut;

use super::auto::Choice;
use super::search::{self, Freedom};
use super::standardised::Standardised;
use super::torus::width_range;
use super::widening;
use crate::base::error::{Note, NoteKind, Result, ensure};
use crate::base::exec::Exec;
use crate::base::kernel::Kernel;
use crate::base::support::Support;
use crate::diagnosis::CLEARLY_RAISED;
use crate::estimate::space::Model;
use crate::select::Method;
use crate::summary::space::Cloud;

/// The search ends at a kernel this many times narrower than `auto`'s, in some direction.
const NARROWEST: f64 = 8.0;

/// The most rows for a compact kernel's direct sums, whose time grows almost as their square.
const MOST_DIRECT: usize = 50_000;

/// The multiple of [`summing_error`] that serves where the errors average out.
const ROUGH: f64 = 30.0;

/// The error of a score's sums, over their peak. It moves a minimum by about 0.1%.
pub(super) fn summing_error(dimensions: usize) -> f64 {
    if dimensions == 2 { 1e-5 } else { 2e-4 }
}

struct Search<'a> {
    sample: &'a Standardised,
    method: Method,
    kernel: Kernel,
    freedom: Freedom,
    /// Undoes `auto`'s root.
    whiten: DMat3,
}

pub(super) fn select(
    sample: &Standardised,
    (method, kernel): (Method, Kernel),
    mut choice: Choice,
    mut exec: Exec,
) -> Result<Choice> {
    let (cloud, start) = (&sample.cloud, choice.root);
    if sample.is_collinear {
        return Ok(choice);
    }
    let freedom = sample.freedom(|_| true);
    let search = Search { sample, method, kernel, freedom, whiten: start.inverse() };
    let has_repeats = cloud.chains.is_empty() && choice.floor > CLEARLY_RAISED * cloud.self_pairs;
    let found = if has_repeats { None } else { Some(search.starting_at(start, exec.step(0.9))?) };
    match found.filter(|&root| search.relative_widths(root).0 > 1.25 / NARROWEST) {
        Some(root) => {
            choice.root = root;
            choice.notes.extend(search.isolated_note(start, root, &exec)?);
        }
        None => {
            let cause = if has_repeats { "repeats leave the score with" } else { "the score has" };
            let message = format!("{cause} no minimum; the bandwidth is that of \"auto\"");
            choice = widening::widen(sample, choice, &exec)?;
            let width = sample.bandwidth(choice.root)?.widths.x;
            choice.notes.push(Note::new(NoteKind::NoMinimum, width, message));
        }
    }
    Ok(choice)
}

impl Search<'_> {
    /// The least and the greatest width of a kernel, over `auto`'s.
    fn relative_widths(&self, root: DMat3) -> (f64, f64) {
        width_range(self.whiten * root)
    }

    fn allows(&self, root: DMat3) -> bool {
        self.relative_widths(root).0 >= 1.0 / NARROWEST
            && self.sample.has_room_for(root)
            && self.sample.widened(root) == root
    }

    fn precision(&self) -> f64 {
        if self.kernel == Kernel::Gaussian { 2e-3 } else { 4e-3 }
    }

    fn starting_at(&self, mut root: DMat3, mut exec: Exec) -> Result<DMat3> {
        const MOST_GRIDS: usize = 12;
        /// In latitudes. A score that is a little off still leads towards the minimum.
        const FARTHEST: f64 = 2.5;
        let Self { sample, method, kernel, .. } = *self;
        if method == Method::Lcv && likelihood::serves(&sample.cloud, kernel) {
            return self.by_likelihood(root, exec);
        }
        if method == Method::Lcv || sample.cloud.supports.iter().any(Support::is_bounded) {
            return self.by_estimates(root, exec);
        }
        for _ in 0..MOST_GRIDS {
            let Some(pairs) = PairSpectrum::near(root, sample, (method, kernel), &exec.step(0.3))?
            else {
                return self.by_estimates(root, exec);
            };
            let score = |root: DMat3| {
                exec.report(0.0)?;
                let is_allowed = pairs.distance(root) < FARTHEST && self.allows(root);
                Ok(if is_allowed { pairs.score(root) } else { f64::INFINITY })
            };
            root = search::minimise(root, &self.freedom, self.precision(), score)?.root;
            if pairs.distance(root) <= 1.0 {
                break;
            }
        }
        Ok(root)
    }

    /// With sums whose error is this multiple of a score's usual one.
    fn left_out(&self, root: DMat3, slack: f64, exec: &Exec) -> Result<LeftOut> {
        let Self { sample, kernel, .. } = *self;
        let error = slack * summing_error(sample.dimensions());
        LeftOut::new(sample.model(kernel, root)?, &sample.blocks, error, exec)
    }

    /// The search for the likelihood of a plain Gaussian estimate, on cells where those are fewer.
    fn by_likelihood(&self, start: DMat3, mut exec: Exec) -> Result<DMat3> {
        const MOST_LATTICES: usize = 8;
        /// Cells that were made for one kernel serve down to this share of its width.
        const NARROWER: f64 = 0.6;
        let (sample, model) = (self.sample, |root| self.sample.model(self.kernel, root));
        let score = |root: DMat3, cells: &Option<Arc<Cloud>>, exec: &mut Exec| {
            let exec = exec.step(0.03);
            exec.report(0.0)?;
            if !self.allows(root) {
                return Ok(f64::INFINITY);
            }
            let cloud = cells.as_ref().unwrap_or(&sample.cloud).clone();
            likelihood::score(
                &Model { cloud, ..model(root)? },
                sample.units,
                cells.is_some(),
                &exec,
            )
        };
        let growth = likelihood::least_widths(&sample.cloud) / sample.bandwidth(start)?.widths;
        let start = DMat3::from_diagonal(growth.max(DVec3::ONE)) * start;
        let mut cells = likelihood::condensed(&model(start)?, &exec.starting())?;
        let mut root = self.doubled(start, DVec3::ONE, |root| score(root, &cells, &mut exec))?;
        // Each axis has outliers of its own, and cells must follow the kernel to stay few.
        for axis in (0..sample.dimensions()).cycle().take(2 * sample.dimensions()) {
            let Some(cloud) = cells.clone() else { break };
            cells = likelihood::condensed(&Model { cloud, ..model(root)? }, &exec.starting())?
                .or(cells);
            root = self.doubled(root, DVec3::AXES[axis], |root| score(root, &cells, &mut exec))?;
        }
        for _ in 0..MOST_LATTICES {
            cells = likelihood::condensed(&model(root)?, &exec.starting())?;
            let (whiten, score) = (root.inverse(), |root| score(root, &cells, &mut exec));
            root = search::minimise(root, &self.freedom, self.precision(), score)?.root;
            if cells.is_none() || width_range(whiten * root).0 >= NARROWER {
                break;
            }
        }
        Ok(root)
    }

    /// Doubles a kernel along the `axes` that are 1 while its score falls, since the likelihood
    /// wants one that reaches from every observation to another.
    fn doubled(
        &self,
        mut root: DMat3,
        axes: DVec3,
        mut score: impl FnMut(DMat3) -> Result<f64>,
    ) -> Result<DMat3> {
        let axes = if self.sample.dimensions() == 2 { axes.with_z(0.0) } else { axes };
        let mut best = score(root)?;
        loop {
            let wider = DMat3::from_diagonal(1.0 + axes) * root;
            let there = score(wider)?;
            if (there >= best && best.is_finite()) || !self.allows(wider) {
                return Ok(root);
            }
            (root, best) = (wider, there);
        }
    }

    /// The search in which each trial is an estimate of its own.
    fn by_estimates(&self, mut root: DMat3, mut exec: Exec) -> Result<DMat3> {
        let Self { sample, method, kernel, .. } = *self;
        ensure!(
            kernel == Kernel::Gaussian || sample.cloud.points.len() <= MOST_DIRECT,
            TooLarge,
            "with the {} kernel, this \"{}\" score takes direct sums, for at most {MOST_DIRECT} \
             rows; use \"auto\" or the Gaussian",
            kernel.name(),
            method.name()
        );
        // The linear boundary kernel's slopes would ask for a far finer grid, but their errors
        // change sign from node to node, and so cancel in a score.
        let slack = if sample.cloud.supports.iter().any(Support::is_linear) { ROUGH } else { 1.0 };
        let mut score = |root: DMat3| {
            let exec = exec.step(0.03);
            exec.report(0.0)?;
            if !self.allows(root) {
                return Ok(f64::INFINITY);
            }
            self.left_out(root, slack, &exec)?.score(method, sample.units, &exec.finished())
        };
        if method == Method::Lcv {
            root = self.doubled(root, DVec3::ONE, &mut score)?;
        }
        Ok(search::minimise(root, &self.freedom, self.precision(), score)?.root)
    }

    /// Says so if the likelihood took a far wider kernel to reach a few observations.
    fn isolated_note(&self, start: DMat3, root: DMat3, exec: &Exec) -> Result<Option<Note>> {
        const FAR_WIDER: f64 = 2.0;
        if self.method != Method::Lcv || self.relative_widths(root).1 < FAR_WIDER {
            return Ok(None);
        }
        let count = self.left_out(start, ROUGH, exec)?.isolated();
        let message = format!(
            "{count} isolated observations set the bandwidth; \"auto\" and \"lscv\" resist them"
        );
        Ok((count > 0).then(|| Note::new(NoteKind::Isolated, count as f64, message)))
    }
}
