\name{bands}
\alias{bands}
\title{Variability bands}
\description{
  Shows how much an estimate would vary between samples. For Markov chains it comes
  from the spread between blocks of draws, and so allows for their dependence.
}
\usage{
bands(fit, level = 0.95, newdata = fit$x, threads = NULL)
}
\arguments{
  \item{fit}{a fit from \code{\link{kde}}.}
  \item{level}{the coverage, between 0 and 1.}
  \item{newdata}{points, as for \code{\link{predict.kernfold}}.}
  \item{threads}{as for \code{\link{kde}}.}
}
\details{
  The band holds at each point on its own, not for the whole curve at once. It leaves
  out the bias of smoothing, so it covers the expected estimate and not the true
  density, which is higher at a sharp peak.
}
\value{
  A data frame of the points \code{x}, the estimate \code{y}, and the limits
  \code{lower} and \code{upper}.
}
\examples{
fit <- kde(faithful$eruptions)
bands(fit, 0.9, c(2, 3, 4.5))
plot(fit, level = 0.9)
}
\keyword{smooth}
