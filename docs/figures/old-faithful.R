# Draws old-faithful.png. With the R package installed, from the top folder:
# Rscript docs/figures/old-faithful.R
library(kernfold)

eruptions <- faithful$eruptions
fit <- kde(eruptions)
ink <- "#1f5f99"

png("docs/figures/old-faithful.png", width = 1000, height = 380, res = 110)
par(mfrow = c(1, 2), mar = c(4, 4.4, 2, 1), las = 1, bty = "l", cex.main = 1)

plot(fit, main = "Old Faithful", xlab = "Eruption length (minutes)", type = "n")
polygon(fit, col = adjustcolor(ink, 0.15), border = ink, lwd = 2)
lines(density(eruptions), lty = "dashed")
rug(eruptions, col = ink)
legend(
  2.25, 0.62, c("kde()", "density()"), col = c(ink, "black"), lwd = c(2, 1),
  lty = c("solid", "dashed"), bty = "n", cex = 0.85
)

plot(
  bandwidth_report(eruptions, "lscv"), main = "Least-squares cross-validation",
  ylab = "", col = ink, lwd = 2
)
invisible(dev.off())
