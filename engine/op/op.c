// Asks an op's descriptor the questions that have a default answer.
#include "op/descriptor.h"

const char *lw_op_label(const struct lw_op *op)
{
    const struct lw_op_descriptor *kind = lw_op_descriptor(op->kind);
    return kind->label ? kind->label(op) : kind->name;
}

bool lw_op_may_overwrite(const struct lw_op *op, size_t input)
{
    const struct lw_op_descriptor *kind = lw_op_descriptor(op->kind);
    return kind->may_overwrite && op->extra_output_count == 0 &&
           lw_view_coincides(&op->inputs[input], &op->output) && kind->may_overwrite(op, input);
}

bool lw_op_counts_iterations(struct lw_arena *arena, const struct lw_op *op)
{
    const struct lw_op_descriptor *kind = lw_op_descriptor(op->kind);
    return kind->counts_iterations && kind->counts_iterations(arena, op);
}

bool lw_op_only_moves_bytes(const struct lw_op *op)
{
    const struct lw_op_descriptor *kind = lw_op_descriptor(op->kind);
    return kind->only_moves_bytes && kind->only_moves_bytes(op);
}

int64_t lw_op_elements(const struct lw_op *op)
{
    const struct lw_op_descriptor *kind = lw_op_descriptor(op->kind);
    struct lw_shape domain = lw_op_domain(op);
    return kind->elements ? kind->elements(op) : lw_shape_count(&domain);
}

double lw_op_plan_bytes(const struct lw_op *op)
{
    const struct lw_op_descriptor *kind = lw_op_descriptor(op->kind);
    return kind->plan_bytes ? kind->plan_bytes(op) : 0;
}

bool lw_op_computes_in_double(struct lw_arena *arena, const struct lw_op *op)
{
    const struct lw_op_descriptor *kind = lw_op_descriptor(op->kind);
    bool found = false;
    for (size_t i = 0; i < lw_op_output_count(op); i++)
        found |= lw_dtype_is_double(lw_op_output(op, i)->dtype);
    for (size_t i = 0; i < op->input_count; i++)
        found |= lw_dtype_is_double(op->inputs[i].dtype);
    return !lw_op_only_moves_bytes(op) &&
           (found || (kind->has_inner_doubles && kind->has_inner_doubles(arena, op)));
}

void lw_op_resize(struct lw_op *op, int64_t iterations)
{
    const struct lw_op_descriptor *kind = lw_op_descriptor(op->kind);
    op->iterations = iterations;
    if (kind->resize_parts)
        kind->resize_parts(op);
}
