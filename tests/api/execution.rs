//! Threads, progress and cancelling.

use std::cell::RefCell;
use std::ops::ControlFlow;

use kernfold::{Accumulator, AnyFit, ErrorKind, Exec, Kde, Kernel, Method, Quantity, Sample};

use crate::support::assert_close;
use crate::support::data::{self, Shape};
use crate::support::oracle::DirectSum;

#[test]
fn any_number_of_threads_gives_the_same_bits() {
    // Enough rows to start threads, and to overflow a cell's packed count.
    let mut values = Shape::Cauchy.draw(1_000_000, &mut data::rng(70));
    values.extend(std::iter::repeat_n(0.3, 9_000_000));
    let fit = |threads| Kde::new().bandwidth(0.05).threads(threads).fit(&values).unwrap();
    let alone = fit(1);
    assert!(fit(3).to_bytes() == alone.to_bytes());
    let direct = DirectSum::new(&values[..1_000_000], None, Kernel::Gaussian, 0.05);
    assert_close(
        alone.pdf(0.3),
        0.1 * direct.pdf(0.3) + 0.9 * Kernel::Gaussian.pdf(0.0) / 0.05,
        1e-4,
    );

    let points = &values[..1_000_000];
    let mut shared = vec![0.0; points.len()];
    alone.evaluate(Quantity::Pdf, points, &mut shared, &Exec::default().threads(3)).unwrap();
    assert!(points.iter().zip(shared).all(|(&x, y)| alone.pdf(x) == y));
}

#[test]
fn weights_and_ties_are_summed_alike_on_any_threads() {
    // Enough rows for several sets of weighted cells, and too many prices for the quick count.
    let prices = data::map(&data::normals(1_200_000, 72), |z| (1e4 * z.exp()).round() / 100.0);
    let weights = data::map(&data::normals(prices.len(), 73), f64::exp);
    for sample in [Sample::new(&prices), Sample::new(&prices).weights(&weights)] {
        let fit = |threads| Kde::new().threads(threads).fit(sample.clone()).unwrap().to_bytes();
        assert!(fit(1) == fit(3));
    }
    let fit = Kde::new().bandwidth(5.0).fit(Sample::new(&prices).weights(&weights)).unwrap();
    let direct = DirectSum::new(&prices, Some(&weights), Kernel::Gaussian, 5.0);
    for x in [37.0, 100.0] {
        assert_close(fit.pdf(x), direct.pdf(x), 1e-4);
    }
    assert_eq!(fit.size(), prices.len() as f64);
}

#[test]
fn progress_rises_to_one_and_any_report_can_cancel() {
    let values = Shape::Spike.draw(600_000, &mut data::rng(71));
    let weights = vec![1.0; values.len()];
    for (method, sample) in [
        (Method::Lscv, Sample::new(&values)),
        (Method::Silverman, Sample::new(&values).weights(&weights)),
    ] {
        let heard = RefCell::new(Vec::new());
        let run = |most: usize| {
            heard.borrow_mut().clear();
            let hear = |fraction| {
                heard.borrow_mut().push(fraction);
                if heard.borrow().len() > most {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            };
            Kde::new().bandwidth(method).progress(&hear).fit(sample.clone())
        };
        run(usize::MAX).unwrap();
        let fractions = heard.take();
        assert!(fractions.len() > 3 && fractions.is_sorted() && fractions[0] >= 0.0);
        assert_close(fractions[fractions.len() - 1], 1.0, 1e-12);
        for most in 0..fractions.len() {
            assert_eq!(run(most).unwrap_err().kind, ErrorKind::Cancelled);
            assert_eq!(heard.borrow().len(), most + 1);
        }
    }
}

/// Runs `call` to its end, and again with a cancel at its first, middle and last report.
fn assert_cancellable<T>(name: &str, call: impl Fn(&Exec) -> kernfold::Result<T>) {
    let heard = RefCell::new(Vec::new());
    let run = |most: usize| {
        heard.borrow_mut().clear();
        let hear = |fraction: f64| {
            heard.borrow_mut().push(fraction);
            let is_enough = heard.borrow().len() > most;
            if is_enough { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        call(&Exec::default().progress(&hear)).map(drop)
    };
    run(usize::MAX).unwrap();
    let fractions = heard.take();
    assert!(!fractions.is_empty() && fractions.is_sorted(), "{name}: {fractions:?}");
    for most in [0, fractions.len() / 2, fractions.len() - 1] {
        assert_eq!(run(most).unwrap_err().kind, ErrorKind::Cancelled, "{name}");
        assert_eq!(heard.borrow().len(), most + 1, "{name}");
    }
}

#[test]
fn every_query_reports_its_progress_and_can_be_cancelled() {
    let [x, y] = [72, 73].map(|seed| Shape::Normal.draw(3000, &mut data::rng(seed)));
    let options = Kde::new().bandwidth(0.3);
    let pair = Sample::from_columns([(&x).into(), (&y).into()]);
    for fit in [
        options.kernel(Kernel::Rectangular).fit_any(&x).unwrap(),
        options.adaptive(0.5).fit_any(&x).unwrap(),
        options.adaptive(0.5).fit_any(pair).unwrap(),
    ] {
        // A fit that was just opened has all of its work still to do.
        let fresh = || AnyFit::from_bytes(&fit.to_bytes()).unwrap();
        assert_cancellable("modes", |exec| fresh().modes(exec));
        assert_cancellable("hdr", |exec| fresh().hdr(0.9, exec));
        assert_cancellable("draw", |exec| fresh().draw(1, &mut [0.0; 600], exec));
        if fit.dimensions() == 1 {
            assert_cancellable("variance", |exec| fresh().variance(exec));
        } else {
            assert_cancellable("open", |exec| AnyFit::from_bytes_with(&fit.to_bytes(), exec));
        }
    }
}

#[test]
fn a_cancelled_push_leaves_a_joint_accumulator_as_it_was() {
    let [x, y] = [74, 75].map(|seed| Shape::Normal.draw(20_000, &mut data::rng(seed)));
    let chunk = Sample::from_columns([(&x).into(), (&y).into()]);
    let empty = Accumulator::with_memory(2, 1 << 20).unwrap();
    let mut unheard = empty.clone();
    unheard.push(chunk.clone()).unwrap();
    assert_cancellable("push", |exec| {
        let mut accumulator = empty.clone();
        let outcome = accumulator.push_with(chunk.clone(), exec);
        let expected = if outcome.is_ok() { &unheard } else { &empty };
        assert!(accumulator.to_bytes() == expected.to_bytes());
        outcome
    });
}
