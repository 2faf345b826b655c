// Serves many short copies from one long read, since a system call costs more than a few KiB do.
#pragma once

#include "io/formats/format.h"

enum {
    LW_READ_AHEAD = 64 * 1024,
    LW_SHORT_READ = 8 * 1024, // from here on, a read of its own is cheaper than a second copy
};

struct lw_byte_range {
    int64_t begin, end;
};

// For one thread's stack.
struct lw_read_ahead {
    const struct lw_reader *reader;
    struct lw_byte_range held;
    _Alignas(max_align_t) char bytes[LW_READ_AHEAD];
};

void lw_read_ahead_start(struct lw_read_ahead *ahead, const struct lw_reader *reader);

// Copies the bytes of `wanted`. Later copies will come from `useful`, all of which must exist.
bool lw_read_ahead_copy(struct lw_read_ahead *ahead, struct lw_byte_range wanted,
                        struct lw_byte_range useful, void *into, struct lw_error *error);
