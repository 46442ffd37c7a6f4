test_that("kernels may be abbreviated, or given as 'window'", {
  expected <- kde(eruptions, kernel = "epanechnikov")
  expect_same_fit(kde(eruptions, kernel = "e"), expected)
  expect_same_fit(kde(eruptions, window = "epan"), expected)
})

test_that("'width' and 'give.Rkern' mean what they do to density()", {
  for (kernel in kernel_table()$kernel) {
    expect_equal(
      kde(eruptions, width = 1, kernel = kernel)$bw,
      density(eruptions, width = 1, kernel = kernel)$bw
    )
    expect_equal(
      kde(kernel = kernel, give.Rkern = TRUE),
      density(kernel = kernel, give.Rkern = TRUE)
    )
  }
  expect_same_fit(kde(eruptions, width = "nrd0"), kde(eruptions, "nrd0"))
})

test_that("density()'s other arguments change nothing or are refused", {
  expect_same_fit(kde(eruptions, 1, subdensity = FALSE), kde(eruptions, 1))
  expect_refusal(kde(1:3, subdensity = TRUE), "bad_argument", "'subdensity'")
  expect_refusal(kde(1:3, 1, width = 1), "bad_argument", "not both")
})
