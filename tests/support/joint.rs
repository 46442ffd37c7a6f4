//! Joint samples, and the textbook sum over them.

use std::f64::consts::TAU;

use kernfold::{Kernel, Sample};

use super::oracle;

/// A column for each axis.
pub type Columns = Vec<Vec<f64>>;

pub fn sample(columns: &[Vec<f64>]) -> Sample<'_> {
    Sample::from_columns(columns.iter().map(Into::into))
}

pub fn row(columns: &[Vec<f64>], row: usize) -> Vec<f64> {
    columns.iter().map(|column| column[row]).collect()
}

/// The entries of the matrix with these standard deviations, and one correlation throughout.
pub fn covariance(widths: &[f64], correlation: f64) -> Vec<f64> {
    let d = widths.len();
    let entry = |i: usize, j: usize| widths[i] * widths[j] * if i == j { 1.0 } else { correlation };
    (0..d * d).map(|at| entry(at % d, at / d)).collect()
}

/// The inverse and the determinant of a positive definite matrix, by Gauss–Jordan elimination.
pub fn invert(entries: &[f64]) -> (Vec<f64>, f64) {
    let (d, mut a, mut determinant) = (entries.len().isqrt(), entries.to_vec(), 1.0);
    for k in 0..d {
        let pivot = std::mem::replace(&mut a[k * d + k], 1.0);
        determinant *= pivot;
        (0..d).for_each(|j| a[k * d + j] /= pivot);
        for i in (0..d).filter(|&i| i != k) {
            let factor = std::mem::take(&mut a[i * d + k]);
            (0..d).for_each(|j| a[i * d + j] -= factor * a[k * d + j]);
        }
    }
    (a, determinant)
}

/// A joint kernel estimate as its definition has it.
pub struct JointSum<'a> {
    columns: &'a [Vec<f64>],
    weights: Vec<f64>,
    /// The factor on each observation's bandwidth.
    pub scales: Vec<f64>,
    kernel: Kernel,
    inverse: Vec<f64>,
    determinant: f64,
}

impl<'a> JointSum<'a> {
    /// `matrix` holds the entries of H, which is diagonal unless the kernel is the Gaussian.
    pub fn new(
        columns: &'a [Vec<f64>],
        weights: Option<&[f64]>,
        kernel: Kernel,
        matrix: &[f64],
    ) -> Self {
        let (n, (inverse, determinant)) = (columns[0].len(), invert(matrix));
        let weights = weights.map_or(vec![1.0; n], <[f64]>::to_vec);
        let total: f64 = weights.iter().sum();
        let weights = weights.iter().map(|weight| weight / total).collect();
        Self { columns, weights, scales: vec![1.0; n], kernel, inverse, determinant }
    }

    /// Abramson's estimate, with this one as its pilot.
    pub fn adaptive(self, sensitivity: f64) -> Self {
        let logs: Vec<f64> =
            (0..self.scales.len()).map(|i| self.log_pdf(&row(self.columns, i))).collect();
        let mean: f64 = logs.iter().zip(&self.weights).map(|(log, weight)| log * weight).sum();
        Self { scales: logs.iter().map(|log| (sensitivity * (mean - log)).exp()).collect(), ..self }
    }

    /// The logarithm of one observation's term at `x`.
    pub fn log_term(&self, i: usize, x: &[f64]) -> f64 {
        let (d, scale) = (x.len(), self.scales[i]);
        let offset = |axis: usize| (x[axis] - self.columns[axis][i]) / scale;
        let shape = if self.kernel == Kernel::Gaussian {
            let mut square = 0.0;
            for j in 0..d {
                square +=
                    (0..d).map(|k| offset(j) * self.inverse[j * d + k] * offset(k)).sum::<f64>();
            }
            -0.5 * (square + d as f64 * TAU.ln())
        } else {
            let along =
                |j: usize| oracle::kernel(self.kernel, offset(j) * self.inverse[j * d + j].sqrt());
            (0..d).map(along).product::<f64>().ln()
        };
        shape + (self.weights[i] / scale.powi(d as i32) / self.determinant.sqrt()).ln()
    }

    pub fn log_pdf(&self, x: &[f64]) -> f64 {
        let terms: Vec<f64> = (0..self.scales.len()).map(|i| self.log_term(i, x)).collect();
        let top = terms.iter().copied().fold(f64::MIN, f64::max);
        let near = terms.iter().filter(|&&term| term > top - 50.0);
        top + near.map(|term| (term - top).exp()).sum::<f64>().ln()
    }

    pub fn pdf(&self, x: &[f64]) -> f64 {
        self.log_pdf(x).exp()
    }
}
