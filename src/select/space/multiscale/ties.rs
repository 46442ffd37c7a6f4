//! Tied values as a continuous sample, so that no rung is rewarded for drawing stripes.
//!
//! The copies of a value are thought of as a stack. Each layer of it is spread as far as the
//! nearest value whose stack is as high. So rounded values fill their steps, heaps reach to the
//! next heap, and a point mass, which has no such neighbour, gets a narrow kernel of its own.

use std::array::from_fn;
use std::f64::consts::SQRT_2;
use std::sync::LazyLock;

use glam::DVec3;
use special::Error as _;

use super::charts::{Value, quantile};
use super::groups::Groups;
use super::rows::{Row, Rows};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::grid::Atom;
use crate::base::support::{Boundary, Support};
use crate::summary::line::noise_width;

/// The standard deviation of the spreading, over the distance that it is to bridge. A lattice of
/// such normals is flat to within 1%.
const BRIDGING: f64 = 0.52;

/// In a column's standard deviations: how far apart heaps can be, and the distance that a point
/// mass is given.
const FARTHEST_HEAP: f64 = 1.0;
const POINT_MASS: f64 = 0.2;

/// The tallest of some heaps is no point mass if another has this share of its height.
const LOWEST_HEAP: f64 = 0.3;

/// The pieces of a value are placed by the multiples of irrational strides: the square roots of
/// these, for each column's position and layer. No small multiples of them nearly cancel, as 6√2
/// and 19√5 do, which would put the pieces on a few lines.
const SQUARED_STRIDES: [[f64; 2]; 3] = [[11.0, 41.0], [71.0, 73.0], [179.0, 19.0]];

/// The distinct values of a column.
struct Stacks {
    values: Vec<f64>,
    /// The place in `values` of each row's value.
    of_rows: Vec<usize>,
}

impl Stacks {
    fn new(rows: &Rows, axis: usize) -> Self {
        let mut order: Vec<(f64, usize)> =
            rows.iter().map(|row| row.position[axis]).zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let noise = noise_among(order.iter().map(|&(x, _)| x));
        let (mut values, mut of_rows) = (Vec::<f64>::new(), vec![0; rows.len()]);
        for (x, row) in order {
            if values.last().is_none_or(|&last| x - last > noise) {
                values.push(x);
            }
            of_rows[row] = values.len() - 1;
        }
        Self { values, of_rows }
    }

    /// The sum for each value of what its rows, given by their indices, contribute.
    fn totals(&self, terms: impl Iterator<Item = (usize, f64)>) -> Vec<f64> {
        let mut totals = vec![0.0; self.values.len()];
        terms.for_each(|(row, term)| totals[self.of_rows[row]] += term);
        totals
    }
}

/// How far apart `sorted` values can be that differ only by the noise of arithmetic. No fixed
/// share of the spread would do, since the values beside a pole are as close as any.
fn noise_among(sorted: impl Iterator<Item = f64>) -> f64 {
    let mut values =
        Vec::from_iter(sorted.map(|position| Atom { position, mass: 1.0, self_pairs: 1.0 }));
    values.dedup_by_key(|value| value.position);
    noise_width(&values).unwrap_or(0.0)
}

