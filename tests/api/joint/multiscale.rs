//! The multiscale estimate against known densities, and its queries against its own values.

use std::cell::Cell;
use std::f64::consts::TAU;
use std::ops::ControlFlow;

use kernfold::{AnyFit, Boundary, ErrorKind, Exec, JointFit, Kde, Method, Support};
use rand::RngExt;

use super::{faithful, integrate, view, window};
use crate::support::assert_close;
use crate::support::data;
use crate::support::joint::{Columns, row, sample};
use crate::support::surfaces::{Surface, normal_pdf, total_variation};

pub fn fit(columns: &[Vec<f64>]) -> JointFit {
    Kde::new().fit_joint(sample(columns)).unwrap()
}

pub fn outlines(fit: &JointFit, probability: f64) -> usize {
    fit.contour(probability, &Exec::default()).unwrap().lines.len()
}

pub fn modes(fit: &JointFit) -> usize {
    fit.modes(&Exec::default()).unwrap().len()
}

pub(super) fn between(lower: f64, upper: f64) -> Support {
    Support { lower, upper, ..Support::default() }
}

pub(super) fn fit_on(supports: &[Support], columns: &[Vec<f64>]) -> JointFit {
    Kde::new().supports(supports).fit_joint(sample(columns)).unwrap()
}

#[test]
fn it_is_the_default_and_errs_less_than_one_bandwidth() {
    for (seed, surface) in (1..).zip(Surface::ALL) {
        let columns = surface.draw(2_000, &mut data::rng(seed));
        let fixed =
            Kde::new().bandwidth(Method::Auto).tol(1e-3).fit_joint(sample(&columns)).unwrap();
        let fit = fit(&columns);
        assert_eq!(fit.method(), Some(Method::Multiscale));
        let ratio = surface.error(&fit) / surface.error(&fixed);
        assert!(ratio < 0.85, "{}: {ratio}", surface.name);
    }
}

#[test]
fn the_error_keeps_falling_in_large_samples() {
    for name in ["correlated", "banana", "peaked"] {
        let surface = Surface::named(name);
        let [few, many] =
            [2_000, 200_000].map(|n| surface.error(&fit(&surface.draw(n, &mut data::rng(2)))));
        assert!(many < few / 3.0, "{name}: {few} {many}");
    }
}

/// Under the narrowest kernel that the rest wants, it adds a seventh or less.
#[test]
fn a_light_and_narrow_peak_is_found_in_a_large_sample() {
    const WIDTH: f64 = 0.01;
    for (dimensions, seed) in [(2, 60), (2, 70), (3, 80)] {
        let mut columns = Vec::from_iter((0..dimensions).map(|k| data::normals(100_000, seed + k)));
        for column in &mut columns {
            column.iter_mut().step_by(500).for_each(|x| *x = 1.0 + WIDTH * *x);
        }
        let truth = normal_pdf(0.0, 0.0, WIDTH).powi(dimensions as i32) / 500.0;
        assert_close(fit(&columns).pdf(&vec![1.0; columns.len()]).unwrap(), truth, 0.35);
    }
}

/// The grids that such a sample asks for are too many and too large.
#[test]
fn a_narrow_peak_keeps_its_height_in_a_large_sample_of_three_axes() {
    const WIDTH: f64 = 0.003;
    let mut columns = [51, 52, 53].map(|seed| data::normals(3_000_000, seed));
    for column in &mut columns {
        column.iter_mut().step_by(5).for_each(|x| *x = 0.37 + WIDTH * *x);
    }
    let truth = 0.2 * normal_pdf(0.0, 0.0, WIDTH).powi(3);
    assert_close(fit(&columns).pdf(&[0.37; 3]).unwrap(), truth, 0.05);
}

