// The quickest round trip by hand: cuFFT reads and writes pinned memory, and nothing is copied.
#include <cuda_runtime_api.h>
#include <cufft.h>

#include "os/thread.h"
#include "peer.h"

enum {
    WARM_UP_BLOCKS = 1000
};

// Leaves the seconds of each block in TIMES, as doubles.
static double run(char **arguments)
{
    int channels = parse_size(arguments[3]), size = parse_size(arguments[4]);
    int blocks = parse_size(arguments[5]);
    size_t bytes = (size_t)channels * (size_t)size * sizeof(cufftComplex);
    cufftComplex *signals = pinned_memory(bytes), *spectra = pinned_memory(bytes);
    double *times = host_memory((size_t)blocks * sizeof *times);
    read_exactly(open_input(arguments[0]), signals, bytes, 0);
    cudaStream_t stream = NULL;
    cufftHandle plan = 0;
    MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    MUST(cufftPlan1d(&plan, size, CUFFT_C2C, channels));
    MUST(cufftSetStream(plan, stream));

    double total = 0;
    for (int block = -WARM_UP_BLOCKS; block < blocks; block++) {
        double start = lw_clock_seconds();
        MUST(cufftExecC2C(plan, signals, spectra, CUFFT_FORWARD));
        MUST(cudaStreamSynchronize(stream));
        if (block >= 0)
            total += times[block] = lw_clock_seconds() - start;
    }
    save(arguments[1], spectra, bytes);
    save(arguments[2], times, (size_t)blocks * sizeof *times);
    return total;
}

const struct peer peer_mapped = {"mapped", "INPUT OUTPUT TIMES CHANNELS SIZE BLOCKS", 6, run};
