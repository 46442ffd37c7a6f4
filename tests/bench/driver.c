// The driver for C. See plan.py.

#define _XOPEN_SOURCE 700

#include <setjmp.h>

#include "plan.h"

// A case, with all that is made before the clock starts.
typedef struct Task {
    const Case *plan;
    kernfold_column columns[KERNFOLD_MAX_COLUMNS], shares, labels;
    kernfold_window windows[KERNFOLD_MAX_COLUMNS];
    kernfold_support supports[KERNFOLD_MAX_COLUMNS];
    kernfold_sample sample;
    kernfold_options options;
    kernfold_fit *fitted;
} Task;

// A refusal ends the case, and is reported with it.
static jmp_buf refusal;
#define TRY(function, ...)                                                                        \
    (function(__VA_ARGS__, &error) == KERNFOLD_OK ? (void)0 : longjmp(refusal, 1))

static kernfold_fit *new_fit(const Task *task, const kernfold_sample *sample) {
    kernfold_fit *fit;
    TRY(kernfold_fit_new, sample, &task->options, &fit);
    return fit;
}

// Each of these returns the middle value of its answer. Those that take a fit free it.

static double heights(const Task *task, kernfold_fit *fit, size_t dim) {
    kernfold_view *view;
    const double *values;
    size_t count;
    TRY(kernfold_fit_view, fit, task->windows, dim, NULL, &view);
    TRY(kernfold_view_values, view, &values, &count);
    const double middle = values[count / 2];
    kernfold_view_free(view);
    kernfold_fit_free(fit);
    return middle;
}

static double run_fit(const Task *task) {
    return heights(task, new_fit(task, &task->sample), task->plan->dim);
}

static double run_select(const Task *task) {
    const size_t dim = task->plan->dim;
    kernfold_selection *selection;
    double entries[KERNFOLD_MAX_DIMENSIONS * KERNFOLD_MAX_DIMENSIONS];
    TRY(kernfold_select, &task->sample, &task->options, &selection);
    TRY((dim == 1 ? kernfold_selection_bandwidth : kernfold_selection_bandwidth_matrix), selection,
        entries, COUNT(entries), NULL);
    kernfold_selection_free(selection);
    return entries[dim * dim / 2];
}

static double run_each(const Task *task) {
    double bandwidths[COUNT(EACH_FACTORS)], middle = NAN;
    kernfold_fit *fits[COUNT(EACH_FACTORS)];
    for (size_t i = 0; i < COUNT(fits); i++) bandwidths[i] = EACH_FACTORS[i] * task->plan->h;
    TRY(kernfold_fit_each, &task->sample, NULL, bandwidths, COUNT(fits), fits);
    for (size_t i = 0; i < COUNT(fits); i++) middle = heights(task, fits[i], 1);
    return middle;
}

static double run_accumulate(const Task *task) {
    kernfold_accumulator *accumulator;
    TRY(kernfold_accumulator_new, task->plan->dim, KERNFOLD_DEFAULT_MEMORY, &accumulator);
    for (size_t first = 0; first < task->plan->n; first += CHUNK_ROWS) {
        const size_t left = task->plan->n - first;
        kernfold_column columns[KERNFOLD_MAX_DIMENSIONS];
        kernfold_sample chunk = task->sample;
        chunk.columns = columns;
        for (size_t axis = 0; axis < chunk.dimensions; axis++) {
            const double *x = task->columns[axis].data;
            columns[axis] = doubles(x + first, left < CHUNK_ROWS ? left : CHUNK_ROWS);
        }
        TRY(kernfold_accumulator_push, accumulator, &chunk, NULL);
    }
    const kernfold_sample all = {.size = sizeof all, .accumulator = accumulator};
    kernfold_fit *fit = new_fit(task, &all);
    kernfold_accumulator_free(accumulator);
    return heights(task, fit, task->plan->dim);
}

