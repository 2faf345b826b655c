// Linux's control groups, for resources.c and the tests.
#pragma once

#include <stddef.h>

// The tightest limits of a process's control groups and those above them. SIZE_MAX is none.
struct lw_cgroup_limits {
    size_t cores; // a quota of time, rounded up; a cpuset shows in the affinity
    size_t memory;
    size_t free_memory; // of that, with the cache of files that the kernel would give up
};

// Reads either version. `root` holds proc and sys, and is "" except in a test.
struct lw_cgroup_limits lw_cgroup_limits_read(const char *root);
