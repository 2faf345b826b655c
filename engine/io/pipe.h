// A sliding window on a stream of equal records, so that blocks can overlap though a pipe cannot go
// back. One thread at a time.
#pragma once

#include "base/cancel.h"
#include "io/file.h"

struct lw_pipe;

// How much of an input is known to exist.
struct lw_supply {
    int64_t length;      // whole records
    int64_t spare_bytes; // of one more
    bool ended;
};

// Numbers of records.
struct lw_demand {
    int64_t keep; // those before this one will not be read again
    int64_t need; // wait for so many
    int64_t want; // and take up to so many if they are there
};

// The records start after `skip` bytes. Nothing is read yet.
struct lw_pipe *lw_pipe_create(struct lw_arena *arena, const struct lw_file *file, int64_t skip,
                               int64_t record_bytes);

// Moves the window. It falls short of `need` only on failure, at the end, or when cancelled.
bool lw_pipe_advance(struct lw_pipe *pipe, const struct lw_demand *demand,
                     const struct lw_cancel *cancel, struct lw_error *error);

struct lw_supply lw_pipe_supply(const struct lw_pipe *pipe);

// Copies out of the window. Position 0 is the start of the first record.
void lw_pipe_copy(const struct lw_pipe *pipe, int64_t position, size_t bytes, void *into);
