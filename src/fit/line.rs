//! The stages of a call on one variable: which passes over the data it takes, and how fine.

mod multiscale;

use std::ops::ControlFlow;

use super::accumulated::Accumulated;
use super::driver::{Choice, Job, Purpose, Stages};
use super::{Fit, Kde, Source};
use crate::base::error::{Note, Result};
use crate::base::exec::Exec;
use crate::base::grid::{Atom, power_of_two_below};
use crate::base::support::Support;
use crate::diagnosis::Diagnosis;
use crate::estimate::line::{
    Adaptation, DEFAULT_TOL, Density, Model, Variation, widest_cell, widest_cell_for_pdf,
    widest_rounded_cell,
};
use crate::sample::{Chains, Rows};
use crate::select::line::{self as select, Outcome, Selection};
use crate::select::{Bandwidth, Method};
use crate::summary::line::{Blocks, Crowd, Crowded, Resolution, Snapshot, Spread, Summary, Wanted};

pub(super) struct Data<'s> {
    source: Input<'s>,
    /// What there is to say of an accumulator's cells, at the finest bandwidth so far.
    coarse_tails: Option<Note>,
}

enum Input<'s> {
    Rows(Rows<'s>, Option<Chains>),
    Accumulated(Accumulated<Snapshot>),
}

impl Input<'_> {
    fn rows(&self) -> f64 {
        match self {
            Self::Rows(rows, _) => rows.len() as f64,
            Self::Accumulated(data) => data.size,
        }
    }

    fn spread(&self, summary: &Summary, wanted: Wanted, exec: &Exec) -> Result<Spread> {
        match self {
            Self::Rows(rows, _) => Spread::measure(rows, summary, wanted, exec),
            Self::Accumulated(data) => Ok(data.spread()),
        }
    }
}

pub(super) fn start<'a, 's>(options: &'a Kde<'a>, source: Source<'s>) -> Result<Job<'a, Data<'s>>> {
    options.check(1)?;
    let source = match source {
        Source::Sample(sample) => {
            let rows = sample.rows(options.support, &options.exec)?;
            Input::Rows(rows, sample.checked_chains(&rows)?)
        }
        Source::Accumulator(accumulator) => {
            Input::Accumulated(Accumulated::line(accumulator, options.all_supports())?)
        }
    };
    Ok(Job {
        options,
        dimensions: 1,
        tol: options.tol_in(1),
        data: Data { source, coarse_tails: None },
        exec: options.exec,
    })
}

impl Choice for Selection {
    type Bandwidth = f64;

    fn given(bandwidth: Bandwidth, _: usize) -> Result<Self> {
        let Bandwidth::Fixed(bandwidth) = bandwidth else {
            unreachable!("a matrix has more axes, which the options' check refuses")
        };
        Support::default().check_bandwidth(bandwidth)?;
        Ok(Self { bandwidth, ..Self::default() })
    }

    fn adjusted(self, options: &Kde) -> Result<Self> {
        let bandwidth = options.adjust * self.bandwidth;
        options.support.check_bandwidth(bandwidth)?;
        Ok(Self { bandwidth, ..self })
    }

    fn bandwidth(&self) -> f64 {
        self.bandwidth
    }

    fn notes(&mut self) -> &mut Vec<Note> {
        &mut self.notes
    }
}

impl Stages for Job<'_, Data<'_>> {
    type Bandwidth = f64;
    type Selection = Selection;
    type Summary = (Summary, Diagnosis);
    type Density = Density;

    fn summarise(&mut self, purpose: Purpose<f64>) -> Result<Self::Summary> {
        let summary = match purpose {
            Purpose::Estimate(h) => self.summarise_smooth(&[h]),
            Purpose::Score(bandwidths) => self.summarise_for_each(bandwidths),
            // Its bandwidths widen away from the mode, so its cells may too. If they prove too wide
            // somewhere, as at a second narrow peak, it starts again with even ones.
            Purpose::Select(Method::Multiscale, []) => {
                self.pass(Resolution::Graded(self.selecting_share()))
            }
            Purpose::Select(Method::Multiscale, [_]) | Purpose::Select(_, []) => {
                self.pass(Resolution::Relative(self.selecting_share()))
            }
            Purpose::Select(_, [.., h]) => {
                self.pass(Resolution::Width(power_of_two_below(self.selecting_share() * h)))
            }
        }?;
        let diagnosis = match purpose {
            Purpose::Select(Method::Multiscale, _) => Diagnosis::with_whole_point_masses(&summary),
            _ => Diagnosis::of(&summary),
        };
        Ok((summary, diagnosis))
    }

