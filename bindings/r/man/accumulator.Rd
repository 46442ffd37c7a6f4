\name{accumulator}
\alias{accumulator}
\alias{accumulator_from_bytes}
\alias{push}
\alias{merge.kernfold_accumulator}
\alias{nobs.kernfold_accumulator}
\alias{print.kernfold_accumulator}
\title{Densities of Data That Do Not Fit in Memory}
\description{
  An accumulator summarises data chunk by chunk, within a budget of memory and
  with no range given in advance. Those of several workers can be merged.
  \code{\link{kde}}, \code{\link{kde_each}}, \code{\link{bandwidth}},
  \code{\link{bandwidth_report}} and \code{\link{cv_score}} take one in place
  of the data.
}
\usage{
accumulator(dim = 1, memory = NULL)
push(acc, x, weights = NULL, counts = NULL, na.rm = FALSE, threads = NULL)
\method{merge}{kernfold_accumulator}(x, y, \dots)
accumulator_from_bytes(x)
}
\arguments{
  \item{dim}{the number of variables: 1, 2 or 3.}
  \item{memory}{the budget in bytes, from \code{2^18} to \code{2^31 - 1}; by
    default 32, 128 or 256 MiB in 1, 2 or 3 dimensions.
    More memory keeps finer cells.}
  \item{acc}{an accumulator.}
  \item{x}{for \code{push}, a chunk of any length: a numeric vector, or a matrix
    or data frame with \code{dim} columns. For \code{merge}, an accumulator,
    whose budget the result has. For \code{accumulator_from_bytes}, the stored
    form as a raw vector, written by Kernfold in any language.}
  \item{weights, counts}{as for \code{\link{kde}}. Weights must be on one scale
    in all chunks and workers, on which a row without one weighs 1.}
  \item{na.rm, threads}{as for \code{\link{kde}}.}
  \item{y, \dots}{more accumulators, of the same dimension.}
}
\details{
  An accumulator is a value: \code{push} and \code{merge} return a new one and
  leave their arguments unchanged. It can be saved, and sent to other
  processes.

  Values are kept exactly while they fit the budget, and after that in cells. A
  fit is within \code{tol} of the direct sum over all that was pushed. If the
  cells are too wide for that, the error has the class
  \code{kernfold_too_coarse} and names the way out. Chains and
  \code{\link{fit_dist}} need the data themselves.
}
\value{
  A list of class \code{"kernfold_accumulator"}, with the number of
  observations \code{n}, the number of rows \code{dropped}, \code{dim},
  \code{memory}, the names of the \code{columns}, and the \code{stored} form.
}
\examples{
acc <- accumulator()
for (chunk in 1:10) acc <- push(acc, rnorm(1e4))
other <- push(accumulator(), rnorm(5e4, mean = 4))
plot(kde(merge(acc, other)))
}
\keyword{smooth}
