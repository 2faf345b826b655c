// The cores and memory that this process may use: the machine's, less what its affinity, its
// resource limits and its control groups keep from it, as under Docker, systemd and Slurm.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// The tightest limits of a process's control groups and those above them. SIZE_MAX is none.
struct lw_cgroup_limits {
    size_t cores; // a quota of time, rounded up; a cpuset shows in the affinity
    size_t memory;
    size_t free_memory; // of that, with the cache of files that the kernel would give up
};

// Of either version. `root` holds proc and sys, and is "" except in a test.
struct lw_cgroup_limits lw_cgroup_limits_read(const char *root);

// How many threads of this process can be busy at once.
size_t lw_core_count(void);

// The most memory that it can have, and how much more it could take now.
size_t lw_host_memory(void);
size_t lw_available_memory(void);

// Whether so many more bytes can be mapped, as under `ulimit -v`. It is for libraries that abort or
// hang when they cannot allocate, and costs nothing where there is no such limit.
bool lw_host_has_room(size_t bytes);
