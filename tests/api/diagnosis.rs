//! What is found in one variable, on samples that mislead simpler rules.

use std::f64::consts::PI;

use kernfold::{Exec, Fit, Kde, Kernel, Method, NoteKind, Sample};
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::{Geometric, Poisson};

use crate::support::data::{self, Shape, map};
use crate::support::{assert_close, oracle};
use crate::{default_view, fit_at, noted, select};

/// From lines that each hold a value and its count.
fn tallied(text: &str) -> Vec<f64> {
    let copies = |line: &str| {
        let (value, count) = line.split_once(' ').unwrap();
        vec![value.parse().unwrap(); count.parse().unwrap()]
    };
    text.lines().flat_map(copies).collect()
}

/// The methods that are meant for any data.
pub const GENERAL: [Method; 2] = [Method::Auto, Method::Multiscale];

fn fit_by<'a>(sample: impl Into<Sample<'a>>, method: Method) -> Fit {
    Kde::new().bandwidth(method).fit(sample).unwrap()
}

pub fn auto<'a>(sample: impl Into<Sample<'a>>) -> Fit {
    fit_by(sample, Method::Auto)
}

/// The heaviest, if there are any.
fn point_mass(values: &[f64]) -> Option<f64> {
    noted(auto(values).notes(), NoteKind::PointMass)
}

#[track_caller]
fn assert_says(fit: &Fit, words: &str) {
    assert!(fit.notes().iter().any(|note| note.message.contains(words)), "{:?}", fit.notes());
}

/// The modes that are over this `share` of the highest.
fn modes(fit: &Fit, share: f64) -> usize {
    oracle::count_modes(&default_view(fit).y, share)
}

fn half_band(fit: &Fit, x: f64) -> f64 {
    fit.band(0.95, &[x], &Exec::default()).unwrap().upper[0] - fit.pdf(x)
}

#[test]
fn a_point_mass_is_found_inside_a_narrow_peak() {
    let peak = map(&data::normals(100_000, 3), |z| 0.5 + 1e-6 * z);
    let values = [data::normals(100_000, 4), peak, vec![0.5; 1_000]].concat();
    let bounded = |values: &[f64]| {
        let shifted = map(values, |x| (x - 0.5).abs());
        Kde::new().bandwidth(0.1).bounds(0.0, f64::INFINITY).fit(&shifted).unwrap()
    };
    // At a given bandwidth the whole peak is in one cell, and a note shows what was found there.
    assert_eq!(noted(bounded(&values).notes(), NoteKind::PointMass), Some(0.0));
    assert_eq!(noted(bounded(&values[..200_000]).notes(), NoteKind::PointMass), None);
    let fit = fit_by(&values, Method::Multiscale);
    let [mass] = fit.point_masses() else { panic!("{:?}", fit.point_masses()) };
    assert_eq!(mass.value, 0.5);
    assert_close(mass.probability, 1.0 / 201.0, 0.01);
}

#[test]
fn distinct_values_are_never_ties_at_any_size_or_in_any_unit() {
    let peaked = |bulk: usize, peak: usize, width: f64| {
        [data::normals(bulk, 1), map(&data::normals(peak, 2), |z| 0.5 + width * z)].concat()
    };
    let (small, large) = (peaked(1_890, 210, 1e-4), peaked(99_000, 1_000, 1e-3));
    let tenfold = map(&large, |x| 10.0 * x);
    for method in GENERAL {
        // Beyond 2,048 rows the sample is binned, even if the last has no weight.
        let weights = [&[1.0; 2_048][..], &[0.0]].concat();
        let fits = [
            fit_by(&small[..2_048], method),
            fit_by(Sample::new(&small[..2_049]).weights(&weights), method),
            fit_by(&small[..2_049], method),
            fit_by(&large, method),
            fit_by(&tenfold, method),
        ];
        if method == Method::Auto {
            let [sorted, binned, longer, plain, scaled] = fits.each_ref().map(|it| it.bandwidth());
            assert_close(binned, sorted, 0.02);
            assert_close(longer, sorted, 0.1);
            assert_close(scaled, 10.0 * plain, 0.02);
        }
        assert_close(fits[2].pdf(0.5), fits[0].pdf(0.5), 0.1);
        assert_close(10.0 * fits[4].pdf(5.0), fits[3].pdf(0.5), 0.05);
        // The peak's own height is 0.01 φ(0)/0.001.
        assert!(fits[3].pdf(0.5) > 2.5, "{method:?}");
        for fit in fits {
            assert_eq!(fit.effective_size(), fit.size());
            assert!(fit.notes().iter().all(|note| note.kind == NoteKind::Isolated));
        }
    }
}

