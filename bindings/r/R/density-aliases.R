# Arguments of density() that kde() takes only at the value that changes
# nothing, and why.
density_only <- list(
  subdensity = "weights are always normalised; scale the result instead",
  old.coords = "the estimate has no coordinate error to restore",
  ext = "the computing grid follows from 'bw' and 'tol'"
)

# Translates density()'s other arguments into a bandwidth and a kernel, or the
# roughness that 'give.Rkern' asks for. 'bw' and 'kernel' are NULL if not given.
density_aliases <- function(bw, kernel, extra) {
  check_density_arguments(extra)
  kernel <- either(kernel, extra$window, "'kernel' or 'window'")
  if (is.null(kernel)) kernel <- "gaussian"
  width <- extra$width
  if (is.numeric(width)) width <- width / width_per_bandwidth(kernel)
  list(
    bw = either(bw, width, "'bw' or 'width'"),
    kernel = kernel,
    roughness = if (isTRUE(extra$give.Rkern)) kernel_row(kernel)$roughness
  )
}

check_density_arguments <- function(extra) {
  given <- if (is.null(names(extra))) character(length(extra)) else names(extra)
  known <- c("window", "width", "give.Rkern", "warnWbw", names(density_only))
  unused <- given[!given %in% known]
  if (length(unused) > 0L) refuse_unused(unused, length(unused))
  for (name in intersect(given, names(density_only))) {
    if (!isFALSE(extra[[name]])) {
      refuse("'%s' is not supported: %s", name, density_only[[name]])
    }
  }
}

either <- function(value, alias, names) {
  if (is.null(alias)) return(value)
  if (!is.null(value)) refuse("give %s, not both", names)
  alias
}

# S's 'width' is the length of the kernel's support, or four standard
# deviations of a Gaussian.
width_per_bandwidth <- function(kernel) {
  half_width <- kernel_row(kernel)$half_width
  if (is.finite(half_width)) 2 * half_width else 4
}
