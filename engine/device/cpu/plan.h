// One transform in either precision, over FFTW's two sets of functions. Safe in any thread.
//
// Measuring finds plans up to twice as fast as estimating, but takes longer than many whole runs.
// So a plan is estimated unless the disk cache has wisdom for it, and one that has had heavy use is
// measured when it is destroyed, for later runs.
#pragma once

#include "eval/vectors.h"
#include "op/op.h"

enum {
    // A plan suits only arrays whose addresses, modulo this, match those that it was made for.
    CPU_PLAN_ALIGNMENT = 16,

    CPU_PLAN_HEAVY_USE = 1 << 24, // elements that one slot has transformed
};

struct cpu_plan;

// Whether running the op's plans overwrites their input.
bool cpu_plan_overwrites_input(const struct lw_op *op);

// The size of one transform in the op's input or output.
size_t cpu_plan_bytes(const struct lw_op *op, const struct lw_view *side);

// The most that FFTW allocates while it runs one of the op's transforms on `threads` threads.
size_t cpu_plan_transient_bytes(const struct lw_op *op, size_t threads);

// Plans one of the op's transforms, for arrays that start these many bytes past CPU_PLAN_ALIGNMENT.
// NULL on failure. The op must outlive the plan.
struct cpu_plan *cpu_plan_create(const struct lw_op *op, size_t input_skew, size_t output_skew,
                                 size_t threads, struct lw_error *error);

// Accepts NULL.
void cpu_plan_destroy(struct cpu_plan *plan);

void cpu_plan_run(const struct cpu_plan *plan, const void *input, void *output);

// Counts transforms that were run. Not for several threads at once.
void cpu_plan_note_use(struct cpu_plan *plan, int64_t transforms);

// A real signal can be transformed as a complex one of half its length, with each pair of samples
// as one number, and one more pass then gives its spectrum. This says whether that beats FFTW's own
// real transform for the op.
bool cpu_pairs_samples(const struct lw_op *transform);

// Fills `pairs` floats, for a signal of that many pairs.
void cpu_paired_weights(float *weights, int64_t pairs);

// Turns the first `pairs` complex numbers of `bins` into the spectrum, which has one more.
void cpu_paired_finish(float *bins, const float *weights, int64_t pairs, enum lw_vectors vectors);
