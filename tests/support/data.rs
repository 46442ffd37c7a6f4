//! Samples: public data, sequences that any language can reproduce, and seeded draws.

use std::f64::consts::{PI, SQRT_2};

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

pub type Rng = rand_xoshiro::Xoshiro256PlusPlus;

pub fn rng(seed: u64) -> Rng {
    Rng::seed_from_u64(seed)
}

fn parse(text: &str) -> Vec<f64> {
    text.lines().map(|line| line.parse().unwrap()).collect()
}

pub fn eruptions() -> Vec<f64> {
    parse(include_str!("../data/eruptions.txt"))
}

pub fn waiting() -> Vec<f64> {
    parse(include_str!("../data/waiting.txt"))
}

pub fn discoveries() -> Vec<f64> {
    parse(include_str!("../data/discoveries.txt"))
}

pub fn galaxies() -> Vec<f64> {
    parse(include_str!("../data/galaxies.txt"))
}

pub fn normal_cdf(z: f64) -> f64 {
    libm::erfc(-z / SQRT_2) / 2.0
}

/// By bisection.
pub fn normal_quantile(p: f64) -> f64 {
    let halve = |z: f64, step: f64| if normal_cdf(z + step) <= p { z + step } else { z };
    (0..56).map(|k| 8.0 / 2_f64.powi(k)).fold(-8.0, halve)
}

/// The midpoints (i − ½)/n.
pub fn midpoints(n: usize) -> Vec<f64> {
    (0..n).map(|i| (i as f64 + 0.5) / n as f64).collect()
}

/// Normal quantiles: a sample with no noise.
pub fn normal_scores(n: usize) -> Vec<f64> {
    map(&midpoints(n), normal_quantile)
}

/// Uniform values from Lehmer's generator with multiplier 16807 and seed 1.
pub fn lehmer_uniform(n: usize) -> Vec<f64> {
    const MODULUS: u64 = 2_147_483_647;
    let states = std::iter::successors(Some(16_807), |state| Some(state * 16_807 % MODULUS));
    states.take(n).map(|state| state as f64 / MODULUS as f64).collect()
}

pub fn lehmer_normal(n: usize) -> Vec<f64> {
    map(&lehmer_uniform(n), normal_quantile)
}

/// Normals of standard deviation ⅔ about −1 and 1 in turn.
pub fn lehmer_bimodal(n: usize) -> Vec<f64> {
    let centres = [-1.0, 1.0].into_iter().cycle();
    lehmer_normal(n).into_iter().zip(centres).map(|(z, centre)| z * 2.0 / 3.0 + centre).collect()
}

pub fn map(values: &[f64], f: impl Fn(f64) -> f64) -> Vec<f64> {
    values.iter().map(|&value| f(value)).collect()
}

pub fn normal(rng: &mut Rng) -> f64 {
    rng.sample(StandardNormal)
}

pub fn normals(n: usize, seed: u64) -> Vec<f64> {
    Shape::Normal.draw(n, &mut rng(seed))
}

/// The kinds of data that an estimate must be right on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Normal,
    Sorted,
    Uniform,
    Rounded,
    Cauchy,
    Lognormal,
    Outliers,
    FarClusters,
    Spike,
    PointMass,
    Offset,
}

impl Shape {
    pub const ALL: [Self; 11] = [
        Self::Normal,
        Self::Sorted,
        Self::Uniform,
        Self::Rounded,
        Self::Cauchy,
        Self::Lognormal,
        Self::Outliers,
        Self::FarClusters,
        Self::Spike,
        Self::PointMass,
        Self::Offset,
    ];

    pub fn draw(self, n: usize, rng: &mut Rng) -> Vec<f64> {
        let one = |row: usize| {
            let (z, u) = (normal(rng), rng.random::<f64>());
            match self {
                Self::Normal | Self::Sorted => z,
                Self::Uniform => u,
                Self::Rounded => (10.0 * z).round() / 10.0,
                Self::Cauchy => (PI * (u - 0.5)).tan(),
                Self::Lognormal => (2.0 * z).exp(),
                Self::Outliers if row % 997 == 1 => 1e7 * z,
                Self::FarClusters if u < 0.5 => 1e6 + z,
                Self::Spike if u < 0.2 => 0.3 + 1e-3 * z,
                Self::PointMass if u < 0.3 => 0.0,
                Self::Offset => 1e9 + z,
                _ => z,
            }
        };
        let mut values: Vec<f64> = (0..n).map(one).collect();
        if self == Self::Sorted {
            values.sort_unstable_by(f64::total_cmp);
        }
        values
    }
}

/// A random-walk Metropolis chain, which repeats each value that it fails to leave.
pub fn metropolis(
    n: usize,
    start: f64,
    step: f64,
    pdf: impl Fn(f64) -> f64,
    rng: &mut Rng,
) -> Vec<f64> {
    let mut state = start;
    let next = |_| {
        let proposal = state + step * normal(rng);
        if rng.random::<f64>() * pdf(state) < pdf(proposal) {
            state = proposal;
        }
        state
    };
    (0..n).map(next).collect()
}

/// A stationary AR(1) chain whose draws are standard normal.
pub fn autoregressive(n: usize, correlation: f64, rng: &mut Rng) -> Vec<f64> {
    let mut state = normal(rng);
    let next = |_| {
        state = correlation * state + (1.0 - correlation * correlation).sqrt() * normal(rng);
        state
    };
    (0..n).map(next).collect()
}

/// Densities that jump at a bound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bounded {
    Exponential,
    HalfNormal,
    /// Beta(1, 3).
    Beta,
}

impl Bounded {
    pub const ALL: [Self; 3] = [Self::Exponential, Self::HalfNormal, Self::Beta];

    /// The lower bound is 0.
    pub fn upper(self) -> f64 {
        if self == Self::Beta { 1.0 } else { f64::INFINITY }
    }

    pub fn pdf(self, x: f64) -> f64 {
        match self {
            _ if x < 0.0 || x > self.upper() => 0.0,
            Self::Exponential => (-x).exp(),
            Self::HalfNormal => (2.0 / PI).sqrt() * (-x * x / 2.0).exp(),
            Self::Beta => 3.0 * (1.0 - x).powi(2),
        }
    }

    pub fn draw(self, n: usize, rng: &mut Rng) -> Vec<f64> {
        let one = |_| match self {
            Self::Exponential => -(1.0 - rng.random::<f64>()).ln(),
            Self::HalfNormal => normal(rng).abs(),
            Self::Beta => 1.0 - rng.random::<f64>().cbrt(),
        };
        (0..n).map(one).collect()
    }
}
