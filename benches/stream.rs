//! Streams points through an accumulator, beside the one-shot `auto` fit of as many as memory holds,
//! and times the steps of a reduction. Drawing the points is not timed.
//!
//! `cargo bench --bench stream -- [points=1e9] [chunk=1e6] [at_once=1e7] [dimensions=1] [shape=normal]`

#[path = "../tests/support/mod.rs"]
mod support;

use std::hint::black_box;
use std::time::Instant;

use kernfold::{Accumulator, Exec, Kde, Method};
use support::data::{self, Shape};
use support::joint::sample;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

fn timed<T>(job: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (black_box(job()), start.elapsed().as_secs_f64())
}

fn best_milliseconds<T>(rounds: usize, job: impl Fn() -> T) -> f64 {
    1e3 * (0..rounds).map(|_| timed(&job).1).fold(f64::MAX, f64::min)
}

fn setting(name: &str) -> Option<String> {
    std::env::args().find_map(|text| Some(text.strip_prefix(name)?.strip_prefix('=')?.into()))
}

fn main() {
    let number = |name, default: f64| {
        setting(name).map_or(default, |text| text.parse().expect("a number")) as usize
    };
    let (points, chunk) = (number("points", 1e9), number("chunk", 1e6));
    let dimensions = number("dimensions", 1.0);
    let is_named = |shape: &Shape| setting("shape") == Some(format!("{shape:?}").to_lowercase());
    let shape = Shape::ALL.into_iter().find(is_named).unwrap_or(Shape::Normal);
    let rng = &mut data::rng(1);
    let mut draw = |rows| Vec::from_iter((0..dimensions).map(|_| shape.draw(rows, rng)));

    let auto = Kde::new().bandwidth(Method::Auto);
    let at_once = number("at_once", 1e7);
    let all = draw(at_once);
    let [one_thread, all_threads] = [1, 0].map(|threads| {
        let rounds = if dimensions == 1 { 10 } else { 3 };
        let fit = || auto.threads(threads).fit_any(sample(&all)).unwrap();
        1e6 * best_milliseconds(rounds, fit) / at_once as f64
    });
    drop(all);
    println!("one shot: {one_thread:.2} ns a point on one thread, {all_threads:.2} on all");

    HEAP.reset_peak_usage();
    let (mut accumulator, mut pushing) = (Accumulator::new(dimensions).unwrap(), 0.0);
    for _ in 0..points / chunk {
        let columns = draw(chunk);
        pushing += timed(|| accumulator.push_with(sample(&columns), &Exec::default()).unwrap()).1;
    }
    let while_pushing = HEAP.peak_usage_as_mb();
    let (fit, fitting) = timed(|| auto.fit_any(&accumulator).map(drop));
    let each = 1e9 * (pushing + fitting) / points as f64;
    println!(
        "stream: {each:.2} ns a point with the fit, which took {:.0} ms; {:.0}% of the speed of one \
         shot on one thread, {:.0}% on all",
        1e3 * fitting,
        100.0 * one_thread / each,
        100.0 * all_threads / each
    );
    println!(
        "peak: {while_pushing:.1} MB with the chunk, {:.1} with the fit",
        HEAP.peak_usage_as_mb()
    );
    if let Err(error) = fit {
        println!("the fit was refused: {error}");
    }

    let bytes = accumulator.to_bytes();
    let opened = Accumulator::from_bytes(&bytes).unwrap();
    let merged = || {
        let mut both = opened.clone();
        both.merge(&Accumulator::from_bytes(&bytes).unwrap()).unwrap();
        both.to_bytes()
    };
    println!(
        "stored: {:.1} MB in {:.0} ms; opening, merging and storing again take {:.0} ms",
        bytes.len() as f64 / 1e6,
        best_milliseconds(3, || accumulator.to_bytes()),
        best_milliseconds(3, merged)
    );
}
