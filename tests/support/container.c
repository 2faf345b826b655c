// Preloaded, it shows a process the control group whose files are in its working directory, and
// prints a line for each thread that is started.
#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(name) (__extension__(__typeof__(&(name))) dlsym(RTLD_NEXT, #name))

EXPORTED FILE *fopen(const char *filename, const char *modes)
{
    bool is_moved = strcmp(filename, "/proc/self/cgroup") == 0 ||
                    strstr(filename, "/sys/fs/cgroup/") == filename;
    return NEXT(fopen64)(is_moved ? strrchr(filename, '/') + 1 : filename, modes);
}

EXPORTED int pthread_create(pthread_t *newthread, const pthread_attr_t *attr,
                            void *(*start_routine)(void *), void *arg)
{
    Dl_info info = {0};
    dladdr(__builtin_return_address(0), &info);
    fprintf(stderr, "a thread of %s\n", info.dli_fname);
    return NEXT(pthread_create)(newthread, attr, start_routine, arg);
}