    fn notes((summary, _): &Self::Summary) -> Vec<Note> {
        summary.notes().collect()
    }

    fn select(
        &mut self,
        (summary, diagnosis): &Self::Summary,
        method: Method,
    ) -> Result<ControlFlow<Selection, f64>> {
        let (Kde { kernel, sensitivity, .. }, source) = (*self.options, &self.data.source);
        let outcome = select::select(
            method,
            kernel,
            sensitivity,
            summary,
            diagnosis,
            &|summary, wanted, exec| source.spread(summary, wanted, exec),
            self.exec.step(0.5),
        )?;
        let selection = match outcome {
            Outcome::FinerCells(h) => return Ok(ControlFlow::Continue(h)),
            Outcome::Chosen(selection) => selection,
        };
        if let Input::Accumulated(data) = source {
            data.check_selected(kernel, selection.bandwidth)?;
        }
        Ok(ControlFlow::Break(selection))
    }

    fn estimate(&mut self, read: Option<Self::Summary>, selection: Selection) -> Result<Fit> {
        if let Some(fit) = self.count(read.as_ref(), &selection)? {
            return Ok(fit);
        }
        let (summary, diagnosis) = self.summary_for(read, &selection)?;
        if let Some(blend) = &selection.blend {
            return self.blend((summary, diagnosis), blend, &selection);
        }
        let summary = self.fine_enough_for(selection.bandwidth, summary)?;
        self.sum(summary, &diagnosis, selection, 1.0)
    }

    fn score(
        &self,
        (summary, _): &Self::Summary,
        method: Method,
        h: f64,
        is_exact: bool,
        exec: &Exec,
    ) -> Result<f64> {
        select::score(method, self.options.kernel, summary, h, is_exact, exec)
    }
}

/// The estimators.
impl Job<'_, Data<'_>> {
    /// One fit for each of some adjusted `bandwidths`, from one summary.
    pub fn fit_each(&mut self, bandwidths: &[f64]) -> Result<Vec<Fit>> {
        let (summary, diagnosis) = self.summarise(Purpose::Score(bandwidths))?;
        let fit = |(done, &bandwidth): (usize, &f64)| {
            self.exec.report(0.0)?;
            let selection = Selection { bandwidth, ..Selection::default() };
            self.sum(summary.clone(), &diagnosis, selection, 1.0 / (bandwidths.len() - done) as f64)
        };
        bandwidths.iter().enumerate().map(fit).collect()
    }

    /// The sum of kernels, from a summary that is fine enough for a fixed bandwidth. It takes a
    /// `share` of the progress that is left.
    fn sum(
        &mut self,
        mut summary: Summary,
        diagnosis: &Diagnosis,
        Selection { bandwidth, method, notes, variation, .. }: Selection,
        share: f64,
    ) -> Result<Fit> {
        let Kde { kernel, sensitivity, .. } = *self.options;
        let mut notes: Vec<Note> = summary.notes().chain(notes).collect();
        let adaptive = Variation::Adaptive(Adaptation { sensitivity, pilot: 1.0 });
        let variation = variation.or((sensitivity > 0.0).then_some(adaptive));
        if let Some(variation) = &variation {
            summary = self.fine_enough_to_vary(bandwidth, variation, summary)?;
        }
        notes.extend(self.data.coarse_tails.clone());
        notes.extend(diagnosis.reflect_point_mass_on_bound(&mut summary.support));
        summary.count_as(diagnosis.effective_size);
        let (size, effective_size) =
            (summary.size, summary.independent_size().min(diagnosis.effective_size));
        let model = Model {
            blocks: summary.blocks.map_or(Vec::new(), |blocks| blocks.atoms),
            variation,
            tol: self.tol,
            ..Model::sketch(summary.atoms, kernel, bandwidth, summary.support)
        };
        let density = Density::new(model, &self.exec.step(share))?;
        Ok(Fit { density, method, size, effective_size, notes })
    }

