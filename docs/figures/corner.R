# Draws corner.png. With the R package installed, from the top folder:
# Rscript docs/figures/corner.R
library(kernfold)
source("docs/figures/eight-schools.R")

set.seed(1L)
chains <- lapply(1:4, function(chain) cbind(.chain = chain, metropolis(1e4)))
draws <- do.call(rbind, chains)
draws$a <- school_eta(draws, 1L)
draws$c <- school_eta(draws, 3L)

png("docs/figures/corner.png", width = 680, height = 680, res = 100)
corner(
  draws, bounds = list(tau = c(0, Inf)),
  labels = expression(
    "Mean" ~ mu, "Spread" ~ tau, "School A," ~ eta, "School C," ~ eta
  )
)
invisible(dev.off())
