eruptions <- faithful$eruptions

test_that("chunks and merges give the fit of the whole", {
  parts <- lapply(split(eruptions, 1:4), push, acc = accumulator())
  acc <- merge(parts[[1L]], parts[[2L]], parts[[3L]], parts[[4L]])
  expect_identical(nobs(acc), 272)
  expect_identical(kde(acc)$y, kde(eruptions)$y)
  expect_identical(kde(acc)$data.name, "acc")
  expect_identical(bandwidth(acc, "lscv"), bandwidth(eruptions, "lscv"))
  expect_identical(cv_score(acc, 0.2), cv_score(eruptions, 0.2))
  expect_identical(kde_each(acc, 1:2)[[2L]]$y, kde(eruptions, 2)$y)
  expect_output(print(acc), "Observations: +272")
})

test_that("a large stream is within tol of the direct sum", {
  set.seed(1)
  x <- rexp(2e5)
  w <- runif(2e5)
  acc <- accumulator(memory = 2^22)
  for (rows in split(seq_along(x), 1:8)) acc <- push(acc, x[rows], w[rows])
  at <- c(0, 0.3, 1, 4)
  direct <- vapply(at, function(a) weighted.mean(dnorm(a, x, 0.2), w), 0)
  expect_lt(max(abs(predict(kde(acc, 0.2), at) - direct)), 1e-4 * max(direct))
  expect_error(kde(acc, 1e-4), "more memory", class = "kernfold_too_coarse")
  expect_error(kde(acc, bounds = c(1, Inf)), class = "kernfold_out_of_support")
})

test_that("an accumulator is a value", {
  before <- push(accumulator(), 1:3)
  after <- before
  for (x in eruptions) after <- push(after, x)
  expect_identical(c(nobs(before), nobs(after)), c(3, 275))
  expect_identical(before, push(accumulator(), c(1, 2, 3)))

  sent <- unserialize(serialize(after, NULL))
  expect_identical(sent, after)
  expect_identical(kde(push(sent, 2))$y, kde(c(1:3, eruptions, 2))$y)
  expect_identical(accumulator_from_bytes(after$stored), after)

  damaged <- after
  damaged$stored[30L] <- !damaged$stored[30L]
  expect_error(kde(damaged), "damaged", class = "kernfold_bad_stored_form")
  expect_identical(after, sent)
})

test_that("bad input is refused by name", {
  acc <- push(accumulator(), faithful["eruptions"])
  expect_error(push(acc, c(1, NA)), "row 2", class = "kernfold_not_finite")
  expect_identical(push(acc, c(1L, NA), na.rm = TRUE)$dropped, 1)
  expect_identical(push(acc, numeric()), acc)
  expect_error(push(acc, faithful), "2 columns")
  expect_error(push(acc, "a"), "numeric")
  expect_error(push(acc, acc), "merge")
  expect_error(push(1, acc), "accumulator")
  expect_error(merge(acc, 1), "accumulator")
  expect_error(accumulator(memory = 10), "memory")
  expect_error(kde(accumulator()), class = "kernfold_empty")
  expect_error(kde(acc, chain = TRUE), "draws themselves")
  expect_error(kde(acc, weights = 1), "when they are pushed")
  expect_error(fit_dist(acc, "normal"), "themselves")
})

test_that("two columns keep their names", {
  acc <- push(accumulator(2), faithful[1:100, ])
  acc <- merge(acc, push(accumulator(2), as.matrix(faithful[-(1:100), ])))
  fit <- kde(acc, c(0.25, 4), bounds = list(waiting = c(0, Inf)))
  expect_identical(fit$columns, names(faithful))
  expect_equal(predict(fit, cbind(2, 55)), 0.02235719, tolerance = 1e-3)
  expect_equal(bandwidth(acc, "normal"), bandwidth(faithful, "normal"))
  expect_error(push(acc, faithful[2:1]), "accumulator's are eruptions")
  expect_error(push(acc, cbind(1, NA)), "waiting")
  expect_error(merge(acc, accumulator()), class = "kernfold_length_mismatch")
})
