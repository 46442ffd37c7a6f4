# Writes the samples as raw doubles, since languages can parse decimals apart.

set.seed(1)
writeBin(faithful$eruptions, "eruptions")
writeBin(round(3 * rnorm(1000)), "rounded")
writeBin(rnorm(1e6), "normal")
writeBin(rcauchy(1e5), "cauchy")
writeBin(rbeta(2000, 1, 3), "shares")
# Four chains that take turns.
writeBin(abs(c(t(replicate(4, arima.sim(list(ar = 0.9), 5000))))), "chains")
# Joint samples go column by column. Some of those above are cut up too.
writeBin(c(as.matrix(faithful)), "faithful")
writeBin(c(t(apply(matrix(rnorm(3000), 1000), 1L, cumsum))), "walk")
