//! Likelihood cross-validation against R and the direct score.

use std::f64::consts::TAU;

use kernfold::{Boundary, Kde, Kernel, Method, NoteKind, Sample, Support};

use crate::bounds::{on, supports};
use crate::support::data::{self, Shape, lehmer_bimodal, lehmer_normal, map};
use crate::support::{assert_close, oracle};
use crate::{noted, select};

fn lcv(kernel: Kernel) -> Kde<'static> {
    Kde::new().kernel(kernel).bandwidth(Method::Lcv)
}

/// Minus the weighted mean of the log leave-one-out estimates, for sorted values.
fn direct(values: &[f64], weights: &[f64], kernel: Kernel, h: f64) -> f64 {
    let total: f64 = weights.iter().sum();
    let log_density = |i: usize| {
        let lag = |j: usize| (values[i] - values[j]).abs() / h;
        let neighbours = [i.wrapping_sub(1), i + 1].into_iter().filter(|&j| j < values.len());
        let nearest = neighbours.map(lag).fold(f64::MAX, f64::min);
        let is_near = |&j: &usize| lag(j) < nearest + 8.0;
        let others =
            (0..i).rev().take_while(is_near).chain((i + 1..values.len()).take_while(is_near));
        // Gaussian terms are taken relative to the nearest, which may underflow.
        let shift = if kernel == Kernel::Gaussian { nearest * nearest / 2.0 } else { 0.0 };
        let term = |j: usize| match kernel {
            Kernel::Gaussian => (shift - lag(j) * lag(j) / 2.0).exp() / TAU.sqrt(),
            _ => oracle::kernel(kernel, lag(j)),
        };
        let sum: f64 = others.map(|j| weights[j] * term(j)).sum();
        (sum / (total - weights[i]) / h).ln() - shift
    };
    -(0..values.len()).map(|i| weights[i] * log_density(i)).sum::<f64>() / total
}

fn sorted(mut values: Vec<f64>) -> Vec<f64> {
    values.sort_by(f64::total_cmp);
    values
}

#[track_caller]
fn assert_is_minimum(h: f64, score: impl Fn(f64) -> f64) {
    let [below, at, above] = [h / 1.002, h, h * 1.002].map(score);
    assert!(at < below && at < above, "{below}, {at}, {above} about {h}");
}

#[test]
fn lcv_matches_r() {
    for (values, expected) in [
        (data::eruptions(), 0.102679),
        (data::galaxies(), 0.645379),
        (lehmer_bimodal(500), 0.294958),
    ] {
        assert_close(select(&values, Method::Lcv), expected, 1e-3);
    }
}

#[test]
fn gaussian_lcv_finds_the_optimum_of_the_direct_score() {
    let rng = &mut data::rng(90);
    for shape in Shape::ALL.into_iter().filter(|s| ![Shape::Rounded, Shape::PointMass].contains(s))
    {
        for n in [2, 9, 150, 2_200] {
            let (values, ones) = (sorted(shape.draw(n, rng)), vec![1.0; n]);
            let h = select(&values, Method::Lcv);
            let score = |h| direct(&values, &ones, Kernel::Gaussian, h);
            assert_is_minimum(h, score);
            if n < 1_000 {
                assert!((-12..=12).all(|k| score(h * 1.3_f64.powi(k)) >= score(h)), "{shape:?}");
            }
        }
    }
}

#[test]
fn compact_kernels_match_the_best_direct_score() {
    let rng = &mut data::rng(91);
    for shape in [Shape::Normal, Shape::Uniform, Shape::Cauchy, Shape::Outliers, Shape::FarClusters]
    {
        let (values, ones) = (sorted(shape.draw(150, rng)), [1.0; 150]);
        for &kernel in &Kernel::ALL[1..] {
            let h = lcv(kernel).select(&values).unwrap().bandwidth;
            let score = |h| direct(&values, &ones, kernel, h);
            let best = (-60..=60).map(|k| score(h * 1.01_f64.powi(k))).fold(f64::MAX, f64::min);
            let allowed = if kernel == Kernel::Rectangular { 2e-3 } else { 1e-4 };
            assert!(score(h) <= best + allowed, "{shape:?} {kernel:?}: {} {best}", score(h));
        }
    }
}

