//! A summary seen through the Fourier transform: its power, its pair sums and its convolutions.

mod convolution;
mod pairs;
mod power;

pub(crate) use convolution::Patch;
pub(crate) use pairs::PairSpectrum;
pub(crate) use power::PowerSpectrum;
