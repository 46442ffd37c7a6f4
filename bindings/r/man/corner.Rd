\name{corner}
\alias{corner}
\title{Corner plot}
\description{
  Draws the density of each parameter on the diagonal, and of each pair below it, with
  the highest-density regions shaded. Each panel is its own fit, with its own
  bandwidth.
}
\usage{
corner(draws, chain = NULL, bounds = NULL, ..., bw = "auto", weights = NULL,
       boundary = "linear", periodic = FALSE, prob = c(0.5, 0.8, 0.95),
       labels = NULL, main = NULL, col = "steelblue4", fill = "steelblue",
       points = TRUE)
}
\arguments{
  \item{draws}{a matrix or data frame with a column for each parameter, or a sampler's
    output as for \code{\link{kde}}.}
  \item{chain, weights}{as for \code{\link{kde}}.}
  \item{bounds, boundary, periodic}{by position or by name, as for \code{\link{kde}}
    with several columns.}
  \item{\dots}{\code{adjust}, \code{kernel}, \code{counts}, \code{shape},
    \code{adaptive}, \code{tol}, \code{na.rm} and \code{threads}, passed to
    \code{\link{kde}} for every panel.}
  \item{bw}{a method, or a bandwidth for each parameter.}
  \item{prob}{the probabilities of the regions.}
  \item{labels}{text or expressions to show in place of the column names, by position
    or by name. Text is never parsed.}
  \item{main}{a title.}
  \item{col, fill}{the colours of the lines and of the regions. \code{fill = NA}
    shades nothing.}
  \item{points}{whether to draw points outside the widest region. They come from at
    most 2,000 evenly spread rows.}
}
\details{
  Above each parameter is the interval that holds the greatest of \code{prob}: its
  highest-density region, or the central interval if that region is in pieces.

  A column that cannot be estimated, such as a constant or a factor, is left out. A
  pair that cannot, such as collinear columns, is drawn as points. Both give a warning
  of class \code{"kernfold_warning"}.

  The plot takes up one figure, so it can be a cell of \code{par(mfrow)} or
  \code{\link{layout}}.
}
\value{
  Invisibly, a square matrix of fits, named by parameter. \code{[[i, i]]} is the fit
  of parameter \code{i}, and \code{[[i, j]]} below it has \code{j} as its first axis
  and \code{i} as its second. The other elements are \code{NULL}.
}
\examples{
tau <- abs(arima.sim(list(ar = 0.8), 4000))
draws <- data.frame(mu = rnorm(4000), tau = c(tau))
draws$theta <- rnorm(4000, draws$mu, draws$tau)

panels <- corner(draws, chain = TRUE, bounds = list(tau = c(0, Inf)),
                 labels = expression(mu, tau, theta))
summary(panels[["tau", "tau"]])
}
\keyword{hplot}
\keyword{multivariate}