#[test]
fn a_point_mass_of_any_share_leaves_the_bandwidth() {
    let normals = data::normals(200_000, 12);
    for (method, copies) in GENERAL.into_iter().flat_map(|it| [(it, 3_800), (it, 4_200)]) {
        let values = [&normals[copies..], &vec![0.3; copies]].concat();
        assert_close(select(&values, method), select(&normals[copies..], method), 0.05);
    }
}

#[test]
fn a_few_unrounded_values_do_not_hide_the_rounding() {
    let normals = data::normals(3_000, 13);
    let rounded = map(&normals, |z| (10.0 * z).round() / 10.0);
    for strays in [1, 30, 300] {
        let fit = auto(&[&normals[..strays], &rounded[strays..]].concat());
        assert_close(fit.bandwidth(), select(&rounded, Method::Auto), 0.02);
        assert_close(noted(fit.notes(), NoteKind::Rounded).unwrap(), 0.1, 1e-6);
    }
}

#[test]
fn point_masses_are_found_however_many_and_at_any_size() {
    let mut values = data::normals(5_000, 3);
    let masses = map(&data::normal_scores(12), |z| z.powi(3) + (40.0 * z).sin());
    values.extend(masses.repeat(60));
    assert_says(&auto(&values), "12.6% of the sample is 12 values, such as");
    assert_close(select(&values, Method::Auto), select(&values[..5_000], Method::Auto), 0.02);

    for n in [60, 2_000, 300_000] {
        let normals = data::normals(n, 4);
        assert_eq!(point_mass(&map(&normals, |z| z.max(0.0))), Some(0.0), "{n}");
        assert_eq!(point_mass(&map(&normals, |z| z.min(0.8))), Some(0.8), "{n}");
    }
    for n in [2_000, 300_000] {
        let top_coded = map(&data::normals(n, 4), |z| (50.0 + 15.0 * z).round().min(60.0));
        assert_eq!(point_mass(&top_coded), Some(60.0), "{n}");
    }
    let ages = map(&data::normals(3_000, 5), |z| (50.0 + 10.0 * z).round());
    assert_says(&auto(&[ages, vec![-9.0; 100], vec![-8.0; 60]].concat()), "the 2 values -9, -8;");
}

#[test]
fn the_commonest_counts_are_not_point_masses() {
    let rng = &mut data::rng(6);
    for n in [100, 3_000, 200_000] {
        for mean in [0.1, 3.0, 40.0] {
            let poisson = Poisson::new(mean).unwrap();
            let geometric = Geometric::new(1.0 / (1.0 + mean)).unwrap();
            for counts in [
                Vec::from_iter((0..n).map(|_| rng.sample(poisson))),
                Vec::from_iter((0..n).map(|_| rng.sample(geometric) as f64)),
            ] {
                assert_eq!(point_mass(&counts), None, "{n}, {mean}");
                assert_eq!(auto(&counts).effective_size(), f64::from(n));
            }
        }
    }
}

/// Eruptions at night were only coded as short or long.
#[test]
fn coded_durations_keep_their_two_modes() {
    let durations = tallied(include_str!("../data/durations.txt"));
    let fit = auto(&durations);
    assert_says(&fit, "the 2 values 4, 2;");
    assert_close(fit.bandwidth(), 0.1, 0.1);
    assert!(modes(&fit, 0.1) <= 3);
}

#[test]
fn ages_heaped_on_fives_have_one_mode() {
    for seed in 0..20 {
        let rng = &mut data::rng(seed);
        let age = |_| {
            let age = (45.0 + 12.0 * data::normal(rng)).round();
            if rng.random_bool(0.3) { 5.0 * (age / 5.0).round() } else { age }
        };
        let ages = Vec::from_iter((0..20_000).map(age));
        assert_eq!(GENERAL.map(|method| modes(&fit_by(&ages, method), 0.01)), [1; 2], "{seed}");
    }
}

#[test]
fn a_sampled_wave_is_its_rounded_self() {
    let wave = Vec::from_iter((1..=2_000).map(|k| (2.0 * PI * f64::from(k) / 24.0).sin()));
    for method in GENERAL {
        let h = select(&map(&wave, |x| (1e9 * x).round() / 1e9), method);
        assert_close(select(&wave, method), h, 1e-3);
        // Half of the widest gap between its values.
        assert!(h > 0.13, "{method:?}: {h}");
    }
}

