# Draws a matrix of fits from panel_matrix(). The panels share one figure
# region, so a corner plot can itself be a cell of the user's layout.
# `rows` gives the points of a pair of axes that has no fit.
draw_panels <- function(panels, labels, prob, style, main, rows = NULL) {
  prob <- sort(unique(as_probabilities(prob)))
  count <- nrow(panels)
  rings <- lapply(panels, function(fit) if (is_joint(fit)) contours(fit, prob))
  dim(rings) <- dim(panels)
  singles <- panels[row(panels) == col(panels)]
  regions <- lapply(singles, hdr, prob)
  intervals <- Map(main_interval, singles, regions)
  limits <- lapply(seq_len(count), function(i) {
    shared_limits(singles[[i]], intervals[[i]], rings[, i], rings[i, ])
  })

  saved <- par(c("cex", "mgp", "tcl", "xpd", "xaxs", "yaxs", "las", "mar"))
  on.exit(par(saved))
  dev.hold()
  on.exit(dev.flush(), add = TRUE)
  par(mar = numeric(4L), xaxs = "i", yaxs = "i", tcl = -0.25, las = 1L)
  plot.new()
  grid <- panel_grid(limits, main)
  draw_key(grid, prob, style, main)
  for (i in seq_len(count)) {
    for (j in seq_len(i - 1L)) {
      open_panel(grid, i, j, limits[[j]], limits[[i]])
      fit <- panels[[i, j]]
      points <- if (is.null(fit)) rows(c(j, i)) else outer_rows(fit, prob)
      draw_plane(points, as.list(rings[[i, j]]), style)
      box(col = frame_colour())
      draw_axis(grid, 1L, j, if (i == count) labels[[j]])
      draw_axis(grid, 2L, i, if (j == 1L) labels[[i]])
    }
    draw_diagonal(grid, i, singles[[i]], regions[[i]], limits[[i]], style)
    ends <- stated_interval(singles[[i]], regions[[i]])
    draw_heading(grid, labels[[i]], ends, max(prob))
    draw_axis(grid, 1L, i, if (i == count) labels[[i]])
  }
}

# In a small panel, points inside the regions would only blot them.
outer_rows <- function(fit, prob) {
  if (is.null(fit$points)) return(NULL)
  is_outside <- predict(fit, fit$points) < hdr(fit, max(prob))$level
  fit$points[is_outside, , drop = FALSE]
}

# The widest region, or if that is in pieces the central interval of the same
# probability.
main_interval <- function(fit, regions) {
  widest <- regions[regions$prob == max(regions$prob), ]
  if (nrow(widest) == 1L) return(c(widest$lower, widest$upper))
  quantile(fit, 0.5 + c(-0.5, 0.5) * widest$prob[1L], names = FALSE)
}

# The same, but as an arc from its start to its end where it crosses the seam of
# a period.
stated_interval <- function(fit, regions) {
  widest <- regions[regions$prob == max(regions$prob), ]
  is_arc <- identical(fit$boundary, "periodic") && nrow(widest) == 2L &&
    all(c(widest$lower[1L], widest$upper[2L]) == fit$bounds)
  if (!is_arc) return(main_interval(fit, regions))
  c(widest$lower[2L], widest$upper[1L])
}

# One range for a parameter in all its panels. It holds the interval and the
# contours, but not the far islands of a heavy tail.
shared_limits <- function(fit, interval, column_rings, row_rings) {
  widened <- function(ends, share) ends + c(-share, share) * diff(ends)
  clipped <- function(ends, within) pmin(pmax(ends, within[1L]), within[2L])
  along <- function(panels, axis) unlist(lapply(panels, joined, axis))
  interval <- range(interval, quantile(fit, c(0.025, 0.975)))
  ends <- range(
    interval, along(column_rings, "x"), along(row_rings, "y"), finite = TRUE
  )
  clipped(widened(clipped(ends, widened(interval, 0.5)), 0.12), fit$bounds)
}

frame_colour <- function() {
  adjustcolor(par("fg"), 0.45)
}

tick_size <- 0.8

