//! Kernels and their constants.

use std::mem::offset_of;
use std::sync::LazyLock;

use libc::c_char;

use super::error::{kernfold_error, kernfold_status};
use super::guard::guard;
use super::names::{Coded, Names};
use super::pointer::{Growable, text, write};
use crate::{Kernel, amise_bandwidth};

/// One of `KERNFOLD_KERNEL_*`. Every kernel is scaled to have standard deviation 1.
pub type kernfold_kernel = i32;

/// The normal density.
pub const KERNFOLD_KERNEL_GAUSSIAN: kernfold_kernel = 0;
/// Proportional to 1 - t^2, for |t| < 1 before scaling.
pub const KERNFOLD_KERNEL_EPANECHNIKOV: kernfold_kernel = 1;
/// Proportional to (1 - t^2)^2.
pub const KERNFOLD_KERNEL_BIWEIGHT: kernfold_kernel = 2;
/// Constant: the naive estimator.
pub const KERNFOLD_KERNEL_RECTANGULAR: kernfold_kernel = 3;
/// Proportional to 1 - |t|.
pub const KERNFOLD_KERNEL_TRIANGULAR: kernfold_kernel = 4;
/// Proportional to 1 + cos(pi t).
pub const KERNFOLD_KERNEL_COSINE: kernfold_kernel = 5;
/// Proportional to cos(pi t / 2).
pub const KERNFOLD_KERNEL_OPTCOSINE: kernfold_kernel = 6;

impl Coded for Kernel {
    const NOUN: &str = "kernel";
    const VALUES: &[Self] = &Self::ALL;

    fn code(self) -> kernfold_kernel {
        match self {
            Self::Gaussian => KERNFOLD_KERNEL_GAUSSIAN,
            Self::Epanechnikov => KERNFOLD_KERNEL_EPANECHNIKOV,
            Self::Biweight => KERNFOLD_KERNEL_BIWEIGHT,
            Self::Rectangular => KERNFOLD_KERNEL_RECTANGULAR,
            Self::Triangular => KERNFOLD_KERNEL_TRIANGULAR,
            Self::Cosine => KERNFOLD_KERNEL_COSINE,
            Self::Optcosine => KERNFOLD_KERNEL_OPTCOSINE,
        }
    }
}

/// A kernel's constants, at standard deviation 1.
#[repr(C)]
pub struct kernfold_kernel_info {
    /// The size of this struct; the library sets it.
    pub size: usize,
    /// R(K), the integral of the kernel's square.
    pub roughness: f64,
    /// Half the width of the support; infinite for the Gaussian.
    pub half_width: f64,
    /// The efficiency relative to the Epanechnikov kernel.
    pub efficiency: f64,
    /// R(K) / sigma^4, the kernel's part in the asymptotically best bandwidth.
    pub amise_constant: f64,
}

unsafe impl Growable for kernfold_kernel_info {
    const FIRST_SIZE: usize = offset_of!(Self, amise_constant) + size_of::<f64>();
}

/// A kernel's name, or null if there is no such kernel. Codes run from 0 without gaps.
#[unsafe(no_mangle)]
pub extern "C" fn kernfold_kernel_name(kernel: kernfold_kernel) -> *const c_char {
    static NAMES: LazyLock<Names> = LazyLock::new(|| Names::new(Kernel::name));
    NAMES.get(kernel)
}

/// Finds a kernel by name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_kernel_parse(
    name: *const c_char,
    kernel: *mut kernfold_kernel,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || write(kernel, text(name, "name")?.parse::<Kernel>()?.code(), "kernel"))
    }
}

/// Fills `info` with a kernel's constants. `size` is `sizeof *info`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_kernel_describe(
    kernel: kernfold_kernel,
    info: *mut kernfold_kernel_info,
    size: usize,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            let kernel = Kernel::from_code(kernel)?;
            let constants = kernfold_kernel_info {
                size,
                roughness: kernel.roughness(),
                half_width: kernel.half_width(),
                efficiency: kernel.efficiency(),
                amise_constant: kernel.amise_constant(),
            };
            constants.fill(info, size, "info")
        })
    }
}

/// The kernel's own density at `u`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_kernel_pdf(
    kernel: kernfold_kernel,
    u: f64,
    value: *mut f64,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe { guard(error, || write(value, Kernel::from_code(kernel)?.pdf(u), "value")) }
}

/// The asymptotically best bandwidth for `n` draws from a density f with R(f'') = `roughness`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_amise_bandwidth(
    roughness: f64,
    n: f64,
    kernel: kernfold_kernel,
    bandwidth: *mut f64,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            let best = amise_bandwidth(roughness, n, Kernel::from_code(kernel)?)?;
            write(bandwidth, best, "bandwidth")
        })
    }
}
