//! The multiscale estimate of a column whose density rises without limit at an end.

use kernfold::{Accumulator, Exec, JointFit, Kde, Support};

use super::multiscale::{between, fit, fit_on, modes};
use super::multiscale_data::normals;
use crate::support::assert_close;
use crate::support::data;
use crate::support::joint::{Columns, sample};
use crate::support::surfaces::normal_pdf;

/// A function of a uniform variable, beside a normal one.
fn of_uniform(n: usize, seed: u64, function: impl Fn(f64) -> f64) -> Columns {
    let mut columns = normals(n, seed);
    columns[0] = data::map(&columns[0], |z| function(data::normal_cdf(z)));
    columns
}

/// A tenth of these values are under 1e-11, and all of them differ.
#[test]
fn the_values_beside_a_pole_are_not_a_point_mass() {
    let mut columns = normals(5_000, 41);
    columns[0] = data::map(&columns[0], |z| data::normal_cdf(z).powi(11));
    let fit = fit(&columns);
    for x in [-0.002, -0.01, -0.05] {
        assert!(fit.pdf(&[x, 0.0]).unwrap() < 0.01, "at {x}");
    }
}

/// The first column is U⁴, or runs between two such poles, and the second is normal.
#[test]
fn a_pole_in_one_column_leaves_the_other_smooth() {
    let one = |u: f64| (u.powi(4), 0.25 / u.powi(3));
    let two = |u: f64| match u < 0.5 {
        true => (8.0 * u.powi(4), 1.0 / 32.0 / u.powi(3)),
        false => (1.0 - 8.0 * (1.0 - u).powi(4), 1.0 / 32.0 / (1.0 - u).powi(3)),
    };
    for (seed, shape) in [(42, &one as &dyn Fn(f64) -> (f64, f64)), (43, &two)] {
        let mut columns = normals(30_000, seed);
        columns[0] = data::map(&columns[0], |z| shape(data::normal_cdf(z)).0);
        let fit = fit(&columns);
        let opened = JointFit::from_bytes(&fit.to_bytes()).unwrap();
        for (x, density) in [0.05, 0.2, 0.4, 0.6, 0.9].map(shape) {
            for y in (-20..=20).map(|k| f64::from(k) / 20.0) {
                assert_close(opened.pdf(&[x, y]).unwrap(), density * normal_pdf(y, 0.0, 1.0), 0.15);
            }
        }
        assert!(fit.pdf(&[-0.001, 0.0]).unwrap() < 1e-3 && modes(&fit) < 6, "{}", modes(&fit));
    }
}

/// The least values of U⁴ are set to 0, sink until they underflow, or are rounded. Each time the others keep their density.
#[test]
fn values_that_are_lost_at_a_pole_leave_the_rest_as_it_is() {
    let losses: [&dyn Fn(f64) -> f64; 3] =
        [&|x| if x < 0.0016 { 0.0 } else { x }, &|x| x * (-1e-4 / x).exp(), &|x| {
            (x * 1e4).round() / 1e4
        }];
    for (seed, lose) in (46..).zip(losses) {
        let fit = fit(&of_uniform(30_000, seed, |u| lose(u.powi(4))));
        for u in [0.45, 0.6, 0.9_f64] {
            let truth = 0.25 / u.powi(3) * normal_pdf(0.5, 0.0, 1.0);
            assert_close(fit.pdf(&[u.powi(4), 0.5]).unwrap(), truth, 0.15);
        }
        assert!(fit.pdf(&[-0.005, 0.0]).unwrap() < 1e-2, "{seed}");
        assert!(modes(&fit) < 10, "{seed}: {}", modes(&fit));
    }
}

/// Uᵏ has the mean 1/(k + 1), and the mean square 1/(2k + 1).
#[test]
fn a_pole_of_many_decades_leaves_the_variance_right() {
    for (seed, power) in [(50, 20), (51, 100)] {
        let (columns, k) = (of_uniform(30_000, seed, |u| u.powi(power)), f64::from(power));
        for support in [Support::default(), between(0.0, f64::INFINITY)] {
            let fit = fit_on(&[support, Support::default()], &columns);
            let variance = 1.0 / (2.0 * k + 1.0) - (k + 1.0).powi(-2);
            assert_close(fit.covariance(&Exec::default()).unwrap()[0].sqrt(), variance.sqrt(), 0.2);
        }
    }
}

