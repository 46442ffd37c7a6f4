bandwidth <- function(x, method = "auto", ...) {
  request <- selection_request(x = x, method = method, ...)
  if (is.null(request$converted)) return(.Call(c_select, request)$bw)
  if (is.null(request$axes)) {
    return(in_callers_terms(request, .Call(c_select, request))$bw)
  }
  report <- joint_report(request)
  shape <- request$shape
  if (!is.null(shape) && tolower(shape) == "diagonal") report$bw else report$H
}

bandwidth_report <- function(x, method = "auto", ...) {
  request <- selection_request(x = x, method = method, ...)
  is_joint <- !is.null(request$axes)
  report <- if (is_joint) joint_report(request) else .Call(c_select, request)
  class(report) <- "kernfold_report"
  report
}

joint_report <- function(request) {
  report <- in_callers_terms(request, .Call(c_select, request))
  name_bandwidth(report, request$columns)
}

cv_score <- function(x, h, method = "lscv", ...) {
  request <- selection_request(x = x, method = method, ...)
  if (!is.null(request$axes)) return(joint_scores(request, h))
  if (is.matrix(h)) h <- line_bandwidth(h)
  .Call(c_cv_score, request, rbind(as.double(as_numbers(h, "h"))))
}

joint_scores <- function(request, h) {
  if (!is.list(h)) h <- list(h)
  bandwidths <- lapply(h, joint_bandwidth, "h", request$axes)
  scores <- structure(numeric(length(h)), names = names(h))
  # The library scores bandwidths of one form at a time.
  for (alike in split(seq_along(h), lengths(bandwidths))) {
    columns <- do.call(cbind, unname(bandwidths[alike]))
    scores[alike] <- naming_columns(
      request$axes, .Call(c_cv_score, request, columns)
    )
  }
  scores
}

selection_request <- function(..., x, method, bw) {
  if (!missing(bw)) refuse("unused argument: 'bw'; a selector takes 'method'")
  if (!is.character(method) || length(method) != 1L || is.na(method)) {
    refuse("'method' must be one name, such as \"lscv\"")
  }
  new_request(..., x = x, bw = method)
}

as.data.frame.kernfold_report <- function(x, row.names = NULL, optional = FALSE,
                                          ...) {
  as.data.frame(x$curve, row.names = row.names)
}
