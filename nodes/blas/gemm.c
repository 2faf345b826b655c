#include <inttypes.h>

#include "node/builder.h"
#include "node/infer.h"
#include "nodes/nodes.h"

enum math {
    MATH_EXACT,
    MATH_TF32
};

// An operand as a stack of matrices. A vector is a row on the left and a column on the right.
struct stack {
    struct lw_shape batch;
    int64_t outer, inner; // the length that reaches the result, and the one that is summed over
    int outer_axis;       // of the operand; -1 for a vector
    bool outer_first;     // as it is stored
};

struct gemm {
    struct lw_number alpha, beta;
    enum lw_blas_operand op_a, op_b;
    enum math math;

    struct stack a, b;
    struct lw_shape batch;
};

static bool is_zero(struct lw_number number)
{
    return number.real == 0 && number.imag == 0;
}

static struct stack stack_of(const struct lw_shape *shape, bool outer_first)
{
    if (shape->rank == 1)
        return (struct stack){
            .outer = 1, .inner = shape->extent[0], .outer_axis = -1, .outer_first = outer_first};
    int outer_axis = shape->rank - (outer_first ? 2 : 1);
    return (struct stack){lw_shape_slice(shape, 0, shape->rank - 2), shape->extent[outer_axis],
                          shape->extent[shape->rank - (outer_first ? 1 : 2)], outer_axis,
                          outer_first};
}

static bool check_operand(struct lw_infer *infer, const char *port)
{
    const struct lw_argument *a = lw_infer_argument(infer, "a");
    const struct lw_argument *operand = lw_infer_argument(infer, port);
    if (!operand)
        return true;
    const struct lw_array *array = &operand->array;
    if (!lw_dtype_is_floating(array->dtype)) {
        lw_infer_error(infer, port, "'%s' is %s, but GEMM takes f32, f64, c64 or c128",
                       operand->from, lw_array_phrase(array).text);
    } else if (array->dtype != a->array.dtype) {
        lw_infer_error(infer, port, "operands share a dtype, but '%s' is %s and '%s' is %s",
                       a->from, lw_dtype_name(a->array.dtype), operand->from,
                       lw_dtype_name(array->dtype));
    } else {
        return true;
    }
    lw_diagnose_fix(infer->diagnostics, "put a Convert before it");
    return false;
}

static bool check_factors(struct lw_infer *infer, enum lw_dtype dtype)
{
    const struct gemm *config = infer->config;
    const char *complex_key = config->alpha.imag != 0  ? "alpha"
                              : config->beta.imag != 0 ? "beta"
                                                       : NULL;
    if (complex_key && lw_dtype_kind(dtype) != LW_COMPLEX) {
        lw_infer_error(infer, complex_key, "'%s' is complex, but the operands are %s", complex_key,
                       lw_dtype_name(dtype));
        return false;
    }
    if (!is_zero(config->beta) && !lw_infer_argument(infer, "c")) {
        lw_infer_error(infer, "beta", "'beta' multiplies 'c', which is not wired");
        lw_diagnose_fix(infer->diagnostics, "wire 'c', or leave 'beta' out");
        return false;
    }
    return true;
}

static bool match_stacks(struct lw_infer *infer, const struct lw_argument *a,
                         const struct lw_argument *b)
{
    struct gemm *config = infer->config;
    const char *problem = "a single number is no matrix";
    if (a->array.shape.rank > 0 && b->array.shape.rank > 0) {
        config->a = stack_of(&a->array.shape, config->op_a == LW_BLAS_AS_IS);
        config->b = stack_of(&b->array.shape, config->op_b != LW_BLAS_AS_IS);
        if (config->a.inner != config->b.inner)
            problem = lw_arena_format(infer->arena,
                                      "with op_a and op_b as they are, the first has %" PRId64
                                      " columns and the second %" PRId64 " rows",
                                      config->a.inner, config->b.inner);
        else if (!lw_shape_broadcast(&config->a.batch, &config->b.batch, &config->batch))
            problem = "their leading axes do not broadcast";
        else
            return true;
    }
    lw_infer_error(infer, "b", "cannot multiply '%s' %s by '%s' %s: %s", a->from,
                   lw_shape_phrase(&a->array.shape).text, b->from,
                   lw_shape_phrase(&b->array.shape).text, problem);
    return false;
}

static void add_side(struct lw_array *result, const struct stack *stack,
                     const struct lw_array *operand, int batch_rank)
{
    for (int from = 0, to = batch_rank - stack->batch.rank; to < batch_rank; from++, to++)
        if (!result->axes[to] && operand->shape.extent[from] == result->shape.extent[to])
            result->axes[to] = operand->axes[from];
    if (stack->outer_axis >= 0) {
        result->axes[result->shape.rank] = operand->axes[stack->outer_axis];
        result->shape.extent[result->shape.rank++] = stack->outer;
    }
}

static bool check_addend(struct lw_infer *infer, const struct lw_shape *product)
{
    const struct lw_argument *c = lw_infer_argument(infer, "c");
    struct lw_shape both;
    if (!c ||
        (lw_shape_broadcast(&c->array.shape, product, &both) && lw_shape_equal(&both, product)))
        return true;
    lw_infer_error(infer, "c", "'%s' is %s, but the product is %s", c->from,
                   lw_shape_phrase(&c->array.shape).text, lw_shape_phrase(product).text);
    return false;
}

