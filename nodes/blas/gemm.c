#include "nodes/blas/product.h"
#include "nodes/nodes.h"

enum math {
    MATH_EXACT,
    MATH_TF32
};

struct gemm {
    struct lw_product product;
    enum math math;
};

static void infer(struct lw_infer *infer)
{
    struct gemm *config = infer->config;
    struct lw_product *product = &config->product;
    product->blas.tf32 = config->math == MATH_TF32;
    product->left =
        (struct lw_factor){.port = "a", .outer_first = product->blas.op_a == LW_BLAS_AS_IS};
    product->right =
        (struct lw_factor){.port = "b", .outer_first = product->blas.op_b != LW_BLAS_AS_IS};
    if (lw_product_check(infer, LW_BLAS_GEMM))
        lw_product_infer(infer);
}

static const struct lw_port ports[] = {
    {.key = "a", .floating = true, .help = "The left matrix. Leading axes are a batch."},
    {.key = "b", .floating = true, .help = "The right matrix."},
    {.key = "c", .optional = true, .floating = true, .help = "The matrix to add."},
    LW_BLAS_PORTS,
    {0},
};

static const char *const maths[] = {"exact", "tf32", NULL};

static const struct lw_param params[] = {
    {LW_BLAS_ALPHA},
    {LW_BLAS_BETA},
    {LW_BLAS_OP("op_a", op_a),
     .help = "Take a as it is, transposed, or conjugated and transposed."},
    {LW_BLAS_OP("op_b", op_b), .help = "Likewise for b."},
    {.key = "math",
     LW_FIELD(LW_PARAM_CHOICE, struct gemm, math),
     .choices = maths,
     .preset = "exact",
     .help = "tf32 lets a GPU round f32 and c64 products to about three digits, for speed."},
    {0},
};

const struct lw_node_type lw_node_gemm = {
    .name = "GEMM",
    .summary = "The matrix product alpha * op_a(a) * op_b(b) + beta * c.",
    .ports = ports,
    .params = params,
    LW_BLAS_TYPE(struct gemm),
    .infer = infer,
    .lower = lw_product_lower,
};
