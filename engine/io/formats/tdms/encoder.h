// TDMS's fields as little-endian bytes at the end of a file.
#pragma once

#include "io/file.h"
#include "io/formats/tdms/values.h"

// Start with the file and the error. With no file it only counts.
struct lw_tdms_encoder {
    struct lw_file *file;
    struct lw_error *error;
    bool failed;  // and so takes no more
    size_t total; // of the bytes that it was given
    size_t held;
    char *buffer; // of LW_TDMS_BUFFER bytes
};

enum {
    LW_TDMS_BUFFER = 16 * 1024
};

void lw_tdms_put(struct lw_tdms_encoder *encoder, const void *bytes, size_t count);
void lw_tdms_put_u32(struct lw_tdms_encoder *encoder, uint32_t value);
void lw_tdms_put_u64(struct lw_tdms_encoder *encoder, uint64_t value);
void lw_tdms_put_text(struct lw_tdms_encoder *encoder, const char *text);

// A property. Its type tells which of the values it has.
struct lw_tdms_field {
    const char *name;
    uint32_t type;
    union {
        const char *text;
        double real;
        uint32_t word;
        struct lw_tdms_time time;
    };
};

// With their number.
void lw_tdms_put_fields(struct lw_tdms_encoder *encoder, const struct lw_tdms_field *fields,
                        size_t count);

// False if anything could not be written.
bool lw_tdms_flush(struct lw_tdms_encoder *encoder);
