//! Parametric fits against R, closed forms and their own definitions.

mod held;

use std::f64::consts::TAU;
use std::ops::ControlFlow;

use kernfold::Estimation::{self, Mle, Moments};
use kernfold::Family::{self, *};
use kernfold::{DistFit, Distribution, ErrorKind, Exec, Result, Sample, fit_dist};
use rand::RngExt;

use crate::assert_fails;
use crate::support::assert_close;
use crate::support::data::{self, map};

fn try_fit<'a>(x: impl Into<Sample<'a>>, family: Family, method: Estimation) -> Result<DistFit> {
    fit_dist(x, family, method, &Exec::default())
}

#[track_caller]
fn fit<'a>(x: impl Into<Sample<'a>>, family: Family, method: Estimation) -> DistFit {
    try_fit(x, family, method).unwrap()
}

fn every_fit() -> impl Iterator<Item = (Family, Estimation)> {
    Family::ALL.into_iter().flat_map(|family| Estimation::ALL.map(|method| (family, method)))
}

/// Data that the family takes, sorted so that the blocks' means differ.
fn suited(family: Family, n: usize) -> Vec<f64> {
    let mut values = data::lehmer_uniform(n);
    values.sort_unstable_by(f64::total_cmp);
    map(&values, |u| if family == Poisson { (1500.0 * u).floor() } else { u.sqrt() })
}

#[track_caller]
fn assert_all_close(actual: &[f64], expected: &[f64], relative: f64) {
    assert_eq!(actual.len(), expected.len());
    actual.iter().zip(expected).for_each(|(&a, &e)| assert_close(a, e, relative));
}

#[track_caller]
fn assert_same_fit(actual: &DistFit, expected: &DistFit) {
    assert_all_close(actual.distribution.parameters(), expected.distribution.parameters(), 1e-12);
    assert_all_close(&actual.standard_errors, &expected.standard_errors, 1e-12);
    assert_close(actual.log_likelihood, expected.log_likelihood, 1e-11);
    assert_close(actual.effective_size, expected.effective_size, 1e-13);
}

fn correlation(fit: &DistFit) -> f64 {
    let last = fit.standard_errors.len() - 1;
    fit.covariance[(0, last)] / fit.standard_errors[0] / fit.standard_errors[last]
}

fn log_likelihood(distribution: &Distribution, values: &[f64]) -> f64 {
    values.iter().map(|&x| distribution.log_pdf(x)).sum()
}

/// The mean, and the standard deviation with divisor n.
fn moments(values: &[f64]) -> (f64, f64) {
    let average = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let mean = average(values);
    (mean, average(&map(values, |x| (x - mean).powi(2))).sqrt())
}

#[test]
fn reference_values() {
    for (method, variance, theta) in [(Mle, 184.14381, 2.4215838), (Moments, 184.82331, 2.4990786)]
    {
        let normal = fit(&data::waiting(), Normal, method).distribution;
        assert_all_close(normal.parameters(), &[70.897059, f64::sqrt(variance)], 2e-8);
        let power = fit(&map(&data::lehmer_uniform(200), |u| u.powf(0.4)), Power, method);
        assert_all_close(power.distribution.parameters(), &[theta], 3e-8);
        let poisson = fit(&data::discoveries(), Poisson, method);
        assert_all_close(poisson.distribution.parameters(), &[3.1], 1e-15);
        assert_close(poisson.log_likelihood, -216.84566, 3e-8);
        assert_close(poisson.aic(), 2.0 + 2.0 * 216.84566, 3e-8);
    }
}

/// MASS 7.3-58.2. It has closed forms for the first four; for the rest it searches and takes
/// differences, with `reltol = 1e-15` and `ndeps = 1e-4`.
#[test]
fn agrees_with_fitdistr() {
    let (counts, waiting, minutes) = (data::discoveries(), data::waiting(), data::eruptions());
    let shares = map(&minutes, |x| x / 6.0);
    // Estimates, standard errors and the log-likelihood.
    #[rustfmt::skip]
    let cases: [(_, _, &[f64], _); 7] = [
        (Poisson, &counts, &[3.1, 0.1760681686, -216.8456598], 1e-9),
        (Normal, &waiting, &[70.89705882, 13.56996002, 0.8227996836, 0.5818072359, -1095.288801], 1e-9),
        (Exponential, &minutes, &[0.2867150779, 0.01738465516, -611.800438], 1e-9),
        (Lognormal, &minutes, &[1.185191474, 0.374146816, 0.02268598297, 0.01604141239, -440.9182572], 1e-9),
        (Gamma, &minutes, &[7.966411748, 2.284091328, 0.6692925273, 0.1980701041, -431.7767748], 1e-5),
        (Beta, &shares, &[3.831168217, 2.794476335, 0.3216406057, 0.2290467953, 88.56943446], 1e-5),
        (Power, &shares, &[1.648619789, 0.09996225722, 28.969752], 1e-5),
    ];
    for (family, values, expected, tolerance) in cases {
        let fit = fit(values, family, Mle);
        let found = [fit.distribution.parameters(), &fit.standard_errors, &[fit.log_likelihood]];
        assert_all_close(&found.concat(), expected, tolerance);
    }
    assert_close(correlation(&fit(&minutes, Gamma, Mle)), 0.9688291455, 1e-5);
    assert_close(correlation(&fit(&shares, Beta, Mle)), 0.8584802475, 1e-5);
}

