plot.kernfold <- function(x, main = x$data.name, xlab = NULL, ...) {
  if (is.null(xlab)) {
    xlab <- sprintf(
      "N = %s   Bandwidth = %s", format_count(x$n), format_bandwidth(x, 4L)
    )
  }
  plot(structure(x, class = "density"), main = main, xlab = xlab, ...)
  invisible(x)
}

plot.kernfold_report <- function(x, main = NULL, xlab = "Bandwidth",
                                 ylab = "Score", log = "x", type = "l",
                                 xlim = NULL, ylim = NULL, ...) {
  if (nrow(x$curve) == 0L) {
    refuse("\"%s\" has no score curve to plot; \"lscv\" has one", x$method)
  }
  if (is.null(main)) main <- paste("Bandwidth", format_bandwidth(x, 4L))
  if (is.null(xlim)) xlim <- valley(x)
  if (is.null(ylim)) ylim <- score_range(x, xlim)
  plot(
    x$curve$bw, x$curve$score, main = main, xlab = xlab, ylab = ylab,
    log = log, type = type, xlim = xlim, ylim = ylim, ...
  )
  abline(v = x$bw, lty = "dashed")
  points(x$minima$bw, x$minima$score, pch = 19L)
  invisible(x)
}

# The search spans decades, over which the score's rise would flatten its
# minima to a line. Show this factor to either side of them.
valley_reach <- 4

valley <- function(report) {
  marked <- range(report$minima$bw, report$bw)
  wanted <- marked * c(1 / valley_reach, valley_reach)
  searched <- range(report$curve$bw, marked)
  c(max(wanted[1L], searched[1L]), min(wanted[2L], searched[2L]))
}

score_range <- function(report, xlim) {
  curve <- report$curve
  shown <- curve$bw >= min(xlim) & curve$bw <= max(xlim)
  if (!any(shown)) shown <- TRUE
  range(curve$score[shown], report$minima$score, finite = TRUE)
}
