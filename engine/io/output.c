// Checks, opens and names an output. publish.c has the rest of its life.
#include "io/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "os/thread.h"

static const double seconds_between_tries = 0.01;

bool lw_output_fail(const struct lw_output *output, int number, struct lw_error *error)
{
    const struct lw_destination *destination = output->destination;
    return lw_fail_errno(error, number, "cannot write %s%s", destination->name,
                         lw_path_pitfall(destination->path));
}

bool lw_output_fail_as_existing(const struct lw_output *output, struct lw_error *error)
{
    return lw_fail(error, LW_CODE_FILE_IO, "%s exists already, and 'exists' is fail",
                   output->destination->name);
}

bool lw_companion_of(const struct lw_destination *destination, struct lw_companion *companion,
                     struct lw_error *error)
{
    if (!lw_path_beside(destination->path, destination->companion_extension, companion->path))
        return lw_fail_errno(error, ENAMETOOLONG, "cannot write %s", destination->name);
    snprintf(companion->name, sizeof companion->name, "'%s'", companion->path);
    companion->destination = (struct lw_destination){.path = companion->path,
                                                     .name = companion->name,
                                                     .exists = destination->exists,
                                                     .needs_positions = true};
    return true;
}

// Polls for a named pipe's reader, since a stop request could not interrupt a blocking open.
static int open_special(const char *path, bool is_pipe, const struct lw_cancel *stop)
{
    for (;;) {
        int descriptor = lw_fd_open(path, LW_OPEN_SEND);
        if (descriptor >= 0 || errno != ENXIO || !is_pipe)
            return descriptor;
        if (lw_cancel_requested(stop)) {
            errno = ECANCELED;
            return -1;
        }
        lw_sleep(seconds_between_tries);
    }
}

// Standard output counts as a pipe even when it is a file: others may be writing there too.
static bool open_direct(struct lw_output *output, bool is_pipe, struct lw_error *error)
{
    const struct lw_destination *destination = output->destination;
    bool standard = lw_path_is_standard_output(destination->path);
    struct lw_file *file = &output->file;
    file->descriptor = standard ? lw_fd_open_standard_output()
                                : open_special(destination->path, is_pipe, file->stop);
    if (file->descriptor < 0 && errno == ECANCELED)
        return lw_fail(error, LW_CODE_FILE_IO, "stopped before %s had a reader", file->name);
    if (file->descriptor < 0)
        return lw_output_fail(output, errno, error);
    file->sequential = standard || lw_fd_position(file->descriptor) < 0;
    file->path = file->sequential ? NULL : destination->path;
    if (!file->sequential || !destination->needs_positions)
        return true;
    output->pipe = *file;
    return lw_file_open_temporary(file, error);
}

// Even a file that may be written is replaced by a new one, so the folder must allow that.
bool lw_output_fail_to_create(const struct lw_output *output, int number, struct lw_error *error)
{
    int length = lw_path_folder_length(output->target);
    if (number == ENOENT && length > 0 && output->target[0] != '~') // '~' has its own hint
        return lw_fail_errno(error, number, "cannot write %s until the folder '%.*s' is made",
                             output->destination->name, length, output->target);
    if (number != EACCES && number != EPERM)
        return lw_output_fail(output, number, error);
    return lw_fail_errno(
        error, number, "cannot write %s, which needs a new file in the folder '%.*s'",
        output->destination->name, length ? length : 1, length ? output->target : ".");
}

// Writing through a link replaces the file at its end, which need not exist yet, and not the link.
static bool follow_links(struct lw_output *output, struct lw_error *error)
{
    return lw_path_follow_links(output->destination->path, output->target) ||
           lw_output_fail(output, errno, error);
}

static bool create_nameless(struct lw_output *output)
{
    char folder[PATH_MAX + 1];
    lw_path_folder(output->target, folder);
    output->file.descriptor = lw_fd_open_nameless(folder);
    output->is_nameless = output->file.descriptor >= 0;
    return output->is_nameless;
}

