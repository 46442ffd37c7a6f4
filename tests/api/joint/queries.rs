//! Levels, contours, modes, draws, marginals and the stored form.

use std::f64::consts::TAU;

use kernfold::{AnyFit, BandwidthMatrix, Boundary, Exec, JointFit, Kde, Kernel, Support};

use super::{at, draw, faithful, fit_at, integrate, view, window};
use crate::support::assert_close;
use crate::support::data::{self, Shape};
use crate::support::joint::{JointSum, covariance, invert, sample};

fn one_gaussian(matrix: &[f64]) -> JointFit {
    let centre = vec![vec![3.0]; matrix.len().isqrt()];
    Kde::new().bandwidth(BandwidthMatrix::full(matrix).unwrap()).fit_joint(sample(&centre)).unwrap()
}

#[test]
fn the_contours_of_one_gaussian_are_its_ellipses() {
    let matrix = covariance(&[0.01, 500.0], 0.999);
    let (fit, (inverse, determinant)) = (one_gaussian(&matrix), invert(&matrix));
    for probability in [0.1, 0.5, 0.9, 0.99] {
        let contour = fit.contour(probability, &Exec::default()).unwrap();
        assert_close(contour.level, (1.0 - probability) / TAU / determinant.sqrt(), 0.01);
        let [line] = contour.lines.as_slice() else { panic!("{} lines", contour.lines.len()) };
        assert!(line.len() > 40 && line.first() == line.last());
        for [x, y] in line.iter().map(|at| at.map(|x| x - 3.0)) {
            let square = inverse[0] * x * x + 2.0 * inverse[1] * x * y + inverse[3] * y * y;
            assert!((1.0 - (-square / 2.0).exp() - probability).abs() < 0.002, "{probability}");
        }
    }
}

#[test]
fn levels_hold_their_probability() {
    let (flat, solid) = (draw(&[Shape::Normal; 2], 20_000, 1), draw(&[Shape::Normal; 3], 2000, 2));
    let fits = [
        fit_at(&faithful(), &[0.2, 3.0]),
        at(&[0.2, 3.0])
            .kernel(Kernel::Epanechnikov)
            .adaptive(0.5)
            .fit_joint(sample(&faithful()))
            .unwrap(),
        at(&[0.2, 0.2]).kernel(Kernel::Biweight).fit_joint(sample(&flat)).unwrap(),
        fit_at(&solid, &[0.4; 3]),
    ];
    for fit in fits {
        let nodes = Some(if fit.dimensions() == 2 { 400 } else { 70 });
        let grid = view(
            &fit,
            &vec![kernfold::Window { nodes, cut: 7.0, ..Default::default() }; fit.dimensions()],
        );
        for probability in [0.25, 0.68, 0.95] {
            let level = fit.level(probability, &Exec::default()).unwrap();
            let held = integrate(&grid, |_, density| if density >= level { density } else { 0.0 });
            assert!((held - probability).abs() < 0.004, "{held} for {probability}");
        }
    }
}

#[test]
fn far_clusters_and_outliers_each_get_their_own_line() {
    let centres = [[0.0, 0.0], [1e6, 0.0], [1e6, -1e9], [40.0, 40.0]];
    let columns: Vec<_> = (0..2).map(|axis| centres.iter().map(|at| at[axis]).collect()).collect();
    let (fit, exec) = (fit_at(&columns, &[1.0, 2.0]), Exec::default());
    let contour = fit.contour(0.5, &exec).unwrap();
    assert_eq!((contour.lines.len(), fit.modes(&exec).unwrap().len()), (4, 4));
    assert_close(contour.level, 0.5 / TAU / 2.0 / 4.0, 0.005);
    for at in contour.lines.concat() {
        assert_close(fit.pdf(&at).unwrap(), contour.level, 0.005);
    }
}

#[test]
fn modes_are_the_maxima_of_the_direct_sum() {
    let (columns, matrix) = (faithful(), covariance(&[0.3, 5.0], 0.4));
    let fit =
        Kde::new().bandwidth(BandwidthMatrix::full(&matrix).unwrap()).fit_joint(sample(&columns));
    let modes = fit.unwrap().modes(&Exec::default()).unwrap();
    let exact = JointSum::new(&columns, None, Kernel::Gaussian, &matrix);
    assert!(modes.len() == 2 && modes[0].x[0] > 4.0 && modes[1].x[0] < 2.5);
    for mode in modes {
        assert_close(mode.density, exact.pdf(&mode.x), 1e-3);
        for (dx, dy) in [(0.01, 0.0), (-0.01, 0.0), (0.0, 0.2), (0.0, -0.2)] {
            assert!(exact.pdf(&[mode.x[0] + dx, mode.x[1] + dy]) < exact.pdf(&mode.x));
        }
    }
}

#[test]
fn a_flat_top_and_the_seam_of_a_period_make_one_mode_each() {
    let steps = data::midpoints(30);
    let lattice = vec![steps.repeat(30), steps.iter().flat_map(|&y| [y; 30]).collect()];
    assert_eq!(fit_at(&lattice, &[0.04; 2]).modes(&Exec::default()).unwrap().len(), 1);

    let ring = Support { lower: 0.0, upper: 1.0, boundary: Boundary::Periodic };
    let columns = vec![vec![0.05, 0.95], vec![0.0, 0.0]];
    let fit =
        at(&[0.1; 2]).supports(&[ring, Support::default()]).fit_joint(sample(&columns)).unwrap();
    assert_eq!(fit.modes(&Exec::default()).unwrap().len(), 1);
}

