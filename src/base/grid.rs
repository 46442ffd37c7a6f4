//! Cells on the line, and the atoms that stand for the data in them.

use std::ops::Range;

/// The golden ratio's fractional part. Its multiples fall into step with no pattern.
pub(crate) const GOLDEN: f64 = 0.618_033_988_749_895;

/// Adding this rounds a smaller positive number to a whole one, and leaves that in the low bits of
/// the sum. Unlike a cast, it works in vector registers.
pub(crate) const WHOLE: f64 = (1_u64 << 52) as f64;

/// An index from the `k`th run of `stride` items, placed so as to keep step with no pattern.
pub(crate) fn strided_index(k: usize, stride: f64) -> usize {
    // Without SSE4.1, `fract` is a call into the C library.
    let turns = k as f64 * GOLDEN;
    ((k as f64 + (turns - turns as i64 as f64)) * stride) as usize
}

/// The largest size of an observation or bandwidth. It leaves room to add and subtract them.
pub const MAX_MAGNITUDE: f64 = 1e300;

/// One distinct value, or all the observations of one cell placed at their mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Atom {
    pub position: f64,
    /// The sum of the observations' weights.
    pub mass: f64,
    /// The sum of their squared weights: the part of mass² that pairs each with itself.
    pub self_pairs: f64,
}

impl Atom {
    /// The number of observations, or Kish's effective number where their weights differ.
    pub fn copies(&self) -> f64 {
        self.mass * self.mass / self.self_pairs.max(f64::MIN_POSITIVE)
    }

    /// Multiplies the weights by `factor`. The mass stays positive, however small.
    #[inline]
    pub fn scale(&mut self, factor: f64) {
        self.mass = (self.mass * factor).max(f64::MIN_POSITIVE);
        self.self_pairs *= factor * factor;
    }

    /// All of a sorted `run` in one.
    #[inline]
    pub fn mean_of(run: &[Self]) -> Self {
        let (first, last) = (run[0].position, run[run.len() - 1].position);
        let [moment, mass, self_pairs] =
            totals(run, |atom| [atom.mass * (atom.position - first), atom.mass, atom.self_pairs]);
        Self { position: (first + moment / mass).min(last), mass, self_pairs }
    }

    /// Takes in `other`, and moves to their common mean.
    pub fn absorb(&mut self, other: &Self) {
        self.mass += other.mass;
        self.self_pairs += other.self_pairs;
        self.position += (other.position - self.position) * (other.mass / self.mass);
    }
}

/// The indices of the sorted `atoms` that lie less than `reach` bandwidths from `x`.
///
/// Every sum tests reach with this one expression, so all agree on a kernel's very edge.
#[inline]
pub(crate) fn within(atoms: &[Atom], x: f64, bandwidth: f64, reach: f64) -> Range<usize> {
    // Searching by position takes no divisions, and is out by a rounding at most.
    let first_below = |limit: f64, is_below: &dyn Fn(f64) -> bool| {
        let is_passed = |atom: &&Atom| !is_below((x - atom.position) / bandwidth);
        let near = x - limit * bandwidth;
        let (before, after) = atoms.split_at(atoms.partition_point(|atom| atom.position < near));
        before.len() - before.iter().rev().take_while(|atom| !is_passed(atom)).count()
            + after.iter().take_while(is_passed).count()
    };
    let start = first_below(reach, &|offset| offset < reach);
    start..first_below(-reach, &|offset| offset <= -reach).max(start)
}

/// The sums of `terms` over the atoms, four at a time so that few additions wait for each other.
#[inline(always)]
pub(crate) fn totals<const N: usize>(
    atoms: &[Atom],
    terms: impl Fn(&Atom) -> [f64; N],
) -> [f64; N] {
    let add = |a: [f64; N], b: [f64; N]| std::array::from_fn(|k| a[k] + b[k]);
    let (fours, rest) = atoms.as_chunks::<4>();
    let sum = |[a, b, c, d]: &[Atom; 4]| add(add(terms(a), terms(b)), add(terms(c), terms(d)));
    rest.iter().map(&terms).fold(fours.iter().map(sum).fold([0.0; N], add), add)
}

/// Cuts sorted atoms into runs that are each at most `length` long.
pub(crate) fn runs(mut atoms: &[Atom], length: f64) -> impl Iterator<Item = &[Atom]> {
    std::iter::from_fn(move || {
        let start = atoms.first()?.position;
        atoms.split_off(..skip(atoms, 0, |atom| atom.position - start <= length))
    })
}

/// Cuts sorted atoms at each gap that is wider than `gap`.
pub(crate) fn clusters(mut atoms: &[Atom], gap: f64) -> impl Iterator<Item = &[Atom]> {
    const LEAP: usize = 48;
    std::iter::from_fn(move || {
        let (mut end, mut last) = (1, atoms.first()?.position);
        while atoms.get(end).is_some_and(|next| next.position - last <= gap) {
            let is_near = |atom: &Atom| atom.position - last <= gap;
            let is_dense = atoms.get(end + LEAP).is_some_and(is_near);
            end = if is_dense { end + LEAP + 1 } else { skip(atoms, end + 1, is_near) };
            last = atoms[end - 1].position;
        }
        atoms.split_off(..end)
    })
}

/// The first of the sorted `items` from `index` on that is not passed. It is quick if that is near.
#[inline(always)]
pub(crate) fn skip<T>(items: &[T], mut index: usize, is_passed: impl Fn(&T) -> bool) -> usize {
    const STRIDE: usize = 8;
    if !items.get(index).is_some_and(&is_passed) {
        return index;
    }
    while items.get(index + STRIDE - 1).is_some_and(&is_passed) {
        index += STRIDE;
    }
    // The rest are counted, since a branch on each would be a toss of a coin.
    let count = |items: &[T]| items.iter().map(|item| usize::from(is_passed(item))).sum::<usize>();
    match items[index..].first_chunk::<{ STRIDE - 1 }>() {
        Some(next) => index + count(next),
        None => index + count(&items[index..]),
    }
}

/// Sorted atoms, with each run that is at most `width` long joined into one.
pub(crate) fn coarsened(atoms: &[Atom], width: f64) -> Vec<Atom> {
    runs(atoms, width).map(Atom::mean_of).collect()
}

/// The largest power of two that is at most `value`.
///
/// Cells of such widths on a common origin nest, and scaling by them is exact.
pub(crate) fn power_of_two_below(value: f64) -> f64 {
    const EXPONENT: u64 = 0x7ff << 52;
    f64::from_bits(value.to_bits() & EXPONENT)
}

/// No cell is so narrow that floating-point numbers in it are this share of its width apart.
pub(crate) const MEAN_PRECISION: f64 = 1.0 / 1024.0;

/// Whether floating-point numbers from `from` to `to` are less than this `share` of a cell apart,
/// and the cell's width is safe to divide by.
pub(crate) fn resolves_cells(from: f64, to: f64, width: f64, share: f64) -> bool {
    (1e-280..1e280).contains(&width) && from.abs().max(to.abs()) * f64::EPSILON < width * share
}

/// Consecutive cells, whose edges are multiples of their width.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lattice {
    pub start: f64,
    pub width: f64,
    pub cells: usize,
}

impl Lattice {
    /// The cells of this width from the one that holds `from` to the one that holds `to`.
    pub fn covering(from: f64, to: f64, width: f64) -> Self {
        let (first, last) = ((from / width).floor(), (to / width).floor());
        Self { start: first * width, width, cells: (last - first) as usize + 1 }
    }
}
