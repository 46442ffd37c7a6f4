//! Any estimator, as the queries see it.

use super::count::Count;
use super::multiscale::Multiscale;
use super::transformed::Transformed;
use super::variable::VariableSum;
use super::{BoundedSum, Stretch};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::support::Support;
use crate::sample::Column;

/// Values run on smoothly past the bounds; cutting them off there is the caller's part.
///
/// A new estimator needs the methods that `either!` calls. The other methods have a general route.
#[derive(Clone, Debug)]
pub(crate) enum Estimate {
    Fixed(BoundedSum),
    Variable(VariableSum),
    Counted(Box<Count>),
    Multiscale(Multiscale),
    Transformed(Box<Transformed>),
}

macro_rules! either {
    ($estimate:expr, $sum:ident => $value:expr) => {
        match $estimate {
            Estimate::Fixed($sum) => $value,
            Estimate::Variable($sum) => $value,
            Estimate::Multiscale($sum) => $value,
            Estimate::Transformed($sum) => $value,
            Estimate::Counted(count) => {
                let $sum = count.sum();
                $value
            }
        }
    };
}

impl Estimate {
    /// The same estimate, once it has done under `exec` what it puts off until it is queried.
    pub fn ready(&self, exec: &Exec) -> Result<&Self> {
        match self {
            Self::Counted(count) => count.sorted(exec),
            Self::Transformed(estimate) => estimate.inner.estimate.ready(exec).and(Ok(self)),
            _ => Ok(self),
        }
    }

    #[inline(always)]
    pub fn pdf(&self, x: f64) -> f64 {
        either!(self, sum => sum.pdf(x))
    }

    /// The density at each of some rising `nodes`, and 0 outside the `support`.
    pub fn pdf_along(&self, nodes: &[f64], support: &Support, exec: &Exec) -> Result<Vec<f64>> {
        match self {
            Self::Fixed(sum) => sum.pdf_along_with(nodes, exec),
            Self::Counted(count) => count.pdf_along(nodes, *exec),
            Self::Multiscale(estimate) => estimate.pdf_along(nodes, exec),
            _ => {
                let mut densities = vec![0.0; nodes.len()];
                let nanoseconds = self.nanoseconds_among(nodes.len());
                let pdf = |x: f64| if support.excludes(x) { 0.0 } else { self.pdf(x) };
                Column::from(nodes).map_into(&mut densities, nanoseconds, exec, pdf)?;
                Ok(densities)
            }
        }
    }

    /// The part of the density that only shows point masses.
    pub fn spikes_at(&self, x: f64) -> f64 {
        match self {
            Self::Multiscale(estimate) => estimate.spikes_at(x),
            Self::Transformed(estimate) => estimate.spikes_at(x),
            _ => 0.0,
        }
    }

    pub fn log_pdf(&self, x: f64) -> f64 {
        either!(self, sum => sum.log_pdf(x))
    }

    /// The bandwidth that belongs to `x`.
    pub fn bandwidth_at(&self, x: f64) -> f64 {
        either!(self, sum => sum.bandwidth_at(x))
    }

    /// What a unit of mass at each position adds at `x`, with the bandwidths held as they are.
    pub fn influence(&self, x: f64) -> Box<dyn Fn(f64) -> f64 + '_> {
        either!(self, sum => Box::new(sum.influence(x)))
    }

    /// The distance beyond which no atom adds anything at `x`.
    pub fn reach_at(&self, x: f64) -> f64 {
        either!(self, sum => sum.reach_at(x))
    }

    /// The parts of the support within `margin` bandwidths of an atom, in order. They may touch.
    pub fn stretches(&self, margin: f64) -> Vec<Stretch> {
        match self {
            Self::Counted(count) => count.stretches(margin),
            _ => either!(self, sum => sum.stretches(margin)),
        }
    }

    /// Where there is a jump or a corner large enough to trouble a quadrature, in order.
    pub fn corners(&self) -> Vec<f64> {
        either!(self, sum => sum.corners())
    }

    /// About how long one value takes.
    pub fn nanoseconds(&self) -> f64 {
        either!(self, sum => sum.nanoseconds())
    }

    /// The same for each of this many values, with their share of what is done once for all.
    pub fn nanoseconds_among(&self, values: usize) -> f64 {
        match self {
            Self::Variable(sum) => sum.nanoseconds_among(values),
            _ => self.nanoseconds(),
        }
    }
}
