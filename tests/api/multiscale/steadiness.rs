//! The estimate does not depend on the order of rows, on the unit, or on which fast path ran, and
//! it moves little when the data do.

use kernfold::{Fit, Sample, kde};
use rand::RngExt;
use rand::seq::SliceRandom;

use super::distance;
use crate::steadiness::{Differences, samples};
use crate::support::data::{self, map};

/// The distance from a fit to another of the same data, `moved` by a map of this `slope`. A point mass
/// shows as a spike whose width means nothing, so its probability is compared.
fn change(fit: &Fit, other: &Fit, moved: impl Fn(f64) -> f64, slope: f64) -> f64 {
    let [before, after] =
        [fit, other].map(|fit| fit.point_masses().iter().map(|it| it.probability).sum::<f64>());
    let is_spike = |x: f64| fit.point_masses().iter().any(|mass| mass.value == x);
    let smooth =
        distance(fit, |x| if is_spike(x) { fit.pdf(x) } else { slope * other.pdf(moved(x)) });
    smooth + (before - after).max(0.0)
}

/// Where wide rungs fit about equally well, the cells of a large sample can tip their weights, and
/// so the bandwidth, while the estimate stays put. So only a sorted sample's bandwidth is compared.
#[test]
fn shuffling_shifting_scaling_and_counting_leave_the_estimate() {
    let (rng, mut differences) = (&mut data::rng(1), Differences::default());
    for n in [40, 700, 6_000] {
        for (name, values) in samples(n, rng) {
            let mut shuffled = values.clone();
            shuffled.shuffle(rng);
            let fit = kde(&values).unwrap();
            for (rows, shift, slope) in
                [(&shuffled, 0.0, 1.0), (&values, 17.3, 0.37), (&values, 0.0, -1.0_f64)]
            {
                let other = kde(&map(rows, |x| shift + slope * x)).unwrap();
                let moved = change(&fit, &other, |x| shift + slope * x, slope.abs());
                differences.check([1.0, 1.0 + moved], 0.01, format_args!("{n} {name} × {slope}"));
                if n <= 2_048 {
                    let pair = [slope.abs() * fit.bandwidth(), other.bandwidth()];
                    differences.check(pair, 0.02, format_args!("h of {n} {name} × {slope}"));
                }
            }
            let counts: Vec<i32> = values.iter().map(|_| rng.random_range(1..6)).collect();
            let repeated = values.iter().zip(&counts).flat_map(|(&x, &k)| vec![x; k as usize]);
            let (repeated, counted) =
                (kde(&Vec::from_iter(repeated)), kde(Sample::new(&values).counts(&counts)));
            let moved = change(&repeated.unwrap(), &counted.unwrap(), |x| x, 1.0);
            differences.check([1.0, 1.0 + moved], 0.01, format_args!("{n} {name} counted"));
        }
    }
    differences.assert_none();
}

/// Rows are sorted up to 2,048, and binned or counted beyond.
#[test]
fn the_route_leaves_the_bandwidth() {
    let (rng, mut differences) = (&mut data::rng(2), Differences::default());
    for (name, values) in samples(2_049, rng) {
        let pair = [&values[..2_048], &values].map(|rows| kde(rows).unwrap().bandwidth());
        differences.check(pair, 0.1, format_args!("{name}"));
    }
    differences.assert_none();
}

#[test]
fn leaving_out_one_row_of_a_thousand_moves_little_mass() {
    let (rng, mut moves) = (&mut data::rng(3), Vec::new());
    for (name, values) in (0..15).flat_map(|_| samples(1_000, rng)) {
        let (all, fewer) = (kde(&values).unwrap(), kde(&values[1..]).unwrap());
        moves.push((change(&all, &fewer, |x| x, 1.0), name));
    }
    let large = Vec::from_iter(moves.iter().filter(|it| it.0 > 0.02));
    assert!(100 * large.len() <= moves.len(), "{large:?}");
}

#[test]
fn zero_weight_is_absence() {
    let present = data::normals(1_000, 4);
    let values = [present.clone(), map(&present, |x| 50.0 + x)].concat();
    let weights: Vec<i32> = (0..2_000).map(|row| (row < 1_000).into()).collect();
    let (fit, expected) =
        (kde(Sample::new(&values).weights(&weights)).unwrap(), kde(&present).unwrap());
    for x in [0.0, 3.0, 50.0] {
        assert!((fit.log_pdf(x) / expected.log_pdf(x) - 1.0).abs() < 1e-6, "{x}");
    }
}

/// Gaps between whole numbers are in exact ratios, which a change of unit leaves only nearly so.
#[test]
fn counts_with_a_long_tail_follow_the_unit() {
    let (rng, mut differences) = (&mut data::rng(5), Differences::default());
    for sample in 0..40 {
        let counts = map(&data::Shape::Normal.draw(240, rng), |z| (1.5 + 1.1 * z).exp().floor());
        let fit = kde(&counts).unwrap();
        for unit in [2.54, 1.0 / 60.0] {
            let other = kde(&map(&counts, |x| unit * x)).unwrap();
            let pair = [unit * fit.bandwidth(), other.bandwidth()];
            differences.check(pair, 1e-3, format_args!("{sample} × {unit}"));
        }
    }
    differences.assert_none();
}
