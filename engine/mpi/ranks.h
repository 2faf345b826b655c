// The processes of a run under MPI, and the messages between rank 0 and each of the others. A stop
// request on any rank reaches them all. Whoever waits sleeps, since MPI's own waits spin.
#pragma once

#include <jansson.h>
#include <limits.h>

#include "base/cancel.h"
#include "base/diagnostics.h"
#include "mpi/transport.h"
#include "os/resources.h"

enum {
    LW_RANK_NAME_SIZE = HOST_NAME_MAX + 32
};

struct lw_ranks {
    int rank, size;
    int local_rank;               // among those of its machine
    char name[LW_RANK_NAME_SIZE]; // "rank 2, on node5"

    const struct lw_transport *transport;
    struct lw_cancel *stop;
    bool stop_is_known;    // the ranks that this one would tell know of the stop request
    struct lw_cores cores; // as they were before this rank took its share
    json_t *inboxes;       // a list of messages for each rank
    struct lw_outgoing *outgoing;
    double next_poll;
};

// Every rank calls these together. Without a launcher there is one. NULL on failure.
struct lw_ranks *lw_ranks_open(struct lw_cancel *stop, struct lw_error *error);

// Takes over this rank's outcome, and gives rank 0's. No rank returns before rank 0 has called,
// since a launcher kills all as soon as one exits with a failure.
json_t *lw_ranks_close(struct lw_ranks *ranks, json_t *outcome);

struct lw_readiness {
    bool is_ready;
    const struct lw_diagnostic *problem; // the first that is no warning, or NULL
    uint64_t fingerprint;                // a hash of the work as this rank sees it
};

// Why the first rank that differs from rank 0 cannot start.
struct lw_mismatch {
    enum lw_severity severity;
    struct lw_error error; // its message is empty if there is none
};

// Whether all ranks are ready, for the same work. Only rank 0 learns of a mismatch.
bool lw_ranks_agree(struct lw_ranks *ranks, const struct lw_readiness *own,
                    struct lw_mismatch *mismatch);

// Sends a message without waiting, and takes it over. NULL aborts the job.
void lw_ranks_post(struct lw_ranks *ranks, int to, json_t *message);

// Exchanges messages if a few milliseconds have passed since it last did, and returns whether so.
bool lw_ranks_poll(struct lw_ranks *ranks);

// Sleeps, for longer as the wait that began at `since` goes on, and then exchanges messages.
void lw_ranks_nap(struct lw_ranks *ranks, double since);

// The oldest message from a rank, which the caller then owns. lw_ranks_take may give NULL.
json_t *lw_ranks_take(struct lw_ranks *ranks, int from);
json_t *lw_ranks_await(struct lw_ranks *ranks, int from);

// Pass bytes whose count a message has announced. Each call waits for the other rank's.
void lw_ranks_send(struct lw_ranks *ranks, int to, const void *bytes, size_t count);
void lw_ranks_receive(struct lw_ranks *ranks, int from, void *bytes, size_t count);

// A rank that runs out of memory cannot tell the others, and so aborts the whole job.
// lw_ranks_require does that if `allocated` is NULL, and otherwise returns it.
_Noreturn void lw_ranks_abort(const struct lw_ranks *ranks);
__attribute__((returns_nonnull)) void *lw_ranks_require(const struct lw_ranks *ranks,
                                                        void *allocated);

// A message's fields. What is missing is 0, false or empty.
int64_t lw_number_in(const json_t *message, const char *key);
bool lw_flag_in(const json_t *message, const char *key);
const char *lw_text_in(const json_t *message, const char *key);
