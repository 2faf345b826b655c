#include "eval/evaluate.h"

#include "eval/rewrite.h"
#include "eval/tile.h"

enum {
    TASK_COST = 256 * 1024 // elements times steps; less is not worth waking a thread for
};

struct program {
    const struct lw_op *op;
    struct lw_steps steps;
};

struct table {
    struct program program;
    void *values;
};

struct variant {
    struct program rest;
    struct table *tables;
    size_t table_count;
};

struct lw_evaluator {
    struct lw_arena *arena; // holds the evaluator too
    const struct lw_op *map;
    const struct lw_unmasked *unmasked; // or NULL
    struct variant as_given, without_masks;
    const struct variant *current; // for the latest lw_evaluator_begin
    int64_t end_iteration;         // of the same call
};

struct creation {
    struct lw_arena *arena;
    const struct lw_op *op;
    struct lw_error *error;
    struct lw_evaluator *evaluator;
};

static bool compile(const struct creation *creation, const struct lw_op *op,
                    struct program *program)
{
    program->op = op;
    return lw_steps_compile(creation->arena, op, &program->steps, creation->error);
}

static bool compile_variant(const struct creation *creation, const struct lw_op *map,
                            struct variant *variant)
{
    const struct lw_hoisted *hoisted = lw_hoist(creation->arena, map);
    variant->tables = LW_NEW_ARRAY(creation->arena, struct table, hoisted->table_count);
    variant->table_count = hoisted->table_count;
    for (size_t i = 0; i < hoisted->table_count; i++) {
        const struct lw_op *op = &hoisted->tables[i];
        variant->tables[i].values =
            lw_arena_alloc(creation->arena, lw_view_reach(&op->output, op->iterations), 1);
        if (!compile(creation, op, &variant->tables[i].program))
            return false;
    }
    return compile(creation, &hoisted->rest, &variant->rest);
}

static void create(void *context)
{
    struct creation *creation = context;
    struct lw_evaluator *evaluator = LW_NEW(creation->arena, struct lw_evaluator);
    const struct lw_unmasked *unmasked = lw_unmask(creation->arena, creation->op);
    *evaluator =
        (struct lw_evaluator){.arena = creation->arena, .map = creation->op, .unmasked = unmasked};
    if (compile_variant(creation, creation->op, &evaluator->as_given) &&
        (!unmasked || compile_variant(creation, &unmasked->map, &evaluator->without_masks)))
        creation->evaluator = evaluator;
}

struct lw_evaluator *lw_evaluator_create(const struct lw_op *map, struct lw_error *error)
{
    struct creation creation = {.arena = lw_arena_create(), .op = map, .error = error};
    if (!creation.arena || !lw_arena_guard(creation.arena, create, &creation))
        (void)lw_fail_memory(error);
    if (!creation.evaluator)
        lw_arena_destroy(creation.arena);
    return creation.evaluator;
}

void lw_evaluator_destroy(struct lw_evaluator *evaluator)
{
    if (evaluator)
        lw_arena_destroy(evaluator->arena);
}

static void map_tile(struct lw_registers *registers, int64_t index)
{
    const struct lw_evaluation *evaluation = registers->evaluation;
    struct lw_tile tile;
    lw_tiling_locate(&evaluation->tiling, index, &tile);
    size_t operand = evaluation->steps->operands.output;
    size_t size = lw_dtype_size(evaluation->op->output.dtype);
    char *output = evaluation->output + tile.start[operand] * (int64_t)size;
    struct lw_pitch pitch = lw_tiling_pitch(&evaluation->tiling, operand);
    const void *result =
        lw_evaluate_tile(registers, &tile, lw_tile_is_dense(&tile, pitch) ? output : NULL);
    if (result != output)
        lw_copy_rectangle(output, pitch.row, result, (struct lw_pitch){tile.columns, 1}, tile.rows,
                          tile.columns, size);
}

// A task takes whole folds.
static int64_t task_tiles(const struct lw_evaluation *evaluation)
{
    int64_t fold_count = evaluation->tiling.fold_count;
    return roundup(evaluation->tiles_per_task, fold_count);
}

