//! Rules that refer to a normal distribution (Silverman 1986, section 3.4.2).

/// (4/3)^(1/5), as it is always rounded: the best factor for normal data.
pub(super) const NORMAL: f64 = 1.06;

/// Silverman's compromise between normal, skewed and bimodal data.
pub(super) const SILVERMAN: f64 = 0.9;

/// Terrell's bound: no density of this standard deviation wants a larger bandwidth.
pub(super) const OVERSMOOTHED: f64 = 1.144;

/// factor × scale × n^(−1/5).
pub(super) fn reference(factor: f64, scale: f64, n: f64) -> f64 {
    factor * scale * n.powf(-0.2)
}
