# The data and options of a fit or a selection, as src/request.c reads them.
# Single values are checked there, where it costs nothing.
new_request <- function(..., x, bw, adjust = 1, kernel = "gaussian",
                        weights = NULL, counts = NULL, tol = NULL,
                        na.rm = FALSE, threads = NULL) {
  if (...length() > 0L) refuse_unused(...names(), ...length())
  list(
    x = as_columns(x, "x"),
    weights = if (!is.null(weights)) as_numbers(weights, "weights"),
    counts = if (!is.null(counts)) as_numbers(counts, "counts"),
    na.rm = na.rm, bw = bw, adjust = adjust, kernel = kernel, tol = tol,
    threads = threads
  )
}

# A numeric vector or matrix, or a list of numeric columns. Nothing is copied.
as_columns <- function(x, name) {
  if (!is.object(x) && is.numeric(x)) return(x)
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
