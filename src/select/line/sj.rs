//! The plug-in selectors of Sheather and Jones (1991), with the constants that R uses.

use std::f64::consts::TAU;

use super::functional::{Functionals, equivalent_bandwidth};
use super::{Selection, lowest_trial, rules};
use crate::base::error::{Brief, Note, NoteKind, Result};
use crate::base::exec::Exec;
use crate::base::kernel::Kernel;
use crate::diagnosis::Diagnosis;
use crate::select::Method;
use crate::summary::line::{Measure, Spread, Summary, Wanted};

/// The best pilots for ψ₄ and ψ₆ of normal data, over scale × n^(−1/7) and scale × n^(−1/9).
const NORMAL_PILOTS: [f64; 2] = [1.24, 1.23];

/// The best pilot for ψ₄ is (this / n|ψ₆|)^(1/7). It is 2φ⁽⁴⁾(0).
const PILOT_FROM_SIZE: f64 = 2.394;

/// With n taken from the best h, that pilot is this × (ψ₄ h⁵/|ψ₆|)^(1/7). It is (6√2)^(1/7).
const PILOT_FROM_BANDWIDTH: f64 = 1.357;

/// The equation is solved when a step changes h by less than this share.
const PRECISION: f64 = 1e-7;
const MOST_STEPS: usize = 2_000;

pub(super) fn select(
    summary: &Summary,
    diagnosis: &Diagnosis,
    measure: &Measure,
    kernel: Kernel,
    method: Method,
    mut exec: Exec,
) -> Result<Selection> {
    let scale = scale(summary, diagnosis, measure, &exec.step(0.5))?;
    let mut plug_in = PlugIn::new(summary, diagnosis, exec);
    let for_gaussian =
        if method == Method::SjDpi { plug_in.direct(scale) } else { plug_in.solve(scale) }?;
    let best = for_gaussian * equivalent_bandwidth(kernel);

    let (least_bandwidth, mut notes) = (diagnosis.least_bandwidth(), Vec::new());
    if best < least_bandwidth {
        let message = format!(
            "the bandwidth {} would show the ties; it was raised to {}",
            Brief(best),
            Brief(least_bandwidth)
        );
        notes.push(Note::new(NoteKind::NoMinimum, least_bandwidth, message));
    }
    Ok(Selection { bandwidth: best.max(least_bandwidth), notes, ..Selection::default() })
}

/// min(s, IQR/1.349), from a second pass where the cells are too wide to give it.
fn scale(summary: &Summary, diagnosis: &Diagnosis, measure: &Measure, exec: &Exec) -> Result<f64> {
    /// The bandwidth moves by a small part of any error in the scale.
    const MOST_ERROR: f64 = 1e-3;
    let mut spread = Spread::of(summary);
    // The rows still hold any point masses, so they can only measure the whole sample.
    if diagnosis.point_masses.is_empty()
        && summary.cell_width > MOST_ERROR * spread.interquartile_range
    {
        spread = measure(summary, Wanted::All, exec)?;
    }
    Ok(rules::capped_deviation(summary, &spread, 1.0))
}

/// Bandwidths for the Gaussian kernel.
struct PlugIn<'a> {
    functionals: Functionals<'a>,
    n: f64,
    least_pilot: f64,
}

impl<'a> PlugIn<'a> {
    fn new(summary: &'a Summary, diagnosis: &Diagnosis, exec: Exec<'a>) -> Self {
        /// The pilot's transform at the first echo of rounding, 2π/step, is at most this over n.
        const ECHO: f64 = 1e-6;
        // Uneven weights can be worth barely one observation, where n/(n − 1) has no bound.
        let n = (1.0 / (diagnosis.copies * summary.self_pairs)).max(2.0);
        let least_pilot = (diagnosis.step * (2.0 * (n / ECHO).ln()).sqrt() / TAU)
            .max(lowest_trial(summary, diagnosis));
        Self { functionals: Functionals::new(summary, exec), n, least_pilot }
    }

    /// |ψᵣ|^(−1/(r+1)): the functional as a length, which neither overflows nor underflows.
    fn length(&mut self, order: i32, pilot: f64) -> Result<f64> {
        let pilot = pilot.max(self.least_pilot);
        let functional = self.functionals.at(order, pilot, 0.0)? * self.n / (self.n - 1.0);
        Ok(pilot * functional.powf(-1.0 / f64::from(order + 1)))
    }

    /// [`length`](Self::length) at the pilot that normal data of this scale would want.
    fn normal_length(&mut self, order: i32, scale: f64) -> Result<f64> {
        let factor = NORMAL_PILOTS[usize::from(order == 6)];
        self.length(order, factor * scale * self.n.powf(-1.0 / f64::from(order + 3)))
    }

    /// (R(K)/nψ₄)^(1/5), with ψ₄ estimated at this pilot.
    fn bandwidth(&mut self, pilot: f64) -> Result<f64> {
        Ok((Kernel::Gaussian.roughness() / self.n).powf(0.2) * self.length(4, pilot)?)
    }

    fn direct(&mut self, scale: f64) -> Result<f64> {
        let sixth = self.normal_length(6, scale)?;
        self.bandwidth((PILOT_FROM_SIZE / self.n).powf(1.0 / 7.0) * sixth)
    }

    /// The h that equals the bandwidth which its own pilot gives.
    ///
    /// That bandwidth rises with h, so repeating the step closes in from one side on the first
    /// solution that lies beyond the start, however far away it is.
    fn solve(&mut self, scale: f64) -> Result<f64> {
        let (sixth, fourth) = (self.normal_length(6, scale)?, self.normal_length(4, scale)?);
        let mut h = rules::reference(rules::OVERSMOOTHED, scale, self.n);
        for _ in 0..MOST_STEPS {
            let pilot = PILOT_FROM_BANDWIDTH * sixth * (h / fourth).powf(5.0 / 7.0);
            let previous = std::mem::replace(&mut h, self.bandwidth(pilot)?);
            if (h / previous - 1.0).abs() < PRECISION {
                break;
            }
        }
        Ok(h)
    }
}