static double run_store(const Task *task) {
    kernfold_fit *fit = new_fit(task, &task->sample), *opened;
    kernfold_bytes *bytes;
    const uint8_t *data;
    size_t count;
    TRY(kernfold_fit_to_bytes, fit, &bytes);
    TRY(kernfold_bytes_data, bytes, &data, &count);
    TRY(kernfold_fit_from_bytes, data, count, &opened);
    kernfold_bytes_free(bytes);
    kernfold_fit_free(fit);
    return heights(task, opened, task->plan->dim);
}

static double run_cv(const Task *task) {
    double score;
    TRY(kernfold_cv_score, &task->sample, &task->options, &task->plan->h, 1, &score);
    return score;
}

// Frees the fits, once each has its nodes. The first `lines` have one axis, and the rest two.
static double first_heights(const Task *task, kernfold_fit **fits, size_t count, size_t lines) {
    double middle = NAN;
    while (count--) middle = heights(task, fits[count], count < lines ? 1 : 2);
    return middle;
}

static double run_groups(const Task *task) {
    const size_t count = (task->plan->n + GROUP_ROWS - 1) / GROUP_ROWS;
    kernfold_fit **fits = allocate(count, sizeof *fits);
    TRY(kernfold_fit_groups, &task->sample, &task->options, &task->labels, count, 0, fits, NULL);
    const double middle = first_heights(task, fits, count, count);
    free(fits);
    return middle;
}

enum { LINES = 3, PANELS = 6 };

// The first `count` panels of a corner plot: each column, and then each pair.
static void fit_panels(const Task *task, size_t count, kernfold_fit **fits) {
    const kernfold_column *x = task->columns, outer[] = {x[0], x[2]};
    const kernfold_column *columns[PANELS] = {x, x + 1, x + 2, x, outer, x + 1};
    kernfold_sample panels[PANELS];
    const kernfold_sample *samples[PANELS];
    const kernfold_options *options[PANELS];
    for (size_t i = 0; i < PANELS; i++) {
        panels[i] = sample_of(columns[i]);
        panels[i].dimensions = i < LINES ? 1 : 2;
        samples[i] = &panels[i];
        options[i] = &task->options;
    }
    TRY(kernfold_fit_batch, samples, options, count, NULL, fits, NULL);
}

static double run_corner(const Task *task) {
    kernfold_fit *fits[PANELS];
    fit_panels(task, PANELS, fits);
    return first_heights(task, fits, PANELS, LINES);
}

static double run_table(const Task *task) {
    kernfold_fit *fits[LINES];
    double highest[LINES], moment;
    fit_panels(task, LINES, fits);
    for (size_t i = 0; i < LINES; i++) {
        kernfold_modes *modes;
        kernfold_region *region;
        const double *positions;
        size_t count;
        TRY(kernfold_fit_median, fits[i], &moment, NULL);
        TRY(kernfold_fit_mean, fits[i], &moment, 1);
        TRY(kernfold_fit_variance, fits[i], &moment, 1);
        TRY(kernfold_fit_hdr, fits[i], PROBABILITY, &region);
        TRY(kernfold_fit_modes, fits[i], &modes);
        TRY(kernfold_modes_positions, modes, 0, &positions, &count);
        highest[i] = positions[0];
        kernfold_modes_free(modes);
        kernfold_region_free(region);
        kernfold_fit_free(fits[i]);
    }
    return highest[LINES / 2];
}

static double run_query(const Task *task) {
    const char *call = task->plan->call;
    const size_t n = task->plan->n, dim = task->plan->dim;
    const size_t length = is(call, "simulate") ? dim * n : n;
    double *values = allocate(length, sizeof *values);
    if (is(call, "simulate")) {
        TRY(kernfold_fit_draw, task->fitted, 1, n, values, length, NULL);
    } else if (is(call, "quantile")) {
        TRY(kernfold_fit_evaluate, task->fitted, KERNFOLD_QUANTITY_QUANTILE, &task->shares, 1,
            values, n, NULL);
    } else {
        const int quantity = is(call, "cdf") ? KERNFOLD_QUANTITY_CDF : KERNFOLD_QUANTITY_PDF;
        TRY(kernfold_fit_evaluate, task->fitted, quantity, task->columns, dim, values, n, NULL);
    }
    const double middle = values[length / 2];
    free(values);
    return middle;
}

