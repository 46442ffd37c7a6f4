\name{kde_each}
\alias{kde_each}
\alias{plot.kernfold_each}
\alias{print.kernfold_each}
\title{Estimates at several bandwidths}
\description{
  Fits a list of bandwidths from one pass over the data, to choose among them by eye.
}
\usage{
kde_each(x, bw, ..., n = NULL, from = NULL, to = NULL, cut = 4)

\method{plot}{kernfold_each}(x, main = x[[1L]]$data.name, xlab = NULL, xlim = NULL,
     ylim = NULL, col = NULL, lty = 1L, lwd = 1.5, legend = NULL, ...)

\method{print}{kernfold_each}(x, digits = 4L, ...)
}
\arguments{
  \item{x}{the sample, as for \code{\link{kde}}; for the methods, the fits.}
  \item{bw}{a vector of bandwidths. Its names appear in the legend.}
  \item{\dots}{for \code{kde_each}, as for \code{\link{bandwidth}}; for \code{plot},
    graphical parameters.}
  \item{n, from, to, cut}{the nodes, as for \code{\link{kde}}.}
  \item{main, xlab, xlim, ylim}{as for \code{\link{plot.default}}.}
  \item{col, lty, lwd}{the style of each curve.}
  \item{legend}{a position for \code{\link[graphics]{legend}}, or \code{FALSE}. The
    default is the emptier top corner.}
  \item{digits}{the number of significant digits to print.}
}
\value{
  A list of class \code{"kernfold_each"}, with a fit as from \code{\link{kde}} for
  each bandwidth.
}
\examples{
x <- faithful$eruptions
plot(kde_each(x, c(0.05, 0.15, 0.5)))
kde_each(x, sapply(c("lscv", "sj", "nrd0"), bandwidth, x = x))
}
\keyword{smooth}
