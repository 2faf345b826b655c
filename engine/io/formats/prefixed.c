#include "io/formats/prefixed.h"

#include <inttypes.h>

#include "io/read_ahead.h"

struct framing {
    struct lw_reader whole;
    struct lw_shape shape;
    int64_t prefix_bytes, frame_bytes;
};

int64_t lw_prefix_bytes(const struct lw_read_options *options)
{
    return options->prefixed ? options->shape.rank * (int64_t)sizeof(int32_t) : 0;
}

static struct lw_shape shape_of(const uint32_t *sizes, int rank, bool swapped)
{
    struct lw_shape shape = {.rank = rank};
    for (int axis = 0; axis < rank; axis++)
        shape.extent[axis] = (int32_t)(swapped ? bswap_32(sizes[axis]) : sizes[axis]);
    return shape;
}

// Wrong sizes at the start are the graph's fault, and later ones the file's.
static bool check_sizes(const struct framing *framing, int64_t frame, const uint32_t *sizes,
                        struct lw_error *error)
{
    bool swapped = framing->whole.storage.swapped;
    struct lw_shape found = shape_of(sizes, framing->shape.rank, swapped);
    if (lw_shape_equal(&found, &framing->shape))
        return true;
    struct lw_shape reversed = shape_of(sizes, framing->shape.rank, !swapped);
    const char *hint = frame > 0 ? "; the frames vary, or 'stored' is wrong" : "";
    if (lw_shape_equal(&reversed, &framing->shape))
        hint = "; they match in the other 'byte_order'";
    return lw_fail(error, frame == 0 ? LW_CODE_BAD_ARGUMENT : LW_CODE_FILE_IO,
                   "frame %" PRId64 " of %s has the sizes %s, but 'shape' is %s%s", frame,
                   framing->whole.name, lw_shape_phrase(&found).text,
                   lw_shape_phrase(&framing->shape).text, hint);
}

static bool read_frames(void *state, int64_t position, size_t bytes, void *into,
                        struct lw_error *error)
{
    const struct framing *framing = state;
    int64_t frame_bytes = framing->frame_bytes;
    int64_t end = position + (int64_t)bytes;
    int64_t limit = end + ((end - 1) / frame_bytes + 1) * framing->prefix_bytes;

    struct lw_read_ahead ahead;
    lw_read_ahead_start(&ahead, &framing->whole);
    for (char *next = into; position < end;) {
        int64_t frame = position / frame_bytes;
        int64_t skipped = position % frame_bytes;
        int64_t length = MIN(frame_bytes - skipped, end - position);
        int64_t start = frame * (framing->prefix_bytes + frame_bytes);
        struct lw_byte_range prefix = {start, start + framing->prefix_bytes};
        struct lw_byte_range data = {prefix.end + skipped, prefix.end + skipped + length};
        struct lw_byte_range useful = {start, frame_bytes < LW_SHORT_READ ? limit : start};
        uint32_t sizes[LW_MAX_RANK];
        if (!lw_read_ahead_copy(&ahead, prefix, useful, sizes, error) ||
            !check_sizes(framing, frame, sizes, error) ||
            !lw_read_ahead_copy(&ahead, data, useful, next, error))
            return false;
        next += length;
        position += length;
    }
    return true;
}

bool lw_reader_skip_prefixes(struct lw_arena *arena, struct lw_reader *reader,
                             const struct lw_read_options *options, int64_t known_bytes,
                             struct lw_error *error)
{
    struct framing *framing = LW_NEW(arena, struct framing);
    *framing = (struct framing){.whole = *reader,
                                .shape = options->shape,
                                .prefix_bytes = lw_prefix_bytes(options),
                                .frame_bytes = lw_shape_count(&options->shape) *
                                               lw_storage_size(&reader->storage)};
    uint32_t sizes[LW_MAX_RANK];
    if (known_bytes >= framing->prefix_bytes &&
        (!reader->read(reader->state, 0, (size_t)framing->prefix_bytes, sizes, error) ||
         !check_sizes(framing, 0, sizes, error)))
        return false;
    reader->read = read_frames;
    reader->state = framing;
    return true;
}
