// Element types.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum lw_dtype {
    LW_I8,
    LW_U8,
    LW_I16,
    LW_U16,
    LW_I32,
    LW_U32,
    LW_I64,
    LW_U64,
    LW_F32,
    LW_F64,
    LW_C64,
    LW_C128,
    LW_BOOL, // one byte; anything but 0 is true
};
enum {
    LW_DTYPE_COUNT = LW_BOOL + 1
};

enum lw_dtype_kind {
    LW_SIGNED,
    LW_UNSIGNED,
    LW_REAL,
    LW_COMPLEX,
    LW_BOOLEAN
};

// A number as a graph states it.
struct lw_number {
    double real, imag;
};

const char *lw_dtype_name(enum lw_dtype dtype);
size_t lw_dtype_size(enum lw_dtype dtype);
enum lw_dtype_kind lw_dtype_kind(enum lw_dtype dtype);

// Takes any letter case, and LabVIEW's SGL, DBL, CSG and CDB.
bool lw_dtype_parse(const char *name, enum lw_dtype *dtype);

// Real or complex.
bool lw_dtype_is_floating(enum lw_dtype dtype);

// f64 or c128.
bool lw_dtype_is_double(enum lw_dtype dtype);

// Integers of 8 and 16 bits (and bool) give f32, wider ones f64; the rest stay.
enum lw_dtype lw_dtype_floating(enum lw_dtype dtype);

// Integers (and bool) are summed in 64 bits and averaged in f64; the rest stay.
enum lw_dtype lw_dtype_of_total(enum lw_dtype dtype, bool is_mean);

// The real and the complex type of lw_dtype_floating's precision.
enum lw_dtype lw_dtype_real(enum lw_dtype dtype);
enum lw_dtype lw_dtype_complex(enum lw_dtype dtype);
