// Holds each term of a map's expression to formula/expr.h.
#include "device/validate.h"
#include "op/terms.h"

// Sets of kinds of dtype.
enum {
    INTEGER = 1 << LW_SIGNED | 1 << LW_UNSIGNED,
    REAL = 1 << LW_REAL,
    COMPLEX = 1 << LW_COMPLEX,
    BOOLEAN = 1 << LW_BOOLEAN,
    FLOATING = REAL | COMPLEX,
    NUMBER = INTEGER | FLOATING,
    ORDERED = INTEGER | REAL | BOOLEAN,
    ANY = NUMBER | BOOLEAN,
};

static const struct signature {
    size_t arity;
    unsigned takes; // as its first argument or, with none, as its own dtype
} signatures[] = {
    [LW_EXPR_INPUT] = {0, ANY},
    [LW_EXPR_CONSTANT] = {0, ANY},
    [LW_EXPR_CAST] = {1, ANY},
    [LW_EXPR_SWAP_BYTES] = {1, NUMBER},
    [LW_EXPR_COMPLEX] = {2, REAL},
    [LW_EXPR_SCALE] = {2, FLOATING},
    [LW_EXPR_INTEGER] = {0, INTEGER},
    [LW_EXPR_INDEX] = {0, INTEGER},
    [LW_EXPR_ITERATION] = {0, INTEGER},
    [LW_EXPR_GATHER] = {1, INTEGER},
    [LW_EXPR_WHERE] = {3, BOOLEAN},
    [LW_EXPR_ADD] = {2, NUMBER},
    [LW_EXPR_SUBTRACT] = {2, NUMBER},
    [LW_EXPR_MULTIPLY] = {2, NUMBER},
    [LW_EXPR_POWER] = {2, NUMBER},
    [LW_EXPR_NEGATE] = {1, NUMBER},
    [LW_EXPR_ABS] = {1, NUMBER},
    [LW_EXPR_FLOOR_DIVIDE] = {2, INTEGER | REAL},
    [LW_EXPR_MODULO] = {2, INTEGER | REAL},
    [LW_EXPR_MIN] = {2, ORDERED},
    [LW_EXPR_MAX] = {2, ORDERED},
    [LW_EXPR_BIT_AND] = {2, INTEGER | BOOLEAN},
    [LW_EXPR_BIT_OR] = {2, INTEGER | BOOLEAN},
    [LW_EXPR_BIT_XOR] = {2, INTEGER | BOOLEAN},
    [LW_EXPR_SHIFT_LEFT] = {2, INTEGER},
    [LW_EXPR_SHIFT_RIGHT] = {2, INTEGER},
    [LW_EXPR_EQUAL] = {2, ANY},
    [LW_EXPR_UNEQUAL] = {2, ANY},
    [LW_EXPR_LESS] = {2, ORDERED},
    [LW_EXPR_AT_MOST] = {2, ORDERED},
    [LW_EXPR_DIVIDE] = {2, FLOATING},
    [LW_EXPR_SQRT] = {1, FLOATING},
    [LW_EXPR_EXP] = {1, FLOATING},
    [LW_EXPR_LOG] = {1, FLOATING},
    [LW_EXPR_LOG2] = {1, FLOATING},
    [LW_EXPR_LOG10] = {1, FLOATING},
    [LW_EXPR_SIN] = {1, FLOATING},
    [LW_EXPR_COS] = {1, FLOATING},
    [LW_EXPR_TAN] = {1, FLOATING},
    [LW_EXPR_TANH] = {1, FLOATING},
    [LW_EXPR_ATAN2] = {2, REAL},
    [LW_EXPR_FLOOR] = {1, REAL},
    [LW_EXPR_CEIL] = {1, REAL},
    [LW_EXPR_ROUND] = {1, REAL},
    [LW_EXPR_IMAG] = {1, COMPLEX},
};

// The dtype of an argument, or the term's own if it has no such.
static enum lw_dtype argument(const struct lw_term *term, size_t index)
{
    return index < term->arg_count ? term->expr->args[index]->dtype : term->expr->dtype;
}

static bool fits_signature(const struct lw_term *term)
{
    const struct lw_expr *expr = term->expr;
    return (unsigned)expr->kind < LW_COUNT(signatures) && (unsigned)expr->dtype < LW_DTYPE_COUNT &&
           term->arg_count == signatures[expr->kind].arity &&
           signatures[expr->kind].takes >> lw_dtype_kind(argument(term, 0)) & 1;
}

static enum lw_dtype operator_result(enum lw_expr_kind kind, enum lw_dtype first)
{
    if (kind >= LW_EXPR_EQUAL && kind <= LW_EXPR_AT_MOST)
        return LW_BOOL;
    if (kind == LW_EXPR_COMPLEX)
        return lw_dtype_complex(first);
    if ((kind == LW_EXPR_ABS || kind == LW_EXPR_IMAG) && lw_dtype_kind(first) == LW_COMPLEX)
        return lw_dtype_real(first);
    return first;
}

static bool dtypes_agree(const struct lw_op *map, const struct lw_term *term)
{
    const struct lw_expr *expr = term->expr;
    enum lw_dtype first = argument(term, 0);
    if (expr->kind == LW_EXPR_INPUT || expr->kind == LW_EXPR_GATHER)
        return expr->input < map->input_count && map->inputs[expr->input].dtype == expr->dtype &&
               (expr->kind == LW_EXPR_INPUT || first == LW_I64);
    if (expr->kind == LW_EXPR_INDEX || expr->kind == LW_EXPR_ITERATION)
        return expr->dtype == LW_I64;
    if (expr->kind == LW_EXPR_WHERE)
        return argument(term, 1) == expr->dtype && argument(term, 2) == expr->dtype;
    if (expr->kind == LW_EXPR_CAST)
        return true;
    enum lw_dtype second = expr->kind == LW_EXPR_SCALE ? lw_dtype_real(first) : first;
    return expr->dtype == operator_result(expr->kind, first) &&
           (term->arg_count < 2 || argument(term, 1) == second);
}

static const char *check_term(const struct lw_op *map, const struct lw_term *term)
{
    const struct lw_expr *expr = term->expr;
    if (!fits_signature(term) || !dtypes_agree(map, term))
        return "a map's expression is wrongly typed";
    if (expr->kind == LW_EXPR_INDEX && (expr->axis < 0 || expr->axis >= lw_op_domain(map).rank))
        return "an index is of an axis that the domain lacks";
    if (expr->kind == LW_EXPR_GATHER && map->inputs[expr->input].gather_extent == 0)
        return "a gather's input has no gather axis";
    return NULL;
}

struct inspection {
    struct lw_arena *arena;
    const struct lw_op *map;
    const char *broken;
};

static void inspect(void *context)
{
    struct inspection *inspection = context;
    lw_terms terms = lw_terms_of(inspection->arena, inspection->map->map);
    for (size_t i = 0; i < terms.count && !inspection->broken; i++)
        inspection->broken = check_term(inspection->map, &terms.items[i]);
}

bool lw_expr_find_broken_rule(const struct lw_op *map, const char **broken)
{
    struct inspection inspection = {.arena = lw_arena_create(), .map = map};
    bool finished = inspection.arena && lw_arena_guard(inspection.arena, inspect, &inspection);
    lw_arena_destroy(inspection.arena);
    *broken = inspection.broken;
    return finished;
}
