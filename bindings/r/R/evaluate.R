predict.kernfold <- function(object, newdata = object$x, log = FALSE, deriv = 0,
                             ..., threads = NULL) {
  if (...length() > 0L) refuse_unused(...names(), ...length())
  evaluate(object, list(log = log, deriv = deriv), newdata, "newdata", threads)
}

local_bandwidth <- function(fit, newdata = fit$x, threads = NULL) {
  check_fit(fit, "fit")
  evaluate(fit, "local_bandwidth", newdata, "newdata", threads)
}

# Answers a query that src/evaluate.c knows, at the argument called `name`.
evaluate <- function(fit, query, at, name, threads) {
  fit <- unclass(fit) # Spares each `$` the search for a method.
  if (is_plain(at)) return(.Call(c_evaluate, fit$stored, query, at, threads))
  points <- as_points(at, fit$columns, name)
  named_like(.Call(c_evaluate, fit$stored, query, points, threads), at)
}

named_like <- function(values, at) {
  if (length(dim(at)) < 2L) names(values) <- names(at)
  values
}

# Where both the fit and the points name their columns, the names decide.
as_points <- function(at, columns, name) {
  if (!is.null(columns) && !is.null(column_names(at))) {
    absent <- setdiff(columns, colnames(at))
    if (length(absent) > 0L) refuse("'%s' has no column '%s'", name, absent[1L])
    at <- if (is.data.frame(at)) {
      list2DF(.subset(at, columns))
    } else {
      at[, columns, drop = FALSE]
    }
  }
  # A bare NA is logical, but stands for a missing number.
  if (is.logical(at) && all(is.na(at))) mode(at) <- "double"
  as_columns(at, name)
}

# data.frame() passes arguments of its own, so '...' cannot be refused here.
as.data.frame.kernfold <- function(x, row.names = NULL, optional = FALSE, ...,
                                   n = NULL, from = NULL, to = NULL,
                                   cut = NULL) {
  window <- list(n = n, from = from, to = to, cut = cut)
  if (any(lengths(window) > 0L)) x <- .Call(c_restore, x$stored, window, NULL)
  data.frame(x = x$x, y = x$y, row.names = row.names)
}

nobs.kernfold <- function(object, ...) {
  object$n
}
