#include "io/output.h"

#include <errno.h>
#include <string.h>

#include "os/thread.h"

enum {
    SYNC_SECONDS = 4
};

static void sync_copies(void *context, size_t index)
{
    (void)index;
    struct lw_background_sync *syncing = context;
    for (size_t i = 0; i < LW_COUNT(syncing->descriptors); i++) {
        if (syncing->descriptors[i] < 0)
            continue;
        if (!lw_fd_sync(syncing->descriptors[i]))
            syncing->failure = errno;
        lw_fd_close(syncing->descriptors[i]);
    }
    lw_path_sync_folder(syncing->path);
}

static int copy_descriptor(const struct lw_output *output)
{
    return output ? lw_fd_duplicate(output->file.descriptor) : -1;
}

bool lw_background_sync_finish(struct lw_background_sync *syncing, const struct lw_output *output,
                               struct lw_error *error)
{
    if (syncing->pool)
        lw_pool_wait(syncing->pool, &syncing->job, -1);
    syncing->pool = NULL;
    return !syncing->failure ||
           lw_fail_errno(error, syncing->failure, "cannot write %s", output->file.name);
}

bool lw_background_sync_renew(struct lw_background_sync *syncing, const struct lw_output *output,
                              int64_t items, struct lw_pool *pool, struct lw_error *error)
{
    if (syncing->pool && !lw_pool_wait(syncing->pool, &syncing->job, 0))
        return true;
    if (!lw_background_sync_finish(syncing, output, error))
        return false;
    double now = lw_clock_seconds();
    if (!output->target[0] || items == syncing->items || now < syncing->began + SYNC_SECONDS)
        return true;
    *syncing = (struct lw_background_sync){
        pool,           {sync_copies, syncing, .count = 1},
        output->target, {copy_descriptor(output), copy_descriptor(output->second)},
        .began = now,   .items = items};
    if (pool)
        lw_pool_post(pool, &syncing->job);
    else
        sync_copies(syncing, 0);
    return true;
}

static bool is_deleted(const struct lw_output *output)
{
    struct lw_stat status;
    return output && output->target[0] && !output->is_nameless &&
           lw_fd_stat(output->file.descriptor, &status) && status.is_deleted;
}

static bool copy_second(const struct lw_output *from, struct lw_output *first,
                        struct lw_companion *companion, struct lw_output *second,
                        struct lw_error *error)
{
    return lw_companion_of(first->destination, companion, error) &&
           lw_output_open_second(second, &companion->destination, first, error) &&
           lw_file_copy(&second->file, &from->file, error);
}

static bool save_as_partial(const struct lw_output *output, struct lw_error *outcome)
{
    const char *path = output->target;
    if (!lw_path_is_plain(path))
        return lw_fail(outcome, LW_CODE_FILE_IO, "'%s' is no ordinary file", path);
    struct lw_destination destination = *output->destination;
    destination.path = path;
    destination.exists = LW_EXISTS_LEAVE;
    struct lw_companion companion;
    struct lw_output copy;
    struct lw_output second;
    bool saved =
        lw_output_open(&copy, &destination, NULL, outcome) &&
        (!output->second || copy_second(output->second, &copy, &companion, &second, outcome)) &&
        lw_file_copy(&copy.file, &output->file, outcome) && lw_output_reveal(&copy, outcome);
    if (saved)
        lw_error_set(outcome, LW_CODE_FILE_IO, "saved all that was written for %s in '%s'",
                     destination.name, copy.created);
    if (copy.second)
        lw_output_close(&second, !saved);
    lw_output_close(&copy, !saved);
    return saved;
}

bool lw_output_rescue(const struct lw_output *output, struct lw_error *warning)
{
    if (!is_deleted(output))
        return is_deleted(output->second) && lw_output_rescue(output->second, warning);
    struct lw_error failure;
    if (save_as_partial(output, &failure))
        *warning = failure;
    else
        lw_error_set(warning, failure.code, "what the deleted file held is lost: %s",
                     failure.message);
    return true;
}
