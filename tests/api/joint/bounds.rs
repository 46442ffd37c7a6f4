//! Bounds on each axis.

use std::f64::consts::{FRAC_PI_2, PI};

use kernfold::{BandwidthMatrix, Boundary, Exec, JointFit, Kde, Kernel, Support};
use rand::RngExt;

use super::{at, draw, integrate, node, view, window};
use crate::support::assert_close;
use crate::support::data::{self, Shape};
use crate::support::joint::{covariance, row, sample};
use crate::support::oracle::bounded_kernel;

fn between(lower: f64, upper: f64, boundary: Boundary) -> Support {
    Support { lower, upper, boundary }
}

fn area(fit: &JointFit, sides: &[(f64, f64)], nodes: usize) -> f64 {
    let windows: Vec<_> = sides.iter().map(|&(from, to)| window(from, to, nodes)).collect();
    integrate(&view(fit, &windows), |_, density| density)
}

#[test]
fn a_uniform_square_stays_flat_into_its_corners() {
    let steps = data::midpoints(40);
    let columns = vec![steps.repeat(40), steps.iter().flat_map(|&y| [y; 40]).collect()];
    for boundary in Boundary::ALL {
        for kernel in [Kernel::Gaussian, Kernel::Biweight] {
            let options =
                at(&[0.1, 0.15]).kernel(kernel).supports(&[between(0.0, 1.0, boundary); 2]);
            let fit = options.fit_joint(sample(&columns)).unwrap();
            assert!(
                view(&fit, &[]).values.iter().all(|value| (value - 1.0).abs() < 0.02),
                "{boundary:?}"
            );
            assert_eq!([[-0.01, 0.5], [0.5, 1.01]].map(|x| fit.pdf(&x).unwrap()), [0.0; 2]);
        }
    }
}

/// The figures that the manual gives for a tilted kernel where two linear bounds meet.
#[test]
fn a_tilted_kernel_is_off_in_the_very_corner() {
    let steps = data::midpoints(100);
    let columns = vec![steps.repeat(100), steps.iter().flat_map(|&y| [y; 100]).collect()];
    for (correlation, expected) in [(0.0, 1.0), (0.5, 0.8), (0.9, 1.1)] {
        let matrix = BandwidthMatrix::full(&covariance(&[0.08; 2], correlation)).unwrap();
        let options =
            Kde::new().bandwidth(matrix).supports(&[between(0.0, 1.0, Boundary::Linear); 2]);
        let fit = options.fit_joint(sample(&columns)).unwrap();
        assert_close(fit.pdf(&[0.0, 0.0]).unwrap(), expected, 0.06);
        assert_close(fit.pdf(&[0.0, 0.5]).unwrap(), 1.0, 0.03);
    }
}

#[test]
fn images_match_the_product_of_bounded_kernels() {
    let columns = draw(&[Shape::Uniform; 3], 60, 1);
    let supports = [
        between(0.0, 1.0, Boundary::Periodic),
        between(0.0, f64::INFINITY, Boundary::Reflect),
        between(0.0, 1.0, Boundary::Reflect),
    ];
    for (kernel, widths) in
        [(Kernel::Gaussian, [0.1, 0.2, 0.6]), (Kernel::Epanechnikov, [0.6, 0.1, 0.2])]
    {
        let fit = at(&widths)
            .kernel(kernel)
            .supports(&supports)
            .tol(1e-4)
            .fit_joint(sample(&columns))
            .unwrap();
        let grid = view(&fit, &[window(0.0, 1.0, 5); 3]);
        let peak = grid.values.iter().copied().fold(0.0, f64::max);
        for (index, value) in grid.values.iter().enumerate() {
            let x = node(&grid, index);
            let along = [0, 1, 2].map(|j| bounded_kernel(kernel, widths[j], supports[j], x[j]));
            let term = |i: usize| (0..3).map(|j| along[j](columns[j][i])).product::<f64>();
            let expected = (0..60).map(term).sum::<f64>() / 60.0;
            assert!((value - expected).abs() < 1e-4 * peak, "{kernel:?} at {x:?}");
            if kernel == Kernel::Gaussian {
                assert!((fit.log_pdf(&x).unwrap() - expected.ln()).abs() < 1e-3);
            }
        }
    }
}

