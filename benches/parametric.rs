//! Criterion benchmarks of the parametric fits, beside the cost of reading the data once.
#![allow(missing_docs, reason = "Criterion's macros make undocumented functions")]

#[path = "../tests/support/mod.rs"]
mod support;
mod yardstick;

use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use kernfold::{Estimation, Exec, Family, Sample, fit_dist};
use support::data;

fn by_family(criterion: &mut Criterion) {
    let exec = Exec::default().threads(1);
    for n in [100, 1_000_000] {
        let mut group = criterion.benchmark_group(format!("fit_dist/{n}"));
        let shares = data::lehmer_uniform(n);
        let counts = data::map(&shares, |u| (20.0 * u).floor());
        let fit =
            |sample: Sample, family| fit_dist(sample, family, Estimation::Mle, &exec).unwrap();
        group.bench_function("sum", |b| b.iter(|| yardstick::sum(&shares)));
        for family in Family::ALL {
            let values = if family.is_discrete() { &counts } else { &shares };
            group.bench_function(family.name(), |b| b.iter(|| fit(values.into(), family)));
        }
        group.bench_function("weighted normal", |b| {
            b.iter(|| fit(Sample::new(&counts).weights(&shares), Family::Normal))
        });
    }
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_millis(500));
    targets = by_family
}
criterion_main!(benches);
