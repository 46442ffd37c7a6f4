# The axis ranges, as c(x1, x2, y1, y2), that a plot leaves on a fresh device.
ranges_after <- function(plotting) {
  pdf(NULL)
  on.exit(dev.off())
  par(xaxs = "i", yaxs = "i")
  force(plotting)
  par("usr")
}

test_that("a fit is plotted over its nodes, and takes plot()'s arguments", {
  fit <- kde(eruptions)
  expect_equal(ranges_after(plot(fit)), c(range(fit$x), range(fit$y)))
  zoomed <- ranges_after({
    plot(fit, "Title", "Minutes", xlim = c(2, 3), zero.line = FALSE)
    lines(fit)
  })
  expect_equal(zoomed[1:2], c(2, 3))
})

test_that("a report's plot shows every minimum", {
  report <- bandwidth_report(eruptions, "lscv")
  ranges <- ranges_after(plot(report))
  expect_true(all(findInterval(report$minima$bw, 10^ranges[1:2]) == 1L))
  expect_equal(ranges[3L], min(report$minima$score))
  expect_refusal(plot(bandwidth_report(eruptions, "scott")), "bad_argument")
})