    /// The estimate without a sort, if it is a plain count of rows that are not already sorted.
    fn count(
        &mut self,
        read: Option<&(Summary, Diagnosis)>,
        selection: &Selection,
    ) -> Result<Option<Fit>> {
        let (Kde { kernel, support, sensitivity, .. }, tol) = (*self.options, self.tol);
        let Selection { bandwidth, method, ref notes, ref variation, .. } = *selection;
        let Input::Rows(rows @ Rows { weights: None, .. }, None) = &self.data.source else {
            return Ok(None);
        };
        let is_fixed = sensitivity == 0.0 && variation.is_none();
        let gains = read.is_none_or(|(summary, diagnosis)| {
            summary.cell_width > 0.0 && diagnosis.effective_size == summary.size
        });
        if !(Crowd::suits(kernel, &support) && is_fixed && gains && tol > 0.0) {
            return Ok(None);
        }
        let window = 2.0 * kernel.half_width() * bandwidth;
        let sample = Crowded::new(rows, window, tol, self.exec.step(0.5))?;
        let Some(Crowded { bulk, atoms, size, dropped }) = sample else { return Ok(None) };
        let rest = Model::sketch(atoms, kernel, bandwidth, support);
        let density = Density::new(Model { unsorted: Some(bulk.into()), tol, ..rest }, &self.exec)?;
        let notes = Note::dropped(dropped).into_iter().chain(notes.clone()).collect();
        Ok(Some(Fit { density, method, size, effective_size: size, notes }))
    }
}

/// The passes.
impl Job<'_, Data<'_>> {
    fn pass(&mut self, resolution: Resolution) -> Result<Summary> {
        self.pass_after(None, resolution)
    }

    /// A pass for the sake of `tol` alone keeps the ties that an `earlier` one found.
    fn pass_after(&mut self, earlier: Option<&Summary>, resolution: Resolution) -> Result<Summary> {
        let (rows, chains) = match &self.data.source {
            Input::Rows(rows, chains) => (rows, chains),
            Input::Accumulated(data) => return Ok(data.summarise(resolution)),
        };
        let ties = earlier.and_then(|summary| summary.ties.clone());
        let mut summary = Summary::knowing(ties, rows, resolution, self.exec.step(0.6))?;
        if let Some(chains) = chains {
            let coarsening = match self.options.choice() {
                Bandwidth::Select(method) if method.leaves_out_blocks() => 1.0,
                _ if self.options.support.is_linear() => 32.0,
                _ => 8.0,
            };
            let exec = self.exec.step(0.6);
            summary.blocks = Some(Blocks::new(&summary, rows, chains, coarsening, &exec)?);
        }
        Ok(summary)
    }

    fn widest_cell(&self, h: f64, atoms: &[Atom]) -> f64 {
        /// A cell on a jump may hold about a twentieth of `tol` of the rows. With fewer than this
        /// many over `tol`, chance alone overfills some cell, and the pass is wasted.
        const LEAST_ROWS_FOR_JUMPS: f64 = 800.0;
        let (Kde { kernel, support, .. }, tol) = (*self.options, self.tol);
        if kernel.derivatives() == 0 && tol * self.data.source.rows() < LEAST_ROWS_FOR_JUMPS {
            return 0.0;
        }
        widest_cell(kernel, h, &support, tol, atoms)
    }

    /// A summary that is fine enough for every one of the bandwidths, which it checks.
    fn summarise_for_each(&mut self, bandwidths: &[f64]) -> Result<Summary> {
        let summary = self.summarise_smooth(bandwidths)?;
        bandwidths.iter().try_fold(summary, |summary, &h| self.fine_enough_for(h, summary))
    }