#[test]
fn one_linear_bound_matches_the_boundary_kernel() {
    let mut columns = draw(&[Shape::Normal; 2], 3000, 2);
    columns[1] = data::map(&columns[1], f64::abs);
    let supports = [Support::default(), between(0.0, f64::INFINITY, Boundary::Linear)];
    for kernel in [Kernel::Gaussian, Kernel::Triangular] {
        let fit =
            at(&[0.4, 0.3]).kernel(kernel).supports(&supports).fit_joint(sample(&columns)).unwrap();
        // The two differ by the constant that brings the area to 1.
        let ratio = |x: [f64; 2]| {
            let along = [0, 1].map(|j| bounded_kernel(kernel, [0.4, 0.3][j], supports[j], x[j]));
            let sum: f64 =
                (0..3000).map(|i| along[0](columns[0][i]) * along[1](columns[1][i])).sum();
            fit.pdf(&x).unwrap() / (sum / 3000.0)
        };
        for x in [[0.0, 0.0], [0.7, 0.1], [-0.5, 0.4]] {
            assert_close(ratio(x), ratio([0.0, 1.0]), 1e-3);
        }
        assert_close(area(&fit, &[(-6.0, 6.0), (0.0, 6.0)], 600), 1.0, 5e-4);
    }
}

#[test]
fn bounded_fits_keep_to_tol_and_have_area_one() {
    let mut rng = data::rng(5);
    for case in 0..12 {
        let (dimensions, n) = (2 + case % 2, [1, 60, 6][case / 2 % 3]);
        let columns = draw(&vec![Shape::Uniform; dimensions], n, case as u64);
        let boundaries =
            [Boundary::Linear, Boundary::Linear, Boundary::Reflect, Boundary::Periodic];
        let supports: Vec<_> =
            columns.iter().map(|_| between(0.0, 1.0, boundaries[rng.random_range(0..4)])).collect();
        let widths: Vec<f64> = columns.iter().map(|_| rng.random_range(0.08..0.25)).collect();
        let matrix =
            BandwidthMatrix::full(&covariance(&widths, [0.0, 0.6, -0.3][case % 3])).unwrap();
        let options =
            Kde::new().bandwidth(matrix).supports(&supports).adaptive([0.0, 0.0, 0.5][case / 4]);
        let [fit, exact] =
            [options, options.tol(0.0)].map(|kde| kde.fit_joint(sample(&columns)).unwrap());

        let windows = vec![window(0.0, 1.0, [0, 0, 15, 5][dimensions]); dimensions];
        let (fast, slow) = (view(&fit, &windows).values, view(&exact, &windows).values);
        let peak = slow.iter().copied().fold(exact.pdf(&row(&columns, 0)).unwrap(), f64::max);
        let error = fast.iter().zip(&slow).map(|(a, b)| (a - b).abs() / peak).fold(0.0, f64::max);
        assert!(error <= fit.tol(), "case {case}: {error:.2e}");
        let area = area(&fit, &vec![(0.0, 1.0); dimensions], [0, 0, 150, 36][dimensions]);
        assert!((area - 1.0).abs() <= fit.tol(), "case {case}: area {area}");
    }
}

