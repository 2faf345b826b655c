#include "op/trial.h"

START_TEST(kernel_runs_once_for_each_iteration_on_an_output_of_zeros)
{
    enum {
        LENGTH = 100,
        THREADS = 60
    };
    const float step = 0.5F;
    struct lw_kernel_arg arg = {.dtype = LW_F32};
    memcpy(arg.bytes, &step, sizeof step);
    struct lw_user_kernel kernel = {
        .entry = "add",
        .cuda = {"__global__ void add(const float *x, float *y, float step)\n"
                 "{ int i = blockIdx.x * blockDim.x + threadIdx.x; y[i] += x[i] + step; }",
                 "add.cu", 1},
        .opencl = {"kernel void add(global const float *x, global float *y, float step)\n"
                   "{ size_t i = get_global_id(0); y[i] += x[i] + step; }",
                   "add.cl", 1},
        .args = &arg,
        .arg_count = 1,
        .grid = {THREADS, 1, 1}};
    struct trial *trial = trial_create(LW_OP_KERNEL, LW_F32, SHAPE(LENGTH), 3);
    trial->op.kernel = &kernel;
    const float *x = trial_add_input(trial, trial->op.output);
    for (int64_t i = 0; i < trial_count(trial); i++)
        trial_expect(trial, i, i % LENGTH < THREADS ? x[i] + step : 0);
    trial_check(trial);
}

void add_kernel_tests(TCase *tests)
{
    tcase_add_test(tests, kernel_runs_once_for_each_iteration_on_an_output_of_zeros);
}
