//! Marron and Wand's normal mixtures, and the integrated squared error of estimates of them.

use std::f64::consts::{PI, TAU};

use rand::RngExt;
use rustfft::num_complex::Complex64;

use super::data::{Rng, normal};
use super::oracle::minimise;

#[derive(Clone, Debug)]
pub struct Mixture {
    pub name: &'static str,
    /// Weight, mean and standard deviation.
    pub parts: Vec<[f64; 3]>,
}

impl Mixture {
    pub fn all() -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for line in include_str!("../data/marron_wand.csv").lines().skip(1) {
            let fields: Vec<&str> = line.split(',').collect();
            if all.last().is_none_or(|last| last.name != fields[0]) {
                all.push(Self { name: fields[0], parts: Vec::new() });
            }
            all.last_mut().unwrap().parts.push([1, 2, 3].map(|k| fields[k].parse().unwrap()));
        }
        all
    }

    pub fn named(name: &str) -> Self {
        Self::all().into_iter().find(|mixture| mixture.name == name).unwrap()
    }

    pub fn pdf(&self, x: f64) -> f64 {
        let part = |[w, mean, sd]: &[f64; 3]| w * (-((x - mean) / sd).powi(2) / 2.0).exp() / sd;
        self.parts.iter().map(part).sum::<f64>() / TAU.sqrt()
    }

    pub fn draw(&self, n: usize, rng: &mut Rng) -> Vec<f64> {
        let one = |_| {
            let mut left: f64 = rng.random();
            let part = self.parts.iter().find(|part| {
                left -= part[0];
                left < 0.0
            });
            let [_, mean, sd] = part.unwrap_or(&self.parts[0]);
            mean + sd * normal(rng)
        };
        (0..n).map(one).collect()
    }

    fn characteristic_function(&self, omega: f64) -> Complex64 {
        let part = |[w, mean, sd]: &[f64; 3]| {
            Complex64::from_polar(w * (-(omega * sd).powi(2) / 2.0).exp(), omega * mean)
        };
        self.parts.iter().map(part).sum()
    }
}

/// The integrated squared error of a sample's Gaussian estimates, by Parseval's identity.
pub struct SquaredError {
    /// The characteristic functions of the sample and of the truth, at midpoints of frequency.
    terms: Vec<(Complex64, Complex64)>,
}

impl SquaredError {
    /// Distances up to 2π over this do not alias: twice the width of any of the mixtures.
    const STEP: f64 = 0.3;
    /// Enough for bandwidths from 0.005.
    const FREQUENCIES: usize = 2400;

    pub fn new(data: &[f64], truth: &Mixture) -> Self {
        let mut sums = vec![Complex64::ZERO; Self::FREQUENCIES];
        let mut sorted = data.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let heaps: Vec<&[f64]> = sorted.chunk_by(|a, b| a == b).collect();
        // Eight values at a time keep the rotations' multiplications independent.
        for group in heaps.chunks(8) {
            let (mut phases, mut turns) = ([Complex64::ZERO; 8], [Complex64::ZERO; 8]);
            for (k, heap) in group.iter().enumerate() {
                phases[k] = Complex64::from_polar(heap.len() as f64, Self::STEP * heap[0] / 2.0);
                turns[k] = Complex64::cis(Self::STEP * heap[0]);
            }
            for sum in &mut sums {
                *sum += phases.iter().sum::<Complex64>();
                phases.iter_mut().zip(turns).for_each(|(phase, turn)| *phase *= turn);
            }
        }
        let term = |(k, sum): (usize, Complex64)| {
            (sum / data.len() as f64, truth.characteristic_function(Self::frequency(k)))
        };
        Self { terms: sums.into_iter().enumerate().map(term).collect() }
    }

    fn frequency(k: usize) -> f64 {
        (k as f64 + 0.5) * Self::STEP
    }

    pub fn at(&self, h: f64) -> f64 {
        let term = |(k, (sample, truth)): (usize, &(Complex64, Complex64))| {
            let exponent = (Self::frequency(k) * h).powi(2) / 2.0;
            (sample * if exponent < 40.0 { (-exponent).exp() } else { 0.0 } - truth).norm_sqr()
        };
        self.terms.iter().enumerate().map(term).sum::<f64>() * Self::STEP / PI
    }

    /// The error at this sample's own best bandwidth.
    pub fn least(&self) -> f64 {
        let trials = (0..62).map(|k| 0.005 * 1.1_f64.powi(k)).map(|h| (self.at(h), h));
        let (_, near) = trials.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        self.at(minimise(near / 1.1, near * 1.1, |h| self.at(h)))
    }
}
