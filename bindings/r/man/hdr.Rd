\name{hdr}
\alias{hdr}
\alias{modes}
\title{Modes and highest-density regions}
\description{
  \code{modes} finds the local maxima of an estimate. \code{hdr} finds the smallest
  set that holds a given probability, which may be in several pieces. Neither depends
  on the fit's nodes.
}
\usage{
hdr(fit, prob = 0.95)

modes(fit)
}
\arguments{
  \item{fit}{a fit from \code{\link{kde}}.}
  \item{prob}{one or more probabilities.}
}
\details{
  A bound is a mode if the density falls away from it. A piece that crosses the ends
  of a periodic support is returned as two.
}
\value{
  \code{hdr} returns a data frame with a row for each piece of each region:
  \item{prob}{the probability that the whole region holds.}
  \item{level}{the least density inside it.}
  \item{lower, upper}{the ends of the piece. A fit of two or three axes has a row for
    each region and no ends; \code{\link{contours}} traces the edge of a region.}
  \code{modes} returns a data frame of positions \code{x} and their
  \code{density}, highest first. For two or three axes the positions are named after
  the fit's columns, or \code{x}, \code{y} and \code{z}. If a column is itself called
  \code{density}, the height is \code{density.1}.
}
\examples{
fit <- kde(faithful$eruptions)
hdr(fit, c(0.5, 0.9))
plot(fit, prob = c(0.5, 0.9))
points(modes(fit), pch = 19)
}
\keyword{distribution}
