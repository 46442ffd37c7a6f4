//! Joint cross-validation against its definition.

use kernfold::{BandwidthMatrix, Boundary, Kde, Kernel, Method, NoteKind, Sample, Shape, Support};

use crate::support::data::{self, map};
use crate::support::joint::{Columns, JointSum, covariance, row, sample};
use crate::support::joint_mixture::JointMixture;
use crate::support::{assert_close, oracle};

/// A sample, and how many rows in sequence are left out together.
struct Direct<'a> {
    columns: &'a [Vec<f64>],
    weights: Vec<f64>,
    kernel: Kernel,
    block: usize,
}

impl<'a> Direct<'a> {
    fn new(columns: &'a [Vec<f64>]) -> Self {
        let n = columns[0].len();
        Self { columns, weights: vec![1.0 / n as f64; n], kernel: Kernel::Gaussian, block: 1 }
    }

    fn score(&self, method: Method, matrix: &[f64]) -> f64 {
        let sum = JointSum::new(self.columns, Some(&self.weights), self.kernel, matrix);
        let (mut mean, mut pairs, mut likelihood) = (0.0, 0.0, 0.0);
        for (i, weight) in self.weights.iter().enumerate() {
            let others = || (0..self.weights.len()).filter(|j| j / self.block != i / self.block);
            let x = row(self.columns, i);
            let logs: Vec<f64> = others().map(|j| sum.log_term(j, &x)).collect();
            let top = logs.iter().copied().fold(f64::MIN, f64::max);
            let log = top + logs.iter().map(|log| (log - top).exp()).sum::<f64>().ln();
            let mass: f64 = others().map(|j| self.weights[j]).sum();
            (mean, pairs) = (mean + weight * log.exp(), pairs + weight * mass);
            likelihood += weight * (log - mass.ln());
        }
        match method {
            Method::Lcv => -likelihood,
            Method::M1 => self.squared(matrix) - 2.0 * mean,
            _ => self.squared(matrix) - 2.0 * mean / pairs,
        }
    }

    fn squared(&self, matrix: &[f64]) -> f64 {
        let (d, rows) = (self.columns.len(), || self.weights.iter().enumerate());
        if self.kernel == Kernel::Gaussian {
            let twice = map(matrix, |entry| 2.0 * entry);
            let sum = JointSum::new(self.columns, Some(&self.weights), self.kernel, &twice);
            return rows().map(|(i, weight)| weight * sum.pdf(&row(self.columns, i))).sum();
        }
        // The Epanechnikov kernel's convolution with itself.
        let overlap = |u: f64| {
            let half = (5_f64.sqrt() - u.abs() / 2.0).max(0.0);
            let at = |v: f64| {
                oracle::kernel(self.kernel, v - u / 2.0) * oracle::kernel(self.kernel, v + u / 2.0)
            };
            // Boole's rule is exact for a quartic, and this one is 0 at both ends.
            half * (64.0 * at(half / 2.0) + 12.0 * at(0.0)) / 45.0
        };
        let pair = |i: usize, j: usize| {
            let along = |(axis, column): (usize, &Vec<f64>)| {
                let h = matrix[axis * d + axis].sqrt();
                overlap((column[i] - column[j]) / h) / h
            };
            self.columns.iter().enumerate().map(along).product::<f64>()
        };
        rows().map(|(i, a)| rows().map(|(j, b)| a * b * pair(i, j)).sum::<f64>()).sum()
    }

    #[track_caller]
    fn assert_minimum(&self, method: Method, bandwidth: BandwidthMatrix) {
        assert_minimum(bandwidth, |matrix| self.score(method, matrix));
    }
}

/// A minimum is within 0.5% if a change of 1% either way, in each width and shear, is uphill.
#[track_caller]
fn assert_minimum(bandwidth: BandwidthMatrix, score: impl Fn(&[f64]) -> f64) {
    let (d, matrix, widths) = (bandwidth.dimensions(), bandwidth.entries(), bandwidth.widths());
    let here = score(&matrix);
    let entries = (0..d).flat_map(|i| (0..=i).map(move |j| (i, j)));
    for (i, j) in entries.filter(|(i, j)| i == j || !bandwidth.is_diagonal()) {
        for change in [-0.01, 0.01] {
            // Adds a share of coordinate j to coordinate i.
            let (mut moved, share) = (matrix.clone(), change * widths[i] / widths[j]);
            (0..d).for_each(|k| moved[i * d + k] += share * moved[j * d + k]);
            (0..d).for_each(|k| moved[k * d + i] += share * moved[k * d + j]);
            let there = score(&moved);
            assert!(there > here, "{bandwidth}: ({i}, {j}) by {change}");
        }
    }
}

