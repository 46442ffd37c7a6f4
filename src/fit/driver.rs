//! The steps of a call, which are the same in every dimension.

use std::ops::ControlFlow;

use super::{Fitted, Kde};
use crate::base::error::{Note, Result};
use crate::base::exec::Exec;
use crate::estimate::line::default_tol;
use crate::select::{Bandwidth, Method};

/// Checked options, checked data, and the progress that is left to report.
pub(super) struct Job<'a, Data> {
    pub options: &'a Kde<'a>,
    pub dimensions: usize,
    pub tol: f64,
    pub data: Data,
    pub exec: Exec<'a>,
}

/// What a summary is wanted for, which decides how fine its cells must be.
pub(super) enum Purpose<'p, B> {
    /// The estimate at this bandwidth.
    Estimate(B),
    /// A method, which found each earlier summary too coarse for one of these bandwidths.
    Select(Method, &'p [B]),
    /// The score at each of these bandwidths.
    Score(&'p [B]),
}

/// A bandwidth, and how it was arrived at.
pub(super) trait Choice: Sized {
    type Bandwidth: Copy;

    /// A bandwidth that was given.
    fn given(bandwidth: Bandwidth, dimensions: usize) -> Result<Self>;

    /// Multiplies the bandwidth by `adjust`, and checks that the bounds leave room for it.
    fn adjusted(self, options: &Kde) -> Result<Self>;

    fn bandwidth(&self) -> Self::Bandwidth;

    fn notes(&mut self) -> &mut Vec<Note>;
}

/// How the data are summarised, and what can be made from a summary.
pub(super) trait Stages {
    type Bandwidth: Copy;
    type Selection: Choice<Bandwidth = Self::Bandwidth>;
    type Summary;
    type Density;

    fn summarise(&mut self, purpose: Purpose<Self::Bandwidth>) -> Result<Self::Summary>;

    /// What there is to say of the sample, whatever the bandwidth.
    fn notes(summary: &Self::Summary) -> Vec<Note>;

    /// The method's choice, or else a bandwidth for which it needs a finer summary.
    fn select(
        &mut self,
        summary: &Self::Summary,
        method: Method,
    ) -> Result<ControlFlow<Self::Selection, Self::Bandwidth>>;

    /// The fit. It starts from the `summary` that a method read, if one did, and goes back to the
    /// data if that is too coarse for `tol`.
    fn estimate(
        &mut self,
        summary: Option<Self::Summary>,
        selection: Self::Selection,
    ) -> Result<Fitted<Self::Density>>;

    /// The method's score at one bandwidth, by direct sums if it `is_exact`.
    fn score(
        &self,
        summary: &Self::Summary,
        method: Method,
        bandwidth: Self::Bandwidth,
        is_exact: bool,
        exec: &Exec,
    ) -> Result<f64>;
}

impl<Data> Job<'_, Data> {
    /// Takes the `steps`, and reports that the call is done.
    pub fn run<T>(mut self, steps: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = steps(&mut self)?;
        self.exec.report(1.0)?;
        Ok(result)
    }
}

impl<Data, Selection, Summary, B: Copy> Job<'_, Data>
where
    Self: Stages<Bandwidth = B, Selection = Selection, Summary = Summary>,
    Selection: Choice<Bandwidth = B>,
{
    pub fn fit(&mut self) -> Result<Fitted<<Self as Stages>::Density>> {
        let (summary, selection) = self.choose()?;
        self.estimate(summary, selection)
    }

    /// The bandwidth that [`fit`](Self::fit) would use, with the notes on the sample.
    pub fn selection(&mut self) -> Result<Selection> {
        let (summary, mut selection) = self.choose()?;
        let summary = self.summary_for(summary, &selection)?;
        selection.notes().splice(..0, Self::notes(&summary));
        Ok(selection)
    }

    pub fn scores(&mut self, at: &[B]) -> Result<Vec<f64>> {
        let method = self.options.score_method()?;
        let summary = self.summarise(Purpose::Score(at))?;
        let is_exact = self.tol < default_tol(self.dimensions);
        let score = |(done, &bandwidth): (usize, &B)| {
            let exec = self.exec.step(1.0 / (at.len() - done) as f64);
            exec.report(0.0)?;
            self.score(&summary, method, bandwidth, is_exact, &exec)
        };
        at.iter().enumerate().map(score).collect()
    }

    /// The summary that a method `read`, or else a new one for a given bandwidth.
    pub fn summary_for(&mut self, read: Option<Summary>, selection: &Selection) -> Result<Summary> {
        read.map_or_else(|| self.summarise(Purpose::Estimate(selection.bandwidth())), Ok)
    }

    /// The adjusted bandwidth, and the summary that a method read to choose it.
    ///
    /// A method gets finer and finer cells, until they are fine enough for its answer. They depend
    /// on neither `tol` nor `adjust`, so the answer does not.
    fn choose(&mut self) -> Result<(Option<Summary>, Selection)> {
        let options = self.options;
        let Bandwidth::Select(method) = options.choice() else {
            let given = Selection::given(options.choice(), self.dimensions)?;
            return Ok((None, given.adjusted(options)?));
        };
        let mut too_fine = Vec::new();
        loop {
            let summary = self.summarise(Purpose::Select(method, &too_fine))?;
            match self.select(&summary, method)? {
                ControlFlow::Break(chosen) => {
                    return Ok((Some(summary), chosen.adjusted(options)?));
                }
                ControlFlow::Continue(bandwidth) => too_fine.push(bandwidth),
            }
        }
    }
}
