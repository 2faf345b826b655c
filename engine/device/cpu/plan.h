// One transform in either precision, over FFTW's two sets of functions. Safe in any thread.
#pragma once

#include "op/op.h"

enum {
    // A plan suits only arrays that start as far past a multiple of this as those it was made for.
    CPU_PLAN_ALIGNMENT = 16
};

struct cpu_plan;

// Whether running the op's plans overwrites their input.
bool cpu_plan_spoils_input(const struct lw_op *op);

// The size of one transform in the op's input or output.
size_t cpu_plan_bytes(const struct lw_op *op, const struct lw_view *side);

// Plans one of the op's transforms, for arrays so many bytes out of alignment. NULL on failure.
struct cpu_plan *cpu_plan_create(const struct lw_op *op, size_t input_skew, size_t output_skew,
                                 size_t threads, struct lw_error *error);

// Takes NULL.
void cpu_plan_destroy(const struct lw_op *op, struct cpu_plan *plan);

void cpu_plan_run(const struct lw_op *op, struct cpu_plan *plan, const void *input, void *output);