#[test]
fn moments_and_draws_are_those_of_the_mixture() {
    let (matrix, exec) = (covariance(&[1.0, 2.0, 0.5], 0.6), Exec::default());
    let columns = vec![vec![-1.0, 1.0], vec![5.0, 5.0], vec![0.0, 4.0]];
    let options = Kde::new().bandwidth(BandwidthMatrix::full(&matrix).unwrap());
    let fit = options.fit_joint(sample(&columns)).unwrap();
    let (mean, half) = ([0.0, 5.0, 2.0], [1.0, 0.0, 2.0]);
    let mut draws = vec![0.0; 3 * 50_000];
    fit.draw(11, &mut draws, &exec).unwrap();
    let draws: Vec<&[f64]> = draws.chunks(50_000).collect();
    assert_eq!(fit.mean(&exec).unwrap(), mean);
    for (at, found) in fit.covariance(&exec).unwrap().into_iter().enumerate() {
        let (i, j) = (at % 3, at / 3);
        assert_close(found, matrix[at] + half[i] * half[j], 1e-12);
        let products = draws[i].iter().zip(draws[j]).map(|(a, b)| (a - mean[i]) * (b - mean[j]));
        assert!((products.sum::<f64>() / 50_000.0 - found).abs() < 0.07, "{i}, {j}");
    }
}

#[test]
fn marginals_are_integrals() {
    let (columns, exec) =
        (draw(&[Shape::Normal, Shape::Rounded, Shape::Uniform], 300, 3), Exec::default());
    let matrix = BandwidthMatrix::full(&covariance(&[0.3, 0.5, 0.1], 0.5)).unwrap();
    let fit = Kde::new().bandwidth(matrix).tol(1e-4).fit_joint(sample(&columns)).unwrap();
    let AnyFit::Joint(pair) = fit.marginal(&[2, 0], &exec).unwrap() else { panic!() };
    let line = view(&fit, &[window(0.4, 0.4, 1), window(-7.0, 7.0, 141), window(0.7, 0.7, 1)]);
    assert_close(pair.pdf(&[0.7, 0.4]).unwrap(), 0.1 * line.values.iter().sum::<f64>(), 1e-3);

    let AnyFit::Line(one) = pair.marginal(&[1], &exec).unwrap() else { panic!() };
    let line = view(&pair, &[window(-1.0, 2.0, 151), window(0.4, 0.4, 1)]);
    assert_close(one.pdf(0.4), 0.02 * line.values.iter().sum::<f64>(), 1e-3);
    assert_eq!((one.bandwidth(), one.size()), (0.3, 300.0));
    assert_eq!(kernfold::Fit::from_bytes(&one.to_bytes()).unwrap().pdf(0.4), one.pdf(0.4));
}

#[test]
fn chains_reach_the_effective_size_and_the_bands_of_a_marginal() {
    let mut rng = data::rng(8);
    let columns = vec![
        data::autoregressive(20_000, 0.0, &mut rng),
        data::autoregressive(20_000, 0.9, &mut rng),
    ];
    let (options, exec) = (at(&[0.3; 2]), Exec::default());
    let [plain, chain] =
        [sample(&columns), sample(&columns).one_chain()].map(|s| options.fit_joint(s).unwrap());
    assert_close(chain.effective_size(), 20_000.0 * 0.1 / 1.9, 0.3);
    let width = |fit: &JointFit| {
        let stored = JointFit::from_bytes(&fit.to_bytes()).unwrap();
        let AnyFit::Line(one) = stored.marginal(&[1], &exec).unwrap() else { panic!() };
        let band = one.band(0.95, &[1.0], &exec).unwrap();
        band.upper[0] - band.lower[0]
    };
    assert!(width(&chain) > 2.0 * width(&plain));
}

#[test]
fn a_stored_fit_opens_to_the_same_bits() {
    let columns = draw(&[Shape::Uniform, Shape::Cauchy, Shape::Normal], 500, 4);
    let bounded = Support { lower: 0.0, upper: 1.0, boundary: Boundary::Linear };
    let matrix = BandwidthMatrix::full(&covariance(&[0.1, 0.4, 0.5], -0.3)).unwrap();
    let options =
        Kde::new().bandwidth(matrix).supports(&[bounded, Support::default(), Support::default()]);
    for fit in [
        options.adaptive(0.5).fit_joint(sample(&columns)).unwrap(),
        fit_at(&faithful(), &[0.25, 4.0]),
    ] {
        let AnyFit::Joint(opened) = AnyFit::from_bytes(&fit.to_bytes()).unwrap() else { panic!() };
        let windows =
            vec![kernfold::Window { nodes: Some(9), ..Default::default() }; fit.dimensions()];
        assert_eq!(
            (view(&opened, &windows), opened.to_bytes()),
            (view(&fit, &windows), fit.to_bytes())
        );
    }
}

#[test]
fn version_1_still_opens() {
    let fit =
        JointFit::from_bytes(&std::fs::read("tests/data/faithful-v1.kernfold").unwrap()).unwrap();
    assert_close(fit.pdf(&[2.0, 55.0]).unwrap(), 0.022_357_19, 1e-3);
}
