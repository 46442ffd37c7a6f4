//! Adding a batch of rows to the nodes that can take them.
//!
//! Threads first find each row's node, and then add the rows, a range of the nodes each. A node
//! gets its rows in their order, so its sums are the same on any number of threads.

use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;

use super::finder::{Finder, LANES};
use super::nodes::{PAGE, Page, Single};
use super::{Node, Tree};
use crate::base::error::Result;
use crate::base::exec::{Exec, fetch, vectorised};
use crate::sample::{JointRows, Tally, pieces};
use crate::summary::space::cells::terms;

/// The ranges into which the nodes are divided.
const PARTS: usize = 8;

const ROWS_PER_JOB: usize = 1 << 13;
const NANOSECONDS: f64 = 10.0;

#[derive(Clone, Copy)]
struct Row {
    position: DVec3,
    mass: f64,
    /// The only node that might take it, counted from the start of its part.
    slot: usize,
}

/// Some consecutive rows, by the part that their node is in.
#[derive(Default)]
struct Found {
    parts: [Vec<Row>; PARTS],
    extremes: [DVec3; 2],
    mass: f64,
}

/// The rows in hand. Its memory serves one batch after another.
pub(super) struct Batch {
    /// The units of mass in a weight of 1.
    factor: f64,
    are_counts: bool,
    found: Vec<Found>,
    /// For each part, the rows that no node took.
    misses: [Vec<Row>; PARTS],
}

impl Batch {
    pub fn new(factor: f64, are_counts: bool) -> Self {
        Self { factor, are_counts, found: Vec::new(), misses: Default::default() }
    }

    /// Reads a `range` of checked rows, and finds their places among `count` nodes.
    pub fn read(
        &mut self,
        rows: &JointRows,
        range: Range<usize>,
        (finder, count): (Option<&Finder>, usize),
        exec: &Exec,
    ) -> Result<()> {
        let (factor, length, work) = (self.factor, part_length(count), range.len() as f64);
        self.found.resize_with(range.len().div_ceil(ROWS_PER_JOB), Found::default);
        let jobs = self.found.iter_mut().zip(pieces(range, ROWS_PER_JOB));
        let read = |(): &mut (), (found, job): (&mut Found, Range<usize>)| {
            found.parts.iter_mut().for_each(Vec::clear);
            (found.extremes, found.mass) = ([DVec3::INFINITY, DVec3::NEG_INFINITY], 0.0);
            let read = rows.read(
                job,
                &mut Tally::default(),
                #[inline(always)]
                |columns, weights| found.extend(columns, weights, factor, finder, length),
            );
            read.expect("the rows were checked");
        };
        exec.share(jobs, NANOSECONDS * work, || (), read).map(drop)
    }

    pub fn mass(&self) -> f64 {
        self.found.iter().map(|found| found.mass).sum()
    }

    /// The least and the greatest observation on each axis, of these rows and of `others`.
    pub fn extremes(&self, others: [DVec3; 2]) -> [DVec3; 2] {
        let both = |[low, high]: [DVec3; 2], found: &Found| {
            [low.min(found.extremes[0]), high.max(found.extremes[1])]
        };
        self.found.iter().fold(others, both)
    }

