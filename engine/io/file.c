#include "io/file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum {
    GRACE_SECONDS = 2,
    COPY_BYTES = 64 * 1024,
};

bool lw_path_is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

bool lw_path_is_standard_output(const char *path)
{
    return lw_path_is_standard(path) || lw_path_names_standard_output(path);
}

bool lw_path_is_plain(const char *path)
{
    struct lw_stat status;
    return !lw_path_is_standard_output(path) &&
           (!lw_path_stat(path, &status) || status.kind == LW_FILE_REGULAR);
}

const char *lw_path_pitfall(const char *path)
{
    return path[0] == '~' ? " ('~' is not expanded; give the full path)" : "";
}

bool lw_file_open_temporary(struct lw_file *file, struct lw_error *error)
{
    char path[PATH_MAX];
    *file = (struct lw_file){.name = "the temporary copy of a pipe",
                             .descriptor = lw_fd_open_temporary(path)};
    return file->descriptor >= 0 ||
           lw_fail_errno(error, errno, "cannot create '%s', %s", path, file->name);
}

void lw_file_close(struct lw_file *file)
{
    if (file->descriptor >= 0)
        lw_fd_close(file->descriptor);
    file->descriptor = -1;
}

bool lw_file_read(const struct lw_file *file, int64_t position, size_t bytes, void *into,
                  struct lw_error *error)
{
    for (size_t done = 0; done < bytes;) {
        int64_t at = file->start + position + (int64_t)done;
        int64_t got = lw_fd_read_at(file->descriptor, at, bytes - done, (char *)into + done);
        if (got > 0)
            done += (size_t)got;
        else if (got == 0)
            return lw_fail(error, LW_CODE_END_OF_FILE,
                           "%s has shrunk since it was opened: byte %" PRId64 " is gone",
                           file->name, at);
        else if (errno != EINTR)
            return lw_fail_errno(error, errno, "cannot read %s", file->name);
    }
    return true;
}

// After a stop request, a reader that is merely slow still gets its data.
static bool await_room(const void *context)
{
    const struct lw_file *file = context;
    return lw_cancel_wait(file->stop, file->descriptor, LW_WRITABLE) ||
           lw_fd_wait(file->descriptor, LW_WRITABLE, -1, GRACE_SECONDS) != LW_WAIT_TIMED_OUT;
}

bool lw_file_write(struct lw_file *file, int64_t position, size_t bytes, const void *from,
                   struct lw_error *error)
{
    size_t written = lw_fd_write(file->descriptor, file->sequential ? NULL : &position, bytes, from,
                                 await_room, file);
    if (written > 0)
        file->size = MAX(file->size, position + (int64_t)written);
    if (written < bytes && errno == ECANCELED)
        return lw_fail(error, LW_CODE_FILE_IO, "stopped while %s was taking no data", file->name);
    return written == bytes || lw_fail_errno(error, errno, "cannot write %s", file->name);
}

bool lw_file_append(struct lw_file *file, int64_t count, size_t item_bytes, const void *from,
                    int64_t *kept, struct lw_error *error)
{
    int64_t before = file->size;
    *kept = count;
    if (item_bytes == 0 || lw_file_write(file, before, (size_t)count * item_bytes, from, error))
        return true;
    *kept = (file->size - before) / (int64_t)item_bytes;
    lw_file_truncate(file, before + *kept * (int64_t)item_bytes);
    return false;
}

bool lw_file_copy(struct lw_file *into, const struct lw_file *from, struct lw_error *error)
{
    bool well = true;
    while (well && into->size < from->size) {
        char bytes[COPY_BYTES];
        size_t count = (size_t)MIN(from->size - into->size, COPY_BYTES);
        well = lw_file_read(from, into->size, count, bytes, error) &&
               lw_file_write(into, into->size, count, bytes, error);
    }
    return well;
}

void lw_file_disown(struct lw_file *file, int64_t size)
{
    if (file->sequential || size >= file->size)
        return;
    file->size = size;
    file->has_excess = true;
}

// Truncating a device gives EINVAL, which is no failure.
bool lw_file_trim(struct lw_file *file, struct lw_error *error)
{
    if (file->has_excess && !lw_fd_truncate(file->descriptor, file->size) && errno != EINVAL)
        return lw_fail_errno(error, errno, "cannot write %s", file->name);
    file->has_excess = false;
    return true;
}

void lw_file_truncate(struct lw_file *file, int64_t size)
{
    struct lw_error ignored;
    lw_file_disown(file, size);
    lw_file_trim(file, &ignored);
}
