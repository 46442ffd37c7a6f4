\name{kde}
\alias{kde}
\title{Kernel density estimate}
\description{
  Estimates the density of a sample. It takes the arguments of
  \code{\link[stats]{density}}, and its result works wherever that of
  \code{density} does.
}
\usage{
kde(x, bw = "auto", adjust = 1, kernel = "gaussian", weights = NULL, ...,
    counts = NULL, n = NULL, from = NULL, to = NULL, cut = 4, tol = NULL,
    na.rm = FALSE, threads = NULL)
}
\arguments{
  \item{x}{a numeric vector, or a matrix or data frame of one column.}
  \item{bw}{the bandwidth, which is the kernel's standard deviation, or the name
    of a method that selects it: see \code{\link{bandwidth}}.}
  \item{adjust}{a factor on the bandwidth.}
  \item{kernel}{a name from \code{\link{kernel_table}}, or the start of one.}
  \item{weights}{non-negative importance weights, one for each observation.
    Their scale does not matter.}
  \item{\dots}{\code{density}'s \code{window}, \code{width}, \code{give.Rkern}
    and \code{warnWbw}. Any other argument is an error.}
  \item{counts}{how often each value was observed, in place of \code{weights}.
    The fit is that of \code{rep(x, counts)}.}
  \item{n}{the number of evenly spaced nodes at which the estimate is returned.
    By default there are 512 if they resolve it, else more, which skip empty
    stretches.}
  \item{from, to}{the first and last node. They choose only where the estimate
    is shown: data outside still count.}
  \item{cut}{how many bandwidths beyond the data \code{from} and \code{to} lie by
    default.}
  \item{tol}{the largest error allowed at any point, as a share of the estimate's
    peak. The default is \code{1e-4}; 0 gives the exact sum.}
  \item{na.rm}{whether to drop missing and infinite values. Otherwise they are an
    error.}
  \item{threads}{the most threads to use. The default chooses by the size of the
    job. The result does not depend on it.}
}
\value{
  A list of class \code{c("kernfold", "density")}. It is plain data, so it can be
  saved or sent to another process.
  \item{x, y}{the nodes, and the estimate at them.}
  \item{bw, method}{the bandwidth used, and the method that chose it or
    \code{NA}.}
  \item{n, n.eff}{the number of observations used, and Kish's effective size.}
  \item{kernel, tol}{the kernel's full name, and the tolerance.}
  \item{notes}{a data frame of what was found in the data and done about it, such
    as rounding or dropped values: its \code{kind}, a \code{message}, the
    \code{value} that the message is about, and the \code{row} and \code{column}
    if it has a place.}
  \item{stored}{the estimate in the library's versioned byte format, which C and
    Julia also read. See \code{\link{kde_from_bytes}}.}
  \item{call, data.name, has.na}{as from \code{density}.}
  \item{columns}{the column name of \code{x}, if it had one.}
}
\section{Differences from density()}{
  \itemize{
    \item The default bandwidth is \code{"auto"}, not \code{"nrd0"}.
      \code{"SJ"} and \code{"bcv"} are not available: pass
      \code{bw = bw.SJ(x)}.
    \item The kernel and the weights reach the bandwidth selector, and weights
      are always normalised. \code{subdensity}, \code{old.coords} and \code{ext}
      are refused unless \code{FALSE}.
    \item \code{cut} is 4, not 3, so that the nodes hold all but a negligible
      share of the mass. Without \code{n}, the nodes may be more than 512 and
      unevenly spaced.
    \item Infinite values are treated as missing ones, not as mass at infinity.
    \item Data without spread need a numeric \code{bw}.
    \item A matrix is not flattened: its columns are axes.
    \item Arguments after \code{weights} must be named in full, and an unused
      one is an error.
  }
}
\seealso{
  \code{\link{predict.kernfold}}, \code{\link{plot.kernfold}},
  \code{\link{bandwidth_report}}, and \link{kernfold-package} for errors and
  progress.
}
\examples{
fit <- kde(faithful$eruptions)
fit
plot(fit)
lines(kde(faithful$eruptions, bw = "nrd0"), lty = "dashed")

## Waiting times are rounded to whole minutes, and the fit says so.
kde(faithful$waiting)$notes

## A frequency table gives the fit of the full sample.
waits <- table(faithful$waiting)
kde(as.numeric(names(waits)), counts = waits)
}
\keyword{distribution}
\keyword{smooth}
