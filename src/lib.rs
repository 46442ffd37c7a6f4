//! Kernel density estimation.
