//! Points placed as the estimate's own mass is: its draws, and every integral over it.
//!
//! A kernel sum is a mixture, so no grid is needed, and far tails cost no more than the bulk.

use std::sync::OnceLock;

use glam::DVec3;

use super::estimator::Estimator;
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::grid::Atom;
use crate::base::kernel::Kernel;
use crate::base::lattice::evenly_spread;
use crate::base::support::Support;
use crate::estimate::line::{self, Density};

/// Enough for the probability inside a contour to have a standard error of at most 0.0014.
const PROBES: usize = 1 << 17;

/// Where every point has several probes, only those near a contour add to its error, and this
/// many do as well.
const FEWEST_PROBES: usize = 1 << 15;
const PROBES_PER_POINT: usize = 4;

/// About how long placing one point takes.
const NANOSECONDS: f64 = 40.0;

/// One node of a rule for integrating over the estimate.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Probe {
    pub position: DVec3,
    /// Their sum is 1.
    pub weight: f64,
    pub height: f64,
}

pub(crate) struct Sampler<'a> {
    estimator: &'a Estimator,
    offsets: &'static Offsets,
}

impl<'a> Sampler<'a> {
    pub fn new(estimator: &'a Estimator) -> Self {
        Self { estimator, offsets: Offsets::of(estimator.sum.bumps.kernel) }
    }

    /// The place that `uniforms` pick under the kernel of one point, and the share of that kernel
    /// which they pick from: the linear boundary kernel cuts off what is beyond a bound.
    pub fn place(&self, index: usize, uniforms: DVec3) -> (DVec3, f64) {
        let Estimator { sum, supports, .. } = self.estimator;
        let (frame, centre) = (&sum.bumps.frame, sum.bumps.cloud.points[index].position);
        let (widths, mut offset, mut share) =
            (frame.widths * sum.bumps.scale(index), DVec3::ZERO, 1.0);
        // In this order each coordinate moves only the axes that are still to come (Genz 1992).
        for (axis, mut uniform) in
            frame.order.into_iter().zip(uniforms.to_array()).take(frame.dimensions)
        {
            let (support, column) = (&supports[axis], frame.root.col(axis));
            if support.is_linear() {
                let [from, to] = [support.lower, support.upper].map(|bound| {
                    self.offsets
                        .cdf(((bound - centre[axis]) / widths[axis] - offset[axis]) / column[axis])
                });
                (share, uniform) = (share * (to - from), from + uniform * (to - from));
            }
            offset += column * self.offsets.quantile(uniform);
        }
        let x = centre + offset * widths;
        ([0, 1, 2].map(|axis| supports[axis].fold(x[axis])).into(), share)
    }

    /// The probe that `uniforms` pick under the kernel of one point.
    pub fn probe(&self, index: usize, uniforms: DVec3) -> Probe {
        let (position, share) = self.place(index, uniforms);
        let (plain, factor) = self.estimator.parts(position);
        Probe { position, weight: share * factor, height: plain * factor }
    }

    /// About how long one probe takes.
    pub fn nanoseconds(&self) -> f64 {
        NANOSECONDS + self.estimator.nanoseconds()
    }

    /// Evenly spread places under the kernels of `picks`, whose weights have the area as their mean.
    fn cover(&self, picks: &[usize], exec: &Exec) -> Result<Vec<Probe>> {
        let mut probes = vec![Probe::default(); picks.len()];
        exec.fill(&mut probes, self.nanoseconds(), |k| {
            self.probe(picks[k], evenly_spread(self.estimator.frame().dimensions, k))
        })?;
        Ok(probes)
    }

    /// The integral of the squared height, from `count` places.
    pub fn square(&self, count: usize, exec: &Exec) -> Result<f64> {
        let probes = self.cover(&self.estimator.sum.bumps.cloud.picks(count), exec)?;
        Ok(probes.iter().map(|probe| probe.weight * probe.height).sum::<f64>() / count as f64)
    }

    /// A rule for integrating over the whole estimate, highest first.
    pub fn probes(&self, exec: &Exec) -> Result<Vec<Probe>> {
        let cloud = &self.estimator.sum.bumps.cloud;
        let count = (PROBES_PER_POINT * cloud.points.len()).clamp(FEWEST_PROBES, PROBES);
        let probes = self.cover(&cloud.picks(count), exec)?;
        let total: f64 = probes.iter().map(|probe| probe.weight).sum();
        // Heights are ordered as their bits are, and an index in the last bits makes one key.
        let key = |(k, probe): (usize, &Probe)| {
            !probe.height.to_bits() / PROBES as u64 * PROBES as u64 + k as u64
        };
        let mut keys: Vec<u64> = probes.iter().enumerate().map(key).collect();
        keys.sort_unstable();
        let sorted = keys.iter().map(|&key| probes[(key % PROBES as u64) as usize]);
        Ok(sorted.map(|probe| Probe { weight: probe.weight / total, ..probe }).collect())
    }
}

/// A kernel as a distribution.
struct Offsets {
    kernel: Kernel,
    density: Density,
    /// At even steps of probability from 0 to 1.
    quantiles: Vec<f64>,
}

impl Offsets {
    const STEPS: u32 = 4096;

    fn of(kernel: Kernel) -> &'static Self {
        static ALL: [OnceLock<Offsets>; Kernel::ALL.len()] =
            [const { OnceLock::new() }; Kernel::ALL.len()];
        ALL[kernel as usize].get_or_init(|| {
            let atom = Atom { position: 0.0, mass: 1.0, self_pairs: 1.0 };
            let model = line::Model::sketch(vec![atom], kernel, 1.0, Support::default());
            let density = Density::new(line::Model { tol: 1e-8, ..model }, &Exec::default())
                .expect("nothing can cancel it");
            let quantile = |k| density.table().quantile(f64::from(k) / f64::from(Self::STEPS));
            Self { kernel, quantiles: (0..=Self::STEPS).map(quantile).collect(), density }
        })
    }

    fn cdf(&self, u: f64) -> f64 {
        0.5 + self.kernel.moments(0.0, u)[0]
    }

    fn quantile(&self, probability: f64) -> f64 {
        /// In the tails the quantiles bend too much to interpolate.
        const TAIL: f64 = 0.01;
        if !(TAIL..1.0 - TAIL).contains(&probability) {
            return self.density.table().quantile(probability.clamp(0.0, 1.0));
        }
        let position = probability * f64::from(Self::STEPS);
        let step = position as u32;
        let [low, high] = [0, 1].map(|next| self.quantiles[step as usize + next]);
        low + (position - f64::from(step)) * (high - low)
    }
}
