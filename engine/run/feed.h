// Reads a block source ahead of its loop, each block into the memory of a slot.
#pragma once

#include "compile/plan.h"

enum lw_arrival {
    LW_ARRIVAL_PENDING,
    LW_ARRIVAL_BLOCK,
    LW_ARRIVAL_END, // the source ran out, or was cancelled
    LW_ARRIVAL_FAILURE,
};

struct lw_reading {
    struct lw_feed *feed;
    struct lw_job job;
    int64_t block;
    void *into;
    enum lw_arrival arrival;
    struct lw_error error;
};

struct lw_feed {
    const struct lw_instruction *instruction;
    struct lw_io io;
    void *state;
    bool is_open;
    bool has_ended;          // of a source that is read in sequence
    struct lw_pool *readers; // NULL if the caller's thread reads
    struct lw_reading readings[LW_MAX_SLOTS];
};

// A failure is that of the first block.
void lw_feed_open(struct lw_feed *feed, const struct lw_io *io, size_t slots);

// Blocks are asked for in order, and each slot's only when its previous one has arrived.
void lw_feed_request(struct lw_feed *feed, size_t slot, int64_t block, void *into);

// Waits at most so long for what was last asked for into this slot.
enum lw_arrival lw_feed_await(struct lw_feed *feed, size_t slot, int64_t nanoseconds);

// Waits for every read, so cancel first.
void lw_feed_halt(struct lw_feed *feed);

// After a halt: whether the source has data beyond the blocks that were used.
bool lw_feed_leftover(struct lw_feed *feed, int64_t used, struct lw_error *warning);

void lw_feed_close(struct lw_feed *feed);
