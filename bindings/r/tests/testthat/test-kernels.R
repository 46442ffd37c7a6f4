test_that("the table holds each kernel's constants", {
  kernels <- kernel_table()
  expect_identical(nrow(kernels), 7L)
  biweight <- kernels[kernels$kernel == "biweight", ]
  expect_equal(biweight$half_width, sqrt(7))
  expect_equal(biweight$roughness, 5 * sqrt(7) / 49)
  expect_equal(biweight$amise_constant, biweight$roughness)
  expect_equal(biweight$efficiency, 0.9939, tolerance = 1e-4)
  expect_identical(kernels$half_width[kernels$kernel == "gaussian"], Inf)
})

test_that("kernel_pdf() is the kernel at unit variance", {
  expect_equal(kernel_pdf(c(-2:2, NA)), dnorm(c(-2:2, NA)))
  expect_equal(kernel_pdf(c(1.7, 1.8), "rect"), c(1 / sqrt(12), 0))
})

test_that("the asymptotic optimum for a normal is the normal rule", {
  n <- c(100, 1e6)
  expect_equal(amise_bandwidth(3 / (8 * sqrt(pi)), n), (4 / (3 * n))^0.2)
  expect_equal(amise_bandwidth(1L, 1L, "rect"), (sqrt(3) / 6)^0.2)
  expect_refusal(amise_bandwidth(-1, 100), "error")
  expect_refusal(amise_bandwidth(1:2, 1:3), "bad_argument", "equally long")
})
