//! Normal mixtures in two and three dimensions, and an estimate's squared error in closed form.

use std::f64::consts::TAU;

use rand::RngExt;

use super::data::{self, Rng};
use super::joint::{Columns, invert, row};

#[derive(Clone)]
struct Component {
    weight: f64,
    mean: Vec<f64>,
    covariance: Vec<f64>,
}

#[derive(Clone)]
pub struct JointMixture {
    pub name: String,
    components: Vec<Component>,
}

/// The normal density of mean 0 whose covariance is the sum of two, at the difference of two points.
fn normal(a: &[f64], b: &[f64]) -> impl Fn(&[f64], &[f64]) -> f64 + use<> {
    let sum: Vec<f64> = a.iter().zip(b).map(|(a, b)| a + b).collect();
    let ((inverse, determinant), d) = (invert(&sum), a.len().isqrt());
    let peak = 1.0 / (TAU.powi(d as i32) * determinant).sqrt();
    move |x, y| {
        let along = |j: usize| (0..d).map(|k| inverse[j * d + k] * (x[k] - y[k])).sum::<f64>();
        let square: f64 = (0..d).map(|j| (x[j] - y[j]) * along(j)).sum();
        if square < 60.0 { peak * (-0.5 * square).exp() } else { 0.0 }
    }
}

impl JointMixture {
    pub fn all() -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for line in include_str!("../data/joint_mixtures.csv").lines().skip(1) {
            let (name, rest) = line.split_once(',').unwrap();
            let fields: Vec<f64> = rest.split(',').map(|field| field.parse().unwrap()).collect();
            let (d, deviations, correlations) = (fields[0] as usize, &fields[5..8], &fields[8..]);
            let entry = |i: usize, j: usize| {
                deviations[i] * deviations[j] * if i == j { 1.0 } else { correlations[i + j - 1] }
            };
            let covariance = (0..d * d).map(|at| entry(at % d, at / d)).collect();
            let component =
                Component { weight: fields[1], mean: fields[2..][..d].into(), covariance };
            match all.last_mut() {
                Some(last) if last.name == name => last.components.push(component),
                _ => all.push(Self { name: name.into(), components: vec![component] }),
            }
        }
        all
    }

    pub fn named(name: &str) -> Self {
        Self::all().into_iter().find(|mixture| mixture.name == name).unwrap()
    }

    pub fn dimensions(&self) -> usize {
        self.components[0].mean.len()
    }

    /// The density, as a function.
    pub fn pdf(&self) -> impl Fn(&[f64]) -> f64 {
        let zero = vec![0.0; self.dimensions().pow(2)];
        let parts: Vec<_> =
            self.components.iter().map(|c| (c, normal(&c.covariance, &zero))).collect();
        move |x| parts.iter().map(|(c, shape)| c.weight * shape(x, &c.mean)).sum()
    }

    pub fn draw(&self, n: usize, rng: &mut Rng) -> Columns {
        let (d, mut columns) = (self.dimensions(), vec![Vec::new(); self.dimensions()]);
        for _ in 0..n {
            let mut left = rng.random::<f64>();
            let is_drawn = |component: &&Component| {
                left -= component.weight;
                left < 0.0
            };
            let component = self.components.iter().find(is_drawn).unwrap_or(&self.components[0]);
            // Each coordinate in turn, and then the distribution of the rest given it.
            let Component { mut mean, mut covariance, .. } = component.clone();
            for (k, column) in columns.iter_mut().enumerate() {
                let deviation = covariance[k * d + k].sqrt();
                let loads: Vec<f64> = (0..d).map(|i| covariance[k * d + i] / deviation).collect();
                let z = data::normal(rng);
                (0..d).for_each(|i| mean[i] += loads[i] * z);
                (0..d * d).for_each(|at| covariance[at] -= loads[at % d] * loads[at / d]);
                column.push(mean[k]);
            }
        }
        columns
    }

    /// ∫(f̂ − f)² for the Gaussian estimate with this `matrix`.
    pub fn squared_error(&self, columns: &[Vec<f64>], matrix: &[f64]) -> f64 {
        let rows: Columns = (0..columns[0].len()).map(|i| row(columns, i)).collect();
        let (n, pair) = (rows.len() as f64, normal(matrix, matrix));
        let with_earlier = |(i, x): (usize, &Vec<f64>)| {
            pair(x, x) + 2.0 * rows[..i].iter().map(|y| pair(x, y)).sum::<f64>()
        };
        let mut error = rows.iter().enumerate().map(with_earlier).sum::<f64>() / (n * n);
        for a in &self.components {
            let smoothed = normal(matrix, &a.covariance);
            error -= 2.0 * a.weight * rows.iter().map(|x| smoothed(x, &a.mean)).sum::<f64>() / n;
            for b in &self.components {
                error +=
                    a.weight * b.weight * normal(&a.covariance, &b.covariance)(&a.mean, &b.mean);
            }
        }
        error
    }
}
