# The data and options of a fit or a selection, as src/request.c reads them:
# the frame of a function that has all of these arguments. Passing them on one
# by one would take as long as fitting a small sample.
new_request <- function(..., x, bw, adjust = 1, kernel = "gaussian",
                        weights = NULL, counts = NULL, bounds = NULL,
                        boundary = "linear", periodic = FALSE, chain = NULL,
                        adaptive = 0, tol = NULL, na.rm = FALSE,
                        threads = NULL) {
  if (...length() > 0L) refuse_unused(...names(), ...length())
  force(x)
  as_request(environment())
}

# Converts the data in such a frame, in place. Single values are checked in C,
# where it costs nothing.
as_request <- function(request) {
  if (!is.null(request$weights)) {
    request$weights <- as_numbers(request$weights, "weights")
  }
  if (!is.null(request$counts)) {
    request$counts <- as_numbers(request$counts, "counts")
  }
  if (!is.null(request$bounds)) request$bounds <- as_bounds(request$bounds)
  if (is.null(request$chain) && is_plain(request$x)) return(request)
  if (is_accumulator(request$x)) return(with_accumulator(request))
  with_columns(with_chains(request))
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

as_bounds <- function(bounds) {
  if (!is.numeric(bounds) || length(bounds) != 2L || anyNA(bounds)) {
    refuse("'bounds' must be two numbers, such as c(0, 1) or c(0, Inf)")
  }
  as.double(bounds)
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