fn draw(name: &str, n: usize) -> Columns {
    JointMixture::named(name).draw(n, &mut data::rng(n as u64))
}

fn select(options: Kde, sample: Sample) -> BandwidthMatrix {
    options.select_joint(sample).unwrap().bandwidth
}

#[test]
fn scores_match_direct_sums() {
    for (name, kernel, correlation) in [
        ("kurtotic", Kernel::Gaussian, 0.4),
        ("bimodal_3d", Kernel::Gaussian, -0.2),
        ("skewed", Kernel::Epanechnikov, 0.0),
    ] {
        let mut columns = draw(name, 320);
        columns[0][7] += if kernel == Kernel::Gaussian { 40.0 } else { 0.0 };
        let weights = map(&data::midpoints(320), |p| 2.0 * p / 320.0);
        let matrix = covariance(&[0.6, 0.8, 0.5][..columns.len()], correlation);
        let at = [BandwidthMatrix::full(&matrix).unwrap()];
        let weighted = sample(&columns).weights(&weights);
        for (sample, block) in [(weighted.clone(), 1), (weighted.one_chain(), 10)] {
            let direct = Direct { columns: &columns, weights: weights.clone(), kernel, block };
            for method in [Method::Lscv, Method::M1, Method::Lcv] {
                let options = Kde::new().kernel(kernel).bandwidth(method);
                for (options, error) in [(options, 1e-4), (options.tol(0.0), 1e-9)] {
                    let score = options.cv_score_joint(sample.clone(), &at).unwrap()[0];
                    assert_close(score, direct.score(method, &matrix), error);
                }
            }
        }
    }
}

#[test]
fn selectors_land_on_the_minimum_of_the_direct_score() {
    let mut far = draw("bimodal", 300);
    far[0][..150].iter_mut().for_each(|x| *x += 1e3);
    let faithful = vec![data::eruptions(), data::waiting()];
    for columns in [faithful, draw("trimodal", 700), draw("skewed_3d", 400), far] {
        for (method, shape) in
            [(Method::Lscv, Shape::Full), (Method::M1, Shape::Diagonal), (Method::Lcv, Shape::Full)]
        {
            let chosen = select(Kde::new().bandwidth(method).shape(shape), sample(&columns));
            Direct::new(&columns).assert_minimum(method, chosen);
        }
    }
}

#[test]
fn heavy_tails_and_chains_do_not_move_the_minimum() {
    let rng = &mut data::rng(6);
    let heavy = [(); 2].map(|()| data::Shape::Cauchy.draw(500, rng));
    let chain = [(); 2].map(|()| data::autoregressive(640, 0.8, rng));
    for method in [Method::Lscv, Method::Lcv] {
        let options = Kde::new().bandwidth(method);
        Direct::new(&heavy).assert_minimum(method, select(options, sample(&heavy)));
        let chosen = select(options, sample(&chain).one_chain());
        Direct { block: 20, ..Direct::new(&chain) }.assert_minimum(method, chosen);
    }
}

/// The searches gather points and pairs in cells and read rough grids; `cv_score_joint` does not.
#[test]
fn larger_samples_land_on_the_minimum_too() {
    let rng = &mut data::rng(8);
    let heavy = [(); 2].map(|()| data::Shape::Cauchy.draw(8_000, rng));
    let heavy_3d = [(); 3].map(|()| data::Shape::Cauchy.draw(3_000, rng));
    let cases = [
        (&heavy[..], Method::Lscv),
        (&heavy[..], Method::Lcv),
        (&heavy_3d[..], Method::Lscv),
        (&heavy_3d[..], Method::Lcv),
        (&draw("correlated_3d", 100), Method::Lscv),
        (&draw("strongly_skewed", 5_000), Method::Lcv),
        (&draw("skewed_3d", 2_500), Method::Lcv),
    ];
    for (columns, method) in cases {
        let options = Kde::new().bandwidth(method);
        assert_minimum(select(options, sample(columns)), |matrix| {
            let at = [BandwidthMatrix::full(matrix).unwrap()];
            options.cv_score_joint(sample(columns), &at).unwrap()[0]
        });
    }
}

/// A kernel with corners has a ragged score, so the score is matched and not the matrix.
#[test]
fn a_compact_kernel_reaches_the_lowest_score_nearby() {
    let (columns, kernel) = (draw("bimodal", 200), Kernel::Epanechnikov);
    let direct = Direct { kernel, ..Direct::new(&columns) };
    for method in [Method::Lscv, Method::Lcv] {
        let widths = select(Kde::new().kernel(kernel).bandwidth(method), sample(&columns)).widths();
        let at = |a: f64, b: f64| {
            direct.score(method, &covariance(&[a * widths[0], b * widths[1]], 0.0))
        };
        let factors = [0.8, 0.95, 1.0, 1.05, 1.25];
        let scores = factors.into_iter().flat_map(|a| factors.map(|b| at(a, b)));
        assert_close(at(1.0, 1.0), scores.fold(f64::MAX, f64::min), 0.005);
    }
}

