//! Data that no single bandwidth suits.

use kernfold::{Exec, Fit, Kde, Method, Sample, Support, kde};
use rand::RngExt;

use super::{distance, visible_modes};
use crate::default_view;
use crate::support::assert_close;
use crate::support::data::{self, Bounded, Shape, map};
use crate::support::mixture::Mixture;

#[test]
fn a_lognormal_has_one_mode_and_a_region_in_one_piece() {
    for n in [5_000, 300_000] {
        let fit = kde(&Shape::Lognormal.draw(n, &mut data::rng(1))).unwrap();
        assert_eq!(visible_modes(&fit).len(), 1);
        let [(from, to)] = fit.hdr(0.95).unwrap().intervals[..] else { panic!("not one piece") };
        assert!(from.abs() < 0.01);
        assert_close(to, (2.0 * data::normal_quantile(0.95)).exp(), 0.15);
    }
}

#[test]
fn zeros_keep_their_mass_at_zero() {
    let mut values = map(&Bounded::Exponential.draw(100, &mut data::rng(2)), |x| 20.0 * x);
    let mean = values.iter().sum::<f64>() / 2_000.0;
    values.resize(2_000, 0.0);
    let bounded = Support { lower: 0.0, ..Support::default() };
    for support in [Support::default(), bounded] {
        let fit = Kde::new().supports(&[support]).fit(&values).unwrap();
        let [mass] = fit.point_masses() else { panic!("not one point mass") };
        assert_eq!((mass.value, fit.quantile(0.5).unwrap()), (0.0, 0.0));
        assert_close(mass.probability, 0.95, 1e-9);
        assert_close(fit.cdf(1.0), 0.95, 0.005);
        assert_close(fit.mean(), mean, 0.1);
        assert_eq!((fit.modes()[0].x, fit.hdr(0.9).unwrap().intervals), (0.0, vec![(0.0, 0.0)]));

        let view = default_view(&fit);
        let panels = view.x.windows(2).zip(view.y.windows(2));
        assert_close(panels.map(|(x, y)| (x[1] - x[0]) * y[0].midpoint(y[1])).sum(), 1.0, 1e-3);
        let mut draws = vec![1.0; 10_000];
        fit.draw(1, &mut draws, &Exec::default()).unwrap();
        assert_close(draws.iter().filter(|&&x| x == 0.0).count() as f64, 9_500.0, 0.01);
    }
}

#[test]
fn zeros_among_a_few_brackets_keep_their_mass() {
    let fit = kde(Sample::new(&[0, 1, 2, 3, 7, 12]).counts(&[451, 34, 17, 19, 42, 38])).unwrap();
    assert_eq!(fit.quantile(0.5).unwrap(), 0.0);
    assert_close(fit.cdf(0.5), 451.0 / 601.0, 0.05);
}

#[test]
fn zeros_keep_their_mass_beside_heaps_of_many_sizes() {
    let rng = &mut data::rng(31);
    let mut values = Shape::Normal.draw(50_000, rng);
    for z in &mut values {
        let step = [1.0, 1.0, 5.0, 10.0, 10.0, 50.0, 100.0][rng.random_range(0..7)];
        let spent = step * ((4.0 + 0.8 * *z).exp() / step).round().max(1.0);
        *z = if rng.random_bool(0.1) { 0.0 } else { spent };
    }
    let fit = kde(&values).unwrap();
    assert_close(fit.cdf(0.0) - fit.cdf(-1e-9), 0.1, 0.05);
}

/// As with dry days and a trace of rain.
#[test]
fn point_masses_that_are_close_each_show_their_whole_area() {
    let mut values = map(&Bounded::Exponential.draw(3_000, &mut data::rng(32)), |x| 1.0 + 50.0 * x);
    values.extend([[0.0; 1_000], [0.01; 1_000]].concat());
    let fit = kde(&values).unwrap();
    assert_eq!(fit.point_masses().len(), 2);
    for mass in fit.point_masses() {
        let heights =
            data::midpoints(1_000).into_iter().map(|t| fit.pdf(mass.value + 0.01 * (t - 0.5)));
        assert_close(heights.sum::<f64>() * 1e-5, 0.2, 0.01);
    }
}

#[test]
fn edges_that_were_not_given_are_found() {
    for n in [500, 200_000] {
        let fit = kde(&Shape::Uniform.draw(n, &mut data::rng(3))).unwrap();
        assert!(fit.cdf(0.0) + 1.0 - fit.cdf(1.0) < 3.0 / n as f64);
        assert!(distance(&fit, |x| f64::from((0.0..=1.0).contains(&x))) < 1.0 / (n as f64).sqrt());
    }
}

#[test]
fn a_handful_of_values_is_one_bump_unless_the_gap_is_plain() {
    let rng = &mut data::rng(4);
    let bumps = |k: usize| visible_modes(&kde(&Shape::Normal.draw(5 + k % 8, rng)).unwrap()).len();
    let counts: Vec<usize> = (0..200).map(bumps).collect();
    assert!(counts.iter().filter(|&&count| count > 1).count() <= 10, "{counts:?}");
    let apart = [0.0, 0.3, 0.5, 0.6, 1.0, 20.0, 20.2, 20.5, 20.7, 21.0];
    assert_eq!(kde(&apart).unwrap().modes().len(), 2);
}