    /// The same, if the data are smooth.
    fn summarise_smooth(&mut self, bandwidths: &[f64]) -> Result<Summary> {
        for (row, &h) in bandwidths.iter().enumerate() {
            self.options.support.check_bandwidth(h).map_err(|error| error.at_row(row))?;
        }
        // A guess at the adaptive estimate's finest detail, which usually saves a second pass.
        let share = 1.0 / (1.0 + self.options.sensitivity).powi(2);
        let width =
            bandwidths.iter().map(|&h| self.widest_cell(share * h, &[])).fold(f64::MAX, f64::min);
        self.pass(Resolution::Width(width))
    }

    /// Goes back to the data if the cells are too wide for the tolerance at this bandwidth.
    fn fine_enough_for(&mut self, h: f64, summary: Summary) -> Result<Summary> {
        let summary = self.refined_for(h, summary)?;
        self.check_accumulator(h, summary)
    }

    /// The same, but with no check of an accumulator's own cells.
    fn refined_for(&mut self, h: f64, mut summary: Summary) -> Result<Summary> {
        while summary.cell_width > 0.0 {
            let (support, tol) = (&self.options.support, self.tol);
            let for_rounding = widest_rounded_cell(h, support, tol, summary.ends());
            let widest = self.widest_cell(h, &summary.atoms).min(for_rounding);
            if summary.cell_width <= widest {
                break;
            }
            // Narrower cells are lighter too, which the width for smooth data allows for.
            let for_smooth = self.widest_cell(h, &[]);
            let is_hopeful = widest == 0.0 && for_smooth < summary.cell_width;
            // New cells hold other masses, and must not be just too wide again.
            let width = 0.9 * if is_hopeful { for_smooth } else { widest };
            summary = self.pass_after(Some(&summary), Resolution::Width(width))?;
        }
        Ok(summary)
    }

    /// Fails if an accumulator's own cells are too wide at this bandwidth, and notes what they lose.
    fn check_accumulator(&mut self, h: f64, mut summary: Summary) -> Result<Summary> {
        if let Input::Accumulated(data) = &self.data.source {
            let (widest, note) =
                (self.widest_cell(h, &summary.atoms), self.data.coarse_tails.take());
            let (Kde { kernel, support, .. }, tol) = (*self.options, self.tol);
            let for_pdf = widest_cell_for_pdf(widest, kernel, h, &support, tol);
            (summary, self.data.coarse_tails) =
                data.fine_enough(summary, kernel, h, [for_pdf, widest])?;
            let notes = self.data.coarse_tails.take().into_iter().chain(note);
            self.data.coarse_tails = notes.max_by(|a, b| a.value.total_cmp(&b.value));
        }
        Ok(summary)
    }

    /// The same for an estimate whose bandwidth varies about `h`.
    fn fine_enough_to_vary(
        &mut self,
        h: f64,
        variation: &Variation,
        summary: Summary,
    ) -> Result<Summary> {
        if summary.cell_width == 0.0 && matches!(self.data.source, Input::Rows(..)) {
            return Ok(summary);
        }
        let Kde { kernel, support, .. } = *self.options;
        let finest =
            variation.finest_detail(&summary.atoms, kernel, h, support, &self.exec.step(0.1))?;
        self.fine_enough_for(finest, summary)
    }

    /// The width of the cells that a method reads, over the bandwidth that it will find.
    fn selecting_share(&self) -> f64 {
        /// Keeps a first guess that is a little high from costing a second pass.
        const MARGIN: f64 = 0.8;
        /// Finer cells than this are left to a pass that knows the bandwidth.
        const FINEST_SHARE: f64 = 1.0 / 128.0;
        let Kde { kernel, sensitivity, support, .. } = *self.options;
        let roomy = Support {
            upper: if support.is_bounded() { f64::MAX } else { support.upper },
            ..support
        };
        let share = MARGIN * widest_cell(kernel, 1.0, &roomy, DEFAULT_TOL, &[]).max(FINEST_SHARE);
        share / (1.0 + sensitivity).sqrt()
    }
}
