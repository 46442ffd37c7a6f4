//! All that is kept of a joint sample: weighted points. Selectors and estimators read nothing else.

use std::ops::Range;

use glam::{DMat3, DVec3};

use crate::base::error::{Result, ensure};
use crate::base::exec::Exec;
use crate::base::grid::{Atom, GOLDEN, coarsened};
use crate::base::matrix::outer;
use crate::base::support::Support;
use crate::sample::{JointRows, Members, ROWS_PER_JOB, Tally, pieces};
use crate::summary::line::Summary;

/// One observation, or one of the few points that stand for those in a cell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Point {
    pub position: DVec3,
    pub mass: f64,
}

/// A joint sample, reduced.
#[derive(Clone, Debug, Default)]
pub(crate) struct Cloud {
    pub dimensions: usize,
    /// In no order but that of the chains, with masses that sum to 1. Equal rows may or may not be
    /// one point. Those from cells may lie just beyond a bound.
    pub points: Vec<Point>,
    /// See [`share`](Self::share). Empty if each point is one observation.
    pub shares: Vec<f64>,
    /// The points of each Markov chain, in sequence. Empty for independent observations.
    pub chains: Vec<Range<usize>>,
    /// Whether those are the clusters of a survey instead, whose points are in no order.
    pub are_clusters: bool,
    /// The sides of the cells, or 0 if every point is exact.
    pub cell_widths: DVec3,
    /// The number of observations.
    pub size: f64,
    /// Σw² over the observations: 1/n when their weights are equal.
    pub self_pairs: f64,
    /// The number of independent, equally weighted observations that they are worth.
    pub independent_size: f64,
    /// The number of rows left out for not being finite.
    pub dropped: usize,
    pub supports: [Support; 3],
}

impl Cloud {
    /// One point for each usable row.
    pub fn exact(rows: &JointRows, exec: &Exec) -> Result<Self> {
        let (mut points, mut chains, mut tally) = (Vec::new(), Vec::new(), Tally::default());
        points.try_reserve_exact(rows.len())?;
        let whole = Members::one_chain(rows.len());
        for runs in if rows.chains.is_empty() { &whole } else { &rows.chains }.iter() {
            let start = points.len();
            for job in runs.iter().flat_map(|run| pieces(run.rows.clone(), ROWS_PER_JOB)) {
                if job.start.is_multiple_of(ROWS_PER_JOB) || job.len() == ROWS_PER_JOB {
                    exec.report(points.len() as f64 / rows.len() as f64)?;
                }
                rows.read(job, &mut tally, |columns, weights| {
                    extend(&mut points, columns, weights)
                })?;
            }
            chains.extend(Some(start..points.len()).filter(|chain| !chain.is_empty()));
        }
        chains.retain(|_| !rows.chains.is_empty());
        let are_clusters = rows.are_clusters;
        Ok(Self { chains, are_clusters, ..Self::of_rows(rows, points, Vec::new(), tally)? })
    }

    /// About `count` rows from across the sample, as if they were all of it.
    pub fn pilot(rows: &JointRows, count: usize) -> Result<Self> {
        let (mut points, mut tally) = (Vec::new(), Tally::default());
        for share in strata(count) {
            let row = (share * rows.len() as f64) as usize;
            rows.read(row..row + 1, &mut tally, |columns, w| extend(&mut points, columns, w))?;
        }
        Self::of_rows(rows, points, Vec::new(), tally)
    }

    /// `count` of its [`picks`](Self::picks), as if they were the rows of a sample.
    pub fn picked(&self, count: usize) -> Result<Self> {
        let row = |index: usize| Point { mass: 1.0, ..self.points[index] };
        let points = self.picks(count).into_iter().map(row).collect();
        let Self { dimensions, supports, .. } = *self;
        Self { dimensions, points, size: count as f64, supports, ..Self::default() }
            .normalised(false)
    }

