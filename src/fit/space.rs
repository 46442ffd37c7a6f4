//! The stages of a call on a joint sample: whether its rows are binned or kept, and how finely.

use std::ops::ControlFlow;
use std::sync::Arc;

use glam::DVec3;

use super::accumulated::Accumulated;
use super::driver::{Choice, Job, Purpose, Stages};
use super::{JointFit, Kde, Source};
use crate::base::error::{Error, ErrorKind, Note, Result};
use crate::base::exec::Exec;
use crate::base::frame::Frame;
use crate::base::kernel::Kernel;
use crate::base::matrix::BandwidthMatrix;
use crate::base::support::Support;
use crate::diagnosis::JointDiagnosis;
use crate::estimate::line::{Adaptation, default_tol};
use crate::estimate::space::multiscale::Multiscale;
use crate::estimate::space::{JointDensity, Mixture, Model};
use crate::sample::{JointRows, Sample};
use crate::select::space::multiscale::{FEW_COPIES, Preview};
use crate::select::space::{self as select, JointSelection, Request, Shape};
use crate::select::{Bandwidth, Method};
use crate::summary::line::{effective_size, mixing_note, uneven_weights_note};
use crate::summary::space::{Cells, Cloud, Fill, Fringe, JointSnapshot};

/// Fewer rows leave too few in a cell for binning to gain anything.
const LEAST_BINNED: usize = 1 << 17;

/// A cloud, and the cells that it was made from, if any.
pub(super) struct Reduced {
    cloud: Arc<Cloud>,
    cells: Option<Cells>,
    /// What there is to say of the chains.
    mixing: Option<Note>,
}

impl Reduced {
    /// Whether the cells move a sum at this bandwidth by no more than `error` times its peak.
    fn is_within(&self, error: f64, bandwidth: &BandwidthMatrix) -> bool {
        self.cells.as_ref().is_none_or(|cells| {
            cells.error(&Frame::new(bandwidth, cells.lattice.origin, &self.cloud.supports)) <= error
        })
    }
}

pub(super) enum Data<'s> {
    Rows(Sample<'s>, JointRows<'s>),
    Accumulated(Box<Accumulated<JointSnapshot>>),
}

pub(super) fn start<'a, 's>(options: &'a Kde<'a>, source: Source<'s>) -> Result<Job<'a, Data<'s>>> {
    let (dimensions, supports) = (source.dimensions(), options.all_supports());
    let data = match source {
        Source::Sample(sample) => {
            let rows = sample.joint_rows(&supports, &options.exec)?;
            options.check(dimensions)?;
            Data::Rows(sample, rows)
        }
        Source::Accumulator(accumulator) => {
            options.check(dimensions)?;
            Data::Accumulated(Accumulated::space(accumulator, supports)?.into())
        }
    };
    Ok(Job { options, dimensions, tol: options.tol_in(dimensions), data, exec: options.exec })
}

impl Choice for JointSelection {
    type Bandwidth = BandwidthMatrix;

    fn given(bandwidth: Bandwidth, dimensions: usize) -> Result<Self> {
        let bandwidth = match bandwidth {
            Bandwidth::Fixed(h) => BandwidthMatrix::diagonal(&[h; 3][..dimensions])?,
            Bandwidth::Matrix(matrix) => matrix,
            Bandwidth::Select(_) => unreachable!("a method is not a given bandwidth"),
        };
        Ok(Self { bandwidth, method: None, notes: Vec::new(), adaptation: None })
    }

    fn adjusted(self, options: &Kde) -> Result<Self> {
        let bandwidth = self.bandwidth.scaled(options.adjust)?;
        bandwidth.check_room(&options.all_supports())?;
        Ok(Self { bandwidth, ..self })
    }

    fn bandwidth(&self) -> BandwidthMatrix {
        self.bandwidth
    }

    fn notes(&mut self) -> &mut Vec<Note> {
        &mut self.notes
    }
}

impl Stages for Job<'_, Data<'_>> {
    type Bandwidth = BandwidthMatrix;
    type Selection = JointSelection;
    type Summary = Reduced;
    type Density = JointDensity;

    fn summarise(&mut self, purpose: Purpose<BandwidthMatrix>) -> Result<Reduced> {
        /// Keeps a guess that is a little high from costing another pass.
        const MARGIN: f64 = 0.85;
        let (guess, fill) = match purpose {
            Purpose::Estimate(bandwidth) => {
                return self.reduce_for(&self.narrowest(&bandwidth)?, self.tol, Fill::Even);
            }
            Purpose::Score(bandwidths) => {
                for (row, bandwidth) in bandwidths.iter().enumerate() {
                    self.check_scored(bandwidth).map_err(|error| error.at_row(row))?;
                }
                (None, Fill::Even)
            }
            // Cross-validation weighs the finest detail, which the other methods leave out.
            Purpose::Select(method, []) => {
                let fill = if method.leaves_out_blocks() { Fill::Uneven } else { Fill::Even };
                (self.guess(self.request(method)), fill)
            }
            Purpose::Select(_, &[found]) => (Some(found), Fill::Uneven),
            Purpose::Select(..) => (None, Fill::Uneven),
        };
        let Some(guess) = guess else { return self.finest() };
        self.reduce_for(
            &self.narrowest(&guess.scaled(MARGIN)?)?,
            default_tol(self.dimensions),
            fill,
        )
    }

