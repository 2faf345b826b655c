// One number among a file's bytes, which need not be aligned. Inline, for loops over many.
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/dtype.h"

union lw_word {
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
};

static inline union lw_word lw_stored_word(const char *bytes, size_t size, bool swapped)
{
    union lw_word word = {.u64 = 0};
    memcpy(&word, bytes, size);
    if (swapped && size == 2)
        word.u16 = bswap_16(word.u16);
    else if (swapped && size == 4)
        word.u32 = bswap_32(word.u32);
    else if (swapped && size == 8)
        word.u64 = bswap_64(word.u64);
    return word;
}

// Of a complex number it gives one part.
static inline double lw_stored_number(const char *bytes, enum lw_dtype dtype, bool swapped)
{
    switch (dtype) {
    case LW_I8:
        return lw_stored_word(bytes, 1, swapped).i8;
    case LW_U8:
        return lw_stored_word(bytes, 1, swapped).u8;
    case LW_I16:
        return lw_stored_word(bytes, 2, swapped).i16;
    case LW_U16:
        return lw_stored_word(bytes, 2, swapped).u16;
    case LW_I32:
        return lw_stored_word(bytes, 4, swapped).i32;
    case LW_U32:
        return lw_stored_word(bytes, 4, swapped).u32;
    case LW_I64:
        return (double)lw_stored_word(bytes, 8, swapped).i64;
    case LW_U64:
        return (double)lw_stored_word(bytes, 8, swapped).u64;
    case LW_F32:
    case LW_C64:
        return lw_stored_word(bytes, 4, swapped).f32;
    case LW_F64:
    case LW_C128:
        return lw_stored_word(bytes, 8, swapped).f64;
    case LW_BOOL:
        break;
    }
    return *bytes != 0;
}
