//! Grids and their windows.

use kernfold::{Boundary, Exec, Kde, Kernel, NoteKind, Support, Window};

use super::{at, draw, faithful, fit_at, integrate, node, view, window};
use crate::noted;
use crate::support::assert_close;
use crate::support::data::{self, Shape};
use crate::support::joint::{JointSum, covariance, sample};

#[test]
fn the_first_axis_is_fastest() {
    let shifted = data::map(&data::normal_scores(100), |x| 10.0 + x);
    let columns = vec![shifted, data::map(&data::lehmer_normal(100), |x| 3.0 * x)];
    let windows = [30, 20].map(|nodes| Window { nodes: Some(nodes), ..Window::default() });
    let grid = view(&fit_at(&columns, &[0.4, 1.3]), &windows);
    let exact = JointSum::new(&columns, None, Kernel::Gaussian, &covariance(&[0.4, 1.3], 0.0));
    assert_eq!((grid.axes[0].len(), grid.axes[1].len()), (30, 20));
    for (j, &y) in grid.axes[1].iter().enumerate() {
        for (i, &x) in grid.axes[0].iter().enumerate() {
            assert!((grid.values[i + 30 * j] - exact.pdf(&[x, y])).abs() < 4e-5);
        }
    }
}

/// Kernels are added many at a time to tiles of nodes, which these grids do not fill.
#[test]
fn a_grid_of_any_shape_holds_the_direct_sums() {
    let shapes: [&[usize]; 5] = [&[1, 70], &[37, 5], &[16, 33], &[19, 6, 11], &[3, 9, 1]];
    for (seed, shape) in (0..).zip(shapes) {
        let columns =
            draw(&[Shape::Normal, Shape::Cauchy, Shape::Uniform][..shape.len()], 300, seed);
        let widths = &[0.1, 0.7, 0.2][..shape.len()];
        let windows = Vec::from_iter(shape.iter().map(|&nodes| window(0.1, 2.5, nodes)));
        for kernel in [Kernel::Gaussian, Kernel::Biweight, Kernel::Rectangular] {
            let fit = at(widths).kernel(kernel).tol(0.0).fit_joint(sample(&columns)).unwrap();
            let exact = JointSum::new(&columns, None, kernel, &fit.bandwidth().entries());
            let grid = view(&fit, &windows);
            for (index, value) in grid.values.iter().enumerate() {
                let x = node(&grid, index);
                assert!((value - exact.pdf(&x)).abs() < 1e-13, "{shape:?} {kernel:?} {x:?}");
            }
        }
    }
}

#[test]
fn a_multiscale_grid_holds_its_single_values() {
    let circle = Support { lower: 0.0, upper: 1.0, boundary: Boundary::Periodic };
    let unit = Support { boundary: Boundary::Linear, ..circle };
    let cases: [(&[Shape], Support); 4] = [
        (&[Shape::FarClusters, Shape::Cauchy], Support::default()),
        (&[Shape::Uniform, Shape::Normal], unit),
        (&[Shape::Uniform, Shape::Normal], circle),
        (&[Shape::Normal; 3], Support::default()),
    ];
    for (seed, (shapes, first)) in (0..).zip(cases) {
        let supports = &[first, Support::default(), Support::default()][..shapes.len()];
        let fit =
            Kde::new().supports(supports).fit_joint(sample(&draw(shapes, 2_000, seed))).unwrap();
        let windows = [window(-0.3, 3.0, 203), window(-30.0, 9.0, 41), window(-2.0, 2.0, 3)];
        let grid = view(&fit, &windows[..shapes.len()]);
        for (index, value) in grid.values.iter().enumerate() {
            let x = node(&grid, index);
            let single = fit.pdf(&x).unwrap();
            assert!((value - single).abs() <= 1e-11 * single + 1e-320, "{shapes:?} {x:?}");
        }
    }
}

#[test]
fn the_default_window_holds_all_of_ordinary_data() {
    for fit in
        [fit_at(&faithful(), &[0.25, 4.0]), fit_at(&draw(&[Shape::Normal; 3], 500, 1), &[0.3; 3])]
    {
        let grid = view(&fit, &[]);
        assert_close(integrate(&grid, |_, density| density), 1.0, 1e-3);
        assert_eq!(grid.notes, []);
    }
}

#[test]
fn an_outlier_is_left_out_of_the_window_and_noted() {
    let mut columns = draw(&[Shape::Normal; 2], 1000, 2);
    columns[1][17] = 1e5;
    let (fit, outlier) = (fit_at(&columns, &[0.3; 2]), [columns[0][17], 1e5]);
    let grid = view(&fit, &[]);
    assert_close(noted(&grid.notes, NoteKind::OutsideWindow).unwrap(), 1e-3, 1e-9);
    assert_close(integrate(&grid, |_, density| density), 0.999, 3e-4);
    assert_close(fit.pdf(&outlier).unwrap(), 1e-3 / std::f64::consts::TAU / 0.09, 1e-6);
}

#[test]
fn a_window_changes_neither_values_nor_levels() {
    let fit = fit_at(&faithful(), &[0.25, 4.0]);
    let level = fit_at(&faithful(), &[0.25, 4.0]).level(0.9, &Exec::default()).unwrap();
    let narrow = view(&fit, &[window(2.0, 2.1, 2), window(55.0, 500.0, 3)]);
    assert_close(narrow.values[0], 0.022_357_19, 1e-3);
    assert_eq!(
        (narrow.notes.len(), narrow.notes[0].kind, narrow.notes[0].column),
        (1, NoteKind::CoarseWindow, Some(1))
    );
    assert_eq!(fit.level(0.9, &Exec::default()).unwrap(), level);
}
