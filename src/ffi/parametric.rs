//! Parametric fits. They are plain data, with no handle.

use std::ffi::CString;
use std::mem::offset_of;
use std::ptr;
use std::sync::LazyLock;

use libc::c_char;

use super::error::{kernfold_error, kernfold_status};
use super::guard::guard;
use super::names::{Coded, Names, c_string};
use super::options::{kernfold_exec, with_exec};
use super::pointer::{Growable, array, borrow, check, text, write};
use super::sample::{kernfold_column, kernfold_sample, read_sample};
use crate::{DistFit, Distribution, Estimation, Family, fit_dist};

/// One of `KERNFOLD_FAMILY_*`. Parameters have the names, order and meaning that R gives them.
pub type kernfold_family = i32;

/// `lambda`, on the whole numbers from 0. Its pdf is a probability.
pub const KERNFOLD_FAMILY_POISSON: kernfold_family = 0;
/// `theta`: the power function theta x^(theta - 1), for 0 < x < 1.
pub const KERNFOLD_FAMILY_POWER: kernfold_family = 1;
/// `mean` and `sd`.
pub const KERNFOLD_FAMILY_NORMAL: kernfold_family = 2;
/// `rate`, for x >= 0.
pub const KERNFOLD_FAMILY_EXPONENTIAL: kernfold_family = 3;
/// `meanlog` and `sdlog`, for x > 0.
pub const KERNFOLD_FAMILY_LOGNORMAL: kernfold_family = 4;
/// `shape` and `rate`, for x > 0.
pub const KERNFOLD_FAMILY_GAMMA: kernfold_family = 5;
/// `shape1` and `shape2`, for 0 < x < 1.
pub const KERNFOLD_FAMILY_BETA: kernfold_family = 6;

impl Coded for Family {
    const NOUN: &str = "family";
    const VALUES: &[Self] = &Self::ALL;

    fn code(self) -> kernfold_family {
        match self {
            Self::Poisson => KERNFOLD_FAMILY_POISSON,
            Self::Power => KERNFOLD_FAMILY_POWER,
            Self::Normal => KERNFOLD_FAMILY_NORMAL,
            Self::Exponential => KERNFOLD_FAMILY_EXPONENTIAL,
            Self::Lognormal => KERNFOLD_FAMILY_LOGNORMAL,
            Self::Gamma => KERNFOLD_FAMILY_GAMMA,
            Self::Beta => KERNFOLD_FAMILY_BETA,
        }
    }
}

/// One of `KERNFOLD_ESTIMATION_*`: how a family's parameters are estimated.
pub type kernfold_estimation = i32;

/// Maximum likelihood.
pub const KERNFOLD_ESTIMATION_MLE: kernfold_estimation = 0;
/// Match the sample's mean and, with two parameters, its variance with divisor n - 1.
pub const KERNFOLD_ESTIMATION_MOMENTS: kernfold_estimation = 1;

impl Coded for Estimation {
    const NOUN: &str = "method of estimation";
    const VALUES: &[Self] = &Self::ALL;

    fn code(self) -> kernfold_estimation {
        match self {
            Self::Mle => KERNFOLD_ESTIMATION_MLE,
            Self::Moments => KERNFOLD_ESTIMATION_MOMENTS,
        }
    }
}

/// The room for parameters in a `kernfold_dist`. No family has more than 2 so far.
pub const KERNFOLD_MAX_PARAMETERS: usize = 4;
/// The room for their covariance.
pub const KERNFOLD_MAX_COVARIANCES: usize = KERNFOLD_MAX_PARAMETERS * KERNFOLD_MAX_PARAMETERS;

/// A parametric fit. It may be copied, and needs no freeing. Unused places in its arrays are 0.
#[repr(C)]
pub struct kernfold_dist {
    /// The size of this struct; the library sets it.
    pub size: usize,
    /// The family.
    pub family: kernfold_family,
    /// How the parameters were estimated.
    pub method: kernfold_estimation,
    /// The number of parameters.
    pub count: usize,
    /// The estimates, in the order of `kernfold_family_parameter_name`.
    pub parameters: [f64; KERNFOLD_MAX_PARAMETERS],
    /// Their large-sample standard errors, if the family is the right one.
    pub standard_errors: [f64; KERNFOLD_MAX_PARAMETERS],
    /// Their covariance: that of estimates i and j is at `i * count + j`.
    pub covariance: [f64; KERNFOLD_MAX_COVARIANCES],
    /// The log-likelihood at the estimates, of a sample of `effective_size` observations.
    pub log_likelihood: f64,
    /// Akaike's criterion.
    pub aic: f64,
    /// The number of observations used.
    pub observations: f64,
    /// The number of equally weighted observations that they are worth.
    pub effective_size: f64,
    /// The number of rows dropped, on request, for being NaN or infinite.
    pub dropped: usize,
    /// 1 if the family lives on whole numbers, so that its pdf is a probability; else 0.
    pub discrete: i64,
}

