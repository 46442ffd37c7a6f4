//! Cubic B-spline weights, which carry atoms to the coarse grid of an FFT and values back.
//!
//! Their blur is known, so it is divided out in the spectrum. What is left falls as the fourth
//! power of the grid's step, where linear weights would leave the second.

use rustfft::num_complex::Complex64;

/// The first of the four nodes around `position`, and their weights. Nodes are 0, 1, 2, …, and
/// `position` is above 1.
#[inline(always)]
pub(crate) fn stencil(position: f64) -> (usize, [f64; 4]) {
    const SIXTH: f64 = 1.0 / 6.0;
    let (first, t) = locate(position);
    let s = 1.0 - t;
    let (t3, s3) = (t * t * t * SIXTH, s * s * s * SIXTH);
    (first, [s3, 4.0 * SIXTH - t * t + 3.0 * t3, 4.0 * SIXTH - s * s + 3.0 * s3, t3])
}

/// The derivatives of the [`stencil`]'s weights.
#[inline(always)]
pub(crate) fn stencil_slopes(position: f64) -> (usize, [f64; 4]) {
    let (first, t) = locate(position);
    let s = 1.0 - t;
    (first, [-0.5 * s * s, t * (1.5 * t - 2.0), s * (2.0 - 1.5 * s), 0.5 * t * t])
}

/// The first node of a stencil, and how far `position` is past the second.
#[inline(always)]
fn locate(position: f64) -> (usize, f64) {
    // Adding 2⁵² rounds to a whole number, and leaves it in the low bits: quicker than a cast.
    // At a whole `position` either neighbour may come out, and both give the same weights.
    const WHOLE: f64 = (1_u64 << 52) as f64;
    let rounded = (position - 0.5) + WHOLE;
    (rounded.to_bits().wrapping_sub(WHOLE.to_bits() + 1) as usize, position - (rounded - WHOLE))
}

/// Mass on a circle of nodes, whose number is a power of two.
#[derive(Clone)]
pub(crate) struct Circle {
    /// Three more than the circle has, so that no stencil wraps until the end.
    nodes: Vec<f64>,
}

impl Circle {
    pub fn new(length: usize) -> Self {
        debug_assert!(length.is_power_of_two() && length >= 4);
        Self { nodes: vec![0.0; length + 3] }
    }

    /// Adds each mass at its position, counted in nodes and at least 1, around the circle.
    #[inline]
    pub fn spread(&mut self, points: impl Iterator<Item = (f64, f64)>) {
        let mask = self.nodes.len() - 4;
        // The stencil's weights are cubics in t, so sums of four powers give the sums of weights.
        let mut deposit = |second: usize, [s0, s1, s2, s3]: [f64; 4]| {
            let (even, odd) = (s0 + 3.0 * s2, 3.0 * s1);
            let sums = [even - odd - s3, 4.0 * s0 - 6.0 * s2 + 3.0 * s3, even + odd - 3.0 * s3, s3];
            let nodes = &mut self.nodes[second.wrapping_sub(1) & mask..][..4];
            nodes.iter_mut().zip(sums).for_each(|(node, sum)| *node += sum * (1.0 / 6.0));
        };
        // Sorted points share stencils, so sums stay in registers until the stencil moves.
        let (mut second, mut origin, mut sums) = (0, 0.0, [0.0; 4]);
        for (position, mass) in points {
            let mut t = position - origin;
            // Negative numbers have greater bits than positive ones.
            if t.to_bits() > 1_f64.to_bits() {
                deposit(second, sums);
                (second, sums) = (position as i64 as usize, [0.0; 4]);
                origin = second as i64 as f64;
                t = position - origin;
            }
            let (first, square) = (mass * t, t * t);
            let powers = [mass, first, mass * square, first * square];
            sums = std::array::from_fn(|k| sums[k] + powers[k]);
        }
        deposit(second, sums);
    }

    pub fn into_nodes(mut self) -> Vec<f64> {
        let length = self.nodes.len() - 3;
        for wrapped in 0..3 {
            self.nodes[wrapped] += self.nodes[length + wrapped];
        }
        self.nodes.truncate(length);
        self.nodes
    }
}

/// The spline with these coefficients, at a position counted in nodes.
#[inline(always)]
pub(crate) fn interpolate(coefficients: &[f64], position: f64) -> f64 {
    apply(coefficients, stencil(position))
}

/// The spline's first derivative, in units of nodes.
pub(crate) fn slope(coefficients: &[f64], position: f64) -> f64 {
    apply(coefficients, stencil_slopes(position))
}

/// The weighted sum of the coefficients under a stencil.
#[inline(always)]
pub(crate) fn apply(coefficients: &[f64], (first, w): (usize, [f64; 4])) -> f64 {
    let c = &coefficients[first..first + 4];
    (c[0] * w[0] + c[1] * w[1]) + (c[2] * w[2] + c[3] * w[3])
}

/// The spline's second derivative, in units of nodes.
pub(crate) fn curvature(coefficients: &[f64], position: f64) -> f64 {
    let node = position as usize;
    let bend = |at: usize| coefficients[at - 1] - 2.0 * coefficients[at] + coefficients[at + 1];
    bend(node) + (position - node as f64) * (bend(node + 1) - bend(node))
}

/// The factors that undo one spreading or interpolation on a circle of `length` nodes:
/// 1/sinc⁴(πk/length) for k = 0, 1, ….
pub(crate) fn sharpening(length: usize) -> impl Iterator<Item = f64> {
    let step = std::f64::consts::PI / length as f64;
    let turn = Complex64::cis(step);
    let phases = std::iter::successors(Some(turn), move |phase| Some(phase * turn));
    let factors = (1..).zip(phases).map(move |(k, phase)| (f64::from(k) * step / phase.im).powi(4));
    std::iter::once(1.0).chain(factors)
}
