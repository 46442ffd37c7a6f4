//! The adaptive estimate's own least-squares cross-validation, over multiples of the fixed h.
//!
//! Kernels of one variance want nearly the same multiple, so the Gaussian stands in for all.

use crate::bandwidth::auto::noise::Noise;
use crate::bandwidth::{Selection, Trial};
use crate::density::{Model, VariableSum, Variation};
use crate::error::Result;
use crate::exec::Exec;
use crate::grid::coarsened;
use crate::kernel::Kernel;
use crate::summary::Summary;

/// The ratio of neighbouring trials.
const STEP: f64 = 1.25;

/// Trials go this many steps up from the fixed bandwidth, unless the score has clearly turned.
const MOST_STEPS: i32 = 8;

/// Cells this share of the fixed bandwidth move every trial's score alike.
const CELL: f64 = 1.0 / 3.0;

pub(super) fn select(
    summary: &Summary,
    noise: &Noise,
    sensitivity: f64,
    fixed: Selection,
    mut exec: Exec,
) -> Result<Selection> {
    let variation = Variation::Adaptive(sensitivity);
    let cells = coarsened(&summary.atoms, CELL * fixed.bandwidth);
    let mut model = Model::sketch(cells, Kernel::Gaussian, fixed.bandwidth, summary.support);
    let mut curve: Vec<Trial> = Vec::new();
    for step in 0..=MOST_STEPS {
        model.bandwidth = fixed.bandwidth * STEP.powi(step);
        let has_turned =
            matches!(curve[..], [.., a, b, c] if a.score < b.score && b.score < c.score);
        if has_turned || model.bandwidth > summary.support.width() {
            break;
        }
        let exec = exec.step(0.3);
        let sum = VariableSum::new(&model, &variation, &exec)?;
        // Narrower kernels would show the rounding.
        if sum.narrowest >= noise.least_bandwidth || step == MOST_STEPS {
            let score = score(&sum, &model, noise.floor, &exec.finished())?;
            curve.push(Trial { bandwidth: model.bandwidth, score });
        }
    }
    let Some(lowest) = (0..curve.len()).min_by(|&a, &b| curve[a].score.total_cmp(&curve[b].score))
    else {
        return Ok(fixed);
    };
    let best = match curve[lowest.saturating_sub(1)..] {
        [before, at, after, ..] if lowest > 0 => vertex(before, at, after),
        _ => curve[lowest],
    };
    Ok(Selection { bandwidth: best.bandwidth, curve, minima: vec![best], ..fixed })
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
    let left_out = |x: f64| sum.pdf(x) - floor * sum.influence(x)(x);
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
