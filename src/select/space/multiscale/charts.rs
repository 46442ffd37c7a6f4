//! Choosing a cluster's chart: a map for each column that needs one, and then sphering.

use std::array::from_fn;
use std::f64::consts::{E, LN_2, TAU};

use glam::{DMat3, DVec3};

use super::poles;
use super::rows::Row;
use crate::base::matrix::outer;
use crate::base::support::{Boundary, Support};
use crate::base::transform::AxisMap;
use crate::estimate::space::multiscale::{Chart, Coordinates, LAP};

/// A value of a column, and its mass.
pub(super) type Value = (f64, f64);

/// One column, in order, with masses that sum to 1.
pub(super) fn sorted(rows: &[Row], axis: usize) -> Vec<Value> {
    let total: f64 = rows.iter().map(|row| row.mass).sum();
    let mut values: Vec<Value> =
        rows.iter().map(|row| (row.position[axis], row.mass / total)).collect();
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    values
}

/// The first value by which this share of the mass is reached.
pub(super) fn quantile(values: &[Value], probability: f64) -> f64 {
    let mut through = 0.0;
    let found = values.iter().find(|(_, mass)| {
        through += mass;
        through > probability + 1e-9
    });
    found.unwrap_or(&values[values.len() - 1]).0
}

/// The chart for rows that are worth `size` observations, given each of their columns in order.
pub(super) fn choose(
    rows: &[Row],
    columns: &[Vec<Value>],
    (supports, wraps): ([Support; 3], [bool; 3]),
    size: f64,
) -> Coordinates {
    /// Keeps the chart regular if the mapped columns are all but collinear.
    const LEAST_RESIDUAL: f64 = 1e-12;
    let dimensions = columns.len();
    let (mut origin, mut units, mut maps) = (DVec3::ZERO, DVec3::ONE, [AxisMap::Identity; 3]);
    for (axis, values) in columns.iter().enumerate().filter(|&(axis, _)| !wraps[axis]) {
        maps[axis] = map_for(values, &supports[axis], size);
        let [low, middle, high] = [0.0, 0.5, 1.0].map(|p| maps[axis].forward(quantile(values, p)));
        (origin[axis], units[axis]) = (middle, (high - low).max(1e-300));
    }
    let mut chart =
        Chart { dimensions, supports, wraps, maps, origin, units, root: DMat3::IDENTITY };
    let (mean, covariance) = moments(rows, &Coordinates::new(chart));
    let is_open = DVec3::from(from_fn(|axis| f64::from(axis < dimensions && !wraps[axis])));
    // Bessel's correction also widens the chart where one weight dwarfs the rest.
    let covariance = covariance * (size / (size - 1.0).max(1e-12));
    let deviations = covariance.diagonal().map(|variance| variance.max(1e-100).sqrt());
    let scales = DMat3::from_diagonal(is_open / deviations);
    let mut correlation = scales * covariance * scales * (1.0 - LEAST_RESIDUAL);
    (0..3).for_each(|axis| correlation.col_mut(axis)[axis] = 1.0);
    chart.root = symmetric_root(correlation);
    for axis in 0..dimensions {
        (chart.origin[axis], chart.units[axis]) = match wraps[axis] {
            true => (supports[axis].lower, supports[axis].width() / LAP),
            false => (
                origin[axis] + mean[axis] * units[axis],
                (deviations[axis] * units[axis]).max(1e-305),
            ),
        };
    }
    Coordinates::new(chart)
}

/// The mean and covariance of the rows' coordinates.
fn moments(rows: &[Row], coordinates: &Coordinates) -> (DVec3, DMat3) {
    let placed: Vec<_> = rows.iter().map(|row| (coordinates.of(row.position), row.mass)).collect();
    let total: f64 = placed.iter().map(|&(_, mass)| mass).sum();
    let mean = placed.iter().map(|&(z, mass)| z * mass).sum::<DVec3>() / total;
    (mean, placed.iter().map(|&(z, mass)| outer(z - mean, (z - mean) * (mass / total))).sum())
}

/// By the iteration of Denman and Beavers (1976).
fn symmetric_root(matrix: DMat3) -> DMat3 {
    const ROUNDS: usize = 32;
    let step = |(root, inverse): (DMat3, DMat3), _| {
        ((root + inverse.inverse()) * 0.5, (inverse + root.inverse()) * 0.5)
    };
    (0..ROUNDS).fold((matrix, DMat3::IDENTITY), step).0
}

