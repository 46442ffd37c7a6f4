//! The estimate at the centre of a band, which has far less bias than the fit and more noise.

use std::f64::consts::SQRT_2;

use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::diagnosis::Diagnosis;
use crate::estimate::ladder::RUNG_RATIO;
use crate::estimate::line::multiscale::{Blend, Weights};
use crate::estimate::line::{DEFAULT_TOL, Density, Model};
use crate::summary::space::cloud::column_summary;

/// A linear combination of estimates from the fit's own atoms, without its point masses.
pub(super) struct Centre<'a> {
    pub fit: &'a Density,
    /// Each with its coefficient, the narrowest first.
    terms: Vec<(f64, Density)>,
}

impl<'a> Centre<'a> {
    pub fn new(fit: &'a Density, exec: &Exec) -> Result<Self> {
        let (exec, model) = (&exec.starting(), fit.model());
        let atoms = model.all_atoms(exec)?.clone();
        let diagnosis = Diagnosis::of(&column_summary(atoms.to_vec(), model.support));
        // Kernels of higher order must be wider than plain ones to hide the rounding of the data.
        let least = 1.5 * diagnosis.least_bandwidth();
        let Model { kernel, bandwidth: h, support, .. } = *model;
        let copy = |bandwidth: f64, blend: Option<Blend>| {
            let (atoms, variation) = (atoms.clone(), model.variation.clone());
            let plain = Model::sketch(Vec::new(), kernel, bandwidth, support);
            Density::new(Model { atoms, variation, blend, tol: DEFAULT_TOL, ..plain }, exec)
        };
        let terms = match &model.blend {
            Some(blend) => {
                let finer = copy(h, Some(undersmoothed(blend, fit, least)))?;
                vec![(blend.smooth_share(), finer)]
            }
            // The bias of a sum of kernels is proportional to h², so it cancels here.
            None => {
                let least = least * (h / fit.narrowest_bandwidth());
                let wide = (SQRT_2 * least.min(h)).min(support.widest_bandwidth()).max(h);
                vec![(2.0, copy(wide / SQRT_2, None)?), (-1.0, copy(wide, None)?)]
            }
        };
        Ok(Self { fit, terms })
    }

    /// The density, which may be negative beside a steep slope.
    pub fn at(&self, x: f64) -> f64 {
        self.terms.iter().map(|(factor, term)| factor * term.pdf(x)).sum()
    }

    /// What a unit of mass at each position adds at `x`, times the fit's bandwidth, so that
    /// squares stay in range.
    pub fn influence(&self, x: f64) -> impl Fn(f64) -> f64 {
        let h = self.fit.bandwidth();
        let each = self.terms.iter().map(|(factor, term)| (factor, term.estimate().influence(x)));
        let each = Vec::from_iter(each);
        move |position| each.iter().map(|(factor, adds)| *factor * (h * adds(position))).sum()
    }

    /// The distance beyond which no observation adds anything at `x`.
    pub fn reach_at(&self, x: f64) -> f64 {
        self.terms.iter().map(|(_, term)| term.estimate().reach_at(x)).fold(0.0, f64::max)
    }

    /// The narrowest term's bandwidth at `x`.
    pub fn bandwidth_at(&self, x: f64) -> f64 {
        self.terms[0].1.local_bandwidth(x)
    }
}

/// The blend with no bump levelled, and with its weights moved to finer rungs, though not below
/// `least`.
///
/// A local log-quadratic fit has a bias of order h⁴, which half the bandwidth all but removes.
/// That fails for rungs as wide as the sample, which all give the normal fit, so there is a
/// ceiling too: a multiple of the spread that falls as the best bandwidth does, with n^(−1/9).
fn undersmoothed(blend: &Blend, fit: &Density, least: f64) -> Blend {
    /// Two rungs halve the bandwidth.
    const STEPS: f64 = 2.0;
    const CEILING: f64 = 0.6;
    let (atoms, h) = (&fit.model().atoms, fit.bandwidth());
    let mean: f64 = atoms.iter().map(|atom| atom.mass * atom.position).sum();
    let squares = atoms.iter().map(|atom| atom.mass * ((atom.position - mean) / h).powi(2));
    let widest = CEILING * h * squares.sum::<f64>().sqrt() * blend.unit.powf(1.0 / 9.0);

    let lowest_rung = blend.lowest_rung / RUNG_RATIO.powf(STEPS);
    let number = |bandwidth: f64| (bandwidth / (h * lowest_rung)).log(RUNG_RATIO).max(0.0);
    let (floor, top) = (number(least), number(widest));
    let moved = |weights: &Weights| {
        let place = |rung: usize| (rung as f64).min(top).max(floor.min(rung as f64 + STEPS));
        let first = place(weights.first) as usize;
        let mut values = vec![0.0; place(weights.rungs().end - 1).ceil() as usize + 1 - first];
        // A place between two rungs is shared between them, so that the band does not jump.
        for (rung, weight) in weights.rungs().zip(&weights.values) {
            let place = place(rung) - first as f64;
            values[place.floor() as usize] += weight * (1.0 - place.fract());
            values[place.ceil() as usize] += weight * place.fract();
        }
        Weights { first, values, level: None }
    };
    let mut finer = Blend { lowest_rung, point_masses: Vec::new(), ..blend.clone() };
    for weights in finer.parts.iter_mut().flat_map(|part| &mut part.weights) {
        *weights = moved(weights);
    }
    finer
}
