//! Likelihood cross-validation (Habbema, Hermans and van den Broek 1974; Duin 1976).

use super::leave_out::Likelihood;
use super::tied::Allowance;
use super::{Selection, Trial, WIDEST_CELL, auto, leave_out, rules, search};
use crate::error::{Brief, Note, NoteKind, Result, ensure};
use crate::exec::Exec;
use crate::grid::{Atom, power_of_two_below};
use crate::kernel::Kernel;
use crate::summary::{Spread, Summary};

/// The scan starts this far above the oversmoothed bandwidth, or above the lowest that can be
/// best. It ends this far below the best so far, if the score is rising there.
const MARGIN: f64 = 4.0;

/// From this many atoms on, a compact kernel's score is smooth and worth speeding up.
const MANY_ATOMS: usize = 2048;

/// The score at one bandwidth.
pub(super) fn score_at(
    summary: &Summary,
    kernel: Kernel,
    h: f64,
    exact: bool,
    exec: &Exec,
) -> Result<f64> {
    let tol = if exact { 0.0 } else { leave_out::TOL };
    Likelihood { atoms: &summary.atoms, kernel, tol, jitter: 0.0 }.score(h, |_| true, exec)
}

pub(super) fn select(allowance: &Allowance, kernel: Kernel, mut exec: Exec) -> Result<Selection> {
    let mut search = Search::new(allowance, kernel, exec.step(0.9));
    let (curve, minima) = search.scan()?;
    ensure!(
        curve.iter().any(|trial| trial.score.is_finite()),
        BadBandwidth,
        "the likelihood is 0 at every bandwidth, since an observation is out of reach of all \
         others; remove it, or use \"auto\""
    );

    let deepest = minima.iter().min_by(|a, b| a.score.total_cmp(&b.score));
    if allowance.step == 0.0 && deepest.is_none_or(|deepest| curve[0].score < deepest.score) {
        // Only the cells can have cut the scan short, and this answer asks for finer ones.
        return Ok(Selection { bandwidth: curve[0].bandwidth, curve, ..Selection::default() });
    }
    let mut notes = allowance.notes.clone();
    // Copies of an observation predict it perfectly, so with repeats any minimum is too small.
    let Some(&Trial { bandwidth, .. }) = deepest.filter(|_| !allowance.has_repeats()) else {
        let Selection { bandwidth, .. } = auto::select(&allowance.summary, kernel, exec)?;
        let message = format!(
            "ties leave the score with no usable minimum; the bandwidth {} is that of \"auto\"",
            Brief(bandwidth)
        );
        notes.push(Note::new(NoteKind::NoMinimum, bandwidth, message));
        return Ok(Selection { bandwidth, method: None, curve, minima, notes });
    };
    notes.extend(search::several_minima(&minima, "the deepest"));
    notes.extend(search.isolation_note(bandwidth)?);
    Ok(Selection { bandwidth, method: None, curve, minima, notes })
}

struct Search<'a> {
    summary: &'a Summary,
    /// The summary's atoms, thinned to cells of `width`.
    atoms: Vec<Atom>,
    width: f64,
    kernel: Kernel,
    lowest: f64,
    highest: f64,
    /// Whether the score is infinite just below `lowest`, so that it may be least there.
    ends_at_wall: bool,
    exec: Exec<'a>,
}

impl<'a> Search<'a> {
    fn new(allowance: &'a Allowance, kernel: Kernel, exec: Exec<'a>) -> Self {
        let summary = &*allowance.summary;
        let (bound, floor) = (lower_bound(summary, kernel), allowance.lowest_trial());
        let is_compact = kernel != Kernel::Gaussian;
        // The Gaussian's curve goes on past its bound, to show a minimum that lies on it.
        let lowest = floor.max(if is_compact { bound } else { bound / 2.0 });
        let (deviation, n) = (Spread::of(summary).standard_deviation, summary.effective_size());
        let highest =
            MARGIN * rules::reference(rules::OVERSMOOTHED, deviation, n).max(bound).max(floor);
        let ends_at_wall = is_compact && bound >= floor;
        // Corners feel every change of cells, so a compact kernel keeps to one fine set.
        let is_large = summary.atoms.len() > MANY_ATOMS;
        let width = if is_compact && is_large { power_of_two_below(bound / 128.0) } else { 0.0 };
        let atoms = thinned(&summary.atoms, width);
        Self { summary, atoms, width, kernel, lowest, highest, ends_at_wall, exec }
    }

    /// Thins the atoms as far as Gaussian trials near `h` allow.
    fn focus(&mut self, h: f64) {
        let width = power_of_two_below(WIDEST_CELL * h);
        let width = if width > self.summary.cell_width { width } else { 0.0 };
        if self.kernel == Kernel::Gaussian && width != self.width {
            (self.atoms, self.width) = (thinned(&self.summary.atoms, width), width);
        }
    }

    fn score(&mut self, h: f64, is_scored: impl Fn(usize) -> bool) -> Result<f64> {
        let Self { kernel, width, .. } = *self;
        let jitter =
            if kernel == Kernel::Gaussian { 0.0 } else { width.max(self.summary.cell_width) };
        let likelihood = Likelihood { atoms: &self.atoms, kernel, tol: leave_out::TOL, jitter };
        likelihood.score(h, is_scored, &self.exec.step(0.05))
    }

