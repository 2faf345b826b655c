// The complex transform within a fused FFT's kernel. Before and after it, v[i] of a team's thread
// `lane` is point lane + i * LANES. The team's shared memory starts at cells[home].
#pragma once

#include "codegen/fft/plan.h"
#include "codegen/source.h"

// Defines what the passes call, and
//   root(k)        exp(-2 pi i k / LENGTH), for k below LENGTH / 2
//   turned(z)      -i z
//   swapped(z)     z with its parts exchanged, which before and after a transform inverts it
void lw_fft_add_arithmetic(struct lw_buffer *source, const struct lw_fft_plan *plan);

// Before the first round: reads a thread's twiddles into registers.
void lw_fft_add_twiddles(struct lw_buffer *source, const struct lw_fft_plan *plan);

// The statements of a forward transform.
void lw_fft_add_passes(struct lw_buffer *source, const struct lw_fft_plan *plan);
