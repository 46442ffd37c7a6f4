//! The default: stabilised cross-validation (after Chiu 1991), as in one dimension.
//!
//! Step 1 finds the ellipsoid of frequencies that hold signal, and step 2 the H that minimises
//! ∫(1 − G)²(P − V) over it, plus ∫G²V over all. Both are made again on a finer grid, laid along
//! that H, until the grid resolves it.

mod cutoff;
mod noise;

use std::f64::consts::PI;

use cutoff::Cutoff;
use glam::{DMat3, DVec3};
use noise::{Floor, Spectrum};

use super::survey::{Ends, Survey};
use super::torus::{Room, Torus, conditional_widths};
use super::waves::Waves;
use super::{rules, search};
use crate::error::{Note, NoteKind, Result};
use crate::exec::Exec;
use crate::kernel::Kernel;

/// The highest frequency, in radians to a node, at which the spline's aliasing is negligible.
const BAND: f64 = 0.75 * PI;

/// A kernel this many nodes wide has a transform of 0.02 at the end of the band, so that signal
/// beyond it would hardly move the minimum.
const RESOLVED: f64 = 1.2;

/// Fewer independent observations say nothing of their density but its spread.
const LEAST_OBSERVATIONS: f64 = 10.0;

/// A bandwidth, and what was learnt of the sample on the way.
pub(super) struct Choice {
    pub root: DMat3,
    /// The share of pairs that are one observation twice, or two that depend on each other.
    #[expect(dead_code)]
    pub floor: f64,
    pub notes: Vec<Note>,
}

pub(super) fn select(survey: &Survey, kernel: Kernel, exec: Exec) -> Result<Choice> {
    let (cloud, floor, mut notes) = (&survey.cloud, Floor::of(survey), survey.notes.clone());
    let reference = |size: f64| {
        scaled(survey, survey.scatter_root(), rules::normal_factor(cloud.dimensions, size))
    };
    let size = 1.0 / floor.least;
    let (root, floor) = if size < LEAST_OBSERVATIONS - 1e-6 || survey.is_collinear {
        (reference(size.min(cloud.independent_size)), floor.least)
    } else {
        zoom(survey, reference((size * cloud.independent_size.min(size)).sqrt()), floor, exec)?
    };
    if survey.is_collinear {
        let message =
            "the columns are collinear, so no bandwidth is best; the normal rule's was taken";
        notes.push(Note::new(NoteKind::NoMinimum, root.x_axis.x * survey.units.x, message.into()));
    }
    notes.extend(repeats_note(survey, floor));
    // Kernels of one variance differ only by their roughness, and by little.
    let d = cloud.dimensions as f64;
    let factor = (kernel.roughness() / Kernel::Gaussian.roughness()).powf(d / (d + 4.0));
    Ok(Choice { root: survey.widened(scaled(survey, root, factor)), floor, notes })
}

/// The root of a kernel `factor` times as wide.
pub(super) fn scaled(survey: &Survey, root: DMat3, factor: f64) -> DMat3 {
    let along_z = if survey.dimensions() == 2 { 1.0 } else { factor };
    root * DMat3::from_diagonal(DVec3::new(factor, factor, along_z))
}

fn repeats_note(survey: &Survey, floor: f64) -> Option<Note> {
    /// The floor that 0.05 n tied pairs give.
    const RAISED: f64 = 1.1;
    let cloud = &survey.cloud;
    (cloud.chains.is_empty() && floor > RAISED * cloud.self_pairs).then(|| {
        let worth = 1.0 / floor;
        let message =
            format!("rows repeat; the bandwidth is for about {worth:.0} independent observations");
        Note::new(NoteKind::Repeated, worth, message)
    })
}

/// The best root and the noise's floor, from ever finer grids.
fn zoom(survey: &Survey, mut root: DMat3, floor: Floor, mut exec: Exec) -> Result<(DMat3, f64)> {
    /// Each round narrows the kernel about tenfold, if the data are that much finer.
    const MOST_ROUNDS: usize = 14;
    /// In nodes: about ten bandwidths.
    const MARGIN: f64 = 16.0;
    let (is_flat, is_large) = (survey.dimensions() == 2, floor.least < 1e-5);
    // A grid finer than the kernel needs lets structure show that the last one hid.
    let nodes = if is_flat { 2.0 } else { 1.5 };
    let longest = if is_flat { 256 } else { 64 } * if is_large { 3 } else { 2 } / 2;
    let (room, mut level) = (Room { margin: MARGIN, longest, band: BAND }, floor.least);
    for _ in 0..MOST_ROUNDS {
        let torus = Torus::new(survey, &survey.picks, root, nodes, room);
        let spectrum = Spectrum::new(survey, &torus, floor, &exec.step(0.5))?;
        (root, level) =
            (survey.widened(best_root(survey, &torus, &spectrum, root)?), spectrum.floor);
        let widths = conditional_widths(torus.to_nodes * root);
        let in_cells = conditional_widths(root) * survey.units / survey.cloud.cell_widths;
        // Finer grids would show only the cells, and the caller will make finer ones.
        if (0..survey.dimensions()).all(|axis| widths[axis] >= RESOLVED)
            || in_cells.min_element() < 0.5
        {
            break;
        }
    }
    Ok((root, level))
}

/// Steps 1 and 2 on one grid.
fn best_root(survey: &Survey, torus: &Torus, spectrum: &Spectrum, start: DMat3) -> Result<DMat3> {
    const PRECISION: f64 = 2e-3;
    /// Noise within this share of its floor is left to the closed form.
    const NEAR_FLOOR: f64 = 0.05;
    let (Spectrum { terms, floor }, dimensions) = (spectrum, survey.dimensions());
    let cutoff = Cutoff::find(survey, terms, BAND)?;
    // Less a constant, (1 − G)²S + G²(V − floor) is aG + bG².
    let weights = |term: &noise::Term| {
        let signal = cutoff.weight(term.frequency) * (term.power - term.noise);
        let extra = term.noise - floor;
        (signal != 0.0 || extra.abs() > NEAR_FLOOR * floor)
            .then_some((term.frequency, [-2.0 * signal, signal + extra]))
    };
    let waves: Waves = terms.iter().filter_map(weights).collect();
    let roughness = Kernel::Gaussian.roughness().powi(dimensions as i32);
    let widest = DVec3::from([0, 1, 2].map(|axis| match survey.ends[axis] {
        // A flat density would have the kernel grow without end.
        Ends::Periodic => survey.width(axis) / 3.0,
        _ => survey.width(axis) / 2.0,
    }));
    let error = |root: DMat3| {
        let on_nodes = torus.to_nodes * root;
        if (root * root.transpose()).diagonal().cmpgt(widest * widest).any() {
            return Ok(f64::INFINITY);
        }
        let variance = floor * roughness / on_nodes.determinant();
        Ok(2.0 * waves.smoothed(on_nodes) / torus.volume() + variance)
    };
    let excess = ((start * start.transpose()).diagonal().map(f64::sqrt) / widest).max_element();
    let start = scaled(survey, start, (0.99 / excess).min(1.0));
    let freedom = survey.freedom(|axis| !survey.ends[axis].is_mirrored());
    Ok(search::minimise(start, &freedom, PRECISION, error)?.root)
}
