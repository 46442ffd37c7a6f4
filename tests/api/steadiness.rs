//! Bandwidths do not depend on the order of rows, on the unit, or on which fast path ran, and they
//! move little when the data do.

use kernfold::{Kde, Method, Sample};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::diagnosis::GENERAL;
use crate::select;
use crate::support::data::{self, Rng, Shape, map};
use crate::support::oracle;

const METHODS: [Method; 11] = [
    Method::Auto,
    Method::Local,
    Method::Lscv,
    Method::M1,
    Method::Lcv,
    Method::Sj,
    Method::SjDpi,
    Method::Bcv,
    Method::Normal,
    Method::Silverman,
    Method::Nrd,
];

/// Every shape, and ties of each kind.
pub fn samples(n: usize, rng: &mut Rng) -> Vec<(String, Vec<f64>)> {
    let mut samples = Vec::from_iter(Shape::ALL.map(|it| (format!("{it:?}"), it.draw(n, rng))));
    let two_digits = |x: f64| format!("{x:.1e}").parse().unwrap();
    let normals = Shape::Normal.draw(n, rng);
    let heap = |z: &f64| {
        let step = if rng.random_bool(0.3) { 5.0 } else { 1.0 };
        ((45.0 + 12.0 * z) / step).round() * step
    };
    samples.push(("heaped".into(), normals.iter().map(heap).collect()));
    samples.push(("two digits".into(), map(&normals, |z| two_digits(z.exp()))));
    samples
        .push(("Metropolis".into(), data::metropolis(n, 0.0, 2.4, |x| (-x * x / 2.0).exp(), rng)));
    samples
}

/// Collects the bandwidths that differ by more than is allowed, so that a failure shows them all.
#[derive(Default)]
pub struct Differences(Vec<String>);

impl Differences {
    pub fn check(&mut self, [a, b]: [f64; 2], allowed: f64, case: std::fmt::Arguments) {
        if (a / b).max(b / a) > 1.0 + allowed || (a / b).is_nan() {
            self.0.push(format!("{case}: {a:.4e} and {b:.4e}"));
        }
    }

    #[track_caller]
    pub fn assert_none(self) {
        assert!(self.0.is_empty(), "\n{}", self.0.join("\n"));
    }
}

#[test]
fn shuffling_shifting_scaling_and_counting_leave_the_bandwidth() {
    let (rng, mut differences) = (&mut data::rng(1), Differences::default());
    for n in [40, 700, 6_000] {
        for (name, values) in samples(n, rng) {
            let mut shuffled = values.clone();
            shuffled.shuffle(rng);
            let moved = map(&values, |x| 17.3 - 0.37 * x);
            let counts = Vec::from_iter(values.iter().map(|_| rng.random_range(1..6)));
            let repeated =
                values.iter().zip(&counts).flat_map(|(&x, &count)| vec![x; count as usize]);
            let repeated: Vec<f64> = repeated.collect();
            let counts: &[i32] = &counts;
            for method in METHODS {
                let h = select(&values, method);
                for (change, pair) in [
                    ("shuffled", [h, select(&shuffled, method)]),
                    ("moved", [0.37 * h, select(&moved, method)]),
                    (
                        "counted",
                        [
                            select(&repeated, method),
                            select(Sample::new(&values).counts(counts), method),
                        ],
                    ),
                ] {
                    differences.check(pair, 0.02, format_args!("{method:?}, {n} {name} {change}"));
                }
            }
        }
    }
    differences.assert_none();
}

/// Rows are sorted up to 2,048, and binned or counted beyond. Rows of no weight change the route
/// and nothing else.
#[test]
fn the_route_leaves_the_bandwidth() {
    let (rng, mut differences) = (&mut data::rng(2), Differences::default());
    for (name, values) in samples(2_049, rng) {
        let padded = values[..2_048].repeat(2);
        let weights = [[1.0; 2_048], [0.0; 2_048]].concat();
        for method in METHODS {
            let h = select(&values[..2_048], method);
            let binned = select(Sample::new(&padded).weights(&weights), method);
            differences.check([h, binned], 0.02, format_args!("{method:?}, {name} binned"));
            if method == Method::Auto {
                let longer = select(&values, method);
                differences.check([h, longer], 0.1, format_args!("{method:?}, {name} longer"));
            }
        }
    }
    differences.assert_none();
}

