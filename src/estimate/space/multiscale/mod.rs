//! The multiscale estimate in two and three dimensions, once it is fitted: a mixture of clusters,
//! each a spline of the log density on a chart of its own.

mod chart;
mod cluster;
mod patch;
mod row;
mod sampler;
mod start;

use std::sync::{Arc, OnceLock};

pub(crate) use chart::{Chart, Coordinates, LAP};
pub(crate) use cluster::Cluster;
use glam::DVec3;
pub(crate) use patch::{Patch, RIM};
pub(crate) use row::Row;
pub(crate) use sampler::{Probe, Sampler};
pub(crate) use start::{Start, WIDEST_STEP};

use crate::base::error::Result;
use crate::base::exec::{Exec, cached};
use crate::base::matrix::{BandwidthMatrix, padded};
use crate::base::support::{Boundary, Support};
use crate::summary::space::Cloud;

#[derive(Clone, Debug)]
pub(crate) struct Multiscale {
    /// The sample, or some of a large one. Only windows and marginals need it.
    pub cloud: Arc<Cloud>,
    pub clusters: Vec<Cluster>,
    /// The kernel at a typical observation.
    pub bandwidth: BandwidthMatrix,
    /// The factor on the bandwidths that cross-validation chose.
    pub adjust: f64,
    /// The mean over the sample of [`log_width`].
    log_typical: f64,
    probes: OnceLock<Vec<Probe>>,
}

impl Multiscale {
    /// About how long one value takes.
    pub fn nanoseconds(&self) -> f64 {
        40.0 * (self.cloud.dimensions * self.clusters.len()) as f64
    }

    pub fn new(
        cloud: Arc<Cloud>,
        clusters: Vec<Cluster>,
        bandwidth: BandwidthMatrix,
        adjust: f64,
    ) -> Self {
        let log_typical = mean_log_width(&cloud, &clusters);
        Self { cloud, clusters, bandwidth, adjust, log_typical, probes: OnceLock::new() }
    }

    /// The estimate whose matrix has the shape of the kernel in the middle of the heaviest
    /// cluster, and the geometric mean over the sample of the kernels' volumes.
    pub fn typical(cloud: Arc<Cloud>, clusters: Vec<Cluster>) -> Result<Self> {
        let (log_typical, dimensions) = (mean_log_width(&cloud, &clusters), cloud.dimensions);
        let coordinates = heaviest(&clusters).coordinates;
        let middle = coordinates.point(DVec3::ZERO);
        let factor = (log_typical + coordinates.log_jacobian(middle) / dimensions as f64).exp();
        let room = DVec3::from(cloud.supports.map(|support| support.width()));
        let widths = (factor / coordinates.rates(middle)).min(room).to_array();
        let correlation = coordinates.chart.root * coordinates.chart.root;
        let widths = padded(&widths[..dimensions], 1.0);
        // Drawn clear of singular, as a bandwidth matrix must be.
        let bandwidth = BandwidthMatrix::new(dimensions, widths, correlation * (1.0 - 1e-11))?;
        Ok(Self { cloud, clusters, bandwidth, adjust: 1.0, log_typical, probes: OnceLock::new() })
    }

    pub fn heaviest(&self) -> &Cluster {
        heaviest(&self.clusters)
    }

    /// Whether a point is beyond a bound, or infinitely far.
    pub fn excludes(&self, x: DVec3) -> bool {
        !x.is_finite() || (0..3).any(|axis| self.cloud.supports[axis].excludes(x[axis]))
    }

    /// The nearest point of the support.
    pub fn clamp(&self, x: DVec3) -> DVec3 {
        self.move_axes(x, |support, x| x.clamp(support.lower, support.upper))
    }

    /// A point of a chart on the user's periods.
    pub fn roll(&self, x: DVec3) -> DVec3 {
        self.move_axes(x, |support, x| match support.boundary {
            Boundary::Periodic => support.fold(x),
            _ => x,
        })
    }

    fn move_axes(&self, x: DVec3, to: impl Fn(&Support, f64) -> f64) -> DVec3 {
        [0, 1, 2].map(|axis| to(&self.cloud.supports[axis], x[axis])).into()
    }

