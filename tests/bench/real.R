# Writes real data for the benchmark: real.R TABLE COLUMNS FILE.
#
# The tables are public, and come with R's packages, whose help pages give
# their sources:
# - Boston (MASS): housing in 506 tracts, by Harrison and Rubinfeld (1978).
# - quakes (datasets): earthquakes off Fiji, from the Harvard PRIM-H project.
# - diamonds (ggplot2): prices and sizes of 53,940 stones, by ggplot2's authors.
arguments <- commandArgs(trailingOnly = TRUE)
table <- switch(arguments[[1L]],
  Boston = MASS::Boston[c("crim", "medv", "lstat")],
  quakes = datasets::quakes[c("depth", "long", "lat")],
  diamonds = ggplot2::diamonds[c("price", "carat", "depth")]
)

# A given bandwidth is for data of unit spread.
at_unit_spread <- function(x) x / min(sd(x), IQR(x) / 1.34)
columns <- lapply(table[seq_len(as.integer(arguments[[2L]]))], at_unit_spread)
writeBin(unlist(columns, use.names = FALSE), arguments[[3L]])