#[test]
fn far_clusters_are_not_rounded_values() {
    let mut values = data::normals(10_000, 7);
    values.iter_mut().enumerate().for_each(|(row, x)| *x += 1e4 * (row % 5) as f64);
    assert_close(select(&values, Method::Auto), 1.06 * 2_000_f64.powf(-0.2), 0.1);
    assert_close(fit_by(&values, Method::Multiscale).pdf(2e4), 0.2 / (2.0 * PI).sqrt(), 0.1);
}

#[test]
fn a_long_resample_is_worth_its_distinct_draws_and_hides_no_heaps() {
    let (rng, pool) = (&mut data::rng(21), map(&data::normals(100_000, 22), f64::exp));
    let picks = Vec::from_iter((0..300_000).map(|_| rng.random_range(0..pool.len())));
    let mut copies = vec![0.0; pool.len()];
    picks.iter().for_each(|&pick| copies[pick] += 1.0);
    let worth = (picks.len() as f64).powi(2) / copies.iter().map(|it| it * it).sum::<f64>();
    let values = Vec::from_iter(picks.iter().map(|&pick| pool[pick]));
    for method in GENERAL {
        assert_close(fit_by(&values, method).effective_size(), worth, 0.03);
    }

    let with_mass = [&values[..], &[2.0; 600]].concat();
    assert_eq!(point_mass(&with_mass), Some(2.0));
    let heap = |(row, x): (usize, &f64)| if row % 10 == 0 { (20.0 * x).round() / 20.0 } else { *x };
    let heaped = Vec::from_iter(values.iter().enumerate().map(heap));
    assert_says(&fit_by(&heaped, Method::Multiscale), "values heap about 0.05 apart");
}

#[test]
fn heaps_do_not_hide_zeros_and_a_top_code() {
    for n in [5_000, 200_000] {
        let income = |(row, z): (usize, &f64)| {
            let step = [1.0, 1000.0][row % 2];
            (((10.5 + 0.7 * z).exp() / step).round() * step).min(150_000.0)
        };
        let earners = Vec::from_iter(data::normals(n, 23).iter().enumerate().map(income));
        let values = [earners, vec![0.0; n / 20]].concat();
        let fit = fit_by(&values, Method::Multiscale);
        assert_eq!(Vec::from_iter(fit.point_masses().iter().map(|it| it.value)), [0.0, 150_000.0]);
        assert_close(fit.cdf(0.0), 1.0 / 21.0, 0.02);
    }
}

#[test]
fn an_importance_resample_has_no_needles_in_its_tail() {
    for (n, seed) in [(5_000, 24), (5_000, 25), (100_000, 26)] {
        // Draws from N(0, 1), with as many copies as make them stand for N(2, 1).
        let (rng, mut values) = (&mut data::rng(seed), Vec::new());
        for z in data::normals(n, seed) {
            let copies: f64 = rng.sample(Poisson::new(2.0 * (2.0 * z - 2.0).exp()).unwrap());
            values.extend(std::iter::repeat_n(z, copies as usize));
        }
        let fit = fit_by(&values, Method::Multiscale);
        let is_smooth =
            |x: f64| fit.point_masses().iter().all(|it| (it.value - x).abs() > it.reach);
        let smooth = Vec::from_iter(fit.modes().into_iter().filter(|mode| is_smooth(mode.x)));
        assert_eq!(smooth.len(), 1, "{smooth:?}");
        assert_close(smooth[0].density, (2.0 * PI).powf(-0.5), 0.25);
    }
}

#[test]
fn giving_chains_never_makes_the_estimate_rougher() {
    let rng = &mut data::rng(8);
    let pool = data::normals(4_000, 9);
    let resample = Vec::from_iter((0..8_000).map(|_| *pool.choose(rng).unwrap()));
    assert_close(select(Sample::new(&resample).one_chain(), Method::Auto), 0.24, 0.15);

    let labels = Vec::from_iter((0..450).map(|row| row / 225));
    for _ in 0..100 {
        let values = [(); 2].map(|()| data::autoregressive(225, 0.6, rng)).concat();
        let stay = Geometric::new(1.0 / 47.0).unwrap();
        let counts = Vec::from_iter((0..450).map(|_| 1.0 + rng.sample(stay) as f64));
        let sample = || Sample::new(&values).counts(&counts);
        let (with, without) =
            (select(sample().chains(&labels), Method::Auto), select(sample(), Method::Auto));
        assert!(with > 0.98 * without, "{with} against {without}");
    }
}

