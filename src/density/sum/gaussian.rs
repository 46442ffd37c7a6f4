//! The Gaussian sum: from FFT patches where atoms crowd, and term by term where they are sparse.

use super::sweep::Sweep;
use crate::direct;
use crate::error::Result;
use crate::exec::{Exec, vectorised};
use crate::grid::{Atom, skip, within};
use crate::kernel::Kernel;
use crate::spectrum::Patch;

/// This many atoms within [`CROWD_WIDTH`] bandwidths are quicker to convolve than to sum.
const CROWD: usize = 8;
const CROWD_WIDTH: f64 = 6.0;

#[derive(Clone, Debug)]
pub(super) struct Patches {
    /// In order, and disjoint.
    patches: Vec<Patch>,
    /// Bandwidths beyond which atoms are left out of a direct sum.
    reach: f64,
}

impl Patches {
    /// Prepares sums that miss by at most `error` times their peak.
    pub fn new(atoms: &[Atom], h: f64, error: f64, exec: &Exec) -> Result<Self> {
        let width = CROWD_WIDTH * h;
        let mut stretches: Vec<(f64, f64)> = Vec::new();
        // Testing every few atoms finds each crowd of twice the size, which bounds a direct sum.
        let mut start = 0;
        while start + CROWD <= atoms.len() {
            let first = atoms[start].position;
            let end = skip(atoms, start, |atom| atom.position - first <= width);
            if end - start >= CROWD {
                let last = atoms[end - 1].position;
                match stretches.last_mut() {
                    Some((_, to)) if first - width <= *to + 3.0 * width => *to = last + width,
                    _ => stretches.push((first - width, last + width)),
                }
            }
            start = (start + CROWD / 2).max(end.saturating_sub(CROWD / 2));
        }
        // About 4 ns to spread an atom, and 3 µs for the transforms of a short stretch.
        let work = 4.0 * atoms.len() as f64 + 3e3 * stretches.len() as f64;
        let patch = |stretch| Patch::new(atoms, stretch, h, error);
        let patches = { *exec }.step(0.0).map(stretches.into_iter(), work, patch)?;
        // Each tail beyond the reach adds about exp(−reach²/2) of the peak.
        Ok(Self { patches, reach: (2.0 * (8.0 / error).ln()).sqrt() })
    }

    pub fn widest(&self) -> Option<&Patch> {
        self.patches.iter().max_by(|a, b| (a.to - a.from).total_cmp(&(b.to - b.from)))
    }

    #[inline(always)]
    fn covering(&self, x: f64) -> Option<&Patch> {
        let index = self.patches.partition_point(|patch| patch.to < x);
        self.patches.get(index).filter(|patch| patch.from <= x)
    }

    #[inline(always)]
    pub fn density(&self, atoms: &[Atom], h: f64, x: f64) -> f64 {
        match self.covering(x) {
            Some(patch) => patch.value(x) / h,
            None => term_by_term(&atoms[within(atoms, x, h, self.reach)], h, x),
        }
    }

    /// The [`density`](Self::density) at each of some rising `nodes`.
    pub fn density_along(&self, atoms: &[Atom], h: f64, mut nodes: &[f64], mut out: &mut [f64]) {
        let mut sweep = Sweep::new(atoms, h, self.reach);
        while let Some(&x) = nodes.first() {
            let next = self.patches.get(self.patches.partition_point(|patch| patch.to < x));
            let (from, to) = next.map_or((f64::INFINITY, f64::INFINITY), |p| (p.from, p.to));
            let before = nodes.partition_point(|&x| x < from);
            for (&x, value) in nodes[..before].iter().zip(&mut *out) {
                *value = term_by_term(&atoms[sweep.move_to(x)], h, x);
            }
            let Some(patch) = next else { break };
            let end = nodes.partition_point(|&x| x <= to);
            vectorised(
                #[inline(always)]
                || {
                    for (&x, value) in nodes[before..end].iter().zip(&mut out[before..]) {
                        *value = patch.value(x) / h;
                    }
                },
            );
            (nodes, out) = (&nodes[end..], &mut out[end..]);
        }
    }

    /// For the Gaussian, u K(u) is −K′(u). `None` where no patch is.
    pub fn first_moment(&self, h: f64, x: f64) -> Option<f64> {
        self.covering(x).map(|patch| -patch.slope(x) / h)
    }

    /// A patch's error is small next to the value itself only where near atoms make that value.
    /// There h² f″/f, which is their mean squared distance less 1, is small too.
    pub fn log_density(&self, atoms: &[Atom], h: f64, x: f64) -> f64 {
        const ABOVE_ROUNDING: f64 = 1e-9;
        const MOST_CURVATURE: f64 = 1.5;
        if let Some(patch) = self.covering(x) {
            let value = patch.value(x);
            if value > ABOVE_ROUNDING && patch.curvature(x) < MOST_CURVATURE * value {
                return value.ln() - h.ln();
            }
        }
        direct::gaussian_log_density(atoms, h, x)
    }
}

#[inline(always)]
fn term_by_term(near: &[Atom], h: f64, x: f64) -> f64 {
    direct::sum_of_all(near, h, x, |u| Kernel::Gaussian.pdf(u))
}
