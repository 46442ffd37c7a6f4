//! Differences of special functions, in forms that do not cancel.
//!
//! A gamma fit to 1e9 + noise has a shape near 1e18. There, ln Γ, ψ and ln x each round away
//! more than the whole of the difference that the likelihood depends on.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, SQRT_2, TAU};

use ::special::Gamma;

/// The logarithm of a ratio ρ, and how far it lies under its tangent at 1.
#[derive(Clone, Copy)]
pub(super) struct LogRatio {
    /// ln ρ.
    pub log: f64,
    /// ρ − 1 − ln ρ.
    pub gap: f64,
}

impl LogRatio {
    /// For ρ = `x`/`base`, both positive and finite. `difference` is `x` − `base`, which the
    /// caller may know to more digits than it knows either.
    ///
    /// It has no call and no branch, so that a loop over it vectorises.
    #[inline(always)]
    pub fn new(x: f64, base: f64, difference: f64) -> Self {
        /// 2 atanh s = 2s + s³ × this polynomial in s², to rounding for |s| ≤ 3 − 2√2.
        const ATANH: [f64; 10] = {
            let (mut terms, mut k) = ([0.0; 10], 0);
            while k < terms.len() {
                terms[k] = 2.0 / (2 * k + 3) as f64;
                k += 1;
            }
            terms
        };
        let ((top, top_exponent), (bottom, bottom_exponent)) = (split(x), split(base));
        let (top, carry) = if top > SQRT_2 * bottom { (0.5 * top, 1.0) } else { (top, 0.0) };
        let (top, carry) =
            if top < FRAC_1_SQRT_2 * bottom { (2.0 * top, -1.0) } else { (top, carry) };
        let octaves = top_exponent - bottom_exponent + carry;

        let excess = difference / base;
        let s = if octaves == 0.0 { excess * bottom } else { top - bottom } / (top + bottom);
        let tail = s * s * s * polynomial(&ATANH, s * s);
        let log = octaves * LN_2 + (2.0 * s + tail);
        Self { log, gap: if octaves == 0.0 { excess * s - tail } else { excess - log } }
    }

    /// Where both numbers are exact.
    #[inline(always)]
    pub fn of(x: f64, base: f64) -> Self {
        Self::new(x, base, x - base)
    }
}

/// A positive number's significand, in [1, 2), and its binary exponent plus a constant.
#[inline(always)]
fn split(x: f64) -> (f64, f64) {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    /// 2⁵². It makes a subnormal number normal, and its last bits count in ones.
    const LIFT: f64 = (1_u64 << FRACTION_BITS) as f64;
    let (x, lifted) = if x < f64::MIN_POSITIVE { (x * LIFT, FRACTION_BITS) } else { (x, 0) };
    let fraction = x.to_bits() & ((1 << FRACTION_BITS) - 1);
    let exponent = f64::from_bits(LIFT.to_bits() | x.to_bits() >> FRACTION_BITS);
    (f64::from_bits(1.0_f64.to_bits() | fraction), exponent - f64::from(lifted))
}

/// Horner's rule on pairs of coefficients, which halves the chain of dependent steps.
#[inline(always)]
fn polynomial<const N: usize>(coefficients: &[f64; N], x: f64) -> f64 {
    const { assert!(N.is_multiple_of(2)) };
    let pair = |k: usize| coefficients[2 * k] + coefficients[2 * k + 1] * x;
    let mut sum = pair(N / 2 - 1);
    for k in (0..N / 2 - 1).rev() {
        sum = sum * (x * x) + pair(k);
    }
    sum
}

/// From here on, Stirling's series is exact to rounding. Below, at most two digits cancel.
const LARGE_SHAPE: f64 = 16.0;

/// Σ B₂ₖ a²⁻²ᵏ/`divisor`(2k), over the Bernoulli numbers B₂ to B₁₂.
fn stirling_series(a: f64, divisor: impl Fn(f64) -> f64) -> f64 {
    const BERNOULLI: [f64; 6] =
        [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0, -691.0 / 2730.0];
    let terms: [f64; 6] = std::array::from_fn(|k| BERNOULLI[k] / divisor((2 * k + 2) as f64));
    polynomial(&terms, 1.0 / (a * a))
}

/// H(a) = a ln a − a − ln Γ(a): the log density at 1 of the gamma with shape a and mean 1.
pub(super) fn shape_height(a: f64) -> f64 {
    if a < LARGE_SHAPE {
        a * libm::log(a) - a - libm::lgamma(a)
    } else {
        0.5 * libm::log(a / TAU) - stirling_series(a, |order| order * (order - 1.0)) / a
    }
}

/// aH′(a) = a(ln a − ψ(a)), which falls from 1 to ½.
pub(super) fn shape_slope(a: f64) -> f64 {
    if a < LARGE_SHAPE {
        a * (libm::log(a) - a.digamma())
    } else {
        0.5 + stirling_series(a, |order| order) / a
    }
}

/// −a²H″(a) = a²ψ′(a) − a, which falls from 1 to ½: the information on ln a.
pub(super) fn shape_information(a: f64) -> f64 {
    if a < LARGE_SHAPE {
        a * (a * a.trigamma() - 1.0)
    } else {
        0.5 + stirling_series(a, |_| 1.0) / a
    }
}
