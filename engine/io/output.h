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

    // The new file stays a partial one, in the working directory if its own folder takes none. No
    // graph chooses this.
    LW_EXISTS_LEAVE
};

struct lw_destination {
    const char *path;
    const char *name; // as messages show it
    enum lw_exists exists;
    const char *companion_extension; // of a second file that is written beside it, or NULL
    bool needs_positions;            // the format goes back to its header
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
    struct lw_file pipe;    // open if `file` is a temporary copy of what is to go there
    char target[PATH_MAX];  // the path with its links followed; empty for a pipe or a device
    char created[PATH_MAX]; // the file that this output made, if it made one and has named it
    struct lw_output *second;
    bool is_nameless;
    bool is_lost;    // another program has taken the file's name, or changed its length
    unsigned number; // of the partial file
};

// False if it is already clear that lw_output_open will fail. Creates nothing.
bool lw_output_probe(const struct lw_destination *destination, struct lw_error *error);

// Changes nothing that exists. lw_output_close follows even on failure.
bool lw_output_open(struct lw_output *output, const struct lw_destination *destination,
                    const struct lw_cancel *stop, struct lw_error *error);

// The same for the second file of a pair, which is then revealed and published with the `first`.
bool lw_output_open_second(struct lw_output *second, const struct lw_destination *destination,
                           struct lw_output *first, struct lw_error *error);

// Gives an output other contents, such that a kill or a failure leaves either the old or the new.
bool lw_output_rewrite(struct lw_output *output, size_t bytes, const void *from,
                       struct lw_error *error);

// Gives a new file its name, so that what it holds would outlast a kill.
bool lw_output_reveal(struct lw_output *output, struct lw_error *error);

// False if another program has changed the length of the file, which is then left to it. This is
// cheap enough to come before each write.
bool lw_output_is_unaltered(struct lw_output *output, struct lw_error *error);

// The same, and also false if the file or its second has been moved, deleted or replaced.
bool lw_output_is_intact(struct lw_output *output, struct lw_error *error);

// Whether the output is to replace a larger file.
bool lw_output_would_shrink(const struct lw_output *output);

// Makes `file` the result.
bool lw_output_publish(struct lw_output *output, struct lw_error *error);

// Says where an output that will not be published keeps the `amount` written. False for a pipe.
bool lw_output_kept(const struct lw_output *output, const char *amount, struct lw_error *warning);

// If not published, what `file` holds stays as a partial result, unless it is `worthless`.
void lw_output_close(struct lw_output *output, bool worthless);

// durability.c: syncs an output in the background, and rescues one that was deleted in mid-run.

// A sync in the background. Zeroed is ready for use.
struct lw_background_sync {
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
bool lw_background_sync_renew(struct lw_background_sync *syncing, const struct lw_output *output,
                              int64_t items, struct lw_pool *pool, struct lw_error *error);

// Waits for the sync in progress. False if it failed, which a later sync would no longer tell.
bool lw_background_sync_finish(struct lw_background_sync *syncing, const struct lw_output *output,
                               struct lw_error *error);

// If the output's file has no name left, copies it to a partial file. True, with a warning that
// says where or why not, if it had none. Its writer must be closed.
bool lw_output_rescue(const struct lw_output *output, struct lw_error *warning);

// Only for output.c and publish.c.

// These set the error and give false. `number` is an errno.
bool lw_output_fail(const struct lw_output *output, int number, struct lw_error *error);
bool lw_output_fail_to_create(const struct lw_output *output, int number, struct lw_error *error);
bool lw_output_fail_as_existing(const struct lw_output *output, struct lw_error *error);

// Keeps any run from appending to the old file until `old` is closed. False if one is doing so.
bool lw_output_lock_old(const struct lw_output *output, struct lw_file *old,
                        struct lw_error *error);
