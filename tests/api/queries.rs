//! A fit as a whole distribution.

use kernfold::{Boundary, ErrorKind, Exec, Fit, Kde, Kernel, Quantity, Sample};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::support::data::{self, Shape, midpoints, normal_cdf};
use crate::support::{assert_close, oracle};
use crate::{assert_fails, default_view, fit_at};

/// Seeded fits of every shape and kernel, about half of them bounded.
pub fn assorted_fits(seed: u64, options: Kde<'static>) -> impl Iterator<Item = (String, Fit)> {
    let mut rng = data::rng(seed);
    let cases = Shape::ALL.into_iter().flat_map(|shape| Kernel::ALL.map(|kernel| (shape, kernel)));
    cases.map(move |(shape, kernel)| {
        let n = *[4, 150, 6_000].choose(&mut rng).unwrap();
        let (values, mut options) = (shape.draw(n, &mut rng), options.kernel(kernel));
        if rng.random() {
            let lower = values.iter().copied().fold(f64::MAX, f64::min);
            let upper = values.iter().copied().fold(f64::MIN, f64::max) + rng.random::<f64>();
            options =
                options.bounds(lower, upper).boundary(*Boundary::ALL.choose(&mut rng).unwrap());
        }
        let fit = options.fit(&values).unwrap();
        (format!("{shape:?} n={n} {kernel:?} h={} {:?}", fit.bandwidth(), fit.support()), fit)
    })
}

/// The properties that make a fit a distribution.
pub fn assert_is_a_distribution(case: &str, fit: &Fit) {
    let (support, view) = (fit.support(), default_view(fit));
    assert!((oracle::area(&view.x, &view.y) - 1.0).abs() <= 1e-3, "{case}: area");
    assert!(view.x.iter().map(|&x| fit.cdf(x)).is_sorted(), "{case}: cdf falls");
    assert_eq!((fit.cdf(f64::NEG_INFINITY), fit.cdf(f64::INFINITY)), (0.0, 1.0), "{case}");
    // One step of floating point holds this much mass.
    let peak = fit.modes()[0].density;
    let grain = |x: f64| 1e-12 + 2.0 * peak * (x.next_up() - x);
    let mass_at = |x: f64| {
        fit.point_masses().iter().find(|it| it.value == x).map_or(0.0, |it| it.probability)
    };
    // How far `p` is from the probabilities that a point mass, taken in part, could make of `whole`.
    let miss = |whole: f64, at: f64, p: f64| (p - p.clamp(whole - at, whole)).abs();
    for p in [1e-6, 0.025, 0.3, 0.5, 0.9, 0.999] {
        let x = fit.quantile(p).unwrap();
        assert!(miss(fit.cdf(x), mass_at(x), p) <= grain(x), "{case}: quantile {p}");
        assert!((support.lower..=support.upper).contains(&x), "{case}");

        let region = fit.hdr(p).unwrap();
        let of = |&(a, b): &(f64, f64)| fit.cdf(b) - fit.cdf(a) + mass_at(a);
        let mass: f64 = region.intervals.iter().map(of).sum();
        let at_level =
            fit.point_masses().iter().filter(|it| fit.pdf(it.value) < 1.001 * region.level);
        let at_level = at_level.map(|it| it.probability).sum();
        assert!(miss(mass, at_level, p) <= 1e-4, "{case}: the {p} region holds {mass}");
        let ends: Vec<f64> = region.intervals.iter().flat_map(|&(a, b)| [a, b]).collect();
        assert!(
            ends.is_sorted() && ends[0] >= support.lower && ends[ends.len() - 1] <= support.upper,
            "{case}"
        );
        let is_smooth =
            |x: f64| fit.point_masses().iter().all(|it| (x - it.value).abs() > it.reach);
        for (&x, &y) in view.x.iter().zip(&view.y).step_by(3).filter(|it| is_smooth(*it.0)) {
            let is_inside = ends.partition_point(|&end| end < x) % 2 == 1;
            let excess = if is_inside { region.level - y } else { y - region.level };
            assert!(excess <= 1e-3 * peak || ends.contains(&x), "{case}: the {p} region at {x}");
        }
    }
    let mut draws = vec![0.0; 2_000];
    fit.draw(7, &mut draws, &Exec::default()).unwrap();
    draws.sort_by(f64::total_cmp);
    let distances =
        draws.iter().zip(midpoints(2_000)).map(|(&x, p)| miss(fit.cdf(x), mass_at(x), p));
    // Kolmogorov's 0.1% point.
    assert!(distances.fold(0.0, f64::max) < 1.95 / 2_000_f64.sqrt(), "{case}: draws");
}

