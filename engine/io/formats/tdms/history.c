#include "io/formats/tdms/channel.h"

#include <inttypes.h>
#include <string.h>

#include "base/unit.h"

#define UNIT "unit_string"

enum {
    // Over all of a channel's periods, since a few bytes can add a period with a vast table.
    MOST_PROPERTIES = 1 << 23
};

struct lw_tdms_history {
    LW_LIST(struct lw_tdms_period) ended;
    size_t properties;
};

bool lw_tdms_bears_on_values(const char *name, size_t length)
{
    static const char *const beginnings[] = {UNIT, "NI_Scal", "NI_Number_Of_Scales"};
    for (size_t i = 0; i < LW_COUNT(beginnings); i++)
        if (length >= strlen(beginnings[i]) &&
            memcmp(name, beginnings[i], strlen(beginnings[i])) == 0)
            return true;
    return false;
}

static size_t count_scale_properties(const struct lw_tdms_object *channel)
{
    size_t count = 0;
    for (const struct lw_tdms_object *owner = channel; owner; owner = owner->parent)
        count += owner->properties.count - (lw_names_find(&owner->properties, UNIT) != NULL);
    return count;
}

static struct lw_tdms_period present_period(struct lw_arena *arena,
                                            const struct lw_tdms_object *channel)
{
    const char *unit = lw_tdms_text_of(channel, UNIT);
    struct lw_tdms_period period = {.end = channel->length,
                                    .states_scale = count_scale_properties(channel) > 0,
                                    .unit = unit && *unit ? unit : NULL};
    period.problem = lw_tdms_scale_of(arena, channel, &period.scale);
    return period;
}

// Ends the current period of each channel under the object, if that period has samples.
static void end_periods(struct lw_arena *arena, struct lw_tdms_object *object)
{
    LW_EACH (child, object->children)
        end_periods(arena, *child);
    if (object->length == 0 || object->problem || object->type->not_numbers)
        return;
    if (!object->history)
        object->history = LW_NEW(arena, struct lw_tdms_history);
    struct lw_tdms_history *history = object->history;
    if (history->ended.count > 0 &&
        history->ended.items[history->ended.count - 1].end == object->length)
        return;
    history->properties += count_scale_properties(object);
    if (history->properties > MOST_PROPERTIES)
        object->problem = "changes its scale too often to be followed";
    else
        LW_PUSH(arena, history->ended, present_period(arena, object));
}

void lw_tdms_revise(struct lw_arena *arena, struct lw_tdms_object *object, const char *name,
                    struct lw_tdms_property value)
{
    if (lw_tdms_property_is(object, name, value))
        return;
    if (lw_tdms_is_channel(object) || strcmp(name, UNIT) != 0)
        end_periods(arena, object);
    lw_tdms_property_set(arena, object, name, value);
}

// A program may describe a channel only after its first samples, so a scale or a unit that is
// stated for the first time holds for those too.
static void fill_backwards(struct lw_tdms_periods *periods)
{
    struct lw_tdms_period *all = periods->all.items;
    size_t scaled = 0;
    size_t named = 0;
    while (scaled + 1 < periods->all.count && !all[scaled].states_scale)
        scaled++;
    while (named + 1 < periods->all.count && !all[named].unit)
        named++;
    for (size_t i = 0; i < scaled; i++) {
        all[i].scale = all[scaled].scale;
        all[i].problem = all[scaled].problem;
    }
    for (size_t i = 0; i < named; i++)
        all[i].unit = all[named].unit;
    periods->is_revised = scaled + 1 < periods->all.count;
    for (size_t i = named + 1; i < periods->all.count; i++)
        periods->is_revised |= all[i].unit != all[named].unit;
}

// Converts every period to the first one's unit. If a later period has none, the channel has none.
static const char *convert_units(struct lw_arena *arena, const struct lw_tdms_object *channel,
                                 struct lw_tdms_periods *periods)
{
    const char *first = periods->unit = periods->all.items[0].unit;
    int64_t begin = 0;
    LW_EACH (period, periods->all) {
        struct lw_conversion conversion;
        if (!period->unit) {
            periods->unit = NULL;
        } else if (!lw_units_alike(period->unit, first)) {
            if (!lw_unit_conversion(period->unit, first, &conversion) ||
                conversion.from_decibels != 0 || conversion.to_decibels != 0)
                return lw_arena_format(arena,
                                       "changes its unit from '%s' to '%s' at sample %" PRId64,
                                       first, period->unit, begin);
            period->scale = lw_tdms_scale_then(arena, channel, &period->scale, conversion.scale,
                                               conversion.offset);
        }
        begin = period->end;
    }
    return NULL;
}

// A property that is set after all the samples is a correction, unless it has been changing all
// along, or the samples that were to follow are lost.
const char *lw_tdms_periods_of(struct lw_arena *arena, const struct lw_tdms_object *channel,
                               bool is_cut, struct lw_tdms_periods *periods)
{
    for (size_t i = 0; channel->history && i < channel->history->ended.count; i++)
        LW_PUSH(arena, periods->all, channel->history->ended.items[i]);
    LW_PUSH(arena, periods->all, present_period(arena, channel));
    fill_backwards(periods);
    struct lw_tdms_period *last = &periods->all.items[periods->all.count - 1];
    if (periods->all.count > 1 && last[-1].end == last->end) {
        if (periods->all.count == 2 && !is_cut)
            last[-1] = *last;
        periods->all.count--;
    }
    LW_EACH (period, periods->all)
        if (period->problem)
            return period->problem;
    const char *problem = convert_units(arena, channel, periods);
    LW_EACH (period, periods->all)
        periods->is_scaled |= period->scale.steps.count > 0;
    return problem;
}

const struct lw_tdms_scale *lw_tdms_scale_at(const struct lw_tdms_periods *periods, int64_t sample)
{
    size_t low = 0;
    for (size_t high = periods->all.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *(periods->all.items[middle - 1].end <= sample ? &low : &high) = middle;
    }
    return &periods->all.items[low].scale;
}
