// Finds, copies and merges the values that outlast a loop's iterations.
#include <stdlib.h>
#include <string.h>

#include "mpi/protocol.h"

const struct lw_state *lw_step_total(const struct lw_step *step, size_t index)
{
    LW_EACH (state, step->states)
        if ((*state)->rules->is_merged && step->loop && !step->loop->loop && index-- == 0)
            return *state;
    return NULL;
}

// The readers tell which value leaves the loop. Its lifetime does not, if it was hoisted.
const struct lw_value *lw_step_export(const struct lw_step *step, size_t index)
{
    LW_EACH (item, step->instructions)
        LW_EACH_OUTPUT (output, *item) {
            const struct lw_value *value = *output;
            size_t readers = value->readers.count;
            if (value->maker == *item && readers > 0 &&
                !lw_step_within(value->readers.items[readers - 1]->step, lw_step_outermost(step)) &&
                index-- == 0)
                return value;
        }
    return NULL;
}

static bool copy(struct lw_runtime *runtime, const struct lw_value *value, enum lw_copy direction,
                 void *bytes, struct lw_error *error)
{
    const struct lw_memory *own = lw_runtime_memory(runtime, value, 0);
    if (value->bytes == 0)
        return true;
    if (own->bytes < value->bytes)
        return lw_fail(error, LW_CODE_OUT_OF_MEMORY, "there was no memory for its value");
    struct lw_memory host = {.host = bytes, .bytes = value->bytes};
    const struct lw_memory *to = direction == LW_COPY_TO_HOST ? &host : own;
    const struct lw_memory *from = direction == LW_COPY_TO_HOST ? own : &host;
    if (value->buffer)
        return lw_runtime_copy(runtime, value->buffer->device, direction, to, from, value->bytes,
                               error);
    memcpy(to->host, from->host, value->bytes);
    return true;
}

void *lw_value_fetch(struct lw_runtime *runtime, const struct lw_value *value,
                     struct lw_error *error)
{
    void *bytes = lw_host_alloc(value->bytes, error);
    if (bytes && copy(runtime, value, LW_COPY_TO_HOST, bytes, error))
        return bytes;
    free(bytes);
    return NULL;
}

bool lw_value_store(struct lw_runtime *runtime, const struct lw_value *value, void *bytes,
                    struct lw_error *error)
{
    return copy(runtime, value, LW_COPY_TO_DEVICE, bytes, error);
}

struct merger {
    struct lw_arena *arena;
    const struct lw_state *total;
    struct lw_view views[2];
    struct lw_op op;
};

static void describe_merger(void *context)
{
    struct merger *merger = context;
    const struct lw_view *stored = &merger->total->stored.view;
    enum lw_dtype dtype = stored->dtype;
    struct lw_shape row = {1, {lw_shape_count(&stored->shape)}};
    merger->views[0] = merger->views[1] = lw_view_dense(dtype, &row);
    merger->op = (struct lw_op){LW_OP_MAP, merger->views[0], merger->views, 2, .iterations = 1};
    merger->op.map = lw_expr_binary(merger->arena, lw_fold_step(merger->total->fold),
                                    lw_expr_input(merger->arena, 0, dtype),
                                    lw_expr_input(merger->arena, 1, dtype));
}

bool lw_total_merge(struct lw_runtime *runtime, const struct lw_state *total, const void *later,
                    struct lw_error *error)
{
    struct merger merger = {runtime->plan->program.arena, .total = total};
    const struct lw_value *stored = total->stored.value;
    if (stored->bytes == 0)
        return true;
    if (!lw_arena_guard(merger.arena, describe_merger, &merger))
        return lw_fail_memory(error);
    struct lw_evaluator *evaluator = lw_evaluator_create(&merger.op, error);
    void *own = evaluator ? lw_value_fetch(runtime, stored, error) : NULL;
    if (own)
        lw_evaluator_run(evaluator, runtime->pool, own, (const void *[]){own, later}, 0, 1, 1);
    bool merged = own && lw_value_store(runtime, stored, own, error);
    free(own);
    lw_evaluator_destroy(evaluator);
    return merged;
}
