//! The immutable estimate, and its value at any point.

mod accuracy;
mod bounded;
mod count;
mod estimate;
pub(crate) mod multiscale;
mod table;
mod transformed;
mod variable;
mod view;

use std::sync::{Arc, OnceLock};

pub(crate) use accuracy::{
    DEFAULT_TOL, boundary_gain, default_tol, widest_cell, widest_cell_for_pdf, widest_rounded_cell,
};
pub(crate) use bounded::{BoundedSum, LinearKernel, bend};
use count::Count;
use estimate::Estimate;
use multiscale::{Blend, Draft, Multiscale};
pub use multiscale::{PointMass, RungWeight};
pub(crate) use table::Table;
pub(crate) use transformed::Transformed;
pub(crate) use variable::{Adaptation, Curvature, Scale, VariableSum, Variation};
pub use view::{MAX_NODES, View, Window};

use crate::base::error::Result;
use crate::base::exec::{Exec, cached, uncancelled};
use crate::base::grid::Atom;
use crate::base::kernel::Kernel;
use crate::base::support::Support;
use crate::sample::Column;
use crate::summary::line::Crowd;

/// All that defines an estimate, and all that is stored of it.
#[derive(Clone, Debug)]
pub(crate) struct Model {
    /// In order, with masses that sum to 1, from cells no wider than [`widest_cell`].
    pub atoms: Arc<Vec<Atom>>,
    /// The bulk of the sample, where counting it is enough. The atoms then hold only the rest.
    pub unsorted: Option<Arc<Crowd>>,
    /// For chains, the same mass split by blocks of draws, in coarser cells.
    pub blocks: Vec<Vec<Atom>>,
    pub kernel: Kernel,
    pub bandwidth: f64,
    /// `None` if that one bandwidth serves throughout.
    pub variation: Option<Variation>,
    /// For the multiscale estimate, which is no sum of kernels.
    pub blend: Option<Blend>,
    pub support: Support,
    pub tol: f64,
}

impl Model {
    /// A fixed estimate at the default tolerance, for a selector to work on.
    pub fn sketch(atoms: Vec<Atom>, kernel: Kernel, bandwidth: f64, support: Support) -> Self {
        let (atoms, blocks) = (atoms.into(), Vec::new());
        let (unsorted, variation, blend, tol) = (None, None, None, DEFAULT_TOL);
        Self { atoms, unsorted, blocks, kernel, bandwidth, variation, blend, support, tol }
    }

    /// Every observation, as sorted atoms.
    pub fn all_atoms(&self, exec: &Exec) -> Result<&Arc<Vec<Atom>>> {
        self.unsorted.as_ref().map_or(Ok(&self.atoms), |bulk| bulk.sorted_with(&self.atoms, exec))
    }

    /// Sums that miss by at most `error` times their peak.
    fn estimate(&self, error: f64, exec: &Exec) -> Result<Estimate> {
        if let Some(blend) = &self.blend {
            return Multiscale::new(self, blend.clone(), |_, _| (), error, exec)
                .map(Estimate::Multiscale);
        }
        Ok(match (&self.variation, &self.unsorted) {
            (Some(variation), _) => {
                Estimate::Variable(VariableSum::estimate(self, variation, error, exec)?)
            }
            (None, Some(bulk)) => Estimate::Counted(Count::new(self, bulk, error, exec)?.into()),
            (None, None) => Estimate::Fixed(self.fixed(error, exec)?),
        })
    }

    /// The sum over the atoms, with one bandwidth.
    fn fixed(&self, error: f64, exec: &Exec) -> Result<BoundedSum> {
        let Self { kernel, bandwidth, support, .. } = *self;
        let sum =
            |error| BoundedSum::new(self.atoms.clone(), kernel, bandwidth, support, error, exec);
        let panel = accuracy::panel_width(self.tol, kernel);
        Ok(match error {
            // The area takes thousands of values, too many to sum directly.
            0.0 if support.is_linear() => {
                sum(0.0)?.scaled_like(&sum(accuracy::PRECISE)?.normalised(panel))
            }
            _ => sum(error)?.normalised(panel),
        })
    }
}

