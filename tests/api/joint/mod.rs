//! Estimates in two and three dimensions.

mod accumulator;
mod bad_input;
mod bounds;
mod contract;
mod multiscale;
mod multiscale_data;
mod multiscale_poles;
mod queries;
mod selectors;
mod selectors_bulk;
mod selectors_cv;
mod steadiness;
mod views;

use kernfold::{BandwidthMatrix, Exec, JointFit, JointView, Kde, Window};

use crate::support::data::{self, Shape};
use crate::support::joint::{Columns, sample};

fn faithful() -> Columns {
    vec![data::eruptions(), data::waiting()]
}

fn draw(shapes: &[Shape], n: usize, seed: u64) -> Columns {
    let mut rng = data::rng(seed);
    shapes.iter().map(|shape| shape.draw(n, &mut rng)).collect()
}

fn at(widths: &[f64]) -> Kde<'static> {
    Kde::new().bandwidth(BandwidthMatrix::diagonal(widths).unwrap())
}

fn fit_at(columns: &[Vec<f64>], widths: &[f64]) -> JointFit {
    at(widths).fit_joint(sample(columns)).unwrap()
}

fn window(from: f64, to: f64, nodes: usize) -> Window {
    Window { from: Some(from), to: Some(to), nodes: Some(nodes), ..Window::default() }
}

fn view(fit: &JointFit, windows: &[Window]) -> JointView {
    fit.view(windows, &Exec::default()).unwrap()
}

/// The coordinates of the node that has this place among the values.
fn node(view: &JointView, mut index: usize) -> Vec<f64> {
    let along = |nodes: &Vec<f64>| {
        let x = nodes[index % nodes.len()];
        index /= nodes.len();
        x
    };
    view.axes.iter().map(along).collect()
}

/// ∫ f(x, density) over the view, by the trapezoid rule.
fn integrate(view: &JointView, f: impl Fn(&[f64], f64) -> f64) -> f64 {
    let term = |(index, &density): (usize, &f64)| {
        let x = node(view, index);
        let side = |(nodes, x): (&Vec<f64>, &f64)| {
            (nodes[1] - nodes[0])
                * if *x == nodes[0] || Some(x) == nodes.last() { 0.5 } else { 1.0 }
        };
        f(&x, density) * view.axes.iter().zip(&x).map(side).product::<f64>()
    };
    view.values.iter().enumerate().map(term).sum()
}
