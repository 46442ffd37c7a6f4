//! Errors that name the cause, the row and the column.

use std::ops::ControlFlow;

use kernfold::ErrorKind::{self, *};
use kernfold::{
    BandwidthMatrix, Exec, Kde, Kernel, NoteKind, Quantity, Shape as MatrixShape, Support,
};

use super::{at, draw, faithful, fit_at, window};
use crate::noted;
use crate::support::data::Shape;
use crate::support::joint::{covariance, sample};

#[track_caller]
fn assert_fails<T>(
    result: kernfold::Result<T>,
    kind: ErrorKind,
    words: &str,
    place: [Option<usize>; 2],
) {
    assert_eq!(result.as_ref().err().map(|error| error.column), Some(place[1]));
    crate::assert_fails(result, kind, words, place[0]);
}

#[test]
fn the_first_bad_value_is_named_on_either_route() {
    for n in [100, 300_000] {
        let (mut columns, options) = (draw(&[Shape::Normal; 2], n, 1), at(&[0.3; 2]));
        (columns[1][n / 3], columns[0][n - 1]) = (f64::NAN, f64::INFINITY);
        assert_fails(options.fit_joint(sample(&columns)), NotFinite, "NaN", [Some(n / 3), Some(1)]);

        let fit = options.fit_joint(sample(&columns).drop_non_finite(true)).unwrap();
        assert_eq!(
            (fit.size(), noted(fit.notes(), NoteKind::Dropped)),
            (n as f64 - 2.0, Some(2.0))
        );

        columns[1][n / 4] = -99.0;
        let bounded =
            options.supports(&[Support::default(), Support { lower: -9.0, ..Support::default() }]);
        assert_fails(
            bounded.fit_joint(sample(&columns)),
            OutOfSupport,
            "-99",
            [Some(n / 4), Some(1)],
        );
    }
    let none = [vec![f64::NAN, 1.0], vec![1.0, f64::NAN]];
    assert_fails(
        at(&[1.0; 2]).fit_joint(sample(&none).drop_non_finite(true)),
        Empty,
        "left",
        [None; 2],
    );
}

#[test]
fn matrices_must_be_positive_definite() {
    let full = BandwidthMatrix::full;
    assert_fails(full(&[1.0, 2.0, 2.0, 4.0]), BadBandwidth, "positive definite", [None, Some(1)]);
    assert_fails(
        full(&covariance(&[1.0; 3], -0.6)),
        BadBandwidth,
        "positive definite",
        [None, Some(2)],
    );
    assert_fails(full(&[-1.0, 0.0, 0.0, 1.0]), BadBandwidth, "positive definite", [None, Some(0)]);
    assert_fails(
        full(&[1.0, f64::NAN, f64::NAN, 1.0]),
        BadBandwidth,
        "positive definite",
        [None, Some(1)],
    );
    assert_fails(full(&[1.0, 0.1, 0.2, 1.0]), BadBandwidth, "symmetric", [None, Some(1)]);
    assert_fails(BandwidthMatrix::diagonal(&[1.0, 0.0]), BadBandwidth, "positive", [None, Some(1)]);
}

#[test]
fn shapes_and_options_must_agree() {
    let (columns, none) = (faithful(), [None; 2]);
    let (pair, kde) = (|| sample(&columns), Kde::new());
    assert_fails(
        kde.fit_joint(sample(&vec![vec![1.0]; 4])),
        Unsupported,
        "limit of 3",
        [None, Some(3)],
    );
    assert_fails(
        kde.fit_joint(sample(&[vec![1.0], vec![1.0, 2.0]])),
        LengthMismatch,
        "2 rows",
        [None, Some(1)],
    );
    assert_fails(kde.fit_joint(&columns[0]), Unsupported, "2 or 3 columns", none);
    assert_fails(at(&[1.0; 3]).fit_joint(pair()), LengthMismatch, "3 axes", none);
    assert_fails(at(&[1.0; 2]).fit(&columns[0]), LengthMismatch, "2 axes", none);
    assert_fails(kde.bounds(0.0, 99.0).fit_joint(pair()), LengthMismatch, "1 of 2 axes", none);

    let (compact, tilted) =
        (kde.kernel(Kernel::Biweight), BandwidthMatrix::full(&[1.0, 0.5, 0.5, 1.0]).unwrap());
    assert_fails(compact.bandwidth(tilted).fit_joint(pair()), Unsupported, "gaussian", none);
    assert_fails(compact.shape(MatrixShape::Full).fit_joint(pair()), Unsupported, "gaussian", none);
}

#[test]
fn queries_refuse_what_they_cannot_do() {
    let (fit, exec, none) = (fit_at(&faithful(), &[0.25, 4.0]), Exec::default(), [None; 2]);
    let points = [(&[1.0]).into(), (&[1.0]).into()];
    assert_fails(
        fit.view(&[window(0.0, 1.0, 1 << 40); 2], &exec),
        TooLarge,
        "limit",
        [None, Some(0)],
    );
    assert_fails(
        fit.view(&[window(0.0, 1.0, 10_000); 2], &exec),
        TooLarge,
        "limit",
        [None, Some(1)],
    );
    assert_fails(
        fit.view(&[window(0.0, 1.0, 9), window(1.0, 0.0, 9)], &exec),
        BadArgument,
        "upwards",
        [None, Some(1)],
    );
    assert_fails(fit.pdf(&[1.0]), LengthMismatch, "2 dimensions", none);
    assert_fails(
        fit.evaluate(Quantity::Cdf, &points, &mut [0.0], &exec),
        Unsupported,
        "marginal",
        none,
    );
    assert_fails(fit.contour(1.0, &exec), BadArgument, "(0, 1)", none);
    assert_fails(fit.marginal(&[0, 0], &exec), BadArgument, "twice", [None, Some(0)]);
    assert_fails(fit.marginal(&[2], &exec), BadArgument, "no such axis", [None, Some(2)]);
    assert_fails(
        fit_at(&vec![vec![0.0]; 3], &[1.0; 3]).contour(0.5, &exec),
        Unsupported,
        "marginal",
        none,
    );
}

#[test]
fn progress_rises_and_can_cancel() {
    let (columns, heard) = (draw(&[Shape::Normal; 2], 200_000, 2), std::cell::RefCell::new(vec![]));
    let listen = |fraction: f64| {
        heard.borrow_mut().push(fraction);
        ControlFlow::Continue(())
    };
    let positive = [Support { lower: -9.0, ..Support::default() }; 2];
    let fit = Kde::new().supports(&positive).progress(&listen).fit_joint(sample(&columns)).unwrap();
    assert!(heard.borrow().is_sorted() && heard.borrow().last() == Some(&1.0));

    let stop = |_| ControlFlow::Break(());
    assert_fails(
        Kde::new().progress(&stop).fit_joint(sample(&columns)),
        Cancelled,
        "cancelled",
        [None; 2],
    );
    assert_fails(
        fit.contour(0.5, &Exec::default().progress(&stop)),
        Cancelled,
        "cancelled",
        [None; 2],
    );
    assert!(fit.contour(0.5, &Exec::default()).is_ok());
}
