//! What a selector must know of a sample before it starts: its scales, ties and bounds.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::Shape;
use super::blocks::Blocks;
use super::rules::Covariance;
use super::search::Freedom;
use crate::base::error::{Note, Result};
use crate::base::grid::Atom;
use crate::base::kernel::Kernel;
use crate::base::matrix::{BandwidthMatrix, outer};
use crate::base::support::Boundary;
use crate::diagnosis::{JointDiagnosis, marginals, subsample};
use crate::estimate::space::Model;
use crate::summary::line::{Spread, Summary};
use crate::summary::space::cloud::{Cloud, Point, systematic};

/// Coordinates stop this many units out, so that their squares stay in range.
const FARTHEST: f64 = 1e100;

/// How an axis is continued beyond its bounds, so that a jump there is not taken for curvature.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Ends {
    /// It has no bounds, or the data stay clear of them.
    Open,
    Periodic,
    /// The data are mirrored in the bound that is at the origin.
    OneMirror,
    TwoMirrors,
}

impl Ends {
    /// Whether the axis is continued as a circle.
    pub fn is_closed(self) -> bool {
        matches!(self, Self::Periodic | Self::TwoMirrors)
    }

    pub fn is_mirrored(self) -> bool {
        matches!(self, Self::OneMirror | Self::TwoMirrors)
    }
}

/// A sample in robust units about an origin: z = (x − origin)/unit.
#[derive(Clone)]
pub(super) struct Standardised {
    /// Without its point masses.
    pub cloud: Arc<Cloud>,
    pub blocks: Blocks,
    pub shape: Shape,
    origin: DVec3,
    pub units: DVec3,
    /// The axes, and the indices of the points, in an order that depends on the data alone. So the
    /// grids and subsamples are the same however the rows and columns were given.
    axes: [usize; 3],
    ranked: Vec<usize>,
    /// A subsample, in the data's own units.
    pub picks: Vec<Point>,
    /// A covariance that outliers hardly move.
    pub scatter: Covariance,
    /// One that takes in more of the tails.
    pub extent: Covariance,
    /// Only a diagonal matrix can be chosen for such data.
    pub is_collinear: bool,
    pub ends: [Ends; 3],
    /// How much wider each axis's kernel should be than the mirrored, smooth part asks for.
    pub stretch: DVec3,
    /// The step of each column's ties, or 0.
    pub steps: DVec3,
    /// The bandwidths below which the estimate would show those.
    least: DVec3,
    pub notes: Vec<Note>,
    /// As in the [`JointDiagnosis`].
    pub excess_noise: f64,
    pub is_from_cells: bool,
}

impl Standardised {
    pub fn new(diagnosis: &JointDiagnosis, shape: Shape) -> Result<Self> {
        let cloud = &diagnosis.smooth;
        let axes = sharpest_first(cloud);
        let ranked = in_order(&cloud.points, axes);
        let size =
            if cloud.cell_widths == DVec3::ZERO { cloud.size as usize } else { ranked.len() };
        let picks = subsample(cloud, ranked.iter().copied(), size);
        let marginals = marginals(cloud, &picks);
        let mut sample = Self {
            cloud: cloud.clone(),
            blocks: Blocks::of(cloud)?,
            shape,
            origin: DVec3::ZERO,
            units: DVec3::ONE,
            axes,
            ranked,
            picks,
            scatter: Covariance::new(cloud.dimensions, DMat3::IDENTITY),
            extent: Covariance::new(cloud.dimensions, DMat3::IDENTITY),
            is_collinear: false,
            ends: [Ends::Open; 3],
            stretch: DVec3::ONE,
            steps: DVec3::ZERO,
            least: DVec3::ZERO,
            notes: diagnosis.notes(),
            excess_noise: diagnosis.excess_noise,
            is_from_cells: diagnosis.is_from_cells,
        };
        for (axis, (column, marginal)) in diagnosis.columns.iter().zip(&marginals).enumerate() {
            (sample.origin[axis], sample.units[axis]) =
                match (marginal.atoms.len() > 1).then(|| Spread::of(marginal)) {
                    Some(spread) if spread.robust() > 0.0 => (spread.midhinge, spread.robust()),
                    _ => (sample.picks[0].position[axis], Covariance::of(cloud)?.deviations[axis]),
                };
            sample.steps[axis] = column.step / sample.units[axis];
            sample.least[axis] = column.least_bandwidth() / sample.units[axis];
        }
        sample.measure_scatter()?;
        sample.find_ends(&marginals);
        if diagnosis.has_point_masses() {
            sample.stretch *= sample.spread_set_aside(diagnosis, size);
        }
        Ok(sample)
    }

