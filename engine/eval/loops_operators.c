// The loops that see any dtype as bits, and the choice of a loop for an expression.
#include "eval/loops.h"

LW_LOOP(swap_2, uint16_t, uint16_t, out[i] = __builtin_bswap16(a[i]))
LW_LOOP(swap_4, uint32_t, uint32_t, out[i] = __builtin_bswap32(a[i]))
LW_LOOP(swap_8, uint64_t, uint64_t, out[i] = __builtin_bswap64(a[i]))

LW_LOOP(swap_c64, uint32_t, uint32_t, LW_RE(out) = __builtin_bswap32(LW_RE(a)),
        LW_IM(out) = __builtin_bswap32(LW_IM(a)))
LW_LOOP(swap_c128, uint64_t, uint64_t, LW_RE(out) = __builtin_bswap64(LW_RE(a)),
        LW_IM(out) = __builtin_bswap64(LW_IM(a)))

static lw_loop_versions swaps[LW_DTYPE_COUNT] = {
    [LW_I16] = LW_VERSIONS(swap_2),   [LW_U16] = LW_VERSIONS(swap_2),
    [LW_I32] = LW_VERSIONS(swap_4),   [LW_U32] = LW_VERSIONS(swap_4),
    [LW_F32] = LW_VERSIONS(swap_4),   [LW_I64] = LW_VERSIONS(swap_8),
    [LW_U64] = LW_VERSIONS(swap_8),   [LW_F64] = LW_VERSIONS(swap_8),
    [LW_C64] = LW_VERSIONS(swap_c64), [LW_C128] = LW_VERSIONS(swap_c128),
};

// Chooses by a mask, since a branch on data is mispredicted.
// NOLINTBEGIN(bugprone-macro-parentheses): `Word` is a type
#define DEFINE_WHERE(attributes, name, Word, words)                                  \
    attributes static void name(void *result, const void *const *args, size_t count) \
    {                                                                                \
        Word *out = result;                                                          \
        const uint8_t *condition = args[0];                                          \
        const Word *then = args[1];                                                  \
        const Word *otherwise = args[2];                                             \
        _Pragma("omp simd") for (size_t i = 0; i < count * (words); i++)             \
        {                                                                            \
            Word mask = (Word)(0 - (Word)(condition[i / (words)] != 0));             \
            out[i] = (Word)((then[i] & mask) | (otherwise[i] & ~mask));              \
        }                                                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)
LW_DEFINE_VERSIONS(DEFINE_WHERE, where_1, uint8_t, 1)
LW_DEFINE_VERSIONS(DEFINE_WHERE, where_2, uint16_t, 1)
LW_DEFINE_VERSIONS(DEFINE_WHERE, where_4, uint32_t, 1)
LW_DEFINE_VERSIONS(DEFINE_WHERE, where_8, uint64_t, 1)
LW_DEFINE_VERSIONS(DEFINE_WHERE, where_16, uint64_t, 2)

static lw_loop_versions wheres_by_size[] = {[1] = LW_VERSIONS(where_1),
                                            [2] = LW_VERSIONS(where_2),
                                            [4] = LW_VERSIONS(where_4),
                                            [8] = LW_VERSIONS(where_8),
                                            [16] = LW_VERSIONS(where_16)};

lw_loop *lw_operator_loop(enum lw_expr_kind kind, enum lw_dtype argument, enum lw_vectors vectors)
{
    if (!lw_dtype_is_floating(argument))
        return lw_integer_operators[kind][argument][vectors];
    if (lw_dtype_kind(argument) == LW_REAL)
        return lw_real_operators[kind][argument][vectors];
#ifdef __x86_64__
    // With AVX-512, GCC 12 uses fused multiply-adds for a complex product, whatever it is told.
    if (kind == LW_EXPR_MULTIPLY && vectors == LW_VECTORS_AVX512)
        vectors = LW_VECTORS_AVX2;
#endif
    return lw_complex_operators[kind][argument][vectors];
}

lw_loop *lw_fold_loop(enum lw_fold_kind kind, enum lw_dtype dtype, enum lw_vectors vectors)
{
    static const enum lw_expr_kind operators[] = {[LW_FOLD_SUM] = LW_EXPR_ADD,
                                                  [LW_FOLD_MIN] = LW_EXPR_MIN,
                                                  [LW_FOLD_MAX] = LW_EXPR_MAX,
                                                  [LW_FOLD_ARGMAX] = LW_EXPR_MAX};
    return lw_operator_loop(operators[kind], dtype, vectors);
}

lw_loop *lw_expr_loop(const struct lw_expr *expr, enum lw_vectors vectors)
{
    enum lw_dtype argument = expr->args[0]->dtype;
    if (expr->kind == LW_EXPR_CAST)
        return lw_cast_loop(argument, expr->dtype, vectors);
    if (expr->kind == LW_EXPR_SWAP_BYTES)
        return swaps[argument][vectors];
    if (expr->kind == LW_EXPR_WHERE)
        return wheres_by_size[lw_dtype_size(expr->dtype)][vectors];
    return lw_operator_loop(expr->kind, argument, vectors);
}
