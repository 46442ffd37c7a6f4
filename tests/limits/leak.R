# Fits in a row leak nothing: after a warm-up, resident memory stays flat.
library(kernfold)

# Over 1e5 fits, this is 40 bytes each.
allowed_megabytes <- 4

resident_megabytes <- function() {
  gc()
  line <- grep("^VmRSS", readLines("/proc/self/status"), value = TRUE)
  as.double(gsub("\\D", "", line)) * 1024 / 1e6
}

check_flat <- function(name, count, work) {
  for (i in seq_len(count / 4)) work()
  before <- resident_megabytes()
  for (i in seq_len(count)) work()
  growth <- resident_megabytes() - before
  cat(sprintf("R, %.0f %s: %+.1f MB\n", count, name, growth))
  stopifnot(growth < allowed_megabytes)
}

set.seed(1L)
rows <- matrix(rnorm(200L), ncol = 2L)
x <- rows[, 1L]

check_flat("fits, each with a query", 1e5, function() predict(kde(x), 0))
check_flat("2-D fits", 2e3, function() predict(kde(rows, 0.5, n = 32), 0:1))
check_flat("refused fits", 1e4, function() try(kde(c(x, NA)), silent = TRUE))
