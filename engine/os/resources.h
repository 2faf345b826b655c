// The cores and memory that this process may use: the machine's, less what its affinity, its
// resource limits and its control groups keep from it, as under Docker, systemd and Slurm.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How many threads of this process can be busy at once.
size_t lw_core_count(void);

// A set of the machine's cores, a bit for each.
struct lw_cores {
    uint64_t bits[16];
};

// The cores that the calling thread may run on. Threads that it starts inherit them.
struct lw_cores lw_thread_cores(void);
void lw_thread_set_cores(const struct lw_cores *cores);

// Confines the calling thread to part `index` of `cores`, which `count` processes divide among
// them.
void lw_thread_share_cores(const struct lw_cores *cores, int index, int count);

// The most memory that this process can have, and how much more it could take now.
size_t lw_host_memory(void);
size_t lw_available_memory(void);

// Whether so many more bytes can be mapped, as under `ulimit -v`. It is for libraries that abort or
// hang when they cannot allocate, and costs nothing where there is no such limit.
bool lw_host_has_room(size_t bytes);

// Untouched memory, to be released with free. NULL on failure. A large block gets huge pages.
void *lw_aligned_alloc(size_t bytes, size_t alignment);

// Linux's control groups, for resources.c and the tests.

// The tightest limits of a process's control groups and their parents. SIZE_MAX means no limit.
struct lw_cgroup_limits {
    size_t cores; // the CPU quota, rounded up; a cpuset shows in the affinity instead
    size_t memory;
    size_t free_memory; // what is left of `memory`, counting the page cache as free
};

// Reads cgroups v1 or v2. `root` holds proc and sys, and is "" except in a test.
struct lw_cgroup_limits lw_cgroup_limits_read(const char *root);
