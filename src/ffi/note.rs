//! Notes: what was found in the data, and what was done about it.

use std::ffi::{CStr, CString};
use std::ptr;

use libc::c_char;

use super::error::index;
use super::names::c_string;
use crate::{Note, NoteKind};

/// One of `KERNFOLD_NOTE_*`. Later versions may add kinds.
pub type kernfold_note_kind = i32;

/// Observations that were not finite were dropped; `value` is their number.
pub const KERNFOLD_NOTE_DROPPED: kernfold_note_kind = 0;
/// The data are rounded; `value` is the step.
pub const KERNFOLD_NOTE_ROUNDED: kernfold_note_kind = 1;
/// Values repeat; `value` is the number of independent observations that they are worth.
pub const KERNFOLD_NOTE_REPEATED: kernfold_note_kind = 2;
/// Some of the data are rounded more coarsely than the rest; `value` is the coarse step.
pub const KERNFOLD_NOTE_HEAPED: kernfold_note_kind = 3;
/// `value` holds far more than its share of the data, and did not set the bandwidth.
pub const KERNFOLD_NOTE_POINT_MASS: kernfold_note_kind = 4;
/// The score has several minima; `value` is their number.
pub const KERNFOLD_NOTE_SEVERAL_MINIMA: kernfold_note_kind = 5;
/// The score has no usable minimum; `value` is the bandwidth taken instead.
pub const KERNFOLD_NOTE_NO_MINIMUM: kernfold_note_kind = 6;
/// The nodes are too far apart to show the estimate; `value` is their spacing.
pub const KERNFOLD_NOTE_COARSE_WINDOW: kernfold_note_kind = 7;
/// Isolated observations set the bandwidth, or it leaves many isolated; `value` is their number.
pub const KERNFOLD_NOTE_ISOLATED: kernfold_note_kind = 8;
/// The chains have barely explored their target; `value` is their effective size.
pub const KERNFOLD_NOTE_POOR_MIXING: kernfold_note_kind = 9;
/// An accumulator kept sparse data in cells too wide for log densities there; `value` is their
/// share of the mass.
pub const KERNFOLD_NOTE_COARSE_TAILS: kernfold_note_kind = 10;
/// The default window leaves out far observations; `value` is their share of the sample.
pub const KERNFOLD_NOTE_OUTSIDE_WINDOW: kernfold_note_kind = 11;
/// The density rises without limit at an edge, so a rule gave the bandwidth; `value` is the edge.
pub const KERNFOLD_NOTE_POLE: kernfold_note_kind = 12;
/// A few observations have nearly all of the weight; `value` is the effective size.
pub const KERNFOLD_NOTE_UNEVEN_WEIGHTS: kernfold_note_kind = 13;
/// An accumulator's cells were too wide for the default `tol`; `value` is the one that holds.
pub const KERNFOLD_NOTE_RAISED_TOL: kernfold_note_kind = 14;

/// Something that a user should know about a result. It belongs to the handle that it came from.
#[repr(C)]
pub struct kernfold_note {
    /// What the note is about.
    pub kind: kernfold_note_kind,
    /// The row concerned, from 0, or `KERNFOLD_NO_INDEX`.
    pub row: i64,
    /// The column concerned, from 0, or `KERNFOLD_NO_INDEX`.
    pub column: i64,
    /// The figure that the kind names.
    pub value: f64,
    /// The note in words, in UTF-8.
    pub message: *const c_char,
}

/// Notes in C's layout, with the strings that they point to.
pub(super) struct Notes {
    pub(super) items: Vec<kernfold_note>,
    _messages: Vec<CString>,
}

impl Notes {
    pub(super) fn new(notes: &[Note]) -> Self {
        let messages: Vec<_> = notes.iter().map(|note| c_string(&note.message)).collect();
        let convert = |(note, message): (&Note, &CString)| kernfold_note {
            kind: code(note.kind),
            row: index(note.row),
            column: index(note.column),
            value: note.value,
            message: message.as_ptr(),
        };
        Self { items: notes.iter().zip(&messages).map(convert).collect(), _messages: messages }
    }
}

fn code(kind: NoteKind) -> kernfold_note_kind {
    match kind {
        NoteKind::Dropped => KERNFOLD_NOTE_DROPPED,
        NoteKind::Rounded => KERNFOLD_NOTE_ROUNDED,
        NoteKind::Repeated => KERNFOLD_NOTE_REPEATED,
        NoteKind::Heaped => KERNFOLD_NOTE_HEAPED,
        NoteKind::PointMass => KERNFOLD_NOTE_POINT_MASS,
        NoteKind::SeveralMinima => KERNFOLD_NOTE_SEVERAL_MINIMA,
        NoteKind::NoMinimum => KERNFOLD_NOTE_NO_MINIMUM,
        NoteKind::CoarseWindow => KERNFOLD_NOTE_COARSE_WINDOW,
        NoteKind::Isolated => KERNFOLD_NOTE_ISOLATED,
        NoteKind::PoorMixing => KERNFOLD_NOTE_POOR_MIXING,
        NoteKind::OutsideWindow => KERNFOLD_NOTE_OUTSIDE_WINDOW,
        NoteKind::CoarseTails => KERNFOLD_NOTE_COARSE_TAILS,
        NoteKind::Pole => KERNFOLD_NOTE_POLE,
        NoteKind::UnevenWeights => KERNFOLD_NOTE_UNEVEN_WEIGHTS,
        NoteKind::RaisedTol => KERNFOLD_NOTE_RAISED_TOL,
    }
}

/// The name of a kind of note, such as "point_mass", or null if there is no such kind.
#[unsafe(no_mangle)]
pub extern "C" fn kernfold_note_name(kind: kernfold_note_kind) -> *const c_char {
    let name: &CStr = match kind {
        KERNFOLD_NOTE_DROPPED => c"dropped",
        KERNFOLD_NOTE_ROUNDED => c"rounded",
        KERNFOLD_NOTE_REPEATED => c"repeated",
        KERNFOLD_NOTE_HEAPED => c"heaped",
        KERNFOLD_NOTE_POINT_MASS => c"point_mass",
        KERNFOLD_NOTE_SEVERAL_MINIMA => c"several_minima",
        KERNFOLD_NOTE_NO_MINIMUM => c"no_minimum",
        KERNFOLD_NOTE_COARSE_WINDOW => c"coarse_window",
        KERNFOLD_NOTE_ISOLATED => c"isolated",
        KERNFOLD_NOTE_POOR_MIXING => c"poor_mixing",
        KERNFOLD_NOTE_OUTSIDE_WINDOW => c"outside_window",
        KERNFOLD_NOTE_COARSE_TAILS => c"coarse_tails",
        KERNFOLD_NOTE_POLE => c"pole",
        KERNFOLD_NOTE_UNEVEN_WEIGHTS => c"uneven_weights",
        KERNFOLD_NOTE_RAISED_TOL => c"raised_tol",
        _ => return ptr::null(),
    };
    name.as_ptr()
}
