eruptions <- faithful$eruptions

normal_quantiles <- function(n) qnorm((seq_len(n) - 0.5) / n)

# The oracle: the Gaussian estimate as a plain sum.
direct_sum <- function(x, h, at, weights = rep(1, length(x))) {
  vapply(at, function(point) weighted.mean(dnorm(point, x, h), weights), 0)
}

# The accuracy contract, where the points include the peak.
expect_within_tol <- function(actual, exact, tol = 1e-4) {
  expect_length(actual, length(exact))
  expect_lte(max(abs(actual - exact)), tol * max(exact))
}

expect_same_fit <- function(actual, expected) {
  fields <- c("x", "y", "bw", "n", "kernel")
  expect_identical(actual[fields], expected[fields])
}

expect_refusal <- function(call, kind, message = NULL) {
  expect_error(call, message, class = paste0("kernfold_", kind))
}

trapezoid_area <- function(fit) {
  sum(diff(fit$x) * (head(fit$y, -1L) + tail(fit$y, -1L)) / 2)
}

# A stationary AR(1) chain whose draws are standard normal.
ar_chain <- function(n, correlation) {
  shocks <- rnorm(n, sd = sqrt(1 - correlation^2))
  as.double(stats::filter(shocks, correlation, "recursive", init = rnorm(1L)))
}

# The oracle in two and three dimensions, for a kernel with this covariance.
joint_sum <- function(x, covariance, at, weights = rep(1, nrow(x))) {
  x <- as.matrix(x)
  scale <- sqrt(det(2 * pi * covariance))
  unname(apply(as.matrix(at), 1L, function(point) {
    weighted.mean(exp(-mahalanobis(x, point, covariance) / 2), weights) / scale
  }))
}

# Normal scores of the minimal standard generator, which need no seed.
lehmer_normals <- function(n) {
  step <- function(state, i) (16807 * state) %% 2147483647
  qnorm(Reduce(step, seq_len(n), 1, accumulate = TRUE)[-1L] / 2147483647)
}

# The axis ranges, as c(x1, x2, y1, y2), that a plot leaves on a fresh device.
ranges_after <- function(plotting) {
  pdf(NULL)
  on.exit(dev.off())
  par(xaxs = "i", yaxs = "i")
  force(plotting)
  par("usr")
}

# The arguments of each call that a plot makes to one of R's drawing routines.
drawn <- function(plotting, routine) {
  pdf(NULL)
  on.exit(dev.off())
  dev.control("enable")
  force(plotting)
  calls <- lapply(recordPlot()[[1L]], `[[`, 2L)
  calls <- Filter(function(call) identical(call[[1L]]$name, routine), calls)
  lapply(calls, function(call) as.list(call)[-1L])
}
