//! Parametric fits of data as users hold it, and of data that cannot be fitted.

use super::*;

/// Every family is then a normal, up to terms as small as the noise is beside the offset.
#[test]
fn noise_on_a_large_offset_keeps_its_digits() {
    let mut noise = data::normals(5_000, 91);
    noise.sort_unstable_by(f64::total_cmp);
    for (offset, unit, families) in [
        (1e9, 1.0, &[Normal, Lognormal, Gamma][..]),
        (1e14, 1.0, &[Normal, Lognormal, Gamma]),
        (0.3, 1e-12, &[Beta]),
    ] {
        let values = map(&noise, |z| offset + unit * z);
        let (shift, sd) = moments(&map(&values, |x| x - offset));
        let (mean, tolerance) = (offset + shift, unit / offset + 1e-13);
        for (&family, method) in families.iter().flat_map(|f| Estimation::ALL.map(|m| (f, m))) {
            let bessel = if method == Mle { 1.0 } else { 5_000.0 / 4_999.0 };
            let variance = sd * sd * bessel;
            let concentration = mean * (1.0 - mean) / variance;
            let expected = match family {
                Normal => [mean, variance.sqrt()],
                Lognormal => [mean.ln(), variance.sqrt() / mean],
                Gamma => [mean * mean / variance, mean / variance],
                _ => [mean * concentration, (1.0 - mean) * concentration],
            };
            let fit = fit(&values, family, method);
            assert_all_close(fit.distribution.parameters(), &expected, tolerance);
            let normal = -2_500.0 * ((TAU * variance).ln() + 1.0 / bessel);
            assert_close(fit.log_likelihood, normal, tolerance);
        }
    }
    let counts = map(&noise, |z| (1e9 + 3e4 * z).round());
    let poisson = fit(&counts, Poisson, Mle);
    assert_close(poisson.log_likelihood, log_likelihood(&poisson.distribution, &counts), 1e-12);
}

#[test]
fn any_unit_gives_the_same_fit() {
    let values = suited(Gamma, 2_000);
    for (family, method) in every_fit() {
        for unit in [1e-300, 1e-170, 1e170, 1e299] {
            let convert: &dyn Fn(&[f64]) -> Vec<f64> = match family {
                Normal => &|p| map(p, |value| value * unit),
                Exponential => &|p| vec![p[0] / unit],
                Lognormal => &|p| vec![p[0] + f64::ln(unit), p[1]],
                Gamma => &|p| vec![p[0], p[1] / unit],
                _ => continue,
            };
            let plain = fit(&values, family, method);
            let scaled = fit(&map(&values, |x| x * unit), family, method);
            let expected = convert(plain.distribution.parameters());
            assert_all_close(scaled.distribution.parameters(), &expected, 1e-13);
            assert_close(scaled.log_likelihood, plain.log_likelihood - 2e3 * unit.ln(), 1e-13);
            if family != Lognormal {
                assert_all_close(&scaled.standard_errors, &convert(&plain.standard_errors), 1e-13);
            }
            assert!(!scaled.covariance.iter().any(|value| value.is_nan()));
        }
    }
}

#[test]
fn logs_may_span_the_whole_range_of_a_double() {
    let values = map(&data::midpoints(3_000), |u| (1_430.0 * u - 742.0).exp());
    let expected: [f64; 2] = moments(&map(&values, f64::ln)).into();
    assert_all_close(fit(&values, Lognormal, Mle).distribution.parameters(), &expected, 1e-12);
}

#[test]
fn a_beta_fit_near_a_bound_is_a_gamma_fit() {
    let distances = map(&suited(Gamma, 2_000), |x| 1.0 - (1.0 - 1e-11 * x));
    for method in Estimation::ALL {
        let gamma = fit(&distances, Gamma, method).distribution;
        let (shape, rate) = (gamma.parameters()[0], gamma.parameters()[1]);
        let near_0 = fit(&map(&distances, |x| x * 1e-200), Beta, method).distribution;
        assert_all_close(near_0.parameters(), &[shape, rate * 1e200], 1e-12);
        let near_1 = fit(&map(&distances, |x| 1.0 - x), Beta, method).distribution;
        assert_all_close(near_1.parameters(), &[rate, shape], 1e-10);
    }
}

#[test]
fn counts_give_the_fit_of_the_repeated_sample() {
    for (family, method) in every_fit() {
        let mut values = suited(family, 1_500);
        let counts: Vec<i32> = (0..1_500).map(|row| row / 600 * (row % 4)).collect();
        let repeat = |(&x, &count): (&f64, &i32)| vec![x; count as usize];
        let repeated: Vec<f64> = values.iter().zip(&counts).flat_map(repeat).collect();
        // Zero weight is absence, whatever the value.
        (values[0], values[700]) = (f64::NAN, -0.5);
        let counted = fit(Sample::new(&values).counts(&counts), family, method);
        assert_same_fit(&counted, &fit(&repeated, family, method));
        assert_eq!(counted.observations, repeated.len() as f64);
    }
}

