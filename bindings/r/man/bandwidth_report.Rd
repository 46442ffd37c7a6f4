\name{bandwidth_report}
\alias{bandwidth_report}
\alias{print.kernfold_report}
\alias{plot.kernfold_report}
\alias{as.data.frame.kernfold_report}
\title{How a bandwidth was selected}
\description{
  Selects a bandwidth and keeps the score curve, its minima and the notes. The
  plot marks each minimum with a dot and the chosen bandwidth with a dashed line.
}
\usage{
bandwidth_report(x, method = "auto", ...)

\method{print}{kernfold_report}(x, digits = 4L, ...)

\method{plot}{kernfold_report}(x, main = NULL, xlab = "Bandwidth", ylab = "Score",
     log = "x", type = "l", xlim = NULL, ylim = NULL, ...)

\method{as.data.frame}{kernfold_report}(x, row.names = NULL, optional = FALSE, ...)
}
\arguments{
  \item{x}{the sample, as for \code{\link{kde}}; for the methods, a report.}
  \item{method}{a method's name: see \code{\link{bandwidth}}.}
  \item{\dots}{for \code{bandwidth_report}, as for \code{\link{bandwidth}}; for
    \code{plot}, graphical parameters.}
  \item{digits}{the number of significant digits to print.}
  \item{main, xlab, ylab, log, type}{as for \code{\link{plot.default}}.}
  \item{xlim, ylim}{the ranges to show; by default the valley around the minima.
    \code{xlim = range(x$curve$bw)} shows the whole search.}
  \item{row.names, optional}{as for \code{\link{as.data.frame}}.}
}
\value{
  A list of class \code{"kernfold_report"}.
  \item{bw, method}{the bandwidth, times \code{adjust}, and the method's name.}
  \item{H}{for two or three columns, the kernel's covariance matrix.}
  \item{curve, minima}{data frames of \code{bw} and \code{score}, by increasing
    bandwidth. They are empty for a rule such as \code{"silverman"}, and for two or
    three columns.}
  \item{notes}{as from \code{\link{kde}}.}
  \code{as.data.frame} returns the curve.
}
\examples{
report <- bandwidth_report(faithful$eruptions, "lscv")
report
plot(report)
}
\keyword{smooth}
