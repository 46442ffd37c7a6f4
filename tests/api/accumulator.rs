//! Fits from an accumulator of one variable, against direct sums and one-shot fits.

use std::ops::ControlFlow;

use kernfold::{
    Accumulator, Boundary, ErrorKind, Exec, Fit, Kde, Kernel, MIN_MEMORY, Method, NoteKind, Sample,
};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::contract::assert_fit_within_tol;
use crate::support::assert_close;
use crate::support::data::{self, Bounded, Rng, Shape, map};
use crate::support::oracle::DirectSum;
use crate::{assert_fails, noted, select};

/// Room for 21,000 cells, which samples that are quick to check can overflow.
const MEMORY: usize = 4 << 20;

fn of<'a>(memory: usize, sample: impl Into<Sample<'a>>) -> Accumulator {
    let mut accumulator = Accumulator::with_memory(1, memory).unwrap();
    accumulator.push(sample).unwrap();
    accumulator
}

/// Deals chunks of every size to `workers`, and merges those in a random tree, some through bytes.
pub fn scattered<'a>(
    empty: &Accumulator,
    rows: usize,
    chunk: impl Fn(std::ops::Range<usize>) -> Sample<'a>,
    workers: usize,
    rng: &mut Rng,
) -> Accumulator {
    let (mut parts, mut done) = (vec![empty.clone(); workers], 0);
    while done < rows {
        let length = (rows as f64 / 3.0).powf(rng.random()) as usize;
        let end = rows.min(done + length.max(1));
        parts[rng.random_range(0..workers)].push(chunk(done..end)).unwrap();
        done = end;
    }
    while let [.., _, _] = parts[..] {
        parts.shuffle(rng);
        let mut other = parts.pop().unwrap();
        if rng.random() {
            other = Accumulator::from_bytes(&other.to_bytes()).unwrap();
        }
        parts[0].merge(&other).unwrap();
    }
    parts.remove(0)
}

fn dealt(values: &[f64], weights: Option<&[f64]>, workers: usize, rng: &mut Rng) -> Accumulator {
    let chunk = |rows: std::ops::Range<usize>| match weights {
        None => Sample::new(&values[rows]),
        Some(weights) => Sample::new(&values[rows.clone()]).weights(&weights[rows]),
    };
    scattered(&Accumulator::with_memory(1, MEMORY).unwrap(), values.len(), chunk, workers, rng)
}

#[track_caller]
fn assert_agree(fit: &Fit, expected: &Fit, points: &[f64], tol: f64) {
    let peak = points.iter().map(|&x| expected.pdf(x)).fold(0.0, f64::max);
    for &x in points {
        let error = (fit.pdf(x) - expected.pdf(x)).abs() / peak;
        assert!(error <= tol, "{error:e} at {x}");
    }
}

#[test]
fn any_chunking_and_merge_order_keep_the_contract() {
    let rng = &mut data::rng(700);
    for (shape, kernel) in Shape::ALL.into_iter().zip(Kernel::ALL.into_iter().cycle()) {
        let values = shape.draw(120_000, rng);
        let weights: Vec<f64> = values.iter().map(|_| data::normal(rng).exp()).collect();
        for weights in [None, Some(&weights[..])] {
            let all = [1, 6].map(|workers| dealt(&values, weights, workers, rng));
            for kernel in [Kernel::Gaussian, kernel] {
                // The error at a jump falls only in proportion to the width of the cells.
                let tol = if kernel == Kernel::Rectangular { 1e-2 } else { 1e-4 };
                let options = Kde::new().kernel(kernel).bandwidth(0.3).tol(tol);
                let fits = all.each_ref().map(|all| options.fit(all).unwrap());
                for fit in &fits {
                    assert_eq!(fit.size(), 120_000.0);
                    assert_fit_within_tol(fit, &values, weights, rng, &format!("{shape:?}"));
                }
                assert_agree(&fits[0], &fits[1], &values[..500], tol);
            }
        }
    }
}