#[test]
fn every_fit_is_a_distribution() {
    assorted_fits(110, Kde::new()).for_each(|(case, fit)| assert_is_a_distribution(&case, &fit));
}

#[test]
fn the_cdf_and_moments_match_closed_forms() {
    let rng = &mut data::rng(111);
    for shape in [Shape::Normal, Shape::Rounded, Shape::Lognormal, Shape::Outliers] {
        for (n, tol, allowed) in [(30, 1e-4, 1e-5), (30, 0.0, 1e-8), (9_000, 1e-4, 1e-5)] {
            let (values, h) = (shape.draw(n, rng), 0.2);
            let average =
                |f: &dyn Fn(f64) -> f64| values.iter().map(|&x| f(x)).sum::<f64>() / n as f64;
            let mean = average(&|x| x);
            let variance = average(&|x| (x - mean).powi(2)) + h * h;
            for kernel in Kernel::ALL {
                let fit = Kde::new().kernel(kernel).bandwidth(h).tol(tol).fit(&values).unwrap();
                assert!(
                    (fit.mean() - mean).abs() <= allowed * variance.sqrt(),
                    "{shape:?} {kernel:?}"
                );
                assert_close(fit.variance(), variance, allowed);
                let kernel_cdf = |u: f64| match kernel {
                    Kernel::Gaussian => normal_cdf(u),
                    _ => {
                        let end = u.clamp(-kernel.half_width(), kernel.half_width());
                        let half =
                            |from, to| oracle::gauss(from, to, |v| oracle::kernel(kernel, v));
                        0.5 + half(0.0, end / 2.0) + half(end / 2.0, end)
                    }
                };
                for x in [-1.3, 0.07, 0.9] {
                    let error = (fit.cdf(x) - average(&|at| kernel_cdf((x - at) / h))).abs();
                    assert!(error <= allowed, "{shape:?} {kernel:?} n={n}: {error:e}");
                }
            }
        }
    }
}

#[test]
fn derivatives_match_closed_forms() {
    for (n, unit) in [(20, 1.0), (20_000, 1.0), (500, 1e-60)] {
        let (values, h) = (data::map(&data::normals(n, 112), |z| z * unit), 0.25 * unit);
        let fit = fit_at(&values, h);
        for x in [-2.0, -0.3, 0.8, 6.0].map(|x| x * unit) {
            let sum = |hermite: fn(f64) -> f64| -> f64 {
                let offsets = values.iter().map(|at| (x - at) / h);
                offsets.map(|u| hermite(u) * oracle::kernel(Kernel::Gaussian, u) / n as f64).sum()
            };
            assert!((fit.derivative(1, x).unwrap() * h * h - sum(|u| -u)).abs() < 1e-5);
            assert!(
                (fit.derivative(2, x).unwrap() * h * h * h - sum(|u| u * u - 1.0)).abs() < 1e-5
            );
        }
    }
    // One biweight of half-width 1 is ¹⁵⁄₁₆(1 − x²)².
    let options = Kde::new().kernel(Kernel::Biweight).bandwidth(7_f64.sqrt().recip());
    let fit = options.fit(&[0.0]).unwrap();
    assert_close(fit.derivative(1, 0.5).unwrap(), -3.75 * 0.5 * 0.75, 1e-8);
    assert_close(fit.derivative(2, 0.5).unwrap(), -3.75 * 0.25, 1e-4);

    let sloped = data::map(&midpoints(2000), |p| 1.5 - (2.25 - 2.0 * p).sqrt());
    let fit = Kde::new().bounds(0.0, 1.0).bandwidth(0.1).fit(&sloped).unwrap();
    assert_close(fit.derivative(1, 0.0).unwrap(), -1.0, 1e-3);
    assert_eq!(fit.derivative(1, -0.1), Ok(0.0));
}

