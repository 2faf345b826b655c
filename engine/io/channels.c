#include "io/source.h"

#include <inttypes.h>

#include "io/formats/support.h"

// The file repeats one frame: a run of values for each channel in turn.
struct selection {
    struct lw_reader whole;
    const int64_t *channels;
    int64_t count;
    int64_t run_bytes, frame_bytes;
};

static bool read_picked(void *state, int64_t position, size_t bytes, void *into,
                        struct lw_error *error)
{
    const struct selection *selection = state;
    int64_t picked_bytes = selection->count * selection->run_bytes;
    int64_t end = position + (int64_t)bytes;
    int64_t limit = ((end - 1) / picked_bytes + 1) * selection->frame_bytes;
    int64_t frame = position / picked_bytes * selection->frame_bytes;
    int64_t pick = position % picked_bytes / selection->run_bytes;
    int64_t skipped = position % selection->run_bytes;

    struct lw_read_ahead ahead;
    lw_read_ahead_start(&ahead, &selection->whole);
    for (char *next = into; position < end; skipped = 0) {
        int64_t length = MIN(selection->run_bytes - skipped, end - position);
        int64_t from = frame + selection->channels[pick] * selection->run_bytes + skipped;
        struct lw_byte_range useful = {frame,
                                       selection->frame_bytes <= LW_READ_AHEAD ? limit : frame};
        if (!lw_read_ahead_copy(&ahead, (struct lw_byte_range){from, from + length}, useful, next,
                                error))
            return false;
        next += length;
        position += length;
        if (++pick == selection->count) {
            pick = 0;
            frame += selection->frame_bytes;
        }
    }
    return true;
}

static const char *const *picked(struct lw_arena *arena, const char *const *texts,
                                 const struct selection *selection)
{
    if (!texts)
        return NULL;
    const char **kept = LW_NEW_ARRAY(arena, const char *, (size_t)selection->count);
    for (int64_t i = 0; i < selection->count; i++)
        kept[i] = texts[selection->channels[i]];
    return kept;
}

static bool check_axis(const struct lw_reader *reader, int axis, struct lw_error *error)
{
    const struct lw_shape *shape = &reader->array.shape;
    if (axis < 0)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT, "%s holds %s, which has no axis of channels",
                       reader->name, lw_array_phrase(&reader->array).text);
    return !reader->pipe || lw_stored_axis(reader->storage.order, shape->rank, axis) != 0 ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT, "the frames of %s have no axis of channels",
                   reader->name);
}

bool lw_reader_pick_channels(struct lw_arena *arena, struct lw_reader *reader,
                             const struct lw_strings *wanted, struct lw_error *error)
{
    int axis = lw_reader_channel_axis(reader);
    if (!check_axis(reader, axis, error))
        return false;
    struct lw_array *array = &reader->array;
    int64_t present = array->shape.extent[axis];
    const char *const *names = lw_axis_names(array->axes[axis]);
    const char *const *units = array->axes[axis] ? array->axes[axis]->units : NULL;
    struct lw_channel_lookup lookup = lw_channel_lookup_of(arena, names, present);
    int64_t *channels = LW_NEW_ARRAY(arena, int64_t, wanted->count);
    for (size_t i = 0; i < wanted->count; i++) {
        channels[i] = lw_channel_lookup_find(&lookup, wanted->items[i]);
        if (channels[i] < 0)
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "%s has no channel '%s': it has %" PRId64 ", numbered from 0",
                           reader->name, wanted->items[i], present);
    }

    struct selection *selection = LW_NEW(arena, struct selection);
    int64_t run_bytes = lw_storage_nesting(reader->storage.order, &array->shape, axis).inner *
                        lw_storage_size(&reader->storage);
    *selection = (struct selection){.whole = *reader,
                                    .channels = channels,
                                    .count = (int64_t)wanted->count,
                                    .run_bytes = run_bytes,
                                    .frame_bytes = run_bytes * present};
    array->shape.extent[axis] = selection->count;
    lw_label_channels(arena, reader, picked(arena, names, selection),
                      picked(arena, units, selection));
    reader->read = read_picked;
    reader->state = selection;
    return true;
}