#[test]
fn real_data_have_the_modes_that_they_support() {
    assert_eq!(visible_modes(&kde(&data::waiting()).unwrap()).len(), 2);
    // The two galaxies near 16 are no cluster.
    let modes = visible_modes(&kde(&data::galaxies()).unwrap());
    assert!(modes.iter().any(|&x| x < 11.0) && !modes.iter().any(|x| (12.0..19.0).contains(x)));
}

#[test]
fn a_narrow_peak_seldom_has_a_false_mode_beside_it() {
    let (rng, peaked) = (&mut data::rng(5), vec![[0.9, 0.0, 1.0], [0.1, -1.5, 0.01]]);
    let mixture = Mixture { name: "peaked", parts: peaked };
    let counts = [0; 20].map(|_| visible_modes(&kde(&mixture.draw(3_000, rng)).unwrap()).len());
    assert!(counts.iter().filter(|&&count| count == 2).count() >= 18, "{counts:?}");
}

#[test]
fn far_clusters_have_a_mode_each() {
    let values = data::normals(10_000, 8).into_iter().zip((0..5).cycle());
    let values = Vec::from_iter(values.map(|(z, cluster)| z + 1e4 * f64::from(cluster)));
    assert_eq!(kde(&values).unwrap().modes().len(), 5);
}

/// As from nested sampling: draws at every scale from the prior's down through this many factors e,
/// weighted to a standard normal.
fn nested(depth: f64, rng: &mut data::Rng) -> Fit {
    let sizes = map(&data::midpoints(6_000), |p| 1e3 * (-depth * p).exp());
    let values = Vec::from_iter(sizes.iter().map(|&x| if rng.random() { x } else { -x }));
    let weights = map(&values, |x| x.abs() * (-x * x / 2.0).exp());
    kde(Sample::new(&values).weights(&weights)).unwrap()
}

#[test]
fn the_window_follows_the_weights() {
    let fit = nested(20.0, &mut data::rng(6));
    assert!(default_view(&fit).x.iter().all(|x| x.abs() < 8.0));
    assert_eq!(fit.modes().len(), 1);
}

#[test]
fn a_rung_that_fits_one_narrow_hole_does_not_spread_its_noise() {
    // These draws stop 0.006 short of zero.
    let rng = &mut data::rng(9);
    let counts = [0; 30].map(|_| nested(12.0, rng).modes().len());
    assert!(counts.iter().all(|&count| count < 8), "{counts:?}");
}

#[test]
fn it_is_closer_to_the_truth_than_the_best_selector_of_one_bandwidth() {
    let (rng, mut log_ratio, all) = (&mut data::rng(7), 0.0, Mixture::all());
    for mixture in &all {
        let values = mixture.draw(3_000, rng);
        let error = |method| {
            distance(&Kde::new().bandwidth(method).fit(&values).unwrap(), |x| mixture.pdf(x))
        };
        log_ratio += (error(Method::Multiscale) / error(Method::Auto)).ln() / all.len() as f64;
    }
    assert!(log_ratio.exp() < 0.9, "{}", log_ratio.exp());
}

#[test]
fn significant_digits_are_smoothed_by_their_step_at_each_place() {
    for (digits, sigma, n) in [(1, 1.0, 20_000), (2, 1.0, 200_000), (2, 2.0, 20_000)] {
        let recorded = |z: f64| format!("{:.*e}", digits - 1, (sigma * z).exp()).parse().unwrap();
        let fit = kde(&map(&data::normals(n, 32), recorded)).unwrap();
        assert_eq!(visible_modes(&fit).len(), 1, "{digits} digits, σ = {sigma}");
        assert!(fit.cdf(0.0) < 0.01 && fit.point_masses().is_empty());
        for x in [0.25, 0.75, 4.5, 15.0] {
            assert!((fit.cdf(x) - data::normal_cdf(f64::ln(x) / sigma)).abs() < 0.02, "at {x}");
        }
    }
}

#[test]
fn a_few_values_between_the_steps_make_no_point_mass() {
    for seed in 0..10 {
        let mut values = map(&data::normals(1_400, seed), |z| 1.2 + 0.3 * z);
        values[10..].iter_mut().for_each(|x| *x = (10.0 * *x).round() / 10.0);
        assert!(kde(&values).unwrap().point_masses().is_empty(), "seed {seed}");
    }
}

/// Storms are logged every six hours, and now and then between.
#[test]
fn no_one_of_four_equal_heaps_is_a_point_mass() {
    let copies = |hour: u32| if hour.is_multiple_of(6) { 2_900 + hour } else { 8 + hour * 7 % 13 };
    let hours = (0..24).flat_map(|hour| (0..copies(hour)).map(move |_| f64::from(hour)));
    assert_eq!(Kde::new().fit(&Vec::from_iter(hours)).unwrap().point_masses(), []);
}