#[test]
fn every_fit_that_is_not_refused_keeps_the_contract() {
    let (rng, mut outcomes) = (&mut data::rng(701), [0, 0]);
    for shape in Shape::ALL {
        let values = shape.draw(30_000, rng);
        let accumulator = of(MIN_MEMORY, &values);
        for kernel in Kernel::ALL {
            for tol in [1e-4, 1e-3, 1e-2] {
                let h = 10_f64.powf(rng.random_range(-2.0..0.0));
                let result = Kde::new().kernel(kernel).tol(tol).bandwidth(h).fit(&accumulator);
                outcomes[usize::from(result.is_ok())] += 1;
                match result {
                    Ok(fit) => {
                        assert_fit_within_tol(&fit, &values, None, rng, &format!("{shape:?}"));
                    }
                    refused => assert_fails(refused, ErrorKind::TooCoarse, "more memory", None),
                }
            }
        }
    }
    assert!(outcomes.iter().all(|&count| count > 40), "{outcomes:?}");
}

#[test]
fn the_same_calls_give_the_same_bits_on_any_threads() {
    let values = Shape::Cauchy.draw(200_000, &mut data::rng(702));
    let [first, second] = [0; 2].map(|_| dealt(&values, None, 4, &mut data::rng(703)).to_bytes());
    assert!(first == second);

    let long = data::normals(100_000, 704).repeat(50);
    let [one, two] = [1, 2].map(|threads| {
        let mut accumulator = of(32 << 20, &values);
        accumulator.push(&data::normals(200_000, 705)).unwrap();
        accumulator.push_with(&long, &Exec::default().threads(threads)).unwrap();
        accumulator.to_bytes()
    });
    assert!(one == two);
}

#[test]
fn selectors_agree_with_the_one_shot_fit() {
    let rng = &mut data::rng(706);
    // A peak a thousand times narrower than the bulk needs more cells than this many rows.
    let is_smooth = |shape: &Shape| ![Shape::Lognormal, Shape::Spike].contains(shape);
    for shape in Shape::ALL.into_iter().filter(is_smooth) {
        let values = shape.draw(200_000, rng);
        let empty = Accumulator::with_memory(1, 3 * MEMORY).unwrap();
        let accumulator =
            scattered(&empty, values.len(), |rows| Sample::new(&values[rows]), 2, rng);
        let few = [Method::Auto, Method::Silverman, Method::Normal];
        for method in
            crate::kernel_methods().filter(|it| shape == Shape::Normal || few.contains(it))
        {
            let h = Kde::new().bandwidth(method).select(&accumulator).unwrap().bandwidth;
            let ratio = h / select(&values, method);
            assert!((ratio - 1.0).abs() < 5e-3, "{shape:?} {method:?}: {ratio}");
        }
    }
}

#[test]
fn values_are_exact_while_they_fit() {
    let rng = &mut data::rng(707);
    for values in [data::eruptions(), Shape::Rounded.draw(100_000, rng)] {
        let accumulator = dealt(&values, None, 3, rng);
        for kernel in [Kernel::Gaussian, Kernel::Rectangular] {
            let fit = Kde::new()
                .bandwidth(Method::Auto)
                .kernel(kernel)
                .tol(0.0)
                .fit(&accumulator)
                .unwrap();
            assert_fit_within_tol(&fit, &values, None, rng, "exact");
            assert!(noted(fit.notes(), NoteKind::Rounded).is_some());
        }
    }
    let (small, at) = (data::galaxies(), [0.5, 1.0]);
    let options = Kde::new().bandwidth(Method::Lscv);
    assert!(options.select(&of(MEMORY, &small)) == options.select(&small));
    assert!(options.cv_score(&of(MEMORY, &small), &at) == options.cv_score(&small, &at));
}

#[test]
fn a_long_chunk_is_exact_if_its_usable_values_fit() {
    let mut values = data::normals(15_000, 722).repeat(10);
    let mut weights = vec![1.0; values.len()];
    for (row, unused) in (0..values.len()).step_by(2).zip(data::normals(values.len(), 723)) {
        (values[row], weights[row]) = (unused, 0.0);
    }
    let accumulator = of(MEMORY, Sample::new(&values).weights(&weights));
    let fit = Kde::new().bandwidth(0.1).tol(0.0).fit(&accumulator).unwrap();
    assert_fit_within_tol(&fit, &values, Some(&weights), &mut data::rng(724), "repeated");
}

