# Arguments that have a value for each axis, by position or by column name.

# The most columns, and the most for what needs a grid or allows for chains.
most_columns <- 16L
most_axes <- 3L

# A name for each axis: that of its column, or "".
axis_names <- function(columns, dimensions) {
  if (is.null(columns)) return(character(dimensions))
  replace(columns, is.na(columns), "")
}

# Whether each of these names picks out one column.
are_keys <- function(names) {
  !is.null(names) && !anyNA(names) && all(nzchar(names)) &&
    !anyDuplicated(names)
}

# Completes a request of several columns. What src/request.c reads by axis
# becomes a list, unless the default or one number serves them all.
with_axes <- function(request, dimensions) {
  axes <- axis_names(request$columns, dimensions)
  most <- if (is.null(request$chain)) most_columns else most_axes
  if (dimensions > most) {
    raise("unsupported", sprintf(
      "'x' has %d columns (%s); choose at most %d, or see corner(), or %s",
      dimensions, toString(column_label(seq_along(axes), axes), width = 200L),
      most, "chain = \"columns\" if they are chains"
    ))
  }
  request$axes <- axes
  if (!is.null(request$bw) && !is.character(request$bw)) {
    request$bw <- joint_bandwidth(request$bw, "bw", axes)
  }
  is_unbounded <- is.null(request$bounds) && is.null(request$transform) &&
    identical(list(request$boundary, request$periodic), list("linear", FALSE))
  if (!is_unbounded) with_supports(request, axes)
  with_windows(request, axes)
}

with_supports <- function(request, axes) {
  request$bounds <- axis_bounds(request$bounds, axes)
  request$boundary <- per_axis(request$boundary, "boundary", axes, "linear")
  request$periodic <- per_axis(request$periodic, "periodic", axes, FALSE)
  request$transform <- per_axis(request$transform, "transform", axes, "none")
  request
}

with_line_transform <- function(request) {
  axis <- axis_names(request$columns, 1L)
  each <- per_axis(request$transform, "transform", axis, "none")
  request$transform <- each[[1L]]
}

with_windows <- function(holder, axes) {
  if (length(axes) == 1L) return(holder)
  for (name in c("n", "from", "to", "cut")) {
    values <- holder[[name]]
    if (is.null(values) || is_one_number(values)) next
    holder[[name]] <- per_axis(values, name, axes)
  }
  holder
}

is_one_number <- function(x) {
  length(x) == 1L && is_plain(x) && !is.na(x)
}

# A list with an element for each axis. One unnamed value serves them all, and
# an axis that is left out, NULL or NA gets the default.
per_axis <- function(values, name, axes, default = NULL) {
  each <- rep(list(default), length(axes))
  if (length(values) == 0L) return(each)
  if (!is.atomic(values) && !is.list(values)) {
    refuse("'%s' must be a vector or a list, not %s", name, mode(values))
  }
  places <- axis_places(names(values), length(values), name, axes)
  values <- rep_len(as.list(values), length(places))
  given <- lengths(values) > 0L & !is.na(values)
  each[places[given]] <- values[given]
  each
}

# The axes that `count` values with the names `keys` are meant for.
axis_places <- function(keys, count, name, axes) {
  is_whole <- count == length(axes)
  is_named <- any(nzchar(keys)) && !identical(keys, axes)
  if (is_named && (any(nzchar(axes)) || !is_whole)) {
    return(match_axes(keys, name, axes))
  }
  if (!is_whole && count != 1L) {
    raise("length_mismatch", sprintf(
      "'%s' has %d values; give one, or one for each of the %d columns",
      name, count, length(axes)
    ))
  }
  seq_along(axes)
}

match_axes <- function(keys, name, axes) {
  if (!are_keys(keys)) refuse("'%s' must name each column once, or none", name)
  for (key in keys) {
    count <- sum(axes == key)
    if (count == 1L) next
    refuse(
      "'%s' names '%s', but %s; they are %s", name, key,
      if (count == 0L) "no column has that name" else "several columns do",
      toString(column_label(seq_along(axes), axes), width = 200L)
    )
  }
  match(keys, axes)
}

axis_bounds <- function(bounds, axes) {
  if (!is.null(bounds) && !is.list(bounds) && length(axes) > 1L) {
    refuse(paste(
      "'bounds' must be a list by column, such as list(NULL, c(0, Inf))",
      "or list(sigma = c(0, Inf)); list(c(0, 1)) bounds them all"
    ))
  }
  if (is.numeric(bounds)) bounds <- list(bounds)
  lapply(per_axis(bounds, "bounds", axes), function(ends) {
    if (!is.null(ends)) as_bounds(ends)
  })
}

line_bounds <- function(bounds, column) {
  if (!is.list(bounds) || length(bounds) > 1L) return(as_bounds(bounds))
  axis_bounds(bounds, axis_names(column, 1L))[[1L]]
}

as_bounds <- function(bounds) {
  if (!is.numeric(bounds) || length(bounds) != 2L || anyNA(bounds)) {
    refuse("'bounds' must be two numbers, such as c(0, 1) or c(0, Inf)")
  }
  as.double(bounds)
}

# An h for each axis, or the entries of H, in the order of the axes.
joint_bandwidth <- function(bw, name, axes) {
  bw <- as_numbers(bw, name)
  dimensions <- length(axes)
  if (!is.matrix(bw)) return(axis_widths(bw, name, axes))
  if (any(dim(bw) != dimensions)) {
    raise("length_mismatch", sprintf(
      "'%s' is a %d x %d matrix, but there are %d columns",
      name, nrow(bw), ncol(bw), dimensions
    ))
  }
  sorted <- order(axis_places(colnames(bw), dimensions, name, axes))
  as.double(bw[sorted, sorted])
}

axis_widths <- function(bw, name, axes) {
  if (is_one_number(bw)) return(rep.int(as.double(bw), length(axes)))
  widths <- as.double(per_axis(bw, name, axes, NA_real_))
  if (anyNA(widths)) {
    cause <- sprintf("'%s' needs a number for every column", name)
    first <- which.max(is.na(widths))
    raise("bad_bandwidth", cause, column = first, axes = axes)
  }
  widths
}
