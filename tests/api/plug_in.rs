//! Sheather and Jones's selectors and biased cross-validation, against R and direct sums.

use std::f64::consts::{PI, SQRT_2, TAU};

use kernfold::{ErrorKind, Kde, Kernel, Method, NoteKind, Sample};

use crate::support::data::{self, Shape, lehmer_bimodal, lehmer_normal, lehmer_uniform, map};
use crate::support::{assert_close, oracle};
use crate::{assert_fails, noted, select};

const METHODS: [Method; 3] = [Method::Sj, Method::SjDpi, Method::Bcv];

/// φ⁽⁴⁾ and −φ⁽⁶⁾.
fn derivative(order: i32, u: f64) -> f64 {
    let s = u * u;
    let hermite = if order == 4 { (s - 6.0) * s + 3.0 } else { ((15.0 - s) * s - 45.0) * s + 15.0 };
    hermite * (-s / 2.0).exp() / TAU.sqrt()
}

fn pair_sum(values: &[f64], order: i32, pilot: f64) -> f64 {
    2.0 * oracle::pair_sum(values, pilot, 9.0, |u| derivative(order, u)) / pilot.powi(order + 1)
}

fn direct_bcv(values: &[f64], kernel: Kernel, h: f64) -> f64 {
    let n = values.len() as f64;
    let pilot = SQRT_2 * h * (Kernel::Gaussian.roughness() / kernel.roughness()).powf(0.2);
    kernel.roughness() / (n * h) + h.powi(4) * pair_sum(values, 4, pilot) / (4.0 * n * n)
}

/// The direct plug-in, and the bandwidth that the equation gives back for `h`.
fn direct_sj(values: &[f64], h: f64) -> (f64, f64) {
    let n = values.len() as f64;
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let quantile = |p: f64| {
        let rank = p * (n - 1.0);
        sorted[rank as usize] * (1.0 - rank.fract()) + sorted[rank as usize + 1] * rank.fract()
    };
    let deviation = select(values, Method::Scott) * n.powf(0.2);
    let scale = deviation.min((quantile(0.75) - quantile(0.25)) / 1.349);
    let functional = |order: i32, pilot: f64| {
        let own = n * derivative(order, 0.0) / pilot.powi(order + 1);
        (own + pair_sum(values, order, pilot)) / (n * (n - 1.0))
    };
    let bandwidth = |pilot| (2.0 * PI.sqrt() * n * functional(4, pilot)).powf(-0.2);
    let fourth = functional(4, 1.24 * scale * n.powf(-1.0 / 7.0));
    let sixth = functional(6, 1.23 * scale * n.powf(-1.0 / 9.0));
    let pilots = [2.394 / (n * sixth), 1.357_f64.powi(7) * fourth / sixth * h.powi(5)];
    pilots.map(|pilot| bandwidth(pilot.powf(1.0 / 7.0))).into()
}

/// From `bw.SJ` and `bw.bcv` of R 4.2.2, with `tol = 1e-9` and `nb` of 10⁵ or 10⁶.
#[test]
fn plug_ins_match_r() {
    for (values, expected) in [
        (data::eruptions(), [0.139683, 0.165348, 0.157567]),
        (data::waiting(), [2.49685, 2.63299, 2.59467]),
        (data::galaxies(), [0.638265, 0.812828, 1.57089]),
        (lehmer_normal(500), [0.282449, 0.282973, 0.300642]),
        (lehmer_bimodal(500), [0.231911, 0.244156, 0.241537]),
        (lehmer_bimodal(20_000), [0.11677, 0.118165, 0.11649]),
        (lehmer_uniform(300), [0.065941, 0.0752545, 0.106241]),
        (map(&lehmer_uniform(5000), |u| -u.ln()), [0.0460331, 0.0591895, 0.0524701]),
    ] {
        for (method, expected) in METHODS.into_iter().zip(expected) {
            assert_close(select(&values, method), expected, 1e-3);
        }
    }
    for (name, method) in [("SJ", Method::Sj), ("SJ-ste", Method::Sj), ("SJ-dpi", Method::SjDpi)] {
        assert_eq!(name.parse(), Ok(method));
    }
}

#[test]
fn plug_ins_match_direct_sums() {
    let rng = &mut data::rng(80);
    for shape in Shape::ALL.into_iter().filter(|s| ![Shape::Rounded, Shape::PointMass].contains(s))
    {
        for n in [2, 7, 150, 2_500] {
            let values = shape.draw(n, rng);
            let h = select(&values, Method::Sj);
            let (direct, given_back) = direct_sj(&values, h);
            assert_close(select(&values, Method::SjDpi), direct, 2e-4);
            // The equation's slope is at most 5/7 or so, so this holds h to 10⁻³.
            assert_close(h, given_back, 2e-4);

            let report = Kde::new().bandwidth(Method::Bcv).select(&values).unwrap();
            let (h, score) = (report.bandwidth, |h| direct_bcv(&values, Kernel::Gaussian, h));
            if noted(&report.notes, NoteKind::NoMinimum).is_some() {
                assert!(score(h) < score(h / 1.01), "{shape:?} n={n}");
            } else {
                assert!(score(h) < score(h * 1.002).min(score(h / 1.002)), "{shape:?} n={n}");
            }
        }
    }
}

