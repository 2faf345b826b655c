// An OpenCL layer that makes any device look like a small integrated GPU: no double precision, no
// shared virtual memory, small buffers and small groups. Name it in OPENCL_LAYERS.
// SMALL_GPU_DROPS makes it faulty too: it does not run the first so many of VkFFT's kernels.
// SMALL_GPU_ROOMY leaves it its memory, and then it prints the most that it has held at once.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

static const cl_icd_dispatch *driver;

static cl_int get_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                      cl_device_id *devices, cl_uint *count)
{
    return type & CL_DEVICE_TYPE_GPU
               ? driver->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, room, devices, count)
               : CL_DEVICE_NOT_FOUND;
}

static cl_int get_info(cl_device_id device, cl_device_info what, size_t room, void *value,
                       size_t *bytes)
{
    static const struct {
        cl_device_info what;
        cl_ulong value;
    } answers[] = {
        {CL_DEVICE_TYPE, CL_DEVICE_TYPE_GPU}, {CL_DEVICE_DOUBLE_FP_CONFIG, 0},
        {CL_DEVICE_SVM_CAPABILITIES, 0},      {CL_DEVICE_MAX_MEM_ALLOC_SIZE, 1 << 20},
        {CL_DEVICE_GLOBAL_MEM_SIZE, 4 << 20}, {CL_DEVICE_MAX_WORK_GROUP_SIZE, 256},
        {CL_DEVICE_LOCAL_MEM_SIZE, 32 << 10},
    };
    cl_int status = driver->clGetDeviceInfo(device, what, room, value, bytes);
    if (getenv("SMALL_GPU_ROOMY") &&
        (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE || what == CL_DEVICE_GLOBAL_MEM_SIZE))
        return status;
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++)
        if (answers[i].what == what && room == sizeof(cl_ulong))
            memcpy(value, &answers[i].value, room);
    return status;
}

// A program that names a double does not compile, whoever wrote it.
static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *status)
{
    static const char poison[] =
        "#undef cl_khr_fp64\n#undef as_double\n"
        "#define double @\n#define double2 @\n#define double4 @\n#define double8 @\n"
        "#define double16 @\n#define as_double @\n#define convert_double @\n";
    if (count != 1)
        abort();
    const size_t both[] = {0, lengths ? *lengths : 0};
    return driver->clCreateProgramWithSource(context, 2, (const char *[]){poison, *texts}, both,
                                             status);
}

// Nor does a literal bring one in.
static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *context)
{
    char all[1024];
    snprintf(all, sizeof all, "%s -cl-single-precision-constant", options ? options : "");
    return driver->clBuildProgram(program, count, devices, all, notify, context);
}

static size_t held, most_held;

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                            cl_int *status)
{
    held += flags & CL_MEM_ALLOC_HOST_PTR ? 0 : bytes;
    if (held > most_held && getenv("SMALL_GPU_ROOMY"))
        fprintf(stderr, "the small GPU holds %zu\n", most_held = held);
    return driver->clCreateBuffer(context, flags, bytes, host, status);
}

static cl_int release_buffer(cl_mem buffer)
{
    size_t bytes = 0;
    cl_mem_flags flags = 0;
    driver->clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof bytes, &bytes, NULL);
    driver->clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    held -= flags & CL_MEM_ALLOC_HOST_PTR ? 0 : bytes;
    return driver->clReleaseMemObject(buffer);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset,
                     const size_t *threads, const size_t *group, cl_uint wait_count,
                     const cl_event *waits, cl_event *event)
{
    static long dropped;
    const char *drops = getenv("SMALL_GPU_DROPS");
    char name[64] = "";
    driver->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (drops && strstr(name, "VkFFT") && dropped++ < strtol(drops, NULL, 10))
        return CL_SUCCESS;
    return driver->clEnqueueNDRangeKernel(queue, kernel, axes, offset, threads, group, wait_count,
                                          waits, event);
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || param_value_size < sizeof version)
        return CL_INVALID_VALUE;
    memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    static const cl_icd_dispatch layer = {.clGetDeviceIDs = get_ids,
                                          .clGetDeviceInfo = get_info,
                                          .clCreateProgramWithSource = create_program,
                                          .clBuildProgram = build_program,
                                          .clCreateBuffer = create_buffer,
                                          .clReleaseMemObject = release_buffer,
                                          .clEnqueueNDRangeKernel = launch};
    (void)num_entries;
    driver = target_dispatch;
    *layer_dispatch_ret = &layer;
    *num_entries_ret = sizeof layer / sizeof(void *);
    return CL_SUCCESS;
}
