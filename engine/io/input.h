// The files and pipes that a Read names.
#pragma once

#include "io/file.h"

// Finds the file at `path`, and reads nothing from it. The file is open unless it is `sequential`,
// and is closed with the arena. NULL on failure.
struct lw_file *lw_input_find(struct lw_arena *arena, const char *path, struct lw_error *error);

// Opens a sequential input, without waiting for its writer.
bool lw_input_connect(struct lw_file *file, const char *path, struct lw_error *error);

// Reads a connected pipe to its end, and replaces `file` with a seekable copy.
bool lw_input_spool(struct lw_file *file, const struct lw_cancel *stop, struct lw_error *error);

// Replaces the seekable `file` with a copy of its text in UTF-8. `encoding` is one of iconv's
// names, or NULL for UTF-8, which needs no copy.
bool lw_input_decode(struct lw_file *file, const char *encoding, struct lw_error *error);

// pipe.c: a buffer that slides along a stream of equal records, so that blocks can overlap though a
// pipe cannot go back. One thread at a time.

struct lw_pipe;

// How much of an input is known to exist.
struct lw_supply {
    int64_t length;      // whole records
    int64_t stray_bytes; // of an incomplete last record
    bool ended;
};

// What a reader wants from a pipe, in records from the pipe's start.
struct lw_demand {
    int64_t keep; // earlier records will not be read again
    int64_t need; // wait until this many have come
    int64_t want; // read up to this many, if that needs no wait
};

// The records start after `skip` bytes. Nothing is read yet.
struct lw_pipe *lw_pipe_create(struct lw_arena *arena, const struct lw_file *file, int64_t skip,
                               int64_t record_bytes);

// Moves the buffer on. It falls short of `need` only on failure, at the end, or when cancelled.
bool lw_pipe_advance(struct lw_pipe *pipe, const struct lw_demand *demand,
                     const struct lw_cancel *cancel, struct lw_error *error);

struct lw_supply lw_pipe_supply(const struct lw_pipe *pipe);

// Copies out of the buffer. Position 0 is the start of the first record.
void lw_pipe_copy(const struct lw_pipe *pipe, int64_t position, size_t bytes, void *into);
