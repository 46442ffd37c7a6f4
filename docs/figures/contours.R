# Draws contours.png. With the R package installed, from the top folder:
# Rscript docs/figures/contours.R
library(kernfold)

png("docs/figures/contours.png", width = 680, height = 520, res = 110)
par(mar = c(4, 4.4, 2, 1), las = 1, bty = "l", cex.main = 1)
plot(
  kde(faithful), main = "Old Faithful", xlab = "Eruption length (minutes)",
  ylab = "Wait for the next (minutes)"
)
invisible(dev.off())