static double run_hdr(const Task *task) {
    kernfold_fit *fit = new_fit(task, &task->sample);
    kernfold_region *region;
    double level;
    TRY(kernfold_fit_hdr, fit, PROBABILITY, &region);
    TRY(kernfold_region_level, region, &level);
    kernfold_region_free(region);
    kernfold_fit_free(fit);
    return level;
}

static double run_modes(const Task *task) {
    kernfold_fit *fit = new_fit(task, &task->sample);
    kernfold_modes *modes;
    const double *densities;
    size_t count;
    TRY(kernfold_fit_modes, fit, &modes);
    TRY(kernfold_modes_densities, modes, &densities, &count);
    const double middle = densities[count / 2];
    kernfold_modes_free(modes);
    kernfold_fit_free(fit);
    return middle;
}

static double run_bands(const Task *task) {
    kernfold_fit *fit = new_fit(task, &task->sample);
    kernfold_view *view;
    const double *nodes;
    size_t count;
    TRY(kernfold_fit_view, fit, task->windows, 1, NULL, &view);
    TRY(kernfold_view_nodes, view, 0, &nodes, &count);
    const kernfold_column points = doubles(nodes, count);
    double *lower = allocate(2 * count, sizeof *lower), *upper = lower + count;
    TRY(kernfold_fit_band, fit, PROBABILITY, &points, 1, lower, upper, count, NULL);
    const double middle = upper[count / 2];
    free(lower);
    kernfold_view_free(view);
    kernfold_fit_free(fit);
    return middle;
}

static double run_marginal(const Task *task) {
    kernfold_fit *fit = new_fit(task, &task->sample), *marginal;
    TRY(kernfold_fit_marginal, fit, &(size_t){0}, 1, NULL, &marginal);
    kernfold_fit_free(fit);
    return heights(task, marginal, 1);
}

static double run_conditional(const Task *task) {
    kernfold_fit *fit = new_fit(task, &task->sample), *slice;
    TRY(kernfold_fit_conditional, fit, &(size_t){0}, &(double){0}, 1, NULL, &slice);
    kernfold_fit_free(fit);
    return heights(task, slice, 1);
}

static double run_scores(const Task *task) {
    kernfold_fit *fit = new_fit(task, &task->sample);
    kernfold_column points[KERNFOLD_MAX_COLUMNS];
    double logs[SCORED_ROWS];
    for (size_t axis = 0; axis < task->plan->dim; axis++)
        points[axis] = doubles(task->columns[axis].data, SCORED_ROWS);
    TRY(kernfold_fit_evaluate, fit, KERNFOLD_QUANTITY_LOG_PDF, points, task->plan->dim, logs,
        SCORED_ROWS, NULL);
    kernfold_fit_free(fit);
    return logs[SCORED_ROWS / 2];
}

static double run_fitted(const Task *task) {
    const size_t n = task->plan->n;
    double *logs = allocate(n, sizeof *logs);
    TRY(kernfold_kde_fitted, &task->sample, &task->options, KERNFOLD_QUANTITY_LOG_PDF, 1, logs, n);
    const double middle = logs[n / 2];
    free(logs);
    return middle;
}

static double run_test(const Task *task) {
    const double *values = task->columns[0].data;
    const size_t half = task->plan->n / 2;
    const kernfold_column halves[] = {doubles(values, half), doubles(values + half, half)};
    const kernfold_sample x = sample_of(halves), y = sample_of(halves + 1);
    kernfold_test *test;
    kernfold_test_info info;
    TRY(kernfold_kde_test, &x, &y, REPLICATES, 1, NULL, &test);
    TRY(kernfold_test_describe, test, &info, sizeof info);
    kernfold_test_free(test);
    return info.statistic;
}

static double run_contours(const Task *task) {
    kernfold_fit *fit = new_fit(task, &task->sample);
    kernfold_contour *contour;
    double level;
    size_t lines;
    TRY(kernfold_fit_contour, fit, PROBABILITY, NULL, &contour);
    TRY(kernfold_contour_describe, contour, &level, &lines);
    kernfold_contour_free(contour);
    kernfold_fit_free(fit);
    return level;
}

