# The posterior that posterior.R and corner.R draw, and its sampler.

# Coaching effects in eight schools, and their standard errors (Rubin 1981).
effects <- c(28, 8, -3, 7, -1, 1, 18, 12)
errors <- c(15, 10, 16, 11, 9, 11, 10, 18)

# The schools' true effects have mean mu and spread tau, with flat priors.
log_posterior <- function(state) {
  if (state[["tau"]] < 0) return(-Inf)
  spreads <- sqrt(errors^2 + state[["tau"]]^2)
  sum(dnorm(effects, state[["mu"]], spreads, log = TRUE))
}

# One random-walk chain, as a data frame of mu and tau.
metropolis <- function(iterations, warmup = 500L, step = 6) {
  state <- c(mu = 0, tau = 10)
  draws <- matrix(0, warmup + iterations, 2L)
  colnames(draws) <- names(state)
  for (i in seq_len(nrow(draws))) {
    proposal <- state + rnorm(2L, sd = step)
    gain <- log_posterior(proposal) - log_posterior(state)
    if (log(runif(1L)) < gain) state <- proposal
    draws[i, ] <- state
  }
  as.data.frame(draws[-seq_len(warmup), ])
}

# A school's true effect is mu + tau * eta. Given mu and tau, eta is normal.
school_eta <- function(draws, school) {
  variance <- errors[school]^2 + draws$tau^2
  centre <- draws$tau * (effects[school] - draws$mu) / variance
  rnorm(nrow(draws), centre, errors[school] / sqrt(variance))
}
