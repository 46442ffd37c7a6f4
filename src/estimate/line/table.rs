//! Any estimate as a distribution: a row of panels, with a quadratic density on each.
//!
//! The quadratics are never negative, so the distribution function never falls, and quantiles
//! are its exact inverse.

mod transformed;

use super::{Estimate, Model, Stretch, accuracy};
use crate::base::error::Result;
use crate::base::exec::{Exec, vectorised};
use crate::base::grid::{Atom, skip, totals};
use crate::base::guide::Guide;
use crate::base::quadrature::{self, GAUSS};
use crate::base::support::Support;

const GUIDE_STEPS: usize = 1 << 10;

#[derive(Clone, Copy, Debug)]
struct Panel {
    from: f64,
    to: f64,
    /// The probability below the panel, and below its end.
    below: f64,
    through: f64,
    shape: Shape,
}

impl Panel {
    /// The point with `share` of the panel's mass below it, from a guess `t` of its width.
    fn position_of(&self, share: f64, mut t: f64) -> f64 {
        // Newton's method, inside a shrinking bracket.
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..f64::MANTISSA_DIGITS {
            let miss = self.shape.share(t) - share;
            if miss.abs() <= 4.0 * f64::EPSILON * share {
                break;
            }
            *(if miss < 0.0 { &mut low } else { &mut high }) = t;
            let next = t - miss / self.shape.density(t);
            t = if next > low && next < high { next } else { low.midpoint(high) };
        }
        (self.from + t * (self.to - self.from)).min(self.to)
    }
}

/// The first two of a density's Bernstein coefficients on [0, 1], scaled so that all three sum
/// to 1.
#[derive(Clone, Copy, Debug)]
struct Shape([f64; 2]);

impl Shape {
    /// The mass below `t`.
    #[inline(always)]
    fn share(self, t: f64) -> f64 {
        let ([first, second], s) = (self.0, 1.0 - t);
        t * (3.0 * s * (s * first + t * (first + second)) + t * t)
    }

    #[inline(always)]
    fn density(self, t: f64) -> f64 {
        let ([first, second], s) = (self.0, 1.0 - t);
        3.0 * (s * s * first + 2.0 * s * t * second + t * t * (1.0 - first - second))
    }

