// A real signal can be transformed as a complex one of half its length, with each pair of samples
// as one number. One more pass then makes that result the signal's spectrum.
#pragma once

#include "eval/vectors.h"
#include "op/op.h"

// Whether that beats FFTW's own real transform for this op.
bool cpu_pairs_samples(const struct lw_op *transform);

// Fills `pairs` floats, for a signal of so many pairs.
void cpu_paired_weights(float *weights, int64_t pairs);

// Turns the first `pairs` complex numbers of `bins` into the spectrum, which has one more.
void cpu_paired_finish(float *bins, const float *weights, int64_t pairs, enum lw_vectors vectors);
