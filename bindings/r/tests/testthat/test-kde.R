test_that("the estimate is the direct sum, to the tolerance asked for", {
  for (tol in c(1e-2, 1e-4, 1e-6)) {
    fit <- kde(eruptions, 0.3, tol = tol)
    expect_identical(fit$tol, tol)
    expect_within_tol(fit$y, direct_sum(eruptions, 0.3, fit$x), tol)
  }
  exact <- kde(eruptions, 0.3, tol = 0)
  expect_equal(exact$y, direct_sum(eruptions, 0.3, exact$x), tolerance = 1e-12)
})

test_that("each kernel is the one that density() gives that name", {
  for (kernel in eval(formals(stats::density.default)$kernel)) {
    fit <- kde(0, 1, kernel = kernel, from = -1.5, to = 1.5, n = 2^14)
    peer <- density(0, 1, kernel = kernel, from = -1.5, to = 1.5, n = 2^14)
    expect_identical(fit$kernel, kernel)
    expect_within_tol(fit$y, peer$y, 1e-3)
  }
})

test_that("a fit has the fields of a density and works as one", {
  fit <- kde(faithful$eruptions, "nrd0", adjust = 2)
  peer <- density(faithful$eruptions, adjust = 2)
  expect_s3_class(fit, c("kernfold", "density"), exact = TRUE)
  fields <- c("bw", "n", "data.name", "has.na")
  expect_equal(fit[fields], peer[fields], tolerance = 1e-3)
  expect_equal(approxfun(fit)(3), predict(fit, 3), tolerance = 1e-3)
  expect_identical(update(fit, bw = 0.5)$bw, 1)
})

test_that("the window only chooses where the estimate is shown", {
  fit <- kde(normal_quantiles(1000), 0.25, from = 0, to = 1, n = 3)
  expect_identical(fit$x, c(0, 0.5, 1))
  expect_within_tol(fit$y[1:2], c(0.387031, 0.344074))
  expect_equal(range(kde(eruptions, 0.5, cut = 0)$x), range(eruptions))
  expect_equal(range(kde(eruptions, 0.5)$x), range(eruptions) + c(-2, 2))
})

test_that("the default nodes resolve an estimate with a far outlier", {
  fit <- kde(c(normal_quantiles(999), 1e5), 0.25)
  expect_equal(trapezoid_area(fit), 1, tolerance = 1e-3)
})

test_that("weights are normalised, and counts repeat", {
  fit <- kde(0:2, 0.5, weights = c(1, 2, 1))
  expect_within_tol(fit$y, direct_sum(0:2, 0.5, fit$x, c(1, 2, 1)))
  expect_equal(fit$n.eff, 16 / 6)

  waits <- table(faithful$waiting)
  tallied <- kde(as.numeric(names(waits)), "lscv", counts = waits)
  expect_equal(tallied$bw, 2.63942, tolerance = 1e-3)
  expect_equal(nobs(tallied), 272)
})

test_that("notes from the fit and from the window are both kept", {
  x <- c(NA, 0.05 * normal_quantiles(1000), Inf)
  notes <- kde(x, 0.01, from = -20, to = 20, n = 513, na.rm = TRUE)$notes
  expect_setequal(notes$kind, c("dropped", "coarse_window"))
  expect_identical(notes$value[notes$kind == "dropped"], 2)
  expect_identical(dim(kde(1:3, 1)$notes), c(0L, 5L))
})

test_that("do.call() leaves no data in the fit", {
  x <- normal_quantiles(1e5)
  fit <- do.call(kde, list(x, 0.1, weights = x^2))
  expect_identical(fit$call, quote(kde(x = x, bw = 0.1, weights = weights)))
  expect_identical(fit$data.name, "x")
})

test_that("the number of threads does not change a bit", {
  x <- normal_quantiles(1e6)
  expect_same_fit(kde(x, threads = 1), kde(x, threads = 2))
})

test_that("a second variable given as the bandwidth is pointed out", {
  expect_refusal(kde(1:5, c(2, 4, 3, 9, 1)), "bad_argument", "cbind")
})

test_that("update() replaces an argument that was given by position", {
  x <- faithful$waiting
  expect_identical(update(kde(x, 0.5), bw = 1)$y, kde(x, 1)$y)
  expect_identical(update(kde(x), x = 2 * x)$y, kde(2 * x)$y)
})
