kde <- function(x, bw = "auto", adjust = 1, kernel = "gaussian",
                weights = NULL, ..., counts = NULL, bounds = NULL,
                boundary = "linear", periodic = FALSE, chain = NULL,
                adaptive = 0, n = NULL, from = NULL, to = NULL, cut = 4,
                tol = NULL, na.rm = FALSE, threads = NULL) {
  if (...length() > 0L) {
    alias <- density_aliases(
      if (!missing(bw)) bw, if (!missing(kernel)) kernel, list(...)
    )
    if (!is.null(alias$roughness)) return(alias$roughness)
    if (!is.null(alias$bw)) bw <- alias$bw
    kernel <- alias$kernel
  }
  force(x)
  request <- as_request(environment())
  .Call(c_fit, request, provenance(match.call(), request$columns))
}

kde_from_bytes <- function(x, n = NULL, from = NULL, to = NULL, cut = 4) {
  .Call(c_restore, x, environment(), provenance(match.call(), NULL))
}

# The fields of a fit that only R knows.
provenance <- function(call, columns) {
  if (!is.language(call$x)) call <- without_data(call)
  list(call = call, data.name = label(call$x), columns = columns)
}

check_fit <- function(fit, name) {
  if (!inherits(fit, "kernfold")) {
    refuse("'%s' must be a fit from kde(), not %s", name, class(fit)[1L])
  }
}

stored_form <- function(fit) {
  check_fit(fit, "fit")
  fit$stored
}

# do.call() puts values where expressions would be, and a fit must neither keep
# nor print the whole sample.
without_data <- function(call) {
  if (!is.language(call[[1L]])) call[[1L]] <- quote(kde)
  for (name in intersect(names(call), c("x", "weights", "counts"))) {
    if (!is.language(call[[name]])) call[[name]] <- as.name(name)
  }
  if (is.atomic(call$chain) && length(call$chain) > 1L) {
    call$chain <- quote(chain)
  }
  call
}

label <- function(expression) {
  if (is.name(expression)) return(as.character(expression))
  deparse(expression, 500L, backtick = TRUE, control = NULL, nlines = 1L)
}