/// The number of other rows that share a row's value, on average, in a column in order.
pub(super) fn mean_copies(values: &[Value]) -> f64 {
    let noise = noise_among(values.iter().map(|&(x, _)| x));
    let runs = values.chunk_by(|a, b| b.0 - a.0 <= noise);
    runs.map(|run| (run.len() * (run.len() - 1)) as f64).sum::<f64>() / values.len() as f64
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
    fn new(values: &[f64], heights: Vec<f64>, masses: &[f64]) -> Self {
        let column = Vec::from_iter(values.iter().copied().zip(masses.iter().copied()));
        // Brackets can make the quartiles much closer than the heaps are.
        let [deviation, farthest] = [1.0, 2.0].map(|slack| robust_deviation(&column, slack));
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

/// The rows with their ties spread out, and each column's groups. If they `are_observations`, and
/// do not stand for cells, equal rows that rounding does not explain are taken for copies of one.
pub(super) fn spread(
    rows: &Rows,
    supports: &[Support],
    are_observations: bool,
    exec: &Exec,
) -> Result<(Vec<Row>, [Groups; 3])> {
    /// Each observation is cut into pieces, so that where they fall adds little noise.
    const USUAL_PIECES: f64 = 8_192.0;
    const MOST_PIECES: f64 = 1_048_576.0;
    const MOST_TO_EACH: f64 = 16.0;
    /// Evenly spread pieces are no noisier than this many times as many observations.
    const SMOOTHER: f64 = 4.0;
    const SORTING_NANOSECONDS: f64 = 15.0;
    // The coarsest column comes first, whatever the order of the columns.
    let work = SORTING_NANOSECONDS * (rows.len() * supports.len()) as f64;
    let mut columns = exec.map(0..supports.len(), work, |axis| (axis, Stacks::new(rows, axis)))?;
    columns.sort_by_key(|(_, stacks)| stacks.values.len());
    let mut distinct = merge(rows, &columns);
    let mut groups = <[Groups; 3]>::default();
    if are_observations {
        find_repeats(&mut distinct, &columns);
        for (axis, Stacks { values, of_rows }) in &columns {
            let placed = distinct.iter().map(|&(first, row)| (of_rows[first], row));
            groups[*axis] = Groups::new(values, placed, supports[*axis]);
        }
    }
    let layers = |(_, stacks): &(usize, Stacks)| {
        let heights =
            stacks.totals(distinct.iter().map(|(first, row)| (*first, row.mass / row.share)));
        let masses = stacks.totals(distinct.iter().map(|(first, row)| (*first, row.mass)));
        Layers::new(&stacks.values, heights, &masses)
    };
    let layers: Vec<Layers> = columns.iter().map(layers).collect();
    let size: f64 = distinct.iter().map(|(_, row)| row.mass / row.share).sum();
    let to_each = (USUAL_PIECES / size).clamp(1.0, MOST_TO_EACH).round().min(MOST_PIECES / size);
    let strides = SQUARED_STRIDES.map(|squares| squares.map(|square| fraction(square.sqrt())));
    let mut pieces = Vec::new();
    for (done, &(first, row)) in distinct.iter().enumerate() {
        if done.is_multiple_of(1 << 16) {
            exec.report(0.0)?;
        }
        let count = (to_each * row.mass / row.share).round().max(1.0);
        let mass = row.mass / count;
        for _ in 0..count as usize {
            let (mut position, index) = (DVec3::ZERO, pieces.len() as f64 + 0.5);
            for (((axis, stacks), layers), strides) in columns.iter().zip(&layers).zip(strides) {
                let ([across, up], value) =
                    (strides.map(|s| fraction(s * index)), stacks.of_rows[first]);
                let offset = two_piece_quantile(across, layers.reach(value, up));
                let x = stacks.values[value] + BRIDGING * offset;
                position[*axis] = mirrored(supports[*axis]).fold(x);
            }
            pieces.push(Row { position, mass, share: row.share.max(mass / SMOOTHER) });
        }
    }
    Ok((pieces, groups))
}

/// The fractional part of a positive number, without a call to the maths library.
fn fraction(x: f64) -> f64 {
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

/// What is spread beyond a bound comes back in.
fn mirrored(support: Support) -> Support {
    if support.is_linear() { Support { boundary: Boundary::Reflect, ..support } } else { support }
}

/// The distinct rows in order, each with the index of one of its copies.
fn merge(rows: &Rows, columns: &[(usize, Stacks)]) -> Vec<(usize, Row)> {
    // A stable counting sort by each column in turn, from the last.
    let mut order = Vec::from_iter(0..rows.len());
    for (_, Stacks { values, of_rows }) in columns.iter().rev() {
        let mut starts = vec![0; values.len() + 1];
        of_rows.iter().for_each(|&value| starts[value + 1] += 1);
        (1..starts.len()).for_each(|value| starts[value] += starts[value - 1]);
        for row in std::mem::replace(&mut order, vec![0; rows.len()]) {
            order[starts[of_rows[row]]] = row;
            starts[of_rows[row]] += 1;
        }
    }
    let are_equal =
        |&a: &usize, &b: &usize| columns.iter().all(|(_, it)| it.of_rows[a] == it.of_rows[b]);
    let merged = |run: &[usize]| {
        let (first, copies) = (run[0], || run.iter().map(|&row| rows.get(row)));
        let mass: f64 = copies().map(|row| row.mass).sum();
        let share: f64 = copies().map(|row| row.mass / mass * row.share).sum();
        (first, Row { mass, share: share.max(f64::MIN_POSITIVE), ..rows.get(first) })
    };
    order.chunk_by(are_equal).map(merged).collect()
}

/// Makes one observation of the copies of each row that others would hardly equal by chance.
fn find_repeats(distinct: &mut [(usize, Row)], columns: &[(usize, Stacks)]) {
    /// The number of equal rows to be expected if the columns were independent, below which
    /// copies are not put down to rounding.
    const CHANCE: f64 = 0.02;
    /// A row with more than this many times the mean mass is a point mass.
    const HEAVIEST: f64 = 10.0;
    let count = distinct.len() as f64;
    let sharing =
        |(_, stacks): &(usize, Stacks)| stacks.totals(distinct.iter().map(|row| (row.0, 1.0)));
    let sharing: Vec<Vec<f64>> = columns.iter().map(sharing).collect();
    for (first, row) in distinct {
        let shares = columns
            .iter()
            .zip(&sharing)
            .map(|((_, stacks), rows)| (rows[stacks.of_rows[*first]] - 1.0) / count);
        if count * shares.product::<f64>() < CHANCE {
            row.share = row.share.max(row.mass.min(HEAVIEST / count));
        }
    }
}
