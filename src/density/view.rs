//! Where an estimate is shown. The window never changes the estimate itself.

use super::{Density, Quantity};
use crate::error::{Brief, Note, NoteKind, Result, ensure};
use crate::exec::Exec;
use crate::kernel::Kernel;

/// The most nodes that a view may have.
pub const MAX_NODES: usize = 1 << 26;

/// The number of even nodes, where it is enough to resolve the estimate.
const USUAL_NODES: usize = 512;

/// Bandwidths from the data to the default window's edge.
const USUAL_CUT: f64 = 4.0;

/// How far from 1 the trapezoid area over resolving nodes may be.
const AREA_TOL: f64 = 9e-4;

/// The part of the line to show, and how finely.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    /// The first node. By default, `cut` bandwidths below the data.
    pub from: Option<f64>,
    /// The last node. By default, `cut` bandwidths above the data.
    pub to: Option<f64>,
    /// The number of even nodes. By default 512 if they resolve the estimate, and otherwise as
    /// many as it takes, with empty stretches skipped.
    pub nodes: Option<usize>,
    /// Bandwidths from the data to an edge that is not given: 4 by default.
    pub cut: f64,
}

impl Default for Window {
    fn default() -> Self {
        Self { from: None, to: None, nodes: None, cut: USUAL_CUT }
    }
}

/// An estimate at a row of nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct View {
    /// The nodes, in order.
    pub x: Vec<f64>,
    /// The density at each.
    pub y: Vec<f64>,
    /// What to know about the nodes.
    pub notes: Vec<Note>,
}

impl View {
    fn area(&self) -> f64 {
        let panels = self.x.windows(2).zip(self.y.windows(2));
        panels.map(|(x, y)| (x[1] - x[0]) * (y[0] + y[1]) / 2.0).sum()
    }
}

impl Density {
    /// The estimate over a window, ready to plot or to integrate.
    pub fn view(&self, window: &Window, exec: &Exec) -> Result<View> {
        let (from, to) = self.edges(window)?;
        let Some(nodes) = window.nodes else {
            return self.resolved(from, to, *exec);
        };
        ensure!(nodes > 0, BadArgument, "the number of nodes must be at least 1");
        ensure!(nodes <= MAX_NODES, TooLarge, "{nodes} nodes are past the limit of {MAX_NODES}");
        let mut view = self.at_nodes(even(from, to, nodes).collect(), exec)?;
        let spacing = (to - from) / (nodes - 1) as f64;
        if nodes > 1 && spacing > self.bandwidth {
            let message = format!(
                "the nodes are {} apart, too coarse to show a bandwidth of {}; \
                 use more nodes or a narrower window",
                Brief(spacing),
                Brief(self.bandwidth),
            );
            view.notes.push(Note::new(NoteKind::CoarseWindow, spacing, message));
        }
        Ok(view)
    }

    fn edges(&self, window: &Window) -> Result<(f64, f64)> {
        let margin = window.cut * self.bandwidth;
        let from = window.from.unwrap_or(self.atoms[0].position - margin);
        let to = window.to.unwrap_or(self.atoms[self.atoms.len() - 1].position + margin);
        ensure!(window.cut.is_finite(), BadArgument, "cut must be finite, not {}", window.cut);
        ensure!(
            from <= to && (to - from).is_finite(),
            BadArgument,
            "the window must be finite and run upwards, but it is from {} to {}",
            Brief(from),
            Brief(to)
        );
        Ok((from, to))
    }

    fn at_nodes(&self, x: Vec<f64>, exec: &Exec) -> Result<View> {
        let mut y = vec![0.0; x.len()];
        self.evaluate(Quantity::Pdf, &x, &mut y, exec)?;
        Ok(View { x, y, notes: Vec::new() })
    }

