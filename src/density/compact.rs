//! Sums of a compact kernel, from running sums over the sorted atoms.
//!
//! A grid converges slowly at a corner or a jump. But inside its support each of these kernels is
//! a short sum of products a(x) b(X), so running sums of b give any window's sum exactly.

use std::ops::Range;

use crate::grid::{Atom, within};
use crate::kernel::Profile;

type Terms = [f64; 5];

#[derive(Clone, Debug)]
pub(super) struct RunningSums {
    profile: Profile,
    half_width: f64,
    /// The first atom of each block, and then the number of atoms. Sums restart at each block,
    /// one kernel wide, so that powers stay small and differences do not cancel.
    blocks: Vec<usize>,
    /// For each atom, Σ mass × b over its block up to and including it.
    sums: Vec<Terms>,
}

impl RunningSums {
    pub fn new(atoms: &[Atom], profile: Profile, half_width: f64, h: f64) -> Self {
        let scale = 1.0 / (half_width * h);
        let (mut blocks, mut sums) = (Vec::new(), Vec::with_capacity(atoms.len()));
        let (mut origin, mut running) = (f64::NEG_INFINITY, Terms::default());
        for (index, atom) in atoms.iter().enumerate() {
            if (atom.position - origin) * scale > 2.0 {
                blocks.push(index);
                (origin, running) = (atom.position, Terms::default());
            }
            let terms = atom_terms(profile, (atom.position - origin) * scale);
            running.iter_mut().zip(terms).for_each(|(sum, term)| *sum += atom.mass * term);
            sums.push(running);
        }
        blocks.push(atoms.len());
        Self { profile, half_width, blocks, sums }
    }

    pub fn density(&self, atoms: &[Atom], h: f64, x: f64) -> f64 {
        let window = within(atoms, x, h, self.half_width);
        let scale = 1.0 / (self.half_width * h);
        let side = |range, sign| self.sum(atoms, range, |origin| (x - origin) * scale, sign);
        let sum = match self.profile {
            Profile::Polynomial([_, odd, ..]) if odd != 0.0 => {
                let middle =
                    window.start + atoms[window.clone()].partition_point(|a| a.position < x);
                side(window.start..middle, 1.0) + side(middle..window.end, -1.0)
            }
            _ => side(window, 1.0),
        };
        sum.max(0.0) * scale
    }

    /// Sums over atoms for which x − X has the given sign, or any sign if the profile is smooth.
    fn sum(
        &self,
        atoms: &[Atom],
        mut range: Range<usize>,
        offset: impl Fn(f64) -> f64,
        sign: f64,
    ) -> f64 {
        let mut total = 0.0;
        let mut next_block = self.blocks.partition_point(|&first| first <= range.start);
        while !range.is_empty() {
            let (first, end) =
                (self.blocks[next_block - 1], self.blocks[next_block].min(range.end));
            let before =
                if range.start > first { self.sums[range.start - 1] } else { Terms::default() };
            let factors = point_terms(self.profile, offset(atoms[first].position), sign);
            total += (0..5).map(|k| factors[k] * (self.sums[end - 1][k] - before[k])).sum::<f64>();
            (range.start, next_block) = (end, next_block + 1);
        }
        total
    }
}

/// b(t), for an atom t half-widths from its block's origin.
fn atom_terms(profile: Profile, t: f64) -> Terms {
    match profile {
        Profile::Polynomial(_) => [1.0, -t, t * t, -t * t * t, t * t * t * t],
        Profile::Wave { frequency, .. } => {
            let (sin, cos) = (frequency * t).sin_cos();
            [1.0, cos, sin, 0.0, 0.0]
        }
    }
}

/// a(s), such that the profile at s − t is a(s) · b(t).
fn point_terms(profile: Profile, s: f64, sign: f64) -> Terms {
    match profile {
        // The Taylor coefficients at s, by repeated synthetic division.
        Profile::Polynomial([c0, c1, c2, c3, c4]) => {
            let mut terms = [c0, sign * c1, c2, sign * c3, c4];
            for done in 0..4 {
                for k in (done..4).rev() {
                    terms[k] += s * terms[k + 1];
                }
            }
            terms
        }
        Profile::Wave { level, amplitude, frequency } => {
            let (sin, cos) = (frequency * s).sin_cos();
            [level, amplitude * cos, amplitude * sin, 0.0, 0.0]
        }
    }
}
