// A kill can cut a write short, and a file with no count in it does not show that. So an extended
// attribute describes each write to such a file before it starts. A later run drops a part of an
// item only if the file is exactly as a kill in that write would have left it.
#pragma once

#include "io/file.h"

enum {
    // Linux ends a killed write only at a multiple of this in the file.
    LW_TEAR_BYTES = 4096
};

// Items of one size that are about to be written.
struct lw_marked_write {
    int64_t start, end;
    int64_t item_bytes;
};

// Does nothing unless the file `marks_writes`, or where there are no such attributes.
void lw_tail_mark(struct lw_file *file, struct lw_marked_write tail);
void lw_tail_unmark(const struct lw_file *file);

// Whether a run is adding to the file, or did not live to finish it.
bool lw_tail_is_marked(const struct lw_file *file);

// If the file ends within its marked write, sets `was_interrupted` and disowns a torn item.
void lw_tail_find(struct lw_file *file);

// A hash of the bytes just before a position, which an edit that moves them changes.
uint64_t lw_tail_fingerprint(const struct lw_file *file, int64_t position);
