// A ring of reference-counted blocks between threads. A producer takes a free block, fills it and
// sends it. A consumer takes it from the queue, and its last release makes it free again.
#pragma once

#include <stdatomic.h>

#include "device/device.h"

struct lw_ring;

// What happens when the consumers fall behind.
enum lw_ring_policy {
    LW_RING_BLOCK,       // a producer waits for a free block
    LW_RING_DROP_OLDEST, // a producer that finds no free block drops the oldest in the queue
    LW_RING_LATEST,      // as DROP_OLDEST, and each send drops the block queued before it
};

struct lw_block {
    struct lw_memory memory;
    int64_t iteration; // the producer may set it

    // Only the ring uses these.
    struct lw_ring *ring;
    struct lw_device *device;
    atomic_int references;
    struct lw_block *next;
};

// How long to wait, in times of lw_clock_seconds. Zeroed does not wait.
struct lw_wait {
    double deadline;   // may be infinite
    double spin_until; // a sleeping thread takes longer to wake than a small block takes to compute
};

enum lw_ring_side {
    LW_PRODUCER,
    LW_CONSUMER
};

enum lw_ring_status {
    LW_RING_OK,
    LW_RING_TIMEOUT,
    LW_RING_ENDED,
};

struct lw_ring_counts {
    int64_t sent, dropped; // since it was created
    int64_t lent;          // now
    bool has_ended;
};

// The new ring has no blocks. NULL if memory ran out.
struct lw_ring *lw_ring_create(enum lw_ring_policy policy);

// Releases the blocks that are queued or lent. Any other block stays valid until its last release.
// Only lw_block_retain and lw_block_release may overlap or follow this call.
void lw_ring_destroy(struct lw_ring *ring);

// Adds a block from lw_lasting_alloc, and gives the caller its reference. NULL on failure.
struct lw_block *lw_ring_grow(struct lw_ring *ring, struct lw_device *device,
                              enum lw_memory_kind kind, size_t bytes, struct lw_error *error);

// Gives the caller a reference, or sets `block` to NULL. A producer gets the block that was freed
// last, which is still in the cache, and a consumer gets the oldest in the queue.
enum lw_ring_status lw_ring_take(struct lw_ring *ring, enum lw_ring_side side, struct lw_wait wait,
                                 struct lw_block **block);

// Takes over the caller's reference, and queues the block. False if the ring has ended.
bool lw_block_send(struct lw_block *block);

void lw_block_retain(struct lw_block *block);
void lw_block_release(struct lw_block *block); // takes NULL

// Keeps the caller's reference for a program that knows the block only by its host address. The
// block must not be queued or lent already.
void lw_block_lend(struct lw_block *block);

// Returns the reference that lw_block_lend kept. NULL if no block with this address is lent.
struct lw_block *lw_ring_reclaim(struct lw_ring *ring, const void *address);

// From now on producers can take and send nothing, but the queue can be emptied. May be repeated.
void lw_ring_end(struct lw_ring *ring);

struct lw_ring_counts lw_ring_counts(struct lw_ring *ring);
