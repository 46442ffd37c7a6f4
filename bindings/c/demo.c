// Reads numbers from standard input, selects a bandwidth by LSCV and draws the density.

#include <kernfold.h>
#include <stdio.h>
#include <stdlib.h>

enum { CAPACITY = 100000, BARS = 44, WIDTH = 60 };

static kernfold_error error;

static void check(kernfold_status status) {
    if (status == KERNFOLD_OK) return;
    fprintf(stderr, "error: %s\n", error.message);
    exit(EXIT_FAILURE);
}

static void draw(const kernfold_fit *fit) {
    kernfold_window window = kernfold_window_default();
    window.nodes = BARS;
    kernfold_view *view;
    check(kernfold_fit_view(fit, &window, 1, NULL, &view, &error));

    const double *x, *y;
    size_t count;
    check(kernfold_view_nodes(view, 0, &x, &count, &error));
    check(kernfold_view_values(view, &y, &count, &error));
    double peak = 0;
    for (size_t i = 0; i < count; i++)
        if (y[i] > peak) peak = y[i];
    for (size_t i = 0; i < count; i++) {
        printf("%6.2f %6.3f |", x[i], y[i]);
        for (int bar = 0; bar + 0.5 < WIDTH * y[i] / peak; bar++) putchar('#');
        putchar('\n');
    }
    kernfold_view_free(view);
}

int main(void) {
    static double x[CAPACITY];
    size_t n = 0;
    for (double value; n < CAPACITY && scanf("%lf", &value) == 1;) x[n++] = value;
    if (!feof(stdin)) {
        fprintf(stderr, "error: expected fewer than %d numbers, and nothing else\n", CAPACITY);
        return EXIT_FAILURE;
    }

    kernfold_options options;
    check(kernfold_options_init(&options, sizeof options, &error));
    options.method = KERNFOLD_METHOD_LSCV;
    kernfold_fit *fit;
    check(kernfold_kde(x, n, &options, &fit, &error));
    draw(fit);

    const kernfold_note *notes;
    size_t count;
    check(kernfold_fit_notes(fit, &notes, &count, &error));
    for (size_t i = 0; i < count; i++) printf("note: %s\n", notes[i].message);

    double h;
    check(kernfold_fit_bandwidth(fit, &h, 1, NULL, &error));
    printf("%zu observations, LSCV bandwidth %.6g\n", n, h);
    kernfold_fit_free(fit);
}
