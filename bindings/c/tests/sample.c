// Element types, strides, weights and dropped rows.

#include "support.h"

// f(1) for the values 0, 1, 2 with weights 1, 2, 1, computed in R.
static const double H = 0.5, EXPECTED = 0.452933;

static kernfold_fit *checked_fit(const kernfold_sample *sample) {
    const kernfold_options options = options_with(&H);
    kernfold_fit *fit;
    OK(kernfold_fit_new, sample, &options, &fit);
    NEAR(pdf(fit, 1), EXPECTED, 1e-4 * EXPECTED);
    return fit;
}

static void any_layout_gives_the_same_fit(void) {
    const float f32[] = {0, 1, 1, 2};
    const int32_t i32[] = {0, 1, 1, 2};
    const int64_t i64[] = {0, 1, 1, 2};
    const double rows[][2] = {{0, NAN}, {1, NAN}, {1, NAN}, {2, NAN}};
    const kernfold_column columns[] = {
        {f32, 4, 1, KERNFOLD_ELEMENT_F32},     {i32, 4, 1, KERNFOLD_ELEMENT_I32},
        {i64, 4, 1, KERNFOLD_ELEMENT_I64},     {i32 + 3, 4, -1, KERNFOLD_ELEMENT_I32},
        {rows[0], 4, 2, KERNFOLD_ELEMENT_F64}, {rows[3], 4, -2, KERNFOLD_ELEMENT_F64},
    };
    for (size_t i = 0; i < COUNT(columns); i++) {
        const kernfold_sample sample = sample_of(&columns[i]);
        kernfold_fit_free(checked_fit(&sample));
    }
}

static void a_negative_stride_keeps_the_callers_order(void) {
    const double x[] = {NAN, 2, 3, 4};
    const kernfold_column reversed = {x + 3, 4, -1, KERNFOLD_ELEMENT_F64};
    kernfold_fit *fit = fit_eruptions(H);
    double values[4];
    OK(kernfold_fit_evaluate, fit, KERNFOLD_QUANTITY_PDF, &reversed, 1, values, 4, NULL);
    CHECK(values[0] == pdf(fit, 4) && values[2] == pdf(fit, 2) && isnan(values[3]));
    kernfold_fit_free(fit);

    const kernfold_sample sample = sample_of(&reversed);
    FAILS(NOT_FINITE, "", kernfold_fit_new, &sample, NULL, &fit);
    CHECK(error.row == 3);
}

static void weights_and_counts_differ_in_effective_size(void) {
    const double x[] = {0, 1, 2};
    const int32_t w[] = {1, 2, 1};
    const kernfold_column values = doubles(x, 3), weights = {w, 3, 1, KERNFOLD_ELEMENT_I32};
    for (int counted = 0; counted < 2; counted++) {
        kernfold_sample sample = sample_of(&values);
        *(counted ? &sample.counts : &sample.weights) = &weights;
        kernfold_fit *fit = checked_fit(&sample);
        kernfold_fit_info info;
        OK(kernfold_fit_describe, fit, &info, sizeof info);
        NEAR(info.effective_size, counted ? 4 : 16.0 / 6, 1e-12);
        kernfold_fit_free(fit);
    }
}

static void dropped_rows_are_noted(void) {
    const double x[] = {0, NAN, 1, 1, INFINITY, 2};
    const kernfold_column values = doubles(x, COUNT(x));
    kernfold_sample sample = sample_of(&values);
    sample.drop_non_finite = 1;
    kernfold_fit *fit = checked_fit(&sample);
    const kernfold_note *notes;
    size_t count;
    OK(kernfold_fit_notes, fit, &notes, &count);
    CHECK(count == 1 && notes[0].kind == KERNFOLD_NOTE_DROPPED && notes[0].value == 2);
    CHECK(notes[0].row == KERNFOLD_NO_INDEX && strchr(notes[0].message, '2'));
    kernfold_fit_free(fit);
}

int main(void) {
    any_layout_gives_the_same_fit();
    a_negative_stride_keeps_the_callers_order();
    weights_and_counts_differ_in_effective_size();
    dropped_rows_are_noted();
}
