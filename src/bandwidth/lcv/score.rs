//! The score: minus the mean log of the estimate at each observation, made without its fold.

use std::sync::Arc;

use super::folds::{Folds, is_single, own_weight};
use crate::density::{BoundedSum, LinearKernel, bend};
use crate::direct;
use crate::error::Result;
use crate::exec::Exec;
use crate::grid::{Atom, GOLDEN, within};
use crate::kernel::Kernel;

/// The error of the sums. The score is so flat that it needs far less than a picture does.
const ERROR: f64 = 3e-7;

/// The linear boundary kernel's sums are held to much less than they are asked for.
const LINEAR_ERROR: f64 = 1e-5;

/// A bounded estimate's area is found on this many panels to the kernel's reach, or to half of
/// the support if that is less. It bends sharply where it is kept from going negative.
const PANELS: f64 = 64.0;

/// What is left of a sum, once a fold's own part is taken off, is trusted above this share of
/// that part, and above this level in h f. Below either, it is summed afresh.
const LEAST_SHARE: f64 = 0.05;
const ABOVE_ROUNDING: f64 = 1e-9;

/// How closely the score keeps to the atoms.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Summing {
    Direct,
    Fast,
    /// Atoms of several observations are scored at places scattered over their cells. Full cells
    /// lie on a lattice, which a kernel's edge would otherwise cross everywhere at once.
    Scattered,
}

/// The score of a sample at one bandwidth.
#[derive(Clone, Copy)]
pub(super) struct Score<'a> {
    pub folds: &'a Folds,
    pub kernel: Kernel,
    pub h: f64,
    pub summing: Summing,
}

impl Score<'_> {
    /// Sums the terms of the scored atoms whose indices pass `is_counted`. The sum is +∞ if one of
    /// them is out of reach of all that stay in.
    pub fn over(&self, is_counted: impl Fn(usize) -> bool, mut exec: Exec) -> Result<f64> {
        let (Self { folds, h, .. }, start) = (*self, exec.step(0.0));
        let panel = self.kernel.practical_reach().min(folds.support.width() / h / 2.0) / PANELS;
        let whole = self.sum(folds.all.clone(), &start)?.normalised(panel);
        let count = folds.scored().iter().map(Vec::len).sum::<usize>();
        let (mut sum, mut mass, mut indices) = (0.0, 0.0, 0..);
        // Atoms mostly share the weight left out, and so the logarithm of the rest.
        let (mut last_left_out, mut log_rest) = (0.0, 0.0);
        for (fold, atoms) in folds.scored().iter().enumerate() {
            let block =
                folds.blocks.get(fold).map(|b| self.sum(b.clone().into(), &Exec::default()));
            let (block, block_mass) = (block.transpose()?, atoms.iter().map(|a| a.mass).sum());
            for ((at, atom), index) in atoms.iter().enumerate().zip(&mut indices) {
                if index % 1024 == 0 {
                    exec.report(index as f64 / count as f64)?;
                }
                if !is_counted(index) {
                    continue;
                }
                let x = self.place(atom, index);
                let (left_out, own) = match &block {
                    Some(block) => (block_mass, self.sums_at(block, x)),
                    None => (own_weight(atom), self.own_sums(&whole, atom, x)),
                };
                if (left_out - last_left_out).abs() > 1e-12 * left_out {
                    (last_left_out, log_rest) = (left_out, (-left_out).ln_1p());
                }
                let log = log_difference(self.sums_at(&whole, x), own)
                    .unwrap_or_else(|| self.log_afresh(fold, at));
                sum += atom.mass * (log - log_rest);
                mass += atom.mass;
            }
        }
        Ok(mass * (h / whole.scale()).ln() - sum)
    }

    fn sum(&self, atoms: Arc<Vec<Atom>>, exec: &Exec) -> Result<BoundedSum> {
        let error = match self.summing {
            Summing::Direct => 0.0,
            _ if self.folds.support.is_linear() => LINEAR_ERROR,
            _ => ERROR,
        };
        BoundedSum::new(atoms, self.kernel, self.h, self.folds.support, error, exec)
    }

    /// Where an atom's term is taken.
    #[inline(always)]
    fn place(&self, atom: &Atom, index: usize) -> f64 {
        if self.summing != Summing::Scattered || is_single(atom) {
            return atom.position;
        }
        let Folds { support, cell_width, .. } = self.folds;
        let shift = cell_width * ((index as f64 * GOLDEN).fract() - 0.5);
        (atom.position + shift).clamp(support.lower, support.upper)
    }

    /// h times the plain sum, and times the signed one of the linear boundary kernel.
    #[inline(always)]
    fn sums_at(&self, sum: &BoundedSum, x: f64) -> [f64; 2] {
        let plain = self.h * sum.plain(x);
        [plain, if self.folds.support.is_linear() { self.h * sum.signed(x) } else { plain }]
    }

    /// The part of those that is due to one of an atom's observations.
    #[inline(always)]
    fn own_sums(&self, whole: &BoundedSum, atom: &Atom, x: f64) -> [f64; 2] {
        let (Self { kernel, h, .. }, support) = (*self, &self.folds.support);
        let alone =
            if x == atom.position { kernel.pdf(0.0) } else { kernel.pdf((x - atom.position) / h) };
        let signed =
            if support.is_bounded() { h * whole.influence(x)(atom.position) } else { alone };
        [if support.is_linear() { alone } else { signed }, signed].map(|k| k * own_weight(atom))
    }

    /// log(h f) at one atom of a fold, from the atoms that stay in, term by term.
    fn log_afresh(&self, fold: usize, at: usize) -> f64 {
        let Self { folds, kernel, h, .. } = *self;
        let (atoms, atom) = (&folds.scored()[fold], &folds.scored()[fold][at]);
        let twins = [Atom { mass: atom.mass - own_weight(atom), ..*atom }];
        let parts: Vec<&[Atom]> = if folds.blocks.is_empty() {
            vec![&atoms[..at], &twins[..usize::from(twins[0].mass > 0.0)], &atoms[at + 1..]]
        } else {
            let others = folds.blocks[..fold].iter().chain(&folds.blocks[fold + 1..]);
            others.map(Vec::as_slice).collect()
        };
        let x = atom.position;
        let linear = LinearKernel::at(x, kernel, h, &folds.support);
        // Each image of the atoms is as far from x as the atoms are from some image of x.
        let images = folds.support.images(kernel.practical_reach() * h);
        let pairs = images.iter().flat_map(|image| parts.iter().map(|&part| (part, image.of(x))));
        let logs: Vec<f64> = pairs.map(|(part, x)| log_sum(part, kernel, h, x)).collect();
        let top = logs.iter().copied().fold(f64::MIN, f64::max);
        let shares = logs.iter().map(|log| (log - top).exp());
        let total: f64 = shares.clone().sum();
        let factor = linear.map_or(1.0, |LinearKernel { level, slope }| {
            let offsets = parts.iter().map(|part| mean_offset(part, kernel, h, x));
            let moment: f64 = shares.zip(offsets).map(|(share, offset)| share * offset).sum();
            bend(level + slope * moment / total.max(f64::MIN_POSITIVE))
        });
        top + (total * factor).ln()
    }
}

