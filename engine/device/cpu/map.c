// Maps and copies, by the evaluator.
#include <stdlib.h>

#include "device/cpu/work.h"
#include "eval/evaluate.h"

struct map {
    struct cpu_work work;
    struct lw_evaluator *evaluator;
    struct lw_op op;
    struct lw_expr identity;
};

static void run_map(const struct cpu_work *work, struct lw_pool *pool, const struct cpu_call *call)
{
    const struct map *map = (const struct map *)work;
    lw_evaluator_run(map->evaluator, pool, call->outputs[0], call->inputs, call->first_iteration,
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

static struct cpu_work *create(const struct lw_op *op, size_t threads, struct lw_error *error)
{
    (void)threads;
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

const struct cpu_op_kind cpu_map_kind = {.create = create};
