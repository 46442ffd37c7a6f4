//! The spectrum of the distances between near pairs, from which every L2 score is a short sum.
//!
//! Only pairs within the kernel's reach count, so empty space is never put on a grid. Crowded
//! blocks of the line give their pairs by FFT, and sparse ones pair by pair.

use std::f64::consts::PI;

use rustfft::num_complex::Complex64;

use crate::binning::spline::{self, Circle};
use crate::direct::PairSums;
use crate::error::Result;
use crate::exec::Exec;
use crate::fft;
use crate::grid::{Atom, totals};
use crate::kernel::Kernel;

/// A block's circle is this many times the longest lag.
const CIRCLE_IN_LAGS: usize = 8;

/// Placing one pair costs about as much as this many nodes of a block's transforms.
const NODES_PER_PAIR: usize = 1;

/// The cosine transform of the histogram of distances between different observations.
#[derive(Clone)]
pub(crate) struct PairSpectrum {
    node_width: f64,
    /// For frequencies πk/lags per node, with the trapezoid rule's weights.
    terms: Vec<f64>,
}

impl PairSpectrum {
    /// Takes in the pairs of sorted `atoms` up to `lags` nodes apart; `lags` is a power of two.
    pub fn new(atoms: &[Atom], node_width: f64, lags: usize, exec: &Exec) -> Result<Self> {
        let mut pairs = Histograms::new(1.0 / node_width, lags);
        let mut start = 0;
        while start < atoms.len() {
            start = pairs.add_block(atoms, start);
            if pairs.work > 1 << 20 {
                exec.report(start as f64 / atoms.len() as f64)?;
                pairs.work = 0;
            }
        }
        Ok(Self { node_width, terms: pairs.into_terms() })
    }

    /// Takes out some of the pairs, given at the same scale.
    pub fn subtract(&mut self, other: &Self) {
        self.terms.iter_mut().zip(&other.terms).for_each(|(term, other)| *term -= other);
    }

    /// The sums at bandwidth `h`, for which K∗K must end within the longest lag.
    pub fn sums(&self, kernel: Kernel, h: f64) -> PairSums {
        let step = PI / (self.terms.len() - 1) as f64 * (h / self.node_width);
        let (mut once, mut twice) = (0.0, 0.0);
        kernel.zip_transform(step, self.terms.iter(), |term, transform| {
            once += term * transform;
            twice += term * transform * transform;
        });
        PairSums { kernel: once / self.node_width, convolution: twice / self.node_width }
    }

    /// The mean over pairs of (−1)^(r/2) φ⁽ʳ⁾(distance/`g`), for an even `order` r.
    pub fn gaussian_derivative(&self, order: i32, g: f64) -> f64 {
        let nodes = g / self.node_width;
        let (step, mut sum) = (PI / (self.terms.len() - 1) as f64 * nodes, 0.0);
        Kernel::Gaussian.zip_transform(step, (0..).zip(&self.terms), |(k, term), transform| {
            sum += term * transform * (f64::from(k) * step).powi(order);
        });
        sum * nodes
    }
}

/// Pairs gathered so far, by either route.
struct Histograms {
    nodes_per_unit: f64,
    lags: usize,
    /// Distances placed one by one, shifted by 2 × `lags` to keep them positive.
    placed: Circle,
    /// The summed cross-spectra of crowded blocks with their surroundings.
    correlated: Vec<Complex64>,
    /// Σ mass² that pairs an atom with itself and is not in the histograms, less Σw².
    at_zero: f64,
    /// Nodes' worth of work since progress was last reported.
    work: usize,
}

impl Histograms {
    fn new(nodes_per_unit: f64, lags: usize) -> Self {
        let placed = Circle::new(4 * lags);
        Self { nodes_per_unit, lags, placed, correlated: vec![], at_zero: 0.0, work: 0 }
    }

