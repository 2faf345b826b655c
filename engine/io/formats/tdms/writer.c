// A first segment names the channels. An item is then one chunk, and a write is one segment with no
// metadata, unless a pause or a short item calls for more. Until all of an item is there, its first
// segment claims to be only padding, so that a kill leaves no part of it to be read.

#include <inttypes.h>
#include <string.h>

#include "io/formats/tdms/channel.h"

#define GROUP_PATH "/'Data'"

enum {
    MOST_CHANNELS = 1 << 20,
    LONGEST_NAME = 2000, // with each quote doubled, its path can still be read back
    MOST_FIELDS = 8,
};

static int64_t sample_count(const struct lw_array *item)
{
    return item->shape.extent[item->shape.rank - 1];
}

struct naming {
    struct lw_arena *arena;
    const char *const *names;
    int64_t count;
};

static bool are_distinct(void *context, struct lw_error *error)
{
    const struct naming *naming = context;
    struct lw_names seen = {0};
    for (const char *const *name = naming->names; name < naming->names + naming->count; name++) {
        if (strlen(*name) > LONGEST_NAME)
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "the name of a TDMS channel has at most %d bytes", LONGEST_NAME);
        if (lw_names_add(&seen, naming->arena, *name, (void *)name))
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "two channels are named '%s', which TDMS would take for one; "
                           "rename them with a Label",
                           *name);
    }
    return true;
}

static bool check_names(const char *const *names, int64_t count, struct lw_error *error)
{
    struct naming naming = {lw_arena_create(), names, count};
    bool well = lw_arena_attempt(naming.arena, are_distinct, &naming, error);
    lw_arena_destroy(naming.arena);
    return well;
}

static bool plan_writing(struct lw_write_plan *plan, struct lw_error *error)
{
    const struct lw_array *item = &plan->item;
    int64_t channels = lw_tdms_channel_count(item);
    plan->storage.swapped = LW_HOST_IS_BIG_ENDIAN;
    if (plan->storage.paired)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT, "TDMS has no complex integers");
    if (item->shape.rank > 2 || channels < 1 || channels > MOST_CHANNELS)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "TDMS holds [samples] or [channels, samples], with 1 to %d channels, and "
                       "not %s",
                       MOST_CHANNELS, lw_shape_phrase(&item->shape).text);
    for (int64_t i = 0; i < channels; i++)
        if (lw_plan_channel_unit(plan, i) && strlen(lw_plan_channel_unit(plan, i)) > LONGEST_NAME)
            return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                           "the unit of a TDMS channel has at most %d bytes", LONGEST_NAME);
    return !lw_tdms_names_of(item) || check_names(lw_tdms_names_of(item), channels, error);
}

static struct lw_tdms_lead_in lead_in_of(uint32_t flags, uint64_t metadata, uint64_t data)
{
    return (struct lw_tdms_lead_in){LW_TDMS_TAG, htole32(flags), htole32(LW_TDMS_VERSION),
                                    htole64(metadata + data), htole64(metadata)};
}

// What a segment says of each channel.
struct description {
    int64_t chunk;
    struct lw_tdms_field fields[MOST_FIELDS];
    size_t count;
    bool is_first; // the first segment also has the units, the group and the file
};

static void add_real(struct description *description, const char *name, double value)
{
    description->fields[description->count++] =
        (struct lw_tdms_field){name, LW_TDMS_F64, .real = value};
}

// Other programs apply wf_increment to all samples, so it is written only if it holds for all.
static void add_step(struct description *description, const struct lw_write_plan *plan, double step)
{
    const struct lw_axis *axis = lw_array_last_axis(&plan->item);
    int64_t length = sample_count(&plan->item);
    bool is_true = lw_plan_step(plan, axis) != 0 && lw_axis_wrap(axis, length) == length &&
                   (axis->blocks || plan->one_item);
    if (is_true || !description->is_first)
        add_real(description, is_true ? "wf_increment" : LW_TDMS_OWN_STEP, step);
    description->fields[description->count++] = (struct lw_tdms_field){
        "wf_xunit_string", LW_TDMS_STRING, .text = *lw_axis_unit(axis) ? lw_axis_unit(axis) : "1"};
}

// The waveform's start is that of the first sample, and a time of 0 marks it as relative.
static void add_stamp(struct description *description, const struct lw_tdms_output *output,
                      const struct lw_timeline *before, const struct lw_segment *stamp)
{
    if (stamp->centre != before->latest.centre || before->must_restate)
        add_real(description, LW_TDMS_OWN_CENTRE, stamp->centre);
    if (stamp->first > 0) {
        add_real(description, LW_TDMS_OWN_START, stamp->start);
        if (stamp->step != before->latest.step || before->must_restate)
            add_real(description, LW_TDMS_OWN_STEP, stamp->step);
        return;
    }
    add_step(description, output->plan, stamp->step);
    add_real(description, "wf_start_offset", stamp->start);
    description->fields[description->count++] = (struct lw_tdms_field){
        "wf_start_time", LW_TDMS_TIMESTAMP, .time = lw_tdms_time_of(output->timeline.epoch)};
    description->fields[description->count++] = (struct lw_tdms_field){
        "wf_samples", LW_TDMS_I32, .word = (uint32_t)MIN(description->chunk, INT32_MAX)};
}