/// An interval where an estimate has mass, and the scale of its finest detail there.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    pub from: f64,
    pub to: f64,
    pub bandwidth: f64,
}

impl Stretch {
    /// Whether floating-point numbers here are close enough for nodes `spacing` bandwidths apart.
    pub fn admits(&self, spacing: f64) -> bool {
        2.0 * self.from.abs().max(self.to.abs()) * f64::EPSILON < spacing * self.bandwidth
    }
}

/// A kernel density estimate. It owns all that it needs, and can be shared between threads.
#[derive(Clone, Debug)]
pub struct Density {
    model: Model,
    estimate: Estimate,
    /// Made on first use, since most fits are only plotted.
    precise: OnceLock<Estimate>,
    table: OnceLock<Table>,
}

impl Density {
    pub(crate) fn new(model: Model, exec: &Exec) -> Result<Self> {
        let estimate = model.estimate(accuracy::summing_error(model.tol), exec)?;
        Ok(Self::of(model, estimate))
    }

    /// The multiscale estimate, for a `model` that is yet to get its `blend`, and a blend that is yet
    /// to get its levels.
    pub(crate) fn levelled(
        model: Model,
        blend: Blend,
        level: impl FnOnce(&mut Blend, &[Draft]),
        exec: &Exec,
    ) -> Result<Self> {
        let estimate =
            Multiscale::new(&model, blend, level, accuracy::summing_error(model.tol), exec)?;
        let model = Model { blend: Some(estimate.blend.clone()), ..model };
        Ok(Self::of(model, Estimate::Multiscale(estimate)))
    }

    fn of(model: Model, estimate: Estimate) -> Self {
        Self { model, estimate, precise: OnceLock::new(), table: OnceLock::new() }
    }

    pub(crate) fn model(&self) -> &Model {
        &self.model
    }

    #[inline(always)]
    pub(crate) fn estimate(&self) -> &Estimate {
        &self.estimate
    }

    /// The number of axes: 1.
    pub fn dimensions(&self) -> usize {
        1
    }

    /// The kernel's standard deviation, h. Where that varies, its geometric mean over the sample.
    pub fn bandwidth(&self) -> f64 {
        self.model.bandwidth
    }

    /// The bandwidth at `x`: h(x) for the multiscale and the local estimator, the one that an
    /// observation there gets for the adaptive estimator, and otherwise h. Beyond a bound it is the
    /// one at the bound.
    pub fn local_bandwidth(&self, x: f64) -> f64 {
        let Support { lower, upper, .. } = self.model.support;
        if x.is_nan() { x } else { self.estimate.bandwidth_at(x.clamp(lower, upper)) }
    }

    /// The least bandwidth in use anywhere.
    pub(crate) fn narrowest_bandwidth(&self) -> f64 {
        match &self.estimate {
            Estimate::Variable(sum) => sum.narrowest,
            Estimate::Multiscale(estimate) => estimate.narrowest(),
            Estimate::Transformed(estimate) => estimate.narrowest(&self.model.atoms),
            _ => self.bandwidth(),
        }
    }

    /// The values that have a probability of their own, in order. Only the multiscale estimate
    /// keeps them so: its density shows each as a very narrow spike of that area, and its
    /// probabilities, quantiles, moments and draws have it at the value itself.
    pub fn point_masses(&self) -> &[PointMass] {
        match &self.estimate {
            Estimate::Multiscale(estimate) => &estimate.point_masses,
            Estimate::Transformed(estimate) => &estimate.point_masses,
            _ => &[],
        }
    }

    /// The value of the point mass whose spike reaches `x`, if any does.
    pub(crate) fn point_mass_near(&self, x: f64) -> Option<f64> {
        self.point_masses().iter().find(|it| (x - it.value).abs() <= it.reach).map(|it| it.value)
    }

