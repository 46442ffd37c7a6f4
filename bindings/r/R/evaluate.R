predict.kernfold <- function(object, newdata = object$x, log = FALSE, ...,
                             threads = NULL) {
  if (...length() > 0L) refuse_unused(...names(), ...length())
  fit <- unclass(object) # Spares each `$` the search for a method.
  points <- as_points(newdata, fit$columns)
  values <- .Call(c_predict, fit$stored, points, log, threads)
  if (length(dim(newdata)) < 2L) names(values) <- names(newdata)
  values
}

# Where both the fit and the points name their columns, the names decide.
as_points <- function(newdata, columns) {
  if (!is.null(columns) && !is.null(column_names(newdata))) {
    absent <- setdiff(columns, colnames(newdata))
    if (length(absent) > 0L) refuse("'newdata' has no column '%s'", absent[1L])
    newdata <- newdata[, columns, drop = FALSE]
  }
  # A bare NA is logical, but stands for a missing number.
  if (is.logical(newdata) && all(is.na(newdata))) mode(newdata) <- "double"
  as_columns(newdata, "newdata")
}

# data.frame() passes arguments of its own, so '...' cannot be refused here.
as.data.frame.kernfold <- function(x, row.names = NULL, optional = FALSE, ...,
                                   n = NULL, from = NULL, to = NULL,
                                   cut = NULL) {
  window <- list(n = n, from = from, to = to, cut = cut)
  if (any(lengths(window) > 0L)) x <- .Call(c_restore, x$stored, window)
  data.frame(x = x$x, y = x$y, row.names = row.names)
}

nobs.kernfold <- function(object, ...) {
  object$n
}
