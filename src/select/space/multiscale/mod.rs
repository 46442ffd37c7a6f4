//! Fitting the multiscale estimate in two and three dimensions.
//!
//! Ties are spread out, and the sample is cut into clusters. Each cluster gets a chart on which it
//! is roughly standard normal, and a ladder of local fits then corrects that normal density.

mod boxes;
mod charts;
mod clusters;
mod counts;
mod cut;
mod dependence;
mod groups;
mod ladder;
mod local;
mod poles;
mod rows;
mod rung;
mod spreading;
mod tails;
mod ties;
mod weights;
mod window;

use std::sync::Arc;

pub(crate) use clusters::MOST_CLUSTERS;
use clusters::{Part, Region};
use counts::{MOST_COPIED, Source};
use dependence::Dependence;
use glam::DVec3;
use groups::Groups;
use ladder::Ladder;
use poles::Tip;
use rows::{Batch, Row, Rows, effective_size, read_given};
use tails::Tails;

use super::rules::Covariance;
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::support::{Boundary, Support};
use crate::estimate::space::multiscale::{Cluster, Coordinates, Multiscale, Start};
use crate::sample::JointRows;
use crate::select::line::require_two_observations;
use crate::summary::space::{Cloud, Point};

/// Ties are left alone if a row shares a value with fewer others than this, on average.
pub(crate) const FEW_COPIES: f64 = 0.1;

/// A first look at a sample, from some of its rows.
pub(crate) struct Preview<'a, 's> {
    cloud: &'a Arc<Cloud>,
    /// The caller's rows, if the cloud is only some of them.
    given: Option<&'a JointRows<'s>>,
    whole: Part,
    /// Whether values repeat enough to matter. They must then all be in the cloud.
    pub has_ties: bool,
    /// Whether a pole holds values that the rows cannot resolve. They are spread as ties are.
    pub has_tips: bool,
}

impl<'a, 's> Preview<'a, 's> {
    /// A constant column is an error, as is one that the others determine.
    pub fn new(cloud: &'a Arc<Cloud>, given: Option<&'a JointRows<'s>>) -> Result<Self> {
        require_two_observations(cloud.self_pairs)?;
        let count = given.map_or(cloud.points.len(), |_| cloud.size as usize);
        let whole = Part::new(Region::default(), Rows::Cloud(cloud).picks(count), cloud.dimensions);
        let points = whole.rows.iter().map(|&Row { position, mass, .. }| Point { position, mass });
        let picked =
            Cloud { dimensions: cloud.dimensions, points: points.collect(), ..Cloud::default() };
        let check = |cloud: &Cloud| Covariance::of(cloud)?.require_rank();
        check(&picked).or_else(|_| check(cloud))?;

        let squares = || cloud.points.iter().map(|point| point.mass * point.mass).sum::<f64>();
        let has_counts = cloud.cell_widths == DVec3::ZERO
            && !cloud.shares.is_empty()
            && cloud.self_pairs * (1.0 + FEW_COPIES) < squares();
        // Picks are seldom neighbours, which is where Metropolis leaves its copies.
        let repeats = cloud.points.windows(2).filter(|two| two[0].position == two[1].position);
        let unseen = count as f64 / whole.rows.len() as f64;
        let size = effective_size(&whole.rows);
        let tips = |axis: usize| Tip::both(&whole.columns[axis], size, cloud.cell_widths[axis]);
        let has_tips = (0..cloud.dimensions).flat_map(tips).any(|tip| tip.is_some());
        let has_ties = has_counts
            || has_tips
            || 2.0 * repeats.count() as f64 >= FEW_COPIES * cloud.points.len() as f64
            || whole.columns.iter().any(|column| ties::mean_copies(column) * unseen >= FEW_COPIES);
        Ok(Self { cloud, given, whole, has_ties, has_tips })
    }

    /// The estimate, with every bandwidth multiplied by `adjust`.
    pub fn fit(self, adjust: f64, mut exec: Exec) -> Result<Multiscale> {
        let Self { cloud, given, mut whole, has_ties, .. } = self;
        let (mut rows, mut groups) = (Rows::Cloud(cloud), Default::default());
        if has_ties {
            let (pieces, found) = ties::spread(&rows, cloud, &exec.step(0.2).finished())?;
            (rows, groups) = (Rows::Listed(pieces), found);
            whole = Part::new(Region::default(), rows.picks(rows.len()), cloud.dimensions);
        }
        fit(cloud, (&rows, given), &groups, whole, adjust, exec)
    }
}

