//! Heights at even nodes along one or two axes, and the kernels that stand for them.

use std::collections::BTreeMap;

use ndarray::Array2;

use crate::base::dense::Covariance;
use crate::base::kernel::Kernel;
use crate::base::support::{Boundary, Support};
use crate::estimate::kernels::Kernels;

/// A node's place along each free axis. With only one of those, the second is 0.
pub(super) type Node = [i64; 2];

/// The nodes along one axis. A bound is midway between two, so that kernels reflect in it evenly.
#[derive(Clone, Copy)]
pub(super) struct Ruler {
    origin: f64,
    pub spacing: f64,
    support: Support,
}

impl Ruler {
    pub fn new(support: Support, near: f64, spacing: f64) -> Self {
        /// A bound more spacings away than this is never reached.
        const FAR: f64 = 1e9;
        let spacing = match support.width() / spacing {
            count if count < 2.0 * FAR => support.width() / count.ceil().max(4.0),
            _ => spacing,
        };
        let is_near = |bound: &f64| (near - bound).abs() < FAR * spacing;
        let origin = [support.lower, support.upper].into_iter().find(is_near).unwrap_or(near);
        Self { origin, spacing, support }
    }

    pub fn position(self, place: i64) -> f64 {
        self.origin + (place as f64 + 0.5) * self.spacing
    }

    /// The node nearest to `x`, or to its image if it is beyond a bound.
    pub fn place(self, x: f64) -> i64 {
        let Support { lower, upper, boundary } = self.support;
        let x = if boundary == Boundary::Periodic { self.support.fold(x) } else { x };
        let inside = x.max(lower + self.spacing / 2.0).min(upper - self.spacing / 2.0);
        ((inside - self.origin) / self.spacing).floor() as i64
    }
}

/// The density at the nodes, over its peak.
pub(super) struct Lattice {
    pub rulers: Vec<Ruler>,
    pub heights: BTreeMap<Node, f64>,
    pub log_peak: f64,
}

impl Lattice {
    /// The nodes on either side along each axis. At a bound, a node is its own neighbour.
    pub fn neighbours(&self, node: Node) -> impl Iterator<Item = Node> {
        self.rulers.iter().enumerate().flat_map(move |(k, ruler)| {
            [-1, 1].map(|step| {
                let mut beside = node;
                beside[k] = ruler.place(ruler.position(node[k].saturating_add(step)));
                beside
            })
        })
    }

    /// The sum of the second differences along the axes.
    fn bend(&self, node: Node, height: f64) -> f64 {
        self.neighbours(node).map(|it| self.heights.get(&it).unwrap_or(&0.0) - height).sum()
    }

    pub fn sharpest_bend(&self) -> f64 {
        let bends = self.heights.iter().map(|(&node, &height)| self.bend(node, height).abs());
        bends.fold(0.0, f64::max) / self.rulers.len() as f64
    }

    /// With its heights sharpened by as much as its [`kernels`](Self::kernels) blur them.
    pub fn sharpened(self) -> Self {
        let sharpened = |(&node, &height): (&Node, &f64)| {
            (node, height * (-0.5 * self.bend(node, height) / height).clamp(-1.0, 1.0).exp())
        };
        Self { heights: self.heights.iter().map(sharpened).collect(), ..self }
    }

    /// A kernel at each node, as wide as their spacing. They are as noisy as an estimate at these
    /// `widths` would be, from observations with these `self_pairs`.
    pub fn kernels(&self, widths: &[f64], self_pairs: f64) -> Kernels {
        let mut masses = Vec::from_iter(self.heights.values().copied());
        let total: f64 = masses.iter().sum();
        masses.iter_mut().for_each(|mass| *mass /= total);
        let spacings = Vec::from_iter(self.rulers.iter().map(|ruler| ruler.spacing));
        let fineness: f64 = spacings.iter().zip(widths).map(|(it, h)| (it / h).min(1.0)).product();
        let nodes = Vec::from_iter(self.heights.keys());
        let reflecting = |ruler: &Ruler| match ruler.support {
            support if support.is_linear() => Support { boundary: Boundary::Reflect, ..support },
            support => support,
        };
        Kernels {
            centres: Array2::from_shape_fn((nodes.len(), spacings.len()), |(row, k)| {
                self.rulers[k].position(nodes[row][k])
            }),
            self_pairs: masses.iter().map(|mass| mass * self_pairs.min(1.0) * fineness).collect(),
            masses,
            blocks: Vec::new(),
            kernel: Kernel::Gaussian,
            bandwidth: Covariance::diagonal(spacings),
            supports: self.rulers.iter().map(reflecting).collect(),
        }
    }
}
