//! Exact sums of a compact kernel at many places in the plane, in n log n steps.
//!
//! Within its support a kernel is a short sum of products, K(x − X) = Σ aⱼ(x) bⱼ(X). So the sum over
//! a rectangle needs only the totals of bⱼ(X) bₖ(Y) in it. A window slides along the first axis,
//! and a Fenwick tree keeps the totals of the points in it, in order of the second.

use std::ops::Range;

use glam::{DVec2, DVec3};
use hashbrown::HashMap;

use super::{Bumps, Terms, Tree};
use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::kernel::Profile;
use crate::base::kernel::lanes::sin_cos;
use crate::base::lattice::{Key, key};

/// Over the peak, the most that is lost in subtracting totals.
pub(super) const ROUNDING: f64 = 1e-9;

/// In half-widths. Powers are taken about the middle of a tile, so that they keep their digits.
const TILE: f64 = 2.0;

/// A tile with fewer places is summed directly.
const LEAST_PLACES: usize = 128;

/// Points that are next to each other along the second axis, and share a leaf of the Fenwick tree.
const BUCKET: usize = 8;

pub(super) fn at_each(
    bumps: &Bumps,
    tree: &Tree,
    places: &[DVec3],
    has_moments: bool,
    exec: &Exec,
) -> Result<Vec<Terms>> {
    const NANOSECONDS: f64 = 800.0;
    let profile = bumps.kernel.profile().expect("the kernel is compact");
    let (half_width, mut tiles) = (bumps.kernel.half_width(), HashMap::<Key, Vec<usize>>::new());
    for (index, place) in places.iter().enumerate() {
        tiles.entry(key(place / (TILE * half_width))).or_default().push(index);
    }
    let directly = |index: usize| tree.terms::<true>(places[index], half_width);
    let tiles = Vec::from_iter(tiles);
    let of_tile = |(corner, members): &(Key, Vec<usize>)| {
        // Beyond this, a tile's number does not say where it is.
        let is_far = corner.iter().any(|index| index.unsigned_abs() > 1 << 40);
        if members.len() < LEAST_PLACES || is_far {
            return Vec::from_iter(members.iter().map(|&index| directly(index)));
        }
        let middle = DVec2::new(corner[0] as f64 + 0.5, corner[1] as f64 + 0.5) * TILE * half_width;
        let places = Vec::from_iter(members.iter().map(|&index| places[index].truncate()));
        let tile = Tile::new(bumps, tree, profile, middle, &places);
        let least = 1e3 * ROUNDING * tile.points.iter().map(|point| point.1).sum::<f64>();
        // A sum that is slight beside the totals has few digits left, and few terms.
        let checked = |(terms, &index): (Terms, &usize)| {
            if terms.value > least { terms } else { directly(index) }
        };
        tile.terms(has_moments).into_iter().zip(members).map(checked).collect()
    };
    let parts = exec.map(tiles.iter(), NANOSECONDS * places.len() as f64, of_tile)?;
    let mut terms = vec![Terms::default(); places.len()];
    for ((_, members), part) in tiles.iter().zip(parts) {
        members.iter().zip(part).for_each(|(&index, found)| terms[index] = found);
    }
    Ok(terms)
}

/// Some places, and the points that can reach them.
struct Tile<'a> {
    profile: Profile,
    /// One over the half-width.
    rate: f64,
    middle: DVec2,
    places: &'a [DVec2],
    /// Positions and masses, in order of the second coordinate.
    points: Vec<(DVec2, f64)>,
    /// The indices of the places and of the points, in order of the first.
    place_order: Vec<usize>,
    point_order: Vec<usize>,
}

