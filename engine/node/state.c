// What each kind of state allows, and the instructions that keep it.
#include "node/lowering.h"

static const char needs_last_result[] = "needs the result of the iteration before";
static const char may_be_skipped[] = "may be skipped in any iteration";

const struct lw_state_rules lw_state_rules[] = {
    [LW_STATE_HISTORY] = {.ungrouped = "needs the samples before its block",
                          .unsplit = "needs the samples before its block"},
    [LW_STATE_SCAN] = {.ungrouped = "carries a running value from block to block",
                       .unsplit = "depends on every sample before its block"},
    [LW_STATE_TOTAL] = {.ungrouped_if_guarded = may_be_skipped,
                        .is_salvaged = true,
                        .is_merged = true},
    [LW_STATE_WINDOW] = {.ungrouped_if_guarded = may_be_skipped,
                         .needs_ledger = true,
                         .unsplit_if_irregular = "may be skipped in any iteration, so no rank can "
                                                 "tell where its groups begin"},
    [LW_STATE_OPAQUE] = {.ungrouped = needs_last_result, .unsplit = "needs the iteration before"},
    [LW_STATE_CHOICE] = {.ungrouped = "chooses anew in each iteration", .needs_ledger = true},
    [LW_STATE_BUFFER] = {.ungrouped = needs_last_result,
                         .unsplit = "leaves its result in a buffer for the next iteration",
                         .instead = "to sum over the iterations, use an Accumulate"},
};

// Adds a state to the step. Its contents are undefined.
static struct lw_state *declare(struct lw_builder *builder, enum lw_state_kind kind,
                                enum lw_dtype dtype, const struct lw_shape *shape)
{
    struct lw_state *state = LW_NEW(builder->arena, struct lw_state);
    state->rules = &lw_state_rules[kind];
    state->stored = lw_lowering_reserve(builder->lowering, LW_LIFETIME_STATE,
                                        lw_view_dense(dtype, shape), NULL);
    LW_PUSH(builder->arena, builder->lowering->step->states, state);
    return state;
}

// The instruction that makes `fresh`, which nothing else reads, writes it straight into the state
// if it can.
static void update(struct lw_lowering *lowering, struct lw_operand state, struct lw_operand fresh)
{
    if (!lw_instruction_may_overwrite(fresh.value->maker, state.value))
        fresh = lw_lowering_copy(lowering, fresh);
    fresh.value->maker->output = state.value;
}

// Outside a loop the node runs once and needs no phases, so a salvaged total can pass through it.
struct lw_operand lw_build_state(struct lw_builder *builder, enum lw_state_kind kind,
                                 enum lw_dtype dtype, const struct lw_shape *shape,
                                 struct lw_operand seed)
{
    struct lw_lowering *lowering = builder->lowering;
    const struct lw_expr *zero = lw_expr_constant(builder->arena, (struct lw_number){0}, dtype);
    lowering->state = declare(builder, kind, dtype, shape)->stored;
    lowering->phase = lowering->step->loop ? LW_PHASE_FIRST : LW_PHASE_ALWAYS;
    update(lowering, lowering->state,
           seed.value ? lw_build_copy(builder, seed) : lw_build_map(builder, shape, zero, NULL, 0));
    lowering->phase = LW_PHASE_ALWAYS;
    return lowering->state;
}

void lw_build_update(struct lw_builder *builder, struct lw_operand state, struct lw_operand next)
{
    LW_PUSH(builder->arena, builder->lowering->updates, (struct lw_update){state, next});
}

void lw_lowering_finish(struct lw_lowering *lowering)
{
    lowering->phase = LW_PHASE_ALWAYS;
    LW_EACH (each, lowering->updates)
        update(lowering, each->state, lw_lowering_copy(lowering, each->next));
}

