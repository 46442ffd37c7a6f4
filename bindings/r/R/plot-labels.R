# Labels on contour lines. Places are complex numbers, in inches on the device.

label_size <- 0.7

# These bound the search for a label's place.
candidates_per_ring <- 100L
most_obstacles <- 2000L

# Writes its probability on each ring that has room.
label_rings <- function(rings, col) {
  paths <- lapply(rings, function(ring) to_inches(ring$x, ring$y))
  colours <- by_region(col, rings)
  taken <- complex()
  for (i in seq_along(rings)) {
    text <- format_percent(rings[[i]]$prob)
    width <- strwidth(text, "inches", label_size)
    place <- label_place(paths[[i]], width, paths[-i], taken)
    if (is.null(place)) next
    taken <- c(taken, place$centre)
    draw_label(text, place$centre, place$chord / Mod(place$chord) * width,
               colours[i])
  }
}

# The stretch of a path that is most nearly straight, level, and clear of other
# lines. NULL if none is in view and away from the places that are `taken`.
label_place <- function(path, width, others, taken) {
  along <- c(0, cumsum(Mod(diff(path))))
  if (!isTRUE(max(along) > 6 * width)) return(NULL)
  at <- function(distance) {
    part <- function(values) {
      approx(along, values, distance, rule = 2L, ties = "ordered")$y
    }
    complex(real = part(Re(path)), imaginary = part(Im(path)))
  }
  from <- seq(0, max(along) - width, length.out = candidates_per_ring)
  starts <- at(from)
  ends <- at(from + width)
  centres <- at(from + width / 2)
  chords <- ends - starts

  height <- label_height()
  obstacles <- unlist(others)
  obstacles <- obstacles[c(TRUE, logical(length(obstacles) %/% most_obstacles))]
  crowding <- pmax(1 - nearest(centres, obstacles) / height, 0)
  bend <- 1 - Mod(chords) / width
  is_on_bound <- Re(chords) == 0 | Im(chords) == 0
  cost <- 10 * bend + 3 * crowding + abs(sin(Arg(chords))) + 3 * is_on_bound
  is_free <- nearest(centres, taken) > width + height &
    in_view(starts, height / 2) & in_view(ends, height / 2)
  best <- which.min(replace(cost, !is_free, NA))
  if (length(best) > 0L) list(centre = centres[best], chord = chords[best])
}

label_height <- function() {
  1.7 * strheight("0", "inches", label_size)
}

nearest <- function(places, others) {
  others <- as.complex(others)
  vapply(places, function(place) min(Mod(others - place), Inf), 0)
}

in_view <- function(places, margin) {
  inside <- function(values, ends) {
    values > ends[1L] + margin & values < ends[2L] - margin
  }
  inside(Re(places), grconvertX(0:1, "npc", "inches")) &
    inside(Im(places), grconvertY(0:1, "npc", "inches"))
}

# The text lies on a round-ended stroke, which hides the lines and points below.
draw_label <- function(text, centre, chord, col) {
  lwd_per_inch <- 96
  paper <- if (par("bg") == "transparent") "white" else par("bg")
  lines(
    from_inches(centre + c(-0.4, 0.4) * chord), col = paper, lty = "solid",
    lwd = lwd_per_inch * label_height(), lend = "round"
  )
  upright <- (Arg(chord) * 180 / pi + 90) %% 180 - 90
  text(from_inches(centre), text, srt = upright, cex = label_size, col = col)
}

to_inches <- function(x, y) {
  grconvertX(x, to = "inches") + 1i * grconvertY(y, to = "inches")
}

from_inches <- function(places) {
  list(
    x = grconvertX(Re(places), "inches"), y = grconvertY(Im(places), "inches")
  )
}
