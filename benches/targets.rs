//! The default fit at n = 10⁷ against one sum of the data, as ratios from one run.
//!
//! The jobs take turns, and each keeps its best time, so that noise falls on all alike.

#[path = "../tests/support/mod.rs"]
mod support;
mod yardstick;

use std::hint::black_box;
use std::time::Instant;

use kernfold::Kde;
use support::data::{self, Shape};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

type Job<'a> = &'a dyn Fn() -> f64;

fn best_seconds<const N: usize>(rounds: usize, jobs: [Job; N]) -> [f64; N] {
    let mut best = [f64::MAX; N];
    for _ in 0..rounds {
        for (best, job) in best.iter_mut().zip(jobs) {
            let start = Instant::now();
            black_box(job());
            *best = best.min(start.elapsed().as_secs_f64());
        }
    }
    best
}

fn fit(options: Kde, sample: &[f64]) -> f64 {
    options.fit(sample).unwrap().bandwidth()
}

fn against_reading(options: Kde) {
    let shapes = [Shape::Normal, Shape::Sorted, Shape::Cauchy];
    let [normal, sorted, cauchy] = &shapes.map(|shape| shape.draw(10_000_000, &mut data::rng(1)));
    // In this order no job finds its data in the cache.
    let [sum, on_sorted, on_normal, on_cauchy] = best_seconds(
        40,
        [
            &|| yardstick::sum(black_box(normal)),
            &|| fit(options, sorted),
            &|| fit(options, normal),
            &|| fit(options, cauchy),
        ],
    );
    HEAP.reset_peak_usage();
    let before = HEAP.current_usage_as_mb();
    fit(options, normal);
    println!("  n = 1e7: sum {:.2} ms, default fit {:.2} ms", 1e3 * sum, 1e3 * on_normal);
    println!("    fit / sum          {:5.2} (target 3)", on_normal / sum);
    println!("    sorted / normal    {:5.2} (target 1.5)", on_sorted / on_normal);
    println!("    Cauchy / normal    {:5.2} (target 4)", on_cauchy / on_normal);
    println!("    peak heap, MB      {:5.2} (target 16)", HEAP.peak_usage_as_mb() - before);
}

fn main() {
    for (threads, label) in [(0, "Default threads"), (1, "One thread")] {
        println!("{label}");
        against_reading(Kde::new().threads(threads));
    }
}
