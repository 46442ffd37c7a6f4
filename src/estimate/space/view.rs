//! A joint estimate on an even grid. The window never changes the estimate itself.

use glam::DVec3;

use super::multiscale::{Cluster, Multiscale, Row};
use super::{Form, JointDensity, Mixture};
use crate::base::error::{Brief, Error, ErrorKind, Note, NoteKind, Result, ensure};
use crate::base::exec::Exec;
use crate::base::support::Boundary;
use crate::estimate::line::{MAX_NODES, Window};
use crate::summary::space::Point;

/// The fewest and the most nodes that an axis gets by default, in two and in three dimensions.
const USUAL_NODES: [(f64, f64); 2] = [(128.0, 512.0), (48.0, 96.0)];

/// An estimate at the nodes of an even grid.
#[derive(Clone, Debug, PartialEq)]
pub struct JointView {
    /// The nodes along each axis, in order.
    pub axes: Vec<Vec<f64>>,
    /// The density at every combination of them, with the first axis fastest.
    pub values: Vec<f64>,
    /// What to know about the grid.
    pub notes: Vec<Note>,
}

/// Even nodes along one axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nodes {
    pub from: f64,
    pub to: f64,
    pub count: usize,
    pub step: f64,
}

impl Nodes {
    /// `count` nodes from `from` to exactly `to`; a single one is `from`.
    pub fn new(from: f64, to: f64, count: usize) -> Self {
        let to = if count == 1 { from } else { to };
        Self { from, to, count, step: (to - from) / (count - 1).max(1) as f64 }
    }

    #[inline(always)]
    pub fn at(&self, index: usize) -> f64 {
        if index + 1 == self.count { self.to } else { self.from + index as i64 as f64 * self.step }
    }

    pub fn to_vec(self) -> Vec<f64> {
        (0..self.count).map(|index| self.at(index)).collect()
    }
}

/// What the default grid follows, along each axis.
struct Scales {
    /// The least and greatest coordinates that are not far out.
    low: DVec3,
    high: DVec3,
    /// The bandwidths that a window's `cut` counts.
    widths: DVec3,
    /// The width of the finest features.
    detail: DVec3,
}

impl JointDensity {
    /// The estimate on a grid, given a window for each axis, or none for the defaults.
    ///
    /// An edge that is not given is `cut` bandwidths beyond the bulk of the data. The share of the
    /// observations that this leaves out is noted.
    pub fn view(&self, windows: &[Window], exec: &Exec) -> Result<JointView> {
        let defaults = [Window::default(); 3];
        let windows = if windows.is_empty() { &defaults[..self.dimensions()] } else { windows };
        self.check_axes(windows.len(), "windows")?;
        let (scales, mut nodes, mut total) = (self.scales(), [Nodes::new(0.0, 0.0, 1); 3], 1_usize);
        for (axis, window) in windows.iter().enumerate() {
            nodes[axis] =
                self.nodes(axis, window, &scales).map_err(|error| error.at_column(axis))?;
            total = total.saturating_mul(nodes[axis].count);
            if total > MAX_NODES {
                let message = format!("the grid is past the limit of {MAX_NODES} nodes in all");
                return Err(Error::new(ErrorKind::TooLarge, message).at_column(axis));
            }
        }
        let coarse =
            (0..windows.len()).find_map(|axis| coarse_note(axis, nodes[axis], scales.detail[axis]));
        Ok(JointView {
            axes: nodes[..windows.len()].iter().map(|axis| axis.to_vec()).collect(),
            values: match &self.form {
                Form::Mixture(mixture) => mixture.on_grid(&nodes, exec)?,
                Form::Multiscale(estimate) => estimate.on_grid(&nodes, exec)?,
                Form::Transformed(estimate) => estimate.on_grid(&nodes, exec)?,
            },
            notes: self.outside_note(windows, &nodes).into_iter().chain(coarse).collect(),
        })
    }

    fn scales(&self) -> Scales {
        let cloud = &self.model.cloud;
        let [low, lower, upper, high] = cloud.quantiles([0.025, 0.25, 0.75, 0.975], 1024);
        let (widths, detail) = match &self.form {
            Form::Mixture(Mixture { estimator, .. }) => {
                let frame = estimator.frame();
                (frame.widths, frame.conditional_widths() * estimator.scale_range.0)
            }
            // A wide rung reaches no further than the normal curve that it fits.
            Form::Multiscale(estimate) => {
                let usual = (high - low) / 4.0 * cloud.independent_size.powf(-1.0 / 4.0);
                let detail = estimate.finest_detail();
                (estimate.bandwidth.widths.min(usual.max(detail / 2.0)), detail)
            }
            Form::Transformed(estimate) => {
                let (inner, [first, last]) =
                    (estimate.inner.scales(), [lower, upper].map(|x| estimate.slopes(x)));
                (inner.widths / first.min(last), inner.detail / first.max(last))
            }
        };
        // For normal data these fences are 5.9 standard deviations out.
        let margin = (high - low).min(3.0 * (upper - lower)) + widths;
        let (floor, ceiling) = (low - margin, high + margin);
        let (mut low, mut high) = (low, high);
        for &Point { position: x, .. } in &cloud.points {
            // Seldom true, even with heavy tails, so the branch costs nothing.
            let widens = |axis: usize| {
                let x = x[axis];
                (x < low[axis]) & (x >= floor[axis]) | (x > high[axis]) & (x <= ceiling[axis])
            };
            if widens(0) | widens(1) | widens(2) {
                low = DVec3::select(x.cmpge(floor), low.min(x), low);
                high = DVec3::select(x.cmple(ceiling), high.max(x), high);
            }
        }
        Scales { low, high, widths, detail }
    }

