#include "io/input.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALLEST_BUFFER = 64 * 1024
};

struct lw_pipe {
    const struct lw_file *file;
    int64_t record_bytes;
    char *buffer;
    int64_t capacity;
    int64_t begin,
        end; // the positions that the buffer holds; `end` is negative while bytes are being skipped
    bool ended;
};

static void free_buffer(void *object)
{
    struct lw_pipe *pipe = object;
    free(pipe->buffer);
}

struct lw_pipe *lw_pipe_create(struct lw_arena *arena, const struct lw_file *file, int64_t skip,
                               int64_t record_bytes)
{
    struct lw_pipe *pipe = LW_NEW(arena, struct lw_pipe);
    *pipe = (struct lw_pipe){.file = file, .record_bytes = record_bytes, .end = -skip};
    lw_arena_defer(arena, free_buffer, pipe);
    return pipe;
}

static bool slide(struct lw_pipe *pipe, int64_t begin, int64_t limit, struct lw_error *error)
{
    begin = MIN(begin, pipe->end);
    if (begin > pipe->begin) {
        memmove(pipe->buffer, pipe->buffer + (begin - pipe->begin), (size_t)(pipe->end - begin));
        pipe->begin = begin;
    }
    int64_t capacity = MAX(limit - pipe->begin, SMALLEST_BUFFER);
    if (capacity <= pipe->capacity)
        return true;
    char *buffer = realloc(pipe->buffer, (size_t)capacity);
    if (!buffer)
        return lw_fail_memory(error);
    pipe->buffer = buffer;
    pipe->capacity = capacity;
    return true;
}

// One read, which stops at `limit` so that the pipe's next reader finds the rest.
static bool take(struct lw_pipe *pipe, int64_t limit, struct lw_error *error)
{
    bool skipping = pipe->end < 0;
    char *into = pipe->buffer + (skipping ? 0 : pipe->end - pipe->begin);
    int64_t room = skipping ? MIN(-pipe->end, pipe->capacity) : limit - pipe->end;
    int64_t got = lw_fd_read(pipe->file->descriptor, (size_t)room, into);
    if (got < 0)
        return errno == EINTR || errno == EAGAIN ||
               lw_fail_errno(error, errno, "cannot read %s", pipe->file->name);
    if (got == 0 && skipping)
        return lw_fail(error, LW_CODE_END_OF_FILE, "%s ended %" PRId64 " bytes short of 'offset'",
                       pipe->file->name, -pipe->end);
    pipe->end += got;
    pipe->ended = got == 0;
    return true;
}

static bool has_more(const struct lw_pipe *pipe)
{
    return lw_fd_wait(pipe->file->descriptor, LW_READABLE, -1, 0) == LW_WAIT_READY;
}

bool lw_pipe_advance(struct lw_pipe *pipe, const struct lw_demand *demand,
                     const struct lw_cancel *cancel, struct lw_error *error)
{
    int64_t limit = demand->want * pipe->record_bytes;
    if (!slide(pipe, demand->keep * pipe->record_bytes, limit, error))
        return false;
    while (!pipe->ended && pipe->end < limit) {
        bool ready = pipe->end < demand->need * pipe->record_bytes
                         ? lw_cancel_wait(cancel, pipe->file->descriptor, LW_READABLE)
                         : has_more(pipe);
        if (!ready)
            break;
        if (!take(pipe, limit, error))
            return false;
    }
    return true;
}

struct lw_supply lw_pipe_supply(const struct lw_pipe *pipe)
{
    int64_t bytes = MAX(pipe->end, 0);
    return (struct lw_supply){.length = bytes / pipe->record_bytes,
                              .stray_bytes = bytes % pipe->record_bytes,
                              .ended = pipe->ended};
}

void lw_pipe_copy(const struct lw_pipe *pipe, int64_t position, size_t bytes, void *into)
{
    memcpy(into, pipe->buffer + (position - pipe->begin), bytes);
}
