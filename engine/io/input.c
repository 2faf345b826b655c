#include "io/input.h"

#include <errno.h>
#include <inttypes.h>

#include "os/text.h"

enum {
    SPOOL_BYTES = 64 * 1024
};

static void close_file(void *file)
{
    lw_file_close(file);
}

bool lw_input_connect(struct lw_file *file, const char *path, struct lw_error *error)
{
    file->descriptor =
        lw_path_is_standard(path) ? lw_fd_duplicate(LW_STDIN) : lw_fd_open(path, LW_OPEN_READ);
    return file->descriptor >= 0 || lw_fail_errno(error, errno, "cannot open %s", file->name);
}

static bool look_at(struct lw_file *file, const char *path, struct lw_error *error)
{
    struct lw_stat status;
    if (!(lw_path_is_standard(path) ? lw_fd_stat(LW_STDIN, &status) : lw_path_stat(path, &status)))
        return lw_fail_errno(error, errno, "cannot open %s%s", file->name, lw_path_pitfall(path));
    if (status.kind == LW_FILE_FOLDER)
        return lw_fail_errno(error, EISDIR, "cannot open %s", file->name);
    file->sequential = status.kind != LW_FILE_REGULAR;
    if (file->sequential)
        return true;
    if (!lw_input_connect(file, path, error))
        return false;
    file->start = lw_fd_position(file->descriptor);
    file->size = status.size > file->start ? status.size - file->start : 0;
    return true;
}

struct lw_file *lw_input_find(struct lw_arena *arena, const char *path, struct lw_error *error)
{
    struct lw_file *file = LW_NEW(arena, struct lw_file);
    file->name =
        lw_path_is_standard(path) ? "standard input" : lw_arena_format(arena, "'%s'", path);
    file->path = lw_path_is_standard(path) ? NULL : lw_arena_format(arena, "%s", path);
    file->descriptor = -1;
    lw_arena_defer(arena, close_file, file);
    return look_at(file, path, error) ? file : NULL;
}

static bool copy_to_end(const struct lw_file *from, struct lw_file *to,
                        const struct lw_cancel *stop, struct lw_error *error)
{
    char bytes[SPOOL_BYTES];
    while (lw_cancel_wait(stop, from->descriptor, LW_READABLE)) {
        int64_t got = lw_fd_read(from->descriptor, sizeof bytes, bytes);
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
    struct lw_stat status;
    if (lw_fd_stat(file->descriptor, &status) && status.kind == LW_FILE_DEVICE)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "%s is a device, which may never end, so it can only be read as raw blocks",
                       file->name);

    struct lw_file copy;
    bool copied = lw_file_open_temporary(&copy, error) && copy_to_end(file, &copy, stop, error);
    replace(file, copy);
    return copied;
}

// An incomplete character at the end of the file is left out.
static bool convert(struct lw_decoder *decoder, const struct lw_file *from, struct lw_file *to,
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
        if (!lw_decoder_convert(decoder, &next, left, &end, sizeof text))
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
    struct lw_decoder *decoder = lw_decoder_open(encoding);
    if (!decoder)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "'encoding' is '%s', but must be one that 'iconv --list' shows, such as "
                       "cp1252 or utf-16",
                       encoding);
    struct lw_file copy;
    bool copied = lw_file_open_temporary(&copy, error);
    copy.name = "the temporary copy in UTF-8";
    copied = copied && convert(decoder, file, &copy, error);
    lw_decoder_close(decoder);
    replace(file, copy);
    return copied;
}
