// Appended files that grow in the same iterations must stay in step. Until all of them are
// finished, an extended attribute on each tells how many iterations it has gained.
#pragma once

#include "io/sink.h"

// Fills the partner's `left_by` and `gained` from a file whose writer is open.
bool lw_progress_read(const struct lw_writing *writing, const void *writer_state,
                      const struct lw_file *file, struct lw_partner *partner,
                      struct lw_error *error);

// Starts to count what this run adds, on top of what unfinished runs of the same partners did.
bool lw_progress_begin(const struct lw_writing *writing, const void *writer_state,
                       const struct lw_file *file, struct lw_error *error);

// The file is finished. If it is the last of its partners, all their attributes go.
void lw_progress_end(struct lw_partner *partner);
