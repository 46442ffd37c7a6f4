//! The speed and memory targets at n = 10⁷, as ratios from one run.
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

fn seconds<T>(job: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(job());
    start.elapsed().as_secs_f64()
}

fn main() {
    let shapes = [Shape::Normal, Shape::Sorted, Shape::Cauchy];
    let samples = shapes.map(|shape| shape.draw(10_000_000, &mut data::rng(1)));
    for (threads, label) in [(0, "default threads"), (1, "one thread")] {
        let options = Kde::new().threads(threads);
        let mut best = [f64::MAX; 4];
        for _ in 0..40 {
            let sum = seconds(|| yardstick::sum(black_box(&samples[0])));
            // In this order no job finds its data in the cache.
            let [sorted, normal, cauchy] = [1, 0, 2].map(|k| seconds(|| options.fit(&samples[k])));
            best = std::array::from_fn(|k| best[k].min([sum, normal, sorted, cauchy][k]));
        }
        let [sum, normal, sorted, cauchy] = best;
        HEAP.reset_peak_usage();
        let before = HEAP.current_usage_as_mb();
        black_box(options.fit(&samples[0])).unwrap();
        println!("{label}: sum {:.2} ms, default fit {:.2} ms", 1e3 * sum, 1e3 * normal);
        println!("  fit / sum        {:5.2} (target 4)", normal / sum);
        println!("  sorted / normal  {:5.2} (target 1.5)", sorted / normal);
        println!("  Cauchy / normal  {:5.2} (target 4)", cauchy / normal);
        println!("  peak heap, MB    {:5.2} (target 16)", HEAP.peak_usage_as_mb() - before);
    }
}
