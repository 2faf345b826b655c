#include "io/input.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SPOOL_BYTES = 64 * 1024
};

static void close_file(void *file)
{
    lw_file_close(file);
}

bool lw_input_connect(struct lw_file *file, const char *path, struct lw_error *error)
{
    file->descriptor = lw_path_is_standard(path)
                           ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                           : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    return file->descriptor >= 0 || lw_fail_errno(error, errno, "cannot open %s", file->name);
}

static bool look_at(struct lw_file *file, const char *path, struct lw_error *error)
{
    struct stat status;
    if ((lw_path_is_standard(path) ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
        return lw_fail_errno(error, errno, "cannot open %s%s", file->name, lw_path_pitfall(path));
    if (S_ISDIR(status.st_mode))
        return lw_fail_errno(error, EISDIR, "cannot open %s", file->name);
    file->sequential = !S_ISREG(status.st_mode);
    if (file->sequential)
        return true;
    if (!lw_input_connect(file, path, error))
        return false;
    file->start = lseek(file->descriptor, 0, SEEK_CUR);
    file->size = status.st_size > file->start ? status.st_size - file->start : 0;
    return true;
}

struct lw_file *lw_input_find(struct lw_arena *arena, const char *path, struct lw_error *error)
{
    struct lw_file *file = LW_NEW(arena, struct lw_file);
    file->name =
        lw_path_is_standard(path) ? "standard input" : lw_arena_format(arena, "'%s'", path);
    file->path = lw_path_is_standard(path) ? NULL : lw_arena_format(arena, "%s", path);
    file->read_only = true;
    file->descriptor = -1;
    lw_arena_defer(arena, close_file, file);
    return look_at(file, path, error) ? file : NULL;
}

static bool copy_to_end(const struct lw_file *from, struct lw_file *to,
                        const struct lw_cancel *stop, struct lw_error *error)
{
    char bytes[SPOOL_BYTES];
    while (lw_cancel_wait(stop, from->descriptor, POLLIN)) {
        ssize_t got = read(from->descriptor, bytes, sizeof bytes);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR && errno != EAGAIN)
            return lw_fail_errno(error, errno, "cannot read %s", from->name);
        if (got > 0 && !lw_file_write(to, to->size, (size_t)got, bytes, error))
            return false;
    }
    return lw_fail(error, LW_CODE_END_OF_FILE, "stopped before %s had ended", from->name);
}

static void replace(struct lw_file *file, struct lw_file copy)
{
    lw_file_close(file);
    copy.name = file->name;
    *file = copy;
}

bool lw_input_spool(struct lw_file *file, const struct lw_cancel *stop, struct lw_error *error)
{
    struct stat status;
    if (fstat(file->descriptor, &status) == 0 && S_ISCHR(status.st_mode))
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "%s is a device, which may never end, so it can only be read as raw blocks",
                       file->name);

    struct lw_file copy;
    bool copied = lw_file_open_temporary(&copy, error) && copy_to_end(file, &copy, stop, error);
    replace(file, copy);
    return copied;
}

// A character that the end of the file cuts is left out.
static bool convert(iconv_t converter, const struct lw_file *from, struct lw_file *to,
                    struct lw_error *error)
{
    char bytes[SPOOL_BYTES / 4];
    char text[SPOOL_BYTES];
    for (int64_t position = 0, taken = 1; position < from->size && taken; position += taken) {
        size_t left = (size_t)MIN(from->size - position, (int64_t)sizeof bytes);
        char *next = bytes;
        char *end = text;
        if (!lw_file_read(from, position, left, bytes, error))
            return false;
        if (iconv(converter, &next, &left, &end, &(size_t){sizeof text}) == (size_t)-1 &&
            errno == EILSEQ)
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "byte %" PRId64 " of %s is no text in this 'encoding'; name the one "
                           "that it was saved in",
                           position + (next - bytes), from->name);
        if (!lw_file_write(to, to->size, (size_t)(end - text), text, error))
            return false;
        taken = next - bytes;
    }
    return true;
}

bool lw_input_decode(struct lw_file *file, const char *encoding, struct lw_error *error)
{
    if (!encoding || strcasecmp(encoding, "utf-8") == 0)
        return true;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "'encoding' is '%s', but must be one that 'iconv --list' shows, such as "
                       "cp1252 or utf-16",
                       encoding);
    struct lw_file copy;
    bool copied = lw_file_open_temporary(&copy, error);
    copy.name = "the temporary copy in UTF-8";
    copied = copied && convert(converter, file, &copy, error);
    iconv_close(converter);
    replace(file, copy);
    return copied;
}
