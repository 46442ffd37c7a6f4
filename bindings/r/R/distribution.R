cdf <- function(fit, q, threads = NULL, ...) {
  if (missing(fit) || !inherits(fit, "kernfold")) {
    return(hand_on("cdf", fit, q, ...))
  }
  if (...length() > 0L) refuse_unused(...names(), ...length())
  check_line_fit(fit, "fit", "cdf()")
  evaluate(fit, "cdf", q, "q", threads)
}

quantile.kernfold <- function(x, probs = seq(0, 1, 0.25), names = TRUE, ...,
                              threads = NULL) {
  if (...length() > 0L) refuse_unused(...names(), ...length())
  values <- evaluate(x, "quantile", probs, "probs", threads)
  names(values) <- if (names) ifelse(is.na(probs), "", format_percent(probs))
  values
}

quantile.kernfold_joint <- function(x, ...) {
  check_line_fit(x, "x", "a quantile")
}

median.kernfold <- function(x, na.rm = FALSE, ..., threads = NULL) {
  if (...length() > 0L) refuse_unused(...names(), ...length())
  check_line_fit(x, "x", "a median")
  as_time(.Call(c_median, x$stored, threads), x$time[[1L]])
}

mean.kernfold <- function(x, ...) {
  if (...length() > 0L) refuse_unused(...names(), ...length())
  .Call(c_moments, stored_form(x))$mean
}

mean.kernfold_joint <- function(x, ...) {
  structure(NextMethod(), names = x$columns)
}

variance <- function(fit, ...) {
  if (missing(fit) || !inherits(fit, "kernfold")) {
    return(hand_on("variance", fit, ...))
  }
  if (...length() > 0L) refuse_unused(...names(), ...length())
  variance <- .Call(c_moments, stored_form(fit))$variance
  if (is_joint(fit)) name_square(variance, fit$columns) else variance
}

modes <- function(fit) {
  frame <- .Call(c_modes, stored_form(fit))
  if (length(frame) > 2L) frame <- density_frame(fit, as.list(frame))
  time_fields(frame, fit)
}

hdr <- function(fit, prob = 0.95) {
  stored <- stored_form(fit)
  region <- function(prob) .Call(c_hdr, stored, prob)
  each <- lapply(as_probabilities(prob), region)
  regions <- if (length(each) == 1L) each[[1L]] else do.call(rbind, each)
  if (is_joint(fit)) regions else time_fields(regions, fit, c("lower", "upper"))
}

as_probabilities <- function(prob) {
  if (length(prob) == 0L) refuse("'prob' must hold a probability")
  as.double(as_numbers(prob, "prob"))
}

bands <- function(fit, level = 0.95, newdata = fit$x, threads = NULL,
                  simultaneous = FALSE) {
  check_line_fit(fit, "fit", "bands()")
  points <- as_points(newdata, fit$columns, "newdata", fit$time)
  limits <- .Call(c_band, fit$stored, level, points, threads, simultaneous)
  band <- data.frame(
    x = as.double(unlist(points, use.names = FALSE)),
    y = unname(predict(fit, newdata, threads = threads)), limits
  )
  time_fields(band, fit)
}

simulate.kernfold <- function(object, nsim = 1, seed = NULL, ...) {
  if (...length() > 0L) refuse_unused(...names(), ...length())
  if (!is.null(seed)) {
    # As in other methods, a given seed leaves the session's stream as it was.
    runif(!exists(".Random.seed", globalenv()))
    stream <- globalenv()$.Random.seed
    on.exit(assign(".Random.seed", stream, globalenv()))
    set.seed(seed)
  }
  fit <- unclass(object) # Spares each `$` the search for a method.
  draws <- .Call(c_draw, fit$stored, nsim)
  if (!is.null(fit$columns) && is.matrix(draws)) colnames(draws) <- fit$columns
  draws
}