static void infer(struct lw_infer *infer)
{
    static const struct lw_library blas = {.kind = LW_LIBRARY_BLAS};
    const struct gemm *config = infer->config;
    const struct lw_argument *a = lw_infer_argument(infer, "a");
    const struct lw_argument *b = lw_infer_argument(infer, "b");
    if (!lw_infer_library_is(infer, LW_LIBRARY_BLAS) || !check_operand(infer, "a") ||
        !check_operand(infer, "b") || !check_operand(infer, "c") ||
        !check_factors(infer, a->array.dtype) || !match_stacks(infer, a, b))
        return;
    struct lw_array result = {.dtype = a->array.dtype, .shape = config->batch};
    add_side(&result, &config->a, &a->array, config->batch.rank);
    add_side(&result, &config->b, &b->array, config->batch.rank);
    if (check_addend(infer, &result.shape))
        lw_infer_result(infer, &result);
    infer->result->library = &blas;
}

// The operand repeated to fill `shape`, in memory, and then seen as `flat`.
static struct lw_operand spread(struct lw_builder *builder, struct lw_operand operand,
                                const struct lw_shape *shape, const struct lw_shape *flat)
{
    operand.view = lw_view_broadcast(&operand.view, shape);
    operand =
        lw_build_apply(builder, lw_expr_input(builder->arena, 0, operand.view.dtype), operand);
    operand.view = lw_view_reshape(&operand.view, flat);
    return operand;
}

// BLAS takes one matrix for the whole batch or one for each; anything between is written out.
static struct lw_operand batch_of(struct lw_builder *builder, const char *port,
                                  const struct stack *stack)
{
    const struct gemm *config = builder->config;
    struct lw_operand operand = lw_build_input(builder, port);
    struct lw_shape all = {3,
                           {lw_shape_count(&config->batch),
                            stack->outer_first ? stack->outer : stack->inner,
                            stack->outer_first ? stack->inner : stack->outer}};
    struct lw_shape matrix = lw_shape_slice(&all, 1, 3);
    if (lw_shape_count(&stack->batch) == 1) {
        operand = spread(builder, operand, &operand.view.shape, &matrix);
        operand.view = lw_view_broadcast(&operand.view, &all);
        return operand;
    }
    struct lw_shape wide = config->batch;
    wide.extent[wide.rank++] = matrix.extent[0];
    wide.extent[wide.rank++] = matrix.extent[1];
    return spread(builder, operand, &wide, &all);
}

// BLAS cannot be asked for a sum over no terms, so it gets one term, which is 0.
static struct lw_operand zeros(struct lw_builder *builder, const struct stack *stack)
{
    const struct gemm *config = builder->config;
    struct lw_shape matrix = {2, {1, 1}};
    matrix.extent[stack->outer_first ? 0 : 1] = stack->outer;
    const struct lw_expr *zero =
        lw_expr_constant(builder->arena, (struct lw_number){0}, builder->result->dtype);
    struct lw_operand operand = lw_build_map(builder, &matrix, zero, NULL, 0);
    struct lw_shape all = {3, {lw_shape_count(&config->batch), matrix.extent[0], matrix.extent[1]}};
    operand.view = lw_view_broadcast(&operand.view, &all);
    return operand;
}

static struct lw_operand lower(struct lw_builder *builder)
{
    const struct gemm *config = builder->config;
    const struct lw_shape *shape = &builder->result->shape;
    struct lw_shape flat = {3, {lw_shape_count(&config->batch), config->a.outer, config->b.outer}};
    struct lw_operand inputs[3];
    size_t count = 0;
    bool empty_sum = config->a.inner == 0;
    inputs[count++] = empty_sum ? zeros(builder, &config->a) : batch_of(builder, "a", &config->a);
    inputs[count++] = empty_sum ? zeros(builder, &config->b) : batch_of(builder, "b", &config->b);
    if (!is_zero(config->beta))
        inputs[count++] = spread(builder, lw_build_input(builder, "c"), shape, &flat);

    struct lw_blas blas = {LW_BLAS_GEMM,  config->op_a, config->op_b,
                           config->alpha, config->beta, config->math == MATH_TF32};
    struct lw_operand product = lw_build_blas(builder, &blas, inputs, count, &flat);
    product.view = lw_view_reshape(&product.view, shape);
    return product;
}

static const struct lw_port ports[] = {
    {.key = "a", .floating = true, .help = "The left matrix. Leading axes are a batch."},
    {.key = "b", .floating = true, .help = "The right matrix."},
    {.key = "c", .optional = true, .floating = true, .help = "The matrix to add."},
    {.key = "library", .kind = LW_PORT_LIBRARY, .optional = true, .help = "The BLAS to use."},
    LW_RESULT_PORTS,
    {0},
};

static const char *const operations[] = {
    [LW_BLAS_AS_IS] = "n", [LW_BLAS_TRANSPOSE] = "t", [LW_BLAS_ADJOINT] = "c", NULL};
static const char *const maths[] = {"exact", "tf32", NULL};

static const struct lw_param params[] = {
    {.key = "alpha",
     LW_FIELD(LW_PARAM_NUMBER, struct gemm, alpha),
     .preset = "1",
     .help = "Multiplies the product."},
    {.key = "beta",
     LW_FIELD(LW_PARAM_NUMBER, struct gemm, beta),
     .preset = "0",
     .help = "Multiplies c, which is not read if this is 0."},
    {.key = "op_a",
     LW_FIELD(LW_PARAM_CHOICE, struct gemm, op_a),
     .choices = operations,
     .preset = "n",
     .help = "Take a as it is, transposed, or conjugated and transposed."},
    {.key = "op_b",
     LW_FIELD(LW_PARAM_CHOICE, struct gemm, op_b),
     .choices = operations,
     .preset = "n",
     .help = "Likewise for b."},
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
    .config_size = sizeof(struct gemm),
    .site = LW_SITE_DEVICE,
    .gives_value = true,
    .infer = infer,
    .lower = lower,
};
