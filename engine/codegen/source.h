// Kernel source as it is being written.
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "op/view.h"

// Start with {.arena = arena}.
struct lw_source_text {
    struct lw_arena *arena;
    LW_LIST(char) text;
};

LW_PRINTF(2) void lw_source_add(struct lw_source_text *source, const char *format, ...);

// Defines index_t: unsigned, and 32 bits wide if it need not count past `largest`.
void lw_source_add_index_type(struct lw_source_text *source, int64_t largest);

// Opens the kernel's function, with the parameters out, in0, in1, ... and iterations.
void lw_source_add_entry(struct lw_source_text *source, enum lw_dtype output,
                         const struct lw_view *inputs, size_t input_count, bool in_place);

// Closes the kernel's function and gives the whole text.
const char *lw_source_finish(struct lw_source_text *source);

// A dtype's name in kernel source.
const char *lw_source_type(enum lw_dtype dtype);