    fn trial(&mut self, bandwidth: f64) -> Result<Trial> {
        self.focus(bandwidth);
        Ok(Trial { bandwidth, score: self.score(bandwidth, |_| true)? })
    }

    /// The curve and its minima.
    fn scan(&mut self) -> Result<(Vec<Trial>, Vec<Trial>)> {
        // In a small sample a compact kernel's score is ragged, and needs the closer look.
        let is_ragged = self.kernel != Kernel::Gaussian && self.atoms.len() <= MANY_ATOMS;
        let step = 2_f64.powf(if is_ragged { 0.1 } else { 0.25 });
        let mut curve: Vec<Trial> = Vec::new();
        let mut best = Trial { bandwidth: self.highest, score: f64::INFINITY };
        for bandwidth in search::descent(self.highest, self.lowest, step) {
            let trial = self.trial(bandwidth)?;
            let is_rising = curve.last().is_some_and(|last| trial.score > last.score);
            best = if trial.score < best.score { trial } else { best };
            curve.push(trial);
            if is_rising && bandwidth < best.bandwidth / MARGIN {
                break;
            }
        }
        curve.reverse();
        // Far above the range of the data the score is log h, so this ends.
        while let Some(&top) = curve.last().filter(|top| top.score <= best.score.min(f64::MAX)) {
            best = top;
            curve.push(self.trial(top.bandwidth * step)?);
        }

        let (lowest, ends_at_wall) = (self.lowest, self.ends_at_wall);
        let wall = Trial { bandwidth: lowest / step, score: f64::INFINITY };
        let walled = (ends_at_wall && curve[0].bandwidth == lowest).then_some(wall);
        let walled: Vec<Trial> = walled.into_iter().chain(curve.iter().copied()).collect();
        let refine = |index: usize| {
            // Folding the search back at the wall leaves no flat stretch to mislead it.
            let folded = |h: f64| if h < lowest { lowest * (lowest / h) } else { h };
            self.focus(walled[index].bandwidth);
            let best =
                search::try_refine(walled[index], step, |h| self.score(folded(h), |_| true))?;
            Ok(Trial { bandwidth: folded(best.bandwidth), ..best })
        };
        let minima = search::dips(&walled).map(refine).collect::<Result<_>>()?;
        Ok((curve, minima))
    }

    /// Says so if, but for a few isolated observations, half of the bandwidth would score better.
    fn isolation_note(&mut self, h: f64) -> Result<Option<Note>> {
        /// In bandwidths. Nearer neighbours are in every kernel's reach at half of the bandwidth.
        const ISOLATED: f64 = 0.85;
        /// The most of the sample that counts as a few.
        const FEW: f64 = 0.1;
        self.focus(h);
        let distances = leave_out::isolation(&self.atoms);
        let has_company = |index: usize| distances[index] <= ISOLATED * h;
        let isolated: Vec<usize> = (0..distances.len()).filter(|&i| !has_company(i)).collect();
        let mass: f64 = isolated.iter().map(|&index| self.atoms[index].mass).sum();
        if isolated.is_empty()
            || mass > FEW * (1.0 + 1e-9)
            || self.score(h / 2.0, has_company)? >= self.score(h, has_company)?
        {
            return Ok(None);
        }
        let message = format!(
            "isolated observations ({}) set the bandwidth, and the rest want a much smaller one; \
             \"auto\" is not swayed by them",
            isolated.len()
        );
        Ok(Some(Note::new(NoteKind::Isolated, isolated.len() as f64, message)))
    }
}

/// No bandwidth below this can be the best.
///
/// A compact kernel must reach from each observation to another. For the Gaussian, h² at a minimum
/// is a mean of squared distances between observations, each at least that to the nearest.
fn lower_bound(summary: &Summary, kernel: Kernel) -> f64 {
    /// Keeps the kernel's value at the farthest neighbour clear of rounding.
    const CLEARANCE: f64 = 1.0 + 1e-4;
    let distances = leave_out::isolation(&summary.atoms);
    let farthest = distances.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
    if kernel != Kernel::Gaussian {
        return CLEARANCE * farthest / kernel.half_width();
    }
    let square = |(atom, distance): (&Atom, f64)| atom.mass * (distance / farthest).powi(2);
    farthest * summary.atoms.iter().zip(distances).map(square).sum::<f64>().sqrt()
}

/// Joins the atoms in each cell of this width.
///
/// Atoms beside a gap stay as they are, since distances across gaps decide the score.
fn thinned(atoms: &[Atom], width: f64) -> Vec<Atom> {
    let mut thinned = Vec::with_capacity(atoms.len());
    for run in atoms.chunk_by(|a, b| b.position - a.position < width) {
        let [first, inner @ .., last] = run else {
            thinned.push(run[0]);
            continue;
        };
        let cell = |atom: &Atom| ((atom.position - first.position) / width) as u64;
        thinned.push(*first);
        thinned.extend(inner.chunk_by(|a, b| cell(a) == cell(b)).map(|cell| {
            let mut merged = cell[0];
            cell[1..].iter().for_each(|atom| merged.absorb(atom));
            merged
        }));
        thinned.push(*last);
    }
    thinned
}
