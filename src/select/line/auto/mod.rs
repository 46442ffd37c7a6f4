//! Stabilised cross-validation (after Chiu 1991).
//!
//! Cross-validation is noisy because of frequencies that hold no signal. Given the sample's power
//! P and its noise V, step 1 finds the cut-off Λ above which there is none, and step 2 the h that
//! minimises ∫₀^Λ (1 − G)² (P − V) + ∫₀^∞ G² V.

mod cutoff;
mod signal;

use std::f64::consts::{FRAC_PI_2, PI};

use cutoff::Kept;
use signal::{Basis, Signal};

use super::{Selection, rules};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::grid::power_of_two_below;
use crate::base::kernel::Kernel;
use crate::diagnosis::{Diagnosis, ramp};
use crate::select::chiu;
use crate::select::scan::{Scan, refine};
use crate::summary::line::{Spread, Summary};

/// The band searched for the cut-off must be at least this many times the cut-off.
const HEADROOM: f64 = 4.0;

/// The ratio of neighbouring trial bandwidths.
const STEP: f64 = 1.15;

/// The scan covers at least these multiples of 1/Λ, which is near the best bandwidth.
const SCANNED: [f64; 2] = [0.17, 2.66];

pub(super) fn select(
    summary: &Summary,
    diagnosis: &Diagnosis,
    kernel: Kernel,
    exec: Exec,
) -> Result<Selection> {
    Ok(analyse(summary, diagnosis, kernel, exec)?.selection)
}

/// The bandwidth of least squared error, and what was found on the way.
pub(super) struct Analysis {
    pub selection: Selection,
    pub noise: Noise,
}

/// The part of a sample's spectrum that says nothing about its density.
pub(super) struct Noise {
    /// The level of P where there is no signal: 1/n for independent observations.
    pub floor: f64,
    /// Frequencies above π/step are echoes of lower ones. 0 for continuous data.
    step: f64,
    pub least_bandwidth: f64,
}

impl Noise {
    /// π/step, in the signal's steps of frequency.
    fn first_echo(&self, signal: &Signal) -> f64 {
        PI * signal.node_width / (self.step * signal.step)
    }
}

pub(super) fn analyse(
    summary: &Summary,
    diagnosis: &Diagnosis,
    kernel: Kernel,
    exec: Exec,
) -> Result<Analysis> {
    let spread = Spread::of(summary);
    let for_few = least_for_few(summary, &spread);
    let mut noise = Noise {
        floor: diagnosis.excess_noise * summary.self_pairs,
        step: diagnosis.step.max(for_few),
        least_bandwidth: diagnosis.least_bandwidth().max(for_few),
    };
    let (signal, kept) = find_signal(summary, spread.robust(), &noise, exec)?;
    let criterion = Criterion::new(&signal, &kept, summary, &noise, kernel);

    // Repeats leave fewer independent observations, which want a wider kernel.
    let widest = (rules::widest_useful(summary, &spread)
        * (noise.floor / summary.self_pairs).powf(0.2))
    .min(summary.support.width());
    let score = |h: f64| Ok(criterion.at(h));
    let centre = (signal.node_width / (kept.cutoff * signal.step)).min(widest);
    let [low, high] = SCANNED.map(|multiple| (multiple * centre).min(widest));
    let mut scan = Scan::new(STEP);
    scan.descend(high, 0.0, score, |scan| scan.lowest() < low && scan.is_rising(1))?;
    scan.ascend(widest, score)?;
    let best = refine(scan.best(), STEP, 0.0..=widest, score)?;

    let bandwidth = best.bandwidth.max(noise.least_bandwidth);
    noise.floor = criterion.floor;
    let selection =
        Selection { bandwidth, curve: scan.curve, minima: vec![best], ..Selection::default() };
    Ok(Analysis { selection, noise })
}

/// A few observations line up by chance, and one with most of the weight has a flat spectrum. Both
/// pass for signal, so such samples get at least a share of Silverman's bandwidth.
fn least_for_few(summary: &Summary, spread: &Spread) -> f64 {
    let (size, atoms) = (summary.effective_size(), &summary.atoms);
    let share = ramp(size, 16.0, 4.0);
    if share == 0.0 {
        return 0.0;
    }
    // Among so few, one outlier moves a quartile, but not the median distance from the median.
    let middle = atoms.len() / 2;
    let mut distances =
        Vec::from_iter(atoms.iter().map(|it| (it.position - atoms[middle].position).abs()));
    let distance = *distances.select_nth_unstable_by(middle, f64::total_cmp).1;
    let scale = rules::capped_deviation(summary, spread, 1.0).min(2.0 * distance);
    (share * rules::reference(rules::SILVERMAN, scale, size)).min(summary.support.width())
}