#[test]
fn modes_are_where_the_direct_sum_peaks() {
    let eruptions = data::eruptions();
    let direct = oracle::DirectSum::new(&eruptions, None, Kernel::Gaussian, 0.3);
    let [long, short] = fit_at(&eruptions, 0.3).modes()[..] else { panic!("not two modes") };
    assert_close(long.x, oracle::minimise(4.0, 5.0, |x| -direct.pdf(x)), 1e-4);
    assert_close(short.x, oracle::minimise(1.5, 2.5, |x| -direct.pdf(x)), 1e-4);
    assert_close(long.density, direct.pdf(long.x), 1e-4);

    for kernel in Kernel::ALL {
        let fit = Kde::new()
            .kernel(kernel)
            .bandwidth(0.5)
            .fit(Sample::new(&[3.0, 1e5]).weights(&[1e6, 1.0]));
        let places: Vec<f64> = fit.unwrap().modes().iter().map(|mode| mode.x).collect();
        assert!(
            places.len() == 2 && (places[0] - 3.0).abs() < 1e-4 && (places[1] - 1e5).abs() < 1e-4,
            "{places:?}"
        );
    }
    assert_eq!(fit_at(&midpoints(1000), 0.01).modes().len(), 1);
}

#[test]
fn regions_match_closed_forms() {
    let region = fit_at(&[0.0, 100.0], 1.0).hdr(0.95).unwrap();
    let [(a, b), (c, d)] = region.intervals[..] else { panic!("not two pieces") };
    [-a, b, 100.0 - c, d - 100.0].into_iter().for_each(|z| assert_close(z, 1.959964, 1e-4));
    assert_close(region.level, 0.058445 / 2.0, 1e-3);

    let flat =
        Kde::new().kernel(Kernel::Rectangular).bandwidth(3_f64.sqrt().recip()).fit(&[0.0]).unwrap();
    let length = |p| flat.hdr(p).unwrap().intervals.iter().map(|(a, b)| b - a).sum::<f64>();
    assert_close(length(0.4), 0.8, 1e-9);
    assert_close(length(1.0), 2.0, 1e-9);
    assert_eq!(length(0.0), 0.0);
    assert_close(flat.quantile(0.0).unwrap(), -1.0, 1e-9);
    assert_eq!(fit_at(&[0.0], 1.0).quantile(1.0), Ok(f64::INFINITY));
}

#[test]
fn mass_too_far_out_to_draw_still_counts() {
    let fit = fit_at(&[0.0, 0.0, 0.0, 1e30], 1.0);
    assert_close(fit.cdf(1e29), 0.75, 1e-6);
    assert_eq!(fit.quantile(0.9), Ok(1e30));
    assert_close(fit.mean(), 0.25e30, 1e-6);
}

#[test]
fn queries_stay_smooth_at_a_large_offset() {
    let near_zero = data::map(&data::normals(300, 114), |z| (z + 1.7e12) - 1.7e12);
    let (plain, shifted) =
        (fit_at(&near_zero, 0.3), fit_at(&data::map(&near_zero, |x| x + 1.7e12), 0.3));
    assert_close(shifted.cdf(1.7e12 + 0.5), plain.cdf(0.5), 1e-4);
    assert_close(shifted.variance(), plain.variance(), 1e-4);
}

