// The pieces of source that all kernels have.
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "op/op.h"

// Defines index_t: unsigned, and 32 bits wide if it need not count past `largest`.
void lw_source_add_index_type(struct lw_buffer *source, int64_t largest);

// Opens a kernel's function, with the parameters out, in0, in1, ..., iterations,
// first_iteration and end_iteration. The types are those of the arrays' elements.
struct lw_entry {
    const char *name, *output_type, *input_types[LW_MAX_INPUTS];
    size_t input_count;
    bool in_place;
};
void lw_source_add_entry(struct lw_buffer *source, const struct lw_entry *entry);

// Defines a constant index_t within a function.
void lw_source_add_constant(struct lw_buffer *source, const char *name, int64_t value);

// Closes the last function and gives the whole text.
const char *lw_source_finish(struct lw_buffer *source);

// The first for a device with double precision, and the second for one without.
const char *lw_source_doubles(struct lw_arena *arena, const char *hardware, const char *software);

// A dtype's name in kernel source.
const char *lw_source_type(enum lw_dtype dtype);

// For an integer dtype: an unsigned type at least as wide, which C does not promote.
const char *lw_source_wrapping_type(enum lw_dtype dtype);