#[test]
fn curves_and_scores_match_the_direct_score() {
    let values = sorted(Shape::Cauchy.draw(300, &mut data::rng(92)));
    let weights = map(&data::lehmer_uniform(300), |u| (-12.0 * u).exp());
    let sample = || Sample::new(&values).weights(&weights);
    for kernel in Kernel::ALL {
        let report = lcv(kernel).select(sample()).unwrap();
        assert!(report.curve.is_sorted_by(|a, b| a.bandwidth < b.bandwidth));
        assert!(report.minima.iter().any(|minimum| minimum.bandwidth == report.bandwidth));
        for trial in report.curve.iter().step_by(5).chain(&report.minima) {
            let expected = direct(&values, &weights, kernel, trial.bandwidth);
            assert_close(trial.score, expected, 1e-4);
            for (tol, allowed) in [(1e-4, 1e-5), (0.0, 1e-9)] {
                let score = lcv(kernel).tol(tol).cv_score(sample(), &[trial.bandwidth]).unwrap();
                assert_close(score[0], expected, allowed);
            }
        }
    }
    let score = |kernel| lcv(kernel).cv_score(sample(), &[1e-3]).unwrap()[0];
    assert_close(score(Kernel::Gaussian), direct(&values, &weights, Kernel::Gaussian, 1e-3), 1e-6);
    assert_eq!(score(Kernel::Biweight), f64::INFINITY);
}

/// At this size the direct score is out of reach, but the score without cells is not.
#[test]
fn cells_do_not_move_the_minimum_of_a_large_sample() {
    for shape in [Shape::Normal, Shape::Uniform, Shape::Lognormal] {
        let values = shape.draw(300_000, &mut data::rng(93));
        let h = select(&values, Method::Lcv);
        let fine = lcv(Kernel::Gaussian).cv_score(&values, &[h / 1.002, h, h * 1.002, h / 100.0]);
        let [below, at, above, _] = fine.unwrap()[..] else { panic!("four scores") };
        assert!(at < below && at < above, "{shape:?}: {below}, {at}, {above} about {h}");
    }
}

#[test]
fn a_kernels_edge_does_not_pick_up_the_cells() {
    let values = map(&data::normals(100_000, 95), |z| z.tanh());
    for kernel in [Kernel::Epanechnikov, Kernel::Rectangular, Kernel::Triangular] {
        let report = lcv(kernel).select(&values).unwrap();
        let trials: Vec<_> = report.curve.iter().step_by(3).chain(&report.minima).collect();
        let at: Vec<f64> = trials.iter().map(|trial| trial.bandwidth).collect();
        for (trial, expected) in trials.iter().zip(lcv(kernel).cv_score(&values, &at).unwrap()) {
            assert_close(trial.score, expected, 1e-4);
        }
    }
}

#[test]
fn an_outlier_sets_the_bandwidth_and_is_noted() {
    for n in [200, 20_000] {
        let bulk = data::lehmer_uniform(n);
        for kernel in Kernel::ALL {
            let isolated =
                |values| noted(&lcv(kernel).select(values).unwrap().notes, NoteKind::Isolated);
            assert_eq!(isolated(&bulk), None);
            for outlier in [1e5, 1e290] {
                let report = lcv(kernel).select(&[&bulk[..], &[outlier]].concat()).unwrap();
                assert_eq!(noted(&report.notes, NoteKind::Isolated), Some(1.0));
                let reach = kernel.half_width().min((n as f64 + 1.0).sqrt());
                assert_close(report.bandwidth, outlier / reach, 0.02);
            }
        }
    }
}

#[test]
fn ties_are_not_taken_for_structure() {
    let waiting = sorted(data::waiting());
    let h = select(&waiting, Method::Lcv);
    assert!(h > 1.0);
    assert_is_minimum(h, |h| direct(&waiting, &[1.0; 272], Kernel::Gaussian, h));

    let coarse = map(&data::normals(100_000, 94), |z| (2.0 * z).round());
    for (values, kind) in
        [(coarse, NoteKind::Rounded), (lehmer_bimodal(500).repeat(4), NoteKind::Repeated)]
    {
        let report = lcv(Kernel::Gaussian).select(&values).unwrap();
        assert_eq!(report.bandwidth, select(&values, Method::Auto));
        assert!(
            noted(&report.notes, kind).and(noted(&report.notes, NoteKind::NoMinimum)).is_some()
        );
    }

    let rest = map(&lehmer_normal(700), |z| 3.0 + z);
    let report = lcv(Kernel::Gaussian).select(&[vec![3.0; 300], rest.clone()].concat()).unwrap();
    assert_close(report.bandwidth, select(&rest, Method::Lcv), 0.05);
    assert_eq!(noted(&report.notes, NoteKind::PointMass), Some(3.0));
}

