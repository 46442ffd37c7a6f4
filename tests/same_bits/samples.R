# Writes the samples as raw doubles, since languages can parse decimals apart.

set.seed(1)
writeBin(faithful$eruptions, "eruptions")
writeBin(round(3 * rnorm(1000)), "rounded")
writeBin(rnorm(1e6), "normal")
writeBin(rcauchy(1e5), "cauchy")
