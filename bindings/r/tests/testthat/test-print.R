test_that("a fit prints its data, bandwidth and notes", {
  fit <- kde(faithful["eruptions"], "lscv")
  expect_output(expect_invisible(print(fit)), "Bandwidth: 0.1026 \\(lscv\\)")
  expect_output(print(fit), "272 observations.*column eruptions")
  expect_output(print(kde(c(1, NA), 2, na.rm = TRUE)), "2 \\(given\\)\nNote: ")
})

test_that("a summary adds the effective size and the window", {
  fit <- kde(0:2, 0.5, weights = c(1, 2, 1), n = 64)
  expect_output(print(summary(fit)), "size: 2.667.*-2 to 4, 64 nodes")
})

test_that("a report prints its minima", {
  expect_output(print(bandwidth_report(eruptions, "lscv")), "Minima: .*0.1026")
  expect_output(print(bandwidth_report(eruptions, "scott")), "\\(scott\\)$")
})

test_that("a summary holds the mode, the median and the region", {
  x <- 1e6 + qexp(ppoints(1000))
  fit <- kde(x, bounds = c(1e6, Inf))
  summary <- summary(fit, prob = 0.9)
  expect_identical(summary$hdr, hdr(fit, 0.9))
  expect_output(
    print(summary),
    "to Inf \\(linear\\).*Median: +1000000.\\d.*90% region: .* to 1000002.3"
  )
  expect_identical(summary$mode, 1e6)
})
