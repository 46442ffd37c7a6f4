//! Criterion benchmarks of each feature, beside the cost of reading the data once.
#![allow(missing_docs, reason = "Criterion's macros make undocumented functions")]

#[path = "../tests/support/mod.rs"]
mod support;
mod yardstick;

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use kernfold::{Exec, Fit, Kde, Kernel, Method, Quantity, Sample, Window, kde};
use support::data::{self, Shape};

fn by_size(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("size");
    for n in [100, 10_000, 1_000_000, 10_000_000] {
        let values = data::normals(n, 1);
        group.throughput(Throughput::Elements(n as u64));
        group.bench_function(BenchmarkId::new("sum", n), |b| b.iter(|| yardstick::sum(&values)));
        for method in Method::ALL {
            let options = Kde::new().bandwidth(method);
            group.bench_function(BenchmarkId::new(method.name(), n), |b| {
                b.iter(|| options.fit(&values))
            });
        }
    }
}

fn by_data(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("data");
    for shape in Shape::ALL {
        let values = shape.draw(1_000_000, &mut data::rng(2));
        group.bench_function(format!("{shape:?}"), |b| b.iter(|| kde(&values)));
    }
    let values = data::normals(1_000_000, 2);
    let weights = data::map(&values, |x| (-x * x / 4.0).exp());
    let single: Vec<f32> = values.iter().map(|&x| x as f32).collect();
    let (labels, positive): (Vec<i32>, _) =
        ((0..1_000_000).map(|row| row / 250_000).collect(), data::map(&values, f64::abs));
    let bounded = Kde::new().bounds(0.0, f64::INFINITY);
    group.bench_function("chains", |b| b.iter(|| kde(Sample::new(&values).chains(&labels))));
    group.bench_function("bounds", |b| b.iter(|| bounded.fit(&positive)));
    group.bench_function("five bandwidths", |b| {
        b.iter(|| Kde::new().fit_each(&values, &[0.05, 0.1, 0.2, 0.4, 0.8]))
    });
    group.bench_function("weighted", |b| b.iter(|| kde(Sample::new(&values).weights(&weights))));
    group.bench_function("f32", |b| b.iter(|| kde(&single)));
}

fn by_kernel(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kernel");
    let values = data::normals(1_000_000, 3);
    for kernel in Kernel::ALL {
        let options = Kde::new().kernel(kernel).bandwidth(0.07);
        group.bench_function(kernel.name(), |b| b.iter(|| options.fit(&values)));
    }
}

fn on_a_fit(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("fitted");
    let (points, exec) = (data::normals(1_000_000, 4), Exec::default());
    let (fit, mut out) = (kde(&points).unwrap(), vec![0.0; points.len()]);
    for quantity in [Quantity::Pdf, Quantity::LogPdf, Quantity::Cdf, Quantity::Derivative] {
        let name = format!("{quantity:?}");
        group.bench_function(name, |b| b.iter(|| fit.evaluate(quantity, &points, &mut out, &exec)));
    }
    group.bench_function("draws", |b| b.iter(|| fit.draw(1, &mut out, &exec)));
    group.bench_function("modes", |b| b.iter(|| fit.modes()));
    group.bench_function("region", |b| b.iter(|| fit.hdr(0.9)));
    group.bench_function("band", |b| b.iter(|| fit.band(0.9, &points[..512], &exec)));
    group.bench_function("view", |b| b.iter(|| fit.view(&Window::default(), &exec)));
    group.bench_function("store and open", |b| b.iter(|| Fit::from_bytes(&fit.to_bytes())));
}

criterion_group! {
    name = benches;
    config = Criterion::default().sample_size(10);
    targets = by_size, by_data, by_kernel, on_a_fit
}
criterion_main!(benches);
