#include "mishaps.h"

#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DEEPEST_STACK = 64,
    STACK_SLOTS = 1000003, // a stack that loses its slot only fails once more
};

static uint64_t *failed_stacks; // their hashes, shared by the processes of all tests; or NULL
static _Atomic enum mishap arranged;
static atomic_int calls_left, calls_spared;
static atomic_bool is_running;
static bool is_plain;

// A running loop syncs its files in another thread.
static char file_calls[256];
static pthread_mutex_t file_calls_lock = PTHREAD_MUTEX_INITIALIZER;

void mishap_arrange(enum mishap mishap, int call)
{
    calls_left = call;
    calls_spared = 0;
    is_running = false;
    arranged = mishap;
    pthread_mutex_lock(&file_calls_lock);
    memset(file_calls, 0, sizeof file_calls);
    pthread_mutex_unlock(&file_calls_lock);
}

bool mishap_end(void)
{
    arranged = MISHAP_NONE;
    return calls_left <= 0;
}

void mishap_note_running(void)
{
    is_running = true;
}

int mishap_calls_spared(void)
{
    return calls_spared;
}

void mishap_spare_repeats(void)
{
    failed_stacks = mmap(NULL, STACK_SLOTS * sizeof *failed_stacks, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (failed_stacks == MAP_FAILED)
        abort();
}

// Enters this call stack in the table, and says whether it was there already.
static bool has_failed_before(enum mishap mishap)
{
    void *frames[DEEPEST_STACK];
    uint64_t hash = mishap;
    for (int count = backtrace(frames, DEEPEST_STACK); count-- > 0;)
        hash = (hash ^ (uintptr_t)frames[count]) * 0x100000001b3;
    uint64_t *slot = &failed_stacks[hash % STACK_SLOTS];
    bool is_repeat = *slot == hash;
    *slot = hash;
    return is_repeat;
}

void mishap_use_plain_file_system(bool plain)
{
    is_plain = plain;
}

const char *mishap_file_calls(void)
{
    return file_calls;
}

static bool befalls(enum mishap mishap, int number)
{
    if (arranged != mishap)
        return false;
    bool lasts = mishap != MISHAP_NO_MEMORY && mishap != MISHAP_FILE_ERROR;
    int left = --calls_left;
    if (left > 0 || (left < 0 && !lasts))
        return false;
    errno = number;
    return true;
}

static bool lacks_memory(void)
{
    enum mishap mishap = arranged;
    bool is_due = calls_left == 1 && (mishap == MISHAP_NO_MEMORY || mishap == MISHAP_MEMORY_GONE);
    if (is_due && failed_stacks && !is_running && has_failed_before(mishap)) {
        calls_spared++;
        return false;
    }
    return befalls(MISHAP_NO_MEMORY, ENOMEM) || befalls(MISHAP_MEMORY_GONE, ENOMEM);
}

static bool file_call_fails(char letter)
{
    pthread_mutex_lock(&file_calls_lock);
    size_t length = strlen(file_calls);
    if (length + 1 < sizeof file_calls)
        file_calls[length] = letter;
    pthread_mutex_unlock(&file_calls_lock);
    return befalls(MISHAP_FILE_ERROR, EIO);
}

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
#define WRAP(type, function, ...)                                               \
    type __real_##function(__VA_ARGS__);                                        \
    __attribute__((visibility("default"))) type __wrap_##function(__VA_ARGS__); \
    type __wrap_##function(__VA_ARGS__)

WRAP(void *, malloc, size_t bytes)
{
    return lacks_memory() ? NULL : __real_malloc(bytes);
}

WRAP(void *, calloc, size_t count, size_t bytes)
{
    return lacks_memory() ? NULL : __real_calloc(count, bytes);
}

WRAP(void *, realloc, void *old, size_t bytes)
{
    return lacks_memory() ? NULL : __real_realloc(old, bytes);
}

WRAP(int, posix_memalign, void **memory, size_t alignment, size_t bytes)
{
    return lacks_memory() ? ENOMEM : __real_posix_memalign(memory, alignment, bytes);
}

WRAP(char *, strdup, const char *text)
{
    return lacks_memory() ? NULL : __real_strdup(text);
}

WRAP(FILE *, open_memstream, char **text, size_t *length)
{
    return lacks_memory() ? NULL : __real_open_memstream(text, length);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
     void *argument)
{
    return lacks_memory() ? EAGAIN : __real_pthread_create(thread, attributes, run, argument);
}

WRAP(ssize_t, pread64, int descriptor, void *into, size_t bytes, off_t position)
{
    return befalls(MISHAP_READ_ERROR, EIO) ? -1 : __real_pread64(descriptor, into, bytes, position);
}

WRAP(ssize_t, pwrite64, int descriptor, const void *from, size_t bytes, off_t position)
{
    if (file_call_fails('W'))
        return -1;
    if (befalls(MISHAP_SHORT_WRITES, EINTR))
        return calls_left % 2 ? -1 : __real_pwrite64(descriptor, from, (bytes + 1) / 2, position);
    off_t size = lseek(descriptor, 0, SEEK_END);
    if (position + (off_t)bytes > size && befalls(MISHAP_DISK_FULL, ENOSPC))
        return calls_left < 0 || bytes < 2 || position < size
                   ? -1
                   : __real_pwrite64(descriptor, from, bytes * 2 / 3, position);
    return __real_pwrite64(descriptor, from, bytes, position);
}

WRAP(int, ftruncate64, int descriptor, off_t size)
{
    return file_call_fails('T') ? -1 : __real_ftruncate64(descriptor, size);
}

// Thousands of real ones would take minutes.
WRAP(int, fsync, int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) != 0 || file_call_fails(S_ISDIR(status.st_mode) ? 'F' : 'S')
               ? -1
               : 0;
}

WRAP(int, linkat, int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    return file_call_fails('L') ? -1 : __real_linkat(from_folder, from, to_folder, to, flags);
}

WRAP(int, rename, const char *from, const char *to)
{
    return file_call_fails('R') ? -1 : __real_rename(from, to);
}

WRAP(int, renameat2, int from_folder, const char *from, int to_folder, const char *to,
     unsigned flags)
{
    errno = EINVAL;
    return is_plain || file_call_fails('R')
               ? -1
               : __real_renameat2(from_folder, from, to_folder, to, flags);
}

WRAP(int, open64, const char *path, int flags, ...)
{
    bool is_nameless = (flags & O_TMPFILE) == O_TMPFILE;
    va_list rest;
    va_start(rest, flags);
    mode_t mode = is_nameless || (flags & O_CREAT) ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    errno = EOPNOTSUPP;
    return is_nameless && is_plain ? -1 : __real_open64(path, flags, mode);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
