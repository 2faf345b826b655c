// A program round the library, for the workloads embedded and latency. It pushes the first block of
// INPUT again and again, leaves the last result in OUTPUT, and prints the seconds of the timed
// part.
#include <err.h>
#include <labwire/labwire.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/thread.h"

enum {
    MOST_BLOCKS = 64, // that the graph lends
    WARM_UP_BLOCKS = 2 * MOST_BLOCKS,
    C64_BYTES = 8,
};

static struct {
    labwire_graph graph;
    int32_t count;
    size_t bytes;
    void *signals, *spectra;
    const void *filled[MOST_BLOCKS];
} host;

static void must(int32_t status)
{
    char why[256] = "";
    if (status == LABWIRE_OK)
        return;
    if (status == LABWIRE_ENDED)
        labwire_wait(host.graph, LABWIRE_FOREVER);
    labwire_why(host.graph, why, sizeof why, NULL);
    errx(EXIT_FAILURE, "%s", why);
}

// An instrument would write each block by itself, so here each is filled only once.
static int32_t borrow_filled(void **block, int32_t timeout)
{
    int32_t status = labwire_borrow(host.graph, "signals", "c64", block, host.count, timeout, NULL);
    size_t i = 0;
    while (i < MOST_BLOCKS - 1 && host.filled[i] && host.filled[i] != *block)
        i++;
    if (status == LABWIRE_OK && host.filled[i] != *block)
        host.filled[i] = memcpy(*block, host.signals, host.bytes);
    return status;
}

static void *borrow_result(void)
{
    void *block = NULL;
    must(labwire_borrow(host.graph, "spectra", "c64", &block, host.count, LABWIRE_FOREVER, NULL));
    return block;
}

// Keeps the Input full. The copy of the last result is not timed.
static double stream(int blocks)
{
    double start = lw_clock_seconds();
    double seconds = 0;
    for (int pushed = 0, pulled = 0; pulled < blocks; pulled++) {
        for (void *block = NULL;
             pushed < blocks &&
             borrow_filled(&block, pushed == pulled ? LABWIRE_FOREVER : 0) == LABWIRE_OK;
             pushed++)
            must(labwire_return(host.graph, "signals", block));
        void *result = borrow_result();
        seconds = lw_clock_seconds() - start;
        if (pulled == blocks - 1)
            memcpy(host.spectra, result, host.bytes);
        must(labwire_return(host.graph, "spectra", result));
    }
    return seconds;
}

static double trip_with_loans(bool is_last)
{
    void *block = NULL;
    must(borrow_filled(&block, LABWIRE_FOREVER));
    double start = lw_clock_seconds();
    must(labwire_return(host.graph, "signals", block));
    void *result = borrow_result();
    double seconds = lw_clock_seconds() - start;
    if (is_last)
        memcpy(host.spectra, result, host.bytes);
    must(labwire_return(host.graph, "spectra", result));
    return seconds;
}

static double trip_with_copies(void)
{
    double start = lw_clock_seconds();
    must(labwire_push(host.graph, "signals", "c64", host.signals, host.count, LABWIRE_FOREVER));
    must(labwire_pull(host.graph, "spectra", "c64", host.spectra, host.count, LABWIRE_FOREVER,
                      NULL));
    return lw_clock_seconds() - start;
}

static void transfer(const char *path, void *data, size_t bytes, bool writes)
{
    FILE *file = fopen(path, writes ? "wb" : "rb");
    if (!file || (writes ? fwrite(data, bytes, 1, file) : fread(data, bytes, 1, file)) != 1 ||
        fclose(file) != 0)
        err(EXIT_FAILURE, "%s", path);
}

static void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        err(EXIT_FAILURE, "%zu bytes", bytes);
    return memory;
}

// One block at a time. Leaves the seconds of each in times.bin, as doubles.
static double time_trips(int blocks, bool copies, long pause_microseconds)
{
    double *times = allocate((size_t)blocks * sizeof *times);
    double total = 0;
    for (int i = 0; i < blocks; i++) {
        if (pause_microseconds > 0)
            nanosleep(&(struct timespec){.tv_nsec = 1000 * pause_microseconds}, NULL);
        total += times[i] = copies ? trip_with_copies() : trip_with_loans(i == blocks - 1);
    }
    transfer("times.bin", times, (size_t)blocks * sizeof *times, true);
    free(times);
    return total;
}

static int number(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

int main(int argc, char **argv)
{
    if (argc != 10)
        errx(2, "usage: host stream|lend|copy GRAPH DEVICE INPUT OUTPUT CHANNELS SIZE BLOCKS "
                "PAUSE_MICROSECONDS");
    host.count = number(argv[6]) * number(argv[7]);
    host.bytes = (size_t)host.count * C64_BYTES;
    host.signals = allocate(host.bytes);
    host.spectra = allocate(host.bytes);
    transfer(argv[4], host.signals, host.bytes, false);
    must(labwire_open(argv[2], &host.graph));
    must(labwire_option(host.graph, "device", argv[3]));
    must(labwire_set(host.graph, "channels", argv[6]));
    must(labwire_set(host.graph, "size", argv[7]));
    must(labwire_start(host.graph));

    stream(WARM_UP_BLOCKS);
    memset(host.spectra, 0, host.bytes);
    int blocks = number(argv[8]);
    double seconds = strcmp(argv[1], "stream") == 0
                         ? stream(blocks)
                         : time_trips(blocks, strcmp(argv[1], "copy") == 0, number(argv[9]));
    printf("%.9f\n", seconds);
    transfer(argv[5], host.spectra, host.bytes, true);
    must(labwire_end(host.graph, "signals"));
    must(labwire_wait(host.graph, LABWIRE_FOREVER));
    labwire_close(host.graph);
    return EXIT_SUCCESS;
}
