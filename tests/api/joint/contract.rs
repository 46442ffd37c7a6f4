//! Within `tol` of the direct sum's peak everywhere, for any data and any kernel.

use kernfold::{BandwidthMatrix, Boundary, Exec, JointFit, Kde, Kernel, Quantity, Support, Window};
use rand::RngExt;

use super::{at, draw, faithful, fit_at, node, view};
use crate::support::assert_close;
use crate::support::data::{self, Shape};
use crate::support::joint::{JointSum, covariance, row, sample};

/// Checks values and logarithms near observations, far from them, and at the nodes of a view.
#[track_caller]
fn assert_contract(
    fit: &JointFit,
    exact: &JointSum,
    columns: &[Vec<f64>],
    count: usize,
    case: &str,
) {
    let (mut rng, widths) = (data::rng(7), fit.bandwidth().widths());
    let nodes = Some(if widths.len() == 2 { 31 } else { 11 });
    let grid = view(fit, &vec![Window { nodes, ..Window::default() }; widths.len()]);
    let mut cases: Vec<(Vec<f64>, f64)> = Vec::new();
    for k in 0..count {
        let mut x = row(columns, rng.random_range(0..columns[0].len()));
        let distance = [0.0, 0.5, 1.0, 2.0, 4.0, 60.0][k % 6];
        x.iter_mut().zip(&widths).for_each(|(x, h)| *x += distance * h * data::normal(&mut rng));
        cases.push((x.clone(), fit.pdf(&x).unwrap()));
    }
    let high: Vec<usize> = (0..grid.values.len()).filter(|&k| grid.values[k] > 0.0).collect();
    for &index in high.iter().step_by(high.len() / count + 1) {
        cases.push((node(&grid, index), grid.values[index]));
    }
    let logs: Vec<f64> = cases.iter().map(|(x, _)| exact.log_pdf(x)).collect();
    let peak = logs.iter().copied().fold(f64::MIN, f64::max).exp();
    for ((x, value), log) in cases.iter().zip(logs) {
        let error = (value - log.exp()).abs() / peak;
        // What moving the point and the data by their last bits could do.
        let extent = |(j, h): (usize, &f64)| {
            (x[j].abs() + columns[j].iter().fold(0.0, |most, x| x.abs().max(most))) / h
        };
        let rounding =
            1e-12 + 100.0 * f64::EPSILON * widths.iter().enumerate().map(extent).sum::<f64>();
        assert!(*value >= 0.0 && error <= fit.tol() + rounding, "{case}: {error:.2e} at {x:?}");
        if fit.kernel() == Kernel::Gaussian {
            let error = (fit.log_pdf(x).unwrap() - log).abs() / log.abs().max(1.0);
            assert!(error <= 1e-3, "{case}: {error:.2e} in the logarithm {log} at {x:?}");
        }
    }
}

#[test]
fn faithful_matches_r() {
    let fit = fit_at(&faithful(), &[0.25, 4.0]);
    let exact = at(&[0.25, 4.0]).tol(0.0).fit_joint(sample(&faithful())).unwrap();
    for (x, expected) in [([2.0, 55.0], 0.022_357_19), ([4.4, 80.0], 0.032_455_10)] {
        assert_close(fit.pdf(&x).unwrap(), expected, 1e-3);
        assert_close(exact.pdf(&x).unwrap(), expected, 3e-7);
    }
}

