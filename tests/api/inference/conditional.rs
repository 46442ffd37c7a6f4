use kernfold::{
    AnyFit, BandwidthMatrix, Boundary, ErrorKind, Exec, Fit, JointFit, Kde, Kernel, Method,
    Support, Transform,
};

use super::{assert_near, assert_refused, correlated};
use crate::support::joint::{self, JointSum};
use crate::support::{assert_close, data, oracle};

fn line(fit: &JointFit, given: &[(usize, f64)]) -> Fit {
    let AnyFit::Line(line) = fit.conditional(given, &Exec::default()).unwrap() else { panic!() };
    Fit::from_bytes(&line.to_bytes()).unwrap()
}

#[test]
fn a_sum_of_gaussians_is_conditioned_exactly() {
    let (columns, exec) = (correlated(3, 300, 1830), &Exec::default());
    let (matrix, weights) = (joint::covariance(&[0.4, 0.5, 0.3], 0.6), data::lehmer_uniform(300));
    let options = Kde::new().bandwidth(BandwidthMatrix::full(&matrix).unwrap()).tol(1e-8);
    let fit = options.fit_joint(joint::sample(&columns).weights(&weights)).unwrap();
    let sum = JointSum::new(&columns, Some(&weights), Kernel::Gaussian, &matrix);
    let slice = |y: f64| sum.pdf(&[0.5, y, -0.2]);
    let (area, one) = (oracle::integral(-7.0, 7.0, slice), line(&fit, &[(2, -0.2), (0, 0.5)]));
    assert_close(one.pdf(0.7), slice(0.7) / area, 1e-6);
    assert_near(one.mean(), oracle::integral(-7.0, 7.0, |y| y * slice(y)) / area, 1e-6);
    assert_near(oracle::integral(-7.0, one.quantile(0.9).unwrap(), slice) / area, 0.9, 1e-5);
    assert!(one.effective_size() < 60.0 && one.size() == 300.0);

    let AnyFit::Joint(two) = fit.conditional(&[(0, 0.5)], exec).unwrap() else { panic!() };
    let ratio = two.pdf(&[0.7, -0.2]).unwrap() / two.pdf(&[-1.0, 0.4]).unwrap();
    assert_close(ratio, slice(0.7) / sum.pdf(&[0.5, -1.0, 0.4]), 1e-6);
    assert_close(line(&two, &[(1, -0.2)]).pdf(0.7), one.pdf(0.7), 1e-6);
}

#[test]
fn any_conditional_is_the_slice_scaled_to_area_1() {
    let mut columns = correlated(2, 600, 1831);
    columns[1] = data::map(&columns[1], |z| z.exp() % 8.0);
    let open = Support::default();
    let [bounded, circle] = [Boundary::Linear, Boundary::Periodic]
        .map(|boundary| [open, Support { lower: 0.0, upper: 8.0, boundary }]);
    let fixed = Kde::new().bandwidth(0.3).tol(1e-5);
    for options in [
        Kde::new(),
        Kde::new().supports(&bounded),
        fixed.transforms(&[Transform::None, Transform::Log]),
        fixed.adaptive(0.5),
        fixed.supports(&bounded),
        fixed.supports(&circle),
        fixed.kernel(Kernel::Biweight),
    ] {
        let fit = options.fit_joint(joint::sample(&columns)).unwrap();
        let (one, slice) = (line(&fit, &[(0, 0.4)]), |y: f64| fit.pdf(&[0.4, y]).unwrap());
        let area = oracle::integral(-8.0, 24.0, slice);
        let points = Vec::from_iter((1..80).map(|k| f64::from(k) / 10.0));
        let peak = points.iter().map(|&y| slice(y) / area).fold(0.0, f64::max);
        points.iter().for_each(|&y| assert_near(one.pdf(y), slice(y) / area, 3e-3 * peak));
        assert_near(one.cdf(2.0), 1.0 - oracle::integral(2.0, 26.0, slice) / area, 3e-3);
    }
}

/// The columns are independent, so the first has the same distribution on any slice.
#[test]
fn a_slice_along_a_pole_keeps_the_mass_beyond_it() {
    let columns: [&dyn Fn(f64) -> f64; 5] = [
        &|u| u.powi(8),
        &|u| 3.0 - u.powi(8),
        &|u| (2.5 * u - 1.5).max(0.0).powi(3),
        &|u| if u < 0.5 { 128.0 * u.powi(8) } else { 1.0 - 128.0 * (1.0 - u).powi(8) },
        &|u| if u < 0.3 { u - 5.0 } else { ((u - 0.3) / 0.7).powi(8) },
    ];
    for (seed, column) in (1840..).zip(columns) {
        let first = data::map(&data::normals(20_000, seed), |z| column(data::normal_cdf(z)));
        let columns = vec![first, data::normals(20_000, seed + 100)];
        let one = line(&Kde::new().fit_joint(joint::sample(&columns)).unwrap(), &[(1, 0.0)]);
        for x in [0.01, 0.1, 0.5, 0.95, 2.5, 2.99] {
            let below = columns[0].iter().filter(|&&value| value <= x).count();
            assert_near(one.cdf(x), below as f64 / 20_000.0, 0.03);
        }
        assert!(one.modes().len() < 10, "{seed}: {}", one.modes().len());
    }
}

