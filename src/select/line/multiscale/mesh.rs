//! The cells in which the rungs are scored: narrow where the data are dense or uneven, and growing
//! steadily away from there. A rung is tried only where the cells resolve it.

use std::ops::Range;

use super::resolution::Resolution;
use crate::base::envelope::Envelope;
use crate::base::grid::{Atom, skip, totals};
use crate::base::kernel::lanes::{at_least, at_most};
use crate::diagnosis::ramp;
use crate::summary::line::Summary;

/// Away from the data, a cell is this share of its distance wider than those among them.
const GROWTH: f64 = 0.2;

/// A cell's width over that of the window that it lies in.
const CELL_SHARE: f64 = 0.7;

/// Between these squares of Kuiper's statistic, a window's cells narrow to half, and beyond them it
/// is split. An even spread exceeds the first about once in 500 windows.
const UNEVEN: [f64; 2] = [5.0, 8.0];

/// One cell of the line.
#[derive(Clone, Debug)]
pub(super) struct Cell {
    pub from: f64,
    pub to: f64,
    /// The width that was wanted here, before the ends were moved to lie between atoms.
    pub resolution: f64,
    pub atoms: Range<usize>,
}

impl Cell {
    pub fn middle(&self) -> f64 {
        self.from.midpoint(self.to)
    }

    pub fn width(&self) -> f64 {
        self.to - self.from
    }
}

/// Where a mesh lies.
pub(super) struct Extent<'a> {
    /// These hold the atoms, and a cell ends at each.
    pub core: [f64; 2],
    pub whole: [f64; 2],
    pub is_circle: bool,
    pub resolution: Resolution,
    pub summary: &'a Summary,
}

/// The data ask for cells this narrow or narrower, and the summary's own are too wide for that.
pub(super) struct Unresolved(pub f64);

/// The width wanted at each place.
struct Widths<'a> {
    for_data: Envelope,
    resolution: &'a Resolution,
}

impl Widths<'_> {
    fn at(&self, x: f64) -> f64 {
        self.for_data.at(x).max(self.resolution.finest_at(x))
    }
}

/// The cells, in order, for sorted atoms that are worth `size` independent observations.
pub(super) fn cells(atoms: &[Atom], size: f64, extent: &Extent) -> Result<Vec<Cell>, Unresolved> {
    let Extent { core, whole, resolution, .. } = extent;
    let widths = Widths { for_data: widths(atoms, size, extent)?, resolution };
    let mut cells = outwards(&widths, core[0], whole[0], 0);
    cells.reverse();
    // The cells are laid from the median outwards, so that they move little when the data do.
    let median = median(atoms);
    let mut ends = walk(&widths, median, core[0]);
    ends.reverse();
    ends.extend(walk(&widths, median, core[1]));
    let (mut from, mut start) = (core[0], 0);
    for mut to in ends.into_iter().chain([core[1]]) {
        let end =
            if to == core[1] { atoms.len() } else { skip(atoms, start, |atom| atom.position < to) };
        if (1..atoms.len()).contains(&end)
            && atoms[end].position - atoms[end - 1].position < 1.5 * widths.at(to)
        {
            // Rounded and binned values stand for all that is nearer to them than to the next.
            to = between(atoms, end);
        }
        if to > from {
            cells.push(Cell {
                from,
                to,
                resolution: widths.at(from.midpoint(to)),
                atoms: start..end,
            });
            (from, start) = (to, end);
        }
    }
    cells.extend(outwards(&widths, core[1], whole[1], atoms.len()));
    Ok(cells)
}

fn median(atoms: &[Atom]) -> f64 {
    // Each atom has half of its mass on either side, and the distribution is linear between them.
    let mut below = atoms[0].mass / 2.0;
    for two in atoms.windows(2) {
        let mass = two[0].mass.midpoint(two[1].mass);
        if below + mass >= 0.5 {
            return two[0].position
                + (two[1].position - two[0].position) * ((0.5 - below) / mass).max(0.0);
        }
        below += mass;
    }
    atoms[atoms.len() - 1].position
}

/// The ends of cells of the wanted `widths`, from that around the `middle` up to the `end`.
fn walk(widths: &Widths, middle: f64, end: f64) -> Vec<f64> {
    let (direction, mut width, mut ends) = ((end - middle).signum(), widths.at(middle), Vec::new());
    let mut at = middle + direction * width / 2.0;
    loop {
        width = widths.at(at + direction * width / 2.0);
        if direction * (end - at) < width / 2.0 {
            return ends;
        }
        ends.push(at);
        at += direction * width;
    }
}

fn between(atoms: &[Atom], index: usize) -> f64 {
    atoms[index - 1].position.midpoint(atoms[index].position)
}

/// Empty cells from `start` towards `end`, beside the atom of this `index`.
fn outwards(widths: &Widths, start: f64, end: f64, index: usize) -> Vec<Cell> {
    let (mut cells, mut near) = (Vec::new(), start);
    while near != end {
        let resolution = widths.at(near) / (1.0 - GROWTH / 2.0);
        let is_last = (end - near).abs() < 1.5 * resolution;
        let far = if is_last { end } else { near + resolution.copysign(end - start) };
        cells.push(Cell {
            from: near.min(far),
            to: near.max(far),
            resolution,
            atoms: index..index,
        });
        near = far;
    }
    cells
}

