//! Levelling the bumps that chance explains.
//!
//! Beside a narrow peak, in a gap and down a long tail, the bandwidth is held down by the data
//! nearby, and a kernel holds so few observations that each few make a bump. Such a bump is pooled
//! with the dip beside it, as in isotonic regression, which keeps their mass and leaves a shelf.

use std::ops::Range;

use crate::base::support::{Boundary, Support};
use crate::diagnosis::ramp;
use crate::estimate::line::multiscale::{Blend, Draft, Level};

/// A bump is levelled fully where its significance is below the first of
/// these, and not at all above the second.
const CHANCE: [f64; 2] = [0.15, 0.23];

/// A shelf rises by this share from place to place, so that a level set has a definite end on it.
const SLOPE: f64 = 1e-6;

/// A level's pull reaches this much further, in logarithm, than its bump and its dip.
const SWING: f64 = 0.7;

/// Gives a level to each knot of the `blend` that lies on such a bump in the `drafts` of its parts.
/// Where `adjust` is below 1 the user has asked for more detail, and fewer bumps are levelled.
pub(crate) fn level(blend: &mut Blend, drafts: &[Draft], adjust: f64, support: &Support) {
    for (part, draft) in blend.parts.iter_mut().zip(drafts) {
        let around = part.knots_around(blend.extremes);
        // Bumps are sought at the knots and halfway between them.
        let spans = part.knots[around.clone()].windows(2);
        let mut places: Vec<f64> =
            spans.flat_map(|ends| [ends[0], ends[0].midpoint(ends[1])]).collect();
        places.push(part.knots[*around.end()]);
        let mut densities = Vec::from_iter(places.iter().map(|&x| draft.density(x)));
        let length =
            |k: usize| (places[(k + 1).min(places.len() - 1)] - places[k.saturating_sub(1)]) / 2.0;
        let mut lengths: Vec<f64> = (0..places.len()).map(length).collect();
        let (is_circle, mut cut) = (support.boundary == Boundary::Periodic, 0);
        if is_circle {
            // The last place is the first again. The circle is cut where the density is least.
            densities.pop();
            lengths[0] += lengths.pop().unwrap_or(0.0);
            cut = (0..densities.len())
                .min_by(|&a, &b| densities[a].total_cmp(&densities[b]))
                .unwrap_or(0);
            densities.rotate_left(cut);
            lengths.rotate_left(cut);
        }
        let mut levels =
            Profile::new(&densities, lengths, blend.unit * adjust.min(1.0).powi(4)).levelled();
        levels.rotate_right(cut);
        let last = part.knots.len() - 1;
        // Past an open end the weights stay as they are, and a level there would never fall.
        let is_closed = |knot: usize, side: usize| {
            part.edges[side].is_some() || part.knots[knot] == [support.lower, support.upper][side]
        };
        let allowed = usize::from(!is_closed(0, 0))..last + usize::from(is_closed(last, 1));
        for (knot, level) in
            around.zip(levels.into_iter().step_by(2)).filter(|it| allowed.contains(&it.0))
        {
            part.weights[knot].level = level;
        }
        if is_circle {
            part.weights[last].level = part.weights[0].level;
        }
    }
}

/// Places that a bump and a dip would share, at one height, with their mass unchanged.
struct Pool {
    places: Range<usize>,
    height: f64,
    /// 1 if the density rises through the pool, and −1 if it falls.
    direction: f64,
    /// The mass that is moved, in standard errors of the pool's mass m, over log(e/m)/√2. That
    /// allows for the many places at which a small bump might have arisen.
    significance: f64,
}

/// A density at a row of places, as it is levelled.
struct Profile<'a> {
    original: &'a [f64],
    heights: Vec<f64>,
    levels: Vec<Option<Level>>,
    lengths: Vec<f64>,
    /// The mass of one independent observation.
    unit: f64,
}

impl<'a> Profile<'a> {
    fn new(original: &'a [f64], lengths: Vec<f64>, unit: f64) -> Self {
        Self {
            original,
            heights: original.to_vec(),
            levels: vec![None; original.len()],
            lengths,
            unit,
        }
    }

    fn levelled(mut self) -> Vec<Option<Level>> {
        // The weakest bumps go first, since that may show their neighbours to be one greater bump.
        let (low, high) = (CHANCE[0], CHANCE[1]);
        while self.apply(|significance| f64::from(significance < low)) {}
        self.apply(|significance| ramp(significance, high, low));
        // A shelf draws the knot on each side to its own height too, so that its ends are rounded
        // and no trace of its bump is left. On a steep slope that would only distort the slope.
        let level = |place: usize| {
            let own = self.original[place].ln();
            let near = &self.levels[place.saturating_sub(2)..self.levels.len().min(place + 3)];
            let reach =
                |it: &Level| it.share * ramp((it.log_density - own).abs(), 2.0 * SWING, SWING);
            let share = near.iter().flatten().map(reach).fold(0.0, f64::max);
            let beside = Level { share, log_density: own, swing: [SWING; 2] };
            self.levels[place].or((share > 0.0).then_some(beside))
        };
        (0..self.heights.len()).map(level).collect()
    }

