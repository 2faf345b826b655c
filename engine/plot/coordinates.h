// The numbers at which a plot shows the indices of an axis. They are long double, which tells
// samples apart however late they come.
#pragma once

#include "base/axis.h"
#include "plot/units.h"

struct lw_coordinates {
    struct lw_quantity quantity;
    const struct lw_axis *axis; // NULL if they are the indices themselves
    int64_t extent, iteration;
    long double origin; // that is taken from each
};

// Where the indices lie in one iteration. `labels` may be NULL.
struct lw_coordinates lw_coordinates_at(const struct lw_axis *labels, int64_t extent,
                                        int64_t iteration);

// Those that are true of every iteration: counted from the start of the block or from a centre that
// changes, and mere indices if the blocks differ in their steps.
struct lw_coordinates lw_coordinates_common(const struct lw_axis *labels, int64_t extent);

long double lw_coordinate(const struct lw_coordinates *coordinates, int64_t index);

// The distance from one index to the next near this one, apart from any pause. It has a sign.
long double lw_coordinates_step(const struct lw_coordinates *coordinates, int64_t index);

// Whether `next` is the neighbour of `index`, with no pause and no missing bins between them.
bool lw_coordinates_adjoin(const struct lw_coordinates *coordinates, int64_t index, int64_t next);

// The end of the indices from `first` on, and before `end`, that neither wrap round nor turn back.
int64_t lw_coordinates_monotonic_until(const struct lw_coordinates *coordinates, int64_t first,
                                       int64_t end);

// The least of them, with 0 for what is within rounding of it. INFINITY if there are none.
long double lw_coordinates_least(const struct lw_coordinates *coordinates);

// Whether a logarithmic scale has a place for it.
bool lw_coordinate_is_positive(const struct lw_coordinates *coordinates, int64_t index);
