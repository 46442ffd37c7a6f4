//! How far cells move a Gaussian sum, and so how wide they may be.

use glam::{DMat3, DVec3};

use super::cell::{Content, NO_VARIANCE, sides};
use super::{Cell, Cells, IN_STEP};
use crate::base::frame::Frame;
use crate::base::kernel::GAUSSIAN_PEAK;
use crate::base::root::edge;

/// The skew that is allowed for in a cell which has the mean and covariance of an even filling, as
/// a share of the most that it could have. It also covers the error of fourth order.
const LEAST_UNEVENNESS: f64 = 0.2;

/// What cells are expected to hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fill {
    /// Data that are smooth on the scale of a cell.
    Even,
    /// Edges, narrow peaks or fine rounding.
    Uneven,
}

impl Cells {
    /// Empty cells that are likely to keep a sum in this `frame` within `error` of its peak.
    pub fn fitted(frame: &Frame, error: f64, fill: Fill) -> Self {
        /// Beyond this many bandwidths, the few observations of a cell in the tails would show in
        /// the log density.
        const WIDEST: f64 = 0.9;
        /// How far chance takes the heaviest cell beyond the peak.
        const CHANCE: f64 = 1.2;
        let unevenness = if fill == Fill::Even { LEAST_UNEVENNESS } else { 1.0 };
        let is_fine = |width: f64| {
            let sides = sides(frame, Self::new(frame.scaled(width)).edges());
            let share = (width * GAUSSIAN_PEAK).powi(frame.dimensions as i32);
            CHANCE * unevenness * even_skew(sides) * in_step(share) <= error
        };
        Self::new(frame.scaled(edge(0.0, WIDEST, is_fine)))
    }

    /// The sum at the heaviest cell over that of a unit of mass there: about its peak, and not
    /// much more.
    fn peak(&self, sides: DMat3) -> f64 {
        /// In squared bandwidths.
        const NEAR: f64 = 12.0;
        let Some(heaviest) = self.cells.iter().max_by(|a, b| a.mass().total_cmp(&b.mass())) else {
            return 0.0;
        };
        let term = |cell: &Cell| {
            let square = (sides * (cell.index - heaviest.index)).length_squared();
            if square < NEAR { cell.mass() * (-0.5 * square).exp() } else { 0.0 }
        };
        self.cells.iter().map(term).sum()
    }

    /// About the most that using [`points`](Self::points) for the observations can move a Gaussian
    /// sum in this `frame`, as a share of its peak.
    pub fn error(&self, frame: &Frame) -> f64 {
        let sides = sides(frame, self.edges());
        let (peak, even) = (self.peak(sides), even_skew(sides));
        let error = |cell: &Cell| {
            let (moments, share) = (cell.moments(), cell.mass() / peak);
            if moments.1.diagonal().max_element() <= NO_VARIANCE {
                return 0.0;
            }
            let skew = Content::new(share, moments, sides).skew_error();
            let unevenness = unevenness(moments, cell.count(), frame.dimensions);
            // Its own error, or that of a crowd of cells like it.
            (skew * (2.0 * share).min(1.0)).max(skew.min(even) * unevenness * in_step(share))
        };
        // Most cells are too light to matter, whatever is in them.
        let worst =
            Content::new(1.0, (DVec3::ZERO, DMat3::from_cols_array(&[0.25; 9])), sides.abs())
                .skew_error();
        self.cells.iter().fold(0.0, |most, cell| {
            let share = cell.mass() / peak;
            let ceiling = (2.0 * worst * share).max(even * in_step(share));
            if ceiling > most { error(cell).max(most) } else { most }
        })
    }
}

/// The most that skew could cost, for the mean and covariance of an evenly filled cell.
fn even_skew(sides: DMat3) -> f64 {
    Content::new(1.0, (DVec3::splat(0.5), DMat3::IDENTITY / 12.0), sides).skew_error()
}

/// What the cells under one kernel add up to, if each is this `share` of the peak.
fn in_step(share: f64) -> f64 {
    (IN_STEP * share.sqrt()).min(1.0)
}

/// Skew takes structure within a cell, and that moves its mean or its covariance from those of an
/// even filling, by more than chance does. This is 1 for the most that it can do.
fn unevenness((mean, covariance): (DVec3, DMat3), count: f64, dimensions: usize) -> f64 {
    /// Some two and a half standard errors of either, for one observation.
    const CHANCE: f64 = 3.0;
    let excess = (12.0 * covariance - DMat3::IDENTITY).abs();
    let along = |axis: usize| {
        let most = excess.col(axis).to_array().into_iter().take(dimensions).fold(0.0, f64::max);
        most.max(4.0 * (mean[axis] - 0.5).abs())
    };
    ((0..dimensions).map(along).fold(0.0, f64::max) - CHANCE / count.sqrt())
        .clamp(LEAST_UNEVENNESS, 1.0)
}