/// Each sweep takes a sample across the limits of one rule, a little at a time.
#[test]
fn no_rule_of_the_diagnosis_makes_a_jump() {
    let (normals, many) = (data::normals(3_000, 3), data::normals(200_000, 4));
    let first = |values: &[f64], count: usize, change: &dyn Fn(f64) -> f64| {
        [&map(&values[..count], change), &values[count..]].concat()
    };
    let ages = map(&normals, |z| (45.0 + 12.0 * z).round());
    type AtStep<'a> = &'a dyn Fn(usize) -> Vec<f64>;
    let sweeps: [(&str, usize, AtStep); 7] = [
        ("a point mass", 60, &|k| first(&normals, k, &|_| 0.7)),
        ("a point mass among many", 45, &|k| first(&many, k * k * 2, &|_| 0.7)),
        ("a point mass in rounded data", 100, &|k| first(&ages, 2 * k, &|_| 60.0)),
        ("heaps", 150, &|k| first(&ages, 8 * k, &|age| 5.0 * (age / 5.0).round())),
        ("rounding some", 150, &|k| first(&normals, 20 * k, &|z| (10.0 * z).round() / 10.0)),
        ("rounding all", 150, &|k| {
            let step = 1e-4 * 1.06_f64.powi(k as i32);
            map(&normals, |z| (z / step).round() * step)
        }),
        ("repeats", 100, &|k| [&normals[..], &normals[..30 * k]].concat()),
    ];
    let mut differences = Differences::default();
    for (name, steps, sample) in sweeps {
        let bandwidths = Vec::from_iter((0..=steps).map(|k| select(&sample(k), Method::Auto)));
        for (k, pair) in bandwidths.windows(2).enumerate() {
            differences.check([pair[0], pair[1]], 0.1, format_args!("{name}, {k}"));
        }
    }
    differences.assert_none();
}

/// The cut-off moves from one dip of the spectrum to the next, but no rule takes over.
#[test]
fn one_row_hardly_moves_the_bandwidth_beside_a_pole() {
    let mut differences = Differences::default();
    for seed in 0..25 {
        let values = map(&data::normals(1_000, seed), |z| (2.0 * z).exp());
        let pair = [&values[..], &values[1..]].map(|it| select(it, Method::Auto));
        differences.check(pair, 0.25, format_args!("{seed}"));
    }
    differences.assert_none();
}

#[test]
fn one_row_in_a_thousand_hardly_moves_the_estimate() {
    let rng = &mut data::rng(5);
    for method in GENERAL {
        let (mut moved, mut count) = (Vec::new(), 0);
        for (name, values) in (0..15).flat_map(|_| samples(1_000, rng)) {
            let fits =
                [&values[..], &values[1..]].map(|it| Kde::new().bandwidth(method).fit(it).unwrap());
            // The total variation is the mean of (1 − g/f)₊ under f.
            let draws = map(&data::midpoints(400), |p| fits[0].quantile(p).unwrap());
            let excess = map(&draws, |x| (1.0 - fits[1].pdf(x) / fits[0].pdf(x)).max(0.0));
            let distance = oracle::area(&data::midpoints(400), &excess);
            moved.extend((distance > 0.02).then_some((name, distance)));
            count += 1;
        }
        assert!(100 * moved.len() <= count, "{method:?}: {moved:?}");
    }
}

/// Days that skip weekends have signal at a high frequency, after a long band of none. Whether the
/// search reaches it must not depend on how the unit falls among the powers of two.
#[test]
fn a_far_rhythm_counts_alike_in_any_unit() {
    let (rng, mut differences) = (&mut data::rng(21), Differences::default());
    for spread in [100.0, 160.0, 250.0, 400.0] {
        let mut days = map(&Shape::Normal.draw(8_000, rng), |z| (spread * z).round());
        days.retain(|day| day.rem_euclid(7.0) < 5.0);
        let h = select(&days, Method::Auto);
        for unit in [1.2, 1.45, 1.75, 1.0 / 60.0] {
            let other = select(&map(&days, |day| unit * day), Method::Auto) / unit;
            differences.check([h, other], 0.02, format_args!("{spread} × {unit}"));
        }
    }
    differences.assert_none();
}