    fn notes(reduced: &Reduced) -> Vec<Note> {
        Note::dropped(reduced.cloud.dropped).into_iter().chain(reduced.mixing.clone()).collect()
    }

    fn select(
        &mut self,
        reduced: &Reduced,
        method: Method,
    ) -> Result<ControlFlow<JointSelection, BandwidthMatrix>> {
        let (request, exec) = (self.request(method), self.exec.step(0.6));
        let selection =
            select::select(&reduced.cloud, |exec| self.diagnose(reduced, exec), request, exec)?;
        let bandwidth = selection.bandwidth;
        let error =
            Model::cell_error(default_tol(self.dimensions), &bandwidth, &reduced.cloud.supports);
        if !reduced.is_within(error, &bandwidth) {
            return Ok(ControlFlow::Continue(bandwidth));
        }
        if let Data::Accumulated(data) = &self.data {
            data.check_selected(&reduced.cloud, &bandwidth)?;
        }
        Ok(ControlFlow::Break(selection))
    }

    fn estimate(&mut self, read: Option<Reduced>, selection: JointSelection) -> Result<JointFit> {
        let (reduced, sensitivity) =
            (self.summary_for(read, &selection)?, self.options.sensitivity);
        let JointSelection { bandwidth, method, notes, adaptation } = selection;
        let mut notes = [Self::notes(&reduced), notes].concat();
        let plain = (sensitivity > 0.0).then_some(Adaptation { sensitivity, pilot: 1.0 });
        let density = self.sum(reduced, bandwidth, adaptation.or(plain))?;
        let narrowest = bandwidth.scaled(density.estimator.scale_range.0)?;
        notes.extend(self.check_cells(&density.model.cloud, &narrowest)?);
        Ok(JointFit::of(JointDensity::of_mixture(density), method, notes))
    }

    fn score(
        &self,
        reduced: &Reduced,
        method: Method,
        bandwidth: BandwidthMatrix,
        is_exact: bool,
        exec: &Exec,
    ) -> Result<f64> {
        select::score(&reduced.cloud, self.request(method), &bandwidth, is_exact, exec)
    }
}

