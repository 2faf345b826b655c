// Checks that an open output keeps its name and its length, and in the end makes it the result.
#include <errno.h>
#include <stdio.h>

#include "io/output.h"

static bool send_copy(struct lw_output *output, struct lw_error *error)
{
    bool sent = lw_file_copy(&output->pipe, &output->file, error);
    lw_file_close(&output->pipe);
    return sent;
}

// Another program may have created the target since the probe. Some file systems cannot refuse to
// replace it atomically.
static bool rename_partial(const struct lw_output *output, struct lw_error *error)
{
    if (output->destination->exists == LW_EXISTS_FAIL) {
        if (lw_path_rename_new(output->created, output->target))
            return true;
        if (lw_path_exists(output->target))
            return lw_output_fail_as_existing(output, error);
    }
    return lw_path_rename(output->created, output->target) ||
           lw_fail_errno(error, errno, "cannot rename '%s' to %s", output->created,
                         output->destination->name);
}

static bool is_partial(const struct lw_output *output)
{
    return output->target[0] && output->destination->exists != LW_EXISTS_APPEND;
}

bool lw_output_would_shrink(const struct lw_output *output)
{
    struct lw_stat old;
    return is_partial(output) && lw_path_stat(output->target, &old) && old.size > output->file.size;
}

static const char *name_of(const struct lw_output *output)
{
    return output->created[0] ? output->created : output->target;
}

static bool fail_as_lost(struct lw_output *output, const char *how, struct lw_error *error)
{
    output->is_lost = true;
    return lw_fail(error, LW_CODE_FILE_IO, "cannot write %s: '%s' was %s during the run",
                   output->destination->name, name_of(output), how);
}

// An altered file is closed, so that not even its header is written again.
bool lw_output_is_unaltered(struct lw_output *output, struct lw_error *error)
{
    struct lw_file *file = &output->file;
    if (!output->target[0] || output->is_nameless)
        return true;
    int64_t size = lw_fd_seek_end(file->descriptor);
    if (size == file->size || (size > file->size && file->has_excess))
        return true;
    lw_file_close(file);
    return fail_as_lost(output, size < file->size ? "cut short" : "added to", error);
}

static bool is_intact(struct lw_output *output, struct lw_error *error)
{
    struct lw_stat named;
    struct lw_stat held;
    if (!lw_output_is_unaltered(output, error))
        return false;
    if (!output->target[0] || output->is_nameless || !lw_fd_stat(output->file.descriptor, &held))
        return true;
    if (!lw_path_stat(name_of(output), &named))
        return (errno != ENOENT && errno != ENOTDIR) ||
               fail_as_lost(output, held.is_deleted ? "deleted" : "moved", error);
    return lw_is_same_file(&named, &held) || fail_as_lost(output, "replaced", error);
}

bool lw_output_is_intact(struct lw_output *output, struct lw_error *error)
{
    bool has_second = !output->second || is_intact(output->second, error);
    return is_intact(output, error) && has_second;
}

// A file that has a name is replaced by a new one, since no write of several pages is atomic.
bool lw_output_rewrite(struct lw_output *output, size_t bytes, const void *from,
                       struct lw_error *error)
{
    struct lw_file *file = &output->file;
    if (output->is_nameless || !output->target[0]) {
        lw_file_disown(file, (int64_t)bytes);
        return lw_file_write(file, 0, bytes, from, error) && lw_file_trim(file, error);
    }
    const char *name = name_of(output);
    struct lw_stat old;
    if (!is_intact(output, error))
        return false;
    if (!lw_fd_stat(file->descriptor, &old))
        return lw_output_fail(output, errno, error);
    char path[PATH_MAX + sizeof ".XXXXXX"];
    snprintf(path, sizeof path, "%s.XXXXXX", name);
    struct lw_file fresh = {.name = file->name, .descriptor = lw_fd_open_unique(path)};
    if (fresh.descriptor < 0)
        return lw_output_fail_to_create(output, errno, error);
    lw_fd_copy_permissions(fresh.descriptor, &old);
    bool replaced = lw_file_write(&fresh, 0, bytes, from, error) &&
                    ((lw_fd_sync(fresh.descriptor) && lw_path_rename(path, name)) ||
                     lw_output_fail(output, errno, error));
    if (!replaced) {
        lw_path_remove(path);
        lw_file_close(&fresh);
        return false;
    }
    lw_file_close(file);
    file->descriptor = fresh.descriptor;
    file->size = fresh.size;
    return true;
}

