//! Highest-density regions (Hyndman 1996).

use std::cmp::Reverse;

use hashbrown::HashMap;

use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::kernel::Kernel;
use crate::base::root::{Bracket, edge};
use crate::estimate::line::Density;
use crate::query::{Region, check_probability};

/// The share of its probability, or of the rest, by which a region may exceed it.
const PRECISION: f64 = 1e-11;

type Interval = (f64, f64);

/// A point, and the density there.
type Node = (f64, f64);

impl Density {
    /// The highest-density region that holds `probability`.
    pub fn hdr(&self, probability: f64) -> Result<Region> {
        self.hdr_with(probability, &Exec::alone())
    }

    /// Like [`hdr`](Self::hdr), with a choice of threads and a report of progress.
    pub fn hdr_with(&self, probability: f64, exec: &Exec) -> Result<Region> {
        check_probability(probability)?;
        let region = |level, intervals| Ok(Region { probability, level, intervals });
        let mut exec = *exec;
        let all = &self.tabulate(&exec.step(0.3))?.nodes;
        let peak = all.iter().map(|node| node.1).fold(0.0, f64::max);
        let guess = rough_level(all, probability).min(peak);
        let least = self.well_below_level(probability, guess, &exec.step(0.1))?;
        // A flat top is no higher than its nodes, so only the highest such modes are needed.
        let is_stepped = !self.has_slope() && self.transformed().is_none();
        let modes =
            self.modes_above(if is_stepped { peak.next_down() } else { least }, exec.step(0.3))?;
        if probability == 0.0 {
            return region(modes[0].density, vec![(modes[0].x, modes[0].x)]);
        }
        if probability == 1.0 && self.kernel() == Kernel::Gaussian {
            return region(0.0, vec![(self.support().lower, self.support().upper)]);
        }
        // With the modes among the nodes, no piece can hide between two of them.
        let matters = |&(index, _): &(usize, _)| {
            all[index.saturating_sub(1)..all.len().min(index + 2)]
                .iter()
                .any(|node| node.1 >= least)
        };
        let mut nodes: Vec<_> =
            all.iter().copied().enumerate().filter(matters).map(|kept| kept.1).collect();
        nodes.extend(modes.iter().map(|mode| (mode.x, mode.density)));
        nodes.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut sets = LevelSets::new(self, &nodes);
        if probability == 1.0 {
            return region(0.0, sets.above(0.0, &exec)?);
        }

        let mut excess_at =
            |level: f64| Ok(self.mass_of(&sets.above(level, &exec.step(0.1))?) - probability);
        let (low, high @ (top, _)) =
            straddle(guess, modes[0].density, probability, &mut excess_at)?;
        let mut bracket = Bracket::new(low, high);
        while let Some(level) = bracket.trial(f64::EPSILON * top) {
            let excess = excess_at(level)?;
            bracket.narrow(level, excess);
            if (0.0..PRECISION * probability.min(1.0 - probability)).contains(&excess) {
                break;
            }
        }
        let level = bracket.inside;
        let next_level = level + 4.0 * f64::EPSILON * top;
        let (wider, narrower) = (sets.above(level, &exec)?, sets.above(next_level, &exec)?);
        region(level, self.trim_level_parts(wider, &narrower, probability))
    }

    /// A density well below the region's level, or 0. Heavy tails have thousands of lower bumps.
    fn well_below_level(&self, probability: f64, guess: f64, exec: &Exec) -> Result<f64> {
        let nodes = &self.table().nodes;
        let mut sets = LevelSets::new(self, nodes);
        for level in [guess / 2.0, guess / 32.0] {
            if probability < 1.0 && self.mass_of(&sets.above(level, exec)?) >= probability {
                return Ok(level / 2.0);
            }
        }
        Ok(0.0)
    }

    fn mass_of(&self, intervals: &[Interval]) -> f64 {
        intervals.iter().map(|&(from, to)| self.cdf(to) - self.cdf(from.next_down())).sum()
    }

    /// Where the density is flat at the level, `wider` holds too much and `narrower` too little.
    /// This drops the excess from the parts that only `wider` has.
    fn trim_level_parts(
        &self,
        wider: Vec<Interval>,
        narrower: &[Interval],
        probability: f64,
    ) -> Vec<Interval> {
        const NEGLIGIBLE: f64 = 1e-9;
        let mut excess = self.mass_of(&wider) - probability;
        let mut kept = Vec::new();
        for (mut from, to) in wider {
            let later = &narrower[narrower.partition_point(|core| core.1 < from)..];
            let cores = later.iter().take_while(|core| core.0 <= to);
            let mut flat_from = from;
            for &(core_from, core_to) in cores.chain(&[(to, to)]).collect::<Vec<_>>() {
                let (below, through) = (self.cdf(flat_from), self.cdf(core_from));
                if excess > NEGLIGIBLE && through - below > NEGLIGIBLE {
                    let dropped = excess.min(through - below);
                    kept.extend((from < flat_from).then_some((from, flat_from)));
                    from = if dropped < excess {
                        core_from
                    } else {
                        self.table().quantile(below + dropped)
                    };
                    excess -= dropped;
                }
                flat_from = core_to;
            }
            kept.extend(
                (from < to || self.mass_of(&[(from, to)]) > NEGLIGIBLE).then_some((from, to)),
            );
        }
        kept
    }
}

