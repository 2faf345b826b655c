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

static const char *cast_in_hardware(struct lw_arena *arena, const char *x, enum lw_dtype from,
                                    enum lw_dtype to)
{
    if (from == LW_BOOL || to == LW_BOOL)
        return lw_arena_format(arena, "(%s)(%s != 0)", lw_source_type(to), x);
    if (lw_dtype_is_floating(to))
        return lw_arena_format(arena, "(%s)%s", lw_source_type(to), x);
    return lw_dtype_is_floating(from) ? round_to_integer(arena, x, to)
                                      : saturate(arena, x, from, to);
}

// Between f64 and another dtype. An integer goes by way of 64 bits.
static const char *cast_in_software(struct lw_arena *arena, const char *x, enum lw_dtype from,
                                    enum lw_dtype to)
{
    if (to == LW_BOOL)
        return lw_arena_format(arena, "!f64_is_zero(%s)", x);
    if (from == LW_BOOL)
        return lw_arena_format(arena, "f64_from_u64(%s != 0)", x);
    enum lw_dtype way = lw_dtype_of_total(from == LW_F64 ? to : from, false);
    if (to == LW_F64)
        return lw_arena_format(arena, "f64_from_%s(%s)", lw_source_type(way), x);
    const char *value = lw_arena_format(arena, "f64_to_%s(%s)", lw_source_type(way), x);
    return way == to ? value : saturate(arena, value, way, to);
}

static const char *cast_scalar(struct lw_arena *arena, const char *x, enum lw_dtype from,
                               enum lw_dtype to)
{
    const char *value = cast_in_hardware(arena, x, from, to);
    return (from == LW_F64) == (to == LW_F64)
               ? value
               : lw_source_doubles(arena, value, cast_in_software(arena, x, from, to));
}

const char *lw_source_cast(struct lw_arena *arena, const char *x, enum lw_dtype from,
                           enum lw_dtype to)
{
    const char *real = x;
    const char *imag = "0";
    if (lw_dtype_kind(from) == LW_COMPLEX) {
        real = lw_arena_format(arena, "%s.x", x);
        imag = lw_arena_format(arena, "%s.y", x);
        from = lw_dtype_real(from);
        if (to == LW_BOOL)
            return lw_arena_format(arena, "%s || %s", cast_scalar(arena, real, from, to),
                                   cast_scalar(arena, imag, from, to));
    }
    if (lw_dtype_kind(to) != LW_COMPLEX)
        return cast_scalar(arena, real, from, to);
    return lw_arena_format(arena, "%s_of(%s, %s)", lw_source_type(to),
                           cast_scalar(arena, real, from, lw_dtype_real(to)),
                           cast_scalar(arena, imag, from, lw_dtype_real(to)));
}
