\name{predict.kernfold}
\alias{predict.kernfold}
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

\method{as.data.frame}{kernfold}(x, row.names = NULL, optional = FALSE, ...,
              n = NULL, from = NULL, to = NULL, cut = NULL)

\method{nobs}{kernfold}(object, ...)
}
\arguments{
  \item{object, x}{a fit from \code{\link{kde}}.}
  \item{newdata}{a numeric vector, or a matrix or data frame of one column. If the
    fit was made from a named column, that column is taken from it.}
  \item{log}{whether to return the log density. With the Gaussian kernel it stays
    finite and accurate far into the tails.}
  \item{deriv}{1 or 2 for the density's first or second derivative. A kernel that is
    not smooth enough is refused.}
  \item{threads, n, from, to, cut}{as for \code{\link{kde}}.}
  \item{row.names, optional}{as for \code{\link{as.data.frame}}.}
  \item{\dots}{not used.}
}
\value{
  \code{predict} returns a value for each point, \code{NA} for a missing one.
  \code{as.data.frame} returns the columns \code{x} and \code{y}, and \code{nobs}
  the number of observations used.
}
\examples{
fit <- kde(faithful$eruptions)
predict(fit, c(2, 3, 4.5))
predict(fit, 100, log = TRUE)
predict(fit, c(2, 3, 4.5), deriv = 1)
as.data.frame(fit, from = 2, to = 5, n = 4)
}
\keyword{smooth}