/// A spectrum wide enough to hold all of the signal, and the part of it that does.
fn find_signal(
    summary: &Summary,
    scale: f64,
    noise: &Noise,
    mut exec: Exec,
) -> Result<(Signal, Kept)> {
    /// The first band reaches 3√n over the scale, as far as a sample shows a comb, but only to this.
    const WIDEST_FIRST_BAND: f64 = 200.0;
    /// Tails beyond this many scales wind around the circle.
    const CIRCLE_IN_SCALES: f64 = 64.0;
    const MOST_CELLS_PER_NODE: f64 = 32.0;
    let (basis, band) =
        (Basis::of(summary, scale), (3.0 / noise.floor.sqrt()).min(WIDEST_FIRST_BAND));
    // Nodes this far apart give a band that ends past π/step, or as near as the cells allow.
    let finest = (noise.step / 4.0).max(summary.coarsest_cell()).max(1e-300);
    let signal_for = |width: f64, exec: &Exec| {
        let mut node_width = power_of_two_below(width);
        if summary.cell_width > 0.0 {
            // Cells that were made fine for a narrow peak save the transforms that would find it again.
            node_width = node_width.min(MOST_CELLS_PER_NODE * summary.cell_width);
        }
        let node_width = node_width.max(finest);
        let most_nodes = ((CIRCLE_IN_SCALES * scale / node_width) as usize).clamp(1 << 12, 1 << 17);
        Signal::new(summary, basis, noise.floor, node_width, most_nodes, exec)
    };
    // The band that is searched is that of nodes this far apart. The nodes themselves are often
    // closer, by a factor that depends on the unit, and the answer must not.
    let mut width = (FRAC_PI_2 * scale / band).max(finest);
    let mut signal = signal_for(width, &exec.step(0.2))?;
    loop {
        let last = (signal.power.len() - 3) as f64 * (signal.node_width / width).min(1.0);
        let echoes = noise.first_echo(&signal);
        let kept = cutoff::keep(&signal, last.min(echoes), summary.support.is_linear());
        if HEADROOM * kept.cutoff <= last || echoes <= last || width <= finest {
            return Ok((signal, kept));
        }
        width = (width / HEADROOM).max(finest);
        exec.step(0.3).report(1.0)?;
        if signal.node_width > width {
            signal = signal_for(width, &exec.step(0.2))?;
        }
    }
}

/// Step 2: an estimate of the mean integrated squared error.
struct Criterion {
    kernel: Kernel,
    /// The level that V settles to.
    floor: f64,
    node_width: f64,
    step: f64,
    /// For each frequency, the weights of (1 − G)² and of G².
    signal: Vec<f64>,
    variance: Vec<f64>,
    /// See [`Kept::at_zero`].
    at_zero: f64,
}

impl Criterion {
    fn new(signal: &Signal, kept: &Kept, summary: &Summary, noise: &Noise, kernel: Kernel) -> Self {
        // ∫ G² V is floor × ∫ G² + ∫ G² (V − floor). For independent draws the last has only 1/n
        // of the first above the cut-off, so large samples need not sum it there.
        let is_settled = summary.blocks.is_none() && noise.floor < 1e-4;
        let end =
            (if is_settled { 1.0 } else { HEADROOM } * kept.cutoff).min(noise.first_echo(signal));
        let variances = &signal.noise[..signal.noise.len().min(end as usize + 3)];
        let high = variances[variances.len() / 2..].iter().filter(|_| summary.blocks.is_some());
        let floor = chiu::settled_floor(noise.floor, high.copied());
        let mut variance: Vec<f64> = variances.iter().map(|v| v - floor).collect();
        variance[0] /= 2.0;
        let mut kept_signal = kept.signal.clone();
        kept_signal.resize(variance.len(), 0.0);
        Self {
            kernel,
            floor,
            node_width: signal.node_width,
            step: signal.step,
            signal: kept_signal,
            variance,
            at_zero: kept.at_zero,
        }
    }

    fn at(&self, h: f64) -> f64 {
        let step = self.step * (h / self.node_width);
        let ([sum], taken) = self.kernel.sum_with_transform(
            step,
            [&self.signal, &self.variance],
            #[inline(always)]
            |[signal, variance], g| [signal * (1.0 - g) * (1.0 - g) + variance * g * g],
        );
        // Near frequency 0, 1 − G is (k × step)²/2.
        let sum =
            sum + self.at_zero * step.powi(4) / 4.0 + self.signal[taken..].iter().sum::<f64>();
        sum * self.step / (PI * self.node_width) + self.floor * self.kernel.roughness() / h
    }
}
