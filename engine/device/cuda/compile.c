// Most graphs compile nothing, so NVRTC is loaded for the first kernel that the cache lacks.
#include "device/cuda/compile.h"

#include <cuda.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/host.h"
#include "base/text.h"
#include "device/cuda/symbols.h"

struct compiler {
    CUDA_FUNCTION(nvrtcCreateProgram);
    CUDA_FUNCTION(nvrtcDestroyProgram);
    CUDA_FUNCTION(nvrtcCompileProgram);
    CUDA_FUNCTION(nvrtcGetCUBINSize);
    CUDA_FUNCTION(nvrtcGetCUBIN);
    CUDA_FUNCTION(nvrtcGetProgramLogSize);
    CUDA_FUNCTION(nvrtcGetProgramLog);
    CUDA_FUNCTION(nvrtcGetErrorString);
    CUDA_FUNCTION(nvrtcVersion);
    CUDA_FUNCTION(nvrtcAddNameExpression);
    CUDA_FUNCTION(nvrtcGetLoweredName);
    CUDA_FUNCTION(nvrtcGetPTXSize);
    CUDA_FUNCTION(nvrtcGetPTX);
    CUDA_FUNCTION(nvrtcGetNumSupportedArchs);
    CUDA_FUNCTION(nvrtcGetSupportedArchs);
    const struct cuda_source *source;
    nvrtcProgram program;
    struct cuda_target target;
};

// NVRTC would look for this library on the system's search path alone, and not on the module's.
static bool load_builtins(const struct compiler *compiler, struct lw_error *error)
{
    int major = 0;
    int minor = 0;
    (void)compiler->nvrtcVersion(&major, &minor);
    struct lw_phrase file = {""};
    lw_phrase_add(&file, "libnvrtc-builtins.so.%d.%d", major, minor);
    return cuda_load_library(file.text, error);
}

static struct lw_phrase compiler_file(void)
{
    struct lw_phrase file = {""};
    lw_phrase_add(&file, "libnvrtc.so.%d", CUDA_VERSION / 1000);
    return file;
}

bool cuda_find_compiler(struct lw_error *error)
{
    return cuda_find_library(compiler_file().text, error);
}

static bool load(struct compiler *compiler, struct lw_error *error)
{
    const struct cuda_symbol symbols[] = {
        CUDA_SYMBOL(compiler, nvrtcCreateProgram),
        CUDA_SYMBOL(compiler, nvrtcDestroyProgram),
        CUDA_SYMBOL(compiler, nvrtcCompileProgram),
        CUDA_SYMBOL(compiler, nvrtcGetCUBINSize),
        CUDA_SYMBOL(compiler, nvrtcGetCUBIN),
        CUDA_SYMBOL(compiler, nvrtcGetProgramLogSize),
        CUDA_SYMBOL(compiler, nvrtcGetProgramLog),
        CUDA_SYMBOL(compiler, nvrtcGetErrorString),
        CUDA_SYMBOL(compiler, nvrtcVersion),
        CUDA_SYMBOL(compiler, nvrtcAddNameExpression),
        CUDA_SYMBOL(compiler, nvrtcGetLoweredName),
        CUDA_SYMBOL(compiler, nvrtcGetPTXSize),
        CUDA_SYMBOL(compiler, nvrtcGetPTX),
        CUDA_SYMBOL(compiler, nvrtcGetNumSupportedArchs),
        CUDA_SYMBOL(compiler, nvrtcGetSupportedArchs),
    };
    void *library = cuda_load_library(compiler_file().text, error);
    return library && cuda_find_symbols(library, symbols, LW_COUNT(symbols), error) &&
           load_builtins(compiler, error);
}

// The architectures that NVRTC knows, in rising order, for the caller to free. NULL on failure.
static int *ask_architectures(size_t *bytes, struct lw_error *error)
{
    struct compiler compiler = {0};
    if (!load(&compiler, error))
        return NULL;
    int count = 0;
    (void)compiler.nvrtcGetNumSupportedArchs(&count);
    *bytes = (size_t)count * sizeof(int);
    int *architectures = count > 0 ? malloc(*bytes) : NULL;
    if (architectures && compiler.nvrtcGetSupportedArchs(architectures) == NVRTC_SUCCESS)
        return architectures;
    free(architectures);
    lw_error_set(error, LW_CODE_DEVICE, "NVRTC does not say which GPUs it compiles for");
    return NULL;
}

