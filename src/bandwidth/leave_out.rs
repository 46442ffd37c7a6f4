//! The likelihood score: minus the mean log of the estimate at each observation, made without it.

use crate::density::KernelSum;
use crate::direct;
use crate::error::Result;
use crate::exec::Exec;
use crate::grid::{Atom, within};
use crate::kernel::Kernel;

/// The tolerance of the sums. The score is so flat that it needs far more than a picture does.
pub(super) const TOL: f64 = 1e-6;

/// What is left of a sum, once an observation's own term is taken off, is trusted above this
/// share of that term, and above this level in h f. Below either, it is summed afresh.
const LEAST_SHARE: f64 = 0.05;
const ABOVE_ROUNDING: f64 = 1e-9;

/// The golden ratio's fractional part, whose multiples cover an interval most evenly.
const GOLDEN: f64 = 0.618_033_988_749_895;

/// The weight of one of an atom's observations.
fn own_weight(atom: &Atom) -> f64 {
    if is_single(atom) { atom.mass } else { atom.self_pairs / atom.mass }
}

/// Weights so small that their squares underflow count as single observations too.
fn is_single(atom: &Atom) -> bool {
    atom.copies() < 1.0 + 1e-9 || atom.self_pairs < f64::MIN_POSITIVE
}

/// For each atom, the distance from one of its observations to the nearest other.
pub(super) fn isolation(atoms: &[Atom]) -> Vec<f64> {
    let distance = |(index, atom): (usize, &Atom)| {
        let neighbours = [index.wrapping_sub(1), index + 1].into_iter().flat_map(|i| atoms.get(i));
        let gaps = neighbours.map(|other| (other.position - atom.position).abs());
        if is_single(atom) { gaps.fold(f64::INFINITY, f64::min) } else { 0.0 }
    };
    atoms.iter().enumerate().map(distance).collect()
}

/// The score for one set of sorted atoms.
pub(super) struct Likelihood<'a> {
    pub atoms: &'a [Atom],
    pub kernel: Kernel,
    pub tol: f64,
    /// Atoms of several observations are scored at places scattered over this width. Full cells
    /// lie on a lattice, which a kernel's edge would otherwise cross everywhere at once.
    pub jitter: f64,
}

impl Likelihood<'_> {
    /// Sums the terms of the atoms whose indices pass `is_scored`. The score is +∞ if one of them
    /// is out of every other's reach.
    pub fn score(&self, h: f64, is_scored: impl Fn(usize) -> bool, exec: &Exec) -> Result<f64> {
        let Self { atoms, kernel, tol, jitter } = *self;
        let whole = KernelSum::new(atoms.to_vec(), kernel, h, 0.3 * tol, &exec.clone().step(0.0))?;
        let (peak, mut sum, mut mass) = (kernel.pdf(0.0), 0.0, 0.0);
        // Atoms mostly share their own weight, and so the logarithm of the rest.
        let (mut last_own, mut log_rest) = (0.0, 0.0);
        for (index, atom) in atoms.iter().enumerate().filter(|&(index, _)| is_scored(index)) {
            if index % 1024 == 0 {
                exec.report(index as f64 / atoms.len() as f64)?;
            }
            let own = own_weight(atom);
            let (shift, own_term) = if jitter == 0.0 || is_single(atom) {
                (0.0, own * peak)
            } else {
                let shift = jitter * ((index as f64 * GOLDEN).fract() - 0.5);
                (shift, own * kernel.pdf(shift / h))
            };
            let others = h * whole.pdf(atom.position + shift) - own_term;
            let is_trusted = others > (LEAST_SHARE * own_term).max(ABOVE_ROUNDING);
            let log = if is_trusted { others.ln() } else { log_others(atoms, index, kernel, h) };
            if (own - last_own).abs() > 1e-12 * own {
                (last_own, log_rest) = (own, (-own).ln_1p());
            }
            sum += atom.mass * (log - log_rest);
            mass += atom.mass;
        }
        Ok(mass * h.ln() - sum)
    }
}

/// log Σ weight × K over all but one observation of the atom at `index`, term by term.
fn log_others(atoms: &[Atom], index: usize, kernel: Kernel, h: f64) -> f64 {
    let (atom, sides) = (&atoms[index], [&atoms[..index], &atoms[index + 1..]]);
    let at_atom = (atom.mass - own_weight(atom)) * kernel.pdf(0.0);
    let term = |other: &Atom| other.mass * kernel.pdf((atom.position - other.position) / h);
    if kernel != Kernel::Gaussian {
        let near =
            sides.iter().flat_map(|side| &side[within(side, atom.position, h, kernel.reach())]);
        return (at_atom + near.map(term).sum::<f64>()).ln();
    }
    let [left, right] = sides.map(|side| direct::gaussian_log_density(side, h, atom.position));
    let logs = [left + h.ln(), right + h.ln(), at_atom.ln()];
    let top = logs.into_iter().fold(f64::MIN, f64::max);
    top + logs.iter().map(|log| (log - top).exp()).sum::<f64>().ln()
}
