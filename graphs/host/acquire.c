// An acquisition loop: fills the graph's own blocks with samples, and prints each channel's peak.
//
//     cc acquire.c $(pkg-config --cflags --libs labwire) -lm -o acquire
//     ./acquire acquire.yaml [DEVICE]
#include <labwire/labwire.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    CHANNELS = 2,
    SIZE = 4096,
    BINS = SIZE / 2 + 1,
    RATE = 48000,
    BLOCKS = 100,
    PATIENCE = 60000, // milliseconds
};

// In place of an instrument's driver: a tone of 1500 Hz, and one of 3000 Hz.
static void read_instrument(int16_t *samples, int block)
{
    const double turn = 2 * acos(-1);
    for (int channel = 0; channel < CHANNELS; channel++)
        for (int i = 0; i < SIZE; i++)
            samples[channel * SIZE + i] = (int16_t)lround(
                1000 * cos(turn * 1500 * (channel + 1) * (block * SIZE + i) / RATE));
}

// Prints the spectra that come in time, and gives the status of the pull that found none.
static int32_t show_spectra(labwire_graph graph, int32_t timeout)
{
    static float power[CHANNELS][BINS];
    for (;;) {
        int64_t iteration = 0;
        int32_t status =
            labwire_pull(graph, "spectrum", "f32", power, CHANNELS * BINS, timeout, &iteration);
        if (status != LABWIRE_OK)
            return status;
        for (int channel = 0; channel < CHANNELS; channel++) {
            int peak = 0;
            for (int bin = 0; bin < BINS; bin++)
                peak = power[channel][bin] > power[channel][peak] ? bin : peak;
            printf("block %lld, channel %d: %.0f rms at %.0f Hz\n", (long long)iteration, channel,
                   sqrtf(power[channel][peak]), (double)peak * RATE / SIZE);
        }
    }
}

static int32_t push_block(labwire_graph graph, int block)
{
    void *samples = NULL;
    int32_t status =
        labwire_borrow(graph, "samples", "i16", &samples, CHANNELS * SIZE, PATIENCE, NULL);
    if (status != LABWIRE_OK)
        return status;
    read_instrument(samples, block);
    return labwire_return(graph, "samples", samples);
}

// A run that fails ends its Inputs and Outputs, and labwire_wait then says why.
static int32_t acquire(labwire_graph graph)
{
    int32_t status = labwire_start(graph);
    for (int block = 0; block < BLOCKS && status == LABWIRE_OK; block++) {
        status = push_block(graph, block);
        show_spectra(graph, 0);
    }
    if (status == LABWIRE_OK)
        status = labwire_end(graph, "samples");
    if (status == LABWIRE_OK)
        status = show_spectra(graph, PATIENCE);
    return status == LABWIRE_ENDED ? labwire_wait(graph, LABWIRE_FOREVER) : status;
}

int main(int argc, char **argv)
{
    labwire_graph graph = 0;
    if (argc < 2 || labwire_open(argv[1], &graph) != LABWIRE_OK) {
        fputs("usage: acquire GRAPH [DEVICE]\n", stderr);
        return EXIT_FAILURE;
    }
    labwire_option(graph, "device", argc > 2 ? argv[2] : "auto");
    labwire_set_number(graph, "rate", RATE);
    labwire_set_number(graph, "size", SIZE);

    int32_t status = acquire(graph);
    if (status != LABWIRE_OK) {
        char why[256];
        labwire_why(graph, why, sizeof why, NULL);
        fprintf(stderr, "acquire: %s\n", why);
    }
    labwire_close(graph);
    return status == LABWIRE_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
