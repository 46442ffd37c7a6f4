//! Integrating an estimate, panel by panel.

/// The three-point Gauss–Legendre rule on [0, 1]: nodes and weights. It never looks at a panel's
/// ends, where a kernel's jump may be.
pub(crate) const GAUSS: [(f64, f64); 3] = [
    (0.112_701_665_379_258_3, 5.0 / 18.0),
    (0.5, 8.0 / 18.0),
    (0.887_298_334_620_741_7, 5.0 / 18.0),
];

/// The nodes and the weights of the Gauss–Legendre rule on [0, 1], from the roots of Legendre's
/// polynomial by Newton's method.
pub(crate) fn gauss_legendre<const N: usize>() -> [[f64; N]; 2] {
    let order = N as f64;
    let root = |index: usize| {
        let guess = std::f64::consts::PI * (index as f64 + 0.75) / (order + 0.5);
        let (mut x, mut slope) = (guess.cos(), 0.0);
        for _ in 0..5 {
            let next = |(last, before): (f64, f64), k: f64| {
                (((2.0 * k - 1.0) * x * last - (k - 1.0) * before) / k, last)
            };
            let (value, before) = (1..=N).map(|k| k as f64).fold((1.0, 0.0), next);
            slope = order * (x * value - before) / (x * x - 1.0);
            x -= value / slope;
        }
        [(1.0 - x) / 2.0, 1.0 / ((1.0 - x * x) * slope * slope)]
    };
    let rule: [[f64; 2]; N] = std::array::from_fn(root);
    [rule.map(|[node, _]| node), rule.map(|[_, weight]| weight)]
}

/// `count` points from `from` to exactly `to`; a single one is `from`.
pub(crate) fn even(from: f64, to: f64, count: usize) -> impl Iterator<Item = f64> {
    let last = count as i64 - 1;
    let step = (to - from) / last.max(1) as f64;
    (0..last).map(move |k| from + k as f64 * step).chain([if last == 0 { from } else { to }])
}

/// The ends of panels at most `widest` wide, cut again at the sorted `corners` among them.
pub(crate) fn knots(from: f64, to: f64, widest: f64, corners: &[f64]) -> Vec<f64> {
    let mut knots: Vec<f64> = even(from, to, ((to - from) / widest).ceil() as usize + 1).collect();
    let corners = &corners[corners.partition_point(|&corner| corner <= from)..];
    knots.extend(corners.iter().take_while(|&&corner| corner < to));
    knots.sort_by(f64::total_cmp);
    knots.dedup();
    knots
}

/// The nodes and weights of the rule over the panels between `knots`.
pub(crate) fn nodes(knots: &[f64]) -> impl Iterator<Item = (f64, f64)> {
    knots.windows(2).flat_map(|ends| {
        let width = ends[1] - ends[0];
        GAUSS.map(|(node, weight)| (ends[0] + node * width, weight * width))
    })
}

/// ∫f over the panels between `knots`.
pub(crate) fn integrate(knots: &[f64], f: impl Fn(f64) -> f64) -> f64 {
    nodes(knots).map(|(node, weight)| weight * f(node)).sum()
}
