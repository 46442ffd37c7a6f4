accumulator <- function(dim = 1, memory = NULL) {
  .Call(c_accumulator_new, dim, memory)
}

accumulator_from_bytes <- function(x) {
  .Call(c_accumulator_open, x)
}

push <- function(acc, x, weights = NULL, counts = NULL, na.rm = FALSE,
                 threads = NULL) {
  check_accumulator(acc, "acc")
  if (is_accumulator(x)) refuse("'x' is an accumulator; use merge()")
  chunk <- list2env(parent = emptyenv(), list(
    x = x, weights = if (!is.null(weights)) as_numbers(weights, "weights"),
    counts = if (!is.null(counts)) as_numbers(counts, "counts"),
    na.rm = na.rm, threads = threads, chain = NULL
  ))
  if (is_plain(x)) {
    return(.Call(c_accumulator_push, acc$stored, chunk, acc$columns))
  }
  convert_data(chunk)
  if (!is.null(chunk$chain)) refuse_draws()
  columns <- common_columns(acc$columns, chunk$columns)
  if (!is.null(columns) && length(columns) != acc$dim) columns <- NULL
  naming_columns(columns, .Call(c_accumulator_push, acc$stored, chunk, columns))
}

merge.kernfold_accumulator <- function(x, y, ...) {
  for (other in list(y, ...)) {
    check_accumulator(other, "y")
    columns <- common_columns(x$columns, other$columns)
    x <- .Call(c_accumulator_merge, x$stored, opened(other), columns)
  }
  x
}

nobs.kernfold_accumulator <- function(object, ...) {
  object$n
}

print.kernfold_accumulator <- function(x, ...) {
  print_fields("Kernel density accumulator", c(
    Dimensions = x$dim,
    Columns = if (!is.null(x$columns)) toString(x$columns),
    Observations = format_count(x$n),
    Dropped = if (x$dropped > 0) format_count(x$dropped),
    Memory = sprintf("at most %.3g MiB", x$memory / 2^20)
  ))
  invisible(x)
}

is_accumulator <- function(x) {
  inherits(x, "kernfold_accumulator")
}

check_accumulator <- function(x, name) {
  if (!is_accumulator(x)) {
    refuse("'%s' must come from accumulator(), not be %s", name, class(x)[1L])
  }
}

refuse_draws <- function() {
  raise("unsupported", paste(
    "chains need the draws in order, which an accumulator does not keep;",
    "give kde() the draws themselves, or push plain numbers"
  ))
}

# Stored bytes with the library's handle behind them (see src/accumulator.c).
opened <- function(acc) {
  .Call(c_accumulator_open, acc$stored)$stored
}

with_accumulator <- function(request) {
  if (!is.null(as_labels(request$chain))) refuse_draws()
  request$chain <- NULL
  request$columns <- request$x$columns
  request$x <- opened(request$x)
  request
}

# Axes go by position, so names that differ are most likely a mistake. A single
# axis cannot be mistaken for another.
common_columns <- function(own, given) {
  if (is.null(own)) return(given)
  if (length(own) > 1L && length(given) == length(own) && any(own != given)) {
    refuse(
      "the columns are %s, but the accumulator's are %s",
      toString(given), toString(own)
    )
  }
  own
}
