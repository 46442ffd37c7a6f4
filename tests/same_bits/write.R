# Writes what write.c does, through the R package.

library(kernfold)

cases <- read.table("cases.txt", col.names = c("sample", "kernel", "method"))
for (i in seq_len(nrow(cases))) {
  case <- cases[i, ]
  x <- readBin(case$sample, "double", file.size(case$sample) / 8)
  fit <- kde(x, case$method, kernel = case$kernel, threads = 2)
  out <- file(file.path("r", paste(case, collapse = "-")), "wb")
  writeBin(c(fit$bw, fit$x, fit$y, predict(fit, x, log = TRUE)), out)
  writeBin(fit$stored, out)
  close(out)
}
