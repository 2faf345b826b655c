// --each under MPI. The files are dealt to the ranks in turn, and rank 0 is sent the outcome and
// the messages of each run that is not its own.
#pragma once

#include "api/each.h"
#include "mpi/ranks.h"

// Start from zero.
struct lw_relay {
    json_t *messages; // of the current run, on a rank other than 0

    // Of rank 0.
    enum labwire_status worst; // of the other ranks' runs
    int ended_ranks;
    double waiting_since;
};

// Every rank calls it, rank 0 with the files and the outcome of their check. Gives the others the
// same files, unless it fails.
enum labwire_status lw_each_share_out(struct lw_each *each, enum labwire_status status);

// A labwire_listener for a relay.
void lw_relay_listen(void *relay, int32_t kind, const char *text);

// In place of lw_each_enter, for the current file.
void lw_relay_enter(struct lw_relay *relay, struct lw_each *each, enum labwire_status status,
                    json_t *report);

// Cheap enough for every step. Rank 0 enters what has arrived.
void lw_relay_poll(struct lw_relay *relay, struct lw_each *each);

// The first is called when a rank will start no more files, and then the second for as long as they
// give true. It sleeps for a moment.
bool lw_relay_end(struct lw_relay *relay, struct lw_each *each);
bool lw_relay_await(struct lw_relay *relay, struct lw_each *each);
