//! The multiscale estimate on data as they come: tied, weighted, dependent, streamed, in any unit.

use kernfold::{Accumulator, ErrorKind, JointFit, Kde, NoteKind};
use rand::RngExt;

use super::multiscale::{fit, modes, outlines};
use crate::support::assert_close;
use crate::support::data;
use crate::support::joint::{Columns, row, sample};
use crate::support::surfaces::{Surface, normal_pdf, total_variation};
use crate::{assert_fails, noted};

pub(super) fn normals(n: usize, seed: u64) -> Columns {
    vec![data::normals(n, seed), data::normals(n, seed + 1000)]
}

fn numbers(text: &str) -> Vec<f64> {
    text.split_whitespace().map(|field| field.parse().unwrap()).collect()
}

fn error_from_normal(fit: &JointFit) -> f64 {
    total_variation(fit, &normals(3_000, 99), |x| {
        normal_pdf(x[0], 0.0, 1.0) * normal_pdf(x[1], 0.0, 1.0)
    })
}

/// The total variation between two fits, from the rows that they were made of.
fn distance(one: &JointFit, other: impl Fn(&[f64]) -> f64, columns: &[Vec<f64>]) -> f64 {
    let gap = |x: Vec<f64>| (one.pdf(&x).unwrap() / other(&x)).ln().abs() / 2.0;
    (0..500).map(|i| gap(row(columns, i))).sum::<f64>() / 500.0
}

#[test]
fn a_column_with_one_value_for_each_group_leaves_no_stripes() {
    let (mut columns, of_groups) = (normals(8_000, 44), data::normals(160, 45));
    columns[0] = Vec::from_iter(of_groups.iter().cycle().take(8_000).copied());
    let smooth = fit(&columns);
    assert_eq!((modes(&smooth), outlines(&smooth, 0.95)), (1, 1));
    assert!(error_from_normal(&smooth) < 0.1);

    // The other column is still judged by its own rows.
    columns[1].iter_mut().take(4_000).for_each(|y| *y += 5.0);
    assert_eq!(outlines(&fit(&columns), 0.5), 2);
}

/// Thousands of rows are (0, 0), and the pieces of those must not line up.
#[test]
fn the_zeros_of_two_counts_leave_no_comb() {
    let mut columns = normals(20_000, 46);
    let rates = data::map(&data::normals(20_000, 47), |z| z * z / 2.0);
    for (column, scale) in columns.iter_mut().zip([50.0, 3.0]) {
        for (x, rate) in column.iter_mut().zip(&rates) {
            *x = (scale * rate + *x * (scale * rate).sqrt()).max(0.0).round();
        }
    }
    let fit = fit(&columns);
    let along = Vec::from_iter((-300..0).map(|k| fit.pdf(&[f64::from(k) / 100.0, 0.0]).unwrap()));
    assert!(along.is_sorted());
}

#[test]
fn a_change_of_step_leaves_no_dip() {
    let mut columns = normals(30_000, 48);
    let two_digits = |x: f64| if x < 99.5 { x.round() } else { 10.0 * (x / 10.0).round() };
    columns[0] = data::map(&columns[0], |z| two_digits(100.0 + 15.0 * z));
    let fit = fit(&columns);
    for x in (90..=115).map(f64::from) {
        let truth = normal_pdf(x, 100.0, 15.0) * normal_pdf(0.0, 0.0, 1.0);
        assert_close(fit.pdf(&[x, 0.0]).unwrap(), truth, 0.1);
    }
}

#[test]
fn rounding_and_heaps_leave_no_stripes() {
    let mut columns = normals(30_000, 1);
    for (k, x) in columns[0].iter_mut().enumerate() {
        let step = if k % 10 < 3 { 0.5 } else { 0.1 };
        *x = (*x / step).round() * step;
    }
    for second_step in [1e-9, 0.5] {
        columns[1] = data::map(&columns[1], |y| (y / second_step).round() * second_step);
        let fit = fit(&columns);
        assert_eq!((modes(&fit), outlines(&fit, 0.5)), (1, 1));
        assert!(error_from_normal(&fit) < 0.03);
    }
}

#[test]
fn a_point_mass_in_a_column_is_a_narrow_ridge() {
    let mut columns = normals(5_000, 2);
    columns[0][..1_500].fill(1.0);
    let fit = fit(&columns);
    assert_eq!(noted(fit.notes(), NoteKind::PointMass), Some(1.0));
    assert!(fit.pdf(&[1.0, 0.0]).unwrap() > 3.0 * fit.pdf(&[1.4, 0.0]).unwrap());
    assert_close(
        fit.pdf(&[-0.5, 0.0]).unwrap(),
        0.7 * normal_pdf(0.5, 0.0, 1.0) * normal_pdf(0.0, 0.0, 1.0),
        0.15,
    );
    assert!(modes(&fit) <= 3, "{}", modes(&fit));
}

