//! Sums of a compact kernel, from running sums over the sorted atoms.
//!
//! A grid converges slowly at a corner or a jump. But inside its support each of these kernels is
//! a short sum of products a(x) b(X), so running sums of b give any window's sum exactly.

use std::array::from_fn;
use std::ops::Range;

use super::sweep::Sweep;
use crate::exec::vectorised;
use crate::grid::{Atom, runs, within};
use crate::kernel::Profile;

#[derive(Clone, Debug)]
pub(super) struct RunningSums {
    profile: Profile,
    half_width: f64,
    /// One over the half-width, in the data's unit.
    scale: f64,
    /// The first atom of each block, and then the number of atoms. Sums restart at each block,
    /// one kernel wide, so that powers stay small and differences do not cancel.
    blocks: Vec<usize>,
    /// For each atom, the `terms` of Σ mass × b over its block up to and including it.
    sums: Vec<f64>,
    /// Enough for the profile times its argument.
    terms: usize,
}

/// Calls a method with the number of terms as a constant, so that its loops unroll.
macro_rules! unrolled {
    ($sums:ident.$method:ident($($argument:expr),*)) => {
        match $sums.terms {
            2 => $sums.$method::<2>($($argument),*),
            3 => $sums.$method::<3>($($argument),*),
            4 => $sums.$method::<4>($($argument),*),
            _ => $sums.$method::<MOST_TERMS>($($argument),*),
        }
    };
}

const MOST_TERMS: usize = 6;

impl RunningSums {
    pub fn new(atoms: &[Atom], profile: Profile, half_width: f64, h: f64) -> Self {
        let terms = match profile {
            Profile::Polynomial(terms) => terms.iter().rposition(|&c| c != 0.0).unwrap_or(0) + 2,
            Profile::Wave { .. } => MOST_TERMS,
        };
        let scale = 1.0 / (half_width * h);
        let mut sums = Self { profile, half_width, scale, blocks: vec![], sums: vec![], terms };
        unrolled!(sums.accumulate(atoms));
        sums
    }

    fn accumulate<const N: usize>(&mut self, atoms: &[Atom]) {
        let Self { profile, scale, .. } = *self;
        let mut rows: Vec<[f64; N]> = Vec::with_capacity(atoms.len());
        for block in runs(atoms, 2.0 / scale) {
            self.blocks.push(rows.len());
            let (origin, mut running) = (block[0].position, [0.0; N]);
            rows.extend(block.iter().map(move |atom| {
                let terms = atom_terms(profile, (atom.position - origin) * scale);
                running = from_fn(|k| running[k] + atom.mass * terms[k]);
                running
            }));
        }
        self.blocks.push(atoms.len());
        self.sums = rows.into_flattened();
    }

    pub fn density(&self, atoms: &[Atom], h: f64, x: f64) -> f64 {
        unrolled!(self.at(atoms, h, x, false)).max(0.0)
    }

    /// The sum with each term times its u = (x − position)/h.
    pub fn first_moment(&self, atoms: &[Atom], h: f64, x: f64) -> f64 {
        unrolled!(self.at(atoms, h, x, true)) * self.half_width
    }

    /// The [`density`](Self::density) at each of the `nodes`, quickly where they rise.
    pub fn density_along(&self, atoms: &[Atom], h: f64, nodes: &[f64], out: &mut [f64]) {
        unrolled!(self.along(atoms, h, nodes, out));
    }

    #[inline(always)]
    fn at<const N: usize>(&self, atoms: &[Atom], h: f64, x: f64, times_offset: bool) -> f64 {
        let window = within(atoms, x, h, self.half_width);
        self.window_sum::<N>(self.profile, atoms, x, &mut 0, window, times_offset)
    }

    fn along<const N: usize>(&self, atoms: &[Atom], h: f64, nodes: &[f64], out: &mut [f64]) {
        vectorised(
            #[inline(always)]
            || match self.profile {
                // In a loop of its own, the usual form of profile needs no tests and no calls.
                Profile::Polynomial([c0, 0.0, c2, 0.0, c4]) => {
                    let even = Profile::Polynomial([c0, 0.0, c2, 0.0, c4]);
                    self.sweep::<N>(even, atoms, h, nodes, out);
                }
                profile => self.sweep::<N>(profile, atoms, h, nodes, out),
            },
        );
    }

    #[inline(always)]
    fn sweep<const N: usize>(
        &self,
        profile: Profile,
        atoms: &[Atom],
        h: f64,
        nodes: &[f64],
        out: &mut [f64],
    ) {
        let (mut sweep, mut block) = (Sweep::new(atoms, h, self.half_width), 0);
        for (&x, value) in nodes.iter().zip(out) {
            let window = sweep.move_to(x);
            *value = self.window_sum::<N>(profile, atoms, x, &mut block, window, false).max(0.0);
        }
    }

    /// `block` is a guess at that of the window's first atom, and is put right.
    #[inline(always)]
    fn window_sum<const N: usize>(
        &self,
        profile: Profile,
        atoms: &[Atom],
        x: f64,
        block: &mut usize,
        window: Range<usize>,
        times_offset: bool,
    ) -> f64 {
        if window.is_empty() {
            return 0.0;
        }
        if !(self.blocks[*block]..self.blocks[*block + 1]).contains(&window.start) {
            *block = self.blocks.partition_point(|&first| first <= window.start) - 1;
        }
        let mut middle = window.end;
        if matches!(profile, Profile::Polynomial([_, odd, ..]) if odd != 0.0) {
            middle = window.start + atoms[window.clone()].partition_point(|a| a.position < x);
        }
        let (rows, mut block) = (self.sums.as_chunks::<N>().0, *block);
        let (mut sum, mut start) = (0.0, window.start);
        while start < window.end {
            block += usize::from(self.blocks[block + 1] <= start);
            let (sign, limit) = if start < middle { (1.0, middle) } else { (-1.0, window.end) };
            let (first, end) = (self.blocks[block], self.blocks[block + 1].min(limit));
            let before = if start > first { &rows[start - 1] } else { &[0.0; N] };
            let s = (x - atoms[first].position) * self.scale;
            let factors = point_terms::<N>(profile, s, sign, times_offset);
            let terms = (0..N).map(|k| factors[k] * (rows[end - 1][k] - before[k]));
            (sum, start) = (sum + terms.sum::<f64>(), end);
        }
        sum * self.scale
    }
}

/// b(t), for an atom t half-widths from its block's origin.
#[inline(always)]
fn atom_terms(profile: Profile, t: f64) -> [f64; MOST_TERMS] {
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
#[inline(always)]
fn point_terms<const N: usize>(
    profile: Profile,
    s: f64,
    sign: f64,
    times_offset: bool,
) -> [f64; MOST_TERMS] {
    match profile {
        // The Taylor coefficients at s, by repeated synthetic division.
        Profile::Polynomial([c0, c1, c2, c3, c4]) => {
            let (mut terms, degree) = match times_offset {
                true => ([0.0, c0, sign * c1, c2, sign * c3, c4], N - 1),
                false => ([c0, sign * c1, c2, sign * c3, c4, 0.0], N - 2),
            };
            for done in 0..degree {
                for k in (done..degree).rev() {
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
