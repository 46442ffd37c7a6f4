//! The accuracy contract, and every query, against a direct evaluation of the formula.

use kernfold::{Accumulator, Boundary, ErrorKind, Fit, Kde, Kernel, Method, Sample, Support, kde};
use rand::RngExt;

use crate::support::assert_close;
use crate::support::data::{self, Bounded, Shape, map};
use crate::support::multiscale::DirectBlend;
use crate::{assert_fails, default_view};

#[track_caller]
fn assert_keeps_contract(fit: &Fit, values: &[f64], weights: Option<&[f64]>, case: &str) {
    let direct = DirectBlend::new(fit, values, weights);
    let view = default_view(fit);
    let quantiles = map(&data::midpoints(40), |p| fit.quantile(p).unwrap());
    let points = view.x.iter().step_by(view.x.len() / 40).chain(&quantiles).copied();
    let is_smooth = |x: &f64| fit.point_masses().iter().all(|it| (x - it.value).abs() >= it.reach);
    let peak = view
        .x
        .iter()
        .zip(&view.y)
        .filter(|it| is_smooth(it.0))
        .fold(0.0, |peak, it| it.1.max(peak));
    for x in points.filter(is_smooth).filter(|&x| fit.pdf(x) > 0.0) {
        let exact = direct.pdf(x);
        let (error, log_error) =
            ((fit.pdf(x) - exact).abs() / peak, (fit.log_pdf(x) - exact.ln()).abs());
        assert!(error <= fit.tol(), "{case}: {error:e} of the peak at {x}");
        assert!(
            log_error <= 1e-3 * exact.ln().abs().max(1.0),
            "{case}: the log is off by {log_error:e} at {x}"
        );
    }
}

#[test]
fn every_shape_is_within_tol_of_the_formula() {
    let rng = &mut data::rng(1);
    for n in [2, 30, 700, 9_000] {
        for shape in Shape::ALL.into_iter().filter(|&it| n > 2 || it == Shape::Normal) {
            let mut values = shape.draw(n, rng);
            let fit = kde(&values).unwrap();
            values.retain(|&x| fit.point_masses().iter().all(|mass| mass.value != x));
            assert_keeps_contract(&fit, &values, None, &format!("{n} {shape:?}"));
        }
    }
}

#[test]
fn every_option_is_within_tol_of_the_formula() {
    let rng = &mut data::rng(2);
    for n in [200, 5_000] {
        let (values, shares) = (Bounded::Exponential.draw(n, rng), Bounded::Beta.draw(n, rng));
        let weights = Vec::from_iter(values.iter().map(|_| rng.random_range(0.1..3.0)));
        let within =
            |upper, boundary| Kde::new().supports(&[Support { lower: 0.0, upper, boundary }]);
        for (case, options, values) in [
            ("adjusted up", Kde::new().adjust(2.0), &values),
            ("adjusted down", Kde::new().adjust(0.3), &values),
            ("tight", Kde::new().tol(1e-6), &shares),
            ("one bound", within(f64::INFINITY, Boundary::Linear), &values),
            ("two bounds", within(1.0, Boundary::Linear), &shares),
            ("reflected", within(f64::INFINITY, Boundary::Reflect), &values),
            ("periodic", within(1.0, Boundary::Periodic), &shares),
        ] {
            let fit = options.fit(Sample::new(values).weights(&weights)).unwrap();
            assert_keeps_contract(&fit, values, Some(&weights), &format!("{n} {case}"));
        }
    }
}

#[test]
fn an_accumulator_is_within_tol_of_the_formula() {
    for shape in [Shape::Normal, Shape::Lognormal, Shape::Uniform] {
        let values = shape.draw(12_000, &mut data::rng(3));
        let mut accumulator = Accumulator::new(1).unwrap();
        values.chunks(5_000).for_each(|chunk| accumulator.push(chunk).unwrap());
        let fit = kde(&accumulator).unwrap();
        assert_keeps_contract(&fit, &values, None, &format!("{shape:?}"));
        assert!(super::distance(&kde(&values).unwrap(), |x| fit.pdf(x)) < 0.01, "{shape:?}");
    }
}

#[test]
fn an_accumulator_that_has_joined_values_is_within_tol_of_the_formula() {
    let normals = data::normals(200_000, 7);
    for (case, values) in [("lognormal", map(&normals, f64::exp)), ("normal", normals)] {
        let mut accumulator = Accumulator::with_memory(1, 8 << 20).unwrap();
        accumulator.push(&values).unwrap();
        assert_keeps_contract(&kde(&accumulator).unwrap(), &values, None, case);
    }
}

