\name{predict.kernfold}
\alias{predict.kernfold}
\alias{predict.kernfold_joint}
\alias{as.data.frame.kernfold}
\alias{nobs.kernfold}
\title{Evaluate a density estimate}
\description{
  \code{predict} gives the estimate at any points, to the fit's tolerance and
  whatever its nodes were. \code{as.data.frame} gives it at the fit's nodes, or at
  new ones without fitting again.
}
\usage{
\method{predict}{kernfold}(object, newdata = object$x, log = FALSE, deriv = 0, ...,
        threads = NULL)

\method{predict}{kernfold_joint}(object, newdata = NULL, log = FALSE, deriv = 0, ...,
        threads = NULL)

\method{as.data.frame}{kernfold}(x, row.names = NULL, optional = FALSE, ...,
              n = NULL, from = NULL, to = NULL, cut = NULL)

\method{nobs}{kernfold}(object, ...)
}
\arguments{
  \item{object, x}{a fit from \code{\link{kde}}.}
  \item{newdata}{a matrix or data frame with a row for each point. Where both it and
    the fit name their columns, the names decide. A vector is many points for a fit of
    one axis, and one point for a fit of more. The default is the fit's nodes.}
  \item{log}{whether to return the log density. With the Gaussian kernel it stays
    finite and accurate far into the tails.}
  \item{deriv}{1 or 2 for the density's first or second derivative. A kernel that is
    not smooth enough is refused, as is a fit of several axes.}
  \item{threads, n, from, to, cut}{as for \code{\link{kde}}.}
  \item{row.names, optional}{as for \code{\link{as.data.frame}}.}
  \item{\dots}{not used.}
}
\value{
  \code{predict} returns a value for each point, \code{NA} for a missing one.
  \code{as.data.frame} returns the columns \code{x} and \code{y}; for two or three
  axes, a column for each and \code{density}. \code{nobs} returns the number of observations used.
}
\examples{
fit <- kde(faithful$eruptions)
predict(fit, c(2, 3, 4.5))
predict(fit, 100, log = TRUE)
predict(fit, c(2, 3, 4.5), deriv = 1)
as.data.frame(fit, from = 2, to = 5, n = 4)

predict(kde(faithful), c(eruptions = 4.4, waiting = 80))
}
\keyword{smooth}