/// The asinh map under which a column is most nearly normal, if that gains enough.
///
/// Centres beyond the data give a logarithm, for skew; centres among them tame two heavy tails.
fn map_for(values: &[Value], support: &Support, size: f64) -> AxisMap {
    /// In log likelihood: what a map must gain for each observation, and then in all.
    const LEAST_GAIN: f64 = 0.1;
    const LEAST_TOTAL_GAIN: f64 = 5.0;
    /// And its share of what any map could gain. With less, skew is not what is amiss.
    const LEAST_SHARE: f64 = 0.4;
    /// In interquartile ranges, but for the centres among the data, which are quantiles.
    const BEYOND: [f64; 5] = [0.003, 0.03, 0.1, 0.3, 1.0];
    const AMONG: [f64; 7] = [0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98];
    const SCALES: [f64; 3] = [0.3, 1.0, 3.0];
    let groups = grouped(values, size);
    let [low, lower, middle, upper, high] =
        [0.1 / size, 0.25, 0.5, 0.75, 1.0 - 0.1 / size].map(|p| quantile(values, p));
    let spread = upper - lower;
    if spread <= 0.0 || support.boundary == Boundary::Periodic {
        return AxisMap::Identity;
    }
    let score = |map: AxisMap| (likelihood(&groups, [support.lower, support.upper], map), map);
    let for_poles = poles::maps(values, size).into_iter().map(score);
    if let Some((_, map)) = for_poles.max_by(|a, b| a.0.total_cmp(&b.0)) {
        return map;
    }
    // On a scale where the quartiles are 1 apart, so that no unit can overflow.
    let standard = |x: f64| (x - middle) / spread;
    let groups: Vec<Value> = groups.iter().map(|&(x, mass)| (standard(x), mass)).collect();
    let bounds = [support.lower, support.upper].map(standard);
    let plain = likelihood(&groups, bounds, AxisMap::Identity);
    let attainable = -entropy(&groups) - plain;
    let needed = (LEAST_GAIN + LEAST_TOTAL_GAIN / size).max(LEAST_SHARE * attainable.min(1.5));
    if attainable < needed / 2.0 {
        return AxisMap::Identity;
    }
    let ends = [(standard(low), -1.0), (standard(high), 1.0)];
    let beyond = ends.into_iter().flat_map(|(end, way)| BEYOND.map(|gap| (end + way * gap, gap)));
    let among = AMONG.into_iter().flat_map(|p| {
        let centre = standard(quantile(values, p));
        SCALES.map(|scale| (centre, scale))
    });
    let scored = beyond.chain(among).map(|(centre, scale)| {
        (likelihood(&groups, bounds, AxisMap::Asinh { centre, scale }) - plain, centre, scale)
    });
    match scored.filter(|found| found.0 > needed).max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((_, centre, scale)) => {
            AxisMap::Asinh { centre: middle + centre * spread, scale: scale * spread }
        }
        None => AxisMap::Identity,
    }
}

/// Runs of values at their means: some fifty in the bulk, and ever smaller ones towards each end.
fn grouped(values: &[Value], size: f64) -> Vec<Value> {
    const LARGEST: f64 = 1.0 / 48.5;
    let (mut groups, mut before, mut open): (_, f64, Value) = (Vec::new(), 0.0, (0.0, 0.0));
    for &(x, mass) in values {
        open.1 += mass;
        open.0 += (x - open.0) * (mass / open.1);
        let outer = before.min(1.0 - before - open.1);
        if open.1 >= (0.49 * outer).clamp((0.1 / size).min(LARGEST), LARGEST) {
            groups.push(open);
            (before, open) = (before + open.1, (0.0, 0.0));
        }
    }
    groups
}

/// The column's entropy, from the spacings of its groups (Vasicek 1976).
fn entropy(groups: &[Value]) -> f64 {
    let term = |k: usize| {
        let run = &groups[k.saturating_sub(2)..groups.len().min(k + 3)];
        let mass: f64 = run.windows(2).map(|pair| pair[0].1.midpoint(pair[1].1)).sum();
        groups[k].1 * ((run[run.len() - 1].0 - run[0].0).max(1e-12) / mass).ln()
    };
    (0..groups.len()).map(term).sum()
}

/// The mean log likelihood if the mapped column has the best of the shapes that the widest rungs
/// fit: normal, half of a normal or exponential from a bound, or uniform between two.
fn likelihood(groups: &[Value], bounds: [f64; 2], map: AxisMap) -> f64 {
    let mapped: Vec<Value> = groups.iter().map(|&(x, mass)| (map.forward(x), mass)).collect();
    let normal_about = |centre: f64| {
        let variance: f64 = mapped.iter().map(|&(y, mass)| mass * (y - centre).powi(2)).sum();
        -0.5 * (TAU * E * variance.min(f64::MAX / 32.0)).ln()
    };
    let [lower, upper] = bounds.map(|bound| map.forward(bound));
    let mean: f64 = mapped.iter().map(|&(y, mass)| mass * y).sum();
    let shapes = [
        normal_about(mean),
        -1.0 - (mean - lower).min(upper - mean).ln(),
        normal_about(lower) + LN_2,
        normal_about(upper) + LN_2,
        -(upper - lower).ln(),
    ];
    let slope: f64 = groups.iter().map(|&(x, mass)| mass * map.log_slope(x)).sum();
    slope + shapes.into_iter().fold(f64::NEG_INFINITY, f64::max)
}
