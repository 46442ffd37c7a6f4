//! Streams points through an accumulator, beside the one-shot fit of as many as memory holds.
//!
//! `cargo bench --bench stream -- [points] [chunk] [shape]`

#[path = "../tests/support/mod.rs"]
mod support;

use std::hint::black_box;
use std::time::Instant;

use kernfold::{Accumulator, Exec, Kde};
use support::data::{self, Shape};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

const ONE_SHOT_POINTS: usize = 10_000_000;

fn timed<T>(job: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (black_box(job()), start.elapsed().as_secs_f64())
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let number = |index: usize, default: f64| {
        arguments.get(index).map_or(default, |text| text.parse().expect("a number")) as usize
    };
    let (points, chunk) = (number(0, 1e9), number(1, 1e6));
    let is_named = |shape: &Shape| arguments.get(2) == Some(&format!("{shape:?}").to_lowercase());
    let shape = Shape::ALL.into_iter().find(is_named).unwrap_or(Shape::Normal);
    let rng = &mut data::rng(1);

    let all = shape.draw(ONE_SHOT_POINTS, rng);
    let one_shot = [1, 0].map(|threads| {
        let fit = |_| timed(|| Kde::new().threads(threads).fit(&all).unwrap()).1;
        (0..10).map(fit).fold(f64::MAX, f64::min) * 1e9 / ONE_SHOT_POINTS as f64
    });
    drop(all);
    println!("one shot: {:.2} ns a point on one thread, {:.2} on all", one_shot[0], one_shot[1]);

    HEAP.reset_peak_usage();
    let (mut accumulator, mut seconds) = (Accumulator::new(1).unwrap(), 0.0);
    for _ in 0..points / chunk {
        let values = shape.draw(chunk, rng);
        seconds += timed(|| accumulator.push_with(&values, &Exec::default()).unwrap()).1;
    }
    let pushing = HEAP.peak_usage_as_mb();
    let (fit, fitting) = timed(|| Kde::new().fit(&accumulator));
    let each = (seconds + fitting) * 1e9 / points as f64;
    println!("stream: {each:.2} ns a point, of which the fit took {:.0} ms", 1e3 * fitting);
    println!("peak {pushing:.1} MB, {:.1} with the fit", HEAP.peak_usage_as_mb());
    println!("{:?}", fit.map(|fit| (fit.bandwidth(), fit.notes().to_vec())));
    let (bytes, storing) = timed(|| accumulator.to_bytes());
    println!("{} bytes in {storing}", bytes.len());
}
