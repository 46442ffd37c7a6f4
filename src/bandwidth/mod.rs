//! Choosing the bandwidth.

mod auto;
mod bcv;
mod boundary;
mod functional;
mod lcv;
mod lscv;
mod rules;
mod search;
mod sj;
mod tied;
mod variable;

use std::str::FromStr;

pub(crate) use auto::noise::{CLEARLY_RAISED, Noise};
use serde::{Deserialize, Serialize};
pub(crate) use variable::ladder::{Ladder, PILOT};

use crate::density::Variation;
use crate::error::{Error, Note, NoteKind, Result, ensure, parse_name};
use crate::exec::Exec;
use crate::grid::clusters;
use crate::kernel::Kernel;
use crate::matrix::BandwidthMatrix;
use crate::summary::{Measure, Spread, Summary};
use crate::support::Boundary;

/// A way to choose the bandwidth from the data.
// Stored fits hold the position of a variant, so new ones go last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// Cross-validation without the frequencies that hold only noise (after Chiu). It allows for
    /// rounding, heaping, repeats and point masses.
    #[default]
    Auto,
    /// Least-squares cross-validation.
    Lscv,
    /// Silverman's M₁: least-squares cross-validation with n² in place of n(n − 1). R's `ucv`.
    M1,
    /// 1.06 s n^(−1/5), the best for normal data.
    Normal,
    /// s n^(−1/5).
    Scott,
    /// 0.9 min(s, IQR/1.34) n^(−1/5). R's `nrd0`.
    Silverman,
    /// 1.06 min(s, IQR/1.34) n^(−1/5). R's `nrd`.
    Nrd,
    /// Likelihood cross-validation. Its score is minus the mean log leave-one-out density.
    Lcv,
    /// Sheather and Jones's plug-in, by solving the equation. R's `SJ` and `SJ-ste`.
    Sj,
    /// Sheather and Jones's direct plug-in. R's `SJ-dpi`.
    SjDpi,
    /// Biased cross-validation.
    Bcv,
    /// The local estimator: at each point, the bandwidth that is best there.
    Local,
}

impl Method {
    /// Every method.
    pub const ALL: [Self; 12] = [
        Self::Auto,
        Self::Lscv,
        Self::M1,
        Self::Normal,
        Self::Scott,
        Self::Silverman,
        Self::Nrd,
        Self::Lcv,
        Self::Sj,
        Self::SjDpi,
        Self::Bcv,
        Self::Local,
    ];

    /// The name that [`FromStr`] reads. It also reads R's spellings.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Lscv => "lscv",
            Self::M1 => "m1",
            Self::Normal => "normal",
            Self::Scott => "scott",
            Self::Silverman => "silverman",
            Self::Nrd => "nrd",
            Self::Lcv => "lcv",
            Self::Sj => "sj",
            Self::SjDpi => "sj-dpi",
            Self::Bcv => "bcv",
            Self::Local => "local",
        }
    }

    /// Whether the score leaves out blocks of a chain, which then need the summary's own cells.
    pub(crate) fn leaves_out_blocks(self) -> bool {
        matches!(self, Self::Lscv | Self::M1 | Self::Lcv)
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const SPELLINGS: [(&str, Method); 3] =
            [("nrd0", Method::Silverman), ("ucv", Method::M1), ("sj-ste", Method::Sj)];
        match SPELLINGS.iter().find(|(spelling, _)| spelling.eq_ignore_ascii_case(text)) {
            Some(&(_, method)) => Ok(method),
            None => parse_name("bandwidth method", text, &Self::ALL, Self::name),
        }
    }
}

/// A bandwidth, or the way to choose one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bandwidth {
    /// The kernel's standard deviation, along every axis.
    Fixed(f64),
    /// In two or three dimensions, one for each axis or a whole matrix.
    Matrix(BandwidthMatrix),
    /// Chosen from the data.
    Select(Method),
}

impl From<f64> for Bandwidth {
    fn from(bandwidth: f64) -> Self {
        Self::Fixed(bandwidth)
    }
}