// The list is cached too, so that a run whose kernels are in the cache need not load NVRTC.
static int *list_architectures(int toolkit, size_t *count, struct lw_error *error)
{
    struct lw_phrase key = {""};
    lw_phrase_add(&key, "architectures of CUDA %d", toolkit);
    size_t bytes = 0;
    int *architectures = lw_cache_find(key.text, &bytes);
    if (!architectures) {
        architectures = ask_architectures(&bytes, error);
        if (architectures)
            lw_cache_store(key.text, architectures, bytes);
    }
    *count = bytes / sizeof(int);
    return architectures;
}

bool cuda_choose_target(int architecture, int toolkit, struct cuda_target *target,
                        struct lw_error *error)
{
    size_t count = 0;
    int *known = list_architectures(toolkit, &count, error);
    if (!known)
        return false;
    int nearest = known[0];
    for (size_t i = 1; i < count && known[i] <= architecture; i++)
        nearest = known[i];
    free(known);
    *target = (struct cuda_target){nearest, toolkit, .is_virtual = nearest != architecture};
    return nearest <= architecture ||
           lw_fail(error, LW_CODE_DEVICE,
                   "its compute capability is %d.%d, and CUDA %d needs %d.%d or more; use it "
                   "through OpenCL, or build Labwire with an older toolkit",
                   architecture / 10, architecture % 10, toolkit / 1000, nearest / 10,
                   nearest % 10);
}

// For the caller to free, or NULL if there is none.
static char *read_log(const struct compiler *compiler)
{
    size_t bytes = 0;
    if (compiler->nvrtcGetProgramLogSize(compiler->program, &bytes) != NVRTC_SUCCESS || bytes <= 1)
        return NULL;
    char *log = calloc(bytes, 1);
    if (log)
        (void)compiler->nvrtcGetProgramLog(compiler->program, log);
    return log;
}

static void set_error(const struct compiler *compiler, nvrtcResult status, struct lw_error *error)
{
    const char *name = compiler->nvrtcGetErrorString(status);
    char *log = read_log(compiler);
    lw_error_set(error,
                 status == NVRTC_ERROR_OUT_OF_MEMORY ? LW_CODE_OUT_OF_MEMORY : LW_CODE_DEVICE,
                 "cannot compile a kernel (%s)%s%s", name, log ? ":\n" : "", log ? log : "");
    free(log);
}

// A generated kernel rounds as the CPU does. A user's gets NVRTC's defaults, which are nvcc's, and
// no warnings that would crowd its errors out of the message.
static const char *option_for(const struct cuda_source *source)
{
    return source->entry ? "--disable-warnings" : "--fmad=false";
}

static void drop_program(struct compiler *compiler)
{
    if (compiler->program)
        (void)compiler->nvrtcDestroyProgram(&compiler->program);
    compiler->program = NULL;
}

static const char *target_prefix(struct cuda_target target)
{
    return target.is_virtual ? "compute" : "sm";
}

static nvrtcResult translate(struct compiler *compiler, const char *text, const char *entry)
{
    const struct cuda_source *source = compiler->source;
    char target[32];
    snprintf(target, sizeof target, "--gpu-architecture=%s_%d", target_prefix(compiler->target),
             compiler->target.architecture);
    const char *options[] = {target, option_for(source)};
    drop_program(compiler);
    nvrtcResult status = compiler->nvrtcCreateProgram(
        &compiler->program, text, source->file ? source->file : "kernel.cu", 0, NULL, NULL);
    if (status == NVRTC_SUCCESS && entry)
        status = compiler->nvrtcAddNameExpression(compiler->program, entry);
    if (status == NVRTC_SUCCESS)
        status = compiler->nvrtcCompileProgram(compiler->program, LW_COUNT(options), options);
    return status;
}