#[test]
fn heaps_and_brackets_leave_the_bands_those_of_independent_people() {
    let log_wages = map(&tallied(include_str!("../data/wages.txt")), f64::ln);
    let incomes = tallied(include_str!("../data/incomes.txt"));
    for (values, x, widest) in [(&log_wages, 6.2, 0.14), (&incomes, 7.0, 2.0)] {
        let (fit, n) = (auto(values), values.len() as f64);
        let h = fit.bandwidth();
        assert!(fit.effective_size() == n && h < widest, "{h}, {:?}", fit.notes());
        // The variance is what the bootstrap converges to.
        let kernel = |h, value| oracle::kernel(Kernel::Gaussian, (x - value) / h) / h;
        let lower = |h| oracle::lower_limit(values, oracle::band_term(kernel, h), 1.96);
        // The centre is narrowed as far as the heaps allow: by a factor between 1 and √2.
        let limits = (0..=8).map(|step| lower(h * (f64::from(step) / 16.0).exp2()).min(fit.pdf(x)));
        let found = fit.band(0.95, &[x], &Exec::default()).unwrap().lower[0];
        let miss = limits.map(|limit| (found / limit - 1.0).abs()).fold(f64::MAX, f64::min);
        assert!(miss < 3e-3, "{miss}");
    }
    assert_eq!(point_mass(&log_wages), None);
    for method in GENERAL {
        let fit = fit_by(&log_wages, method);
        assert_close((fit.quantile(0.9).unwrap() - fit.quantile(0.1).unwrap()).exp(), 5.87, 0.05);
        assert_eq!(fit_by(&incomes, method).effective_size(), 996.0);
    }
}

#[test]
fn a_curve_has_the_same_bands_however_its_bandwidth_was_supplied() {
    let draws = data::metropolis(20_000, 0.0, 2.4, |x| (-x * x / 2.0).exp(), &mut data::rng(10));
    assert!(auto(&draws).effective_size() < 7_000.0);
    for values in [draws, tallied(include_str!("../data/incomes.txt"))] {
        let chosen = auto(&values);
        let (given, x) = (fit_at(&values, chosen.bandwidth()), values[500]);
        assert_close(half_band(&given, x), half_band(&chosen, x), 0.01);
    }
}

#[test]
fn lscv_finds_many_narrow_spikes_among_heavy_tails() {
    for seed in 0..4 {
        let rng = &mut data::rng(seed);
        let (mut values, centres) = (Shape::Cauchy.draw(3_000, rng), Shape::Cauchy.draw(300, rng));
        values.extend(centres.repeat(8).iter().map(|centre| centre + 1e-3 * data::normal(rng)));
        let weights = Vec::from_iter(values.iter().map(|_| rng.random_range(0.5..1.5)));
        let (options, sample) =
            (Kde::new().bandwidth(Method::Lscv), || Sample::new(&values).weights(&weights));
        let trials = Vec::from_iter((0..50).map(|k| 1e-4 * 1.2_f64.powi(k)));
        let scores = options.cv_score(sample(), &trials).unwrap();
        let best = trials.iter().zip(&scores).min_by(|a, b| a.1.total_cmp(b.1)).unwrap().0;
        assert_close(options.select(sample()).unwrap().bandwidth, *best, 0.2);
    }
}

#[test]
fn subnormal_numbers_get_a_fit_or_a_clear_error() {
    let tiny = map(&[-2.0, 1.0, 2.1, 0.3], |x| x * 1e-310);
    for values in
        [&[0.0, 5e-324, 0.0, 1.0], &tiny[..], &map(&data::normals(3_000, 11), |z| z * 1e-315)]
    {
        for method in Method::ALL {
            match Kde::new().bandwidth(method).fit(values) {
                Ok(fit) => assert!(fit.pdf(0.0).is_finite() && fit.pdf(0.0) > 0.0, "{method:?}"),
                Err(error) => assert!(error.message.contains("bandwidth"), "{method:?}: {error}"),
            }
        }
    }
}

#[test]
fn a_variance_that_overflows_is_infinite() {
    let fit = Kde::new().kernel(Kernel::Triangular).bandwidth(1e300).fit(&[0, 1, 2]).unwrap();
    assert_eq!(fit.variance(), f64::INFINITY);
}
