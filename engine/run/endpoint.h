// An endpoint is the run's end of a ring, and makes a program's Input a source or its Output a
// sink. Where it can, a slot works in the very block that the program fills or reads.
#pragma once

#include "run/executor.h"
#include "run/ring.h"

struct lw_endpoints {
    struct lw_endpoint *items;
    size_t count;
};

struct lw_endpoint {
    // Any thread may use these.
    const char *id;
    const struct lw_connection *connection;
    bool is_input;
    struct lw_ring *ring;
    atomic_bool spins;     // a GPU answers quickly, so a wait spins before it sleeps
    atomic_bool has_begun; // the run has reached its loop
    atomic_bool is_full;   // the run is waiting for room in this Output

    struct lw_executor *executor;
    struct lw_endpoints all; // of the run
    const struct lw_step *step;
    const struct lw_value *value;
    bool shares_blocks;       // with the slots; otherwise the Output is given copies
    struct lw_device *device; // that pins its blocks, or NULL
    int64_t block_count;
    struct lw_block *in_slot[LW_MAX_SLOTS];
    double latest; // when it last took a block
};

// Puts each stream that has a connection on a ring, and opens it. Call under a guard of the plan's
// arena, which owns the rings.
struct lw_endpoints lw_endpoints_create(struct lw_executor *executor);

// Ends the ring, and warns of an Input's unused blocks. Call when the endpoint's top-level step is
// over or was skipped.
void lw_endpoint_finish(struct lw_endpoint *endpoint, int64_t iterations);
