// For each row of cases.txt, writes a fit and the answers to its queries, as raw bytes. Draws are
// left out, because R and Julia take the seed from their own generators.

#include "support.h"

enum { CAPACITY = 1 << 20 };
static double x[CAPACITY], labels[CAPACITY], values[CAPACITY], more_values[CAPACITY];
static FILE *out;

typedef struct {
    char sample[32], kernel[32], method[32], boundary[32], family[32];
    double adaptive, lower, upper;
    size_t chains;
} test_case;

static int read_case(FILE *cases, test_case *row) {
    return fscanf(cases, "%31s %31s %31s %lf %lf %lf %31s %zu %31s", row->sample, row->kernel,
                  row->method, &row->adaptive, &row->lower, &row->upper, row->boundary,
                  &row->chains, row->family) == 9;
}

static void put(const void *items, size_t size, size_t count) {
    CHECK(fwrite(items, size, count, out) == count);
}

static void put_doubles(const double *items, size_t count) { put(items, sizeof *items, count); }

static void put_quantity(const kernfold_fit *fit, kernfold_quantity quantity, kernfold_column at) {
    OK(kernfold_fit_evaluate, fit, quantity, &at, 1, values, CAPACITY, NULL);
    put_doubles(values, at.length);
}

static void put_curves(const kernfold_fit *fit) {
    kernfold_view *view;
    const double *first;
    size_t count;
    OK(kernfold_fit_view, fit, NULL, 0, NULL, &view);
    OK(kernfold_view_nodes, view, 0, &first, &count);
    put_doubles(first, count);
    const kernfold_column nodes = doubles(first, count);
    OK(kernfold_view_values, view, &first, &count);
    put_doubles(first, count);

    put_quantity(fit, KERNFOLD_QUANTITY_CDF, nodes);
    put_quantity(fit, KERNFOLD_QUANTITY_BANDWIDTH, nodes);
    OK(kernfold_fit_band, fit, 0.9, &nodes, 1, values, more_values, CAPACITY, NULL);
    put_doubles(values, count);
    put_doubles(more_values, count);
    kernfold_view_free(view);
}

static void put_summaries(const kernfold_fit *fit) {
    OK(kernfold_fit_quantile, fit, 0.25, &values[0]);
    OK(kernfold_fit_mean, fit, &values[1], 1);
    OK(kernfold_fit_variance, fit, &values[2], 1);
    put_doubles(values, 3);

    kernfold_modes *modes;
    const double *first;
    size_t count;
    OK(kernfold_fit_modes, fit, &modes);
    OK(kernfold_modes_positions, modes, 0, &first, &count);
    put_doubles(first, count);
    OK(kernfold_modes_densities, modes, &first, &count);
    put_doubles(first, count);
    kernfold_modes_free(modes);

    kernfold_region *region;
    const kernfold_interval *pieces;
    OK(kernfold_fit_hdr, fit, 0.9, &region);
    OK(kernfold_region_level, region, values);
    put_doubles(values, 1);
    OK(kernfold_region_intervals, region, &pieces, &count);
    put(pieces, sizeof *pieces, count);
    kernfold_region_free(region);
}

static void put_stored(const kernfold_fit *fit) {
    kernfold_bytes *bytes;
    const uint8_t *data;
    size_t count;
    OK(kernfold_fit_to_bytes, fit, &bytes);
    OK(kernfold_bytes_data, bytes, &data, &count);
    put(data, 1, count);
    kernfold_bytes_free(bytes);
}

static void put_estimates(const test_case *row, kernfold_column data) {
    kernfold_sample sample = sample_of(&data);
    const kernfold_column chains = doubles(labels, data.length);
    if (row->chains) {
        for (size_t i = 0; i < data.length; i++) labels[i] = (double)(i % row->chains);
        sample.chains = &chains;
    }
    kernfold_support support = {.lower = row->lower, .upper = row->upper};
    kernfold_options options = options_with(NULL);
    options.support = &support;
    options.adaptive = row->adaptive;
    options.exec.threads = 1;
    OK(kernfold_boundary_parse, row->boundary, &support.boundary);
    OK(kernfold_kernel_parse, row->kernel, &options.kernel);
    OK(kernfold_method_parse, row->method, &options.method);

    kernfold_fit *fit, *each[2];
    double h;
    OK(kernfold_fit_new, &sample, &options, &fit);
    OK(kernfold_fit_bandwidth, fit, &h, 1, NULL);
    put_doubles(&h, 1);
    put_curves(fit);
    put_summaries(fit);
    put_quantity(fit, KERNFOLD_QUANTITY_LOG_PDF, data);
    put_stored(fit);
    kernfold_fit_free(fit);

    OK(kernfold_fit_each, &sample, &options, ((double[]){h, 2 * h}), 2, each);
    put_stored(each[1]);
    kernfold_fit_free(each[0]);
    kernfold_fit_free(each[1]);
}

static void put_parametric(const test_case *row, kernfold_column data) {
    const kernfold_sample sample = sample_of(&data);
    kernfold_family family;
    kernfold_dist dist;
    OK(kernfold_family_parse, row->family, &family);
    OK(kernfold_dist_fit, &sample, family, KERNFOLD_ESTIMATION_MLE, &dist, sizeof dist, NULL);
    put_doubles(dist.parameters, dist.count);
    put_doubles(&dist.log_likelihood, 1);
}

int main(void) {
    FILE *cases = fopen("cases.txt", "r");
    char line[128];
    CHECK(cases && fgets(line, sizeof line, cases)); // the heading
    test_case row;
    for (int number = 1; read_case(cases, &row); number++) {
        snprintf(line, sizeof line, "c/%d", number);
        FILE *in = fopen(row.sample, "rb");
        out = fopen(line, "wb");
        CHECK(in && out);
        const kernfold_column data = doubles(x, fread(x, sizeof *x, CAPACITY, in));
        put_estimates(&row, data);
        put_parametric(&row, data);
        CHECK(!fclose(in) && !fclose(out));
    }
    fclose(cases);
}
