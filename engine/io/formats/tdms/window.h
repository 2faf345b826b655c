// The part of a file that is in memory. It grows while the file is read in order, so that small
// segments share a system call, and shrinks after a jump, so that large ones cost only their
// header.
#pragma once

#include "io/file.h"

enum {
    LW_TDMS_WINDOW = 64 * 1024
};

struct lw_tdms_window {
    const struct lw_file *file;
    int64_t begin, end;
    char bytes[LW_TDMS_WINDOW];
};

bool lw_tdms_window_move(struct lw_tdms_window *window, int64_t position, int64_t bytes,
                         struct lw_error *error);

static inline bool lw_tdms_window_has(const struct lw_tdms_window *window, int64_t position,
                                      int64_t bytes)
{
    return window->begin <= position && position + bytes <= window->end;
}

// The bytes, which must lie in the file and fit the window, until the next call. NULL on failure.
static inline const char *lw_tdms_look(struct lw_tdms_window *window, int64_t position,
                                       int64_t bytes, struct lw_error *error)
{
    return lw_tdms_window_has(window, position, bytes) ||
                   lw_tdms_window_move(window, position, bytes, error)
               ? window->bytes + (position - window->begin)
               : NULL;
}
