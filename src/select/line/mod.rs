//! Choosing the bandwidth of one variable.

mod auto;
mod bcv;
mod boundary;
mod functional;
mod lcv;
mod lscv;
pub(crate) mod multiscale;
mod rules;
mod sj;
mod variable;

use crate::base::error::{Error, Note, NoteKind, Result, ensure};
use crate::base::exec::Exec;
use crate::base::kernel::Kernel;
use crate::base::support::Boundary;
use crate::diagnosis::Diagnosis;
use crate::estimate::line::multiscale::Blend;
use crate::estimate::line::{RungWeight, Variation};
use crate::select::Method;
use crate::select::scan::SMALLEST;
pub use crate::select::scan::Trial;
use crate::summary::line::{Measure, Summary, Wanted};

/// A bandwidth, and how it was arrived at.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Selection {
    /// The bandwidth to use.
    pub bandwidth: f64,
    /// `None` if the bandwidth was given.
    pub method: Option<Method>,
    /// The score over the range searched, by rising bandwidth. Empty for a rule or a plug-in.
    pub curve: Vec<Trial>,
    /// Every minimum of the score, by rising bandwidth.
    pub minima: Vec<Trial>,
    /// What was found in the data, and done about it.
    pub notes: Vec<Note>,
    /// How the bandwidth varies about its geometric mean, if the method chose that too.
    pub(crate) variation: Option<Variation>,
    /// The multiscale method's weights.
    pub(crate) blend: Option<Blend>,
}

impl Selection {
    /// For the multiscale method, which rungs won where: the weight of each at a row of places.
    pub fn rungs(&self) -> Vec<RungWeight> {
        self.blend.as_ref().map_or(Vec::new(), |blend| blend.rung_weights(self.bandwidth))
    }
}

/// Cells this share of the bandwidth move a selector's answer by well under 0.1%.
const WIDEST_CELL: f64 = 1.0 / 32.0;

/// The blocks of a chain only show a variance, so their cells may be this share of the bandwidth.
const WIDEST_BLOCK_CELL: f64 = 1.0 / 3.0;

/// What a selector answers.
#[derive(Debug)]
pub(crate) enum Outcome {
    Chosen(Selection),
    /// The cells are too wide to tell. It needs ones that suit a bandwidth as small as this, and
    /// at 0 every distinct value.
    FinerCells(f64),
}

/// Applies a method to a summary, of which this is the `diagnosis`.
pub(crate) fn select(
    method: Method,
    kernel: Kernel,
    sensitivity: f64,
    summary: &Summary,
    diagnosis: &Diagnosis,
    measure: &Measure,
    exec: Exec,
) -> Result<Outcome> {
    require_options(method, summary)?;
    let smooth = diagnosis.smooth(summary);
    if smooth.atoms.len() == 1 && summary.cell_width > 0.0 {
        // All in one cell: only finer ones can show whether there is any spread.
        return Ok(Outcome::FinerCells(0.0));
    }
    require_spread(smooth)?;
    ensure!(
        smooth.range() > 1e6 * SMALLEST,
        NoSpread,
        "the observations are too close together to choose a bandwidth from; change their unit"
    );
    let rule = |factor, wanted| {
        ensure!(
            summary.support.boundary != Boundary::Periodic,
            Unsupported,
            "the rule \"{}\" needs a standard deviation, which depends on where a period starts; use \"auto\"",
            method.name()
        );
        let spread = measure(summary, wanted, &exec)?;
        let scale =
            if wanted == Wanted::Robust { spread.robust() } else { spread.standard_deviation };
        let bandwidth = rules::reference(factor, scale, summary.independent_size());
        Ok::<_, Error>(Outcome::Chosen(Selection { bandwidth, ..Selection::default() }))
    };
    let outcome = match method {
        Method::Auto if sensitivity > 0.0 => {
            variable::select(smooth, diagnosis, kernel, Some(sensitivity), exec)
        }
        Method::Multiscale => multiscale::select(smooth, diagnosis, exec),
        Method::Local => variable::select(smooth, diagnosis, kernel, None, exec),
        Method::Auto => auto::select(smooth, diagnosis, kernel, exec).map(Outcome::Chosen),
        Method::Lscv | Method::M1 => {
            lscv::select(smooth, diagnosis, kernel, method, exec).map(Outcome::Chosen)
        }
        Method::Normal => rule(rules::NORMAL, Wanted::Deviation),
        Method::Scott => rule(1.0, Wanted::Deviation),
        Method::Silverman => rule(rules::SILVERMAN, Wanted::Robust),
        Method::Nrd => rule(rules::NORMAL, Wanted::Robust),
        Method::Lcv => lcv::select(smooth, diagnosis, kernel, exec),
        Method::Sj | Method::SjDpi => {
            sj::select(smooth, diagnosis, measure, kernel, method, exec).map(Outcome::Chosen)
        }
        Method::Bcv => bcv::select(smooth, diagnosis, kernel, exec),
    }?;
    let Outcome::Chosen(mut selection) = outcome else { return Ok(outcome) };
    let h = selection.bandwidth;
    // At a jump in the kernel, the error of cells falls only as their width.
    let widest = if kernel.derivatives() == 0 { WIDEST_CELL / 4.0 } else { WIDEST_CELL };
    if summary.cell_width > widest * h || summary.coarsest_cell() > WIDEST_BLOCK_CELL * h {
        return Ok(Outcome::FinerCells(h));
    }
    if method == Method::Auto && sensitivity == 0.0 {
        selection.notes.extend(scattered_note(summary, h));
    }
    if !matches!(method, Method::Normal | Method::Scott | Method::Silverman | Method::Nrd) {
        selection.notes.splice(..0, diagnosis.notes());
    }
    Ok(Outcome::Chosen(Selection { method: Some(method), ..selection }))
}