#[test]
fn draws_follow_their_seed() {
    let fit = fit_at(&data::eruptions(), 0.3);
    let draw = |seed| {
        let mut out = [0.0; 5];
        fit.draw(seed, &mut out, &Exec::default()).map(|()| out).unwrap()
    };
    assert!(draw(1) == draw(1) && draw(1) != draw(2));
}

#[test]
fn the_band_is_the_standard_error_of_a_mean_of_kernels() {
    let (values, h) = (data::Bounded::Beta.draw(300, &mut data::rng(113)), 0.1);
    for boundary in Boundary::ALL {
        let fit = Kde::new().bounds(0.0, 1.0).boundary(boundary).bandwidth(h).fit(&values).unwrap();
        let points = [0.0, 0.4, 0.99, 2.0];
        let band = fit.band(0.95, &points, &Exec::default()).unwrap();
        for (k, &x) in points[..3].iter().enumerate() {
            let kernel = |h, at| oracle::bounded_kernel(Kernel::Gaussian, h, fit.support(), x)(at);
            // The linear kernel's estimates are scaled to area 1, which moves the centre.
            let term = oracle::band_term(kernel, h);
            let finer = Kde::new().supports(fit.supports()).bandwidth(h / 2_f64.sqrt());
            let centre = 2.0 * finer.fit(&values).unwrap().pdf(x) - fit.pdf(x);
            let shift = centre - data::map(&values, &term).iter().sum::<f64>() / 300.0;
            let lower = oracle::lower_limit(&values, |at| term(at) + shift, 1.959964);
            assert!((band.lower[k] - lower.min(fit.pdf(x))).abs() < 5e-3, "{band:?}: {lower}");
            assert!(band.upper[k] >= fit.pdf(x) && band.upper[k] > centre);
        }
        assert_eq!((band.lower[3], band.upper[3]), (0.0, 0.0));
    }
}

#[test]
fn bad_queries() {
    let (fit, exec) = (fit_at(&[0.0, 1.0], 1.0), &Exec::default());
    for bad in [-0.1, 1.1, f64::NAN] {
        assert_fails(fit.quantile(bad), ErrorKind::BadArgument, "probability", None);
        assert_fails(fit.hdr(bad), ErrorKind::BadArgument, "probability", None);
        assert_fails(fit.band(bad, &[0.0], exec), ErrorKind::BadArgument, "level", None);
    }
    let quantiles = fit.evaluate(Quantity::Quantile, &[0.5, f64::NAN, 2.0], &mut [0.0; 3], exec);
    assert_fails(quantiles, ErrorKind::BadArgument, "probability", Some(2));
    assert_fails(fit.derivative(3, 0.0), ErrorKind::BadArgument, "order", None);
    let cornered = Kde::new().kernel(Kernel::Epanechnikov).fit(&[0.0, 1.0]).unwrap();
    assert_fails(cornered.derivative(2, 0.0), ErrorKind::Unsupported, "epanechnikov", None);
}

/// Equal Gaussians that are far apart each hold the same share of any region, about their centre.
#[test]
fn thousands_of_lone_observations_each_keep_their_share() {
    let values = Vec::from_iter((0..20_000).map(|k| 30.0 * f64::from(k)));
    let fit = fit_at(&values, 1.0);
    for (below, z) in [(0.0, -1.3), (7_777.0, 0.4), (19_999.0, 2.1)] {
        let within = 20_000.0 * fit.cdf(30.0 * below + z) - below;
        assert!((within - normal_cdf(z)).abs() < 1e-3, "{within} at {z}");
    }
    let region = fit.hdr(0.95).unwrap();
    assert_eq!(region.intervals.len(), values.len());
    for (x, (from, to)) in values.iter().zip(region.intervals) {
        [x - from, to - x].into_iter().for_each(|z| assert_close(z, 1.959964, 2e-3));
    }
}
