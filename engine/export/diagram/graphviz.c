#include "export/diagram/output.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "os/file.h"
#include "os/process.h"

enum {
    MOST_SECONDS = 20
};

static void close_file(void *file)
{
    fclose(file);
}

// The streams are files, since pipes would have to be served while the program runs.
static bool open_streams(struct lw_arena *arena, const char *dot, int *streams,
                         struct lw_error *error)
{
    for (int i = 0; i < LW_STREAM_COUNT; i++) {
        FILE *file = tmpfile();
        if (file)
            lw_arena_defer(arena, close_file, file);
        if (!file || fputs(i == LW_STDIN ? dot : "", file) == EOF || fseek(file, 0, SEEK_SET) != 0)
            return lw_fail_errno(error, errno, "cannot make a temporary file for Graphviz");
        streams[i] = fileno(file);
    }
    return true;
}

static bool start(struct lw_arena *arena, const char *format, const int *streams,
                  struct lw_child *child, struct lw_error *error)
{
    // A bitmap has twice the screen's resolution, and shrinks where it would pass 14,400 pixels.
    bool is_bitmap = strcmp(format, "png") == 0;
    char *arguments[] = {"dot", lw_arena_format(arena, "-T%s", format),
                         is_bitmap ? "-Gdpi=144" : NULL, "-Gsize=100,100", NULL};

    // The variable is the date that a PDF is given.
    int failure =
        lw_child_start(child, &(struct lw_command){arguments, "SOURCE_DATE_EPOCH=0", streams});
    if (failure == ENOENT)
        return lw_fail(error, LW_CODE_FILE_NOT_FOUND,
                       "a .%s diagram needs Graphviz's program 'dot', which is not on the PATH; "
                       "install the package 'graphviz', or write a .dot file, which needs none",
                       format);
    return !failure || lw_fail_errno(error, failure, "cannot run Graphviz's program 'dot'");
}

static bool finish(struct lw_child *child, struct lw_error *error)
{
    int failure = lw_child_wait(child, MOST_SECONDS);
    if (failure != ETIMEDOUT)
        return !failure || lw_fail_errno(error, failure, "cannot wait for Graphviz");
    return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "Graphviz found no layout in %d s; group the nodes into subgraphs, or write a "
                   ".dot file",
                   MOST_SECONDS);
}

// The stream's bytes, terminated. Empty if they cannot be read.
static char *contents_of(struct lw_arena *arena, int stream, size_t *size)
{
    struct lw_stat status;
    *size = lw_fd_stat(stream, &status) ? (size_t)status.size : 0;
    char *bytes = lw_arena_alloc(arena, *size + 1, 1);
    if (lw_fd_read_at(stream, 0, *size, bytes) != (int64_t)*size)
        *size = 0;
    return bytes;
}

// Older versions of Graphviz ignore SOURCE_DATE_EPOCH. Blanks keep the file's offsets right.
static void blank_date(char *pdf, size_t size)
{
    static const char key[] = "/CreationDate (";
    char *date = memmem(pdf, size, key, sizeof key - 1);
    char *end = date ? strchr(date, ')') : NULL;
    if (end)
        memset(date, ' ', (size_t)(end + 1 - date));
}

bool lw_graphviz_draw(struct lw_arena *arena, const char *dot, const char *format,
                      struct lw_picture *picture, struct lw_error *error)
{
    int streams[LW_STREAM_COUNT];
    struct lw_child child;
    if (!open_streams(arena, dot, streams, error) ||
        !start(arena, format, streams, &child, error) || !finish(&child, error))
        return false;
    size_t size = 0;
    char *bytes = contents_of(arena, streams[LW_STDOUT], &size);
    if (!child.has_succeeded || size == 0) {
        const char *complaint =
            child.crash ? child.crash : contents_of(arena, streams[LW_STDERR], &size);
        return lw_fail(error, LW_CODE_FILE_IO, "Graphviz's 'dot' failed: %.*s",
                       (int)strcspn(complaint, "\n"), complaint);
    }
    if (strcmp(format, "pdf") == 0)
        blank_date(bytes, size);
    *picture = (struct lw_picture){bytes, size};
    return true;
}