// Compiles a user's source again without the checks, so that any log is of the user's lines alone.
// If that works, the fault is a failed check or else the entry.
static void explain_user_error(struct compiler *compiler, struct lw_error *error)
{
    static const char mark[] = "\"labwire: ";
    const struct cuda_source *source = compiler->source;
    char *log = read_log(compiler);
    const char *check = log ? strstr(log, mark) : NULL;
    char *unchecked = strndup(source->text, source->checks_start);
    nvrtcResult status =
        unchecked ? translate(compiler, unchecked, NULL) : NVRTC_ERROR_OUT_OF_MEMORY;
    if (status != NVRTC_SUCCESS) {
        set_error(compiler, status, error);
    } else if (check) {
        check += strlen(mark);
        lw_error_set(error, LW_CODE_BAD_ARGUMENT, "%.*s", (int)strcspn(check, "\""), check);
    } else {
        lw_error_set(error, LW_CODE_BAD_ARGUMENT,
                     "the source in '%s' has no __global__ function '%s'; 'entry' must name one "
                     "that is not overloaded, a template or in a namespace",
                     source->file, source->entry);
    }
    free(unchecked);
    free(log);
}

// A block is the cubin or the PTX, a zero, and the entry's symbol as a string.
static nvrtcResult take_block(const struct compiler *compiler, char **block, size_t *bytes)
{
    const char *entry = compiler->source->entry;
    const char *symbol = "";
    bool is_ptx = compiler->target.is_virtual;
    size_t code_bytes = 0;
    nvrtcResult status = (is_ptx ? compiler->nvrtcGetPTXSize
                                 : compiler->nvrtcGetCUBINSize)(compiler->program, &code_bytes);
    if (status == NVRTC_SUCCESS && entry)
        status = compiler->nvrtcGetLoweredName(compiler->program, entry, &symbol);
    if (status != NVRTC_SUCCESS)
        return status;
    *bytes = code_bytes + 1 + strlen(symbol) + 1;
    *block = calloc(*bytes, 1);
    if (!*block)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    memcpy(*block + code_bytes + 1, symbol, strlen(symbol) + 1);
    return (is_ptx ? compiler->nvrtcGetPTX : compiler->nvrtcGetCUBIN)(compiler->program, *block);
}

static const char *symbol_in(const char *block, size_t bytes)
{
    return (const char *)memrchr(block, '\0', bytes - 1) + 1;
}

static char *compile_block(const struct cuda_source *source, struct cuda_target target,
                           size_t *bytes, struct lw_error *error)
{
    struct compiler compiler = {.source = source, .target = target};
    if (!load(&compiler, error))
        return NULL;
    char *block = NULL;
    nvrtcResult status = translate(&compiler, source->text, source->entry);
    if (status == NVRTC_SUCCESS)
        status = take_block(&compiler, &block, bytes);
    if (status != NVRTC_SUCCESS) {
        if (status == NVRTC_ERROR_COMPILATION && source->entry)
            explain_user_error(&compiler, error);
        else
            set_error(&compiler, status, error);
        free(block);
        block = NULL;
    }
    drop_program(&compiler);
    return block;
}

char *cuda_source_key(const struct cuda_source *source, struct cuda_target target)
{
    char *key = NULL;
    // The first number changes with the layout of a block.
    int length =
        asprintf(&key, "1 CUDA %d %s_%d %s %s %s\n%s", target.toolkit, target_prefix(target),
                 target.architecture, option_for(source), source->entry ? source->entry : "",
                 source->file ? source->file : "", source->text);
    return length < 0 ? NULL : key;
}

bool cuda_compile(const struct cuda_source *source, struct cuda_target target,
                  struct cuda_binary *binary, struct lw_error *error)
{
    char *key = cuda_source_key(source, target);
    if (!key)
        return lw_fail_memory(error);
    // The key does not cover the files that a source includes.
    bool cached = !strstr(source->text, "include");
    size_t bytes = 0;
    char *block = cached ? lw_cache_find(key, &bytes) : NULL;
    if (!block) {
        block = compile_block(source, target, &bytes, error);
        if (block && cached)
            lw_cache_store(key, block, bytes);
    }
    free(key);
    *binary = (struct cuda_binary){block, block ? symbol_in(block, bytes) : NULL};
    return block != NULL;
}