#[test]
fn each_kernel_gets_its_own_asymptotic_optimum() {
    let values = lehmer_bimodal(500);
    for kernel in Kernel::ALL {
        let factor = (kernel.roughness() / Kernel::Gaussian.roughness()).powf(0.2);
        let options = Kde::new().kernel(kernel);
        for method in METHODS {
            let h = options.bandwidth(method).select(&values).unwrap().bandwidth;
            assert_close(h, factor * select(&values, method), 1e-4);
        }
        let options = options.bandwidth(Method::Bcv);
        for trial in options.select(&values).unwrap().curve.iter().step_by(9) {
            let expected = direct_bcv(&values, kernel, trial.bandwidth);
            assert_close(trial.score, expected, 1e-4);
            assert_close(options.cv_score(&values, &[trial.bandwidth]).unwrap()[0], expected, 1e-4);
        }
    }
    let refusal = Kde::new().bandwidth(Method::Sj).cv_score(&values, &[0.3]).unwrap_err();
    assert_eq!(refusal.kind, ErrorKind::Unsupported);
}

#[test]
fn bcv_notes_the_end_of_its_range() {
    let values = lehmer_normal(20);
    let report = Kde::new().bandwidth(Method::Bcv).select(&values).unwrap();
    assert_close(report.bandwidth, 1.144 * select(&values, Method::Scott), 1e-12);
    assert_eq!(noted(&report.notes, NoteKind::NoMinimum), Some(report.bandwidth));
    assert_eq!(report.minima, []);
}

#[test]
fn outliers_and_far_clusters_do_not_set_the_range() {
    for n in [500, 50_000] {
        let bulk = lehmer_bimodal(n);
        for outlier in [-9999.0, 1e300] {
            for method in METHODS {
                let h = select(&[&bulk[..], &[outlier]].concat(), method);
                assert_close(h, select(&bulk, method), 0.1);
            }
        }
        // Half of the mass in each of two copies leaves the best bandwidth as it was.
        let clusters = [bulk.clone(), map(&bulk, |x| x + 1e4)].concat();
        assert_close(select(&clusters, Method::Bcv), select(&bulk, Method::Bcv), 2e-3);
    }
}

#[test]
fn large_samples_get_the_asymptotic_optimum_even_when_rounded() {
    let values = data::normals(400_000, 81);
    let best = 1.059 * 400_000_f64.powf(-0.2);
    for step in [0.001, 0.02, 0.1, 0.5] {
        let rounded = map(&values, |x| (x / step).round() * step);
        for method in METHODS {
            let report = Kde::new().bandwidth(method).select(&rounded).unwrap();
            if step < best {
                assert_close(report.bandwidth, select(&values, method), 5e-3);
                assert_close(report.bandwidth, best, 0.05);
            } else {
                let allowed = (0.5 * step).max(0.9 * best)..=step;
                assert!(allowed.contains(&(report.bandwidth * (1.0 + 1e-9))), "{report:?}");
                assert_close(noted(&report.notes, NoteKind::Rounded).unwrap(), step, 1e-3);
            }
        }
    }
}

#[test]
fn repeats_heaps_and_point_masses_are_allowed_for() {
    let mut heaped = map(&lehmer_normal(8000), |z| (100.0 + 15.0 * z).round());
    heaped.iter_mut().skip(3).step_by(4).for_each(|x| *x = (*x / 10.0).round() * 10.0);
    let (once, rest) = (lehmer_bimodal(500), map(&lehmer_normal(700), |z| 5.0 + z));
    for method in METHODS {
        for (values, expected, kind) in [
            (once.repeat(4), select(&once, method), NoteKind::Repeated),
            ([vec![0.0; 300], rest.clone()].concat(), select(&rest, method), NoteKind::PointMass),
            (heaped.clone(), 4.5, NoteKind::Heaped),
        ] {
            let report = Kde::new().bandwidth(method).select(&values).unwrap();
            assert_close(report.bandwidth, expected, 0.25);
            assert!(noted(&report.notes, kind).is_some(), "{method:?} {kind:?}");
        }
    }
}

#[test]
fn importance_weights_select_for_the_effective_size() {
    // Draws from N(0, 2²), weighted towards N(0, 1).
    let values = map(&data::normals(40_000, 82), |z| 2.0 * z);
    let weights = map(&values, |x| (-3.0 * x * x / 8.0).exp());
    for method in METHODS {
        let fit = Kde::new().bandwidth(method).fit(Sample::new(&values).weights(&weights)).unwrap();
        assert_close(fit.bandwidth(), 1.06 * fit.effective_size().powf(-0.2), 0.06);
    }
}

#[test]
fn a_narrow_peak_is_not_taken_for_repeats() {
    let values = Shape::Spike.draw(200_000, &mut data::rng(83));
    for method in METHODS {
        let report = Kde::new().bandwidth(method).select(&values).unwrap();
        assert_eq!(noted(&report.notes, NoteKind::Repeated), None);
    }
    assert_close(select(&values, Method::Bcv), select(&values, Method::Auto), 0.1);
}

#[test]
fn one_dominant_weight_does_not_collapse_the_scale() {
    let (values, mut weights) = (data::normal_scores(21), [1.0; 21]);
    weights[10] = 1e4;
    for method in METHODS {
        assert!(select(Sample::new(&values).weights(&weights), method) > 0.05, "{method:?}");
    }
}

#[test]
fn bounds_and_chains_are_refused_by_name() {
    let values = lehmer_uniform(100);
    for options in METHODS.map(|method| Kde::new().bandwidth(method)) {
        let chain = Sample::new(&values).chains(&[0; 100]);
        assert_fails(options.fit(chain), ErrorKind::Unsupported, "chains", None);
        assert_fails(options.bounds(0.0, 1.0).fit(&values), ErrorKind::Unsupported, "bounds", None);
    }
    let score = Kde::new().bandwidth(Method::Bcv).bounds(0.0, 1.0).cv_score(&values, &[0.1]);
    assert_fails(score, ErrorKind::Unsupported, "bounds", None);
}
