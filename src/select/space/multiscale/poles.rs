//! Ends of a column that its values crowd towards without limit, as p-values do towards 0.
//!
//! The rungs could follow such a pole only with kernels that are as narrow along it as across it,
//! and would draw the noise of the other columns. So it is always opened out by a logarithm,
//! however little that gains in normality.

use super::charts::{Value, quantile};
use crate::base::transform::AxisMap;

/// The outer values are set against this many times as many.
const MORE: f64 = 8.0;

/// Those reach this many times as far, if the density rises as the distance to the power −⅓.
const FURTHER: f64 = 22.0;

/// The maps that suit the poles of a column that is worth `size` observations, or none.
pub(super) fn maps(values: &[Value], size: f64) -> Vec<AxisMap> {
    /// Shares of the range. A logarithm alone would press the far end into a cliff.
    const AT_FAR_END: [f64; 3] = [0.003, 0.03, 0.3];
    let ends = End::both(values);
    let (centres, poles) = (ends.map(|end| end.value), ends.map(|end| end.pole_scale(size)));
    let Some((centre, scale)) = (0..2).find_map(|k| Some((centres[k], poles[k]?))) else {
        return Vec::new();
    };
    let of_both = AT_FAR_END.map(|share| AxisMap::TwoAsinh {
        centres,
        scales: poles.map(|scale| scale.unwrap_or(share * (centres[1] - centres[0]))),
    });
    let maps = of_both.into_iter().chain([AxisMap::Asinh { centre, scale }]);
    maps.filter(|map| map.is_sound()).collect()
}

/// Whether a column runs from one pole to another, so that the valley between them parts no
/// clusters. A cluster crowds its end at one scale, and a pole at each.
pub(super) fn are_at_both_ends(values: &[Value]) -> bool {
    const SHARES: [f64; 2] = [0.25 / MORE, 0.25 / MORE / MORE];
    End::both(values).iter().all(|end| SHARES.iter().all(|&share| end.is_crowded_by(share)))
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
    fn distance(&self, share: f64) -> f64 {
        (quantile(self.column, (self.probability - share).abs()) - self.value).abs()
    }

    fn is_crowded_by(&self, share: f64) -> bool {
        self.distance(MORE * share) > FURTHER * self.distance(share)
    }

    /// If it is a pole, the least distance at which the values show that.
    fn pole_scale(&self, size: f64) -> Option<f64> {
        /// So many values crowd an even density's end by chance once in 2,000 samples.
        const FEWEST: f64 = 16.0;
        let shares = std::iter::successors(Some(FEWEST / size), |share| Some(2.0 * share));
        let mut outer = shares.take_while(|share| MORE * share < 0.5);
        let share = outer.find(|&share| self.is_crowded_by(share))?;
        let least = (64.0 * f64::EPSILON * self.value.abs()).max(1e-100 * self.distance(1.0));
        Some(self.distance(share / MORE).max(least).max(1e-300))
    }
}
