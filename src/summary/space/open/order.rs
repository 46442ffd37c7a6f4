//! Morton's order of nodes, with each before the smaller ones inside it.
//!
//! Comparing two nodes means finding the box that holds both, which is slow. So the corners are
//! instead divided at the tree's own splits, from the top down. Once a run of them fits in the
//! cache, many splits are taken at once, by sorting their interleaved bits.

use std::ops::RangeInclusive;

use glam::DVec3;

use super::{EXACT, HIGHEST_LEVEL, Node, Nodes, Tree};
use crate::base::error::Result;
use crate::base::exec::{Exec, vectorised};

/// Where a node is, in the tree and in the list.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub corner: DVec3,
    pub level: i32,
    pub slot: u32,
}

/// A whole number holds this many bits of a key's place in its run, under those of its corner.
const PLACE_BITS: usize = 16;

pub(super) fn sorted(tree: &Tree, nodes: &Nodes, exec: &Exec) -> Result<Vec<Key>> {
    const NANOSECONDS: f64 = 20.0;
    let key = |(node, slot): (Node, u32)| Key { corner: node.corner, level: node.level, slot };
    let mut keys: Vec<Key> = nodes.iter().zip(0..).map(key).collect();
    let mut runs = vec![keys.as_mut_slice()];
    while !runs.is_empty() {
        let work = NANOSECONDS * runs.iter().map(|run| run.len()).sum::<usize>() as f64;
        let sort = |unsorted: &mut Vec<_>, run| {
            vectorised(
                #[inline(always)]
                || divide(tree, run, unsorted),
            );
        };
        let left = exec.starting().share(runs.into_iter(), work, Vec::new, sort)?;
        runs = left.into_iter().flatten().collect();
    }
    Ok(keys)
}

/// Orders the keys by the highest split among them at least, and adds what is unsorted to `runs`.
#[inline(always)]
fn divide<'k>(tree: &Tree, keys: &'k mut [Key], runs: &mut Vec<&'k mut [Key]>) {
    /// Sides in this range can be cut finer without overflow, and are not held at their limits.
    const USUAL_SIDES: RangeInclusive<f64> = 1e-250..=1e250;
    let [low, high] =
        keys.iter().fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], key| {
            [low.min(key.corner), high.max(key.corner)]
        });
    let (level, axis, threshold) = tree.fork(low, high);
    if level == EXACT {
        return keys.sort_unstable_by_key(|key| std::cmp::Reverse(key.level));
    }
    if keys.len() <= 1 << PLACE_BITS
        && level <= HIGHEST_LEVEL
        && let outer = tree.node(low, level)
        && outer.sides().to_array().iter().all(|side| USUAL_SIDES.contains(side))
    {
        return match tree.dimensions {
            2 => sort_within::<2>(&outer, axis, keys, runs),
            _ => sort_within::<3>(&outer, axis, keys, runs),
        };
    }
    let mut below = 0;
    for index in 0..keys.len() {
        let is_below = keys[index].corner.as_ref()[axis] < threshold;
        keys.swap(below, index);
        below += usize::from(is_below);
    }
    let (lower, upper) = keys.split_at_mut(below);
    runs.extend([upper, lower].into_iter().filter(|run| run.len() > 1));
}

/// The same by many splits of an `outer` box. They take the axes in turn, from the `first`.
#[inline(always)]
fn sort_within<'k, const D: usize>(
    outer: &Node,
    first: usize,
    mut keys: &'k mut [Key],
    runs: &mut Vec<&'k mut [Key]>,
) {
    let bits = (u64::BITS as usize - PLACE_BITS) / D;
    let (rates, last) = (outer.rates() * f64::from(1 << bits), (1_u32 << bits) - 1);
    let code = |(key, place): (&Key, u64)| {
        // Both terms are whole numbers, so nothing is rounded across a split.
        let steps = ((key.corner * rates).floor() - outer.corner * rates).to_array();
        let step = |turn: usize| spaced::<D>((steps[(first + turn) % D] as u32).min(last));
        (0..D).fold(0, |code, turn| code << 1 | step(turn)) << PLACE_BITS | place
    };
    let mut codes = vec![0; keys.len()];
    codes.iter_mut().zip(keys.iter().zip(0..)).for_each(|(slot, key)| *slot = code(key));
    codes.sort_unstable();
    let ordered =
        Vec::from_iter(codes.iter().map(|code| keys[(code % (1 << PLACE_BITS)) as usize]));
    keys.copy_from_slice(&ordered);
    for tied in codes.chunk_by(|a, b| a >> PLACE_BITS == b >> PLACE_BITS) {
        runs.extend(keys.split_off_mut(..tied.len()).filter(|run| run.len() > 1));
    }
}

/// The bits of `x`, each moved to `D` times its place.
#[inline(always)]
fn spaced<const D: usize>(x: u32) -> u64 {
    let bytes = &const {
        let (mut bytes, mut byte) = ([0_u64; 256], 1);
        while byte < 256 {
            bytes[byte] = bytes[byte / 2] << D | (byte % 2) as u64;
            byte += 1;
        }
        bytes
    };
    x.to_be_bytes()[1..].iter().fold(0, |high, &byte| high << (8 * D) | bytes[usize::from(byte)])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::random::uniforms;

    /// Neighbours are in order if the first is below the one split that parts them.
    #[test]
    fn each_node_is_below_the_split_from_the_next() {
        let mut uniform = uniforms(5);
        for (dimensions, octaves) in [(2, 0.0), (3, 0.0), (2, 60.0), (3, 1500.0)] {
            let tree = Tree { dimensions, octaves: [2, -1, 0] };
            let mut value = || (uniform() - 0.3) * ((uniform() - 0.7) * octaves).exp2();
            let mut point = || DVec3::new(value(), value(), value() * (dimensions - 2) as f64);
            let nodes = Nodes::from_iter((0..100_000).map(|_| Node::exact(point())));
            let keys = sorted(&tree, &nodes, &Exec::default()).unwrap();
            for two in keys.windows(2).filter(|two| two[0].corner != two[1].corner) {
                let (_, axis, _) = tree.fork(two[0].corner, two[1].corner);
                assert!(two[0].corner[axis] < two[1].corner[axis], "{dimensions} {octaves}");
            }
            let mut slots = Vec::from_iter(keys.iter().map(|key| key.slot));
            slots.sort_unstable();
            assert!(slots.into_iter().eq(0..100_000));
        }
    }
}
