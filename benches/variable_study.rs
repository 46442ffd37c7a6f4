//! What a variable bandwidth gains and costs. Errors are integrated squared errors over that of
//! each sample's best fixed bandwidth, as ratios of means. Times are the best of many turns.

#[path = "../tests/support/mod.rs"]
mod support;

use std::hint::black_box;
use std::time::Instant;

use kernfold::{Exec, Fit, Kde, Method, Window};
use support::data::{self, Shape};
use support::mixture::{Mixture, SquaredError};

const SAMPLES: usize = 200;

fn estimators() -> [Kde<'static>; 3] {
    [Kde::new(), Kde::new().adaptive(0.5), Kde::new().bandwidth(Method::Local)]
}

/// By the midpoint rule, on nodes several times closer than the narrowest bandwidth.
fn squared_error(fit: &Fit, truth: &[(f64, f64)]) -> f64 {
    let step = truth[1].0 - truth[0].0;
    truth.iter().map(|&(x, density)| step * (fit.pdf(x) - density).powi(2)).sum()
}

fn errors(truth: &Mixture, n: usize) -> [f64; 3] {
    let rng = &mut data::rng(u64::from(crc32fast::hash(truth.name.as_bytes())));
    let nodes = data::midpoints(2_000).into_iter().map(|p| 10.0 * p - 5.0);
    let curve: Vec<(f64, f64)> = nodes.map(|x| (x, truth.pdf(x))).collect();
    let (mut errors, mut least) = ([0.0; 3], 0.0);
    for _ in 0..SAMPLES {
        let sample = truth.draw(n, rng);
        least += SquaredError::new(&sample, truth).least();
        for (sum, options) in errors.iter_mut().zip(estimators()) {
            *sum += squared_error(&options.fit(&sample).unwrap(), &curve);
        }
    }
    errors.map(|error| error / least)
}

fn milliseconds(job: impl Fn(&Kde)) -> [f64; 3] {
    let mut best = [f64::MAX; 3];
    for _ in 0..30 {
        for (best, options) in best.iter_mut().zip(estimators()) {
            let start = Instant::now();
            job(&options);
            *best = best.min(1e3 * start.elapsed().as_secs_f64());
        }
    }
    best
}

fn main() {
    println!("error at n = 1,000: fixed, adaptive, local");
    for truth in &Mixture::all()[..10] {
        println!("  {:20} {:5.2?}", truth.name, errors(truth, 1_000));
    }
    println!("milliseconds: fixed, adaptive, local");
    for (shape, n) in [(Shape::Normal, 100), (Shape::Normal, 1_000_000), (Shape::Cauchy, 1_000_000)]
    {
        let values = shape.draw(n, &mut data::rng(1));
        let fit = |options: &Kde| black_box(options.fit(&values)).unwrap();
        let view = |fit: Fit| black_box(fit.view(&Window::default(), &Exec::default())).unwrap();
        println!("  {shape:?}, n = {n}");
        println!("    fit          {:7.3?}", milliseconds(|options| drop(fit(options))));
        println!("    fit and view {:7.3?}", milliseconds(|options| drop(view(fit(options)))));
    }
}