/// The estimate for `rows` that have no ties, or for the `given` ones that they were drawn from.
fn fit(
    cloud: &Arc<Cloud>,
    (rows, given): (&Rows, Option<&JointRows>),
    groups: &[Groups; 3],
    mut whole: Part,
    adjust: f64,
    mut exec: Exec,
) -> Result<Multiscale> {
    /// A chain that seldom leaves a cluster is worth few draws, but still shows the gap.
    const LEAST_FOR_VALLEYS: f64 = 64.0;
    /// In the plane, a cluster of so few rows is fitted between two reports of progress. So threads
    /// can take whole clusters, whose rungs are too small to be shared.
    const MOST_QUICK_ROWS: usize = 1 << 17;
    const CLUSTER_NANOSECONDS: f64 = 5e5;
    let (supports, wraps) = unroll(cloud, &mut whole);
    let size = effective_size(&whole.rows);
    let noise = |column: &Groups| {
        let independent =
            cloud.independent_size.min(1.0 / (cloud.self_pairs * column.excess_noise));
        (size / independent.max(LEAST_FOR_VALLEYS)).max(1.0)
    };
    let parts = whole.split(wraps, groups.each_ref().map(noise), MOST_CLUSTERS);
    let fit_part = |part: &Part, exec: Exec| {
        let size = effective_size(&part.rows);
        let coordinates = charts::choose(&part.rows, &part.columns, (supports, wraps), size);
        let sample = Sample { cloud, rows, given, groups, part, coordinates, exec };
        let cluster = sample.fit(None)?;
        let adjusted = (adjust != 1.0).then(|| sample.fit(Some((&cluster, adjust)))).transpose()?;
        Ok((cluster, adjusted))
    };
    let are_quick = cloud.dimensions == 2 && given.is_none() && rows.len() <= MOST_QUICK_ROWS;
    let fitted: Result<Vec<_>> = if parts.len() > 1 && are_quick {
        let work = CLUSTER_NANOSECONDS * parts.len() as f64;
        exec.map(parts.iter(), work, |part| fit_part(part, Exec::alone()))?.into_iter().collect()
    } else {
        let in_turn =
            |(done, part)| fit_part(part, exec.step(1.0 / (parts.len() - done) as f64).finished());
        parts.iter().enumerate().map(in_turn).collect()
    };
    let (mut chosen, adjusted): (Vec<_>, Vec<_>) = fitted?.into_iter().unzip();
    let mut adjusted = Vec::from_iter(adjusted.into_iter().flatten());
    // A row that no grid reaches is in no cluster's mass.
    for clusters in [&mut chosen, &mut adjusted] {
        let total: f64 = clusters.iter().map(|cluster| cluster.mass).sum();
        clusters.iter_mut().for_each(|cluster| cluster.set_mass(cluster.mass / total));
    }
    let chosen = Multiscale::typical(cloud.clone(), chosen)?;
    if adjust == 1.0 {
        return Ok(chosen);
    }
    let bandwidth = chosen.bandwidth.scaled(adjust)?;
    bandwidth.check_room(&cloud.supports)?;
    Ok(Multiscale::new(cloud.clone(), adjusted, bandwidth, adjust))
}

/// The supports for the charts, and the axes that wrap. A period that the picks leave much of
/// empty is cut open there, and they are moved onto it.
fn unroll(cloud: &Cloud, whole: &mut Part) -> ([Support; 3], [bool; 3]) {
    /// The empty share of the period: at least this, and this many mean spacings.
    const EMPTY: (f64, f64) = (0.25, 12.0);
    let (mut supports, mut wraps) = (cloud.supports, [false; 3]);
    for axis in (0..3).filter(|&axis| cloud.supports[axis].boundary == Boundary::Periodic) {
        let (values, period) = (&whole.columns[axis], supports[axis].width());
        let around = (values[values.len() - 1].0 - period, values[0].0);
        let arcs = values.windows(2).map(|pair| (pair[0].0, pair[1].0));
        let (from, to) = arcs.fold(around, |a, b| if b.1 - b.0 > a.1 - a.0 { b } else { a });
        wraps[axis] =
            (to - from) / period < EMPTY.0.max(EMPTY.1 / effective_size(&whole.rows)).min(0.75);
        if !wraps[axis] {
            let lower = from.midpoint(to);
            supports[axis] = Support { lower, upper: lower + period, ..supports[axis] };
            whole
                .rows
                .iter_mut()
                .for_each(|row| row.position[axis] = supports[axis].fold(row.position[axis]));
            whole.columns[axis] = charts::sorted(&whole.rows, axis);
        }
    }
    (supports, wraps)
}

/// One cluster's part of the sample.
struct Sample<'a, 's> {
    cloud: &'a Cloud,
    rows: &'a Rows<'a>,
    given: Option<&'a JointRows<'s>>,
    groups: &'a [Groups; 3],
    part: &'a Part,
    coordinates: Coordinates,
    exec: Exec<'a>,
}

impl Sample<'_, '_> {
    /// The cluster's part of a row, on its chart.
    #[inline(always)]
    fn place(&self, row: Row) -> Option<Row> {
        let position = self.coordinates.unroll(row.position);
        let row = self.part.region.part_of(Row { position, ..row })?;
        Some(Row { position: self.coordinates.of(position), ..row })
    }

