//! The open summary that an accumulator keeps, in any number of dimensions.

use std::sync::Arc;

use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::sample::{JointRows, Rows};
use crate::summary::line::{OpenSummary, Snapshot};
use crate::summary::space::{JointSnapshot, OpenCloud};

#[derive(Clone)]
pub(super) enum Open {
    Line(OpenSummary),
    Joint(Arc<OpenCloud>),
}

/// What an open summary holds at one moment.
pub(crate) enum Contents {
    Line(Snapshot),
    Joint(JointSnapshot),
}

impl Open {
    pub fn new(dimensions: usize, memory: usize) -> Self {
        match dimensions {
            1 => Self::Line(OpenSummary::new(memory)),
            _ => Self::Joint(OpenCloud::new(dimensions, memory).into()),
        }
    }

    pub fn footprint(&self) -> usize {
        match self {
            Self::Line(summary) => summary.footprint(),
            Self::Joint(cloud) if Arc::strong_count(cloud) == 1 => cloud.footprint(),
            Self::Joint(_) => 0,
        }
    }

    pub fn shortest_pass(&self) -> usize {
        match self {
            Self::Line(summary) => summary.shortest_pass(),
            Self::Joint(cloud) => cloud.shortest_pass(),
        }
    }

    /// Adds rows whose weights are `factor` units of mass each, and returns the number dropped. An
    /// error changes nothing.
    pub fn add(&mut self, axes: &[Rows], factor: f64, mut exec: Exec) -> Result<usize> {
        let cloud = match self {
            Self::Line(summary) => return summary.add(&axes[0], factor, exec),
            Self::Joint(cloud) => cloud,
        };
        let rows =
            JointRows { axes: axes.to_vec(), chains: Default::default(), are_clusters: false };
        let dropped = OpenCloud::check(&rows, &exec.step(0.1))?.dropped;
        // Rows cannot be taken out again, so a chunk that may be cancelled goes into a copy.
        if exec.can_be_cancelled() && !cloud.takes_quickly(rows.len()) {
            let mut draft = OpenCloud::clone(cloud);
            draft.add(&rows, factor, &exec)?;
            *cloud = draft.into();
        } else {
            Arc::make_mut(cloud).add(&rows, factor, &exec.without_progress())?;
        }
        Ok(dropped)
    }

    /// Readies it for rows with another kind of weight.
    pub fn close_pass(&mut self) {
        if let Self::Line(summary) = self {
            summary.close_pass();
        }
    }

    pub fn rescale(&mut self, factor: f64) {
        match self {
            Self::Line(summary) => summary.rescale(factor),
            Self::Joint(cloud) => Arc::make_mut(cloud).rescale(factor),
        }
    }

    /// Takes in the contents of one with as many dimensions, at `factor` units for each of its.
    pub fn merge(&mut self, contents: Contents, factor: f64) {
        match (self, contents) {
            (Self::Line(summary), Contents::Line(other)) => summary.merge(other, factor),
            (Self::Joint(cloud), Contents::Joint(other)) => {
                Arc::make_mut(cloud).merge(&other, factor);
            }
            _ => unreachable!("the dimensions were checked"),
        }
    }

    pub fn close(self) -> Contents {
        match self {
            Self::Line(summary) => Contents::Line(summary.close()),
            Self::Joint(cloud) => Contents::Joint(cloud.snapshot()),
        }
    }
}