    pub fn dimensions(&self) -> usize {
        self.cloud.dimensions
    }

    #[inline(always)]
    pub fn standardise(&self, x: DVec3) -> DVec3 {
        let farthest = DVec3::splat(FARTHEST);
        ((x - self.origin) / self.units).max(-farthest).min(farthest)
    }

    /// The positions of `count` points, each as often as its mass deserves.
    pub fn draw(&self, count: usize) -> impl Iterator<Item = DVec3> {
        let point = |rank: usize| self.cloud.points[self.ranked[rank]];
        let ranks = systematic((0..self.ranked.len()).map(|rank| point(rank).mass), 1.0, count);
        ranks.into_iter().map(move |rank| point(rank).position)
    }

    /// The distance between an axis's bounds.
    pub fn width(&self, axis: usize) -> f64 {
        self.cloud.supports[axis].width() / self.units[axis]
    }

    /// Huber's M-estimates, or the plain covariance where most of the picks lie in a line or plane.
    fn measure_scatter(&mut self) -> Result<()> {
        /// These withstand about an eighth and a fiftieth of the sample being outliers, in 2-D.
        const CLIPS: [f64; 2] = [4.0, 25.0];
        let standard = |pick: &Point| Point { position: self.standardise(pick.position), ..*pick };
        let (picks, mut mean) = (Vec::from_iter(self.picks.iter().map(standard)), DVec3::ZERO);
        if let Some(scatter) = self.scatter.huber(&picks, &mut mean, CLIPS[0]) {
            self.scatter = scatter;
            self.extent = scatter.huber(&picks, &mut mean, CLIPS[1]).unwrap_or(scatter);
            return Ok(());
        }
        let whole = Covariance::of(&self.cloud)?;
        self.is_collinear = whole.collinear_column().is_some();
        let whole = if self.shape == Shape::Full { whole.require_rank()? } else { whole };
        [self.scatter, self.extent] = [whole.in_units(self.units); 2];
        Ok(())
    }

    /// Rows that are set aside for a point mass in one column still need a kernel in the others.
    /// This is how much more spread those have with them, to the power of their share.
    fn spread_set_aside(&self, diagnosis: &JointDiagnosis, size: usize) -> DVec3 {
        let JointDiagnosis { whole, columns, .. } = diagnosis;
        let picks = subsample(whole, self.ranked.iter().copied(), size);
        let mass_in =
            |axis: usize| columns[axis].point_masses.iter().map(|it| it.mass).sum::<f64>();
        let mut factors = DVec3::ONE;
        for (axis, mut marginal) in marginals(whole, &picks).into_iter().enumerate() {
            let own = &columns[axis].point_masses;
            marginal.atoms.retain(|atom| !own.iter().any(|mass| mass.holds(atom.position)));
            if marginal.atoms.len() > 1 {
                let others = (0..columns.len()).filter(|&other| other != axis);
                let kept: f64 = others.map(|other| 1.0 - mass_in(other)).product();
                let ratio = Spread::of(&marginal.normalised()).robust() / self.units[axis];
                factors[axis] = ratio.max(1.0).powf(1.0 - kept);
            }
        }
        factors
    }

