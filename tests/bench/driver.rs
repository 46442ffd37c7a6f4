//! The driver for Rust, which also measures the heap. See plan.py.
//!
//! With the argument `sum`, it times one sum over the data of the default job instead.

#[path = "../../benches/yardstick/mod.rs"]
mod yardstick;

use std::collections::HashMap;
use std::fs;
use std::hint::black_box;
use std::time::Instant;

use kernfold::{
    Accumulator, AnyFit, Boundary, Column, Estimation, Exec, Groups, Kde, Method, Quantity, Result,
    Sample, Support, Transform, Window, fit_batch, fit_dist, kde_test,
};

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

const PROBABILITY: f64 = 0.9;
const EACH_FACTORS: [f64; 5] = [0.25, 0.5, 1.0, 2.0, 4.0];
const SCORED_ROWS: usize = 100;
const REPLICATES: usize = 1999;
const CHAINS: usize = 4;
const GROUP_ROWS: usize = 50;
const CLUSTER_ROWS: usize = 5;
const PERIOD: Support = Support { lower: -2.0, upper: 2.0, boundary: Boundary::Periodic };
const CHUNK_ROWS: usize = 1_000_000;

type Case<'a> = HashMap<&'a str, &'a str>;

fn number(case: &Case, field: &str) -> f64 {
    case[field].parse().unwrap()
}

fn read(path: &str) -> Vec<f64> {
    fs::read(path).unwrap().as_chunks().0.iter().copied().map(f64::from_ne_bytes).collect()
}

/// A case, with all that is made before the clock starts.
struct Task<'a> {
    call: &'a str,
    x: &'a [f64],
    n: usize,
    h: f64,
    options: Kde<'a>,
    windows: Vec<Window>,
    /// The case's options, which say what the shares and the labels are.
    extras: &'a str,
    shares: Vec<f64>,
    labels: Vec<i32>,
    fitted: Option<AnyFit>,
}

impl<'a> Task<'a> {
    fn new(case: &Case<'a>, x: &'a [f64]) -> Result<Self> {
        let has = |option| case["options"].contains(option);
        let [n, dim, nodes] = ["n", "dim", "nodes"].map(|field| number(case, field) as usize);
        let (call, h, extras) = (case["call"], number(case, "h"), case["options"]);
        let mut options = Kde::new().kernel(case["kernel"].parse()?);
        options = match case["bandwidth"] {
            "given" => options.bandwidth(h),
            method => options.bandwidth(method.parse::<Method>()?),
        };
        if has("bounded") {
            options = options.supports(&vec![Support { lower: 0.0, ..Support::default() }; dim]);
        }
        if has("periodic") {
            options = options.supports(&vec![PERIOD; dim]);
        }
        if has("log") {
            options = options.transform(Transform::Log);
        }
        if has("adaptive") {
            options = options.adaptive(0.5);
        }
        let window = Window { nodes: (nodes > 0).then_some(nodes), ..Window::default() };
        let shares =
            if has("weights") || call == "quantile" { read(case["shares"]) } else { vec![] };
        let label = |row| match extras {
            "counts" => 1 + row % 3,
            "clusters" => row / CLUSTER_ROWS,
            _ if has("chains") => row * CHAINS / n,
            _ => row / GROUP_ROWS,
        };
        let labels = (0..n).map(|row| label(row) as i32).collect();
        let windows = vec![window; dim];
        let is_query = matches!(call, "predict" | "cdf" | "quantile" | "simulate");
        let task = Self { call, x, n, h, options, windows, extras, shares, labels, fitted: None };
        Ok(Self { fitted: is_query.then(|| options.fit_any(task.sample())).transpose()?, ..task })
    }

