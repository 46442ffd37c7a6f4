//! The stored form of a fit.

use kernfold::{ErrorKind, Fit, Kde, Kernel, Method, NoteKind, kde};

use crate::support::assert_close;
use crate::support::data::{self, Shape};
use crate::support::oracle::DirectSum;
use crate::{default_view, noted};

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
