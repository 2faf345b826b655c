#include "codegen/expression.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// An operator's source, by the kind of its result. $0 and $1 are the arguments, $T is the result's
// type and $R the type of its parts.
static const struct {
    const char *scalar, *complex;
} operators[] = {
    [LW_EXPR_SWAP_BYTES] = {"swap_$T($0)", "$T_of(swap_$R($0.x), swap_$R($0.y))"},
    [LW_EXPR_COMPLEX] = {NULL, "$T_of($0, $1)"},
    [LW_EXPR_ADD] = {"$0 + $1", "$T_of($0.x + $1.x, $0.y + $1.y)"},
    [LW_EXPR_SCALE] = {"$0 * $1", "$T_of($0.x * $1, $0.y * $1)"},
};

struct variable {
    const struct lw_expr *expr;
    const char *name;
};

// Each node becomes one variable, however often the tree refers to it.
struct writer {
    struct lw_source_text *source;
    LW_LIST(struct variable) variables;
};

// The bits of an integer dtype that hold its magnitude.
static int magnitude_bits(enum lw_dtype dtype)
{
    return 8 * (int)lw_dtype_size(dtype) - (lw_dtype_kind(dtype) == LW_SIGNED);
}

static const char *highest(struct lw_arena *arena, enum lw_dtype dtype)
{
    return lw_arena_format(arena, "(%s)%#" PRIx64, lw_source_type(dtype),
                           UINT64_MAX >> (64 - magnitude_bits(dtype)));
}

static const char *lowest(struct lw_arena *arena, enum lw_dtype dtype)
{
    if (lw_dtype_kind(dtype) == LW_UNSIGNED)
        return "0";
    return lw_arena_format(arena, "(-%s - 1)", highest(arena, dtype));
}

// The limits are compared as powers of two, which floating types hold exactly.
static const char *round_to_integer(struct lw_arena *arena, const char *x, enum lw_dtype to)
{
    double above = ldexp(1, magnitude_bits(to));
    double least = lw_dtype_kind(to) == LW_SIGNED ? -above : 0;
    return lw_arena_format(
        arena, "%s != %s ? 0 : %s <= %.0f.f ? %s : rint(%s) >= %.0f.f ? %s : (%s)rint(%s)", x, x, x,
        least, lowest(arena, to), x, above, highest(arena, to), lw_source_type(to), x);
}

static const char *saturate(struct lw_arena *arena, const char *x, enum lw_dtype from,
                            enum lw_dtype to)
{
    const char *value = lw_arena_format(arena, "(%s)%s", lw_source_type(to), x);
    bool narrows = magnitude_bits(from) > magnitude_bits(to);
    if (narrows)
        value = lw_arena_format(arena, "%s > (%s)%s ? %s : %s", x, lw_source_type(from),
                                highest(arena, to), highest(arena, to), value);
    if (lw_dtype_kind(from) == LW_SIGNED && (narrows || lw_dtype_kind(to) == LW_UNSIGNED))
        value = lw_arena_format(arena, "%s < %s ? %s : %s", x, lowest(arena, to), lowest(arena, to),
                                value);
    return value;
}

static const char *cast_scalar(struct lw_arena *arena, const char *x, enum lw_dtype from,
                               enum lw_dtype to)
{
    if (from == LW_BOOL || to == LW_BOOL)
        return lw_arena_format(arena, "(%s)(%s != 0)", lw_source_type(to), x);
    if (lw_dtype_is_floating(to))
        return lw_arena_format(arena, "(%s)%s", lw_source_type(to), x);
    return lw_dtype_is_floating(from) ? round_to_integer(arena, x, to)
                                      : saturate(arena, x, from, to);
}

