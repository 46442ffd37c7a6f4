//! An accumulator in the place of rows. Nothing can be read again, so where a one-shot fit would
//! go back for finer cells, this checks that the ones it has will do.

use std::cell::{Cell, OnceCell};
use std::fmt::Display;
use std::sync::Arc;

use crate::base::error::{Brief, Error, ErrorKind, Note, NoteKind, Result, ensure};
use crate::base::exec::Exec;
use crate::base::frame::Frame;
use crate::base::kernel::Kernel;
use crate::base::matrix::BandwidthMatrix;
use crate::base::support::Support;
use crate::estimate::line::{Stretch, default_tol};
use crate::estimate::space::Model;
use crate::sum::direct;
use crate::summary::line::{self, Resolution, Snapshot, Spread, Summary, Ties};
use crate::summary::space::{Cells, Cloud, JointSnapshot};
use crate::summary::stream::{Accumulator, Contents};

/// Cells this share of the bandwidth move a selector's answer by under 0.1%, once spread out.
const WIDEST_TO_SELECT: f64 = 1.0 / 8.0;

/// A kernel and its bandwidth, and what [`JointSnapshot::error`] gave for them.
type BoxError = (Kernel, BandwidthMatrix, (f64, f64));

/// What an accumulator holds at the start of a call.
pub(super) struct Accumulated<S> {
    snapshot: S,
    pub size: f64,
    dropped: usize,
    supports: [Support; 3],
    /// In one dimension, those of every summary that is not exact.
    ties: OnceCell<Arc<Ties>>,
    /// In more, the boxes' last error. A selected bandwidth is checked again for its estimate.
    last_error: Cell<Option<BoxError>>,
    /// The cloud of all the boxes, and a few of its points. Each is made on first use.
    cloud: OnceCell<Arc<Cloud>>,
    picks: OnceCell<Arc<Cloud>>,
}

impl<S> Accumulated<S> {
    /// Fails unless there are observations, and their `extremes` on each axis are in the bounds.
    fn checked(
        accumulator: &Accumulator,
        snapshot: S,
        extremes: &[[f64; 2]],
        supports: [Support; 3],
    ) -> Result<Self> {
        let (size, dropped) = (accumulator.size(), accumulator.dropped() as usize);
        ensure!(size > 0.0, Empty, "the accumulator is empty; push data to it first");
        for (axis, (ends, support)) in extremes.iter().zip(&supports).enumerate() {
            if let Some(&outside) = ends.iter().find(|&&end| support.excludes(end)) {
                let column = (extremes.len() > 1).then_some(axis);
                return Err(Error { column, ..support.outside(outside) });
            }
        }
        let (ties, last_error, cloud, picks) = Default::default();
        Ok(Self { snapshot, size, dropped, supports, ties, last_error, cloud, picks })
    }
}

impl Accumulated<Snapshot> {
    pub fn line(accumulator: &Accumulator, supports: [Support; 3]) -> Result<Self> {
        let Contents::Line(mut snapshot) = accumulator.contents() else {
            let message = "the accumulator has several columns; ask for a joint estimate";
            return Err(Error::new(ErrorKind::Unsupported, message));
        };
        snapshot.sort();
        let extremes = [snapshot.extremes];
        Self::checked(accumulator, snapshot, &extremes, supports)
    }

    pub fn summarise(&self, resolution: Resolution) -> Summary {
        let summary = self.snapshot.summary(resolution, self.size, self.supports[0]);
        let is_exact = summary.cell_width == 0.0 && self.snapshot.widest_cell(0.0) == 0.0;
        let ties = || self.ties.get_or_init(|| self.snapshot.ties(self.size).into()).clone();
        Summary { dropped: self.dropped, ties: (!is_exact).then(ties), ..summary }
    }

    /// The spread, from the finest cells that there are.
    pub fn spread(&self) -> Spread {
        Spread::of(&self.summarise(Resolution::Width(0.0)))
    }

    /// The [equivalent](Snapshot::equivalent_share) width of the cells for a sum of kernels.
    fn equivalent_width(&self, kernel: Kernel, h: f64, joined: f64) -> f64 {
        let snapshot = &self.snapshot;
        let atoms = Vec::from_iter(snapshot.cells.iter().map(|cell| cell.atom));
        let sum = direct::density(&atoms, kernel, h, kernel.reach(), snapshot.mode(h));
        let share = snapshot.equivalent_share(|_| h, joined / h, sum / snapshot.mass());
        (share * h).min(snapshot.widest_cell(h).max(joined))
    }

