//! Finding equal values: rounding, repeats and point masses.

use std::borrow::Cow;

use super::{Summary, exact};
use crate::error::{Brief, Note, NoteKind};
use crate::grid::Atom;

/// Tied pairs per observation up to which a sample counts as continuous.
const FEW_TIED_PAIRS: f64 = 0.05;

/// Below this size a sample cannot show whether it is rounded, so it is treated as if it were.
const SMALL_SAMPLE: f64 = 10.0;

/// How equal values are laid out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pattern {
    /// On multiples of the step.
    Rounded,
    /// Anywhere.
    Repeated,
    /// Inside cells, whose counts vary more than those of independent observations.
    Suspected,
    /// There are none, but the sample is small.
    Untied,
}

/// The ties of a sample that has enough to mislead cross-validation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ties {
    pub pattern: Pattern,
    /// The typical gap between distinct values, below which the data say nothing.
    pub step: f64,
    /// Σ mass² over the distinct values: the most noise that repeats can put in the spectrum.
    pub coincidence: f64,
}

impl Ties {
    /// Gives the step, if the data are rounded.
    pub fn rounding_note(&self) -> Option<Note> {
        (self.pattern == Pattern::Rounded).then(|| {
            let message = format!(
                "the data are rounded to steps of {}; no finer structure was looked for",
                Brief(self.step)
            );
            Note::new(NoteKind::Rounded, self.step, message)
        })
    }
}

impl Summary {
    /// Pairs of observations that share an atom, per observation.
    fn tied_pairs(&self) -> f64 {
        (self.coincidence() / self.self_pairs - 1.0) / 2.0
    }

    fn coincidence(&self) -> f64 {
        self.atoms.iter().map(|atom| atom.mass * atom.mass).sum()
    }

