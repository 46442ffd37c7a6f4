// Times the default fit of normal data through the C interface.

#define _XOPEN_SOURCE 700

#include <kernfold.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { LARGEST = 1000000, REPEATS = 200 };

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(void) {
    static double x[LARGEST];
    srand48(1);
    for (size_t i = 0; i < LARGEST; i++) {
        const double radius = sqrt(-2 * log(1 - drand48())); // Box and Muller
        x[i] = radius * cos(2 * M_PI * drand48());
    }

    printf("%8s  default fit, least of %d\n", "n", REPEATS);
    for (size_t n = 100; n <= LARGEST; n *= 100) {
        double least = INFINITY;
        for (int repeat = 0; repeat < REPEATS; repeat++) {
            const double start = now();
            kernfold_fit *fit;
            kernfold_error error;
            if (kernfold_kde(x, n, NULL, &fit, &error) != KERNFOLD_OK) {
                fprintf(stderr, "error: %s\n", error.message);
                return EXIT_FAILURE;
            }
            kernfold_fit_free(fit);
            least = fmin(least, now() - start);
        }
        printf("%8zu  %.1f us\n", n, 1e6 * least);
    }
}