    /// Fails unless the cells are fine enough for a selector to have found `h`.
    pub fn check_selected(&self, kernel: Kernel, h: f64) -> Result<()> {
        let widest = WIDEST_TO_SELECT * h;
        if self.snapshot.widest_cell(h) <= widest {
            return Ok(());
        }
        let excess = self.equivalent_width(kernel, h, 0.0) / widest;
        // The estimate at that bandwidth will want cells finer again.
        check_selectable(excess <= 1.0, &Brief(h), 8.0 * excess)
    }

    /// The summary for an estimate at `h`. Its density allows cells `widest` wide, or lighter ones
    /// that are wider. Its log density allows only `widest_for_log`, so beyond that there is a note.
    pub fn fine_enough(
        &self,
        mut summary: Summary,
        kernel: Kernel,
        h: f64,
        [widest, widest_for_log]: [f64; 2],
    ) -> Result<(Summary, Option<Note>)> {
        if self.snapshot.widest_cell(h) <= widest_for_log {
            return Ok((summary, None));
        }
        ensure!(
            widest > 0.0,
            TooCoarse,
            "with this kernel and tol the estimate needs every distinct value, and the \
             accumulator has joined some; raise tol, use a smooth kernel, or accumulate with more \
             memory"
        );
        if self.snapshot.widest_cell(h) > widest {
            let joined = widest / 2.0;
            let excess = self.equivalent_width(kernel, h, joined) / widest;
            check_fine_enough(excess <= 1.0, &Brief(h), 1.5 * excess)?;
            if summary.grading.is_none() && summary.cell_width > joined {
                summary = self.summarise(Resolution::Width(joined));
            }
        }
        Ok((summary, coarse_tails(self.snapshot.share_wider_than(|_| widest_for_log))))
    }

    /// The same check and note for an estimate with this `peak`, whose bandwidth differs along a row
    /// of `stretches`. The widest cells are then shares of the bandwidth there.
    pub fn check_along(
        &self,
        stretches: &[Stretch],
        peak: f64,
        [widest, widest_for_log]: [f64; 2],
    ) -> Result<Option<Note>> {
        let least_on = |cell: &line::Cell| {
            let inner = &stretches[..stretches.len() - 1];
            let (first, later) =
                stretches[inner.partition_point(|it| it.to < cell.start)..].split_at(1);
            let overlapping = later.iter().take_while(|it| it.from <= cell.start + cell.width);
            overlapping.map(|it| it.bandwidth).fold(first[0].bandwidth, f64::min)
        };
        let finest = stretches.iter().map(|it| it.bandwidth).fold(f64::MAX, f64::min);
        // Joining cells, to half of the widest that `tol` allows, has spent a quarter of it.
        let excess =
            self.snapshot.equivalent_share(least_on, 0.0, peak) / (widest * 0.75_f64.sqrt());
        check_fine_enough(excess <= 1.0, &Brief(finest), 1.5 * excess)?;
        Ok(coarse_tails(self.snapshot.share_wider_than(|cell| widest_for_log * least_on(cell))))
    }
}

impl Accumulated<JointSnapshot> {
    pub fn space(accumulator: &Accumulator, supports: [Support; 3]) -> Result<Self> {
        let Contents::Joint(snapshot) = accumulator.contents() else {
            let message = "a joint estimate takes 2 or 3 columns, not 1";
            return Err(Error::new(ErrorKind::Unsupported, message));
        };
        let along = |axis: usize| snapshot.extremes.map(|corner| corner[axis]);
        let extremes = Vec::from_iter((0..accumulator.dimensions()).map(along));
        Self::checked(accumulator, snapshot, &extremes, supports)
    }

    pub fn cloud(&self) -> Result<Arc<Cloud>> {
        if let Some(cloud) = self.cloud.get() {
            return Ok(cloud.clone());
        }
        let cloud =
            Cloud { dropped: self.dropped, ..self.snapshot.cloud(self.size, self.supports)? };
        Ok(self.cloud.get_or_init(|| cloud.into()).clone())
    }

    /// Enough of the cloud's points to show its shape, each as often as its mass deserves.
    pub fn picks(&self) -> &Cloud {
        const PICKS: usize = 1 << 14;
        let picks = || self.snapshot.picks(PICKS, self.size, self.supports);
        self.picks.get_or_init(|| Cloud { dropped: self.dropped, ..picks() }.into())
    }

    /// The most points that the cloud can have, or none if every row is still exact.
    pub fn joined_points(&self) -> usize {
        if self.snapshot.has_boxes() { self.snapshot.most_points() } else { 0 }
    }

    /// The cloud's points in these `cells`, unless that takes more than `most` of them.
    pub fn binned(&self, cells: Cells, most: usize, exec: &Exec) -> Result<Option<Cells>> {
        let (snapshot, like) = (&self.snapshot, self.picks());
        cells.of_points(
            snapshot.nodes.len(),
            &|slots, visit| snapshot.read(slots, like, visit),
            most,
            exec,
        )
    }

