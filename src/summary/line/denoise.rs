//! Values that arithmetic or a tiny jitter has left slightly unequal, such as 0.3 and 0.1 + 0.2.

use std::borrow::Cow;

use crate::base::grid::{Atom, clusters};

/// Noise is at least this many octaves smaller than the gaps between the values themselves. A
/// cluster that is any wider is taken for a peak of the density.
const VOID_OCTAVES: i32 = 12;

/// Fewer clusters are no pattern: one might be the whole sample beside a wild outlier.
const LEAST_CLUSTERS: usize = 3;

/// Values this close, for their size, differ only by rounding in double precision.
const ROUNDING_ERROR: f64 = 16.0 * f64::EPSILON;

/// The sorted `values` with those that differ only by noise made one, and the width of that noise.
pub(crate) fn denoised(values: &[Atom]) -> (Cow<'_, [Atom]>, Option<f64>) {
    let noise = noise_width(values);
    (noise.map_or(values.into(), |width| merged(values, width).into()), noise)
}

/// The width of the noise among sorted `values`, if any. Its sign is a void in the sizes of gaps.
pub(crate) fn noise_width(values: &[Atom]) -> Option<f64> {
    let length = |run: &[Atom]| run[run.len() - 1].position - run[0].position;
    let typical = values.get(values.len() / 2)?.position.abs();
    let is_one_value =
        |run: &[Atom]| length(run) <= ROUNDING_ERROR * run[0].position.abs().max(typical);
    if is_one_value(values) {
        return (values.len() > 1).then(|| length(values));
    }
    let mut is_seen = [false; 1 << 11];
    values.windows(2).for_each(|two| is_seen[(length(two).abs().to_bits() >> 52) as usize] = true);
    let groups = (-1023..).step_by(32).zip(is_seen.as_chunks::<32>().0);
    let seen = groups.filter(|(_, group)| **group != [false; 32]);
    let octaves: Vec<i32> = (seen.flat_map(|(first, group)| (first..).zip(group)))
        .filter_map(|(octave, seen)| seen.then_some(octave))
        .collect();
    let voids = octaves.windows(2).filter(|two| two[1] - two[0] > VOID_OCTAVES);
    voids.map(|two| libm::scalbn(1.0, two[1] - VOID_OCTAVES)).rfind(|&width| {
        let noisy = || clusters(values, width).filter(|cluster| cluster.len() > 1);
        noisy().all(is_one_value)
            || (noisy().count() >= LEAST_CLUSTERS && noisy().all(|run| length(run) <= width))
    })
}

/// One atom for each cluster of values within `width` of each other, at its commonest value.
fn merged(values: &[Atom], width: f64) -> Vec<Atom> {
    let merge = |cluster: &[Atom]| {
        let commonest = cluster.iter().fold(&cluster[cluster.len() / 2], |best, atom| {
            if atom.mass > best.mass { atom } else { best }
        });
        Atom { position: commonest.position, ..Atom::mean_of(cluster) }
    };
    clusters(values, width).map(merge).collect()
}
