// The spectrometer written by hand for the CPU: each core reads a few rows at a time into its own
// cache, and runs a measured FFTW plan between two vectorised loops. Prints the seconds it took.
#include <err.h>
#include <fcntl.h>
#include <fftw3.h>
#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/pool.h"
#include "eval/vectors.h"
#include "os/resources.h"
#include "os/thread.h"

enum {
    SIZE = 4096,
    BINS = SIZE / 2 + 1,
    ROWS = 16, // of one read
};

struct core {
    _Alignas(64) int16_t samples[ROWS][SIZE];
    _Alignas(64) float signal[SIZE];
    _Alignas(64) fftwf_complex spectrum[BINS];
    _Alignas(64) float power[BINS]; // of one read
    _Alignas(64) double total[BINS];
};

struct spectrometer {
    _Alignas(64) float window[SIZE];
    int file;
    long reads;
    atomic_long next_read;
    fftwf_plan plan;
    struct core *cores;
};

__attribute__((always_inline)) static inline void add_rows(const struct spectrometer *shared,
                                                           struct core *core)
{
    memset(core->power, 0, sizeof core->power);
    for (int row = 0; row < ROWS; row++) {
#pragma omp simd
        for (int i = 0; i < SIZE; i++)
            core->signal[i] = (float)core->samples[row][i] * shared->window[i];
        fftwf_execute_dft_r2c(shared->plan, core->signal, core->spectrum);
#pragma omp simd
        for (int i = 0; i < BINS; i++)
            core->power[i] += core->spectrum[i][0] * core->spectrum[i][0] +
                              core->spectrum[i][1] * core->spectrum[i][1];
    }
#pragma omp simd
    for (int i = 0; i < BINS; i++)
        core->total[i] += core->power[i];
}

#define DEFINE(attributes, name, function)                                            \
    attributes static void name(const struct spectrometer *shared, struct core *core) \
    {                                                                                 \
        function(shared, core);                                                       \
    }
LW_DEFINE_VERSIONS(DEFINE, add_rows, add_rows)

static void run_core(void *context, size_t index)
{
    static void (*const versions[])(const struct spectrometer *, struct core *) =
        LW_VERSIONS(add_rows);
    struct spectrometer *shared = context;
    struct core *core = &shared->cores[index];
    const ssize_t bytes = sizeof core->samples;
    for (long number = shared->next_read++; number < shared->reads; number = shared->next_read++) {
        if (pread(shared->file, core->samples, bytes, number * bytes) != bytes)
            errx(EXIT_FAILURE, "cannot read the input");
        versions[lw_vectors_widest()](shared, core);
    }
}

// Hann, scaled so that a tone gives its power.
static void set_up(struct spectrometer *shared, const char *path, size_t cores)
{
    shared->file = open(path, O_RDONLY);
    if (shared->file < 0)
        err(EXIT_FAILURE, "%s", path);
    shared->reads = lseek(shared->file, 0, SEEK_END) / (long)sizeof shared->cores->samples;
    shared->cores = aligned_alloc(_Alignof(struct core), cores * sizeof *shared->cores);
    if (!shared->cores)
        err(EXIT_FAILURE, "cannot allocate");
    shared->plan =
        fftwf_plan_dft_r2c_1d(SIZE, shared->cores->signal, shared->cores->spectrum, FFTW_MEASURE);
    memset(shared->cores, 0, cores * sizeof *shared->cores);
    for (int i = 0; i < SIZE; i++)
        shared->window[i] = (float)((1 - cos(2 * M_PI * i / SIZE)) / SIZE);
}

static void save_mean(const struct spectrometer *shared, const char *path, size_t cores)
{
    float mean[BINS];
    for (int i = 0; i < BINS; i++) {
        double total = 0;
        for (size_t core = 0; core < cores; core++)
            total += shared->cores[core].total[i];
        mean[i] =
            (float)(total * (i == 0 || i == BINS - 1 ? 1 : 2) / (double)(shared->reads * ROWS));
    }
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(mean, sizeof mean, 1, file) != 1 || fclose(file) != 0)
        err(EXIT_FAILURE, "%s", path);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        errx(2, "takes INPUT OUTPUT");
    static struct spectrometer shared;
    size_t cores = lw_core_count();
    set_up(&shared, argv[1], cores);
    struct lw_error error;
    struct lw_pool *pool = lw_pool_create(cores - 1, &error);
    if (!pool)
        errx(EXIT_FAILURE, "%s", error.message);

    double start = lw_clock_seconds();
    lw_pool_for(pool, cores, run_core, &shared);
    printf("%.9f\n", lw_clock_seconds() - start);
    lw_pool_destroy(pool);
    save_mean(&shared, argv[2], cores);
    return EXIT_SUCCESS;
}