    /// The inverse of [`share`](Self::share) where the density is nearly flat, as it mostly is.
    /// It has no branches, so that many can be taken at once.
    #[inline(always)]
    fn guess(self, share: f64) -> f64 {
        const NEWTON_STEPS: usize = 3;
        let mut t = share;
        for _ in 0..NEWTON_STEPS {
            let next = t - (self.share(t) - share) / self.density(t);
            t = if (next > 0.0) & (next < 1.0) { next } else { t };
        }
        t
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Table {
    /// In order, each with some mass.
    panels: Vec<Panel>,
    guide: Guide,
    /// Points that show every feature, with the density at each. Gaps are edged with zeros.
    pub nodes: Vec<(f64, f64)>,
}

impl Table {
    pub(super) fn new(model: &Model, estimate: &Estimate, exec: &Exec) -> Result<Self> {
        let (width, corners) = (accuracy::panel_width(model.tol, model.kernel), estimate.corners());
        let mut table = Self { panels: Vec::new(), guide: Guide::default(), nodes: Vec::new() };
        let stretches = estimate.stretches(model.kernel.practical_reach());
        let atoms = model.all_atoms(&exec.finished())?;
        let knots_of = |(index, stretch): (usize, &Stretch)| {
            let Stretch { from, to, bandwidth } = *stretch;
            let [before, after] = neighbours(&stretches, index, &model.support);
            let is_apart = before < from && to < after && model.kernel.derivatives() > 0;
            let width = width * if is_apart { widening(inside(atoms, from, to)) } else { 1.0 };
            match stretch.admits(width / 2.0) {
                true => quadrature::knots(from, to, width * bandwidth, &corners),
                false => Vec::new(),
            }
        };
        let knots: Vec<Vec<f64>> = stretches.iter().enumerate().map(knots_of).collect();
        let rules = knots.iter().flat_map(|knots| quadrature::nodes(knots));
        let nodes: Vec<f64> = rules.map(|(node, _)| node).collect();
        let densities = estimate.pdf_along(&nodes, &model.support, exec)?;
        let mut panels = nodes.as_chunks::<3>().0.iter().zip(densities.as_chunks::<3>().0);
        let mut point_masses = model.blend.as_ref().map_or(&[][..], |blend| &blend.point_masses);
        for (index, (stretch, knots)) in stretches.iter().zip(&knots).enumerate() {
            let (from, to) = (stretch.from, stretch.to);
            let [before, after] = neighbours(&stretches, index, &model.support);
            table.nodes.extend((from > before).then_some((from.next_down(), 0.0)));
            table.nodes.push((from, estimate.pdf(from)));
            for (ends, (&nodes, &densities)) in knots.windows(2).zip(&mut panels) {
                table.add_point_masses(&mut point_masses, ends[0]);
                let smooth = [0, 1, 2].map(|k| densities[k] - estimate.spikes_at(nodes[k]));
                table.add(ends[0], ends[1], smooth);
                table.nodes.extend(nodes.into_iter().zip(densities));
            }
            if knots.is_empty() {
                // Floating point cannot show the shape of mass this far out, only its place.
                for atom in inside(atoms, from, to) {
                    table.nodes.push((atom.position, estimate.pdf(atom.position)));
                    table.push(atom.position, atom.position, atom.mass, [1.0 / 3.0; 2]);
                }
            }
            table.nodes.push((to, estimate.pdf(to)));
            table.nodes.extend((to < after).then_some((to.next_up(), 0.0)));
        }
        table.add_point_masses(&mut point_masses, f64::INFINITY);
        let total = table.total();
        for panel in &mut table.panels {
            (panel.below, panel.through) = (panel.below / total, panel.through / total);
        }
        table.guide = Guide::new(&table.panels, GUIDE_STEPS, |panel| panel.through);
        Ok(table)
    }

    fn total(&self) -> f64 {
        self.panels.last().map_or(0.0, |last| last.through)
    }

    fn push(&mut self, from: f64, to: f64, mass: f64, shape: [f64; 2]) {
        if mass > 0.0 {
            let below = self.total();
            self.panels.push(Panel { from, to, below, through: below + mass, shape: Shape(shape) });
        }
    }

    /// Takes those up to `x` from the front of the `masses`, as panels of no width.
    fn add_point_masses(&mut self, masses: &mut &[(f64, f64)], x: f64) {
        while let [(value, probability), ref rest @ ..] = **masses
            && value <= x
        {
            self.push(value, value, probability, [1.0 / 3.0; 2]);
            *masses = rest;
        }
    }

    /// Adds a panel, given the densities at its [`GAUSS`] nodes.
    fn add(&mut self, from: f64, to: f64, densities: [f64; 3]) {
        let [left, middle, right] = densities.map(|density| density * (to - from));
        let mass = GAUSS[0].1 * (left + right) + GAUSS[1].1 * middle;
        // The parabola through the three values, at the ends and by its middle control point.
        let stretch = 0.5 / (GAUSS[2].0 - 0.5);
        let rise = (right - left) / 2.0 * stretch;
        let bow = (left.midpoint(right) - middle) * stretch * stretch;
        let controls = [middle + bow - rise, middle - bow, middle + bow + rise].map(|c| c.max(0.0));
        let sum: f64 = controls.iter().sum();
        self.push(from, to, mass, [controls[0] / sum, controls[1] / sum]);
    }

    pub fn cdf(&self, x: f64) -> f64 {
        match self.panels.get(self.panels.partition_point(|panel| panel.to <= x)) {
            None => 1.0,
            Some(panel) if x <= panel.from => panel.below,
            Some(panel) => {
                let share = panel.shape.share((x - panel.from) / (panel.to - panel.from));
                (panel.below + share * (panel.through - panel.below)).min(panel.through)
            }
        }
    }

    /// The least x at which the distribution function reaches `probability`.
    pub fn quantile(&self, probability: f64) -> f64 {
        let (panel, share) = self.locate(probability);
        panel.position_of(share, panel.shape.guess(share))
    }

    /// Replaces each of the `probabilities` by its [`quantile`](Self::quantile).
    pub fn quantiles(&self, probabilities: &mut [f64]) {
        const LANES: usize = 16;
        let (groups, rest) = probabilities.as_chunks_mut::<LANES>();
        rest.iter_mut().for_each(|probability| *probability = self.quantile(*probability));
        vectorised(
            #[inline(always)]
            || {
                for group in groups {
                    let (mut panels, mut shapes) =
                        ([&self.panels[0]; LANES], [Shape([0.0; 2]); LANES]);
                    for lane in 0..LANES {
                        (panels[lane], group[lane]) = self.locate(group[lane]);
                        shapes[lane] = panels[lane].shape;
                    }
                    let mut guesses = [0.0; LANES];
                    for lane in 0..LANES {
                        guesses[lane] = shapes[lane].guess(group[lane]);
                    }
                    for lane in 0..LANES {
                        group[lane] = panels[lane].position_of(group[lane], guesses[lane]);
                    }
                }
            },
        );
    }

    /// The panel in which a probability is reached, and the share of its mass that that takes.
    #[inline(always)]
    fn locate(&self, probability: f64) -> (&Panel, f64) {
        let panel = &self.panels[self.guide.find(&self.panels, probability, |panel| panel.through)];
        (panel, (probability - panel.below) / (panel.through - panel.below))
    }

    /// The first and last points with any mass.
    pub fn range(&self) -> (f64, f64) {
        (self.panels[0].from, self.panels[self.panels.len() - 1].to)
    }

    /// The mean of `f` under the distribution.
    pub fn expectation(&self, f: impl Fn(f64) -> f64) -> f64 {
        let over = |panel: &Panel| {
            let at = |t: f64| panel.shape.density(t) * f(panel.from + t * (panel.to - panel.from));
            (panel.through - panel.below) * GAUSS.iter().map(|&(t, w)| w * at(t)).sum::<f64>()
        };
        // A panel whose mass is lost in rounding must not multiply an infinite value by 0.
        self.panels.iter().filter(|panel| panel.through > panel.below).map(over).sum()
    }
}

/// The end of the stretch before that of this `index`, and the start of the next, or the bounds.
fn neighbours(stretches: &[Stretch], index: usize, support: &Support) -> [f64; 2] {
    [
        stretches[..index].last().map_or(support.lower, |last| last.to),
        stretches.get(index + 1).map_or(support.upper, |next| next.from),
    ]
}

fn inside(atoms: &[Atom], from: f64, to: f64) -> &[Atom] {
    let later = &atoms[atoms.partition_point(|atom| atom.position < from)..];
    &later[..skip(later, 0, |atom| atom.position <= to)]
}

/// How many times wider the panels may be under `atoms` that are apart from all others. Their error
/// goes as their mass times the fourth power of the width. A small bandwidth leaves thousands of
/// lone observations, which would otherwise take most of the table.
fn widening(atoms: &[Atom]) -> f64 {
    /// Each such stretch may err by this share of what the whole table does.
    const SHARE: f64 = 0.01;
    const MOST: f64 = 4.0;
    let [mass] = totals(atoms, |atom| [atom.mass]);
    (SHARE / mass).sqrt().sqrt().clamp(1.0, MOST)
}