    /// The log density: finite throughout the support, and NaN only if a coordinate is.
    #[inline]
    pub fn log_density(&self, x: DVec3) -> f64 {
        if self.excludes(x) {
            return if x.is_nan() { f64::NAN } else { f64::NEG_INFINITY };
        }
        let terms = self.clusters.iter().map(|cluster| cluster.log_density(x));
        terms.reduce(start::log_sum).expect("there is a cluster")
    }

    /// The factor by which the kernel at `x` is wider than the typical one, by volume.
    pub fn scale_at(&self, x: DVec3) -> f64 {
        if x.is_nan() {
            return f64::NAN;
        }
        let x = self.clamp(x).clamp(DVec3::MIN, DVec3::MAX);
        (log_width(&self.clusters, x) - self.log_typical).exp()
    }

    /// The kernel's width along each axis at `x`.
    pub fn widths_at(&self, x: DVec3) -> DVec3 {
        let cluster = likeliest(&self.clusters, x);
        let (coordinates, x) = (&cluster.coordinates, cluster.coordinates.unroll(x));
        cluster.log_bandwidth_on_chart(coordinates.of(x)).exp() / coordinates.rates(x)
    }

    /// For each axis, the width of the finest features but for those of a tenth of the sample.
    pub fn finest_detail(&self) -> DVec3 {
        /// A wide rung fits a normal curve, which is a feature too.
        const WIDEST: f64 = 0.7;
        let detail = |x: DVec3| {
            let cluster = likeliest(&self.clusters, x);
            let (coordinates, x) = (&cluster.coordinates, cluster.coordinates.unroll(x));
            let bandwidth = cluster.log_bandwidth_on_chart(coordinates.of(x)).exp().min(WIDEST);
            bandwidth / coordinates.stretches() / coordinates.rates(x)
        };
        let mut details: Vec<DVec3> = places(&self.cloud, 512).map(|(x, _)| detail(x)).collect();
        let rank = details.len() / 10;
        let low = |axis: usize| {
            details.select_nth_unstable_by(rank, |a, b| a[axis].total_cmp(&b[axis])).1[axis]
        };
        [0, 1, 2].map(low).into()
    }

    /// Weighted points that stand for the whole estimate, highest first.
    pub fn probes(&self, exec: &Exec) -> Result<&[Probe]> {
        cached(&self.probes, || Sampler::new(self, exec)?.probes(exec)).map(Vec::as_slice)
    }
}

fn heaviest(clusters: &[Cluster]) -> &Cluster {
    clusters.iter().max_by(|a, b| a.mass.total_cmp(&b.mass)).expect("there is a cluster")
}

/// The cluster with the greatest density at `x`.
fn likeliest(clusters: &[Cluster], x: DVec3) -> &Cluster {
    if let [only] = clusters {
        return only;
    }
    let weighed = clusters.iter().map(|cluster| (cluster.log_density(x), cluster));
    weighed.max_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a cluster").1
}

/// The logarithm of the side of a cube that has the volume of the kernel at `x`.
fn log_width(clusters: &[Cluster], x: DVec3) -> f64 {
    let cluster = likeliest(clusters, x);
    let (coordinates, x) = (&cluster.coordinates, cluster.coordinates.unroll(x));
    let log_stretch = coordinates.log_jacobian(x) / coordinates.chart.dimensions as f64;
    cluster.log_bandwidth_on_chart(coordinates.of(x)) - log_stretch
}

fn mean_log_width(cloud: &Cloud, clusters: &[Cluster]) -> f64 {
    let (sum, total) = places(cloud, 2048).fold((0.0, 0.0), |(sum, total), (x, mass)| {
        (sum + mass * log_width(clusters, x), total + mass)
    });
    sum / total
}

/// At `most` so many of the observations, with masses that let them stand for all.
fn places(cloud: &Cloud, most: usize) -> impl Iterator<Item = (DVec3, f64)> {
    let picks = (cloud.points.len() > most).then(|| cloud.picks(most));
    let all = cloud.points.iter().take(if picks.is_some() { 0 } else { most });
    let picked = picks.into_iter().flatten().map(|index| (cloud.points[index].position, 1.0));
    all.map(|point| (point.position, point.mass)).chain(picked)
}
