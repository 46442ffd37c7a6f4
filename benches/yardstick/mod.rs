//! The cost of reading the data once.

/// One sum on one thread, in the widest vector registers that the CPU has.
pub fn sum(values: &[f64]) -> f64 {
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || {
            let mut sums = [0.0; 32];
            let (groups, rest) = values.as_chunks::<32>();
            for group in groups {
                sums.iter_mut().zip(group).for_each(|(sum, value)| *sum += value);
            }
            sums.iter().chain(rest).sum()
        },
    )
}