#[test]
fn the_default_follows_a_pole() {
    let squares = map(&data::normals(1_000_000, 725), |z| z * z);
    let fit = Kde::new().fit(&of(32 << 20, &squares)).unwrap();
    for x in [0.01, 0.1, 1.0, 4.0_f64] {
        assert_close(fit.pdf(x), (-x / 2.0).exp() / (std::f64::consts::TAU * x).sqrt(), 0.03);
    }
}

/// The cells of early chunks are wide, and hold the narrow ones of later chunks.
#[test]
fn a_stream_in_chunks_has_only_the_point_masses_of_its_rows() {
    let point_masses = |values: &[f64]| {
        let mut accumulator = Accumulator::new(1).unwrap();
        values.chunks(100_000).for_each(|chunk| accumulator.push(chunk).unwrap());
        Kde::new().fit(&accumulator).unwrap().point_masses().to_vec()
    };
    for seed in 727..730 {
        let mut values = data::normals(1_000_000, seed);
        assert!(point_masses(&map(&values, |z| z * z)).is_empty(), "{seed}");
        values.iter_mut().step_by(200).for_each(|x| *x = std::f64::consts::FRAC_PI_3);
        let [found] = point_masses(&values)[..] else { panic!("not one, with seed {seed}") };
        assert_close(found.value, std::f64::consts::FRAC_PI_3, 1e-4);
        assert_close(found.probability, 1.0 / 200.0, 0.02);
    }
}

/// Beside the peak the cells are wider than its bandwidth, but so is the bandwidth there.
#[test]
fn the_default_follows_a_narrow_peak_in_a_wide_bulk() {
    const WIDTH: f64 = 1e-4;
    let mut values = data::normals(1_000_000, 726);
    values.iter_mut().step_by(2).for_each(|z| *z = 0.5 + WIDTH * *z);
    let fit = Kde::new().fit(&of(32 << 20, &values)).unwrap();
    let normal = |z: f64| Kernel::Gaussian.pdf(z) / 2.0;
    for x in [-2.0, 0.0, 0.5 - WIDTH, 0.5, 0.5 + 2.0 * WIDTH, 1.0] {
        assert_close(fit.pdf(x), normal(x) + normal((x - 0.5) / WIDTH) / WIDTH, 0.03);
    }
}

/// The first lattice is planned from too few rows to show so light a peak.
#[test]
fn the_default_raises_tol_before_it_flattens_a_light_peak() {
    const WIDTH: f64 = 1e-3;
    let mut values = data::normals(1_000_000, 731);
    values.iter_mut().step_by(50).for_each(|z| *z = 1.0 + WIDTH * *z);
    let accumulator = of(32 << 20, &values);
    let (fit, normal) = (Kde::new().fit(&accumulator).unwrap(), |z| Kernel::Gaussian.pdf(z));
    assert_close(fit.pdf(1.0), 0.98 * normal(1.0) + 0.02 * normal(0.0) / WIDTH, 0.04);
    assert_eq!(noted(fit.notes(), NoteKind::RaisedTol), Some(fit.tol()));
    assert_eq!(Kde::new().tol(1e-4).fit(&accumulator).unwrap().tol(), 1e-4);
    let smooth = Kde::new().fit(&of(32 << 20, &data::normals(1_000_000, 732))).unwrap();
    assert_eq!((smooth.tol(), noted(smooth.notes(), NoteKind::RaisedTol)), (1e-4, None));
}

#[test]
fn light_tails_keep_their_log_density_and_heavy_ones_are_noted() {
    let mut values = data::normals(200_000, 708);
    values[77_777] = 1e200;
    let fit = Kde::new().bandwidth(0.1).fit(&of(MEMORY, &values)).unwrap();
    let direct = DirectSum::new(&values, None, Kernel::Gaussian, 0.1);
    for x in [-6.0, -4.0, 0.0, 3.5, 4.2, 1e200] {
        assert!((fit.log_pdf(x) - direct.log_pdf(x)).abs() <= 1e-3 * direct.log_pdf(x).abs());
    }
    assert!(fit.notes().is_empty());

    let heavy = Shape::Cauchy.draw(200_000, &mut data::rng(709));
    let fit = Kde::new().bandwidth(0.3).fit(&of(MEMORY, &heavy)).unwrap();
    assert!(noted(fit.notes(), NoteKind::CoarseTails).is_some_and(|share| share < 0.1));
}

