//! Ends of a column that its values crowd towards without limit, as p-values do towards 0.
//!
//! The rungs could follow such a pole only with kernels that are as narrow along it as across it,
//! and would draw the noise of the other columns. So it is always opened out by a logarithm,
//! however little that gains in normality.

use super::charts::{Value, quantile};
use crate::base::transform::{AxisMap, Bend};

/// The outer values are set against this many times as many.
const MORE: f64 = 8.0;

/// Those reach this many times as far, if the density rises as the distance to the power −⅓.
const FURTHER: f64 = 22.0;

/// So many values seldom crowd an end by chance.
const FEWEST: f64 = 16.0;

/// The share of the values that sets a column's scale, whatever its outliers.
const MOST: f64 = 0.99;

/// The values at a pole that are too near its end for any map to open out. They were rounded or
/// have underflowed, or are exact zeros, or lie dozens of decades below the rest.
#[derive(Clone, Copy)]
pub(super) struct Tip {
    pub end: f64,
    /// How far it reaches from there.
    depth: f64,
    /// From the end to where the other values have a fair part of its mass.
    offset: f64,
}

impl Tip {
    /// Those of a column that is worth `size` observations, where they have values enough to be a
    /// spike, and the others make a pole. If the values stand for cells, those have this `cell_width`.
    pub fn both(values: &[Value], size: f64, cell_width: f64) -> [Option<Self>; 2] {
        End::both(values).map(|end| Self::at(end, size, cell_width))
    }

    fn at(end: End, size: f64, cell_width: f64) -> Option<Self> {
        /// Shares of the distance that most values are within, and of the end's own magnitude.
        /// Floats must have digits left to spread it with.
        const DEPTHS: (f64, f64) = (1e-18, 1e-10);
        /// So many cells from a pole, their even spread is close to the truth.
        const CELLS: f64 = 4.0;
        /// However few the other values are, spreading it moves the mean by less than this share.
        const SHIFT: f64 = 0.01;
        let depth = (DEPTHS.0 * end.distance(MOST)).max(DEPTHS.1 * end.value.abs());
        let depth = depth.max(CELLS * cell_width);
        let apart = || end.column.iter().filter(|(x, _)| (x - end.value).abs() > depth);
        let rest: f64 = apart().map(|&(_, mass)| mass).sum();
        if (1.0 - rest) * size < FEWEST {
            return None;
        }
        let column = Vec::from_iter(apart().map(|&(x, mass)| (x, mass / rest)));
        let others = End { column: &column, ..end };
        let edge = end.value + depth.copysign(0.5 - end.probability);
        let share = ((1.0 - rest) / rest).min(1.0);
        // The pole may lie wholly within the tip, as when one cell takes every small p-value.
        let is_within = rest > 0.0
            && others.distance(0.0) < 2.0 * depth
            && others.distance((MORE * share).min(0.5)) > FURTHER * depth;
        let is_pole = is_within || End { value: edge, ..others }.pole_scale(rest * size).is_some();
        let mean: f64 = apart().map(|&(x, mass)| mass * (x - end.value).abs()).sum();
        is_pole.then(|| {
            let distance = others.distance(share / MORE).min(SHIFT * mean / (1.0 - rest));
            Self { end: end.value, depth, offset: distance.copysign(0.5 - end.probability) }
        })
    }

    pub fn holds(&self, x: f64) -> bool {
        (x - self.end).abs() <= self.depth
    }

    /// Where to put one of its values, given a standard normal `deviate`. They make a broad bump
    /// on the logarithmic scale, which ends about where the other values start.
    pub fn place(&self, deviate: f64) -> f64 {
        /// With this deviation of their logarithms, they still show as a pole.
        const BREADTH: f64 = 3.0;
        self.end + self.offset * (BREADTH * (deviate - 1.5)).exp()
    }
}