    fn nodes(&self, axis: usize, window: &Window, scales: &Scales) -> Result<Nodes> {
        let (support, Scales { low, high, widths, detail }) = (self.supports()[axis], scales);
        let margin = window.cut * widths[axis];
        let (from, to) = window.edges(match support.boundary {
            Boundary::Periodic => (support.lower, support.upper),
            _ => {
                ((low[axis] - margin).max(support.lower), (high[axis] + margin).min(support.upper))
            }
        })?;
        let (fewest, most) = USUAL_NODES[self.dimensions() - 2];
        let resolving = ((to - from) / detail[axis] + 2.0).clamp(fewest, most);
        let count = window.nodes.unwrap_or(resolving as usize);
        ensure!(count > 0, BadArgument, "the number of nodes must be at least 1");
        Ok(Nodes::new(from, to, count))
    }

    fn outside_note(&self, windows: &[Window], nodes: &[Nodes; 3]) -> Option<Note> {
        let (mut from, mut to) = (DVec3::NEG_INFINITY, DVec3::INFINITY);
        for (axis, (window, support)) in windows.iter().zip(self.supports()).enumerate() {
            if window.from.is_none() && nodes[axis].from > support.lower {
                from[axis] = nodes[axis].from;
            }
            if window.to.is_none() && nodes[axis].to < support.upper {
                to[axis] = nodes[axis].to;
            }
        }
        // With heavy tails, a branch for each point would be mispredicted.
        let outside = |point: &Point| {
            let beyond = (from - point.position).max(point.position - to).max_element();
            point.mass * f64::from(beyond > 0.0)
        };
        let mass: f64 = self.model.cloud.points.iter().map(outside).sum();
        (mass > 0.0).then(|| {
            let message = format!(
                "{}% of the sample is outside the window, and is in the estimate all the same",
                Brief(100.0 * mass)
            );
            Note::new(NoteKind::OutsideWindow, mass, message)
        })
    }
}

fn coarse_note(axis: usize, nodes: Nodes, detail: f64) -> Option<Note> {
    /// Up to this many widths apart, nodes still find a Gaussian's area to within 0.1%.
    const WIDEST_STEP: f64 = 1.5;
    (nodes.step > WIDEST_STEP * detail).then(|| {
        let message = format!(
            "the nodes are {} apart, too coarse to show a kernel that is {} wide; \
                 use more nodes or a narrower window",
            Brief(nodes.step),
            Brief(detail),
        );
        Note::new(NoteKind::CoarseWindow, nodes.step, message).at_column(axis)
    })
}

impl Mixture {
    fn on_grid(&self, nodes: &[Nodes; 3], exec: &Exec) -> Result<Vec<f64>> {
        let mut values = self.estimator.on_grid(&nodes.map(Nodes::to_vec), *exec)?;
        values.iter_mut().for_each(|value| *value = self.density(*value));
        Ok(values)
    }
}

impl Multiscale {
    fn on_grid(&self, nodes: &[Nodes; 3], exec: &Exec) -> Result<Vec<f64>> {
        let [across, along, up] = nodes.map(|axis| axis.count);
        let mut values = vec![0.0; across * along * up];
        // A chart is a sum over the axes, so each of their nodes is mapped only once.
        let mapped = |cluster: &Cluster| {
            let [xs, ys, zs] = [0, 1, 2].map(|axis| {
                let term = |x: f64| match self.cloud.supports[axis].excludes(x) {
                    true => (DVec3::ZERO, f64::NEG_INFINITY),
                    false => cluster.coordinates.along(axis, x),
                };
                Vec::from_iter(nodes[axis].to_vec().into_iter().map(term))
            });
            (Row::new(&xs), ys, zs)
        };
        let mapped = Vec::from_iter(self.clusters.iter().map(mapped));
        let mut rows = Vec::from_iter(values.chunks_mut(across));
        exec.share_slices(&mut rows, self.nanoseconds() / 8.0 * across as f64, |first, rows| {
            for (row, values) in (first..).zip(rows) {
                for (cluster, (xs, ys, zs)) in self.clusters.iter().zip(&mapped) {
                    let (y, z) = (ys[row % along], zs[row / along]);
                    xs.add(cluster, (y.0 + z.0, y.1 + z.1), values);
                }
            }
        })?;
        Ok(values)
    }
}