static const char *cast(struct lw_arena *arena, const char *x, enum lw_dtype from, enum lw_dtype to)
{
    const char *real = x;
    const char *imag = "0";
    if (lw_dtype_kind(from) == LW_COMPLEX) {
        if (to == LW_BOOL)
            return lw_arena_format(arena, "%s.x != 0 || %s.y != 0", x, x);
        real = lw_arena_format(arena, "%s.x", x);
        imag = lw_arena_format(arena, "%s.y", x);
        from = lw_dtype_real(from);
    }
    if (lw_dtype_kind(to) != LW_COMPLEX)
        return cast_scalar(arena, real, from, to);
    return lw_arena_format(arena, "%s_of(%s, %s)", lw_source_type(to),
                           cast_scalar(arena, real, from, lw_dtype_real(to)),
                           cast_scalar(arena, imag, from, lw_dtype_real(to)));
}

static uint64_t bits_of(double number)
{
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

static const char *declare(struct writer *writer, const struct lw_expr *expr, enum lw_dtype dtype,
                           const char *value)
{
    struct lw_arena *arena = writer->source->arena;
    const char *name = lw_arena_format(arena, "v%zu", writer->variables.count);
    lw_source_add(writer->source, "    const %s %s = %s;\n", lw_source_type(dtype), name, value);
    LW_PUSH(arena, writer->variables, (struct variable){expr, name});
    return name;
}

// Bit patterns serve for NaN and the infinities too. The kernel's compiler folds the cast.
static const char *constant(struct writer *writer, const struct lw_expr *expr)
{
    struct lw_arena *arena = writer->source->arena;
    const char *exact =
        lw_arena_format(arena, "c128_of(f64_from_bits(%#" PRIx64 "), f64_from_bits(%#" PRIx64 "))",
                        bits_of(expr->constant.real), bits_of(expr->constant.imag));
    return cast(arena, declare(writer, NULL, LW_C128, exact), LW_C128, expr->dtype);
}

static const char *variable_of(struct writer *writer, const struct lw_expr *expr);

static const char *placeholder(struct writer *writer, const struct lw_expr *expr, char letter)
{
    if (letter == 'T')
        return lw_source_type(expr->dtype);
    if (letter == 'R')
        return lw_source_type(lw_dtype_real(expr->dtype));
    return variable_of(writer, expr->args[letter - '0']);
}

static const char *operation(struct writer *writer, const struct lw_expr *expr)
{
    struct lw_arena *arena = writer->source->arena;
    const char *rest = lw_dtype_kind(expr->dtype) == LW_COMPLEX ? operators[expr->kind].complex
                                                                : operators[expr->kind].scalar;
    const char *done = "";
    for (const char *mark; (mark = strchr(rest, '$')); rest = mark + 2)
        done = lw_arena_format(arena, "%s%.*s%s", done, (int)(mark - rest), rest,
                               placeholder(writer, expr, mark[1]));
    return lw_arena_format(arena, "%s%s", done, rest);
}

static const char *value_of(struct writer *writer, const struct lw_expr *expr)
{
    struct lw_arena *arena = writer->source->arena;
    switch (expr->kind) {
    case LW_EXPR_INPUT:
        return lw_arena_format(arena, "x%zu", expr->input);
    case LW_EXPR_CONSTANT:
        return constant(writer, expr);
    case LW_EXPR_CAST:
        return cast(arena, variable_of(writer, expr->args[0]), expr->args[0]->dtype, expr->dtype);
    default:
        return operation(writer, expr);
    }
}

static const char *variable_of(struct writer *writer, const struct lw_expr *expr)
{
    LW_EACH (variable, writer->variables)
        if (variable->expr == expr)
            return variable->name;
    return declare(writer, expr, expr->dtype, value_of(writer, expr));
}

void lw_source_add_element(struct lw_source_text *source, const struct lw_op *map)
{
    lw_source_add(source, "FUNCTION %s element(", lw_source_type(map->output.dtype));
    for (size_t i = 0; i < map->input_count; i++)
        lw_source_add(source, "%s%s x%zu", i ? ", " : "", lw_source_type(map->inputs[i].dtype), i);
    lw_source_add(source, ")\n{\n");
    struct writer writer = {.source = source};
    const char *result = variable_of(&writer, map->map);
    lw_source_add(source, "    return %s;\n}\n\n", result);
}
