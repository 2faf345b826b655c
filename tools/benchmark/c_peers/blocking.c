// The nine steps taken literally: blocking calls on ordinary memory. The first BLOCKS_READ
// iterations read their block from the file, and the rest use the block that is in memory.
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <stdlib.h>

#include "peer.h"

struct round_trip {
    size_t bytes;
    void *signals, *spectra;
    cufftComplex *buffer;
    cufftHandle plan;
};

static void transform(const struct round_trip *trip)
{
    MUST(cudaMemcpy(trip->buffer, trip->signals, trip->bytes, cudaMemcpyHostToDevice));
    MUST(cufftExecC2C(trip->plan, trip->buffer, trip->buffer, CUFFT_FORWARD));
    MUST(cudaMemcpy(trip->spectra, trip->buffer, trip->bytes, cudaMemcpyDeviceToHost));
}

static double run(char **arguments)
{
    int input = open_input(arguments[0]);
    int channels = parse_size(arguments[2]), size = parse_size(arguments[3]);
    int blocks = parse_size(arguments[4]), blocks_read = parse_count(arguments[5]);
    size_t bytes = (size_t)channels * (size_t)size * sizeof(cufftComplex);
    struct round_trip trip = {
        .bytes = bytes,
        .signals = host_memory(bytes),
        .spectra = host_memory(bytes),
        .buffer = device_memory(bytes),
    };
    MUST(cufftPlan1d(&trip.plan, size, CUFFT_C2C, channels));
    read_exactly(input, trip.signals, bytes, 0);
    transform(&trip); // loads the kernels

    double start = seconds_when_idle();
    for (int block = 0; block < blocks; block++) {
        if (block < blocks_read)
            read_exactly(input, trip.signals, bytes, (size_t)block * bytes);
        transform(&trip);
    }
    double seconds = seconds_when_idle() - start;

    save(arguments[1], trip.spectra, bytes);
    free(trip.signals);
    free(trip.spectra);
    return seconds;
}

const struct peer peer_blocking = {"blocking", "INPUT OUTPUT CHANNELS SIZE BLOCKS BLOCKS_READ", 6,
                                   run};
