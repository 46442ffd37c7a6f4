//! The default: stabilised cross-validation (after Chiu 1991).
//!
//! Cross-validation is noisy because of frequencies that hold no signal. With noise
//! V = floor × (1 − P), this finds the cut-off Λ that maximises ∫₀^Λ (P − 2.55 V), and then the h
//! that minimises ∫₀^Λ (1 − G)² (P − V) + ∫₀^∞ G² V.

use std::f64::consts::{FRAC_PI_2, PI};

use super::noise::Noise;
use super::{Selection, Trial, search};
use crate::error::Result;
use crate::exec::Exec;
use crate::grid::power_of_two_below;
use crate::kernel::Kernel;
use crate::spectrum::PowerSpectrum;
use crate::summary::{Spread, Summary};

/// How many times its noise P must be, on average, for a band to count as signal.
const PENALTY: f64 = 2.55;

/// The band searched for the cut-off must be at least this many times the cut-off.
const HEADROOM: f64 = 4.0;

/// The ratio of neighbouring trial bandwidths.
const STEP: f64 = 1.25;

/// Trials on each side of 1/Λ, which is near the best bandwidth.
const TRIALS_BELOW: i32 = 9;
const TRIALS_ABOVE: i32 = 6;

pub(super) fn select(summary: &Summary, kernel: Kernel, exec: Exec) -> Result<Selection> {
    let (rest, mut notes) = summary.without_point_masses().unzip();
    let summary = rest.as_ref().unwrap_or(summary);
    let noise = Noise::of(summary);
    let (spectrum, cutoff) = find_signal(summary, &noise, exec)?;
    let criterion = Criterion::new(&spectrum, cutoff, &noise, kernel);

    let trial = |bandwidth: f64| Trial { bandwidth, score: criterion.at(bandwidth) };
    let centre = spectrum.node_width / (cutoff * spectrum.step);
    let mut curve: Vec<Trial> =
        (-TRIALS_BELOW..=TRIALS_ABOVE).map(|k| trial(centre * STEP.powi(k))).collect();
    // The score rises without bound towards 0, but with very little signal may fall for long.
    while curve[0].score < curve[1].score {
        curve.insert(0, trial(curve[0].bandwidth / STEP));
    }
    let lowest = curve.iter().min_by(|a, b| a.score.total_cmp(&b.score)).unwrap_or(&curve[0]);
    let best = search::refine(*lowest, STEP, |h| criterion.at(h));

    let mut notes = notes.take().unwrap_or_default();
    notes.extend(noise.notes);
    let bandwidth = best.bandwidth.max(noise.least_bandwidth);
    Ok(Selection { bandwidth, method: None, curve, minima: vec![best], notes })
}

/// A spectrum wide enough to hold all of the signal, and the cut-off in its steps of frequency.
fn find_signal(summary: &Summary, noise: &Noise, mut exec: Exec) -> Result<(PowerSpectrum, f64)> {
    /// The first band reaches 3√n over the scale, as far as a sample shows a comb, but only to this.
    const WIDEST_FIRST_BAND: f64 = 200.0;
    /// Tails beyond this many scales wind around the circle.
    const CIRCLE_IN_SCALES: f64 = 64.0;
    let scale = Spread::of(summary).robust();
    let band = (3.0 / noise.floor.sqrt()).min(WIDEST_FIRST_BAND);
    // Nodes this far apart give a band that ends at π/step, or as near as the cells allow.
    let finest = (noise.step / 4.0).max(summary.cell_width).max(1e-300);
    let mut node_width = power_of_two_below(FRAC_PI_2 * scale / band).max(finest);
    loop {
        let most_nodes = ((CIRCLE_IN_SCALES * scale / node_width) as usize).clamp(1 << 12, 1 << 17);
        let spectrum = PowerSpectrum::new(&summary.atoms, node_width, most_nodes);
        let last = (spectrum.power.len() - 3) as f64;
        let echoes = PI * node_width / (noise.step * spectrum.step);
        let cutoff = cutoff(&spectrum.power, noise.floor, last.min(echoes));
        if HEADROOM * cutoff <= last || echoes <= last || node_width <= finest {
            return Ok((spectrum, cutoff));
        }
        node_width = (node_width / HEADROOM).max(finest);
        exec.step(0.3).report(1.0)?;
    }
}

