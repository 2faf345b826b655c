// Outputs with a file for each iteration.
#pragma once

#include "io/sink.h"

// The files of a numbered path that were there before the run, and that it has not replaced.
struct lw_leftovers;

// `companion_extension` may be NULL.
struct lw_leftovers *lw_leftovers_find(struct lw_infer *infer, const struct lw_template *paths,
                                       const char *companion_extension);

// The functions below take NULL for none. This one says that the run wrote an iteration's file.
void lw_leftovers_replace(struct lw_leftovers *leftovers, int64_t iteration);

// Renames the rest, so that they cannot pass for this run's. `warning` is set only if there were
// any.
bool lw_leftovers_set_aside(const struct lw_leftovers *leftovers, struct lw_error *warning,
                            struct lw_error *error);

// Writes each item to a complete file of its own, at `paths` for its iteration.
struct lw_sink lw_series_sink(const struct lw_writing *writing);