#[test]
fn contours_are_whole_and_hold_their_mass() {
    for (seed, surface) in (11..).zip(Surface::ALL).filter(|(_, surface)| surface.dimensions == 2) {
        let fit = fit(&surface.draw(4_000, &mut data::rng(seed)));
        let contour = fit.contour(0.95, &Exec::default()).unwrap();
        assert_eq!(
            contour.lines.len(),
            if surface.name == "ring" { 2 } else { 1 },
            "{}",
            surface.name
        );
        let held = surface.mass_above(&fit, contour.level);
        assert!((0.93..0.975).contains(&held), "{}: {held}", surface.name);
        let errors = contour
            .lines
            .concat()
            .into_iter()
            .map(|x| (fit.pdf(&x).unwrap() / contour.level).ln().abs());
        assert!(errors.fold(0.0, f64::max) < 0.1, "{}", surface.name);
    }
    let geyser = fit(&faithful());
    assert_eq!((outlines(&geyser, 0.95), modes(&geyser)), (2, 2));
}

#[test]
fn far_clusters_are_each_resolved() {
    let mut columns = vec![data::normals(5_000, 21), data::normals(5_000, 22)];
    columns[0].iter_mut().zip(0..).for_each(|(x, k)| *x += 1e4 * f64::from(k % 5));
    let fit = fit(&columns);
    assert_eq!((outlines(&fit, 0.9), modes(&fit)), (5, 5));
    assert_close(fit.pdf(&[3e4, 0.0]).unwrap(), 0.2 / TAU, 0.12);
    assert!(fit.log_pdf(&[5e3, 1e200]).unwrap().is_finite());
}

#[test]
fn queries_agree_with_a_fine_view() {
    let exec = &Exec::default();
    let mut rng = data::rng(23);
    let triangle: Columns = vec![0, 1]
        .into_iter()
        .map(|_| (0..3_000).map(|_| rng.random::<f64>().sqrt()).collect())
        .collect();
    let cases = [
        (fit(&faithful()), [window(-1.0, 8.0, 400), window(10.0, 130.0, 400)]),
        (fit(&Surface::named("ring").draw(2_000, &mut rng)), [window(-4.0, 4.0, 500); 2]),
        (fit_on(&[between(0.0, 1.0); 2], &triangle), [window(0.0, 1.0, 300); 2]),
    ];
    for (fit, windows) in cases {
        let view = view(&fit, &windows);
        assert_close(integrate(&view, |_, f| f), 1.0, 1e-3);
        let level = fit.level(0.7, exec).unwrap();
        assert_close(integrate(&view, |_, f| if f > level { f } else { 0.0 }), 0.7, 0.006);
        let (mean, covariance) = (fit.mean(exec).unwrap(), fit.covariance(exec).unwrap());
        assert!((integrate(&view, |x, f| x[1] * f) - mean[1]).abs() < 5e-3 * covariance[3].sqrt());
        assert_close(integrate(&view, |x, f| (x[0] - mean[0]).powi(2) * f), covariance[0], 5e-3);
        let peak = view.values.iter().copied().fold(0.0, f64::max);
        assert_close(fit.modes(exec).unwrap()[0].density, peak, 5e-3);

        let mut draws = vec![0.0; 80_000];
        fit.draw(1, &mut draws, exec).unwrap();
        let heights = (0..40_000).map(|i| fit.pdf(&[draws[i], draws[40_000 + i]]).unwrap());
        assert!(heights.clone().all(|height| height > 0.0));
        assert_close(heights.filter(|&height| height > level).count() as f64 / 4e4, 0.7, 0.015);
    }
}

#[test]
fn a_fit_of_three_axes_has_unit_volume_and_marginals() {
    let columns = Surface::named("saddle 3-D").draw(3_000, &mut data::rng(24));
    let (whole, exec) = (fit(&columns), &Exec::default());
    let windows = [window(-5.0, 5.0, 50), window(-5.0, 5.0, 50), window(-11.0, 11.0, 110)];
    assert_close(integrate(&view(&whole, &windows), |_, f| f), 1.0, 5e-3);
    let AnyFit::Joint(pair) = whole.marginal(&[1, 0], exec).unwrap() else { panic!() };
    assert_close(
        pair.pdf(&[0.0, 1.0]).unwrap(),
        normal_pdf(0.0, 0.0, 1.0) * normal_pdf(1.0, 0.0, 1.0),
        0.08,
    );
    let AnyFit::Line(line) = whole.marginal(&[2], exec).unwrap() else { panic!() };
    assert_close(line.pdf(0.3), Kde::new().fit(&columns[2]).unwrap().pdf(0.3), 1e-3);
}

