//! How well the selectors choose: integrated squared error at the chosen bandwidth, over that at
//! each sample's best one. Each figure is a ratio of means over seeded samples.

#[path = "../tests/support/mod.rs"]
mod support;

use kernfold::{Kde, Method};
use rand::seq::IndexedRandom;
use support::data::{self, Rng};
use support::mixture::{Mixture, SquaredError};

const METHODS: [Method; 3] = [Method::Auto, Method::Lscv, Method::Silverman];

type Ratios = [f64; METHODS.len()];

fn study(label: &str, truth: &Mixture, n: usize, draw: impl Fn(&mut Rng) -> Vec<f64>) -> Ratios {
    let rng =
        &mut data::rng(u64::from(crc32fast::hash(format!("{label}{}{n}", truth.name).as_bytes())));
    let (mut errors, mut least) = (Ratios::default(), 0.0);
    for _ in 0..if n <= 1000 { 200 } else { 30 } {
        let sample = draw(rng);
        let error = SquaredError::new(&sample, truth);
        least += error.least();
        for (sum, method) in errors.iter_mut().zip(METHODS) {
            *sum += error.at(Kde::new().bandwidth(method).select(&sample).unwrap().bandwidth);
        }
    }
    let ratios = errors.map(|error| error / least);
    println!("{label:16} {:24} {n:7} {ratios:7.2?}", truth.name);
    ratios
}

fn conclude(label: &str, rows: &[Ratios]) {
    let column = |k: usize| rows.iter().map(move |row| row[k]);
    let mean: Ratios =
        std::array::from_fn(|k| (column(k).map(f64::ln).sum::<f64>() / rows.len() as f64).exp());
    let worst: Ratios = std::array::from_fn(|k| column(k).fold(0.0, f64::max));
    println!("== {label}, {} cases: geometric mean {mean:.3?}, worst {worst:.2?}\n", rows.len());
}

fn main() {
    println!("{METHODS:?}");
    let mut rows = Vec::new();
    for truth in &Mixture::all() {
        rows.extend(
            [100, 1_000, 10_000].map(|n| study("independent", truth, n, |rng| truth.draw(n, rng))),
        );
    }
    conclude("independent", &rows);

    let truths = &["gaussian", "bimodal", "claw"].map(Mixture::named);
    rows.clear();
    for (truth, steps) in truths.iter().zip([[0.1, 0.5], [0.1, 0.25], [0.01, 0.05]]) {
        for (step, n) in steps.into_iter().flat_map(|step| [(step, 1_000), (step, 100_000)]) {
            let draw =
                |rng: &mut Rng| data::map(&truth.draw(n, rng), |x| (x / step).round() * step);
            rows.push(study(&format!("rounded to {step}"), truth, n, draw));
        }
    }
    conclude("rounded", &rows);

    rows.clear();
    for truth in truths {
        for (distinct, n) in [(1_000, 1_000), (1_000, 10_000), (10_000, 10_000)] {
            rows.push(study(&format!("from {distinct}"), truth, n, |rng| {
                let pool = truth.draw(distinct, rng);
                (0..n).map(|_| *pool.choose(rng).unwrap()).collect()
            }));
        }
    }
    conclude("resampled", &rows);

    rows.clear();
    for truth in truths {
        for step in [0.5, 2.4, 10.0] {
            let draw = |rng: &mut Rng| data::metropolis(10_000, 0.0, step, |x| truth.pdf(x), rng);
            rows.push(study(&format!("proposal sd {step}"), truth, 10_000, draw));
        }
    }
    conclude("Metropolis", &rows);
}
