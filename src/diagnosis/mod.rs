//! What a sample holds besides a smooth density: point masses, rounding, and repeated values.
//!
//! The driver makes one [`Diagnosis`] of a summary, or one [`JointDiagnosis`] of a cloud, and every
//! selector reads it. Notes are written from it for the user, and no code reads those.

mod heaping;
mod joint;
mod lattice;
mod notes;
mod point_mass;

use heaping::Heaps;
pub(crate) use joint::{JointDiagnosis, marginals, subsample};
use lattice::Lattice;
pub(crate) use lattice::Run;
pub(crate) use point_mass::PointMass;

use crate::base::grid::{Atom, totals};
use crate::base::support::Boundary;
use crate::summary::line::{Spread, Summary, denoised};

/// A floor this many times that of independent data is taken as proof of repeats.
pub(crate) const CLEARLY_RAISED: f64 = 1.3;

/// So few distinct values are categories, whose counts may be anything. None is a point mass, and
/// it takes several times as many to show excess noise or dependence in full.
const FEW_VALUES: f64 = 10.0;

/// The ties of one variable. All but the point masses describe the [smooth](Self::smooth) part.
#[derive(Clone, Debug)]
pub(crate) struct Diagnosis {
    /// In order of value.
    pub point_masses: Vec<PointMass>,
    /// The typical step to which the values are rounded, if they are.
    pub rounding: Option<f64>,
    /// The step at each place, which differs for significant digits and for brackets.
    pub runs: Vec<Run>,
    /// The step between heaps, if some values are rounded more coarsely than the rest.
    pub heaping: Option<f64>,
    /// The resolution: the data say nothing of finer structure. 0 for continuous data.
    pub step: f64,
    /// The least bandwidths that hide the typical gaps between tied values, and the heaps.
    pub hides_gaps: f64,
    pub hides_heaps: f64,
    /// The variance of counts at fine scales over that for independent values: 1 or more. Repeats,
    /// heaps and brackets raise it.
    pub excess_noise: f64,
    /// The number of independent, equally weighted observations that the whole sample is worth.
    /// Only weights and dependence lower it.
    pub effective_size: f64,
    /// The number of copies of each independent draw, where they repeat as Metropolis leaves them.
    pub copies: f64,
    /// From 0 to 1: how surely equal values are one observation, however many they are. Neither a
    /// lattice nor heaps then explain them.
    pub unexplained: f64,
    /// Whether any two observations are equal.
    has_ties: bool,
    /// `None` if that is the whole summary.
    smooth: Option<Summary>,
}

impl Diagnosis {
    /// For a sum of kernels. A doubtful point mass is taken out in part, so that the bandwidth
    /// does not jump when the doubt ends.
    pub fn of(summary: &Summary) -> Self {
        Self::new(summary, FEW_VALUES, |evidence| evidence)
    }

    /// For an estimate that keeps point masses. Each is taken whole, since that estimate would
    /// draw what was left of it as a needle. Fewer values will do to show one, since a category
    /// loses nothing by being kept as it is.
    pub fn with_whole_point_masses(summary: &Summary) -> Self {
        Self::new(summary, FEW_VALUES / 2.0, f64::ceil)
    }

    /// Point masses are sought among at least the `fewest` distinct values, and `taken` gives the
    /// share of one to take out, from the evidence for it in [0, 1].
    fn new(summary: &Summary, fewest: f64, taken: fn(f64) -> f64) -> Self {
        let mut diagnosis = Self {
            point_masses: Vec::new(),
            rounding: None,
            runs: Vec::new(),
            heaping: None,
            step: 0.0,
            hides_gaps: 0.0,
            hides_heaps: 0.0,
            excess_noise: summary.ties.as_ref().map_or(1.0, |ties| ties.uncounted_noise),
            effective_size: summary.independent_size(),
            copies: 1.0,
            unexplained: 0.0,
            has_ties: false,
            smooth: None,
        };
        let ((mut values, noise), is_exact) = (denoised(summary.values()), summary.ties.is_none());
        let [mass, self_pairs, pairs] =
            totals(&values, |it| [it.mass, it.self_pairs, it.mass * it.mass]);
        if pairs <= (1.0 + 1e-9) * self_pairs {
            return diagnosis;
        }
        diagnosis.has_ties = true;
        // The observations in cells that were cleared of ties.
        let mut untied = Atom { position: 0.0, mass: 0.0, self_pairs: 0.0 };
        if !summary.ties.as_ref().is_some_and(|ties| ties.are_typical) {
            untied.mass = (1.0 - mass).max(0.0);
            untied.self_pairs = (summary.self_pairs - self_pairs).max(0.0);
        }
        let distinct = values.len() as f64 + (untied.mass * summary.size).round();
        if distinct >= fewest {
            let (found, rest) =
                point_mass::split(&values, summary.size, noise.unwrap_or(0.0), taken);
            (diagnosis.point_masses, values) = (found, rest.into());
        }
        if !diagnosis.point_masses.is_empty() || (is_exact && noise.is_some()) {
            let exact = is_exact.then(|| values.to_vec());
            diagnosis.smooth = Some(point_mass::without(summary, exact, &diagnosis.point_masses));
        }
        lattice::take_strays(values.to_mut()).iter().for_each(|stray| untied.absorb(stray));
        if !values.is_empty() {
            let (smooth, uncounted) = (diagnosis.smooth.take(), diagnosis.excess_noise);
            diagnosis.judge_ties(&values, untied, distinct, smooth.as_ref().unwrap_or(summary));
            (diagnosis.smooth, diagnosis.excess_noise) =
                (smooth, diagnosis.excess_noise.max(uncounted));
        }
        // A lattice finer than the cells changes nothing, and is seen only by luck.
        diagnosis.rounding = diagnosis.rounding.filter(|&step| step > summary.cell_width);
        let for_copies = summary.effective_size() / diagnosis.copies;
        Self { effective_size: for_copies.min(diagnosis.effective_size), ..diagnosis }
    }

