// Parametric fits.

#include "support.h"

enum { GAMMA = KERNFOLD_FAMILY_GAMMA, MLE = KERNFOLD_ESTIMATION_MLE };

static void families_and_methods_have_names(void) {
    int32_t family, method;
    OK(kernfold_family_parse, "Gamma", &family);
    OK(kernfold_estimation_parse, "moments", &method);
    CHECK(family == GAMMA && method == KERNFOLD_ESTIMATION_MOMENTS);
    CHECK(!strcmp(kernfold_family_name(KERNFOLD_FAMILY_BETA), "beta"));
    CHECK(!strcmp(kernfold_estimation_name(MLE), "mle"));
    CHECK(!strcmp(kernfold_family_parameter_name(GAMMA, 1), "rate"));
    CHECK(!kernfold_family_parameter_name(GAMMA, 2) && !kernfold_family_parameter_name(-1, 0));
    CHECK(!kernfold_family_name(KERNFOLD_FAMILY_BETA + 1) && !kernfold_estimation_name(-1));
    FAILS(BAD_ARGUMENT, "weibull", kernfold_family_parse, "weibull", &family);
}

// The expected values are from R's MASS::fitdistr, which finds them by search.
static void gamma_fit_agrees_with_r(void) {
    const kernfold_column x = doubles(eruptions(), ERUPTIONS);
    const kernfold_sample sample = sample_of(&x);
    kernfold_dist fit;
    OK(kernfold_dist_fit, &sample, GAMMA, MLE, &fit, sizeof fit, NULL);
    CHECK(fit.size == sizeof fit && fit.family == GAMMA && fit.count == 2 && !fit.discrete);
    NEAR(fit.parameters[0], 7.96641, 1e-4);
    NEAR(fit.parameters[1], 2.28409, 1e-4);
    NEAR(fit.standard_errors[1], 0.198070, 1e-5);
    NEAR(fit.covariance[2], 0.968829 * 0.669293 * 0.198070, 1e-5);
    NEAR(fit.aic, 4 + 2 * 431.7767748, 1e-6);

    double logs[ERUPTIONS], sum = 0;
    OK(kernfold_dist_pdf, fit.family, fit.parameters, fit.count, 1, &x, logs, ERUPTIONS, NULL);
    for (size_t i = 0; i < ERUPTIONS; i++) sum += logs[i];
    NEAR(sum, fit.log_likelihood, 1e-10);
}

static void counts_and_dropping_reach_the_fit(void) {
    const double values[] = {0, NAN, 4}, times[] = {1, 1, 3};
    const kernfold_column x = doubles(values, 3), counts = doubles(times, 3);
    kernfold_sample sample = sample_of(&x);
    sample.counts = &counts;
    sample.drop_non_finite = 1;
    kernfold_dist fit;
    OK(kernfold_dist_fit, &sample, KERNFOLD_FAMILY_POISSON, MLE, &fit, sizeof fit, NULL);
    CHECK(fit.parameters[0] == 3 && fit.observations == 4 && fit.dropped == 1 && fit.discrete);

    double mass[3];
    OK(kernfold_dist_pdf, fit.family, fit.parameters, fit.count, 0, &x, mass, 3, NULL);
    NEAR(mass[2], exp(-3) * 81 / 24, 1e-15);
    CHECK(isnan(mass[1]));
}

static void bad_input_is_refused(void) {
    double values[] = {1, -2}, out[2];
    const kernfold_column x = doubles(values, 2);
    const kernfold_sample sample = sample_of(&x);
    kernfold_dist fit;
    FAILS(OUT_OF_SUPPORT, "above", kernfold_dist_fit, &sample, GAMMA, MLE, &fit, sizeof fit, NULL);
    CHECK(error.row == 1 && !strcmp(kernfold_status_name(error.status), "out_of_support"));
    FAILS(BAD_ARGUMENT, "family", kernfold_dist_fit, &sample, 99, MLE, &fit, sizeof fit, NULL);
    FAILS(BAD_ARGUMENT, "method", kernfold_dist_fit, &sample, GAMMA, 99, &fit, sizeof fit, NULL);
    FAILS(BAD_ARGUMENT, "null", kernfold_dist_fit, NULL, GAMMA, MLE, &fit, sizeof fit, NULL);
    FAILS(BAD_ARGUMENT, "null", kernfold_dist_fit, &sample, GAMMA, MLE, NULL, sizeof fit, NULL);
    FAILS(BAD_ARGUMENT, "size", kernfold_dist_fit, &sample, GAMMA, MLE, &fit, sizeof &fit, NULL);

    const double good[] = {2, 1};
    FAILS(BAD_ARGUMENT, "rate", kernfold_dist_pdf, GAMMA, values, 2, 0, &x, out, 2, NULL);
    FAILS(LENGTH_MISMATCH, "shape", kernfold_dist_pdf, GAMMA, good, 1, 0, &x, out, 2, NULL);
    FAILS(LENGTH_MISMATCH, "room", kernfold_dist_pdf, GAMMA, good, 2, 0, &x, out, 1, NULL);
    FAILS(BAD_ARGUMENT, "overlaps", kernfold_dist_pdf, GAMMA, good, 2, 0, &x, values, 2, NULL);
}

int main(void) {
    families_and_methods_have_names();
    gamma_fit_agrees_with_r();
    counts_and_dropping_reach_the_fit();
    bad_input_is_refused();
}