#[test]
fn a_stream_that_settles_gets_finer_cells() {
    let (wide, narrow) =
        (map(&data::normals(100_000, 710), |z| 100.0 * z), data::normals(100_000, 1));
    let mut accumulator = of(MEMORY, &wide);
    accumulator.push(&narrow).unwrap();
    let fit = Kde::new().bandwidth(1.0).fit(&accumulator).unwrap();
    assert_fit_within_tol(&fit, &[wide, narrow].concat(), None, &mut data::rng(711), "settling");
}

#[test]
fn bounds_and_varying_bandwidths_match_the_one_shot_fit() {
    let rng = &mut data::rng(712);
    let values = Bounded::Beta.draw(100_000, rng);
    let (accumulator, points) = (dealt(&values, None, 3, rng), data::midpoints(300));
    let given = Kde::new().bandwidth(0.05);
    let bounded = Boundary::ALL.map(|boundary| given.bounds(0.0, 1.0).boundary(boundary));
    for options in bounded.into_iter().chain([given.adaptive(0.5)]) {
        let exact = options.tol(1e-7).fit(&values).unwrap();
        assert_agree(&options.fit(&accumulator).unwrap(), &exact, &points, 1e-4);
    }
    for options in [0.0, 0.5].map(|alpha| Kde::new().bounds(0.0, 1.0).adaptive(alpha)) {
        let fit = options.fit(&accumulator).unwrap();
        assert_close(fit.bandwidth(), options.fit(&values).unwrap().bandwidth(), 5e-3);
    }
    let fits = Kde::new().fit_each(&accumulator, &[0.02, 0.2]).unwrap();
    fits.iter().for_each(|fit| assert_fit_within_tol(fit, &values, None, rng, "each"));
}

#[test]
fn the_extremes_are_exact() {
    let rng = &mut data::rng(713);
    let mut values = Shape::Uniform.draw(100_000, rng);
    values.iter_mut().step_by(4).for_each(|x| *x = 0.0);
    let (accumulator, top) =
        (dealt(&values, None, 3, rng), values.iter().fold(0.0, |a, &b| b.max(a)));
    let within = |lower: f64, upper: f64| {
        Kde::new().bandwidth(Method::Auto).bounds(lower, upper).fit(&accumulator)
    };
    assert_eq!(within(0.0, top).unwrap().support().boundary, Boundary::Reflect);
    assert_fails(within(0.0, top.next_down()), ErrorKind::OutOfSupport, "outside the bounds", None);
    assert_fails(within(1e-300, top), ErrorKind::OutOfSupport, "0.0, is outside", None);
}

#[test]
fn weights_share_one_scale_across_chunks_and_workers() {
    let options = Kde::new().bandwidth(0.5);
    for unit in [1.0, 1e-300, 1e250] {
        let one = |x: f64, weight: f64| of(MEMORY, Sample::new(&[x]).weights(&[weight * unit]));
        let mut accumulator = one(0.0, 1.0);
        accumulator.push(Sample::new(&[1.0, f64::NAN]).weights(&[2.0 * unit, 0.0])).unwrap();
        accumulator.push(Sample::new(&[9.0]).weights(&[0.0])).unwrap();
        accumulator.merge(&one(2.0, 1.0)).unwrap();
        let fit = options.fit(&accumulator).unwrap();
        assert_close(fit.pdf(1.0), 0.452933, 1e-6);
        assert_close(fit.effective_size(), 16.0 / 6.0, 1e-15);

        accumulator.merge(&one(7.0, 1e50)).unwrap();
        assert_close(options.fit(&accumulator).unwrap().pdf(7.0), 0.797885, 1e-6);
    }
    let mut mixed = of(MEMORY, Sample::new(&[0.0]).weights(&[1e-200]));
    mixed.push(&[0.0, 2.0]).unwrap();
    mixed.push(Sample::new(&[1.0]).weights(&[2.0])).unwrap();
    assert_close(options.fit(&mixed).unwrap().pdf(1.0), 0.452933, 1e-6);
}

