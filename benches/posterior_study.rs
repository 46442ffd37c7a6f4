//! How well the default does with chains and with bounds: integrated squared error over that at
//! each sample's best bandwidth, as a ratio of means over seeded samples.

#[path = "../tests/support/mod.rs"]
mod support;

use kernfold::{Boundary, Fit, Kde, Method, Sample};
use support::data::{self, Bounded, Rng};
use support::mixture::{Mixture, SquaredError};
use support::oracle;

const METHODS: [Method; 2] = [Method::Auto, Method::Lscv];

fn chains(label: &str, truth: &Mixture, draw: impl Fn(&mut Rng) -> Vec<f64>) {
    let (rng, mut errors, mut least) = (&mut data::rng(1), [0.0; 2], 0.0);
    for _ in 0..100 {
        let values = draw(rng);
        let error = SquaredError::new(&values, truth);
        least += error.least();
        for (sum, method) in errors.iter_mut().zip(METHODS) {
            let selection = Kde::new().bandwidth(method).select(Sample::new(&values).one_chain());
            *sum += error.at(selection.unwrap().bandwidth);
        }
    }
    println!("{label:28} {:10} {:5.2?}", truth.name, errors.map(|error| error / least));
}

fn bounds(truth: Bounded, boundary: Boundary, n: usize) {
    let scale = if truth == Bounded::Beta { 0.2 } else { 1.0 };
    let error = |fit: Fit| {
        let squared = |x: f64| (fit.pdf(x) - truth.pdf(x)).powi(2);
        oracle::integral(-2.0 * scale, 0.0, squared) + oracle::integral(0.0, 10.0 * scale, squared)
    };
    let options = Kde::new().bounds(0.0, truth.upper()).boundary(boundary);
    let (rng, mut errors, mut least, mut unbounded) = (&mut data::rng(2), [0.0; 2], 0.0, 0.0);
    for _ in 0..if n <= 1000 { 200 } else { 100 } {
        let values = truth.draw(n, rng);
        let at = |h: f64| error(options.bandwidth(h).fit(&values).unwrap());
        let trials = (0..22).map(|k| 0.03 * scale * 1.25_f64.powi(k)).map(|h| (at(h), h));
        let (_, near) = trials.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        least += at(oracle::minimise(near / 1.25, near * 1.25, at));
        for (sum, method) in errors.iter_mut().zip(METHODS) {
            *sum += error(options.bandwidth(method).fit(&values).unwrap());
        }
        // What R's density() computes by default.
        unbounded += error(Kde::new().bandwidth(Method::Silverman).fit(&values).unwrap());
    }
    let (label, ratios) =
        (format!("{truth:?}, {}", boundary.name()), errors.map(|error| error / least));
    println!("{label:28} {n:<10} {ratios:5.2?}  auto / density() {:.3}", errors[0] / unbounded);
}

fn main() {
    println!("{METHODS:?}");
    for boundary in [Boundary::Linear, Boundary::Reflect] {
        for truth in Bounded::ALL {
            bounds(truth, boundary, 500);
            bounds(truth, boundary, 10_000);
        }
    }
    let gaussian = &Mixture::named("gaussian");
    for correlation in [0.9, 0.99] {
        chains(&format!("AR(1) at {correlation}"), gaussian, |rng| {
            data::autoregressive(10_000, correlation, rng)
        });
    }
    for truth in &["gaussian", "bimodal", "claw"].map(Mixture::named) {
        for step in [0.5, 2.4, 10.0] {
            let draw = |rng: &mut Rng| data::metropolis(10_000, 0.0, step, |x| truth.pdf(x), rng);
            chains(&format!("Metropolis, proposal sd {step}"), truth, draw);
        }
    }
}
