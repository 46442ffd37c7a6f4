//! Choosing the bandwidth matrix.
//!
//! Matrices are held as triangular roots L, with H = L Lᵀ, in the units of a [`Survey`].

// Each group imports only from the groups above it.
mod column;
mod gaps;
mod rules;
mod search;
mod waves;

mod survey;

mod torus;

mod auto;

use std::str::FromStr;
use std::sync::Arc;

use survey::Survey;

use super::cloud::Cloud;
use crate::bandwidth::Method;
use crate::density::Adaptation;
use crate::error::{Error, ErrorKind, Note, Result, ensure, parse_name};
use crate::exec::Exec;
use crate::kernel::Kernel;
use crate::matrix::BandwidthMatrix;

/// Which matrices a selector chooses among.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Any, so that the kernel can lie along the data. It is for the Gaussian only.
    Full,
    /// One bandwidth for each axis: the product kernel.
    Diagonal,
}

impl Shape {
    /// Every shape.
    pub const ALL: [Self; 2] = [Self::Full, Self::Diagonal];

    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Diagonal => "diagonal",
        }
    }
}

impl FromStr for Shape {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse_name("shape", text, &Self::ALL, Self::name)
    }
}

/// A bandwidth matrix, and how it was arrived at.
#[derive(Clone, Debug, PartialEq)]
pub struct JointSelection {
    /// The matrix to use.
    pub bandwidth: BandwidthMatrix,
    /// `None` if the bandwidth was given.
    pub method: Option<Method>,
    /// What was found in the data, and done about it.
    pub notes: Vec<Note>,
    /// How the bandwidth varies about its geometric mean, if the method chose that too.
    pub(crate) adaptation: Option<Adaptation>,
}

/// What a selector is to choose for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub method: Method,
    pub kernel: Kernel,
    /// Diagonal, unless the kernel is the Gaussian.
    pub shape: Shape,
    /// The adaptive estimator's α, or 0.
    pub sensitivity: f64,
}

/// Applies a method to a cloud.
pub(crate) fn select(cloud: &Arc<Cloud>, request: Request, exec: Exec) -> Result<JointSelection> {
    let Request { method, kernel, shape, .. } = request;
    require_pairs(cloud)?;
    let (bandwidth, notes) = match method {
        Method::Normal | Method::Scott => (rules::select(cloud, method, shape)?, Vec::new()),
        Method::Auto => {
            let survey = Survey::new(cloud, shape)?;
            let choice = auto::select(&survey, kernel, exec)?;
            (survey.bandwidth(choice.root)?, choice.notes)
        }
        _ => {
            let message = format!(
                "the method \"{}\" is for one dimension; use \"auto\", \"lscv\", \"lcv\", \"normal\" \
                 or \"scott\"",
                method.name()
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
    };
    Ok(JointSelection { bandwidth, method: Some(method), notes, adaptation: None })
}

/// A method's score at one bandwidth: by direct sums if `exact`.
pub(crate) fn score(
    _: &Arc<Cloud>,
    request: Request,
    _: &BandwidthMatrix,
    _exact: bool,
    _: &Exec,
) -> Result<f64> {
    let _ = request.sensitivity;
    Err(Error::new(ErrorKind::Unsupported, "joint scores are not available"))
}

/// The stretches of a cloud's chains that are nearly independent of each other.
fn blocks(cloud: &Cloud) -> Vec<std::ops::Range<usize>> {
    if cloud.chains.is_empty() { Vec::new() } else { crate::sample::blocks_of(&cloud.chains) }
}

fn require_pairs(cloud: &Cloud) -> Result<()> {
    ensure!(
        cloud.self_pairs < 1.0 - 1e-9,
        NoSpread,
        "a single observation has all of the weight, so there is no spread to choose a bandwidth \
         from; give the bandwidth"
    );
    Ok(())
}