// Does all of publishing but the rename. Ends with a check that the partial file is still ours, or
// the rename would put another program's file in the old one's place.
static bool finish(struct lw_output *output, struct lw_error *error)
{
    if (!lw_file_trim(&output->file, error))
        return false;
    if (output->pipe.descriptor >= 0)
        return send_copy(output, error);
    if (!output->target[0])
        return true;
    if (!lw_output_reveal(output, error))
        return false;
    return (lw_fd_sync(output->file.descriptor) || lw_output_fail(output, errno, error)) &&
           is_intact(output, error);
}

// Two files cannot be renamed atomically. The old second file is kept until the first file is in
// place, so that it can be put back.
static bool rename_pair(const struct lw_output *output, const struct lw_output *second,
                        struct lw_error *error)
{
    bool has_old = lw_path_exists(second->target);
    bool exchanged = has_old && second->destination->exists != LW_EXISTS_FAIL &&
                     lw_path_exchange(second->created, second->target);
    if (!exchanged && !rename_partial(second, error))
        return false;
    bool renamed = !is_partial(output) || rename_partial(output, error);
    if (renamed && exchanged)
        lw_path_remove(second->created);
    else if (exchanged)
        lw_path_exchange(second->created, second->target);
    else if (!renamed && !has_old)
        lw_path_rename(second->target, second->created);
    return renamed;
}

// The data is safe under one name or the other, so a folder that cannot be synced is no failure.
static void conclude(struct lw_output *output)
{
    if (output->target[0])
        lw_path_sync_folder(output->target);
    output->created[0] = output->target[0] = '\0';
}

bool lw_output_publish(struct lw_output *output, struct lw_error *error)
{
    struct lw_output *second = output->second;
    if ((second && !finish(second, error)) || !finish(output, error))
        return false;
    struct lw_file old = {.descriptor = -1};
    bool renamed =
        (!is_partial(output) || lw_output_lock_old(output, &old, error)) &&
        (second && is_partial(second) ? rename_pair(output, second, error)
                                      : !is_partial(output) || rename_partial(output, error));
    lw_file_close(&old);
    if (!renamed)
        return false;
    conclude(output);
    if (second)
        conclude(second);
    return true;
}

bool lw_output_kept(const struct lw_output *output, const char *amount, struct lw_error *warning)
{
    if (!output->target[0] || output->is_nameless || output->is_lost)
        return false;
    if (output->destination->exists == LW_EXISTS_APPEND)
        lw_error_set(
            warning, LW_CODE_FILE_IO,
            "added %s to %s before the run was cut short, and another run would add the same again",
            amount, output->destination->name);
    else
        lw_error_set(warning, LW_CODE_FILE_IO, "kept %s in '%s', and did not write %s", amount,
                     output->created, output->destination->name);
    return true;
}

void lw_output_close(struct lw_output *output, bool worthless)
{
    struct lw_error ignored; // the run has failed already
    if (output->pipe.descriptor >= 0 && !worthless)
        send_copy(output, &ignored);
    if (output->created[0] && worthless && !output->is_lost)
        lw_path_remove(output->created);
    if (output->target[0] && !worthless && lw_fd_sync(output->file.descriptor))
        lw_path_sync_folder(output->target);
    lw_file_close(&output->pipe);
    lw_file_close(&output->file);
}
