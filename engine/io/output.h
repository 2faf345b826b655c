// The life of an output file, whatever its format. An old file stays untouched until the new one is
// complete and on the disk, and a new file has no name until it holds something that opens.
#pragma once

#include <limits.h>

#include "base/pool.h"
#include "io/file.h"

enum lw_exists {
    LW_EXISTS_REPLACE,
    LW_EXISTS_FAIL,
    LW_EXISTS_APPEND,

    // The new file keeps its partial name, and goes to the working directory if it cannot be
    // created in its own folder. No graph chooses this.
    LW_EXISTS_LEAVE
};

struct lw_destination {
    const char *path;
    const char *name; // as messages show it
    enum lw_exists exists;
    const char *companion_extension; // of a second file that is written beside it, or NULL
    bool needs_positions;            // the writer seeks back to its header
};

// The second file of a pair. It points into itself, and so cannot be copied.
struct lw_companion {
    struct lw_destination destination;
    char path[PATH_MAX];
    char name[PATH_MAX + 2];
};

bool lw_companion_of(const struct lw_destination *destination, struct lw_companion *companion,
                     struct lw_error *error);

struct lw_output {
    struct lw_file file; // what the format writes

    // The rest is private.
    const struct lw_destination *destination;
    struct lw_file pipe;    // open if `file` is a temporary copy, to be sent here
    char target[PATH_MAX];  // the path with its links followed; empty for a pipe or a device
    char created[PATH_MAX]; // the file that this output made, if it made one and has named it
    struct lw_output *second;
    bool is_nameless;
    bool is_lost;    // another program has taken the file's name, or changed its length
    unsigned number; // in the partial file's name
};

// False if it is already clear that lw_output_open will fail. Creates nothing.
bool lw_output_probe(const struct lw_destination *destination, struct lw_error *error);

// Changes nothing that exists. lw_output_close follows even on failure.
bool lw_output_open(struct lw_output *output, const struct lw_destination *destination,
                    const struct lw_cancel *stop, struct lw_error *error);

// Opens the second file of a pair, which is then revealed and published along with `first`.
bool lw_output_open_second(struct lw_output *second, const struct lw_destination *destination,
                           struct lw_output *first, struct lw_error *error);

// Replaces an output's contents atomically: a kill or a failure leaves either the old or the new.
bool lw_output_rewrite(struct lw_output *output, size_t bytes, const void *from,
                       struct lw_error *error);

// Gives a new file its name, so that what it holds would outlast a kill.
bool lw_output_reveal(struct lw_output *output, struct lw_error *error);

// False if another program has changed the file's length; the file is then closed and left alone.
// This is cheap enough to call before each write.
bool lw_output_is_unaltered(struct lw_output *output, struct lw_error *error);

// As lw_output_is_unaltered, but also false if a file of it was moved, deleted or replaced.
bool lw_output_is_intact(struct lw_output *output, struct lw_error *error);

// Whether the output is to replace a larger file.
bool lw_output_would_shrink(const struct lw_output *output);

// Syncs `file` and gives it the destination's name, or sends it to the destination's pipe.
bool lw_output_publish(struct lw_output *output, struct lw_error *error);

// Words a warning that says where an unpublished output keeps the `amount` written. False if it
// keeps nothing, as for a pipe.
bool lw_output_kept(const struct lw_output *output, const char *amount, struct lw_error *warning);

// An unpublished file stays as a partial result, unless it is `worthless`.
void lw_output_close(struct lw_output *output, bool worthless);

// durability.c: syncs an output in the background, and rescues one that was deleted in mid-run.

// A sync in the background. Zeroed is ready for use.
struct lw_background_sync {
    struct lw_pool *pool; // the pool that runs the job, or NULL
    struct lw_job job;
    const char *path;
    int descriptors[2]; // duplicates, since an output may replace its own
    int failure;        // an errno
    double began;
    int64_t items; // the items written when it began
};

// Starts a sync if `items` has grown and the last sync is some seconds old. False if the last sync
// failed. With no pool, it syncs at once.
bool lw_background_sync_renew(struct lw_background_sync *syncing, const struct lw_output *output,
                              int64_t items, struct lw_pool *pool, struct lw_error *error);

// Waits for the sync in progress. False if it failed: a later sync would not report that again.
bool lw_background_sync_finish(struct lw_background_sync *syncing, const struct lw_output *output,
                               struct lw_error *error);

// If the output's file has been deleted, copies it to a partial file and returns true, with a
// warning that says where the copy is or why there is none. The writer must be closed.
bool lw_output_rescue(const struct lw_output *output, struct lw_error *warning);

// Only for output.c and publish.c.

// These set the error and return false. `number` is an errno.
bool lw_output_fail(const struct lw_output *output, int number, struct lw_error *error);
bool lw_output_fail_to_create(const struct lw_output *output, int number, struct lw_error *error);
bool lw_output_fail_as_existing(const struct lw_output *output, struct lw_error *error);

// Keeps any run from appending to the old file until `old` is closed. False if a run is appending.
bool lw_output_lock_old(const struct lw_output *output, struct lw_file *old,
                        struct lw_error *error);
