#include "op/evaluator_steps.h"

enum {
    CACHE_LINE = 64
};

// Adds the steps of a tree, arguments first and shared branches once. Until registers are
// assigned, `args` are step numbers.
static size_t add_steps(struct lw_arena *arena, struct lw_steps *steps, const struct lw_expr *expr)
{
    for (size_t i = 0; i < steps->list.count; i++)
        if (steps->list.items[i].expr == expr)
            return i;
    struct lw_evaluator_step step = {.expr = expr, .size = lw_dtype_size(expr->dtype)};
    for (size_t i = 0; i < LW_COUNT(expr->args) && expr->args[i]; i++)
        step.args[i] = add_steps(arena, steps, expr->args[i]);
    if (expr->args[0])
        step.loop = lw_operator_loop(expr);
    if (expr->kind == LW_EXPR_CONSTANT) {
        const void *args[LW_COUNT(expr->args)] = {&expr->constant};
        lw_cast_loop(LW_C128, expr->dtype)(&step.constant, args, 1);
    }
    LW_PUSH(arena, steps->list, step);
    return steps->list.count - 1;
}

// For each step, the last one that reads its result.
static size_t *find_last_readers(struct lw_arena *arena, const struct lw_steps *steps)
{
    size_t *last_reader = LW_NEW_ARRAY(arena, size_t, steps->list.count);
    for (size_t index = 0; index < steps->list.count; index++) {
        const struct lw_evaluator_step *step = &steps->list.items[index];
        for (size_t i = 0; i < LW_COUNT(step->args) && step->expr->args[i]; i++)
            last_reader[step->args[i]] = index;
    }
    return last_reader;
}

// Returns how many registers that takes.
static size_t assign_registers(struct lw_arena *arena, struct lw_steps *steps)
{
    struct lw_evaluator_step *list = steps->list.items;
    const size_t *last_reader = find_last_readers(arena, steps);
    size_t *busy_until = LW_NEW_ARRAY(arena, size_t, steps->list.count);
    size_t count = 0;
    for (size_t index = 0; index < steps->list.count; index++) {
        struct lw_evaluator_step *step = &list[index];
        bool constant = step->expr->kind == LW_EXPR_CONSTANT;
        step->result = constant ? count : 0;
        while (step->result < count && busy_until[step->result] >= index)
            step->result++;
        count += step->result == count;
        busy_until[step->result] = constant ? SIZE_MAX : last_reader[index];
        for (size_t i = 0; i < LW_COUNT(step->args); i++)
            step->args[i] = list[step->args[i]].result;
    }
    return count;
}

bool lw_steps_compile(struct lw_arena *arena, const struct lw_expr *expr, struct lw_steps *steps,
                      struct lw_error *error)
{
    *steps = (struct lw_steps){0};
    add_steps(arena, steps, expr);
    size_t widest = 1;
    LW_EACH (step, steps->list) {
        if (step->expr->args[0] && !step->loop)
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "internal error: an operator cannot take %s",
                           lw_dtype_name(step->expr->args[0]->dtype));
        widest = step->size > widest ? step->size : widest;
    }
    size_t registers = assign_registers(arena, steps);
    if (registers == 0 || registers > LW_MAX_REGISTERS)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "the expression holds %zu values at once and the limit is %d; split it",
                       registers, LW_MAX_REGISTERS);
    steps->register_bytes = LW_REGISTER_FILE_BYTES / registers / CACHE_LINE * CACHE_LINE;
    steps->tile = (int64_t)(steps->register_bytes / widest);
    return true;
}
