\name{fit_dist}
\alias{fit_dist}
\alias{coef.kernfold_dist}
\alias{vcov.kernfold_dist}
\alias{logLik.kernfold_dist}
\alias{nobs.kernfold_dist}
\alias{predict.kernfold_dist}
\alias{print.kernfold_dist}
\alias{plot.kernfold_dist}
\alias{lines.kernfold_dist}
\title{Fit a parametric family}
\description{
  Fits a distribution by maximum likelihood or by moments. \code{\link{coef}},
  \code{\link{vcov}}, \code{\link{confint}}, \code{\link{logLik}}, \code{\link{AIC}},
  \code{\link{BIC}} and \code{\link{nobs}} take the result. \code{predict} gives its
  density, \code{plot} draws that over the kernel estimate, and \code{lines} adds it
  to a plot.
}
\usage{
fit_dist(x, family, method = "mle", weights = NULL, ..., counts = NULL,
         chain = NULL, na.rm = FALSE, threads = NULL)

\method{predict}{kernfold_dist}(object, newdata = object$sample$x, log = FALSE, ...,
        threads = NULL)

\method{plot}{kernfold_dist}(x, y = NULL, main = x$data.name, ylim = NULL, col = 2L,
     legend = NULL, ...)

\method{lines}{kernfold_dist}(x, type = if (x$discrete) "h" else "l", ...)

\method{print}{kernfold_dist}(x, digits = 4L, ...)
}
\arguments{
  \item{x, object}{the sample, as for \code{\link{kde}}; for the methods, a fit.}
  \item{family}{the name of one of the families below.}
  \item{method}{\code{"mle"} or \code{"moments"}.}
  \item{weights, counts, na.rm, threads}{as for \code{\link{kde}}. With
    \code{weights}, the errors and the likelihood are those of Kish's effective size.}
  \item{chain}{the errors assume independence, so a sampler's output is refused unless
    this is \code{FALSE}.}
  \item{newdata, log}{as for \code{\link{predict.kernfold}}.}
  \item{y}{the fit from \code{\link{kde}} to draw over. The default has the family's
    bounds.}
  \item{main, ylim, type}{as for \code{\link{plot.default}}.}
  \item{col}{the colour of the family's curve.}
  \item{legend}{a position for \code{\link[graphics]{legend}}, or \code{FALSE}. The
    default is the emptier top corner.}
  \item{digits}{the number of significant digits to print.}
  \item{\dots}{for \code{plot} and \code{lines}, graphical parameters.}
}
\section{Families}{
  \tabular{lll}{
    \strong{Family} \tab \strong{Parameters} \tab \strong{Data} \cr
    \code{"poisson"} \tab \code{lambda} \tab 0, 1, 2, \dots \cr
    \code{"power"} \tab \code{theta} \tab between 0 and 1 \cr
    \code{"normal"} \tab \code{mean}, \code{sd} \tab any \cr
    \code{"exponential"} \tab \code{rate} \tab not negative \cr
    \code{"lognormal"} \tab \code{meanlog}, \code{sdlog} \tab positive \cr
    \code{"gamma"} \tab \code{shape}, \code{rate} \tab positive \cr
    \code{"beta"} \tab \code{shape1}, \code{shape2} \tab between 0 and 1
  }
  The power function has the density \eqn{\theta x^{\theta - 1}}{theta x^(theta - 1)}.
  The other parameters are those of R's own densities.
}
\value{
  A list of class \code{"kernfold_dist"}.
  \item{family, method}{their names.}
  \item{estimate, sd, vcov}{the estimates, and their large-sample standard errors and
    covariance if the family is the right one.}
  \item{loglik}{the log-likelihood at the estimates.}
  \item{n, n.eff, dropped}{the number of observations used, their effective size, and
    the number that \code{na.rm} dropped.}
  \item{discrete}{whether the density is a probability on whole numbers.}
  \item{sample}{the data, kept for \code{plot} and \code{predict}.}
  \item{call, data.name, columns}{as from \code{\link{kde}}.}
}
\examples{
gamma <- fit_dist(rivers, "gamma")
lognormal <- fit_dist(rivers, "lognormal")
gamma
AIC(gamma, lognormal)
plot(gamma, xlim = c(0, 2000))
lines(lognormal, lty = "dashed")

plot(fit_dist(discoveries, "poisson"))
}
\keyword{distribution}