impl<'a> Tile<'a> {
    fn new(
        bumps: &Bumps,
        tree: &Tree,
        profile: Profile,
        middle: DVec2,
        places: &'a [DVec2],
    ) -> Self {
        let (half_width, mut points) = (bumps.kernel.half_width(), Vec::new());
        let reach = (TILE / 2.0 + 1.01) * half_width;
        tree.for_each_near(middle.extend(0.0), 1.5 * reach, false, |found| {
            let within = found.iter().filter(|near| near.offset.abs().max_element() < reach);
            points.extend(within.map(|near| (bumps.whitened(near.index).truncate(), near.height)));
        });
        points.sort_unstable_by(|a, b| a.0.y.total_cmp(&b.0.y));
        let place_order = ascending(places.iter().map(|place| place.x));
        let point_order = ascending(points.iter().map(|point| point.0.x));
        Self { profile, rate: 1.0 / half_width, middle, places, points, place_order, point_order }
    }

    /// A moment is Σ mass × K × (x − X), which is x times the sum, less that for masses times X.
    fn terms(&self, has_moments: bool) -> Vec<Terms> {
        let sums = |factor: &dyn Fn(DVec2) -> f64| {
            let masses = Vec::from_iter(self.points.iter().map(|&(at, mass)| mass * factor(at)));
            match self.profile {
                Profile::Polynomial(terms) if terms[3..] != [0.0; 2] => self.sums::<5>(&masses),
                _ => self.sums::<3>(&masses),
            }
        };
        let plain = |value| Terms { value, moment: DVec3::ZERO };
        let mut terms = Vec::from_iter(sums(&|_| 1.0).into_iter().map(plain));
        for axis in (0..2).filter(|_| has_moments) {
            let from_middle = |at: DVec2| (at - self.middle)[axis];
            for ((terms, &place), sum) in terms.iter_mut().zip(self.places).zip(sums(&from_middle))
            {
                terms.moment[axis] = from_middle(place) * terms.value - sum;
            }
        }
        terms
    }

    /// The sum at each place, for a kernel of `N` products along each axis.
    fn sums<const N: usize>(&self, masses: &[f64]) -> Vec<f64> {
        let Self { profile, rate, middle, points, .. } = self;
        let pieces = Piece::of(*profile);
        let products = |index: usize, sign: f64| -> [[f64; N]; N] {
            let local = (points[index].0 - middle) * rate;
            let [across, along] = [local.x, local.y].map(|at| of_point::<N>(*profile, at));
            across.map(|a| along.map(|b| sign * masses[index] * a * b))
        };
        let mut windows =
            Vec::from_iter(pieces.iter().map(|_| (0..0, Totals::<N>::new(points.len() / BUCKET))));
        let mut sums = vec![0.0; self.places.len()];
        for &slot in &self.place_order {
            let (place, mut sum) = (self.places[slot], 0.0);
            for (piece, (window, totals)) in pieces.iter().zip(&mut windows) {
                let offset = |index: usize| (place.x - points[index].0.x) * rate;
                while let Some(&index) = self.point_order.get(window.end)
                    && piece.has_begun(offset(index))
                {
                    totals.add(index / BUCKET, products(index, 1.0));
                    window.end += 1;
                }
                while let Some(&index) = self.point_order.get(window.start)
                    && piece.has_ended(offset(index))
                {
                    totals.add(index / BUCKET, products(index, -1.0));
                    window.start += 1;
                }
            }
            let local = (place - middle) * rate;
            for piece in pieces {
                let offset = |point: &(DVec2, f64)| (place.y - point.0.y) * rate;
                let from = points.partition_point(|point| piece.has_ended(offset(point)));
                let to = points.partition_point(|point| piece.has_begun(offset(point)));
                let buckets = from.div_ceil(BUCKET)..(to / BUCKET).max(from.div_ceil(BUCKET));
                let along = piece.of_place::<N>(*profile, local.y);
                for (other, (_, totals)) in
                    pieces.iter().zip(&windows).filter(|_| !buckets.is_empty())
                {
                    let across = other.of_place::<N>(*profile, local.x);
                    for (row, a) in totals.within(buckets.clone()).iter().zip(across) {
                        sum += a * row.iter().zip(along).map(|(total, b)| total * b).sum::<f64>();
                    }
                }
                for index in (from..to.min(buckets.start * BUCKET)).chain(buckets.end * BUCKET..to)
                {
                    let t = (place - points[index].0) * rate;
                    if t.x.abs() < 1.0 {
                        sum += masses[index] * profile.at(t.x) * profile.at(t.y);
                    }
                }
            }
            sums[slot] = sum * rate * rate;
        }
        sums
    }
}

