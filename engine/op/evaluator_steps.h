// An expression as a flat list of steps over registers, each of which holds a tile of elements.
#pragma once

#include "op/loops.h"

enum {
    LW_REGISTER_FILE_BYTES = 32 * 1024, // about a first-level cache
    LW_MAX_REGISTERS = 128,             // which leaves each at least 16 elements
};

struct lw_evaluator_step {
    const struct lw_expr *expr;
    size_t size;               // of an element
    lw_loop *loop;             // NULL for an input or a constant
    size_t result, args[2];    // registers; a constant has its own, filled once
    struct lw_number constant; // room for one element of any dtype
};

struct lw_steps {
    LW_LIST(struct lw_evaluator_step) list; // the last gives the result
    size_t register_bytes;
    int64_t tile; // the elements that a register holds
};

// Allocates in the arena, so it needs a guard.
bool lw_steps_compile(struct lw_arena *arena, const struct lw_expr *expr, struct lw_steps *steps,
                      struct lw_error *error);
