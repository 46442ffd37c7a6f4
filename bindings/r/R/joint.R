marginal <- function(fit, axes, n = NULL, from = NULL, to = NULL, cut = 4) {
  stored <- stored_form(fit)
  if (!is_joint(fit)) raise("unsupported", "'fit' has only one axis")
  axes <- axis_numbers(axes, fit_axes(fit))
  names <- fit_axes(fit)[axes]
  origin <- list(
    call = match.call(), data.name = fit$data.name, columns = fit$columns[axes]
  )
  if (length(axes) > 1L) origin$points <- fit$points[, axes, drop = FALSE]
  time <- fit$time[axes]
  window <- list(n = n, from = from, to = to, cut = cut)
  window <- with_windows(with_time_options(window, time, names), names)
  kept <- naming_columns(names, .Call(c_marginal, stored, axes, window, origin))
  with_time(name_axes(kept), time)
}

axis_numbers <- function(chosen, axes) {
  if (is.character(chosen)) chosen <- match_axes(chosen, "axes", axes)
  is_sound <- is.numeric(chosen) && all(chosen %in% seq_along(axes))
  if (!is_sound || length(chosen) == 0L || anyDuplicated(chosen)) {
    refuse(
      "'axes' must be column names or numbers from 1 to %d, each at most once",
      length(axes)
    )
  }
  as.integer(chosen)
}

contours <- function(fit, prob = 0.95) {
  check_plane_fit(fit, "fit", "contours()")
  trace <- function(prob) .Call(c_contour, fit$stored, prob)
  rings <- do.call(c, lapply(as_probabilities(prob), trace))
  structure(
    lapply(rings, time_fields, fit, c("x", "y")), class = "kernfold_contours"
  )
}

print.kernfold_contours <- function(x, ...) {
  print(unclass(x), ...)
  invisible(x)
}

as.data.frame.kernfold_contours <- function(x, row.names = NULL,
                                            optional = FALSE, ...) {
  corners <- vapply(x, function(ring) length(ring$x), 0L)
  each <- function(field) rep(vapply(x, `[[`, 0, field), corners)
  along <- function(axis) do.call(c, lapply(x, `[[`, axis))
  data.frame(
    prob = each("prob"), level = each("level"),
    line = rep(seq_along(x), corners), x = along("x"), y = along("y"),
    row.names = row.names
  )
}

is_joint <- function(fit) {
  inherits(fit, "kernfold_joint")
}

check_plane_fit <- function(fit, name, job) {
  check_fit(fit, name)
  if (length(fit$bw) == 2L) return()
  remedy <- if (is_joint(fit)) "take two with marginal()" else "see hdr()"
  raise("unsupported", sprintf("%s is for fits of two axes; %s", job, remedy))
}

fit_axes <- function(fit) {
  axis_names(fit$columns, length(fit$bw))
}

# The fields of a fit that hold the nodes along each axis.
node_fields <- function(dimensions) {
  c("x", "y", "z")[seq_len(dimensions)]
}

# What to call the axes in a plot or a table.
axis_labels <- function(fit) {
  axes <- fit_axes(fit)
  ifelse(nzchar(axes), axes, node_fields(length(axes)))
}

# Every node, as a column for each axis, in the order of the estimate's array.
node_columns <- function(fit) {
  if (is_wide(fit)) refuse_gridless(fit, "a value at each node")
  nodes <- fit[node_fields(length(fit$bw))]
  as.list(expand.grid(nodes, KEEP.OUT.ATTRS = FALSE))
}

# A data frame of positions along each axis, and the density there.
density_frame <- function(fit, columns) {
  names(columns) <- make.unique(c(axis_labels(fit), "density"))
  list2DF(columns)
}

# Completes a fit from src/result.c.
name_axes <- function(fit) {
  if (!is_joint(fit)) return(fit)
  class <- oldClass(fit)
  fit <- unclass(fit) # Spares each `$` the search for a method.
  ends <- fit$bounds
  fit$bounds <- lapply(seq_along(fit$bw), function(i) ends[2L * i - 1:0])
  names(fit$bounds) <- names(fit$boundary) <- fit$columns
  names(fit$transform) <- fit$columns
  `oldClass<-`(name_bandwidth(fit, fit$columns), class)
}

name_bandwidth <- function(result, columns) {
  if (is.null(columns)) return(result)
  names(result$bw) <- columns
  result$H <- name_square(result$H, columns)
  result
}

name_square <- function(matrix, columns) {
  if (!is.null(columns)) dimnames(matrix) <- list(columns, columns)
  matrix
}

# Where plot() samples the rows, as shares of their number. Multiples of the
# golden ratio are evenly spread, yet never fall in step with a period in the
# data, such as that of chains that take turns.
thinning <- sort((seq_len(2000L) * (sqrt(5) - 1) / 2) %% 1)

# A few of a request's usable rows, perhaps from `among` some, as a matrix. An
# accumulator has none.
thinned_rows <- function(request, among = NULL) {
  x <- request$x
  if (is.raw(x)) return(NULL)
  count <- if (is.list(x)) length(x[[1L]]) else nrow(x)
  if (!is.null(among)) count <- length(among)
  rows <- seq_len(count)
  if (count > length(thinning)) rows <- unique(ceiling(thinning * count))
  if (!is.null(among)) rows <- among[rows]
  for (mass in list(request$weights, request$counts)) {
    if (!is.null(mass)) rows <- rows[which(.subset(mass, rows) > 0)]
  }
  values <- if (is.list(x)) lapply(x, .subset, rows) else .subset(x, rows, TRUE)
  points <- matrix(
    as.double(unlist(values, use.names = FALSE)), ncol = length(request$axes),
    dimnames = list(NULL, request$columns)
  )
  points[rowSums(!is.finite(points)) == 0, , drop = FALSE]
}
