//! Exact sums over sorted atoms: the definition that every fast path is held to.

use crate::error::Result;
use crate::exec::Exec;
use crate::grid::{Atom, within};
use crate::kernel::{GAUSSIAN_PEAK, Kernel};

/// Σ mass × K((x − position)/h)/h over the atoms within `reach` bandwidths of `x`.
pub(crate) fn density(atoms: &[Atom], kernel: Kernel, h: f64, reach: f64, x: f64) -> f64 {
    let term = |atom: &Atom| atom.mass * kernel.pdf((x - atom.position) / h);
    atoms[within(atoms, x, h, reach)].iter().map(term).fold(0.0, |sum, term| sum + term) / h
}

/// The logarithm of the Gaussian sum, taken relative to its largest term so that none underflows.
pub(crate) fn gaussian_log_density(atoms: &[Atom], h: f64, x: f64) -> f64 {
    /// Terms this many e-folds below the largest are lost in rounding.
    const DEPTH: f64 = 37.0;
    let exponent = |atom: &Atom| -0.5 * ((x - atom.position) / h).powi(2);
    let (left, right) = atoms.split_at(atoms.partition_point(|atom| atom.position < x));
    let nearest = left.last().into_iter().chain(right.first());
    let mut top = nearest.map(|atom| exponent(atom) + atom.mass.ln()).fold(f64::MIN, f64::max);
    if top == f64::MIN {
        return if x.is_finite() { f64::MIN } else { f64::NEG_INFINITY };
    }
    // Masses are at most 1, so an atom's exponent bounds its term.
    let cutoff = top - DEPTH;
    let matters = |atom: &&Atom| exponent(atom) >= cutoff;
    let mut sum = 0.0;
    for atom in left.iter().rev().take_while(matters).chain(right.iter().take_while(matters)) {
        let term = exponent(atom) + atom.mass.ln();
        if term > top {
            sum *= (top - term).exp();
            top = term;
        }
        sum += (term - top).exp();
    }
    top + (sum * GAUSSIAN_PEAK).ln() - h.ln()
}

/// Means of K and of K∗K, both over h, across ordered pairs of different observations.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PairSums {
    pub kernel: f64,
    pub convolution: f64,
}

/// Sums over every pair within reach of each other.
pub(crate) fn pair_sums(atoms: &[Atom], kernel: Kernel, h: f64, exec: &Exec) -> Result<PairSums> {
    let mut sums = PairSums::default();
    let mut add = |weight: f64, u: f64| {
        sums.kernel += weight * kernel.pdf(u) / h;
        sums.convolution += weight * kernel.self_convolution(u) / h;
    };
    for (index, atom) in atoms.iter().enumerate() {
        if index % 64 == 0 {
            exec.report(index as f64 / atoms.len() as f64)?;
        }
        add(atom.mass * atom.mass - atom.self_pairs, 0.0);
        let later = &atoms[index + 1..];
        for other in &later[within(later, atom.position, h, 2.0 * kernel.reach())] {
            add(2.0 * atom.mass * other.mass, (other.position - atom.position) / h);
        }
    }
    Ok(sums)
}
