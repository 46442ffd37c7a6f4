# Times kde() against density() and KernSmooth::bkde() on normal data, and
# the other features, 2-D and 3-D fits among them, against their targets.
# With the package installed: Rscript bindings/r/tools/bench.R
# Name any of peers, features and joint to run only those tables.
library(kernfold)

rounds <- 7L
round_seconds <- 0.05

seconds_per_call <- function(job, calls) {
  started <- Sys.time()
  for (i in seq_len(calls)) job()
  as.double(Sys.time() - started, units = "secs") / calls
}

# The jobs take turns, so that a busy spell slows them alike. The best counts.
best_seconds <- function(jobs) {
  calls <- ceiling(round_seconds / vapply(jobs, seconds_per_call, 0, 3L))
  times <- replicate(rounds, mapply(seconds_per_call, jobs, calls))
  apply(times, 1L, min)
}

compare <- function(size, job, ours, density, bkde = NULL) {
  seconds <- best_seconds(c(ours, density, bkde))
  data.frame(
    n = size, job = job, kde_microseconds = signif(1e6 * seconds[1L], 3L),
    density_over_kde = round(seconds[2L] / seconds[1L], 1L),
    bkde_over_kde = round(seconds[3L] / seconds[1L], 1L)
  )
}

compare_at <- function(size) {
  x <- rnorm(size)
  h <- bw.nrd0(x)
  bkde <- KernSmooth::bkde
  ucv <- function() suppressWarnings(density(x, "ucv"))
  rbind(
    compare(
      size, "defaults", function() kde(x), function() density(x),
      function() bkde(x)
    ),
    compare(
      size, "given h", function() kde(x, h), function() density(x, h),
      function() bkde(x, bandwidth = h)
    ),
    compare(
      size, "Silverman", function() kde(x, "nrd0"), function() density(x),
      function() bkde(x, bandwidth = bw.nrd0(x))
    ),
    compare(size, "cross-validation", function() kde(x, "lscv"), ucv)
  )
}

target <- function(job, numerator, denominator, at_least = NA, at_most = NA) {
  seconds <- best_seconds(c(numerator, denominator))
  ratio <- seconds[1L] / seconds[2L]
  data.frame(
    job, ratio = round(ratio, 1L), at_least, at_most,
    met = all(ratio >= at_least, ratio <= at_most, na.rm = TRUE)
  )
}

targets_at <- function(size) {
  x <- rnorm(size)
  at <- rnorm(size)
  fit <- kde(x)
  default <- function() kde(x)
  draws <- abs(c(stats::filter(x, 0.9, "recursive")))
  chain <- rep(1:4, each = size / 4)
  posterior <- function() kde(draws, chain = chain, bounds = c(0, Inf))
  rbind(
    target(
      "chains and bounds / plain",
      posterior, function() kde(draws), at_most = 3
    ),
    target("the same / plain on normal data", posterior, default),
    target(
      "approx / predict", function() approx(fit$x, fit$y, at),
      function() predict(fit, at), at_least = 5
    ),
    target(
      "bw.SJ / sj", function() bw.SJ(x), function() bandwidth(x, "sj"),
      at_least = 30
    ),
    target(
      "adaptive / plain", function() kde(x, adaptive = TRUE), default,
      at_most = 4
    ),
    target("local / plain", function() kde(x, "local"), default, at_most = 4),
    target("lcv / plain", function() kde(x, "lcv"), default, at_most = 10)
  )
}

# The rise in this process's peak memory during a job. Only Linux reports it.
peak_megabytes <- function(job) {
  peak <- function() {
    line <- grep("^VmHWM", readLines("/proc/self/status"), value = TRUE)
    as.double(gsub("\\D", "", line)) * 1024 / 1e6
  }
  gc()
  cat("5", file = "/proc/self/clear_refs") # Resets the peak.
  before <- peak()
  job()
  peak() - before
}

# Some of these peers take seconds, so each is timed only `peer_rounds` times.
joint_target <- function(job, peer, ours, at_least, peer_rounds = 3L) {
  megabytes <- peak_megabytes(ours)
  seconds <- min(replicate(rounds, seconds_per_call(ours, 1L)))
  ratio <- min(replicate(peer_rounds, seconds_per_call(peer, 1L))) / seconds
  data.frame(
    job, milliseconds = signif(1e3 * seconds, 3L), ratio = round(ratio, 1L),
    at_least, megabytes = round(megabytes),
    met = ratio >= at_least && megabytes < 100
  )
}

normal_rows <- function(size, dimensions) {
  matrix(rnorm(size * dimensions), size)
}

plane_target <- function() {
  x <- normal_rows(1e6, 2L)
  h <- bandwidth(x, "normal", shape = "diagonal")
  joint_target(
    "bkde2D / kde, 256 x 256", function() KernSmooth::bkde2D(x, h, c(256, 256)),
    function() kde(x, h, n = 256), at_least = 10
  )
}

space_target <- function() {
  x <- normal_rows(1e6, 3L)
  h <- bandwidth(x, "normal")
  joint_target(
    "ks::kde / kde, 64^3",
    function() ks::kde(x, h, binned = TRUE, bgridsize = rep(64L, 3L)),
    function() kde(x, h, n = 64), at_least = 10
  )
}

lscv_target <- function() {
  x <- normal_rows(1e4, 2L)
  joint_target(
    "ks::Hlscv / lscv", function() ks::Hlscv(x),
    function() bandwidth(x, "lscv"), at_least = 100, peer_rounds = 1L
  )
}

tables <- list(
  peers = function() do.call(rbind, lapply(c(1e2, 1e4, 1e6), compare_at)),
  features = function() targets_at(1e6),
  joint = function() rbind(plane_target(), space_target(), lscv_target())
)
chosen <- commandArgs(trailingOnly = TRUE)
if (length(chosen) > 0L) {
  tables <- tables[match.arg(chosen, names(tables), several.ok = TRUE)]
}
for (table in tables) {
  set.seed(1L)
  print(table(), row.names = FALSE)
}
