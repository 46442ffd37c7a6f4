# The peers in R. Each takes a case and its data, and returns the call to time.
# An estimate comes back as a curve, from which its error is found.

grid_nodes <- 512L

curve <- function(covariance, axes, values) {
  list(covariance = covariance, axes = axes, values = values)
}

ks_curve <- function(fit) {
  nodes <- fit$eval.points
  curve(fit$H, if (is.list(nodes)) nodes else list(nodes), fit$estimate)
}

# Each tool's own rule for a case's bandwidth.
rule_for <- function(case, given, ...) {
  if (case$bandwidth == "given") given else list(...)[[case$bandwidth]]
}

ks_fit <- function(case, x) {
  if (case$dim == 1L) return(ks::kde(x, h = case$h, compute.cont = FALSE))
  if (case$bandwidth != "given") return(ks::kde(x, compute.cont = FALSE))
  size <- rep(if (case$nodes > 0L) case$nodes else 151L, case$dim)
  ks::kde(
    x, diag(case$h^2, case$dim),
    binned = TRUE, gridsize = size, bgridsize = size, compute.cont = FALSE
  )
}

estimate_peers <- list(
  density = function(case, x) {
    bw <- rule_for(
      case, case$h,
      silverman = "nrd0", multiscale = "nrd0", auto = "ucv", lscv = "ucv"
    )
    kernel <- case$kernel
    weights <- if (case$options == "weights") prop.table(read_shares(case))
    function() {
      fit <- density(x, bw, kernel = kernel, weights = weights)
      curve(fit$bw^2, list(fit$x), fit$y)
    }
  },
  bkde = function(case, x) {
    # Its bandwidth is a compact kernel's half-width.
    kernel <- switch(case$kernel,
      gaussian = c(normal = 1), epanechnikov = c(epanech = sqrt(5)),
      biweight = c(biweight = sqrt(7)), rectangular = c(box = sqrt(3))
    )
    name <- names(kernel)
    scale <- unname(kernel)
    given <- rule_for(case, case$h, silverman = NULL)
    bkde <- KernSmooth::bkde
    function() {
      h <- if (is.null(given)) bw.nrd0(x) else given
      fit <- bkde(x, name, bandwidth = scale * h)
      curve(h^2, list(fit$x), fit$y)
    }
  },
  bkde_each = function(case, x) {
    one <- function(h) KernSmooth::bkde(x, bandwidth = h)
    function() lapply(case$h * each_factors, one)
  },
  density_groups = function(case, x) {
    groups <- group_labels(case)
    function() lapply(split(x, groups), density)
  },
  bkde2D = function(case, x) {
    function() {
      fit <- KernSmooth::bkde2D(x, rep(case$h, 2L), rep(case$nodes, 2L))
      curve(diag(case$h^2, 2L), list(fit$x1, fit$x2), fit$fhat)
    }
  },
  ks = function(case, x) function() ks_curve(ks_fit(case, x)),
  kde.boundary = function(case, x) {
    function() ks::kde.boundary(x, xmin = 0, xmax = max(x))
  },
  logspline = function(case, x) {
    bound <- if (case$options == "bounded") list(lbound = 0)
    function() {
      fit <- do.call(logspline::logspline, c(list(x), bound))
      logspline::dlogspline(seq(min(x), max(x), length.out = grid_nodes), fit)
    }
  },
  akj = function(case, x) {
    function() {
      quantreg::akj(sort(x), seq(min(x), max(x), length.out = grid_nodes))
    }
  },
  fitdistr = function(case, x) function() MASS::fitdistr(x, case$call)
)

selector_peers <- list(
  bw.SJ = function(case, x) function() bw.SJ(x),
  bw.bcv = function(case, x) function() bw.bcv(x),
  dpik = function(case, x) function() KernSmooth::dpik(x),
  Hns = function(case, x) function() ks::Hns(x),
  Hlscv = function(case, x) function() ks::Hlscv(x),
  Hpi = function(case, x) function() ks::Hpi(x)
)

query_peers <- list(
  approx = function(case, x) {
    fit <- density(x, case$h)
    function() point_curve(case, x, approx(fit$x, fit$y, x)$y)
  },
  pkde = function(case, x) {
    fit <- ks_fit(case, x)
    function() ks::pkde(x, fit)
  },
  qkde = function(case, x) {
    fit <- ks_fit(case, x)
    probabilities <- read_shares(case)
    function() ks::qkde(probabilities, fit)
  },
  resample = function(case, x) {
    if (case$dim == 1L) {
      return(function() rnorm(case$n, sample(x, replace = TRUE), case$h))
    }
    function() rnorm(length(x), x[sample(case$n, replace = TRUE), ], case$h)
  },
  ks_predict = function(case, x) {
    fit <- ks_fit(case, x)
    function() predict(fit, x = x)
  },
  contourLevels = function(case, x) {
    function() ks::contourLevels(ks_fit(case, x), 1 - probability)
  },
  contourLines = function(case, x) {
    function() {
      fit <- ks_fit(case, x)
      nodes <- fit$eval.points
      level <- ks::contourLevels(fit, 1 - probability)
      contourLines(nodes[[1L]], nodes[[2L]], fit$estimate, levels = level)
    }
  }
)

peers <- c(estimate_peers, selector_peers, query_peers)