#[test]
fn counts_give_the_fit_of_the_repeated_sample() {
    for n in [500, 60_000] {
        let values = data::normals(n, 714);
        let counts: Vec<i32> = (0..n as i32).map(|row| row % 3).collect();
        let sample = Sample::new(&values).counts(&counts);
        let auto = Kde::new().bandwidth(Method::Auto);
        let (fit, expected) = (auto.fit(&of(MEMORY, sample.clone())), auto.fit(sample));
        let (fit, expected) = (fit.unwrap(), expected.unwrap());
        assert_eq!(fit.size(), expected.size());
        assert_close(fit.bandwidth(), expected.bandwidth(), 5e-2);
    }
}

#[test]
fn a_bad_chunk_changes_nothing() {
    let before = of(MIN_MEMORY, &data::normals(5_000, 715));
    for n in [10, 1_000, 200_000] {
        let (mut accumulator, mut values) = (before.clone(), map(&data::normals(n, 716), f64::exp));
        values[n - 2] = f64::NAN;
        let weights = vec![1e100; n];
        assert_fails(accumulator.push(&values), ErrorKind::NotFinite, "NaN", Some(n - 2));
        let weighted = accumulator.push(Sample::new(&values).weights(&weights));
        assert_fails(weighted, ErrorKind::NotFinite, "NaN", Some(n - 2));
        assert!(accumulator.to_bytes() == before.to_bytes());

        accumulator.push(Sample::new(&values).drop_non_finite(true)).unwrap();
        let fit = Kde::new().bandwidth(2.0).tol(0.01).fit(&accumulator).unwrap();
        assert_eq!(fit.size(), (4_999 + n) as f64);
        assert_eq!(noted(fit.notes(), NoteKind::Dropped), Some(1.0));
    }
    let (mut accumulator, values) = (before.clone(), data::normals(200_000, 717));
    let late =
        |done: f64| if done > 0.5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    let cancelled = accumulator.push_with(&values, &Exec::default().progress(&late));
    assert_fails(cancelled, ErrorKind::Cancelled, "cancelled", None);
    let two = Sample::from_columns([(&values).into(), (&values).into()]);
    assert_fails(accumulator.push(two), ErrorKind::LengthMismatch, "2 columns", None);
    let chain = Sample::new(&values).one_chain();
    assert_fails(accumulator.push(chain), ErrorKind::Unsupported, "draws themselves", None);
    accumulator.push(&values[..0]).unwrap();
    assert!(accumulator.to_bytes() == before.to_bytes());
}

#[test]
fn what_cannot_be_done_names_the_way_out() {
    let empty = Accumulator::from_bytes(&Accumulator::new(1).unwrap().to_bytes()).unwrap();
    assert_fails(Kde::new().fit(&empty), ErrorKind::Empty, "push data", None);
    assert_fails(Accumulator::new(4), ErrorKind::BadArgument, "dimension", None);
    assert_fails(Accumulator::with_memory(1, 100), ErrorKind::BadArgument, "memory", None);
    assert_fails(Kde::new().fit(&of(MEMORY, &[3.0; 50_000])), ErrorKind::NoSpread, "equal", None);

    let coarse = of(MIN_MEMORY, &Shape::Lognormal.draw(200_000, &mut data::rng(718)));
    for (options, words) in [
        (Kde::new().bandwidth(1e-3), "raise tol or the bandwidth"),
        (Kde::new().bandwidth(1.0).tol(0.0), "every distinct value"),
        (Kde::new().tol(0.1), "give the bandwidth"),
    ] {
        assert_fails(options.fit(&coarse), ErrorKind::TooCoarse, words, None);
    }
    let normal = of(MIN_MEMORY, &data::normals(20_000, 719));
    assert_fails(Kde::new().bandwidth(0.03).fit(&normal), ErrorKind::TooCoarse, "raise tol", None);
    assert!(Kde::new().bandwidth(0.03).tol(0.1).fit(&normal).is_ok());
}

#[test]
fn means_that_doubles_cannot_hold_are_refused() {
    let values = map(&data::normals(20_000, 720), |z| 1e15 + 1e3 * z);
    let (options, rng) = (Kde::new().bandwidth(300.0), &mut data::rng(721));
    assert_fails(options.fit(&of(MIN_MEMORY, &values)), ErrorKind::TooCoarse, "raise tol", None);
    let exact = options.fit(&of(MEMORY, &values)).unwrap();
    assert_fit_within_tol(&exact, &values, None, rng, "far from zero");
}
