#include "io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PATIENCE_MILLISECONDS = 2000,
    COPY_BYTES = 64 * 1024,
};

bool lw_path_is_standard(const char *path)
{
    return strcmp(path, "-") == 0;
}

bool lw_path_is_standard_output(const char *path)
{
    return lw_path_is_standard(path) || strcmp(path, "/dev/stdout") == 0;
}

bool lw_path_is_plain(const char *path)
{
    struct stat status;
    return !lw_path_is_standard_output(path) &&
           (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

bool lw_path_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

const char *lw_path_extension(const char *path)
{
    const char *name = basename(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

bool lw_path_beside(const char *path, const char *extension, char beside[static PATH_MAX])
{
    int stem = (int)(lw_path_extension(path) - path);
    return snprintf(beside, PATH_MAX, "%.*s%s", stem, path, extension) < PATH_MAX;
}

const char *lw_path_pitfall(const char *path)
{
    return path[0] == '~' ? " ('~' is not expanded; give the full path)" : "";
}

int lw_path_folder_length(const char *path)
{
    return (int)(basename(path) - path);
}

void lw_path_folder(const char *path, char folder[static PATH_MAX + 1])
{
    snprintf(folder, PATH_MAX + 1, "%.*s.", lw_path_folder_length(path), path);
}

void lw_path_sync_folder(const char *path)
{
    char folder[PATH_MAX + 1];
    lw_path_folder(path, folder);
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    fsync(descriptor);
    close(descriptor);
}

bool lw_file_open_temporary(struct lw_file *file, struct lw_error *error)
{
    const char *folder = getenv("TMPDIR");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/labwire-XXXXXX", folder && *folder ? folder : P_tmpdir);
    *file = (struct lw_file){.name = "the temporary copy of a pipe",
                             .descriptor = mkostemp(path, O_CLOEXEC)};
    if (file->descriptor < 0)
        return lw_fail_errno(error, errno, "cannot create '%s', %s", path, file->name);
    unlink(path);
    return true;
}

void lw_file_close(struct lw_file *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
}

bool lw_file_read(const struct lw_file *file, int64_t position, size_t bytes, void *into,
                  struct lw_error *error)
{
    for (size_t done = 0; done < bytes;) {
        int64_t at = file->start + position + (int64_t)done;
        ssize_t got = pread(file->descriptor, (char *)into + done, bytes - done, at);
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
static bool await_room(const struct lw_file *file)
{
    struct pollfd pipe = {.fd = file->descriptor, .events = POLLOUT};
    return lw_cancel_wait(file->stop, file->descriptor, POLLOUT) ||
           poll(&pipe, 1, PATIENCE_MILLISECONDS) != 0;
}

// Gives 0, or the errno that kept some bytes from being written.
static int write_all(struct lw_file *file, int64_t position, size_t bytes, const char *from)
{
    while (bytes > 0) {
        ssize_t put = file->sequential ? write(file->descriptor, from, bytes)
                                       : pwrite(file->descriptor, from, bytes, position);
        if (put < 0 && errno != EAGAIN && errno != EINTR)
            return errno;
        if (put < 0 && !await_room(file))
            return ECANCELED;
        if (put <= 0)
            continue;
        from += put;
        bytes -= (size_t)put;
        position += put;
        if (file->size < position)
            file->size = position;
    }
    return 0;
}

// Signal handlers belong to the host program, so the two signals are held back and then discarded.
bool lw_file_write(struct lw_file *file, int64_t position, size_t bytes, const void *from,
                   struct lw_error *error)
{
    sigset_t fatal;
    sigset_t before;
    sigemptyset(&fatal);
    sigaddset(&fatal, SIGPIPE);
    sigaddset(&fatal, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &fatal, &before);
    int failure = write_all(file, position, bytes, from);
    if (failure == EPIPE || failure == EFBIG)
        sigtimedwait(&fatal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure == ECANCELED)
        return lw_fail(error, LW_CODE_FILE_IO, "stopped while %s was taking no data", file->name);
    return !failure || lw_fail_errno(error, failure, "cannot write %s", file->name);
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

// A device has no length to set.
bool lw_file_trim(struct lw_file *file, struct lw_error *error)
{
    if (file->has_excess && ftruncate(file->descriptor, file->size) != 0 && errno != EINVAL)
        return lw_fail_errno(error, errno, "cannot write %s", file->name);
    file->has_excess = false;
    return true;
}

void lw_file_truncate(struct lw_file *file, int64_t size)
{
    struct lw_error met_again;
    lw_file_disown(file, size);
    lw_file_trim(file, &met_again);
}
