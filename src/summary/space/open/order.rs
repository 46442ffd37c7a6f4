//! Morton's order of nodes, with each before the smaller ones inside it.
//!
//! Comparing two nodes means finding the box that holds both, which is slow. So the corners are
//! instead divided at the tree's own splits, from the top down, at one comparison of numbers each.

use glam::DVec3;

use super::{EXACT, Node, Tree};
use crate::base::error::Result;
use crate::base::exec::Exec;

#[derive(Clone, Copy)]
struct Key {
    corner: DVec3,
    level: i32,
    slot: u32,
}

pub(super) fn sort(tree: &Tree, nodes: &mut [Node], exec: &Exec) -> Result<()> {
    const KEYS_PER_JOB: usize = 1 << 15;
    const NANOSECONDS: f64 = 100.0;
    let key = |(node, slot): (&Node, u32)| Key { corner: node.corner, level: node.level, slot };
    let mut keys: Vec<Key> = nodes.iter().zip(0..).map(key).collect();
    let (mut long, mut jobs) = (vec![keys.as_mut_slice()], Vec::new());
    while let Some(run) = long.pop() {
        exec.report(0.0)?;
        match run.len() > KEYS_PER_JOB {
            true => divide(tree, run, &mut long),
            false => jobs.push(run),
        }
    }
    let finish = |runs: &mut Vec<_>, run| {
        runs.push(run);
        while let Some(run) = runs.pop() {
            divide(tree, run, runs);
        }
    };
    exec.starting().share(jobs.into_iter(), NANOSECONDS * nodes.len() as f64, Vec::new, finish)?;
    permute(nodes, keys.iter().map(|key| key.slot).collect());
    Ok(())
}

/// Puts the keys below the highest split among them first, and adds what is unsorted to `runs`.
fn divide<'k>(tree: &Tree, keys: &'k mut [Key], runs: &mut Vec<&'k mut [Key]>) {
    let [low, high] =
        keys.iter().fold([DVec3::INFINITY, DVec3::NEG_INFINITY], |[low, high], key| {
            [low.min(key.corner), high.max(key.corner)]
        });
    let (level, axis, threshold) = tree.fork(low, high);
    if level == EXACT {
        return keys.sort_unstable_by_key(|key| std::cmp::Reverse(key.level));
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

/// Moves the node at `sources[i]` to slot i, cycle by cycle, since there is no room for a copy.
fn permute(nodes: &mut [Node], mut sources: Vec<u32>) {
    for first in 0..nodes.len() {
        if sources[first] as usize == first {
            continue;
        }
        let (displaced, mut slot) = (nodes[first], first);
        loop {
            let source = std::mem::replace(&mut sources[slot], slot as u32) as usize;
            if source == first {
                break;
            }
            nodes[slot] = nodes[source];
            slot = source;
        }
        nodes[slot] = displaced;
    }
}
