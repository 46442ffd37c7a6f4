//! The adaptive estimate's own least-squares cross-validation, over multiples of the fixed h.
//!
//! Kernels of one variance want nearly the same multiple, so the Gaussian stands in for all.

use crate::bandwidth::auto::noise::Noise;
use crate::bandwidth::{Selection, Trial};
use crate::density::{Adaptation, Model, VariableSum, Variation};
use crate::error::Result;
use crate::exec::Exec;
use crate::grid::coarsened;
use crate::kernel::Kernel;
use crate::summary::Summary;

/// The pilot's bandwidth over the fixed one. Its noise passes into the estimate, so a smoother
/// pilot does better; by trial on Marron and Wand's mixtures, the gain ends about here.
const PILOT: f64 = 2.0;

/// The least multiple tried. Each observation is in its neighbours' pilot even when it is left
/// out, so the score leans towards narrow kernels, and smaller multiples are all but never best.
const LEAST_MULTIPLE: f64 = 1.3;

/// The ratio of neighbouring trials, and their greatest number.
const STEP: f64 = 1.25;
const MOST_TRIALS: i32 = 8;

/// Cells this share of a bandwidth move every trial's score alike.
const CELL: f64 = 0.5;

pub(super) fn select(
    summary: &Summary,
    noise: &Noise,
    sensitivity: f64,
    fixed: Selection,
    mut exec: Exec,
) -> Result<Selection> {
    let variation = |h: f64| {
        Variation::Adaptive(Adaptation { sensitivity, pilot: PILOT * fixed.bandwidth / h })
    };
    let cells = coarsened(&summary.atoms, CELL * fixed.bandwidth);
    let mut model = Model::sketch(cells, Kernel::Gaussian, fixed.bandwidth, summary.support);
    let multiples = (0..MOST_TRIALS).map(|step| LEAST_MULTIPLE * STEP.powi(step));
    let trials = multiples.map(|multiple| multiple * fixed.bandwidth);
    let mut curve: Vec<Trial> = Vec::new();
    for bandwidth in trials.take_while(|&h| h <= summary.support.widest_bandwidth()) {
        model.bandwidth = bandwidth;
        let exec = exec.step(0.3);
        let sum = VariableSum::new(&model, &variation(bandwidth), &exec)?.roughened(CELL / 2.0);
        // Narrower kernels would show the rounding.
        if sum.narrowest >= noise.least_bandwidth {
            curve.push(Trial {
                bandwidth,
                score: score(&sum, &model, noise.floor, &exec.finished())?,
            });
        }
        if matches!(curve[..], [.., before, last] if before.score < last.score) {
            break;
        }
    }
    let best = match curve[..] {
        [.., before, at, after] if at.score < after.score => Some(vertex(before, at, after)),
        _ => curve.iter().copied().min_by(|a, b| a.score.total_cmp(&b.score)),
    };
    let bandwidth = best.map_or(model.bandwidth, |best| best.bandwidth);
    let (minima, variation) = (best.into_iter().collect(), Some(variation(bandwidth)));
    Ok(Selection { bandwidth, curve, minima, variation, ..fixed })
}

/// ∫f̂² less twice the mean of the leave-out estimates, where a share `floor` of all pairs are an
/// observation with itself or with one that depends on it.
fn score(sum: &VariableSum, model: &Model, floor: f64, exec: &Exec) -> Result<f64> {
    /// In bandwidths. Beyond it f̂² is nothing.
    const MARGIN: f64 = 4.0;
    // Scaled by h, so that the squares stay in range in any unit.
    let h = model.bandwidth;
    let square =
        sum.integrate(&sum.stretches(MARGIN), 1.0, exec, |x| (h * sum.pdf(x)).powi(2))? / h / h;
    let left_out = |x: f64| sum.pdf(x) - floor * sum.own_term(x);
    let mean: f64 = model.atoms.iter().map(|atom| atom.mass * left_out(atom.position)).sum();
    Ok(square - 2.0 * mean / (1.0 - floor))
}

/// The lowest point of the parabola in log h through three trials, one [`STEP`] apart.
fn vertex(before: Trial, at: Trial, after: Trial) -> Trial {
    let (fall, rise) = (before.score - at.score, after.score - at.score);
    let steps = (fall - rise) / (2.0 * (fall + rise));
    Trial {
        bandwidth: at.bandwidth * STEP.powf(steps),
        score: at.score - (fall - rise) * steps / 4.0,
    }
}
