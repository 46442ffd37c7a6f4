//! The one pass over a large joint sample, and at large n most of the cost of a fit.
//!
//! Hashing each row would take most of the time. So sums gather in a table that the low bits of a
//! cell's index point into, and move to their cell only when another needs the place.

use std::array::from_fn;
use std::ops::Range;

use glam::DVec3;

use super::{Cell, Cells, Strays, Sums, terms};
use crate::base::error::Result;
use crate::base::exec::{Exec, prefetch, vectorised};
use crate::base::grid::WHOLE;
use crate::sample::{BLOCK, JointRows, pieces};
use crate::summary::space::cloud::{Cloud, Point};

/// Rows located together in vector registers.
const LANES: usize = 64;

/// What is binned.
#[derive(Clone, Copy)]
enum Source<'a, 's> {
    Rows(&'a JointRows<'s>),
    Points(Read<'a>),
}

/// Shows a visitor the points that a range of some items stand for, and their shares.
type Read<'a> = &'a (dyn Fn(Range<usize>, &mut dyn FnMut(&[Point], &[f64])) + Sync);

impl Cells {
    /// Bins all of the rows, unless that takes more than `most` cells.
    pub fn of_rows(mut self, rows: &JointRows, most: usize, exec: &Exec) -> Result<Option<Self>> {
        // The table has room for the bulk of normal data.
        let place_bits = match self.lattice.dimensions {
            2 if rows.len() < 1 << 21 => [7, 7, 0],
            2 => [8, 8, 0],
            _ if rows.len() < 1 << 18 => [5, 5, 5],
            _ => [6, 6, 5],
        };
        let reach = place_bits.map(|bits| f64::from(1 << bits.max(1)) / 2.0);
        self.strays = Strays::expected(rows, &self.lattice, reach.into());
        let (source, length) = (Source::Rows(rows), rows.len());
        match self.lattice.dimensions {
            2 => self.bin::<2, 8>((source, length), place_bits, most, exec),
            _ => self.bin::<3, 12>((source, length), place_bits, most, exec),
        }
    }

    /// The same for the points of a cloud.
    pub fn of_cloud(self, cloud: &Cloud, most: usize, exec: &Exec) -> Result<Option<Self>> {
        let read: Read = &|points, visit| {
            visit(&cloud.points[points.clone()], cloud.shares.get(points).unwrap_or_default());
        };
        self.of_points(cloud.points.len(), read, most, exec)
    }

    /// The same for the points of `count` items. With no shares, each is one observation.
    pub fn of_points(
        self,
        count: usize,
        read: Read,
        most: usize,
        exec: &Exec,
    ) -> Result<Option<Self>> {
        // An accumulator's points come in order, and other clouds are binned for few cells. So a
        // small table will do.
        let source = (Source::Points(read), count);
        match self.lattice.dimensions {
            2 => self.bin::<2, 8>(source, [5, 5, 0], most, exec),
            _ => self.bin::<3, 12>(source, [4, 3, 3], most, exec),
        }
    }

