//! Local maxima: climbed to from the highest points of each neighbourhood.

use glam::DVec3;
use hashbrown::HashMap;

use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::lattice::{self, Key, neighbours};
use crate::base::support::Boundary;
use crate::estimate::space::{Estimator, Form, JointDensity, Mixture};

/// The side, in bandwidths, of the cells that each offer one point to start from.
const SEED_CELL: f64 = 0.5;

/// A bump is compared with the higher ones in neighbouring cells of this side, and with this many
/// of the highest of all, which are far apart on a plateau.
const PEAK_CELL: f64 = 3.0;
const HIGHEST: usize = 16;

/// No plateau is longer than this many cells.
const MOST_STEPS: f64 = 1e4;

/// A climb ends when no step of this many bandwidths leads up.
const LEAST_STEP: f64 = 1e-4;

/// A local maximum of a joint density.
#[derive(Clone, Debug, PartialEq)]
pub struct JointMode {
    /// Where it is.
    pub x: Vec<f64>,
    /// The density there.
    pub density: f64,
}

#[derive(Clone, Copy, Default)]
struct Spot {
    x: DVec3,
    height: f64,
}

impl JointDensity {
    /// The local maxima, highest first. They can be on a bound.
    ///
    /// A bump counts only if the density dips, by more than the fit's own error, on the way to each
    /// higher one.
    pub fn modes(&self, exec: &Exec) -> Result<Vec<JointMode>> {
        match &self.form {
            Form::Mixture(mixture) => mixture.modes(exec),
            Form::Multiscale(estimate) => estimate.modes(exec),
            Form::Transformed(estimate) => estimate.modes(exec),
        }
    }
}

impl Mixture {
    fn modes(&self, exec: &Exec) -> Result<Vec<JointMode>> {
        const HEIGHTS_PER_CLIMB: f64 = 150.0;
        let (mut exec, dip) = (*exec, self.model.tol.clamp(1e-9, 1e-2));
        let estimator = self.quick(&exec.step(0.1))?;
        let seeds = seeds(estimator, &exec.step(0.3))?;
        let mut peaks = vec![Spot::default(); seeds.len()];
        let nanoseconds = HEIGHTS_PER_CLIMB * estimator.nanoseconds();
        exec.step(0.7).fill(&mut peaks, nanoseconds, |index| climb(estimator, seeds[index]))?;
        peaks.sort_by(|a, b| b.height.total_cmp(&a.height));

        let mut ranks_in = HashMap::<Key, Vec<usize>>::new();
        for (rank, peak) in peaks.iter().enumerate() {
            ranks_in.entry(key(estimator, peak.x, PEAK_CELL)).or_default().push(rank);
        }
        let mut stands_out = vec![false; peaks.len()];
        exec.fill(&mut stands_out, nanoseconds, |rank| {
            let cells =
                neighbours(key(estimator, peaks[rank].x, PEAK_CELL), self.model.cloud.dimensions);
            let near = cells.filter_map(|cell| ranks_in.get(&cell)).flatten().copied();
            let mut higher = near.chain(0..HIGHEST).filter(|&other| other < rank);
            !higher.any(|other| is_level(estimator, peaks[rank], peaks[other].x, dip))
        })?;
        let mode = |(peak, _): (&Spot, bool)| JointMode {
            x: peak.x.to_array()[..self.model.cloud.dimensions].to_vec(),
            density: self.pdf_at(peak.x),
        };
        let mut modes = Vec::from_iter(peaks.iter().zip(stands_out).filter(|it| it.1).map(mode));
        modes.sort_by(|a, b| b.density.total_cmp(&a.density));
        Ok(modes)
    }
}

/// Whether the estimate falls by less than the share `dip` on the line from a `peak` to `other`.
fn is_level(estimator: &Estimator, peak: Spot, other: DVec3, dip: f64) -> bool {
    let distance = estimator.frame().whiten_step(other - peak.x).length();
    let steps = (distance / (SEED_CELL * estimator.scale_range.0)).max(8.0).ceil();
    let mut way = (1..steps as u64).map(|k| peak.x + (other - peak.x) * (k as f64 / steps));
    steps < MOST_STEPS && way.all(|x| estimator.height(x) >= peak.height * (1.0 - dip))
}

