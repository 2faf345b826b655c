#include "op/evaluate.h"

#include <stdalign.h>

#include "op/evaluator_steps.h"
#include "op/tiling.h"

enum {
    TASK_BYTES = 512 * 1024 // of output; less is not worth waking a thread for
};

struct lw_evaluator {
    struct lw_arena *arena; // holds the evaluator too
    const struct lw_op *op;
    struct lw_steps steps;
};

// One call, shared by its tasks.
struct run {
    const struct lw_steps *steps;
    struct lw_tiling tiling;
    int64_t tiles_per_task;
    char *output;
    const void *const *inputs;
};

// One task's, on its stack.
struct registers {
    alignas(64) char storage[LW_REGISTER_FILE_BYTES];
    const void *value[LW_MAX_REGISTERS]; // in the storage, or in an operand that needs no copy
};

struct creation {
    struct lw_arena *arena;
    const struct lw_op *op;
    struct lw_error *error;
    struct lw_evaluator *evaluator;
};

static void create(void *context)
{
    struct creation *creation = context;
    struct lw_evaluator *evaluator = LW_NEW(creation->arena, struct lw_evaluator);
    *evaluator = (struct lw_evaluator){.arena = creation->arena, .op = creation->op};
    if (lw_steps_compile(creation->arena, creation->op->map, &evaluator->steps, creation->error))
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

static void *storage_of(const struct run *run, struct registers *registers,
                        const struct lw_evaluator_step *step)
{
    return registers->storage + step->result * run->steps->register_bytes;
}

static bool is_dense(const struct lw_tile *tile, struct lw_pitch pitch)
{
    return (tile->columns == 1 || pitch.column == 1) &&
           (tile->rows == 1 || pitch.row == tile->columns);
}

// Where the input's tile is to be had densely: as it lies, or gathered `into` a place.
static const void *load(const struct run *run, const struct lw_evaluator_step *step,
                        const struct lw_tile *tile, void *into)
{
    size_t input = step->expr->input;
    const char *from = (const char *)run->inputs[input] + tile->start[input] * (int64_t)step->size;
    struct lw_pitch pitch = lw_tiling_pitch(&run->tiling, input);
    if (is_dense(tile, pitch))
        return from;
    lw_copy_rectangle(into, tile->columns, from, pitch, tile->rows, tile->columns, step->size);
    return into;
}

static void run_step(const struct run *run, struct registers *registers,
                     const struct lw_evaluator_step *step, const struct lw_tile *tile, void *into)
{
    if (step->loop) {
        const void *args[] = {registers->value[step->args[0]], registers->value[step->args[1]]};
        step->loop(into, args, (size_t)(tile->rows * tile->columns));
        registers->value[step->result] = into;
    } else if (step->expr->kind == LW_EXPR_INPUT) {
        registers->value[step->result] = load(run, step, tile, into);
    }
}

static void run_tile(const struct run *run, struct registers *registers, const struct lw_tile *tile)
{
    const struct lw_evaluator_step *last = &run->steps->list.items[run->steps->list.count - 1];
    for (const struct lw_evaluator_step *step = run->steps->list.items; step < last; step++)
        run_step(run, registers, step, tile, storage_of(run, registers, step));

    char *output = run->output + tile->start[LW_TILING_OUTPUT] * (int64_t)last->size;
    struct lw_pitch pitch = lw_tiling_pitch(&run->tiling, LW_TILING_OUTPUT);
    run_step(run, registers, last, tile,
             is_dense(tile, pitch) ? output : storage_of(run, registers, last));
    const void *result = registers->value[last->result];
    if (result != output)
        lw_copy_rectangle(output, pitch.row, result, (struct lw_pitch){tile->columns, 1},
                          tile->rows, tile->columns, last->size);
}

static void fill_constants(const struct run *run, struct registers *registers)
{
    LW_EACH (step, run->steps->list) {
        void *storage = storage_of(run, registers, step);
        registers->value[step->result] = storage;
        if (step->expr->kind == LW_EXPR_CONSTANT)
            lw_copy_rectangle(storage, 0, &step->constant, (struct lw_pitch){0}, 1,
                              run->tiling.rows * run->tiling.columns, step->size);
    }
}

static void run_task(void *context, size_t task)
{
    const struct run *run = context;
    struct registers registers;
    fill_constants(run, &registers);
    int64_t first = (int64_t)task * run->tiles_per_task;
    for (int64_t i = first; i < first + run->tiles_per_task && i < run->tiling.count; i++) {
        struct lw_tile tile;
        lw_tiling_locate(&run->tiling, i, &tile);
        run_tile(run, &registers, &tile);
    }
}

void lw_evaluator_run(const struct lw_evaluator *evaluator, struct lw_pool *pool, void *output,
                      const void *const *inputs, int64_t first_iteration, int64_t iterations)
{
    (void)first_iteration;
    const struct lw_op *op = evaluator->op;
    if (iterations == 0 || lw_shape_count(&op->output.shape) == 0)
        return;
    struct run run = {.steps = &evaluator->steps, .output = output, .inputs = inputs};
    lw_tiling_plan(&run.tiling, op, iterations, evaluator->steps.tile);
    int64_t size = (int64_t)lw_dtype_size(op->output.dtype);
    run.tiles_per_task = TASK_BYTES / (run.tiling.rows * run.tiling.columns * size);
    int64_t tasks = (run.tiling.count + run.tiles_per_task - 1) / run.tiles_per_task;
    lw_pool_for(pool, (size_t)tasks, run_task, &run);
}
