//! A sample of two or three columns, reduced to weighted points.
//!
//! One code serves both: a 2-D point is a 3-D one whose last coordinate is 0.

pub(crate) mod cells;
pub(crate) mod cloud;
mod fringe;
mod open;
mod slots;

pub(crate) use cells::{Cells, Fill};
pub(crate) use cloud::{Cloud, Point};
pub(crate) use fringe::Fringe;
pub(crate) use open::{
    EXACT, HIGHEST_LEVEL, JointSnapshot, MOST_OCTAVES, Node, Nodes, OpenCloud, Tree,
};
