// Bandwidth selection, against direct sums computed in R.

#include "support.h"

static kernfold_selection *select_by(kernfold_method method, double expected, double margin) {
    const kernfold_column column = doubles(eruptions(), ERUPTIONS);
    const kernfold_sample sample = sample_of(&column);
    kernfold_options options = options_with(NULL);
    options.method = method;
    kernfold_selection *selection;
    OK(kernfold_select, &sample, &options, &selection);

    double h;
    OK(kernfold_selection_bandwidth, selection, &h, 1, NULL);
    NEAR(h, expected, margin * expected);
    kernfold_method used;
    OK(kernfold_selection_method, selection, &used);
    CHECK(used == method);
    return selection;
}

static void lscv_reports_its_curve_and_minima(void) {
    kernfold_selection *selection = select_by(KERNFOLD_METHOD_LSCV, ERUPTIONS_LSCV, 1e-3);
    const kernfold_trial *trials;
    size_t count;
    OK(kernfold_selection_curve, selection, &trials, &count);
    CHECK(count > 2);
    for (size_t i = 1; i < count; i++) CHECK(trials[i - 1].bandwidth < trials[i].bandwidth);
    OK(kernfold_selection_minima, selection, &trials, &count);
    CHECK(count > 0);
    NEAR(trials[count - 1].bandwidth, ERUPTIONS_LSCV, 1e-3 * ERUPTIONS_LSCV);
    kernfold_selection_free(selection);
}

static void a_rule_has_no_curve(void) {
    kernfold_selection *selection = select_by(KERNFOLD_METHOD_SILVERMAN, ERUPTIONS_SILVERMAN, 1e-3);
    const kernfold_trial *trials;
    size_t count;
    OK(kernfold_selection_curve, selection, &trials, &count);
    CHECK(count == 0);
    kernfold_selection_free(selection);
}

// The last three are from R's bw.SJ and bw.bcv, with a million bins.
static void each_code_reaches_its_selector(void) {
    kernfold_selection_free(select_by(KERNFOLD_METHOD_LCV, 0.1026789, 1e-3));
    kernfold_selection_free(select_by(KERNFOLD_METHOD_SJ, 0.1396831, 1e-3));
    kernfold_selection_free(select_by(KERNFOLD_METHOD_SJ_DPI, 0.1653478, 1e-3));
    kernfold_selection_free(select_by(KERNFOLD_METHOD_BCV, 0.1575668, 1e-3));
}

static void rounding_is_noted(void) {
    double x[ERUPTIONS];
    const double *exact = eruptions();
    for (size_t i = 0; i < ERUPTIONS; i++) x[i] = round(4 * exact[i]) / 4;
    const kernfold_column column = doubles(x, ERUPTIONS);
    const kernfold_sample sample = sample_of(&column);
    kernfold_selection *selection;
    OK(kernfold_select, &sample, NULL, &selection);

    const kernfold_note *notes;
    size_t count, i = 0;
    OK(kernfold_selection_notes, selection, &notes, &count);
    while (i < count && notes[i].kind != KERNFOLD_NOTE_ROUNDED) i++;
    CHECK(i < count);
    NEAR(notes[i].value, 0.25, 1e-9);
    kernfold_selection_free(selection);
}

static void scores_match(void) {
    const kernfold_column column = doubles(eruptions(), ERUPTIONS);
    const kernfold_sample sample = sample_of(&column);
    kernfold_options options = options_with(NULL);
    const double h = 0.3;
    double score;
    options.method = KERNFOLD_METHOD_LSCV;
    OK(kernfold_cv_score, &sample, &options, &h, 1, &score);
    NEAR(score, -0.3984967, 5e-5);
    options.method = KERNFOLD_METHOD_M1;
    OK(kernfold_cv_score, &sample, &options, &h, 1, &score);
    NEAR(score, -0.3958464, 5e-5);
    FAILS(BAD_ARGUMENT, "`scores` is a null", kernfold_cv_score, &sample, &options, &h, 1, NULL);
    FAILS(TOO_LARGE, "limit", kernfold_cv_score, &sample, &options, &h, SIZE_MAX, &score);
}

int main(void) {
    lscv_reports_its_curve_and_minima();
    a_rule_has_no_curve();
    each_code_reaches_its_selector();
    rounding_is_noted();
    scores_match();
}
