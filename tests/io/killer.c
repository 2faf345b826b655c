// Preloaded into the command, this kills it at a chosen change to a file. LABWIRE_TEST_KILL is
// "N SHARE": it dies before the N-th change or, if that is a write, at the last page boundary
// within that share of it, which is where Linux gives up a write for a fatal signal.
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

enum {
    PAGE_BYTES = 4096
};

static bool is_fatal(double *share)
{
    static long changes;
    char *setting = getenv("LABWIRE_TEST_KILL");
    if (!setting || ++changes != strtol(setting, &setting, 10))
        return false;
    *share = strtod(setting, NULL);
    return true;
}

static void count_change(void)
{
    if (is_fatal(&(double){0}))
        raise(SIGKILL);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
EXPORTED ssize_t pwrite64(int descriptor, const void *from, size_t bytes, off64_t position)
{
    double share = 0;
    if (!is_fatal(&share))
        return NEXT(pwrite64)(descriptor, from, bytes, position);
    off64_t end = (position + (off64_t)(share * (double)bytes)) / PAGE_BYTES * PAGE_BYTES;
    if (end > position)
        NEXT(pwrite64)(descriptor, from, (size_t)(end - position), position);
    return raise(SIGKILL);
}

EXPORTED int ftruncate64(int descriptor, off64_t size)
{
    count_change();
    return NEXT(ftruncate64)(descriptor, size);
}

EXPORTED int fsync(int descriptor)
{
    count_change();
    return NEXT(fsync)(descriptor);
}

EXPORTED int linkat(int from_folder, const char *from, int to_folder, const char *to, int flags)
{
    count_change();
    return NEXT(linkat)(from_folder, from, to_folder, to, flags);
}

EXPORTED int rename(const char *from, const char *to)
{
    count_change();
    return NEXT(rename)(from, to);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