/// The cell that holds `x`, among cubes of `side` times the narrowest bandwidth.
fn key(estimator: &Estimator, x: DVec3, side: f64) -> Key {
    lattice::key(estimator.frame().whiten(x) / (side * estimator.scale_range.0))
}

/// The heaviest point of each cell, where the estimate is higher than in the cells around. Where
/// the kernels are wide, cells that are wider in proportion are compared.
fn seeds(estimator: &Estimator, exec: &Exec) -> Result<Vec<Spot>> {
    let (cloud, mut slots, mut heaviest) = (&estimator.sum.bumps.cloud, HashMap::new(), Vec::new());
    for (index, point) in cloud.points.iter().enumerate() {
        let cell = key(estimator, point.position, SEED_CELL);
        let slot = *slots.entry(cell).or_insert(heaviest.len());
        match heaviest.get_mut(slot) {
            None => heaviest.push((cell, index)),
            Some((_, kept)) if point.mass > cloud.points[*kept].mass => *kept = index,
            Some(_) => {}
        }
    }
    let mut spots = vec![Spot::default(); heaviest.len()];
    exec.fill(&mut spots, estimator.nanoseconds(), |slot| {
        let x = estimator.clamp(cloud.points[heaviest[slot].1].position);
        Spot { x, height: estimator.height(x) }
    })?;
    let octave = |slot: usize| {
        libm::ilogb(estimator.sum.bumps.scale(heaviest[slot].1) / estimator.scale_range.0)
    };
    let mut is_top = vec![false; spots.len()];
    for level in 0..=(0..spots.len()).map(octave).max().unwrap_or(0) {
        exec.finished().report(0.0)?;
        let cell = |slot: usize| heaviest[slot].0.map(|index| index >> level);
        let mut highest = HashMap::<Key, f64>::new();
        for (slot, spot) in spots.iter().enumerate() {
            let height = highest.entry(cell(slot)).or_default();
            *height = spot.height.max(*height);
        }
        for slot in (0..spots.len()).filter(|&slot| octave(slot) == level) {
            let mut around =
                neighbours(cell(slot), cloud.dimensions).filter_map(|cell| highest.get(&cell));
            is_top[slot] = around.all(|&height| height <= spots[slot].height);
        }
    }
    Ok(spots.into_iter().zip(is_top).filter(|it| it.1).map(|it| it.0).collect())
}

/// A compass search, which needs no derivative, and so serves every kernel and bound.
fn climb(estimator: &Estimator, mut spot: Spot) -> Spot {
    const MOST_ROUNDS: usize = 400;
    let (frame, scale) = (estimator.frame(), estimator.scale_at(spot.x));
    let inside = |x: DVec3| {
        let along = |axis: usize| match estimator.supports[axis] {
            support if support.boundary != Boundary::Periodic => x[axis],
            // The two ends of a period are one place, which must not become two modes.
            support => match support.fold(x[axis]) {
                x if support.upper - x < 4.0 * LEAST_STEP * frame.widths[axis] => support.lower,
                x => x,
            },
        };
        estimator.clamp([0, 1, 2].map(along).into())
    };
    let mut step = SEED_CELL;
    for _ in 0..MOST_ROUNDS {
        let before = spot.height;
        for direction in DVec3::AXES[..frame.dimensions].iter().flat_map(|&axis| [axis, -axis]) {
            let x = inside(spot.x + frame.colour_step(direction * step * scale));
            let height = estimator.height(x);
            if height > spot.height {
                spot = Spot { x, height };
            }
        }
        step = if spot.height > before { (1.5 * step).min(SEED_CELL) } else { step / 4.0 };
        if step < LEAST_STEP {
            break;
        }
    }
    Spot { x: inside(spot.x), ..spot }
}