unsafe impl Growable for kernfold_dist {
    const FIRST_SIZE: usize = offset_of!(Self, discrete) + size_of::<i64>();
}

impl From<DistFit> for kernfold_dist {
    fn from(fit: DistFit) -> Self {
        let (family, parameters) = (fit.distribution.family(), fit.distribution.parameters());
        Self {
            size: size_of::<Self>(),
            family: family.code(),
            method: fit.method.code(),
            count: parameters.len(),
            parameters: padded(parameters),
            standard_errors: padded(&fit.standard_errors),
            covariance: padded(&fit.covariance),
            log_likelihood: fit.log_likelihood,
            aic: fit.aic(),
            observations: fit.observations,
            effective_size: fit.effective_size,
            dropped: fit.dropped,
            discrete: family.is_discrete().into(),
        }
    }
}

fn padded<'a, const N: usize>(values: impl IntoIterator<Item = &'a f64>) -> [f64; N] {
    let mut values = values.into_iter().copied();
    std::array::from_fn(|_| values.next().unwrap_or(0.0))
}

/// A family's name, or null if there is no such family. Codes run from 0 without gaps.
#[unsafe(no_mangle)]
pub extern "C" fn kernfold_family_name(family: kernfold_family) -> *const c_char {
    static NAMES: LazyLock<Names> = LazyLock::new(|| Names::new(Family::name));
    NAMES.get(family)
}

/// Finds a family by name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_family_parse(
    name: *const c_char,
    family: *mut kernfold_family,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || write(family, text(name, "name")?.parse::<Family>()?.code(), "family"))
    }
}

/// The name of a family's parameter, counted from 0, or null if there is no such parameter.
#[unsafe(no_mangle)]
pub extern "C" fn kernfold_family_parameter_name(
    family: kernfold_family,
    index: usize,
) -> *const c_char {
    static NAMES: LazyLock<[(kernfold_family, Vec<CString>); Family::ALL.len()]> =
        LazyLock::new(|| {
            let names = |family: Family| family.parameter_names().iter().copied().map(c_string);
            Family::ALL.map(|family| (family.code(), names(family).collect()))
        });
    let entry = NAMES.iter().find(|entry| entry.0 == family);
    entry.and_then(|entry| entry.1.get(index)).map_or(ptr::null(), |name| name.as_ptr())
}

/// "mle" or "moments", or null if there is no such method. Codes run from 0 without gaps.
#[unsafe(no_mangle)]
pub extern "C" fn kernfold_estimation_name(method: kernfold_estimation) -> *const c_char {
    static NAMES: LazyLock<Names> = LazyLock::new(|| Names::new(Estimation::name));
    NAMES.get(method)
}

/// Finds a method of estimation by name.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_estimation_parse(
    name: *const c_char,
    method: *mut kernfold_estimation,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || write(method, text(name, "name")?.parse::<Estimation>()?.code(), "method"))
    }
}

/// Fits a parametric family to a sample, and fills `dist`. `size` is `sizeof *dist`. `exec` may
/// be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_dist_fit(
    sample: *const kernfold_sample,
    family: kernfold_family,
    method: kernfold_estimation,
    dist: *mut kernfold_dist,
    size: usize,
    exec: *const kernfold_exec,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            let (family, method) = (Family::from_code(family)?, Estimation::from_code(method)?);
            check(dist, "dist")?;
            kernfold_dist::check_size(size, "dist")?;
            let fit = with_exec(exec, |exec| fit_dist(read_sample(sample)?, family, method, exec))?;
            kernfold_dist::from(fit).fill(dist, size, "dist")
        })
    }
}

/// The pdf of a family with the `count` given `parameters`, or its logarithm if `take_log` is not
/// 0, at each of `points`. NaN gives NaN. `values` has room for `capacity` results, and must not
/// overlap the points. `exec` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kernfold_dist_pdf(
    family: kernfold_family,
    parameters: *const f64,
    count: usize,
    take_log: i32,
    points: *const kernfold_column,
    values: *mut f64,
    capacity: usize,
    exec: *const kernfold_exec,
    error: *mut kernfold_error,
) -> kernfold_status {
    unsafe {
        guard(error, || {
            let parameters = array(parameters, count, "parameters")?;
            let distribution = Distribution::new(Family::from_code(family)?, parameters)?;
            let (points, values) = borrow(points, "points")?.with_output(values, capacity)?;
            with_exec(exec, |exec| match take_log {
                0 => distribution.pdf_at(points, values, exec),
                _ => distribution.log_pdf_at(points, values, exec),
            })
        })
    }
}
