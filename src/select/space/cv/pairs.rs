//! The least-squares score of an unbounded estimate as a sum over frequencies, which one transform
//! gives for every matrix near a given one (Silverman 1986, section 3.5).

use std::borrow::Cow;
use std::f64::consts::PI;

use glam::{DMat3, DVec3};

use super::lags::Lags;
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::kernel::Kernel;
use crate::select::Method;
use crate::select::space::standardised::Standardised;
use crate::select::space::torus::{Room, Torus, width_range};
use crate::select::space::waves::Waves;
use crate::summary::space::cloud::Cloud;

/// A score holds for kernels up to this many times as wide, or as narrow, as the one it is for.
const LATITUDE: f64 = 1.3;

/// Tails of this mass that wind onto the bulk move the minimum by about 0.1%.
const MOST_WOUND: f64 = 0.01;

/// Listing this many pairs takes as long as one node of a grid does.
const PAIRS_PER_NODE: f64 = 4.0;

/// With more points in the tails, a longer grid saves more pairs than it costs.
const MOST_IN_TAILS: usize = 1 << 17;

/// The terms aG + bG², with each observation's pair with itself left to a closed form.
enum Terms {
    Gaussian(Waves),
    /// With the frequencies counted in steps.
    Product(Vec<([usize; 3], [f64; 2])>),
}

pub(super) struct PairSpectrum {
    kernel: Kernel,
    to_nodes: DMat3,
    /// Undoes the root that the score is for.
    whiten: DMat3,
    spacing: DVec3,
    highest: [usize; 3],
    volume: f64,
    terms: Terms,
    /// The pairs that the grid leaves out.
    lags: Option<Lags>,
    at_zero: f64,
    /// Σw² times the kernel's roughness.
    own_squares: f64,
}

impl PairSpectrum {
    /// `None` if the data are too long for a grid and too crowded to list their pairs, so that the estimate's own sums are the better way.
    pub fn near(
        root: DMat3,
        sample: &Standardised,
        (method, kernel): (Method, Kernel),
        exec: &Exec,
    ) -> Result<Option<Self>> {
        /// Two Gaussians this many bandwidths apart overlap by 5 × 10⁻⁶ of their peak.
        const REACH: f64 = 7.0;
        let (cloud, blocks, is_gaussian) =
            (&sample.cloud, &sample.blocks, kernel == Kernel::Gaussian);
        // The Gaussian's transform ends early; the others' fall as a power of the frequency.
        // Past the longest side, sums over so few points are quicker than a grid.
        let size = cloud.points.len() as f64;
        let (nodes, longest) = match (cloud.dimensions, is_gaussian) {
            (2, true) => {
                (2.6, (10.0 * size.sqrt()).clamp(128.0, size.sqrt().clamp(1024.0, 2048.0)))
            }
            (2, false) => (6.0, 1024.0),
            (_, true) => (2.1, (14.0 * size.powf(0.25)).clamp(64.0, 128.0)),
            (_, false) => (2.6, 128.0),
        };
        let room = Room {
            margin: REACH * LATITUDE * nodes,
            longest: longest as usize,
            most_clusters: 1.0,
            band: 0.75 * PI,
        };
        let mut torus = Torus::new(sample, &cloud.points, root, nodes, room);
        let pairs = if method == Method::M1 { 1.0 } else { blocks.cross_pairs };
        let mut parts = match is_gaussian && size * size < PAIRS_PER_NODE * torus.volume() {
            true => [Vec::new(), (0..cloud.points.len()).collect()],
            false => torus.parted(&cloud.points),
        };
        if is_gaussian && parts[1].len() > MOST_IN_TAILS {
            let longer = Room { longest: room.longest * 3 / 2, ..room };
            torus = Torus::new(sample, &cloud.points, root, nodes, longer);
            parts = torus.parted(&cloud.points);
        }
        let in_tails: f64 = parts[1].iter().map(|&index| cloud.points[index].mass).sum();
        let (mut on_grid, mut lags, mut exec) = (Cow::Borrowed(&**cloud), None, *exec);
        if is_gaussian && in_tails > MOST_WOUND {
            lags = Lags::new(sample, (root, REACH * LATITUDE), &parts, pairs, &exec.step(0.5))?;
            if lags.is_none() {
                return Ok(None);
            }
            on_grid = Cow::Owned(part(cloud, &parts[0]));
        }
        let (waves, powers) = match lags.is_some() && parts[0].is_empty() {
            true => Default::default(),
            false => {
                let waves = torus.waves();
                let powers = torus.powers(&on_grid, &waves, &exec)?;
                (waves, powers)
            }
        };
        let self_pairs = on_grid.self_pairs;
        let weights = |power: f64, own: f64| [-2.0 * (power - own) / pairs, power - self_pairs];
        let terms = waves
            .iter()
            .zip(powers)
            .map(|(wave, power)| (wave.frequency, weights(power.whole, power.own)));
        let spacing = torus.spacing();
        let steps =
            |frequency: DVec3| (frequency / spacing).abs().round().to_array().map(|k| k as usize);
        Ok(Some(Self {
            kernel,
            to_nodes: torus.to_nodes,
            whiten: root.inverse(),
            spacing,
            highest: torus.highest(),
            volume: torus.volume(),
            terms: if is_gaussian {
                Terms::Gaussian(terms.collect())
            } else {
                Terms::Product(
                    terms.map(|(frequency, weights)| (steps(frequency), weights)).collect(),
                )
            },
            lags,
            at_zero: weights(1.0, 1.0 - blocks.cross_pairs).iter().sum(),
            own_squares: cloud.self_pairs * kernel.roughness().powi(cloud.dimensions as i32),
        }))
    }

    /// How many latitudes a root is from the one that the score is for. It holds up to 1.
    pub fn distance(&self, root: DMat3) -> f64 {
        let (narrowest, widest) = width_range(self.whiten * root);
        widest.max(1.0 / narrowest).ln() / LATITUDE.ln()
    }

    pub fn score(&self, root: DMat3) -> f64 {
        let on_nodes = self.to_nodes * root;
        let sum = match &self.terms {
            Terms::Gaussian(waves) => waves.smoothed(on_nodes),
            Terms::Product(terms) => {
                let steps = on_nodes.diagonal() * self.spacing;
                let [x, y, z] = [0, 1, 2].map(|axis| {
                    let mut values = vec![0.0; self.highest[axis] + 1];
                    self.kernel.zip_transform(steps[axis], values.iter_mut(), |slot, g| *slot = g);
                    values
                });
                let term = |&([i, j, k], [a, b]): &([usize; 3], [f64; 2])| {
                    let transform = x[i] * y[j] * z[k];
                    transform * (a + b * transform)
                };
                terms.iter().map(term).sum()
            }
        };
        let on_torus = (2.0 * sum + self.at_zero) / self.volume;
        (on_torus + self.own_squares / on_nodes.determinant()) * self.to_nodes.determinant()
            + self.lags.as_ref().map_or(0.0, |lags| lags.score(root))
    }
}

/// The cloud with mass only at some points, and their Σw².
fn part(cloud: &Cloud, members: &[usize]) -> Cloud {
    let mut part = Cloud { self_pairs: 0.0, ..cloud.clone() };
    part.points.iter_mut().for_each(|point| point.mass = 0.0);
    for &index in members {
        part.points[index].mass = cloud.points[index].mass;
        part.self_pairs += cloud.points[index].mass * cloud.share(index);
    }
    part
}