/// The score of the bounded estimate when runs of `length` rows are left out in turn.
fn direct_bounded(values: &[f64], length: usize, (kernel, h): (Kernel, f64), on: Support) -> f64 {
    let estimate = |x: f64, stays: &dyn Fn(usize) -> bool| {
        let kept = || (0..values.len()).filter(|&row| stays(row)).map(|row| values[row]);
        let signed: f64 = kept().map(oracle::bounded_kernel(kernel, h, on, x)).sum();
        let plain: f64 = kept().map(|at| oracle::kernel(kernel, (x - at) / h) / h).sum();
        let is_bent = on.boundary == Boundary::Linear && signed < 0.1 * plain;
        (if is_bent { 0.1 * plain / (2.0 - 10.0 * signed / plain) } else { signed })
            / kept().count() as f64
    };
    let log_density = |row: usize| estimate(values[row], &|r| r / length != row / length).ln();
    // The fit's own rescaling, which the tests of bounds hold to its area.
    let fit = crate::bounds::on(on).kernel(kernel).bandwidth(h).tol(0.0).fit(values).unwrap();
    let scale = fit.pdf(values[0]) / estimate(values[0], &|_| true);
    -(0..values.len()).map(log_density).sum::<f64>() / values.len() as f64 - scale.ln()
}

#[test]
fn the_score_is_that_of_the_bounded_estimate_without_each_block() {
    // Crowded at one bound and all but alone at the other; 32 chains of three are 32 blocks.
    let mut values = map(&data::lehmer_uniform(96), |u| 0.6 * u * u);
    values[95] = 0.97;
    let labels: Vec<i64> = (0..96).map(|row| row / 3).collect();
    for support in supports().chain([Support::default()]) {
        for kernel in [Kernel::Gaussian, Kernel::Epanechnikov, Kernel::Cosine] {
            let options = on(support).kernel(kernel).bandwidth(Method::Lcv);
            for (sample, length) in
                [(Sample::new(&values), 1), (Sample::new(&values).chains(&labels), 3)]
            {
                let direct = |h| direct_bounded(&values, length, (kernel, h), support);
                let at = [if kernel == Kernel::Gaussian { 0.06 } else { 0.19 }, 0.5];
                for (h, score) in at.into_iter().zip(options.cv_score(sample.clone(), &at).unwrap())
                {
                    let error = (score - direct(h)).abs();
                    assert!(error < 2e-5, "{support:?} {kernel:?} at {h}: {error}");
                }
                let h = options.select(sample).unwrap().bandwidth;
                if kernel == Kernel::Gaussian {
                    assert_is_minimum(h, direct);
                } else {
                    let nearby = [0.9, 0.99, 1.01, 1.1].map(|ratio| direct(ratio * h));
                    assert!(nearby.iter().all(|&s| s > direct(h) - 1e-4), "{support:?} {kernel:?}");
                }
            }
        }
    }
}

#[test]
fn a_jump_at_a_bound_does_not_shrink_the_bandwidth() {
    let values = map(&data::lehmer_uniform(20_000), |u| (1.0 + 3.0 * u).sqrt() - 1.0);
    for boundary in [Boundary::Linear, Boundary::Reflect] {
        let options = lcv(Kernel::Gaussian).bounds(0.0, 1.0).boundary(boundary);
        assert!(options.select(&values).unwrap().bandwidth > 5.0 * select(&values, Method::Lcv));
    }
    let flat = lcv(Kernel::Gaussian).bounds(0.0, 1.0).select(&data::midpoints(100)).unwrap();
    assert_eq!(noted(&flat.notes, NoteKind::NoMinimum), Some(1.0));
}

#[test]
fn the_repeats_of_a_chain_do_not_shrink_the_bandwidth() {
    for n in [1_600, 64_000] {
        let once = lehmer_bimodal(n / 4);
        let chain: Vec<f64> = once.iter().flat_map(|&x| [x; 4]).collect();
        let labels = vec![0; n];
        let report = lcv(Kernel::Gaussian).select(Sample::new(&chain).chains(&labels)).unwrap();
        assert_close(report.bandwidth, select(&once, Method::Lcv), 0.2);
        assert_eq!(noted(&report.notes, NoteKind::NoMinimum), None);
    }
}

#[test]
fn tiny_weights_in_a_huge_unit_stay_in_reach() {
    let (values, weights) = ([0.0, 1.0, 2.0, 9.0, 10.0], [1.0, 1.0, 1.0, 1e-200, 1e-200]);
    let select = |unit: f64| {
        let values = map(&values, |x| x * unit);
        lcv(Kernel::Biweight).select(Sample::new(&values).weights(&weights)).unwrap().bandwidth
    };
    assert_close(select(1e280) / 1e280, select(1.0), 1e-3);
}
