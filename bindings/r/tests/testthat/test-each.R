test_that("each fit is the direct sum at its bandwidth", {
  bw <- c(fine = 0.05, 1, 0.2)
  weights <- seq_along(eruptions)
  fits <- kde_each(eruptions, bw, weights = weights)
  expect_named(fits, names(bw))
  for (i in seq_along(bw)) {
    fit <- fits[[i]]
    expect_identical(fit$bw, bw[[i]])
    expect_within_tol(fit$y, direct_sum(eruptions, bw[[i]], fit$x, weights))
  }
  expect_output(print(fits), "Bandwidths: +0.05 \\(fine\\), 1, 0.2")
})

test_that("options and the window reach every fit", {
  fit <- kde_each(eruptions, 1:2, bounds = c(1, 6), n = 9, to = 5)[[2L]]
  expect_identical(fit$x, seq(1, 5, by = 0.5))
  expect_identical(fit$bounds, c(1, 6))
})

test_that("bad bandwidths are refused", {
  expect_refusal(kde_each(eruptions, c(1, -1)), "bad_bandwidth")
  expect_refusal(kde_each(eruptions, numeric()), "bad_argument", "'bw'")
  expect_refusal(kde_each(eruptions, "sj"), "bad_argument", "'bw'")
  expect_refusal(kde_each(eruptions, 1:2, from = 3, to = 2), "bad_argument")
})
