# The driver for R, where our calls and the peers' take turns. See plan.py.
# Its argument is the path of peers.R.
library(kernfold)
options(warn = -1L)
source(commandArgs(trailingOnly = TRUE))
for (package in c("KernSmooth", "ks", "logspline", "MASS", "quantreg")) {
  loadNamespace(package)
}

probability <- 0.9
each_factors <- 2^(-2:2)
scored_rows <- 100L
chain_count <- 4L
chunk_rows <- 1e6
group_rows <- 50L
cluster_rows <- 5L
period <- c(-2, 2)
# A longer call is stopped, and reported as a failure.
longest_seconds <- 20

group_labels <- function(case) (seq_len(case$n) - 1L) %/% group_rows

read_shares <- function(case) readBin(case$shares, "double", case$n)

read_sample <- function(case) {
  x <- readBin(case$file, "double", case$n * case$dim)
  if (case$dim > 1L) dim(x) <- c(case$n, case$dim)
  x
}

point_curve <- function(case, x, values) {
  first <- seq_len(min(case$n, grid_nodes))
  curve(case$h^2, list(x[first]), values[first])
}

fit_curve <- function(fit) {
  switch(length(fit$bw),
    curve(fit$bw^2, list(fit$x), fit$y),
    curve(fit$H, list(fit$x, fit$y), fit$z),
    curve(fit$H, list(fit$x, fit$y, fit$z), fit$density)
  )
}

# A call as a user would write it, with only the arguments that the case needs.
fitter <- function(case, bw) {
  has <- function(option) grepl(option, case$options, fixed = TRUE)
  delayedAssign("weights", read_shares(case))
  delayedAssign("chain", rep(1:chain_count, each = case$n / chain_count))
  delayedAssign("counts", 1L + (seq_len(case$n) - 1L) %% 3L)
  delayedAssign("cluster", (seq_len(case$n) - 1L) %/% cluster_rows)
  bounds <- if (has("bounded")) c(0, Inf) else if (has("periodic")) period
  arguments <- list(
    bw = bw,
    kernel = if (case$kernel != "gaussian") case$kernel,
    weights = if (has("weights")) quote(weights),
    chain = if (has("chains")) quote(chain),
    counts = if (has("counts")) quote(counts),
    cluster = if (has("clusters")) quote(cluster),
    bounds = if (!is.null(bounds)) rep(list(bounds), case$dim),
    periodic = if (has("periodic")) TRUE,
    transform = if (has("log")) "log",
    adaptive = if (has("adaptive")) TRUE,
    n = if (case$nodes > 0L) case$nodes
  )
  lapply(arguments, eval, environment()) # Before the clock starts.
  call <- as.call(c(quote(kde), quote(x), Filter(length, arguments)))
  as.function(list(x = NULL, call))
}

accumulating <- function(x, fit) {
  chunks <- lapply(seq(1, NROW(x), chunk_rows), function(first) {
    rows <- first:min(first + chunk_rows - 1, NROW(x))
    if (is.matrix(x)) x[rows, ] else x[rows]
  })
  function() fit(Reduce(push, chunks, accumulator(NCOL(x))))
}

testing <- function(x) {
  first <- head(x, length(x) / 2)
  second <- tail(x, length(x) / 2)
  function() kde_test(first, second, seed = 1)$statistic[[1L]]
}

