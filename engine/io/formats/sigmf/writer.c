// The metadata does not count the samples, so a capture is written before its samples. One that
// a kill leaves without any is passed over by a Read, and dropped by the next run that appends.
#include <inttypes.h>
#include <string.h>

#include "base/unit.h"
#include "io/formats/sigmf/sigmf.h"

struct sigmf_output {
    struct lw_file *file;
    struct lw_timeline timeline;
    struct lw_sigmf_editor editor;
    bool is_edited;
};

// The items' last axis, or NULL unless that is time.
static const struct lw_axis *axis_of(const struct lw_write_plan *plan)
{
    const struct lw_axis *axis = lw_array_last_axis(&plan->item);
    return lw_axis_is_time(axis) ? axis : NULL;
}

// The metadata of the plan, without its units.
static struct lw_sigmf metadata_for(const struct lw_write_plan *plan)
{
    const struct lw_array *item = &plan->item;
    int last = item->shape.rank - 1;
    double step = lw_plan_step(plan, axis_of(plan));
    return (struct lw_sigmf){
        .storage = plan->storage,
        .channels = lw_storage_nesting(LW_INTERLEAVED, &item->shape, last).inner,
        .rate = step > 0 ? lw_rate_of_step(step) : 0,
        .names = last == 1 ? lw_axis_names(item->axes[0]) : NULL,
    };
}

static bool plan_writing(struct lw_write_plan *plan, struct lw_error *error)
{
    plan->storage.order = LW_INTERLEAVED;
    plan->storage.swapped = LW_HOST_IS_BIG_ENDIAN;
    if (strcasecmp(lw_path_extension(plan->path), ".sigmf") == 0)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "'%s' would be an archive; write '%s-meta', which makes a pair of files",
                       plan->path, plan->path);
    if (!lw_sigmf_datatype(&plan->storage).text[0])
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "SigMF cannot hold %s; set 'stored' to an integer of up to 32 bits, or f64",
                       lw_dtype_name(plan->storage.dtype));
    return metadata_for(plan).channels > 0 ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT, "SigMF needs a channel, but %s has none",
                   lw_shape_phrase(&plan->item.shape).text);
}

static struct lw_phrase describe(const struct lw_sigmf *sigmf)
{
    struct lw_phrase phrase = {""};
    lw_phrase_add(&phrase, "%" PRId64 " channel%s of %s", sigmf->channels,
                  sigmf->channels == 1 ? "" : "s", lw_sigmf_datatype(&sigmf->storage).text);
    if (sigmf->rate > 0)
        lw_phrase_add(&phrase, " at %.12g Hz", sigmf->rate);
    return phrase;
}

struct opening {
    struct lw_arena *arena;
    const struct lw_write_plan *plan;
    struct sigmf_output *output;
};

// Labels that only one side has are no conflict.
static const char *obstacle(const struct lw_write_plan *plan, const struct lw_sigmf *held)
{
    const char *const *names = metadata_for(plan).names;
    for (int64_t i = 0; i < held->channels; i++) {
        const char *old = held->units ? held->units[i] : held->unit;
        const char *unit = lw_plan_channel_unit(plan, i);
        if (held->names && names && strcmp(held->names[i], names[i]) != 0)
            return ": the channels' names differ";
        if (old && *old && unit && !lw_units_alike(old, unit))
            return ": the units differ";
    }
    if (held->has_checksum)
        return ": its core:sha512 would no longer match";
    return held->dataset || held->trailing_bytes || held->stretches.count > 1
               ? ", whose data file holds more than samples"
               : NULL;
}

