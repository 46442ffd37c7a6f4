kernel_table <- function() {
  .Call(c_kernel_table)
}

kernel_pdf <- function(u, kernel = "gaussian") {
  .Call(c_kernel_pdf, as.double(as_numbers(u, "u")), kernel)
}

amise_bandwidth <- function(roughness, n, kernel = "gaussian") {
  roughness <- as_numbers(roughness, "roughness")
  n <- as_numbers(n, "n")
  if (length(roughness) != length(n) && !1L %in% lengths(list(roughness, n))) {
    refuse("'roughness' and 'n' must be equally long, or one a single number")
  }
  at <- function(roughness, n) .Call(c_amise_bandwidth, roughness, n, kernel)
  as.double(.mapply(at, list(roughness, n), NULL))
}

kernel_row <- function(kernel) {
  kernels <- kernel_table()
  kernels[kernels$kernel == .Call(c_kernel_name, kernel), ]
}
