//! Accumulators: data that are pushed in chunks, and merged from workers.

use std::mem::offset_of;

use super::bytes::kernfold_bytes;
use super::error::{kernfold_error, kernfold_status};
use super::guard::guard;
use super::options::{kernfold_exec, with_exec};
use super::pointer::{Growable, array, borrow, check, create, free};
use super::sample::{kernfold_sample, read_sample};
use crate::{Accumulator, Result};

/// Asks for an accumulator's default budget: 32, 128 or 256 MiB in 1, 2 or 3 dimensions.
pub const KERNFOLD_DEFAULT_MEMORY: usize = 0;
/// The least budget of an accumulator.
pub const KERNFOLD_MIN_MEMORY: usize = 262144;
/// The greatest budget of an accumulator.
pub const KERNFOLD_MAX_MEMORY: usize = 2147483647;

const _: () =
    assert!(KERNFOLD_MIN_MEMORY == crate::MIN_MEMORY && KERNFOLD_MAX_MEMORY == crate::MAX_MEMORY);

/// A summary of all the data that it has been given, within a budget of memory. To fit from it,
/// set `kernfold_sample.accumulator`. A call that fails leaves it as it was. While one thread
/// changes it, no other may use it. Free it with `kernfold_accumulator_free`.
pub struct kernfold_accumulator(pub(super) Accumulator);

/// What an accumulator has been given.
#[repr(C)]
pub struct kernfold_accumulator_info {
    /// The size of this struct; the library sets it.
    pub size: usize,
    /// The number of axes.
    pub dimensions: usize,
    /// The budget, in bytes.
    pub memory: usize,
    /// About how many bytes it holds and shares with no copy, for a garbage collector to count.
    pub footprint: usize,
    /// The number of observations: the rows with weight, or the sum of the counts.
    pub observations: f64,
    /// The number of rows dropped on request, for not being finite.
    pub dropped: u64,
}

unsafe impl Growable for kernfold_accumulator_info {
    const FIRST_SIZE: usize = offset_of!(Self, dropped) + size_of::<u64>();
}

unsafe fn read<'a>(accumulator: *const kernfold_accumulator) -> Result<&'a Accumulator> {
    Ok(&unsafe { borrow(accumulator, "accumulator") }?.0)
}

unsafe fn change<'a>(accumulator: *mut kernfold_accumulator) -> Result<&'a mut Accumulator> {
    check(accumulator, "accumulator")?;
    Ok(unsafe { &mut (*accumulator).0 })
}

/// Makes an empty accumulator with a budget of `memory` bytes, or `KERNFOLD_DEFAULT_MEMORY`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_accumulator_new(
    dimensions: usize,
    memory: usize,
    accumulator: *mut *mut kernfold_accumulator,
    error: *mut kernfold_error,
) -> kernfold_status {
    let make = || match memory {
        KERNFOLD_DEFAULT_MEMORY => Accumulator::new(dimensions),
        _ => Accumulator::with_memory(dimensions, memory),
    };
    unsafe {
        guard(error, || create(accumulator, "accumulator", || make().map(kernfold_accumulator)))
    }
}

/// Makes an independent copy. It is quick: the two share their large parts until one changes them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_accumulator_copy(
    accumulator: *const kernfold_accumulator,
    copy: *mut *mut kernfold_accumulator,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            create(copy, "copy", || Ok(kernfold_accumulator(read(accumulator)?.clone())))
        })
    }
}

/// Frees an accumulator.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_accumulator_free(accumulator: *mut kernfold_accumulator) {
    unsafe { free(accumulator) }
}

/// Adds a chunk of any length. Weights must be on one scale in all chunks, on which a row without
/// one weighs 1. Chains are refused. `exec` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_accumulator_push(
    accumulator: *mut kernfold_accumulator,
    chunk: *const kernfold_sample,
    exec: *const kernfold_exec,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            let chunk = read_sample(chunk)?;
            with_exec(exec, |exec| change(accumulator)?.push_with(chunk, exec))
        })
    }
}

/// Adds all that `other` has been given, and leaves that as it was. The budget does not change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_accumulator_merge(
    accumulator: *mut kernfold_accumulator,
    other: *const kernfold_accumulator,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            // A copy, since the two may be the same.
            let other = borrow(other, "other")?.0.clone();
            change(accumulator)?.merge(&other)
        })
    }
}

/// Fills `info`. `size` is `sizeof *info`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_accumulator_describe(
    accumulator: *const kernfold_accumulator,
    info: *mut kernfold_accumulator_info,
    size: usize,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            let accumulator = read(accumulator)?;
            let facts = kernfold_accumulator_info {
                size,
                dimensions: accumulator.dimensions(),
                memory: accumulator.memory(),
                footprint: accumulator.footprint(),
                observations: accumulator.size(),
                dropped: accumulator.dropped(),
            };
            facts.fill(info, size, "info")
        })
    }
}

/// Stores an accumulator as versioned bytes that any machine can read.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_accumulator_to_bytes(
    accumulator: *const kernfold_accumulator,
    bytes: *mut *mut kernfold_bytes,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            create(bytes, "bytes", || Ok(kernfold_bytes { data: read(accumulator)?.to_bytes() }))
        })
    }
}

/// Restores an accumulator from the `count` bytes at `data`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_accumulator_from_bytes(
    data: *const u8,
    count: usize,
    accumulator: *mut *mut kernfold_accumulator,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            create(accumulator, "accumulator", || {
                Accumulator::from_bytes(array(data, count, "data")?).map(kernfold_accumulator)
            })
        })
    }
}