static bool resume(const struct opening *opening, struct lw_error *error)
{
    struct sigmf_output *output = opening->output;
    struct lw_file *file = output->file;
    struct lw_sigmf added = metadata_for(opening->plan);
    struct lw_sigmf held;
    if (!lw_sigmf_load(opening->arena, file->companion, &held, error))
        return false;
    if (strcmp(describe(&held).text, describe(&added).text) != 0)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT, "cannot append %s to %s, which has %s",
                       describe(&added).text, file->name, describe(&held).text);
    const char *reason = obstacle(opening->plan, &held);
    if (reason)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT, "cannot append to %s%s", file->name, reason);
    int64_t sample_bytes = held.channels * lw_storage_size(&held.storage);
    int64_t length = file->size / sample_bytes;
    lw_file_disown(file, length * sample_bytes);
    reason = lw_timeline_resume(&output->timeline, lw_sigmf_axis(opening->arena, &held, 0, length),
                                length);
    output->timeline.must_restate |=
        held.captures.items[held.captures.count - 1].first_sample >= length;
    output->editor.first_number = held.first_number;
    output->editor.start = held.start;
    output->editor.global_index = lw_sigmf_global_index(&held);
    return !reason || lw_fail(error, LW_CODE_BAD_ARGUMENT, "cannot append to %s, which %s",
                              file->name, reason);
}

static bool begin(const struct opening *opening, struct lw_error *error)
{
    struct lw_sigmf sigmf = metadata_for(opening->plan);
    const struct lw_array *item = &opening->plan->item;
    int axis = lw_array_unit_axis(item);
    sigmf.unit = axis < 0 ? lw_array_stated_unit(item, 0) : NULL;
    if (axis >= 0 && axis < item->shape.rank - 1) {
        const char **units = LW_NEW_ARRAY(opening->arena, const char *, (size_t)sigmf.channels);
        for (int64_t i = 0; i < sigmf.channels; i++)
            units[i] = lw_plan_channel_unit(opening->plan, i);
        sigmf.units = units;
    }
    return lw_sigmf_save(opening->output->file->companion, &sigmf, error);
}

static bool open_pair(void *context, struct lw_error *error)
{
    const struct opening *opening = context;
    const struct lw_file *file = opening->output->file;
    return (file->size == 0 && file->companion->size == 0 ? begin : resume)(opening, error);
}

static bool open_writer(void *state, const struct lw_write_plan *plan, struct lw_file *file,
                        struct lw_error *error)
{
    struct sigmf_output *output = state;
    *output = (struct sigmf_output){
        .file = file,
        .timeline = lw_timeline_begin(axis_of(plan)),
        .editor = {.meta = file->companion, .has_rate = metadata_for(plan).rate > 0}};
    struct opening opening = {lw_arena_create(), plan, output};
    bool opened = lw_arena_attempt(opening.arena, open_pair, &opening, error);
    lw_arena_destroy(opening.arena);
    return opened;
}

static bool add_captures(struct sigmf_output *output, const struct lw_items *items,
                         struct lw_error *error)
{
    for (int64_t offset = 0; offset < items->count * items->length;) {
        struct lw_even_run run = lw_timeline_next(&output->timeline, items, offset);
        output->is_edited |= !run.follows_on && run.stamp.first > 0;
        if (!run.follows_on && !lw_sigmf_add_capture(&output->editor, &run, error))
            return false;
        offset += run.count;
    }
    return true;
}

// After a failure the metadata may have extra captures, which a rewrite will drop.
static bool add(void *state, struct lw_items *items, struct lw_error *error)
{
    struct sigmf_output *output = state;
    struct lw_timeline before = output->timeline;
    if (add_captures(output, items, error) &&
        lw_file_append(output->file, items->count, items->item_bytes, items->data, &items->kept,
                       error))
        return true;
    if (items->kept == 0)
        output->timeline = before;
    output->timeline.length = before.length + items->kept * items->length;
    output->timeline.must_restate = true;
    output->editor.room = output->editor.room_end = 0;
    return false;
}

// The metadata is right as it is, so it is no failure if it cannot be tidied.
static bool close_writer(void *state, struct lw_error *error)
{
    struct sigmf_output *output = state;
    (void)error;
    if (output->is_edited)
        lw_sigmf_tidy(&output->editor, output->timeline.length, &(struct lw_error){0});
    return true;
}

const struct lw_writer lw_sigmf_writer = {
    .plan = plan_writing,
    .open = open_writer,
    .add = add,
    .marking = LW_MARK_EACH_WRITE,
    .close = close_writer,
    .state_size = sizeof(struct sigmf_output),
    .pair = {LW_SIGMF_DATA, LW_SIGMF_META},
    .always_joins = true,
    .joins_short = true,
};