    /// A bound matters only if the sample could show a jump in the density there.
    fn find_ends(&mut self, marginals: &[Summary]) {
        /// Two mirrored axes leave the kernel no correlation between them. Past this one, that
        /// costs more than the second jump does.
        const MOST_CORRELATION: f64 = 0.7;
        /// A mirror makes a kink of a slope, which the linear boundary kernel has no bias from. By trial
        /// on exponential, half-normal and beta data, it should be wider by this share.
        const WIDENING: f64 = 0.25;
        /// About the mass that those have beside their bound.
        const FULL_MASS: f64 = 0.15;
        // A fifth of the mass, this near, that a jump needs to stand out from the noise.
        let least_mass = self.cloud.self_pairs.sqrt() / 4.0;
        let masses = |axis: usize| masses_at_bounds(&marginals[axis], self.units[axis] / 4.0);
        let mut axes: Vec<_> = (0..self.dimensions()).map(|axis| (axis, masses(axis))).collect();
        axes.sort_by(|(_, a), (_, b)| (b[0] + b[1]).total_cmp(&(a[0] + a[1])));
        for (axis, masses) in axes {
            let support = self.cloud.supports[axis];
            let is_tied = |other: usize| {
                self.ends[other].is_mirrored()
                    && self.scatter.correlation.col(axis)[other].abs() > MOST_CORRELATION
            };
            (self.ends[axis], self.origin[axis]) = match masses.map(|mass| mass > least_mass) {
                _ if support.boundary == Boundary::Periodic => (Ends::Periodic, self.origin[axis]),
                _ if self.shape == Shape::Full && (0..3).any(is_tied) => continue,
                [false, false] => continue,
                [true, false] => (Ends::OneMirror, support.lower),
                [false, true] => (Ends::OneMirror, support.upper),
                [true, true] => (Ends::TwoMirrors, support.lower),
            };
            if support.is_linear() {
                self.stretch[axis] += WIDENING * ((masses[0] + masses[1]) / FULL_MASS).min(1.0);
            }
        }
    }

    /// The order in which roots are triangular. A mirrored axis must not depend on another.
    pub fn order(&self) -> [usize; 3] {
        let mut order = self.axes;
        order.sort_by_key(|&axis| !self.ends[axis].is_mirrored());
        order
    }

    /// The matrices of the shape asked for in which only the axes that pass are correlated.
    pub fn freedom(&self, may_turn: impl Fn(usize) -> bool) -> Freedom {
        self.turning(|axis| self.shape == Shape::Full && may_turn(axis))
    }

    /// The matrices in which only the axes that pass are correlated.
    pub fn turning(&self, may_turn: impl Fn(usize) -> bool) -> Freedom {
        let axes = self.order().into_iter().filter(|&axis| axis < self.dimensions());
        Freedom::new(axes.map(|axis| (axis, may_turn(axis))))
    }

    /// The root of a covariance, as far as the shape and the mirrors let a kernel follow it.
    pub fn root_of(&self, covariance: &Covariance) -> DMat3 {
        if self.shape == Shape::Diagonal {
            return DMat3::from_diagonal(covariance.deviations);
        }
        let mut rows = covariance.root(self.order()).transpose();
        for axis in (0..3).filter(|&axis| self.ends[axis].is_mirrored()) {
            *rows.col_mut(axis) = DVec3::AXES[axis] * covariance.deviations[axis];
        }
        rows.transpose()
    }

    /// The kernel that is just wide enough to hide the ties, across each family of lines or planes
    /// that their lattice has.
    pub fn widened(&self, root: DMat3) -> DMat3 {
        if self.least == DVec3::ZERO {
            return root;
        }
        let (mut matrix, mut is_wider) = (root * root.transpose(), false);
        for normal in self.lattice_normals() {
            let lack = 1.0 - normal.dot(matrix * normal);
            if lack > 1e-9 {
                // Across the planes, in the metric in which the lattice is square.
                let across = normal * self.least * self.least;
                let along = across / across.dot(normal);
                (matrix, is_wider) = (matrix + outer(along, lack * along), true);
            }
        }
        if is_wider { Covariance::new(self.dimensions(), matrix).root(self.order()) } else { root }
    }

    /// The lattice's lowest frequencies, scaled so that a kernel hides each ω with ωᵀHω ≥ 1.
    /// Those along the axes come first.
    fn lattice_normals(&self) -> Vec<DVec3> {
        let most = if self.shape == Shape::Full { 2 } else { 1 };
        let [xs, ys, zs] = self.least.to_array().map(|least| {
            let most = if least > 0.0 { most } else { 0 };
            (-most..=most).map(move |k: i32| (k.abs(), f64::from(k) / least.max(1e-300)))
        });
        let mut normals = Vec::new();
        for (k, z) in zs {
            for (j, y) in ys.clone() {
                normals.extend(xs.clone().map(|(i, x)| (i + j + k, DVec3::new(x, y, z))));
            }
        }
        normals.sort_by_key(|&(order, _)| order);
        normals.into_iter().skip(1).map(|(_, normal)| normal).collect()
    }

