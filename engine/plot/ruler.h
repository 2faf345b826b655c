// Where the indices of an array's axis lie in a picture, and which of them share a pixel.
#pragma once

#include "plot/coordinates.h"

// What the graph asks of the horizontal axis, the vertical one or the colours.
struct lw_axis_keys {
    const char *label;
    bool log;
    struct lw_limits limits;
};

// The indices from `first` up to but not including `end`, which share a pixel.
struct lw_bin {
    int64_t first, end;

    // As lw_scale_reach gives them: the places of the first and the last or, in an image, the outer
    // edges of their cells.
    double from, to;
    bool follows_gap;
};

struct lw_ruler {
    struct lw_quantity quantity;
    struct lw_scale scale;

    // In the order in which they are drawn. They hold what can be shown: on a logarithmic scale
    // what is above 0, and with limits what is within them. A line also has one index beyond each
    // limit, to which it runs.
    LW_LIST(struct lw_bin) bins;
};

// A ruler with no bins yet, for data from `low` to `high`. There is none if `low` is the greater.
struct lw_ruler lw_ruler_between(struct lw_quantity quantity, const struct lw_axis_keys *keys,
                                 long double low, long double high);

// The scale has so many pixels. It ends at the outermost indices or, for `cells`, half a step
// further.
struct lw_ruler lw_ruler_of(struct lw_arena *arena, const struct lw_coordinates *coordinates,
                            const struct lw_axis_keys *keys, bool cells, int pixels);

// Whether a place lies between the ends of its scale.
static inline bool lw_is_in_view(double place)
{
    const double rounding = 1e-9;
    return place >= -rounding && place <= 1 + rounding;
}
