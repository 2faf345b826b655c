#include "device/cpu/work.h"

#include <stdio.h>
#include <stdlib.h>

#include "eval/evaluate.h"

enum {
    TASK_COST = 500000 // arithmetic operations; fewer are not worth waking a thread for
};

struct map {
    struct cpu_work work;
    struct lw_evaluator *evaluator;
    struct lw_op op;
    struct lw_expr identity;
};

static void run_map(const struct cpu_work *work, struct lw_pool *pool, const struct cpu_call *call)
{
    const struct map *map = (const struct map *)work;
    lw_evaluator_run(map->evaluator, pool, call->output, call->inputs, call->first_iteration,
                     call->iterations, call->end_iteration);
}

static void destroy_map(struct cpu_work *work)
{
    struct map *map = (struct map *)work;
    lw_evaluator_destroy(map->evaluator);
    free(map);
}

// A copy is the map that changes nothing.
static void map_from_copy(struct map *map)
{
    const struct lw_view *input = map->op.inputs;
    map->identity = (struct lw_expr){.kind = LW_EXPR_INPUT, .dtype = input->dtype};
    map->op.kind = LW_OP_MAP;
    map->op.map = &map->identity;
    map->op.output = lw_view_dense(input->dtype, &input->shape);
}

static struct cpu_work *create_map(const struct lw_op *op, struct lw_error *error)
{
    struct map *map = malloc(sizeof *map);
    if (!map) {
        (void)lw_fail_memory(error);
        return NULL;
    }
    *map = (struct map){.work = {.run = run_map, .destroy = destroy_map, .op = op}, .op = *op};
    if (op->kind == LW_OP_COPY)
        map_from_copy(map);
    map->evaluator = lw_evaluator_create(&map->op, error);
    if (!map->evaluator) {
        free(map);
        return NULL;
    }
    return &map->work;
}

struct cpu_work *cpu_work_create(const struct lw_op *op, size_t threads, struct lw_error *error)
{
    switch (op->kind) {
    case LW_OP_FFT:
        return cpu_fft_create(op, threads, error);
    case LW_OP_FUSED_FFT:
        return cpu_fused_create(op, threads, error);
    case LW_OP_BLAS:
        return cpu_gemm_create(op, threads, error);
    case LW_OP_KERNEL:
        lw_error_set(
            error, LW_CODE_DEVICE,
            "a kernel written in CUDA cannot run on the CPU; use a CUDA device, such as cuda:0");
        return NULL;
    case LW_OP_COPY:
    case LW_OP_MAP:
        break;
    }
    return create_map(op, error);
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
