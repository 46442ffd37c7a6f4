//! A first look at a few hundred rows, from which the cells of the pass are chosen.
//!
//! A poor choice costs time and never accuracy: what falls outside the cells is kept exactly,
//! and cells that prove too wide are made again.

use crate::base::exec::Exec;
use crate::base::grid::{
    Lattice, MEAN_PRECISION, power_of_two_below, resolves_cells, strided_index,
};
use crate::base::kernel::GAUSSIAN_PEAK;
use crate::base::support::Support;
use crate::sample::{MAX_MAGNITUDE, Rows};
use crate::summary::line::binning::{GradedCells, Grading, Layout, MAX_CELLS};

const ROWS: usize = 256;

/// The usable values among `count` rows from across the sample, in order.
pub(super) fn probe(rows: &Rows, count: usize) -> Vec<f64> {
    let stride = rows.len() as f64 / count as f64;
    let mut picks: Vec<usize> = (0..count).map(|k| strided_index(k, stride)).collect();
    if rows.weights.is_some() {
        picks.retain(|&row| rows.weight(row) > 0.0);
    }
    let mut values = rows.values.pick(&picks);
    values.retain(|value| value.abs() <= MAX_MAGNITUDE);
    super::exact::sorted(values, &Exec::default()).expect("nothing can cancel it")
}

/// Sorted values from across the sample.
pub(super) struct Pilot {
    values: Vec<f64>,
    /// The rows of the whole sample.
    rows: usize,
    support: Support,
}

impl Pilot {
    /// `None` when too few of the rows that were looked at are usable.
    pub fn draw(rows: &Rows) -> Option<Self> {
        let values = probe(rows, ROWS);
        (values.len() >= ROWS / 8).then_some(Self {
            values,
            rows: rows.len(),
            support: rows.support,
        })
    }

    /// The same for a sample of this many `rows`, from its `quantile` function.
    pub fn of_quantiles(quantile: impl FnMut(f64) -> f64, rows: usize, support: Support) -> Self {
        let shares = (0..ROWS).map(|k| (k as f64 + 0.5) / ROWS as f64);
        Self { values: shares.map(quantile).collect(), rows, support }
    }

    /// Whether so many values repeat, in so many heaps, that there may be few values in all.
    pub fn is_discrete(&self) -> bool {
        let heaps = self.values.chunk_by(|a, b| a == b);
        let (repeated, single) = heaps.fold((0, 0), |(repeated, single), heap| match heap {
            [_] => (repeated, single + 1),
            _ => (repeated + 1, single),
        });
        single <= 8 * repeated
    }

    /// The standard deviation of the normal distribution that is as crowded at its mode as the
    /// data are at theirs, or less if they start steeply. It is 0 for a handful of values.
    pub fn scale(&self) -> f64 {
        /// The outer sixteenth of a normal pilot is over half of a standard deviation long.
        const EDGES_PER_SCALE: f64 = 2.0;
        const MOST_SHRINKING: f64 = 4.0;
        let mut distinct = self.values.clone();
        distinct.dedup();
        let (inner, last) = (distinct.len().div_ceil(16), distinct.len() - 1);
        let edge = |is_open: bool, from: usize| match distinct.get(from + inner) {
            Some(to) if is_open => EDGES_PER_SCALE * (to - distinct[from]),
            _ => f64::MAX,
        };
        let lower = edge(self.support.lower.is_infinite(), 0);
        let upper = edge(self.support.upper.is_infinite(), last.saturating_sub(inner));
        let at_mode = self.scale_at_mode();
        lower.min(upper).max(at_mode / MOST_SHRINKING).min(at_mode)
    }

    fn scale_at_mode(&self) -> f64 {
        /// The width of the central quarter of a standard normal distribution.
        const NORMAL_QUARTER: f64 = 0.637;
        let [from, to] = self.densest_quarter();
        (to - from) / NORMAL_QUARTER
    }

    fn densest_quarter(&self) -> [f64; 2] {
        // A heap of equal values has no width, so only a few copies of each count.
        let most_copies = self.values.len() / 16;
        let heaps = self.values.chunk_by(|a, b| a == b);
        let values: Vec<f64> =
            heaps.flat_map(|heap| heap.iter().take(most_copies)).copied().collect();
        let runs =
            values.windows(self.values.len() / 4 + 1).map(|run| [run[0], run[run.len() - 1]]);
        let shortest = runs.min_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
        shortest.unwrap_or([self.values[0], self.values[self.values.len() - 1]])
    }

    /// The width of the cells at the mode, if they are this `share` of the bandwidth that such data
    /// are likely to get.
    pub fn width(&self, share: f64) -> f64 {
        power_of_two_below(share * self.scale() * (self.rows as f64).powf(-0.2))
    }

