//! Local maxima.

use crate::base::error::Result;
use crate::base::exec::{Exec, uncancelled};
use crate::base::root::{Bracket, edge};
use crate::base::support::Boundary;
use crate::estimate::line::Density;

/// A local maximum of a density.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mode {
    /// Where it is: the middle, if its top is flat.
    pub x: f64,
    /// The density there.
    pub density: f64,
}

impl Density {
    /// The local maxima, highest first. A bound is one if the density falls away from it.
    ///
    /// A bump counts only if the density falls on both sides by more than the fit's own error. In
    /// a multiscale estimate it must also hold a part of one observation.
    pub fn modes(&self) -> Vec<Mode> {
        uncancelled(|exec| self.modes_with(exec))
    }

    /// Like [`modes`](Self::modes), with a choice of threads and a report of progress.
    pub fn modes_with(&self, exec: &Exec) -> Result<Vec<Mode>> {
        self.modes_above(0.0, *exec)
    }

    /// Those of the modes that have a node above `least`.
    pub(super) fn modes_above(&self, least: f64, mut exec: Exec) -> Result<Vec<Mode>> {
        const VALUES_PER_SUMMIT: f64 = 50.0;
        let mut nodes = self.tabulate(&exec.step(0.5))?.nodes.clone();
        if self.support().boundary == Boundary::Periodic {
            // Cut the circle where no mode is.
            let lowest = (0..nodes.len()).min_by(|&a, &b| nodes[a].1.total_cmp(&nodes[b].1));
            let cut = lowest.unwrap_or(0);
            nodes[..cut].iter_mut().for_each(|node| node.0 += self.support().width());
            nodes.rotate_left(cut);
        }
        // Rounding is a share of the peak on the scale on which the sums were taken.
        let slope = |x: f64| self.transformed().map_or(1.0, |estimate| estimate.slope(x));
        let peak = nodes.iter().map(|node| node.1 / slope(node.0)).fold(0.0, f64::max);
        let (relative, rounding) = (self.tol().clamp(1e-9, 1e-4), 1e-13 * peak);
        let least_fall =
            |x: f64| self.multiscale().map_or(0.0, |it| it.least_bump(x).min(peak / 2.0));
        let is_below = |low: f64, (x, high): (f64, f64)| {
            low < high * (1.0 - relative) - rounding * slope(x) && high - low > least_fall(x)
        };

        let (mut tops, mut valley, mut climbing) = (Vec::new(), 0.0, None);
        for (index, &(x, density)) in nodes.iter().enumerate() {
            match climbing {
                None if is_below(valley, (x, density)) => climbing = Some(index),
                None => valley = density.min(valley),
                Some(top) if density > nodes[top].1 => climbing = Some(index),
                Some(top) if is_below(density, nodes[top]) => {
                    tops.push(top);
                    (valley, climbing) = (density, None);
                }
                Some(_) => {}
            }
        }
        tops.extend(climbing);
        tops.retain(|&top| nodes[top].1 > least);
        let mut modes = vec![Mode { x: 0.0, density: 0.0 }; tops.len()];
        let nanoseconds = VALUES_PER_SUMMIT * self.estimate().nanoseconds();
        exec.fill(&mut modes, nanoseconds, |index| self.summit(&nodes, tops[index]))?;
        modes.sort_by(|a, b| b.density.total_cmp(&a.density));
        Ok(modes)
    }

    /// Between its jumps, a fixed rectangular estimate has no slope to follow.
    pub(super) fn has_slope(&self) -> bool {
        self.kernel().derivatives() > 0 || self.model().variation.is_some()
    }

    /// The maximum next to the node `top`.
    fn summit(&self, nodes: &[(f64, f64)], top: usize) -> Mode {
        const LEVEL: f64 = 1e-12;
        let support = self.support();
        let is_periodic = support.boundary == Boundary::Periodic;
        let wrap = |x: f64| if is_periodic && x > support.upper { x - support.width() } else { x };
        let (x, height) = nodes[top];
        let is_level = |density: f64| density >= height * (1.0 - LEVEL);
        let before = nodes[..top].iter().rev().take_while(|node| is_level(node.1)).count();
        let after = nodes[top + 1..].iter().take_while(|node| is_level(node.1)).count();
        let left = nodes[top.saturating_sub(before + 1)].0;
        let right = nodes[(top + after + 1).min(nodes.len() - 1)].0;

        let nudge = 1e-4 * (right - left);
        let smooth = |x: f64| self.estimate().pdf(wrap(x));
        let rise = |x: f64| smooth(x + nudge) - smooth(x - nudge);
        let mut summit = x;
        if self.has_slope() {
            let mut bracket = Bracket::new((left, rise(left)), (right, rise(right)));
            while let Some(x) = bracket.trial(1e-10 * (right - left)) {
                bracket.narrow(x, rise(x));
            }
            summit = bracket.inside;
        }
        let is_on_top = |x: f64| is_level(self.pdf(wrap(x)));
        let x = wrap(if self.pdf(wrap(summit)) > height * (1.0 + LEVEL) {
            summit
        } else if before + after == 0 && (x == support.lower || x == support.upper) {
            x
        } else {
            edge(x, left, is_on_top).midpoint(edge(x, right, is_on_top))
        });
        let x = self.point_mass_near(x).unwrap_or(x);
        Mode { x, density: self.pdf(x) }
    }
}
