test_that("the adaptive estimate is that of quantreg::akj()", {
  skip_if_not_installed("quantreg")
  x <- sort(eruptions)
  at <- seq(0, 7, by = 0.02)
  for (alpha in c(0.2, 0.5, 1)) {
    fit <- kde(x, 0.3, adaptive = alpha)
    exact <- quantreg::akj(x, at, h = 0.3, alpha = alpha)$dens
    expect_within_tol(predict(fit, at), exact)
    expect_identical(fit$adaptive, alpha)
  }
})

test_that("adaptive = TRUE is the square-root law, and FALSE is none", {
  fit <- kde(eruptions, 0.3, adaptive = TRUE)
  expect_within_tol(
    predict(fit, c(2.05, 3.05, 4.45)), c(0.3679557, 0.0562141, 0.5590975)
  )
  pilot <- direct_sum(eruptions, 0.3, eruptions)
  expect_equal(
    local_bandwidth(fit, eruptions), 0.3 * sqrt(exp(mean(log(pilot))) / pilot),
    tolerance = 1e-3
  )
  expect_output(print(fit), "sensitivity 0.5")
  expect_same_fit(kde(eruptions, adaptive = FALSE), kde(eruptions))
})

test_that("the local bandwidth is narrow at a spike, and a fixed one is flat", {
  set.seed(1L)
  x <- c(rnorm(2000), rnorm(1000, sd = 0.1))
  widths <- local_bandwidth(kde(x, "local"), c(spike = 0, flank = 1.5))
  expect_lt(2 * widths[["spike"]], widths[["flank"]])
  expect_identical(local_bandwidth(kde(x, 0.2), 1:2), c(0.2, 0.2))
})

test_that("every query works on a variable bandwidth", {
  for (fit in list(kde(eruptions, adaptive = TRUE), kde(eruptions, "local"))) {
    expect_equal(trapezoid_area(fit), 1, tolerance = 1e-3)
    expect_equal(cdf(fit, median(fit)), 0.5)
    region <- summary(fit, 0.9)$hdr
    expect_within_tol(sum(cdf(fit, region$upper) - cdf(fit, region$lower)), 0.9)
    expect_true(with(bands(fit), all(lower <= y & y <= upper)))
    expect_same_fit(kde_from_bytes(fit$stored), fit)
  }
})

test_that("a sensitivity outside [0, 1] is refused", {
  for (alpha in c(-0.1, 1.5)) {
    expect_refusal(kde(1:3, adaptive = alpha), "bad_argument", "sensitivity")
  }
})