#[test]
fn importance_weights_are_worth_their_effective_size_on_any_scale() {
    for (family, method) in every_fit() {
        let values = suited(family, 1_000);
        let equal = fit(Sample::new(&values).weights(&[0.1; 1_000]), family, method);
        assert_same_fit(&equal, &fit(&values, family, method));

        // Half 1 and half 3: they sum to 2,000, and Kish's size is 800.
        let weights = map(&data::midpoints(1_000), |u| if u < 0.5 { 1.0 } else { 3.0 });
        let mut expected = fit(Sample::new(&values).counts(&weights), family, Mle);
        expected.standard_errors = map(&expected.standard_errors, |error| error / f64::sqrt(0.4));
        (expected.log_likelihood, expected.effective_size) = (0.4 * expected.log_likelihood, 800.0);
        for scale in [1e-300, 1.0, 1e300] {
            let weights = map(&weights, |weight| weight * scale);
            let weighted = fit(Sample::new(&values).weights(&weights), family, Mle);
            assert_same_fit(&weighted, &expected);
            assert_eq!(weighted.observations, 1_000.0);
        }
    }
}

#[test]
fn values_that_are_not_finite_are_named_or_dropped() {
    for (family, method) in every_fit() {
        let clean = suited(family, 1_000);
        let values = [&clean[..600], &[f64::NAN, f64::INFINITY], &clean[600..]].concat();
        assert_fails(try_fit(&values, family, method), ErrorKind::NotFinite, "NaN", Some(600));
        let dropped = fit(Sample::new(&values).drop_non_finite(true), family, method);
        assert_same_fit(&dropped, &fit(&clean, family, method));
        assert_eq!((dropped.dropped, dropped.observations), (2, 1_000.0));
        let nothing = Sample::new(&[f64::NAN]).drop_non_finite(true);
        assert_fails(try_fit(nothing, family, method), ErrorKind::Empty, "dropped", None);
    }
}

#[test]
fn the_first_value_outside_the_support_is_named() {
    let cases = [
        (Poisson, 2.5, "whole"),
        (Poisson, -1.0, "negative"),
        (Power, 1.0, "below 1"),
        (Exponential, -1e-300, "negative"),
        (Lognormal, 0.0, "above 0"),
        (Gamma, -0.0, "above 0"),
        (Beta, 0.0, "above 0"),
        (Beta, 1.5, "below 1"),
    ];
    for (family, bad, words) in cases {
        let mut values = suited(family, 2_000);
        (values[700], values[701], values[1_999]) = (bad, bad, bad);
        assert_fails(try_fit(&values, family, Mle), ErrorKind::OutOfSupport, words, Some(700));
    }
}

#[test]
fn degenerate_samples() {
    use ErrorKind::{NoSpread, OutOfSupport, TooLarge};
    for (family, method) in every_fit().filter(|(family, _)| family.parameter_names().len() == 2) {
        assert_fails(try_fit(&[0.1], family, method), NoSpread, "equal", None);
        assert_fails(try_fit(&[0.1; 1_777], family, method), NoSpread, "equal", None);
        let lopsided = Sample::new(&[0.1, 0.2]).weights(&[1.0, 1e-30]);
        assert_fails(try_fit(lopsided, family, method), NoSpread, "all the weight", None);
    }
    assert_fails(try_fit(&[0, 0], Exponential, Mle), NoSpread, "are 0", None);
    assert_fails(try_fit(&[0.01, 0.99], Beta, Moments), OutOfSupport, "likelihood", None);
    assert_fails(try_fit(&[1e-320], Exponential, Mle), TooLarge, "unit", None);

    let zeros = fit(&[0, 0], Poisson, Mle);
    assert_eq!((zeros.distribution.parameters(), zeros.log_likelihood), (&[0.0][..], 0.0));
    assert_eq!(fit(&[4.0_f32], Exponential, Mle).distribution.parameters(), [0.25]);
}

#[test]
fn names_and_parameters_are_checked() {
    use ErrorKind::{BadArgument, LengthMismatch};
    for (family, method) in every_fit() {
        assert_eq!((family.name().parse(), method.name().parse()), (Ok(family), Ok(method)));
    }
    assert_fails("weibull".parse::<Family>(), BadArgument, "poisson", None);
    assert_fails(Distribution::new(Gamma, &[1.0]), LengthMismatch, "shape and rate", None);
    assert_fails(Distribution::new(Normal, &[-1.0, 0.0]), BadArgument, "sd", None);
    assert_fails(Distribution::new(Normal, &[f64::NAN, 1.0]), BadArgument, "mean", None);
    let normal = Distribution::new(Normal, &[0.0, 1.0]).unwrap();
    let short = normal.pdf_at(&[1, 2], &mut [0.0], &Exec::default());
    assert_fails(short, LengthMismatch, "room", None);
}

#[test]
fn threads_change_no_bit_and_a_fit_can_be_cancelled() {
    let values = data::lehmer_uniform(2_200_000);
    let run = |exec: Exec| fit_dist(&values, Beta, Mle, &exec);
    let alone = run(Exec::default().threads(1)).unwrap();
    assert_eq!(run(Exec::default().threads(3)).unwrap(), alone);
    assert_all_close(alone.distribution.parameters(), &[1.0, 1.0], 3e-3);

    let stop =
        |fraction| if fraction > 0.2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    assert_fails(run(Exec::default().progress(&stop)), ErrorKind::Cancelled, "cancelled", None);

    let (points, mut logs) = (&values[..300_000], vec![0.0; 300_000]);
    alone.distribution.log_pdf_at(points, &mut logs, &Exec::default().threads(3)).unwrap();
    assert!(logs == map(points, |x| alone.distribution.log_pdf(x)));
}
