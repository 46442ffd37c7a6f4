//! The local maxima of an estimate.

use super::error::{kernfold_error, kernfold_status};
use super::fit::{kernfold_fit, read_fit};
use super::guard::guard;
use super::pointer::{borrow, create, free, lend};
use super::sample::check_axis;

/// The local maxima of an estimate, highest first. Free them with `kernfold_modes_free`.
pub struct kernfold_modes {
    positions: Vec<f64>,
    densities: Vec<f64>,
}

/// Finds the modes. A bound is one if the density falls away from it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_fit_modes(
    fit: *const kernfold_fit,
    modes: *mut *mut kernfold_modes,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            create(modes, "modes", || {
                let found = read_fit(fit)?.modes();
                let (positions, densities) = found.iter().map(|at| (at.x, at.density)).unzip();
                Ok(kernfold_modes { positions, densities })
            })
        })
    }
}

/// Frees modes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_modes_free(modes: *mut kernfold_modes) {
    unsafe { free(modes) }
}

/// Lends each mode's position along `axis`, counted from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_modes_positions(
    modes: *const kernfold_modes,
    axis: usize,
    positions: *mut *const f64,
    count: *mut usize,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            check_axis(axis)?;
            lend(&borrow(modes, "modes")?.positions, positions, count, "positions")
        })
    }
}

/// Lends the density at each mode.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_modes_densities(
    modes: *const kernfold_modes,
    densities: *mut *const f64,
    count: *mut usize,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || lend(&borrow(modes, "modes")?.densities, densities, count, "densities"))
    }
}