#[test]
fn counts_are_repeated_rows_and_those_are_not_structure() {
    let (columns, rng) = (normals(2_000, 3), &mut data::rng(3));
    let counts: Vec<f64> = (0..2_000).map(|_| f64::from(rng.random_range(1..12))).collect();
    let copies = |column: &Vec<f64>| {
        column.iter().zip(&counts).flat_map(|(&x, &k)| vec![x; k as usize]).collect()
    };
    let repeated = fit(&columns.iter().map(copies).collect::<Columns>());
    let counted = Kde::new().fit_joint(sample(&columns).counts(&counts)).unwrap();
    assert!(distance(&counted, |x| repeated.pdf(x).unwrap(), &columns) < 1e-3);
    assert!(error_from_normal(&counted) < 0.04 && modes(&counted) == 1);
}

#[test]
fn the_estimate_follows_the_weights() {
    let wide: Columns =
        normals(20_000, 4).iter().map(|column| data::map(column, |z| 5.0 * z)).collect();
    let weight = |i: usize| (-0.48 * (wide[0][i].powi(2) + wide[1][i].powi(2))).exp();
    let fit = Kde::new()
        .fit_joint(sample(&wide).weights(&Vec::from_iter((0..20_000).map(weight))))
        .unwrap();
    assert!(error_from_normal(&fit) < 0.04 && modes(&fit) == 1);

    let mut weights = vec![1.0; 1_000];
    weights[0] = 1e5;
    let fit = Kde::new().fit_joint(sample(&normals(1_000, 5)).weights(&weights)).unwrap();
    assert!(fit.bandwidth().widths()[0] > 0.5);
}

#[test]
fn a_slow_chain_is_smooth() {
    let mut false_modes = 0;
    for seed in 6..10 {
        let rng = &mut data::rng(seed);
        let columns = [(); 2].map(|()| data::autoregressive(10_000, 0.98, rng));
        let chained = Kde::new().fit_joint(sample(&columns).one_chain()).unwrap();
        assert_eq!((modes(&chained), outlines(&chained, 0.95)), (1, 1));
        false_modes += modes(&fit(&columns)) - 1;
    }
    assert!(false_modes >= 2, "taken as independent, these draws are smooth already");
}

#[test]
fn an_accumulator_sees_the_groups_that_its_boxes_mix() {
    let (mut columns, of_groups) = (normals(150_000, 46), data::normals(600, 47));
    columns[0] = Vec::from_iter(of_groups.iter().cycle().take(150_000).copied());
    let mut stream = Accumulator::with_memory(2, 16 << 20).unwrap();
    stream.push(sample(&columns)).unwrap();
    let smooth = Kde::new().fit_joint(&stream).unwrap();
    assert_eq!((modes(&smooth), outlines(&smooth, 0.95)), (1, 1));
    assert!(error_from_normal(&smooth) < 0.1);
}

#[test]
fn an_accumulator_gives_much_the_same() {
    for (name, n) in [("banana", 1_000), ("banana", 200_000), ("lognormal", 200_000)] {
        let surface = Surface::named(name);
        let (columns, mut stream) =
            (surface.draw(n, &mut data::rng(10)), Accumulator::new(2).unwrap());
        stream.push(sample(&columns)).unwrap();
        let [streamed, whole] =
            [Kde::new().fit_joint(&stream).unwrap(), fit(&columns)].map(|fit| surface.error(&fit));
        assert!(streamed < 1.3 * whole, "{name} {n}: {streamed} {whole}");
    }
}

#[test]
fn order_unit_and_sign_change_nothing() {
    for (name, step) in [("funnel", 1e-12), ("lognormal", 1e-12), ("banana", 0.25)] {
        let mut columns = Surface::named(name).draw(3_000, &mut data::rng(11));
        columns[0] = data::map(&columns[0], |x| (x / step).round() * step);
        let whole = fit(&columns);
        let reversed = columns.iter().rev().map(|column| column.iter().rev().copied().collect());
        let other = fit(&reversed.collect::<Columns>());
        assert!(distance(&whole, |x| other.pdf(&[x[1], x[0]]).unwrap(), &columns) < 1e-6, "{name}");
        let other = fit(&[
            data::map(&columns[0], |x| 1e200 * x),
            data::map(&columns[1], |y| 1e-200 * (y + 7.0)),
        ]);
        let pdf = |x: &[f64]| other.pdf(&[1e200 * x[0], 1e-200 * (x[1] + 7.0)]).unwrap();
        assert!(distance(&whole, pdf, &columns) < 1e-6, "{name}");
        let other = fit(&[columns[0].clone(), data::map(&columns[1], |y| -y)]);
        assert!(
            distance(&whole, |x| other.pdf(&[x[0], -x[1]]).unwrap(), &columns) < 0.02,
            "{name}"
        );
        let other = fit(&[columns[0][1..].to_vec(), columns[1][1..].to_vec()]);
        assert!(distance(&whole, |x| other.pdf(x).unwrap(), &columns) < 0.02, "{name}");
    }
}

