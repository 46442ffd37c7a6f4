//! Fits from an accumulator of two or three variables.

use std::ops::Range;

use kernfold::{
    Accumulator, Boundary, ErrorKind, Exec, JointFit, Kde, Kernel, MIN_MEMORY, Method, NoteKind,
    Sample, Support,
};
use rand::RngExt;

use super::{at, draw, faithful};
use crate::accumulator::scattered;
use crate::support::assert_close;
use crate::support::data::{self, Shape};
use crate::support::joint::{JointSum, row, sample};
use crate::{assert_fails, noted};

/// Room for 11,000 boxes.
const MEMORY: usize = 4 << 20;

fn dealt(
    columns: &[Vec<f64>],
    weights: Option<&[f64]>,
    memory: usize,
    workers: usize,
) -> Accumulator {
    let chunk = |rows: Range<usize>| {
        let chunk = Sample::from_columns(columns.iter().map(|column| column[rows.clone()].into()));
        weights.into_iter().fold(chunk, |chunk, weights| chunk.weights(&weights[rows.clone()]))
    };
    let empty = Accumulator::with_memory(columns.len(), memory).unwrap();
    scattered(&empty, columns[0].len(), chunk, workers, &mut data::rng(workers as u64))
}

/// Places among the observations, and a bandwidth or two from them.
fn probes(fit: &JointFit, columns: &[Vec<f64>], count: usize) -> Vec<Vec<f64>> {
    let (rng, widths) = (&mut data::rng(720), fit.bandwidth().widths());
    let near = |k: usize| {
        let x = row(columns, rng.random_range(0..columns[0].len()));
        x.iter().zip(&widths).map(|(x, h)| x + (k % 3) as f64 * h * data::normal(rng)).collect()
    };
    (0..count).map(near).collect()
}

#[track_caller]
fn assert_within_tol(fit: &JointFit, at: &[Vec<f64>], expected: &[f64], case: &str) {
    let peak = expected.iter().copied().fold(0.0, f64::max);
    for (x, expected) in at.iter().zip(expected) {
        let error = (fit.pdf(x).unwrap() - expected).abs() / peak;
        assert!(error <= fit.tol().max(1e-12), "{case}: {error:.2e} at {x:?}");
    }
}

#[track_caller]
fn assert_contract(fits: &[JointFit], columns: &[Vec<f64>], weights: Option<&[f64]>, case: &str) {
    let direct = JointSum::new(columns, weights, fits[0].kernel(), &fits[0].bandwidth().entries());
    let at = probes(&fits[0], columns, 30);
    let expected: Vec<f64> = at.iter().map(|x| direct.pdf(x)).collect();
    fits.iter().for_each(|fit| assert_within_tol(fit, &at, &expected, case));
}

#[test]
fn any_chunking_and_merge_order_keep_the_contract() {
    use Shape::{
        Cauchy, FarClusters, Normal, Offset, Outliers, PointMass, Rounded, Sorted, Uniform,
    };
    let cases: [(&[Shape], f64); 8] = [
        (&[Normal, Sorted], 0.25),
        (&[Uniform, Rounded], 0.2),
        (&[Outliers, FarClusters], 0.4),
        (&[Cauchy, Cauchy], 1.0),
        (&[PointMass, Offset], 0.25),
        (&[Normal, Normal, Outliers], 0.5),
        (&[Uniform, Sorted, Offset], 0.6),
        (&[Cauchy, Rounded, Normal], 0.8),
    ];
    for (seed, (shapes, h)) in (0..).zip(cases) {
        let columns = draw(shapes, 60_000, seed);
        let weights = (seed % 2 == 1).then(|| data::map(&data::normals(60_000, 99), f64::exp));
        let fits = [1, 4].map(|workers| {
            let accumulator = dealt(&columns, weights.as_deref(), MEMORY, workers);
            let fit = at(&vec![h; shapes.len()]).fit_joint(&accumulator);
            fit.unwrap_or_else(|error| panic!("{shapes:?}: {error}"))
        });
        assert!(fits.iter().all(|fit| fit.size() == 60_000.0));
        assert_contract(&fits, &columns, weights.as_deref(), &format!("{shapes:?}"));
    }
}

