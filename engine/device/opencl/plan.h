// VkFFT's plans. Each belongs to one queue at a time, since it may have a work area.
#pragma once

#include "codegen/kernel.h"
#include "device/opencl/state.h"

struct opencl_plan;

// "VkFFT 1.2.26".
struct lw_phrase opencl_plan_library(void);

// Plans the transform that the stage leaves to the library. NULL on failure, with LW_CODE_FFT if
// the library lacks the transform.
struct opencl_plan *opencl_plan_create(struct opencl_device *device,
                                       const struct lw_fft_stage *stage, struct lw_error *error);

// The most that VkFFT has allocated for its tables and its work area.
size_t opencl_plan_bytes(const struct opencl_plan *plan);

// Accepts NULL.
void opencl_plan_destroy(struct opencl_plan *plan);

// Queues the whole batch. `from` is `to` if the stage stores or the op is in place.
bool opencl_plan_run(struct opencl_plan *plan, cl_command_queue queue, cl_mem from, cl_mem to,
                     struct lw_error *error);

// Transforms a known signal, the first time that this model of device has such a plan: some
// versions of the library are wrong at some sizes. A wrong result is LW_CODE_FFT.
bool opencl_plan_verify(struct opencl_device *device, struct opencl_plan *plan,
                        const struct lw_fft_stage *stage, struct lw_error *error);

static inline bool opencl_stage_is_in_place(const struct lw_fft_stage *stage)
{
    return stage->stores || (stage->fft->in_place && !stage->loads);
}