/// The maps that suit the poles of a column that is worth `size` observations, or none.
///
/// A logarithm alone would press the far end into a cliff. So that end may get a logarithm of its
/// own, or if the values thin out towards it, the pole's may be bent.
pub(super) fn maps(values: &[Value], size: f64) -> Vec<AxisMap> {
    /// Shares of the range: the far end's scales, and what the last few values span in a thin tail.
    const AT_FAR_END: [f64; 3] = [0.003, 0.03, 0.3];
    const THIN: f64 = 0.1;
    /// The shares of the values that come before a bend, and its widths and ratios.
    const KNEES: [f64; 4] = [0.5, 0.75, 0.9, 0.99];
    const BENDS: [(f64, f64); 6] =
        [(1.5, 3.0), (1.5, 10.0), (1.5, 30.0), (1.5, 100.0), (4.0, 10.0), (4.0, 100.0)];
    let ends = End::both(values);
    let (centres, poles) = (ends.map(|end| end.value), ends.map(|end| end.pole_scale(size)));
    let Some((near, scale)) = (0..2).find_map(|k| Some((k, poles[k]?))) else {
        return Vec::new();
    };
    let (centre, range) = (centres[near], centres[1] - centres[0]);
    let straight = AxisMap::Asinh { centre, scale };
    let last_few = ends[1 - near].distance((FEWEST / size).min(0.5));
    // A scale within the last few values would heap the tail on them.
    let scales = |share: f64| poles.map(|scale| scale.unwrap_or(last_few.max(share * range)));
    let mut maps = vec![straight];
    maps.extend(AT_FAR_END.map(|share| AxisMap::TwoAsinh { centres, scales: scales(share) }));
    if poles[1 - near].is_none() && last_few > THIN * range {
        for share in KNEES {
            let knee = straight.forward(centre + ends[near].offset(share)).abs();
            let bends = BENDS.map(|(width, ratio)| Bend { knee, width, ratio });
            maps.extend(bends.map(|bend| AxisMap::BentAsinh { centre, scale, bend }));
        }
    }
    maps.retain(|map| map.is_sound());
    maps
}

/// Whether a column runs from one pole to another, so that the valley between them parts no
/// clusters. A cluster crowds its end at one scale, and a pole at each.
pub(super) fn are_at_both_ends(values: &[Value]) -> bool {
    const SHARES: [f64; 2] = [0.25 / MORE, 0.25 / MORE / MORE];
    End::both(values).iter().all(|end| SHARES.iter().all(|&share| end.is_crowded_by(share, FEWEST)))
}

#[derive(Clone, Copy)]
struct End<'a> {
    column: &'a [Value],
    /// 0 or 1, and the quantile there.
    probability: f64,
    value: f64,
}

impl<'a> End<'a> {
    fn both(column: &'a [Value]) -> [Self; 2] {
        [0.0, 1.0].map(|probability| Self {
            column,
            probability,
            value: quantile(column, probability),
        })
    }

    /// How far this `share` of the values reaches from it.
    fn offset(&self, share: f64) -> f64 {
        quantile(self.column, (self.probability - share).abs()) - self.value
    }

    fn distance(&self, share: f64) -> f64 {
        self.offset(share).abs()
    }

    /// Whether the density rises towards it from this `share` of the values, which has `count` of
    /// them. Chance does so in an even density once in 2,000 samples.
    fn is_crowded_by(&self, share: f64, count: f64) -> bool {
        /// Fitted to the tail of the beta distribution, which the ratio then has.
        const CHANCE: f64 = 7.3;
        let for_chance = (CHANCE / count - CHANCE / FEWEST).max(0.0).exp();
        self.distance(MORE * share) > FURTHER * for_chance * self.distance(share)
    }

    /// If it is a pole, the least distance at which the values show that.
    fn pole_scale(&self, size: f64) -> Option<f64> {
        const WIDEST: f64 = 0.499 / MORE;
        let shares = std::iter::successors(Some(FEWEST / size), |share| Some(2.0 * share));
        let shares = shares.take_while(|&share| share < WIDEST).chain([WIDEST]);
        let mut outer = shares.filter(|share| share * size >= 1.0);
        let share = outer.find(|&share| self.is_crowded_by(share, (share * size).floor()))?;
        let least = (64.0 * f64::EPSILON * self.value.abs()).max(1e-30 * self.distance(MOST));
        Some(self.distance(share.max(FEWEST / size) / MORE).max(least).max(1e-300))
    }
}
