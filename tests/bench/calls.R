# Demanding combinations of options, each of which must take under a second at
# its size. Prints the name, that size, the seconds, and the factor by which ten
# times the data multiplies them. A call that is cut short takes Inf.
library(kernfold)
options(warn = -1L)

longest_seconds <- 12

draws <- function(draw, dim = 1L) {
  function(n) drop(matrix(draw(n * dim), n))
}
folded <- function(n) abs(rnorm(n))
peaked <- function(n) sample(c(rnorm(n / 2), rnorm(n / 2, 0.5, 1e-4)))
positive <- list(c(0, Inf))

# The size, the data and the call.
calls <- list(
  weibull = list(1e6, function(n) rweibull(n, 0.4), kde),
  narrow_peak = list(1e6, peaked, kde),
  offset = list(1e6, function(n) 1.7e9 + 1e3 * rexp(n), kde),
  "3d_adaptive_modes" = list(8192, draws(rnorm, 3L), function(x) {
    modes(kde(x, adaptive = TRUE))
  }),
  rectangular_hdr = list(1e4, seq_len, function(x) {
    hdr(kde(x, kernel = "rect"), 0.9)
  }),
  rectangular_summary = list(1e5, rnorm, function(x) {
    summary(kde(x, kernel = "rect"))
  }),
  "3d_push" = list(3e6, draws(rnorm, 3L), function(x) push(accumulator(3L), x)),
  "3d_adaptive" = list(1e6, draws(rnorm, 3L), function(x) {
    kde(x, adaptive = TRUE)
  }),
  unit_cube = list(1e4, draws(runif, 3L), function(x) {
    kde(x, bounds = list(c(0, 1)))
  }),
  "2d_bounded_adaptive" = list(1e5, draws(folded, 2L), function(x) {
    kde(x, bounds = positive, adaptive = TRUE)
  }),
  "2d_compact_adaptive" = list(1e4, draws(rnorm, 2L), function(x) {
    kde(x, kernel = "epan", adaptive = TRUE)
  }),
  "2d_bounded_lscv" = list(1e4, draws(folded, 2L), function(x) {
    kde(x, "lscv", bounds = positive)
  }),
  "2d_cauchy_lcv" = list(1e4, draws(rcauchy, 2L), function(x) kde(x, "lcv")),
  "3d_cauchy_lscv" = list(1e4, draws(rcauchy, 3L), function(x) kde(x, "lscv")),
  corner_of_10 = list(4e4, draws(rnorm, 10L), function(x) {
    corner(x, plot = FALSE)
  })
)

seconds_once <- function(call, x) {
  setTimeLimit(elapsed = longest_seconds)
  on.exit(setTimeLimit())
  start <- unclass(Sys.time())
  call(x)
  unclass(Sys.time()) - start
}

# The best of as many as five calls, within about a second.
best_seconds <- function(n, draw, call) {
  set.seed(1L)
  x <- draw(n)
  times <- numeric()
  while (length(times) < 5L && sum(times) < 1) {
    times <- c(times, tryCatch(seconds_once(call, x), error = function(error) {
      message(conditionMessage(error))
      Inf
    }))
  }
  min(times)
}

for (name in names(calls)) {
  n <- calls[[name]][[1L]]
  sizes <- if (n < 1e6) c(n, 10 * n) else c(n / 10, n)
  seconds <- vapply(
    sizes, best_seconds, 0, calls[[name]][[2L]], calls[[name]][[3L]]
  )
  cat(sprintf(
    "%s\t%g\t%g\t%g\n", name, n, seconds[sizes == n], seconds[2L] / seconds[1L]
  ))
}
