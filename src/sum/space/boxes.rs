//! Choosing the boxes that are worth a grid, so that none is laid over empty space.
//!
//! They are chosen from a subsample. A poor choice costs time and never accuracy, since the points
//! in no box are summed directly.

use glam::DVec3;

use super::Bumps;
use super::patch::Plan;
use crate::base::exec::vectorised;
use crate::base::grid::strided_index;
use crate::sample::pieces;

const SUBSAMPLE: usize = 2048;

/// A point that is summed directly costs about as much as this many nodes of a grid. Past
/// [`MANY`] points it costs less, down to a share that depends on the dimension, since the values
/// that are asked for do not grow in number with the sample.
const NODES_PER_POINT: f64 = 256.0;
const MANY: f64 = 8192.0;

/// A node costs as much as this many terms of a direct sum.
const TERMS_PER_NODE: f64 = 8.0;

/// The tree leaves out most terms, so they seldom cost one value more than this many nodes.
const MOST_NODES_PER_VALUE: f64 = 8.0;

/// A wide kernel reaches more of the places where values are asked for, up to all of them, which
/// is about this many times as many.
const MOST_VOLUME: f64 = 64.0;

/// A further box costs every evaluation a little, which is worth about this many nodes.
const NODES_PER_BOX: f64 = 16_384.0;

/// The most nodes in one box, and in all of them: 32 MB.
const MOST_NODES: f64 = (1 << 22) as f64;

/// A box in whitened coordinates.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    pub low: DVec3,
    pub high: DVec3,
}

impl Extent {
    pub fn of(points: impl Iterator<Item = DVec3>) -> Self {
        let widen = |Self { low, high }, at: DVec3| Self { low: low.min(at), high: high.max(at) };
        points.fold(Self { low: DVec3::INFINITY, high: DVec3::NEG_INFINITY }, widen)
    }

    #[inline(always)]
    fn holds(&self, at: DVec3) -> bool {
        let inside = |axis: usize| (at[axis] >= self.low[axis]) & (at[axis] <= self.high[axis]);
        inside(0) & inside(1) & inside(2)
    }

    /// How far `at` is outside, along each axis.
    #[inline(always)]
    pub fn gap(&self, at: DVec3) -> DVec3 {
        (self.low - at).max(at - self.high).max(DVec3::ZERO)
    }

    pub fn longest_axis(&self) -> usize {
        (self.high - self.low).max_position()
    }
}

/// Boxes with their members from a `group` of points. The others are added to `rest`.
pub(super) fn crowded(
    bumps: &Bumps,
    mut group: Vec<usize>,
    plan: &Plan,
    rest: &mut Vec<usize>,
) -> Vec<(Extent, Vec<usize>)> {
    let stride = (group.len() as f64 / SUBSAMPLE as f64).max(1.0);
    let pick = |k: usize| strided_index(k, stride);
    let picks = (0..group.len().min(SUBSAMPLE)).map(|k| bumps.whitened(group[pick(k)]));
    let least_share = if bumps.frame.dimensions == 2 { 0.05 } else { 0.5 };
    let share = (MANY / group.len() as f64).clamp(least_share, 1.0);
    let point_cost = NODES_PER_POINT * share * plan.volume.min(MOST_VOLUME);
    let (search, mut found) = (Search { plan, stride, point_cost }, Vec::new());
    search.cover(&mut picks.collect::<Vec<_>>(), plan.effort(), &mut found);

    found.sort_by(|a, b| b.crowding.total_cmp(&a.crowding));
    let mut nodes = 0.0;
    found.retain(|found| {
        nodes += plan.nodes(found.extent);
        nodes <= MOST_NODES.max(4.0 * group.len() as f64)
    });
    let mut boxes: Vec<_> = found.iter().map(|found| (found.extent, Vec::new())).collect();
    // The most crowded box, which is often the only one, takes over the group's memory.
    let first = found.first().map_or(Extent::of([].into_iter()), |found| found.extent);
    let mut outside = take_out(
        &mut group,
        #[inline(always)]
        |index| !first.holds(bumps.whitened_within(index)),
    );
    for (extent, members) in boxes.iter_mut().skip(1) {
        *members = take_out(
            &mut outside,
            #[inline(always)]
            |index| extent.holds(bumps.whitened_within(index)),
        );
    }
    if let Some((extent, members)) = boxes.first_mut() {
        *members = group;
        take_in_fringe(bumps, &search, (extent, members), &mut outside);
    }
    rest.append(&mut outside);
    boxes
}

