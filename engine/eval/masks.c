// Finds the masks for short blocks in a map, so that a call with none can leave them out.
#include "eval/rewrite.h"

// The greatest value of an index, an integer, or sums and products of them. Otherwise negative.
static int64_t greatest(const struct lw_term *term, const int64_t *earlier,
                        const struct lw_shape *domain)
{
    const struct lw_expr *expr = term->expr;
    if (expr->dtype != LW_I64)
        return -1;
    if (expr->kind == LW_EXPR_INDEX)
        return domain->extent[expr->axis] - 1;
    if (expr->kind == LW_EXPR_INTEGER)
        return (int64_t)expr->integer;
    if (expr->kind != LW_EXPR_ADD && expr->kind != LW_EXPR_MULTIPLY)
        return -1;
    int64_t a = earlier[term->args[0]];
    int64_t b = earlier[term->args[1]];
    int64_t result;
    bool overflows = expr->kind == LW_EXPR_ADD ? __builtin_add_overflow(a, b, &result)
                                               : __builtin_mul_overflow(a, b, &result);
    return a < 0 || b < 0 || overflows ? -1 : result;
}

static bool is_count(const struct lw_op *map, const struct lw_expr *expr)
{
    if (expr->kind != LW_EXPR_INPUT)
        return false;
    const struct lw_view *view = &map->inputs[expr->input];
    for (int axis = 0; axis < view->shape.rank; axis++)
        if (view->stride[axis] != 0)
            return false;
    return true;
}

const struct lw_unmasked *lw_unmask(struct lw_arena *arena, const struct lw_op *map)
{
    struct lw_shape domain = lw_op_domain(map);
    lw_terms terms = lw_terms_of(arena, map->map);
    int64_t *last = LW_NEW_ARRAY(arena, int64_t, terms.count);
    const struct lw_expr **made = LW_NEW_ARRAY(arena, const struct lw_expr *, terms.count);
    struct lw_unmasked result = {.map = *map};
    for (size_t place = 0; place < terms.count; place++) {
        const struct lw_term *term = &terms.items[place];
        const struct lw_term *test = &terms.items[term->arg_count ? term->args[0] : place];
        last[place] = greatest(term, last, &domain);
        if (term->expr->kind == LW_EXPR_WHERE && test->expr->kind == LW_EXPR_LESS &&
            last[test->args[0]] >= 0 && is_count(map, test->expr->args[1])) {
            struct lw_mask mask = {test->expr->args[1]->input, last[test->args[0]]};
            LW_PUSH(arena, result.masks, mask);
            made[place] = made[term->args[1]];
            continue;
        }
        struct lw_expr *copy = lw_arena_copy(arena, term->expr, sizeof *copy);
        for (size_t i = 0; i < term->arg_count; i++)
            copy->args[i] = made[term->args[i]];
        made[place] = copy;
    }
    result.map.map = made[terms.count - 1];
    return result.masks.count ? lw_arena_copy(arena, &result, sizeof result) : NULL;
}

bool lw_masks_hide(const struct lw_unmasked *unmasked, const void *const *inputs,
                   int64_t iterations)
{
    LW_EACH (mask, unmasked->masks) {
        const struct lw_view *view = &unmasked->map.inputs[mask->input];
        const int64_t *counts = inputs[mask->input];
        for (int64_t i = 0; i < iterations; i++)
            if (counts[view->offset + i * view->iteration_stride] <= mask->last)
                return true;
    }
    return false;
}
