// Each check gives the rule that is broken, or NULL.
#include "device/validate.h"

// Moves the lowest or the highest element reached to the far end of an axis. False on overflow.
static bool extend(int64_t extent, int64_t stride, int64_t *lowest, int64_t *highest)
{
    int64_t span = 0;
    int64_t *end = stride < 0 ? lowest : highest;
    return !__builtin_mul_overflow(extent - 1, stride, &span) &&
           !__builtin_add_overflow(*end, span, end);
}

static const char *check_view(const struct lw_view *view, int64_t iterations)
{
    if ((unsigned)view->dtype >= LW_DTYPE_COUNT || (unsigned)view->shape.rank > LW_MAX_RANK)
        return "a view has no valid dtype or rank";
    int64_t lowest = view->offset;
    int64_t highest = view->offset;
    bool fits = extend(iterations, view->iteration_stride, &lowest, &highest);
    for (int axis = 0; axis < view->shape.rank; axis++) {
        if (view->shape.extent[axis] < 1)
            return "a view is empty";
        fits = fits && extend(view->shape.extent[axis], view->stride[axis], &lowest, &highest);
    }
    if (view->gather_extent < 0)
        return "a view's gather axis has a negative extent";
    if (view->gather_extent > 0)
        fits = fits && extend(view->gather_extent, view->gather_stride, &lowest, &highest);
    if (!fits || !lw_shape_fits(&view->shape, view->dtype) ||
        highest >= INT64_MAX / (int64_t)lw_dtype_size(view->dtype))
        return "a view's size overflows";
    return lowest < 0 || view->iteration_stride < 0 ? "a view starts before its memory" : NULL;
}

static const char *check_views(const struct lw_op *op)
{
    if (op->iterations < 1)
        return "it has no iterations";
    if (op->input_count > LW_MAX_INPUTS)
        return "it has too many inputs";
    const char *broken = check_view(&op->output, op->iterations);
    for (size_t i = 0; i < op->input_count && !broken; i++)
        broken = check_view(&op->inputs[i], op->iterations);
    if (broken)
        return broken;
    const struct lw_view *output = &op->output;
    if (!lw_view_is_dense(output) || output->offset != 0 || output->gather_extent ||
        (op->iterations > 1 && output->iteration_stride != lw_shape_count(&output->shape)))
        return "the output is not dense from the start of its memory";
    return NULL;
}

static const char *check_copy(const struct lw_op *op)
{
    const struct lw_view *input = op->inputs;
    if (op->input_count != 1 || !lw_view_is_dense(input) || op->in_place)
        return "a copy takes one dense input in other memory";
    if (lw_shape_bytes(&input->shape, input->dtype) !=
        lw_shape_bytes(&op->output.shape, op->output.dtype))
        return "a copy's two sides differ in size";
    return NULL;
}

static const char *check_fold(const struct lw_op *op)
{
    const struct lw_fold *fold = &op->fold;
    if (fold->kind == LW_FOLD_NONE)
        return fold->shape.rank ? "a map with no fold has a fold's shape" : NULL;
    if ((unsigned)fold->kind > LW_FOLD_ARGMAX || fold->shape.rank < 0 ||
        fold->shape.rank > LW_MAX_RANK - op->output.shape.rank)
        return "a fold has no valid kind or rank";
    int64_t count = op->iterations * lw_shape_count(&op->output.shape);
    for (int axis = 0; axis < fold->shape.rank; axis++)
        if (fold->shape.extent[axis] < 1 ||
            __builtin_mul_overflow(count, fold->shape.extent[axis], &count))
            return "a fold is empty, or its size overflows";
    if (op->in_place)
        return "a fold is in place";
    enum lw_dtype_kind refused = fold->kind == LW_FOLD_SUM ? LW_BOOLEAN : LW_COMPLEX;
    return lw_dtype_kind(op->map->dtype) == refused ? "a fold does not take its dtype" : NULL;
}

