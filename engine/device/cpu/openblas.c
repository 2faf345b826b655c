#include <cblas.h>
#include <dlfcn.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "base/host.h"
#include "base/pool.h"
#include "device/cpu/work.h"
#include "os/installation.h"
#include "os/resources.h"
#include "os/thread.h"

enum {
    BUFFER_BYTES = 129 << 20,
    LIBRARY_BYTES = 64 << 20, // with its Fortran runtime
    MOST_CALLERS = 32,        // OpenBLAS has slots for only this many buffers
};

static const char file[] = "libopenblas.so.0";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *library;
static bool has_buffer, lacks_threads;

#define FUNCTION(name) (__extension__(__typeof__(&(name))) dlsym(library, #name))

bool cpu_openblas_exists(struct lw_error *error)
{
    return lw_library_exists(file) ||
           lw_fail(error, LW_CODE_BLAS, "OpenBLAS is missing; install the package libopenblas0");
}

// On loading, OpenBLAS starts a thread for each core that this thread may use, despite any limit.
static void *load_with_one_thread(void)
{
    cpu_set_t all;
    cpu_set_t one = {0};
    CPU_SET(sched_getcpu(), &one);
    bool is_confined =
        sched_getaffinity(0, sizeof all, &all) == 0 && sched_setaffinity(0, sizeof one, &one) == 0;
    void *loaded = dlopen(file, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (is_confined)
        sched_setaffinity(0, sizeof all, &all);
    return loaded;
}

static bool load(struct lw_error *error)
{
    library = dlopen(file, RTLD_NOW | RTLD_NOLOAD | RTLD_NODELETE);
    if (library)
        return true;
    if (!lw_host_check_room(LIBRARY_BYTES, "OpenBLAS", error))
        return false;
    library = load_with_one_thread();
    lacks_threads = true;
    return library || lw_fail(error, LW_CODE_BLAS, "cannot load OpenBLAS (%s)", dlerror());
}

// Even the smallest TRMM takes a buffer, which stays mapped for later calls.
static bool map_buffer(struct lw_error *error)
{
    if (!lw_host_check_room(BUFFER_BYTES, "OpenBLAS", error))
        return false;
    const float a = 1;
    float b = 1;
    FUNCTION(cblas_strmm)
    (CblasRowMajor, CblasLeft, CblasUpper, CblasNoTrans, CblasNonUnit, 1, 1, 1, &a, 1, &b, 1);
    has_buffer = true;
    return true;
}

void *cpu_openblas_load(const char *name, struct lw_error *error)
{
    pthread_mutex_lock(&lock);
    bool is_ready = (library || load(error)) && (has_buffer || map_buffer(error));
    pthread_mutex_unlock(&lock);
    void *function = is_ready ? dlsym(library, name) : NULL;
    if (is_ready && !function)
        lw_error_set(error, LW_CODE_BLAS, "cannot load OpenBLAS (%s)", dlerror());
    return function;
}

// The first thread has its memory. The others take at most half of what is left.
static size_t threads_with_room(size_t wanted, size_t bytes_each)
{
    while (wanted > 1 && !lw_host_has_room(2 * (wanted - 1) * bytes_each))
        wanted /= 2;
    return wanted;
}

size_t cpu_openblas_callers(size_t wanted)
{
    return threads_with_room(MIN(wanted, (size_t)MOST_CALLERS), BUFFER_BYTES);
}

// The variables that OpenBLAS itself would follow. SIZE_MAX if none is set.
static size_t threads_asked_for(void)
{
    const char *const names[] = {"OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS", "OMP_NUM_THREADS",
                                 NULL};
    for (const char *const *name = names; *name; name++) {
        const char *text = getenv(*name);
        long count = text ? strtol(text, NULL, 10) : 0;
        if (count > 0)
            return (size_t)count;
    }
    return SIZE_MAX;
}

// OpenBLAS waits for ever for a thread that fails to start, so a trial pool starts as many first.
static void start_threads(size_t wanted)
{
    size_t asked = threads_asked_for();
    size_t count = threads_with_room(MIN(wanted, asked), BUFFER_BYTES + lw_thread_stack_bytes());
    struct lw_error ignored;
    struct lw_pool *trial = lw_pool_create(count - 1, &ignored);
    bool can_start = trial != NULL;
    lw_pool_destroy(trial);
    if (can_start)
        FUNCTION(openblas_set_num_threads)((int)count);
}

void cpu_openblas_start_threads(size_t wanted)
{
    pthread_mutex_lock(&lock);
    if (lacks_threads)
        start_threads(wanted);
    lacks_threads = false;
    pthread_mutex_unlock(&lock);
}
