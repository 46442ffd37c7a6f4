# Draws samples from the joint normal mixtures, and writes each with its ks::Hpi
# matrix, for benches/joint_study.rs. From the repository's root:
#   Rscript bindings/r/tools/plug-in.R FILE [SEED] [SAMPLES_2D] [SAMPLES_3D]
# A line holds the mixture's name, the entries of the matrix, and the sample
# column by column.

settings <- c(NA, "1", "30", "8")
given <- commandArgs(trailingOnly = TRUE)
settings[seq_along(given)] <- given
set.seed(as.integer(settings[2]))

draw_component <- function(component, n) {
  axes <- seq_len(component$dimensions)
  field <- function(prefix) {
    unlist(component[startsWith(names(component), prefix)])
  }
  correlation <- diag(3)
  correlation[upper.tri(correlation)] <- field("cor_")
  root <- chol(correlation[axes, axes]) %*% diag(field("sd_")[axes])
  normals <- matrix(rnorm(n * length(axes)), n, length(axes))
  sweep(normals %*% root, 2, field("mean_")[axes], "+")
}

draw <- function(mixture, n) {
  counts <- rmultinom(1, n, mixture$weight)
  components <- split(mixture, seq_len(nrow(mixture)))
  do.call(rbind, Map(draw_component, components, counts))
}

mixtures <- read.csv("tests/data/joint_mixtures.csv")
output <- file(settings[1], "w")
for (name in unique(mixtures$name)) {
  mixture <- mixtures[mixtures$name == name, ]
  samples <- as.integer(settings[mixture$dimensions[1] + 1])
  for (n in rep(c(200, 1000), each = samples)) {
    x <- draw(mixture, n)
    fields <- c(name, signif(c(ks::Hpi(x), x), 9))
    writeLines(paste(fields, collapse = " "), output)
  }
}
close(output)
