#include "os/resources.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "os/libc.h"
#include "os/thread.h"

enum {
    STRICT_OVERCOMMIT = 2,
    HUGE_PAGE = 2 << 20,
};

// A number in a file: on the line that starts with `label`, after `place` other numbers.
struct field {
    const char *file, *label;
    int place;
};

// SIZE_MAX if there is none, as for "max" and -1.
static size_t read_field(const char *folder, struct field field)
{
    if (!field.file)
        return SIZE_MAX;
    char text[2 * PATH_MAX];
    snprintf(text, sizeof text, "%s/%s", folder, field.file);
    FILE *file = fopen(text, "re");
    if (!file)
        return SIZE_MAX;
    size_t length = field.label ? strlen(field.label) : 0;
    bool found = false;
    while (!found && fgets(text, sizeof text, file))
        found = length == 0 || strncmp(text, field.label, length) == 0;
    fclose(file);
    size_t number = SIZE_MAX;
    char *end = text + length;
    for (int place = 0; found && place <= field.place; place++) {
        const char *start = end;
        number = strtoull(start, &end, 10);
        found = end > start;
    }
    return found ? number : SIZE_MAX;
}

// The files of one hierarchy of control groups.
struct hierarchy {
    const char *controller; // "" for version 2, which has them all
    struct field quota, period, limits[2], usage, caches[2];
};

static const struct hierarchy hierarchies[] = {
    {.controller = "",
     .quota = {.file = "cpu.max"},
     .period = {.file = "cpu.max", .place = 1},
     .limits = {{.file = "memory.max"}, {.file = "memory.high"}},
     .usage = {.file = "memory.current"},
     .caches = {{"memory.stat", "active_file ", 0}, {"memory.stat", "inactive_file ", 0}}},
    {.controller = "cpu",
     .quota = {.file = "cpu.cfs_quota_us"},
     .period = {.file = "cpu.cfs_period_us"}},
    {.controller = "memory",
     .limits = {{.file = "memory.limit_in_bytes"}},
     .usage = {.file = "memory.usage_in_bytes"},
     .caches = {{"memory.stat", "total_active_file ", 0},
                {"memory.stat", "total_inactive_file ", 0}}},
};

static size_t read_or_zero(const char *folder, struct field field)
{
    size_t number = read_field(folder, field);
    return number == SIZE_MAX ? 0 : number;
}

static void add_cgroup(struct lw_cgroup_limits *limits, const struct hierarchy *files,
                       const char *folder)
{
    size_t quota = read_field(folder, files->quota);
    size_t period = quota == SIZE_MAX ? 0 : read_or_zero(folder, files->period);
    if (period > 0)
        limits->cores = MIN(limits->cores, MAX(howmany(quota, period), 1));

    size_t hard = read_field(folder, files->limits[0]);
    size_t soft = read_field(folder, files->limits[1]);
    size_t limit = MIN(hard, soft);
    if (limit > INT64_MAX / 2) // cgroups v1 writes a huge number for no limit
        return;
    size_t usage = read_or_zero(folder, files->usage);
    size_t cache = read_or_zero(folder, files->caches[0]) + read_or_zero(folder, files->caches[1]);
    size_t held = usage - MIN(usage, cache);
    limits->memory = MIN(limits->memory, limit);
    limits->free_memory = MIN(limits->free_memory, limit - MIN(limit, held));
}

// A container may have its own group mounted as the root, and none of the folders on its path.
static void add_ancestry(struct lw_cgroup_limits *limits, const struct hierarchy *files,
                         const char *root, const char *cgroup)
{
    char folder[PATH_MAX];
    int top = snprintf(folder, sizeof folder, "%s/sys/fs/cgroup/%s", root, files->controller);
    snprintf(folder + top, sizeof folder - (size_t)top, "%s", strcmp(cgroup, "/") ? cgroup : "");
    for (char *end = folder + strlen(folder); end; end = strrchr(folder + top, '/')) {
        *end = '\0';
        add_cgroup(limits, files, folder);
    }
}

