//! The multiscale estimate of one variable. Only once it is made does it show how fine the cells of
//! its summary must be, and that differs from place to place.

use super::{Data, Input};
use crate::base::error::{Brief, ErrorKind, Note, NoteKind, Result};
use crate::base::grid::Atom;
use crate::base::kernel::Kernel;
use crate::diagnosis::Diagnosis;
use crate::estimate::line::multiscale::{Blend, Multiscale};
use crate::estimate::line::{Density, Model, Stretch, widest_cell_for_pdf, widest_rounded_cell};
use crate::fit::Fit;
use crate::fit::driver::Job;
use crate::select::line::{Selection, multiscale};
use crate::summary::line::{Resolution, Summary};

impl Job<'_, Data<'_>> {
    pub(super) fn blend(
        &mut self,
        (mut summary, mut diagnosis): (Summary, Diagnosis),
        chosen: &Blend,
        &Selection { bandwidth, method, ref notes, .. }: &Selection,
    ) -> Result<Fit> {
        /// An accumulator cannot be read again. Wider rungs would flatten a narrow peak by far more
        /// than its cells blur it, so a `tol` that was not given is first raised, as far as this.
        const LOOSEST_TOL: f64 = 1e-2;
        /// Rungs that are still too fine for the cells are dropped, as at a pole. If that widens more
        /// than this share of the sample, the fit is refused.
        const MOST_WIDENED: f64 = 0.2;
        /// That share is judged at the means of this many runs of atoms.
        const RUNS: usize = 1000;
        let mut usable = chosen.clone();
        loop {
            let (mut smooth, support) = (diagnosis.smooth(&summary).clone(), summary.support);
            smooth.count_as(diagnosis.effective_size);
            let point_masses =
                diagnosis.point_masses.iter().map(|it| (it.value, it.mass)).collect();
            let blend = Blend { point_masses, ..usable.clone() };
            let model = Model {
                blocks: smooth.blocks.map_or(Vec::new(), |blocks| blocks.atoms),
                tol: self.tol,
                ..Model::sketch(smooth.atoms, Kernel::Gaussian, bandwidth, support)
            };
            let adjust = self.options.adjust;
            let level =
                |blend: &mut _, drafts: &_| multiscale::level(blend, drafts, adjust, &support);
            let density = Density::levelled(model, blend, level, &self.exec.step(0.5))?;
            let estimate = density.multiscale().expect("it has a blend");
            match self.finer_for(estimate, &summary) {
                Ok(Some(finer)) => {
                    (diagnosis, summary) = (Diagnosis::with_whole_point_masses(&finer), finer)
                }
                Ok(None) => {
                    let of_cells = [self.data.coarse_tails.clone(), self.raised_tol_note()];
                    let notes =
                        summary.notes().chain(notes.clone()).chain(of_cells.into_iter().flatten());
                    let (size, effective_size) = (summary.size, diagnosis.effective_size);
                    return Ok(Fit {
                        density,
                        method,
                        size,
                        effective_size,
                        notes: notes.collect(),
                    });
                }
                Err(error) if error.kind != ErrorKind::TooCoarse => return Err(error),
                Err(_) if self.options.tol.is_none() && self.tol < LOOSEST_TOL => self.tol *= 10.0,
                Err(error) => {
                    let least = usable.drop_finest_rung(bandwidth);
                    let is_widened =
                        |run: &Atom| chosen.bandwidth_at(run.position, bandwidth, &support) < least;
                    let atoms = &density.model().atoms;
                    let runs = atoms.chunks(atoms.len().div_ceil(RUNS)).map(Atom::mean_of);
                    let widened = runs.filter(is_widened);
                    if widened.map(|atom| atom.mass).sum::<f64>() > MOST_WIDENED {
                        return Err(error);
                    }
                }
            }
        }
    }

    fn raised_tol_note(&self) -> Option<Note> {
        (self.tol > self.options.tol_in(1)).then(|| {
            let message = format!(
                "the accumulator's cells are wide for the finest detail, so tol is {}; \
                 accumulate with more memory for a closer promise",
                Brief(self.tol)
            );
            Note::new(NoteKind::RaisedTol, self.tol, message)
        })
    }

    /// A finer summary, unless this one suits a fixed estimate of each stretch's bandwidth there.
    fn finer_for(&mut self, estimate: &Multiscale, summary: &Summary) -> Result<Option<Summary>> {
        /// Graded cells that are too wide by more than this do not suit the data's shape.
        const MOST_EXCESS: f64 = 16.0;
        let details = Vec::from_iter(estimate.details());
        let finest = details.iter().map(|stretch| stretch.bandwidth).fold(f64::MAX, f64::min);
        if let Some(grading) = summary.grading {
            let excess = |it: &Stretch| {
                grading.width_at(it.from).max(grading.width_at(it.to)) / self.widest_cell_on(it)
            };
            let excess = details.iter().map(excess).fold(0.0, f64::max);
            let share = self.data.source.rows().powf(0.2) / f64::from(1 << grading.bits);
            return match excess {
                ..=1.0 => self.check_accumulator_along(estimate, finest).map(|()| None),
                ..=MOST_EXCESS => {
                    self.pass_after(Some(summary), Resolution::Graded(share / excess)).map(Some)
                }
                _ => self.summarise_smooth(&[finest]).map(Some),
            };
        }
        if summary.cell_width == 0.0 {
            return self.check_accumulator(finest, summary.clone()).map(|_| None);
        }
        let finer = self.refined_for(finest, summary.clone())?;
        if finer.cell_width != summary.cell_width {
            return Ok(Some(finer));
        }
        self.check_accumulator_along(estimate, finest).map(|()| None)
    }

    /// Fails if an accumulator's own cells are too wide somewhere, and notes what they lose.
    fn check_accumulator_along(&mut self, estimate: &Multiscale, finest: f64) -> Result<()> {
        if let Input::Accumulated(data) = &self.data.source {
            let (for_log, support) = (self.widest_cell(finest, &[]), &self.options.support);
            let for_pdf = widest_cell_for_pdf(for_log, Kernel::Gaussian, finest, support, self.tol);
            let shares = [for_pdf / finest, for_log / finest];
            self.data.coarse_tails =
                data.check_along(&estimate.sharpness(), estimate.peak(), shares)?;
        }
        Ok(())
    }

    fn widest_cell_on(&self, &Stretch { from, to, bandwidth }: &Stretch) -> f64 {
        let for_rounding =
            widest_rounded_cell(bandwidth, &self.options.support, self.tol, [from, to]);
        self.widest_cell(bandwidth, &[]).min(for_rounding)
    }
}
