// What the drivers for C and C++ share: reading the plan, and timing a call. See plan.py.

#ifndef PLAN_H
#define PLAN_H

#include "clock.h"
#include "support.h"

enum { CHAINS = 4, CHUNK_ROWS = 1000000, GROUP_ROWS = 50, CLUSTER_ROWS = 5 };
enum { SCORED_ROWS = 100, REPLICATES = 1999, WORD = 100 };

static const double PROBABILITY = 0.9, HALF_PERIOD = 2;
static const double EACH_FACTORS[] = {0.25, 0.5, 1, 2, 4};

// The first fields of a line of the plan.
typedef struct {
    char name[WORD], file[WORD], call[WORD], kernel[WORD], bandwidth[WORD], options[WORD];
    char shares[WORD];
    size_t n, dim, nodes;
    double h, least, most;
} Case;

static int is(const char *word, const char *other) { return strcmp(word, other) == 0; }

static int has(const Case *plan, const char *option) { return !!strstr(plan->options, option); }

static void *allocate(size_t count, size_t size) {
    void *memory = malloc(count * size);
    CHECK(memory);
    return memory;
}

static double *read_doubles(const char *path, size_t count) {
    double *values = (double *)allocate(count, sizeof *values);
    FILE *file = fopen(path, "rb");
    CHECK(file && fread(values, sizeof *values, count, file) == count);
    fclose(file);
    return values;
}

// The count, cluster, chain or group of each row.
static int32_t *make_labels(const Case *plan) {
    int32_t *labels = (int32_t *)allocate(plan->n, sizeof *labels);
    const int counts = has(plan, "counts"), chains = has(plan, "chains");
    const size_t rows = has(plan, "clusters") ? CLUSTER_ROWS : GROUP_ROWS;
    for (size_t row = 0; row < plan->n; row++)
        labels[row] = (int32_t)(counts ? 1 + row % 3 : chains ? row * CHAINS / plan->n : row / rows);
    return labels;
}

// Prints the best time of `run`, which returns the middle value of its answer.
struct Task;
static void measure(const Case *plan, const char *tool, double (*run)(const struct Task *),
                    const struct Task *task) {
    double best = INFINITY, spent = 0, check = NAN;
    for (int batches = 0, calls = 1; spent < (batches < 3 ? plan->most : plan->least); batches++) {
        const double start = now();
        for (int call = 0; call < calls; call++) check = run(task);
        const double seconds = now() - start;
        best = fmin(best, seconds / calls);
        spent += seconds;
        if (seconds < 1e-3) calls *= 2;
    }
    printf("%s\t%s\t%g\t%.17g\tNaN\t\n", plan->name, tool, best, check);
}

static void report_refusal(const Case *plan, const char *tool, const char *message) {
    printf("%s\t%s\tNaN\tNaN\tNaN\t%s\n", plan->name, tool, message);
}

static int read_case(FILE *file, Case *plan) {
    return fscanf(file, "%99s %99s %zu %zu %99s %99s %99s %lf %99s %zu %lf %lf %99s%*[^\n]",
                  plan->name, plan->file, &plan->n, &plan->dim, plan->call, plan->kernel,
                  plan->bandwidth, &plan->h, plan->options, &plan->nodes, &plan->least,
                  &plan->most, plan->shares) == 13;
}

static void for_each_case(void (*time_case)(const Case *, const double *)) {
    FILE *file = fopen("plan.tsv", "r");
    CHECK(file && fscanf(file, "%*[^\n]") == 0);
    double *x = NULL;
    char loaded[WORD] = "";
    for (Case plan; read_case(file, &plan); strcpy(loaded, plan.file)) {
        if (!is(plan.file, loaded)) {
            free(x);
            x = read_doubles(plan.file, plan.n * plan.dim);
        }
        time_case(&plan, x);
    }
    CHECK(feof(file));
    free(x);
    fclose(file);
}

#endif
