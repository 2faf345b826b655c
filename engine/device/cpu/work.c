#include "device/cpu/work.h"

#include <stdio.h>

enum {
    TASK_COST = 500000 // arithmetic operations; fewer are not worth waking a thread for
};

bool cpu_has_op(enum lw_op_kind kind)
{
    return cpu_op_kind(kind) != NULL;
}

struct cpu_work *cpu_work_create(const struct lw_op *op, size_t threads, struct lw_error *error)
{
    return cpu_op_kind(op->kind)->create(op, threads, error);
}

void cpu_read_model_name(struct lw_device_info *info)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return;
    char line[sizeof info->name];
    while (fgets(line, sizeof line, file))
        if (sscanf(line, "model name : %255[^\n]", info->name) == 1)
            break;
    fclose(file);
}

void cpu_work_describe(struct lw_device_info *info)
{
    struct lw_phrase libraries = {""};
    cpu_fft_describe(&libraries);
    lw_phrase_add(&libraries, ", ");
    cpu_gemm_describe(&libraries);
    snprintf(info->libraries, sizeof info->libraries, "%s", libraries.text);
}

size_t cpu_task_count(int64_t items, double cost, size_t threads)
{
    size_t most = MIN((size_t)items, threads);
    double worthwhile = 1 + (double)items * cost / TASK_COST;
    return worthwhile < (double)most ? (size_t)worthwhile : most;
}

int64_t cpu_task_start(int64_t items, size_t task, size_t tasks)
{
    size_t extra = (size_t)items % tasks;
    return (int64_t)((size_t)items / tasks * task + MIN(task, extra));
}
