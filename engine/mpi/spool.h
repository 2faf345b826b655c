// What a rank's loop has written, kept in a nameless file until rank 0 gets to it. One spool takes
// all the loop's outputs, so that they reach their sinks in the order that one process gives.
#pragma once

#include <stdalign.h>
#include <stdio.h>

#include "node/program.h"

// The header of one write. Its items follow it, and then enough bytes to align the next record.
struct lw_spool_record {
    alignas(max_align_t) int64_t step; // the index of the Write's step
    int64_t first, count;
    int64_t bytes; // from its end to the next record
};

// Whole records, back to back.
struct lw_parcel {
    char *bytes; // from malloc
    size_t count, capacity;
};

// Zeroed is empty.
struct lw_spool {
    FILE *file;
    bool has_failed; // a write failed, so the spool gives nothing
};

// A sink that appends this write's items to the spool. Call under a guard of the arena.
struct lw_sink lw_spool_sink(struct lw_arena *arena, struct lw_spool *spool,
                             const struct lw_instruction *write);

// Call after the last write.
bool lw_spool_rewind(struct lw_spool *spool, struct lw_error *error);

// Refills the parcel with the next few megabytes. At the end it is left empty.
bool lw_spool_read(struct lw_spool *spool, struct lw_parcel *parcel, struct lw_error *error);

// Leaves the spool empty, and ready for another loop.
void lw_spool_close(struct lw_spool *spool);

// Grows the parcel, and keeps its contents. False if memory ran out.
bool lw_parcel_reserve(struct lw_parcel *parcel, size_t capacity);
