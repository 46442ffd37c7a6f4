# The fits of a posterior's parameters, alone and in pairs, and their table.

kde_table <- function(draws, prob = 0.95, ...) {
  job <- parameter_job(draws, ...)
  fits <- fit_panels(job, as.list(seq_along(job$x)))
  parameter_table(usable_fits(job, fits), prob)
}

# The draws as a named list `x`, with the options of each parameter's fit.
parameter_job <- function(draws, ..., chain = NULL, bounds = NULL, bw = NULL,
                          weights = NULL, counts = NULL, boundary = "linear",
                          periodic = FALSE, transform = NULL) {
  if (is_accumulator(draws)) {
    raise("unsupported", "this needs the draws, not an accumulator of them")
  }
  job <- with_chains(list2env(parent = emptyenv(), list(
    x = draws, chain = chain, weights = weights, counts = counts,
    bounds = bounds, boundary = boundary, periodic = periodic, bw = bw,
    transform = transform, options = list(...)
  )))
  job$x <- parameter_draws(job)
  axes <- names(job$x)
  with_time_options(job, unname(lapply(job$x, time_class)), axes)
  if (!is.null(bw) && !is.character(bw)) {
    job$bw <- axis_widths(as_numbers(job$bw, "bw"), "bw", axes)
  }
  with_supports(job, axes)
}

parameter_draws <- function(job) {
  x <- job$x
  if (!is.data.frame(x) && !is_time(x)) x <- as_numbers(x, "draws")
  if (length(dim(x)) > 2L) {
    refuse("'draws' is an array; convert it with posterior::as_draws()")
  }
  if (NCOL(x) == 0L) raise("empty", "'draws' holds no variables")
  if (is_time(x)) x <- list2DF(list(x))
  variables <- if (is.list(x)) as.list(x) else matrix_variables(x)
  names <- if (is.null(job$columns)) names(variables) else job$columns
  names <- axis_names(names, length(variables))
  numbered <- paste0("var", seq_along(names))
  structure(variables, names = ifelse(nzchar(names), names, numbered))
}

# A fit, or else an error, for each choice of one or two parameters.
fit_panels <- function(job, choices) {
  results <- lapply(choices, function(chosen) {
    tryCatch(panel_request(job, chosen), kernfold_error = identity)
  })
  is_sound <- !vapply(results, is_failure, NA)
  requests <- results[is_sound]
  origins <- lapply(requests, function(request) {
    columns <- request$columns
    list(
      call = quote(corner(draws)), data.name = toString(columns),
      columns = columns
    )
  })
  finish <- function(fit, request) {
    if (is_failure(fit)) return(failure_in_callers_terms(fit, request))
    if (is_joint(fit)) fit <- with_points(fit, request, NULL)
    with_time(fit, request$time)
  }
  fits <- .Call(c_fit_batch, requests, origins)
  replace(results, is_sound, Map(finish, fits, requests))
}

panel_request <- function(job, chosen) {
  x <- job$x[chosen]
  is_number <- !vapply(x, is_time, NA)
  x[is_number] <- Map(as_numbers, x[is_number], names(x)[is_number])
  request <- do.call(new_request, quote = TRUE, c(job$options, list(
    x = list2DF(x), bw = if (is.numeric(job$bw)) job$bw[chosen] else job$bw,
    weights = job$weights, counts = job$counts, chain = job$chain,
    bounds = job$bounds[chosen], boundary = unlist(job$boundary[chosen]),
    periodic = unlist(job$periodic[chosen]),
    transform = job$transform[chosen]
  )))
  list2env(list(n = NULL, from = NULL, to = NULL, cut = NULL), request)
  request$rows <- job$rows
  request
}

# The parameters' own fits by name, with their positions as "kept". If every one
# fails, the fault is more likely the call's than theirs.
usable_fits <- function(job, fits, of = "") {
  names(fits) <- names(job$x)
  subjects <- sprintf("'%s'%s", names(fits), of)
  failed <- vapply(fits, is_failure, NA)
  if (all(failed)) stop(fits[[1L]])
  warn_of(fits[failed], subjects[failed], "left out")
  mixes_poorly <- function(fit) "poor_mixing" %in% fit$notes$kind
  slow <- which(vapply(fits, mixes_poorly, NA))
  if (length(slow) > 0L) {
    sizes <- vapply(fits[slow], `[[`, 0, "n.eff")
    worth <- sprintf("%s (effective size %.0f)", subjects[slow], sizes)
    warn(sprintf(
      "the chains mix poorly for %s; run them longer",
      toString(worth, width = 300L)
    ))
  }
  structure(fits[!failed], kept = unname(which(!failed)))
}

parameter_table <- function(fits, prob) {
  table <- fit_table(fits, prob)
  row.names(table) <- make.unique(names(fits))
  table
}

# A row for each fit of one axis. Times stay times if all fits agree on them.
fit_table <- function(fits, prob) {
  if (length(prob) != 1L) refuse("'prob' must be one probability")
  table <- stack_rows(lapply(fits, function(fit) {
    fit <- without_time(fit)
    c(
      list(
        mode = at_point_masses(fit, modes(fit)$x[1L]), median = median(fit),
        mean = mean(fit), sd = sqrt(variance(fit))
      ),
      region_extent(fit, hdr(fit, prob)), list(n.eff = fit$n.eff)
    )
  }))
  if (length(unique(lapply(fits, `[[`, "time"))) > 1L) return(table)
  table$sd <- as_duration(table$sd, fits[[1L]]$time[[1L]])
  time_fields(table, fits[[1L]], c("mode", "median", "mean", "lower", "upper"))
}

# Where a region starts and ends, and its number of pieces. On a period it
# starts after its widest gap, so it may end at a smaller number.
region_extent <- function(fit, region) {
  count <- nrow(region)
  last <- count
  pieces <- count
  if (identical(fit$boundary, "periodic") && count > 1L) {
    seam <- sum(abs(c(region$lower[1L], region$upper[count]) - fit$bounds))
    last <- which.max(c(region$lower[-1L] - region$upper[-count], seam))
    pieces <- count - (seam == 0)
  }
  ends <- c(region$lower[last %% count + 1L], region$upper[last])
  ends <- at_point_masses(fit, ends)
  list(lower = ends[1L], upper = ends[2L], pieces = pieces)
}

# A place within the spike that shows a point mass stands for its value.
at_point_masses <- function(fit, x) {
  masses <- fit$point.masses
  for (i in seq_len(NROW(masses))) {
    x[abs(x - masses$x[i]) <= masses$reach[i]] <- masses$x[i]
  }
  x
}