static void put_parent(struct lw_tdms_encoder *encoder, const char *path)
{
    lw_tdms_put_text(encoder, path);
    lw_tdms_put_u32(encoder, LW_TDMS_NO_DATA);
    lw_tdms_put_u32(encoder, 0);
}

static void put_metadata(struct lw_tdms_encoder *encoder, const struct lw_tdms_output *output,
                         struct description description)
{
    const struct lw_write_plan *plan = output->plan;
    int64_t channels = lw_tdms_channel_count(&plan->item);
    lw_tdms_put_u32(encoder, (uint32_t)channels + (description.is_first ? 2 : 0));
    if (description.is_first) {
        put_parent(encoder, "/");
        put_parent(encoder, GROUP_PATH);
    }
    for (int64_t i = 0; i < channels; i++) {
        lw_tdms_put_text(encoder, output->paths[i]);
        lw_tdms_put_u32(encoder, LW_TDMS_INDEX_BYTES);
        lw_tdms_put_u32(encoder, lw_tdms_type_for(plan->storage.dtype)->code);
        lw_tdms_put_u32(encoder, 1);
        lw_tdms_put_u64(encoder, (uint64_t)description.chunk);
        const char *unit = description.is_first ? lw_plan_channel_unit(plan, i) : NULL;
        description.fields[description.count] =
            (struct lw_tdms_field){"unit_string", LW_TDMS_STRING, .text = unit};
        lw_tdms_put_fields(encoder, description.fields, description.count + (unit != NULL));
    }
}

static size_t measure(const struct lw_tdms_output *output, const struct description *description)
{
    struct lw_tdms_encoder counter = {0};
    put_metadata(&counter, output, *description);
    return counter.total;
}

static bool begin_file(struct lw_tdms_output *output, struct lw_error *error)
{
    const struct lw_array *item = &output->plan->item;
    const char *const *names = lw_tdms_names_of(item);
    for (int64_t i = 0; i < lw_tdms_channel_count(item); i++) {
        const char *name = names ? names[i] : lw_arena_format(output->arena, "ch%" PRId64, i);
        output->paths[i] = lw_tdms_path(output->arena, GROUP_PATH, name);
    }
    struct description description = {sample_count(item), .is_first = true};
    if (lw_axis_has_coordinates(output->timeline.axis))
        add_step(&description, output->plan, lw_axis_step(output->timeline.axis));
    struct lw_tdms_lead_in lead_in =
        lead_in_of(LW_TDMS_METADATA | LW_TDMS_NEW_LIST, measure(output, &description), 0);
    struct lw_tdms_encoder encoder = {output->file, error, .buffer = output->buffer};
    lw_tdms_put(&encoder, &lead_in, sizeof lead_in);
    put_metadata(&encoder, output, description);
    output->chunk = description.chunk;
    return lw_tdms_flush(&encoder);
}

static bool describe(void *state, struct lw_error *error)
{
    struct lw_tdms_output *output = state;
    output->paths = LW_NEW_ARRAY(output->arena, const char *,
                                 (size_t)lw_tdms_channel_count(&output->plan->item));
    return (output->file->size > 0 ? lw_tdms_resume : begin_file)(output, error);
}

static bool open_writer(void *state, const struct lw_write_plan *plan, struct lw_file *file,
                        struct lw_error *error)
{
    struct lw_tdms_output *output = state;
    *output =
        (struct lw_tdms_output){.plan = plan,
                                .file = file,
                                .arena = lw_arena_create(),
                                .timeline = lw_timeline_begin(lw_array_last_axis(&plan->item)),
                                .chunk = -1};
    return lw_arena_attempt(output->arena, describe, output, error);
}

// Segments that become part of the file together, when the first is given its true lead-in.
struct transaction {
    struct lw_tdms_encoder encoder;
    int64_t position; // of that lead-in
    struct lw_tdms_lead_in lead_in;
};

// The lead-in will be rewritten, so an empty segment goes first if it would cross a page.
static void begin_transaction(struct transaction *transaction, struct lw_tdms_lead_in lead_in)
{
    static const uint64_t MORE_THAN_ANY_FILE = UINT64_C(1) << 60;
    struct lw_file *file = transaction->encoder.file;
    struct lw_tdms_lead_in empty = lead_in_of(LW_TDMS_RAW_DATA, 0, 0);
    struct lw_tdms_lead_in padding = lead_in_of(LW_TDMS_RAW_DATA, MORE_THAN_ANY_FILE, 0);
    bool is_parted =
        !file->sequential && file->size % LW_TEAR_BYTES + LW_TDMS_LEAD_IN > LW_TEAR_BYTES;
    transaction->lead_in = lead_in;
    transaction->position = file->size + (is_parted ? LW_TDMS_LEAD_IN : 0);
    if (is_parted)
        lw_tdms_put(&transaction->encoder, &empty, sizeof empty);
    lw_tdms_put(&transaction->encoder, file->sequential ? &lead_in : &padding, sizeof padding);
}

