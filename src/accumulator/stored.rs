//! An accumulator as bytes. `docs/format.md` gives the layout.

use serde::{Deserialize, Serialize};

use super::{Accumulator, HEADROOM};
use crate::container::{Reader, Writer, damaged};
use crate::error::Result;
use crate::grid::{Atom, power_of_two_below};
use crate::sample::MAX_MAGNITUDE;
use crate::summary::{Cell, Snapshot};

const MAGIC: &[u8; 8] = b"KERNFACC";
const VERSION: u32 = 1;

/// More observations than any stream has, and few enough that sums of their masses stay in range.
const MOST_OBSERVATIONS: f64 = 1e30;

#[derive(Serialize, Deserialize)]
struct Head {
    dimension: usize,
    memory: usize,
    size: f64,
    dropped: u64,
    exponent: i32,
    /// The least and the greatest observation on each axis.
    extremes: Vec<[f64; 2]>,
}

impl Accumulator {
    /// The accumulator as bytes, which this and every later version can open on any machine.
    pub fn to_bytes(&self) -> Vec<u8> {
        let Self { dimension, memory, size, dropped, exponent, .. } = *self;
        let Snapshot { cells, extremes } = self.snapshot();
        let mut writer = Writer::new(MAGIC, VERSION);
        let extremes = vec![extremes];
        writer.value(b"HEAD", &Head { dimension, memory, size, dropped, exponent, extremes });
        let record =
            |&Cell { atom, width, .. }: &Cell| [atom.position, atom.mass, atom.self_pairs, width];
        writer.records(b"CELL", cells.iter().map(record));
        writer.finish()
    }

    /// Opens what [`to_bytes`](Self::to_bytes) wrote. Damaged bytes are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes, MAGIC, VERSION, "accumulator")?;
        let Head { dimension, memory, size, dropped, exponent, extremes } =
            reader.value(b"HEAD")?;
        let empty =
            Self::with_memory(dimension, memory).map_err(|error| damaged(&error.message))?;
        if !((0.0..=MOST_OBSERVATIONS).contains(&size)
            && (-1022..=1022).contains(&exponent)
            && extremes.len() == dimension)
        {
            return Err(damaged("the totals are not those of any data"));
        }
        let mut accumulator = Self { size, dropped, exponent, ..empty };
        let cell = |[position, mass, self_pairs, width]: [f64; 4]| {
            Cell::around(Atom { position: position + 0.0, mass, self_pairs }, width)
        };
        let cells = reader.records(b"CELL")?.map(cell).collect();
        let snapshot = Snapshot { cells, extremes: extremes[0] };
        reader.finish()?;

        if size > 0.0 || !snapshot.cells.is_empty() {
            if !is_sound(&snapshot, size) {
                return Err(damaged("the cells are not those of any data"));
            }
            accumulator.summary.merge(snapshot, 1.0);
        }
        Ok(accumulator)
    }
}

fn is_sound(Snapshot { cells, extremes: [least, greatest] }: &Snapshot, size: f64) -> bool {
    let heaviest = libm::scalbn(MOST_OBSERVATIONS, 2 * HEADROOM);
    let is_sound = |&Cell { start, width, atom }: &Cell| {
        (least..=greatest).contains(&&atom.position)
            && (0.0..=4.0 * MAX_MAGNITUDE).contains(&width)
            && (width == power_of_two_below(width) && start.is_finite())
            && (f64::MIN_POSITIVE..=heaviest).contains(&atom.mass)
            && (0.0..=2.0 * atom.mass * atom.mass + f64::MIN_POSITIVE).contains(&atom.self_pairs)
    };
    let self_pairs: f64 = cells.iter().map(|cell| cell.atom.self_pairs).sum();
    let mass: f64 = cells.iter().map(|cell| cell.atom.mass).sum();
    size >= 1.0
        && least.abs().max(greatest.abs()) <= MAX_MAGNITUDE
        && cells.iter().all(is_sound)
        // Kish's effective size is from 1 to the number of observations.
        && (0.5..=2.0 * size).contains(&(mass * mass / self_pairs))
}
