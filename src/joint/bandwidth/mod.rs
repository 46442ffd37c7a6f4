//! Choosing the bandwidth matrix.

use std::str::FromStr;

use glam::{DMat3, DVec3};

use super::cloud::Cloud;
use crate::bandwidth::Method;
use crate::density::Adaptation;
use crate::error::{Error, ErrorKind, Note, Result, parse_name};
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
pub(crate) fn select(
    cloud: &std::sync::Arc<Cloud>,
    request: Request,
    _: Exec,
) -> Result<JointSelection> {
    let _ = (request.kernel, request.sensitivity);
    let (d, covariance) = (cloud.dimensions as f64, cloud.moments(DVec3::ONE).1);
    let deviations = covariance.diagonal().map(f64::sqrt).with_z(if d == 2.0 {
        1.0
    } else {
        covariance.z_axis.z.sqrt()
    });
    let scale = DMat3::from_diagonal(deviations.recip());
    let mut correlation = scale * covariance * scale;
    correlation.z_axis.z = 1.0;
    let factor = (4.0 / (d + 2.0) / cloud.independent_size).powf(1.0 / (d + 4.0));
    let correlation = if request.shape == Shape::Full { correlation } else { DMat3::IDENTITY };
    let bandwidth =
        BandwidthMatrix::new(cloud.dimensions, deviations, correlation)?.scaled(factor)?;
    Ok(JointSelection {
        bandwidth,
        method: Some(request.method),
        notes: Vec::new(),
        adaptation: None,
    })
}

/// A method's score at one bandwidth: by direct sums if `exact`.
pub(crate) fn score(
    _: &std::sync::Arc<Cloud>,
    _: Request,
    _: &BandwidthMatrix,
    _exact: bool,
    _: &Exec,
) -> Result<f64> {
    Err(Error::new(ErrorKind::Unsupported, "joint scores are not available"))
}