fn sweep(dimensions: usize) {
    let mut rng = data::rng(dimensions as u64);
    for case in 0..66 {
        let mut shapes = vec![Shape::ALL[case % Shape::ALL.len()]; dimensions];
        if case % 2 == 1 {
            shapes[1] = Shape::ALL[rng.random_range(0..Shape::ALL.len())];
        }
        let n = [1, 7, 150, 500, 3000][rng.random_range(0..5)];
        let columns = draw(&shapes, n, case as u64);
        let kernel = if case % 3 == 0 { Kernel::ALL[case / 3 % 7] } else { Kernel::Gaussian };
        let is_full = kernel == Kernel::Gaussian && rng.random_bool(0.6);
        let correlation = if is_full { [-0.45, 0.7, 0.999][rng.random_range(0..3)] } else { 0.0 };
        let widths: Vec<f64> = shapes.iter().map(|_| 0.05 * 20_f64.powf(rng.random())).collect();
        let weights: Option<Vec<f64>> = rng
            .random_bool(0.3)
            .then(|| (0..n).map(|_| (2.0 * data::normal(&mut rng)).exp()).collect());
        let sensitivity = if n < 1000 { [0.0, 0.0, 0.5, 1.0][rng.random_range(0..4)] } else { 0.0 };

        let matrix = covariance(&widths, correlation);
        let options = Kde::new().kernel(kernel).bandwidth(BandwidthMatrix::full(&matrix).unwrap());
        let options =
            [options, options, options.tol(1e-5), options.tol(0.0)][rng.random_range(0..4)];
        let given = weights.as_ref().map_or(sample(&columns), |w| sample(&columns).weights(w));
        let fit = options.adaptive(sensitivity).fit_joint(given).unwrap();
        let mut exact = JointSum::new(&columns, weights.as_deref(), kernel, &matrix);
        if sensitivity > 0.0 {
            exact = exact.adaptive(sensitivity);
        }
        let case = format!(
            "{case}: {shapes:?}, n {n}, {kernel:?}, {widths:?}, {correlation}, α {sensitivity}"
        );
        assert_contract(&fit, &exact, &columns, 60, &case);
    }
}

#[test]
fn sweep_in_two_dimensions() {
    sweep(2);
}

#[test]
fn sweep_in_three_dimensions() {
    sweep(3);
}

#[test]
fn samples_large_enough_to_bin() {
    use Shape::{
        Cauchy, FarClusters, Normal, Offset, Outliers, PointMass, Rounded, Sorted, Spike, Uniform,
    };
    let cases: [(&[Shape], f64, f64); 11] = [
        (&[Normal, Sorted], 0.15, 0.6),
        (&[Uniform, Uniform], 0.04, 0.0),
        (&[Rounded, Rounded], 0.05, 0.0),
        (&[Outliers, FarClusters], 0.25, 0.0),
        (&[Spike, PointMass], 0.2, 0.0),
        (&[Cauchy, Offset], 0.5, 0.0),
        (&[Normal, Normal, Outliers], 0.4, 0.0),
        (&[Uniform, Rounded, Uniform], 0.15, 0.3),
        (&[Spike, Spike, PointMass], 0.35, 0.0),
        (&[Cauchy, Cauchy], 0.12, 0.0),
        (&[Cauchy, Cauchy, Cauchy], 0.3, 0.4),
    ];
    for (seed, (shapes, h, correlation)) in (0..).zip(cases) {
        let (columns, matrix) =
            (draw(shapes, 140_000, seed), covariance(&vec![h; shapes.len()], correlation));
        let weights = (seed % 3 == 1).then(|| data::map(&data::normals(140_000, 99), f64::exp));
        let given = weights.as_ref().map_or(sample(&columns), |w| sample(&columns).weights(w));
        let fit =
            Kde::new().bandwidth(BandwidthMatrix::full(&matrix).unwrap()).fit_joint(given).unwrap();
        let exact = JointSum::new(&columns, weights.as_deref(), Kernel::Gaussian, &matrix);
        assert_contract(&fit, &exact, &columns, 18, &format!("{shapes:?}"));
    }
}

/// Most rows of a large sample share a tile with many others, and get their pilot from a sweep.
#[test]
fn an_adaptive_compact_kernel_has_the_direct_sums_widths() {
    let mut columns = draw(&[Shape::Uniform; 2], 900, 9);
    // Ties put points on each other's corners.
    columns[1][..400].iter_mut().for_each(|y| *y = (*y * 8.0).round() / 8.0);
    for kernel in Kernel::ALL.into_iter().filter(|&kernel| kernel != Kernel::Gaussian) {
        let options = at(&[0.15, 0.2]).kernel(kernel).adaptive(0.5);
        let fit = options.tol(1e-7).fit_joint(sample(&columns)).unwrap();
        let exact = JointSum::new(&columns, None, kernel, &covariance(&[0.15, 0.2], 0.0));
        assert_contract(&fit, &exact.adaptive(0.5), &columns, 30, &format!("{kernel:?}"));

        for boundary in Boundary::ALL.into_iter().filter(|_| kernel == Kernel::Triangular) {
            let options = options.supports(&[Support { lower: 0.0, upper: 1.0, boundary }; 2]);
            let [swept, direct] = [1e-7, 0.0].map(|tol| {
                let fit = options.tol(tol).fit_joint(sample(&columns)).unwrap();
                fit.local_bandwidth(&[0.3, 0.1]).unwrap()
            });
            assert_close(swept, direct, 1e-8);
        }
    }
}

