// Pinned memory is a buffer that the driver allocates on the host and that stays mapped: drivers
// know its addresses, and copy to and from them without blocking. Managed memory is a buffer over
// fine-grained shared virtual memory.
#include <stdlib.h>

#include "device/opencl/state.h"

struct allocation {
    cl_mem buffer;
    void *mapping, *shared;
};

cl_mem opencl_buffer(const struct lw_memory *memory)
{
    const struct allocation *allocation = memory->handle;
    return allocation->buffer;
}

// Drivers allocate at first use, which would move a lack of memory into the loop.
static cl_int allocate_on_device(const struct opencl_device *device, struct allocation *allocation,
                                 size_t bytes)
{
    cl_int status = CL_SUCCESS;
    const cl_uchar zero = 0;
    allocation->buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    return status != CL_SUCCESS ? status
                                : clEnqueueWriteBuffer(device->setup, allocation->buffer, CL_TRUE,
                                                       0, sizeof zero, &zero, 0, NULL, NULL);
}

static cl_int allocate_pinned(const struct opencl_device *device, struct allocation *allocation,
                              size_t bytes)
{
    cl_int status = CL_SUCCESS;
    allocation->buffer = clCreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR,
                                        bytes, NULL, &status);
    if (status == CL_SUCCESS)
        allocation->mapping =
            clEnqueueMapBuffer(device->setup, allocation->buffer, CL_TRUE,
                               CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes, 0, NULL, NULL, &status);
    return status;
}

static cl_int allocate_managed(const struct opencl_device *device, struct allocation *allocation,
                               size_t bytes)
{
    cl_int status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    allocation->shared = clSVMAlloc(
        device->context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, bytes + LW_ALIGNMENT, 0);
    if (allocation->shared)
        allocation->buffer = clCreateBuffer(
            device->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes,
            (char *)allocation->shared + -(uintptr_t)allocation->shared % LW_ALIGNMENT, &status);
    return status;
}

static void release(const struct opencl_device *device, struct allocation *allocation)
{
    if (allocation->mapping) {
        clEnqueueUnmapMemObject(device->setup, allocation->buffer, allocation->mapping, 0, NULL,
                                NULL);
        clFinish(device->setup);
    }
    if (allocation->buffer)
        clReleaseMemObject(allocation->buffer);
    if (allocation->shared)
        clSVMFree(device->context, allocation->shared);
    free(allocation);
}

static size_t counted_bytes(const struct lw_memory *memory)
{
    return memory->kind == LW_MEMORY_PINNED ? 0 : memory->bytes;
}

// Some drivers hand out more than they have, and fail or swap later.
static bool check_limits(const struct opencl_device *device, const struct lw_memory *memory,
                         const char *action, struct lw_error *error)
{
    const struct lw_device_info *info = &device->info;
    if (memory->kind == LW_MEMORY_MANAGED && info->lacks_managed_memory)
        return lw_fail(error, LW_CODE_DEVICE,
                       "cannot %s: this device has none, as it lacks fine-grained shared virtual "
                       "memory; use 'memory: device' (CL_INVALID_OPERATION)",
                       action);
    if (memory->bytes > info->largest_buffer)
        return lw_fail(error, LW_CODE_OUT_OF_MEMORY,
                       "cannot %s: this device allows %s in one buffer; use smaller blocks "
                       "(CL_INVALID_BUFFER_SIZE)",
                       action, lw_bytes_phrase(info->largest_buffer).text);
    if (counted_bytes(memory) > info->memory - device->memory_used)
        return lw_fail(error, LW_CODE_OUT_OF_MEMORY,
                       "cannot %s: the device is out of memory, with %s of %s in use "
                       "(CL_MEM_OBJECT_ALLOCATION_FAILURE)",
                       action, lw_bytes_phrase(device->memory_used).text,
                       lw_bytes_phrase(info->memory).text);
    return true;
}

bool opencl_alloc(void *opened, struct lw_memory *memory, struct lw_error *error)
{
    static const struct {
        const char *name;
        cl_int (*allocate)(const struct opencl_device *, struct allocation *, size_t);
        size_t slack; // for alignment
    } kinds[] = {
        [LW_MEMORY_DEVICE] = {"device", allocate_on_device, 0},
        [LW_MEMORY_MANAGED] = {"managed", allocate_managed, 0},
        [LW_MEMORY_PINNED] = {"pinned host", allocate_pinned, LW_ALIGNMENT},
    };
    struct opencl_device *device = opened;
    struct lw_phrase action = {""};
    lw_phrase_add(&action, "allocate %s of %s memory", lw_bytes_phrase(memory->bytes).text,
                  kinds[memory->kind].name);
    if (!check_limits(device, memory, action.text, error))
        return false;
    struct allocation *allocation = calloc(1, sizeof *allocation);
    if (!allocation)
        return lw_fail_memory(error);
    cl_int status =
        kinds[memory->kind].allocate(device, allocation, memory->bytes + kinds[memory->kind].slack);
    if (!opencl_check(status, action.text, error)) {
        release(device, allocation);
        return false;
    }
    char *host = allocation->mapping ? allocation->mapping : allocation->shared;
    memory->handle = allocation;
    memory->host = host ? host + -(uintptr_t)host % LW_ALIGNMENT : NULL;
    device->memory_used += counted_bytes(memory);
    return true;
}

void opencl_free(void *opened, struct lw_memory *memory)
{
    struct opencl_device *device = opened;
    device->memory_used -= counted_bytes(memory);
    release(device, memory->handle);
}
