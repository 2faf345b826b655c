#include "device/opencl/state.h" // first, since it sets the version of OpenCL

#include <CL/cl_ext.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "device/opencl/blas.h"
#include "device/opencl/plan.h"
#include "os/resources.h"

enum {
    MOST_PLATFORMS = 32,
    MOST_DEVICES = 100,
    WORKER_STACK_BYTES = 256 << 20,
    LEAST_STACK_BYTES = 8 << 20,
    WORKER_HEAP_BYTES = 80 << 20, // malloc's arena, and the buffer of printf
    DRIVER_BYTES = 256 << 20,     // with its compiler
};

#define INSTALL_A_DRIVER                                                                           \
    "install your GPU's (intel-opencl-icd, mesa-opencl-icd, rocm-opencl-icd, nvidia-opencl-icd), " \
    "or pocl-opencl-icd for the CPU"

struct devices {
    cl_uint platform_count, count;
    cl_device_id ids[MOST_DEVICES];
};

// A driver that fails is passed over, so that it hides no other's devices.
static void add_devices(struct devices *devices, const cl_platform_id *platforms,
                        cl_device_type type)
{
    for (cl_uint i = 0; i < devices->platform_count && i < MOST_PLATFORMS; i++) {
        cl_uint room = MOST_DEVICES - devices->count;
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[i], type, room, devices->ids + devices->count, &found) ==
            CL_SUCCESS)
            devices->count += MIN(found, room);
    }
}

static struct devices list_devices(void)
{
    struct devices devices = {0};
    cl_platform_id platforms[MOST_PLATFORMS];
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &devices.platform_count) != CL_SUCCESS)
        return (struct devices){0};
    add_devices(&devices, platforms, CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR);
    add_devices(&devices, platforms, CL_DEVICE_TYPE_CPU);
    return devices;
}

// Returns the size that it replaces.
static size_t set_default_stack(size_t bytes)
{
    size_t before = 0;
    pthread_attr_t attributes;
    if (pthread_getattr_default_np(&attributes) != 0)
        return bytes;
    pthread_attr_getstacksize(&attributes, &before);
    pthread_attr_setstacksize(&attributes, bytes);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    return before;
}

// Chooses the stack size of PoCL's workers, or 0 if there is no room. PoCL aborts if it cannot
// start a worker for each core. It gets only half of the address space that is left, since another
// back end may need the rest.
static size_t choose_stack(void)
{
    size_t bytes = WORKER_STACK_BYTES;
    while (
        bytes >= LEAST_STACK_BYTES &&
        !lw_host_has_room(2 * (DRIVER_BYTES + (size_t)get_nprocs() * (bytes + WORKER_HEAP_BYTES))))
        bytes /= 2;
    return bytes >= LEAST_STACK_BYTES ? bytes : 0;
}

static bool have_drivers_started;

// Drivers start when first listed. PoCL's workers then take the default stack, which the variables
// of a large work-group overflow, and its compiler takes over the program's signals. Only SIGFPE is
// left to it, since a kernel may divide by zero.
static void start_drivers(void)
{
    size_t stack = choose_stack();
    if (stack == 0)
        return;
    have_drivers_started = true;
    struct sigaction actions[SIGSYS + 1];
    for (int number = 1; number <= SIGSYS; number++)
        sigaction(number, NULL, &actions[number]);
    size_t usual_stack = set_default_stack(stack);
    list_devices();
    set_default_stack(usual_stack);
    for (int number = 1; number <= SIGSYS; number++)
        if (number != SIGFPE)
            sigaction(number, &actions[number], NULL);
}

// What a driver does not know is left as it is: empty, or 0.
#define QUERY(id, what, into) clGetDeviceInfo(id, what, sizeof(into), &(into), NULL)

static void describe_uuid(cl_device_id id, struct lw_device_info *info)
{
    cl_uchar bytes[CL_UUID_SIZE_KHR];
    if (QUERY(id, CL_DEVICE_UUID_KHR, bytes) != CL_SUCCESS)
        return;
    char *end = info->uuid;
    for (int i = 0; i < CL_UUID_SIZE_KHR; i++)
        end += sprintf(end, i >= 4 && i <= 10 && i % 2 == 0 ? "-%02x" : "%02x", bytes[i]);
}

static void describe_names(cl_device_id id, struct lw_device_info *info)
{
    cl_platform_id platform = NULL;
    clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof info->platform, info->platform, NULL);
    QUERY(id, CL_DEVICE_NAME, info->name);
    QUERY(id, CL_DRIVER_VERSION, info->driver);
    describe_uuid(id, info);
    snprintf(info->libraries, sizeof info->libraries, "%.64s, %.64s", opencl_plan_library().text,
             opencl_blas_library().text);
}

static size_t query_bytes(cl_device_id id, cl_device_info what)
{
    cl_ulong bytes = 0;
    QUERY(id, what, bytes);
    return bytes;
}

static cl_bitfield query_flags(cl_device_id id, cl_device_info what)
{
    cl_bitfield flags = 0;
    QUERY(id, what, flags);
    return flags;
}

static void describe_limits(cl_device_id id, struct lw_device_info *info)
{
    cl_uint compute_units = 0;
    QUERY(id, CL_DEVICE_MAX_COMPUTE_UNITS, compute_units);
    info->compute_units = compute_units;
    QUERY(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, info->largest_work_group);
    info->memory = query_bytes(id, CL_DEVICE_GLOBAL_MEM_SIZE);
    info->largest_buffer = query_bytes(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    info->local_memory = query_bytes(id, CL_DEVICE_LOCAL_MEM_SIZE);
    info->is_processor = query_flags(id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
    if (info->is_processor)
        info->memory = MIN(info->memory, lw_host_memory());
    info->lacks_doubles = query_flags(id, CL_DEVICE_DOUBLE_FP_CONFIG) == 0;
    info->lacks_managed_memory =
        !(query_flags(id, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
}

bool opencl_find(size_t index, cl_device_id *id, struct lw_device_info *info, size_t *count,
                 struct lw_error *error)
{
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_drivers);
    *count = 0;
    if (!have_drivers_started)
        return lw_fail(error, LW_CODE_OUT_OF_MEMORY,
                       "the host is out of memory for OpenCL's drivers; raise the limit of 'ulimit "
                       "-v' or 'ulimit -d'");
    struct devices devices = list_devices();
    *count = devices.count;
    if (devices.platform_count == 0)
        return lw_fail(error, LW_CODE_DEVICE,
                       "there is no OpenCL driver; " INSTALL_A_DRIVER
                       " (CL_PLATFORM_NOT_FOUND_KHR)");
    if (index >= devices.count)
        return lw_fail(error, LW_CODE_DEVICE,
                       "no OpenCL driver has found its device; " INSTALL_A_DRIVER
                       " (CL_DEVICE_NOT_FOUND)");
    *id = devices.ids[index];
    *info = (struct lw_device_info){0};
    describe_names(*id, info);
    describe_limits(*id, info);
    return true;
}
