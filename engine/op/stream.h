// Where data enters and leaves a run. Sources and sinks move ranges of items: an item is one
// iteration's array, dense and as it is stored. Decoding and encoding are map ops beside them.
#pragma once

#include "base/array.h"
#include "base/cancel.h"
#include "base/pool.h"

// What the run lends to a stream. One that needs it after `open` keeps a copy.
struct lw_io {
    struct lw_pool *pool;           // to split a large range over; may be NULL
    const struct lw_cancel *cancel; // ends a wait for a pipe; may be NULL

    // Set for a sink whose one item is all that a failed run has of its result, such as "the total
    // of 7 inputs". It goes to a partial file, whatever the sink would otherwise do.
    const char *salvage;
};

// Marks a source or a sink whose items a host program pushes or pulls. The run puts it on a ring,
// so it needs no functions of its own.
struct lw_connection {
    enum lw_dtype dtype;
    struct lw_shape shape;
    int64_t depth; // the blocks that may wait, besides those that are being worked on
};

struct lw_source {
    const struct lw_connection *connection; // or NULL
    const void *settings;
    bool blocks;   // gives an item an iteration until it runs out; otherwise it has the one item 0
    bool seekable; // ranges may be read in any order and from several threads at once
    bool live;     // gives items as they come, and so perhaps fewer than it is asked for
    int64_t items; // how many blocks it has; 0 if that is not known

    // On failure nothing is left to close. If this is NULL, the state is `settings`.
    bool (*open)(const void *settings, const struct lw_io *io, void **state,
                 struct lw_error *error);

    // Fills `into` with up to `count` items and says how many in `got`, also on failure. None
    // means that the source has run out or was cancelled. A live source waits for the first item
    // only. Unless seekable, calls come one at a time, each starting where the last one ended;
    // only a live source is sure to be started at item 0.
    bool (*read)(void *state, int64_t first, int64_t count, void *into, int64_t *got,
                 struct lw_error *error);

    // Called when this or another source has run out, after the one item, or when a live source is
    // stopped. True, with a warning, if there is data beyond the first `used` items. May be NULL.
    bool (*leftover)(void *state, int64_t used, struct lw_error *warning);

    void (*close)(void *state); // may be NULL
};

struct lw_sink {
    const struct lw_connection *connection; // or NULL
    const void *settings;
    const char *old_file;        // the path that it is to replace, if that is there; or NULL
    const struct lw_sink *spare; // that salvages an item which this one refuses, or NULL
    bool salvages;               // it honours the `salvage` of its lw_io
    bool is_staged;   // what it is given replaces nothing and reaches nobody until it is published
    bool is_numbered; // each item has a file of its own, so no items make no file

    // As a source's, and changes nothing that exists. A sink that salvages needs this and `close`.
    bool (*open)(const void *settings, const struct lw_io *io, void **state,
                 struct lw_error *error);

    // Adds the items of `count` iterations from `first` on; outside a loop that is 0. Iterations
    // come in order, but may be left out. On failure it keeps whole items only.
    bool (*write)(void *state, int64_t first, int64_t count, const void *from,
                  struct lw_error *error);

    // After a failed write: how many of its items were kept. NULL if it takes only one at a time.
    int64_t (*accepted)(void *state);

    // Called about twice a second while its loop runs. False if what it wrote is no longer safe.
    // `background`, which may be NULL, takes slow work and outlives the sink. May be NULL.
    bool (*watch)(void *state, struct lw_pool *background, struct lw_error *error);

    // Called after each write, `watch` and `publish`. True if it has a new warning. May be NULL.
    bool (*warning)(void *state, struct lw_error *warning);

    // Asked of every open sink of a step before any is published. False if it must not be. May be
    // NULL.
    bool (*is_fit)(void *state, struct lw_error *error);

    // The run went well: makes what was written, even nothing, the result. NULL if it has none.
    bool (*publish)(void *state, struct lw_error *error);

    // Called just before `close` if it is not published. True, with a warning, if some of what was
    // written will outlast the run. May be NULL.
    bool (*kept)(void *state, struct lw_error *warning);

    // If not published, whatever was written stays as a partial result. May be NULL.
    void (*close)(void *state);
};
