\name{kde}
\alias{kde}
\title{Kernel density estimate}
\description{
  Estimates the density of a sample of one to sixteen columns. It takes the
  arguments of \code{\link[stats]{density}}, and for one column its result works
  wherever that of \code{density} does.
}
\usage{
kde(x, bw = "multiscale", adjust = 1, kernel = "gaussian", weights = NULL, ...,
    by = NULL, common_bw = FALSE, counts = NULL, shape = NULL, bounds = NULL,
    boundary = "linear", periodic = FALSE, transform = NULL, chain = NULL,
    cluster = NULL, adaptive = 0, n = NULL, from = NULL, to = NULL, cut = 4,
    tol = NULL, na.rm = FALSE, threads = NULL)
}
\arguments{
  \item{x}{a numeric vector, a matrix or data frame of up to sixteen columns (see
    \sQuote{Two and three columns}), or a sampler's output for as many variables
    (see \sQuote{Markov chains}). The values may be
    \link[=kernfold-time]{dates, times or durations}. A \code{\link{table}} stands for
    the values that name its cells, with their counts. A formula such as
    \code{y ~ group}, followed by a data frame, stands for \code{x} and \code{by}.}
  \item{bw}{\code{"multiscale"} weighs a ladder of bandwidths at each place, finds hard
    edges and keeps point masses. Otherwise one bandwidth, which is the kernel's
    standard deviation, or the name of a method that selects it, such as \code{"auto"}:
    see \code{\link{bandwidth}}. A matrix, even of one entry, is the kernel's
    covariance. For \code{"local"}, see \code{\link{local_bandwidth}}. With
    \code{adaptive}, \code{shape} or a kernel other than the Gaussian, the default is
    \code{"auto"}.}
  \item{adjust}{a factor on the bandwidth.}
  \item{kernel}{a name from \code{\link{kernel_table}}, or the start of one.}
  \item{weights}{non-negative importance weights, one for each observation.
    Their scale does not matter.}
  \item{\dots}{\code{density}'s \code{window}, \code{width}, \code{give.Rkern}
    and \code{warnWbw}. Any other argument is an error.}
  \item{by}{a label for each row, or a list of such vectors. The result is then a fit
    for each group: see \link{kernfold-groups}.}
  \item{common_bw}{whether all groups get the geometric mean of their own fixed
    bandwidths, so that they are smoothed alike.}
  \item{counts}{how often each value was observed, in place of \code{weights}.
    The fit is that of \code{rep(x, counts)}.}
  \item{shape}{which bandwidth matrices a method chooses among: \code{"full"}, so
    that the kernel can lie along the data, or \code{"diagonal"}. Only the Gaussian
    kernel can be full, and by default it is.}
  \item{bounds}{hard limits on the data, such as \code{c(0, 1)} or
    \code{c(0, Inf)}. The estimate has no mass beyond them, and a value there is an
    error.}
  \item{boundary}{what happens at a bound. The \code{"linear"} boundary kernel keeps
    the density's level and slope; \code{"reflect"} flattens the slope.}
  \item{periodic}{whether the two bounds are the same point, as for angles. Values outside
    the period are wrapped into it.}
  \item{transform}{the scale on which to estimate: \code{"none"}, \code{"log"} of the
    distance from a bound (by default 0), or \code{"logit"} between two (by default 0
    and 1). A value on such a bound is an error. The fit is a density of the original
    variable; only \code{bw} and \code{tol} are on the transformed scale.}
  \item{chain}{says that the rows are successive draws of Markov chains: a label of
    any type for each row, \code{TRUE} for one chain, or \code{"columns"} if \code{x}
    is a matrix of iterations by chains.}
  \item{cluster}{a label of any type for each row. Rows with equal labels depend on
    each other, as in a survey; the bandwidth, \code{n.eff} and \code{\link{bands}}
    allow for that.}
  \item{adaptive}{a sensitivity from 0 to 1, which widens the kernels where data are
    sparse. \code{TRUE} means 0.5. See \code{\link{local_bandwidth}}.}
  \item{n}{the number of evenly spaced nodes at which the estimate is returned.
    By default there are 512 if they resolve it, else more, which skip empty
    stretches.}
  \item{from, to}{the first and last node. They choose only where the estimate
    is shown: data outside still count.}
  \item{cut}{how many bandwidths beyond the data \code{from} and \code{to} lie by
    default.}
  \item{tol}{the largest error allowed at any point, as a share of the estimate's
    peak. The default is \code{1e-4} for one column, \code{1e-3} for two and
    \code{1e-2} for three; 0 gives the exact sum.}
  \item{na.rm}{whether to drop rows with missing or infinite values. Otherwise they
    are an error. A missing weight is an error in any row that is kept.}
  \item{threads}{the most threads to use. The default chooses by the size of the
    job. The result does not depend on it.}
}
\value{
  A list of class \code{c("kernfold", "density")}. It is plain data, so it can be
  saved or sent to another process.
  \item{x, y}{the nodes, and the estimate at them.}
  \item{bw, method}{the bandwidth used, and the method that chose it or
    \code{NA}. A multiscale fit's is typical of the sample, and
    \code{\link{local_bandwidth}} gives it at any point.}
  \item{point.masses}{\code{NULL}, or a data frame of the values \code{x} to which a
    multiscale fit gives a probability \code{prob} of their own. The density shows
    each as a spike of that area, which ends within \code{reach} of the value.}
  \item{n, n.eff}{the number of observations used, and how many independent,
    equally weighted ones they are worth.}
  \item{bounds, boundary}{the support, and \code{"linear"}, \code{"reflect"},
    \code{"periodic"} or, without bounds, \code{NA}.}
  \item{transform}{\code{"none"}, \code{"log"} or \code{"logit"}.}
  \item{adaptive}{the sensitivity.}
  \item{kernel, tol}{the kernel's full name, and the tolerance.}
  \item{notes}{a data frame of what was found in the data and done about it, such
    as rounding or dropped values: its \code{kind}, a \code{message}, the
    \code{value} that the message is about, and the \code{row} and \code{column}
    if it has a place.}
  \item{stored}{the estimate in the library's versioned byte format, which C and
    Julia also read. See \code{\link{kde_from_bytes}}.}
  \item{call, data.name, has.na}{as from \code{density}, but that the call is
    kept as it was written. \code{update} works on it.}
  \item{columns}{the column names of \code{x}, if it had any.}
  For two or three columns the class is \code{c("kernfold_joint", "kernfold")}.
  \code{bw}, \code{bounds} (a list) and \code{boundary} have an element for each
  axis, and the estimate is in these fields:
  \item{x, y, z}{for two columns, the nodes along each and a matrix, in which
    \code{z[i, j]} is the estimate at \code{x[i]} and \code{y[j]}. For three, the
    nodes along each.}
  \item{density}{for three columns, the estimate as an array.}
  \item{H}{the kernel's covariance matrix. \code{bw} is the square root of its
    diagonal.}
  \item{points}{at most 2,000 evenly spread rows of \code{x}, for \code{plot}.}
}
\section{Four to sixteen columns}{
  Such a fit also has the class \code{"kernfold_wide"}. It has no nodes, and so no
  plot, modes or regions, but it has \code{predict}, \code{simulate}, \code{mean},
  \code{\link{variance}}, \code{\link{marginal}} and \code{\link{conditional}}.

  The kernel is the Gaussian, and there are no bounds, chains or clusters. \code{bw} is
  given, or is the multiple of the covariance that \code{"lcv"} (the default),
  \code{"lscv"}, \code{"normal"} or \code{"scott"} chooses. \code{tol} is relative to
  each value, and is 0.01 by default.
}
\section{Two and three columns}{
  Each column is an axis, and each row an observation.

  \code{bw} is a method, the kernel's standard deviation along each axis, or its
  covariance matrix. \code{bw}, \code{boundary}, \code{periodic}, \code{transform},
  \code{n}, \code{from}, \code{to} and \code{cut} take one value for all axes, one for each, or
  values named after columns, as in \code{from = c(sigma = 0)}. \code{bounds} is a
  list of pairs that goes by the same rule: \code{list(sigma = c(0, Inf))},
  \code{list(NULL, c(0, Inf))} or \code{list(c(0, 1))}. Except in \code{bw}, an axis
  that is left out or \code{NA} gets the default.

  The nodes are evenly spaced. By default there are 128 to 512 along each of two
  axes and 48 to 96 along each of three, over the bulk of the data; a note gives the
  share of the sample that lies outside.

  \code{\link{marginal}} gives the fit of some of the axes, and \code{\link{corner}}
  plots any number of columns.
}
\section{Markov chains}{
  Given chains, the bandwidth, \code{n.eff} and \code{\link{bands}} allow for the
  dependence between draws. A chain's rows need not be adjacent, but must be in the
  order drawn. \code{"auto"}, \code{"lscv"} and \code{"lcv"} allow for chains;
  \code{"sj"} and \code{"bcv"} refuse them.

  These bring their own chains, which \code{chain = FALSE} ignores:
  \itemize{
    \item \pkg{coda}'s \code{mcmc} and \code{mcmc.list}. Choose variables with
      \code{x[, "mu"]}.
    \item \pkg{posterior}'s \code{rvar}, and its draws in any format, with their
      weights. Choose variables with \code{subset_draws(x, "mu")}.
    \item A data frame with a \code{.chain} column. That, \code{.iteration} and
      \code{.draw} are never variables. The last two give the order of the draws, so
      the rows may come in any.
  }
}
\section{Differences from density()}{
  \itemize{
    \item The default bandwidth is \code{"auto"}, not \code{"nrd0"}.
      \code{"ucv"}, \code{"bcv"} and \code{"SJ"} lack R's binning error, so they
      differ a little from its values.
    \item The kernel and the weights reach the bandwidth selector, and weights
      are always normalised. \code{subdensity}, \code{old.coords} and \code{ext}
      are refused unless \code{FALSE}.
    \item \code{cut} is 4, not 3, so that the nodes hold all but a negligible
      share of the mass. Without \code{n}, the nodes may be more than 512 and
      unevenly spaced.
    \item Infinite values are treated as missing ones, not as mass at infinity.
    \item Data without spread need a numeric \code{bw}.
    \item A matrix is not flattened: its columns are axes.
    \item Arguments after \code{weights} must be named in full, and an unused
      one is an error.
  }
}
\seealso{
  \code{\link{predict.kernfold}}, \code{\link{plot.kernfold}},
  \code{\link{plot.kernfold_joint}}, \code{\link{cdf}}, \code{\link{hdr}}, \code{\link{bands}}, \code{\link{kde_each}},
  \code{\link{bandwidth_report}}, and \link{kernfold-package} for errors and
  progress.
}
\examples{
fit <- kde(faithful$eruptions)
fit
plot(fit)
lines(kde(faithful$eruptions, bw = "nrd0"), lty = "dashed")

## Waiting times are rounded to whole minutes, and the fit says so.
kde(faithful$waiting)$notes

## A frequency table gives the fit of the full sample.
kde(table(faithful$waiting))

## Four dependent chains of a parameter that cannot be negative.
draws <- abs(replicate(4, arima.sim(list(ar = 0.9), 2000)))
posterior <- kde(draws, chain = "columns", bounds = c(0, Inf))
summary(posterior)
plot(posterior, prob = 0.9, level = 0.95)

## Both columns at once.
joint <- kde(faithful)
summary(joint)
plot(joint)

## Hours of the day wrap around.
plot(kde(rnorm(500, 23, 3) \%\% 24, bounds = c(0, 24), periodic = TRUE))
}
\keyword{distribution}
\keyword{smooth}
