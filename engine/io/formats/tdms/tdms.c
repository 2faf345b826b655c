// NI's TDMS files. A Read gives the channels of one group.
#include <inttypes.h>

#include "io/formats/tdms/channel.h"

static enum lw_dtype common_dtype(const struct lw_tdms_channels *channels)
{
    enum lw_dtype first = channels->all.items[0].facts.dtype;
    bool differ = false;
    bool any_complex = false;
    LW_EACH (channel, channels->all) {
        differ |= channel->facts.dtype != first;
        any_complex |= lw_dtype_kind(channel->facts.dtype) == LW_COMPLEX;
    }
    if (!differ)
        return first;
    return any_complex ? LW_C128 : LW_F64;
}

// A crash leaves some channels a write ahead of the others. Any other difference was meant.
static bool find_length(struct lw_arena *arena, const struct lw_tdms *tdms,
                        const struct lw_tdms_channels *channels, struct lw_reader *reader,
                        struct lw_error *error)
{
    const struct lw_tdms_object *shortest = channels->all.items[0].object;
    const struct lw_tdms_object *longest = shortest;
    LW_EACH (channel, channels->all) {
        shortest = channel->object->length < shortest->length ? channel->object : shortest;
        longest = channel->object->length > longest->length ? channel->object : longest;
    }
    int64_t surplus = longest->length - shortest->length;
    if (surplus > (tdms->cut_at >= 0 ? longest->most_in_a_segment : 0))
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "the channels of %s differ in length: '%s' has %" PRId64
                       " samples and '%s' has %" PRId64 "; list those of one length in 'channels'",
                       reader->name, longest->name, longest->length, shortest->name,
                       shortest->length);
    reader->array.shape.extent[1] = shortest->length;
    if (tdms->cut_at >= 0)
        lw_reader_warn(arena, reader,
                       "%s is cut short in its segment at byte %" PRId64 ": it has %" PRId64
                       " whole samples",
                       reader->name, tdms->cut_at, shortest->length);
    if (surplus > 0)
        lw_reader_warn(arena, reader, "'%s' has %" PRId64 " more, and 'channels' can pick it alone",
                       longest->name, surplus);
    return true;
}

static void label_channels(struct lw_arena *arena, const struct lw_tdms_channels *channels,
                           struct lw_reader *reader)
{
    const char **names = LW_NEW_ARRAY(arena, const char *, channels->all.count);
    const char **units = LW_NEW_ARRAY(arena, const char *, channels->all.count);
    for (size_t i = 0; i < channels->all.count; i++) {
        names[i] = channels->all.items[i].facts.name;
        units[i] = channels->all.items[i].facts.unit;
    }
    lw_label_channels(arena, reader, names, units);
}

static bool open_reader(struct lw_arena *arena, const struct lw_file *file,
                        const struct lw_read_options *options, struct lw_reader *reader,
                        struct lw_error *error)
{
    struct lw_tdms *tdms = lw_tdms_scan(arena, file, error);
    const struct lw_tdms_object *group =
        tdms ? lw_tdms_choose_group(arena, tdms, options->group, error) : NULL;
    if (!group)
        return false;
    struct lw_tdms_channels channels = lw_tdms_channels_of(arena, tdms, group);
    if (!lw_tdms_choose_channels(arena, &channels, &options->channels, reader, error))
        return false;
    reader->has_picked = true;
    LW_EACH (channel, channels.all)
        reader->is_scaled |= channel->periods.is_scaled;
    reader->array =
        (struct lw_array){.dtype = common_dtype(&channels),
                          .shape = {.rank = 2, .extent = {(int64_t)channels.all.count}}};
    if (!find_length(arena, tdms, &channels, reader, error))
        return false;
    if (!lw_tdms_common_axis(arena, &channels, reader->array.shape.extent[1], reader->name,
                             &reader->array.axes[1], error) &&
        options->rate == 0)
        return false;
    label_channels(arena, &channels, reader);
    if (tdms->uneven_at >= 0)
        lw_reader_warn(arena, reader,
                       "the segment at byte %" PRId64
                       " of %s ends in a short chunk, which is shared out among its channels",
                       tdms->uneven_at, reader->name);
    lw_tdms_gather(arena, tdms, &channels, reader);
    return true;
}

static bool list(struct lw_arena *arena, const struct lw_file *file, struct lw_contents *contents,
                 struct lw_error *error)
{
    const struct lw_tdms *tdms = lw_tdms_scan(arena, file, error);
    if (!tdms)
        return false;
    contents->key = "group";
    LW_EACH (group, tdms->catalog.objects.items[0]->children) {
        struct lw_part part = {.name = (*group)->name};
        struct lw_tdms_channels channels = lw_tdms_channels_of(arena, tdms, *group);
        LW_EACH (channel, channels.all)
            LW_PUSH(arena, part.channels, channel->facts);
        LW_PUSH(arena, contents->parts, part);
    }
    return true;
}

const struct lw_codec lw_tdms_codec = {
    .open = open_reader, .list = list, .writer = &lw_tdms_writer};
