// TRMM and TRSM.
#include "nodes/blas/product.h"
#include "nodes/nodes.h"

static void infer_trmm(struct lw_infer *infer)
{
    lw_product_infer_sided(infer, LW_BLAS_TRMM);
}

static void infer_trsm(struct lw_infer *infer)
{
    lw_product_infer_sided(infer, LW_BLAS_TRSM);
}

static const struct lw_port ports[] = {
    {.key = "a", .floating = true, .help = "The triangular matrix. Leading axes are a batch."},
    {.key = "b", .floating = true, .help = "The other matrix, or a vector."},
    LW_BLAS_PORTS,
    {0},
};

static const char *const diagonals[] = {
    [LW_BLAS_STORED_DIAGONAL] = "nonunit", [LW_BLAS_UNIT_DIAGONAL] = "unit", NULL};

static const struct lw_param params[] = {
    {LW_BLAS_NUMBER(alpha, "1"), .help = "Multiplies b."},
    {LW_BLAS_SIDE},
    {LW_BLAS_UPLO, .help = "The triangle of a that is read, before op."},
    {LW_BLAS_OP("op", op_a), .help = "Take a as it is, transposed, or conjugated and transposed."},
    {LW_BLAS_CHOICE("diag", diagonal, diagonals, "nonunit"),
     .help = "unit takes a's diagonal as ones, and does not read it."},
    {0},
};

const struct lw_node_type lw_node_trmm = {
    .name = "TRMM",
    .summary = "The product alpha * op(a) * b with a triangular a, on either side.",
    .ports = ports,
    .params = params,
    LW_BLAS_TYPE(struct lw_product),
    .infer = infer_trmm,
    .lower = lw_product_lower,
};

const struct lw_node_type lw_node_trsm = {
    .name = "TRSM",
    .summary = "Solves op(a) * x = alpha * b for x, with a triangular a on either side.",
    .ports = ports,
    .params = params,
    LW_BLAS_TYPE(struct lw_product),
    .infer = infer_trsm,
    .lower = lw_product_lower,
};