/// log(h f) from the sums over all atoms less those over a fold, unless too little is left.
#[inline(always)]
fn log_difference(whole: [f64; 2], own: [f64; 2]) -> Option<f64> {
    let (plain, signed) = (whole[0] - own[0], whole[1] - own[1]);
    let is_trusted = plain > (LEAST_SHARE * own[0]).max(ABOVE_ROUNDING);
    is_trusted.then(|| if signed == plain { plain } else { plain * bend(signed / plain) }.ln())
}

/// log Σ mass × K.
fn log_sum(atoms: &[Atom], kernel: Kernel, h: f64, x: f64) -> f64 {
    match kernel {
        _ if atoms.is_empty() => f64::NEG_INFINITY,
        Kernel::Gaussian => direct::gaussian_log_density(atoms, h, x) + h.ln(),
        _ => moment(0, atoms, kernel, h, x).ln(),
    }
}

/// The mean of (x − position)/h, weighted by the terms of that sum.
fn mean_offset(atoms: &[Atom], kernel: Kernel, h: f64, x: f64) -> f64 {
    if kernel == Kernel::Gaussian {
        return direct::gaussian_mean_offset(atoms, h, x);
    }
    moment(1, atoms, kernel, h, x) / moment(0, atoms, kernel, h, x).max(f64::MIN_POSITIVE)
}

/// Σ mass × uᵏ K(u). It is not divided by h, which with tiny weights could underflow.
fn moment(k: i32, atoms: &[Atom], kernel: Kernel, h: f64, x: f64) -> f64 {
    let near = atoms[within(atoms, x, h, kernel.reach())].iter();
    let offsets = near.map(|atom| (atom.mass, (x - atom.position) / h));
    offsets.map(|(mass, u)| mass * u.powi(k) * kernel.pdf(u)).sum()
}