    /// The summary with values that differ only by arithmetic noise made equal.
    pub fn denoised(&self) -> Cow<'_, Self> {
        let Some(noise) = self.arithmetic_noise() else {
            return Cow::Borrowed(self);
        };
        let mut summary = self.clone();
        exact::merge_closer_than(&mut summary.atoms, noise);
        Cow::Owned(summary)
    }

    /// The width of the noise on rounded values, if they have any.
    ///
    /// Its sign is a void in the sizes of the gaps, with a few values in each of many clusters
    /// below it. Tight clusters of real data are the reverse: few, with many values in each.
    fn arithmetic_noise(&self) -> Option<f64> {
        const VOID_OCTAVES: i32 = 8;
        const ROUNDING_ERROR: f64 = 64.0 * f64::EPSILON;
        let size = |atom: &Atom| atom.position.abs();
        let magnitude = size(&self.atoms[0]).max(size(&self.atoms[self.atoms.len() - 1]));
        let is_rounding_error = |width: f64| width <= ROUNDING_ERROR * magnitude;
        if self.atoms.len() > 1 && is_rounding_error(self.range()) {
            return Some(self.range());
        }
        if self.tied_pairs() <= FEW_TIED_PAIRS {
            return None;
        }
        // Bit k is set if a gap has the binary exponent of the largest, less k.
        let top = exponent(self.range());
        let octave = |gap: f64| 1_u128 << (top - exponent(gap)).clamp(0, 127);
        let octaves = gaps(&self.atoms).fold(0, |seen, gap| seen | octave(gap));
        let below_void = (VOID_OCTAVES + 1..128).rev().filter(|k| {
            let above = octaves & ((1 << k) - 1);
            octaves >> k & 1 == 1 && above != 0 && above >> (k - VOID_OCTAVES) == 0
        });
        let widths = below_void.map(|k| libm::scalbn(8.0, top - k));
        widths
            .take_while(|&width| {
                let clusters = self.atoms.chunk_by(|a, b| b.position - a.position <= width);
                let (mut all, mut noisy, mut largest, mut is_tiny) = (0, 0, 0, true);
                for cluster in clusters {
                    (all, largest) = (all + 1, largest.max(cluster.len()));
                    noisy += usize::from(cluster.len() > 1);
                    let extent = cluster[cluster.len() - 1].position - cluster[0].position;
                    is_tiny &= extent <= ROUNDING_ERROR * size(&cluster[0])
                        || extent < self.cell_width / 8.0;
                }
                is_tiny || (noisy >= 3 && largest <= 64 && self.atoms.len() <= all * all.max(4))
            })
            .last()
    }

    /// The summary with each point mass cut down to its neighbours' level, and a note on each.
    ///
    /// Taking the value out would leave a hole in rounded data, as sharp a feature as the spike.
    pub fn without_point_masses(&self) -> Option<(Self, Vec<Note>)> {
        const LEAST_MASS: f64 = 0.02;
        const LEAST_COPIES: f64 = 4.999;
        const LEAST_VALUES: usize = 12;
        const NEIGHBOURS: usize = 5;
        const LEAST_RATIO: f64 = 10.0;
        let atoms = &self.atoms;
        let around = |index: usize, reach: usize| {
            let after = atoms[index + 1..].iter().take(reach);
            atoms[index.saturating_sub(reach)..index].iter().chain(after)
        };
        let is_point_mass = |&index: &usize| {
            let atom = &atoms[index];
            atom.mass >= LEAST_MASS
                && atom.copies() >= LEAST_COPIES
                && around(index, NEIGHBOURS).all(|other| atom.mass > LEAST_RATIO * other.mass)
        };
        let spikes: Vec<usize> = (0..atoms.len()).filter(is_point_mass).collect();
        if spikes.is_empty() || atoms.len() < LEAST_VALUES {
            return None;
        }
        let (mut rest, mut notes) = (self.clone(), Vec::new());
        for index in spikes {
            let Atom { position, mass, self_pairs } = atoms[index];
            let level = around(index, 1).map(|other| other.mass).sum::<f64>()
                / around(index, 1).count() as f64;
            rest.atoms[index] =
                Atom { position, mass: level, self_pairs: self_pairs * level / mass };
            let message = format!(
                "{:.1}% of the sample is the one value {}; the bandwidth was chosen from the rest",
                100.0 * mass,
                Brief(position),
            );
            notes.push(Note::new(NoteKind::PointMass, position, message));
        }
        Some((rest.normalised(), notes))
    }

    /// The ties, unless there are too few to matter. There must be two atoms or more.
    pub fn ties(&self) -> Option<Ties> {
        /// Placing cells at their means distorts the noise on scales below this many cells.
        const UNDISTORTED_CELLS: f64 = 8.0;
        let tied_pairs = self.tied_pairs();
        let found = |pattern, step| Some(Ties { pattern, step, coincidence: self.coincidence() });
        if tied_pairs <= FEW_TIED_PAIRS {
            let is_small = self.effective_size() < SMALL_SAMPLE && self.cell_width == 0.0;
            return if is_small { found(Pattern::Untied, self.typical_gap()) } else { None };
        }
        if !self.fills_its_cells() {
            let step = self.typical_gap();
            // Distinct values share a cell by chance at about this rate.
            if tied_pairs > FEW_TIED_PAIRS + 2.0 * self.cell_width / step {
                let is_rounded = self.lies_on_multiples_of(step);
                return found(if is_rounded { Pattern::Rounded } else { Pattern::Repeated }, step);
            }
        }
        match self.is_overdispersed() {
            true => found(Pattern::Suspected, UNDISTORTED_CELLS * self.cell_width),
            false => None,
        }
    }

    /// Neighbouring gaps, each weighted by the lighter of its two atoms.
    fn weighted_gaps(&self) -> impl Iterator<Item = (f64, f64)> {
        let lighter = self.atoms.windows(2).map(|pair| pair[0].mass.min(pair[1].mass));
        gaps(&self.atoms).zip(lighter)
    }

    /// The share of the gaps' weight that passes `test`.
    fn share_of_gaps(&self, test: impl Fn(f64) -> bool) -> f64 {
        let add = |(passed, all): (f64, f64), (gap, weight): (f64, f64)| {
            (passed + if test(gap) { weight } else { 0.0 }, all + weight)
        };
        let (passed, all) = self.weighted_gaps().fold((0.0, 0.0), add);
        passed / all
    }

    /// Whether most atoms are in adjacent cells, which hides any gaps between values.
    fn fills_its_cells(&self) -> bool {
        self.share_of_gaps(|gap| gap < 1.5 * self.cell_width) > 0.5
    }

    fn lies_on_multiples_of(&self, step: f64) -> bool {
        let is_multiple = |gap: f64| gap > step / 2.0 && ((gap / step + 0.1) % 1.0) < 0.2;
        self.share_of_gaps(is_multiple) > 0.75
    }

    /// The weighted median gap.
    fn typical_gap(&self) -> f64 {
        let mut gaps: Vec<(f64, f64)> = self.weighted_gaps().collect();
        gaps.sort_unstable_by_key(|(gap, _)| gap.to_bits());
        let mut to_go = gaps.iter().map(|(_, weight)| weight).sum::<f64>() * (0.5 - 1e-9);
        let median = gaps.iter().find(|(_, weight)| {
            to_go -= weight;
            to_go <= 0.0
        });
        median.unwrap_or(&gaps[0]).0
    }

    /// Whether second differences of the cells' masses exceed Poisson noise by more than chance.
    fn is_overdispersed(&self) -> bool {
        let bend = |cells: &[Atom]| (cells[0].mass - 2.0 * cells[1].mass + cells[2].mass).powi(2);
        let dispersion = self.atoms.windows(3).map(bend).sum::<f64>() / (6.0 * self.self_pairs);
        let standard_error = (4.0 * self.coincidence()).sqrt();
        dispersion > 1.0 + 2.0 * FEW_TIED_PAIRS + 3.0 * standard_error
    }
}

fn gaps(atoms: &[Atom]) -> impl Iterator<Item = f64> {
    atoms.windows(2).map(|pair| pair[1].position - pair[0].position)
}

fn exponent(positive: f64) -> i32 {
    (positive.to_bits() >> 52) as i32 - 1023
}
