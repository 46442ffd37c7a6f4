//! Going back to the rows for the copies of each value, where cells may hide them.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ops::Range;

use hashbrown::HashMap;

use super::binning::{Strays, short_jobs};
use super::ties::{EVERYWHERE, Suspects, Ties, are_explained};
use super::{Summary, denoised, exact};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::exec::{Exec, uncancelled};
use crate::base::grid::{Atom, totals};
use crate::base::random::uniforms;
use crate::sample::{BLOCK, Block, MAX_MAGNITUDE, Rows};

/// A `summary` of the `rows` in cells, with the ties that are in those.
pub(super) fn with_ties(rows: &Rows, summary: Summary, mut exec: Exec) -> Result<Summary> {
    /// Up to this many times as many, the values themselves cost less than a risk of finer cells.
    const VALUES_PER_CELL: usize = 8;
    /// With fewer distinct values in the typical stretches, it is quick to count them all.
    const MANY_VALUES: usize = 2_000;
    let (cells, width) = match summary.grading {
        Some(grading) => (Cow::Owned(grading.evened(&summary.atoms)), 1.0),
        None => (Cow::Borrowed(&summary.atoms), summary.cell_width),
    };
    let mut counted = |stretches: &[Range<f64>], are_typical: bool| {
        let mut values = count(rows, stretches, &exec.step(0.5))?;
        values.iter_mut().for_each(|value| value.scale(1.0 / summary.total_weight));
        Ok::<_, Error>(Ties { values, are_typical, uncounted_noise: 1.0 })
    };
    let probe = Probe { rows, cells: &summary.atoms, values: OnceCell::new() };
    let suspects =
        Suspects::of(&cells, width).map(|at| summary.grading.map_or(at, |it| it.value(at)));
    let stretches = suspects.stretches(|stretch| probe.clears(stretch));
    // A long chain repeats its draws everywhere alike, so a part of them will do.
    if stretches == [EVERYWHERE] && rows.len() > 2 * STRETCHES * ROWS_PER_STRETCH {
        let typical = counted(&typical_stretches(&summary.atoms, rows.len()), true)?;
        let [pairs, own] = totals(&typical.values, |it| [it.mass * it.mass, it.self_pairs]);
        if typical.values.len() > MANY_VALUES && are_explained(&cells, width, pairs / own) {
            return Ok(Summary { ties: Some(typical.into()), ..summary });
        }
    }
    let ties = counted(&stretches, false)?;
    Ok(if stretches == [EVERYWHERE] && ties.values.len() <= VALUES_PER_CELL * cells.len() {
        Summary { atoms: ties.values, cell_width: 0.0, grading: None, ..summary }
    } else {
        Summary { ties: Some(ties.into()), ..summary }
    })
}

/// So many give the number of copies of a draw to 2% or 3%.
const STRETCHES: usize = 8;
const ROWS_PER_STRETCH: usize = 4_096;

/// Stretches of equal mass at evenly spaced quantiles of the `cells` of this many `rows`.
fn typical_stretches(cells: &[Atom], rows: usize) -> Vec<Range<f64>> {
    let (half, mut index, mut below) = (ROWS_PER_STRETCH as f64 / rows as f64 / 2.0, 0, 0.0);
    let mut quantile = |share: f64| {
        while index + 1 < cells.len() && below + cells[index].mass < share {
            (index, below) = (index + 1, below + cells[index].mass);
        }
        cells[index].position
    };
    let middles = (0..STRETCHES).map(|k| (k as f64 + 0.5) / STRETCHES as f64);
    middles.map(|middle| quantile(middle - half)..quantile(middle + half)).collect()
}

/// Some √n random rows. As with birthdays in a room, they hold equal pairs if the sample has enough
/// ties to matter. So they tell a narrow peak from ties without counting the values in it.
struct Probe<'a, 'r> {
    rows: &'a Rows<'r>,
    /// The whole sample, with masses that sum to 1.
    cells: &'a [Atom],
    /// Drawn on first use, which most samples never come to.
    values: OnceCell<Vec<Atom>>,
}

