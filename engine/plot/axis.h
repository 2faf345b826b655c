// The ticks and the caption of an axis.
#pragma once

#include "plot/units.h"

enum {
    LW_TICK_TEXT_SIZE = 12
};

struct lw_tick {
    double place;     // from 0 to 1
    const char *text; // NULL for a minor tick
};

struct lw_markings {
    LW_LIST(struct lw_tick) ticks;
    double widest; // of their texts
    const char *caption;
};

// As many round numbers as an axis of this length has room for.
struct lw_markings lw_axis_mark(struct lw_arena *arena, const struct lw_quantity *quantity,
                                const struct lw_scale *scale, double length, bool is_horizontal);
