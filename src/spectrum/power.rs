//! P(ω), the squared modulus of the sample's characteristic function.

use std::f64::consts::TAU;

use crate::binning::spline::{self, Circle};
use crate::fft;
use crate::grid::Atom;

/// Gaps wider than this many nodes are closed up to it. Pairs so far apart only add a ripple to
/// P, too fine to move any integral of it.
const WIDEST_GAP: f64 = 1024.0;

/// The circle is this many times as long as the data, so that P can be interpolated.
const PADDING: f64 = 3.0;

/// Short circles get twice the padding: small samples have few frequencies below their cut-off.
const SHORT: f64 = 2048.0;

/// P on even steps of frequency, from 0 to half of Nyquist's, where aliasing is still slight.
pub(crate) struct PowerSpectrum {
    /// The distance between nodes: the unit of length, and of 1/frequency.
    pub node_width: f64,
    /// The step between frequencies, in radians per node.
    pub step: f64,
    pub power: Vec<f64>,
}

impl PowerSpectrum {
    /// Transforms sorted atoms on a circle of at most `most_nodes`.
    ///
    /// Data longer than that wind around it, which samples P more sparsely and no less exactly.
    pub fn new(atoms: &[Atom], node_width: f64, most_nodes: usize) -> Self {
        let scale = 1.0 / node_width;
        let stretches: Vec<&[Atom]> =
            atoms.chunk_by(|a, b| (b.position - a.position) * scale <= WIDEST_GAP).collect();
        let extent = |run: &[Atom]| (run[run.len() - 1].position - run[0].position) * scale;
        // An atom on its own has a flat spectrum, and needs no place on the circle.
        let (lone, runs): (Vec<_>, Vec<_>) = stretches.into_iter().partition(|run| run.len() == 1);
        let flat: f64 = lone.iter().map(|run| run[0].mass * run[0].mass).sum();
        let needed = runs.iter().map(|run| extent(run) + WIDEST_GAP).sum::<f64>() - WIDEST_GAP;
        let padded = (PADDING * needed).max(SHORT.min(2.0 * PADDING * needed));
        let length = (padded as usize).clamp(256, most_nodes).next_power_of_two();

        let (mut circle, mut start) = (Circle::new(length), 1.0);
        for run in runs {
            let node = |atom: &Atom| start + (atom.position - run[0].position) * scale;
            circle.spread(run.iter().map(|atom| (node(atom), atom.mass)));
            start += extent(run) + WIDEST_GAP;
        }
        let spectrum = fft::forward(circle.into_nodes());
        let terms = spectrum[..=length / 4].iter().zip(spline::sharpening(length));
        let power = terms.map(|(term, sharpen)| term.norm_sqr() * sharpen * sharpen + flat);
        Self { node_width, step: TAU / length as f64, power: power.collect() }
    }
}
