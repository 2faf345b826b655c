#include "io/formats/tdms/structure.h"

#include <math.h>
#include <string.h>

#include "base/arena.h"

enum {
    EXTENDED_BYTES = 10
};

static const struct lw_tdms_type types[] = {
    {1, 1, .dtype = LW_I8},
    {2, 2, .dtype = LW_I16},
    {LW_TDMS_I32, 4, .dtype = LW_I32},
    {4, 8, .dtype = LW_I64},
    {5, 1, .dtype = LW_U8},
    {6, 2, .dtype = LW_U16},
    {7, 4, .dtype = LW_U32},
    {8, 8, .dtype = LW_U64},
    {9, 4, .dtype = LW_F32},
    {LW_TDMS_F64, 8, .dtype = LW_F64},
    {LW_TDMS_STRING, 0, .not_numbers = "text"},
    {LW_TDMS_TIMESTAMP, 16, .not_numbers = "timestamps"},
    {0x21, 1, .dtype = LW_BOOL},
    {0x19, 4, .dtype = LW_F32}, // with a unit
    {0x1A, 8, .dtype = LW_F64},
    {0x08000C, 8, .dtype = LW_C64},
    {0x10000D, 16, .dtype = LW_C128},
    {0x0B, EXTENDED_BYTES, .dtype = LW_F64, .is_extended = true},
    {0x1B, EXTENDED_BYTES, .dtype = LW_F64, .is_extended = true},
    {0x14000E, 2 * EXTENDED_BYTES, .dtype = LW_C128, .is_extended = true},
    {0, 0, .not_numbers = "no values"},
};

const struct lw_tdms_type *lw_tdms_type(uint32_t code)
{
    for (size_t i = 0; i < LW_COUNT(types); i++)
        if (types[i].code == code)
            return &types[i];
    return NULL;
}

const struct lw_tdms_type *lw_tdms_type_for(enum lw_dtype dtype)
{
    const struct lw_tdms_type *type = types;
    while (type->not_numbers || type->dtype != dtype)
        type++;
    return type;
}

const struct lw_tdms_type *lw_tdms_daqmx_type(uint32_t code)
{
    static const enum lw_dtype dtypes[] = {LW_U8,  LW_I8,  LW_U16, LW_I16, LW_U32,
                                           LW_I32, LW_U64, LW_I64, LW_F32, LW_F64};
    if (code == UINT32_MAX)
        return lw_tdms_type(LW_TDMS_TIMESTAMP);
    return code < LW_COUNT(dtypes) ? lw_tdms_type_for(dtypes[code]) : NULL;
}

#define SECOND INT64_C(1000000000) // in nanoseconds
#define FROM_1904_TO_1970 INT64_C(2082844800)

struct lw_date lw_tdms_date(struct lw_tdms_time time)
{
    __int128 nanoseconds = ((__int128)time.seconds - FROM_1904_TO_1970) * SECOND +
                           (((__int128)time.fraction * SECOND + INT64_MAX) >> 64);
    bool fits = nanoseconds > INT64_MIN && nanoseconds < INT64_MAX;
    return (struct lw_date){fits, fits ? (int64_t)nanoseconds : 0};
}

// npTDMS divides the fraction as a double and rounds down, so a few femtoseconds are added.
struct lw_tdms_time lw_tdms_time_of(struct lw_date date)
{
    static const uint64_t MARGIN = 1 << 14;
    if (!date.is_known)
        return (struct lw_tdms_time){0};
    int64_t rest = date.nanoseconds % SECOND;
    struct lw_tdms_time time = {date.nanoseconds / SECOND - (rest < 0) + FROM_1904_TO_1970, 0};
    if (rest != 0)
        time.fraction =
            (uint64_t)(((__int128)(rest < 0 ? rest + SECOND : rest) << 64) / SECOND) + MARGIN;
    return time;
}

