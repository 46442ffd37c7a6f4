//! Estimates in two and three dimensions.
//!
//! One code serves both: a 2-D point is a 3-D one whose last coordinate is 0. The kernels, spline
//! weights, convolution and treatment of bounds are the 1-D ones, applied axis by axis.

// Each group imports only from the groups above it.
mod frame;
mod lattice;
mod mesh;
mod slots;

mod cloud;

mod cells;

mod fringe;
mod open;

mod sum;

mod density;

mod bandwidth;
mod query;

pub use bandwidth::{JointSelection, Shape};
pub(crate) use bandwidth::{MOST_PICKS, Request, guess, has_point_mass, score, select};
pub(crate) use cells::{Cells, Fill};
pub(crate) use cloud::{Cloud, Point};
pub(crate) use density::Model;
pub use density::{JointDensity, JointView};
pub(crate) use frame::Frame;
pub(crate) use fringe::Fringe;
pub(crate) use open::{EXACT, HIGHEST_LEVEL, JointSnapshot, MOST_OCTAVES, Node, OpenCloud, Tree};
pub use query::{Contour, JointMode};