    fn sample(&self) -> Sample<'_> {
        let sample = Sample::from_columns(self.x.chunks(self.n).map(Column::from));
        match self.extras {
            "weights" => sample.weights(&self.shares),
            "counts" => sample.counts(&self.labels),
            "clusters" => sample.clusters(&self.labels),
            extras if extras.contains("chains") => sample.chains(&self.labels),
            _ => sample,
        }
    }

    fn heights(&self, fit: AnyFit) -> Result<Vec<f64>> {
        Ok(match fit {
            AnyFit::Line(fit) => fit.view(&self.windows[0], &Exec::default())?.y,
            AnyFit::Joint(fit) => fit.view(&self.windows, &Exec::default())?.values,
        })
    }

    /// Those of the first fit, once every fit has its nodes.
    fn first_heights(&self, fits: Vec<Result<AnyFit>>) -> Result<Vec<f64>> {
        fits.into_iter().rev().try_fold(vec![], |_, fit| match fit? {
            AnyFit::Joint(pair) => Ok(pair.view(&[], &Exec::default())?.values),
            line => self.heights(line),
        })
    }

    fn query(&self, fit: &AnyFit) -> Result<Vec<f64>> {
        let length = if self.call == "simulate" { self.x.len() } else { self.n };
        let (mut out, exec) = (vec![0.0; length], &Exec::default());
        let columns = Vec::from_iter(self.x.chunks(self.n).map(Column::from));
        match (fit, self.call) {
            (AnyFit::Line(fit), "predict") => fit.evaluate(Quantity::Pdf, self.x, &mut out, exec),
            (AnyFit::Line(fit), "cdf") => fit.evaluate(Quantity::Cdf, self.x, &mut out, exec),
            (AnyFit::Line(fit), "quantile") => {
                fit.evaluate(Quantity::Quantile, &self.shares, &mut out, exec)
            }
            (AnyFit::Line(fit), _) => fit.draw(1, &mut out, exec),
            (AnyFit::Joint(fit), "predict") => {
                fit.evaluate(Quantity::Pdf, &columns, &mut out, exec)
            }
            (AnyFit::Joint(fit), _) => fit.draw(1, &mut out, exec),
        }?;
        Ok(out)
    }

    /// The numbers of the answer.
    fn run(&self) -> Result<Vec<f64>> {
        if let Some(fit) = &self.fitted {
            return self.query(fit);
        }
        let (options, sample, exec) = (&self.options, self.sample(), &Exec::default());
        Ok(match self.call {
            "fit" => self.heights(options.fit_any(sample)?)?,
            "select" if self.windows.len() == 1 => vec![options.select(sample)?.bandwidth],
            "select" => options.select_joint(sample)?.bandwidth.entries(),
            "each" => {
                let fits = options.fit_each(sample, &EACH_FACTORS.map(|factor| factor * self.h))?;
                fits.into_iter().try_fold(vec![], |_, fit| self.heights(AnyFit::Line(fit)))?
            }
            "accumulate" => {
                let mut accumulator = Accumulator::new(self.windows.len())?;
                for first in (0..self.n).step_by(CHUNK_ROWS) {
                    let rows = first..self.n.min(first + CHUNK_ROWS);
                    let columns = self.x.chunks(self.n).map(|x| Column::from(&x[rows.clone()]));
                    accumulator.push(Sample::from_columns(columns))?;
                }
                self.heights(options.fit_any(&accumulator)?)?
            }
            "groups" => {
                let groups = Groups::new(&self.labels, self.n.div_ceil(GROUP_ROWS));
                self.first_heights(options.fit_groups(sample, groups)?)?
            }
            "corner" => {
                let column = |&axis: &usize| Column::from(&self.x[axis * self.n..][..self.n]);
                let panel =
                    |axes: &[usize]| (*options, Sample::from_columns(axes.iter().map(column)));
                let panels: [&[usize]; 6] = [&[0], &[1], &[2], &[0, 1], &[0, 2], &[1, 2]];
                self.first_heights(fit_batch(&panels.map(panel), exec)?)?
            }
            "table" => {
                let jobs =
                    Vec::from_iter(self.x.chunks(self.n).map(|x| (*options, Sample::new(x))));
                let row = |fit: Result<AnyFit>| {
                    let AnyFit::Line(fit) = fit? else { unreachable!("each has one column") };
                    black_box((fit.median(), fit.mean(), fit.variance(), fit.hdr(PROBABILITY)?));
                    Ok(fit.modes()[0].x)
                };
                fit_batch(&jobs, exec)?.into_iter().map(row).collect::<Result<_>>()?
            }
            "store" => self.heights(AnyFit::from_bytes(&options.fit_any(sample)?.to_bytes())?)?,
            "cv" => options.cv_score(sample, &[self.h])?,
            "sum" => vec![yardstick::sum(black_box(self.x))],
            "hdr" => vec![options.fit(sample)?.hdr(PROBABILITY)?.level],
            "modes" if self.windows.len() > 1 => {
                options.fit_joint(sample)?.modes(exec)?.iter().map(|mode| mode.density).collect()
            }
            "modes" => options.fit(sample)?.modes().iter().map(|mode| mode.density).collect(),
            "bands" => {
                let fit = options.fit(sample)?;
                fit.band(PROBABILITY, &fit.view(&self.windows[0], exec)?.x, exec)?.upper
            }
            "marginal" => self.heights(options.fit_joint(sample)?.marginal(&[0], exec)?)?,
            "conditional" => {
                self.heights(options.fit_joint(sample)?.conditional(&[(0, 0.0)], exec)?)?
            }
            "scores" => {
                let points =
                    self.x.chunks(self.n).map(|column| Column::from(&column[..SCORED_ROWS]));
                let (points, mut logs) = (Vec::from_iter(points), vec![0.0; SCORED_ROWS]);
                options.fit_wide(sample)?.evaluate(Quantity::LogPdf, &points, &mut logs, exec)?;
                logs
            }
            "fitted" => options.fitted_leave_out(sample, Quantity::LogPdf)?,
            "test" => {
                let (x, y) = self.x.split_at(self.n / 2);
                vec![kde_test(x, y, REPLICATES, 1, exec)?.statistic]
            }
            "contours" => vec![options.fit_joint(sample)?.contour(PROBABILITY, exec)?.level],
            family => {
                let fit = fit_dist(sample, family.parse()?, Estimation::Mle, exec)?;
                fit.distribution.parameters().to_vec()
            }
        })
    }
}

