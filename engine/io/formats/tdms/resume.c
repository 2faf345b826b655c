// Checks that a Write's items can follow what a TDMS file holds, and finds where they go on.
#include <inttypes.h>
#include <string.h>

#include "base/unit.h"
#include "io/formats/tdms/channel.h"

// Why the plan's channel of this number cannot follow the one in the file, or NULL.
static const char *obstacle(const struct lw_write_plan *plan, const struct lw_tdms_channel *channel,
                            int64_t number)
{
    const char *const *names = lw_tdms_names_of(&plan->item);
    const char *unit = lw_plan_channel_unit(plan, number);
    if (channel->facts.problem)
        return channel->facts.problem;
    if (channel->periods.is_revised || lw_tdms_waveform_is_corrected(channel->object))
        return "has had its scale, unit or timing changed";
    if (channel->periods.is_scaled || channel->object->inputs.count)
        return "holds counts that are scaled";
    if (channel->facts.dtype != plan->storage.dtype || channel->object->type->is_extended)
        return "has another dtype";
    if (names && strcmp(names[number], channel->facts.name) != 0)
        return "has another name";
    if (unit && channel->facts.unit && !lw_units_alike(unit, channel->facts.unit))
        return "has another unit";
    return NULL;
}

static bool resume_channels(struct lw_tdms_output *output, const struct lw_tdms_channels *channels,
                            struct lw_error *error)
{
    struct lw_phrase added = lw_array_phrase(&output->plan->item);
    const char *name = output->file->name;
    int64_t length = channels->all.items[0].facts.length;
    bool is_restated = false;
    for (size_t i = 0; i < channels->all.count; i++) {
        const struct lw_tdms_channel *channel = &channels->all.items[i];
        const char *reason = obstacle(output->plan, channel, (int64_t)i);
        if (reason || channel->facts.length != length)
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "cannot append %s to %s: its channel '%s' %s", added.text, name,
                           channel->facts.name, reason ? reason : "is not as long as the first");
        output->paths[i] = channel->object->path;
        is_restated |= lw_tdms_waveform_is_restated(channel->object);
    }
    const struct lw_axis *held = NULL;
    const char *reason = lw_tdms_common_axis(output->arena, channels, length, name, &held, error)
                             ? lw_timeline_resume(&output->timeline, held, length)
                             : "has channels that differ in rate";
    output->timeline.must_restate |= is_restated;
    return !reason || lw_fail(error, LW_CODE_BAD_ARGUMENT, "cannot append %s to %s, which %s",
                              added.text, name, reason);
}

static bool has_no_samples(const struct lw_file *file, int64_t segment)
{
    struct lw_tdms_lead_in lead_in;
    struct lw_error ignored;
    return file->size - segment < LW_TDMS_LEAD_IN ||
           (lw_file_read(file, segment, sizeof lead_in, &lead_in, &ignored) &&
            lead_in.rest == lead_in.metadata);
}

bool lw_tdms_resume(struct lw_tdms_output *output, struct lw_error *error)
{
    const struct lw_array *item = &output->plan->item;
    const char *name = output->file->name;
    const struct lw_tdms *tdms = lw_tdms_scan(output->arena, output->file, error);
    if (!tdms)
        return false;
    if (tdms->cut_at >= 0 && has_no_samples(output->file, tdms->cut_at))
        lw_file_disown(output->file, tdms->cut_at);
    else if (tdms->cut_at >= 0)
        return lw_fail(error, LW_CODE_FILE_IO,
                       "cannot append to %s: its segment at byte %" PRId64 " was not finished",
                       name, tdms->cut_at);
    const struct lw_tdms_object *group = lw_tdms_choose_group(output->arena, tdms, NULL, error);
    if (!group || group->children.count != (size_t)lw_tdms_channel_count(item))
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "cannot append %s to %s, which is not one group of as many channels",
                       lw_array_phrase(item).text, name);
    struct lw_tdms_channels channels = lw_tdms_channels_of(output->arena, tdms, group);
    return resume_channels(output, &channels, error);
}
