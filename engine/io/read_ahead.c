#include "io/source.h"

#include <string.h>

void lw_read_ahead_start(struct lw_read_ahead *ahead, const struct lw_reader *reader)
{
    ahead->reader = reader;
    ahead->held = (struct lw_byte_range){0};
}

static bool covers(struct lw_byte_range outer, struct lw_byte_range inner)
{
    return outer.begin <= inner.begin && inner.end <= outer.end;
}

static bool fetch(const struct lw_reader *reader, struct lw_byte_range range, void *into,
                  struct lw_error *error)
{
    return reader->read(reader->state, range.begin, (size_t)(range.end - range.begin), into, error);
}

bool lw_read_ahead_copy(struct lw_read_ahead *ahead, struct lw_byte_range wanted,
                        struct lw_byte_range useful, void *into, struct lw_error *error)
{
    int64_t bytes = wanted.end - wanted.begin;
    if (!covers(ahead->held, wanted)) {
        useful.end = MIN(useful.end, useful.begin + LW_READ_AHEAD);
        if (bytes >= LW_SHORT_READ || !covers(useful, wanted))
            return fetch(ahead->reader, wanted, into, error);
        if (!fetch(ahead->reader, useful, ahead->bytes, error))
            return false;
        ahead->held = useful;
    }
    memcpy(into, ahead->bytes + (wanted.begin - ahead->held.begin), (size_t)bytes);
    return true;
}
