// Bare cuBLAS: total += a b, again and again, on square row-major matrices in raw files.
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "peer.h"

struct product {
    cublasHandle_t library;
    int size;
    float *a, *b, *total;
};

static float *download(const char *path, void *staging, size_t bytes)
{
    float *matrix = device_memory(bytes);
    read_exactly(open_input(path), staging, bytes, 0);
    MUST(cudaMemcpy(matrix, staging, bytes, cudaMemcpyHostToDevice));
    return matrix;
}

static void accumulate(const struct product *product)
{
    const float one = 1;
    int size = product->size;
    // cuBLAS is column-major, so the operands change places.
    MUST(cublasSgemm(product->library, CUBLAS_OP_N, CUBLAS_OP_N, size, size, size, &one, product->b,
                     size, product->a, size, &one, product->total, size));
}

static double run(char **arguments)
{
    int size = parse_size(arguments[3]), count = parse_size(arguments[4]);
    size_t bytes = (size_t)size * (size_t)size * sizeof(float);
    void *staging = pinned_memory(bytes);
    struct product product = {
        .size = size,
        .a = download(arguments[0], staging, bytes),
        .b = download(arguments[1], staging, bytes),
        .total = device_memory(bytes),
    };
    MUST(cublasCreate(&product.library));
    accumulate(&product); // loads the kernel
    MUST(cudaMemset(product.total, 0, bytes));

    double start = seconds_when_idle();
    for (int index = 0; index < count; index++)
        accumulate(&product);
    double seconds = seconds_when_idle() - start;

    MUST(cudaMemcpy(staging, product.total, bytes, cudaMemcpyDeviceToHost));
    save(arguments[2], staging, bytes);
    return seconds;
}

const struct peer peer_sgemm = {"sgemm", "A B OUTPUT SIZE COUNT", 5, run};