/// A region's level to within about a fifth, as a quantile of the density at the `nodes`.
fn rough_level(nodes: &[Node], probability: f64) -> f64 {
    /// This leaves the bits that tell a density's octave, and the quarter of that.
    const SHIFT: u32 = 50;
    let mut masses: HashMap<u64, f64> = HashMap::new();
    for &[(before, _), (_, density), (after, _)] in
        nodes.windows(3).filter_map(|it| it.first_chunk())
    {
        *masses.entry(density.to_bits() >> SHIFT).or_default() += density * (after - before) / 2.0;
    }
    let (mut masses, mut above) = (Vec::from_iter(masses), 0.0);
    masses.sort_unstable_by_key(|&(level, _)| Reverse(level));
    let reached = masses.into_iter().find(|&(_, mass)| {
        above += mass;
        above >= probability
    });
    reached.map_or(0.0, |(level, _)| f64::from_bits(level << SHIFT))
}

/// Two levels from 0 to just over the `peak`, each with its `excess` over the `probability`: one
/// that holds enough, and a higher one that does not. Steps from the `guess` grow ever longer.
fn straddle(
    guess: f64,
    peak: f64,
    probability: f64,
    mut excess: impl FnMut(f64) -> Result<f64>,
) -> Result<(Node, Node)> {
    const FIRST_STEP: f64 = 1.25;
    let (mut low, mut high) = ((0.0, 1.0 - probability), (peak.next_up(), -probability));
    let (mut level, mut step) = (if guess > 0.0 { guess.min(peak) } else { peak }, FIRST_STEP);
    while low.0 < level && level < high.0 {
        match (level, excess(level)?) {
            trial if trial.1 >= 0.0 => (low, level) = (trial, level * step),
            trial => (high, level) = (trial, level / step),
        }
        step = (step * step).min(1e3);
    }
    Ok((low, high))
}

/// The sets on which a density exceeds one level after another.
struct LevelSets<'a> {
    density: &'a Density,
    nodes: &'a [Node],
    /// The last jump found between each two nodes. Every level that it spans crosses there, which
    /// saves a bisection for each of the thousands of steps that a rectangular estimate can have.
    jumps: HashMap<(usize, usize), Jump>,
}

/// The last point before a jump, and the densities after and before it.
struct Jump {
    x: f64,
    levels: std::ops::Range<f64>,
}

impl<'a> LevelSets<'a> {
    fn new(density: &'a Density, nodes: &'a [Node]) -> Self {
        Self { density, nodes, jumps: HashMap::new() }
    }

    /// Where the density exceeds `level`.
    fn above(&mut self, level: f64, exec: &Exec) -> Result<Vec<Interval>> {
        const PIECES_PER_REPORT: usize = 256;
        let (nodes, mut intervals, mut first) = (self.nodes, Vec::new(), 0);
        for run in nodes.chunk_by(|a, b| (a.1 > level) == (b.1 > level)) {
            let last = first + run.len() - 1;
            if run[0].1 > level {
                if intervals.len().is_multiple_of(PIECES_PER_REPORT) {
                    exec.report(0.0)?;
                }
                let from = self.crossing(first, first.saturating_sub(1), level);
                let to = self.crossing(last, (last + 1).min(nodes.len() - 1), level);
                // A spike only shows a point mass, so a piece within one is that point.
                intervals.push(match [from, to].map(|end| self.density.point_mass_near(end)) {
                    [Some(value), Some(same)] if value == same => (value, value),
                    _ => (from, to),
                });
            }
            first = last + 1;
        }
        Ok(intervals)
    }

    /// Where the density falls to `level`, between a node above it and the next one outwards.
    fn crossing(&mut self, inner: usize, outer: usize, level: f64) -> f64 {
        /// Nodes are so close that each chord gains several digits.
        const CHORDS: usize = 2;
        let (density, mut inside, mut outside) =
            (self.density, self.nodes[inner], self.nodes[outer]);
        if inner == outer {
            return inside.0;
        }
        if density.kernel().derivatives() == 0 || level == 0.0 {
            let jump =
                self.jumps.entry((inner, outer)).or_insert(Jump { x: 0.0, levels: 0.0..0.0 });
            if !jump.levels.contains(&level) {
                let x = edge(inside.0, outside.0, |x| density.pdf(x) > level);
                let beyond = x + (outside.0 - inside.0) * f64::EPSILON;
                let beyond = if outer > inner { beyond.next_up() } else { beyond.next_down() };
                *jump = Jump { x, levels: density.pdf(beyond)..density.pdf(x) };
            }
            return jump.x;
        }
        let chord = |a: Node, b: Node| a.0 + (b.0 - a.0) * ((a.1 - level) / (a.1 - b.1));
        for _ in 0..CHORDS {
            let x = chord(inside, outside);
            let node = (x, density.pdf(x));
            *(if node.1 > level { &mut inside } else { &mut outside }) = node;
        }
        chord(inside, outside)
    }
}