/// The width that the data ask for, from windows of equal mass in which the data show no structure.
fn widths(atoms: &[Atom], size: f64, extent: &Extent) -> Result<Envelope, Unresolved> {
    /// Ten times as many windows as a smooth density has features worth fitting. More than the
    /// greatest number are left to the test of evenness to ask for. It is odd, so that one
    /// window has the median in its middle.
    fn window_count(size: f64) -> f64 {
        2.0 * (1.25 * size.powf(0.45)).min(32.0).floor() + 1.0
    }
    let (count, &Extent { core, is_circle, .. }) = (window_count(size), extent);
    let mut windows = Windows { extent, breaks: vec![core[0]], widths: Vec::new() };
    let (mut start, mut below, mut next, mut tested_from) = (0, 0.0, 1.0, core[0]);
    for index in 1..atoms.len() {
        let (last, atom) = (&atoms[index - 1], &atoms[index]);
        below += last.mass;
        // An atom that a break would halve goes with the outer window, on either side alike.
        let middle = below + atom.mass / 2.0;
        let reached = middle * count + 1e-6_f64.copysign(middle - 0.5);
        if reached > next {
            // The break is at the quantile itself, which hardly depends on the summary's cells.
            let short =
                (middle - next.midpoint(reached.floor()) / count) / last.mass.midpoint(atom.mass);
            let to =
                atom.position - (atom.position - last.position) * short.clamp(1e-3, 1.0 - 1e-3);
            let tested = [tested_from, between(atoms, index)];
            windows.extend_to(to, &atoms[start..index], tested)?;
            (start, next, tested_from) = (index, reached.ceil(), tested[1]);
        }
    }
    windows.extend_to(core[1], &atoms[start..], [tested_from, core[1]])?;
    Ok(Envelope::new(windows.breaks, windows.widths, GROWTH, is_circle))
}

struct Windows<'a> {
    extent: &'a Extent<'a>,
    breaks: Vec<f64>,
    widths: Vec<f64>,
}

impl Windows<'_> {
    /// Adds a window that holds these `atoms`, halved until they are spread evenly in each part.
    /// They stand for all of the `tested` interval.
    fn extend_to(&mut self, to: f64, atoms: &[Atom], tested: [f64; 2]) -> Result<(), Unresolved> {
        /// A cell holds at least this many floating-point numbers, and of the summary's cells.
        const LEAST_FLOATS: f64 = 64.0;
        const LEAST_ATOMS: f64 = 2.0;
        let (from, Extent { summary, resolution, .. }) =
            (self.breaks[self.breaks.len() - 1], self.extent);
        let (middle, floats) = (from.midpoint(to), f64::EPSILON * from.abs().max(to.abs()));
        let finest = resolution.finest_at(middle).max(LEAST_FLOATS * floats);
        let (width, rounding) =
            ((CELL_SHARE * (to - from)).max(finest), resolution.step_at(middle));
        let resolved = LEAST_ATOMS * summary.width_at(middle);
        if width < resolved && !atoms.is_empty() {
            return Err(Unresolved(resolved));
        }
        let unevenness = self.unevenness(atoms, tested, rounding);
        if unevenness == 1.0 && to - from > 1.5 * finest {
            let count = atoms.partition_point(|atom| atom.position < middle);
            let (low, high) = atoms.split_at(count);
            // A cell or a step of rounding goes whole to one half. Two whole steps are a gap.
            let step = summary.width_at(middle).max(rounding);
            let is_in_step = (1..atoms.len()).contains(&count)
                && high[0].position - low[count - 1].position < 1.99 * step;
            let split = if is_in_step { between(atoms, count) } else { middle };
            self.extend_to(middle, low, [tested[0], split])?;
            return self.extend_to(to, high, [split, tested[1]]);
        }
        self.breaks.push(to);
        self.widths.push((width * (1.0 - unevenness / 2.0)).max(finest).max(resolved));
        Ok(())
    }

    /// From 0 to 1, by Kuiper's statistic, which is as keen on a spike in the middle as at an end.
    /// Each atom is taken to be as evenly spread as its cell or its step of rounding allows.
    fn unevenness(&self, atoms: &[Atom], [from, to]: [f64; 2], rounding: f64) -> f64 {
        /// So small a probability is not worth finer cells, however many observations show it.
        const NEGLIGIBLE: f64 = 1e-4;
        let summary = self.extent.summary;
        let [mass, self_pairs] = totals(atoms, |atom| [atom.mass, atom.self_pairs]);
        let (density, mut below, mut most, mut least) = (mass / (to - from), 0.0, 0.0, 0.0);
        let variance = self_pairs + NEGLIGIBLE * NEGLIGIBLE / UNEVEN[1];
        for group in atoms.chunks(32) {
            for atom in group {
                let step = at_least(summary.width_at(atom.position), rounding);
                let before = below - density * (atom.position - step / 2.0 - from);
                let after = before + (atom.mass - density * step);
                (least, most) = (at_most(before, least), at_least(after, most));
                below += atom.mass;
            }
            // The statistic only grows, and in a long tail it is soon plain.
            if (most - least).powi(2) >= UNEVEN[1] * variance {
                return 1.0;
            }
        }
        ramp((most - least).powi(2) / variance, UNEVEN[0], UNEVEN[1])
    }
}
