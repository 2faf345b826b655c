#include "device/validate.h"

// Whether it is a batch of dense matrices that are `rows` by `columns` once `how` is applied.
static bool is_operand(const struct lw_op *op, const struct lw_view *view, enum lw_blas_operand how,
                       int64_t rows, int64_t columns)
{
    int64_t batch = op->output.shape.extent[0];
    bool as_is = how == LW_BLAS_AS_IS;
    struct lw_shape expected = {3, {batch, as_is ? rows : columns, as_is ? columns : rows}};
    if (view->dtype != op->output.dtype || !lw_shape_equal(&view->shape, &expected))
        return false;
    struct lw_view distinct = *view;
    if (view->stride[0] == 0)
        distinct.shape.extent[0] = 1;
    return lw_view_is_dense(&distinct);
}

const char *lw_blas_broken_rule(const struct lw_op *op)
{
    const struct lw_blas *blas = &op->blas;
    bool has_c = blas->beta.real != 0 || blas->beta.imag != 0;
    if (op->input_count != (has_c ? 3U : 2U))
        return "GEMM takes a, b and, unless beta is 0, c";
    if (!lw_dtype_is_floating(op->output.dtype) || op->output.shape.rank != 3)
        return "GEMM gives a floating [batch, rows, columns]";
    int64_t rows = op->output.shape.extent[1];
    int64_t columns = op->output.shape.extent[2];
    int64_t inner = op->inputs[0].shape.extent[blas->op_a == LW_BLAS_AS_IS ? 2 : 1];
    if (!is_operand(op, &op->inputs[0], blas->op_a, rows, inner) ||
        !is_operand(op, &op->inputs[1], blas->op_b, inner, columns))
        return "GEMM's a and b are not dense matrices that suit its output";
    if (has_c && !(is_operand(op, &op->inputs[2], LW_BLAS_AS_IS, rows, columns) &&
                   lw_view_is_dense(&op->inputs[2])))
        return "GEMM's c is not laid out as its output is";
    return NULL;
}
