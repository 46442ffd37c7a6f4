//! Grids and their windows.

use kernfold::{Exec, Kernel, NoteKind, Window};

use super::{draw, faithful, fit_at, integrate, view, window};
use crate::noted;
use crate::support::assert_close;
use crate::support::data::{self, Shape};
use crate::support::joint::{JointSum, covariance};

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
