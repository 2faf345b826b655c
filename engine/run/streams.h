// The sinks of a run, and its sources of a whole array. Each is opened when first used.
#pragma once

#include "run/ledger.h"

struct lw_stream {
    void *state;
    bool is_open;
    int64_t items;
};

struct lw_streams {
    struct lw_io io;
    struct lw_stream *at;       // by position
    struct lw_pool *background; // for the sinks of the current loop, once it has run a while
    bool is_stopped;            // a stop request has cut the run short
    bool needs_whole_run;       // nothing is published after that
};

// Whether the outputs are of work that is not to pass for a result.
static inline bool lw_streams_are_cut_off(const struct lw_streams *streams)
{
    return streams->is_stopped && streams->needs_whole_run;
}

// Enters in the ledger what the write's sink has to warn of.
void lw_streams_take_warning(struct lw_streams *streams, struct lw_ledger *ledger,
                             const struct lw_instruction *write);

// `got` is false after a stop request.
bool lw_streams_read(struct lw_streams *streams, const struct lw_instruction *instruction,
                     void *into, bool *got, struct lw_error *error);

// How many of the items it took: all, unless it fails.
int64_t lw_streams_write(struct lw_streams *streams, const struct lw_instruction *instruction,
                         int64_t first, int64_t count, const void *from, struct lw_error *error);

// Gives a sink that is not open one item for a partial file. `outcome` says where it is, or why
// not.
bool lw_streams_salvage(const struct lw_streams *streams, const struct lw_sink *sink,
                        const void *item, const char *what, struct lw_error *outcome);

// Has each open sink of a loop look after its output, and enters a failure in the ledger.
void lw_streams_watch(struct lw_streams *streams, struct lw_ledger *ledger,
                      const struct lw_step *loop);

// Warns if a top-level step that was skipped with no error leaves an old file in place.
void lw_streams_note_skipped(struct lw_ledger *ledger, const struct lw_step *step);

// Closes those of a top-level step, having published its outputs if it `went_well`. What goes
// wrong is entered in the ledger.
void lw_streams_finish(struct lw_streams *streams, struct lw_ledger *ledger,
                       const struct lw_step *step, bool went_well);
