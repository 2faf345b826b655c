#include "op/descriptor.h"

// Whether the view is a batch of dense matrices that are `rows` by `columns` once `how` is applied.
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

static bool factors_suit_output(const struct lw_op *op)
{
    const struct lw_blas *blas = &op->blas;
    const struct lw_view *a = &op->inputs[0];
    const struct lw_view *b = &op->inputs[1];
    int64_t rows = op->output.shape.extent[1];
    int64_t columns = op->output.shape.extent[2];
    int64_t inner = a->shape.extent[blas->op_a == LW_BLAS_AS_IS ? 2 : 1];
    if (blas->routine == LW_BLAS_GEMM)
        return is_operand(op, a, blas->op_a, rows, inner) &&
               is_operand(op, b, blas->op_b, inner, columns);
    if (lw_blas_is_rank_update(blas))
        return rows == columns && is_operand(op, a, blas->op_a, rows, inner) &&
               is_operand(op, b, blas->op_a, rows, inner);
    int64_t order = blas->side == LW_BLAS_LEFT ? rows : columns;
    return is_operand(op, a, LW_BLAS_AS_IS, order, order) &&
           is_operand(op, b, LW_BLAS_AS_IS, rows, columns) &&
           (blas->routine != LW_BLAS_TRSM || lw_view_is_dense(b));
}

static bool takes_ops(const struct lw_blas *blas)
{
    if (blas->routine == LW_BLAS_GEMM)
        return true;
    return blas->op_b == LW_BLAS_AS_IS &&
           (blas->op_a == LW_BLAS_AS_IS || lw_blas_is_triangular(blas) ||
            (lw_blas_is_rank_update(blas) && blas->op_a == lw_blas_reflection(blas)));
}

static bool takes_scalars(const struct lw_blas *blas)
{
    if (lw_blas_is_triangular(blas))
        return !lw_blas_has_c(blas);
    if (blas->routine == LW_BLAS_HERK && blas->alpha.imag != 0)
        return false;
    return !(lw_blas_is_rank_update(blas) && lw_blas_is_hermitian(blas)) || blas->beta.imag == 0;
}

static const char *check(struct lw_arena *arena, const struct lw_op *op)
{
    (void)arena;
    const struct lw_blas *blas = &op->blas;
    const struct lw_view *output = &op->output;
    if (op->input_count != (lw_blas_has_c(blas) ? 3U : 2U))
        return "BLAS takes a, b and, unless beta is 0, c";
    if (!lw_dtype_is_floating(output->dtype) || output->shape.rank != 3)
        return "BLAS gives a floating [batch, rows, columns]";
    if (lw_blas_is_hermitian(blas) && lw_dtype_kind(output->dtype) != LW_COMPLEX)
        return "a Hermitian routine takes complex operands";
    if (!takes_ops(blas) || !takes_scalars(blas))
        return "the BLAS routine does not take this op, alpha or beta";
    if (!factors_suit_output(op))
        return "a and b are not dense matrices that suit the output";
    if (lw_blas_has_c(blas) && !(is_operand(op, &op->inputs[2], LW_BLAS_AS_IS,
                                            output->shape.extent[1], output->shape.extent[2]) &&
                                 lw_view_is_dense(&op->inputs[2])))
        return "c is not laid out as the output is";
    return NULL;
}

static void sign(struct lw_op_clone *clone, struct lw_op *op)
{
    const struct lw_blas *blas = &op->blas;
    LW_SIGN(clone, blas->routine, blas->op_a, blas->op_b, blas->side, blas->triangle,
            blas->diagonal, blas->tf32);
    lw_sign_bytes(clone, &blas->alpha, sizeof blas->alpha);
    lw_sign_bytes(clone, &blas->beta, sizeof blas->beta);
}

static bool may_overwrite(const struct lw_op *op, size_t input)
{
    (void)op;
    return input == 2; // c
}

const struct lw_op_descriptor lw_blas_descriptor = {
    .name = "BLAS",
    .check = check,
    .sign = sign,
    .takes_strides = true,
    .may_overwrite = may_overwrite,
};
