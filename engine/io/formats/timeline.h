// What a file that is being written says of the axis along which it grows. It cuts the items into
// runs of even steps, and tells of each whether the file must state where it starts.
#pragma once

#include "io/formats/format.h"

// Start with lw_timeline_begin. It may be copied, to go back to after a failure.
struct lw_timeline {
    const struct lw_axis *axis; // of the items; NULL if the file is given no coordinates
    struct lw_date epoch;       // of the file's coordinate 0
    int64_t length;             // of the file so far
    struct lw_segment latest;   // that the file holds, if it has a length
    bool must_restate;          // the next run, even if it goes on from that
    bool takes_any_step;        // whatever the file has had so far

    bool is_placed; // `shift` is known
    double shift;   // from the items' coordinates to the file's
};

// Whole items, or a part of one.
struct lw_even_run {
    int64_t offset, count;   // in samples, from the start of the first item
    struct lw_segment stamp; // as lw_timebase_of_exact_stamps takes it
    struct lw_date date;     // of its first sample
    bool follows_on;         // so the file needs no stamp for it
};

// For a file with no samples. `axis` need not have coordinates.
struct lw_timeline lw_timeline_begin(const struct lw_axis *axis);

// Goes on after so many samples that a file holds along `held`. Gives why the items cannot follow
// them, such as "has another rate", or NULL.
const char *lw_timeline_resume(struct lw_timeline *timeline, const struct lw_axis *held,
                               int64_t length);

// Moves on over the run that starts at this offset.
struct lw_even_run lw_timeline_next(struct lw_timeline *timeline, const struct lw_items *items,
                                    int64_t offset);

// The one step of all that a file of the plan may be given along this axis, or else 0.
double lw_plan_step(const struct lw_write_plan *plan, const struct lw_axis *axis);

// The unit of a channel, where all axes but the last count as one of channels. May be NULL.
const char *lw_plan_channel_unit(const struct lw_write_plan *plan, int64_t channel);
