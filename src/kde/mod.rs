//! The options, and the route from data to a fit.

mod fit;
mod stored;

use std::ops::ControlFlow;

pub use fit::Fit;

use crate::bandwidth::{self, Bandwidth, Method, Selection};
use crate::density::{DEFAULT_TOL, Density, widest_cell};
use crate::error::{Brief, Result, ensure};
use crate::exec::Exec;
use crate::kernel::Kernel;
use crate::sample::{MAX_MAGNITUDE, Rows, Sample};
use crate::summary::{Resolution, Summary};

/// Estimates the density of a sample, with the Gaussian kernel and the `auto` bandwidth.
///
/// ```
/// let fit = kernfold::kde(&[1.2, 1.9, 2.1, 2.4, 3.6, 4.1, 4.3, 4.4, 4.8])?;
/// assert!(fit.pdf(4.3) > fit.pdf(0.0));
/// # Ok::<(), kernfold::Error>(())
/// ```
pub fn kde<'a>(sample: impl Into<Sample<'a>>) -> Result<Fit> {
    Kde::new().fit(sample)
}

/// The options of an estimate. They are checked when they are used.
#[derive(Clone, Copy)]
pub struct Kde<'a> {
    kernel: Kernel,
    bandwidth: Bandwidth,
    adjust: f64,
    tol: f64,
    exec: Exec<'a>,
}

impl Default for Kde<'_> {
    fn default() -> Self {
        let (kernel, bandwidth) = (Kernel::default(), Method::default().into());
        Self { kernel, bandwidth, adjust: 1.0, tol: DEFAULT_TOL, exec: Exec::default() }
    }
}

impl<'a> Kde<'a> {
    /// The defaults: the Gaussian kernel, the `auto` bandwidth and a tolerance of 10⁻⁴.
    pub fn new() -> Self {
        Self::default()
    }

    /// The kernel, which the selectors use too.
    #[must_use]
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// A number, which is the kernel's standard deviation, or a [`Method`].
    #[must_use]
    pub fn bandwidth(self, bandwidth: impl Into<Bandwidth>) -> Self {
        Self { bandwidth: bandwidth.into(), ..self }
    }

    /// Multiplies the bandwidth, whether it is given or chosen.
    #[must_use]
    pub fn adjust(self, adjust: f64) -> Self {
        Self { adjust, ..self }
    }

    /// The most by which the estimate may differ from the direct sum anywhere, as a share of its
    /// peak. 0 asks for the direct sum itself.
    #[must_use]
    pub fn tol(self, tol: f64) -> Self {
        Self { tol, ..self }
    }

    /// See [`Exec::threads`].
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { exec: self.exec.threads(threads), ..self }
    }

    /// See [`Exec::progress`].
    #[must_use]
    pub fn progress(self, progress: &'a dyn Fn(f64) -> ControlFlow<()>) -> Self {
        Self { exec: self.exec.progress(progress), ..self }
    }

    /// Estimates the density.
    pub fn fit<'s>(&self, sample: impl Into<Sample<'s>>) -> Result<Fit> {
        let mut job = Job::start(self, &sample.into())?;
        let (summary, selection) = job.choose()?;
        let summary = job.fine_enough_for(selection.bandwidth, summary)?;
        let (size, effective_size) = (summary.size, summary.effective_size());
        let Selection { bandwidth, method, notes, .. } = selection;
        let density = Density::new(summary.atoms, self.kernel, bandwidth, self.tol, &job.exec)?;
        job.exec.report(1.0)?;
        Ok(Fit { density, method, size, effective_size, notes })
    }

    /// Chooses the bandwidth that [`fit`](Self::fit) would use, and reports how.
    pub fn select<'s>(&self, sample: impl Into<Sample<'s>>) -> Result<Selection> {
        let mut job = Job::start(self, &sample.into())?;
        let (_, selection) = job.choose()?;
        job.exec.report(1.0)?;
        Ok(selection)
    }

    /// The score of the method, which is [`Method::Lscv`] or [`Method::M1`], at each bandwidth.
    pub fn cv_score<'s>(&self, sample: impl Into<Sample<'s>>, at: &[f64]) -> Result<Vec<f64>> {
        let mut job = Job::start(self, &sample.into())?;
        let Bandwidth::Select(method) = self.bandwidth else {
            let message = "a score needs a method, such as \"lscv\", in place of a bandwidth";
            return Err(crate::Error::new(crate::ErrorKind::Unsupported, message));
        };
        for (row, &h) in at.iter().enumerate() {
            check_bandwidth(h).map_err(|error| error.at_row(row))?;
        }
        let smallest = at.iter().copied().fold(MAX_MAGNITUDE, f64::min);
        let summary = job.summarise_for(smallest)?;
        let summary = job.fine_enough_for(smallest, summary)?;
        let is_exact = self.tol < DEFAULT_TOL;
        let score = |(done, &h): (usize, &f64)| {
            let exec = job.exec.step(1.0 / (at.len() - done) as f64);
            exec.report(0.0)?;
            bandwidth::score(method, self.kernel, &summary, h, is_exact, &exec)
        };
        let scores = at.iter().enumerate().map(score).collect::<Result<_>>()?;
        job.exec.report(1.0)?;
        Ok(scores)
    }
}

