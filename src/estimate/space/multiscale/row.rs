//! A cluster's density along the rows of a grid, several nodes at a time.

use glam::DVec3;

use super::{Cluster, Patch};
use crate::base::exec::vectorised;
use crate::base::kernel::lanes::{at_least, at_most, each, exp};
use crate::base::spline::{apply, stencil};

/// Nodes that are worked on together, in vector registers.
const LANES: usize = 8;
type Lanes = [f64; LANES];

/// What the nodes of the first axis [add](super::Coordinates::along) to each of the coordinates,
/// and then to the log Jacobian.
pub(crate) struct Row(Vec<[Lanes; 4]>);

impl Row {
    pub fn new(nodes: &[(DVec3, f64)]) -> Self {
        let lanes = |nodes: &[(DVec3, f64)]| {
            let node = |lane: usize| nodes[lane.min(nodes.len() - 1)];
            let [x, y, z] = [0, 1, 2].map(|axis| each(|lane| node(lane).0[axis]));
            [x, y, z, each(|lane| node(lane).1)]
        };
        Self(nodes.chunks(LANES).map(lanes).collect())
    }

    /// Adds the density at each node, to whose coordinates and log Jacobian the other axes add
    /// this much.
    pub fn add(&self, cluster: &Cluster, (shift, log_jacobian): (DVec3, f64), values: &mut [f64]) {
        /// A term this many e-folds below another is lost in rounding their sum.
        const SLIGHT: f64 = -38.0;
        let (grid, log_scale) = (cluster.patch.grid, cluster.log_scale + log_jacobian);
        let start = cluster.start.logarithms(&grid, 0.0);
        vectorised(
            #[inline(always)]
            || {
                for ([xs, ys, zs, slopes], values) in self.0.iter().zip(values.chunks_mut(LANES)) {
                    let places: [Lanes; 3] = [
                        each(|k| xs[k] + shift.x),
                        each(|k| ys[k] + shift.y),
                        each(|k| zs[k] + shift.z),
                    ];
                    // The start's two parts, or else the spline in place of the wide one.
                    let [mut narrow, mut wide] = [[0.0; LANES]; 2];
                    let mut on_grid = 0;
                    for lane in 0..LANES {
                        let z = DVec3::new(places[0][lane], places[1][lane], places[2][lane]);
                        let ([first, second], is_held) = (start(z), grid.holds(z));
                        let is_slight = is_held | (first < second + SLIGHT);
                        narrow[lane] = if is_slight { f64::NEG_INFINITY } else { first };
                        wide[lane] = second;
                        on_grid |= u64::from(is_held) << lane;
                    }
                    while on_grid != 0 {
                        on_grid &= !interpolate(&cluster.patch, &places, on_grid, &mut wide);
                    }
                    let narrow = exponentials(each(|k| narrow[k] + slopes[k] + log_scale));
                    let wide = exponentials(each(|k| wide[k] + slopes[k] + log_scale));
                    let sums: Lanes = each(|k| narrow[k] + wide[k]);
                    match values.first_chunk_mut::<LANES>() {
                        Some(whole) => *whole = each(|k| whole[k] + sums[k]),
                        None => values.iter_mut().zip(sums).for_each(|(value, sum)| *value += sum),
                    }
                }
            },
        );
    }
}

/// Writes the spline at the first of the places that have a bit in `wanted`, and at those of the
/// rest that share its coefficients. Returns their bits.
#[inline(always)]
fn interpolate(widest: &Patch, [xs, ys, zs]: &[Lanes; 3], wanted: u64, logs: &mut Lanes) -> u64 {
    let lane = wanted.trailing_zeros() as usize % LANES;
    let z = DVec3::new(xs[lane], ys[lane], zs[lane]);
    let Patch { grid, log_density, .. } = widest.at(z).expect("the widest grid holds it");
    // In three dimensions a grid's nodes are too far apart to share much.
    if grid.dimensions == 3 || grid.wraps != [false; 3] {
        logs[lane] = grid.interpolate(log_density, z);
        return 1 << lane;
    }
    let (rate, [left, bottom, _]) = (1.0 / grid.step, grid.first);
    let stencils =
        |k: usize| (stencil(xs[k] * rate - left as f64), stencil(ys[k] * rate - bottom as f64));
    let (((x, _), (y, _)), mut done) = (stencils(lane), 0);
    let row = |j: usize| -> [f64; 4] {
        let first = log_density[(y + j) * grid.shape[0] + x..].first_chunk();
        *first.expect("the grid holds the stencil")
    };
    let [a, b, c, d] = [row(0), row(1), row(2), row(3)];
    for (k, log) in logs.iter_mut().enumerate() {
        let (across, (own_y, up)) = stencils(k);
        let sums: [f64; 4] =
            each(|i| (a[i] * up[0] + b[i] * up[1]) + (c[i] * up[2] + d[i] * up[3]));
        let value = apply(&sums, (0, across.1));
        let is_same = (across.0 == x) & (own_y == y) & (wanted & 1 << k != 0);
        *log = if is_same { value } else { *log };
        done |= u64::from(is_same) << k;
    }
    done
}

#[inline(always)]
fn exponentials(logs: Lanes) -> Lanes {
    /// The exponential of anything lower is 0.
    const LOWEST: f64 = -746.0;
    let mut values = [0.0; LANES];
    if logs.iter().fold(false, |any, &log| any | (log > LOWEST)) {
        for lane in 0..LANES {
            // By its root, a density may be anywhere in the range of a float.
            let root = exp(0.5 * at_most(at_least(logs[lane], LOWEST), -LOWEST));
            values[lane] = root * root;
        }
    }
    values
}