/// The indices of some values, from the least value up.
fn ascending(values: impl Iterator<Item = f64>) -> Vec<usize> {
    let mut pairs = Vec::from_iter(values.zip(0..));
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    pairs.into_iter().map(|(_, index)| index).collect()
}

/// A stretch of t = x − X, in half-widths, on which a profile has one formula.
#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Whole,
    Negative,
    Positive,
}

impl Piece {
    fn of(profile: Profile) -> &'static [Self] {
        match profile {
            Profile::Polynomial([_, a, _, b, _]) if [a, b] != [0.0; 2] => {
                &[Self::Negative, Self::Positive]
            }
            _ => &[Self::Whole],
        }
    }

    fn has_begun(self, t: f64) -> bool {
        if self == Self::Positive { t >= 0.0 } else { t > -1.0 }
    }

    fn has_ended(self, t: f64) -> bool {
        t >= if self == Self::Negative { 0.0 } else { 1.0 }
    }

    /// The aⱼ(x).
    fn of_place<const N: usize>(self, profile: Profile, x: f64) -> [f64; N] {
        let mut factors = [0.0; N];
        match profile {
            Profile::Polynomial(terms) => {
                let sign = if self == Self::Negative { -1.0 } else { 1.0 };
                (0..N).for_each(|k| factors[k] = terms[k] * if k % 2 == 1 { sign } else { 1.0 });
                // The Taylor series about x, by Horner's rule repeated.
                for done in 0..N {
                    (done..N - 1).rev().for_each(|k| factors[k] += x * factors[k + 1]);
                }
            }
            Profile::Wave { level, amplitude, frequency } => {
                let (sin, cos) = sin_cos(frequency * x);
                factors[..3].copy_from_slice(&[level, amplitude * cos, amplitude * sin]);
            }
        }
        factors
    }
}

/// The bⱼ(X).
fn of_point<const N: usize>(profile: Profile, x: f64) -> [f64; N] {
    let mut factors = [1.0; N];
    match profile {
        Profile::Polynomial(_) => (1..N).for_each(|k| factors[k] = -x * factors[k - 1]),
        Profile::Wave { frequency, .. } => (factors[2], factors[1]) = sin_cos(frequency * x),
    }
    factors
}

/// A Fenwick tree: node i, from 1, holds the totals of as many buckets before i as its lowest bit.
struct Totals<const N: usize>(Vec<[[f64; N]; N]>);

impl<const N: usize> Totals<N> {
    fn new(buckets: usize) -> Self {
        Self(vec![[[0.0; N]; N]; buckets + 1])
    }

    fn add(&mut self, bucket: usize, products: [[f64; N]; N]) {
        let mut node = bucket + 1;
        while let Some(totals) = self.0.get_mut(node) {
            add_to(totals, &products, 1.0);
            node += 1 << node.trailing_zeros();
        }
    }

    fn within(&self, buckets: Range<usize>) -> [[f64; N]; N] {
        let mut totals = [[0.0; N]; N];
        for (mut node, sign) in [(buckets.end, 1.0), (buckets.start, -1.0)] {
            while node > 0 {
                add_to(&mut totals, &self.0[node], sign);
                node &= node - 1;
            }
        }
        totals
    }
}

#[inline(always)]
fn add_to<const N: usize>(totals: &mut [[f64; N]; N], parts: &[[f64; N]; N], sign: f64) {
    let pairs = totals.as_flattened_mut().iter_mut().zip(parts.as_flattened());
    pairs.for_each(|(total, part)| *total += sign * part);
}
