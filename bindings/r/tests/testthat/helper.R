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
