# A fit for each group of a sample's rows.

# A call of kde() with a formula is matched to this, so `data` comes second.
formula_kde <- function(x, data = NULL, ..., weights = NULL, counts = NULL,
                        chain = NULL, cluster = NULL) {
  if ("by" %in% ...names()) refuse("give a formula or 'by', not both")
  if (!inherits(x, "formula") || length(x) != 3L) {
    refuse("a formula needs the values on its left, as in y ~ group")
  }
  if (!is.null(data) && !is.list(data) && !is.environment(data)) {
    refuse("'data' must be a data frame, not %s", class(data)[1L])
  }
  variables <- attr(terms(x, data = data), "variables")
  columns <- eval(variables, data, environment(x))
  names(columns) <- vapply(as.list(variables)[-1L], label, "")
  extras <- eval(
    substitute(list(weights, counts, chain, cluster)), data, parent.frame()
  )
  fits <- kde(
    columns[[1L]], ..., weights = extras[[1L]], counts = extras[[2L]],
    chain = extras[[3L]], cluster = extras[[4L]],
    by = if (length(columns) > 1L) columns[-1L]
  )
  call <- match.call()
  call[[1L]] <- quote(kde)
  if (!is.language(call$data) && !is.null(data)) call$data <- quote(data)
  with_origin(fits, without_data(call), names(columns)[1L])
}

with_origin <- function(fits, call, name) {
  rename <- function(fit, name) {
    fit[c("call", "data.name")] <- list(call, name)
    fit
  }
  if (!inherits(fits, "kernfold_groups")) return(rename(fits, name))
  fits[] <- Map(rename, fits, group_titles(name, names(fits)))
  structure(fits, data.name = name)
}

group_titles <- function(name, groups) {
  paste0(name, ": ", groups)
}

fit_groups <- function(request, origin) {
  groups <- find_groups(request$by)
  labels <- groups$labels
  # Labels of the wrong length are left for the library to refuse.
  if (length(request$rows) == length(labels)) labels <- labels[request$rows]
  titles <- group_titles(origin$data.name, groups$names)
  origins <- lapply(titles, function(title) {
    list(call = origin$call, data.name = title, columns = origin$columns)
  })
  fits <- in_callers_terms(
    request, .Call(c_fit_groups, request, labels - 1L, origins)
  )
  names(fits) <- groups$names
  failed <- vapply(fits, is_failure, NA)
  failures <- lapply(fits[failed], failure_in_callers_terms, request)
  if (all(failed)) stop(failures[[1L]])
  warn_of(failures, sprintf("'%s'", names(failures)), "no fit for")
  fits <- fits[!failed]
  if (!is.null(request$axes)) {
    rows <- split(seq_along(labels), labels)[!failed]
    fits <- Map(with_points, fits, list(request), rows)
  }
  if (!is.null(request$time)) fits <- lapply(fits, with_time, request$time)
  structure(
    fits, groups = lapply(groups$keys, `[`, !failed), failures = failures,
    data.name = origin$data.name, class = "kernfold_groups"
  )
}

with_points <- function(fit, request, rows) {
  fit["points"] <- list(thinned_rows(request, rows))
  name_axes(fit)
}

# The combinations of `by` that occur, in order, as `keys` and as `names`, and
# the number of each row's among them.
find_groups <- function(by) {
  by <- group_variables(by)
  number <- function(values) {
    levels <- unique(values)
    match(values, if (is.unsorted(levels)) sort(levels) else levels)
  }
  combine <- function(outer, inner) number((outer - 1) * max(inner) + inner)
  labels <- Reduce(combine, lapply(by, function(values) {
    number(if (is.object(values)) xtfrm(values) else values)
  }))
  keys <- lapply(by, `[`, match(seq_len(max(labels)), labels))
  names <- do.call(paste, c(unname(lapply(keys, as.character)), sep = "."))
  list(labels = labels, keys = keys, names = make.unique(names))
}

