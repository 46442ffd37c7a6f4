//! The diagnosis of a joint sample: that of each column, and whether whole rows repeat.

use std::sync::Arc;

use glam::DVec3;
use hashbrown::HashMap;

use super::{Diagnosis, ramp};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::grid::Atom;
use crate::sample::{JointRows, Rows};
use crate::summary::line::{Resolution, Summary};
use crate::summary::space::cloud::{Cloud, Point, column_summary, systematic};

/// The ties of two or three variables.
#[derive(Clone, Debug)]
pub(crate) struct JointDiagnosis {
    /// Each column's point masses and resolution.
    pub columns: Vec<Diagnosis>,
    /// The variance of counts at fine scales over that for independent rows: 1 or more.
    pub excess_noise: f64,
    /// Whether the rows could not be compared, so that the noise may be higher than that.
    pub is_from_cells: bool,
    /// The number of independent, equally weighted observations that the whole sample is worth.
    pub effective_size: f64,
    /// The number of copies of each independent draw.
    pub copies: f64,
    /// The cloud that was diagnosed.
    pub whole: Arc<Cloud>,
    /// The cloud without the rows that make up the point masses. Its masses sum to 1 again.
    pub smooth: Arc<Cloud>,
}

impl JointDiagnosis {
    /// Reads each column once more from the `rows` of which the cloud was made, as in one dimension.
    pub fn of_rows(cloud: &Arc<Cloud>, rows: &JointRows, exec: &Exec) -> Result<Self> {
        let every_row = || match cloud.cell_widths == DVec3::ZERO {
            true => Ok(cloud.clone()),
            false => Cloud::exact(rows, exec).map(Arc::new),
        };
        if cloud.dropped > 0 {
            return Self::of(&every_row()?, exec);
        }
        let columns = rows.axes.iter().map(|column| diagnose(column, exec));
        let columns: Vec<Diagnosis> = columns.collect::<Result<_>>()?;
        // Cells can neither part with a point mass nor show which rows are copies.
        let needs_rows = may_repeat(&columns) || has_point_masses(&columns);
        Ok(Self::with(&if needs_rows { every_row()? } else { cloud.clone() }, columns))
    }

    /// From the cloud alone, which is all that an accumulator has.
    pub fn of(cloud: &Arc<Cloud>, exec: &Exec) -> Result<Self> {
        if cloud.cell_widths != DVec3::ZERO {
            let picks = subsample(cloud, 0..cloud.points.len(), cloud.points.len());
            return Ok(Self::of_picks(cloud, &picks, cloud.cell_widths));
        }
        let columns = (0..cloud.dimensions).map(|axis| exact_column(cloud, axis, exec));
        Ok(Self::with(cloud, columns.collect::<Result<_>>()?))
    }

    /// Reads each column from a [`subsample`] of the points of cells that have these `widths`.
    pub fn of_picks(cloud: &Arc<Cloud>, picks: &[Point], widths: DVec3) -> Self {
        let columns = columns_of_cells(&marginals(cloud, picks), widths);
        Self { is_from_cells: true, ..Self::with(cloud, columns) }
    }

    fn with(cloud: &Arc<Cloud>, columns: Vec<Diagnosis>) -> Self {
        let is_smooth = !has_point_masses(&columns);
        let smooth = if is_smooth { cloud.clone() } else { without(cloud, &columns).into() };

        // Copies of a row raise the noise of every column, and rows that are equal by chance raise
        // none. So the rows' noise is no more than the noisiest column's, nor than their own ties'.
        let most = |of: fn(&Diagnosis) -> f64| columns.iter().map(of).fold(1.0, f64::max);
        let tied =
            if may_repeat(&columns) { coincidence(&smooth) / smooth.self_pairs } else { 1.0 };
        let tied = if tied > 1.0 + 1e-9 { tied } else { 1.0 };
        let copies = most(|column| column.copies).min(tied);
        Self {
            excess_noise: most(|column| column.excess_noise).min(tied),
            is_from_cells: false,
            effective_size: cloud.independent_size.min(if copies > 1.0 {
                1.0 / (copies * cloud.self_pairs)
            } else {
                f64::MAX
            }),
            copies,
            whole: cloud.clone(),
            smooth,
            columns,
        }
    }

    pub fn has_point_masses(&self) -> bool {
        has_point_masses(&self.columns)
    }
}

fn has_point_masses(columns: &[Diagnosis]) -> bool {
    columns.iter().any(|column| !column.point_masses.is_empty())
}

/// Copies of rows tie every column, and make some column noisy.
fn may_repeat(columns: &[Diagnosis]) -> bool {
    columns.iter().all(|it| it.has_ties) && columns.iter().any(|it| it.excess_noise > 1.0)
}

fn diagnose(column: &Rows, exec: &Exec) -> Result<Diagnosis> {
    let summary = Summary::new(column, Resolution::Relative(1.0 / 32.0), exec.finished())?;
    // The cloud takes the place of the column's own smooth part.
    Ok(Diagnosis { smooth: None, ..Diagnosis::of(&summary) })
}