    fn bin<const D: usize, const WORDS: usize>(
        mut self,
        (source, length): (Source, usize),
        place_bits: [usize; 3],
        most: usize,
        exec: &Exec,
    ) -> Result<Option<Self>> {
        const NANOSECONDS: f64 = 6.0;
        const ROWS_PER_PART: usize = 1 << 20;
        // Sums depend on their order, so the rows are dealt to a number of parts that only the
        // size decides, whatever the number of threads.
        let count = if length < 1 << 24 { 2 } else { 8 };
        let mut parts: Vec<Part<D, WORDS>> =
            (0..count).map(|_| Part::new(&self, place_bits, length / count)).collect();
        for round in pieces(0..length, count * ROWS_PER_PART) {
            exec.report(round.start as f64 / length as f64)?;
            let jobs = parts.iter_mut().zip(pieces(round.clone(), round.len().div_ceil(count)));
            exec.without_progress().share(
                jobs,
                NANOSECONDS * round.len() as f64,
                || (),
                |(), (part, share)| part.outcome = part.add_all(source, share, most),
            )?;
            for part in &parts {
                part.outcome.clone()?;
                if part.len() > most {
                    return Ok(None);
                }
            }
        }
        self.reserve(parts[0].len() * 5 / 4);
        for part in parts {
            part.used
                .iter()
                .for_each(|&place| self.add_cell(&Part::<D, WORDS>::cell(&part.table()[place])));
            self.merge(&part.evicted);
            if let Some(strays) = &mut self.strays {
                strays.parts.push(part.strays);
            }
        }
        Ok((self.cells.len() <= most && self.is_precise()).then_some(self))
    }
}

/// One thread's share of the pass in `D` dimensions. A record of its table is `WORDS` long: the
/// sums, and last the bits of a tag that holds the cell's index.
struct Part<const D: usize, const WORDS: usize> {
    /// The bits of each index that choose a place in the table.
    place_bits: [usize; 3],
    /// With room to start the table on a cache line.
    words: Vec<f64>,
    /// The places in the table that hold a cell.
    used: Vec<usize>,
    evicted: Cells,
    /// The cells from the origin within which a row has a tag. The others are strays, if it keeps any.
    reach: [f64; 3],
    keeps_strays: bool,
    strays: Vec<Point>,
    outcome: Result<()>,
}

impl<const D: usize, const WORDS: usize> Part<D, WORDS> {
    /// The bits of each index in a tag. An index is stored plus `REACH`.
    const TAG_BITS: usize = 63 / D;
    const REACH: f64 = (1_u64 << (Self::TAG_BITS - 1)) as f64;

    /// The tag of a cell that is too far out for one, and of a record that is not in use.
    const FAR: u64 = u64::MAX;
    const EMPTY: u64 = u64::MAX - 1;

    fn new(whole: &Cells, place_bits: [usize; 3], rows: usize) -> Self {
        let strays = whole.strays.as_ref();
        Self {
            place_bits,
            words: Vec::new(),
            used: Vec::new(),
            evicted: Cells::new(whole.lattice),
            reach: strays.map_or([Self::REACH; 3], |strays| strays.reach.to_array()),
            keeps_strays: strays.is_some(),
            strays: Vec::with_capacity(
                strays.map_or(0, |it| (1.2 * it.share * rows as f64) as usize),
            ),
            outcome: Ok(()),
        }
    }

    fn len(&self) -> usize {
        self.used.len().max(self.evicted.cells.len())
    }

    fn table(&self) -> &[[f64; WORDS]] {
        self.words[self.words.as_ptr().align_offset(64)..].as_chunks().0
    }

    fn cell(record: &[f64; WORDS]) -> Cell {
        let (tag, mut cell) =
            (record[WORDS - 1].to_bits(), Cell { index: DVec3::ZERO, sums: Sums::default() });
        for axis in 0..D {
            cell.index[axis] =
                ((tag >> (Self::TAG_BITS * axis)) % (1 << Self::TAG_BITS)) as f64 - Self::REACH;
        }
        cell.sums[..WORDS - 1].copy_from_slice(&record[..WORDS - 1]);
        cell
    }

    fn add_all(&mut self, source: Source, share: Range<usize>, most: usize) -> Result<()> {
        const ROWS_PER_CHECK: usize = 1 << 14;
        // Made here, so that each thread fills its own.
        let places = 1 << self.place_bits.iter().sum::<usize>();
        self.words.resize(WORDS * places + 8, f64::from_bits(Self::EMPTY));
        for range in pieces(share, ROWS_PER_CHECK) {
            match source {
                _ if self.len() > most => break,
                Source::Rows(rows) => self.add_rows(rows, range)?,
                Source::Points(read) => {
                    read(range, &mut |points, shares| self.add_points(points, shares))
                }
            }
        }
        Ok(())
    }

    fn add_rows(&mut self, rows: &JointRows, range: Range<usize>) -> Result<()> {
        let mut tally = self.evicted.tally;
        rows.read(
            range,
            &mut tally,
            #[inline(always)]
            |columns, weights| {
                for rows in pieces(0..weights.len(), LANES) {
                    let ([x, y, z], weights) = (columns, &weights[rows.clone()]);
                    self.add([&x[rows.clone()], &y[rows.clone()], &z[rows]], weights, weights);
                }
            },
        )?;
        self.evicted.tally = tally;
        Ok(())
    }

