#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "device/opencl/kernels.h"

struct opencl_program {
    struct opencl_program *next;
    cl_program built;
    char key[];
};

// For the caller to free, or NULL.
static char *key_of(const struct opencl_device *device, const char *options, const char *text)
{
    const struct lw_device_info *info = &device->info;
    char *key = NULL;
    int length = asprintf(&key, "opencl\n%s\n%s\n%s\n%s\n%s", info->platform, info->name,
                          info->driver, options, text);
    return length < 0 ? NULL : key;
}

bool opencl_recalls(const struct opencl_device *device, const char *fact)
{
    char *key = key_of(device, "fact", fact);
    size_t bytes = 0;
    void *mark = key ? lw_cache_find(key, &bytes) : NULL;
    bool found = mark != NULL;
    free(mark);
    free(key);
    return found;
}

void opencl_remember(const struct opencl_device *device, const char *fact)
{
    char *key = key_of(device, "fact", fact);
    if (key)
        lw_cache_store(key, "", 1);
    free(key);
}

void opencl_tell_of_compiling(struct opencl_device *device)
{
    if (device->listener.tell && !device->has_told_of_compiling)
        device->listener.tell(device->listener.context,
                              "compiling OpenCL kernels, which can take from seconds to a minute; "
                              "later runs will use the cache");
    device->has_told_of_compiling = true;
}

static void set_build_error(const struct opencl_device *device, cl_program program, cl_int status,
                            struct lw_error *error)
{
    size_t bytes = 0;
    clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log)
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    size_t length = log ? strlen(log) : 0;
    while (length > 0 && isspace((unsigned char)log[length - 1]))
        length--;
    if (length > 0)
        lw_error_set(error, LW_CODE_DEVICE, "cannot compile a kernel (%s):\n%.*s",
                     opencl_status_name(status).text, (int)length, log);
    else
        opencl_set_error(error, status, "compile a kernel");
    free(log);
}

// Takes ownership of the program, and returns it if it builds.
static cl_program build(const struct opencl_device *device, cl_program program, const char *options,
                        struct lw_error *error)
{
    cl_int status = clBuildProgram(program, 1, &device->id, options, NULL, NULL);
    if (status == CL_SUCCESS)
        return program;
    set_build_error(device, program, status, error);
    clReleaseProgram(program);
    return NULL;
}

static cl_program compile(const struct opencl_device *device, const struct opencl_source *source,
                          struct lw_error *error)
{
    const char *text = source->text;
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(device->context, 1, &text, NULL, &status);
    return opencl_check(status, "compile a kernel", error)
               ? build(device, program, source->options, error)
               : NULL;
}

static cl_program restore(const struct opencl_device *device, const char *key, const char *options)
{
    size_t bytes = 0;
    unsigned char *binary = lw_cache_find(key, &bytes);
    if (!binary)
        return NULL;
    cl_program program = clCreateProgramWithBinary(device->context, 1, &device->id, &bytes,
                                                   &(const unsigned char *){binary}, NULL, NULL);
    free(binary);
    struct lw_error ignored;
    return program ? build(device, program, options, &ignored) : NULL;
}

static void store(const char *key, cl_program program)
{
    size_t bytes = 0;
    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof bytes, &bytes, NULL);
    unsigned char *binary = bytes ? malloc(bytes) : NULL;
    if (binary &&
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS)
        lw_cache_store(key, binary, bytes);
    free(binary);
}

static cl_program restore_or_compile(struct opencl_device *device,
                                     const struct opencl_source *source, const char *key,
                                     struct lw_error *error)
{
    if (source->is_users)
        return compile(device, source, error);
    cl_program program = restore(device, key, source->options);
    if (program)
        return program;
    opencl_tell_of_compiling(device);
    program = compile(device, source, error);
    if (program)
        store(key, program);
    return program;
}

static cl_program add_program(struct opencl_device *device, const struct opencl_source *source,
                              const char *key, struct lw_error *error)
{
    struct opencl_program *entry = malloc(sizeof *entry + strlen(key) + 1);
    if (!entry) {
        (void)lw_fail_memory(error);
        return NULL;
    }
    entry->built = restore_or_compile(device, source, key, error);
    if (!entry->built) {
        free(entry);
        return NULL;
    }
    memcpy(entry->key, key, strlen(key) + 1);
    entry->next = device->programs;
    device->programs = entry;
    return entry->built;
}

cl_program opencl_program_load(struct opencl_device *device, const struct opencl_source *source,
                               struct lw_error *error)
{
    char *key = key_of(device, source->options, source->text);
    if (!key) {
        (void)lw_fail_memory(error);
        return NULL;
    }
    const struct opencl_program *known = device->programs;
    while (known && strcmp(known->key, key) != 0)
        known = known->next;
    cl_program program = known ? known->built : add_program(device, source, key, error);
    free(key);
    return program;
}

void opencl_programs_release(struct opencl_device *device)
{
    while (device->programs) {
        struct opencl_program *entry = device->programs;
        device->programs = entry->next;
        clReleaseProgram(entry->built);
        free(entry);
    }
}
