//! Putting data on grids: the pass over the sample, and the step from atoms to an FFT's input.

pub(crate) mod linear;
pub(crate) mod spline;
