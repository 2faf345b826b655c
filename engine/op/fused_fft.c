#include "op/descriptor.h"

static bool stores_rows(const struct lw_op *store, const struct lw_view *spectrum)
{
    const struct lw_view *view = store->inputs;
    int run = store->output.shape.rank - 1;
    if (run < 0 || view->dtype != spectrum->dtype || view->shape.rank != spectrum->shape.rank ||
        view->gather_extent || view->iteration_stride != spectrum->iteration_stride)
        return false;
    int last = view->shape.rank - 1;
    for (int axis = 0; axis < last; axis++) {
        int seen = axis < run ? axis : axis + 1;
        if (view->shape.extent[seen] != spectrum->shape.extent[axis] ||
            (view->shape.extent[seen] > 1 && view->stride[seen] != spectrum->stride[axis]))
            return false;
    }
    return (view->stride[run] == 1 || view->shape.extent[run] == 1) &&
           view->offset + view->shape.extent[run] <= spectrum->shape.extent[last];
}

static const char *check_joints(const struct lw_op *op)
{
    const struct lw_op *load = op->fused.load;
    const struct lw_op *transform = op->fused.transform;
    const struct lw_op *store = op->fused.store;
    if (load->kind != LW_OP_MAP || load->fold.kind != LW_FOLD_NONE ||
        transform->kind != LW_OP_FFT || transform->fft.size.rank != 1 || store->kind != LW_OP_MAP)
        return "a fused FFT is not a map, a transform of one axis and a map";
    if (op->in_place || load->iterations != op->iterations ||
        transform->iterations != op->iterations || store->iterations != op->iterations)
        return "a fused FFT is in place, or its parts differ in their iterations";
    if (load->output.dtype != transform->inputs->dtype ||
        !lw_shape_equal(&load->output.shape, &transform->inputs->shape))
        return "a fused FFT's load does not give what is transformed";
    if (store->input_count == 0 || !stores_rows(store, &transform->output))
        return "a fused FFT's store does not read a run of each row";
    if (op->input_count != load->input_count + store->input_count - 1 ||
        !lw_view_coincides(&op->output, &store->output))
        return "a fused FFT's operands are not those of its parts";
    return NULL;
}

static const char *check(struct lw_arena *arena, const struct lw_op *op)
{
    const char *broken = lw_op_broken_rule(arena, op->fused.load);
    broken = broken ? broken : lw_op_broken_rule(arena, op->fused.transform);
    broken = broken ? broken : lw_op_broken_rule(arena, op->fused.store);
    return broken ? broken : check_joints(op);
}

static void sign(struct lw_op_clone *clone, struct lw_op *op)
{
    op->fused.load = lw_sign_op(clone, op->fused.load);
    op->fused.transform = lw_sign_op(clone, op->fused.transform);
    op->fused.store = lw_sign_op(clone, op->fused.store);
}

static const char *label(const struct lw_op *op)
{
    return op->fused.store->fold.kind ? "map, FFT, fold" : "map, FFT, map";
}

static bool counts_iterations(struct lw_arena *arena, const struct lw_op *op)
{
    return lw_op_counts_iterations(arena, op->fused.load) ||
           lw_op_counts_iterations(arena, op->fused.store);
}

static bool has_inner_doubles(struct lw_arena *arena, const struct lw_op *op)
{
    return lw_op_computes_in_double(arena, op->fused.load) ||
           lw_op_computes_in_double(arena, op->fused.store);
}

static int64_t elements(const struct lw_op *op)
{
    return lw_op_elements(op->fused.load);
}

static double plan_bytes(const struct lw_op *op)
{
    return lw_op_plan_bytes(op->fused.transform);
}

// The parts belong to this op alone.
static void resize_parts(const struct lw_op *op)
{
    lw_op_resize((struct lw_op *)op->fused.load, op->iterations);
    lw_op_resize((struct lw_op *)op->fused.transform, op->iterations);
    lw_op_resize((struct lw_op *)op->fused.store, op->iterations);
}

const struct lw_op_descriptor lw_fused_fft_descriptor = {
    .name = "fused FFT",
    .check = check,
    .sign = sign,
    .takes_strides = true,
    .is_single_pass = true,
    .label = label,
    .counts_iterations = counts_iterations,
    .has_inner_doubles = has_inner_doubles,
    .elements = elements,
    .plan_bytes = plan_bytes,
    .resize_parts = resize_parts,
};
