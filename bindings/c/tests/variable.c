// Bandwidths that vary along the line, against direct sums.

#include "support.h"

static double bandwidth_at(const kernfold_fit *fit, double x) {
    const kernfold_column point = doubles(&x, 1);
    double h;
    OK(kernfold_fit_evaluate, fit, KERNFOLD_QUANTITY_BANDWIDTH, &point, 1, &h, 1, NULL);
    return h;
}

static double direct_sum(const double *x, const double *h, double at) {
    double sum = 0;
    for (size_t i = 0; i < ERUPTIONS; i++) sum += normal_pdf((at - x[i]) / h[i]) / h[i];
    return sum / ERUPTIONS;
}

static void the_adaptive_estimate_follows_the_square_root_law(void) {
    const double *x = eruptions(), h = 0.3;
    double fixed[ERUPTIONS], adapted[ERUPTIONS], mean_log = 0;
    for (size_t i = 0; i < ERUPTIONS; i++) fixed[i] = h;
    for (size_t i = 0; i < ERUPTIONS; i++) mean_log += log(direct_sum(x, fixed, x[i])) / ERUPTIONS;
    for (size_t i = 0; i < ERUPTIONS; i++)
        adapted[i] = h * sqrt(exp(mean_log) / direct_sum(x, fixed, x[i]));

    kernfold_options options = options_with(&h);
    options.adaptive = 0.5;
    kernfold_fit *fit;
    OK(kernfold_kde, x, ERUPTIONS, &options, &fit);
    const double margin = 1e-4 * direct_sum(x, adapted, 4.4); // the default tol times the peak
    for (size_t i = 0; i < ERUPTIONS; i += 16) {
        NEAR(pdf(fit, x[i]), direct_sum(x, adapted, x[i]), margin);
        NEAR(bandwidth_at(fit, x[i]), adapted[i], 1e-3 * adapted[i]);
    }
    kernfold_fit_info info;
    OK(kernfold_fit_describe, fit, &info, sizeof info);
    CHECK(info.adaptive == 0.5);
    kernfold_fit_free(fit);
}

static void the_local_estimate_is_the_fixed_one_at_each_points_bandwidth(void) {
    const double *x = eruptions(), points[] = {2, 3, 4.4};
    kernfold_options options = options_with(NULL);
    options.method = KERNFOLD_METHOD_LOCAL;
    kernfold_fit *fit;
    OK(kernfold_kde, x, ERUPTIONS, &options, &fit);
    CHECK(bandwidth_at(fit, 2) != bandwidth_at(fit, 3));

    // They differ only by the one factor that makes the area 1.
    double factors[COUNT(points)], h[ERUPTIONS];
    for (size_t j = 0; j < COUNT(points); j++) {
        for (size_t i = 0; i < ERUPTIONS; i++) h[i] = bandwidth_at(fit, points[j]);
        factors[j] = pdf(fit, points[j]) / direct_sum(x, h, points[j]);
        NEAR(factors[j], factors[0], 1e-3);
    }
    kernfold_fit_free(fit);
}

static void a_fixed_bandwidth_is_the_same_everywhere(void) {
    kernfold_fit *fit = fit_eruptions(0.3);
    CHECK(bandwidth_at(fit, 2) == 0.3 && bandwidth_at(fit, 100) == 0.3);
    kernfold_fit_free(fit);
}

int main(void) {
    the_adaptive_estimate_follows_the_square_root_law();
    the_local_estimate_is_the_fixed_one_at_each_points_bandwidth();
    a_fixed_bandwidth_is_the_same_everywhere();
}