    /// Moves the heights towards each pool that is weaker than any that it overlaps, by the `share`
    /// for its significance. Returns whether any moved.
    fn apply(&mut self, share: impl Fn(f64) -> f64) -> bool {
        let mut pools = self.pools();
        pools.retain(|pool| share(pool.significance) > 0.0);
        pools.sort_by(|a, b| a.significance.total_cmp(&b.significance));
        let mut is_taken = vec![false; self.heights.len()];
        for Pool { places, height, direction, significance } in &pools {
            let with_neighbours =
                places.start.saturating_sub(1)..is_taken.len().min(places.end + 1);
            let is_free = !is_taken[with_neighbours].contains(&true);
            is_taken[places.clone()].fill(true);
            let (share, middle) =
                (share(*significance), (places.start + places.end - 1) as f64 / 2.0);
            if !is_free {
                continue;
            }
            let extremes = [f64::min, f64::max]
                .map(|pick| self.original[places.clone()].iter().copied().fold(*height, pick));
            for place in places.clone() {
                let level = height * (1.0 + SLOPE * direction * (place as f64 - middle));
                self.heights[place] *= (level / self.heights[place]).powf(share);
                let share = self.levels[place].map_or(share, |earlier| earlier.share.max(share));
                let (was, is) = (self.original[place].ln(), self.heights[place].ln());
                let log_density = was + (is - was) / share;
                let swing = extremes.map(|extreme| (extreme.ln() - log_density).abs() + SWING);
                self.levels[place] = Some(Level { share, log_density, swing });
            }
        }
        !pools.is_empty()
    }

    /// The pools of each dip with the bump before it, and with that after it.
    fn pools(&self) -> Vec<Pool> {
        /// Smaller falls than this share are left, which also ends the levelling of any one place.
        const SLIGHT: f64 = 1e-4;
        let (heights, mut turns, mut direction) = (&self.heights, vec![0], 1.0);
        // Peaks are at the even indices of `turns`, and dips at the odd ones.
        for (place, &height) in heights.iter().enumerate() {
            let last = turns.len() - 1;
            let change = direction * (height - heights[turns[last]]);
            if change > 0.0 {
                turns[last] = place;
            } else if -change > SLIGHT * height {
                turns.push(place);
                direction = -direction;
            }
        }
        let around = |dip: usize| {
            let outer = |turn: Option<usize>| turn.and_then(|turn| turns.get(turn).copied());
            let (before, after) = (outer(dip.checked_sub(2)), outer(Some(dip + 2)));
            [
                self.pool(turns[dip - 1]..turns[dip] + 1, 1.0, [before, Some(turns[dip + 1])]),
                self.pool(turns[dip]..turns[dip + 1] + 1, -1.0, [Some(turns[dip - 1]), after]),
            ]
        };
        (1..turns.len() - 1).step_by(2).flat_map(around).flatten().collect()
    }

    /// Pools some `places` that run against a `direction` with as many beside them as it takes to
    /// follow it. There is no such pool if it would reach one of the `limits`, which are the next turns.
    fn pool(
        &self,
        mut places: Range<usize>,
        direction: f64,
        limits: [Option<usize>; 2],
    ) -> Option<Pool> {
        let Self { heights, lengths, .. } = self;
        let mut length: f64 = lengths[places.clone()].iter().sum();
        let mut mass: f64 = places.clone().map(|place| heights[place] * lengths[place]).sum();
        loop {
            let excess = |place: usize| direction * (heights[place] - mass / length);
            let before = places.start.checked_sub(1).map_or(0.0, excess);
            let after = if places.end < heights.len() { -excess(places.end) } else { 0.0 };
            if !(before > 0.0 || after > 0.0) {
                break;
            }
            let place = if before > after { places.start - 1 } else { places.end };
            if limits.contains(&Some(place)) {
                return None;
            }
            places = places.start.min(place)..places.end.max(place + 1);
            (length, mass) = (length + lengths[place], mass + heights[place] * lengths[place]);
        }
        let height = mass / length;
        let moved: f64 = places.clone().map(|k| (heights[k] - height).max(0.0) * lengths[k]).sum();
        let chances = (1.0 - mass.min(1.0).ln()).powi(2) / 2.0;
        Some(Pool {
            places,
            height,
            direction,
            significance: moved / (mass * self.unit * chances).sqrt(),
        })
    }
}
