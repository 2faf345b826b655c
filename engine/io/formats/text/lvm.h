// What the segments of an LVM file state, and the timebase that it gives.
#pragma once

#include "io/formats/text/table.h"

enum {
    LW_LVM_DECIMALS = 6 // LabVIEW usually rounds to this many
};

// What one segment says of a channel's times, in the unit of its X values.
struct lw_lvm_stamp {
    int64_t row, rows;
    size_t column; // it holds for the later columns too, up to the segment's next stamp

    double x0, delta, rounding; // Delta_X, or 0, and how far it may be off
    int64_t date, time;         // in nanoseconds, since 1970 and since midnight; or 0
    double tick;                // the seconds that the last digit of the time stands for

    bool has_x;
    double first_x, last_x;
    struct lw_interval x_steps;
};

// What the segments' headers say of a column. A header leaves what it does not state as it was.
struct lw_lvm_tags {
    struct lw_lvm_stamp stamp;
    const char *unit, *x_unit; // of the first segment, or NULL
    bool is_frequency;
    struct lw_cell_tally unread;    // dates and times of day
    double samples, latest_samples; // in all segments, and in the latest
};

// Takes this column's cell of the row that was read last.
void lw_lvm_take_tag(const struct lw_table *table, size_t index, struct lw_calendar *calendar,
                     struct lw_lvm_tags *stated);

// X values in any unit of time or of frequency become seconds or hertz.
struct lw_axis_scale lw_lvm_scale(struct lw_arena *arena, const struct lw_lvm_tags *stated);

// The digits after the decimal mark of the number that ends a cell.
size_t lw_lvm_decimals(struct lw_cell cell);

struct lw_lvm_times {
    LW_LIST(struct lw_lvm_stamp) stamps;
    bool is_dated; // the dates are absolute, and not only relative to each other
};

// Adds a stamp unless the one before holds for its column too.
void lw_lvm_add_stamp(struct lw_arena *arena, struct lw_lvm_times *times,
                      const struct lw_lvm_stamp *stamp);

// The step by the stamp alone. 0 if Delta_X is too rounded to give it.
double lw_lvm_stated_step(const struct lw_lvm_stamp *stamp);

// Labels the reader's last axis, or notes why it cannot. `rate` is the Read's, or 0.
bool lw_lvm_label(const struct lw_table *table, const struct lw_lvm_times *times,
                  const struct lw_table_channels *channels, struct lw_axis_scale scale,
                  double rate);
