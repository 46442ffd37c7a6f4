//! Observations as the ladder reads them: any number of times, and never all copied.

use glam::DVec3;
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::sample::{BLOCK, JointRows, ROWS_PER_JOB, Tally, pieces};
use crate::summary::space::Cloud;

/// An observation, several at one place, or a piece of one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    pub position: DVec3,
    pub mass: f64,
    /// The mass of one observation, with any copies that depend on it.
    pub share: f64,
}

/// Rows as columns, which loops over them can take several at a time.
#[derive(Default)]
pub(super) struct Batch {
    pub axes: [Vec<f64>; 3],
    pub masses: Vec<f64>,
    pub shares: Vec<f64>,
}

impl Batch {
    pub fn iter(&self) -> impl Iterator<Item = Row> {
        let [xs, ys, zs] = &self.axes;
        let positions = xs.iter().zip(ys).zip(zs).map(|((&x, &y), &z)| DVec3::new(x, y, z));
        let rows = positions.zip(&self.masses).zip(&self.shares);
        rows.map(|((position, &mass), &share)| Row { position, mass, share })
    }

    #[inline]
    pub fn extend(&mut self, rows: impl Iterator<Item = Row>) {
        for Row { position, mass, share } in rows {
            (0..3).for_each(|axis| self.axes[axis].push(position[axis]));
            self.masses.push(mass);
            self.shares.push(share);
        }
    }

    /// Adds positions and masses a column at a time, which is quicker. The shares are left behind.
    fn extend_columns(&mut self, points: impl Iterator<Item = (DVec3, f64)> + Clone) {
        let [xs, ys, zs] = &mut self.axes;
        xs.extend(points.clone().map(|(position, _)| position.x));
        ys.extend(points.clone().map(|(position, _)| position.y));
        zs.extend(points.clone().map(|(position, _)| position.z));
        self.masses.extend(points.map(|(_, mass)| mass));
    }

    pub fn clear(&mut self) {
        self.axes.iter_mut().chain([&mut self.masses, &mut self.shares]).for_each(Vec::clear);
    }
}

/// Shows a visitor the caller's own rows, a batch at a time. They have no weights, and `size` of
/// them are usable.
pub(super) fn read_given(
    rows: &JointRows,
    size: f64,
    visit: &mut dyn FnMut(&mut Batch),
    exec: &Exec,
) -> Result<()> {
    let mut batch = Batch::default();
    for job in pieces(0..rows.len(), ROWS_PER_JOB) {
        exec.report(0.0)?;
        rows.read(job, &mut Tally::default(), |columns, weights| {
            batch.clear();
            batch.axes.iter_mut().zip(columns).for_each(|(axis, values)| axis.extend(values));
            batch.masses.resize(weights.len(), 1.0 / size);
            batch.shares.resize(weights.len(), 1.0 / size);
            visit(&mut batch);
        })?;
    }
    Ok(())
}

/// A sample, whose masses sum to 1.
pub(super) enum Rows<'a> {
    Cloud(&'a Cloud),
    Listed(Vec<Row>),
}

impl Rows<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Cloud(cloud) => cloud.points.len(),
            Self::Listed(rows) => rows.len(),
        }
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> Row {
        match self {
            Self::Cloud(cloud) => {
                let point = cloud.points[index];
                Row { position: point.position, mass: point.mass, share: cloud.share(index) }
            }
            Self::Listed(rows) => rows[index],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Row> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// Shows a visitor every row, a batch at a time.
    pub fn read(&self, visit: &mut dyn FnMut(&mut Batch), exec: &Exec) -> Result<()> {
        let mut batch = Batch::default();
        for rows in pieces(0..self.len(), BLOCK) {
            if rows.start.is_multiple_of(ROWS_PER_JOB) {
                exec.report(0.0)?;
            }
            batch.clear();
            match self {
                Self::Listed(listed) => {
                    let listed = &listed[rows];
                    batch.extend_columns(listed.iter().map(|row| (row.position, row.mass)));
                    batch.shares.extend(listed.iter().map(|row| row.share));
                }
                Self::Cloud(cloud) => {
                    let points = cloud.points[rows.clone()].iter();
                    batch.extend_columns(points.map(|point| (point.position, point.mass)));
                    batch.shares.extend(cloud.shares.get(rows).unwrap_or(&batch.masses));
                }
            }
            visit(&mut batch);
        }
        Ok(())
    }

    /// Enough of the rows to show the clusters and their shapes, as if they were all of a sample
    /// that has `count` rows.
    pub fn picks(&self, count: usize) -> Vec<Row> {
        let most = (count / 64).clamp(1 << 12, 1 << 14);
        if self.len() <= most {
            return self.iter().collect();
        }
        let each = 1.0 / most as f64;
        let pick = |row: Row, mass: f64| Row { mass, share: row.share.max(each), ..row };
        match self {
            Self::Cloud(cloud) => {
                let pick = |run: &[usize]| pick(self.get(run[0]), each * run.len() as f64);
                cloud.picks(most).chunk_by(usize::eq).map(pick).collect()
            }
            // Spread ties follow a pattern, with which evenly spaced picks could keep step.
            Self::Listed(rows) => {
                let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
                let mut uniform = || (rng.next_u64() >> 12) as f64 * f64::EPSILON;
                let picked = rows.iter().filter(|row| uniform() * each < row.mass);
                picked.map(|&row| pick(row, row.mass.max(each))).collect()
            }
        }
    }

    pub fn have_equal_shares(&self) -> bool {
        let first = self.get(0).share;
        matches!(self, Self::Cloud(cloud) if cloud.has_equal_masses())
            || self.iter().all(|row| row.share == first)
    }
}

/// The number of independent, equally weighted observations that some rows are worth.
pub(super) fn effective_size(rows: &[Row]) -> f64 {
    let total: f64 = rows.iter().map(|row| row.mass).sum();
    1.0 / rows.iter().map(|row| row.mass / total * (row.share / total)).sum::<f64>()
}
