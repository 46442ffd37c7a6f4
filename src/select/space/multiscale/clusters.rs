//! Cutting a sample along deep valleys, so that each cluster gets a chart that suits it.
//!
//! Under one chart far clusters are thin lines, and pass for skew. The parts' estimates are added,
//! so a cut that was not needed costs only a little precision.

use super::charts::{Value, sorted};
use super::poles;
use super::rows::{Row, effective_size};

/// A valley is at most this share of the height of the peaks on both sides.
const DEPTH: f64 = 0.3;

/// The log likelihood ratio at which a valley is believed.
const EVIDENCE: f64 = 6.0;

/// The fewest observations that make a peak.
const FEWEST: f64 = 8.0;

/// Each side of a cut may have half as many as the whole.
pub(crate) const MOST_CLUSTERS: usize = 32;

/// The part of space that belongs to a cluster. Its edges are soft, and all regions add up to 1.
#[derive(Clone, Debug, Default)]
pub(super) struct Region {
    /// An axis, and the values on it between which the membership rises from 0 to 1.
    ramps: Vec<(usize, f64, f64)>,
}

/// A region, the rows that stand for the sample in it, and their columns in order.
pub(super) struct Part {
    pub region: Region,
    pub rows: Vec<Row>,
    pub columns: Vec<Vec<Value>>,
}

impl Region {
    pub fn is_everywhere(&self) -> bool {
        self.ramps.is_empty()
    }

    /// The part of a row that is in the region, if any is.
    #[inline(always)]
    pub fn part_of(&self, row: Row) -> Option<Row> {
        // Most rows are wholly in another cluster, which shows without a division.
        let is_beyond = |&(axis, from, to): &(usize, f64, f64)| {
            if from < to { row.position[axis] <= from } else { row.position[axis] >= from }
        };
        if self.ramps.iter().any(is_beyond) {
            return None;
        }
        let ramp = |&(axis, from, to): &(usize, f64, f64)| {
            let t = ((row.position[axis] - from) / (to - from)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        };
        let membership: f64 = self.ramps.iter().map(ramp).product();
        let (mass, share) = (membership * row.mass, membership * row.share);
        (mass > 0.0).then_some(Row { mass, share, ..row })
    }
}

impl Part {
    pub fn new(region: Region, rows: Vec<Row>, dimensions: usize) -> Self {
        let columns = (0..dimensions).map(|axis| sorted(&rows, axis)).collect();
        Self { region, rows, columns }
    }

    /// At most `most` clusters. No cut crosses an axis that wraps. Each column's counts have their `excess_noise`.
    pub fn split(self, wraps: [bool; 3], excess_noise: [f64; 3], most: usize) -> Vec<Self> {
        let sizes = excess_noise.map(|noise| effective_size(&self.rows) / noise);
        let open = self.columns.iter().enumerate().filter(|&(axis, _)| most > 1 && !wraps[axis]);
        let valleys = open.filter_map(|(axis, values)| Some((axis, valley(values, sizes[axis])?)));
        let valleys = valleys.filter(|&(axis, _)| !poles::are_at_both_ends(&self.columns[axis]));
        let Some((axis, (_, from, to))) = valleys.max_by(|a, b| a.1.0.total_cmp(&b.1.0)) else {
            return vec![self];
        };
        let quarter = (to - from) / 4.0;
        let side = |ramp| {
            let half = Region { ramps: vec![ramp] };
            let rows = self.rows.iter().filter_map(|&row| half.part_of(row)).collect();
            let region = Region { ramps: [&self.region.ramps[..], &[ramp]].concat() };
            Self::new(region, rows, self.columns.len()).split(wraps, excess_noise, most / 2)
        };
        let (from, to) = (from + quarter, to - quarter);
        [(axis, to, from), (axis, from, to)].into_iter().flat_map(side).collect()
    }
}

/// The evidence for a column's clearest valley, and its two ends.
fn valley(values: &[Value], size: f64) -> Option<(f64, f64, f64)> {
    const MOST_INTERVALS: f64 = 256.0;
    let intervals = size.min(MOST_INTERVALS).round().max(1.0) as usize;
    let (mut knots, mut through) = (Vec::with_capacity(intervals), 0.0);
    for &(x, mass) in values {
        through += mass;
        knots.resize((through * intervals as f64 + 0.499) as usize, x);
    }
    let (each, last) = (size / intervals as f64, knots.len().checked_sub(1)?);
    // For runs of each length, the shortest one that ends by each knot, and that starts from it.
    let lengths = [4, 8, 16, 32, 64].into_iter().filter(|&k| k as f64 * each >= FEWEST - 0.5);
    let shortest = |length: usize, is_left: bool| {
        let mut spans = vec![f64::INFINITY; last + 1];
        for k in length..=last {
            let (end, before) = if is_left { (k, k - 1) } else { (last - k, last - k + 1) };
            let start = if is_left { end - length } else { end };
            spans[end] = spans[before].min(knots[start + length] - knots[start]);
        }
        (length as f64 * each, spans)
    };
    let [left, right] =
        [true, false].map(|side| Vec::from_iter(lengths.clone().map(|k| shortest(k, side))));
    let candidates =
        [1, 2, 4, 8, 16].into_iter().flat_map(|k| (k..=last).map(move |end| (end - k, end)));
    let weighed = candidates.map(|(start, end)| {
        let dip = ((end - start) as f64 * each, knots[end] - knots[start]);
        let against = |peaks: &[(f64, Vec<f64>)], knot: usize| {
            peaks
                .iter()
                .map(|(count, spans)| evidence(dip, (*count, spans[knot])))
                .fold(0.0, f64::max)
        };
        let on_left = against(&left, start);
        let least = if on_left > EVIDENCE { on_left.min(against(&right, end)) } else { on_left };
        (least, knots[start], knots[end])
    });
    // Floats must be able to tell the two sides of the cut apart.
    let is_wide = |from: f64, to: f64| to - from > 64.0 * f64::EPSILON * from.abs().max(to.abs());
    let believed = weighed.filter(|&(evidence, from, to)| evidence > EVIDENCE && is_wide(from, to));
    believed.max_by(|a, b| a.0.total_cmp(&b.0))
}

/// The log likelihood ratio against the rate in a dip being as much as [`DEPTH`] times that in a
/// peak. Each is a count and a length.
fn evidence(dip: (f64, f64), peak: (f64, f64)) -> f64 {
    let (odds, total) = (DEPTH * dip.1 / peak.1, dip.0 + peak.0);
    if !(odds > dip.0 / peak.0 && odds.is_finite()) {
        return 0.0;
    }
    total * odds.ln_1p() + dip.0 * (dip.0 / total / odds).ln() + peak.0 * (peak.0 / total).ln()
}
