//! The multiscale estimate: local log-quadratic fits at a ladder of bandwidths, weighed differently
//! at each place, beside any point masses. `docs/multiscale.md` gives the formula.

mod blend;
mod curve;
mod cut;
mod formula;
mod panel;
mod rung;

pub use blend::RungWeight;
pub(crate) use blend::{Blend, Level, Part, Weights};
use curve::Curve;
use formula::Formula;
pub(crate) use panel::Draft;
use panel::exponential;
pub(crate) use rung::CutKernels;

use super::variable::stretches;
use super::{Model, Stretch};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::kernel::Kernel;
use crate::base::support::Support;

/// A point mass has no density, so it shows in the estimate's as a Gaussian of the same area, this
/// share of the local bandwidth wide. Probabilities, quantiles and draws keep it at its value.
const SPIKE_WIDTH: f64 = 1.0 / 1024.0;

/// A spike ends this many of its widths from its value.
const SPIKE_REACH: f64 = 8.0;

/// A value that has a probability of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointMass {
    /// Where it is.
    pub value: f64,
    /// Its probability.
    pub probability: f64,
    /// The spike that shows it in the density ends this far from it.
    pub reach: f64,
}

impl PointMass {
    fn width(&self) -> f64 {
        self.reach / SPIKE_REACH
    }

