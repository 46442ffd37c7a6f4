//! How far the tied values of one column are spread.
//!
//! The copies of a value are thought of as a stack. Each layer of it is spread as far as the
//! nearest value whose stack is as high. So rounded values fill their steps, heaps reach to the
//! next heap, and a point mass, which has no such neighbour, gets a narrow kernel of its own.

use std::array::from_fn;
use std::f64::consts::SQRT_2;
use std::sync::LazyLock;

use special::Error as _;

use super::charts::{Value, quantile};
use super::poles::Tip;
use crate::base::support::{Boundary, Support};
use crate::summary::space::Cloud;

/// The standard deviation of the spreading, over the distance that it is to bridge. A lattice of
/// such normals is flat to within 1%.
const BRIDGING: f64 = 0.52;

/// In a column's standard deviations: how far apart heaps can be, and the distance that a point
/// mass is given.
const FARTHEST_HEAP: f64 = 1.0;
const POINT_MASS: f64 = 0.2;

/// The tallest of some heaps is no point mass if another has this share of its height.
const LOWEST_HEAP: f64 = 0.3;

/// Where the pieces of each value of a column go.
pub(super) struct Spreading {
    column: Vec<Value>,
    layers: Layers,
    tips: [Option<Tip>; 2],
    /// What is spread beyond a bound or a pole comes back in.
    mirrors: Support,
}

impl Spreading {
    pub fn new(
        column: Vec<Value>,
        heights: Vec<f64>,
        size: f64,
        cloud: &Cloud,
        axis: usize,
    ) -> Self {
        let support = cloud.supports[axis];
        let (mut tips, mut mirrors) = ([None; 2], support);
        if support.boundary != Boundary::Periodic {
            tips = Tip::both(&column, size, cloud.cell_widths[axis]);
            let [lower, upper] = tips.map(|tip| tip.map(|tip| tip.end));
            mirrors = Support {
                lower: lower.unwrap_or(support.lower),
                upper: upper.unwrap_or(support.upper),
                boundary: Boundary::Reflect,
            };
        }
        Self { layers: Layers::new(&column, heights), column, tips, mirrors }
    }

    /// The piece of a value that is these shares of the way `across` its stack, and `up` it.
    pub fn place(&self, value: usize, [across, up]: [f64; 2]) -> f64 {
        let x = self.column[value].0;
        self.mirrors.fold(match self.tips.iter().flatten().find(|tip| tip.holds(x)) {
            Some(tip) => tip.place(normal_quantile(across)),
            None => x + BRIDGING * two_piece_quantile(across, self.layers.reach(value, up)),
        })
    }
}

/// How far each layer of each stack of a column is spread.
struct Layers {
    heights: Vec<f64>,
    /// For each value, its range of `reaches`.
    ends: Vec<usize>,
    /// The height of a stack, and the distances to spread for it on the left and on the right. Each
    /// is higher and farther than the last.
    reaches: Vec<(f64, [f64; 2])>,
}

impl Layers {
    fn new(column: &[Value], heights: Vec<f64>) -> Self {
        let values = Vec::from_iter(column.iter().map(|&(x, _)| x));
        // Brackets can make the quartiles much closer than the heaps are.
        let [deviation, farthest] = [1.0, 2.0].map(|slack| robust_deviation(column, slack));
        let gap = |k: usize| {
            values.get(k.wrapping_add(1)).zip(values.get(k)).map_or(f64::INFINITY, |(b, a)| b - a)
        };
        let (mut ends, mut reaches) = (vec![0], Vec::new());
        for (index, &x) in values.iter().enumerate() {
            // A value that stands apart was rounded no more coarsely than its neighbours were.
            let [far_left, left, right, far_right] = from_fn(|k| gap((index + k).wrapping_sub(2)));
            // Where the step changes, as at 100 for two significant digits, it explains the height.
            let is_even = |near: f64, far: f64| (near / far - 1.0).abs() < 1e-3;
            if is_even(left, far_left) && is_even(right, far_right) && !is_even(left, right) {
                reaches.push((f64::INFINITY, [left, right]));
                ends.push(reaches.len());
                continue;
            }
            let step = left.min(right).min(2.5 * far_left.min(far_right));
            let step = if step.is_finite() { step } else { 0.0 };
            let (mut before, mut after, mut highest) = (index, index, 0.0);
            while highest < chance_below(heights[index]).max(f64::MIN_POSITIVE) {
                let below = before.checked_sub(1).map_or(f64::INFINITY, |k| x - values[k]);
                let above = values.get(after + 1).map_or(f64::INFINITY, |next| next - x);
                let distance = below.min(above);
                if distance > (FARTHEST_HEAP * farthest).max(1.001 * step) {
                    let is_heap = highest >= LOWEST_HEAP * heights[index];
                    let to_heap = reaches.last().filter(|_| is_heap).map_or(0.0, |it| it.1[0]);
                    let distance = step.max(POINT_MASS * deviation).max(to_heap);
                    reaches.push((f64::INFINITY, [distance; 2]));
                    break;
                }
                let next = if below < above {
                    before -= 1;
                    before
                } else {
                    after += 1;
                    after
                };
                if heights[next] > highest {
                    highest = heights[next];
                    reaches.push((highest, [distance; 2]));
                }
            }
            ends.push(reaches.len());
        }
        Self { heights, ends, reaches }
    }

    /// The distances for the layer that is this share of the way up the stack of a value.
    fn reach(&self, value: usize, share: f64) -> [f64; 2] {
        let reaches = &self.reaches[self.ends[value]..self.ends[value + 1]];
        let needed = chance_below(share * self.heights[value]);
        reaches.iter().find(|reach| reach.0 >= needed).map_or([0.0; 2], |reach| reach.1)
    }
}

/// The least count that is as high as this one, but for chance.
fn chance_below(count: f64) -> f64 {
    count - 1.5 * count.sqrt()
}

/// The standard deviation of normal data with the same quartiles or the same mean deviation,
/// whichever is less and is not 0. The first is multiplied by `slack`.
fn robust_deviation(values: &[Value], slack: f64) -> f64 {
    let [lower, median, upper] = [0.25, 0.5, 0.75].map(|p| quantile(values, p));
    let by_mean = 1.25 * values.iter().map(|&(x, mass)| mass * (x - median).abs()).sum::<f64>();
    if upper > lower { by_mean.min(slack * (upper - lower) / 1.35) } else { by_mean }
}

/// The fractional part of a positive number, without a call to the maths library.
pub(super) fn fraction(x: f64) -> f64 {
    x - x as i64 as f64
}

/// That of two halves of normal curves with these deviations, joined at 0 at one height.
fn two_piece_quantile(probability: f64, [left, right]: [f64; 2]) -> f64 {
    let beyond = probability * (left + right) - left;
    let side = if beyond < 0.0 { left } else { right };
    side * normal_quantile(0.5 + 0.5 * beyond / side.max(f64::MIN_POSITIVE))
}

/// That of the middle 99.9% of the standard normal, interpolated in a table.
fn normal_quantile(probability: f64) -> f64 {
    const STEPS: usize = 1024;
    static TABLE: LazyLock<[f64; STEPS + 1]> = LazyLock::new(|| {
        from_fn(|k| SQRT_2 * (0.999 * (2.0 * k as f64 / STEPS as f64 - 1.0)).inv_error())
    });
    let place = probability.clamp(0.0, 1.0 - f64::EPSILON) * STEPS as f64;
    let [below, above] = [0, 1].map(|next| TABLE[place as usize + next]);
    below + fraction(place) * (above - below)
}
