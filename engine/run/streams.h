// The sources and sinks of a run. A loop starts its block sources, and any other stream is opened
// when it is first used.
#pragma once

#include "run/ledger.h"
#include "run/timing.h"

// A request for the blocks of one group.
struct lw_reading {
    struct lw_stream *stream;
    struct lw_job job;
    struct lw_range wanted;
    void *into;

    // The answer. No block and no failure means that the source ran out, or was cancelled.
    int64_t got;
    bool has_failed; // at the block that follows the `got` good ones
    struct lw_error error;
    double began, ended;
};

// The functions of a stream that has a queue of its own blocks, and lends them to a loop's slots.
struct lw_lender {
    // Allocates what one more slot needs, before the loop starts. A sink uses only this one.
    bool (*reserve)(void *state, size_t slot, struct lw_error *error);

    // Makes the next block the slot's memory, unless the slot has one. False if none came in time.
    // `got` is 1, or 0 if the source has run out.
    bool (*await)(void *state, size_t slot, double seconds, int64_t *got);
    void (*release)(void *state, size_t slot);

    // Lets no more blocks into the queue, and returns how many the source will have given in all.
    int64_t (*stop)(void *state);
};

struct lw_stream {
    const struct lw_instruction *instruction;
    const struct lw_lender *lender; // or NULL
    void *state;
    bool is_open;
    int64_t items; // that were written, or read in sequence

    // Only a block source has these.
    struct lw_reading *readings; // by slot
    struct lw_stream *next;      // its loop's next source, or NULL
    struct lw_pool *readers;     // NULL if the run's thread reads
    bool has_ended;
};

struct lw_streams {
    struct lw_stream_context io;
    struct lw_stream *at;       // by position
    struct lw_pool *background; // for the sinks of the current loop, once it has run a while
    bool is_stopped;            // a stop request has cut the run short
    bool needs_whole_run;       // a run that was cut short publishes nothing
};

// Whether the run was cut short, and its outputs must therefore not be published.
static inline bool lw_streams_are_cut_off(const struct lw_streams *streams)
{
    return streams->is_stopped && streams->needs_whole_run;
}

// Each does nothing if the stream is already open, or closed.
bool lw_stream_open(struct lw_stream *stream, const struct lw_stream_context *io,
                    struct lw_error *error);
void lw_stream_close(struct lw_stream *stream);

// Whether an open source has data beyond the items that were used. Join its readers first.
bool lw_source_leftover(struct lw_stream *stream, int64_t used, struct lw_error *warning);

// Opens a block source and starts its readers. A failure becomes that of the first block.
void lw_source_start(struct lw_stream *stream, const struct lw_stream_context *io, size_t slots,
                     int64_t grouped);

// Starts reading blocks into a slot that has been released. Ask for them in order. A live source
// goes on from where it is, with as many blocks as it has, and never past the loop's count.
void lw_source_request(struct lw_stream *stream, size_t slot, struct lw_range blocks, void *into);

// Waits for the slot's blocks. NULL if they have not arrived in time. May be repeated.
const struct lw_reading *lw_source_await(struct lw_stream *stream, size_t slot,
                                         int64_t nanoseconds);

// Call when the slot's group has been committed.
void lw_source_release(struct lw_stream *stream, size_t slot);

// Waits for every read, so cancel them first.
void lw_source_join(struct lw_stream *stream);

// The step's instruction that writes to a sink, or NULL.
const struct lw_instruction *lw_step_write(const struct lw_step *step);

// A sink that drops whatever it is given.
struct lw_sink lw_null_sink(void);

// Enters the sink's new warning in the ledger, if it has one.
void lw_sink_take_warning(const struct lw_stream *stream, struct lw_ledger *ledger);

// Reads a source of a whole array. `got` is false after a stop request.
bool lw_streams_read(struct lw_streams *streams, const struct lw_instruction *instruction,
                     void *into, bool *got, struct lw_error *error);

// Returns how many of the items the sink took: all, unless it fails.
int64_t lw_streams_write(struct lw_streams *streams, const struct lw_instruction *instruction,
                         int64_t first, int64_t count, const void *from, struct lw_error *error);

// Gives a sink that is not open one item for a partial file. `outcome` says where the file is, or
// why there is none.
bool lw_streams_salvage(const struct lw_streams *streams, const struct lw_sink *sink,
                        const void *item, const char *what, struct lw_error *outcome);

// Lets each open sink of a loop check that its output is safe, and enters a failure in the ledger.
void lw_streams_watch(struct lw_streams *streams, struct lw_ledger *ledger,
                      const struct lw_step *loop);

// Warns if a top-level step that was skipped with no error leaves an old file in place.
void lw_streams_note_skipped(struct lw_ledger *ledger, const struct lw_step *step);

// Closes the streams of a top-level step, and first publishes its outputs if it `succeeded`. A
// failure is entered in the ledger.
void lw_streams_finish(struct lw_streams *streams, struct lw_ledger *ledger,
                       const struct lw_step *step, bool succeeded);
