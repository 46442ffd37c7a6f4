//! A joint fit as a whole distribution. No query depends on a viewing window.

mod contours;
mod distribution;
mod modes;
mod multiscale;
mod transformed;

pub use contours::Contour;
pub use modes::JointMode;

use super::Quantity;
use crate::base::error::{Result, ensure};
use crate::base::exec::Exec;
use crate::estimate::space::{Form, JointDensity};
use crate::sample::{Column, map_blocks_into, map_rows_into};

impl JointDensity {
    /// Writes a quantity at each row of `points`, a column for each axis, to `out`.
    ///
    /// [`Quantity::Bandwidth`] is the factor by which the kernel of an observation there is
    /// widened. Probabilities, quantiles and derivatives are for one dimension only.
    pub fn evaluate(
        &self,
        quantity: Quantity,
        points: &[Column],
        out: &mut [f64],
        exec: &Exec,
    ) -> Result<()> {
        /// About how long a logarithm takes where it needs a direct sum.
        const FAR_NANOSECONDS: f64 = 2000.0;
        self.check_axes(points.len(), "columns of points")?;
        ensure!(
            matches!(quantity, Quantity::Pdf | Quantity::LogPdf | Quantity::Bandwidth),
            Unsupported,
            "probabilities, quantiles and derivatives are for one dimension; take a marginal"
        );
        let nanoseconds = self.prepare(&exec.starting())?;
        match (quantity, &self.form) {
            (Quantity::Pdf, Form::Mixture(mixture)) => {
                map_blocks_into(points, out, nanoseconds, exec, |x, out| mixture.pdfs(x, out))
            }
            (Quantity::Pdf, _) => {
                map_rows_into(points, out, nanoseconds, exec, |x| self.pdf_at(x.into()))
            }
            (Quantity::LogPdf, Form::Mixture(mixture)) => {
                let logarithm = mixture.logarithm(&exec.starting())?;
                map_rows_into(points, out, nanoseconds + FAR_NANOSECONDS, exec, |x| {
                    logarithm(x.into())
                })
            }
            (Quantity::LogPdf, Form::Multiscale(estimate)) => {
                map_rows_into(points, out, nanoseconds, exec, |x| estimate.log_density(x.into()))
            }
            (Quantity::LogPdf, Form::Transformed(it)) => it.log_pdf_at_each(points, out, exec),
            _ => map_rows_into(points, out, nanoseconds, exec, |x| self.scale_at(x.into())),
        }
    }
}
