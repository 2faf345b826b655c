#include "op/map_trial.h"

#include <math.h>

#include "op/reference.h"

static int64_t index_along(const struct lw_shape *domain, int axis, int64_t flat)
{
    for (int inner = domain->rank - 1; inner > axis; inner--)
        flat /= domain->extent[inner];
    return axis < 0 ? flat : flat % domain->extent[axis];
}

static number gathered(const struct trial *trial, size_t input, int64_t flat, long double steps)
{
    const struct lw_view *view = &trial->views[input];
    int64_t held = (int64_t)fminl(fmaxl(steps, 0), view->gather_extent - 1);
    return element_load(view->dtype, trial->inputs[input],
                        element_index(view, flat) + held * view->gather_stride);
}

static number evaluate_leaf(const struct trial *trial, const struct lw_expr *expr, int64_t flat)
{
    if (expr->kind == LW_EXPR_INPUT)
        return trial_input(trial, expr->input, flat);
    if (expr->kind == LW_EXPR_CONSTANT)
        return reference_cast(expr->dtype, number_from(expr->constant.real, expr->constant.imag));
    if (expr->kind == LW_EXPR_INTEGER)
        return reference_wrap(expr->dtype, expr->integer);
    if (expr->kind == LW_EXPR_END)
        return trial->end_iteration;
    struct lw_shape domain = lw_op_domain(&trial->op);
    if (expr->kind == LW_EXPR_INDEX)
        return index_along(&domain, expr->axis, flat);
    return trial->first_iteration + index_along(&domain, -1, flat);
}

// LW_EXPR_SWAP_BYTES has no meaning for a number, so its tests say what to expect.
static number evaluate(const struct trial *trial, const struct lw_expr *expr, int64_t flat)
{
    if (!expr->args[0])
        return evaluate_leaf(trial, expr, flat);
    number a = evaluate(trial, expr->args[0], flat);
    if (expr->kind == LW_EXPR_WHERE)
        return evaluate(trial, expr->args[a != 0 ? 1 : 2], flat);
    number b = expr->args[1] ? evaluate(trial, expr->args[1], flat) : 0;
    switch (expr->kind) {
    case LW_EXPR_CAST:
        return reference_cast(expr->dtype, a);
    case LW_EXPR_COMPLEX:
        return number_from(creall(a), creall(b));
    case LW_EXPR_SCALE:
        return reference_cast(expr->dtype, a * creall(b));
    case LW_EXPR_GATHER:
        return gathered(trial, expr->input, flat, creall(a));
    default:
        return reference_cast(expr->dtype,
                              reference_operator(expr->kind, expr->args[0]->dtype, a, b));
    }
}

static number fold(const struct trial *trial, int64_t element)
{
    const struct lw_op *op = &trial->op;
    enum lw_expr_kind kind = op->fold.kind == LW_FOLD_SUM   ? LW_EXPR_ADD
                             : op->fold.kind == LW_FOLD_MIN ? LW_EXPR_MIN
                                                            : LW_EXPR_MAX;
    int64_t count = lw_shape_count(&op->fold.shape);
    number result = evaluate(trial, op->map, element * count);
    int64_t changed_at = 0;
    for (int64_t i = 1; i < count; i++) {
        number next = evaluate(trial, op->map, element * count + i);
        next = reference_operator(kind, op->map->dtype, result, next);
        if (next != result && !isnan(creall(result)))
            changed_at = i;
        result = next;
    }
    return op->fold.kind == LW_FOLD_ARGMAX ? changed_at : result;
}

void expect_map(struct trial *trial, const struct lw_expr *expr)
{
    trial->op.map = expr;
    for (int64_t i = 0; i < trial_count(trial); i++)
        trial_expect(trial, i, fold(trial, i));
}

void check_map(struct trial *trial, const struct lw_expr *expr)
{
    expect_map(trial, expr);
    trial_check(trial);
}

const struct lw_expr *add_input(struct trial *trial, struct lw_view view)
{
    trial_add_input(trial, view);
    return lw_expr_input(test_arena, trial->op.input_count - 1, view.dtype);
}

const struct lw_expr *add_dense_input(struct trial *trial, enum lw_dtype dtype)
{
    struct lw_shape domain = lw_op_domain(&trial->op);
    return add_input(trial, lw_view_dense(dtype, &domain));
}

const struct lw_expr *binary(enum lw_expr_kind kind, const struct lw_expr *a,
                             const struct lw_expr *b)
{
    return lw_expr_binary(test_arena, kind, a, b);
}

const struct lw_expr *integer(int64_t value)
{
    return lw_expr_integer(test_arena, (uint64_t)value, LW_I64);
}

const struct lw_expr *one_for_each_row(const struct lw_expr *const *rows, size_t count)
{
    const struct lw_expr *row = lw_expr_index(test_arena, 0);
    const struct lw_expr *choice = rows[0];
    for (size_t i = 1; i < count; i++)
        choice = lw_expr_where(test_arena, binary(LW_EXPR_EQUAL, row, integer((int64_t)i)), rows[i],
                               choice);
    return choice;
}

struct lw_shape random_shape(void)
{
    static const int64_t extents[] = {1, 2, 3, 5, 8, 17, 64, 131};
    struct lw_shape shape = {.rank = (int)random_below(&trial_random, LW_MAX_RANK + 1)};
    int64_t room = 20000;
    for (int axis = 0; axis < shape.rank; axis++) {
        int64_t extent =
            extents[random_below(&trial_random, shape.rank > 4 ? 4 : LW_COUNT(extents))];
        shape.extent[axis] = extent <= room ? extent : 1;
        room /= shape.extent[axis];
    }
    return shape;
}

struct lw_view random_view(enum lw_dtype dtype, const struct lw_shape *shape)
{
    static const int64_t steps[] = {1, 1, 1, 1, 0, -1, 2};
    int order[LW_MAX_RANK] = {0};
    for (int axis = 0; axis < shape->rank; axis++) {
        int64_t place = random_below(&trial_random, axis + 1);
        order[axis] = order[place];
        order[place] = axis;
    }
    struct lw_view view = {
        .dtype = dtype, .shape = *shape, .offset = random_below(&trial_random, 3)};
    int64_t span = 1;
    for (int i = 0; i < shape->rank; i++) {
        int64_t stride = span * steps[random_below(&trial_random, LW_COUNT(steps))];
        int64_t reach = (shape->extent[order[i]] - 1) * stride;
        view.stride[order[i]] = stride;
        view.offset -= reach < 0 ? reach : 0;
        span += reach < 0 ? -reach : reach;
    }
    view.iteration_stride = span * random_below(&trial_random, 4) / 2;
    return view;
}
