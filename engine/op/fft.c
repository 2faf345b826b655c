#include "op/descriptor.h"

// FFTW's tables and buffers for an awkward length take about as much memory as this many rows.
enum {
    ROWS_IN_A_PLAN = 12
};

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

static const char *check(struct lw_arena *arena, const struct lw_op *op)
{
    (void)arena;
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

static void sign(struct lw_op_clone *clone, struct lw_op *op)
{
    lw_sign_shape(clone, &op->fft.size);
    LW_SIGN(clone, op->fft.inverse);
}

static bool may_overwrite(const struct lw_op *op, size_t input)
{
    return op->inputs[input].dtype == op->output.dtype;
}

static double plan_bytes(const struct lw_op *op)
{
    double lengths = 0;
    for (int axis = 0; axis < op->fft.size.rank; axis++)
        lengths += (double)op->fft.size.extent[axis];
    return ROWS_IN_A_PLAN * lengths * (double)lw_dtype_size(lw_dtype_complex(op->output.dtype));
}

const struct lw_op_descriptor lw_fft_descriptor = {
    .name = "FFT",
    .check = check,
    .sign = sign,
    .is_single_pass = true,
    .may_overwrite = may_overwrite,
    .plan_bytes = plan_bytes,
};
