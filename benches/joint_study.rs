//! The joint selectors' errors and times. Errors are integrated squared errors over those at
//! `ks::Hpi`, as ratios of means, for the samples that `bindings/r/tools/plug-in.R` writes:
//!
//! ```sh
//! Rscript bindings/r/tools/plug-in.R target/plug-in.txt
//! cargo bench --bench joint_study -- target/plug-in.txt
//! ```
//!
//! Without a file it gives the times, each the best of several turns.

#[path = "../tests/support/mod.rs"]
mod support;

use std::hint::black_box;
use std::time::{Duration, Instant};

use kernfold::{Kde, Method};
use support::data;
use support::joint::{Columns, sample};
use support::joint_mixture::JointMixture;

/// A sample, and the matrix that `ks::Hpi` chose for it.
struct Case {
    truth: JointMixture,
    plug_in: Vec<f64>,
    columns: Columns,
}

impl Case {
    fn parse(line: &str) -> Self {
        let (name, rest) = line.split_once(' ').unwrap();
        let mut plug_in: Vec<f64> = rest.split(' ').map(|field| field.parse().unwrap()).collect();
        let truth = JointMixture::named(name);
        let values = plug_in.split_off(truth.dimensions().pow(2));
        let columns = values.chunks(values.len() / truth.dimensions()).map(Vec::from).collect();
        Self { truth, plug_in, columns }
    }

    fn setting(&self) -> (usize, &str, usize) {
        (self.columns.len(), &self.truth.name, self.columns[0].len())
    }

    fn error(&self, method: Method) -> f64 {
        let selection = Kde::new().bandwidth(method).select_joint(sample(&self.columns)).unwrap();
        self.truth.squared_error(&self.columns, &selection.bandwidth.entries())
    }
}

fn errors(cases: &[Case]) {
    const METHODS: [Method; 3] = [Method::Auto, Method::Lscv, Method::Normal];
    println!("{:16} {:>5} {:>6} {:>6} {:>6}", "mixture", "n", "auto", "lscv", "normal");
    for dimensions in cases.chunk_by(|a, b| a.truth.dimensions() == b.truth.dimensions()) {
        let mut rows: Vec<[f64; 3]> = Vec::new();
        for cases in dimensions.chunk_by(|a, b| a.setting() == b.setting()) {
            let plug_in: f64 = cases
                .iter()
                .map(|case| case.truth.squared_error(&case.columns, &case.plug_in))
                .sum();
            let ratios = METHODS
                .map(|method| cases.iter().map(|case| case.error(method)).sum::<f64>() / plug_in);
            let (_, name, n) = cases[0].setting();
            println!("{name:16} {n:5} {:6.2} {:6.2} {:6.2}", ratios[0], ratios[1], ratios[2]);
            rows.push(ratios);
        }
        let column = |k: usize| rows.iter().map(move |row| row[k]);
        let means =
            [0, 1, 2].map(|k| (column(k).map(f64::ln).sum::<f64>() / rows.len() as f64).exp());
        let worst = [0, 1, 2].map(|k| column(k).fold(0.0, f64::max));
        println!("geometric mean {means:.3?}, worst {worst:.3?}\n");
    }
}

fn milliseconds(options: Kde, columns: &[Vec<f64>]) -> f64 {
    const BUDGET: Duration = Duration::from_millis(40);
    let (began, mut best) = (Instant::now(), Duration::MAX);
    while began.elapsed() < BUDGET {
        let start = Instant::now();
        black_box(options.select_joint(sample(columns)).unwrap());
        best = best.min(start.elapsed());
    }
    1e3 * best.as_secs_f64()
}

fn times() {
    println!("{:14} {:>8}    normal      auto      lscv  adaptive       lcv  (ms)", "mixture", "n");
    for name in ["correlated", "correlated_3d", "peaked"] {
        for n in [100, 10_000, 100_000, 1_000_000] {
            let columns = JointMixture::named(name).draw(n, &mut data::rng(1));
            print!("{name:14} {n:8}");
            let is_small = n <= if columns.len() == 2 { 10_000 } else { 100 };
            let slow = [Kde::new().adaptive(0.5), Kde::new().bandwidth(Method::Lcv)];
            let quick =
                [Method::Normal, Method::Auto, Method::Lscv].map(|m| Kde::new().bandwidth(m));
            for options in quick.into_iter().chain(slow.into_iter().filter(|_| is_small)) {
                print!(" {:9.3}", milliseconds(options, &columns));
            }
            println!();
        }
    }
}

fn main() {
    match std::env::args().skip(1).find(|argument| !argument.starts_with('-')) {
        Some(path) => {
            let text = std::fs::read_to_string(path).unwrap();
            let mut cases: Vec<Case> = text.lines().map(Case::parse).collect();
            cases.sort_by(|a, b| a.setting().cmp(&b.setting()));
            errors(&cases);
        }
        None => times(),
    }
}
