# Each worker of a socket cluster summarises its own draws, and sends back only
# the summary.
library(kernfold)

simulate_share <- function(chunks) {
  acc <- kernfold::accumulator()
  for (chunk in seq_len(chunks)) acc <- kernfold::push(acc, rnorm(1e5))
  acc
}

cluster <- parallel::makePSOCKcluster(2L)
parallel::clusterSetRNGStream(cluster, 1L)
shares <- parallel::clusterCall(cluster, simulate_share, chunks = 10L)
parallel::stopCluster(cluster)

everything <- Reduce(merge, shares)
fit <- kde(everything)
print(fit)
stopifnot(nobs(fit) == 2e6, abs(predict(fit, 1) - dnorm(1)) < 0.01)
