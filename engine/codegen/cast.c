#include "codegen/cast.h"

#include <inttypes.h>
#include <math.h>

#include "codegen/source.h"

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

const char *lw_source_cast(struct lw_arena *arena, const char *x, enum lw_dtype from,
                           enum lw_dtype to)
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
