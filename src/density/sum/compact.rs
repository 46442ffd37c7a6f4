//! Sums of a compact kernel, from running sums over the sorted atoms.
//!
//! A grid converges slowly at a corner or a jump. But inside its support each of these kernels is
//! a short sum of products a(x) b(X), so running sums of b give any window's sum exactly.

use std::ops::Range;

use crate::grid::{Atom, within};
use crate::kernel::Profile;

/// Enough for a quartic times its argument.
type Terms = [f64; 6];

#[derive(Clone, Debug)]
pub(super) struct RunningSums {
    profile: Profile,
    half_width: f64,
    /// The first atom of each block, and then the number of atoms. Sums restart at each block,
    /// one kernel wide, so that powers stay small and differences do not cancel.
    blocks: Vec<usize>,
    /// For each atom, the first `used` terms of Σ mass × b over its block up to and including it.
    sums: Vec<f64>,
    used: usize,
}

impl RunningSums {
    pub fn new(atoms: &[Atom], profile: Profile, half_width: f64, h: f64) -> Self {
        let scale = 1.0 / (half_width * h);
        let used = match profile {
            Profile::Polynomial(terms) => terms.iter().rposition(|&c| c != 0.0).unwrap_or(0) + 2,
            Profile::Wave { .. } => Terms::default().len(),
        };
        let (mut blocks, mut sums) = (Vec::new(), Vec::with_capacity(used * atoms.len()));
        let (mut origin, mut running) = (f64::NEG_INFINITY, Terms::default());
        for (index, atom) in atoms.iter().enumerate() {
            if (atom.position - origin) * scale > 2.0 {
                blocks.push(index);
                (origin, running) = (atom.position, Terms::default());
            }
            let terms = atom_terms(profile, (atom.position - origin) * scale);
            running.iter_mut().zip(terms).for_each(|(sum, term)| *sum += atom.mass * term);
            sums.extend(running.into_iter().take(used));
        }
        blocks.push(atoms.len());
        Self { profile, half_width, blocks, sums, used }
    }

    pub fn density(&self, atoms: &[Atom], h: f64, x: f64) -> f64 {
        self.window_sum(atoms, h, x, false).max(0.0)
    }

    /// The sum with each term times its u = (x − position)/h.
    pub fn first_moment(&self, atoms: &[Atom], h: f64, x: f64) -> f64 {
        self.window_sum(atoms, h, x, true) * self.half_width
    }

    fn window_sum(&self, atoms: &[Atom], h: f64, x: f64, times_offset: bool) -> f64 {
        let window = within(atoms, x, h, self.half_width);
        let scale = 1.0 / (self.half_width * h);
        let side = |range, sign| {
            self.sum(range, |first| {
                point_terms(self.profile, (x - atoms[first].position) * scale, sign, times_offset)
            })
        };
        scale
            * match self.profile {
                Profile::Polynomial([_, odd, ..]) if odd != 0.0 => {
                    let middle =
                        window.start + atoms[window.clone()].partition_point(|a| a.position < x);
                    side(window.start..middle, 1.0) + side(middle..window.end, -1.0)
                }
                _ => side(window, 1.0),
            }
    }

    /// Σ a · b over a range of atoms, given a for the first atom of each block.
    fn sum(&self, mut range: Range<usize>, factors: impl Fn(usize) -> Terms) -> f64 {
        let mut total = 0.0;
        let mut next_block = self.blocks.partition_point(|&first| first <= range.start);
        while !range.is_empty() {
            let (first, end) =
                (self.blocks[next_block - 1], self.blocks[next_block].min(range.end));
            let factors = factors(first);
            let up_to = |end: usize| -> f64 {
                let sums = &self.sums[(end - 1) * self.used..end * self.used];
                sums.iter().zip(factors).map(|(b, a)| a * b).sum()
            };
            total += up_to(end) - if range.start > first { up_to(range.start) } else { 0.0 };
            (range.start, next_block) = (end, next_block + 1);
        }
        total
    }
}

/// b(t), for an atom t half-widths from its block's origin.
#[inline]
fn atom_terms(profile: Profile, t: f64) -> Terms {
    match profile {
        Profile::Polynomial(_) => {
            let square = t * t;
            [1.0, -t, square, -t * square, square * square, -t * square * square]
        }
        Profile::Wave { frequency, .. } => {
            let (sin, cos) = (frequency * t).sin_cos();
            [1.0, cos, sin, -t, -t * cos, -t * sin]
        }
    }
}

/// a(s), such that a(s) · b(t) is the profile at s − t, or s − t times that. `sign` is that of
/// s − t, and matters only to a profile with a corner at its centre.
fn point_terms(profile: Profile, s: f64, sign: f64, times_offset: bool) -> Terms {
    match profile {
        // The Taylor coefficients at s, by repeated synthetic division.
        Profile::Polynomial([c0, c1, c2, c3, c4]) => {
            let mut terms = [c0, sign * c1, c2, sign * c3, c4, 0.0];
            terms.rotate_right(times_offset.into());
            for done in 0..5 {
                for k in (done..5).rev() {
                    terms[k] += s * terms[k + 1];
                }
            }
            terms
        }
        Profile::Wave { level, amplitude, frequency } => {
            let (sin, cos) = (frequency * s).sin_cos();
            let (a, b, c) = (level, amplitude * cos, amplitude * sin);
            if times_offset { [s * a, s * b, s * c, a, b, c] } else { [a, b, c, 0.0, 0.0, 0.0] }
        }
    }
}
