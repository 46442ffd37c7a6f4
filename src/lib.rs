//! Kernel density estimation that is fast, and right on large, rounded, repeated and
//! heavy-tailed data.
//!
//! Every estimate is within a stated tolerance of the direct sum, at every point. [`kde()`] takes
//! the defaults, and [`Kde`] holds the options.
//!
//! ```
//! use kernfold::{Exec, Kde, Kernel, Method, Window};
//!
//! let minutes = [3.6, 1.8, 3.3, 2.3, 4.5, 2.9, 4.7, 3.6, 2.0, 4.4, 1.8, 3.9, 4.2, 1.7, 4.7];
//! let fit = Kde::new().kernel(Kernel::Biweight).bandwidth(Method::Lscv).fit(&minutes)?;
//! println!("h = {}, f(4) = {}", fit.bandwidth(), fit.pdf(4.0));
//!
//! let curve = fit.view(&Window::default(), &Exec::default())?;
//! assert_eq!(curve.x.len(), 512);
//! # Ok::<(), kernfold::Error>(())
//! ```

// Each group imports only from the groups above it.
mod error;
mod exec;

mod container;
mod fft;
mod grid;
mod guide;
mod kernel;
mod quadrature;
mod support;

mod matrix;
mod sample;

mod binning;
mod direct;
mod parametric;

mod summary;

mod spectrum;

mod density;

mod bandwidth;
mod query;

mod joint;

mod accumulator;

mod kde;

mod ffi;

pub use accumulator::{Accumulator, MAX_MEMORY, MIN_MEMORY};
pub use bandwidth::{Bandwidth, Method, Selection, Trial};
pub use density::{Density, MAX_NODES, View, Window};
pub use error::{Error, ErrorKind, Note, NoteKind, Result};
pub use exec::Exec;
pub use joint::{Contour, JointDensity, JointMode, JointSelection, JointView, Shape};
pub use kde::{AnyFit, Fit, JointFit, Kde, MAX_FITS, Source, kde};
pub use kernel::{Kernel, amise_bandwidth};
pub use matrix::BandwidthMatrix;
pub use parametric::{DistFit, Distribution, Estimation, Family, fit_dist};
pub use query::{Band, Mode, Quantity, Region};
pub use sample::{Column, MAX_DIMENSIONS, MAX_MAGNITUDE, MAX_ROWS, Sample};
pub use support::{Boundary, Support};

/// Runs the README's Rust example with the other documentation tests.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
