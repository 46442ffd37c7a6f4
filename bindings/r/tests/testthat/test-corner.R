set.seed(1L)
draws <- data.frame(
  mu = ar_chain(600L, 0.5), tau = abs(ar_chain(600L, 0.5)),
  "b[1]^2" = rnorm(600L), check.names = FALSE
)
chain <- rep(1:2, each = 300L)
positive <- list(tau = c(0, Inf))

panels_of <- function(...) {
  pdf(NULL)
  on.exit(dev.off())
  corner(...)
}

margin_texts <- function(plotting) {
  lapply(drawn(plotting, "C_mtext"), `[[`, 1L)
}

test_that("each panel is the fit of its own columns", {
  panels <- panels_of(draws, chain, positive, adjust = 1.5)
  expect_identical(dimnames(panels), list(names(draws), names(draws)))
  expect_null(panels[["mu", "tau"]])
  alone <- function(x) kde(x, adjust = 1.5, chain = chain, bounds = positive)
  expect_identical(panels[["tau", "tau"]]$stored, alone(draws[2L])$stored)
  expect_identical(panels[["tau", "mu"]]$stored, alone(draws[1:2])$stored)
  expect_identical(panels[[3L, 2L]]$stored, alone(draws[2:3])$stored)
})

test_that("draws may come in any form", {
  stored <- function(...) lapply(panels_of(..., bw = 0.4), `[[`, "stored")
  expected <- stored(draws, chain)
  expect_identical(stored(unname(as.matrix(draws)), chain), expected)
  expect_identical(stored(cbind(draws, .chain = chain)), expected)
  expect_identical(stored(draws$mu, chain), expected[1L])
  skip_if_not_installed("posterior")
  framed <- posterior::as_draws_df(cbind(draws, .chain = chain))
  expect_identical(stored(framed), expected)
})

test_that("a parameter has one range in all its panels, within its bounds", {
  windows <- drawn(corner(draws, bounds = positive), "C_plot_window")[-1L]
  across <- lapply(windows, `[[`, 1L)
  # The panels are drawn row by row.
  expect_identical(across[c(2L, 4L, 5L)], across[c(1L, 1L, 3L)])
  expect_identical(windows[[2L]][[2L]], across[[3L]])
  expect_identical(across[[3L]][1L], 0)
})

test_that("names stay text, labels replace them, and intervals are given", {
  texts <- margin_texts(corner(draws, labels = expression(mu = alpha)))
  expect_true(all(list("b[1]^2", "tau", expression(alpha)) %in% texts))
  heading <- margin_texts(corner(qnorm(ppoints(1e4), 10), bw = 0.01))[[1L]]
  expect_identical(heading, "95% in [8.04, 11.96]")
})

test_that("a bad column or pair costs only its own panels", {
  expect_warning(
    panels <- panels_of(cbind(fixed = 1, draws, also = 2)),
    "left out 'fixed', 'also'.*equal", class = "kernfold_warning"
  )
  expect_identical(rownames(panels), names(draws))
  expect_warning(panels_of(iris[4:5]), "'Species'.*factor")
  expect_warning(
    panels <- panels_of(cbind(draws[1:2], twice = 2 * draws$mu)),
    "no contours for 'mu' with 'twice'"
  )
  expect_null(panels[["twice", "mu"]])
  expect_s3_class(panels[["twice", "tau"]], "kernfold_joint")
})

test_that("a bad call is an error", {
  expect_refusal(corner(accumulator(2)), "unsupported", "accumulator")
  expect_refusal(panels_of(draws, colour = 1), "bad_argument", "'colour'")
  expect_refusal(panels_of(draws, 1:3), "length_mismatch")
  expect_refusal(panels_of(draws, NULL, list(s = 0:1)), "bad_argument", "'s'")
  expect_refusal(panels_of(draws, prob = 2), "bad_argument", "probability")
  expect_refusal(panels_of(draws[0L]), "empty")
  expect_refusal(panels_of(letters), "bad_argument", "'draws'")
})

test_that("the plot takes one figure, and leaves par() as it was", {
  pdf(NULL)
  on.exit(dev.off())
  par(mfrow = c(1L, 2L), mar = 1:4, cex = 0.9)
  plot(1)
  settings <- function() {
    all <- par(no.readonly = TRUE)
    all[setdiff(names(all), c("usr", "xaxp", "yaxp", "fig", "mfg"))]
  }
  before <- settings()
  expect_invisible(corner(draws, bw = 0.4))
  expect_equal(settings(), before)
  expect_identical(par("mfg"), c(1L, 2L, 1L, 2L))
})