    fn add_points(&mut self, points: &[Point], shares: &[f64]) {
        let [mut x, mut y, mut z, mut masses] = [[0.0; LANES]; 4];
        vectorised(
            #[inline(always)]
            || {
                for some in pieces(0..points.len(), LANES) {
                    for (lane, point) in points[some.clone()].iter().enumerate() {
                        [x[lane], y[lane], z[lane]] = point.position.to_array();
                        masses[lane] = point.mass;
                    }
                    let masses = &masses[..some.len()];
                    self.add([&x, &y, &z], masses, shares.get(some).unwrap_or(masses));
                }
            },
        );
    }

    /// Adds at most [`LANES`] rows, each with its weight and that of one of its observations.
    #[inline(always)]
    fn add(&mut self, [x, y, z]: [&[f64]; 3], weights: &[f64], shares: &[f64]) {
        let (count, lattice, place_bits) =
            (weights.len().min(LANES), self.evicted.lattice, self.place_bits);
        let (x, y, z, reach) = (&x[..count], &y[..count], &z[..count], self.reach);
        let position =
            |lane: usize| lattice.whiten_within::<D>(DVec3::new(x[lane], y[lane], z[lane]));
        let (mut offsets, mut tags, mut places) = ([[0.0; LANES]; 3], [0; LANES], [0; LANES]);
        for lane in 0..count {
            let (position, mut shift) = (position(lane).to_array(), 0);
            for axis in 0..D {
                let index = position[axis].floor();
                let bits = (index + (Self::REACH + WHOLE)).to_bits() % (1 << Self::TAG_BITS);
                offsets[axis][lane] = position[axis] - index;
                tags[lane] |= if (index + 0.5).abs() < reach[axis] {
                    bits << (Self::TAG_BITS * axis)
                } else {
                    Self::FAR
                };
                places[lane] |= (bits & ((1 << place_bits[axis]) - 1)) << shift;
                shift += place_bits[axis];
            }
        }
        let start = self.words.as_ptr().align_offset(64);
        let (table, _) = self.words[start..].as_chunks_mut::<WORDS>();
        for &place in &places[..count] {
            prefetch(table.as_ptr().wrapping_add(place as usize), size_of::<[f64; WORDS]>());
        }
        for column in &[x, y, z][..D] {
            prefetch(column.as_ptr().wrapping_add(BLOCK), size_of::<[f64; LANES]>());
        }
        let (mut binned, mut kept): ([u8; LANES], _) = (from_fn(|lane| lane as u8), count);
        if self.keeps_strays {
            // Whether a row is a stray is a toss of a coin, so it takes no branch.
            let mut strays = [0; LANES];
            kept = 0;
            for (lane, &tag) in tags[..count].iter().enumerate() {
                (binned[kept], strays[lane - kept]) = (lane as u8, lane);
                kept += usize::from(tag != Self::FAR);
            }
            let stray = |&lane: &usize| Point {
                position: DVec3::new(x[lane], y[lane], z[lane]),
                mass: weights[lane],
            };
            self.strays.extend(strays[..count - kept].iter().map(stray));
        }
        for lane in binned[..kept].iter().map(|&lane| usize::from(lane) % LANES) {
            let (tag, place) = (tags[lane], places[lane] as usize);
            let offset = DVec3::new(offsets[0][lane], offsets[1][lane], offsets[2][lane]);
            let record = &mut table[place];
            if record[WORDS - 1].to_bits() != tag {
                if tag == Self::FAR {
                    let index = position(lane).floor() + 0.0;
                    self.evicted.add_cell(&Cell {
                        index,
                        sums: terms(offset, weights[lane], shares[lane]),
                    });
                    continue;
                }
                match record[WORDS - 1].to_bits() {
                    Self::EMPTY => self.used.push(place),
                    _ => self.evicted.add_cell(&Self::cell(record)),
                }
                *record = [0.0; WORDS];
                record[WORDS - 1] = f64::from_bits(tag);
            }
            let terms = terms(offset, weights[lane], shares[lane]);
            (0..WORDS - 1).for_each(|term| record[term] += terms[term]);
        }
    }
}
