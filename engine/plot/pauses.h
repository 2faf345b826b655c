// Where a recording's samples lie, and where a picture must not join them.
#pragma once

#include "base/timebase.h"

// As lw_timebase_coordinate, with more digits.
long double lw_sample_place(const struct lw_timebase *base, const struct lw_segment *segment,
                            int64_t sample);

// The segment's step or, if the steps are uneven, a middling one of those near the sample.
double lw_usual_step(const struct lw_timebase *base, const struct lw_segment *segment,
                     int64_t sample);

// The first sample after `from`, and up to `to`, that a pause or a restart comes before. to + 1 if
// there is none.
int64_t lw_next_pause(const struct lw_timebase *base, int64_t from, int64_t to);
