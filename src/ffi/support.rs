//! Bounds, and what an estimate does at them.

use std::sync::LazyLock;

use libc::c_char;

use super::error::{kernfold_error, kernfold_status};
use super::guard::guard;
use super::names::{Coded, Names};
use super::pointer::{text, write};
use crate::{Boundary, Support};

/// One of `KERNFOLD_BOUNDARY_*`: what an estimate does at a bound.
pub type kernfold_boundary = i32;

/// The default: the linear boundary kernel, which keeps the density's level and slope.
pub const KERNFOLD_BOUNDARY_LINEAR: kernfold_boundary = 0;
/// Mass beyond a bound is folded back, which flattens the slope there.
pub const KERNFOLD_BOUNDARY_REFLECT: kernfold_boundary = 1;
/// Mass beyond one bound comes in at the other, as for angles. Both must be finite.
pub const KERNFOLD_BOUNDARY_PERIODIC: kernfold_boundary = 2;

impl Coded for Boundary {
    const NOUN: &str = "boundary";
    const VALUES: &[Self] = &Self::ALL;

    fn code(self) -> kernfold_boundary {
        match self {
            Self::Linear => KERNFOLD_BOUNDARY_LINEAR,
            Self::Reflect => KERNFOLD_BOUNDARY_REFLECT,
            Self::Periodic => KERNFOLD_BOUNDARY_PERIODIC,
        }
    }
}

/// Hard limits along one axis. The estimate has no mass beyond them, and an observation there is
/// an error.
#[repr(C)]
pub struct kernfold_support {
    /// The lower bound, or `-INFINITY`.
    pub lower: f64,
    /// The upper bound, or `INFINITY`.
    pub upper: f64,
    /// What the estimate does at a finite bound.
    pub boundary: kernfold_boundary,
}

impl From<Support> for kernfold_support {
    fn from(Support { lower, upper, boundary }: Support) -> Self {
        Self { lower, upper, boundary: boundary.code() }
    }
}

impl TryFrom<&kernfold_support> for Support {
    type Error = crate::Error;

    fn try_from(
        &kernfold_support { lower, upper, boundary }: &kernfold_support,
    ) -> crate::Result<Self> {
        Ok(Self { lower, upper, boundary: Boundary::from_code(boundary)? })
    }
}

/// A boundary's name, or null if there is no such boundary. Codes run from 0 without gaps.
#[unsafe(no_mangle)]
pub extern "C" fn kernfold_boundary_name(boundary: kernfold_boundary) -> *const c_char {
    static NAMES: LazyLock<Names> = LazyLock::new(|| Names::new(Boundary::name));
    NAMES.get(boundary)
}

/// Finds a boundary by its name, in either case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_boundary_parse(
    name: *const c_char,
    boundary: *mut kernfold_boundary,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            write(boundary, text(name, "name")?.parse::<Boundary>()?.code(), "boundary")
        })
    }
}
