//! From the cells of an open summary to the summary that a pass over its rows would have made.

use super::Cell;
use super::spikes::Spikes;
use crate::base::grid::{Atom, MEAN_PRECISION, power_of_two_below};
use crate::base::support::Support;
use crate::sample::MAX_ROWS;
use crate::summary::line::binning::GradedCells;
use crate::summary::line::pilot::Pilot;
use crate::summary::line::reduce::MOST_SORTED;
use crate::summary::line::{Resolution, Summary, Ties, exact, ties};

/// Wide cells are spread over at most this many atoms in all, and this many for each cell.
const MOST_PIECES: usize = 1 << 22;
const MOST_PIECES_PER_CELL: usize = 32;

/// What an open summary holds at one moment.
#[derive(Clone, Debug)]
pub(crate) struct Snapshot {
    pub cells: Vec<Cell>,
    /// The least and the greatest observation.
    pub extremes: [f64; 2],
}

impl Snapshot {
    /// The greatest [blur](Cell::blur) at this bandwidth: 0 if every value is exact.
    pub fn widest_cell(&self, h: f64) -> f64 {
        self.cells.iter().map(|cell| cell.blur(h)).fold(0.0, f64::max)
    }

    /// The share of the mass that is in cells wider than their `width`.
    pub fn share_wider_than(&self, width: impl Fn(&Cell) -> f64) -> f64 {
        let wider = self.cells.iter().filter(|cell| cell.width > width(cell));
        wider.map(|cell| cell.atom.mass).sum::<f64>() / self.mass()
    }

    /// Puts the cells in order of their means, as all that follows needs.
    pub fn sort(&mut self) {
        self.cells.sort_by(|a, b| a.atom.position.total_cmp(&b.atom.position));
    }

    /// The summary of `size` observations, but for its [ties](Self::ties). Cells that are wider than
    /// its own are spread out, so it says nothing of accuracy: [`Self::equivalent_share`] does.
    pub fn summary(&self, resolution: Resolution, size: f64, support: Support) -> Summary {
        let even = |share: f64| (power_of_two_below(share * self.scale() * size.powf(-0.2)), None);
        let (cell_width, grading) = match resolution {
            _ if self.cells.len() <= MOST_SORTED && self.widest_cell(0.0) == 0.0 => (0.0, None),
            Resolution::Width(width) => (power_of_two_below(width), None),
            Resolution::Relative(share) => even(share),
            Resolution::Graded(share) => {
                let pilot = self.pilot(size, support);
                let graded =
                    |cells: GradedCells| (pilot.typical_width(&cells.grading), Some(cells.grading));
                pilot.graded(share).map_or_else(|| even(share), graded)
            }
        };
        // At half of the graded width, the joined cells leave most of `tol` to the wider ones.
        let width_at = |x: f64| grading.map_or(cell_width, |grading| grading.width_at(x) / 2.0);
        let mut atoms = self.atoms(width_at);
        if cell_width > 0.0 {
            // A point mass on a bound is only seen if it is exactly there, and far from zero a
            // mean would be rounded.
            exact::merge_where(&mut atoms, |kept, next| {
                let width = width_at(kept).min(width_at(next));
                let farthest = width * (MEAN_PRECISION / f64::EPSILON);
                support.lower.max(-farthest) < kept
                    && next < support.upper.min(farthest)
                    && (kept / width).floor() == (next / width).floor()
            });
        }
        let (total_weight, self_pairs, dropped, blocks, ties) = (1.0, 0.0, 0, None, None);
        Summary {
            atoms,
            cell_width,
            grading,
            size,
            total_weight,
            self_pairs,
            dropped,
            support,
            blocks,
            ties,
        }
        .normalised()
    }

    /// The exact values wherever wider cells may hide ties. Nothing can be read again, so a joined
    /// cell that stands out is taken for one value, and the rest show only their noise.
    pub fn ties(&self, size: f64) -> Ties {
        let width = power_of_two_below(self.scale() * size.powf(-0.2) / 8.0).max(1e-300);
        let mut atoms = self.atoms(|_| width);
        exact::merge_into_cells(&mut atoms, width);
        let finest: Vec<Atom> = self.cells.iter().map(|cell| cell.atom).collect();
        let (is_exact, stretches) =
            (self.widest_cell(0.0) == 0.0, ties::Suspects::of(&atoms, width).stretches(|_| false));
        let spikes = Spikes { cells: &self.cells, atoms: &finest };
        let value = |(index, cell): (usize, &Cell)| {
            stretches.iter().find(|it| it.contains(&cell.atom.position))?;
            Some(Atom { position: spikes.value_of(index)?, ..cell.atom })
        };
        let mut values = if is_exact {
            finest.clone()
        } else {
            self.cells.iter().enumerate().filter_map(value).collect()
        };
        values.sort_by(|a, b| a.position.total_cmp(&b.position));
        exact::merge_closer_than(&mut values, 0.0);
        let total: f64 = finest.iter().map(|atom| atom.mass).sum();
        values.iter_mut().for_each(|value| value.scale(1.0 / total));
        let uncounted_noise = if is_exact { 1.0 } else { ties::noise_in_cells(&atoms, width) };
        Ties { values, uncounted_noise, are_typical: false }
    }