fn check_bandwidth(h: f64) -> Result<()> {
    ensure!(
        h > 0.0 && h.is_finite(),
        BadBandwidth,
        "the bandwidth must be positive and finite, not {}",
        Brief(h)
    );
    ensure!(
        (1.0 / MAX_MAGNITUDE..=MAX_MAGNITUDE).contains(&h),
        BadBandwidth,
        "the bandwidth {} is outside the limits of 1e-300 and 1e300; rescale the data",
        Brief(h)
    );
    Ok(())
}

fn check_tol(tol: f64) -> Result<()> {
    ensure!((0.0..1.0).contains(&tol), BadArgument, "tol must be in [0, 1), not {}", Brief(tol));
    Ok(())
}

/// One call: checked options, checked rows, and the progress that is left to report.
struct Job<'a, 's> {
    options: &'a Kde<'a>,
    rows: Rows<'s>,
    exec: Exec<'a>,
}

impl<'a, 's> Job<'a, 's> {
    fn start(options: &'a Kde<'a>, sample: &Sample<'s>) -> Result<Self> {
        let Kde { adjust, tol, exec, .. } = *options;
        check_tol(tol)?;
        ensure!(
            adjust > 0.0 && adjust.is_finite(),
            BadBandwidth,
            "adjust must be positive and finite, not {}",
            Brief(adjust)
        );
        Ok(Self { options, rows: sample.rows(&exec)?, exec })
    }

    fn summarise(&mut self, resolution: Resolution) -> Result<Summary> {
        Summary::new(&self.rows, resolution, self.exec.step(0.7))
    }

    /// A summary that will do for this bandwidth if the data are smooth.
    fn summarise_for(&mut self, h: f64) -> Result<Summary> {
        self.summarise(Resolution::Width(widest_cell(
            self.options.kernel,
            h,
            self.options.tol,
            &[],
        )))
    }

    /// Goes back to the data if the cells are too wide for the tolerance at this bandwidth.
    fn fine_enough_for(&mut self, h: f64, mut summary: Summary) -> Result<Summary> {
        let Kde { kernel, tol, .. } = *self.options;
        while summary.cell_width > 0.0 {
            let widest = widest_cell(kernel, h, tol, &summary.atoms);
            if summary.cell_width <= widest {
                break;
            }
            // Narrower cells are lighter too, which the width for smooth data allows for.
            let for_smooth = widest_cell(kernel, h, tol, &[]);
            let width =
                if for_smooth < summary.cell_width && widest == 0.0 { for_smooth } else { widest };
            summary = self.summarise(Resolution::Width(width))?;
        }
        Ok(summary)
    }

    /// The adjusted bandwidth, and the summary that was made on the way.
    fn choose(&mut self) -> Result<(Summary, Selection)> {
        let Kde { bandwidth, adjust, .. } = *self.options;
        let (summary, mut selection) = match bandwidth {
            Bandwidth::Fixed(bandwidth) => {
                check_bandwidth(bandwidth).and(check_bandwidth(adjust * bandwidth))?;
                let selection = Selection { bandwidth, ..Selection::default() };
                (self.summarise_for(adjust * bandwidth)?, selection)
            }
            Bandwidth::Select(method) => self.search(method)?,
        };
        selection.bandwidth *= adjust;
        check_bandwidth(selection.bandwidth)?;
        selection.notes.splice(..0, summary.dropped_note());
        Ok((summary, selection))
    }

    /// Selects on finer and finer cells, until they are fine enough for the answer.
    ///
    /// The cells depend on neither `tol` nor `adjust`, so the answer does not.
    fn search(&mut self, method: Method) -> Result<(Summary, Selection)> {
        /// Keeps a first guess that is a little high from costing a second pass.
        const MARGIN: f64 = 0.8;
        let kernel = self.options.kernel;
        let share = MARGIN * widest_cell(kernel, 1.0, DEFAULT_TOL, &[]).max(1.0 / 128.0);
        let mut resolution = Resolution::Relative(share);
        loop {
            let summary = self.summarise(resolution)?;
            let exec = self.exec.step(0.5);
            let selection = bandwidth::select(method, kernel, &summary, &self.rows, exec)?;
            if summary.cell_width <= bandwidth::WIDEST_CELL * selection.bandwidth {
                return Ok((summary, selection));
            }
            resolution = Resolution::Width(share * selection.bandwidth);
        }
    }
}