/// Between a few heaps the scales change abruptly, and the boundary kernel has tall, thin ridges.
#[test]
fn adaptive_fits_of_a_few_points_have_area_one() {
    let mut rng = data::rng(3);
    for case in 0..12 {
        let (dimensions, upper) = ([2, 3, 3][case % 3], [0.3, 1.0, 2.5, 4.0][case / 3]);
        let heaps = |_| {
            let places =
                (0..2 + case % 5).map(|_| upper * rng.random_range(-0.2..0.9_f64).max(0.0));
            let mut column: Vec<f64> = places.collect();
            column.extend([column[0]; 6]);
            column
        };
        let columns: Vec<_> = (0..dimensions).map(heaps).collect();
        let matrix = BandwidthMatrix::full(&covariance(&vec![1.0; dimensions], 0.7)).unwrap();
        let supports = vec![between(0.0, upper, Boundary::Linear); dimensions];
        let options = Kde::new().bandwidth(matrix).supports(&supports);
        let fit = options.adaptive([1.0, 0.5][case % 2]).fit_joint(sample(&columns)).unwrap();

        // The midpoint rule in θ, for x = upper × sin²θ, has most of its nodes near the bounds.
        let count = [0, 0, 300, 50][dimensions];
        let rule = Vec::from_iter(data::midpoints(count).into_iter().map(|share| {
            let (sin, cos) = (FRAC_PI_2 * share).sin_cos();
            (upper * sin * sin, upper * PI * sin * cos / count as f64)
        }));
        let term = |index: usize| {
            let along = (0..dimensions as u32).map(|axis| rule[index / count.pow(axis) % count]);
            let (x, weights): (Vec<f64>, Vec<f64>) = along.unzip();
            fit.pdf(&x).unwrap() * weights.iter().product::<f64>()
        };
        let area: f64 = (0..count.pow(dimensions as u32)).map(term).sum();
        assert!((area - 1.0).abs() <= fit.tol(), "case {case}: area {area}");
    }
}

#[test]
fn a_bound_on_a_larger_sample_keeps_to_tol() {
    for (seed, correlation, sensitivity) in [(1, 0.0, 0.0), (2, 0.7, 0.0), (3, -0.4, 0.5)] {
        let mut columns = draw(&[Shape::Uniform, Shape::Normal], 4000, seed);
        columns[0] = data::map(&columns[0], |u| -u.ln());
        let matrix = BandwidthMatrix::full(&covariance(&[0.12, 0.3], correlation)).unwrap();
        let supports = [between(0.0, f64::INFINITY, Boundary::Linear), Support::default()];
        let options = Kde::new().bandwidth(matrix).supports(&supports).adaptive(sensitivity);
        let [fit, exact] =
            [options, options.tol(0.0)].map(|kde| kde.fit_joint(sample(&columns)).unwrap());
        let windows = [window(0.0, 1.2, 25), window(-1.0, 1.0, 7)];
        let (fast, slow) = (view(&fit, &windows).values, view(&exact, &windows).values);
        let peak = slow.iter().copied().fold(0.0, f64::max);
        let error = fast.iter().zip(&slow).map(|(a, b)| (a - b).abs() / peak).fold(0.0, f64::max);
        assert!(error <= 1e-3, "seed {seed}: {error:.2e}");
    }
}

/// The worst case for a grid: all of the mass at one place, where no errors cancel.
#[test]
fn a_point_mass_at_any_depth_keeps_to_tol() {
    let mut rng = data::rng(11);
    for case in 0..120 {
        let dimensions = 2 + case % 2;
        let upper = [f64::INFINITY, 0.7, 2.5][case / 2 % 3];
        let top = upper.min(2.5);
        let place = Vec::from_iter((0..dimensions).map(|_| top * rng.random::<f64>().powi(2)));
        let correlation = [0.0, 0.0, 0.7, -0.4][case / 6 % 4];
        let matrix = BandwidthMatrix::full(&covariance(&vec![1.0; dimensions], correlation));
        let supports = vec![between(0.0, upper, Boundary::Linear); dimensions];
        let options = Kde::new().bandwidth(matrix.unwrap()).supports(&supports);
        // Many copies are put on a grid, and one is summed directly.
        let [fast, slow] = [(3000, options), (1, options.tol(0.0))].map(|(copies, options)| {
            let columns = Vec::from_iter(place.iter().map(|&x| vec![x; copies]));
            let windows = vec![window(0.0, top, [0, 0, 41, 16][dimensions]); dimensions];
            let fit = options.fit_joint(sample(&columns)).unwrap();
            if dimensions == 2 && upper.is_finite() {
                assert_close(area(&fit, &[(0.0, upper); 2], 300), 1.0, 5e-4);
            }
            view(&fit, &windows).values
        });
        let peak = slow.iter().copied().fold(0.0, f64::max);
        let error = fast.iter().zip(&slow).map(|(a, b)| (a - b).abs() / peak).fold(0.0, f64::max);
        assert!(error <= [1e-3, 1e-2][dimensions - 2], "{error:.2e} for {place:?} in case {case}");
    }
}

