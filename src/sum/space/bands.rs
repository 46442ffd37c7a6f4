//! Spreading points on a mesh, a band of its last axis at a time.
//!
//! A band fits in the cache where the whole mesh may not, and each thread can take its own. Sums
//! depend on their order, so only the sizes decide how many bands there are.

use std::borrow::Cow;

use glam::DVec3;

use super::Bumps;
use crate::base::error::Result;
use crate::base::exec::{Exec, fetch, vectorised};
use crate::base::mesh::Mesh;

/// The layers of nodes that the points of a band can reach beyond it, on either side.
const OVERLAP: usize = 2;

/// The points that are to be spread, band by band.
pub(super) struct Bands<'a> {
    bumps: &'a Bumps,
    shape: [usize; 3],
    /// The layers in each.
    thickness: usize,
    /// For each run of the points, those in each band.
    runs: Vec<Vec<Cow<'a, [usize]>>>,
}

impl<'a> Bands<'a> {
    /// For a mesh of this `shape`, on which `node` places whitened coordinates.
    pub fn new(
        bumps: &'a Bumps,
        members: &'a [usize],
        node: impl Fn(DVec3) -> DVec3 + Sync,
        shape: [usize; 3],
        exec: &Exec,
    ) -> Result<Self> {
        const RUN: usize = 1 << 15;
        const MOST_BANDS: usize = 16;
        const LEAST_THICKNESS: usize = 16;
        const NANOSECONDS: f64 = 4.0;
        let last = bumps.frame.dimensions - 1;
        if members.len() <= RUN {
            return Ok(Self {
                bumps,
                shape,
                thickness: shape[last],
                runs: vec![vec![members.into()]],
            });
        }
        let thickness = shape[last].div_ceil(MOST_BANDS).max(LEAST_THICKNESS).next_power_of_two();
        let deal = |run: &[usize]| {
            let mut bands = vec![Vec::new(); shape[last].div_ceil(thickness)];
            for &index in run {
                let layer = node(bumps.whitened_within(index))[last] as u32;
                bands[layer as usize >> thickness.ilog2()].push(index);
            }
            bands.into_iter().map(Cow::Owned).collect()
        };
        let runs = exec.map(members.chunks(RUN), NANOSECONDS * members.len() as f64, deal)?;
        Ok(Self { bumps, shape, thickness, runs })
    }

    /// The mesh of the points, each with the `mass` for its index.
    pub fn spread(
        &self,
        node: impl Fn(DVec3) -> DVec3 + Sync,
        mass: impl Fn(usize) -> f64 + Sync,
        exec: &Exec,
    ) -> Result<Mesh> {
        const NANOSECONDS: f64 = 15.0;
        let (shape, thickness, last) =
            (self.shape, self.thickness, self.bumps.frame.dimensions - 1);
        let spread = |band: usize| {
            let first = (band * thickness).saturating_sub(OVERLAP);
            let (mut own, shift) = (shape, DVec3::AXES[last] * first as f64);
            own[last] = shape[last].min((band + 1) * thickness + OVERLAP) - first;
            let mut mesh = Mesh::new(own);
            for run in &self.runs {
                vectorised(
                    #[inline(always)]
                    || self.add(&run[band], |u| node(u) - shift, &mass, &mut mesh),
                );
            }
            (first * shape[..last].iter().product::<usize>(), mesh.values)
        };
        let count: usize = self.runs.iter().flatten().map(|members| members.len()).sum();
        let mut bands =
            exec.map(0..self.runs[0].len(), NANOSECONDS * count as f64, spread)?.into_iter();
        let (_, mut values) = bands.next().expect("there is a band");
        values.reserve_exact(shape.iter().product::<usize>() - values.len());
        for (start, band) in bands {
            let (shared, rest) = band.split_at(values.len() - start);
            values[start..].iter_mut().zip(shared).for_each(|(sum, value)| *sum += value);
            values.extend_from_slice(rest);
        }
        Ok(Mesh { shape, values })
    }

    #[inline(always)]
    fn add(
        &self,
        members: &[usize],
        node: impl Fn(DVec3) -> DVec3,
        mass: impl Fn(usize) -> f64,
        mesh: &mut Mesh,
    ) {
        const STRETCHES: usize = 4;
        /// Points whose nodes are fetched together.
        const BATCH: usize = 16;
        const CACHED_NODES: usize = 1 << 17;
        let (bumps, is_large) = (self.bumps, mesh.values.len() > CACHED_NODES);
        // Neighbours write to the same nodes and would wait for each other, so the points are
        // taken from several stretches in turn.
        let length = members.len().div_ceil(STRETCHES);
        for first in (0..length).step_by(BATCH / STRETCHES) {
            let (mut batch, mut count) = ([(DVec3::ZERO, 0.0); BATCH], 0);
            for step in first..length.min(first + BATCH / STRETCHES) {
                for place in (0..STRETCHES).map(|stretch| stretch * length + step) {
                    let Some(&index) = members.get(place) else { continue };
                    fetch(&bumps.cloud.points[*members.get(place + BATCH / 2).unwrap_or(&index)]);
                    batch[count] = (node(bumps.whitened_within(index)), mass(index));
                    if is_large {
                        mesh.prefetch(batch[count].0);
                    }
                    count += 1;
                }
            }
            for &(node, mass) in &batch[..count] {
                mesh.spread(node, mass);
            }
        }
    }
}
