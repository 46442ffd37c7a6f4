// For each row of cases.txt and joint_cases.txt, writes a fit and the answers to its queries, as
// raw bytes. Draws are left out, because R and Julia take the seed from their own generators.

#include "support.h"

enum { CAPACITY = 1 << 20 };
static double x[CAPACITY], labels[CAPACITY], values[CAPACITY], more_values[CAPACITY];
static FILE *out;

typedef struct {
    char sample[32], kernel[32], method[32], boundary[32], family[32], shape[32];
    double adaptive, lower, upper;
    size_t columns, chains;
} test_case;

static int read_case(FILE *cases, test_case *row) {
    *row = (test_case){.columns = 1};
    return fscanf(cases, "%31s %31s %31s %lf %lf %lf %31s %zu %31s", row->sample, row->kernel,
                  row->method, &row->adaptive, &row->lower, &row->upper, row->boundary,
                  &row->chains, row->family) == 9;
}

// The lower bound is that of every axis.
static int read_joint_case(FILE *cases, test_case *row) {
    *row = (test_case){.upper = INFINITY};
    return fscanf(cases, "%31s %zu %31s %31s %31s %lf %lf %31s %zu", row->sample, &row->columns,
                  row->kernel, row->method, row->shape, &row->adaptive, &row->lower, row->boundary,
                  &row->chains) == 9;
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

static void put_summaries(const kernfold_fit *fit, size_t axes) {
    OK(kernfold_fit_mean, fit, values, axes);
    OK(kernfold_fit_variance, fit, values + axes, axes * axes);
    put_doubles(values, axes + axes * axes);

    kernfold_modes *modes;
    const double *first;
    size_t count;
    OK(kernfold_fit_modes, fit, &modes);
    for (size_t axis = 0; axis < axes; axis++) {
        OK(kernfold_modes_positions, modes, axis, &first, &count);
        put_doubles(first, count);
    }
    OK(kernfold_modes_densities, modes, &first, &count);
    put_doubles(first, count);
    kernfold_modes_free(modes);

    kernfold_region *region;
    const kernfold_interval *pieces;
    OK(kernfold_fit_hdr, fit, 0.9, &region);
    OK(kernfold_region_level, region, values);
    put_doubles(values, 1);
    OK(kernfold_region_intervals, region, &pieces, &count);
    if (count) put(pieces, sizeof *pieces, count);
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

// A case's sample and options, with what they point to.
typedef struct {
    kernfold_column columns[KERNFOLD_MAX_DIMENSIONS], chains;
    kernfold_support supports[KERNFOLD_MAX_DIMENSIONS];
    kernfold_sample sample;
    kernfold_options options;
} request;

static void prepare(request *to, const test_case *row, size_t rows) {
    for (size_t axis = 0; axis < row->columns; axis++) {
        to->columns[axis] = doubles(x + axis * rows, rows);
        to->supports[axis] = (kernfold_support){.lower = row->lower, .upper = row->upper};
        OK(kernfold_boundary_parse, row->boundary, &to->supports[axis].boundary);
    }
    to->sample = sample_of(to->columns);
    to->sample.dimensions = row->columns;
    if (row->chains) {
        for (size_t i = 0; i < rows; i++) labels[i] = (double)(i % row->chains);
        to->chains = doubles(labels, rows);
        to->sample.chains = &to->chains;
    }
    to->options = options_with(NULL);
    to->options.support = to->supports;
    to->options.support_length = row->columns;
    to->options.adaptive = row->adaptive;
    to->options.exec.threads = 1;
    OK(kernfold_kernel_parse, row->kernel, &to->options.kernel);
    OK(kernfold_method_parse, row->method, &to->options.method);
    if (row->columns > 1) OK(kernfold_shape_parse, row->shape, &to->options.shape);
}

static void put_estimates(const request *job) {
    kernfold_fit *fit, *each[2];
    double h;
    OK(kernfold_fit_new, &job->sample, &job->options, &fit);
    OK(kernfold_fit_bandwidth, fit, &h, 1, NULL);
    put_doubles(&h, 1);
    put_curves(fit);
    OK(kernfold_fit_quantile, fit, 0.25, values);
    put_doubles(values, 1);
    put_summaries(fit, 1);
    put_quantity(fit, KERNFOLD_QUANTITY_LOG_PDF, job->columns[0]);
    put_stored(fit);
    kernfold_fit_free(fit);

    OK(kernfold_fit_each, &job->sample, &job->options, ((double[]){h, 2 * h}), 2, each);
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

static void put_grid(const kernfold_fit *fit, size_t axes) {
    kernfold_view *view;
    const double *first;
    size_t count;
    OK(kernfold_fit_view, fit, NULL, 0, NULL, &view);
    for (size_t axis = 0; axis < axes; axis++) {
        OK(kernfold_view_nodes, view, axis, &first, &count);
        put_doubles(first, count);
    }
    OK(kernfold_view_values, view, &first, &count);
    put_doubles(first, count);
    kernfold_view_free(view);
}

static void put_contour(const kernfold_fit *fit) {
    kernfold_contour *contour;
    const kernfold_vertex *vertices;
    size_t lines, count;
    OK(kernfold_fit_contour, fit, 0.9, NULL, &contour);
    OK(kernfold_contour_describe, contour, values, &lines);
    for (size_t i = 0; i < lines; i++) {
        OK(kernfold_contour_line, contour, i, &vertices, &count);
        put(vertices, sizeof *vertices, count);
    }
    kernfold_contour_free(contour);
}

static void put_joint_estimates(const request *job) {
    const size_t axes = job->sample.dimensions, second = 1;
    kernfold_fit *fit, *marginal;
    OK(kernfold_fit_new, &job->sample, &job->options, &fit);
    OK(kernfold_fit_bandwidth_matrix, fit, values, CAPACITY, NULL);
    put_doubles(values, axes * axes);
    put_grid(fit, axes);
    OK(kernfold_fit_evaluate, fit, KERNFOLD_QUANTITY_LOG_PDF, job->columns, axes, values, CAPACITY,
       NULL);
    put_doubles(values, job->columns[0].length);
    put_summaries(fit, axes);
    if (axes == 2) put_contour(fit);
    put_stored(fit);
    OK(kernfold_fit_marginal, fit, &second, 1, NULL, &marginal);
    put_stored(marginal);
    kernfold_fit_free(marginal);
    kernfold_fit_free(fit);
}

static void write_cases(const char *path, int (*read)(FILE *, test_case *), const char *prefix) {
    FILE *cases = fopen(path, "r");
    char line[128];
    CHECK(cases && fgets(line, sizeof line, cases)); // the heading
    test_case row;
    for (int number = 1; read(cases, &row); number++) {
        snprintf(line, sizeof line, "c/%s%d", prefix, number);
        FILE *in = fopen(row.sample, "rb");
        out = fopen(line, "wb");
        CHECK(in && out);
        request job;
        prepare(&job, &row, fread(x, sizeof *x, CAPACITY, in) / row.columns);
        if (row.columns > 1) {
            put_joint_estimates(&job);
        } else {
            put_estimates(&job);
            put_parametric(&row, job.columns[0]);
        }
        CHECK(!fclose(in) && !fclose(out));
    }
    fclose(cases);
}

int main(void) {
    write_cases("cases.txt", read_case, "");
    write_cases("joint_cases.txt", read_joint_case, "joint");
}