// The x87's format: a sign, 15 bits of exponent, and 64 of significand with its leading 1.
static double load_extended(const char *bytes, bool swapped)
{
    static const int BIAS = 16383, HIGHEST = 0x7FFF;
    bool big_endian = swapped != LW_HOST_IS_BIG_ENDIAN;
    uint64_t significand = lw_stored_word(bytes + (big_endian ? 2 : 0), 8, swapped).u64;
    int top = lw_stored_word(bytes + (big_endian ? 0 : 8), 2, swapped).u16;
    double size = (top & HIGHEST) == HIGHEST
                      ? (significand << 1 ? NAN : INFINITY)
                      : ldexp((double)significand, (top & HIGHEST) - BIAS - 63);
    return top > HIGHEST ? -size : size;
}

static double load_part(const struct lw_tdms_stored *from, size_t part)
{
    return from->is_extended ? load_extended(from->bytes + part * EXTENDED_BYTES, from->swapped)
                             : lw_stored_number(from->bytes + part * lw_dtype_size(from->dtype) / 2,
                                                from->dtype, from->swapped);
}

struct lw_number lw_tdms_number(const struct lw_tdms_stored *from)
{
    struct lw_number number = {.real = load_part(from, 0)};
    if (from->is_line)
        number.real = (unsigned char)*from->bytes >> from->bit & 1;
    else if (lw_dtype_kind(from->dtype) == LW_COMPLEX)
        number.imag = load_part(from, 1);
    return number;
}

// Inlined for each size, which makes every memcpy one instruction.
static inline void copy_words(struct lw_tdms_stored from, int64_t count, size_t size, char *into,
                              int64_t step)
{
    for (int64_t i = 0; i < count; i++) {
        union lw_word word = lw_stored_word(from.bytes + i * from.stride, size, from.swapped);
        memcpy(into + i * step, &word, size);
    }
}

static void copy_unchanged(struct lw_tdms_stored from, int64_t count, char *into, int64_t step)
{
    size_t size = lw_dtype_size(from.dtype);
    size_t part = lw_dtype_kind(from.dtype) == LW_COMPLEX ? size / 2 : size;
    for (size_t done = 0; done < size; done += part, from.bytes += part) {
        if (part == 8)
            copy_words(from, count, 8, into + done, step);
        else if (part == 4)
            copy_words(from, count, 4, into + done, step);
        else if (part == 2)
            copy_words(from, count, 2, into + done, step);
        else
            copy_words(from, count, 1, into + done, step);
    }
}

static inline void widen(struct lw_tdms_stored from, enum lw_dtype dtype, int64_t count, char *into,
                         int64_t step)
{
    for (int64_t i = 0; i < count; i++) {
        double value = lw_stored_number(from.bytes + i * from.stride, dtype, from.swapped);
        memcpy(into + i * step, &value, sizeof value);
    }
}

// The types that ADCs give have loops of their own, with no branch inside.
static void copy_as_real(struct lw_tdms_stored from, int64_t count, char *into, int64_t step)
{
    if (from.dtype == LW_I16)
        widen(from, LW_I16, count, into, step);
    else if (from.dtype == LW_I32)
        widen(from, LW_I32, count, into, step);
    else
        widen(from, from.dtype, count, into, step);
}

static void copy_one_by_one(struct lw_tdms_stored from, int64_t count, enum lw_dtype dtype,
                            char *into, int64_t step)
{
    for (int64_t i = 0; i < count; i++) {
        struct lw_tdms_stored one = from;
        one.bytes += i * from.stride;
        struct lw_number number = lw_tdms_number(&one);
        if (dtype == LW_U8)
            into[i * step] = (char)number.real;
        else
            memcpy(into + i * step, &number, lw_dtype_size(dtype));
    }
}

void lw_tdms_copy(const struct lw_tdms_stored *from, int64_t count, enum lw_dtype dtype, char *into,
                  int64_t step)
{
    bool is_plain = !from->is_line && !from->is_extended;
    if (is_plain && dtype == from->dtype)
        copy_unchanged(*from, count, into, step);
    else if (is_plain && dtype == LW_F64)
        copy_as_real(*from, count, into, step);
    else
        copy_one_by_one(*from, count, dtype, into, step);
}
