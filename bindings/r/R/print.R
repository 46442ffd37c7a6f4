print.kernfold <- function(x, digits = 4L, ...) {
  print_fields("Kernel density estimate", fit_fields(x, digits))
  print_notes(x$notes)
  invisible(x)
}

summary.kernfold <- function(object, prob = 0.95, ...) {
  kept <- c(
    "call", "data.name", "columns", "n", "n.eff", "kernel", "bw", "method",
    "adaptive", "bounds", "boundary", "tol", "notes"
  )
  structure(class = "summary.kernfold", c(object[kept], list(
    mode = modes(object)$x[1L], median = median(object), mean = mean(object),
    sd = sqrt(variance(object)), hdr = hdr(object, prob),
    window = range(object$x), nodes = length(object$x)
  )))
}

print.summary.kernfold <- function(x, digits = 4L, ...) {
  # Enough digits to tell places apart, however far from zero the data lie.
  offset <- floor(log10(abs(x$median) / x$sd))
  places <- min(digits + max(0, offset, na.rm = TRUE), 15L)
  window <- format_interval(x$window[1L], x$window[2L], places)
  print_fields("Kernel density estimate", c(
    Call = label(x$call),
    fit_fields(x, digits, effective_size = TRUE),
    Mode = format_each(x$mode, places),
    Median = format_each(x$median, places),
    Mean = sprintf(
      "%s (sd %s)", format_each(x$mean, places), format_each(x$sd, digits)
    ),
    region_fields(x$hdr, places),
    Accuracy = if (x$tol > 0) sprintf("%g of the peak", x$tol) else "exact",
    Window = sprintf("%s, %d nodes", window, x$nodes)
  ))
  print_notes(x$notes)
  invisible(x)
}

region_fields <- function(regions, digits) {
  pieces <- format_interval(regions$lower, regions$upper, digits)
  titles <- paste(format_percent(regions$prob), "region")
  vapply(split(pieces, factor(titles, unique(titles))), toString, "", 200L)
}

print.kernfold_report <- function(x, digits = 4L, ...) {
  minima <- format_each(x$minima$bw, digits)
  print_fields("Bandwidth selection", c(
    Bandwidth = format_bandwidth(x, digits),
    Minima = if (length(minima) > 0L) toString(minima)
  ))
  print_notes(x$notes)
  invisible(x)
}

fit_fields <- function(fit, digits, effective_size = fit$n.eff != fit$n) {
  c(
    data_fields(fit),
    "Effective size" = if (effective_size) {
      format_count(signif(fit$n.eff, digits))
    },
    estimator_fields(fit, digits),
    Bandwidth = format_bandwidth(fit, digits)
  )
}

data_fields <- function(fit) {
  size <- paste(format_count(fit$n), "observation")
  c(
    Data = sprintf("%s (%s%s)", fit$data.name, size, strrep("s", fit$n != 1)),
    Axis = if (!is.null(fit$columns)) paste("column", fit$columns)
  )
}

estimator_fields <- function(fit, digits) {
  bounds <- format_interval(fit$bounds[1L], fit$bounds[2L], digits)
  c(
    Bounds = if (!is.na(fit$boundary)) sprintf("%s (%s)", bounds, fit$boundary),
    Kernel = fit$kernel,
    Adaptive = if (fit$adaptive > 0) paste("sensitivity", format(fit$adaptive))
  )
}

format_each <- function(values, digits) {
  vapply(values, format, "", digits = digits, USE.NAMES = FALSE)
}

format_interval <- function(from, to, digits) {
  paste(format_each(from, digits), "to", format_each(to, digits))
}

format_percent <- function(probabilities) {
  sprintf("%.7g%%", 100 * probabilities)
}

format_count <- function(count) {
  format(count, big.mark = ",", scientific = FALSE, decimal.mark = ".")
}

format_bandwidth <- function(x, digits) {
  method <- if (is.na(x$method)) "given" else x$method
  sprintf("%s (%s)", format(x$bw, digits = digits), method)
}

print_fields <- function(title, fields) {
  writeLines(c(title, paste(" ", format(paste0(names(fields), ":")), fields)))
}

print_notes <- function(notes) {
  for (i in seq_len(nrow(notes))) {
    text <- paste0(notes$message[i], place(notes$row[i], notes$column[i]))
    writeLines(strwrap(paste("Note:", text), exdent = 2L))
  }
}