    /// Adds the ordered pairs whose first atom is in the block that begins at `start`, and
    /// returns where the block ends.
    fn add_block(&mut self, atoms: &[Atom], start: usize) -> usize {
        let (length, scale) = (CIRCLE_IN_LAGS * self.lags, self.nodes_per_unit);
        // Wide enough for the stencils of both atoms of the farthest pair.
        let reach = (self.lags + 4) as f64;
        let span = length as f64 - 2.0 * reach - 8.0;
        let offset = |atom: &Atom| (atom.position - atoms[start].position) * scale;
        let end = start + gallop(&atoms[start..], |atom| offset(atom) < span);
        let last = offset(&atoms[end - 1]);
        let before = start - atoms[..start].partition_point(|atom| offset(atom) <= -reach);
        let after = gallop(&atoms[end..], |atom| offset(atom) < last + reach);
        let (block, around) = (&atoms[start..end], &atoms[start - before..end + after]);

        let share_in_reach = (2.0 * reach / (last + reach)).min(1.0);
        let pairs = (block.len() as f64 * around.len() as f64 * share_in_reach) as usize;
        self.work += around.len() + (pairs * NODES_PER_PAIR).min(length);
        self.at_zero -= totals(block, |atom| [atom.self_pairs])[0];
        if pairs * NODES_PER_PAIR > length {
            let node = |atom: &Atom| (offset(atom) + reach + 1.0, atom.mass);
            let mut circle = Circle::new(length);
            circle.spread(block.iter().map(node));
            let wider = (around.len() > block.len()).then(|| {
                let mut circle = circle.clone();
                for margin in [&around[..before], &around[before + block.len()..]] {
                    circle.spread(margin.iter().map(node));
                }
                fft::forward(circle.into_nodes())
            });
            let own = fft::forward(circle.into_nodes());
            self.correlated.resize(own.len(), Complex64::ZERO);
            for ((sum, a), b) in
                self.correlated.iter_mut().zip(&own).zip(wider.as_ref().unwrap_or(&own))
            {
                sum.re += a.re * b.re + a.im * b.im;
            }
        } else {
            self.place_pairs(around, before..before + block.len());
        }
        end
    }

    /// The transform is even, so a pair within the block is placed once, at twice its weight.
    fn place_pairs(&mut self, around: &[Atom], block: std::ops::Range<usize>) {
        let (scale, reach, shift) =
            (self.nodes_per_unit, (self.lags + 2) as f64, (2 * self.lags) as f64);
        for index in block.clone() {
            let atom = &around[index];
            self.at_zero += atom.mass * atom.mass;
            let lag = |other: &Atom| (other.position - atom.position).abs() * scale;
            let earlier = around[..block.start].iter().rev().map(|other| (lag(other), other.mass));
            let later = (index + 1..).zip(&around[index + 1..]).map(|(at, other)| {
                (lag(other), if at < block.end { 2.0 * other.mass } else { other.mass })
            });
            let is_near = |&(lag, _): &(f64, f64)| lag < reach;
            let near = earlier.take_while(is_near).chain(later.take_while(is_near));
            self.placed.spread(near.map(|(lag, mass)| (shift + lag, mass * atom.mass)));
        }
    }

    fn into_terms(self) -> Vec<f64> {
        let lags = self.lags;
        let cosine_transform = |at_lag: &dyn Fn(usize) -> f64| {
            fft::forward((0..2 * lags).map(|k| at_lag(k.min(2 * lags - k))).collect())
        };
        let placed = self.placed.into_nodes();
        let placed =
            cosine_transform(&|lag| (placed[2 * lags + lag] + placed[2 * lags - lag]) / 2.0);
        let mut correlated = vec![Complex64::ZERO; lags + 1];
        if !self.correlated.is_empty() {
            let histogram = fft::inverse(self.correlated);
            correlated = cosine_transform(&|lag| histogram[lag]);
        }
        // A placed distance was spread once, and a correlated one at both of its ends.
        let sharpened = placed.iter().zip(correlated).zip(spline::sharpening(2 * lags));
        let mut terms: Vec<f64> = sharpened
            .map(|((placed, correlated), sharpen)| {
                ((correlated.re * sharpen + placed.re) * sharpen + self.at_zero) / lags as f64
            })
            .collect();
        terms[0] /= 2.0;
        terms[lags] /= 2.0;
        terms
    }
}

/// Like `partition_point`, in time that depends on the answer and not on the length.
fn gallop(atoms: &[Atom], holds: impl Fn(&Atom) -> bool) -> usize {
    let mut bound = 1;
    while bound < atoms.len() && holds(&atoms[bound]) {
        bound *= 4;
    }
    atoms[..bound.min(atoms.len())].partition_point(holds)
}
