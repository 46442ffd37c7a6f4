//! The stored forms of fits and accumulators.

use kernfold::{Accumulator, ErrorKind, Fit, Kde, Kernel, Method, NoteKind, kde};

use crate::support::assert_close;
use crate::support::data::{self, Shape};
use crate::support::joint::JointSum;
use crate::support::oracle::DirectSum;
use crate::{assert_fails, default_view, noted};

/// Replaces the checksum, so that a change gets past it.
pub fn reseal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len().saturating_sub(4));
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn a_fit_comes_back_bit_for_bit() {
    let rng = &mut data::rng(80);
    for (shape, kernel) in Shape::ALL.into_iter().zip(Kernel::ALL.into_iter().cycle()) {
        let fit = Kde::new().kernel(kernel).fit(&shape.draw(5_000, rng)).unwrap();
        let opened = Fit::from_bytes(&fit.to_bytes()).unwrap();
        assert!(default_view(&opened) == default_view(&fit));
        assert_eq!((opened.notes(), opened.method()), (fit.notes(), fit.method()));
        assert_eq!((opened.size(), opened.effective_size()), (5000.0, 5000.0));
    }
}

#[test]
fn the_sample_of_version_1_opens() {
    let fit = Fit::from_bytes(include_bytes!("../data/eruptions-v1.kernfold")).unwrap();
    assert_eq!((fit.kernel(), fit.method()), (Kernel::Gaussian, Some(Method::Lscv)));
    assert_eq!((fit.size(), fit.tol()), (272.0, 1e-4));
    assert_close(fit.bandwidth(), 0.102627, 1e-3);
    assert_close(noted(fit.notes(), NoteKind::Rounded).unwrap(), 0.017, 1e-9);
    let direct = DirectSum::new(&data::eruptions(), None, Kernel::Gaussian, fit.bandwidth());
    assert_close(fit.pdf(4.45), direct.pdf(4.45), 1e-4);
}

/// One holds its observations, and the other their counts in cells.
#[test]
fn the_unsorted_samples_of_version_2_open() {
    let values = data::lehmer_normal(2_100);
    let direct = DirectSum::new(&values, None, Kernel::Rectangular, 0.3);
    let rows = include_bytes!("../data/rectangular-rows-v2.kernfold").as_slice();
    let cells = include_bytes!("../data/rectangular-cells-v2.kernfold").as_slice();
    for (bytes, tol) in [(rows, 1e-4), (cells, 0.02)] {
        let fit = Fit::from_bytes(bytes).unwrap();
        assert_eq!((fit.size(), fit.tol()), (2_100.0, tol));
        assert_close(fit.pdf(0.1), direct.pdf(0.1), tol);
    }
}

#[test]
fn truncation_and_flipped_bits_are_refused() {
    let bytes = kde(&data::galaxies()).unwrap().to_bytes();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        for damaged in [&bytes[..at], &flipped] {
            assert_eq!(Fit::from_bytes(damaged).unwrap_err().kind, ErrorKind::BadStoredForm);
        }
    }
}

#[test]
fn later_versions_and_sections_are_refused_unless_optional() {
    let bytes = kde(&data::galaxies()).unwrap().to_bytes();
    let with_section = |tag: &[u8]| reseal([&bytes[..12], tag, &[0; 8], &bytes[12..]].concat());
    assert!(Fit::from_bytes(&with_section(b"xtra")).is_ok());
    for newer in [with_section(b"XTRA"), reseal([&bytes[..8], &[99], &bytes[9..]].concat())] {
        assert!(Fit::from_bytes(&newer).unwrap_err().message.contains("upgrade"));
    }
}

/// Each has more rows than its budget keeps exactly.
#[test]
fn the_accumulators_of_version_1_open() {
    let line =
        Accumulator::from_bytes(include_bytes!("../data/accumulator-1d-v1.kernfold")).unwrap();
    let plane =
        Accumulator::from_bytes(include_bytes!("../data/accumulator-2d-v1.kernfold")).unwrap();
    let columns = Vec::from_iter(data::lehmer_normal(6_000).chunks(3_000).map(<[f64]>::to_vec));
    assert_eq!((line.size(), plane.size(), plane.memory()), (3_000.0, 3_000.0, 1 << 18));

    let options = Kde::new().bandwidth(1.5);
    let direct = DirectSum::new(&columns[0], None, Kernel::Gaussian, 1.5);
    assert_close(options.fit(&line).unwrap().pdf(1.0), direct.pdf(1.0), 1e-4);
    let direct = JointSum::new(&columns, None, Kernel::Gaussian, &[2.25, 0.0, 0.0, 2.25]);
    let fit = options.fit_joint(&plane).unwrap();
    assert_close(fit.pdf(&[0.5, -0.5]).unwrap(), direct.pdf(&[0.5, -0.5]), 1e-3);
}

#[test]
fn a_damaged_or_newer_accumulator_is_refused() {
    let bytes = include_bytes!("../data/accumulator-1d-v1.kernfold");
    let newer = reseal([&bytes[..8], &[2], &bytes[9..]].concat());
    let fit = include_bytes!("../data/eruptions-v1.kernfold");
    for (bytes, words) in
        [(&bytes[..999], "damaged"), (&newer, "upgrade"), (fit, "not a stored accumulator")]
    {
        assert_fails(Accumulator::from_bytes(bytes), ErrorKind::BadStoredForm, words, None);
    }
}