/// Enough rows under one kernel for a sweep, and one that the narrower kernel leaves alone.
#[test]
fn a_compact_likelihood_of_many_rows_matches_direct_sums() {
    let (mut columns, kernel) = ([(); 2].map(|()| data::midpoints(600)), Kernel::Epanechnikov);
    columns[1] = data::Shape::Uniform.draw(600, &mut data::rng(2));
    columns[0][0] = 1.8;
    let direct = Direct { kernel, ..Direct::new(&columns) };
    let options = Kde::new().kernel(kernel).bandwidth(Method::Lcv);
    let score = |h: f64| {
        let at = [BandwidthMatrix::diagonal(&[h; 2]).unwrap()];
        options.cv_score_joint(sample(&columns), &at).unwrap()[0]
    };
    assert_close(score(0.5), direct.score(Method::Lcv, &covariance(&[0.5; 2], 0.0)), 1e-9);
    assert_eq!(score(0.35), f64::INFINITY);
}

/// The definition, with a fit for each observation that is left out.
#[test]
fn scores_with_bounds_are_those_of_the_bounded_estimate() {
    const N: usize = 80;
    let rng = &mut data::rng(7);
    let columns = [data::Bounded::Beta.draw(N, rng), data::Shape::Uniform.draw(N, rng)];
    let at = BandwidthMatrix::diagonal(&[0.15, 0.2]).unwrap();
    for boundary in Boundary::ALL {
        let options = Kde::new().supports(&[Support { lower: 0.0, upper: 1.0, boundary }; 2]);
        let fit = |sample: Sample| options.bandwidth(at).fit_joint(sample).unwrap();
        let left_out = |i: usize| {
            let weights: Vec<f64> = (0..N).map(|j| f64::from(i != j)).collect();
            fit(sample(&columns).weights(&weights)).pdf(&row(&columns, i)).unwrap()
        };
        let rests: Vec<f64> = (0..N).map(left_out).collect();
        let (whole, nodes) = (fit(sample(&columns)), data::midpoints(100));
        let places = nodes.iter().flat_map(|&x| nodes.iter().map(move |&y| [x, y]));
        let squared = places.map(|at| whole.pdf(&at).unwrap().powi(2)).sum::<f64>() / 1e4;
        let score =
            |method| options.bandwidth(method).cv_score_joint(sample(&columns), &[at]).unwrap()[0];
        // With the linear kernel, the score scales every estimate by the whole one's area.
        let error = if boundary == Boundary::Linear { 5e-3 } else { 1e-3 };
        assert_close(
            score(Method::Lscv),
            squared - 2.0 * rests.iter().sum::<f64>() / N as f64,
            error,
        );
        let likelihood = rests.iter().map(|rest| rest.ln()).sum::<f64>() / N as f64;
        assert_close(score(Method::Lcv).exp(), (-likelihood).exp(), error);
    }
}

/// The search reads rougher grids than `cv_score_joint` does.
#[test]
fn a_search_with_bounds_lands_on_the_minimum() {
    let columns = [1, 2].map(|seed| map(&data::normals(2_000, seed), f64::abs));
    let supports = [Support { lower: 0.0, ..Support::default() }; 2];
    let options = Kde::new().bandwidth(Method::Lscv).shape(Shape::Diagonal).supports(&supports);
    assert_minimum(select(options, sample(&columns)), |matrix| {
        let at = [BandwidthMatrix::full(matrix).unwrap()];
        options.tol(0.0).cv_score_joint(sample(&columns), &at).unwrap()[0]
    });
}

#[test]
fn repeats_and_isolated_points_are_noted() {
    let mut columns = draw("correlated", 200);
    let has = |method, columns: &[Vec<f64>], kind| {
        let notes = Kde::new().bandwidth(method).select_joint(sample(columns)).unwrap().notes;
        notes.iter().any(|note| note.kind == kind)
    };
    let repeated: Columns = columns.iter().map(|column| column.repeat(3)).collect();
    assert!(has(Method::Lscv, &repeated, NoteKind::NoMinimum));
    assert!(!has(Method::Lcv, &columns, NoteKind::Isolated));
    columns[0][0] = 500.0;
    assert!(has(Method::Lcv, &columns, NoteKind::Isolated));
}
