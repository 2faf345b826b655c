// Linux's control groups, for resources.c and the tests.
#pragma once

#include <stddef.h>

// The tightest limits of a process's control groups and their parents. SIZE_MAX means no limit.
struct lw_cgroup_limits {
    size_t cores; // the CPU quota, rounded up; a cpuset shows in the affinity instead
    size_t memory;
    size_t free_memory; // what is left of `memory`, counting the page cache as free
};

// Reads cgroups v1 or v2. `root` holds proc and sys, and is "" except in a test.
struct lw_cgroup_limits lw_cgroup_limits_read(const char *root);