/// Narrows the kernel until it is refused, so the last fit is the worst that would be returned.
#[test]
fn the_narrowest_fit_that_is_not_refused_keeps_the_contract() {
    for (seed, shape) in (0..).zip(Shape::ALL) {
        for dimensions in [2, 3] {
            let columns = draw(&[shape, Shape::Normal, shape][..dimensions], 6_000, seed);
            let accumulator = dealt(&columns, None, MIN_MEMORY, 2);
            for kernel in [Kernel::Gaussian, Kernel::ALL[1 + seed as usize % 6]] {
                let fit = |step: i32| {
                    let widths = vec![30.0 * 0.8_f64.powi(step); dimensions];
                    at(&widths).kernel(kernel).tol(1e-2).fit_joint(&accumulator)
                };
                let steps = Vec::from_iter(0..40).partition_point(|&step| fit(step).is_ok()) as i32;
                assert_fails(fit(steps), ErrorKind::TooCoarse, "more memory", None);
                if let Ok(narrowest) = fit(steps - 1) {
                    assert_contract(&[narrowest], &columns, None, &format!("{shape:?} {kernel:?}"));
                } else {
                    assert_ne!(kernel, Kernel::Gaussian, "{shape:?}");
                }
            }
        }
    }
}

#[test]
fn the_same_calls_give_the_same_bits() {
    let columns = draw(&[Shape::Cauchy, Shape::Normal, Shape::Rounded], 20_000, 721);
    let [first, second] = [0; 2].map(|_| dealt(&columns, None, MIN_MEMORY, 3).to_bytes());
    assert!(first == second);
    assert!(Accumulator::from_bytes(&first).unwrap().to_bytes() == first);
}

#[test]
fn a_long_chunk_gives_the_same_bits_on_any_threads() {
    let columns = draw(&[Shape::Normal, Shape::Cauchy], 900_000, 731);
    let [one, two] = [1, 2].map(|threads| {
        let mut accumulator = Accumulator::with_memory(2, 24 * MEMORY).unwrap();
        accumulator.push_with(sample(&columns), &Exec::default().threads(threads)).unwrap();
        accumulator.to_bytes()
    });
    assert!(one == two);
}

/// The boxes that suit the start of a stream must not take the narrow peak that comes later.
#[test]
fn a_stream_that_settles_gets_finer_boxes() {
    let mut columns = draw(&[Shape::Normal; 2], 200_000, 732);
    columns.iter_mut().for_each(|x| x[..100_000].iter_mut().for_each(|x| *x *= 100.0));
    let fit = at(&[0.5, 0.5]).tol(0.05).fit_joint(&dealt(&columns, None, MEMORY, 1)).unwrap();
    assert_contract(&[fit], &columns, None, "settling");
}

#[test]
fn rows_of_every_magnitude_are_put_in_order() {
    let mut columns = draw(&[Shape::Normal; 2], 20_000, 733);
    for row in 0..2_000 {
        columns[0][10 * row] *= 2_f64.powi(row as i32 / 2 - 500);
        (columns[0][10 * row + 1], columns[1][10 * row + 1]) = (row as f64 * 5e-324, -5e-324);
    }
    let fit = at(&[1.0, 1.0]).tol(1e-2).fit_joint(&dealt(&columns, None, MEMORY, 1)).unwrap();
    assert_contract(&[fit], &columns, None, "magnitudes");
}

#[test]
fn rows_are_exact_while_they_fit() {
    for columns in [faithful(), draw(&[Shape::Rounded; 2], 50_000, 722)] {
        let accumulator = dealt(&columns, None, MEMORY, 3);
        let options = at(&[0.25, 4.0]).kernel(Kernel::Triangular).tol(0.0);
        assert_contract(&[options.fit_joint(&accumulator).unwrap()], &columns, None, "exact");
    }
}

#[test]
fn selectors_agree_with_the_one_shot_fit() {
    use Shape::{Normal, Outliers, Rounded};
    let cases: [(&[Shape], Method, f64); 5] = [
        (&[Normal, Normal], Method::Auto, 5e-3),
        (&[Normal, Outliers], Method::Auto, 5e-3),
        (&[Rounded, Normal], Method::Auto, 5e-2),
        (&[Normal, Normal, Normal], Method::Auto, 5e-3),
        (&[Normal, Outliers], Method::Normal, 1e-6),
    ];
    for (shapes, method, allowed) in cases {
        let (columns, options) = (draw(shapes, 80_000, 723), Kde::new().bandwidth(method));
        let found = options.select_joint(&dealt(&columns, None, 3 * MEMORY, 2)).unwrap().bandwidth;
        let expected = options.select_joint(sample(&columns)).unwrap().bandwidth;
        for (found, expected) in found.widths().into_iter().zip(expected.widths()) {
            assert_close(found, expected, allowed);
        }
    }
}