    /// Finds the resolution and the noise of `values` that hold no point masses. With the `untied`
    /// observations, they make up the `smooth` part, which has this many `distinct` values.
    fn judge_ties(&mut self, values: &[Atom], untied: Atom, distinct: f64, smooth: &Summary) {
        let [mass, self_pairs] = totals(values, |value| [value.mass, value.self_pairs]);
        let (total, all_pairs) = (mass + untied.mass, self_pairs + untied.self_pairs);
        let noise_of =
            |lattice: &Lattice| 1.0 + (lattice.dispersion() - 1.0) * self_pairs / all_pairs;
        let (lattice, heaps) = (Lattice::of(values), Heaps::of(values, total));
        let between = heaps.as_ref().map_or(values, |heaps| &heaps.between);
        let mut masses: Vec<f64> = between.iter().map(|value| value.mass).collect();
        if smooth.support.boundary == Boundary::Periodic {
            // Cut open where it is thinnest, so that the given cut does not show.
            let thinnest = (0..masses.len()).min_by(|&a, &b| masses[a].total_cmp(&masses[b]));
            masses.rotate_left(thinnest.unwrap_or(0));
        }
        self.step = lattice.resolution(untied.mass);
        self.hides_gaps = self.step * lattice::steps_to_hide(&masses, 1.0);
        self.rounding = lattice.step().filter(|_| self.step > 0.0);
        self.runs = self.rounding.map_or(Vec::new(), |_| lattice.runs());
        let (noise, size) = (noise_of(&lattice), total * total / all_pairs);
        self.excess_noise = noise;

        // Ties are copies of draws only if nothing else explains them, and they look the part: many
        // values, with counts no more varied than about geometric ones, for which this is under 2.
        let variation = noise * distinct / size;
        self.unexplained = (1.0 - lattice.evidence())
            * ramp(noise, 1.1, CLEARLY_RAISED)
            * ramp(distinct, 3.0 * FEW_VALUES, 6.0 * FEW_VALUES);
        let mut likeness = self.unexplained * ramp(variation, 5.0, 3.0);
        if let Some(heaps) = &heaps {
            // Tall values that make little of the noise are only its tail. As they make more, they
            // first coarsen the resolution, and once that hides them they stop counting as noise.
            let ratio = noise / noise_of(&Lattice::of(between));
            let dominance = ramp(ratio, 1.5, 2.0);
            // Heaps so far apart that hiding them blurs more than their noise would are left as that.
            let blur =
                heaps.least_bandwidth / (Spread::of(smooth).robust() * (noise / size).powf(0.2));
            let hidden = dominance * heaps.evidence * ramp(blur, 1.1, 0.7);
            self.heaping = (hidden > 0.5).then_some(heaps.interval);
            self.step = self.step.max(hidden * heaps.step);
            self.hides_heaps = hidden * heaps.least_bandwidth;
            self.excess_noise /= ratio.powf(hidden * ramp(ratio, 2.0, 4.0));
            self.unexplained *= 1.0 - hidden;
            likeness *= 1.0 - dominance;
        }
        self.excess_noise = self.excess_noise.powf(ramp(distinct, FEW_VALUES, 2.0 * FEW_VALUES));
        if likeness > 0.0 && !lattice.has_divisor(self.step / 300.0) {
            self.copies = noise.powf(likeness);
        }
    }

    /// The least bandwidth that hides the ties.
    pub fn least_bandwidth(&self) -> f64 {
        self.hides_gaps.max(self.hides_heaps)
    }

    /// The `summary` that was diagnosed, without its point masses. Its masses sum to 1 again.
    pub fn smooth<'a>(&'a self, summary: &'a Summary) -> &'a Summary {
        self.smooth.as_ref().unwrap_or(summary)
    }
}

/// 0 at `from` and before it, 1 at `to` and beyond, and linear between: a switch with no jump.
pub(crate) fn ramp(value: f64, from: f64, to: f64) -> f64 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}
