//! How coarse the ties are at each place, and so how fine the cells there may be.

use super::LEAST_RUNG;
use crate::base::envelope::Envelope;
use crate::diagnosis::{Diagnosis, Run};

/// A log-quadratic fit shows steps until it is this many times as wide as a plain one.
const FOR_STEPS: f64 = 1.2;

/// A coarse step also limits the cells beside it, by this much less for each unit of distance.
const FALL: f64 = 2.0;

pub(super) struct Resolution {
    /// Minus the step of rounding, and the ends beyond which that stays as it is.
    steps: Option<(Envelope, [f64; 2])>,
    /// The least width of a cell over the step, and the least whatever the step.
    per_step: f64,
    least: f64,
    least_step: f64,
}

impl Resolution {
    pub fn new(diagnosis: &Diagnosis) -> Self {
        let width_for = |bandwidth: f64| (FOR_STEPS * bandwidth / LEAST_RUNG).max(1e-299);
        let Some(typical) = diagnosis.rounding else {
            let least = width_for(diagnosis.least_bandwidth());
            return Self { steps: None, per_step: 0.0, least, least_step: 0.0 };
        };
        let everywhere = [Run { from: 0.0, to: typical, step: typical }];
        let runs = if diagnosis.runs.is_empty() { &everywhere } else { &diagnosis.runs[..] };
        let breaks = Vec::from_iter(runs.iter().flat_map(|run| [run.from, run.to]));
        // Between two runs the data are too sparse to show their step, and get the finer one.
        let limit = |k: usize| -runs[k / 2].step.min(runs[k.div_ceil(2)].step);
        let (limits, ends) =
            ((0..breaks.len() - 1).map(limit).collect(), [breaks[0], breaks[breaks.len() - 1]]);
        Self {
            steps: Some((Envelope::new(breaks, limits, FALL, false), ends)),
            per_step: (width_for(diagnosis.hides_gaps) / typical).max(1.0),
            least: width_for(diagnosis.hides_heaps),
            least_step: runs.iter().map(|run| run.step).fold(f64::MAX, f64::min),
        }
    }

    /// The step of rounding at `x`, or 0.
    pub fn step_at(&self, x: f64) -> f64 {
        self.steps.as_ref().map_or(0.0, |(steps, [from, to])| -steps.at(x.clamp(*from, *to)))
    }

    /// The least width of a cell at `x` whose rungs do not show the steps or the heaps.
    pub fn finest_at(&self, x: f64) -> f64 {
        self.least.max(self.per_step * self.step_at(x))
    }

    /// The least of those anywhere.
    pub fn finest(&self) -> f64 {
        self.least.max(self.per_step * self.least_step)
    }
}
