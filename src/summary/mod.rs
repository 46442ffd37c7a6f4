//! All that is kept of the data: sorted atoms, each a distinct value or the mean of one cell.
//!
//! Selectors and estimators read nothing else. Moving a cell's observations to their mean is an
//! error of second order in its width, and none at all for rounded data.

mod denoise;
mod exact;
mod pilot;
mod point_mass;
mod spread;
mod ties;

use pilot::Pilot;
pub(crate) use spread::Spread;
pub(crate) use ties::{Pattern, Ties};

use crate::binning::linear::{self, Strays};
use crate::error::{Note, NoteKind, Result, ensure};
use crate::exec::Exec;
use crate::grid::Atom;
use crate::sample::Rows;

/// Up to this many rows, sorting is as quick as binning.
const MOST_SORTED: usize = 2048;

/// How finely to summarise.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Resolution {
    /// In cells this share of the bandwidth that such data are likely to get.
    Relative(f64),
    /// In cells at most this wide. 0 keeps every distinct value.
    Width(f64),
}

/// A sample, reduced.
#[derive(Clone, Debug)]
pub(crate) struct Summary {
    /// In order of position, with masses that sum to 1.
    pub atoms: Vec<Atom>,
    /// The width of the cells, or 0 if every atom is exact.
    pub cell_width: f64,
    /// The number of observations.
    pub size: f64,
    /// Σw² for normalised weights: 1/n when they are equal.
    pub self_pairs: f64,
    /// The number of rows left out for not being finite.
    pub dropped: usize,
}

impl Summary {
    /// Reads the sample once.
    pub fn new(rows: &Rows, resolution: Resolution, mut exec: Exec) -> Result<Self> {
        let pass = exec.step(0.9);
        let pilot = (rows.len() > MOST_SORTED).then(|| Pilot::draw(rows)).flatten();
        let widest = match (resolution, &pilot) {
            (Resolution::Width(width), _) => width,
            (Resolution::Relative(_), None) => 0.0,
            (Resolution::Relative(share), Some(pilot)) => {
                share * pilot.scale() * (rows.len() as f64).powf(-0.2)
            }
        };
        let (mut atoms, strays, count, cell_width) =
            match pilot.and_then(|pilot| pilot.lattice(widest)) {
                Some(lattice) => {
                    let binned = linear::bin(rows, lattice, &pass)?;
                    (binned.atoms, binned.strays, binned.count, lattice.width)
                }
                None => (Vec::new(), exact::collect(rows, &pass)?, 0, 0.0),
            };
        let dropped = strays.rejects.dropped(rows)?;
        let count = count + strays.values.len();
        ensure!(count > 0, Empty, "no finite observation is left");
        add_strays(&mut atoms, strays, cell_width, exec)?;

        let mut size = count as f64;
        if rows.weights.is_some_and(|weights| weights.are_counts) {
            atoms.iter_mut().for_each(|atom| atom.self_pairs = atom.mass);
            size = atoms.iter().map(|atom| atom.mass).sum();
        }
        Ok(Self { atoms, cell_width, size, self_pairs: 0.0, dropped }.normalised())
    }

    /// Scales the masses to sum to 1.
    fn normalised(mut self) -> Self {
        let add = |sums: (f64, f64), atom: &Atom| (sums.0 + atom.mass, sums.1 + atom.self_pairs);
        let (mass, self_pairs) = self.atoms.iter().fold((0.0, 0.0), add);
        let scale = 1.0 / mass;
        for atom in &mut self.atoms {
            atom.mass = (atom.mass * scale).max(f64::MIN_POSITIVE);
            atom.self_pairs *= scale * scale;
        }
        Self { self_pairs: self_pairs * scale * scale, ..self }
    }

    /// Kish's effective sample size: n when the weights are equal.
    pub fn effective_size(&self) -> f64 {
        let size = 1.0 / self.self_pairs;
        if (size - self.size).abs() < 1e-12 * size { self.size } else { size }
    }

    /// From the first atom to the last.
    pub fn range(&self) -> f64 {
        self.atoms[self.atoms.len() - 1].position - self.atoms[0].position
    }

    /// Says how many rows were dropped, if any were.
    pub fn dropped_note(&self) -> Option<Note> {
        (self.dropped > 0).then(|| {
            let message = format!("missing or infinite observations dropped: {}", self.dropped);
            Note::new(NoteKind::Dropped, self.dropped as f64, message)
        })
    }
}

/// Turns the observations that fell outside a lattice into atoms too.
///
/// Many strays that are crowded again, as in a second cluster, get a lattice of their own.
fn add_strays(atoms: &mut Vec<Atom>, mut strays: Strays, width: f64, mut exec: Exec) -> Result<()> {
    while width > 0.0 && strays.values.len() > 8 * MOST_SORTED {
        let rows = Rows::of_checked(&strays.values, &strays.weights);
        let lattice = Pilot::draw(&rows).and_then(|pilot| pilot.lattice(width));
        let Some(lattice) = lattice.filter(|lattice| 2 * lattice.cells < rows.len()) else {
            break;
        };
        let binned = linear::bin(&rows, lattice, &exec.step(0.5))?;
        atoms.extend(binned.atoms);
        strays = binned.strays;
    }
    let singles = exact::atoms(strays)?;
    if atoms.is_empty() {
        *atoms = singles;
    } else {
        atoms.extend(singles);
        atoms.sort_by(|a, b| a.position.total_cmp(&b.position));
    }
    Ok(())
}
