//! Bandwidth selection, with its report.

use super::error::{kernfold_error, kernfold_status};
use super::guard::guard;
use super::method::{kernfold_method, method_code};
use super::note::{Notes, kernfold_note};
use super::options::{kernfold_options, with_options};
use super::pointer::{array, borrow, create, free, lend, output, write, write_bandwidth};
use super::sample::{kernfold_sample, read_source};
use crate::{Selection, Trial};

/// A bandwidth and its cross-validation score.
#[repr(C)]
pub struct kernfold_trial {
    /// The bandwidth h.
    pub bandwidth: f64,
    /// The score; lower is better.
    pub score: f64,
}

/// A selected bandwidth, and the evidence for it. Free it with `kernfold_selection_free`.
pub struct kernfold_selection {
    bandwidth: f64,
    method: kernfold_method,
    curve: Vec<kernfold_trial>,
    minima: Vec<kernfold_trial>,
    notes: Notes,
}

impl From<Selection> for kernfold_selection {
    fn from(selection: Selection) -> Self {
        let convert = |&Trial { bandwidth, score }| kernfold_trial { bandwidth, score };
        Self {
            bandwidth: selection.bandwidth,
            method: method_code(selection.method),
            curve: selection.curve.iter().map(convert).collect(),
            minima: selection.minima.iter().map(convert).collect(),
            notes: Notes::new(&selection.notes),
        }
    }
}

/// Selects a bandwidth without making the estimate. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_select(
    sample: *const kernfold_sample,
    options: *const kernfold_options,
    selection: *mut *mut kernfold_selection,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            create(selection, "selection", || {
                with_options(options, |kde| Ok(kde.select(read_source(sample)?)?.into()))
            })
        })
    }
}

/// Frees a selection.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_selection_free(selection: *mut kernfold_selection) {
    unsafe { free(selection) }
}

/// Copies the bandwidth, times `adjust`, as `kernfold_fit_bandwidth` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_selection_bandwidth(
    selection: *const kernfold_selection,
    bandwidth: *mut f64,
    capacity: usize,
    length: *mut usize,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            let selected = borrow(selection, "selection")?.bandwidth;
            write_bandwidth(&[selected], bandwidth, capacity, length)
        })
    }
}

/// The method used, or `KERNFOLD_METHOD_NONE` if the bandwidth was given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_selection_method(
    selection: *const kernfold_selection,
    method: *mut kernfold_method,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe { guard(error, || write(method, borrow(selection, "selection")?.method, "method")) }
}

/// Lends the score curve, by ascending bandwidth. It is empty for the rules of thumb.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_selection_curve(
    selection: *const kernfold_selection,
    trials: *mut *const kernfold_trial,
    count: *mut usize,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || lend(&borrow(selection, "selection")?.curve, trials, count, "trials"))
    }
}

/// Lends every local minimum of the score, by ascending bandwidth.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_selection_minima(
    selection: *const kernfold_selection,
    trials: *mut *const kernfold_trial,
    count: *mut usize,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || lend(&borrow(selection, "selection")?.minima, trials, count, "trials"))
    }
}

/// Lends the selection's notes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_selection_notes(
    selection: *const kernfold_selection,
    notes: *mut *const kernfold_note,
    count: *mut usize,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || lend(&borrow(selection, "selection")?.notes.items, notes, count, "notes"))
    }
}

/// Writes to `scores` the score at each of `count` bandwidths. `options->method` names the
/// score: `KERNFOLD_METHOD_LSCV` or `KERNFOLD_METHOD_M1`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_cv_score(
    sample: *const kernfold_sample,
    options: *const kernfold_options,
    bandwidths: *const f64,
    count: usize,
    scores: *mut f64,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            let bandwidths = array(bandwidths, count, "bandwidths")?;
            let found =
                with_options(options, |kde| kde.cv_score(read_source(sample)?, bandwidths))?;
            output(scores, count, count, "scores")?.copy_from_slice(&found);
            Ok(())
        })
    }
}
