#include "io/formats/tdms/channel.h"

#include <math.h>
#include <string.h>

#include "base/text.h"

static bool has_numbers(const struct lw_tdms_object *object)
{
    return object->type && !object->type->not_numbers;
}

static struct lw_tdms_channel channel_of(struct lw_arena *arena, const struct lw_tdms *tdms,
                                         const struct lw_tdms_object *object)
{
    const struct lw_timebase *base = lw_tdms_timebase(arena, object);
    struct lw_tdms_channel channel = {.object = object,
                                      .facts = {.name = object->name, .length = object->length},
                                      .base = base,
                                      .has_numbers = has_numbers(object)};
    struct lw_channel *facts = &channel.facts;
    if (base && strcmp(base->unit, "s") == 0 && lw_timebase_has_rate(base))
        facts->rate = lw_rate_of_step(base->segments->step);
    if (!channel.has_numbers) {
        facts->problem = lw_arena_format(arena, "holds %s",
                                         object->type ? object->type->not_numbers : "no values");
        return channel;
    }
    facts->problem = object->problem
                         ? object->problem
                         : lw_tdms_periods_of(arena, object, tdms->cut_at >= 0, &channel.periods);
    facts->unit = channel.periods.unit;
    facts->dtype = channel.periods.is_scaled ? LW_F64 : object->type->dtype;
    if (channel.periods.is_scaled && lw_dtype_kind(object->type->dtype) == LW_COMPLEX)
        facts->problem = "scales complex numbers, which is not supported";
    return channel;
}

struct lw_tdms_channels lw_tdms_channels_of(struct lw_arena *arena, const struct lw_tdms *tdms,
                                            const struct lw_tdms_object *group)
{
    struct lw_tdms_channels channels = {0};
    LW_EACH (object, group->children)
        LW_PUSH(arena, channels.all, channel_of(arena, tdms, *object));
    return channels;
}

// How the channels differ from the first waveform among them.
struct spread {
    const struct lw_timebase *first;
    double earliest, latest; // in steps
    bool has_other_centre;
};

// Compares `base` with the first waveform at each segment of `marks`. False if the rates differ.
static bool compare(struct spread *spread, const struct lw_timebase *base,
                    const struct lw_timebase *marks, int64_t length)
{
    const struct lw_timebase *first = spread->first;
    double lead = base->epoch.is_known && first->epoch.is_known
                      ? lw_seconds_between(first->epoch, base->epoch)
                      : 0;
    for (size_t i = 0; i < marks->segment_count && (i == 0 || marks->segments[i].first < length);
         i++) {
        int64_t sample = marks->segments[i].first;
        const struct lw_segment *own = lw_timebase_segment(base, sample);
        const struct lw_segment *other = lw_timebase_segment(first, sample);
        if (!lw_steps_match(own->step, other->step))
            return false;
        double late = (lead + lw_timebase_coordinate(base, own, sample) -
                       lw_timebase_coordinate(first, other, sample)) /
                      other->step;
        spread->earliest = fmin(spread->earliest, late);
        spread->latest = fmax(spread->latest, late);
        spread->has_other_centre |= own->centre != other->centre;
    }
    return strcmp(base->unit, first->unit) == 0;
}

bool lw_tdms_common_axis(struct lw_arena *arena, const struct lw_tdms_channels *channels,
                         int64_t length, const char *file_name, const struct lw_axis **axis,
                         struct lw_error *error)
{
    static const double ONE_SAMPLE = 1.001; // with room for the stamps' rounding
    struct spread spread = {0};
    const char *first_name = NULL;
    bool all_dated = true;
    *axis = NULL;
    LW_EACH (channel, channels->all) {
        const struct lw_timebase *base = channel->base;
        if (!base)
            continue;
        first_name = first_name ? first_name : channel->facts.name;
        spread.first = spread.first ? spread.first : base;
        all_dated &= base->epoch.is_known;
        if (!compare(&spread, base, base, length) || !compare(&spread, base, spread.first, length))
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "the channels '%s' and '%s' of %s differ in rate; list those of one "
                           "rate in 'channels'",
                           first_name, channel->facts.name, file_name);
    }
    if (!spread.first)
        return true;
    struct lw_timebase *common = spread.has_other_centre
                                     ? lw_timebase_tuned(arena, spread.first, 0)
                                     : lw_arena_copy(arena, spread.first, sizeof *common);
    while (common->segment_count > 1 && common->segments[common->segment_count - 1].first >= length)
        common->segment_count--;
    common->epoch = all_dated ? common->epoch : (struct lw_date){0};
    common->is_skewed = spread.latest - spread.earliest > ONE_SAMPLE;
    *axis = lw_axis_of_file(arena, common, length);
    return true;
}

