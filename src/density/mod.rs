//! The immutable estimate, and its value at any point.

mod accuracy;
mod compact;
mod gaussian;
mod view;

pub(crate) use accuracy::{DEFAULT_TOL, widest_cell};
use compact::RunningSums;
use gaussian::Patches;
pub use view::{MAX_NODES, View, Window};

use crate::direct;
use crate::error::{Result, ensure};
use crate::exec::{Exec, vectorised};
use crate::grid::Atom;
use crate::kernel::Kernel;
use crate::sample::{BLOCK, Column};

/// What to compute at each point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// The density.
    Pdf,
    /// Its natural logarithm.
    LogPdf,
}

/// A kernel density estimate. It owns all that it needs, and can be shared between threads.
#[derive(Clone, Debug)]
pub struct Density {
    atoms: Vec<Atom>,
    kernel: Kernel,
    bandwidth: f64,
    tol: f64,
    route: Route,
}

/// How the sum over the atoms is taken.
#[derive(Clone, Debug)]
enum Route {
    Direct,
    Gaussian(Patches),
    Compact(RunningSums),
}

impl Density {
    /// The estimate for sorted atoms of total mass 1, from cells no wider than [`widest_cell`].
    pub(crate) fn new(
        atoms: Vec<Atom>,
        kernel: Kernel,
        bandwidth: f64,
        tol: f64,
        exec: &Exec,
    ) -> Result<Self> {
        let route = match (accuracy::summing_error(tol), kernel.profile()) {
            (None, _) => Route::Direct,
            (Some(error), None) => Route::Gaussian(Patches::new(&atoms, bandwidth, error, exec)?),
            (Some(_), Some(profile)) => {
                Route::Compact(RunningSums::new(&atoms, profile, kernel.half_width(), bandwidth))
            }
        };
        Ok(Self { atoms, kernel, bandwidth, tol, route })
    }

    /// The kernel's standard deviation, h.
    pub fn bandwidth(&self) -> f64 {
        self.bandwidth
    }

    /// The kernel.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The most by which any value differs from the direct sum, as a share of the peak.
    pub fn tol(&self) -> f64 {
        self.tol
    }

    pub(crate) fn atoms(&self) -> &[Atom] {
        &self.atoms
    }

    /// The density at `x`: never negative, and NaN only if `x` is.
    #[inline(always)]
    pub fn pdf(&self, x: f64) -> f64 {
        let (atoms, h) = (&self.atoms, self.bandwidth);
        match &self.route {
            _ if x.is_nan() => x,
            Route::Direct => direct::density(atoms, self.kernel, h, self.kernel.reach(), x),
            Route::Gaussian(patches) => patches.density(atoms, h, x),
            Route::Compact(sums) => sums.density(atoms, h, x),
        }
    }

    /// The log density at `x`. With the Gaussian kernel it is finite for every finite `x`, and
    /// within 10⁻³ × max(1, |log f|), far into the tails where [`pdf`](Self::pdf) is 0.
    pub fn log_pdf(&self, x: f64) -> f64 {
        match (&self.route, self.kernel) {
            _ if x.is_nan() => x,
            (Route::Gaussian(patches), _) => patches.log_density(&self.atoms, self.bandwidth, x),
            (_, Kernel::Gaussian) => direct::gaussian_log_density(&self.atoms, self.bandwidth, x),
            _ => self.pdf(x).ln(),
        }
    }

    /// Writes a quantity at each of `points` to `out`, which must be as long.
    pub fn evaluate<'a>(
        &self,
        quantity: Quantity,
        points: impl Into<Column<'a>>,
        out: &mut [f64],
        exec: &Exec,
    ) -> Result<()> {
        /// Nanoseconds of work between two reports of progress.
        const JOB: f64 = 1e6;
        let points = points.into();
        let (given, room) = (points.len(), out.len());
        ensure!(given == room, LengthMismatch, "{given} points, but room for {room} values");
        let nanoseconds = match self.route {
            Route::Direct => 10.0 * self.atoms.len() as f64,
            Route::Gaussian(_) if quantity == Quantity::Pdf => 5.0,
            _ => 100.0,
        };
        let per_job = (JOB / nanoseconds) as usize + 1;
        let work = |buffer: &mut Vec<f64>, (job, out): (usize, &mut [f64])| {
            for (start, out) in (job * per_job..).step_by(BLOCK).zip(out.chunks_mut(BLOCK)) {
                let pairs = points.block(start..start + out.len(), buffer).iter().zip(out);
                match quantity {
                    Quantity::Pdf => vectorised(
                        #[inline(always)]
                        || pairs.for_each(|(&x, value)| *value = self.pdf(x)),
                    ),
                    Quantity::LogPdf => pairs.for_each(|(&x, value)| *value = self.log_pdf(x)),
                }
            }
        };
        let jobs = out.chunks_mut(per_job).enumerate();
        exec.share(jobs, nanoseconds * given as f64, Vec::new, work).map(drop)
    }
}