/// One column of a cloud whose points are rows.
fn exact_column(cloud: &Cloud, axis: usize, exec: &Exec) -> Result<Diagnosis> {
    let (points, has_counts) = (&cloud.points, !cloud.shares.is_empty());
    let copy = |of: &dyn Fn(usize) -> f64| -> Result<Vec<f64>> {
        let mut copy = Vec::new();
        copy.try_reserve_exact(points.len())?;
        copy.extend((0..points.len()).map(of));
        Ok(copy)
    };
    let weight = |row: usize| points[row].mass / if has_counts { cloud.share(row) } else { 1.0 };
    let is_weighted = has_counts || points.iter().any(|point| point.mass != points[0].mass);
    let weights = is_weighted.then(|| copy(&weight)).transpose()?;
    let values = copy(&|row| points[row].position[axis])?;
    let rows = Rows::copied(&values, weights.as_deref(), has_counts);
    diagnose(&Rows { support: cloud.supports[axis], ..rows }, exec)
}

/// The points that stand for cells share coordinates, so only what is coarser than those counts.
fn columns_of_cells(marginals: &[Summary], widths: DVec3) -> Vec<Diagnosis> {
    let diagnose = |(axis, marginal): (usize, &Summary)| {
        let column = Diagnosis { excess_noise: 1.0, copies: 1.0, ..Diagnosis::of(marginal) };
        if column.rounding.is_some() || column.step > 1.5 * widths[axis] {
            return column;
        }
        Diagnosis { step: 0.0, hides_gaps: 0.0, hides_heaps: 0.0, heaping: None, ..column }
    };
    marginals.iter().enumerate().map(diagnose).collect()
}

/// Enough points to show the shape of a cloud of this `size`, spread evenly along an `order`.
///
/// Where a few rows have nearly all of the weight, they show no shape, so weights are evened.
pub(crate) fn subsample(
    cloud: &Cloud,
    mut order: impl Iterator<Item = usize> + Clone,
    size: usize,
) -> Vec<Point> {
    let (count, power) =
        ((size / 32).clamp(1 << 10, 1 << 14), ramp(1.0 / cloud.self_pairs, 1.0, 10.0));
    let evened = |Point { position, mass }| Point {
        position,
        mass: if power < 1.0 { mass.powf(power) } else { mass },
    };
    let points = order.clone().map(|index| evened(cloud.points[index]));
    let masses = points.clone().map(|point| point.mass);
    let total = if power < 1.0 { masses.clone().sum() } else { 1.0 };
    if size <= count {
        return points.map(|point| Point { mass: point.mass / total, ..point }).collect();
    }
    let ranks = systematic(masses, total, count);
    let mut next = 0;
    let pick = |run: &[usize]| {
        let index = order.nth(run[0] - std::mem::replace(&mut next, run[0] + 1))?;
        Some(Point { mass: run.len() as f64 / count as f64, ..cloud.points[index] })
    };
    ranks.chunk_by(usize::eq).filter_map(pick).collect()
}

/// The summary of each column of a [`subsample`].
pub(crate) fn marginals(cloud: &Cloud, picks: &[Point]) -> Vec<Summary> {
    let marginal = |axis: usize| {
        let atom = |&Point { position, mass }: &Point| Atom {
            position: position[axis],
            mass,
            self_pairs: mass * mass,
        };
        column_summary(picks.iter().map(atom).collect(), cloud.supports[axis])
    };
    (0..cloud.dimensions).map(marginal).collect()
}

/// Σ mass² over the distinct rows.
fn coincidence(cloud: &Cloud) -> f64 {
    let mut masses = HashMap::with_capacity(cloud.points.len().min(1 << 16));
    let add = |point: &Point| {
        // Adding 0 turns −0 into 0.
        let row = (point.position + 0.0).to_array().map(f64::to_bits);
        let before: &mut f64 = masses.entry(row).or_default();
        point.mass * (point.mass + 2.0 * std::mem::replace(before, *before + point.mass))
    };
    cloud.points.iter().map(add).sum()
}

/// The cloud with each point mass cut down to the smooth part's level.
fn without(cloud: &Cloud, columns: &[Diagnosis]) -> Cloud {
    /// Rows that are taken out keep their places in the chains, with this share of their mass.
    const NOTHING: f64 = 1e-100;
    let mut rest = cloud.clone();
    rest.shares = (0..cloud.points.len()).map(|index| cloud.share(index)).collect();
    for (point, share) in rest.points.iter_mut().zip(&mut rest.shares) {
        for (axis, column) in columns.iter().enumerate() {
            let on = column.point_masses.iter().find(|mass| mass.holds(point.position[axis]));
            point.mass *= on.map_or(1.0, |mass| mass.smooth_share.max(NOTHING));
        }
        *share = share.min(point.mass);
    }
    let worth = cloud.independent_size * cloud.self_pairs;
    let rest = rest.normalised(false).expect("every point is still there");
    Cloud { independent_size: worth / rest.self_pairs, ..rest }
}
