#include "device/opencl/kernels.h"

#include <stdio.h>
#include <stdlib.h>

#include "device/opencl/doubles_source.h"

// Without warnings, which some drivers print; and rounding as the CPU does, where the device can.
static const char *options_for(const struct opencl_device *device)
{
    cl_device_fp_config single = 0;
    clGetDeviceInfo(device->id, CL_DEVICE_SINGLE_FP_CONFIG, sizeof single, &single, NULL);
    return single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
               ? "-w -cl-fp32-correctly-rounded-divide-sqrt"
               : "-w";
}

static bool create(cl_program program, const char *name, cl_kernel *function,
                   struct lw_error *error)
{
    cl_int status = CL_SUCCESS;
    *function = clCreateKernel(program, name, &status);
    return opencl_check(status, "load a kernel", error);
}

bool opencl_runs_generated(const struct lw_device_info *info, struct lw_error *error)
{
    return info->largest_work_group >= LW_WORK_GROUP_SIZE ||
           lw_fail(error, LW_CODE_DEVICE,
                   "Labwire's kernels need groups of %d threads, but this device allows %zu "
                   "(CL_INVALID_WORK_GROUP_SIZE)",
                   LW_WORK_GROUP_SIZE, info->largest_work_group);
}

bool opencl_kernel_load(struct opencl_device *device, struct lw_kernel generated,
                        struct opencl_kernel *kernel, struct lw_error *error)
{
    *kernel = (struct opencl_kernel){.grid = generated.grid,
                                     .finish_grid = generated.finish_grid,
                                     .threads = LW_WORK_GROUP_SIZE,
                                     .input_count = generated.input_count,
                                     .scratch_bytes = generated.scratch_bytes};
    if (!opencl_runs_generated(&device->info, error))
        return false;
    char *text = NULL;
    if (asprintf(&text, "%s%s", device->info.lacks_doubles ? OPENCL_DOUBLES : "",
                 generated.source) < 0)
        return lw_fail_memory(error);
    const struct opencl_source source = {text, options_for(device), false};
    cl_program program = opencl_program_load(device, &source, error);
    free(text);
    return program && create(program, LW_KERNEL_ENTRY, &kernel->function, error) &&
           (!kernel->scratch_bytes || create(program, LW_KERNEL_FINISH, &kernel->finish, error));
}

void opencl_kernel_release(struct opencl_kernel *kernel)
{
    if (kernel->function)
        clReleaseKernel(kernel->function);
    if (kernel->finish)
        clReleaseKernel(kernel->finish);
    *kernel = (struct opencl_kernel){0};
}

static cl_int launch(cl_command_queue queue, cl_kernel function, const struct lw_grid *grid,
                     size_t work_group_size, size_t input_count, const struct lw_bindings *bindings)
{
    cl_int status = CL_SUCCESS;
    cl_uint place = 0;
    for (; place <= input_count && !status; place++) {
        cl_mem buffer =
            opencl_buffer(place == 0 ? bindings->outputs[0] : bindings->inputs[place - 1]);
        status = clSetKernelArg(function, place, sizeof(cl_mem), &buffer);
    }
    const cl_long numbers[] = {bindings->iterations, bindings->first_iteration,
                               bindings->end_iteration};
    for (cl_uint i = 0; i < LW_COUNT(numbers) && !status; i++)
        status = clSetKernelArg(function, place + i, sizeof numbers[i], &numbers[i]);
    size_t threads = work_group_size * (size_t)lw_grid_work_groups(grid, bindings->iterations);
    return status ? status
                  : clEnqueueNDRangeKernel(queue, function, 1, NULL, &threads, &work_group_size, 0,
                                           NULL, NULL);
}

bool opencl_kernel_launch(const struct opencl_prepared *prepared,
                          const struct opencl_kernel *kernel, const struct lw_bindings *bindings,
                          struct lw_error *error)
{
    struct lw_bindings stage = *bindings;
    stage.outputs[0] = kernel->finish ? bindings->scratch : bindings->outputs[0];
    cl_int status = launch(prepared->queue, kernel->function, &kernel->grid, kernel->threads,
                           kernel->input_count, &stage);
    if (kernel->finish && !status) {
        stage.outputs[0] = bindings->outputs[0];
        stage.inputs[0] = bindings->scratch;
        status = launch(prepared->queue, kernel->finish, &kernel->finish_grid, LW_WORK_GROUP_SIZE,
                        1, &stage);
    }
    return opencl_check(status, "run a kernel", error);
}