/// The worst content for a cell: two tight clusters of unequal mass.
#[test]
fn skewed_cells_do_not_break_the_contract() {
    for gap in [0.05, 0.12, 0.2, 0.3] {
        let column: Vec<f64> =
            (0..140_000).map(|row| if row % 5 == 0 { gap } else { 0.0 }).collect();
        let columns = vec![column.clone(), column];
        let (fit, few) = (fit_at(&columns, &[1.0; 2]), vec![columns[0][..5].to_vec(); 2]);
        let exact = JointSum::new(&few, None, Kernel::Gaussian, &covariance(&[1.0; 2], 0.0));
        assert_contract(&fit, &exact, &few, 200, &format!("gap {gap}"));
    }
}

#[test]
fn logarithms_hold_far_beyond_a_sharp_edge() {
    for (dimensions, h) in [(2, 0.04), (3, 0.08)] {
        let (columns, widths) =
            (draw(&vec![Shape::Uniform; dimensions], 140_000, 5), vec![h; dimensions]);
        let (fit, exact) = (
            fit_at(&columns, &widths),
            JointSum::new(&columns, None, Kernel::Gaussian, &covariance(&widths, 0.0)),
        );
        for distance in [1.0, 3.0, 8.0, 20.0] {
            let x = vec![1.0 + distance * h; dimensions];
            let (found, expected) = (fit.log_pdf(&x).unwrap(), exact.log_pdf(&x));
            assert!(
                (found - expected).abs() < 1e-3 * expected.abs().max(1.0),
                "{found} for {expected}"
            );
        }
    }
}

#[test]
fn any_unit_gives_the_same_estimate() {
    let (columns, units) = (faithful(), [1e-170, 1e150]);
    let scaled: Vec<_> =
        (0..2).map(|axis| data::map(&columns[axis], |x| x * units[axis])).collect();
    let fit = fit_at(&scaled, &[0.25 * units[0], 4.0 * units[1]]);
    assert_close(fit.pdf(&[2.0 * units[0], 55.0 * units[1]]).unwrap(), 0.022_357_19e20, 1e-3);
    let tiny = fit_at(&[scaled[0].clone(), scaled[0].clone()], &[units[0]; 2]);
    assert!(tiny.log_pdf(&[3.0 * units[0]; 2]).unwrap().is_finite());
}

#[test]
fn the_same_bits_on_any_number_of_threads() {
    let columns = draw(&[Shape::Normal, Shape::Outliers], 800_000, 3);
    for options in [at(&[0.1, 0.1]), at(&[0.1, 0.1]).kernel(Kernel::Biweight), at(&[0.01, 0.02])] {
        let [one, two] = [1, 2].map(|threads| {
            let fit = options.threads(threads).fit_joint(sample(&columns)).unwrap();
            (fit.to_bytes(), fit.view(&[], &Exec::default().threads(threads)).unwrap())
        });
        assert!(one == two);
    }
}

#[test]
fn counts_and_other_types_give_the_repeated_sample() {
    let (x, y, counts) = ([1, 2, 4, 9], [0.5_f32, 3.0, 1.25, f32::NAN], [2_i64, 1, 3, 0]);
    let given = kernfold::Sample::from_columns([(&x).into(), (&y).into()]).counts(&counts);
    let fit = at(&[1.0, 1.0]).fit_joint(given).unwrap();
    let repeated = vec![vec![1.0, 1.0, 2.0, 4.0, 4.0, 4.0], vec![0.5, 0.5, 3.0, 1.25, 1.25, 1.25]];
    let exact = JointSum::new(&repeated, None, Kernel::Gaussian, &covariance(&[1.0; 2], 0.0));
    assert_contract(&fit, &exact, &repeated, 30, "counts");
    assert_eq!((fit.size(), fit.effective_size()), (6.0, 6.0));

    let (mut out, points) = ([0.0; 4], [(&x).into(), (&y).into()]);
    fit.evaluate(Quantity::Pdf, &points, &mut out, &Exec::default()).unwrap();
    assert!(out[1] == fit.pdf(&[2.0, 3.0]).unwrap() && out[3].is_nan());
}
