//! What every stage uses: errors, threads, kernels, transforms, matrices and supports.

pub(crate) mod chebyshev;
pub(crate) mod dense;
pub(crate) mod dyadic;
pub(crate) mod envelope;
pub(crate) mod error;
pub(crate) mod exec;
pub(crate) mod fft;
pub(crate) mod frame;
pub(crate) mod grid;
pub(crate) mod guide;
pub(crate) mod kernel;
pub(crate) mod lattice;
pub(crate) mod matrix;
pub(crate) mod mesh;
pub(crate) mod quadrature;
pub(crate) mod random;
pub(crate) mod root;
pub(crate) mod spline;
pub(crate) mod student;
pub(crate) mod support;
mod threads;
pub(crate) mod transform;
