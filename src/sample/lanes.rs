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

/// Visits the index of each item that `holds`. Where few do, a branch on each would be slower.
#[inline(always)]
pub(crate) fn for_each_where<T>(
    items: &[T],
    holds: impl Fn(&T) -> bool,
    mut visit: impl FnMut(usize),
) {
    const BITS: usize = u32::BITS as usize;
    let (groups, rest) = items.as_chunks::<BITS>();
    for (start, group) in (0..).step_by(BITS).zip(groups) {
        let mut mask = 0_u32;
        for (lane, item) in group.iter().enumerate() {
            mask |= u32::from(holds(item)) << lane;
        }
        while mask != 0 {
            visit(start + mask.trailing_zeros() as usize);
            mask &= mask - 1;
        }
    }
    for (index, item) in (groups.len() * BITS..).zip(rest) {
        if holds(item) {
            visit(index);
        }
    }
}
