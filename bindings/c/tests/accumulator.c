// Accumulators: pushing, merging, storing, and fitting from them.

#include "support.h"

static kernfold_accumulator *accumulate(const double *x, size_t n, size_t memory) {
    const kernfold_column column = doubles(x, n);
    const kernfold_sample chunk = sample_of(&column);
    kernfold_accumulator *accumulator;
    OK(kernfold_accumulator_new, 1, memory, &accumulator);
    OK(kernfold_accumulator_push, accumulator, &chunk, NULL);
    return accumulator;
}

static kernfold_sample source(const kernfold_accumulator *accumulator) {
    const kernfold_sample sample = {.size = sizeof sample, .accumulator = accumulator};
    return sample;
}

static double observations(const kernfold_accumulator *accumulator) {
    kernfold_accumulator_info info;
    OK(kernfold_accumulator_describe, accumulator, &info, sizeof info);
    CHECK(info.dimensions == 1 && info.memory == 32 << 20 && info.dropped == 0);
    return info.observations;
}

static void parts_give_the_fit_of_the_whole(void) {
    kernfold_accumulator *all = accumulate(eruptions(), 100, 0), *opened;
    kernfold_accumulator *rest = accumulate(eruptions() + 100, ERUPTIONS - 100, 0);
    kernfold_bytes *bytes;
    const uint8_t *data;
    size_t count;
    OK(kernfold_accumulator_to_bytes, rest, &bytes);
    OK(kernfold_bytes_data, bytes, &data, &count);
    FAILS(BAD_STORED_FORM, "damaged", kernfold_accumulator_from_bytes, data, count - 1, &opened);
    OK(kernfold_accumulator_from_bytes, data, count, &opened);
    OK(kernfold_accumulator_merge, all, opened);

    const kernfold_sample sample = source(all);
    kernfold_options options = options_with(NULL);
    options.method = KERNFOLD_METHOD_LSCV;
    kernfold_fit *fit;
    double h;
    OK(kernfold_fit_new, &sample, &options, &fit);
    OK(kernfold_fit_bandwidth, fit, &h, 1, NULL);
    NEAR(h, ERUPTIONS_LSCV, 1e-4);

    kernfold_fit_free(fit);
    kernfold_bytes_free(bytes);
    kernfold_accumulator_free(opened);
    kernfold_accumulator_free(rest);
    kernfold_accumulator_free(all);
}

static void a_copy_is_independent(void) {
    kernfold_accumulator *original = accumulate(eruptions(), ERUPTIONS, 0), *copy;
    OK(kernfold_accumulator_copy, original, &copy);
    OK(kernfold_accumulator_merge, copy, copy);
    CHECK(observations(original) == ERUPTIONS && observations(copy) == 2 * ERUPTIONS);
    kernfold_accumulator_free(original);
    kernfold_accumulator_free(copy);
}

static void bad_input_changes_nothing(void) {
    kernfold_accumulator *accumulator = accumulate(eruptions(), ERUPTIONS, 0), *none;
    const kernfold_column column = doubles((const double[]){1, NAN}, 2);
    kernfold_sample sample = sample_of(&column);
    FAILS(NOT_FINITE, "NaN", kernfold_accumulator_push, accumulator, &sample, NULL);
    CHECK(error.row == 1 && observations(accumulator) == ERUPTIONS);
    FAILS(BAD_ARGUMENT, "null", kernfold_accumulator_push, NULL, &sample, NULL);
    FAILS(BAD_ARGUMENT, "null", kernfold_accumulator_merge, accumulator, NULL);
    FAILS(BAD_ARGUMENT, "dimension", kernfold_accumulator_new, 4, 0, &none);
    FAILS(BAD_ARGUMENT, "memory", kernfold_accumulator_new, 1, KERNFOLD_MIN_MEMORY - 1, &none);

    kernfold_fit *fit;
    sample.accumulator = accumulator;
    FAILS(UNSUPPORTED, "when they are pushed", kernfold_fit_new, &sample, NULL, &fit);
    sample = source(accumulator);
    FAILS(UNSUPPORTED, "themselves", kernfold_accumulator_push, accumulator, &sample, NULL);
    kernfold_accumulator_free(accumulator);
    kernfold_accumulator_free(none);
}

static void coarse_cells_are_refused(void) {
    static double x[10000];
    fill_evenly(x, COUNT(x));
    kernfold_accumulator *accumulator = accumulate(x, COUNT(x), KERNFOLD_MIN_MEMORY);
    const kernfold_sample sample = source(accumulator);
    double h = 0.001;
    const kernfold_options options = options_with(&h);
    kernfold_fit *fit;
    FAILS(TOO_COARSE, "more memory", kernfold_fit_new, &sample, &options, &fit);
    h = 0.1;
    OK(kernfold_fit_new, &sample, &options, &fit);
    NEAR(pdf(fit, 0.5), 1, 1e-3);
    kernfold_fit_free(fit);
    kernfold_accumulator_free(accumulator);
}

static void rows_of_two_columns(void) {
    const double rows[] = {0, 0, 1, 2}, origin[] = {0, 0}, h[] = {1, 2};
    const kernfold_column columns[] = {{rows, 2, 2, KERNFOLD_ELEMENT_F64},
                                       {rows + 1, 2, 2, KERNFOLD_ELEMENT_F64}};
    const kernfold_sample chunk = {.size = sizeof chunk, .columns = columns, .dimensions = 2};
    kernfold_accumulator *plane, *line = accumulate(rows, 4, 0);
    OK(kernfold_accumulator_new, 2, KERNFOLD_DEFAULT_MEMORY, &plane);
    OK(kernfold_accumulator_push, plane, &chunk, NULL);
    FAILS(LENGTH_MISMATCH, "2 columns", kernfold_accumulator_push, line, &chunk, NULL);
    FAILS(LENGTH_MISMATCH, "dimensions", kernfold_accumulator_merge, line, plane);

    const kernfold_sample sample = source(plane);
    const kernfold_column at[] = {doubles(origin, 1), doubles(origin + 1, 1)};
    kernfold_options options = options_with(h);
    options.bandwidth_length = 2;
    kernfold_fit *fit;
    double density;
    OK(kernfold_fit_new, &sample, &options, &fit);
    OK(kernfold_fit_evaluate, fit, KERNFOLD_QUANTITY_PDF, at, 2, &density, 1, NULL);
    NEAR(density, (pow(normal_pdf(0), 2) + pow(normal_pdf(1), 2)) / 4, 5e-5);
    kernfold_fit_free(fit);
    kernfold_accumulator_free(line);
    kernfold_accumulator_free(plane);
}

int main(void) {
    rows_of_two_columns();
    parts_give_the_fit_of_the_whole();
    a_copy_is_independent();
    bad_input_changes_nothing();
    coarse_cells_are_refused();
}
