corner <- function(draws, chain = NULL, bounds = NULL, ..., bw = "auto",
                   weights = NULL, boundary = "linear", periodic = FALSE,
                   prob = c(0.5, 0.8, 0.95), labels = NULL, main = NULL,
                   col = "steelblue4", fill = "steelblue", points = TRUE) {
  if (is_accumulator(draws)) {
    raise("unsupported", "corner() needs the draws, not an accumulator of them")
  }
  job <- with_chains(list(
    x = draws, chain = chain, weights = weights, bounds = bounds,
    boundary = boundary, periodic = periodic, bw = bw
  ))
  job$x <- corner_variables(job)
  axes <- names(job$x)
  job <- with_supports(job, axes)
  if (!is.character(bw)) job$bw <- axis_widths(as_numbers(bw, "bw"), "bw", axes)
  labels <- corner_labels(labels, axes)
  attempt <- function(chosen) {
    tryCatch(fit_panel(job, chosen, ...), kernfold_error = identity)
  }

  singles <- lapply(seq_along(axes), attempt)
  kept <- usable_columns(singles, axes)
  panels <- without_failed_pairs(panel_matrix(axes[kept], function(chosen) {
    if (length(chosen) == 1L) singles[[kept[chosen]]] else attempt(kept[chosen])
  }))
  rows <- function(chosen) {
    pair <- job$x[kept[chosen]]
    thinned_rows(list(x = pair, weights = job$weights, axes = names(pair)))
  }
  style <- list(col = col, fill = fill, points = points, lty = 1L, lwd = 1)
  draw_panels(panels, labels[kept], prob, style, main, rows)
  invisible(panels)
}

# The fit of one or two `chosen` parameters.
fit_panel <- function(job, chosen, ...) {
  x <- Map(as_numbers, job$x[chosen], names(job$x)[chosen])
  fit <- kde(
    list2DF(x), if (is.character(job$bw)) job$bw else job$bw[chosen],
    weights = job$weights, chain = job$chain, bounds = job$bounds[chosen],
    boundary = unlist(job$boundary[chosen]),
    periodic = unlist(job$periodic[chosen]), ...
  )
  fit[c("call", "data.name")] <- list(quote(corner(draws)), toString(names(x)))
  fit
}

# A named list of the parameters' draws.
corner_variables <- function(job) {
  x <- job$x
  if (!is.data.frame(x)) x <- as_numbers(x, "draws")
  if (length(dim(x)) > 2L) {
    refuse("'draws' is an array; convert it with posterior::as_draws()")
  }
  if (NCOL(x) == 0L) raise("empty", "'draws' holds no variables")
  variables <- if (is.list(x)) as.list(x) else matrix_variables(x)
  names <- if (is.null(job$columns)) names(variables) else job$columns
  names <- axis_names(names, length(variables))
  numbered <- paste0("var", seq_along(names))
  structure(variables, names = ifelse(nzchar(names), names, numbered))
}

# A list of strings and expressions, one for each parameter.
corner_labels <- function(labels, axes) {
  if (is.expression(labels)) labels <- lapply(labels, as.expression)
  labels <- per_axis(labels, "labels", axes)
  Map(function(label, name) if (is.null(label)) name else label, labels, axes)
}

is_failure <- function(result) {
  inherits(result, "kernfold_error")
}

# If every column fails, the fault is more likely the call's than theirs.
usable_columns <- function(fits, axes) {
  failed <- vapply(fits, is_failure, NA)
  if (all(failed)) stop(fits[[1L]])
  warn_of(fits[failed], sprintf("'%s'", axes[failed]), "left out")
  which(!failed)
}

without_failed_pairs <- function(panels) {
  failed <- which(vapply(panels, is_failure, NA))
  names <- rownames(panels)
  pairs <- sprintf(
    "'%s' with '%s'", names[col(panels)[failed]], names[row(panels)[failed]]
  )
  warn_of(panels[failed], pairs, "no contours for")
  replace(panels, failed, list(NULL))
}

# One warning for each cause.
warn_of <- function(errors, subjects, outcome) {
  causes <- vapply(errors, conditionMessage, "")
  for (cause in unique(causes)) {
    concerned <- toString(subjects[causes == cause], width = 200L)
    text <- sprintf("%s %s: %s", outcome, concerned, cause)
    warning(warningCondition(text, class = "kernfold_warning"))
  }
}

# A matrix with the fit of axis i at [i, i], and below that the fit of axes j
# and i at [i, j].
panel_matrix <- function(names, fit_of) {
  count <- length(names)
  panels <- matrix(list(), count, count, dimnames = list(names, names))
  for (i in seq_len(count)) {
    for (j in seq_len(i)) panels[[i, j]] <- fit_of(unique(c(j, i)))
  }
  panels
}

marginal_panels <- function(fit) {
  panel_matrix(axis_labels(fit), function(axes) marginal(fit, axes))
}
