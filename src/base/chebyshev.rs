//! Polynomials through a smooth function's values at Chebyshev's points.

use std::f64::consts::PI;

use super::kernel::lanes::each;

/// The sum of `N` Chebyshev polynomials on [−1, 1], by their coefficients.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Series<const N: usize>(pub [f64; N]);

/// cos(πk/n), by Taylor's series.
const fn cosine(k: usize, n: usize) -> f64 {
    let x = PI * ((k % (2 * n)) as f64 / n as f64 - 1.0);
    let (mut sum, mut power) = (1.0, 30.0);
    while power > 0.0 {
        sum = 1.0 - sum * x * x / (power * (power - 1.0));
        power -= 2.0;
    }
    -sum
}

impl<const N: usize> Series<N> {
    /// The points, in order. They include both ends, so neighbouring series join up.
    pub const POINTS: [f64; N] = {
        let (mut points, mut k) = ([-1.0; N], 1);
        while k < N {
            points[k] = cosine(N - 1 - k, N - 1);
            k += 1;
        }
        points
    };

    /// What the value at each point adds to each coefficient: a discrete cosine transform.
    const TRANSFORM: [[f64; N]; N] = {
        let (mut rows, mut index) = ([[0.0; N]; N], 0);
        while index < N * N {
            let (point, order) = (index / N, index % N);
            let halvings = (point % (N - 1) == 0) as u32 + (order % (N - 1) == 0) as u32;
            let weight = 2.0 / (N - 1) as f64 / (1 << halvings) as f64;
            rows[point][order] = weight * cosine(order * (N - 1 - point), N - 1);
            index += 1;
        }
        rows
    };

    /// Through the `values` at the [points](Self::POINTS).
    #[inline(always)]
    pub fn through(values: &[f64; N]) -> Self {
        let mut terms = [0.0; N];
        for (value, row) in values.iter().zip(&Self::TRANSFORM) {
            terms = each(|order| terms[order] + value * row[order]);
        }
        Self(terms)
    }

    #[inline(always)]
    pub fn at(&self, t: f64) -> f64 {
        self.at_each(&[t])[0]
    }

    /// Clenshaw's recurrence, at several points side by side.
    #[inline(always)]
    pub fn at_each<const M: usize>(&self, t: &[f64; M]) -> [f64; M] {
        let (mut near, mut far) = ([0.0; M], [0.0; M]);
        for term in self.0[1..].iter().rev() {
            (near, far) = (each(|k| 2.0 * t[k] * near[k] + (term - far[k])), near);
        }
        each(|k| t[k] * near[k] + (self.0[0] - far[k]))
    }
}
