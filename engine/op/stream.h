// Where data enters and leaves a run. Sources and sinks move ranges of items: an item is one
// iteration's array, dense and as it is stored. Decoding and encoding are map ops beside them.
#pragma once

#include "base/array.h"
#include "base/cancel.h"
#include "base/pool.h"

// What the run lends to a stream. One that needs it after `open` keeps a copy.
struct lw_stream_context {
    struct lw_pool *pool;           // to split a large range over; may be NULL
    const struct lw_cancel *cancel; // ends a wait for a pipe; may be NULL

    // Set when a sink is opened to salvage a failed run's result, which this describes: "the total
    // of 7 inputs". The sink's one item then goes to a partial file, whatever its settings say.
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
    bool blocks;   // gives one item each iteration until it runs out; otherwise only item 0
    bool seekable; // ranges may be read in any order and from several threads at once
    bool live;     // gives items as they come, and so perhaps fewer than it is asked for
    int64_t items; // how many blocks it has; 0 if that is not known

    // On failure nothing is left to close. If this is NULL, the state is `settings`.
    bool (*open)(const void *settings, const struct lw_stream_context *io, void **state,
                 struct lw_error *error);

    // Fills `into` with up to `count` items and says how many in `got`, also on failure. 0 means
    // that the source has run out or was cancelled. A live source waits for the first item only.
    // Unless the source is seekable, calls come one at a time, each starting where the last one
    // ended. Only a live source is sure to be started at item 0.
    bool (*read)(void *state, int64_t first, int64_t count, void *into, int64_t *got,
                 struct lw_error *error);

    // Called when this or another source has run out, after a whole array, or when a live source is
    // stopped. True, with a warning, if there is data beyond the first `used` items. May be NULL.
    bool (*leftover)(void *state, int64_t used, struct lw_error *warning);

    void (*close)(void *state); // may be NULL
};

struct lw_sink {
    const struct lw_connection *connection; // or NULL
    const void *settings;
    const char *old_file;           // the existing file that it will replace, or NULL
    const struct lw_sink *fallback; // salvages an item that this sink refuses; may be NULL
    bool salvages;                  // it honours its context's `salvage`
    bool is_staged;                 // what it writes has no effect until it is published
    bool is_numbered;               // each item has a file of its own, so no items make no file

    // As a source's, and changes no existing file. A sink that salvages needs this and `close`.
    bool (*open)(const void *settings, const struct lw_stream_context *io, void **state,
                 struct lw_error *error);

    // Adds the items of `count` iterations from `first` on; outside a loop that is 0. Iterations
    // come in order, but may be left out. On failure it keeps whole items only.
    bool (*write)(void *state, int64_t first, int64_t count, const void *from,
                  struct lw_error *error);

    // How many items of a failed write were kept. NULL if the sink takes one item at a time.
    int64_t (*accepted)(void *state);

    // Called about twice a second while the loop runs. False if what was written is no longer safe.
    // `background` is a pool for slow work that outlives the sink, or NULL. May be NULL.
    bool (*watch)(void *state, struct lw_pool *background, struct lw_error *error);

    // Called after each write, `watch` and `publish`. True if it has a new warning. May be NULL.
    bool (*warning)(void *state, struct lw_error *warning);

    // Called on every open sink of a step before any is published. False if this sink must not be
    // published. May be NULL.
    bool (*can_publish)(void *state, struct lw_error *error);

    // Called if the run went well, to make what was written, even nothing, the result. May be NULL.
    bool (*publish)(void *state, struct lw_error *error);

    // Called just before `close` if the sink was not published. True, with a warning, if some of
    // what was written will outlast the run. May be NULL.
    bool (*kept)(void *state, struct lw_error *warning);

    // What an unpublished sink wrote stays as a partial result. May be NULL.
    void (*close)(void *state);
};