impl From<BandwidthMatrix> for Bandwidth {
    fn from(matrix: BandwidthMatrix) -> Self {
        Self::Matrix(matrix)
    }
}

impl From<Method> for Bandwidth {
    fn from(method: Method) -> Self {
        Self::Select(method)
    }
}

/// A bandwidth and its score. Lower is better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trial {
    /// The bandwidth tried.
    pub bandwidth: f64,
    /// The method's criterion there.
    pub score: f64,
}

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
}

/// Cells this share of the bandwidth move a selector's answer by well under 0.1%.
pub(crate) const WIDEST_CELL: f64 = 1.0 / 32.0;

/// Applies a method to a summary.
///
/// The answer stands only if the summary's cells are within [`WIDEST_CELL`] of it.
pub(crate) fn select(
    method: Method,
    kernel: Kernel,
    sensitivity: f64,
    summary: &Summary,
    measure: &Measure,
    exec: Exec,
) -> Result<Selection> {
    require_options(method, summary)?;
    let denoised = summary.denoised();
    if denoised.atoms.len() == 1 && summary.cell_width > 0.0 {
        // All in one cell: only finer ones can show whether there is any spread.
        return Ok(Selection::default());
    }
    require_spread(&denoised)?;
    let rule = |factor, scale: fn(&Spread) -> f64| {
        ensure!(
            summary.support.boundary != Boundary::Periodic,
            Unsupported,
            "the rule \"{}\" needs a standard deviation, which depends on where a period starts; use \"auto\"",
            method.name()
        );
        let spread = measure(summary, &exec)?;
        let bandwidth = rules::reference(factor, scale(&spread), summary.independent_size());
        Ok::<_, Error>(Selection { bandwidth, ..Selection::default() })
    };
    let mut selection = match method {
        Method::Auto if sensitivity > 0.0 => {
            variable::select(&denoised, kernel, Some(sensitivity), exec)
        }
        Method::Local => variable::select(&denoised, kernel, None, exec),
        Method::Auto => auto::select(&denoised, kernel, exec),
        Method::Lscv | Method::M1 => lscv::select(&denoised, kernel, method, exec),
        Method::Normal => rule(rules::NORMAL, |spread| spread.standard_deviation),
        Method::Scott => rule(1.0, |spread| spread.standard_deviation),
        Method::Silverman => rule(rules::SILVERMAN, Spread::robust),
        Method::Nrd => rule(rules::NORMAL, Spread::robust),
        Method::Lcv => {
            tied::select(&denoised, exec, |sample, exec| lcv::select(sample, kernel, exec))
        }
        Method::Sj | Method::SjDpi => tied::select(&denoised, exec, |sample, exec| {
            sj::select(sample, measure, kernel, method, exec)
        }),
        Method::Bcv => {
            tied::select(&denoised, exec, |sample, exec| bcv::select(sample, kernel, exec))
        }
    }?;
    if method == Method::Auto && sensitivity == 0.0 {
        selection.notes.extend(scattered_note(&denoised, selection.bandwidth));
    }
    Ok(Selection { method: Some(method), ..selection })
}

/// Squared error is decided where the density is highest, so a pole or a narrow peak can leave
/// one bandwidth too small for much of the sample.
fn scattered_note(summary: &Summary, h: f64) -> Option<Note> {
    /// Gaussians further apart than two bandwidths are separate modes.
    const APART: f64 = 2.5;
    const LEAST_GAPS: usize = 50;
    const LEAST_MASS: f64 = 0.1;
    let (mut gaps, mut mass, mut before) = (0, 0.0, None::<f64>);
    for cluster in clusters(&summary.atoms, APART * h) {
        if let Some(before) = before.replace(cluster[cluster.len() - 1].mass) {
            (gaps, mass) = (gaps + 1, mass + before.min(cluster[0].mass));
        }
    }
    (gaps >= LEAST_GAPS && mass >= LEAST_MASS).then(|| {
        let message = format!(
            "a narrow peak set the bandwidth, which leaves {gaps} separate bumps elsewhere; \
             use the adaptive estimator, or transform the data"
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
        "all of the weight is on one short stretch of a chain; give the bandwidth"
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
