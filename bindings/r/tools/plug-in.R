# Draws samples from the joint normal mixtures, and writes each with its ks::Hpi matrix, for
# benches/joint_study.rs. From the repository's root:
#   Rscript bindings/r/tools/plug-in.R FILE [SEED] [SAMPLES_2D] [SAMPLES_3D]
# A line holds the mixture's name, the entries of the matrix, and the sample column by column.

settings <- c(NA, "1", "30", "8")
given <- commandArgs(trailingOnly = TRUE)
settings[seq_along(given)] <- given
set.seed(as.integer(settings[2]))

draw_component <- function(component, n) {
  axes <- seq_len(component$dimensions)
  field <- function(prefix) unlist(component[startsWith(names(component), prefix)])
  correlation <- diag(3)
  correlation[upper.tri(correlation)] <- field("cor_")
  root <- chol(correlation[axes, axes]) %*% diag(field("sd_")[axes])
  sweep(matrix(rnorm(n * length(axes)), n, length(axes)) %*% root, 2, field("mean_")[axes], "+")
}

draw <- function(mixture, n) {
  counts <- rmultinom(1, n, mixture$weight)
  do.call(rbind, Map(draw_component, split(mixture, seq_len(nrow(mixture))), counts))
}

mixtures <- read.csv("tests/data/joint_mixtures.csv")
output <- file(settings[1], "w")
for (name in unique(mixtures$name)) {
  mixture <- mixtures[mixtures$name == name, ]
  for (n in rep(c(200, 1000), each = as.integer(settings[mixture$dimensions[1] + 1]))) {
    x <- draw(mixture, n)
    writeLines(paste(c(name, signif(c(ks::Hpi(x), x), 9)), collapse = " "), output)
  }
}
close(output)