static const char *check_map(const struct lw_op *op)
{
    if (!op->map || (unsigned)op->map->dtype >= LW_DTYPE_COUNT ||
        op->output.dtype != (op->fold.kind == LW_FOLD_ARGMAX ? LW_I64 : op->map->dtype))
        return "a map's expression is wrongly typed";
    const char *broken = check_fold(op);
    if (broken)
        return broken;
    struct lw_shape domain = lw_op_domain(op);
    for (size_t i = 0; i < op->input_count; i++)
        if (!lw_shape_equal(&op->inputs[i].shape, &domain))
            return "a map's input differs from its domain in shape";
    return NULL;
}

static const char *check_kernel(const struct lw_op *op)
{
    for (size_t i = 0; i < op->input_count; i++)
        if (!lw_view_is_dense(&op->inputs[i]) || op->inputs[i].offset != 0)
            return "a kernel takes dense inputs at offset 0";
    if (op->in_place)
        return "a kernel is in place";
    return op->kernel ? NULL : "a kernel has no source";
}

// Whether a side has the transform's lengths, the last one halved if it faces a real side.
static bool is_fft_side(const struct lw_op *op, const struct lw_view *side,
                        const struct lw_view *other)
{
    struct lw_shape expected = other->shape;
    int leading = expected.rank - op->fft.size.rank;
    for (int axis = leading; axis < expected.rank; axis++)
        expected.extent[axis] = op->fft.size.extent[axis - leading];
    if (lw_dtype_kind(other->dtype) == LW_REAL)
        expected.extent[expected.rank - 1] = expected.extent[expected.rank - 1] / 2 + 1;
    return lw_shape_equal(&side->shape, &expected);
}

static const char *check_fft(const struct lw_op *op)
{
    const struct lw_view *input = op->inputs;
    const struct lw_view *output = &op->output;
    if (op->input_count != 1 || !lw_view_is_dense(input) || input->offset != 0)
        return "an FFT takes one dense input at offset 0";
    enum lw_dtype signal = op->fft.inverse ? output->dtype : input->dtype;
    enum lw_dtype spectrum = op->fft.inverse ? input->dtype : output->dtype;
    if (!lw_dtype_is_floating(signal) || spectrum != lw_dtype_complex(signal))
        return "an FFT's dtypes do not suit each other and its direction";
    int rank = op->fft.size.rank;
    if (rank < 1 || rank > 3 || rank > input->shape.rank || rank > output->shape.rank ||
        !is_fft_side(op, input, output) || !is_fft_side(op, output, input))
        return "an FFT's shapes do not suit its size";
    return NULL;
}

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

// The parts have been validated.
static const char *check_fused(const struct lw_op *op)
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

static const char *check_kind(const struct lw_op *op)
{
    if (op->kind != LW_OP_MAP && op->fold.kind != LW_FOLD_NONE)
        return "only a map may fold";
    switch (op->kind) {
    case LW_OP_COPY:
        return check_copy(op);
    case LW_OP_MAP:
        return check_map(op);
    case LW_OP_FFT:
        return check_fft(op);
    case LW_OP_BLAS:
        return lw_blas_broken_rule(op);
    case LW_OP_KERNEL:
        return check_kernel(op);
    case LW_OP_FUSED_FFT:
        return check_fused(op);
    }
    return "its kind is unknown";
}

bool lw_op_validate(const struct lw_op *op, struct lw_error *error)
{
    if (op->kind == LW_OP_FUSED_FFT &&
        !(lw_op_validate(op->fused.load, error) && lw_op_validate(op->fused.transform, error) &&
          lw_op_validate(op->fused.store, error)))
        return false;
    const char *broken = check_views(op);
    if (!broken)
        broken = check_kind(op);
    if (!broken && op->kind == LW_OP_MAP && !lw_expr_find_broken_rule(op, &broken))
        return lw_fail_memory(error);
    return !broken ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT, "internal error: invalid op: %s", broken);
}
