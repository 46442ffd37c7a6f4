\name{local_bandwidth}
\alias{local_bandwidth}
\title{Bandwidths that vary}
\description{
  One bandwidth cannot suit both a sharp peak and a long tail. \code{\link{kde}} has
  two estimators that vary it, and \code{local_bandwidth} gives its value at any points.
}
\usage{
local_bandwidth(fit, newdata = NULL, threads = NULL)
}
\arguments{
  \item{fit}{a fit from \code{\link{kde}}.}
  \item{newdata}{points, as for \code{\link{predict.kernfold}}.}
  \item{threads}{as for \code{\link{kde}}.}
}
\section{Estimators}{
  \describe{
    \item{\code{adaptive = }\eqn{\alpha}}{An observation at \eqn{x} has the bandwidth
      \eqn{h (f(x)/g)^{-\alpha}}{h (f(x)/g)^(-alpha)}, where \eqn{f} is the estimate at
      the fixed \eqn{h} and \eqn{g} its geometric mean over the sample. \code{"auto"}
      chooses \eqn{h} for the adaptive estimate itself; a number or another method
      gives \eqn{h} as it stands.}
    \item{\code{bw = "local"}}{The estimate at \eqn{x} takes the bandwidth that
      minimises its error there, judged from pilot estimates of the density and its
      curvature. It is then rescaled to area 1.}
  }
}
\value{A bandwidth for each point. For any other fit they all equal \code{fit$bw}.
  For two or three axes it is a matrix, with a row for each point and the kernel's
  standard deviation along each axis.}
\examples{
fit <- kde(rivers, adaptive = TRUE)
plot(fit, xlim = c(0, 3000))
lines(kde(rivers), lty = "dashed")
local_bandwidth(fit, c(300, 1000, 2500))
local_bandwidth(kde(rivers, "local"), c(300, 1000, 2500))
}
\keyword{smooth}