// Links the nameless file at `path`, or else creates a file there. On failure errno is set.
static bool take_name(struct lw_output *output, const char *path)
{
    struct lw_file *file = &output->file;
    if (!output->is_nameless)
        file->descriptor = lw_fd_open(path, LW_OPEN_NEW);
    else if (!lw_fd_link(file->descriptor, path))
        return false;
    if (file->descriptor < 0)
        return false;
    snprintf(output->created, sizeof output->created, "%s", path);
    output->is_nameless = false;
    return true;
}

// False if the partial file's path would be too long.
static bool name_partial(const struct lw_output *output, char path[static PATH_MAX])
{
    const char *extension = lw_path_extension(output->target);
    char suffix[16] = "";
    if (output->number > 1)
        snprintf(suffix, sizeof suffix, "-%u", output->number);
    return snprintf(path, PATH_MAX, "%.*s.partial%s%s", (int)(extension - output->target),
                    output->target, suffix, extension) < PATH_MAX;
}

// Finds the first number that is free, for both files if there is a pair.
static bool number_partial(struct lw_output *output, struct lw_error *error)
{
    const char *second = output->destination->companion_extension;
    for (;; output->number++) {
        char path[PATH_MAX];
        char beside[PATH_MAX];
        struct lw_stat status;
        bool fits = name_partial(output, path);
        if (fits && lw_link_stat(path, &status))
            continue;
        if (!fits || errno == ENAMETOOLONG)
            return lw_fail_errno(error, ENAMETOOLONG, "cannot name the partial file of %s",
                                 output->destination->name);
        if (!second || !lw_path_beside(path, second, beside) || !lw_link_stat(beside, &status))
            return true;
    }
}

static bool take_partial_name(struct lw_output *output, struct lw_error *error)
{
    for (;; output->number++) {
        char path[PATH_MAX];
        if (!name_partial(output, path))
            return lw_output_fail(output, ENAMETOOLONG, error);
        if (take_name(output, path))
            return true;
        if (errno != EEXIST)
            return lw_output_fail_to_create(output, errno, error);
    }
}

static bool may_write(const struct lw_output *output, const char *path, struct lw_error *error)
{
    return lw_path_is_writable(path) || lw_output_fail(output, errno, error);
}

// A rename would ignore the old file's protection.
static bool may_change_old(const struct lw_output *output, struct lw_error *error)
{
    return output->destination->exists == LW_EXISTS_FAIL ? lw_output_fail_as_existing(output, error)
                                                         : may_write(output, output->target, error);
}

static bool may_replace(const struct lw_output *output, const struct lw_stat *old,
                        const char *folder, struct lw_error *error)
{
    return lw_folder_lets_replace(folder, old) ||
           lw_fail_errno(error, EPERM, "cannot replace %s, another user's file in a sticky folder",
                         output->destination->name);
}

static bool fail_as_contested(const struct lw_output *output, struct lw_error *error)
{
    return lw_fail(error, LW_CODE_FILE_IO, "another run is appending to %s",
                   output->destination->name);
}

bool lw_output_lock_old(const struct lw_output *output, struct lw_file *old, struct lw_error *error)
{
    *old = (struct lw_file){.descriptor = lw_fd_open(output->target, LW_OPEN_READ)};
    return old->descriptor < 0 || lw_fd_try_lock(old->descriptor, LW_LOCK_SHARED) ||
           fail_as_contested(output, error);
}

static bool is_uncontested(const struct lw_output *output, struct lw_error *error)
{
    struct lw_file old;
    bool is_free = lw_output_lock_old(output, &old, error);
    lw_file_close(&old);
    return is_free;
}

