#include "op/descriptor.h"

static const char *check(struct lw_arena *arena, const struct lw_op *op)
{
    (void)arena;
    const struct lw_view *input = op->inputs;
    if (op->input_count != 1 || !lw_view_is_dense(input) || op->in_place)
        return "a copy takes one dense input in other memory";
    if (lw_shape_bytes(&input->shape, input->dtype) !=
        lw_shape_bytes(&op->output.shape, op->output.dtype))
        return "a copy's two sides differ in size";
    return NULL;
}

static void sign(struct lw_op_clone *clone, struct lw_op *op)
{
    LW_SIGN(clone, op->copy);
}

static const char *label(const struct lw_op *op)
{
    return (const char *[]){"download", "upload", "copy"}[op->copy];
}

static bool only_moves_bytes(const struct lw_op *op)
{
    (void)op;
    return true;
}

const struct lw_op_descriptor lw_copy_descriptor = {
    .name = "copy",
    .check = check,
    .sign = sign,
    .label = label,
    .only_moves_bytes = only_moves_bytes,
};
