//! Estimates with their sampling errors, as each family hands them back.

/// An error to first order, for a sample of one, as its loadings on two uncorrelated variables of
/// variance 1. The delta method is then arithmetic on loadings, and no unit is ever squared.
pub(super) type Loadings = [f64; 2];

#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub value: f64,
    pub error: Loadings,
}

impl Estimate {
    /// From the error of the estimate's logarithm.
    pub fn relative(value: f64, log_error: Loadings) -> Self {
        Self { value, error: log_error.map(|loading| value * loading) }
    }

    pub fn sd(&self) -> f64 {
        libm::hypot(self.error[0], self.error[1])
    }

    pub fn correlation(&self, other: &Self) -> f64 {
        let (own_sd, other_sd) = (self.sd(), other.sd());
        let products = self.error.iter().zip(other.error).map(|(a, b)| a / own_sd * (b / other_sd));
        products.sum::<f64>().clamp(-1.0, 1.0)
    }
}

pub(super) struct Solution {
    pub estimates: Vec<Estimate>,
    /// The weighted mean of the fitted log density over the sample.
    pub mean_log_pdf: f64,
}
