# The data and options of a fit or a selection, as src/request.c reads them:
# the frame of a function that has all of these arguments. Passing them on one
# by one would take as long as fitting a small sample.
new_request <- function(..., x, bw, adjust = 1, kernel = "gaussian",
                        weights = NULL, counts = NULL, shape = NULL,
                        bounds = NULL, boundary = "linear", periodic = FALSE,
                        transform = NULL, chain = NULL, cluster = NULL,
                        adaptive = 0, tol = NULL, na.rm = FALSE,
                        threads = NULL) {
  if (...length() > 0L) refuse_unused(...names(), ...length())
  force(x)
  as_request(environment())
}

# Converts the data in such a frame, in place. Single values are checked in C,
# where it costs nothing. With two or three columns, the frame gains `axes`.
as_request <- function(request) {
  if (!is.null(request$weights)) {
    request$weights <- as_numbers(request$weights, "weights")
  }
  if (!is.null(request$counts)) {
    request$counts <- as_numbers(request$counts, "counts")
  }
  if (length(request$kernel) > 1L) request$kernel <- one_kernel(request$kernel)
  dimensions <- 1L
  if (!is.null(request$chain) || !is_plain(request$x)) {
    request$converted <- TRUE
    dimensions <- convert_data(request, with_times)
  }
  if (!is.null(request$cluster)) with_clusters(request)
  if (isTRUE(request$na.rm)) excuse_dropped(request)
  if (dimensions > 1L) return(with_axes(request, dimensions))
  if (is.matrix(request$bw)) request$bw <- line_bandwidth(request$bw)
  if (!is.null(request$bounds)) {
    request$bounds <- line_bounds(request$bounds, request$columns)
  }
  if (!is.null(request$transform)) with_line_transform(request)
  request
}

# Returns the number of axes. `prepare` may first convert what is not numeric.
convert_data <- function(request, prepare = identity) {
  if (is.null(request$chain) && is_plain_matrix(request$x)) {
    names <- dimnames(request$x)[[2L]]
    if (!is.null(names)) request$columns <- names
    return(dim(request$x)[2L])
  }
  if (is_accumulator(request$x)) {
    dimensions <- request$x$dim
    with_accumulator(request)
    return(dimensions)
  }
  if (is.table(request$x)) with_table(request)
  x <- with_columns(prepare(with_chains(request)))$x
  if (is.list(x)) length(x) else if (is.matrix(x)) ncol(x) else 1L
}

# A table holds how often each of the values that name its cells was seen.
with_table <- function(request) {
  if (!is.null(request$weights) || !is.null(request$counts)) {
    refuse("'x' is a table, so it has counts of its own")
  }
  table <- request$x
  if (any(table != round(table), na.rm = TRUE)) {
    refuse("'x' is a table of shares; give kde() the table of counts")
  }
  names <- dimnames(table)
  if (is.null(names)) names <- vector("list", length(dim(table)))
  cells <- expand.grid(lapply(names, table_values), KEEP.OUT.ATTRS = FALSE)
  is_named <- length(cells) > 1L || are_keys(names(names))
  request$x <- if (is_named) cells else cells[[1L]]
  request$counts <- as.vector(table)
  request
}

table_values <- function(labels) {
  numbers <- suppressWarnings(as.double(labels))
  is_text <- is.na(numbers) & !labels %in% c(NA, "NaN")
  if (!any(is_text)) return(numbers)
  dates <- as.Date(labels, "%F")
  if (identical(format(dates), labels)) return(dates)
  refuse(
    "'x' is a table of '%s' and the like, not of numbers; %s",
    labels[is_text][1L], "for the density of its counts, use as.vector()"
  )
}

# A row that is to be dropped needs no weight. It gets one all the same, since
# the library passes over rows without weight, and would not note their number.
excuse_dropped <- function(request) {
  masses <- list(request$weights, request$counts)
  if (!anyNA(masses, recursive = TRUE) || is.raw(request$x)) return()
  is_dropped <- rowSums(!is.finite(as.matrix(as.data.frame(request$x)))) > 0
  for (name in c("weights", "counts")) {
    mass <- request[[name]]
    if (length(mass) != length(is_dropped) || all(is.na(mass))) next
    mass[is_dropped & is.na(mass)] <- max(mass, na.rm = TRUE)
    request[[name]] <- mass
  }
}

# A matrix is the kernel's covariance in any dimension.
line_bandwidth <- function(bw) {
  if (length(bw) == 1L && is.numeric(bw)) c(sign(bw) * sqrt(abs(bw))) else bw
}

# Makes a call on a request, with errors placed as the caller knows the data.
in_callers_terms <- function(request, call) {
  if (is.null(request$rows)) return(naming_columns(request$axes, call))
  withCallingHandlers(call, kernfold_error = function(error) {
    row <- request$rows[error$row]
    naming_columns(
      request$axes,
      raise(error$kind, error$cause, row, error$column, error$related)
    )
  })
}

# The usual case, which needs no conversion.
is_plain <- function(x) {
  is.null(attributes(x)) && is.numeric(x)
}

is_plain_matrix <- function(x) {
  !is.object(x) && is.matrix(x) && is.numeric(x)
}

with_columns <- function(request) {
  names <- column_names(request$x)
  if (!is.null(names)) request$columns <- names
  request$x <- as_columns(request$x, "x")
  request
}

# A numeric vector or matrix, or a list of numeric columns. Nothing is copied.
as_columns <- function(x, name) {
  if (is.data.frame(x)) {
    return(Map(as_numbers, x, sprintf("%s$%s", name, names(x))))
  }
  as_numbers(x, name)
}

as_numbers <- function(x, name) {
  if (!is.numeric(x)) {
    # read.csv() gives a column with nothing but missing values as logical.
    if (is.logical(x) && length(x) > 0L && all(is.na(x))) return(x + NA_real_)
    refuse("'%s' must be numeric, not %s", name, describe_type(x))
  }
  # These classes store something other than the numbers that they stand for.
  if (is.object(x) && (isS4(x) || inherits(x, "integer64"))) {
    return(structure(as.double(x), dim = dim(x)))
  }
  x
}

describe_type <- function(x) {
  if (is.factor(x)) {
    "a factor; if its labels are numbers, use as.numeric(as.character())"
  } else if (inherits(x, c("Date", "POSIXt", "difftime"))) {
    sprintf("%s; convert it with as.numeric()", class(x)[1L])
  } else {
    mode(x)
  }
}

column_names <- function(x) {
  if (length(dim(x)) == 2L) colnames(x)
}