bool lw_output_probe(const struct lw_destination *destination, struct lw_error *error)
{
    struct lw_output output = {.destination = destination, .number = 1};
    if (lw_path_is_standard_output(destination->path))
        return true;
    struct lw_stat old;
    bool exists = lw_path_stat(destination->path, &old);
    if (!exists && errno == ENAMETOOLONG)
        return lw_output_fail(&output, errno, error);
    if (exists && old.kind != LW_FILE_REGULAR)
        return old.kind == LW_FILE_FOLDER ? lw_output_fail(&output, EISDIR, error)
                                          : may_write(&output, destination->path, error);
    if (!follow_links(&output, error) || (exists && !may_change_old(&output, error)))
        return false;
    char folder[PATH_MAX + 1];
    lw_path_folder(output.target, folder);
    bool appends = destination->exists == LW_EXISTS_APPEND;
    if (!(exists && appends) && !lw_path_is_writable(folder))
        return lw_output_fail_to_create(&output, errno, error);
    return appends || (number_partial(&output, error) &&
                       (!exists || (may_replace(&output, &old, folder, error) &&
                                    is_uncontested(&output, error))));
}

static bool open_replacement(struct lw_output *output, const struct lw_stat *old,
                             struct lw_error *error)
{
    bool leaves = output->destination->exists == LW_EXISTS_LEAVE;
    if ((old && !leaves && !may_change_old(output, error)) || !number_partial(output, error) ||
        !(create_nameless(output) || take_partial_name(output, error)))
        return false;
    if (old)
        lw_fd_copy_permissions(output->file.descriptor, old);
    return true;
}

static bool take_target_name(struct lw_output *output, struct lw_error *error)
{
    return take_name(output, output->target) ||
           (errno == EEXIST ? fail_as_contested(output, error)
                            : lw_output_fail_to_create(output, errno, error));
}

static bool open_in_place(struct lw_output *output, struct lw_error *error)
{
    struct lw_file *file = &output->file;
    file->descriptor = lw_fd_open(output->target, LW_OPEN_UPDATE);
    if (file->descriptor < 0 && errno != ENOENT)
        return lw_output_fail(output, errno, error);
    if (file->descriptor < 0 && !create_nameless(output) && !take_target_name(output, error))
        return false;
    if (!lw_fd_try_lock(file->descriptor, LW_LOCK_EXCLUSIVE)) {
        output->created[0] = '\0';
        return fail_as_contested(output, error);
    }
    file->size = lw_fd_seek_end(file->descriptor);
    return true;
}

static bool open_from(struct lw_output *output, const struct lw_destination *destination,
                      unsigned number, const struct lw_cancel *stop, struct lw_error *error)
{
    *output =
        (struct lw_output){.file = {.name = destination->name, .descriptor = -1, .stop = stop},
                           .destination = destination,
                           .pipe.descriptor = -1,
                           .number = number};
    struct lw_stat old;
    bool exists = lw_path_stat(destination->path, &old);
    if (lw_path_is_standard_output(destination->path) || (exists && old.kind != LW_FILE_REGULAR))
        return open_direct(output, exists && old.kind == LW_FILE_PIPE, error);
    if (!follow_links(output, error))
        return false;
    output->file.path = output->target;
    if (destination->exists == LW_EXISTS_APPEND)
        return open_in_place(output, error);
    if (open_replacement(output, exists ? &old : NULL, error))
        return true;
    const char *name = lw_path_name(output->target);
    if (destination->exists != LW_EXISTS_LEAVE || name == output->target)
        return false;
    memmove(output->target, name, strlen(name) + 1);
    return open_replacement(output, NULL, error);
}

bool lw_output_open(struct lw_output *output, const struct lw_destination *destination,
                    const struct lw_cancel *stop, struct lw_error *error)
{
    return open_from(output, destination, 1, stop, error);
}

bool lw_output_open_second(struct lw_output *second, const struct lw_destination *destination,
                           struct lw_output *first, struct lw_error *error)
{
    first->second = second;
    first->file.companion = &second->file;
    bool opened = open_from(second, destination, first->number, first->file.stop, error);
    second->file.output = second;
    return opened;
}

static bool reveal(struct lw_output *output, struct lw_error *error)
{
    if (!output->is_nameless)
        return true;
    return output->destination->exists == LW_EXISTS_APPEND ? take_target_name(output, error)
                                                           : take_partial_name(output, error);
}

// The second file of a pair is named first, since it describes the other.
bool lw_output_reveal(struct lw_output *output, struct lw_error *error)
{
    return (!output->second || reveal(output->second, error)) && reveal(output, error);
}
