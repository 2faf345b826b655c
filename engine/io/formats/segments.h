// From the time stamps of a file's pieces to a timebase: jitter and rounding are no pause.
#pragma once

#include "base/axis.h"

// `stamps` has one segment for each piece that states its start, its step or its centre, in order
// and from sample 0; a `start` of NaN follows on from the piece before. Stamps were rounded to
// `resolution`, which may be 0. Pieces that follow on are made one.
struct lw_timebase *lw_timebase_of_stamps(struct lw_arena *arena, const struct lw_segment *stamps,
                                          size_t count, double resolution, const char *unit);

// The resolution of stamps in seconds whose file does not tell it, or 0 if they show no rounding.
double lw_stamps_resolution(const struct lw_segment *stamps, size_t count);

// The same for so many samples whose stamps are exact, as Labwire writes them. A start in hertz
// includes the centre. A step of 0 marks uneven steps, where each sample has a stamp of its own.
struct lw_timebase *lw_timebase_of_exact_stamps(struct lw_arena *arena,
                                                const struct lw_segment *stamps, size_t count,
                                                int64_t length, const char *unit);

// Of at least one coordinate. They must live in the arena, and are not kept if they are even.
struct lw_timebase *lw_timebase_of_list(struct lw_arena *arena, const double *coordinates,
                                        int64_t count, const char *unit);

// As lw_axis_over, but frequencies in the order of a complex transform become its bins again.
struct lw_axis *lw_axis_of_file(struct lw_arena *arena, const struct lw_timebase *base,
                                int64_t length);

// Whether one goes on from the other with the same step and centre, but for a double's rounding.
bool lw_segment_follows(const struct lw_segment *earlier, const struct lw_segment *later);