/// The bandwidth below which a score shows the cells or the ties, and not the density.
fn lowest_trial(summary: &Summary, diagnosis: &Diagnosis) -> f64 {
    const LEAST_CELLS: f64 = 4.0;
    diagnosis.least_bandwidth().max(LEAST_CELLS * summary.cell_width).max(SMALLEST)
}

/// Squared error is decided where the density is highest, so a pole or a narrow peak can leave
/// one bandwidth too small for much of the sample.
fn scattered_note(summary: &Summary, h: f64) -> Option<Note> {
    /// Gaussians further apart than two bandwidths are separate modes.
    const APART: f64 = 2.5;
    const LEAST_GAPS: usize = 50;
    const LEAST_MASS: f64 = 0.1;
    let (mut gaps, mut mass) = (0, 0.0);
    let (atoms, nexts) = (&summary.atoms, &summary.atoms[1..]);
    for (atom, next) in atoms.iter().zip(nexts) {
        if next.position - atom.position > APART * h {
            (gaps, mass) = (gaps + 1, mass + atom.mass.min(next.mass));
        }
    }
    (gaps >= LEAST_GAPS && mass >= LEAST_MASS).then(|| {
        let message = format!(
            "a narrow peak set the bandwidth, which leaves {gaps} separate bumps elsewhere; \
             let the bandwidth vary, or transform the data"
        );
        Note::new(NoteKind::Isolated, gaps as f64, message)
    })
}

/// A method's score at one bandwidth, from a summary fine enough for an estimate there.
pub(crate) fn score(
    method: Method,
    kernel: Kernel,
    summary: &Summary,
    h: f64,
    exact: bool,
    exec: &Exec,
) -> Result<f64> {
    ensure!(
        matches!(method, Method::Lscv | Method::M1 | Method::Lcv | Method::Bcv),
        Unsupported,
        "the method \"{}\" has no cross-validation score; use \"lscv\", \"m1\", \"lcv\" or \"bcv\"",
        method.name()
    );
    require_options(method, summary)?;
    require_pairs(summary)?;
    match method {
        Method::Lcv => lcv::score_at(summary, kernel, h, exact, exec),
        Method::Bcv => bcv::score_at(summary, kernel, h, exec),
        _ => lscv::score_at(summary, kernel, method, h, exact, exec),
    }
}

/// The plug-ins would take a jump at a bound, or a chain's dependence, for curvature.
fn require_options(method: Method, summary: &Summary) -> Result<()> {
    let is_plug_in = matches!(method, Method::Sj | Method::SjDpi | Method::Bcv);
    for (option, is_given) in
        [("bounds", summary.support.is_bounded()), ("chains", summary.blocks.is_some())]
    {
        ensure!(
            !(is_plug_in && is_given),
            Unsupported,
            "the method \"{}\" cannot allow for {option}; use \"auto\", \"lscv\" or \"lcv\"",
            method.name()
        );
    }
    Ok(())
}

/// Less weight than this on the pairs that a score compares is rounding.
const LEAST_PAIRS: f64 = 1e-9;

/// Fails if one observation has all of the weight.
pub(crate) fn require_two_observations(self_pairs: f64) -> Result<()> {
    ensure!(
        self_pairs < 1.0 - LEAST_PAIRS,
        NoSpread,
        "a single observation has all of the weight, so there is no spread to choose a bandwidth \
         from; give the bandwidth"
    );
    Ok(())
}

/// Fails if one block of a chain has all of the weight.
pub(crate) fn require_two_blocks(cross_pairs: f64) -> Result<()> {
    ensure!(
        cross_pairs > LEAST_PAIRS,
        NoSpread,
        "all of the weight is on one short stretch of a chain, or on one cluster; give \
         the bandwidth"
    );
    Ok(())
}

fn require_pairs(summary: &Summary) -> Result<()> {
    if let Some(blocks) = &summary.blocks {
        require_two_blocks(blocks.cross_pairs())?;
    }
    require_two_observations(summary.self_pairs)
}

fn require_spread(summary: &Summary) -> Result<()> {
    require_pairs(summary)?;
    ensure!(
        summary.atoms.len() > 1,
        NoSpread,
        "all observations are equal, so there is no spread to choose a bandwidth from; \
         give the bandwidth"
    );
    Ok(())
}
