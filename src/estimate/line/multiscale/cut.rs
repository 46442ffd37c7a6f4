//! The log-quadratic density that has mean 0 and variance 1 on an interval. On the whole line it is
//! the standard normal; on a shorter one it may be flat, exponential or U-shaped.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use crate::base::chebyshev::Series;
use crate::base::exec::vectorised;
use crate::base::kernel::lanes::{at_least, at_most, each, exp, ln};
use crate::base::quadrature::gauss_legendre;
use crate::sum::line::local::{LANES, Lanes};

/// An end further away than this is taken to be this far, which changes a normal by 10⁻⁸.
pub(super) const FARTHEST: f64 = 6.0;

/// The distance from the mean of an exponential density to its end, and a little more. With a
/// nearer end, the density would have to turn upwards in its tail.
pub(super) const NEAREST: f64 = 1.02;

/// In each lane, log g(z) = level + slope × z + bend × z².
#[derive(Clone, Copy, Debug)]
pub(super) struct LogQuadratics {
    level: Lanes,
    slope: Lanes,
    bend: Lanes,
}

/// The nodes of the table along each side, which are even in one over the distance to the end.
const SIDE: usize = 5 * LANES;
const STEP: f64 = (1.0 / NEAREST - 1.0 / FARTHEST) / (SIDE - 1) as f64;

/// The level, slope and bend at each node. Each is solved for from a neighbour's.
static TABLE: LazyLock<Vec<[f64; 3]>> = LazyLock::new(|| {
    const ERROR: f64 = 1e-6;
    let distance = |index: usize| 1.0 / (1.0 / FARTHEST + index as f64 * STEP);
    let mut table = vec![[-TAU.ln() / 2.0, 0.0, -0.5]];
    for column in 1..SIDE {
        let start = LogQuadratics::of(|_| table[column - 1]);
        table.push(start.solved(&[FARTHEST; LANES], &[distance(column); LANES], ERROR).lane(0));
    }
    for first in (SIDE..SIDE * SIDE).step_by(LANES) {
        let start = LogQuadratics::of(|lane| table[first + lane - SIDE]);
        let above = each(|lane| distance(first % SIDE + lane));
        let solved = start.solved(&[distance(first / SIDE); LANES], &above, ERROR);
        table.extend((0..LANES).map(|lane| solved.lane(lane)));
    }
    table
});

/// The level, slope and bend with only the lower end near, as series in one over its distance.
static ONE_SIDED: LazyLock<[Series<TERMS>; 3]> = LazyLock::new(|| {
    let solve = |t: f64| {
        let (below, above) = ([1.0 / (MIDDLE + t * HALF_RANGE); LANES], [FARTHEST; LANES]);
        LogQuadratics::tabulated(&below, &above).solved(&below, &above, 1e-13).lane(0)
    };
    let solutions = Series::POINTS.map(solve);
    [0, 1, 2].map(|term| Series::through(&solutions.map(|solution| solution[term])))
});

const TERMS: usize = 24;
const MIDDLE: f64 = (1.0 / NEAREST + 1.0 / FARTHEST) / 2.0;
const HALF_RANGE: f64 = (1.0 / NEAREST - 1.0 / FARTHEST) / 2.0;

/// The most by which those series miss the log density between the ends.
const SERIES_ERROR: f64 = 1e-6;

/// Enough nodes to integrate a normal between the farthest ends to 10⁻¹³.
static RULE: LazyLock<[[f64; 32]; 2]> = LazyLock::new(gauss_legendre);

impl LogQuadratics {
    #[inline(always)]
    fn of(terms: impl Fn(usize) -> [f64; 3]) -> Self {
        let [mut level, mut slope, mut bend] = [[0.0; LANES]; 3];
        for lane in 0..LANES {
            [level[lane], slope[lane], bend[lane]] = terms(lane);
        }
        Self { level, slope, bend }
    }

    fn lane(&self, lane: usize) -> [f64; 3] {
        [self.level[lane], self.slope[lane], self.bend[lane]]
    }

    /// The densities from −`below` to `above` within `error`, or with `None` to about 10⁻³.
    #[inline(always)]
    pub fn between(below: &Lanes, above: &Lanes, error: Option<f64>) -> Self {
        let is_one_sided = (0..LANES).all(|lane| at_least(below[lane], above[lane]) == FARTHEST);
        let (start, missed) = match is_one_sided {
            true => (Self::one_sided(below, above), SERIES_ERROR),
            false => (Self::tabulated(below, above), f64::MAX),
        };
        error.filter(|&error| error < missed).map_or(start, |it| start.solved(below, above, it))
    }

