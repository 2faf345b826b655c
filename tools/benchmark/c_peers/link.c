// The two-way link: copies between pinned and device memory, both ways at once.
#include <cuda_runtime_api.h>

#include "peer.h"

enum {
    WARM_UP_COPIES = 16
};

struct direction {
    void *to, *from;
    cudaStream_t stream;
};

static double time_copies(const struct direction ways[2], size_t bytes, int count)
{
    double start = seconds_when_idle();
    for (int copy = 0; copy < count; copy++) {
        for (const struct direction *way = ways; way < ways + 2; way++)
            MUST(cudaMemcpyAsync(way->to, way->from, bytes, cudaMemcpyDefault, way->stream));
    }
    return seconds_when_idle() - start;
}

static double run(char **arguments)
{
    size_t bytes = (size_t)parse_size(arguments[0]);
    int count = parse_size(arguments[1]);
    struct direction ways[2] = {
        {.to = device_memory(bytes), .from = pinned_memory(bytes)},
        {.to = pinned_memory(bytes), .from = device_memory(bytes)},
    };
    MUST(cudaStreamCreateWithFlags(&ways[0].stream, cudaStreamNonBlocking));
    MUST(cudaStreamCreateWithFlags(&ways[1].stream, cudaStreamNonBlocking));

    time_copies(ways, bytes, WARM_UP_COPIES);
    return time_copies(ways, bytes, count);
}

const struct peer peer_link = {"link", "BLOCK_BYTES BLOCKS", 2, run};
