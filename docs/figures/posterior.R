# Draws posterior.png. With the R package installed, from the top folder:
# Rscript docs/figures/posterior.R
library(kernfold)
source("docs/figures/eight-schools.R")

set.seed(1L)
tau <- replicate(4L, metropolis(2500L)$tau)
fit <- kde(tau, chain = "columns", bounds = c(0, Inf))
ink <- "#1f5f99"

png("docs/figures/posterior.png", width = 800, height = 420, res = 110)
par(mar = c(4, 4.4, 2, 1), las = 1, bty = "l", cex.main = 1)

plot(
  fit, prob = 0.9, level = 0.95, fill = ink, col = ink, lwd = 2,
  xlim = c(-2, 30), main = "Eight schools: four Metropolis chains",
  xlab = expression("Spread between schools," ~ tau)
)
lines(density(tau), lty = "dashed")
legend(
  "topright", c("kde()", "90% region", "95% band", "density()"),
  col = c(ink, adjustcolor(ink, 0.3), adjustcolor("black", 0.2), "black"),
  lty = c("solid", "blank", "blank", "dashed"), lwd = c(2, 1, 1, 1),
  pch = c(NA, 15L, 15L, NA), pt.cex = 2, bty = "n", cex = 0.85
)
invisible(dev.off())
