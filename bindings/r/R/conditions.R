# Raises every error of the package, the library's too (see src/conditions.c).
raise <- function(kind, message, row = NA_real_, column = NA_real_) {
  remedy <- if (kind == "not_finite") "; see na.rm = TRUE"
  stop(errorCondition(
    paste0(message, place(row, column), remedy),
    row = row, column = column,
    class = c(paste0("kernfold_", kind), "kernfold_error")
  ))
}

refuse <- function(format, ...) {
  raise("bad_argument", sprintf(format, ...))
}

refuse_unused <- function(names, count) {
  if (is.null(names)) names <- character(count)
  shown <- ifelse(nzchar(names), sprintf("'%s'", names), "one without a name")
  refuse("unused argument: %s", toString(shown))
}

place <- function(row, column) {
  index <- c(row = row, column = column)
  index <- index[!is.na(index)]
  if (length(index) == 0L) return("")
  sprintf(" (%s)", toString(sprintf("%s %.0f", names(index), index)))
}

# Called by src/scope.c once a call has proved slow, and with NA when it ends.
show_progress <- function(fraction) {
  if (!isTRUE(getOption("kernfold.progress", interactive()))) return()
  line <- sprintf("kernfold: %3.0f%%", 100 * fraction)
  if (is.na(fraction)) line <- paste0(strrep(" ", nchar(line)), "\r")
  message("\r", line, appendLF = FALSE)
}