#[test]
fn selectors_agree_when_the_boxes_are_gathered_into_cells() {
    for (shape, allowed) in [(Shape::Normal, 5e-3), (Shape::Outliers, 5e-3), (Shape::Rounded, 5e-2)]
    {
        let columns = draw(&[shape, Shape::Normal], 400_000, 743);
        let options = Kde::new().bandwidth(Method::Auto);
        let found = options.select_joint(&dealt(&columns, None, 16 * MEMORY, 1)).unwrap().bandwidth;
        let expected = options.select_joint(sample(&columns)).unwrap().bandwidth;
        for (found, expected) in found.widths().into_iter().zip(expected.widths()) {
            assert_close(found, expected, allowed);
        }
    }
}

/// Such a fit gathers the boxes into cells that suit its kernel, and so stores far fewer points.
#[test]
fn boxes_that_are_far_finer_than_the_kernel_keep_the_contract() {
    use Shape::{Cauchy, Normal, PointMass, Uniform};
    let cases: [(&[Shape], f64); 4] = [
        (&[Normal, Normal], 0.2),
        (&[Uniform, Cauchy], 0.3),
        (&[PointMass, Normal], 0.3),
        (&[Normal; 3], 0.5),
    ];
    for (seed, (shapes, h)) in (0..).zip(cases) {
        let columns = draw(shapes, 300_000, 740 + seed);
        let weights = (seed % 2 == 1).then(|| data::map(&data::normals(300_000, 98), f64::exp));
        let accumulator = dealt(&columns, weights.as_deref(), 8 * MEMORY, 1);
        let [one, two] = [1, 2].map(|threads| {
            at(&vec![h; shapes.len()]).threads(threads).fit_joint(&accumulator).unwrap()
        });
        assert!(one.to_bytes() == two.to_bytes());
        // A point mass is a ridge, which takes cells almost as fine as the boxes.
        let is_small = 4 * one.to_bytes().len() < accumulator.to_bytes().len();
        assert!(is_small || shapes[0] == PointMass, "{shapes:?}");
        let kish = weights.as_deref().map_or(300_000.0, |weights| {
            weights.iter().sum::<f64>().powi(2) / weights.iter().map(|w| w * w).sum::<f64>()
        });
        assert_close(one.effective_size(), kish, 1e-9);
        assert_contract(&[one], &columns, weights.as_deref(), &format!("{shapes:?}"));
    }
}

#[test]
fn the_default_keeps_the_height_of_a_narrow_peak() {
    for (width, memory) in [(0.03, 4 * MEMORY), (0.01, 16 * MEMORY)] {
        let mut columns = draw(&[Shape::Normal; 3], 300_000, 744);
        for column in &mut columns {
            column.iter_mut().step_by(5).for_each(|x| *x = 0.37 + width * *x);
        }
        let fit = Kde::new().fit_joint(&dealt(&columns, None, memory, 1)).unwrap();
        assert_eq!(noted(fit.notes(), NoteKind::PointMass), None);
        let truth = 0.2 / (std::f64::consts::TAU.sqrt() * width).powi(3);
        assert_close(fit.pdf(&[0.37; 3]).unwrap(), truth, 0.1);
    }
}

#[test]
fn a_copy_and_its_original_go_their_own_ways() {
    let [first, second] = [741, 742].map(|seed| draw(&[Shape::Normal; 2], 60_000, seed));
    let pushed = |mut accumulator: Accumulator, columns: &[Vec<f64>]| {
        accumulator.push(sample(columns)).unwrap();
        accumulator
    };
    let start = || pushed(Accumulator::with_memory(2, MEMORY).unwrap(), &first);
    let original = start();
    let copy = pushed(original.clone(), &second);
    assert!(original.to_bytes() == start().to_bytes());
    assert!(copy.to_bytes() == pushed(start(), &second).to_bytes());
}

#[test]
fn a_point_mass_is_found_inside_the_boxes() {
    let positive = [Support { lower: 0.0, ..Support::default() }, Support::default()];
    for (value, stride, is_bounded) in [(0.0, 3, false), (0.37, 10, false), (0.0, 3, true)] {
        let mut columns = draw(&[Shape::Normal; 2], 150_000, 728);
        let mut options = Kde::new().bandwidth(kernfold::Method::Auto);
        if is_bounded {
            (columns[0], options) = (data::map(&columns[0], f64::abs), options.supports(&positive));
        }
        columns[0].iter_mut().step_by(stride).for_each(|x| *x = value);
        let found = options.fit_joint(&dealt(&columns, None, 4 * MEMORY, 2)).unwrap();
        let expected = options.select_joint(sample(&columns)).unwrap().bandwidth;
        assert_close(1.0 + noted(found.notes(), NoteKind::PointMass).unwrap(), 1.0 + value, 1e-9);
        for (found, expected) in found.bandwidth().widths().into_iter().zip(expected.widths()) {
            assert_close(found, expected, 0.05);
        }
    }
}

