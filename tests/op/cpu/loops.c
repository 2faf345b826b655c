// The evaluator's innermost loops, in every version that this processor runs.
#include <float.h>
#include <math.h>

#include "eval/loops.h"
#include "op/cpu/cases.h"
#include "op/trial.h"

enum {
    COUNT = 203, // whole vectors, and some of each narrower kind
    WIDEST = 16, // bytes
};

static void *random_elements(enum lw_dtype dtype)
{
    struct trial *trial = trial_create(LW_OP_MAP, dtype, SHAPE(COUNT), 1);
    return trial_add_input(trial, trial->op.output);
}

// NaN may differ in its sign, so floating arguments stay where every function is defined.
static const void *random_argument(enum lw_dtype dtype)
{
    void *elements = random_elements(dtype);
    if (lw_dtype_kind(dtype) == LW_REAL)
        for (int64_t i = 0; i < COUNT; i++)
            element_store(dtype, elements, i, 9 * cabsl(element_load(dtype, elements, i)));
    return elements;
}

static void compare_versions(const struct lw_expr *expr)
{
    lw_loop *plain = lw_expr_loop(expr, LW_VECTORS_PLAIN);
    if (!plain)
        return;
    const void *args[LW_COUNT(expr->args)] = {0};
    for (size_t i = 0; i < LW_COUNT(args) && expr->args[i]; i++)
        args[i] = random_argument(expr->args[i]->dtype);
    void *due = lw_arena_alloc(test_arena, COUNT, WIDEST);
    plain(due, args, COUNT);
    for (enum lw_vectors vectors = 0; vectors <= lw_vectors_widest(); vectors++) {
        void *got = lw_arena_alloc(test_arena, COUNT, WIDEST);
        lw_expr_loop(expr, vectors)(got, args, COUNT);
        ck_assert_msg(memcmp(got, due, (size_t)COUNT * WIDEST) == 0,
                      "version %d of kind %d differs", vectors, expr->kind);
    }
}

START_TEST(every_version_gives_the_same_bits)
{
    const struct lw_expr *x = lw_expr_input(test_arena, 0, _i);
    for (int to = 0; to < LW_DTYPE_COUNT; to++)
        compare_versions(&(struct lw_expr){.kind = LW_EXPR_CAST, .dtype = to, .args = {x}});
    for (enum lw_expr_kind kind = LW_EXPR_SWAP_BYTES; kind <= LW_EXPR_IMAG; kind++)
        if (kind != LW_EXPR_WHERE)
            compare_versions(&(struct lw_expr){.kind = kind, .args = {x, x}});
    compare_versions(lw_expr_where(test_arena, lw_expr_input(test_arena, 1, LW_BOOL), x, x));
}

static const struct {
    enum lw_expr_kind kind;
    double (*exact)(double);
} functions[] = {
    {LW_EXPR_EXP, exp}, {LW_EXPR_LOG, log}, {LW_EXPR_LOG2, log2}, {LW_EXPR_LOG10, log10}};

static bool is_rounded_well(float got, double exact)
{
    float due = (float)exact;
    if (isnan(due) || isinf(due) || exact == 0)
        return isnan(due) ? isnan(got) : got == due && !signbit(got) == !signbit(due);
    double spacing = fmax(ldexp(FLT_EPSILON, ilogb(exact)), FLT_TRUE_MIN);
    return fabs(got - exact) <= 0.51 * spacing;
}

// The edges, the floats next to 1, and then a sweep of all signs and sizes, NaN among them.
START_TEST(logarithms_and_exponential_round_well)
{
    enum {
        NEAR_ONE = 2000,
        ALL = 400000
    };
    const float edges[] = {0,         -0.0F,     INFINITY,     -INFINITY, NAN,
                           FLT_MAX,   FLT_MIN,   FLT_TRUE_MIN, -1,        1000,
                           88.72283F, 88.72284F, -103.97F,     -103.98F};
    uint32_t *bits = LW_NEW_ARRAY(test_arena, uint32_t, ALL);
    for (uint32_t i = 0; i < ALL; i++)
        bits[i] = i < NEAR_ONE ? 0x3f800000 - NEAR_ONE / 2 + i : i * (UINT32_MAX / ALL);
    memcpy(bits, edges, sizeof edges);
    const float *x = lw_arena_copy(test_arena, bits, ALL * sizeof *bits);
    float *y = LW_NEW_ARRAY(test_arena, float, ALL);
    lw_operator_loop(functions[_i].kind, LW_F32, lw_vectors_widest())(y, (const void *[]){x, x},
                                                                      ALL);
    for (size_t i = 0; i < ALL; i++)
        if (!is_rounded_well(y[i], functions[_i].exact(x[i])))
            ck_abort_msg("%a gave %a, not %a", x[i], y[i], functions[_i].exact(x[i]));
}

void add_loop_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_version_gives_the_same_bits, 0, LW_DTYPE_COUNT);
    tcase_add_loop_test(tests, logarithms_and_exponential_round_well, 0, LW_COUNT(functions));
}
