//! Reductions of one block, in a fixed order that suits vector registers of any width.

const LANES: usize = 16;

/// Σ weight × `f`(value).
#[inline(always)]
pub(crate) fn weighted_sum(values: &[f64], weights: &[f64], f: impl Fn(f64) -> f64) -> f64 {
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

/// The greatest distance from `centre` to one of `values`; NaN if one of them is.
#[inline(always)]
pub(crate) fn reach(values: &[f64], centre: f64) -> f64 {
    // Distances are ordered as their bits are, and only a maximum of integers vectorises well.
    let mut greatest = 0;
    for value in values {
        greatest = greatest.max((value - centre).abs().to_bits().cast_signed());
    }
    f64::from_bits(greatest.cast_unsigned())
}
