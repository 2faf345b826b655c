// Blocks that pass between a giver and a taker, in any threads. The giver borrows an empty block
// and returns it full, and the taker borrows a full one and returns it empty.
#pragma once

#include <stdatomic.h>

#include "base/thread.h"
#include "device/backend.h"

struct lw_block {
    struct lw_memory memory;
    int64_t iteration;     // that made it, in an Output
    struct lw_block *next; // in the one queue that it is in
};

struct lw_blocks {
    struct lw_block *first, *last;
};

enum lw_fullness {
    LW_EMPTY,
    LW_FULL
};

struct lw_exchange {
    pthread_mutex_t lock;
    pthread_cond_t changed;
    atomic_uint changes;
    struct lw_blocks queues[2]; // by fullness
    struct lw_blocks loans;     // that the host program has
    int64_t filled;             // the full blocks that have ever been queued
    bool has_ended;             // no more will be
};

struct lw_patience {
    double deadline;   // by lw_clock_seconds; 0 for no wait, and perhaps infinite
    double busy_until; // a sleeping thread takes longer to wake than a small block takes to compute
};

enum lw_taking {
    LW_TAKEN,
    LW_TOO_SOON,
    LW_TOO_LATE, // the exchange has ended, and no full block is left or an empty one was wanted
};

void lw_exchange_open(struct lw_exchange *exchange);

// Its blocks are not its own.
void lw_exchange_close(struct lw_exchange *exchange);

// The oldest full block, or the latest empty one, which the caches still know.
enum lw_taking lw_exchange_take(struct lw_exchange *exchange, enum lw_fullness fullness,
                                struct lw_patience patience, struct lw_block **block);

// False if the block is full and the exchange has ended, in which case it is not queued.
bool lw_exchange_put(struct lw_exchange *exchange, enum lw_fullness fullness,
                     struct lw_block *block);

// Notes that the host program has the address of a block that was taken.
void lw_exchange_lend(struct lw_exchange *exchange, struct lw_block *block);

// Ends that loan, and leaves the block taken. NULL if there is no loan of this address.
struct lw_block *lw_exchange_reclaim(struct lw_exchange *exchange, const void *address);

// Gives `filled`, which is then final. May be repeated.
int64_t lw_exchange_end(struct lw_exchange *exchange);

struct lw_census {
    int64_t filled, lent;
    bool has_ended;
};

struct lw_census lw_exchange_census(struct lw_exchange *exchange);
