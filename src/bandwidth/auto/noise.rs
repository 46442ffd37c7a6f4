//! What ties do to the spectrum: rounding repeats it, repeats raise its floor, and heaping puts
//! spikes in it. None of these is structure in the density.

use std::f64::consts::{LN_2, PI, TAU};

use rustfft::num_complex::Complex64;

use super::signal::Signal;
use crate::error::{Brief, Note, NoteKind};
use crate::spectrum::Layout;
use crate::summary::{Pattern, Summary, Ties};

/// A floor this many times that of independent data is taken as proof of repeats.
pub(crate) const CLEARLY_RAISED: f64 = 1.3;

/// The part of a sample's spectrum that says nothing about its density.
pub(crate) struct Noise {
    /// The level of P where there is no signal: 1/n for independent observations.
    pub floor: f64,
    /// Frequencies above π/step are echoes of lower ones. 0 for continuous data.
    pub step: f64,
    /// Below this bandwidth the estimate would show the rounding.
    pub least_bandwidth: f64,
    pub notes: Vec<Note>,
}

impl Noise {
    pub fn of(summary: &Summary) -> Self {
        let independent =
            Self { floor: summary.self_pairs, step: 0.0, least_bandwidth: 0.0, notes: vec![] };
        // The blocks of a chain show its repeats, but not its rounding.
        let is_relevant =
            |ties: &Ties| summary.blocks.is_none() || ties.pattern == Pattern::Rounded;
        let Some(ties) = summary.ties().filter(is_relevant) else {
            return independent;
        };
        let floor =
            measured_floor(summary, ties.step).min(ties.coincidence).max(summary.self_pairs);
        let is_raised = floor > CLEARLY_RAISED * summary.self_pairs;
        let mut noise =
            Self { floor, step: ties.step, least_bandwidth: ties.step / 2.0, notes: vec![] };
        match ties.pattern {
            Pattern::Suspected if !is_raised => return independent,
            Pattern::Suspected | Pattern::Repeated => {
                let message = format!(
                    "values repeat; the bandwidth is for about {:.0} independent observations",
                    1.0 / floor
                );
                noise.notes.push(Note::new(NoteKind::Repeated, 1.0 / floor, message));
            }
            Pattern::Rounded => {
                noise.notes.extend(ties.rounding_note());
                noise.allow_for_heaping(summary, &ties);
            }
            Pattern::Untied => {}
        }
        noise
    }

    /// π/step, in the signal's steps of frequency.
    pub(super) fn first_echo(&self, signal: &Signal) -> f64 {
        PI * signal.node_width / (self.step * signal.step)
    }

    fn allow_for_heaping(&mut self, summary: &Summary, ties: &Ties) {
        let Some((multiple, power)) = heaping(summary, ties.step) else {
            return;
        };
        self.step = multiple * ties.step;
        // The bandwidth that leaves the ripple which half a step leaves on fully rounded data.
        let least = self.step * (0.25 + power.ln() / (4.0 * PI * PI)).max(0.0).sqrt();
        self.least_bandwidth = self.least_bandwidth.max(least);
        let message = format!(
            "values heap on multiples of {}; the heaps were not taken for structure",
            Brief(self.step)
        );
        self.notes.push(Note::new(NoteKind::Heaped, self.step, message));
    }
}

/// The level of P over the upper half of the band below π/step.
fn measured_floor(summary: &Summary, step: f64) -> f64 {
    let mut power =
        Layout::open(&summary.atoms, None, step / 2.0, 1 << 14).transform(&summary.atoms).power();
    let half = power.len() / 2;
    let upper = &mut power[half..];
    // Noise power is exponentially distributed, so its median is ln 2 times its mean.
    *upper.select_nth_unstable_by(upper.len() / 2, f64::total_cmp).1 / LN_2
}

/// The largest round multiple of the step on which values heap, and P at its frequency.
fn heaping(summary: &Summary, step: f64) -> Option<(f64, f64)> {
    const MULTIPLES: [usize; 7] = [100, 50, 25, 20, 10, 5, 2];
    /// Every frequency tested has a whole number of cycles in this many steps.
    const PERIOD: usize = 200;
    /// Noise alone exceeds this many times its floor with probability e⁻²⁰.
    const SIGNIFICANT: f64 = 20.0;

    let (mut residues, mut residue) = ([0.0; PERIOD], 0);
    let mut previous = summary.atoms[0].position;
    for atom in &summary.atoms {
        // Counting gap by gap keeps an error in the step from building up.
        residue = (residue + ((atom.position - previous) / step + 0.5) as usize % PERIOD) % PERIOD;
        residues[residue] += atom.mass;
        previous = atom.position;
    }
    let power = |cycles: usize| {
        let turn = Complex64::cis(TAU * cycles as f64 / PERIOD as f64);
        residues.iter().fold(Complex64::ZERO, |sum, mass| sum * turn + mass).norm_sqr()
    };
    MULTIPLES.into_iter().find_map(|multiple| {
        let cycles = PERIOD / multiple;
        let first = power(cycles);
        let least = (SIGNIFICANT * summary.self_pairs).max(first / 2.0);
        let is_heaped = first > least
            && first > 4.0 * power(cycles / 2)
            && (2..=multiple / 2).all(|harmonic| power(harmonic * cycles) > least);
        is_heaped.then_some((multiple as f64, first))
    })
}