static const char *const *names_in(struct lw_arena *arena, const struct lw_tdms_object *parent)
{
    const char **names = LW_NEW_ARRAY(arena, const char *, parent->children.count);
    for (size_t i = 0; i < parent->children.count; i++)
        names[i] = parent->children.items[i]->name;
    return names;
}

static struct lw_channel_lookup roster_of(struct lw_arena *arena,
                                          const struct lw_tdms_object *parent)
{
    return lw_channel_lookup_of(arena, names_in(arena, parent), (int64_t)parent->children.count);
}

// -1 on failure.
static int64_t find_child(struct lw_arena *arena, const struct lw_tdms_object *parent,
                          const struct lw_channel_lookup *lookup, const char *wanted,
                          const char *file_name, struct lw_error *error)
{
    int64_t index = lw_channel_lookup_find(lookup, wanted);
    if (index < 0)
        lw_error_set(error, LW_CODE_BAD_ARGUMENT, "%s has no %s '%s'; %s has %s", file_name,
                     parent->name ? "channel" : "group", wanted,
                     parent->name ? lw_arena_format(arena, "its group '%s'", parent->name) : "it",
                     lw_listed(arena, names_in(arena, parent), parent->children.count));
    return index;
}

static bool holds_numbers(const struct lw_tdms_object *group)
{
    LW_EACH (channel, group->children)
        if (has_numbers(*channel))
            return true;
    return false;
}

const struct lw_tdms_object *lw_tdms_choose_group(struct lw_arena *arena,
                                                  const struct lw_tdms *tdms, const char *wanted,
                                                  struct lw_error *error)
{
    const struct lw_tdms_object *root = tdms->catalog.objects.items[0];
    const char *file_name = tdms->walk.cache.file->name;
    if (wanted) {
        struct lw_channel_lookup lookup = roster_of(arena, root);
        int64_t index = find_child(arena, root, &lookup, wanted, file_name, error);
        return index < 0 ? NULL : root->children.items[index];
    }
    const struct lw_tdms_object *chosen = NULL;
    LW_LIST(const char *) names = {0};
    LW_EACH (group, root->children)
        if (holds_numbers(*group)) {
            chosen = *group;
            LW_PUSH(arena, names, chosen->name);
        }
    if (names.count == 0)
        lw_error_set(error, LW_CODE_FILE_IO, "%s has no channel of numbers", file_name);
    else if (names.count > 1)
        lw_error_set(error, LW_CODE_BAD_ARGUMENT, "%s has %zu groups; set 'group' to one of %s",
                     file_name, names.count, lw_listed(arena, names.items, names.count));
    return names.count == 1 ? chosen : NULL;
}

static void keep_numbers(struct lw_arena *arena, struct lw_tdms_channels *channels,
                         struct lw_reader *reader)
{
    LW_LIST(const char *) others = {0};
    size_t kept = 0;
    LW_EACH (channel, channels->all)
        if (channel->has_numbers)
            channels->all.items[kept++] = *channel;
        else
            LW_PUSH(arena, others, channel->facts.name);
    channels->all.count = kept;
    if (others.count > 0 && kept > 0)
        lw_reader_note(arena, reader, "channels of %s that hold no numbers are left out: %s",
                       reader->name, lw_listed(arena, others.items, others.count));
}

static bool keep_wanted(struct lw_arena *arena, struct lw_tdms_channels *channels,
                        const struct lw_strings *wanted, const char *file_name,
                        struct lw_error *error)
{
    const struct lw_tdms_object *group = channels->all.items[0].object->parent;
    struct lw_channel_lookup lookup = roster_of(arena, group);
    struct lw_tdms_channels kept = {0};
    for (size_t i = 0; i < wanted->count; i++) {
        int64_t index = find_child(arena, group, &lookup, wanted->items[i], file_name, error);
        if (index < 0)
            return false;
        LW_PUSH(arena, kept.all, channels->all.items[index]);
    }
    *channels = kept;
    return true;
}

bool lw_tdms_choose_channels(struct lw_arena *arena, struct lw_tdms_channels *channels,
                             const struct lw_strings *wanted, struct lw_reader *reader,
                             struct lw_error *error)
{
    if (wanted->count == 0 || channels->all.count == 0)
        keep_numbers(arena, channels, reader);
    else if (!keep_wanted(arena, channels, wanted, reader->name, error))
        return false;
    LW_EACH (channel, channels->all)
        if (channel->facts.problem)
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "the channel '%s' of %s %s; list only others in 'channels'",
                           channel->facts.name, reader->name, channel->facts.problem);
    return channels->all.count > 0 ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT, "that 'group' of %s has no channel of numbers",
                   reader->name);
}