ours <- function(case, x) {
  bw <- rule_for(case, case$h)
  if (is.null(bw)) bw <- case$bandwidth
  fit <- fitter(case, bw)
  delayedAssign("fitted", fit(x))
  if (case$call %in% c("predict", "cdf", "quantile", "simulate")) force(fitted)
  probabilities <- if (case$call == "quantile") read_shares(case)
  groups <- if (case$call == "groups") group_labels(case)
  switch(case$call,
    fit = function() fit(x),
    select = function() bandwidth(x, bw),
    each = function() kde_each(x, bw * each_factors)[[length(each_factors)]],
    accumulate = accumulating(x, fit),
    groups = function() kde(x, bw, by = groups)[[1L]],
    corner = function() corner(x, bw = bw, plot = FALSE)[[1L, 1L]],
    predict = function() predict(fitted, x),
    cdf = function() cdf(fitted, x),
    quantile = function() quantile(fitted, probabilities, names = FALSE),
    simulate = function() simulate(fitted, case$n),
    hdr = function() hdr(fit(x), probability)$level,
    modes = function() modes(fit(x))[[case$dim + 1L]],
    bands = function() bands(fit(x), probability)$upper,
    marginal = function() marginal(fit(x), 1L),
    conditional = function() conditional(fit(x), c(0, NA)),
    scores = function() predict(fit(x), x[seq_len(scored_rows), ], log = TRUE),
    fitted = function() kde_fitted(x, bw, leave_out = TRUE, log = TRUE),
    test = testing(x),
    cv = function() cv_score(x, case$h, bw),
    store = function() kde_from_bytes(fit(x)$stored),
    table = function() kde_table(x, probability, bw = bw)$mode,
    contours = function() contours(fit(x), probability)[[1L]]$level,
    function() coef(fit_dist(x, case$call))
  )
}

new_timer <- function(prepare, tool, case, x) {
  timer <- list2env(list(best = Inf, spent = 0, batches = 0L, calls = 1L))
  timer$threads <- if (tool == "r1") 1L
  attempt(timer, timer$task <- prepare(case, x))
  timer
}

attempt <- function(timer, step) {
  setTimeLimit(elapsed = longest_seconds)
  on.exit(setTimeLimit())
  tryCatch(step, error = function(error) {
    timer$failure <- gsub("\\s+", " ", conditionMessage(error))
    timer$best <- NaN
  })
}

time_batch <- function(timer) {
  task <- timer$task
  calls <- seq_len(timer$calls)
  options(kernfold.threads = timer$threads)
  start <- unclass(Sys.time())
  for (call in calls) answer <- task()
  seconds <- unclass(Sys.time()) - start
  timer$answer <- answer
  timer$best <- min(timer$best, seconds / timer$calls)
  timer$spent <- timer$spent + seconds
  timer$batches <- timer$batches + 1L
  if (seconds < 1e-3) timer$calls <- 2L * timer$calls
}

# The turn goes to whichever has had the least time.
take_turns <- function(timers, case) {
  is_due <- function(timer) {
    limit <- if (timer$batches < 3L) case$most else case$least
    is.null(timer$failure) && timer$spent < limit
  }
  while (length(timers <- Filter(is_due, timers)) > 0L) {
    timer <- timers[[which.min(vapply(timers, `[[`, 0, "spent"))]]
    attempt(timer, time_batch(timer))
  }
}

report <- function(timer, tool, case, x) {
  answer <- timer$answer
  check <- NaN
  if (tool %in% c("r", "r1") && is.null(timer$failure)) {
    if (inherits(answer, "kernfold")) answer <- fit_curve(answer)
    values <- if (is.list(answer)) answer$values else answer
    check <- values[[length(values) %/% 2L + 1L]]
    if (case$call == "predict" && case$dim == 1L) {
      answer <- point_curve(case, x, answer)
    }
  }
  is_curve <- identical(names(answer), names(formals(curve)))
  if (is_curve && case$call %in% c("fit", "accumulate", "predict")) {
    parts <- with(answer, c(covariance, lengths(axes), unlist(axes), values))
    writeBin(unname(parts), sprintf("curves/%s-%s", case$name, tool))
  }
  cat(sprintf(
    "%s\t%s\t%g\t%.17g\tNaN\t%s\n",
    case$name, tool, timer$best, check, toString(timer$failure)
  ))
}

plan <- read.delim("plan.tsv")
for (cases in split(plan, factor(plan$file, unique(plan$file)))) {
  x <- read_sample(cases[1L, ])
  for (case in .mapply(list, cases, NULL)) {
    named <- intersect(strsplit(case$peers, ",")[[1L]], names(peers))
    # At the largest size a second run of every job would take minutes.
    is_also_alone <- case$n < 1e7 || case$job %in% c("default", "gaussian")
    tools <- c(r = ours, r1 = if (is_also_alone) ours, peers[named])
    timers <- Map(new_timer, tools, names(tools), list(case), list(x))
    capture.output(take_turns(timers, case)) # Some peers print their doubts.
    for (tool in names(timers)) report(timers[[tool]], tool, case, x)
  }
}
