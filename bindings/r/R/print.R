print.kernfold <- function(x, digits = 4L, ...) {
  print_fields("Kernel density estimate", fit_fields(x, digits))
  print_notes(x$notes)
  invisible(x)
}

summary.kernfold <- function(object, ...) {
  kept <- c(
    "call", "data.name", "columns", "n", "n.eff", "kernel", "bw", "method",
    "tol", "notes"
  )
  window <- list(window = range(object$x), nodes = length(object$x))
  structure(c(object[kept], window), class = "summary.kernfold")
}

print.summary.kernfold <- function(x, digits = 4L, ...) {
  window <- vapply(x$window, format, "", digits = digits)
  print_fields("Kernel density estimate", c(
    Call = label(x$call),
    fit_fields(x, digits),
    "Effective size" = format_count(signif(x$n.eff, digits)),
    Accuracy = if (x$tol > 0) sprintf("%g of the peak", x$tol) else "exact",
    Window = sprintf("%s to %s, %d nodes", window[1L], window[2L], x$nodes)
  ))
  print_notes(x$notes)
  invisible(x)
}

print.kernfold_report <- function(x, digits = 4L, ...) {
  minima <- vapply(x$minima$bw, format, "", digits = digits)
  print_fields("Bandwidth selection", c(
    Bandwidth = format_bandwidth(x, digits),
    Minima = if (length(minima) > 0L) toString(minima)
  ))
  print_notes(x$notes)
  invisible(x)
}

fit_fields <- function(fit, digits) {
  size <- paste(format_count(fit$n), "observation")
  c(
    Data = sprintf("%s (%s%s)", fit$data.name, size, strrep("s", fit$n != 1)),
    Axis = if (!is.null(fit$columns)) paste("column", fit$columns),
    Kernel = fit$kernel,
    Bandwidth = format_bandwidth(fit, digits)
  )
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
