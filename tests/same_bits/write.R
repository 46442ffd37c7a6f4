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
