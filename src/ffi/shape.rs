//! The shapes of a bandwidth matrix.

use std::sync::LazyLock;

use libc::c_char;

use super::error::{kernfold_error, kernfold_status};
use super::guard::guard;
use super::names::{Coded, Names};
use super::pointer::{text, write};
use crate::Shape;

/// One of `KERNFOLD_SHAPE_*`: which bandwidth matrices a selector chooses among.
pub type kernfold_shape = i32;

/// Full for the Gaussian kernel, and diagonal for the others.
pub const KERNFOLD_SHAPE_DEFAULT: kernfold_shape = -1;
/// Any, so that the kernel can lie along the data. It is for the Gaussian only.
pub const KERNFOLD_SHAPE_FULL: kernfold_shape = 0;
/// One bandwidth for each axis: the product kernel.
pub const KERNFOLD_SHAPE_DIAGONAL: kernfold_shape = 1;

impl Coded for Shape {
    const NOUN: &str = "shape";
    const VALUES: &[Self] = &Self::ALL;

    fn code(self) -> kernfold_shape {
        match self {
            Self::Full => KERNFOLD_SHAPE_FULL,
            Self::Diagonal => KERNFOLD_SHAPE_DIAGONAL,
        }
    }
}

/// A shape's name, or null if there is no such shape. Codes run from 0 without gaps.
#[unsafe(no_mangle)]
pub extern "C" fn kernfold_shape_name(shape: kernfold_shape) -> *const c_char {
    static NAMES: LazyLock<Names> = LazyLock::new(|| Names::new(Shape::name));
    NAMES.get(shape)
}

/// Finds a shape by its name, in either case.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_shape_parse(
    name: *const c_char,
    shape: *mut kernfold_shape,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe { guard(error, || write(shape, text(name, "name")?.parse::<Shape>()?.code(), "shape")) }
}