    #[inline(always)]
    fn one_sided(below: &Lanes, above: &Lanes) -> Self {
        let t: Lanes = each(|k| (1.0 / at_most(below[k], above[k]) - MIDDLE) * (1.0 / HALF_RANGE));
        let [level, slope, bend] = &*ONE_SIDED;
        let (level, slope, bend) = (level.at_each(&t), slope.at_each(&t), bend.at_each(&t));
        Self {
            level,
            slope: each(|k| if below[k] <= above[k] { slope[k] } else { -slope[k] }),
            bend,
        }
    }

    #[inline(always)]
    fn tabulated(below: &Lanes, above: &Lanes) -> Self {
        let place = |distance: f64| (1.0 / distance - 1.0 / FARTHEST) * (1.0 / STEP);
        let (rows, columns): (Lanes, Lanes) =
            (each(|lane| place(below[lane])), each(|lane| place(above[lane])));
        let split = |steps: f64| {
            let index = (steps as i32).clamp(0, SIDE as i32 - 2);
            (index as usize, steps - f64::from(index))
        };
        let towards = |from: [f64; 3], to: [f64; 3], share: f64| {
            each(|k| from[k] + share * (to[k] - from[k]))
        };
        let table = &**TABLE;
        Self::of(
            #[inline(always)]
            |lane| {
                let ((row, down), (column, across)) = (split(rows[lane]), split(columns[lane]));
                let near = &table[row * SIDE + column..][..SIDE + 2];
                let next_row = towards(near[SIDE], near[SIDE + 1], across);
                towards(towards(near[0], near[1], across), next_row, down)
            },
        )
    }

    /// The densities from −`below` to `above` within `error`, by Newton's method from these.
    fn solved(mut self, below: &Lanes, above: &Lanes, error: f64) -> Self {
        const MOST_STEPS: usize = 50;
        vectorised(
            #[inline(always)]
            || {
                for _ in 0..MOST_STEPS {
                    let decrements = self.step(below, above);
                    if decrements.iter().all(|&it| it < error / FARTHEST.powi(2)) {
                        break;
                    }
                }
                self
            },
        )
    }

    /// Takes one step of Newton's method, and returns the squares of its decrements.
    #[inline(always)]
    fn step(&mut self, below: &Lanes, above: &Lanes) -> Lanes {
        let ([mass, first, second, third, fourth], mut decrements) =
            (self.moments(below, above), [0.0; LANES]);
        for lane in 0..LANES {
            let per_mass = 1.0 / mass[lane];
            let (m1, m2) = (first[lane] * per_mass, second[lane] * per_mass);
            let (m3, m4) = (third[lane] * per_mass, fourth[lane] * per_mass);
            // The covariance of z and z² is the derivative of their means.
            let (a, b, c) = (m2 - m1 * m1, m3 - m1 * m2, m4 - m2 * m2);
            let (miss, scale) = ([-m1, 1.0 - m2], 1.0 / (a * c - b * b));
            let (slope, bend) =
                ((c * miss[0] - b * miss[1]) * scale, (a * miss[1] - b * miss[0]) * scale);
            decrements[lane] = slope * miss[0] + bend * miss[1];
            self.level[lane] -= ln(mass[lane]) + slope * m1 + bend * m2 + decrements[lane] / 2.0;
            self.slope[lane] += slope;
            self.bend[lane] += bend;
        }
        decrements
    }

    /// ∫zᵏg for k from 0 to 4.
    #[inline(always)]
    fn moments(&self, below: &Lanes, above: &Lanes) -> [Lanes; 5] {
        let ([nodes, weights], mut sums) = (&*RULE, [[0.0; LANES]; 5]);
        let length: Lanes = each(|lane| below[lane] + above[lane]);
        for (node, weight) in nodes.iter().zip(weights) {
            for lane in 0..LANES {
                let z = node * length[lane] - below[lane];
                let mut term = weight * length[lane] * exp(at_least(self.at(lane, z), -700.0));
                for sum in &mut sums {
                    sum[lane] += term;
                    term *= z;
                }
            }
        }
        sums
    }

    #[inline(always)]
    pub fn at(&self, lane: usize, z: f64) -> f64 {
        self.level[lane] + z * (self.slope[lane] + z * self.bend[lane])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_give_a_standardised_density_on_either_side() {
        for step in 0..=200 {
            let near = NEAREST * (FARTHEST / NEAREST).powf(f64::from(step) / 200.0);
            let (below, above) =
                (each(|k| [near, FARTHEST][k % 2]), each(|k| [FARTHEST, near][k % 2]));
            let series = LogQuadratics::one_sided(&below, &above);
            let solved = series.solved(&below, &above, 1e-13);
            for (lane, z) in [(0, -near), (0, 0.0), (0, FARTHEST), (1, -FARTHEST), (1, near)] {
                let miss = (series.at(lane, z) - solved.at(lane, z)).abs();
                assert!(miss < SERIES_ERROR, "{miss} at {z}, {near} from an end");
            }
        }
    }
}