    /// Cells that are at most that wide at the mode and grow away from it, or `None` where sorting
    /// is better.
    pub fn graded(&self, share: f64) -> Option<GradedCells> {
        /// The cells reach this many times as far as the pilot does.
        const REACH: f64 = 16.0;
        /// A pole at which the distribution function rises as this root of x, or a lower one, has
        /// its innermost observations in cells of their own.
        const ROOT: i32 = 3;
        let (values, Support { lower, upper, .. }) = (&self.values, self.support);
        let (first, last, [from, to]) =
            (values[0], values[values.len() - 1], self.densest_quarter());
        let (mode, scale) = (from.midpoint(to), self.scale_at_mode());
        // Skewed data crowd towards zero or a bound, more closely than any pilot can show.
        let is_origin = |&at: &f64| (at <= first || at >= last) && (at - mode).abs() < 2.0 * scale;
        let (centre, knee) =
            [lower, upper, 0.0].into_iter().find(is_origin).map_or((mode, scale), |at| {
                let distances =
                    values.iter().map(|value| (value - at).abs()).filter(|&it| it > 0.0);
                (at, distances.fold(scale, f64::min) / self.rows_per_value().powi(ROOT))
            });
        let bits = ((self.rows as f64).powf(0.2) / share).log2().ceil().clamp(0.0, 20.0) as u32;
        let per_doubling = f64::from(1 << bits);
        let least = (4.0 * centre.abs() * f64::EPSILON / MEAN_PRECISION).max(1e-280) * per_doubling;
        let knee = power_of_two_below(knee.max(least));
        // Rounded, so that the rows in another order mostly get the same cells.
        let centre = if centre == mode { (mode / knee).round() * knee } else { centre };
        let grading = Grading { centre, knee, bits };
        // No cell touches a bound, so an observation beyond one is always kept exactly, and seen.
        let reach =
            |end: f64| (centre + REACH * (end - centre)).clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE);
        let (from, to) = (reach(first).min(centre - knee), reach(last).max(centre + knee));
        let cells = grading.between(from.max(lower), to.min(upper))?;
        (least < scale && cells.cells() < MAX_CELLS.min(4 * self.rows)).then_some(cells)
    }

    /// The width of the cells at the edges of the densest quarter of the data.
    pub fn typical_width(&self, grading: &Grading) -> f64 {
        let [from, to] = self.densest_quarter();
        grading.width_at(from).max(grading.width_at(to))
    }

    /// About the greatest share of the sample that a window of this `length` holds.
    pub fn fullest_window(&self, length: f64) -> f64 {
        let held = |(start, first): (usize, &f64)| {
            self.values[start..].partition_point(|value| value - first < length)
        };
        match length * self.density_at_mode() {
            narrow if narrow < 0.25 => narrow,
            _ => {
                self.values.iter().enumerate().map(held).max().unwrap_or(0) as f64
                    / self.values.len() as f64
            }
        }
    }

    pub fn rows_per_value(&self) -> f64 {
        self.rows as f64 / ROWS as f64
    }

    pub fn density_at_mode(&self) -> f64 {
        GAUSSIAN_PEAK / self.scale_at_mode()
    }

    /// The first and the last of the most values that have no gap over `widest` among them, and
    /// are at most `longest` apart. `None` if that is not half of them.
    pub fn unbroken(&self, widest: f64, longest: f64) -> Option<(f64, f64)> {
        let mut run = self.values.chunk_by(|a, b| b - a <= widest).max_by_key(|run| run.len())?;
        while let [first, second, .., before, last] = *run
            && last - first > longest
        {
            run = if second - first > last - before { &run[1..] } else { &run[..run.len() - 1] };
        }
        (2 * run.len() >= self.values.len()).then(|| (run[0], run[run.len() - 1]))
    }

    /// Cells of this width over the most crowded stretch, or `None` where sorting is better.
    pub fn lattice(&self, width: f64) -> Option<Lattice> {
        let values = &self.values;
        let trimmed = values.len() / 20;
        let bulk = values[values.len() - 1 - trimmed] - values[trimmed];
        // Past eight times the bulk, even heavy tails leave cells too empty to repay reading.
        let most_cells = (2 * self.rows).min(MAX_CELLS - 2) as f64;
        let span = (8.0 * bulk).clamp(width, most_cells * width);

        let run_from = |start: usize| {
            let run = &values[start..];
            &run[..run.partition_point(|value| value - run[0] <= span)]
        };
        let crowded = match run_from(0) {
            all if all.len() == values.len() => all,
            _ => (0..values.len()).map(run_from).max_by_key(|run| run.len())?,
        };
        let (low, high) = (crowded[0], crowded[crowded.len() - 1]);
        let margin = (0.4 * (high - low)).min((span - (high - low)) / 2.0);
        // No cell touches a bound, so an observation beyond one is always kept exactly, and seen.
        let from = (low - margin).max(self.support.lower + width);
        let to = (high + margin).min(self.support.upper - width);

        // A cell's mean must be placed to a small part of its width.
        let representable = resolves_cells(from, to, width, MEAN_PRECISION);
        (representable && from <= to && 5 * crowded.len() >= values.len())
            .then(|| Lattice::covering(from, to, width))
    }
}
