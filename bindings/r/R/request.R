# The data and options of a fit or a selection, as src/request.c reads them:
# the frame of a function that has all of these arguments. Passing them on one
# by one would take as long as fitting a small sample.
new_request <- function(..., x, bw, adjust = 1, kernel = "gaussian",
                        weights = NULL, counts = NULL, shape = NULL,
                        bounds = NULL, boundary = "linear", periodic = FALSE,
                        chain = NULL, adaptive = 0, tol = NULL, na.rm = FALSE,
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
  if (!is.null(request$chain) || !is_plain(request$x)) {
    dimensions <- convert_data(request)
    if (dimensions > 1L) return(with_axes(request, dimensions))
  }
  if (!is.null(request$bounds)) {
    request$bounds <- line_bounds(request$bounds, request$columns)
  }
  request
}

# Returns the number of axes.
convert_data <- function(request) {
  if (is_accumulator(request$x)) {
    dimensions <- request$x$dim
    with_accumulator(request)
    return(dimensions)
  }
  x <- with_columns(with_chains(request))$x
  if (is.list(x)) length(x) else if (is.matrix(x)) ncol(x) else 1L
}

# The usual case, which needs no conversion.
is_plain <- function(x) {
  is.null(attributes(x)) && is.numeric(x)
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