    /// What a pilot of `size` rows would have found.
    fn pilot(&self, size: f64, support: Support) -> Pilot {
        let total = self.mass();
        let (mut index, mut through) = (0, self.cells[0].atom.mass);
        let quantile = |share: f64| {
            while through < share * total && index + 1 < self.cells.len() {
                index += 1;
                through += self.cells[index].atom.mass;
            }
            self.cells[index].atom.position
        };
        Pilot::of_quantiles(quantile, size.min(MAX_ROWS as f64) as usize, support)
    }

    fn scale(&self) -> f64 {
        let scale = self.pilot(1.0, Support::default()).scale();
        if scale > 0.0 { scale } else { self.extremes[1] - self.extremes[0] }
    }

    /// Atoms in order, with each cell that is wider than wanted spread over its length. Left at
    /// their means, such cells would look like ties to a selector, and like modes in an estimate.
    fn atoms(&self, width_at: impl Fn(f64) -> f64) -> Vec<Atom> {
        let pieces = |cell: &Cell, most: f64| match width_at(cell.atom.position) {
            width if width > 0.0 && cell.width > width => {
                (cell.width / width).min(most).min(cell.atom.copies().round()).max(1.0)
            }
            _ => 1.0,
        };
        let count = |most| self.cells.iter().map(|cell| pieces(cell, most)).sum::<f64>() as usize;
        let room = MOST_PIECES.min(MOST_PIECES_PER_CELL * self.cells.len()) + self.cells.len();
        let mut most = MOST_PIECES as f64;
        while count(most) > room {
            most /= 2.0;
        }
        let mut atoms = Vec::with_capacity(count(most));
        for cell in &self.cells {
            match pieces(cell, most) {
                1.0 => atoms.push(cell.atom),
                pieces => atoms.extend(self.spread(cell, pieces)),
            }
        }
        let [least, greatest] = self.extremes;
        atoms.iter_mut().for_each(|atom| atom.position = atom.position.clamp(least, greatest));
        atoms.sort_by(|a, b| a.position.total_cmp(&b.position));
        exact::merge_closer_than(&mut atoms, 0.0);
        atoms
    }

    /// Evenly spaced atoms inside the cell, with its mass and its mean.
    fn spread(&self, cell: &Cell, pieces: f64) -> impl Iterator<Item = Atom> {
        let Cell { start, width, atom } = *cell;
        let (from, to) = (start.max(self.extremes[0]), (start + width).min(self.extremes[1]));
        // A linear density over the whole cell, or where that would not be positive, a flat one
        // over as much of it as the mean allows.
        let middle = from.midpoint(to);
        let slope = 12.0 * (atom.position - middle) / (to - from) / (1.0 - pieces.powi(-2));
        let (centre, length, slope) = match slope.abs() < 2.0 {
            true => (middle, to - from, slope),
            false => (atom.position, 2.0 * (atom.position - from).min(to - atom.position), 0.0),
        };
        (0..pieces as usize).map(move |piece| {
            let offset = (piece as f64 + 0.5) / pieces - 0.5;
            let share = (1.0 + slope * offset) / pieces;
            let (mass, self_pairs) = (share * atom.mass, share * atom.self_pairs);
            Atom { position: centre + offset * length, mass, self_pairs }
        })
    }

    /// The middle of the fullest stretch of this `length`.
    pub fn mode(&self, length: f64) -> f64 {
        heaviest_stretch(&self.cells, |cell| (cell.atom.mass, length)).1
    }

    /// The one width of cell, in bandwidths, that could cost an estimate as much of its `peak` as
    /// these cells can, once they are joined into cells at least `joined` bandwidths wide. The
    /// estimate may have its own `bandwidth` on each cell.
    ///
    /// The error at a point goes as the density there of mass × width². So cells may be wider in
    /// proportion as the root of the density is lower.
    pub fn equivalent_share(
        &self,
        bandwidth: impl Fn(&Cell) -> f64,
        joined: f64,
        peak: f64,
    ) -> f64 {
        /// The sum over steps of h of the greatest |K″| in each, for the Gaussian.
        const CURVATURE: f64 = 1.6;
        /// At this many bandwidths the error is all of a cell's mass, and it can grow no more.
        const WIDEST: f64 = 3.0;
        let per_mass = 1.0 / self.mass();
        let error = |cell: &Cell| {
            let h = bandwidth(cell);
            let blur = (cell.blur(h) / h).max(joined).min(WIDEST);
            (cell.atom.mass * per_mass * blur * blur / (h * peak), h)
        };
        (CURVATURE * heaviest_stretch(&self.cells, error).0).sqrt()
    }

    /// The sum of the cells' weights.
    pub fn mass(&self) -> f64 {
        self.cells.iter().map(|cell| cell.atom.mass).sum()
    }
}

/// The greatest sum of weights over cells whose means are within a length of the last one's, and
/// their middle. `measure` gives each cell's weight and length.
fn heaviest_stretch(cells: &[Cell], measure: impl Fn(&Cell) -> (f64, f64)) -> (f64, f64) {
    let (mut heaviest, mut sum, mut first) = ((0.0, cells[0].atom.position), 0.0, 0);
    let measures = Vec::from_iter(cells.iter().map(measure));
    for (cell, &(weight, length)) in cells.iter().zip(&measures) {
        sum += weight;
        while cell.atom.position - cells[first].atom.position > length {
            sum -= measures[first].0;
            first += 1;
        }
        if sum > heaviest.0 {
            heaviest = (sum, cells[first].atom.position.midpoint(cell.atom.position));
        }
    }
    heaviest
}
