//! Squared error is decided where the density is highest, so a pole, a narrow peak or a thin ridge
//! can leave one matrix too small for much of the sample.

use std::sync::Arc;

use glam::DMat3;

use super::auto::Choice;
use super::rules;
use super::survey::Survey;
use crate::error::{Note, NoteKind, Result};
use crate::exec::Exec;
use crate::joint::sum::{Bumps, Precision, Sum};
use crate::kernel::Kernel;

/// Says so if many observations are bumps on their own.
pub(super) fn note(survey: &Survey, choice: &Choice, exec: &Exec) -> Result<Option<Note>> {
    /// A kernel with more than this share of the normal rule's volume needs no looking into.
    const SMALL: f64 = 0.05;
    const PICKS: usize = 256;
    const LEAST_SHARE: f64 = 0.2;
    const LEAST_COUNT: f64 = 20.0;
    /// The share of its own term that a bump on its own has from the others: one at 2.5 widths.
    const ALONE: f64 = 0.044;
    let cloud = &survey.cloud;
    let factor = rules::normal_factor(cloud.dimensions, 1.0 / choice.floor);
    let usual: DMat3 = survey.scaled(survey.scatter_root(), factor);
    if choice.root.determinant() > SMALL * usual.determinant() {
        return Ok(None);
    }
    let (kernel, frame) = (Kernel::Gaussian, survey.model(Kernel::Gaussian, choice.root)?.frame());
    let bumps = Arc::new(Bumps { cloud: cloud.clone(), frame, kernel, scales: Vec::new() });
    let sum = Sum::new(bumps.clone(), Precision::plain(1e-2), exec)?;
    let peak = kernel.pdf(0.0).powi(cloud.dimensions as i32);
    let is_alone = |&index: &usize| {
        sum.value(bumps.whitened(index)) < (1.0 + ALONE) * peak * cloud.points[index].mass
    };
    let share = cloud.picks(PICKS).into_iter().filter(is_alone).count() as f64 / PICKS as f64;
    let count = (share / cloud.self_pairs).round();
    Ok((share >= LEAST_SHARE && count >= LEAST_COUNT).then(|| {
        let message = format!(
            "a narrow peak or ridge set the bandwidth, which leaves about {count} separate bumps \
             elsewhere; use the adaptive estimator, or transform the data"
        );
        Note::new(NoteKind::Isolated, count, message)
    }))
}
