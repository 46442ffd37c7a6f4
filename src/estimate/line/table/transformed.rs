//! The table of a transformed variable, carried back to the original scale.

use super::{GUIDE_STEPS, Panel, Table};
use crate::base::guide::Guide;
use crate::base::quadrature::GAUSS;
use crate::estimate::line::transformed::{Taper, Transformed, subdivided};

/// Over this much of the transformed scale, a quadratic follows the transform's slope to 10⁻⁵.
const WIDEST_PANEL: f64 = 1.0 / 16.0;

impl Panel {
    /// How far `y` is along the panel, from 0 to 1.
    fn place(&self, y: f64) -> f64 {
        ((y - self.from) / (self.to - self.from)).clamp(0.0, 1.0)
    }

    /// The probability between two `ends` that are close together, or of a whole point mass.
    fn tapered_mass(&self, ends: [f64; 2], taper: &Taper) -> f64 {
        let [before, through] = ends.map(|y| self.shape.share(self.place(y)));
        let share = if ends[0] < ends[1] { through - before } else { 1.0 };
        (self.through - self.below) * share * taper.at(ends[0].midpoint(ends[1]))
    }

    fn cuts(&self) -> Vec<f64> {
        subdivided(self.from, self.to, WIDEST_PANEL).collect()
    }
}

impl Table {
    /// The mean of the `taper` under the distribution.
    pub(in crate::estimate::line) fn tapered_area(&self, taper: &Taper) -> f64 {
        let over = |panel: &Panel| -> f64 {
            panel.cuts().windows(2).map(|ends| panel.tapered_mass([ends[0], ends[1]], taper)).sum()
        };
        self.panels.iter().map(over).sum()
    }

    /// Each panel keeps its probability, but for the taper. Wide ones are split, and all get a new shape.
    pub(in crate::estimate::line) fn back_transformed(&self, estimate: &Transformed) -> Self {
        let mut table = Self { panels: Vec::new(), guide: Guide::default(), nodes: Vec::new() };
        let node = |&(y, density): &(f64, f64)| {
            let x = estimate.original(y);
            // Beside a bound that is not 0, the nearest float can be far from a node on this scale.
            let has_moved = (estimate.axis.map.forward(x) - y).abs() > 1e-6;
            (x, if has_moved { estimate.pdf(x) } else { estimate.density(x, y, density) })
        };
        table.nodes.extend(self.nodes.iter().map(node));
        for panel in &self.panels {
            let ends = panel.cuts();
            for piece in ends.windows(2) {
                table.add_piece(panel, [piece[0], piece[1]], estimate);
            }
            let cuts = ends[1..ends.len() - 1].iter().map(|&y| estimate.original(y));
            table.nodes.extend(cuts.map(|x| (x, estimate.pdf(x))));
        }
        table.nodes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let total = table.total();
        for panel in &mut table.panels {
            (panel.below, panel.through) = (panel.below / total, panel.through / total);
        }
        table.guide = Guide::new(&table.panels, GUIDE_STEPS, |panel| panel.through);
        table
    }

    /// Adds the part of a transformed `panel` between two `ends`.
    fn add_piece(&mut self, panel: &Panel, ends: [f64; 2], estimate: &Transformed) {
        let mass = panel.tapered_mass(ends, &estimate.taper);
        let [from, to] = ends.map(|y| estimate.original(y));
        let heights = GAUSS.map(|(node, _)| {
            let x = from + node * (to - from);
            let y = estimate.axis.map.forward(x);
            estimate.density(x, y, panel.shape.density(panel.place(y))) * (to - from)
        });
        let area: f64 =
            heights.iter().zip(GAUSS).map(|(height, (_, weight))| weight * height).sum();
        let densities = heights.map(|height| height / area * mass / (to - from));
        if densities.iter().all(|density| density.is_finite()) {
            self.add(from, to, densities);
        } else {
            // A point mass, or a piece too near a bound for floating point to give it a width.
            self.push(from, to, mass, [1.0 / 3.0; 2]);
        }
    }
}
