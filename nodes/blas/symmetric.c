// SYMM and HEMM.
#include "nodes/blas/product.h"
#include "nodes/nodes.h"

static void infer_symm(struct lw_infer *infer)
{
    lw_product_infer_sided(infer, LW_BLAS_SYMM);
}

static void infer_hemm(struct lw_infer *infer)
{
    lw_product_infer_sided(infer, LW_BLAS_HEMM);
}

static const struct lw_port ports[] = {
    {.key = "a", .floating = true, .help = "The square matrix. Leading axes are a batch."},
    {.key = "b", .floating = true, .help = "The other matrix, or a vector."},
    {.key = "c", .optional = true, .floating = true, .help = "The matrix to add."},
    LW_BLAS_PORTS,
    {0},
};

static const struct lw_param params[] = {
    {LW_BLAS_ALPHA},
    {LW_BLAS_BETA},
    {LW_BLAS_SIDE},
    {LW_BLAS_UPLO, .help = "The triangle of a that is read."},
    {0},
};

const struct lw_node_type lw_node_symm = {
    .name = "SYMM",
    .summary = "The product alpha * a * b + beta * c with a symmetric a, on either side.",
    .ports = ports,
    .params = params,
    LW_BLAS_TYPE(struct lw_product),
    .infer = infer_symm,
    .lower = lw_product_lower,
};

const struct lw_node_type lw_node_hemm = {
    .name = "HEMM",
    .summary = "The product alpha * a * b + beta * c with a Hermitian a, on either side.",
    .ports = ports,
    .params = params,
    LW_BLAS_TYPE(struct lw_product),
    .infer = infer_hemm,
    .lower = lw_product_lower,
};