// `count` samples of the history followed by the block, from the index `from` on. If `from` is no
// value, they are the last `count`.
static struct lw_operand join(struct lw_builder *builder, struct lw_operand history,
                              struct lw_operand block, int64_t count, struct lw_operand from)
{
    struct lw_arena *arena = builder->arena;
    enum lw_dtype dtype = block.view.dtype;
    int axis = block.view.shape.rank - 1;
    int64_t length = history.view.shape.extent[axis];
    int64_t spare = length + block.view.shape.extent[axis] - count;
    const struct lw_expr *at =
        lw_expr_binary(arena, LW_EXPR_ADD, lw_expr_index(arena, axis),
                       from.value ? lw_expr_input(arena, 2, LW_I64)
                                  : lw_expr_integer(arena, (uint64_t)spare, LW_I64));
    const struct lw_expr *sample =
        lw_expr_where(arena, lw_expr_with(arena, LW_EXPR_LESS, at, (uint64_t)length),
                      lw_expr_gather(arena, 0, dtype, at),
                      lw_expr_gather(arena, 1, dtype,
                                     lw_expr_with(arena, LW_EXPR_SUBTRACT, at, (uint64_t)length)));
    struct lw_operand inputs[] = {{history.value, lw_view_gather(&history.view, axis, count)},
                                  {block.value, lw_view_gather(&block.view, axis, count)},
                                  from};
    return lw_build_map(builder, &inputs[0].view.shape, sample, inputs, from.value ? 3 : 2);
}

struct lw_operand lw_build_history(struct lw_builder *builder, int64_t length,
                                   struct lw_operand block, struct lw_operand filled,
                                   struct lw_operand seed)
{
    struct lw_shape shape = block.view.shape;
    int64_t samples = shape.extent[shape.rank - 1];
    shape.extent[shape.rank - 1] = length;
    struct lw_operand history =
        lw_build_state(builder, LW_STATE_HISTORY, block.view.dtype, &shape, seed);
    lw_build_update(builder, history, join(builder, history, block, length, filled));
    return join(builder, history, block, length + samples, (struct lw_operand){0});
}

void lw_lowering_add_to_total(struct lw_lowering *lowering, const struct lw_state *state,
                              struct lw_operand item)
{
    struct lw_arena *arena = lowering->program->arena;
    struct lw_builder builder = {arena, .lowering = lowering};
    struct lw_operand total = state->stored;
    const struct lw_shape *shape = &total.view.shape;
    enum lw_dtype dtype = total.view.dtype;
    const struct lw_expr *x = lw_expr_cast(arena, lw_expr_input(arena, 0, item.view.dtype), dtype);
    const struct lw_expr *next =
        lw_expr_binary(arena, lw_fold_step(state->fold), lw_expr_input(arena, 1, dtype), x);
    lowering->phase = LW_PHASE_FIRST;
    update(lowering, total, lw_build_map(&builder, shape, x, &item, 1));
    lowering->phase = LW_PHASE_LATER;
    update(lowering, total,
           lw_build_map(&builder, shape, next, (struct lw_operand[]){item, total}, 2));
    lowering->phase = LW_PHASE_COMPLETE;
}

struct lw_operand lw_build_total(struct lw_builder *builder, enum lw_fold_kind fold,
                                 enum lw_dtype dtype, struct lw_operand item, int64_t window)
{
    struct lw_step *step = builder->lowering->step;
    step->window = window ? window : INT64_MAX;
    struct lw_state *total =
        declare(builder, lw_step_has_windows(step) ? LW_STATE_WINDOW : LW_STATE_TOTAL, dtype,
                &item.view.shape);
    total->fold = fold;
    lw_lowering_add_to_total(builder->lowering, total, item);
    return total->stored;
}

struct lw_operand lw_build_choice(struct lw_builder *builder, const char *key)
{
    struct lw_lowering *lowering = builder->lowering;
    struct lw_operand chosen =
        declare(builder, LW_STATE_CHOICE, builder->result->dtype, &builder->result->shape)->stored;
    lowering->step->kind = LW_STEP_SELECT;
    lowering->phase = LW_PHASE_CHOSEN;
    for (struct lw_operand input; (input = lw_build_input_at(builder, key, lowering->choice)).value;
         lowering->choice++)
        update(lowering, chosen, lw_build_copy(builder, input));
    lowering->phase = LW_PHASE_ALWAYS;
    return chosen;
}
