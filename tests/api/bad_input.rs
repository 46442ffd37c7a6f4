//! Bad input gets an error that names the cause, and the place where there is one.

use kernfold::ErrorKind::*;
use kernfold::{Column, Exec, Kde, Kernel, Method, Quantity, Sample, Window, amise_bandwidth, kde};
use ndarray::{ArrayView1, ShapeBuilder};

use crate::support::data;
use crate::{assert_fails, fit_at};

#[test]
fn empty_samples() {
    assert_fails(kde(&[0.0; 0]), Empty, "empty", None);
    assert_fails(kde(Sample::from_columns([])), Empty, "no columns", None);
    assert_fails(kde(Sample::new(&[f64::NAN]).drop_non_finite(true)), Empty, "no finite", None);
}

#[test]
fn the_first_unusable_value_is_named() {
    for n in [100, 5_000, 600_000] {
        for (bad, kind, words) in [
            (f64::NAN, NotFinite, "NaN"),
            (-f64::NAN, NotFinite, "NaN"),
            (f64::NEG_INFINITY, NotFinite, "infinite"),
            (f64::MAX, TooLarge, "limit"),
        ] {
            let mut values = data::normals(n, 60);
            (values[n / 2], values[n - 1]) = (bad, bad);
            assert_fails(kde(&values), kind, words, Some(n / 2));
            assert_fails(kde(Sample::new(&values).weights(&vec![2; n])), kind, words, Some(n / 2));
        }
    }
}

#[test]
fn no_spread() {
    for options in Method::ALL.map(|method| Kde::new().bandwidth(method)) {
        assert_fails(options.fit(&[7.0; 20]), NoSpread, "all observations are equal", None);
        assert_fails(options.fit(&vec![7.0; 5000]), NoSpread, "give the bandwidth", None);
        assert_fails(options.fit(&[0.3, 0.1 + 0.2]), NoSpread, "equal", None);
        assert_fails(options.fit(&[2.0]), NoSpread, "single observation", None);
    }
}

#[test]
fn bad_weights() {
    let sample = || Sample::new(&[0.0, 1.0, 2.0]);
    assert_fails(kde(sample().weights(&[1.0, -0.5, 0.5])), BadWeight, "-0.5", Some(1));
    assert_fails(kde(sample().weights(&[1.0, 1.0, f64::NAN])), BadWeight, "NaN", Some(2));
    assert_fails(kde(sample().weights(&[f64::INFINITY; 3])), BadWeight, "finite", Some(0));
    assert_fails(kde(sample().weights(&[0, 0, 0])), BadWeight, "zero", None);
    assert_fails(kde(sample().weights(&[1, 1])), LengthMismatch, "2 weights for 3", None);
    assert_fails(kde(sample().counts(&[1.0, 1.5, 1.0])), BadWeight, "whole", Some(1));
    assert_fails(kde(sample().counts(&[1; 3]).weights(&[1; 3])), Unsupported, "not both", None);
}

#[test]
fn bad_options() {
    let values = &[0.0, 1.0, 2.0];
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_fails(Kde::new().bandwidth(bad).fit(values), BadBandwidth, "positive", None);
        assert_fails(Kde::new().adjust(bad).fit(values), BadBandwidth, "adjust", None);
        let scores = Kde::new().bandwidth(Method::Lscv).cv_score(values, &[1.0, bad]);
        assert_fails(scores, BadBandwidth, "positive", Some(1));
        assert_fails(amise_bandwidth(bad, 9.0, Kernel::Gaussian), BadArgument, "roughness", None);
    }
    assert_fails(Kde::new().bandwidth(1e-310).fit(values), BadBandwidth, "rescale", None);
    for bad in [-1e-3, 1.0, f64::NAN] {
        assert_fails(Kde::new().tol(bad).fit(values), BadArgument, "tol", None);
    }
    assert_fails(Kde::new().cv_score(values, &[1.0]), Unsupported, "\"auto\"", None);
    assert_fails("box".parse::<Kernel>(), BadArgument, "rectangular", None);
    assert_fails("best".parse::<Method>(), BadArgument, "lscv", None);
}

#[test]
fn bad_windows_and_outputs() {
    let (fit, exec, usual) = (fit_at(&[0.0, 1.0], 1.0), Exec::default(), Window::default());
    for (window, kind, words) in [
        (Window { from: Some(2.0), to: Some(1.0), ..usual }, BadArgument, "upwards"),
        (Window { from: Some(f64::NAN), ..usual }, BadArgument, "finite"),
        (Window { cut: f64::INFINITY, ..usual }, BadArgument, "cut"),
        (Window { nodes: Some(0), ..usual }, BadArgument, "nodes"),
        (Window { nodes: Some(usize::MAX), ..usual }, TooLarge, "limit"),
    ] {
        assert_fails(fit.view(&window, &exec), kind, words, None);
    }
    assert_fails(fit.evaluate(Quantity::Pdf, &[0.0], &mut [], &exec), LengthMismatch, "room", None);
}

#[test]
fn absurd_sizes() {
    let endless = ArrayView1::from_shape((1 << 50,).strides((0,)), &[1.0]).unwrap();
    assert_fails(kde(Column::F64(endless)), TooLarge, "limit", None);
}
