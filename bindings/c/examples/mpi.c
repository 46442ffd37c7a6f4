// Each rank summarises its own draws, and a binary tree of messages merges the summaries.
//
//   mpicc mpi.c $(pkg-config --cflags --libs kernfold) -lm && mpirun -n 4 ./a.out

#include <kernfold.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { CHUNKS = 10, CHUNK = 100000, TAG = 0 };

static kernfold_error error;

static void check(kernfold_status status) {
    if (status == KERNFOLD_OK) return;
    fprintf(stderr, "%s\n", error.message);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

// Stands in for a simulation: the sum of two uniforms has a triangular density on [0, 2].
static void simulate(kernfold_accumulator *accumulator) {
    static double x[CHUNK];
    const kernfold_column column = {x, CHUNK, 1, KERNFOLD_ELEMENT_F64};
    const kernfold_sample chunk = {.size = sizeof chunk, .columns = &column, .dimensions = 1};
    for (int round = 0; round < CHUNKS; round++) {
        for (int i = 0; i < CHUNK; i++) x[i] = ((double)rand() + rand()) / RAND_MAX;
        check(kernfold_accumulator_push(accumulator, &chunk, NULL, &error));
    }
}

static void send_to(int rank, const kernfold_accumulator *accumulator) {
    kernfold_bytes *bytes;
    const uint8_t *data;
    size_t count;
    check(kernfold_accumulator_to_bytes(accumulator, &bytes, &error));
    check(kernfold_bytes_data(bytes, &data, &count, &error));
    MPI_Send(data, (int)count, MPI_BYTE, rank, TAG, MPI_COMM_WORLD);
    kernfold_bytes_free(bytes);
}

static void merge_from(int rank, kernfold_accumulator *accumulator) {
    MPI_Status status;
    int count;
    MPI_Probe(rank, TAG, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_BYTE, &count);
    uint8_t *data = malloc((size_t)count);
    MPI_Recv(data, count, MPI_BYTE, rank, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    kernfold_accumulator *other;
    check(kernfold_accumulator_from_bytes(data, (size_t)count, &other, &error));
    check(kernfold_accumulator_merge(accumulator, other, &error));
    kernfold_accumulator_free(other);
    free(data);
}

// Returns whether the estimate is that of every rank's draws.
static int report(const kernfold_accumulator *accumulator, int ranks) {
    const kernfold_sample all = {.size = sizeof all, .accumulator = accumulator};
    kernfold_fit *fit;
    kernfold_fit_info info;
    double density;
    check(kernfold_fit_new(&all, NULL, &fit, &error));
    check(kernfold_fit_describe(fit, &info, sizeof info, &error));
    check(kernfold_fit_pdf(fit, 0.5, &density, &error));
    kernfold_fit_free(fit);
    printf("%.0f draws from %d ranks: f(0.5) = %.4f\n", info.observations, ranks, density);
    return info.observations == (double)ranks * CHUNKS * CHUNK && fabs(density - 0.5) < 0.02;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    srand((unsigned)rank + 1);

    kernfold_accumulator *accumulator;
    check(kernfold_accumulator_new(1, KERNFOLD_DEFAULT_MEMORY, &accumulator, &error));
    simulate(accumulator);

    // Summaries differ in length, which MPI_Reduce does not allow.
    int step = 1;
    for (; step < ranks && rank % (2 * step) == 0; step *= 2) {
        if (rank + step < ranks) merge_from(rank + step, accumulator);
    }
    if (rank > 0) send_to(rank - step, accumulator);
    const int is_right = rank > 0 || report(accumulator, ranks);

    kernfold_accumulator_free(accumulator);
    MPI_Finalize();
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
