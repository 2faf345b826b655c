#include "device/opencl/state.h"

struct meaning {
    cl_int status;
    int code;
    const char *name, *cause;
};

#define MEANING(status, code, cause)           \
    {                                          \
        status, LW_CODE_##code, #status, cause \
    }

static const struct meaning meanings[] = {
    MEANING(CL_DEVICE_NOT_FOUND, DEVICE, "there is no such device"),
    MEANING(CL_DEVICE_NOT_AVAILABLE, DEVICE, "the device is busy or switched off"),
    MEANING(CL_COMPILER_NOT_AVAILABLE, DEVICE, "the driver has no compiler"),
    MEANING(CL_MEM_OBJECT_ALLOCATION_FAILURE, OUT_OF_MEMORY, "the device is out of memory"),
    MEANING(CL_OUT_OF_RESOURCES, DEVICE, "the device ran out of resources, or met a fault"),
    MEANING(CL_OUT_OF_HOST_MEMORY, OUT_OF_MEMORY, "the host is out of memory"),
    MEANING(CL_PROFILING_INFO_NOT_AVAILABLE, DEVICE, "the driver kept no times"),
    MEANING(CL_BUILD_PROGRAM_FAILURE, DEVICE, "a kernel did not build"),
    MEANING(CL_MAP_FAILURE, OUT_OF_MEMORY, "the memory could not be mapped"),
    MEANING(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, DEVICE, "earlier work failed"),
    MEANING(CL_INVALID_VALUE, DEVICE, "the driver refused an argument"),
    MEANING(CL_INVALID_PLATFORM, DEVICE, "the driver is not usable"),
    MEANING(CL_INVALID_DEVICE, DEVICE, "the device is not usable"),
    MEANING(CL_INVALID_CONTEXT, DEVICE, "the driver has dropped the device"),
    MEANING(CL_INVALID_COMMAND_QUEUE, DEVICE, "the driver has dropped the queue"),
    MEANING(CL_INVALID_MEM_OBJECT, DEVICE, "the driver refused a buffer"),
    MEANING(CL_INVALID_BUILD_OPTIONS, DEVICE, "the compiler refused an option"),
    MEANING(CL_INVALID_PROGRAM_EXECUTABLE, DEVICE, "the kernel was not built"),
    MEANING(CL_INVALID_KERNEL_NAME, BAD_ARGUMENT, "there is no such kernel"),
    MEANING(CL_INVALID_ARG_VALUE, BAD_ARGUMENT, "an argument does not suit its parameter"),
    MEANING(CL_INVALID_ARG_SIZE, BAD_ARGUMENT, "an argument is not of its parameter's size"),
    MEANING(CL_INVALID_KERNEL_ARGS, BAD_ARGUMENT, "a parameter has no argument"),
    MEANING(CL_INVALID_WORK_GROUP_SIZE, BAD_ARGUMENT, "the kernel cannot run in such a group"),
    MEANING(CL_INVALID_WORK_ITEM_SIZE, BAD_ARGUMENT, "a side of the group is too long"),
    MEANING(CL_INVALID_GLOBAL_WORK_SIZE, BAD_ARGUMENT, "the grid is too large"),
    MEANING(CL_INVALID_OPERATION, DEVICE, "the device does not support it"),
    MEANING(CL_INVALID_BUFFER_SIZE, OUT_OF_MEMORY, "a buffer is larger than the device allows"),
};

static const struct meaning *meaning_of(cl_int status)
{
    static const struct meaning unknown = {.code = LW_CODE_DEVICE, .cause = "the driver failed"};
    for (size_t i = 0; i < LW_COUNT(meanings); i++)
        if (meanings[i].status == status)
            return &meanings[i];
    return &unknown;
}

struct lw_phrase opencl_status_name(cl_int status)
{
    const char *known = meaning_of(status)->name;
    struct lw_phrase name = {""};
    if (known)
        lw_phrase_add(&name, "%s", known);
    else
        lw_phrase_add(&name, "OpenCL status %d", status);
    return name;
}

void opencl_set_error(struct lw_error *error, cl_int status, const char *action)
{
    const struct meaning *meaning = meaning_of(status);
    lw_error_set(error, meaning->code, "cannot %s: %s (%s)", action, meaning->cause,
                 opencl_status_name(status).text);
}

// The specification promises nothing of a context in which work has ended abnormally.
bool opencl_check_work(cl_int status, struct lw_error *error)
{
    if (status == CL_SUCCESS || meaning_of(status)->code == LW_CODE_OUT_OF_MEMORY)
        return opencl_check(status, "finish the device's work", error);
    lw_error_set(error, LW_CODE_DEVICE,
                 "cannot finish the device's work: the device is lost to this process, as after a "
                 "kernel that reaches outside its arrays (%s)",
                 opencl_status_name(status).text);
    error->device_lost = true;
    return false;
}