# Lays out the panels, in inches, and shrinks the text to suit them.
panel_grid <- function(limits, main) {
  count <- length(limits)
  # A panel's side has room for this many lines of text, margins included.
  lines_per_panel <- 7.5
  line <- par("cin")[2L] * par("cex")
  shrink <- min(1, min(par("fin")) / (lines_per_panel * count + 6) / line)
  par(cex = par("cex") * shrink)
  line <- line * shrink
  ticks <- lapply(limits, panel_ticks, par("fin")[1L] / (count + 0.5))
  tick_labels <- unlist(lapply(ticks[-1L], names))
  tick_lines <- max(0, strwidth(tick_labels, "inches", tick_size)) / line
  margins <- line * c(
    bottom = 3, left = tick_lines + 2.2, top = 2.4 + 1.8 * !is.null(main),
    right = 1
  )
  gap <- 0.45 * line
  room <- par("fin") - margins[c("left", "bottom")] - margins[c("right", "top")]
  list(
    count = count, ticks = ticks, tick_lines = tick_lines, line = line,
    corner = unname(margins[c("left", "bottom")]), gap = gap,
    size = unname(pmax(room + gap, 2 * count * gap) / count - gap)
  )
}

# Two to four round values, named by labels that fit side by side in `width`
# inches if any do. They keep away from the ends, where two panels' labels would
# meet, except for a lower bound.
panel_ticks <- function(limits, width) {
  within <- function(count) {
    at <- pretty(limits, count)
    at <- at[at == limits[1L] | abs(at - mean(limits)) <= 0.44 * diff(limits)]
    structure(at, names = format(at, digits = 15L, trim = TRUE))
  }
  is_roomy <- function(at) {
    needed <- max(strwidth(paste0(names(at), "mm"), "inches", tick_size))
    length(at) <= 4L && diff(at[1:2]) / diff(limits) * width >= needed
  }
  choices <- Filter(function(at) length(at) > 1L, lapply(8:1, within))
  if (length(choices) == 0L) return(within(4L))
  Find(is_roomy, choices, nomatch = choices[[length(choices)]])
}

open_panel <- function(grid, row, column, xlim, ylim) {
  low <- grid$corner + c(column - 1L, grid$count - row) * (grid$size + grid$gap)
  ends <- rbind(low, low + grid$size) / rep(par("fin"), each = 2L)
  par(plt = pmin(c(ends), 1), new = TRUE, xpd = FALSE)
  plot.new()
  plot.window(xlim, ylim)
}

# Only the outer panels have a `label`, and only they number their ticks.
draw_axis <- function(grid, side, index, label) {
  if (is.null(label)) return()
  at <- grid$ticks[[index]]
  axis(
    side, at, names(at), lwd = 0, lwd.ticks = 1, col.ticks = frame_colour(),
    cex.axis = tick_size, mgp = c(0, c(0.25, 0.45)[side], 0)
  )
  line <- if (side == 1L) 1.6 else grid$tick_lines + 0.8
  margin_text(label, side, line, grid$size[side])
}

# Text beside a panel, made smaller if it is longer than `room` inches.
margin_text <- function(text, side, line, room, size = 1, ...) {
  size <- min(size, room / strwidth(text, "inches"))
  mtext(text, side, line, cex = size * par("cex"), las = 0L, ...)
}

draw_diagonal <- function(grid, index, fit, regions, limits, style) {
  inner <- fit$x[fit$x > limits[1L] & fit$x < limits[2L]]
  x <- sort(c(seq(limits[1L], limits[2L], length.out = 256L), inner))
  fit[c("x", "y")] <- list(x, predict(fit, x))
  open_panel(grid, index, index, limits, c(0, 1.04 * max(fit$y)))
  if (is_colour(style$fill)) shade_regions(fit, regions, style$fill)
  axis(1L, limits, labels = FALSE, lwd.ticks = 0, col = frame_colour())
  lines(x, fit$y, col = style$col[1L], lwd = 1.5 * style$lwd[1L], xpd = TRUE)
}

draw_heading <- function(grid, label, ends, prob) {
  # Two or three figures of the interval's length.
  places <- 1L - floor(log10(abs(diff(ends)) / 6))
  shown <- format(round(ends, places), digits = 15L, trim = TRUE)
  interval <- sprintf("%s in [%s]", format_percent(prob), toString(shown))
  margin_text(interval, 3L, 0.15, grid$size[1L], tick_size)
  margin_text(label, 3L, 1.05, grid$size[1L])
}

# The title, and the regions' colours in the empty corner.
draw_key <- function(grid, prob, style, main) {
  plot.window(0:1, 0:1)
  lines <- grid$line / par("fin")
  text(0.5, 1 - lines[2L], main, font = par("font.main"), cex = par("cex.main"))
  if (grid$count == 1L || !is_colour(style$fill)) return()
  top <- grid$corner[2L] + grid$count * (grid$size[2L] + grid$gap)
  legend(
    1 - lines[1L], top / par("fin")[2L], format_percent(prob), xjust = 1,
    fill = vapply(rev(seq_along(prob)), region_colour, "", fill = style$fill),
    border = style$col, title = "Probability", bty = "n", cex = 0.9
  )
}
