//! Leaving each row out of a sum of kernels on a line.

use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::grid::Atom;
use crate::base::kernel::{GAUSSIAN_PEAK, Kernel};
use crate::estimate::line::{Density, LinearKernel, Model, bend};
use crate::sample::Table;

/// The error of the fast sums, over their peak.
const TOL: f64 = 1e-7;

/// Below this share of the peak, a fast sum may be off by more than a thousandth of itself.
const LOW: f64 = 1e3 * TOL;

/// The linear boundary kernel is not linear in a row that makes up more than this of its density.
const MOST_LEVERAGE: f64 = 0.03;

/// At each row, the logarithm of the density less one observation's own term.
pub(super) fn log_rests(fit: &Density, table: &Table, mut exec: Exec) -> Result<Vec<f64>> {
    let (values, total) = (table.values.column(0), table.total());
    let mut order = Vec::from_iter(values.iter().copied().zip(0..table.len()));
    exec.step(0.3).sort_by(&mut order, |a, b| a.0.total_cmp(&b.0))?;
    let (mut atoms, mut places) = (Vec::with_capacity(table.len()), vec![0; table.len()]);
    for copies in order.chunk_by(|a, b| a.0 == b.0) {
        copies.iter().for_each(|&(_, row)| places[row] = atoms.len());
        let mass = copies.iter().map(|&(_, row)| table.weights[row]).sum::<f64>() / total;
        let mass = mass.max(f64::MIN_POSITIVE);
        atoms.push(Atom { position: copies[0].0, mass, self_pairs: 0.0 });
    }
    drop(order);
    let plain = Model::sketch(atoms, fit.kernel(), fit.bandwidth(), fit.support());
    let model = Model { variation: fit.model().variation.clone(), tol: TOL, ..plain };
    let exact = Density::new(model, &exec.step(0.3))?;
    let atoms = &exact.model().atoms;

    // At each atom: the density, the term of a unit mass there, and the bandwidth.
    let mut at = vec![[0.0; 3]; atoms.len()];
    exec.step(0.5).fill(&mut at, 100.0 + exact.estimate().nanoseconds(), |index| {
        let x = atoms[index].position;
        [exact.pdf(x), exact.estimate().influence(x)(x), exact.local_bandwidth(x)]
    })?;
    let highest = (0..at.len()).max_by(|&a, &b| at[a][0].total_cmp(&at[b][0])).unwrap_or(0);
    let sums = DirectSums::new(&exact, at.iter().map(|[.., h]| *h).collect());
    // The linear boundary kernel's estimate is scaled to area 1.
    let log_scale = match fit.support().is_linear() {
        true => at[highest][0].ln() - sums.log_density(highest, atoms[highest].mass),
        false => 0.0,
    };
    let mut logs = vec![0.0; table.len()];
    exec.fill(&mut logs, 200.0, |row| {
        let (place, share) = (places[row], table.share(row) / total);
        let [density, own, _] = at[place];
        let rest = density - share * own;
        let is_linear = !fit.support().is_linear() || share * own < MOST_LEVERAGE * density;
        match is_linear && rest > LOW * at[highest][0] {
            true => rest.ln(),
            false => log_scale + sums.log_density(place, atoms[place].mass - share),
        }
    })?;
    Ok(logs)
}

struct DirectSums<'a> {
    density: &'a Density,
    /// The bandwidth at each atom.
    widths: Vec<f64>,
    widest: f64,
}

impl<'a> DirectSums<'a> {
    fn new(density: &'a Density, widths: Vec<f64>) -> Self {
        Self { density, widest: widths.iter().copied().fold(0.0, f64::max), widths }
    }

    /// The log density at an atom, term by term from the nearest outwards, if that atom had only
    /// the mass that is `left`.
    fn log_density(&self, index: usize, left: f64) -> f64 {
        /// Terms this many e-folds below the largest cannot show, however many there are.
        const DEPTH: f64 = 12.0;
        let Model { ref atoms, kernel, support, .. } = *self.density.model();
        let (x, h) = (atoms[index].position, self.widths[index]);
        // An adaptive kernel has the width of its observation, and any other that of the point.
        let is_adaptive = self.density.sensitivity() > 0.0;
        let widest = if is_adaptive { self.widest } else { h };
        let log_kernel = |u: f64| match kernel {
            Kernel::Gaussian => (GAUSSIAN_PEAK.ln() - 0.5 * u * u).max(f64::MIN / 2.0),
            _ => kernel.pdf(u).ln(),
        };
        let (mut top, mut sum, mut moment) = (f64::MIN, 0.0, 0.0);
        let mut images = Vec::from_iter(
            support.images(kernel.practical_reach() * widest).iter().map(|image| image.of(x)),
        );
        images.sort_by(|a, b| (a - x).abs().total_cmp(&(b - x).abs()));
        for y in images {
            let split = atoms.partition_point(|atom| atom.position < y);
            let (mut below, mut above) =
                ((0..split).rev().peekable(), (split..atoms.len()).peekable());
            let gap = |other: Option<&usize>| {
                other.map_or(f64::INFINITY, |&k| (y - atoms[k].position).abs())
            };
            while let Some(other) =
                if gap(below.peek()) < gap(above.peek()) { below.next() } else { above.next() }
            {
                let offset = y - atoms[other].position;
                let ceiling = log_kernel(offset / widest) - widest.ln();
                if offset.abs() >= widest && ceiling < top - DEPTH || ceiling == f64::NEG_INFINITY {
                    break;
                }
                let mass = if other == index { left.max(0.0) } else { atoms[other].mass };
                let width = if is_adaptive { self.widths[other] } else { h };
                let log_term = mass.ln() + log_kernel(offset / width) - width.ln();
                if log_term > top {
                    let shrink = (top - log_term).exp();
                    (top, sum, moment) = (log_term, sum * shrink, moment * shrink);
                }
                let term = (log_term - top).exp();
                (sum, moment) = (sum + term, moment + term * offset / width);
            }
        }
        let linear = LinearKernel::at(x, kernel, h, &support).filter(|_| sum > 0.0);
        top + (sum * linear.map_or(1.0, |k| bend(k.level + k.slope * moment / sum))).ln()
    }
}