    /// Shows a visitor the cluster's part of every row, on its chart.
    fn read(&self, visit: &mut dyn FnMut(&Batch)) -> Result<()> {
        let (region, mut kept) = (&self.part.region, Batch::default());
        let place = &mut |batch: &mut Batch| {
            self.coordinates.unroll_all(&mut batch.axes);
            if !region.is_everywhere() {
                kept.clear();
                kept.extend(batch.iter().filter_map(|row| region.part_of(row)));
                std::mem::swap(batch, &mut kept);
            }
            self.coordinates.of_all(&mut batch.axes);
            visit(batch);
        };
        match self.given {
            Some(rows) => read_given(rows, self.cloud.size, place, &self.exec),
            None => self.rows.read(place, &self.exec),
        }
    }

    /// The number of rows in all clusters.
    fn count(&self) -> f64 {
        self.given.map_or(self.rows.len() as f64, |_| self.cloud.size)
    }

    fn fit(&self, adjusted: Option<(&Cluster, f64)>) -> Result<Cluster> {
        /// In the chart's units. Coordinates have digits to spare at this scale.
        const LEAST_BANDWIDTH: f64 = 1e-6;
        let dependence = self.dependence();
        let place = |row: Row| self.place(row).map(|row| row.position);
        let copies = self.groups.each_ref().map(|groups| groups.copies(place));
        let slopes = self.coordinates.jacobian(self.coordinates.point(DVec3::ZERO));
        let ladder = Ladder {
            coordinates: self.coordinates,
            start: self.start(),
            tails: Tails::new(
                self.coordinates.chart,
                &self.part.columns,
                effective_size(&self.part.rows),
                self.unseen(),
            ),
            dependent_share: &|bandwidth| dependence.as_ref().map_or(0.0, |d| d.share(bandwidth)),
            copies: &|bandwidth| copies.iter().map(|of| of(bandwidth)).fold(1.0, f64::max),
            least_bandwidth: (0..3)
                .map(|axis| (slopes.col(axis) * self.cloud.cell_widths[axis]).length() / 2.0)
                .fold(LEAST_BANDWIDTH, f64::max),
            adjusted,
            exec: self.exec,
        };
        let share = self.rows.get(0).share;
        let are_equal = self.part.region.is_everywhere() && self.rows.have_equal_shares();
        let mass: f64 = self.part.rows.iter().map(|row| row.mass).sum();
        let count = (mass * self.count()) as usize;
        // Picking the cluster's rows from all of them takes longer than any pass over those.
        let mut copy =
            (!self.part.region.is_everywhere() && count <= MOST_COPIED).then(Batch::default);
        if let Some(copy) = &mut copy {
            self.read(&mut |batch| copy.extend(batch.iter()))?;
        }
        ladder.fit(Source {
            pass: &|visit| match &copy {
                Some(copy) => self.exec.report(0.0).map(|()| visit(copy)),
                None => self.read(visit),
            },
            count,
            equal_share: are_equal.then(|| self.given.map_or(share, |_| 1.0 / self.count())),
        })
    }

    /// The number of the cluster's rows that each of the picked ones stands for.
    fn unseen(&self) -> f64 {
        let (rows, count) =
            (&self.part.rows, self.given.map_or(self.cloud.points.len() as f64, |_| self.count()));
        (count / rows.len() as f64 * rows.iter().map(|row| row.mass).sum::<f64>()).max(1.0)
    }

    /// A start whose wide part has half an observation, and reaches the farthest one.
    fn start(&self) -> Start {
        let (chart, rows) = (&self.coordinates.chart, &self.part.rows);
        let (size, mass) = (effective_size(rows), rows.iter().map(|row| row.mass).sum::<f64>());
        let is_open = DVec3::from(chart.wraps.map(|wraps| f64::from(!wraps)));
        // A row of next to no weight need not be reached.
        let weighty = rows.iter().filter(|row| row.mass / mass * size > 0.01);
        let distances = weighty.map(|row| (self.coordinates.of(row.position) * is_open).length());
        // Those that were not picked reach further.
        let unseen = self.unseen();
        let farthest = distances.fold(0.0, f64::max) + unseen.ln() / 4.0;
        Start::new(chart.dimensions, 0.5 / (size * unseen).max(4.0), farthest)
    }

    /// That of the draws in this cluster, if they come from chains.
    fn dependence(&self) -> Option<Dependence> {
        let (draws, mut rows, mut chains) = (Rows::Cloud(self.cloud), Vec::new(), Vec::new());
        for chain in &self.cloud.chains {
            let start = rows.len();
            rows.extend(chain.clone().filter_map(|index| self.place(draws.get(index))));
            chains.push(start..rows.len());
        }
        let mass: f64 = rows.iter().map(|row| row.mass).sum();
        rows.iter_mut().for_each(|row| row.mass /= mass);
        (!rows.is_empty()).then(|| Dependence::new(&rows, &chains))
    }
}
