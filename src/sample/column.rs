//! A borrowed column of numbers, of any supported type and stride.

use std::ops::Range;

use ndarray::{Array1, ArrayView1, s};

use crate::base::error::{Error, ErrorKind, Result, ensure};
use crate::base::exec::{Exec, vectorised};

/// Rows converted at a time: few enough to stay in the first-level cache.
pub(crate) const BLOCK: usize = 512;

/// A view of one variable. It is never copied whole: values become `f64` a block at a time.
#[derive(Clone, Copy, Debug)]
pub enum Column<'a> {
    /// Double precision.
    F64(ArrayView1<'a, f64>),
    /// Single precision.
    F32(ArrayView1<'a, f32>),
    /// 32-bit integers.
    I32(ArrayView1<'a, i32>),
    /// 64-bit integers, rounded to the nearest `f64` beyond 2⁵³.
    I64(ArrayView1<'a, i64>),
}

/// Evaluates `$body` with `$view` bound to the typed view, and `$widen` to its conversion.
macro_rules! with_view {
    ($column:expr, |$view:ident, $widen:pat_param| $body:expr) => {
        match $column {
            Column::F64($view) => with_view!(@ $widen, |value: f64| value, $body),
            Column::F32($view) => with_view!(@ $widen, <f64 as From<f32>>::from, $body),
            Column::I32($view) => with_view!(@ $widen, <f64 as From<i32>>::from, $body),
            Column::I64($view) => with_view!(@ $widen, |value: i64| value as f64, $body),
        }
    };
    (@ $widen:pat_param, $conversion:expr, $body:expr) => {{
        let $widen = $conversion;
        $body
    }};
}

impl<'a> Column<'a> {
    /// The same view, for a shorter time.
    pub(crate) fn reborrow<'b>(self) -> Column<'b>
    where
        'a: 'b,
    {
        with_view!(self, |view, _| view.reborrow().into())
    }

    /// A view of some of the rows.
    pub(crate) fn slice(self, rows: Range<usize>) -> Self {
        with_view!(self, |view, _| view.slice_move(s![rows]).into())
    }

    /// The rows at which the value differs from the one before.
    pub(crate) fn changes(&self) -> impl Iterator<Item = usize> {
        #[inline(always)]
        fn is_constant<T: PartialEq + Copy>(view: ArrayView1<T>, rows: Range<usize>) -> bool {
            let first = view[rows.start];
            let all_equal = |so_far: bool, &value: &T| so_far & (value == first);
            match view.as_slice() {
                Some(values) => values[rows].iter().fold(true, all_equal),
                None => view.slice(s![rows]).iter().fold(true, all_equal),
            }
        }
        let blocks = pieces(1..self.len(), BLOCK).filter(move |rows| {
            !with_view!(self, |view, _| vectorised(
                #[inline(always)]
                || is_constant(*view, rows.start - 1..rows.end)
            ))
        });
        blocks.flatten().filter(move |&row| self.identity(row) != self.identity(row - 1))
    }

    /// A key that only equal values share, even integers too large for `f64` to tell apart.
    pub(crate) fn identity(&self, row: usize) -> u64 {
        match self {
            Self::I64(view) => view[row].cast_unsigned(),
            _ => (self.get(row) + 0.0).to_bits(),
        }
    }

    /// The number of rows.
    pub fn len(&self) -> usize {
        with_view!(self, |view, _| view.len())
    }

    /// Whether there are no rows.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn get(&self, row: usize) -> f64 {
        with_view!(self, |view, widen| widen(view[row]))
    }

    pub(crate) fn pick(&self, rows: &[usize]) -> Vec<f64> {
        with_view!(self, |view, widen| rows.iter().map(|&row| widen(view[row])).collect())
    }

    /// At most [`BLOCK`] rows as `f64`: in place where the layout allows, else in `buffer`.
    #[inline(always)]
    pub(crate) fn block<'s>(&'s self, rows: Range<usize>, buffer: &'s mut Vec<f64>) -> &'s [f64] {
        if let Self::F64(view) = self
            && let Some(values) = view.as_slice()
        {
            return &values[rows];
        }
        buffer.clear();
        with_view!(self, |view, widen| match view.as_slice() {
            Some(values) => buffer.extend(values[rows].iter().map(|&value| widen(value))),
            None => view.slice(s![rows]).iter().for_each(|&value| buffer.push(widen(value))),
        });
        buffer
    }

    /// Writes `f` of each value to `out`, on as many threads as a cost of `nanoseconds` each repays.
    pub(crate) fn map_into(
        &self,
        out: &mut [f64],
        nanoseconds: f64,
        exec: &Exec,
        f: impl Fn(f64) -> f64 + Sync,
    ) -> Result<()> {
        let (given, room) = (self.len(), out.len());
        ensure!(given == room, LengthMismatch, "{given} points, but room for {room} values");
        exec.share_slices(out, nanoseconds, |first, out| {
            let mut buffer = Vec::new();
            for (start, out) in (first..).step_by(BLOCK).zip(out.chunks_mut(BLOCK)) {
                let values = self.block(start..start + out.len(), &mut buffer);
                vectorised(
                    #[inline(always)]
                    || {
                        for (result, &value) in out.iter_mut().zip(values) {
                            *result = f(value);
                        }
                    },
                );
            }
        })
    }
}

/// Writes `f` of each row of two or three `columns` to `out`, like [`Column::map_into`].
pub(crate) fn map_rows_into(
    columns: &[Column],
    out: &mut [f64],
    nanoseconds: f64,
    exec: &Exec,
    f: impl Fn([f64; 3]) -> f64 + Sync,
) -> Result<()> {
    map_blocks_into(columns, out, nanoseconds, exec, |[xs, ys, zs], out| {
        (0..out.len()).for_each(|row| out[row] = f([xs[row], ys[row], zs[row]]));
    })
}

/// The same for a function of up to [`BLOCK`] rows at a time.
pub(crate) fn map_blocks_into(
    columns: &[Column],
    out: &mut [f64],
    nanoseconds: f64,
    exec: &Exec,
    f: impl Fn([&[f64]; 3], &mut [f64]) + Sync,
) -> Result<()> {
    for (index, column) in columns.iter().enumerate() {
        let (given, room) = (column.len(), out.len());
        if given != room {
            let message = format!("{given} points, but room for {room} values");
            return Err(Error::new(ErrorKind::LengthMismatch, message).at_column(index));
        }
    }
    exec.share_slices(out, nanoseconds, |first, out| {
        let mut buffers: [Vec<f64>; 3] = Default::default();
        for (first, out) in (first..).step_by(BLOCK).zip(out.chunks_mut(BLOCK)) {
            let mut axes = [&[0.0; BLOCK][..out.len()]; 3];
            for ((axis, column), buffer) in axes.iter_mut().zip(columns).zip(&mut buffers) {
                *axis = column.block(first..first + out.len(), buffer);
            }
            f(axes, out);
        }
    })
}

/// Cuts `rows` into ranges of at most `size`.
pub(crate) fn pieces(
    rows: Range<usize>,
    size: usize,
) -> impl ExactSizeIterator<Item = Range<usize>> {
    let end = rows.end;
    rows.step_by(size).map(move |start| start..end.min(start + size))
}

macro_rules! columns_of {
    ($($element:ty => $variant:ident),+) => {$(
        impl<'a> From<ArrayView1<'a, $element>> for Column<'a> {
            fn from(view: ArrayView1<'a, $element>) -> Self {
                Self::$variant(view)
            }
        }
        columns_of!(@ $variant: [] [$element]);
        columns_of!(@ $variant: [] Vec<$element>);
        columns_of!(@ $variant: [] Array1<$element>);
        columns_of!(@ $variant: [const N: usize] [$element; N]);
    )+};
    (@ $variant:ident: [$($generics:tt)*] $owner:ty) => {
        impl<'a, $($generics)*> From<&'a $owner> for Column<'a> {
            fn from(values: &'a $owner) -> Self {
                Self::$variant(values.into())
            }
        }
    };
}
columns_of!(f64 => F64, f32 => F32, i32 => I32, i64 => I64);