#[test]
fn a_wild_value_does_not_move_the_rest() {
    let mut columns = normals(3_000, 12);
    columns[1][0] = -1e9;
    assert!(error_from_normal(&fit(&columns)) < 0.05);
}

#[test]
fn few_rows_give_one_bump_and_degenerate_ones_an_error() {
    for n in 3..14 {
        assert_eq!(modes(&fit(&normals(n, n as u64))), 1, "{n}");
    }
    let x = data::normals(100, 13);
    let line = Kde::new().fit_joint(sample(&[x.clone(), data::map(&x, |x| 2.0 * x)]));
    assert_fails(line, ErrorKind::NoSpread, "collinear", None);
    assert_fails(
        Kde::new().fit_joint(sample(&[x, vec![1.0; 100]])),
        ErrorKind::NoSpread,
        "constant",
        None,
    );
}

/// With weights every row is copied, and without them the rows are read where they are.
#[test]
fn a_large_sample_gives_the_same_by_either_route() {
    for name in ["banana", "lognormal", "peaked"] {
        let mut columns = Surface::named(name).draw(70_000, &mut data::rng(14));
        let copied = Kde::new().fit_joint(sample(&columns).weights(&vec![2.0; 70_000])).unwrap();
        columns.iter_mut().for_each(|column| column.push(f64::NAN));
        let read = Kde::new().fit_joint(sample(&columns).drop_non_finite(true)).unwrap();
        assert!(distance(&read, |x| copied.pdf(x).unwrap(), &columns) < 0.01, "{name}");
        assert_eq!((read.size(), noted(read.notes(), NoteKind::Dropped)), (7e4, Some(1.0)));
        assert_eq!(JointFit::from_bytes(&read.to_bytes()).unwrap().effective_size(), 7e4);
        assert_eq!(Kde::new().fit_joint(sample(&columns)).unwrap_err().row, Some(70_000));
    }
}

#[test]
fn the_repeats_of_a_long_metropolis_chain_are_not_structure() {
    let thrice = |column: &Vec<f64>| column.iter().flat_map(|&x| [x; 3]).collect();
    let fit = fit(&normals(25_000, 15).iter().map(thrice).collect::<Columns>());
    assert!(error_from_normal(&fit) < 0.015 && modes(&fit) == 1);
}

/// The picks from a sample must not keep step with the way that its ties are spread.
#[test]
fn whole_years_leave_no_stripes_at_any_size() {
    let rng = &mut data::rng(16);
    let age = |_| f64::from(rng.random_range(10..33) + rng.random_range(10..33));
    let columns = [Vec::from_iter((0..36_000).map(age)), data::normals(36_000, 17)];
    for n in (29_000..36_000).step_by(1_000) {
        let fit = fit(&columns.clone().map(|column| column[..n].to_vec()));
        assert_eq!((modes(&fit), outlines(&fit, 0.5)), (1, 1), "{n}");
    }
}

#[test]
fn brackets_leave_no_stripes() {
    let tally = numbers(include_str!("../../data/incomes.txt"));
    let incomes = tally.chunks(2).flat_map(|pair| vec![pair[0]; pair[1] as usize]).collect();
    let fit = fit(&[incomes, data::normals(996, 18)]);
    assert_eq!((modes(&fit), outlines(&fit, 0.5)), (1, 1));
}

#[test]
fn the_clusters_of_real_data_have_a_mass_of_one() {
    let values = numbers(include_str!("../../data/quakes.txt"));
    let columns = [0, 1].map(|axis| Vec::from_iter(values[axis..].iter().copied().step_by(2)));
    let (whole, at) = (fit(&columns), row(&columns, 0));
    let opened = JointFit::from_bytes(&whole.to_bytes()).unwrap();
    assert_eq!(opened.pdf(&at).unwrap(), whole.pdf(&at).unwrap());
}

#[test]
fn a_skewed_column_keeps_its_spread() {
    // Percentages that crowd towards zero, and so are mapped, but stop at 100.
    let rng = &mut data::rng(40);
    for n in [100, 1_000] {
        let shares = Vec::from_iter((0..n).map(|_| 100.0 * rng.random::<f64>().powi(3)));
        let incomes = data::map(&data::normals(n, 41), |z| (1.2 * z).exp());
        let columns = vec![shares, incomes];
        let fit = Kde::new().fit_joint(sample(&columns)).unwrap();
        let variances = fit.variance(&kernfold::Exec::default()).unwrap();
        for (column, variance) in columns.iter().zip([variances[0], variances[3]]) {
            let mean = column.iter().sum::<f64>() / n as f64;
            let own = column.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / n as f64;
            assert_close(variance.sqrt(), own.sqrt(), 0.35);
        }
    }
}
