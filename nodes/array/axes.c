#include "nodes/array/axes.h"

#include <inttypes.h>

const struct lw_port lw_array_ports[] = {{.key = "in", .help = "The array."}, LW_RESULT_PORTS, {0}};

int lw_find_axis(struct lw_infer *infer, const char *key, const struct lw_argument *input,
                 int64_t axis)
{
    int rank = input->array.shape.rank;
    if (axis >= -rank && axis < rank)
        return (int)(axis < 0 ? axis + rank : axis);
    lw_infer_error(infer, key, "'%s' is %s, which has no axis %" PRId64, input->from,
                   lw_array_phrase(&input->array).text, axis);
    lw_note_input(infer, input);
    if (rank == 0)
        lw_diagnose_fix(infer->diagnostics, "give it one with a Reshape to [1]");
    else
        lw_diagnose_fix(infer->diagnostics, "name an axis from %d to %d", -rank, rank - 1);
    return -1;
}

bool lw_lengthen_axis(struct lw_infer *infer, struct lw_array *array, int axis, int64_t more)
{
    int64_t *extent = &array->shape.extent[axis];
    if (!__builtin_add_overflow(*extent, more, extent))
        return true;
    lw_infer_error(infer, NULL, "the length of axis %d overflows 63 bits", axis);
    return false;
}

void lw_note_input(struct lw_infer *infer, const struct lw_argument *input)
{
    lw_diagnose_note(infer->diagnostics, input->from_at, "'%s' is here", input->from);
}

const struct lw_axis *lw_stepped_coordinates(struct lw_arena *arena, const struct lw_axis *labels,
                                             int64_t first, int64_t step)
{
    if (!labels || labels->names)
        return NULL;
    struct lw_axis stepped = {.start = labels->start + (double)first * labels->step,
                              .step = (double)step * labels->step,
                              .drift = labels->drift,
                              .unit = labels->unit};
    return lw_arena_copy(arena, &stepped, sizeof stepped);
}

const struct lw_axis *lw_named_axis(struct lw_arena *arena, const char *const *names)
{
    return lw_arena_copy(arena, &(struct lw_axis){.names = names}, sizeof(struct lw_axis));
}

struct lw_operand lw_reshaped(struct lw_builder *builder, struct lw_operand input,
                              const struct lw_shape *shape)
{
    input = lw_build_apply(builder, lw_expr_input(builder->arena, 0, input.view.dtype), input);
    input.view = lw_view_reshape(&input.view, shape);
    return input;
}

const struct lw_expr *lw_index_from(struct lw_arena *arena, int axis, int64_t origin)
{
    const struct lw_expr *index = lw_expr_index(arena, axis);
    return origin ? lw_expr_with(arena, LW_EXPR_SUBTRACT, index, (uint64_t)origin) : index;
}

const struct lw_expr *lw_index_below(struct lw_arena *arena, int axis, int64_t end)
{
    return lw_expr_with(arena, LW_EXPR_LESS, lw_expr_index(arena, axis), (uint64_t)end);
}
