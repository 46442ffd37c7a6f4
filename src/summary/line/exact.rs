//! Atoms that lose nothing: one for each distinct value.

use crate::base::error::Result;
use crate::base::exec::Exec;
use crate::base::grid::Atom;
use crate::sample::Rows;
use crate::summary::line::binning::Strays;

/// Copies every usable row.
pub(super) fn collect(rows: &Rows, exec: &Exec) -> Result<Strays> {
    let mut strays = Strays::default();
    strays.values.try_reserve(rows.len())?;
    strays.weights.try_reserve(rows.weights.map_or(0, |_| rows.len()))?;
    for job in rows.jobs() {
        exec.report(job.start as f64 / rows.len() as f64)?;
        rows.for_each_block(job, |block| {
            for (index, (&value, &weight)) in block.values.iter().zip(block.weights).enumerate() {
                strays.keep(block.first_row + index, value, rows.weights.map(|_| weight));
            }
        });
    }
    Ok(strays)
}

/// Turns the bits of a float into an integer of the same rank, and back.
fn flip(bits: i64) -> i64 {
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

/// Sorts by key. Long slices are split first, so that the parts can go to threads and be cancelled.
fn sort_by_rank<T: Send>(
    items: &mut [T],
    rank: impl Fn(&T) -> i64 + Copy + Sync,
    mut exec: Exec,
) -> Result<()> {
    const NANOSECONDS: f64 = 15.0;
    let longest_part = (items.len() / 2).clamp(1 << 15, 1 << 19);
    if items.len() <= longest_part {
        items.sort_unstable_by_key(rank);
        return Ok(());
    }
    let (work, mut long, mut parts) = (NANOSECONDS * items.len() as f64, vec![items], Vec::new());
    while let Some(part) = long.pop() {
        if part.len() <= longest_part {
            parts.push(part);
        } else {
            exec.step(0.0).report(1.0)?;
            let (low, _, high) = part.select_nth_unstable_by_key(part.len() / 2, rank);
            long.extend([low, high]);
        }
    }
    exec.share(parts.into_iter(), work, || (), |(), part| part.sort_unstable_by_key(rank)).map(drop)
}

/// Sorts as integers, which compare in one instruction, and in place.
pub(super) fn sorted(values: Vec<f64>, exec: &Exec) -> Result<Vec<f64>> {
    let mut ranks: Vec<i64> =
        values.into_iter().map(|value| flip(value.to_bits() as i64)).collect();
    sort_by_rank(&mut ranks, |&rank| rank, *exec)?;
    Ok(ranks.into_iter().map(|rank| f64::from_bits(flip(rank) as u64)).collect())
}

/// One atom for each distinct value, in order, with weights as given. Adding 0 turns −0 into 0.
pub(super) fn atoms(Strays { values, weights, .. }: Strays, exec: &Exec) -> Result<Vec<Atom>> {
    let mut atoms = Vec::new();
    if weights.is_empty() {
        let values = sorted(values, exec)?;
        let heaps = || values.chunk_by(|a, b| a == b);
        atoms.try_reserve(heaps().count())?;
        atoms.extend(heaps().map(|heap| {
            let count = heap.len() as f64;
            Atom { position: heap[0] + 0.0, mass: count, self_pairs: count }
        }));
    } else {
        atoms.try_reserve(values.len())?;
        let atom = |(position, mass): (f64, f64)| Atom {
            position: position + 0.0,
            mass,
            self_pairs: mass * mass,
        };
        atoms.extend(values.into_iter().zip(weights).map(atom));
        order(&mut atoms, exec)?;
    }
    Ok(atoms)
}

/// Sorts atoms, and joins those at the same position.
pub(super) fn order(atoms: &mut Vec<Atom>, exec: &Exec) -> Result<()> {
    sort_by_rank(atoms, |atom| flip(atom.position.to_bits() as i64), *exec)?;
    merge_closer_than(atoms, 0.0);
    Ok(())
}

/// Joins each sorted atom to the one before it when they are at most `gap` apart.
pub(super) fn merge_closer_than(atoms: &mut Vec<Atom>, gap: f64) {
    merge_where(atoms, |kept, next| next - kept <= gap);
}

/// Joins the sorted atoms that share a cell of this width.
pub(super) fn merge_into_cells(atoms: &mut Vec<Atom>, width: f64) {
    merge_where(atoms, |kept, next| (kept / width).floor() == (next / width).floor());
}

pub(super) fn merge_where(atoms: &mut Vec<Atom>, belong_together: impl Fn(f64, f64) -> bool) {
    atoms.dedup_by(|next, kept| {
        let is_joined = belong_together(kept.position, next.position);
        if is_joined {
            kept.absorb(next);
        }
        is_joined
    });
}