/// The best seconds of a call, the middle value of its answer, and its peak heap.
fn measure(case: &Case, x: &[f64]) -> Result<[f64; 3]> {
    let task = Task::new(case, x)?;
    let (mut best, mut spent, mut batches, mut calls) = (f64::INFINITY, 0.0, 0, 1);
    let (mut check, heap_before) = (f64::NAN, HEAP.current_usage());
    HEAP.reset_peak_usage();
    while spent < number(case, if batches < 3 { "most" } else { "least" }) {
        let start = Instant::now();
        for _ in 0..calls {
            let answer = black_box(task.run()?);
            check = answer[answer.len() / 2];
        }
        let seconds = start.elapsed().as_secs_f64();
        best = best.min(seconds / f64::from(calls));
        spent += seconds;
        batches += 1;
        calls *= if seconds < 1e-3 { 2 } else { 1 };
    }
    Ok([best, check, (HEAP.peak_usage() - heap_before) as f64])
}

fn main() {
    let plan = fs::read_to_string("plan.tsv").unwrap();
    let (header, rows) = plan.split_once('\n').unwrap();
    let mut cases: Vec<Case> =
        rows.lines().map(|row| header.split('\t').zip(row.split('\t')).collect()).collect();
    let tool = std::env::args().nth(1).unwrap_or("rust".into());
    if tool == "sum" {
        cases.retain(|case| case["job"] == "default");
        cases.iter_mut().for_each(|case| case.extend([("call", "sum")]));
    }
    for cases in cases.chunk_by(|a, b| a["file"] == b["file"]) {
        let x = read(cases[0]["file"]);
        for case in cases {
            let ([seconds, check, bytes], failure) = match measure(case, &x) {
                Ok(figures) => (figures, String::new()),
                Err(error) => ([f64::NAN; 3], error.to_string()),
            };
            println!("{}\t{tool}\t{seconds:e}\t{check:e}\t{bytes}\t{failure}", case["name"]);
        }
    }
}
