// Of M pairs with the transform Z, let A = Z[k], B = conj(Z[M - k]) and P = (A - B) W[k], where
// W[k] = (1 - i exp(-i pi k / M)) / 2. Then bin k is B + P, and bin M - k is conj(A - P).
#include <math.h>

#include "device/cpu/plan.h"

enum {
    TILE = 16, // bins; a tile's weights are stored as real parts, then imaginary parts
    TILE_FLOATS = 2 * TILE,
    SHORTEST = 4 * TILE,

    // The gain, about twofold, fades beyond this. Double precision has none, nor have other lengths
    // unless their plans are measured.
    LONGEST = 8192,
};

bool cpu_pairs_samples(const struct lw_op *transform)
{
    int64_t length = transform->fft.size.extent[0];
    return transform->inputs->dtype == LW_F32 && transform->fft.size.rank == 1 &&
           length >= SHORTEST && length <= LONGEST && (length & (length - 1)) == 0;
}

void cpu_paired_weights(float *weights, int64_t pairs)
{
    for (int64_t k = 0; k < pairs / 2; k++) {
        double angle = M_PI * (double)k / (double)pairs;
        float *weight = weights + k / TILE * TILE_FLOATS + k % TILE;
        weight[0] = (float)((1 - sin(angle)) / 2);
        weight[TILE] = (float)(-cos(angle) / 2);
    }
}

// Compilers vectorise a reversal of floats but not one of pairs, so `mirror` has its parts swapped.
__attribute__((always_inline)) static inline void finish_tile(float *low, float *high,
                                                              const float *weights)
{
    float mirror[TILE_FLOATS];
#pragma omp simd
    for (size_t i = 0; i < TILE_FLOATS; i++)
        mirror[i] = high[TILE_FLOATS - 1 - i];
#pragma omp simd
    for (size_t i = 0; i < TILE; i++) {
        float a_real = low[2 * i];
        float a_imaginary = low[2 * i + 1];
        float b_real = mirror[2 * i + 1];
        float b_imaginary = -mirror[2 * i];
        float real = a_real - b_real;
        float imaginary = a_imaginary - b_imaginary;
        float p_real = real * weights[i] - imaginary * weights[TILE + i];
        float p_imaginary = real * weights[TILE + i] + imaginary * weights[i];
        low[2 * i] = b_real + p_real;
        low[2 * i + 1] = b_imaginary + p_imaginary;
        mirror[2 * i + 1] = a_real - p_real;
        mirror[2 * i] = p_imaginary - a_imaginary;
    }
#pragma omp simd
    for (size_t i = 0; i < TILE_FLOATS; i++)
        high[TILE_FLOATS - 1 - i] = mirror[i];
}

#define DEFINE(attributes, name, function)                                              \
    attributes static void name(float *bins, const float *weights, int64_t pairs)       \
    {                                                                                   \
        for (int64_t k = 0; k < pairs / 2; k += TILE)                                   \
            function(bins + 2 * k, bins + 2 * (pairs + 1 - k - TILE), weights + 2 * k); \
    }
LW_DEFINE_VERSIONS(DEFINE, finish_tiles, finish_tile)

void cpu_paired_finish(float *bins, const float *weights, int64_t pairs, enum lw_vectors vectors)
{
    static void (*const versions[])(float *, const float *, int64_t) = LW_VERSIONS(finish_tiles);
    float *middle = bins + pairs;
    float *last = bins + 2 * pairs;
    float evens = last[0] = bins[0];
    float odds = last[1] = bins[1];
    versions[vectors](bins, weights, pairs);
    middle[1] = 0 - middle[1]; // not a negative zero

    // The ends are real even if a sample is not finite.
    bins[0] = evens + odds;
    last[0] = evens - odds;
    bins[1] = last[1] = 0;
}