/// The other column has no tails, so no box holds the value alone.
#[test]
fn a_point_mass_is_found_where_every_box_mixes_it() {
    let mut columns = draw(&[Shape::Normal, Shape::Uniform], 300_000, 730);
    columns[0].iter_mut().step_by(8).for_each(|x| *x = 0.37);
    let options = Kde::new().bandwidth(kernfold::Method::Auto);
    // The hard edges call for a thin kernel, and so for many boxes.
    let found = options.select_joint(&dealt(&columns, None, 8 * MEMORY, 2)).unwrap();
    let expected = options.select_joint(sample(&columns)).unwrap().bandwidth;
    assert_close(noted(&found.notes, NoteKind::PointMass).unwrap(), 0.37, 0.01);
    assert_close(found.bandwidth.widths()[0], expected.widths()[0], 0.1);
}

#[test]
fn a_whole_number_at_the_end_of_a_column_is_not_a_point_mass() {
    let mut columns = draw(&[Shape::Normal; 2], 100_000, 729);
    columns[0] = data::map(&columns[0], |x| (300.0 * x).abs().floor());
    let options =
        Kde::new().supports(&[Support { lower: 0.0, ..Support::default() }, Support::default()]);
    let found = options.select_joint(&dealt(&columns, None, 2 * MEMORY, 1)).unwrap();
    assert_eq!(noted(&found.notes, NoteKind::PointMass), None);
}

#[test]
fn bounds_and_the_adaptive_estimator_match_the_one_shot_fit() {
    let columns = draw(&[Shape::Uniform, Shape::Normal], 30_000, 724);
    let accumulator = dealt(&columns, None, MEMORY, 2);
    let unit = |boundary| [Support { lower: 0.0, upper: 1.0, boundary }, Support::default()];
    let given = at(&[0.1, 0.3]);
    let bounded = Boundary::ALL.map(|boundary| given.supports(&unit(boundary)));
    for options in bounded.into_iter().chain([given.adaptive(0.5)]) {
        let fit = options.fit_joint(&accumulator).unwrap();
        let exact = options.tol(1e-5).fit_joint(sample(&columns)).unwrap();
        let at = probes(&fit, &columns, 200);
        let expected: Vec<f64> = at.iter().map(|x| exact.pdf(x).unwrap()).collect();
        assert_within_tol(&fit, &at, &expected, &format!("{:?}", fit.supports()));
        assert!(JointFit::from_bytes(&fit.to_bytes()).is_ok());
    }
    let mut swapped = unit(Boundary::Linear);
    swapped.reverse();
    let error = given.supports(&swapped).fit_joint(&accumulator).unwrap_err();
    assert_eq!((error.kind, error.column), (ErrorKind::OutOfSupport, Some(1)));
}

#[test]
fn counts_and_dropped_rows_are_counted() {
    for n in [100, 5_000] {
        let mut columns = draw(&[Shape::Normal; 2], n, 725);
        columns[1][7] = f64::NAN;
        let (counts, options) = (vec![3; n], at(&[0.3, 0.3]));
        let given = sample(&columns).counts(&counts).drop_non_finite(true);
        let mut accumulator = Accumulator::with_memory(2, MEMORY).unwrap();
        accumulator.push(given.clone()).unwrap();
        let [fit, expected] =
            [options.fit_joint(&accumulator), options.fit_joint(given)].map(Result::unwrap);
        assert_eq!((fit.size(), fit.effective_size()), (expected.size(), expected.size()));
        assert_eq!(noted(fit.notes(), NoteKind::Dropped), Some(1.0));
    }
}

#[test]
fn bad_input_changes_nothing() {
    let before = dealt(&draw(&[Shape::Normal; 2], 3_000, 726), None, MIN_MEMORY, 1);
    let mut accumulator = before.clone();
    for n in [10, 10_000] {
        let mut columns = draw(&[Shape::Normal; 2], n, 727);
        columns[1][n - 1] = f64::INFINITY;
        let error = accumulator.push(sample(&columns)).unwrap_err();
        assert_eq!(
            (error.kind, error.row, error.column),
            (ErrorKind::NotFinite, Some(n - 1), Some(1))
        );
    }
    let mismatch = ErrorKind::LengthMismatch;
    assert_fails(accumulator.push(&[1.0]), mismatch, "1 columns", None);
    assert_fails(accumulator.push(sample(&[vec![1.0], vec![]])), mismatch, "length", None);
    assert_fails(accumulator.merge(&Accumulator::new(3).unwrap()), mismatch, "2 dimensions", None);
    assert_fails(Kde::new().fit(&accumulator), ErrorKind::Unsupported, "joint", None);
    assert!(accumulator.to_bytes() == before.to_bytes());
}