    /// About `count` of some rows that have no weights, with the size of them all; and the share
    /// of those that equal the row before them. Every row is checked.
    pub fn thinned(rows: &JointRows, count: usize, exec: &Exec) -> Result<(Self, f64)> {
        let mut wanted = strata(count).map(|share| (share * rows.len() as f64) as usize).peekable();
        let (mut points, mut tally) = (Vec::with_capacity(count), Tally::default());
        let (mut before, mut repeats) = (0, 0);
        for job in pieces(0..rows.len(), ROWS_PER_JOB) {
            exec.report(job.start as f64 / rows.len() as f64)?;
            rows.read(job, &mut tally, |[x, y, z], weights| {
                let at = |row: usize| DVec3::new(x[row], y[row], z[row]);
                while let Some(row) = wanted.next_if(|&row| row < before + weights.len()) {
                    let row = row - before;
                    repeats += usize::from(row > 0 && at(row - 1) == at(row));
                    points.push(Point { position: at(row), mass: 1.0 });
                }
                before += weights.len();
            })?;
        }
        let repeated = repeats as f64 / points.len() as f64;
        let cloud = Self::of_rows(rows, points, Vec::new(), tally)?;
        Ok((Self { independent_size: cloud.size, ..cloud }, repeated))
    }

    /// From points and [shares](Self::share) that have the weights of `rows`.
    pub fn of_rows(
        rows: &JointRows,
        points: Vec<Point>,
        shares: Vec<f64>,
        tally: Tally,
    ) -> Result<Self> {
        let supports = [0, 1, 2].map(|axis| rows.axes.get(axis).map(|axis| axis.support));
        let cloud = Self {
            dimensions: rows.axes.len(),
            points,
            shares,
            size: tally.used as f64,
            dropped: tally.dropped,
            supports: supports.map(Option::unwrap_or_default),
            ..Self::default()
        };
        cloud.normalised(rows.axes[0].has_counts)
    }

    /// Scales the masses to sum to 1, and works out what they are worth.
    pub fn normalised(mut self, are_counts: bool) -> Result<Self> {
        ensure!(!self.points.is_empty(), Empty, "no finite observation is left");
        let total: f64 = self.points.iter().map(|point| point.mass).sum();
        if are_counts {
            (self.size, self.shares) = (total, vec![1.0; self.points.len()]);
        }
        let scaled = |mass: f64| (mass * (1.0 / total)).max(f64::MIN_POSITIVE);
        let (mut shares, mut self_pairs) = (self.shares.iter_mut(), 0.0);
        for point in &mut self.points {
            point.mass = scaled(point.mass);
            let mut own = point.mass;
            if let Some(share) = shares.next() {
                *share = scaled(*share);
                own = *share;
            }
            self_pairs += point.mass * own;
        }
        self.self_pairs = self_pairs;
        let kish = 1.0 / self.self_pairs;
        self.independent_size =
            if (kish / self.size - 1.0).abs() < 1e-9 { self.size } else { kish };
        Ok(self)
    }

    /// The weight of one of the observations at a point: what leaving it out takes from there.
    #[inline]
    pub fn share(&self, index: usize) -> f64 {
        self.shares.get(index).copied().unwrap_or(self.points[index].mass)
    }

    /// The indices of `count` points, in order, each as often as its mass deserves.
    pub fn picks(&self, count: usize) -> Vec<usize> {
        if self.has_equal_masses() {
            let last = self.points.len() - 1;
            let index = |share: f64| last.min((share * self.points.len() as f64) as usize);
            return strata(count).map(index).collect();
        }
        // Each step of a running sum waits for the last, so short blocks are first added up apart.
        const BLOCK: usize = 16;
        let (mut index, mut before) = (0, 0.0);
        let pick = |share: f64| {
            while let Some(block) = self.points[index..self.points.len() - 1].first_chunk::<BLOCK>()
                && let through = before + block.iter().map(|point| point.mass).sum::<f64>()
                && through <= share
            {
                (index, before) = (index + BLOCK, through);
            }
            while index + 1 < self.points.len() && before + self.points[index].mass <= share {
                (index, before) = (index + 1, before + self.points[index].mass);
            }
            index
        };
        strata(count).map(pick).collect()
    }

