//! What went wrong, and what was done about awkward data.

use serde::{Deserialize, Serialize};

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// No observation is left to estimate from.
    Empty,
    /// An observation is NaN or infinite.
    NotFinite,
    /// A bandwidth must be selected, but all observations are equal.
    NoSpread,
    /// A weight is negative or not finite, or all are zero.
    BadWeight,
    /// The bandwidth is not a positive, finite number.
    BadBandwidth,
    /// Another argument is out of range.
    BadArgument,
    /// Two inputs that go together differ in length.
    LengthMismatch,
    /// The job is past a stated limit.
    TooLarge,
    /// The options are valid, but not together.
    Unsupported,
    /// The progress callback asked to stop.
    Cancelled,
    /// Stored bytes are damaged, or from a newer version.
    BadStoredForm,
    /// An observation is outside the bounds, or is one that a family of distributions cannot give.
    OutOfSupport,
    /// An accumulator's cells are too wide for the tolerance at this bandwidth.
    TooCoarse,
}

/// A failure, with its cause and its place in the input.
///
/// The place is kept out of the message so that each language can count in its own way.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}{}{}{}", place("row", *row), place("column", *column), along_with(related))]
#[non_exhaustive]
pub struct Error {
    /// The cause, for programs.
    pub kind: ErrorKind,
    /// The cause and the way out, for people.
    pub message: String,
    /// The observation at fault, counted from 0.
    pub row: Option<usize>,
    /// The column at fault, counted from 0.
    pub column: Option<usize>,
    /// Other columns that share the fault, such as those that `column` is collinear with.
    pub related: Vec<usize>,
}

fn along_with(columns: &[usize]) -> String {
    columns.iter().map(|&column| place("with column", Some(column))).collect()
}

fn place(name: &str, index: Option<usize>) -> String {
    index.map_or_else(String::new, |index| format!(" ({name} {index})"))
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), row: None, column: None, related: Vec::new() }
    }

    pub(crate) fn at_row(self, row: usize) -> Self {
        Self { row: Some(row), ..self }
    }

    pub(crate) fn at_column(self, column: usize) -> Self {
        Self { column: Some(column), ..self }
    }
}

impl From<std::collections::TryReserveError> for Error {
    fn from(_: std::collections::TryReserveError) -> Self {
        Self::new(ErrorKind::TooLarge, "there is not enough memory for this job")
    }
}

/// Returns an [`Error`] of the given kind, with a formatted message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::base::error::Error::new(
                $crate::base::error::ErrorKind::$kind,
                format!($($message)+),
            ));
        }
    };
}
pub(crate) use ensure;

/// Finds the choice with this name, in any case, or lists the choices.
pub(crate) fn parse_name<T: Copy>(
    what: &str,
    text: &str,
    choices: &[T],
    name: fn(T) -> &'static str,
) -> Result<T> {
    let found = choices.iter().find(|&&choice| name(choice).eq_ignore_ascii_case(text));
    found.copied().ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|&choice| name(choice)).collect();
        let message = format!("unknown {what} {text:?}; choose from {}", names.join(", "));
        Error::new(ErrorKind::BadArgument, message)
    })
}

/// What a [`Note`] is about. Each kind says what the note's `value` holds.
// Stored fits hold the position of a variant, so new ones go last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum NoteKind {
    /// NaN or infinite observations were dropped on request: their number.
    Dropped,
    /// The data are rounded: the step.
    Rounded,
    /// Values repeat: the number of independent observations that they are worth.
    Repeated,
    /// Some values are rounded more coarsely than the rest: the coarse step.
    Heaped,
    /// Single values hold far more than their share, and did not set the bandwidth: the heaviest.
    PointMass,
    /// The score has several minima: their number.
    SeveralMinima,
    /// The score has no usable minimum: the bandwidth taken instead.
    NoMinimum,
    /// The nodes are too far apart to show the estimate: their spacing.
    CoarseWindow,
    /// Isolated observations set the bandwidth, or it leaves many of them isolated: their number.
    Isolated,
    /// The chains have barely explored their target: their effective size.
    PoorMixing,
    /// Sparse data were kept in cells too wide for log densities there: their share of the mass.
    CoarseTails,
    /// The default window leaves out far observations: their share of the sample.
    OutsideWindow,
    /// Only in fits stored by release 0.1, whose bandwidth a rule gave beside a pole: its place.
    Pole,
    /// A few observations have nearly all of the weight: the effective size.
    UnevenWeights,
    /// An accumulator's cells were too wide for the default `tol`: the one that holds.
    RaisedTol,
}

/// Something about a result that its user should know.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    /// The subject, for programs.
    pub kind: NoteKind,
    /// What was found and what was done, for people.
    pub message: String,
    /// The figure that [`NoteKind`] names.
    pub value: f64,
    /// The observation concerned, counted from 0.
    pub row: Option<usize>,
    /// The column concerned, counted from 0.
    pub column: Option<usize>,
}

impl Note {
    pub(crate) fn new(kind: NoteKind, value: f64, message: String) -> Self {
        Self { kind, message, value, row: None, column: None }
    }

    pub(crate) fn at_column(self, column: usize) -> Self {
        Self { column: Some(column), ..self }
    }

    /// The note on rows dropped on request, if there were any.
    pub(crate) fn dropped(count: usize) -> Option<Self> {
        let message = || format!("missing or infinite observations dropped: {count}");
        (count > 0).then(|| Self::new(NoteKind::Dropped, count as f64, message()))
    }
}

/// Shows a number in a message: four significant digits, whatever its size.
pub(crate) struct Brief(pub f64);

impl std::fmt::Display for Brief {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let rounded: f64 = format!("{:.3e}", self.0).parse().unwrap_or(self.0);
        if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
            write!(formatter, "{rounded}")
        } else {
            write!(formatter, "{rounded:e}")
        }
    }
}