#[test]
fn a_view_has_the_values_of_single_points() {
    let mut rng = data::rng(12);
    for case in 0..24 {
        let (dimensions, n) = (2 + case % 2, [20, 2000][case / 2 % 2]);
        let columns = draw(&vec![Shape::Uniform; dimensions], n, case as u64);
        let supports = Vec::from_iter((0..dimensions).map(|_| match rng.random_range(0..5) {
            0 => Support::default(),
            pick => between(0.0, 1.0, Boundary::ALL[pick % 3]),
        }));
        let (kernel, correlation) =
            [(Kernel::Gaussian, 0.0), (Kernel::Gaussian, 0.5), (Kernel::Biweight, 0.0)]
                [case / 4 % 3];
        let matrix = BandwidthMatrix::full(&covariance(&vec![0.15; dimensions], correlation));
        let options = Kde::new().kernel(kernel).bandwidth(matrix.unwrap()).supports(&supports);
        let fit = options.adaptive([0.0, 0.5][case / 12]).fit_joint(sample(&columns)).unwrap();
        let grid = view(&fit, &vec![window(-0.25, 1.0, 6); dimensions]);
        let peak = grid.values.iter().copied().fold(0.0, f64::max);
        for (index, value) in grid.values.iter().enumerate() {
            let error = (value - fit.pdf(&node(&grid, index)).unwrap()).abs() / peak;
            assert!(error <= fit.tol() / 10.0, "case {case}: {error:.2e}");
        }
    }
}

#[test]
fn a_slope_at_a_bound_is_kept_under_a_tilted_kernel() {
    let mut columns = draw(&[Shape::Normal, Shape::Uniform], 200_000, 4);
    columns[1] = data::map(&columns[1], |u| -u.ln());
    let matrix = BandwidthMatrix::full(&covariance(&[0.15, 0.15], 0.5)).unwrap();
    let supports = [Support::default(), between(0.0, f64::INFINITY, Boundary::Linear)];
    let fit = Kde::new().bandwidth(matrix).supports(&supports).fit_joint(sample(&columns)).unwrap();
    for x in [[0.0, 0.0], [1.0, 0.0], [-1.0, 0.0], [0.0, 0.2_f64]] {
        assert_close(fit.pdf(&x).unwrap(), 0.398_942 * (-x[0] * x[0] / 2.0 - x[1]).exp(), 0.06);
    }
    let exec = Exec::default();
    assert_eq!(fit.modes(&exec).unwrap()[0].x[1], 0.0);
    assert_close(fit.mean(&exec).unwrap()[1], 1.0, 0.01);
    let line = &fit.contour(0.5, &exec).unwrap().lines[0];
    assert!(line.iter().all(|at| at[1] >= 0.0) && line.iter().any(|at| at[1] == 0.0));

    let mut draws = vec![0.0; 80_000];
    fit.draw(1, &mut draws, &exec).unwrap();
    let near = draws[40_000..].iter().filter(|&&y| y < 0.1).count();
    assert!(draws[40_000..].iter().all(|&y| y >= 0.0));
    assert_close(near as f64 / 40_000.0, 1.0 - (-0.1_f64).exp(), 0.06);
}