    /// The root of a kernel `factor` times as wide.
    pub fn scaled(&self, root: DMat3, factor: f64) -> DMat3 {
        let along_z = if self.dimensions() == 2 { 1.0 } else { factor };
        root * DMat3::from_diagonal(DVec3::new(factor, factor, along_z))
    }

    /// The root of a kernel with the first one's shape and the other's volume.
    pub fn as_large_as(&self, root: DMat3, other: DMat3) -> DMat3 {
        let growth = other.determinant() / root.determinant();
        self.scaled(root, growth.powf(1.0 / self.dimensions() as f64))
    }

    /// A kernel's widths over the most that the bounds call for. Between two, a flat density would
    /// have it grow without end.
    fn crowding(&self, root: DMat3) -> DVec3 {
        let parts = self.ends.map(|ends| if ends == Ends::Periodic { 3.0 } else { 2.0 });
        [0, 1, 2].map(|axis| root.row(axis).length() * parts[axis] / self.width(axis)).into()
    }

    /// The greatest factor on a kernel's widths that the bounds have room for.
    pub fn room_to_grow(&self, root: DMat3) -> f64 {
        1.0 / self.crowding(root).max_element()
    }

    pub fn has_room_for(&self, root: DMat3) -> bool {
        self.room_to_grow(root) >= 1.0
    }

    /// The kernel, narrowed along each axis that has no room for it.
    pub fn narrowed(&self, root: DMat3) -> DMat3 {
        DMat3::from_diagonal((0.999 / self.crowding(root)).min(DVec3::ONE)) * root
    }

    /// The fixed estimate with this root.
    pub fn model(&self, kernel: Kernel, root: DMat3) -> Result<Model> {
        let (cloud, bandwidth) = (self.cloud.clone(), self.bandwidth(root)?);
        Ok(Model { cloud, kernel, bandwidth, adaptation: None, tol: 0.0 })
    }

    /// The matrix with this root, in the data's own units.
    pub fn bandwidth(&self, root: DMat3) -> Result<BandwidthMatrix> {
        let matrix = Covariance::new(self.dimensions(), root * root.transpose());
        BandwidthMatrix::new(self.dimensions(), matrix.deviations * self.units, matrix.regular())
    }
}

/// The axes by rising ratio of the mean absolute deviation to the standard deviation (Geary's).
fn sharpest_first(cloud: &Cloud) -> [usize; 3] {
    let mean: DVec3 = cloud.points.iter().map(|point| point.mass * point.position).sum();
    let distances = cloud.points.iter().map(|point| (point.mass, (point.position - mean).abs()));
    let unit: DVec3 = distances.clone().map(|(mass, distance)| mass * distance).sum();
    let squares: DVec3 = distances.map(|(mass, it)| mass * (it / unit) * (it / unit)).sum();
    let mut axes = [0, 1, 2];
    axes[..cloud.dimensions].sort_by(|&a, &b| squares[b].total_cmp(&squares[a]));
    axes
}

/// The indices of the points, by their first coordinate among the `axes` and then by the others.
fn in_order(points: &[Point], [first, second, third]: [usize; 3]) -> Vec<usize> {
    // The bits of a float, changed so that they rank as it does. Adding 0 turns −0 into 0.
    let rank = |index: usize, axis: usize| {
        let bits = (points[index].position[axis] + 0.0).to_bits() as i64;
        bits ^ ((bits >> 63) as u64 >> 1) as i64
    };
    let mut ranked = Vec::from_iter((0..points.len()).map(|index| (rank(index, first), index)));
    ranked.sort_unstable_by_key(|&(rank, _)| rank);
    for tied in ranked.chunk_by_mut(|a, b| a.0 == b.0) {
        tied.sort_unstable_by_key(|&(_, index)| (rank(index, second), rank(index, third)));
    }
    ranked.into_iter().map(|(_, index)| index).collect()
}

/// The mass nearer than `distance` to each bound.
fn masses_at_bounds(Summary { atoms, support, .. }: &Summary, distance: f64) -> [f64; 2] {
    let near = |atoms: &mut dyn Iterator<Item = &Atom>, bound: f64| {
        atoms.take_while(|a| (a.position - bound).abs() < distance).map(|a| a.mass).sum()
    };
    [near(&mut atoms.iter(), support.lower), near(&mut atoms.iter().rev(), support.upper)]
}