    /// The spike's height at `x`. All of its area is inside the `support`.
    fn density(&self, x: f64, support: &Support) -> f64 {
        let [u, lower, upper] =
            [x, support.lower, support.upper].map(|x| (x - self.value) / self.width());
        let inside = Kernel::Gaussian.moments(lower, upper)[0];
        self.probability / inside / self.width() * Kernel::Gaussian.pdf(u)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Multiscale {
    pub blend: Blend,
    bandwidth: f64,
    support: Support,
    curves: Vec<Curve>,
    pub point_masses: Vec<PointMass>,
}

impl Multiscale {
    /// The estimate, within `error` of the peak of its smooth part. `level` may give the `blend`
    /// levels, once it sees a draft of each part.
    pub fn new(
        model: &Model,
        mut blend: Blend,
        level: impl FnOnce(&mut Blend, &[Draft]),
        error: f64,
        exec: &Exec,
    ) -> Result<Self> {
        /// Rounding in the local fits leaves about this much.
        const LEAST_ERROR: f64 = 1e-11;
        let (&Model { ref atoms, bandwidth, support, .. }, exec) = (model, &exec.finished());
        let (error, smooth_share) = (error.max(LEAST_ERROR), blend.smooth_share());
        let draft = |part: &Part| {
            let formula = Formula::new(atoms, (&blend, part), bandwidth, support, error / 2.0);
            Draft::new(formula, blend.extremes, exec)
        };
        let drafts: Vec<Draft> = blend.parts.iter().map(draft).collect::<Result<_>>()?;
        level(&mut blend, &drafts);
        let curve = |(mut draft, part): (Draft, &Part)| {
            draft
                .formula
                .part
                .weights
                .iter_mut()
                .zip(&part.weights)
                .for_each(|(own, new)| own.level = new.level);
            Curve::new(draft, smooth_share * part.share, &blend, error, exec)
        };
        let point_mass = |(index, &(value, probability)): (usize, &(f64, f64))| {
            let local = blend.bandwidth_at(value, bandwidth, &support).min(bandwidth);
            // Spikes must not overlap, and far from zero one must still span many floating-point numbers.
            let others = [index.wrapping_sub(1), index + 1].map(|it| blend.point_masses.get(it));
            let room = others.iter().flatten().map(|it| (it.0 - value).abs() / 2.0 / SPIKE_REACH);
            let width =
                room.fold(SPIKE_WIDTH * local, f64::min).max(1e4 * f64::EPSILON * value.abs());
            PointMass { value, probability, reach: SPIKE_REACH * width }
        };
        Ok(Self {
            curves: drafts.into_iter().zip(&blend.parts).map(curve).collect::<Result<_>>()?,
            point_masses: blend.point_masses.iter().enumerate().map(point_mass).collect(),
            blend,
            bandwidth,
            support,
        })
    }

    /// What the point masses add to the density.
    #[inline(always)]
    pub fn spikes_at(&self, x: f64) -> f64 {
        let after = self.point_masses.partition_point(|mass| mass.value < x);
        let beside = self.point_masses[after.saturating_sub(1)..].iter().take(2);
        let near = beside.filter(|mass| (x - mass.value).abs() < mass.reach);
        near.map(|mass| mass.density(x, &self.support)).sum()
    }

    #[inline]
    pub fn pdf(&self, x: f64) -> f64 {
        self.curves.iter().map(|curve| exponential(curve.log_pdf(x))).sum::<f64>()
            + self.spikes_at(x)
    }

    /// The [`pdf`](Self::pdf) at each of some rising `nodes`, and 0 outside the support.
    pub fn pdf_along(&self, nodes: &[f64], exec: &Exec) -> Result<Vec<f64>> {
        const NANOSECONDS: f64 = 4.0;
        let Support { lower, upper, .. } = self.support;
        let inside = nodes.partition_point(|&x| x < lower)..nodes.partition_point(|&x| x <= upper);
        let mut densities = vec![0.0; nodes.len()];
        exec.share_slices(&mut densities[inside.clone()], NANOSECONDS, |first, sums| {
            let nodes = &nodes[inside.start + first..][..sums.len()];
            self.curves.iter().for_each(|curve| curve.add_along(nodes, sums));
            if !self.point_masses.is_empty() {
                sums.iter_mut().zip(nodes).for_each(|(sum, &x)| *sum += self.spikes_at(x));
            }
        })?;
        Ok(densities)
    }

    pub fn log_pdf(&self, x: f64) -> f64 {
        if x.is_infinite() {
            return f64::NEG_INFINITY;
        }
        let add = |sum: f64, term: f64| sum.max(term) + exponential(-(sum - term).abs()).ln_1p();
        let spikes = Some(self.spikes_at(x)).filter(|&height| height > 0.0).map(f64::ln);
        let terms = self.curves.iter().map(|curve| curve.log_pdf(x)).chain(spikes);
        terms.reduce(add).unwrap_or(f64::MIN)
    }

    /// About the greatest density of the smooth part.
    pub fn peak(&self) -> f64 {
        exponential(self.log_peak())
    }

    fn log_peak(&self) -> f64 {
        self.curves.iter().map(Curve::log_peak).fold(f64::MIN, f64::max)
    }

    /// A row of stretches that cover the data, each with the bandwidth of a fixed estimate that
    /// bends as sharply as this one does there.
    pub fn sharpness(&self) -> Vec<Stretch> {
        stretches::finest(self.details_below(f64::MIN).collect(), &self.support)
    }

    /// Stretches that cover the data, each with the bandwidth of a fixed estimate that needs cells
    /// as fine as this one does there. They may be wider where it is below its peak.
    pub fn details(&self) -> impl Iterator<Item = Stretch> {
        self.details_below(self.log_peak())
    }

    fn details_below(&self, log_peak: f64) -> impl Iterator<Item = Stretch> {
        let ([first, last], all) = (self.blend.extremes, self.curves.iter());
        let among_data =
            move |it: Stretch| Stretch { from: it.from.max(first), to: it.to.min(last), ..it };
        all.flat_map(move |curve| curve.details(log_peak))
            .map(among_data)
            .filter(|it| it.from <= it.to)
    }

    /// The least that the local bandwidth is anywhere.
    pub fn narrowest(&self) -> f64 {
        let knots = self.blend.parts.iter().flat_map(|part| &part.knots);
        knots.map(|&x| self.bandwidth_at(x)).fold(f64::MAX, f64::min)
    }

    /// The height of a bump at `x` that holds about a quarter of one observation. Lower ones are
    /// ripples of the blend itself.
    pub fn least_bump(&self, x: f64) -> f64 {
        0.2 * self.blend.unit * self.blend.smooth_share() / self.bandwidth_at(x)
    }

    pub fn bandwidth_at(&self, x: f64) -> f64 {
        self.blend.bandwidth_at(x, self.bandwidth, &self.support)
    }

    /// What a unit of mass at each position adds at `x`, to first order. Beyond a hard edge or far
    /// down a tail, the density follows that where the tail starts.
    pub fn influence(&self, x: f64) -> impl Fn(f64) -> f64 {
        let of_curve = |curve: &Curve| {
            let [from, to] = curve.ends();
            (exponential(curve.log_pdf(x)), curve.formula.influence(x.clamp(from, to)))
        };
        let parts: Vec<_> = self.curves.iter().map(of_curve).collect();
        move |position| parts.iter().map(|(density, of_log)| density * of_log(position)).sum()
    }

    pub fn reach_at(&self, x: f64) -> f64 {
        let of_curve = |curve: &Curve| {
            let [from, to] = curve.ends();
            let inside = x.clamp(from, to);
            (x - inside).abs() + curve.formula.reach_at(inside)
        };
        self.curves.iter().map(of_curve).fold(0.0, f64::max)
    }

    /// An exponential tail is followed until it has fallen as far as a Gaussian at `margin`.
    pub fn stretches(&self, margin: f64) -> Vec<Stretch> {
        let lengths = margin * margin / 2.0;
        let spikes = self.point_masses.iter().map(|mass| Stretch {
            from: mass.value - mass.reach,
            to: mass.value + mass.reach,
            bandwidth: mass.width(),
        });
        let smooth = self.curves.iter().flat_map(|curve| curve.stretches(lengths));
        stretches::finest(smooth.chain(spikes).collect(), &self.support)
    }

    /// The interval that holds all but a negligible part of the probability.
    pub fn extent(&self) -> (f64, f64) {
        const BEYOND: f64 = 2e-5;
        let smooth =
            self.curves.iter().map(|curve| curve.extent(BEYOND.min(self.blend.unit / 4.0)));
        let spikes =
            self.point_masses.iter().map(|mass| [mass.value - mass.reach, mass.value + mass.reach]);
        let hull = |(low, high): (f64, f64), [from, to]: [f64; 2]| (low.min(from), high.max(to));
        smooth.chain(spikes).fold((f64::MAX, f64::MIN), hull)
    }

    /// Where the tails start, since the slope may jump there, and the point masses.
    pub fn corners(&self) -> Vec<f64> {
        let masses = self.point_masses.iter().map(|mass| mass.value);
        let mut corners: Vec<f64> =
            self.curves.iter().flat_map(Curve::ends).chain(masses).collect();
        corners.sort_by(f64::total_cmp);
        corners
    }

    pub fn nanoseconds(&self) -> f64 {
        20.0 * self.curves.len() as f64
    }
}
