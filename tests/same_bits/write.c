// For each line of cases.txt, writes the bandwidth, the default view, the log density at the
// data and the stored form, as raw bytes.

#include "support.h"

enum { CAPACITY = 1 << 20 };
static double x[CAPACITY], logs[CAPACITY];

static void put(const void *items, size_t size, size_t count, FILE *out) {
    CHECK(fwrite(items, size, count, out) == count);
}

static void write_fit(const kernfold_fit *fit, kernfold_column points, FILE *out) {
    double h;
    OK(kernfold_fit_bandwidth, fit, &h, 1, NULL);
    put(&h, sizeof h, 1, out);

    kernfold_view *view;
    const double *values;
    size_t count;
    OK(kernfold_fit_view, fit, NULL, 0, NULL, &view);
    OK(kernfold_view_nodes, view, 0, &values, &count);
    put(values, sizeof *values, count, out);
    OK(kernfold_view_values, view, &values, &count);
    put(values, sizeof *values, count, out);
    kernfold_view_free(view);

    OK(kernfold_fit_evaluate, fit, KERNFOLD_QUANTITY_LOG_PDF, &points, 1, logs, CAPACITY, NULL);
    put(logs, sizeof *logs, points.length, out);

    kernfold_bytes *bytes;
    const uint8_t *data;
    OK(kernfold_fit_to_bytes, fit, &bytes);
    OK(kernfold_bytes_data, bytes, &data, &count);
    put(data, 1, count, out);
    kernfold_bytes_free(bytes);
}

int main(void) {
    FILE *cases = fopen("cases.txt", "r");
    CHECK(cases);
    char sample[32], kernel[32], method[32], path[128];
    while (fscanf(cases, "%31s %31s %31s", sample, kernel, method) == 3) {
        snprintf(path, sizeof path, "c/%s-%s-%s", sample, kernel, method);
        FILE *in = fopen(sample, "rb"), *out = fopen(path, "wb");
        CHECK(in && out);
        const size_t n = fread(x, sizeof *x, CAPACITY, in);

        kernfold_options options = options_with(NULL);
        options.exec.threads = 1;
        OK(kernfold_kernel_parse, kernel, &options.kernel);
        OK(kernfold_method_parse, method, &options.method);
        kernfold_fit *fit;
        OK(kernfold_kde, x, n, &options, &fit);
        write_fit(fit, doubles(x, n), out);
        kernfold_fit_free(fit);
        CHECK(!fclose(in) && !fclose(out));
    }
    fclose(cases);
}