    /// Nodes close enough that the trapezoid rule finds all of the mass.
    fn resolved(&self, from: f64, to: f64, mut exec: Exec) -> Result<View> {
        // At this spacing the rule is exact for Gaussians to 10⁻⁸.
        let mut spacing = self.bandwidth;
        if self.kernel != Kernel::Gaussian {
            // Corners and jumps make its error depend on the data, so it has to be measured.
            let whole = self.edges(&Window::default())?;
            spacing = (spacing / 2.0).min((whole.1 - whole.0) / (USUAL_NODES - 1) as f64);
            loop {
                let view = self.spaced(whole.0, whole.1, spacing, &exec.step(0.3))?;
                if (view.area() - 1.0).abs() <= AREA_TOL || !view.notes.is_empty() {
                    if whole == (from, to) {
                        return Ok(view);
                    }
                    break;
                }
                spacing /= 2.0;
            }
        }
        self.spaced(from, to, spacing, &exec)
    }

    /// Nodes at most `spacing` apart wherever the estimate has mass.
    fn spaced(&self, from: f64, to: f64, spacing: f64, exec: &Exec) -> Result<View> {
        let usual_steps = (USUAL_NODES - 1) as f64;
        let can_resolve = |x: f64| 2.0 * x.abs() * f64::EPSILON < spacing;
        if (to - from) / usual_steps <= spacing && can_resolve(from) {
            return self.at_nodes(even(from, to, USUAL_NODES).collect(), exec);
        }
        let reach = (self.kernel.reach() + 0.01) * self.bandwidth;
        let margin = reach.min(5.0 * self.bandwidth);
        let (stretches, too_narrow): (Vec<_>, Vec<_>) = (self.stretches(margin))
            .map(|(start, end)| (start.max(from), end.min(to)))
            .filter(|(start, end)| start <= end)
            .partition(|&(start, end)| can_resolve(start) && can_resolve(end));
        let length: f64 = stretches.iter().map(|(start, end)| end - start).sum();
        let step = spacing.min(length / usual_steps);
        ensure!(
            length / spacing + 4.0 * stretches.len() as f64 <= MAX_NODES as f64,
            TooLarge,
            "it takes over {MAX_NODES} nodes to resolve this estimate; give their number"
        );

        // A node where the density is exactly 0 keeps a long gap from adding area.
        let (mut x, guard) = (Vec::new(), reach - margin);
        let nexts = stretches.iter().skip(1).map(|next| next.0).chain([to]);
        x.extend(Some(from).filter(|_| too_narrow.first().is_none_or(|first| first.0 > from)));
        for (&(start, end), next) in stretches.iter().zip(nexts) {
            let before = Some(start - guard).filter(|&before| before > from);
            let after = Some(end + guard).filter(|&after| after < next);
            let nodes = even(start, end, ((end - start) / step).ceil() as usize + 1);
            for node in before.into_iter().chain(nodes).chain(after) {
                if x.last().is_none_or(|&last| node > last) {
                    x.push(node);
                }
            }
        }
        if x.last().is_none_or(|&last| last < to && too_narrow.last().is_none_or(|s| s.1 < to)) {
            x.push(to);
        }
        let mut view = self.at_nodes(x, exec)?;
        if !too_narrow.is_empty() {
            let message = "part of the estimate is too narrow for its distance from zero, \
                           so no nodes can show it";
            view.notes.push(Note::new(NoteKind::CoarseWindow, spacing, message.into()));
        }
        Ok(view)
    }

    /// The disjoint intervals within `margin` of an atom.
    fn stretches(&self, margin: f64) -> impl Iterator<Item = (f64, f64)> {
        let runs = self.atoms.chunk_by(move |a, b| b.position - a.position <= 2.0 * margin);
        runs.map(move |run| (run[0].position - margin, run[run.len() - 1].position + margin))
    }
}

/// `nodes` points from `from` to exactly `to`; a single node is `from`.
fn even(from: f64, to: f64, nodes: usize) -> impl Iterator<Item = f64> {
    let last = nodes as i32 - 1;
    let step = (to - from) / f64::from(last.max(1));
    (0..last).map(move |k| from + f64::from(k) * step).chain([if last == 0 { from } else { to }])
}
