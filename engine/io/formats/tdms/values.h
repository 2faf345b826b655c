// TDMS's data types, and the copying of numbers out of a file's bytes.
#pragma once

#include <stdint.h>

#include "base/dtype.h"
#include "base/timebase.h"

enum {
    LW_TDMS_I32 = 3,
    LW_TDMS_F64 = 10,
    LW_TDMS_STRING = 0x20,
    LW_TDMS_TIMESTAMP = 0x44,
};

struct lw_tdms_type {
    uint32_t code;
    uint32_t size; // 0 if it has none, or none that is fixed
    enum lw_dtype dtype;
    const char *not_numbers; // what it holds if it has no dtype: "text"
    bool is_extended;        // it has 80 bits in place of each of the dtype's doubles
};

// NULL if there is none with this code. DAQmx has codes of its own.
const struct lw_tdms_type *lw_tdms_type(uint32_t code);
const struct lw_tdms_type *lw_tdms_daqmx_type(uint32_t code);
const struct lw_tdms_type *lw_tdms_type_for(enum lw_dtype dtype);

// LabVIEW's time: seconds since 1904 in UTC, and parts of 2^64 of the next.
struct lw_tdms_time {
    int64_t seconds;
    uint64_t fraction;
};

// Unknown if it is too far from 1970. An unknown date has the time 0.
struct lw_date lw_tdms_date(struct lw_tdms_time time);
struct lw_tdms_time lw_tdms_time_of(struct lw_date date);

// Numbers in memory, as the file has them.
struct lw_tdms_stored {
    const char *bytes;
    int64_t stride;
    enum lw_dtype dtype;
    bool swapped, is_extended;
    bool is_line; // the value is one bit of the number
    uint8_t bit;
};

struct lw_number lw_tdms_number(const struct lw_tdms_stored *from);

// `dtype` is the stored one, f64 or c128.
void lw_tdms_copy(const struct lw_tdms_stored *from, int64_t count, enum lw_dtype dtype, char *into,
                  int64_t step);
