// Reads a block source ahead of its loop, each group of blocks into the memory of a slot.
#pragma once

#include "run/endpoint.h"

struct lw_reading {
    struct lw_feed *feed;
    struct lw_job job;
    struct lw_range wanted;
    void *into;

    // Once it has arrived. No block and no failure means that the source ran out, or was cancelled.
    int64_t got;
    bool has_failed; // at the block after those
    struct lw_error error;
    double began, ended;
};

struct lw_feed {
    const struct lw_instruction *instruction;
    struct lw_connector *connector; // of an Input, which then needs no state, readers or `into`
    struct lw_io io;
    void *state;
    bool is_open;
    struct lw_pool *readers; // NULL if the caller's thread reads
    struct lw_reading readings[LW_MAX_SLOTS];

    // Of a source that is read in sequence.
    bool has_ended;
    int64_t blocks_read;
};

// A failure is that of the first block.
void lw_feed_open(struct lw_feed *feed, const struct lw_io *io, size_t slots, int64_t grouped);

// Blocks are asked for in order, and each slot's only when its previous ones have arrived. A live
// source goes on from where it is, with as many as it has, and never past the loop's count.
void lw_feed_request(struct lw_feed *feed, size_t slot, struct lw_range blocks, void *into);

// Waits at most so long for what was last asked for into this slot. NULL if it has not arrived.
const struct lw_reading *lw_feed_await(struct lw_feed *feed, size_t slot, int64_t nanoseconds);

// Waits for every read, so cancel first.
void lw_feed_halt(struct lw_feed *feed);

// After a halt: whether the source has data beyond the blocks that were used.
bool lw_feed_leftover(struct lw_feed *feed, int64_t used, struct lw_error *warning);

void lw_feed_close(struct lw_feed *feed);
