# Writes what write.c does, through the R package.

library(kernfold)

answers <- function(fit) {
  band <- bands(fit, 0.9)
  peaks <- modes(fit)
  region <- hdr(fit, 0.9)
  c(
    cdf(fit, fit$x), local_bandwidth(fit, fit$x), band$lower, band$upper,
    quantile(fit, 0.25), mean(fit), variance(fit), peaks$x, peaks$density,
    region$level[[1L]], rbind(region$lower, region$upper)
  )
}

cases <- read.table("cases.txt", header = TRUE)
for (i in seq_len(nrow(cases))) {
  case <- cases[i, ]
  x <- readBin(case$sample, "double", file.size(case$sample) / 8)
  options <- list(
    kernel = case$kernel, adaptive = case$adaptive, threads = 2,
    bounds = c(case$lower, case$upper), boundary = case$boundary,
    chain = if (case$chains > 0) (seq_along(x) - 1) %% case$chains
  )
  fit <- do.call(kde, c(alist(x, case$method), options))
  each <- do.call(kde_each, c(alist(x, fit$bw * c(1, 2)), options))
  dist <- fit_dist(x, case$family, threads = 2)

  out <- file(file.path("r", i), "wb")
  writeBin(c(fit$bw, fit$x, fit$y, answers(fit)), out)
  writeBin(predict(fit, x, log = TRUE), out)
  writeBin(c(fit$stored, each[[2L]]$stored), out)
  writeBin(c(coef(dist), logLik(dist)), out)
  close(out)
}

joint_answers <- function(fit, x) {
  lines <- if (ncol(x) == 2L) contours(fit, 0.9)
  c(
    fit$H, fit$x, fit$y, fit$z, fit$density, predict(fit, x, log = TRUE),
    mean(fit), variance(fit), unlist(modes(fit)), hdr(fit, 0.9)$level,
    unlist(lapply(lines, function(line) rbind(line$x, line$y)))
  )
}

cases <- read.table("joint_cases.txt", header = TRUE)
for (i in seq_len(nrow(cases))) {
  case <- cases[i, ]
  x <- readBin(case$sample, "double", file.size(case$sample) / 8)
  x <- matrix(x, ncol = case$columns)
  fit <- kde(
    x, case$method,
    kernel = case$kernel, shape = case$shape, adaptive = case$adaptive,
    bounds = rep(list(c(case$lower, Inf)), ncol(x)), boundary = case$boundary,
    chain = if (case$chains > 0) (seq_len(nrow(x)) - 1) %% case$chains,
    threads = 2
  )
  out <- file(file.path("r", paste0("joint", i)), "wb")
  writeBin(unname(joint_answers(fit, x)), out)
  writeBin(c(fit$stored, marginal(fit, 2L)$stored), out)
  close(out)
}