/// Takes the points that pass from `indices`. That can be a toss of a coin, so it takes no branch.
#[inline(always)]
fn take_out(indices: &mut Vec<usize>, passes: impl Fn(usize) -> bool) -> Vec<usize> {
    const BLOCK: usize = 256;
    let (mut taken, mut kept, mut block) = (Vec::new(), 0, [0; BLOCK]);
    vectorised(
        #[inline(always)]
        || {
            for places in pieces(0..indices.len(), BLOCK) {
                let (mut outcomes, mut count) = ([false; BLOCK], 0);
                for (outcome, &index) in outcomes.iter_mut().zip(&indices[places.clone()]) {
                    *outcome = passes(index);
                }
                for (place, has_passed) in places.zip(outcomes) {
                    let index = indices[place];
                    (block[count], indices[kept]) = (index, index);
                    count += usize::from(has_passed);
                    kept += usize::from(!has_passed);
                }
                taken.extend_from_slice(&block[..count]);
            }
        },
    );
    indices.truncate(kept);
    taken
}

/// Widens a box to the points just `outside` it, if that takes few nodes. They surround it, so
/// every value in it would otherwise have to go through them.
fn take_in_fringe(
    bumps: &Bumps,
    &Search { plan, point_cost, .. }: &Search,
    (extent, members): (&mut Extent, &mut Vec<usize>),
    outside: &mut Vec<usize>,
) {
    /// The share of the box's sides within which points are taken.
    const FRINGE: f64 = 0.3;
    let (within, before) = (FRINGE * (extent.high - extent.low), *extent);
    let reach = Extent { low: before.low - within, high: before.high + within };
    let mut near = take_out(
        outside,
        #[inline(always)]
        |index| reach.holds(bumps.whitened_within(index)),
    );
    let places = near.iter().map(|&index| bumps.whitened(index));
    let wider = Extent::of(places.chain([before.low, before.high]));
    // A term for each point outside, at about as many places as there are members. Heavy tails go
    // on beyond the wider box, which then spares those places nothing.
    let per_value = |points: usize| (points as f64 / TERMS_PER_NODE).min(MOST_NODES_PER_VALUE);
    let saved = point_cost * near.len() as f64
        + members.len() as f64 * (per_value(near.len() + outside.len()) - per_value(outside.len()));
    if plan.nodes(wider) <= (plan.nodes(before) + saved / plan.effort()).min(MOST_NODES) {
        *extent = wider;
        members.append(&mut near);
    }
    outside.append(&mut near);
}

struct Found {
    extent: Extent,
    /// Points of the subsample for each node.
    crowding: f64,
}

struct Search<'a> {
    plan: &'a Plan,
    /// The points that each one in the subsample stands for.
    stride: f64,
    /// In nodes, the cost of summing one point directly.
    point_cost: f64,
}

impl Search<'_> {
    /// Adds the cheapest boxes for `points`, found by halving, and returns their cost in nodes.
    fn cover(&self, points: &mut [DVec3], most_effort: f64, found: &mut Vec<Found>) -> f64 {
        /// Fewer points of a subsample say too little about where the others are.
        const LEAST_SEEN: usize = 8;
        let (seen, is_partial) = (points.len() as f64, self.stride > 1.0);
        // Among many others a point is dearer, since more values are asked for there.
        let effort = most_effort.min(MANY / (seen * self.stride)).max(1.0);
        let directly = self.point_cost * seen * self.stride / effort;
        if points.len() < if is_partial { LEAST_SEEN } else { 2 } {
            return directly;
        }
        let tight = Extent::of(points.iter().copied());
        let margin = (tight.high - tight.low) * if is_partial { 0.08 + 2.0 / seen } else { 0.0 };
        let extent = Extent { low: tight.low - margin, high: tight.high + margin };
        let nodes = self.plan.nodes(extent);
        let is_worthwhile = nodes <= directly.min(MOST_NODES);
        let cost =
            if is_worthwhile { nodes + NODES_PER_BOX.min(directly - nodes) } else { directly };

        // Once the spreading costs as much as the grid, a smaller grid gains little.
        if !is_worthwhile || nodes > NODES_PER_BOX.max(4.0 * seen * self.stride) {
            let axis = tight.longest_axis();
            let middle = tight.low[axis].midpoint(tight.high[axis]);
            let below = partition(points, |point| point[axis] < middle);
            if below > 0 {
                let (before, (lower, upper)) = (found.len(), points.split_at_mut(below));
                // Halving a crowd does not make its points any cheaper.
                let most = if is_worthwhile { effort } else { most_effort };
                let halved = self.cover(lower, most, found) + self.cover(upper, most, found);
                if halved < cost {
                    return halved;
                }
                found.truncate(before);
            }
        }
        found.extend(is_worthwhile.then_some(Found { extent, crowding: seen / nodes }));
        cost
    }
}

/// Moves the points that pass to the front, and returns their number.
fn partition(points: &mut [DVec3], passes: impl Fn(DVec3) -> bool) -> usize {
    let mut count = 0;
    for index in 0..points.len() {
        let has_passed = passes(points[index]);
        points.swap(count, index);
        count += usize::from(has_passed);
    }
    count
}
