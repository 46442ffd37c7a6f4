predict.kernfold <- function(object, newdata = object$x, log = FALSE, deriv = 0,
                             ..., threads = NULL) {
  if (...length() > 0L) refuse_unused(...names(), ...length())
  evaluate(object, list(log = log, deriv = deriv), newdata, "newdata", threads)
}

predict.kernfold_joint <- function(object, newdata = NULL, log = FALSE,
                                   deriv = 0, ..., threads = NULL) {
  if (...length() > 0L) refuse_unused(...names(), ...length())
  points <- joint_points(object, newdata)
  .Call(c_evaluate, object$stored, list(log = log, deriv = deriv), points,
        threads)
}

local_bandwidth <- function(fit, newdata = NULL, threads = NULL) {
  stored <- stored_form(fit)
  if (is_joint(fit)) {
    points <- joint_points(fit, newdata)
    factors <- .Call(c_evaluate, stored, "local_bandwidth", points, threads)
    return(outer(factors, fit$bw))
  }
  if (is.null(newdata)) newdata <- fit$x
  evaluate(fit, "local_bandwidth", newdata, "newdata", threads)
}

# A row for each point; a vector is one point, and NULL stands for the nodes.
joint_points <- function(fit, at) {
  if (is.null(at)) return(node_columns(fit))
  if (!is.object(at) && is.atomic(at) && length(dim(at)) < 2L) at <- t(at)
  points <- as_points(at, fit$columns, "newdata", fit$time)
  given <- if (is.list(points)) length(points) else NCOL(points)
  if (given != length(fit$bw)) {
    raise("length_mismatch", sprintf(
      "'newdata' must be one point or a row for each, of %d numbers, not %d",
      length(fit$bw), given
    ))
  }
  points
}

# Answers a query that src/evaluate.c knows, at the argument called `name`.
evaluate <- function(fit, query, at, name, threads) {
  fit <- unclass(fit) # Spares each `$` the search for a method.
  if (is_plain(at)) return(.Call(c_evaluate, fit$stored, query, at, threads))
  points <- as_points(at, fit$columns, name, if (name != "probs") fit$time)
  named_like(.Call(c_evaluate, fit$stored, query, points, threads), at)
}

named_like <- function(values, at) {
  if (length(dim(at)) < 2L) names(values) <- names(at)
  values
}

# Where both the fit and the points name their columns, the names decide.
as_points <- function(at, columns, name, time = NULL) {
  given <- column_names(at)
  if (are_keys(columns) && !is.null(given) && !identical(given, columns)) {
    absent <- setdiff(columns, given)
    if (length(absent) > 0L) refuse("'%s' has no column '%s'", name, absent[1L])
    at <- if (is.data.frame(at)) {
      list2DF(.subset(at, columns))
    } else {
      at[, columns, drop = FALSE]
    }
  }
  # A bare NA is logical, but stands for a missing number.
  if (is.logical(at) && all(is.na(at))) mode(at) <- "double"
  if (!is.null(time)) at <- time_points(at, time, name)
  as_columns(at, name)
}

# data.frame() passes arguments of its own, so '...' cannot be refused here.
as.data.frame.kernfold <- function(x, row.names = NULL, optional = FALSE, ...,
                                   n = NULL, from = NULL, to = NULL,
                                   cut = NULL) {
  window <- list(n = n, from = from, to = to, cut = cut)
  if (any(lengths(window) > 0L)) x <- restore(x$stored, window, x["columns"])
  if (!is_joint(x)) return(data.frame(x = x$x, y = x$y, row.names = row.names))
  estimate <- if (length(x$bw) == 2L) x$z else x$density
  frame <- density_frame(x, c(node_columns(x), list(c(estimate))))
  as.data.frame(frame, row.names = row.names)
}

nobs.kernfold <- function(object, ...) {
  object$n
}
