//! Tied values as a continuous sample, so that no rung is rewarded for drawing stripes.

use glam::DVec3;

use super::charts::Value;
use super::groups::Groups;
use super::rows::{Row, Rows};
use super::spreading::{Spreading, fraction};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::grid::Atom;
use crate::summary::line::noise_width;
use crate::summary::space::Cloud;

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

/// The `cloud`'s rows with their ties spread out, and each column's groups. Unless they stand for
/// cells, equal rows that rounding does not explain are taken for copies of one.
pub(super) fn spread(rows: &Rows, cloud: &Cloud, exec: &Exec) -> Result<(Vec<Row>, [Groups; 3])> {
    /// Each observation is cut into pieces, so that where they fall adds little noise.
    const USUAL_PIECES: f64 = 8_192.0;
    const MOST_PIECES: f64 = 1_048_576.0;
    const MOST_TO_EACH: f64 = 16.0;
    /// Evenly spread pieces are no noisier than this many times as many observations.
    const SMOOTHER: f64 = 4.0;
    const SORTING_NANOSECONDS: f64 = 15.0;
    let supports = &cloud.supports[..cloud.dimensions];
    // The coarsest column comes first, whatever the order of the columns.
    let work = SORTING_NANOSECONDS * (rows.len() * supports.len()) as f64;
    let mut columns = exec.map(0..supports.len(), work, |axis| (axis, Stacks::new(rows, axis)))?;
    columns.sort_by_key(|(_, stacks)| stacks.values.len());
    let mut distinct = merge(rows, &columns);
    let mut groups = <[Groups; 3]>::default();
    let are_observations = cloud.cell_widths == DVec3::ZERO;
    if are_observations {
        find_repeats(&mut distinct, &columns);
    }
    for (axis, Stacks { values, of_rows }) in &columns {
        let placed = distinct.iter().map(|&(first, row)| (of_rows[first], row));
        groups[*axis] = Groups::new(values, placed, supports[*axis], are_observations);
    }
    let size: f64 = distinct.iter().map(|(_, row)| row.mass / row.share).sum();
    let spreading = |(axis, stacks): &(usize, Stacks)| {
        let heights =
            stacks.totals(distinct.iter().map(|(first, row)| (*first, row.mass / row.share)));
        let masses = stacks.totals(distinct.iter().map(|(first, row)| (*first, row.mass)));
        let column = Vec::from_iter(stacks.values.iter().copied().zip(masses));
        Spreading::new(column, heights, size, cloud, *axis)
    };
    let spreadings: Vec<Spreading> = columns.iter().map(spreading).collect();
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
            for (((axis, stacks), spreading), strides) in
                columns.iter().zip(&spreadings).zip(strides)
            {
                position[*axis] =
                    spreading.place(stacks.of_rows[first], strides.map(|s| fraction(s * index)));
            }
            pieces.push(Row { position, mass, share: row.share.max(mass / SMOOTHER) });
        }
    }
    Ok((pieces, groups))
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