/// The square of a normal has a pole, and its fourth power a strong one. Both thin out gradually.
fn powers(n: usize, seed: u64, power: i32) -> Columns {
    let mut columns = normals(n, seed);
    columns[0] = data::map(&columns[0], |z| z.powi(power));
    columns
}

fn mean_over_the_samples(columns: &Columns) -> f64 {
    let of_sample = columns[0].iter().sum::<f64>() / columns[0].len() as f64;
    fit(columns).mean(&Exec::default()).unwrap()[0] / of_sample
}

/// One such sample's mean has a standard error of 23%, so the bias is judged from eight.
#[test]
fn the_tail_opposite_a_pole_has_no_bump_and_its_own_weight() {
    let samples = Vec::from_iter((64..72).map(|seed| powers(200, seed, 4)));
    assert_close(samples.iter().map(mean_over_the_samples).sum::<f64>() / 8.0, 1.0, 0.1);
    for columns in &samples {
        let fit = fit(columns);
        assert_eq!(modes(&fit), 1);
        let opened = JointFit::from_bytes(&fit.to_bytes()).unwrap();
        assert_eq!(opened.pdf(&[2.0, 0.0]).unwrap(), fit.pdf(&[2.0, 0.0]).unwrap());
    }
}

#[test]
fn the_zeros_beside_a_few_claims_add_nothing_to_their_mean() {
    let mut columns = powers(50_000, 72, 2);
    columns[0].iter_mut().zip(0..).filter(|(_, row)| row % 50 > 0).for_each(|(x, _)| *x = 0.0);
    assert_close(mean_over_the_samples(&columns), 1.0, 0.15);
    assert!(fit(&columns).pdf(&[-0.002, 0.0]).unwrap() < 0.1);
}

#[test]
fn the_moments_between_two_bounded_poles_are_those_of_draws() {
    let two = |u: f64| {
        if u < 0.5 { 0.5 * (2.0 * u).powi(20) } else { 1.0 - 0.5 * (2.0 - 2.0 * u).powi(20) }
    };
    for seed in 52..62 {
        let columns = of_uniform(40, seed, two);
        let fit = fit_on(&[between(0.0, 1.0), Support::default()], &columns);
        let (mut draws, mean) = (vec![0.0; 40_000], fit.mean(&Exec::default()).unwrap()[0]);
        fit.draw(1, &mut draws, &Exec::default()).unwrap();
        let squares = draws[..20_000].iter().map(|x| (x - mean).powi(2));
        assert_close(
            fit.covariance(&Exec::default()).unwrap()[0],
            squares.sum::<f64>() / 20_000.0,
            0.1,
        );
    }
}

#[test]
fn an_accumulator_keeps_a_pole_at_its_end() {
    let streamed = |seed, function: &dyn Fn(f64) -> f64| {
        let mut stream = Accumulator::with_memory(2, 16 << 20).unwrap();
        stream.push(sample(&of_uniform(200_000, seed, function))).unwrap();
        let fit = Kde::new().fit_joint(&stream).unwrap();
        assert!(fit.pdf(&[-0.005, 0.0]).unwrap() < 1e-2, "{seed}");
        (fit.pdf(&[0.125, 0.0]).unwrap() / normal_pdf(0.0, 0.0, 1.0), modes(&fit))
    };
    let (density, modes) = streamed(63, &|u| u.powi(3));
    assert_close(density, 1.0 / 0.75, 0.1);
    assert!(modes < 30, "{modes}");

    // Over half of these are in the first box.
    assert_close(streamed(73, &|u| u.powi(15)).0, 0.125_f64.powf(1.0 / 15.0 - 1.0) / 15.0, 0.15);
    // A tenth of these are, and the rest are uniform.
    assert_close(streamed(74, &|u| ((u - 0.1) / 0.9).max(1e-7 * u)).0, 0.9, 0.1);
}
