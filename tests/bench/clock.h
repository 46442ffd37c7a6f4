// Seconds on a steady clock. Define _XOPEN_SOURCE before any header.

#ifndef CLOCK_H
#define CLOCK_H

#include <time.h>

static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

#endif
