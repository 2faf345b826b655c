// Places from which a walk can go on, in bounded memory however many segments a file has. Some are
// spread evenly over the file, for a jump. The rest are recent, for the short way back to the next
// channel of a block or to the overlap of the next block.
#pragma once

#include "io/formats/tdms/walk.h"

enum {
    LW_TDMS_RECENT_MARKS = 16
};

struct lw_tdms_marks {
    struct lw_arena *arena;
    LW_LIST(struct lw_tdms_place *) spread;
    size_t spread_bytes;
    int64_t spacing; // in segments
    struct lw_tdms_place *recent[LW_TDMS_RECENT_MARKS];
    size_t oldest;
};

// Freed with the arena.
struct lw_tdms_marks *lw_tdms_marks_create(struct lw_arena *arena);

// For the first walk to call at each segment, counted from 0.
void lw_tdms_marks_offer(struct lw_tdms_marks *marks, const struct lw_tdms_place *place,
                         int64_t segment);

// Does nothing if there is no memory, since that costs only time.
void lw_tdms_marks_remember(struct lw_tdms_marks *marks, const struct lw_tdms_place *place);

// Moves `place` as near to an object's sample as is known, and not past it. A place whose
// segment has no end, as after a failure, is not used.
void lw_tdms_marks_seek(const struct lw_tdms_marks *marks, size_t object, int64_t sample,
                        struct lw_tdms_place *place);