#[test]
fn a_long_skewed_stream_gives_the_one_shot_fit() {
    let values = Shape::Lognormal.draw(400_000, &mut data::rng(6));
    let mut accumulator = Accumulator::new(1).unwrap();
    accumulator.push(&values).unwrap();
    let fit = kde(&accumulator).unwrap();
    assert!(super::distance(&kde(&values).unwrap(), |x| fit.pdf(x)) < 0.01);
}

#[test]
fn the_sample_of_version_3_opens() {
    let fit = Fit::from_bytes(include_bytes!("../../data/galaxies-v3.kernfold")).unwrap();
    assert_eq!((fit.method(), fit.size()), (Some(Method::Multiscale), 123.0));
    assert_eq!((fit.point_masses()[0].value, fit.quantile(0.3).unwrap()), (0.0, 0.0));
    assert_keeps_contract(&fit, &data::galaxies(), None, "stored");
}

#[test]
fn queries_agree_with_sums_over_the_formula() {
    let values = data::eruptions();
    let fit = kde(&values).unwrap();
    let direct = DirectBlend::new(&fit, &values, None);
    let nodes = map(&data::midpoints(7_000), |p| 7.0 * p);
    let masses = map(&nodes, |x| direct.pdf(x) / 1_000.0);
    let expect = |f: &dyn Fn(f64) -> f64| {
        nodes.iter().zip(&masses).map(|(&x, mass)| mass * f(x)).sum::<f64>()
    };
    assert_close(fit.cdf(3.0), expect(&|x| f64::from(x < 3.0)), 1e-3);
    assert_close(fit.mean(), expect(&|x| x), 1e-3);
    assert_close(fit.variance(), expect(&|x| (x - fit.mean()).powi(2)), 1e-3);
    let slope = (direct.pdf(4.001) - direct.pdf(3.999)) / 0.002;
    assert_close(fit.derivative(1, 4.0).unwrap(), slope, 1e-3);
    let region = fit.hdr(0.8).unwrap();
    assert_close(expect(&|x| f64::from(direct.pdf(x) > region.level)), 0.8, 2e-3);
    for mode in fit.modes() {
        assert!([-0.01, 0.01].iter().all(|step| direct.pdf(mode.x + step) < direct.pdf(mode.x)));
    }
    assert_eq!(fit.modes().len(), 2);
}

#[test]
fn log_densities_are_finite_throughout_the_support() {
    for shape in Shape::ALL {
        let fit = kde(&shape.draw(500, &mut data::rng(4))).unwrap();
        for x in [-1e300, -1e12, -30.0, -1e-3, 1.001, 5e5, 1e300] {
            assert!(fit.log_pdf(x).is_finite(), "{shape:?} at {x}");
        }
    }
}

#[test]
fn the_bandwidth_is_the_geometric_mean_of_the_local_ones() {
    let values = Shape::Lognormal.draw(3_000, &mut data::rng(5));
    let (fit, wider) = (kde(&values).unwrap(), Kde::new().adjust(2.0).fit(&values).unwrap());
    let logs = map(&values, |x| fit.local_bandwidth(x).ln());
    assert_close((logs.iter().sum::<f64>() / 3_000.0).exp(), fit.bandwidth(), 0.02);
    assert!(fit.local_bandwidth(100.0) > 20.0 * fit.local_bandwidth(0.02));
    assert_close(wider.local_bandwidth(1.0), 2.0 * fit.local_bandwidth(1.0), 1e-12);

    let rungs = Kde::new().bandwidth(Method::Multiscale).select(&values).unwrap().rungs();
    for place in rungs.chunk_by(|a, b| a.x == b.x) {
        assert_close(place.iter().map(|rung| rung.weight).sum(), 1.0, 1e-12);
    }
    assert!(rungs.len() > 10);
}

#[test]
fn other_options_choose_a_sum_of_kernels_or_are_refused() {
    let values = data::eruptions();
    assert_eq!(kde(&values).unwrap().method(), Some(Method::Multiscale));
    assert_eq!(Kde::new().select(&values).unwrap().method, Some(Method::Auto));
    for options in [Kde::new().kernel(Kernel::Biweight), Kde::new().adaptive(0.5)] {
        assert_eq!(options.fit(&values).unwrap().method(), Some(Method::Auto));
        let both = options.bandwidth(Method::Multiscale).fit(&values);
        assert_fails(both, ErrorKind::Unsupported, "cannot be combined", None);
    }
}