#[test]
fn log_densities_agree_with_r() {
    let (two_40, two_60) = (2_f64.powi(40), 2_f64.powi(60));
    let cases: [(_, &[f64], _, _, _); 11] = [
        (Poisson, &[2.5], 3.0, -1.54288727360559, 1e-13),
        (Poisson, &[1e9], 1e9 + 3e4, -11.7305819516037, 1e-13),
        (Power, &[2.5], 0.3, -0.889668474614749, 1e-13),
        (Normal, &[1.0, 2.0], 100.0, -1226.73708571376, 1e-13),
        (Exponential, &[0.5], 3.0, -2.19314718055995, 1e-13),
        (Lognormal, &[1.0, 0.5], 3.0, -1.34385240826556, 1e-13),
        (Gamma, &[2.5, 0.5], 3.0, -1.86963238887062, 1e-13),
        (Gamma, &[0.01, 2.0], 1e-310, 702.070816633636, 1e-13),
        (Beta, &[2.5, 40.0], 0.3, -6.73265468080132, 1e-13),
        // Here one rounding of x or of a parameter moves the answer by about the tolerance.
        (Gamma, &[two_60, two_60 / 1e9], 1e9 + 2.0, -3.15363234106459, 1e-6),
        (Beta, &[two_40, 3.0 * two_40], 0.25 + 0.5_f64.powi(21), 11.8074747976647, 1e-10),
    ];
    for (family, parameters, x, expected, tolerance) in cases {
        let distribution = Distribution::new(family, parameters).unwrap();
        assert_close(distribution.log_pdf(x), expected, tolerance);
    }
}

#[test]
fn densities_at_and_past_the_bounds() {
    const INFINITY: f64 = f64::INFINITY;
    let points = [-INFINITY, -1.0, 0.0, 1.0, 1.5, f64::MAX, INFINITY];
    let e = f64::exp;
    let cases: [(_, &[f64], _); 8] = [
        (Poisson, &[0.0], [1.0, 0.0, 0.0]),
        (Poisson, &[2.0], [e(-2.0), 2.0 * e(-2.0), 0.0]),
        (Power, &[0.5], [INFINITY, 0.5, 0.0]),
        (Exponential, &[2.0], [2.0, 2.0 * e(-2.0), 2.0 * e(-3.0)]),
        (Gamma, &[1.0, 2.0], [2.0, 2.0 * e(-2.0), 2.0 * e(-3.0)]),
        (Gamma, &[2.0, 1.0], [0.0, e(-1.0), 1.5 * e(-1.5)]),
        (Beta, &[1.0, 3.0], [3.0, 0.0, 0.0]),
        (Beta, &[0.5, 1.0], [INFINITY, 0.5, 0.0]),
    ];
    for (family, parameters, [at_0, at_1, past_1]) in cases {
        let distribution = Distribution::new(family, parameters).unwrap();
        let mut found = [f64::NAN; 7];
        distribution.pdf_at(&points, &mut found, &Exec::default()).unwrap();
        for (y, expected) in found.into_iter().zip([0.0, 0.0, at_0, at_1, past_1, 0.0, 0.0]) {
            assert!(y == expected || (y - expected).abs() < 1e-14, "{distribution:?}: {found:?}");
        }
        assert!(distribution.pdf(f64::NAN).is_nan());
    }
}

#[test]
fn the_log_likelihood_is_the_sum_of_the_log_densities() {
    for (family, method) in every_fit() {
        let values = suited(family, 3_001);
        let fit = fit(&values, family, method);
        assert_close(fit.log_likelihood, log_likelihood(&fit.distribution, &values), 1e-11);
    }
}

