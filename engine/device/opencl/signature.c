// Checks a user's kernel against its arguments and the device's limits.
#include <inttypes.h>
#include <string.h>

#include "device/opencl/kernels.h"

static const char *const type_names[LW_DTYPE_COUNT] = {
    [LW_I8] = "char",    [LW_U8] = "uchar",   [LW_I16] = "short",  [LW_U16] = "ushort",
    [LW_I32] = "int",    [LW_U32] = "uint",   [LW_I64] = "long",   [LW_U64] = "ulong",
    [LW_F32] = "float",  [LW_F64] = "double", [LW_C64] = "float2", [LW_C128] = "double2",
    [LW_BOOL] = "uchar",
};

// What is passed for a parameter.
struct argument {
    struct lw_phrase name;
    enum lw_dtype dtype;
    bool is_array;
};

static struct argument argument_at(const struct lw_op *op, size_t index)
{
    struct argument argument = {{""}, op->output.dtype, index <= op->input_count};
    if (index < op->input_count) {
        lw_phrase_add(&argument.name, "input %zu", index + 1);
        argument.dtype = op->inputs[index].dtype;
    } else if (argument.is_array) {
        lw_phrase_add(&argument.name, "the output");
    } else {
        lw_phrase_add(&argument.name, "arg %zu", index - op->input_count);
        argument.dtype = op->kernel->args[index - op->input_count - 1].dtype;
    }
    return argument;
}

// Signs are not told apart, and a complex array may be taken as its parts. A type that is no dtype
// passes, since it may be a vector, a struct or a typedef.
static bool type_suits(const char *type, const struct argument *argument)
{
    size_t length = strcspn(type, "*");
    enum lw_dtype passed = argument->dtype;
    for (int dtype = 0; dtype < LW_DTYPE_COUNT; dtype++) {
        if (strlen(type_names[dtype]) != length || strncmp(type, type_names[dtype], length) != 0)
            continue;
        if (!lw_dtype_is_floating(dtype) || !lw_dtype_is_floating(passed))
            return lw_dtype_is_floating(dtype) == lw_dtype_is_floating(passed) &&
                   lw_dtype_size(dtype) == lw_dtype_size(passed);
        return argument->is_array ? lw_dtype_real(dtype) == lw_dtype_real(passed)
                                  : dtype == (int)passed;
    }
    return true;
}

static bool check_parameter(cl_kernel function, const struct lw_op *op, cl_uint index,
                            struct lw_error *error)
{
    struct argument argument = argument_at(op, index);
    cl_kernel_arg_address_qualifier space = 0;
    if (clGetKernelArgInfo(function, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                           NULL) != CL_SUCCESS)
        return true;
    char type[256] = "";
    clGetKernelArgInfo(function, index, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL);
    bool in_its_space = argument.is_array ? space == CL_KERNEL_ARG_ADDRESS_GLOBAL ||
                                                space == CL_KERNEL_ARG_ADDRESS_CONSTANT
                                          : space == CL_KERNEL_ARG_ADDRESS_PRIVATE;
    bool is_object = strncmp(type, "image", strlen("image")) == 0 && !strchr(type, '*');
    return (in_its_space && !is_object && type_suits(type, &argument)) ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "parameter %u of '%s' must be '%s%s%s', since %s is %s (CL_INVALID_ARG_VALUE)",
                   index + 1, op->kernel->entry, argument.is_array ? "global " : "",
                   type_names[argument.dtype], argument.is_array ? " *" : "", argument.name.text,
                   lw_dtype_name(argument.dtype));
}

bool opencl_check_signature(cl_kernel function, const struct lw_op *op, struct lw_error *error)
{
    size_t passed = op->input_count + 1 + op->kernel->arg_count;
    cl_uint count = 0;
    clGetKernelInfo(function, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    if (count != passed)
        return lw_fail(
            error, LW_CODE_BAD_ARGUMENT,
            "'%s' has too %s parameters, %u: it is called with %zu, which are the inputs "
            "(%zu), the output and the args (%zu) (%s)",
            op->kernel->entry, count > passed ? "many" : "few", count, passed, op->input_count,
            op->kernel->arg_count,
            count > passed ? "CL_INVALID_KERNEL_ARGS" : "CL_INVALID_ARG_INDEX");
    for (cl_uint index = 0; index < count; index++)
        if (!check_parameter(function, op, index, error))
            return false;
    return true;
}

// A kernel's own limit is left to the launch, since NVIDIA's driver understates it.
static bool check_work_group_size(const struct opencl_device *device, const int64_t *group,
                                  struct lw_error *error)
{
    size_t longest[LW_MAX_RANK] = {0};
    clGetDeviceInfo(device->id, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof longest, longest, NULL);
    for (int axis = 0; axis < LW_GRID_AXES; axis++)
        if ((size_t)group[axis] > longest[axis])
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "'group' has %" PRId64 " threads along %c, but this device allows %zu "
                           "(CL_INVALID_WORK_ITEM_SIZE)",
                           group[axis], 'x' + axis, longest[axis]);
    int64_t threads = group[0] * group[1] * group[2];
    return (size_t)threads <= device->info.largest_work_group ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "'group' has %" PRId64 " threads, but this device allows %zu "
                   "(CL_INVALID_WORK_GROUP_SIZE)",
                   threads, device->info.largest_work_group);
}

static bool check_requirements(const struct opencl_device *device, cl_kernel function,
                               const struct lw_user_kernel *kernel, struct lw_error *error)
{
    size_t wanted[LW_GRID_AXES] = {0};
    clGetKernelWorkGroupInfo(function, device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof wanted,
                             wanted, NULL);
    for (int axis = 0; axis < LW_GRID_AXES; axis++)
        if (wanted[axis] && wanted[axis] != (size_t)kernel->work_group[axis])
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "'%s' has a reqd_work_group_size, and so needs 'group: [%zu, %zu, %zu]' "
                           "(CL_INVALID_WORK_GROUP_SIZE)",
                           kernel->entry, wanted[0], wanted[1], wanted[2]);
    cl_ulong local = 0;
    clGetKernelWorkGroupInfo(function, device->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local, &local,
                             NULL);
    return local <= device->info.local_memory ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "'%s' needs %s of local memory, but this device has %s (CL_OUT_OF_RESOURCES)",
                   kernel->entry, lw_bytes_phrase(local).text,
                   lw_bytes_phrase(device->info.local_memory).text);
}

bool opencl_check_work_group(const struct opencl_device *device, cl_kernel function,
                             const struct lw_user_kernel *kernel, size_t threads[LW_GRID_AXES],
                             struct lw_error *error)
{
    for (int axis = 0; axis < LW_GRID_AXES; axis++) {
        size_t side = kernel->work_group[axis] ? (size_t)kernel->work_group[axis] : 1;
        threads[axis] = roundup((size_t)kernel->grid[axis], side);
    }
    return check_work_group_size(device, kernel->work_group, error) &&
           check_requirements(device, function, kernel, error);
}