    /// Adds each row to its node, among the first `count` in the `pages`, if it fits within the
    /// `limits` of [`Tree::stretch`].
    pub fn add_to(
        &mut self,
        (pages, count): (&mut [Page], usize),
        tree: &Tree,
        limits: [f64; 2],
        exec: &Exec,
    ) -> Result<()> {
        let mut misses = std::mem::take(&mut self.misses);
        misses.iter_mut().for_each(Vec::clear);
        let rows: usize = self.found.iter().flat_map(|found| &found.parts).map(Vec::len).sum();
        let parts = pages[..count.div_ceil(PAGE)].chunks_mut(part_length(count) / PAGE);
        let jobs = parts.zip(&mut misses).enumerate();
        let add = |(): &mut (), (part, (pages, misses)): (usize, (&mut [Page], &mut Vec<Row>))| {
            let nodes = &mut Vec::from_iter(pages.iter_mut().map(|it| &mut Arc::make_mut(it)[..]));
            for rows in self.found.iter().map(|found| &found.parts[part]) {
                vectorised(
                    #[inline(always)]
                    || match tree.dimensions {
                        2 => self.add_rows::<2, 7>(rows, nodes, tree, limits, misses),
                        _ => self.add_rows::<3, 11>(rows, nodes, tree, limits, misses),
                    },
                );
            }
        };
        exec.share(jobs, NANOSECONDS * rows as f64, || (), add)?;
        if count == 0 {
            misses[0].extend(self.found.iter().flat_map(|found| &found.parts[0]));
        }
        self.misses = misses;
        Ok(())
    }

    #[inline(always)]
    fn add_rows<const D: usize, const TERMS: usize>(
        &self,
        rows: &[Row],
        nodes: &mut [&mut [Node]],
        tree: &Tree,
        [dearest, total]: [f64; 2],
        misses: &mut Vec<Row>,
    ) {
        const AHEAD: usize = 24;
        for (index, row) in rows.iter().enumerate() {
            let ahead = rows.get(index + AHEAD).unwrap_or(row).slot;
            fetch(&nodes[ahead / PAGE][ahead % PAGE]);
            let node = &mut nodes[row.slot / PAGE][row.slot % PAGE];
            let takes_it = |node: &Node| {
                let offset = node.offset(row.position);
                let inside = |axis: usize| (0.0..1.0).contains(&offset[axis]);
                (0..D).fold(node.mass() < f64::from(node.limit) * total, |all, axis| {
                    all & inside(axis)
                })
            };
            if takes_it(node) || tree.stretch(node, row.position, dearest, total) && takes_it(node)
            {
                let terms = terms(node.offset(row.position), row.mass, self.share(row));
                (0..TERMS).for_each(|term| node.sums[term] += terms[term]);
            } else {
                misses.push(*row);
            }
        }
    }

    /// The mass of one of a row's observations.
    #[inline(always)]
    fn share(&self, row: &Row) -> f64 {
        if self.are_counts { self.factor } else { row.mass }
    }

    /// The rows that no node took.
    pub fn misses(&self) -> impl Iterator<Item = Single> + Clone {
        self.misses.iter().flatten().map(|row| {
            let Row { position, mass, .. } = *row;
            Single { position, mass, self_pairs: mass * self.share(row) }
        })
    }
}

impl Found {
    #[inline(always)]
    fn extend(
        &mut self,
        [x, y, z]: [&[f64]; 3],
        weights: &[f64],
        factor: f64,
        finder: Option<&Finder>,
        part_length: usize,
    ) {
        let (mut points, mut extremes, mut total) = ([DVec3::ZERO; LANES], self.extremes, 0.0);
        let rate = 1.0 / part_length as f64;
        for rows in pieces(0..weights.len(), LANES) {
            let points = &mut points[..rows.len()];
            for (point, row) in points.iter_mut().zip(rows.clone()) {
                *point = DVec3::new(x[row], y[row], z[row]);
                extremes = [extremes[0].min(*point), extremes[1].max(*point)];
            }
            let slots = match finder {
                Some(finder) => finder.find(points),
                None => [0; LANES],
            };
            for ((&position, slot), weight) in points.iter().zip(slots).zip(&weights[rows]) {
                // The quotient, without a division.
                let part = ((f64::from(slot) + 0.5) * rate) as u32 as usize;
                let mass = (weight * factor).max(f64::MIN_POSITIVE);
                self.parts[part].push(Row {
                    position,
                    mass,
                    slot: slot as usize - part * part_length,
                });
                total += mass;
            }
        }
        (self.extremes, self.mass) = (extremes, self.mass + total);
    }
}

fn part_length(nodes: usize) -> usize {
    nodes.div_ceil(PARTS).max(1).next_multiple_of(PAGE)
}
