//! How to fit, and how to run.

use std::mem::offset_of;
use std::ops::ControlFlow;
use std::ptr;

use libc::c_void;

use super::error::{kernfold_error, kernfold_status};
use super::guard::guard;
use super::kernel::{KERNFOLD_KERNEL_GAUSSIAN, kernfold_kernel};
use super::method::{KERNFOLD_METHOD_AUTO, kernfold_method};
use super::names::Coded;
use super::pointer::{Growable, borrow, optional};
use super::sample::only_axis;
use super::support::kernfold_support;
use crate::{Boundary, Error, ErrorKind, Exec, Kde, Kernel, Method, Result};

/// Told the fraction done, now and then in a long call, on the calling thread only. Returns 0
/// to go on, or anything else to cancel. It must return: no exception and no `longjmp`.
pub type kernfold_progress =
    Option<unsafe extern "C" fn(fraction: f64, context: *mut c_void) -> i32>;

/// How a call runs, which never changes its result. All zero is the default.
#[repr(C)]
pub struct kernfold_exec {
    /// The most threads to use, or 0 to leave that to the library.
    pub threads: usize,
    /// The progress callback, or null.
    pub progress: kernfold_progress,
    /// Passed to `progress`.
    pub context: *mut c_void,
}

const DEFAULT_EXEC: kernfold_exec =
    kernfold_exec { threads: 0, progress: None, context: ptr::null_mut() };

impl kernfold_exec {
    unsafe fn reporter(&self) -> impl Fn(f64) -> ControlFlow<()> {
        |fraction| match self.progress {
            Some(progress) if unsafe { progress(fraction, self.context) } != 0 => {
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        }
    }
}

/// How to fit. Fill it with `kernfold_options_init`, then change what you need.
#[repr(C)]
pub struct kernfold_options {
    /// The size of this struct; `kernfold_options_init` sets it.
    pub size: usize,
    /// Default: `KERNFOLD_KERNEL_GAUSSIAN`.
    pub kernel: kernfold_kernel,
    /// How to select the bandwidth when none is given. Default: `KERNFOLD_METHOD_AUTO`.
    pub method: kernfold_method,
    /// A given bandwidth h, the kernel's standard deviation. Default: null, to select it.
    pub bandwidth: *const f64,
    /// The number of values at `bandwidth`. Default: 1.
    pub bandwidth_length: usize,
    /// A factor on the bandwidth, given or selected. Default: 1.
    pub adjust: f64,
    /// The greatest error, as a fraction of the estimate's peak; 0 asks for the direct sum.
    /// Default: NaN, which stands for 1e-4.
    pub tol: f64,
    /// The bounds, one `kernfold_support` for each axis. Default: null, for none.
    pub support: *const kernfold_support,
    /// The number of axes at `support`. Default: 1.
    pub support_length: usize,
    /// Threads, progress and cancelling.
    pub exec: kernfold_exec,
    /// The adaptive estimator's sensitivity, in [0, 1]; 0.5 is usual. Default: 0, for a fixed h.
    pub adaptive: f64,
}

unsafe impl Growable for kernfold_options {
    const FIRST_SIZE: usize = offset_of!(Self, adaptive) + size_of::<f64>();
}

const DEFAULT_OPTIONS: kernfold_options = kernfold_options {
    size: size_of::<kernfold_options>(),
    kernel: KERNFOLD_KERNEL_GAUSSIAN,
    method: KERNFOLD_METHOD_AUTO,
    bandwidth: ptr::null(),
    bandwidth_length: 1,
    adjust: 1.0,
    tol: f64::NAN,
    support: ptr::null(),
    support_length: 1,
    exec: DEFAULT_EXEC,
    adaptive: 0.0,
};

/// Sets every option to its default. `size` is `sizeof *options`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_options_init(
    options: *mut kernfold_options,
    size: usize,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe { guard(error, || DEFAULT_OPTIONS.fill(options, size, "options")) }
}

/// NaN stands for "not given".
pub(super) fn given(value: f64) -> Option<f64> {
    (!value.is_nan()).then_some(value)
}

/// Runs `job` with the caller's options, or with the defaults if they are null.
pub(super) unsafe fn with_options<T>(
    options: *const kernfold_options,
    job: impl FnOnce(Kde) -> Result<T>,
) -> Result<T> {
    let options = if options.is_null() {
        DEFAULT_OPTIONS
    } else {
        unsafe { DEFAULT_OPTIONS.overlay(options, "options") }?
    };
    let reporter = unsafe { options.exec.reporter() };
    let mut kde = Kde::new()
        .kernel(Kernel::from_code(options.kernel)?)
        .bandwidth(Method::from_code(options.method)?)
        .adjust(options.adjust)
        .adaptive(options.adaptive)
        .threads(options.exec.threads)
        .progress(&reporter);
    if !options.bandwidth.is_null() {
        let length = options.bandwidth_length;
        if length != 1 {
            let message = format!("the bandwidth has {length} values, but one dimension takes 1");
            return Err(Error::new(ErrorKind::LengthMismatch, message));
        }
        kde = kde.bandwidth(*unsafe { borrow(options.bandwidth, "bandwidth") }?);
    }
    if !options.support.is_null() {
        let support = unsafe { only_axis(options.support, options.support_length, "support") }?;
        let boundary = Boundary::from_code(support.boundary)?;
        kde = kde.bounds(support.lower, support.upper).boundary(boundary);
    }
    if let Some(tol) = given(options.tol) {
        kde = kde.tol(tol);
    }
    job(kde)
}

/// Runs `job` as the caller's `exec` says, or in the default way if that is null.
pub(super) unsafe fn with_exec<T>(
    exec: *const kernfold_exec,
    job: impl FnOnce(&Exec) -> Result<T>,
) -> Result<T> {
    let exec = unsafe { optional(exec, "exec") }?.unwrap_or(&DEFAULT_EXEC);
    let reporter = unsafe { exec.reporter() };
    job(&Exec::default().threads(exec.threads).progress(&reporter))
}
