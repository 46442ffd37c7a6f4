set.seed(1L)
samples <- list(
  poisson = rpois(500, 3), normal = rnorm(500, 7, 2), exponential = rexp(500),
  lognormal = rlnorm(500), gamma = rgamma(500, 3, 2), beta = rbeta(500, 2, 5)
)
pdfs <- list(
  poisson = dpois, normal = dnorm, exponential = dexp, lognormal = dlnorm,
  gamma = dgamma, beta = dbeta
)

test_that("likelihood fits are those of MASS::fitdistr()", {
  skip_if_not_installed("MASS")
  searched <- list(control = list(reltol = 1e-14))
  arguments <- list(
    gamma = searched,
    beta = c(searched, list(start = list(shape1 = 1, shape2 = 1)))
  )
  for (family in names(samples)) {
    x <- samples[[family]]
    fit <- fit_dist(x, family)
    exact <- suppressWarnings(
      do.call(MASS::fitdistr, c(list(x, family), arguments[[family]]))
    )
    expect_equal(coef(fit), coef(exact), tolerance = 1e-5)
    expect_equal(fit$sd, exact$sd, tolerance = 1e-4)
    expect_equal(vcov(fit), vcov(exact), tolerance = 1e-4)
    expect_equal(c(AIC(fit), BIC(fit)), c(AIC(exact), BIC(exact)))
    expect_equal(nobs(fit), 500)
  }
})

test_that("the pdf is R's, and its logs add up to the likelihood", {
  for (family in names(samples)) {
    x <- samples[[family]]
    fit <- fit_dist(x, family, "moments")
    at <- c(low = -1, x[1:5], absent = NA)
    expect_equal(
      predict(fit, at), do.call(pdfs[[family]], c(list(at), coef(fit)))
    )
    expect_equal(sum(predict(fit, log = TRUE)), c(logLik(fit)))
  }
})

test_that("moments and the power function have their closed forms", {
  x <- samples$beta
  expect_equal(
    coef(fit_dist(x, "normal", "moments")), c(mean = mean(x), sd = sd(x))
  )
  expect_equal(coef(fit_dist(x, "power")), c(theta = -1 / mean(log(x))))
})

test_that("counts, weights, columns and missing values reach the fit", {
  x <- samples$poisson
  expected <- fit_dist(x, "poisson")
  counted <- fit_dist(sort(unique(x)), "poisson", counts = table(x))
  expect_equal(logLik(counted), logLik(expected))
  weighted <- fit_dist(x, "poisson", weights = seq_along(x))
  expect_equal(coef(weighted), c(lambda = weighted.mean(x, seq_along(x))))
  dropped <- fit_dist(data.frame(k = c(x, NA)), "poisson", na.rm = TRUE)
  expect_equal(predict(dropped, data.frame(a = 9, k = 2)), predict(expected, 2))
  expect_output(print(dropped), "Dropped: +1 not finite")
})

test_that("a fit prints its estimates and likelihood", {
  expect_output(
    expect_invisible(print(fit_dist(discoveries, "poisson"))),
    "lambda: +3.1 \\(standard error 0.1761\\).*-216.85.*AIC: +435.69"
  )
})

test_that("what a family cannot give is refused", {
  expect_refusal(fit_dist(c(1, 2.5), "poisson"), "out_of_support", "row 2")
  expect_refusal(fit_dist(c(1, 2, 0), "gamma"), "out_of_support", "row 3")
  expect_refusal(fit_dist(c(2, 2), "normal"), "no_spread")
  expect_refusal(fit_dist(1:3, "cauchy"), "bad_argument", "cauchy")
  expect_refusal(fit_dist(1:3, "normal", "bayes"), "bad_argument", "bayes")
  expect_refusal(fit_dist(1:3, "normal", bw = 1), "bad_argument", "'bw'")
  expect_refusal(fit_dist(1:3, "normal", chain = TRUE), "unsupported", "chain")
  expect_refusal(predict(fit_dist(1:3, "normal"), faithful), "unsupported")
})
