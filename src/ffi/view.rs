//! Views: an estimate at the nodes of a window.

use super::error::{kernfold_error, kernfold_status};
use super::fit::{kernfold_fit, read_fit};
use super::guard::guard;
use super::note::{Notes, kernfold_note};
use super::options::{given, kernfold_exec, with_exec};
use super::pointer::{borrow, create, free, lend};
use super::sample::{at_axis, each_axis, not_one_axis};
use crate::{AnyFit, JointView, View, Window};

/// The most nodes that a view may have, over all of its axes: 2^26.
pub const KERNFOLD_MAX_NODES: usize = 67108864;

const _: () = assert!(KERNFOLD_MAX_NODES == crate::MAX_NODES);

/// Where to show an estimate along one axis. Start from `kernfold_window_default`. In two and three
/// dimensions the default edges leave out far observations, and their share is noted.
#[repr(C)]
pub struct kernfold_window {
    /// The first node. Default: NaN, for `cut` bandwidths below the data.
    pub from: f64,
    /// The last node. Default: NaN, for `cut` bandwidths above the data.
    pub to: f64,
    /// See `from` and `to`. Default: 4.
    pub cut: f64,
    /// The number of evenly spaced nodes. Default: 0, for as many as resolve the estimate,
    /// skipping empty stretches in one dimension; at most 512 in two, and 96 in three.
    pub nodes: usize,
}

impl From<&kernfold_window> for Window {
    fn from(window: &kernfold_window) -> Self {
        Self {
            from: given(window.from),
            to: given(window.to),
            nodes: (window.nodes != 0).then_some(window.nodes),
            cut: window.cut,
        }
    }
}

/// An estimate at the nodes of a window. Free it with `kernfold_view_free`.
pub struct kernfold_view {
    view: JointView,
    notes: Notes,
}

/// The window that shows all of an estimate.
#[unsafe(no_mangle)]
pub extern "C" fn kernfold_window_default() -> kernfold_window {
    kernfold_window { from: f64::NAN, to: f64::NAN, cut: Window::default().cut, nodes: 0 }
}

/// Evaluates a fit for plotting. `windows` is an array of `dimensions` windows, one for each
/// axis, or null for the defaults. `exec` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_fit_view(
    fit: *const kernfold_fit,
    windows: *const kernfold_window,
    dimensions: usize,
    exec: *const kernfold_exec,
    view: *mut *mut kernfold_view,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            create(view, "view", || {
                let given = (!windows.is_null()).then(|| each_axis(windows, dimensions, "windows"));
                let windows: Vec<Window> =
                    given.transpose()?.unwrap_or_default().iter().map(Into::into).collect();
                let view = with_exec(exec, |exec| match read_fit(fit)? {
                    AnyFit::Joint(fit) => fit.view(&windows, exec),
                    AnyFit::Line(_) if windows.len() > 1 => {
                        Err(not_one_axis(dimensions, "windows"))
                    }
                    AnyFit::Line(fit) => {
                        let View { x, y, notes } =
                            fit.view(&windows.first().copied().unwrap_or_default(), exec)?;
                        Ok(JointView { axes: vec![x], values: y, notes })
                    }
                })?;
                Ok(kernfold_view { notes: Notes::new(&view.notes), view })
            })
        })
    }
}

/// Frees a view.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_view_free(view: *mut kernfold_view) {
    unsafe { free(view) }
}

/// Lends the nodes along `axis`, counted from 0, in ascending order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_view_nodes(
    view: *const kernfold_view,
    axis: usize,
    nodes: *mut *const f64,
    count: *mut usize,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            lend(at_axis(&borrow(view, "view")?.view.axes, axis)?, nodes, count, "nodes")
        })
    }
}

/// Lends the density at the nodes, with the first axis fastest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_view_values(
    view: *const kernfold_view,
    values: *mut *const f64,
    count: *mut usize,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe { guard(error, || lend(&borrow(view, "view")?.view.values, values, count, "values")) }
}

/// Lends the notes on the window. Those on the data are the fit's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_view_notes(
    view: *const kernfold_view,
    notes: *mut *const kernfold_note,
    count: *mut usize,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe { guard(error, || lend(&borrow(view, "view")?.notes.items, notes, count, "notes")) }
}
