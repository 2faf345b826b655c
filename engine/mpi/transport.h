// The table that labwire-mpi.so fills, so that nothing else depends on MPI. It serves one run at a
// time, from one thread. Once it has started, a failure ends the whole job, as MPI's do.
#pragma once

#include <stdint.h>

#include "base/error.h"

// A send or a receipt that is under way. Its bytes must stay in place until it is done.
struct lw_transfer {
    uint64_t request;
};

struct lw_transport {
    int release; // LW_RELEASE

    // Every rank calls these three together. If the program initialised MPI, `end` leaves the
    // program to finalise it.
    bool (*start)(int *rank, int *size, struct lw_error *error);
    void (*end)(void);

    // This rank's place among those on its machine that give the same key, which is not negative.
    void (*find_neighbours)(int key, int *index, int *count);

    // None of these waits. What one rank sends another on a channel arrives in order.
    struct lw_transfer (*send)(int to, int channel, const void *bytes, int count);
    struct lw_transfer (*receive)(int from, int channel, void *bytes, int count);
    bool (*is_done)(struct lw_transfer *transfer);
    bool (*has_arrived)(int channel, int *from, int *count);

    // Ends every rank at once.
    void (*abort)(void);
};

__attribute__((visibility("default"))) extern const struct lw_transport lw_transport;