/// A normal density cut to a quadrant, whose mass there is 1/4 + asin(ρ)/2π.
#[test]
fn it_is_consistent_where_two_bounds_meet() {
    for (seed, correlation) in (31..).zip([-0.5, 0.0, 0.5, 0.9_f64]) {
        let (rng, residual) = (&mut data::rng(seed), (1.0 - correlation * correlation).sqrt());
        let mut columns = vec![Vec::new(); 2];
        while columns[0].len() < 100_000 {
            let x = data::normal(rng);
            let y = correlation * x + residual * data::normal(rng);
            if x > 0.0 && y > 0.0 {
                columns.iter_mut().zip([x, y]).for_each(|(column, value)| column.push(value));
            }
        }
        let fit = fit_on(&[between(0.0, f64::INFINITY); 2], &columns);
        let truth = 1.0 / (TAU * residual) / (0.25 + correlation.asin() / TAU);
        assert_close(fit.pdf(&[0.0, 0.0]).unwrap(), truth, 0.05);
        assert_eq!((fit.pdf(&[-1e-9, 0.5]).unwrap(), outlines(&fit, 0.9)), (0.0, 1));
    }
}

#[test]
fn exponential_columns_are_right_on_their_bounds() {
    let rng = &mut data::rng(36);
    let column = |_| (0..20_000).map(|_| -(1.0 - rng.random::<f64>()).ln()).collect();
    let fit = fit_on(&[between(0.0, f64::INFINITY); 2], &(0..2).map(column).collect::<Columns>());
    for y in [0.0, 1.0_f64] {
        assert_close(fit.pdf(&[0.0, y]).unwrap(), (-y).exp(), 0.08);
    }
}

#[test]
fn a_flat_cube_is_flat_in_its_corners() {
    let rng = &mut data::rng(35);
    let columns: Columns = (0..3).map(|_| (0..20_000).map(|_| rng.random()).collect()).collect();
    let fit = fit_on(&[between(0.0, 1.0); 3], &columns);
    assert_close(fit.pdf(&[0.5; 3]).unwrap(), 1.0, 0.05);
    assert_close(fit.pdf(&[0.0, 1.0, 0.0]).unwrap(), 1.0, 0.15);
}

/// The wide angle fills its period, and the narrow one is cut open; each lies across the seam.
#[test]
fn periods_have_no_seam() {
    let circle = Support { boundary: Boundary::Periodic, ..between(0.0, TAU) };
    for (width, axis) in [(1.2, 0), (1.2, 1), (0.02, 0)] {
        let draw = |n: usize, seed: u64| {
            let (a, b) = (data::normals(n, seed), data::normals(n, seed + 1));
            let mut columns = vec![data::map(&a, |z| (width * z).rem_euclid(TAU)), b];
            columns.swap(0, axis);
            columns
        };
        let mut supports = [circle, Support::default()];
        supports.swap(0, axis);
        let fit = fit_on(&supports, &draw(5_000, 41));
        let wound = |x: f64| {
            (-2..2).map(|lap| normal_pdf(x + TAU * f64::from(lap), 0.0, width)).sum::<f64>()
        };
        let error = total_variation(&fit, &draw(3_000, 43), |x| {
            wound(x[axis]) * normal_pdf(x[1 - axis], 0.0, 1.0)
        });
        assert!(error < 0.035, "{width}: {error}");
        let [start, end] = [0.0, TAU]
            .map(|angle| fit.pdf(&if axis == 0 { [angle, 0.3] } else { [0.3, angle] }).unwrap());
        assert_close(start, end, 1e-9);
        assert_eq!((modes(&fit), outlines(&fit, 0.5)), (1, 2), "{width}");
        let mean = fit.mean(&Exec::default()).unwrap()[axis];
        assert!(mean.min(TAU - mean) < 0.05 * width, "{mean}");
    }
}

