//! An accumulator as bytes. `docs/format.md` gives the layout.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::container::{Reader, Writer, damaged};
use crate::base::error::Result;
use crate::base::grid::{Atom, power_of_two_below};
use crate::base::matrix::padded;
use crate::sample::MAX_MAGNITUDE;
use crate::summary::line::{Cell, Snapshot};
use crate::summary::space::{EXACT, HIGHEST_LEVEL, JointSnapshot, MOST_OCTAVES, Node, Nodes, Tree};
use crate::summary::stream::{Accumulator, Contents, Totals};

const MAGIC: &[u8; 8] = b"KERNFACC";
const VERSION: u32 = 1;

/// More observations than any stream has, and few enough that sums of their masses stay in range.
const MOST_OBSERVATIONS: f64 = 1e30;

#[derive(Serialize, Deserialize)]
struct Head {
    dimensions: usize,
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
        let (dimensions, memory) = (self.dimensions(), self.memory());
        let Totals { size, dropped, exponent } = self.totals();
        let head = |extremes| Head { dimensions, memory, size, dropped, exponent, extremes };
        let mut writer = Writer::new(MAGIC, VERSION);
        match self.contents() {
            Contents::Line(Snapshot { cells, extremes }) => {
                writer.value(b"HEAD", &head(vec![extremes]));
                let record = |&Cell { atom, width, .. }: &Cell| {
                    [atom.position, atom.mass, atom.self_pairs, width]
                };
                writer.records(b"CELL", cells.iter().map(record));
            }
            Contents::Joint(JointSnapshot { tree, nodes, extremes }) => {
                let along = |axis| extremes.map(|corner| corner[axis]);
                writer.value(b"HEAD", &head((0..dimensions).map(along).collect()));
                writer.value(b"TREE", &tree.octaves);
                match dimensions {
                    2 => writer.records(b"NODE", nodes.iter().map(record::<2, 10>)),
                    _ => writer.records(b"NODE", nodes.iter().map(record::<3, 15>)),
                }
            }
        }
        writer.finish()
    }

    /// Opens what [`to_bytes`](Self::to_bytes) wrote. Damaged bytes are an error.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut reader = Reader::new(bytes, MAGIC, VERSION, "accumulator")?;
        let Head { dimensions, memory, size, dropped, exponent, extremes } =
            reader.value(b"HEAD")?;
        let empty =
            Self::with_memory(dimensions, memory).map_err(|error| damaged(&error.message))?;
        let is_range = |&[least, greatest]: &[f64; 2]| {
            -MAX_MAGNITUDE <= least && least <= greatest && greatest <= MAX_MAGNITUDE
        };
        let has_data = (1.0..=MOST_OBSERVATIONS).contains(&size) && extremes.iter().all(is_range);
        require(has_data || size == 0.0)?;
        require((-1022..=1022).contains(&exponent) && extremes.len() == dimensions)?;

        let contents = match dimensions {
            1 => Contents::Line(read_cells(&mut reader, extremes[0], size)?),
            _ => Contents::Joint(read_nodes(&mut reader, &extremes, size)?),
        };
        reader.finish()?;
        Ok(empty.restored(Totals { size, dropped, exponent }, contents))
    }
}

fn require(is_sound: bool) -> Result<()> {
    is_sound.then_some(()).ok_or_else(|| damaged("they are not a summary of any data"))
}

/// Requires masses and sums of squared weights that `size` observations could have.
fn require_weights(parts: impl Iterator<Item = (f64, f64)>, size: f64) -> Result<()> {
    /// Totals in this range can be squared. The heaviest row of a stream weighs about 1 or more.
    const TOTALS: std::ops::RangeInclusive<f64> = 1e-100..=1e100;
    let (mut total, mut total_pairs) = (0.0, 0.0);
    for (mass, self_pairs) in parts {
        require(mass > 0.0 && (0.0..=2.0 * mass * mass + f64::MIN_POSITIVE).contains(&self_pairs))?;
        (total, total_pairs) = (total + mass, total_pairs + self_pairs);
    }
    let kish = total * total / total_pairs;
    require((size, total) == (0.0, 0.0) || TOTALS.contains(&total) && kish <= 2.0 * size)
}

fn read_cells(reader: &mut Reader, extremes: [f64; 2], size: f64) -> Result<Snapshot> {
    let cell = |[position, mass, self_pairs, width]: [f64; 4]| {
        require((extremes[0]..=extremes[1]).contains(&position))?;
        require(width == power_of_two_below(width) && width <= 4.0 * MAX_MAGNITUDE)?;
        Ok(Cell::around(Atom { position: position + 0.0, mass, self_pairs }, width.abs()))
    };
    let cells: Vec<Cell> = reader.records(b"CELL")?.map(cell).collect::<Result<_>>()?;
    require_weights(cells.iter().map(|cell| (cell.atom.mass, cell.atom.self_pairs)), size)?;
    Ok(Snapshot { cells, extremes })
}

/// The corner, the level and the sums.
fn record<const D: usize, const N: usize>(node: Node) -> [f64; N] {
    let mut record = [f64::from(node.level); N];
    record[..D].copy_from_slice(&node.corner.to_array()[..D]);
    record[D + 1..].copy_from_slice(&node.sums[..N - D - 1]);
    record
}

fn read_nodes(reader: &mut Reader, ranges: &[[f64; 2]], size: f64) -> Result<JointSnapshot> {
    let tree = Tree { dimensions: ranges.len(), octaves: reader.value(b"TREE")? };
    require(tree.octaves.iter().all(|octave| (-MOST_OCTAVES..=MOST_OCTAVES).contains(octave)))?;
    let end = |end: usize| padded(&Vec::from_iter(ranges.iter().map(|range| range[end])), 0.0);
    let extremes = [end(0), end(1)];
    let node = |record: &[f64]| read_node(record, &tree, extremes);
    let nodes: Nodes = match tree.dimensions {
        2 => reader.records::<10>(b"NODE")?.map(|record| node(&record)).collect::<Result<_>>(),
        _ => reader.records::<15>(b"NODE")?.map(|record| node(&record)).collect(),
    }?;
    require_weights(nodes.iter().map(|node| (node.mass(), node.sums[1])), size)?;
    Ok(JointSnapshot { tree, nodes, extremes })
}

fn read_node(record: &[f64], tree: &Tree, [least, greatest]: [DVec3; 2]) -> Result<Node> {
    let (corner, rest) = record.split_at(tree.dimensions);
    let (corner, level, sums) = (padded(corner, 0.0), rest[0], &rest[1..]);
    require(level.abs() <= f64::from(HIGHEST_LEVEL) || level == f64::from(EXACT))?;
    let mut node = tree.node(corner, level as i32);
    node.sums[..sums.len()].copy_from_slice(sums);
    // Inside a box, each coordinate is from 0 to 1, and so is each product of them.
    let moments = -1e-9 * node.mass()..=(1.0 + 1e-9) * node.mass();
    require(
        node.corner == corner
            && (corner.cmple(greatest) & (corner + node.sides()).cmpge(least)).all()
            && sums[2..].iter().all(|sum| moments.contains(sum)),
    )?;
    Ok(node)
}