    /// The multiscale estimate, if that is what this is.
    pub(crate) fn multiscale(&self) -> Option<&Multiscale> {
        if let Estimate::Multiscale(estimate) = &self.estimate { Some(estimate) } else { None }
    }

    /// The adaptive estimator's α, and 0 for any other.
    pub fn sensitivity(&self) -> f64 {
        match self.model.variation {
            Some(Variation::Adaptive(adaptation)) => adaptation.sensitivity,
            _ => 0.0,
        }
    }

    /// The kernel.
    pub fn kernel(&self) -> Kernel {
        self.model.kernel
    }

    /// The bounds, and what is done at them.
    pub fn support(&self) -> Support {
        self.model.support
    }

    /// The same as a list with one entry, as a joint estimate gives them.
    pub fn supports(&self) -> &[Support] {
        std::slice::from_ref(&self.model.support)
    }

    /// The most by which any value differs from the direct sum, as a share of the peak.
    pub fn tol(&self) -> f64 {
        self.model.tol
    }

    /// The density at `x`: never negative, and NaN only if `x` is.
    #[inline(always)]
    pub fn pdf(&self, x: f64) -> f64 {
        match x {
            _ if x.is_nan() => x,
            _ if self.model.support.excludes(x) => 0.0,
            _ => self.estimate().pdf(x),
        }
    }

    /// The log density at `x`. With the Gaussian kernel it is finite throughout the support, and
    /// within 10⁻³ × max(1, |log f|), far into the tails where [`pdf`](Self::pdf) is 0.
    pub fn log_pdf(&self, x: f64) -> f64 {
        match x {
            _ if x.is_nan() => x,
            _ if self.model.support.excludes(x) => f64::NEG_INFINITY,
            _ => self.estimate().log_pdf(x),
        }
    }

    /// Writes the density at each of `points` to `out`.
    pub(crate) fn pdf_at_each(&self, points: Column, out: &mut [f64], exec: &Exec) -> Result<()> {
        #[inline(never)]
        fn anywhere(density: &Density, x: f64) -> f64 {
            density.pdf(x)
        }
        let estimate = self.estimate.ready(&exec.starting())?;
        let nanoseconds = estimate.nanoseconds_among(points.len());
        if let Estimate::Fixed(sum) = estimate
            && let Some((from, to, spline)) = sum.shortcut()
        {
            return points.map_into(
                out,
                nanoseconds,
                exec,
                #[inline(always)]
                move |x| if x > from && x < to { spline(x) } else { anywhere(self, x) },
            );
        }
        points.map_into(out, nanoseconds, exec, |x| anywhere(self, x))
    }

    /// The estimate by fast sums that are precise enough to differentiate.
    pub(crate) fn precise(&self, exec: &Exec) -> Result<&Estimate> {
        cached(&self.precise, || match &self.estimate {
            Estimate::Variable(sum) => Ok(Estimate::Variable(sum.without_shortcuts())),
            Estimate::Transformed(it) => Ok(Estimate::Transformed(it.precise(exec)?.into())),
            _ => self.model.estimate(accuracy::PRECISE, exec),
        })
    }

    /// The distribution function, tabulated. The first call does the work, under `exec`.
    pub(crate) fn tabulate(&self, exec: &Exec) -> Result<&Table> {
        cached(&self.table, || {
            if let Some(estimate) = self.transformed() {
                return estimate.table(exec);
            }
            let (is_direct, start) = (accuracy::summing_error(self.tol()) == 0.0, exec.starting());
            let estimate = if is_direct { self.precise(&start)? } else { &self.estimate };
            Table::new(&self.model, estimate.ready(&start)?, exec)
        })
    }

    /// The same, for a call that has no [`Exec`].
    #[inline]
    pub(crate) fn table(&self) -> &Table {
        self.table.get().unwrap_or_else(|| uncancelled(|exec| self.tabulate(exec)))
    }
}