#[test]
fn the_kernel_is_narrow_on_a_peak_and_adjust_scales_it() {
    let surface = Surface::named("peaked");
    let columns = surface.draw(4_000, &mut data::rng(51));
    let [plain, wider] =
        [1.0, 4.0].map(|adjust| Kde::new().adjust(adjust).fit_joint(sample(&columns)).unwrap());
    assert!(
        plain.local_bandwidth(&[0.3, 0.3]).unwrap()
            < 0.1 * plain.local_bandwidth(&[-1.5, -1.0]).unwrap()
    );
    assert_close(wider.bandwidth().widths()[0], 4.0 * plain.bandwidth().widths()[0], 1e-12);
    assert!(wider.pdf(&[0.3, 0.3]).unwrap() < 0.9 * plain.pdf(&[0.3, 0.3]).unwrap());
    let rough = Kde::new().adjust(0.2).fit_joint(sample(&columns)).unwrap();
    assert!(modes(&rough) > modes(&plain));
}

#[test]
fn it_comes_back_from_its_bytes_and_from_any_threads() {
    for name in ["peaked", "skewed 3-D"] {
        let columns = Surface::named(name).draw(3_000, &mut data::rng(52));
        let [one, many] =
            [1, 4].map(|threads| Kde::new().threads(threads).fit_joint(sample(&columns)).unwrap());
        assert!(one.to_bytes() == many.to_bytes());
        let opened = JointFit::from_bytes(&one.to_bytes()).unwrap();
        assert!(view(&opened, &[]) == view(&one, &[]));
        let at = row(&columns, 0);
        assert_eq!(opened.local_bandwidth(&at).unwrap(), one.local_bandwidth(&at).unwrap());
    }
}

#[test]
fn a_selection_gives_the_typical_matrix_of_the_fit() {
    let chosen =
        Kde::new().bandwidth(Method::Multiscale).select_joint(sample(&faithful())).unwrap();
    assert_eq!(chosen.bandwidth, fit(&faithful()).bandwidth());
    assert_eq!(chosen.method, Some(Method::Multiscale));
}

#[test]
fn a_fit_can_be_cancelled_at_each_report() {
    for (n, step) in [(3_000, 0.25), (70_000, 1e-12)] {
        let mut columns = Surface::named("banana").draw(n, &mut data::rng(53));
        columns[0] = data::map(&columns[0], |x| (x / step).round() * step);
        for allowed in [0, 1, 2, 4, 8] {
            let (heard, last) = (Cell::new(0), Cell::new(0.0));
            let hear = |done: f64| {
                assert!(done >= last.replace(done));
                match heard.replace(heard.get() + 1) < allowed {
                    true => ControlFlow::Continue(()),
                    false => ControlFlow::Break(()),
                }
            };
            let error = Kde::new().progress(&hear).fit_joint(sample(&columns)).unwrap_err();
            assert_eq!((error.kind, heard.get()), (ErrorKind::Cancelled, allowed + 1));
        }
    }
}

/// The stored fit is of Old Faithful, and has a cluster for each kind of eruption.
#[test]
fn version_2_opens() {
    let opened = JointFit::from_bytes(include_bytes!("../../data/faithful-v2.kernfold")).unwrap();
    assert_eq!((opened.method(), opened.size()), (Some(Method::Multiscale), 272.0));
    let short = view(&opened, &[window(-1.0, 3.0, 200), window(10.0, 130.0, 200)]);
    assert_close(integrate(&short, |_, f| f), 97.0 / 272.0, 0.02);
    assert_eq!((outlines(&opened, 0.95), modes(&opened)), (2, 2));
}
