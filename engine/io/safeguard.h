// What keeps an output safe while a run writes it: syncs in the background, and the rescue of a
// file that was deleted.
#pragma once

#include "base/pool.h"
#include "io/output.h"

// A sync in the background. Zeroed is ready for use.
struct lw_syncing {
    struct lw_pool *pool; // that has the job, or NULL
    struct lw_job job;
    const char *path;
    int descriptors[2]; // copies, since an output may swap its own
    int failure;        // as errno
    double began;
    int64_t items; // that were written by then
};

// Starts a sync if `items` has grown and the last one is some seconds old. False if that one
// failed. With no pool, it syncs at once.
bool lw_syncing_renew(struct lw_syncing *syncing, const struct lw_output *output, int64_t items,
                      struct lw_pool *pool, struct lw_error *error);

// Waits for it. False if it failed, which a later sync would no longer tell.
bool lw_syncing_finish(struct lw_syncing *syncing, const struct lw_output *output,
                       struct lw_error *error);

// If the output's file has no name left, copies it to a partial file. True, with a warning that
// says where or why not, if it had none. Its writer must be closed.
bool lw_output_rescue(const struct lw_output *output, struct lw_error *warning);
