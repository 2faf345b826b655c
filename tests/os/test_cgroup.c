// Control groups, from files as the kernel shows them.
#include <stdint.h>
#include <sys/stat.h>

#include "os/resources.h"
#include "support/scratch.h"
#include "support/suite.h"

// Makes the folders on the way too.
static void save(const char *file, const char *text)
{
    const char *path =
        lw_arena_format(test_arena, "%s%s", file[0] == '/' ? "." : "sys/fs/cgroup/", file);
    for (const char *end = strchr(path, '/'); end; end = strchr(end + 1, '/'))
        mkdir(lw_arena_string(test_arena, path, (size_t)(end - path)), S_IRWXU);
    save_text(path, text);
}

static void expect(size_t cores, size_t memory, size_t free_memory)
{
    struct lw_cgroup_limits limits = lw_cgroup_limits_read(".");
    ck_assert_uint_eq(limits.cores, cores);
    ck_assert_uint_eq(limits.memory, memory);
    ck_assert_uint_eq(limits.free_memory, free_memory);
}

START_TEST(groups_without_limits_set_none)
{
    expect(SIZE_MAX, SIZE_MAX, SIZE_MAX);
    save("/proc/self/cgroup", "4:memory:/\n2:cpu,cpuacct:/\nnonsense\n0::/a\n");
    save("memory/memory.limit_in_bytes", "9223372036854771712\n");
    save("cpu/cpu.cfs_quota_us", "-1\n");
    save("cpu/cpu.cfs_period_us", "100000\n");
    save("a/cpu.max", "max 100000\n");
    save("a/memory.max", "max\n");
    expect(SIZE_MAX, SIZE_MAX, SIZE_MAX);
}

START_TEST(the_tightest_of_nested_groups_holds)
{
    save("/proc/self/cgroup", "0::/slurm/job:7/step/task\n");
    save("slurm/cpu.max", "800000 100000\n");
    save("slurm/job:7/cpu.max", "125000 50000\n");
    save("slurm/job:7/memory.max", "9000\n");
    save("slurm/job:7/memory.current", "8000\n");
    save("slurm/job:7/memory.stat",
         "anon 4000\nfile 4000\nshmem 1000\ninactive_file 2000\nactive_file 1000\n");
    expect(3, 9000, 4000);
    save("slurm/job:7/step/memory.high", "6000\n");
    save("slurm/job:7/step/memory.current", "1000\n");
    save("slurm/job:7/step/task/cpu.max", "1000 100000\n");
    expect(1, 6000, 4000);
    save("slurm/job:7/step/memory.current", "6500\n");
    expect(1, 6000, 0);
}

START_TEST(a_container_has_its_group_at_the_root)
{
    save("/proc/self/cgroup", "0::/\n");
    save("cpu.max", "200000 100000\n");
    save("memory.max", "5000\n");
    expect(2, 5000, 5000);
}

START_TEST(version_1_is_read_too)
{
    save("/proc/self/cgroup", "5:cpuset:/other\n4:memory:/docker/abc\n3:cpuacct,cpu:/docker/abc\n");
    save("cpu/docker/cpu.cfs_quota_us", "150000\n");
    save("cpu/docker/cpu.cfs_period_us", "100000\n");
    save("cpu/other/cpu.cfs_quota_us", "1000\n");
    save("cpu/other/cpu.cfs_period_us", "100000\n");
    save("memory/memory.limit_in_bytes", "9000\n");
    save("memory/memory.usage_in_bytes", "8000\n");
    save("memory/memory.stat",
         "inactive_file 1\ntotal_inactive_file 2000\ntotal_active_file 500\n");
    expect(2, 9000, 3500);
}

void add_tests(TCase *tests)
{
    tcase_add_test(tests, groups_without_limits_set_none);
    tcase_add_test(tests, the_tightest_of_nested_groups_holds);
    tcase_add_test(tests, a_container_has_its_group_at_the_root);
    tcase_add_test(tests, version_1_is_read_too);
}
