fit_dist <- function(x, family, method = "mle", weights = NULL, ...,
                     counts = NULL, chain = NULL, na.rm = FALSE,
                     threads = NULL) {
  if (...length() > 0L) refuse_unused(...names(), ...length())
  request <- new_request(
    x = x, bw = NULL, weights = weights, counts = counts, chain = chain,
    na.rm = na.rm, threads = threads
  )
  fit <- .Call(c_fit_dist, request, family, method)
  names <- names(fit$estimate)
  fit$vcov <- matrix(fit$vcov, length(names), dimnames = list(names, names))
  fit <- c(fit, provenance(match.call(), request$columns))
  # For plot(). R shares the vectors with the caller until either changes.
  fit$sample <- mget(c("x", "weights", "counts", "na.rm"), request)
  class(fit) <- "kernfold_dist"
  fit
}

coef.kernfold_dist <- function(object, ...) {
  object$estimate
}

vcov.kernfold_dist <- function(object, ...) {
  object$vcov
}

logLik.kernfold_dist <- function(object, ...) {
  structure(
    object$loglik, df = length(object$estimate), nobs = object$n.eff,
    class = "logLik"
  )
}

nobs.kernfold_dist <- function(object, ...) {
  object$n
}

predict.kernfold_dist <- function(object, newdata = object$sample$x,
                                  log = FALSE, ..., threads = NULL) {
  if (...length() > 0L) refuse_unused(...names(), ...length())
  if (missing(newdata)) newdata <- unlist(newdata, use.names = FALSE)
  points <- as_points(newdata, object$columns, "newdata")
  values <- .Call(
    c_dist_pdf, object$family, as.double(object$estimate), points, log, threads
  )
  named_like(values, newdata)
}

print.kernfold_dist <- function(x, digits = 4L, ...) {
  estimates <- sprintf(
    "%s (standard error %s)", format_each(x$estimate, digits),
    format_each(x$sd, digits)
  )
  print_fields("Parametric fit", c(
    data_fields(x),
    Dropped = if (x$dropped > 0) paste(format_count(x$dropped), "not finite"),
    Family = sprintf("%s (%s)", x$family, x$method),
    structure(estimates, names = names(x$estimate)),
    "Log-likelihood" = sprintf("%.2f", x$loglik),
    AIC = sprintf("%.2f", AIC(x))
  ))
  invisible(x)
}