static void run_task(void *context, size_t task)
{
    const struct lw_evaluation *evaluation = context;
    const struct lw_tiling *tiling = &evaluation->tiling;
    struct lw_registers registers;
    lw_registers_init(&registers, evaluation);
    int64_t first = (int64_t)task * task_tiles(evaluation);
    int64_t end = first + task_tiles(evaluation);
    for (int64_t i = first; i < end && i < tiling->count; i += tiling->fold_count) {
        if (evaluation->op->fold.kind == LW_FOLD_NONE)
            map_tile(&registers, i);
        else
            lw_fold_tiles(&registers, i);
    }
}

static void run_program(const struct program *program, struct lw_pool *pool,
                        const struct lw_map_part *part, int64_t end_iteration)
{
    const struct lw_op *op = program->op;
    const struct lw_steps *steps = &program->steps;
    struct lw_evaluation evaluation = {.op = op,
                                       .steps = steps,
                                       .pool = pool,
                                       .output = part->output,
                                       .inputs = part->inputs,
                                       .first_iteration = part->first_iteration,
                                       .end_iteration = end_iteration};
    struct lw_tile_limits limits = {.area = steps->tile, .fold_columns = lw_fold_columns(op)};
    lw_tiling_plan(&evaluation.tiling, op, &steps->operands, &part->box, part->local_inputs,
                   limits);
    int64_t tile_cost = evaluation.tiling.area * (int64_t)(steps->list.count + 1);
    evaluation.tiles_per_task = TASK_COST / tile_cost + 1;
    int64_t tasks = (evaluation.tiling.count - 1) / task_tiles(&evaluation) + 1;
    lw_pool_for(pool, (size_t)tasks, run_task, &evaluation);
}

static struct lw_map_part whole_call(const struct lw_op *map, void *output,
                                     const void *const *inputs, int64_t first_iteration,
                                     int64_t iterations)
{
    struct lw_shape domain = lw_op_domain(map);
    return (struct lw_map_part){.box = lw_box_whole(&domain, iterations),
                                .output = output,
                                .inputs = inputs,
                                .first_iteration = first_iteration};
}

void lw_evaluator_begin(struct lw_evaluator *evaluator, struct lw_pool *pool,
                        const void *const *inputs, int64_t first_iteration, int64_t iterations,
                        int64_t end_iteration)
{
    bool is_whole = evaluator->unmasked && !lw_masks_hide(evaluator->unmasked, inputs, iterations);
    evaluator->current = is_whole ? &evaluator->without_masks : &evaluator->as_given;
    evaluator->end_iteration = end_iteration;
    for (size_t i = 0; i < evaluator->current->table_count; i++) {
        const struct table *table = &evaluator->current->tables[i];
        const struct lw_op *op = table->program.op;
        struct lw_map_part all = whole_call(op, table->values, inputs, first_iteration,
                                            op->iterations > 1 ? iterations : 1);
        run_program(&table->program, pool, &all, end_iteration);
    }
}

void lw_evaluator_run_part(const struct lw_evaluator *evaluator, struct lw_pool *pool,
                           const struct lw_map_part *part)
{
    const struct variant *variant = evaluator->current;
    const void *inputs[LW_MAX_INPUTS];
    size_t given = evaluator->map->input_count;
    for (size_t i = 0; i < given + variant->table_count; i++)
        inputs[i] = i < given ? part->inputs[i] : variant->tables[i - given].values;
    struct lw_map_part with_tables = *part;
    with_tables.inputs = inputs;
    run_program(&variant->rest, pool, &with_tables, evaluator->end_iteration);
}

void lw_evaluator_run(struct lw_evaluator *evaluator, struct lw_pool *pool, void *output,
                      const void *const *inputs, int64_t first_iteration, int64_t iterations,
                      int64_t end_iteration)
{
    if (iterations == 0 || lw_shape_count(&evaluator->map->output.shape) == 0)
        return;
    struct lw_map_part all =
        whole_call(evaluator->map, output, inputs, first_iteration, iterations);
    lw_evaluator_begin(evaluator, pool, inputs, first_iteration, iterations, end_iteration);
    lw_evaluator_run_part(evaluator, pool, &all);
}
