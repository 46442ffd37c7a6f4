bandwidth <- function(x, method = "auto", ...) {
  .Call(c_select, selection_request(x = x, method = method, ...))$bw
}

bandwidth_report <- function(x, method = "auto", ...) {
  report <- .Call(c_select, selection_request(x = x, method = method, ...))
  class(report) <- "kernfold_report"
  report
}

cv_score <- function(x, h, method = "lscv", ...) {
  request <- selection_request(x = x, method = method, ...)
  .Call(c_cv_score, request, as.double(as_numbers(h, "h")))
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
