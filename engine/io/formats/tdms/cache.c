#include "io/formats/tdms/structure.h"

enum {
    FIRST_BYTES = 1024,
    SHORT_JUMP = 4096, // reading so much costs no more than another system call
};

bool lw_tdms_window_move(struct lw_tdms_window *window, int64_t position, int64_t bytes,
                         struct lw_error *error)
{
    bool in_order = window->begin <= position && position <= window->end + SHORT_JUMP;
    int64_t ahead = MAX(in_order ? 2 * (window->end - window->begin) : 0, FIRST_BYTES);
    bytes = MIN(MAX(bytes, MIN(ahead, LW_TDMS_WINDOW)), window->file->size - position);
    bool filled = lw_file_read(window->file, position, (size_t)bytes, window->bytes, error);
    window->begin = position;
    window->end = filled ? position + bytes : position;
    return filled;
}