# A named list of vectors of labels.
group_variables <- function(by) {
  is_several <- is.list(by) && !inherits(by, "POSIXlt")
  by <- if (is_several) as.list(by) else list(group = by)
  if (length(by) == 0L) refuse("'by' holds no labels")
  names <- axis_names(names(by), length(by))
  names(by) <- ifelse(nzchar(names), names, paste0("group", seq_along(by)))
  by <- Map(group_labels, by, if (is_several) names(by) else "by")
  if (any(lengths(by) != length(by[[1L]]))) {
    raise("length_mismatch", sprintf(
      "the variables in 'by' differ in length: %s", toString(lengths(by))
    ))
  }
  by
}

group_labels <- function(values, name) {
  if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
  if (!is.atomic(values) || is.raw(values) || NCOL(values) > 1L) {
    refuse("'%s' must be a vector with a label for each row", name)
  }
  if (length(values) == 0L) raise("empty", sprintf("'%s' is empty", name))
  if (anyNA(values)) {
    raise("bad_argument", row = which.max(is.na(values)), sprintf(
      "a label in '%s' is missing; drop its row, or make a group with addNA()",
      name
    ))
  }
  if (is.object(values)) values else as.vector(values)
}

`[.kernfold_groups` <- function(x, i) {
  chosen <- structure(seq_along(x), names = names(x))[i]
  if (anyNA(chosen) || length(chosen) == 0L) {
    refuse("choose among the groups %s", toString(names(x), width = 200L))
  }
  structure(
    unclass(x)[chosen], groups = lapply(attr(x, "groups"), `[`, chosen),
    data.name = attr(x, "data.name"), class = class(x)
  )
}

# Puts the groups' keys before a frame that has `rows` rows for each.
with_keys <- function(frame, groups, rows) {
  keys <- lapply(attr(groups, "groups"), rep, rows)
  names(keys) <- make.unique(c(names(frame), names(keys)))[-seq_along(frame)]
  list2DF(c(keys, frame))
}

# As rbind() would join these lists of columns, but in linear time.
stack_rows <- function(frames) {
  list2DF(do.call(Map, c(list(c), unname(frames))))
}

as.data.frame.kernfold_groups <- function(x, row.names = NULL, optional = FALSE,
                                          ...) {
  frames <- lapply(x, as.data.frame, ...)
  frame <- with_keys(stack_rows(frames), x, vapply(frames, nrow, 0L))
  as.data.frame(frame, row.names = row.names)
}

summary.kernfold_groups <- function(object, prob = 0.95, ...) {
  if (...length() > 0L) refuse_unused(...names(), ...length())
  fits <- unclass(object)
  axes <- fit_axes(fits[[1L]])
  if (length(axes) > 1L) {
    each_axis <- function(fit) lapply(seq_along(axes), marginal, fit = fit)
    fits <- do.call(c, unname(lapply(fits, each_axis)))
  }
  table <- c(
    if (length(axes) > 1L) {
      list(axis = rep(axis_labels(object[[1L]]), length(object)))
    },
    list(n = vapply(fits, nobs, 0, USE.NAMES = FALSE)), fit_table(fits, prob)
  )
  with_keys(table, object, rep(length(axes), length(object)))
}

print.kernfold_groups <- function(x, digits = 4L, ..., max = 20L) {
  print_fields("Kernel density estimates", c(
    Data = attr(x, "data.name"),
    Groups = sprintf(
      "%s, by %s", format_count(length(x)), toString(names(attr(x, "groups")))
    ),
    estimator_fields(x[[1L]], digits)
  ))
  shown <- unclass(x)[seq_len(min(length(x), max))]
  notes <- function(fit) toString(unique(fit$notes$kind))
  print(quote = FALSE, right = TRUE, cbind(
    Size = format_count(vapply(shown, nobs, 0)),
    Bandwidth = vapply(shown, format_bandwidth, "", digits),
    Notes = vapply(shown, notes, "")
  ))
  if (length(x) > max) writeLines(paste("and", length(x) - max, "more"))
  failures <- attr(x, "failures")
  causes <- by_cause(failures, sprintf("'%s'", names(failures)), "No fit for")
  writeLines(strwrap(causes, exdent = 2L))
  invisible(x)
}