// A line is like "4:cpu,cpuacct:/slurm/job_7", or "0::/system.slice" for version 2.
struct lw_cgroup_limits lw_cgroup_limits_read(const char *root)
{
    struct lw_cgroup_limits limits = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    while (file && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        const char *cgroup = strsep(&rest, "\n");
        for (const char *name; cgroup && (name = strsep(&controllers, ","));)
            for (size_t i = 0; i < LW_COUNT(hierarchies); i++)
                if (strcmp(name, hierarchies[i].controller) == 0)
                    add_ancestry(&limits, &hierarchies[i], root, cgroup);
    }
    if (file)
        fclose(file);
    return limits;
}

// Limits that are read once, since they are asked for often.
static struct {
    size_t cores, memory;
    bool can_run_out; // of address space
} fixed;
static lw_once fixed_once = LW_ONCE_INIT;

static size_t least_resource_limit(void)
{
    struct rlimit data = {RLIM_INFINITY, RLIM_INFINITY};
    struct rlimit space = data;
    getrlimit(RLIMIT_DATA, &data);
    getrlimit(RLIMIT_AS, &space);
    return MIN(data.rlim_cur, space.rlim_cur);
}

static void read_fixed(void)
{
    struct lw_cgroup_limits limits = lw_cgroup_limits_read("");
    size_t physical = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    fixed.cores = limits.cores;
    fixed.memory = MIN(physical, limits.memory);
    fixed.can_run_out = least_resource_limit() != RLIM_INFINITY ||
                        read_field("/proc/sys/vm", (struct field){.file = "overcommit_memory"}) ==
                            STRICT_OVERCOMMIT;
}

size_t lw_core_count(void)
{
    lw_call_once(&fixed_once, read_fixed);
    cpu_set_t allowed;
    size_t cores =
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed) : 1;
    return MIN(cores, fixed.cores);
}

_Static_assert(sizeof(struct lw_cores) == sizeof(cpu_set_t), "the two have the same bits");

struct lw_cores lw_thread_cores(void)
{
    struct lw_cores cores = {0};
    sched_getaffinity(0, sizeof cores, (cpu_set_t *)&cores);
    return cores;
}

void lw_thread_set_cores(const struct lw_cores *cores)
{
    sched_setaffinity(0, sizeof *cores, (const cpu_set_t *)cores);
}

void lw_thread_share_cores(const struct lw_cores *cores, int index, int count)
{
    cpu_set_t all;
    memcpy(&all, cores, sizeof all);

    // With fewer cores than processes, the system's scheduler shares them more evenly.
    int total = CPU_COUNT(&all);
    if (total < count)
        return;

    // Processes that share cores share any quota of time too.
    int most = count == 1 ? total : howmany((int)lw_core_count(), count);
    cpu_set_t own = {0};
    for (int core = 0, seen = 0; seen < total && CPU_COUNT(&own) < most; core++)
        if (CPU_ISSET(core, &all) && seen++ * count / total == index)
            CPU_SET(core, &own);
    sched_setaffinity(0, sizeof own, &own);
}

size_t lw_host_memory(void)
{
    lw_call_once(&fixed_once, read_fixed);
    return fixed.memory;
}

size_t lw_available_memory(void)
{
    size_t kibibytes = read_field("/proc", (struct field){"meminfo", "MemAvailable:", 0});
    const size_t bounds[] = {kibibytes == SIZE_MAX ? SIZE_MAX : kibibytes * 1024,
                             lw_cgroup_limits_read("").free_memory, least_resource_limit()};
    size_t least = lw_host_memory();
    for (size_t i = 0; i < LW_COUNT(bounds); i++)
        least = MIN(least, bounds[i]);
    return least;
}

bool lw_host_has_room(size_t bytes)
{
    lw_call_once(&fixed_once, read_fixed);
    if (!fixed.can_run_out || bytes == 0)
        return true;
    void *room = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room != MAP_FAILED && munmap(room, bytes) == 0;
}

// Linux may grant more than it has, and kill the process when that is used.
void *lw_aligned_alloc(size_t bytes, size_t alignment)
{
    bool huge = bytes >= HUGE_PAGE;
    void *memory = NULL;
    if (bytes > lw_host_memory() ||
        posix_memalign(&memory, huge ? HUGE_PAGE : alignment, bytes) != 0)
        return NULL;
    if (huge)
        madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}
