//! The link between a Rust enum, its integer codes and its names as C strings.

use std::ffi::CString;
use std::ptr;

use libc::c_char;

use super::error::bad_argument;
use crate::Result;

pub(super) trait Coded: Copy + 'static {
    /// What messages call a value.
    const NOUN: &str;
    const VALUES: &[Self];

    fn code(self) -> i32;

    fn from_code(code: i32) -> Result<Self> {
        (Self::VALUES.iter().copied())
            .find(|value| value.code() == code)
            .ok_or_else(|| bad_argument(format!("there is no {} with code {code}", Self::NOUN)))
    }
}

/// The Rust API's names with a NUL added, by code.
pub(super) struct Names(Vec<(i32, CString)>);

impl Names {
    pub(super) fn new<T: Coded>(name: impl Fn(T) -> &'static str) -> Self {
        let entry = |&value: &T| (value.code(), c_string(name(value)));
        Self(T::VALUES.iter().map(entry).collect())
    }

    pub(super) fn get(&self, code: i32) -> *const c_char {
        let entry = self.0.iter().find(|entry| entry.0 == code);
        entry.map_or(ptr::null(), |entry| entry.1.as_ptr())
    }
}

/// Messages can come from stored bytes, so they may hold a NUL.
pub(super) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}
