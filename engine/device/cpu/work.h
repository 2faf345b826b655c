// Ops computed in host memory. The CPU back end runs them at once, and the test back end later.
#pragma once

#include "base/pool.h"
#include "device/backend.h"

// One call's memory. All but a copy's is aligned to LW_ALIGNMENT.
struct cpu_call {
    void *output;
    const void *inputs[LW_MAX_INPUTS];
    void *scratch;
    int64_t first_iteration, iterations, end_iteration;
};

// A prepared op. Each kind's own struct starts with this.
struct cpu_work {
    // Cannot fail. The pool may be NULL.
    void (*run)(const struct cpu_work *work, struct lw_pool *pool, const struct cpu_call *call);
    void (*destroy)(struct cpu_work *work);
    const struct lw_op *op;
    size_t scratch_bytes;
    size_t transient_bytes; // that a library may allocate in a call, and abort for want of
};

// Prepares a valid op, which must outlive the work, for so many threads. NULL on failure.
struct cpu_work *cpu_work_create(const struct lw_op *op, size_t threads, struct lw_error *error);

// The same for one kind of op.
struct cpu_work *cpu_fft_create(const struct lw_op *op, size_t threads, struct lw_error *error);
struct cpu_work *cpu_fused_create(const struct lw_op *op, size_t threads, struct lw_error *error);
struct cpu_work *cpu_gemm_create(const struct lw_op *op, size_t threads, struct lw_error *error);

// The back ends' `can_fuse`.
bool cpu_can_fuse(size_t index, const struct lw_op *op);

// How many threads should share `items` that each take about `cost` arithmetic operations.
size_t cpu_task_count(int64_t items, double cost, size_t threads);

// The first of the items that fall to a task; for task number `tasks`, their end.
int64_t cpu_task_start(int64_t items, size_t task, size_t tasks);

// Fills in `name`, unless the kernel gives none, as on ARM.
void cpu_read_model_name(struct lw_device_info *info);

// Fills in `libraries`.
void cpu_work_describe(struct lw_device_info *info);

// Add "FFTW 3.3.10" and "built for OpenBLAS 0.3.21".
void cpu_fft_describe(struct lw_phrase *phrase);
void cpu_gemm_describe(struct lw_phrase *phrase);