impl Probe<'_, '_> {
    /// Whether it shows that a `stretch` has no ties to speak of.
    fn clears(&self, stretch: &Range<f64>) -> bool {
        /// In a lighter stretch, a spike may have too few copies to be drawn twice.
        const LEAST_MASS: f64 = 1.0 / 32.0;
        /// Ties that add a tenth to the variance of counts give 10 to 20 pairs.
        const FEW_PAIRS: f64 = 4.0;
        let total = |atoms: &[Atom], term: fn(f64) -> f64| {
            let index = |x: f64| atoms.partition_point(|atom| atom.position < x);
            totals(&atoms[index(stretch.start)..index(stretch.end)], |atom| [term(atom.mass)])[0]
        };
        let pairs = |copies: f64| copies * (copies - 1.0) / 2.0;
        // With counts, one row is itself a tie.
        !self.rows.has_counts
            && total(self.cells, |mass| mass) > LEAST_MASS
            && Some(self.values.get_or_init(|| self.draw()))
                .is_some_and(|values| !values.is_empty() && total(values, pairs) < FEW_PAIRS)
    }

    fn draw(&self) -> Vec<Atom> {
        const ROWS_PER_ROOT: f64 = 20.0;
        // The steps are random, so that neighbouring rows are drawn too: a chain repeats in those.
        let (length, mut uniform) = (self.rows.len(), uniforms(0));
        let longest_step = 2.0 * (length as f64).sqrt() / ROWS_PER_ROOT;
        let next = |row: &usize| Some(row + 1 + (uniform() * longest_step) as usize);
        let picks = std::iter::successors(Some(0), next).take_while(|&row| row < length);
        let mut values = self.rows.values.pick(&Vec::from_iter(picks));
        values.retain(|value| value.abs() <= MAX_MAGNITUDE);
        let atoms = uncancelled(|exec| exact::atoms(Strays { values, ..Strays::default() }, exec));
        denoised(&atoms).0.into_owned()
    }
}

/// The sums of the weights and of their squares, by the bits of a value. `None` once memory ran out.
type Sums = Option<HashMap<u64, [f64; 2]>>;

/// An atom for each distinct value in the `stretches`, in order, with weights as given.
fn count(rows: &Rows, stretches: &[Range<f64>], exec: &Exec) -> Result<Vec<Atom>> {
    const NANOSECONDS: f64 = 2.0;
    if stretches.is_empty() {
        return Ok(Vec::new());
    }
    let work = |sums: &mut Sums, job: Range<usize>| {
        rows.for_each_block(
            job,
            #[inline(always)]
            |block| {
                sums.take_if(|sums| sums.try_reserve(BLOCK).is_err());
                if let Some(sums) = sums {
                    for stretch in stretches {
                        add(sums, &block, stretch);
                    }
                }
            },
        );
    };
    // Sums of weights depend on their order, so threads must not share them.
    let pass = if rows.weights.is_some() { exec.threads(1) } else { *exec };
    let start = || Some(HashMap::new());
    let mut atoms = Vec::new();
    for sums in pass.share(short_jobs(rows), NANOSECONDS * rows.len() as f64, start, work)? {
        let sums =
            sums.ok_or(Error::new(ErrorKind::TooLarge, "too little memory to count ties"))?;
        atoms.try_reserve_exact(sums.len())?;
        let occupied = sums.into_iter().filter(|(_, [mass, _])| *mass > 0.0);
        atoms.extend(occupied.map(|(bits, [mass, pairs])| {
            let self_pairs = if rows.has_counts { mass } else { pairs };
            Atom { position: f64::from_bits(bits), mass, self_pairs }
        }));
    }
    exact::order(&mut atoms, &exec.finished())?;
    Ok(atoms)
}

#[inline(always)]
fn add(sums: &mut HashMap<u64, [f64; 2]>, block: &Block, stretch: &Range<f64>) {
    const GROUP: usize = u32::BITS as usize;
    // Equal neighbours, as in a chain or at a point mass, are added up before they are looked up.
    let mut run = (f64::NAN, [0.0; 2]);
    let mut end = |(value, [mass, pairs]): (f64, [f64; 2])| {
        if mass > 0.0 {
            // Adding 0 turns −0 into 0.
            let sum = sums.entry((value + 0.0).to_bits()).or_default();
            *sum = [sum[0] + mass, sum[1] + pairs];
        }
    };
    for (values, weights) in block.values.chunks(GROUP).zip(block.weights.chunks(GROUP)) {
        // A branch on each row would be a toss of a coin.
        let mut inside = 0;
        for (lane, &value) in values.iter().enumerate() {
            inside |= u32::from((value >= stretch.start) & (value < stretch.end)) << lane;
        }
        while inside != 0 {
            let lane = inside.trailing_zeros() as usize;
            let (value, weight) = (values[lane], weights[lane]);
            if value != run.0 {
                end(std::mem::replace(&mut run, (value, [0.0; 2])));
            }
            run.1 = [run.1[0] + weight, run.1[1] + weight * weight];
            inside &= inside - 1;
        }
    }
    end(run);
}
