//! The coordinates in which a cluster is estimated: each axis mapped, and the result sphered.

use std::array::from_fn;

use glam::{DMat3, DVec3};

use crate::base::dyadic::Grid;
use crate::base::exec::vectorised;
use crate::base::kernel::lanes::{at_least, at_most, ln};
use crate::base::support::{Boundary, Support};
use crate::base::transform::AxisMap;

/// The length of an axis that wraps, in a chart's units: about that of a uniform density with a
/// standard deviation of 1, and a whole number of steps of every grid.
pub(crate) const LAP: f64 = 4.0;

/// Coordinates stop this far out, so that their squares stay in range.
const FARTHEST: f64 = 1e100;

/// z = R^(−½) (map(x) − origin)/units, for the correlation matrix R of the mapped columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Chart {
    pub dimensions: usize,
    /// A period that does not wrap starts in the gap that the data leave.
    pub supports: [Support; 3],
    /// The periodic axes that the data fill. On the others the ends of the period are bounds.
    pub wraps: [bool; 3],
    pub maps: [AxisMap; 3],
    pub origin: DVec3,
    pub units: DVec3,
    /// The symmetric root of R, which treats every order of the columns alike.
    pub root: DMat3,
}

/// A chart, with what is worked out from it once.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Coordinates {
    pub chart: Chart,
    sphering: DMat3,
    log_volume: f64,
}

impl Coordinates {
    pub fn new(chart: Chart) -> Self {
        let log_volume = chart.units.map(f64::ln).element_sum() + chart.root.determinant().ln();
        Self { chart, sphering: chart.root.inverse(), log_volume }
    }

    /// The same place as `x`, on the chart's own periods.
    #[inline(always)]
    pub fn unroll(&self, mut x: DVec3) -> DVec3 {
        for (axis, support) in self.chart.supports.iter().enumerate() {
            if support.boundary == Boundary::Periodic {
                x[axis] = support.fold(x[axis]);
            }
        }
        x
    }

    /// The coordinates of a point that has been [unrolled](Self::unroll).
    #[inline(always)]
    pub fn of(&self, x: DVec3) -> DVec3 {
        let Chart { maps, origin, units, .. } = &self.chart;
        let mapped = DVec3::new(maps[0].forward(x.x), maps[1].forward(x.y), maps[2].forward(x.z));
        let farthest = DVec3::splat(FARTHEST);
        self.sphering * ((mapped - origin) / units).max(-farthest).min(farthest)
    }

    /// [`unroll`](Self::unroll) for columns of points.
    pub fn unroll_all(&self, axes: &mut [Vec<f64>; 3]) {
        for (values, support) in axes.iter_mut().zip(&self.chart.supports) {
            if support.boundary == Boundary::Periodic {
                values.iter_mut().for_each(|x| *x = support.fold(*x));
            }
        }
    }

    /// [`of`](Self::of) for columns of finite points, in place.
    pub fn of_all(&self, axes: &mut [Vec<f64>; 3]) {
        let (Chart { dimensions, maps, origin, units, .. }, sphering) = (self.chart, self.sphering);
        let held = |x: f64, most: f64| at_most(at_least(x, -most), most);
        vectorised(
            #[inline(always)]
            || {
                for (axis, values) in axes.iter_mut().enumerate().take(dimensions) {
                    match maps[axis] {
                        AxisMap::Identity => (),
                        AxisMap::Asinh { centre, scale }
                            if values.iter().fold(true, |all, x| {
                                all & ((x - centre).abs() < FARTHEST * scale)
                            }) =>
                        {
                            for x in values.iter_mut() {
                                let u = (*x - centre) / scale;
                                *x = ln(u.abs() + (1.0 + u * u).sqrt()).copysign(u);
                            }
                        }
                        map => values.iter_mut().for_each(|x| *x = map.forward(*x)),
                    }
                    let (origin, rate) = (origin[axis], 1.0 / units[axis]);
                    for x in values.iter_mut() {
                        *x = held((*x - origin) * rate, FARTHEST);
                    }
                }
                let [xs, ys, zs] = axes;
                for ((x, y), z) in xs.iter_mut().zip(ys).zip(zs) {
                    [*x, *y, *z] = (sphering * DVec3::new(*x, *y, *z)).to_array();
                }
            },
        );
    }

    /// What a value on one axis adds to a point's coordinates, and to its
    /// [`log_jacobian`](Self::log_jacobian).
    pub fn along(&self, axis: usize, x: f64) -> (DVec3, f64) {
        let Chart { maps, origin, units, .. } = &self.chart;
        let x = self.unroll(DVec3::splat(x))[axis];
        let standard = (maps[axis].forward(x) - origin[axis]) / units[axis];
        let log_slope = maps[axis].log_slope(x) - if axis == 0 { self.log_volume } else { 0.0 };
        (self.sphering.col(axis) * standard.clamp(-FARTHEST, FARTHEST), log_slope)
    }