#[test]
fn moment_fits_have_the_mean_and_variance_of_the_sample() {
    let values = suited(Beta, 3_001);
    let (mean, sd) = moments(&values);
    for family in [Normal, Lognormal, Gamma, Beta] {
        let fitted = fit(&values, family, Moments).distribution;
        let (a, b) = (fitted.parameters()[0], fitted.parameters()[1]);
        let found = match family {
            Normal => [a, b * b],
            Lognormal => [(a + b * b / 2.0).exp(), (b * b).exp_m1() * (2.0 * a + b * b).exp()],
            Gamma => [a / b, a / b / b],
            _ => [a / (a + b), a * b / (a + b).powi(2) / (a + b + 1.0)],
        };
        assert_all_close(&found, &[mean, sd * sd * 3_001.0 / 3_000.0], 1e-12);
    }
}

#[test]
fn no_nearby_parameters_are_more_likely() {
    let mut rng = data::rng(90);
    for round in 0..600 {
        // From piled against both bounds to narrow, and from two observations up.
        let (centre, spread) =
            (rng.random_range(-30.0..10.0), 10_f64.powf(rng.random_range(-3.0..2.0)));
        let logits =
            map(&data::normals([2, 5, 40, 700][round % 4], round as u64), |z| centre + spread * z);
        let odds = map(&logits, |t| t.min(30.0 + t / 1e3).exp());
        let shares = map(&odds, |odds| odds / (1.0 + odds));
        for (family, values) in
            [(Power, &shares), (Lognormal, &odds), (Gamma, &odds), (Beta, &shares)]
        {
            let fit = fit(values, family, Mle);
            let best = log_likelihood(&fit.distribution, values);
            assert_close(fit.log_likelihood, best, 1e-9);
            for (k, step) in (0..fit.standard_errors.len()).flat_map(|k| [(k, -1e-3), (k, 1e-3)]) {
                // Along a column of the covariance, which follows any ridge.
                let nearby = &fit.covariance.column(k) * (step / fit.standard_errors[k])
                    + ndarray::aview1(fit.distribution.parameters());
                let nearby = Distribution::new(family, &nearby.to_vec()).unwrap();
                let loss = best - log_likelihood(&nearby, values);
                assert_close(loss, step * step / 2.0, 0.02);
            }
        }
    }
}

/// The covariance is the mean square of the influence function. Here that is found by adding
/// counts to a sample that is the distribution itself, on a quadrature grid.
#[test]
fn covariances_are_those_of_the_influence_function() {
    const SIZE: f64 = 1e15;
    const NUDGE: f64 = 1e-8;
    for (family, method) in every_fit() {
        let node = |k: i32| {
            let t = f64::from(k - 100) / 8.0;
            match family {
                Poisson => (f64::from(k), 1.0),
                Normal => (t, 0.125),
                Power | Beta => (1.0 / (1.0 + (-t).exp()), 0.125 / (2.0 + 2.0 * t.cosh())),
                _ => ((t - 9.0).exp(), 0.125 * (t - 9.0).exp()),
            }
        };
        let (values, widths): (Vec<_>, Vec<_>) = (0..200).map(node).unzip();
        let parameters = if family == Lognormal { [-1.0, 0.4] } else { [2.5, 1.5] };
        let truth =
            Distribution::new(family, &parameters[..family.parameter_names().len()]).unwrap();
        let count = |(&x, width): (&f64, f64)| (SIZE * truth.pdf(x) * width).round();
        let counts: Vec<_> = values.iter().zip(widths).map(count).collect();
        let base = fit(Sample::new(&values).counts(&counts), family, method);
        assert_all_close(base.distribution.parameters(), truth.parameters(), 1e-3);

        let mut expected = ndarray::Array2::<f64>::zeros(base.covariance.dim());
        for row in (0..values.len()).filter(|&row| counts[row] > 0.0) {
            let mut nudged = counts.clone();
            nudged[row] += (NUDGE * SIZE).round();
            let moved = fit(Sample::new(&values).counts(&nudged), family, method).distribution;
            let influence =
                |k: usize| (moved.parameters()[k] - base.distribution.parameters()[k]) / NUDGE;
            for ((i, j), sum) in expected.indexed_iter_mut() {
                *sum += counts[row] / SIZE * influence(i) * influence(j) / SIZE;
            }
        }
        for ((i, j), expected) in expected.indexed_iter() {
            let error = (base.covariance[(i, j)] - expected).abs();
            let scale = base.standard_errors[i] * base.standard_errors[j];
            assert!(error < 1e-3 * scale, "{family:?} by {method:?}: {:e}", error / scale);
        }
    }
}