static bool reveal(const struct transaction *transaction)
{
    struct lw_file *file = transaction->encoder.file;
    return file->sequential ||
           lw_file_write(file, transaction->position, sizeof transaction->lead_in,
                         &transaction->lead_in, transaction->encoder.error);
}

// Advances over the next run, and writes its segment up to the data.
static struct lw_even_run put_header(struct lw_tdms_output *output, struct transaction *transaction,
                                     const struct lw_items *items, int64_t offset)
{
    struct lw_timeline before = output->timeline;
    struct lw_even_run run = lw_timeline_next(&output->timeline, items, offset);
    struct description description = {.chunk = MIN(run.count, items->length)};
    if (!run.follows_on)
        add_stamp(&description, output, &before, &run.stamp);
    bool describes = description.count > 0 || description.chunk != output->chunk;
    output->chunk = description.chunk;
    struct lw_tdms_lead_in lead_in =
        lead_in_of(LW_TDMS_RAW_DATA | (describes ? LW_TDMS_METADATA | LW_TDMS_NEW_LIST : 0),
                   describes ? measure(output, &description) : 0,
                   items->item_bytes / (size_t)items->length * (size_t)run.count);
    if (offset % items->length == 0)
        begin_transaction(transaction, lead_in);
    else
        lw_tdms_put(&transaction->encoder, &lead_in, sizeof lead_in);
    if (describes)
        put_metadata(&transaction->encoder, output, description);
    return run;
}

static void put_part(const struct lw_tdms_output *output, struct transaction *transaction,
                     const struct lw_items *items, const struct lw_even_run *run)
{
    size_t size = lw_dtype_size(output->plan->storage.dtype);
    const char *item = (const char *)items->data + (size_t)items->kept * items->item_bytes;
    for (int64_t channel = 0; channel < lw_tdms_channel_count(&output->plan->item); channel++)
        lw_tdms_put(&transaction->encoder,
                    item + (size_t)(channel * items->length + run->offset % items->length) * size,
                    (size_t)run->count * size);
}

// Adds the next items that lie in even steps, or else one that does not. `kept` is how many stay.
static bool add_transaction(struct lw_tdms_output *output, const struct lw_items *items,
                            int64_t *kept, struct lw_error *error)
{
    struct transaction transaction = {.encoder = {output->file, error, .buffer = output->buffer}};
    struct lw_even_run run = put_header(output, &transaction, items, items->kept * items->length);
    int64_t count = run.count / items->length;
    bool added = true;
    if (count == 0) {
        for (put_part(output, &transaction, items, &run);
             (run.offset + run.count) % items->length;) {
            run = put_header(output, &transaction, items, run.offset + run.count);
            put_part(output, &transaction, items, &run);
        }
        added = lw_tdms_flush(&transaction.encoder);
        *kept = added ? 1 : 0;
    } else {
        added = lw_tdms_flush(&transaction.encoder) &&
                lw_file_append(output->file, count, items->item_bytes,
                               (const char *)items->data + (size_t)items->kept * items->item_bytes,
                               kept, error);
        transaction.lead_in.rest =
            htole64(le64toh(transaction.lead_in.metadata) + (uint64_t)*kept * items->item_bytes);
    }
    if (*kept == 0 || reveal(&transaction))
        return added;
    *kept = 0;
    return false;
}

static bool add(void *state, struct lw_items *items, struct lw_error *error)
{
    struct lw_tdms_output *output = state;
    bool added = true;
    while (added && items->item_bytes > 0 && items->kept < items->count) {
        struct lw_timeline before = output->timeline;
        int64_t start = output->file->size;
        int64_t kept = 0;
        added = add_transaction(output, items, &kept, error);
        items->kept += kept;
        output->timeline.length = before.length + kept * items->length;
        if (kept == 0) {
            lw_file_truncate(output->file, start);
            output->timeline = before;
            output->chunk = -1;
        }
    }
    return added;
}

static int64_t written_length(const void *state)
{
    return ((const struct lw_tdms_output *)state)->timeline.length;
}

static bool close_writer(void *state, struct lw_error *error)
{
    (void)error;
    lw_arena_destroy(((struct lw_tdms_output *)state)->arena);
    return true;
}

const struct lw_writer lw_tdms_writer = {
    .plan = plan_writing,
    .open = open_writer,
    .add = add,
    .length = written_length,
    .close = close_writer,
    .drop_index = lw_tdms_drop_index,
    .state_size = sizeof(struct lw_tdms_output),
    .always_joins = true,
    .joins_short = true,
    .streams = true,
};