static double run_dist(const Task *task) {
    kernfold_family family;
    kernfold_dist dist;
    TRY(kernfold_family_parse, task->plan->call, &family);
    TRY(kernfold_dist_fit, &task->sample, family, KERNFOLD_ESTIMATION_MLE, &dist, sizeof dist,
        NULL);
    return dist.parameters[dist.count / 2];
}

typedef double (*Run)(const Task *);

static Run find_run(const char *call) {
    static const struct {
        const char *call;
        Run run;
    } runs[] = {
        {"fit", run_fit},           {"select", run_select},
        {"each", run_each},         {"accumulate", run_accumulate},
        {"predict", run_query},     {"cdf", run_query},
        {"quantile", run_query},    {"simulate", run_query},
        {"hdr", run_hdr},           {"modes", run_modes},
        {"bands", run_bands},       {"marginal", run_marginal},
        {"groups", run_groups},     {"corner", run_corner},
        {"contours", run_contours}, {"conditional", run_conditional},
        {"scores", run_scores},     {"fitted", run_fitted},
        {"test", run_test},         {"store", run_store},
        {"table", run_table},       {"cv", run_cv},
    };
    for (size_t i = 0; i < COUNT(runs); i++)
        if (is(call, runs[i].call)) return runs[i].run;
    return run_dist;
}

static void prepare(Task *task, const Case *plan, const double *x) {
    const kernfold_support positive = {0, INFINITY, KERNFOLD_BOUNDARY_LINEAR};
    const kernfold_support period = {-HALF_PERIOD, HALF_PERIOD, KERNFOLD_BOUNDARY_PERIODIC};
    static const kernfold_transform logs[] = {KERNFOLD_TRANSFORM_LOG, KERNFOLD_TRANSFORM_LOG};
    const size_t n = plan->n;
    kernfold_sample *sample = &task->sample;
    kernfold_options *options = &task->options;
    *task = (Task){.plan = plan};
    *sample = (kernfold_sample){
        .size = sizeof *sample, .columns = task->columns, .dimensions = plan->dim};
    for (size_t axis = 0; axis < plan->dim; axis++) {
        task->columns[axis] = doubles(x + axis * n, n);
        task->windows[axis] = kernfold_window_default();
        task->windows[axis].nodes = plan->nodes;
        task->supports[axis] = has(plan, "periodic") ? period : positive;
    }

    *options = options_with(&plan->h);
    OK(kernfold_kernel_parse, plan->kernel, &options->kernel);
    if (!is(plan->bandwidth, "given")) {
        options->bandwidth = NULL;
        OK(kernfold_method_parse, plan->bandwidth, &options->method);
    }
    if (has(plan, "adaptive")) options->adaptive = 0.5;
    if (has(plan, "bounded") || has(plan, "periodic")) {
        options->support = task->supports;
        options->support_length = plan->dim;
    }
    if (has(plan, "log")) {
        options->transform = logs;
        options->transform_length = plan->dim;
    }
    task->shares = doubles(read_doubles(plan->shares, n), n);
    task->labels = (kernfold_column){make_labels(plan), n, 1, KERNFOLD_ELEMENT_I32};
    if (has(plan, "weights")) sample->weights = &task->shares;
    if (has(plan, "counts")) sample->counts = &task->labels;
    if (has(plan, "chains")) sample->chains = &task->labels;
    if (has(plan, "clusters")) sample->clusters = &task->labels;
    if (find_run(plan->call) == run_query) OK(kernfold_fit_new, sample, options, &task->fitted);
}

static void time_case(const Case *plan, const double *x) {
    static Task task;
    prepare(&task, plan, x);
    if (setjmp(refusal)) report_refusal(task.plan, "c", error.message);
    else measure(task.plan, "c", find_run(task.plan->call), &task);
    free((void *)task.shares.data);
    free((void *)task.labels.data);
    kernfold_fit_free(task.fitted);
}

int main(void) { for_each_case(time_case); }
