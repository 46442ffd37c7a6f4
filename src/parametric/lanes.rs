//! Reductions of one block, in a fixed order that suits vector registers of any width.

const LANES: usize = 16;

/// Σ weight × `f`(value).
#[inline(always)]
pub(super) fn weighted_sum(values: &[f64], weights: &[f64], f: impl Fn(f64) -> f64) -> f64 {
    let (value_groups, last_values) = values.as_chunks::<LANES>();
    let (weight_groups, last_weights) = weights.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (values, weights) in value_groups.iter().zip(weight_groups) {
        for lane in 0..LANES {
            sums[lane] += weights[lane] * f(values[lane]);
        }
    }
    let mut sum = sums.iter().sum();
    for (&value, weight) in last_values.iter().zip(last_weights) {
        sum += weight * f(value);
    }
    sum
}

/// The least and the greatest of values that are not NaN.
#[inline(always)]
pub(super) fn extremes(values: &[f64]) -> (f64, f64) {
    // Unlike `f64::min` and `f64::max`, these are one instruction each.
    let lesser = |a: f64, &b: &f64| if a < b { a } else { b };
    let greater = |a: f64, &b: &f64| if a > b { a } else { b };
    let (groups, rest) = values.as_chunks::<LANES>();
    let (mut least, mut greatest) = ([f64::MAX; LANES], [f64::MIN; LANES]);
    for group in groups {
        for lane in 0..LANES {
            least[lane] = lesser(least[lane], &group[lane]);
            greatest[lane] = greater(greatest[lane], &group[lane]);
        }
    }
    (
        least.iter().chain(rest).fold(f64::MAX, lesser),
        greatest.iter().chain(rest).fold(f64::MIN, greater),
    )
}