    /// The cloud with each box spread out.
    pub fn scattered(&self) -> Result<Cloud> {
        Ok(Cloud { dropped: self.dropped, ..self.snapshot.scattered(self.size, self.supports)? })
    }

    /// The cloud with its point masses taken out of their boxes, if it has any.
    pub fn with_point_masses(&self) -> Result<Option<Cloud>> {
        self.snapshot.with_point_masses(self.size, self.supports)
    }

    /// The boxes' error, and the share of the mass with a rough logarithm.
    fn error(&self, cloud: &Cloud, bandwidth: &BandwidthMatrix, kernel: Kernel) -> (f64, f64) {
        let found = match self.last_error.get() {
            Some(last) if (last.0, last.1) == (kernel, *bandwidth) => last.2,
            _ => {
                self.snapshot.error(&Frame::new(bandwidth, cloud.centre(), &self.supports), kernel)
            }
        };
        self.last_error.set(Some((kernel, *bandwidth, found)));
        found
    }

    /// The error that `tol` allows them. The promise on log densities does not hold for boxes.
    fn allowed_error(&self, bandwidth: &BandwidthMatrix, tol: f64) -> f64 {
        let for_log = Model::cell_error(tol, bandwidth, &self.supports);
        for_log * (tol / default_tol(bandwidth.dimensions())).max(1.0)
    }

    /// What they leave of that, for cells that are made from them.
    pub fn spare_error(
        &self,
        cloud: &Cloud,
        bandwidth: &BandwidthMatrix,
        kernel: Kernel,
        tol: f64,
    ) -> f64 {
        self.allowed_error(bandwidth, tol) - self.error(cloud, bandwidth, kernel).0
    }

    /// The boxes' error over what `tol` allows, and the share of the mass with a rough logarithm.
    fn excess(
        &self,
        cloud: &Cloud,
        bandwidth: &BandwidthMatrix,
        kernel: Kernel,
        tol: f64,
    ) -> (f64, f64) {
        let (error, rough) = self.error(cloud, bandwidth, kernel);
        (if error > 0.0 { error / self.allowed_error(bandwidth, tol) } else { 0.0 }, rough)
    }

    /// The error goes as the cube of a box's side.
    fn memory_for(&self, excess: f64) -> f64 {
        1.5 * excess.powf(self.snapshot.tree.dimensions as f64 / 3.0)
    }

    /// Fails unless the boxes are fine enough for a selector to have found `bandwidth`.
    pub fn check_selected(&self, cloud: &Cloud, bandwidth: &BandwidthMatrix) -> Result<()> {
        /// The error over the peak, in any dimension, that leaves a selector's answer as it was.
        const ERROR: f64 = 0.1;
        let (excess, _) = self.excess(cloud, bandwidth, Kernel::Gaussian, ERROR);
        check_selectable(excess <= 1.0, bandwidth, self.memory_for(excess))
    }

    /// Fails unless an estimate whose narrowest kernel has this `bandwidth` is within `tol`.
    pub fn check_estimate(
        &self,
        cloud: &Cloud,
        bandwidth: &BandwidthMatrix,
        kernel: Kernel,
        tol: f64,
    ) -> Result<Option<Note>> {
        let (excess, rough) = self.excess(cloud, bandwidth, kernel, tol);
        check_fine_enough(excess <= 1.0, bandwidth, self.memory_for(excess).min(1e6))?;
        Ok(coarse_tails(rough))
    }
}

/// The error for an estimate at `bandwidth` that would need the memory `times` over.
fn check_fine_enough(is_fine: bool, bandwidth: &dyn Display, times: f64) -> Result<()> {
    ensure!(
        is_fine,
        TooCoarse,
        "the accumulator's cells are too wide for tol at a bandwidth of {bandwidth}; raise tol or \
         the bandwidth, or accumulate with more memory (about {} times as much)",
        Brief(times.ceil().max(2.0))
    );
    Ok(())
}

/// The same for a selector that found `bandwidth`.
fn check_selectable(is_fine: bool, bandwidth: &dyn Display, times: f64) -> Result<()> {
    ensure!(
        is_fine,
        TooCoarse,
        "the accumulator's cells are too wide to choose a bandwidth as small as {bandwidth}; give \
         the bandwidth, or accumulate with more memory (about {} times as much)",
        Brief(times.ceil().max(2.0))
    );
    Ok(())
}

fn coarse_tails(share: f64) -> Option<Note> {
    (share > 0.0).then(|| {
        let message = format!(
            "the sparsest {}% of the sample was kept in wide cells; there the density is within \
             tol of the peak, but its logarithm is rough",
            Brief(100.0 * share)
        );
        Note::new(NoteKind::CoarseTails, share, message)
    })
}
