//! Kernels without branches or library calls, so that a loop over them vectorises.

use std::f64::consts::{LN_2, LOG2_E};

use crate::kernel::{GAUSSIAN_PEAK, Kernel, Profile};

pub(super) const LANES: usize = 8;

/// Atoms in order, each with its own bandwidth. Spare lanes have no mass.
#[derive(Clone, Debug)]
pub(super) struct Chunk {
    pub positions: [f64; LANES],
    pub masses: [f64; LANES],
    /// One over each bandwidth.
    pub rates: [f64; LANES],
}

/// Σ mass × K(u)/h, Σ mass × u K(u)/h and Σ mass × K(u), with each bandwidth h divided by `shrink`.
#[inline(always)]
pub(super) fn sums(chunks: &[Chunk], kernel: Kernel, x: f64, shrink: f64) -> [f64; 3] {
    let scale = 1.0 / kernel.half_width();
    let compact = |t: f64, value: f64| if t < 1.0 && value > 0.0 { value * scale } else { 0.0 };
    match kernel.profile() {
        None => sums_of(
            chunks,
            (x, shrink),
            #[inline(always)]
            |u| GAUSSIAN_PEAK * exp(-0.5 * u * u),
        ),
        Some(Profile::Polynomial(terms)) => sums_of(
            chunks,
            (x, shrink),
            #[inline(always)]
            |u| compact(u.abs() * scale, polynomial(&terms, u.abs() * scale)),
        ),
        Some(Profile::Wave { level, amplitude, frequency }) => sums_of(
            chunks,
            (x, shrink),
            #[inline(always)]
            |u| compact(u.abs() * scale, level + amplitude * cos(frequency * scale * u)),
        ),
    }
}

#[inline(always)]
fn sums_of(chunks: &[Chunk], (x, shrink): (f64, f64), kernel: impl Fn(f64) -> f64) -> [f64; 3] {
    /// Past every kernel's reach, and short of where `exp` would underflow.
    const FAR: f64 = 37.0;
    let (mut plain, mut moment, mut mass) = ([0.0; LANES], [0.0; LANES], [0.0; LANES]);
    for chunk in chunks {
        for lane in 0..LANES {
            let rate = chunk.rates[lane] * shrink;
            let u = (x - chunk.positions[lane]) * rate;
            let (u, weight) = if u.abs() < FAR { (u, chunk.masses[lane]) } else { (0.0, 0.0) };
            let term = weight * kernel(u);
            plain[lane] += term * rate;
            moment[lane] += term * rate * u;
            mass[lane] += term;
        }
    }
    [plain.iter().sum(), moment.iter().sum(), mass.iter().sum()]
}

/// Horner's rule in t⁴, whose four chains do not wait for each other.
#[inline(always)]
fn polynomial<const N: usize>(terms: &[f64; N], t: f64) -> f64 {
    let (square, mut chains) = (t * t, [0.0; 4]);
    for power in (0..N).rev() {
        let chain = &mut chains[power % 4];
        *chain =
            if power + 4 < N { *chain * (square * square) + terms[power] } else { terms[power] };
    }
    (chains[0] + t * chains[1]) + square * (chains[2] + t * chains[3])
}

/// 1/0!, 1/`stride`!, 1/(2 `stride`)!, ….
const fn inverse_factorials<const N: usize>(stride: usize) -> [f64; N] {
    let (mut terms, mut factorial, mut k) = ([1.0; N], 1.0, 1);
    while k <= (N - 1) * stride {
        factorial *= k as f64;
        if k % stride == 0 {
            terms[k / stride] = 1.0 / factorial;
        }
        k += 1;
    }
    terms
}

/// eˣ for x in [−700, 0], as a power of two times a Taylor series.
#[inline(always)]
fn exp(x: f64) -> f64 {
    /// Adding this rounds to a whole number, and leaves it in the low bits as a biased exponent.
    const ROUNDER: f64 = (3_u64 << 51) as f64 + 1023.0;
    let rounded = x * LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * LN_2;
    polynomial(&const { inverse_factorials::<12>(1) }, rest)
        * f64::from_bits(rounded.to_bits() << 52)
}

/// cos x for |x| ≤ π.
#[inline(always)]
fn cos(x: f64) -> f64 {
    polynomial(&const { inverse_factorials::<15>(2) }, -x * x)
}