/// The weights with which four even values give the cubic through them at `t` past the second.
fn cubic_weights(t: f64) -> [f64; 4] {
    let (a, b, c, d) = (t + 1.0, t, t - 1.0, t - 2.0);
    [-b * c * d / 6.0, a * c * d / 2.0, -a * b * d / 2.0, a * b * c / 6.0]
}

/// Step 1: the Λ of at most `limit` that maximises ∫₀^Λ (P − 2.55 V).
fn cutoff(power: &[f64], floor: f64, limit: f64) -> f64 {
    let excess = |k: usize| power[k] - PENALTY * floor * (1.0 - power[k]);
    let (mut integral, mut most, mut last_signal) = (0.0, 0.0, 0);
    for k in 1..=limit as usize {
        integral += excess(k);
        if integral > most {
            (most, last_signal) = (integral, k);
        }
    }
    // The integral peaks where the integrand crosses zero, within the next step.
    let values =
        [last_signal.abs_diff(1), last_signal, last_signal + 1, last_signal + 2].map(excess);
    let between = |t: f64| values.iter().zip(cubic_weights(t)).map(|(v, w)| v * w).sum::<f64>();
    let bisect = |t: f64, half: f64| if between(t + half) > 0.0 { t + half } else { t };
    let crossing = (1..=16).map(|k| 0.5_f64.powi(k)).fold(0.0, bisect);
    (last_signal as f64 + crossing).min(limit).max(0.5)
}

/// Weights on the frequencies 0, 1, 2, … that integrate an even function from 0 to `end`.
fn quadrature(end: f64) -> Vec<f64> {
    let (whole, part) = (end as usize, end.fract());
    let mut weights = vec![1.0; whole + 1];
    weights.extend([0.0, 0.0]);
    weights[0] -= 0.5;
    weights[whole] -= 0.5;
    // The trapezoid rule's error at its end, then the cubic over the rest by Simpson's rule.
    let [start, middle, stop] = [0.0, part / 2.0, part].map(cubic_weights);
    for (k, end_correction) in [1.0 / 24.0, 0.0, -1.0 / 24.0, 0.0].into_iter().enumerate() {
        let rest = part / 6.0 * (start[k] + 4.0 * middle[k] + stop[k]);
        weights[(whole + k).abs_diff(1)] += end_correction + rest;
    }
    weights
}

/// Step 2: an estimate of the mean integrated squared error.
struct Criterion {
    kernel: Kernel,
    floor: f64,
    node_width: f64,
    step: f64,
    /// For each frequency, the weights of (1 − G)² and of −G².
    terms: Vec<(f64, f64)>,
}

impl Criterion {
    fn new(spectrum: &PowerSpectrum, cutoff: f64, noise: &Noise, kernel: Kernel) -> Self {
        let (floor, node_width, step) = (noise.floor, spectrum.node_width, spectrum.step);
        // ∫ G² V is floor × (∫ G² − ∫ G² P). The second is 1/n of the first above the cut-off,
        // so it is summed that far only in small samples, and never into the echoes.
        let beyond = if floor > 1e-4 { HEADROOM } else { 1.0 };
        let echoes = PI * node_width / (noise.step * step);
        let count = (beyond * cutoff).min(echoes) as usize + 3;
        let signal_weights = quadrature(cutoff).into_iter().chain(std::iter::repeat(0.0));
        let mut terms: Vec<_> = (spectrum.power.iter().zip(signal_weights).take(count))
            .map(|(power, weight)| (weight * (power - floor * (1.0 - power)), floor * power))
            .collect();
        terms[0].1 /= 2.0;
        Self { kernel, floor, node_width, step, terms }
    }

    fn at(&self, h: f64) -> f64 {
        let (mut terms, mut sum) = (self.terms.iter(), 0.0);
        self.kernel.zip_transform(self.step * (h / self.node_width), &mut terms, |term, g| {
            sum += term.0 * (1.0 - g) * (1.0 - g) - term.1 * g * g;
        });
        sum += terms.map(|term| term.0).sum::<f64>();
        sum * self.step / (PI * self.node_width) + self.floor * self.kernel.roughness() / h
    }
}