#[test]
fn a_slice_between_two_very_heavy_tails_keeps_its_centre() {
    let signed = data::normals(4_000, 1850).into_iter().zip([1.0, -1.0].into_iter().cycle());
    let first = Vec::from_iter(signed.map(|(z, sign)| sign * (3.0 * z).exp()));
    let fit = Kde::new().fit_joint(joint::sample(&[first, data::normals(4_000, 1851)])).unwrap();
    let one = line(&fit, &[(1, 0.0)]);
    assert_near(one.cdf(1.0) - one.cdf(-1.0), 0.5, 0.1);
}

#[test]
fn means_and_quantiles_match_those_of_a_normal_mixture() {
    // Half of the rows are moved by (1, 4). In each half, y given x has slope ½ and variance ¾.
    let mut columns = correlated(2, 20_000, 1832);
    for (column, shift) in columns.iter_mut().zip([1.0, 4.0]) {
        column[..10_000].iter_mut().for_each(|value| *value += shift);
    }
    for method in [Method::Multiscale, Method::Auto] {
        let fit = Kde::new().bandwidth(method).fit_joint(joint::sample(&columns)).unwrap();
        for x in [-0.5_f64, 0.5, 1.5] {
            let (moved, one) = (1.0 / (1.0 + (0.5 - x).exp()), line(&fit, &[(0, x)]));
            let parts = [(1.0 - moved, x / 2.0), (moved, 4.0 + (x - 1.0) / 2.0)];
            assert_near(one.mean(), parts.iter().map(|(share, mean)| share * mean).sum(), 0.12);
            for p in [0.1, 0.5, 0.9] {
                let y = one.quantile(p).unwrap();
                let below = |(share, mean)| share * data::normal_cdf((y - mean) / 0.75_f64.sqrt());
                assert_near(parts.map(below).iter().sum(), p, 0.025);
            }
        }
    }
}

#[test]
fn a_multiscale_volume_gives_a_plane_with_every_query() {
    let (columns, exec) = (correlated(3, 2_000, 1833), &Exec::default());
    let fit = Kde::new().fit_joint(joint::sample(&columns)).unwrap();
    let AnyFit::Joint(plane) = fit.conditional(&[(1, 1.0)], exec).unwrap() else { panic!() };
    plane.mean(exec).unwrap().into_iter().for_each(|mean| assert_near(mean, 0.5, 0.1));
    let ratio = plane.pdf(&[0.5, 0.5]).unwrap() / plane.pdf(&[-0.5, 1.0]).unwrap();
    let expected = fit.pdf(&[0.5, 1.0, 0.5]).unwrap() / fit.pdf(&[-0.5, 1.0, 1.0]).unwrap();
    assert_close(ratio, expected, 5e-3);
    assert_eq!(plane.contour(0.9, exec).unwrap().lines.len(), 1);
    let band = line(&fit, &[(0, 0.0), (1, 0.0)]).band(0.95, &[0.0], exec).unwrap();
    let truth = oracle::kernel(Kernel::Gaussian, 0.0) * 1.5_f64.sqrt();
    assert!(band.lower[0] < truth && truth < band.upper[0] && band.upper[0] < 1.5 * truth);
}

#[test]
fn bad_conditionals() {
    use ErrorKind::{BadArgument, OutOfSupport};
    let (columns, exec) = (correlated(2, 500, 1834), &Exec::default());
    for options in [Kde::new(), Kde::new().bandwidth(Method::Auto)] {
        let fit = options.fit_joint(joint::sample(&columns)).unwrap();
        for far in [5.0, 1e300] {
            assert_refused(fit.conditional(&[(0, far)], exec), OutOfSupport, "next to no data");
        }
        assert_refused(fit.conditional(&[(0, f64::NAN)], exec), BadArgument, "finite");
        assert_refused(fit.conditional(&[(2, 0.0)], exec), BadArgument, "no such axis");
        assert_refused(fit.conditional(&[(0, 0.0), (1, 0.0)], exec), BadArgument, "not for all");
        assert_refused(fit.conditional(&[], exec), BadArgument, "at least one");
    }
}