impl<'s> Job<'_, Data<'s>> {
    /// The multiscale estimate, whose choice of bandwidths is the fit itself.
    pub fn multiscale(&mut self) -> Result<JointFit> {
        let (estimate, notes) = match self.multiscale_in_place()? {
            Some(found) => found,
            None => self.multiscale_of_cloud()?,
        };
        let density = JointDensity::of_multiscale(estimate, self.tol);
        Ok(JointFit::of(density, Some(Method::Multiscale), notes))
    }

    /// The estimate of a large sample of distinct, independent rows, which are read where they are.
    fn multiscale_in_place(&mut self) -> Result<Option<(Multiscale, Vec<Note>)>> {
        /// The rows that are kept, for windows and marginals, of a sample that has twice as many.
        const KEPT: usize = 1 << 15;
        let Data::Rows(_, rows) = &self.data else { return Ok(None) };
        if rows.len() < 2 * KEPT || rows.axes[0].weights.is_some() || !rows.chains.is_empty() {
            return Ok(None);
        }
        let (cloud, repeated) = match Cloud::thinned(rows, KEPT, &self.exec.step(0.1)) {
            Err(error) if error.kind == ErrorKind::Empty => return Ok(None),
            found => found?,
        };
        if cloud.points.len() < KEPT / 2 || 2.0 * repeated >= FEW_COPIES {
            return Ok(None);
        }
        // What some rows lack, such as any spread, all of them may still have.
        let cloud = Arc::new(cloud);
        let preview = Preview::new(&cloud, Some(rows)).ok().filter(|preview| !preview.has_ties);
        let Some(preview) = preview else { return Ok(None) };
        let estimate = preview.fit(self.options.adjust, self.exec.step(0.9))?;
        Ok(Some((estimate, Note::dropped(cloud.dropped).into_iter().collect())))
    }

    fn multiscale_of_cloud(&mut self) -> Result<(Multiscale, Vec<Note>)> {
        let reduced = match &self.data {
            Data::Rows(..) => self.finest()?,
            Data::Accumulated(data) => {
                Reduced { cloud: data.scattered()?.into(), cells: None, mixing: None }
            }
        };
        let (cloud, mut notes) = (&reduced.cloud, Self::notes(&reduced));
        let preview = Preview::new(cloud, None)?;
        match preview.has_ties {
            true => notes.extend(self.diagnose(&reduced, &self.exec.starting())?.notes()),
            false => notes.extend(uneven_weights_note(1.0 / cloud.self_pairs, cloud.size)),
        }
        let has_tips = preview.has_tips;
        let estimate = preview.fit(self.options.adjust, self.exec.step(0.9))?;
        // The kernels at a pole's tip are narrower than any boxes, however fine.
        if let (Data::Accumulated(data), false) = (&self.data, has_tips) {
            data.check_selected(cloud, &estimate.bandwidth)?;
        }
        Ok((estimate, notes))
    }

    fn diagnose(
        &self,
        Reduced { cloud, cells, .. }: &Reduced,
        exec: &Exec,
    ) -> Result<JointDiagnosis> {
        let data = match &self.data {
            Data::Rows(_, rows) => return JointDiagnosis::of_rows(cloud, rows, exec),
            Data::Accumulated(data) => data,
        };
        if let Some(parted) = data.with_point_masses()? {
            return JointDiagnosis::of(&parted.into(), exec);
        }
        // Cells would hide fine rounding, and cannot part with a point mass.
        let picks = cells.as_ref().map(|_| data.picks());
        match picks.map(|it| JointDiagnosis::of_picks(cloud, &it.points, it.cell_widths)) {
            Some(diagnosis) if !diagnosis.has_point_masses() => Ok(diagnosis),
            _ => JointDiagnosis::of(&data.cloud()?, exec),
        }
    }

    /// Fails unless a score can be taken at this bandwidth.
    fn check_scored(&self, bandwidth: &BandwidthMatrix) -> Result<()> {
        self.options.bandwidth(*bandwidth).check(self.dimensions)?;
        bandwidth.check_room(&self.options.all_supports())?;
        let Data::Accumulated(data) = &self.data else { return Ok(()) };
        self.check_cells(&*data.cloud()?, bandwidth).map(drop)
    }

    /// Fails if an accumulator is too coarse for this narrowest kernel, or says what its cells lose.
    fn check_cells(&self, cloud: &Cloud, narrowest: &BandwidthMatrix) -> Result<Option<Note>> {
        let Data::Accumulated(data) = &self.data else { return Ok(None) };
        data.check_estimate(cloud, narrowest, self.options.kernel, self.tol)
    }

    fn request(&self, method: Method) -> Request {
        let Kde { kernel, sensitivity, shape, .. } = *self.options;
        let usual = if kernel == Kernel::Gaussian { Shape::Full } else { Shape::Diagonal };
        Request { method, kernel, shape: shape.unwrap_or(usual), sensitivity }
    }

    /// Every usable row, or all that an accumulator has.
    fn finest(&mut self) -> Result<Reduced> {
        let (sample, rows) = match &self.data {
            Data::Rows(sample, rows) => (sample, rows),
            Data::Accumulated(data) => {
                return Ok(Reduced { cloud: data.cloud()?, cells: None, mixing: None });
            }
        };
        let mut cloud = Cloud::exact(rows, &self.exec.step(0.2))?;
        let mut mixing = None;
        // Chains are worth what their slowest column is.
        for (axis, rows) in rows.axes.iter().enumerate() {
            let at_column = |error: Error| error.at_column(axis);
            let Some(chains) = sample.checked_chains(rows).map_err(at_column)? else { break };
            let size = effective_size(rows, &chains, self.exec.step(0.1)).map_err(at_column)?;
            if size < cloud.independent_size {
                cloud.independent_size = size;
                let note = mixing_note(size, 1.0 / cloud.self_pairs);
                mixing = note.map(|note| note.at_column(axis));
            }
        }
        Ok(Reduced { cloud: cloud.into(), cells: None, mixing })
    }

    /// The number of points that cells would replace, if any should.
    ///
    /// The blocks of a chain would each need cells, and a corner or a jump far finer ones. An
    /// accumulator's exact rows stay so, since they could not be read again at a sharp edge.
    fn points_to_bin(&self) -> Option<usize> {
        let count = match &self.data {
            _ if self.options.kernel != Kernel::Gaussian => return None,
            Data::Rows(_, rows) => rows.chains.is_empty().then(|| rows.len())?,
            Data::Accumulated(data) => data.joined_points(),
        };
        (count >= LEAST_BINNED).then_some(count)
    }

    /// About `count` observations as if they were all, and the number that they stand for.
    fn pilot(&self, count: usize) -> Result<(Cloud, f64)> {
        match &self.data {
            Data::Rows(_, rows) => Ok((Cloud::pilot(rows, count)?, rows.len() as f64)),
            Data::Accumulated(data) => Ok((data.picks().picked(count)?, data.size)),
        }
    }

    /// Cells that are likely to meet `tol` at this bandwidth, or every row where that is better.
    fn reduce_for(&mut self, bandwidth: &BandwidthMatrix, tol: f64, fill: Fill) -> Result<Reduced> {
        const SMALLEST_ERROR: f64 = 1e-8;
        const PILOT_ROWS: usize = 64;
        let supports = self.options.all_supports();
        let error = Model::cell_error(tol, bandwidth, &supports);
        let pass = self.exec.step(0.4);
        let Some(count) = self.points_to_bin().filter(|_| error >= SMALLEST_ERROR) else {
            return self.finest();
        };
        // A fault in these rows is for the pass to report, which finds the first one.
        let origin = self.pilot(PILOT_ROWS).map_or(DVec3::ZERO, |(pilot, _)| pilot.centre());
        // A bound cuts through cells.
        let fill = if supports.iter().any(Support::is_bounded) { Fill::Uneven } else { fill };
        let empty = Cells::fitted(&Frame::new(bandwidth, origin, &supports), error, fill);
        // With more cells, their points could outnumber those that they replace.
        let most = count / (2 * self.dimensions);
        let (cloud, cells) = match &self.data {
            Data::Rows(_, rows) => match empty.of_rows(rows, most, &pass)? {
                Some(cells) => (cells.cloud(rows)?, cells),
                None => return self.finest(),
            },
            Data::Accumulated(data) => match data.binned(empty, most, &pass)? {
                Some(cells) => (cells.coarser_cloud(data.picks())?, cells),
                None => return self.finest(),
            },
        };
        Ok(Reduced { cloud: cloud.into(), cells: Some(cells), mixing: None })
    }

    /// The error that is left for the cells, in an estimate whose `narrowest` kernel is this.
    fn cell_error(&self, cloud: &Cloud, narrowest: &BandwidthMatrix) -> f64 {
        let error = Model::cell_error(self.tol, narrowest, &self.options.all_supports());
        let Data::Accumulated(data) = &self.data else { return error };
        error.min(data.spare_error(cloud, narrowest, self.options.kernel, self.tol))
    }

    /// A guess at the narrowest kernel of the adaptive estimate, which usually saves a pass.
    fn narrowest(&self, bandwidth: &BandwidthMatrix) -> Result<BandwidthMatrix> {
        // For normal data, the pilot's peak is exp(d/2) times its geometric mean.
        bandwidth.scaled((-0.6 * self.dimensions as f64 * self.options.sensitivity).exp())
    }

    /// What `auto` makes of a few of the rows, scaled to all of them. `None` asks for every row.
    fn guess(&self, request: Request) -> Option<BandwidthMatrix> {
        const ROWS: usize = 4096;
        let (pilot, size) = self.points_to_bin().and_then(|_| self.pilot(ROWS).ok())?;
        let pilot = Arc::new(pilot);
        // Cells would make a thin ridge of a point mass.
        let exec = self.exec.without_progress();
        let diagnosis =
            JointDiagnosis::of(&pilot, &exec).ok().filter(|it| !it.has_point_masses())?;
        let chosen = select::guess(&diagnosis, request, exec).ok()?;
        let share = ROWS as f64 / size;
        chosen.scaled(share.powf(1.0 / (self.dimensions + 4) as f64)).ok()
    }

    /// The estimate, from finer cells or from every row if `reduced` is too coarse for it.
    fn sum(
        &mut self,
        mut reduced: Reduced,
        bandwidth: BandwidthMatrix,
        adaptation: Option<Adaptation>,
    ) -> Result<Mixture> {
        let (kernel, tol) = (self.options.kernel, self.tol);
        let mut is_first = true;
        loop {
            if let Some(cells) = &reduced.cells
                && let Data::Rows(_, rows) = &self.data
                && let Some(fringe) = Fringe::of(cells, rows)
            {
                let (cloud, cells) = fringe.cloud(cells, rows, &self.exec.step(0.3))?;
                reduced = Reduced { cloud: cloud.into(), cells: Some(cells), mixing: None };
            }
            let model = Model { cloud: reduced.cloud.clone(), kernel, bandwidth, adaptation, tol };
            let density = Mixture::new(model, &self.exec.step(0.7))?;
            let narrowest = bandwidth.scaled(density.estimator.scale_range.0)?;
            if reduced.is_within(self.cell_error(&reduced.cloud, &narrowest), &narrowest) {
                return Ok(density);
            }
            drop((density, reduced));
            reduced = if is_first {
                self.reduce_for(&narrowest, tol, Fill::Uneven)?
            } else {
                self.finest()?
            };
            is_first = false;
        }
    }
}