    /// The point that has these coordinates.
    #[inline]
    pub fn point(&self, z: DVec3) -> DVec3 {
        let Chart { maps, origin, units, root, .. } = &self.chart;
        let mapped = origin + *root * z * units;
        from_fn(|axis| maps[axis].inverse(mapped[axis]).clamp(f64::MIN, f64::MAX)).into()
    }

    /// [`point`](Self::point), but beyond a bound each map goes on as the mirror image of itself.
    /// The [`coverage`](Self::coverage) reaches there, where a logarithm may soon be out of all scale.
    pub fn mirrored_point(&self, z: DVec3) -> DVec3 {
        let (mut point, Chart { supports, maps, origin, units, root, .. }) =
            (self.point(z), &self.chart);
        for (axis, (support, map)) in supports.iter().zip(maps).enumerate() {
            let bound = point[axis].clamp(support.lower, support.upper);
            if bound != point[axis] {
                let mapped = origin[axis] + root.row(axis).dot(z) * units[axis];
                point[axis] = 2.0 * bound - map.inverse(2.0 * map.forward(bound) - mapped);
            }
        }
        point
    }

    /// What turns a log density of the coordinates into one of the point `x`.
    #[inline]
    pub fn log_jacobian(&self, x: DVec3) -> f64 {
        self.log_slopes(x).element_sum() - self.log_volume
    }

    /// The derivative of the coordinates at `x`: a column for each axis.
    pub fn jacobian(&self, x: DVec3) -> DMat3 {
        self.sphering * DMat3::from_diagonal(self.rates(x))
    }

    /// How fast each mapped column grows at `x`, in its standard deviations.
    pub fn rates(&self, x: DVec3) -> DVec3 {
        self.log_slopes(x).exp() / self.chart.units
    }

    /// The sphered length of a step of one standard deviation in each mapped column alone.
    pub fn stretches(&self) -> DVec3 {
        from_fn(|axis| self.sphering.col(axis).length()).into()
    }

    /// For each of another chart's axes, the length on this chart of a unit step along it at `x`.
    pub fn lengths_of(&self, other: &Self, x: DVec3) -> DVec3 {
        let ratios = DMat3::from_diagonal(self.rates(x) / other.rates(x));
        let steps = self.sphering * ratios * other.chart.root;
        from_fn(|axis| steps.col(axis).length()).into()
    }

    #[inline]
    fn log_slopes(&self, x: DVec3) -> DVec3 {
        from_fn(|axis| self.chart.maps[axis].log_slope(x[axis])).into()
    }

    /// Each node's weight in an integral over the support, for a grid whose nodes are moved by
    /// `shift`. It is `None` if all are 1.
    ///
    /// The jump at each bound is smoothed by a kernel that has no variance, so sums over the nodes
    /// are accurate at any angle to the grid, and where bounds meet.
    pub fn coverage(&self, grid: &Grid, shift: DVec3) -> Option<Vec<f64>> {
        let Chart { supports, wraps, maps, origin, units, root, .. } = &self.chart;
        let mut shares = None;
        for axis in (0..grid.dimensions).filter(|&a| supports[a].is_bounded() && !wraps[a]) {
            let [lower, upper] = [supports[axis].lower, supports[axis].upper]
                .map(|bound| (maps[axis].forward(bound) - origin[axis]) / units[axis]);
            let (normal, shares) = (root.row(axis), shares.get_or_insert(vec![1.0; grid.len()]));
            let starts = Grid { shape: [1, grid.shape[1], grid.shape[2]], ..*grid };
            for (row, start) in shares.chunks_mut(grid.shape[0]).zip(starts.nodes()) {
                let first = normal.dot(grid.position(start) + shift);
                let (above, below) = ((first - lower) / grid.step, (upper - first) / grid.step);
                for (share, steps) in row.iter_mut().zip(0..) {
                    let rise = normal.x * f64::from(steps);
                    *share *= smooth_sign(above + rise) + smooth_sign(below - rise);
                }
            }
        }
        shares
    }
}

/// The integral from 0 to `x` of the cubic convolution kernel (Keys 1981), which goes from −½ to ½.
#[inline(always)]
fn smooth_sign(x: f64) -> f64 {
    let (near, far) = (x.abs(), (2.0 - x.abs()).max(0.0));
    let size = match near < 1.0 {
        true => near * (1.0 + near * near * (0.375 * near - 5.0 / 6.0)),
        false => 0.5 + far * far * far * (1.0 / 6.0 - far / 8.0),
    };
    size.copysign(x)
}
