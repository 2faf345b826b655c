// What a loop has given so far, in a fixed number of rows. When they run out, those that lie close
// in time become one, so no row spans a pause that a picture could show.
#pragma once

#include "plot/loop_time.h"
#include "plot/values.h"

enum {
    LW_HISTORY_ROWS = 1024
};

struct lw_history {
    struct lw_loop_time times;
    struct lw_axis_keys keys; // of the axis that time runs along

    size_t width;
    double *highs, *lows; // [rows, width]; only a trend has `lows`

    struct lw_history_row {
        int64_t first, last; // the iterations that gave its values
        int64_t since;       // the earliest that the first value stands for
        int64_t position;    // of the first, in blocks of time since the history began
    } rows[LW_HISTORY_ROWS];
    size_t count;
    int merges; // a row has room for 2^merges blocks of time

    int64_t next;     // the iteration after the latest that was offered
    int64_t position; // of the latest that was entered
};

// Of a trend's points, or else of a waterfall's rows. NULL if memory ran out.
struct lw_history *lw_history_create(const struct lw_array *input, const struct lw_axis_keys *keys,
                                     size_t width, bool is_trend);

// Takes NULL.
void lw_history_destroy(struct lw_history *history);

// Enters an iteration later than all before it, and gives the offset of the row to merge its values
// into. False if the picture has no place for it.
bool lw_history_enter(struct lw_history *history, int64_t iteration, size_t *offset);

// It has a bin for each row, whose index is the row's.
struct lw_ruler lw_history_ruler(struct lw_arena *arena, const struct lw_history *history);
