\name{plot.kernfold}
\alias{plot.kernfold}
\alias{print.kernfold}
\alias{summary.kernfold}
\alias{print.summary.kernfold}
\title{Plot, print and summarise a density estimate}
\description{
  \code{plot} draws the estimate; \code{\link{lines}} and \code{\link{polygon}} add
  it to a plot. \code{print} shows the data, kernel, bandwidth and notes, and
  \code{summary} adds the call, effective size, accuracy and window.
}
\usage{
\method{plot}{kernfold}(x, main = x$data.name, xlab = NULL, ...)

\method{print}{kernfold}(x, digits = 4L, ...)

\method{summary}{kernfold}(object, ...)

\method{print}{summary.kernfold}(x, digits = 4L, ...)
}
\arguments{
  \item{x, object}{a fit from \code{\link{kde}}, or its summary.}
  \item{main, xlab}{the title, and the label of the axis, which by default gives
    the sample size and bandwidth.}
  \item{digits}{the number of significant digits to print.}
  \item{\dots}{for \code{plot}, passed to \code{\link[stats]{plot.density}}.}
}
\value{
  \code{summary} returns a list with the fit's descriptive fields, the range of its
  nodes as \code{window} and their number as \code{nodes}. The others return their
  argument invisibly.
}
\examples{
fit <- kde(faithful$eruptions)
summary(fit)
plot(fit)
polygon(fit, col = "lightblue")
rug(faithful$eruptions)
}
\keyword{hplot}