    /// Whether each point is one observation, of the same weight as the others.
    pub fn has_equal_masses(&self) -> bool {
        self.shares.is_empty() && (self.self_pairs * self.points.len() as f64 - 1.0).abs() < 1e-10
    }

    /// Rough quantiles of each axis, from at most `count` points.
    pub fn quantiles<const N: usize>(&self, probabilities: [f64; N], count: usize) -> [DVec3; N] {
        let picks = self.picks(count.min(8 * self.points.len()));
        let mut quantiles = [DVec3::ZERO; N];
        for axis in 0..self.dimensions {
            let mut values: Vec<f64> =
                picks.iter().map(|&i| self.points[i].position[axis]).collect();
            for (quantile, probability) in quantiles.iter_mut().zip(probabilities) {
                let rank = (probability * values.len() as f64) as usize;
                quantile[axis] = *values.select_nth_unstable_by(rank, f64::total_cmp).1;
            }
        }
        quantiles
    }

    /// A point among the bulk of the data.
    pub fn centre(&self) -> DVec3 {
        self.quantiles([0.5], 31)[0]
    }

    /// The mean, and the covariance in these `units` with the total weight as its divisor.
    pub fn moments(&self, units: DVec3) -> (DVec3, DMat3) {
        moments(self.points.iter().copied(), self.centre(), units)
    }
}

/// The mean of points whose masses sum to 1, and their covariance in `units`.
pub(crate) fn moments(
    points: impl Iterator<Item = Point> + Clone,
    centre: DVec3,
    units: DVec3,
) -> (DVec3, DMat3) {
    let shift: DVec3 = points.clone().map(|point| point.mass * (point.position - centre)).sum();
    let square = |Point { position, mass }| {
        let deviation = (position - centre - shift) / units;
        outer(deviation, mass * deviation)
    };
    (centre + shift, points.map(square).sum())
}

/// One column's atoms, in any order, as the 1-D tests for ties read them.
pub(crate) fn column_summary(mut atoms: Vec<Atom>, support: Support) -> Summary {
    atoms.sort_unstable_by(|a, b| a.position.total_cmp(&b.position));
    let summary = Summary {
        atoms: coarsened(&atoms, 0.0),
        cell_width: 0.0,
        grading: None,
        size: 0.0,
        total_weight: 1.0,
        self_pairs: 0.0,
        dropped: 0,
        support,
        blocks: None,
        ties: None,
    }
    .normalised();
    Summary { size: 1.0 / summary.self_pairs, ..summary }
}

#[inline(always)]
fn extend(points: &mut Vec<Point>, [x, y, z]: [&[f64]; 3], weights: &[f64]) {
    let rows = x.iter().zip(y).zip(z).zip(weights);
    points
        .extend(rows.map(|(((&x, &y), &z), &mass)| Point { position: DVec3::new(x, y, z), mass }));
}

/// A number from each of `count` equal parts of [0, 1), placed so as to keep step with no pattern.
fn strata(count: usize) -> impl Iterator<Item = f64> {
    (0..count).map(move |k| (k as f64 + (0.5 + k as f64 * GOLDEN).fract()) / count as f64)
}

/// `count` indices into `masses`, which sum to `total`, each as often as its mass deserves.
pub(crate) fn systematic(
    masses: impl Iterator<Item = f64>,
    total: f64,
    count: usize,
) -> Vec<usize> {
    let (mut masses, mut index, mut through) = (masses.enumerate(), 0, 0.0);
    let pick = |share: f64| {
        while through <= share * total
            && let Some((next, mass)) = masses.next()
        {
            (index, through) = (next, through + mass);
        }
        index
    };
    strata(count).map(pick).collect()
}
