// Writes CSV files. Reading is in a module, which starts at csv_read.c.
#include "io/formats/text/csv.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/formats/module.h"

enum {
    MOST_CHANNELS = 1 << 20,
    PIECE_BYTES = 1 << 20, // an item's text goes to the file in pieces of about this size
    SCAN_BYTES = 4096,
};

struct csv_output {
    struct lw_csv_layout layout;
    struct lw_file *file;
    const char *line_end;

    // What a file that is appended to holds already, so that the times go on from there.
    int64_t rows_before, iterations_before;

    FILE *text; // text not yet in the file; a stream over the next two fields
    char *pending;
    size_t pending_bytes;
};

// One item. `place` is the iteration whose labels it takes.
struct item {
    const void *values;
    int64_t iteration, place, rows;
};

static bool has_timed_rows(const struct lw_csv_layout *layout)
{
    return lw_axis_is_time(layout->axis) && !lw_axis_names(layout->axis);
}

static struct lw_csv_layout layout_of(const struct lw_write_plan *plan)
{
    const struct lw_array *item = &plan->item;
    struct lw_csv_layout layout = {plan, .first = plan->stacked, .end = item->shape.rank,
                                   .rows = 1};
    layout.parts = lw_dtype_kind(plan->storage.dtype) == LW_COMPLEX ? 2 : 1;
    layout.separator = strcasecmp(lw_path_extension(plan->path), ".tsv") == 0 ? '\t' : ',';
    const struct lw_axis *last = layout.end > layout.first ? item->axes[layout.end - 1] : NULL;
    bool value_a_channel = layout.end == layout.first + 1 && lw_axis_names(last);
    if (layout.end > layout.first && !value_a_channel) {
        layout.axis = lw_axis_names(last) || lw_axis_has_coordinates(last) ? last : NULL;
        layout.rows = item->shape.extent[--layout.end];
    }
    struct lw_shape channels = lw_shape_slice(&item->shape, layout.first, layout.end);
    layout.channels = lw_shape_count(&channels);
    layout.adds_seconds = plan->time == LW_TIME_SECONDS && !has_timed_rows(&layout);
    return layout;
}

static bool check_time(const struct lw_csv_layout *layout, struct lw_error *error)
{
    const struct lw_write_plan *plan = layout->plan;
    const struct lw_axis *times = has_timed_rows(layout) ? layout->axis : plan->item.clock;
    if (!times || !lw_axis_is_time(times))
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "the values have no time for 'time' to add; give their source a 'rate', or "
                       "leave 'time' out");
    if (!lw_axis_has_coordinates(times))
        return lw_fail(
            error, LW_CODE_BAD_ARGUMENT,
            "the channels start over a sample apart, so no time is true of a whole row; pick "
            "'channels' that start together, or give the Read 'gaps: join'");
    return plan->time == LW_TIME_SECONDS || times->base->epoch.is_known ||
           lw_fail(error, LW_CODE_BAD_ARGUMENT,
                   "the values' times have no date, so 'time: utc' has none to give; set 'time: "
                   "seconds', or read a file whose start 'labwire info' shows");
}

static bool plan_writing(struct lw_write_plan *plan, struct lw_error *error)
{
    if (plan->storage.paired)
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "CSV has no complex integers; only raw files do");
    struct lw_csv_layout layout = layout_of(plan);
    struct lw_shape channels = lw_shape_slice(&plan->item.shape, layout.first, layout.end);
    if (layout.channels > MOST_CHANNELS)
        return lw_fail(
            error, LW_CODE_BAD_ARGUMENT,
            "CSV has a column for each of the %s channels, and takes at most %d; put the long "
            "axis last with a Transpose, or write npy",
            lw_shape_phrase(&channels).text, MOST_CHANNELS);
    return plan->time == LW_TIME_NONE || check_time(&layout, error);
}

static FILE *next_cell(const struct csv_output *output, int64_t *cells)
{
    if ((*cells)++ > 0)
        fputc(output->layout.separator, output->text);
    return output->text;
}

static void put_label(FILE *text, const struct lw_axis *axis, int64_t iteration, int64_t index)
{
    double label = lw_rounded_label(axis, iteration, index);
    fputs(lw_element_phrase(LW_F64, &label, 0).text, text);
}

// Always writes nine decimals, since pandas applies the first date's form to all. After eleven days
// a double has fewer than nine, and the rest are written as zeros.
static void put_date(FILE *text, const struct lw_axis *axis, int64_t iteration, int64_t index)
{
    const int64_t second = 1000000000;
    double label = lw_rounded_label(axis, iteration, index);
    double whole = trunc(label);
    double ticks = fabs(whole) < 1e6 ? 1e9 : pow(10, 14 - floor(log10(fabs(whole))));
    struct lw_date date = lw_date_after(lw_date_after(axis->base->epoch, whole),
                                        round((label - whole) * ticks) / ticks);
    int64_t fraction = (date.nanoseconds % second + second) % second;
    if (date.is_known)
        fprintf(text, "%.19s.%09" PRId64 "Z", lw_date_phrase(date).text, fraction);
}

static void put_row(const struct csv_output *output, const struct item *item, int64_t row)
{
    const struct lw_csv_layout *layout = &output->layout;
    const struct lw_write_plan *plan = layout->plan;
    const struct lw_axis *axis = layout->axis;
    int64_t cells = 0;
    if (plan->stacked)
        fprintf(next_cell(output, &cells), "%" PRId64, item->iteration);
    if (plan->time == LW_TIME_UTC && has_timed_rows(layout))
        put_date(next_cell(output, &cells), axis, item->place, row);
    else if (plan->time == LW_TIME_UTC)
        put_date(next_cell(output, &cells), plan->item.clock, item->iteration, 0);
    if (layout->adds_seconds)
        put_label(next_cell(output, &cells), plan->item.clock,
                  item->iteration + output->iterations_before, 0);
    if (axis && axis->names)
        lw_put_name(next_cell(output, &cells), axis->names[row],
                    axis->units ? lw_array_stated_unit(&plan->item, row) : NULL);
    else if (axis)
        put_label(next_cell(output, &cells), axis, item->place, row + output->rows_before);
    for (int64_t channel = 0; channel < layout->channels; channel++)
        for (int part = 0; part < layout->parts; part++) {
            int64_t index = (channel * item->rows + row) * layout->parts + part;
            fputs(lw_element_phrase(plan->storage.dtype, item->values, index).text,
                  next_cell(output, &cells));
        }
    fputs(output->line_end, output->text);
}

static bool gather_text(const struct csv_output *output, struct lw_error *error)
{
    return (fflush(output->text) == 0 && !ferror(output->text)) || lw_fail_memory(error);
}

// Writes the pending text of the item that begins at `start`: all of it if `is_whole`, and
// otherwise up to a page boundary, where a kill might also stop.
static bool send_item(struct csv_output *output, int64_t start, bool is_whole,
                      struct lw_error *error)
{
    struct lw_file *file = output->file;
    if (!gather_text(output, error))
        return false;
    int64_t end = file->size + (int64_t)output->pending_bytes;
    char rest[LW_TEAR_BYTES];
    size_t count = is_whole ? 0 : (size_t)(end % LW_TEAR_BYTES);
    memcpy(rest, output->pending + output->pending_bytes - count, count);
    end += !is_whole;
    lw_write_mark_set(file, (struct lw_marked_write){start, end, end - start});
    bool sent =
        lw_file_write(file, file->size, output->pending_bytes - count, output->pending, error);
    rewind(output->text);
    fwrite(rest, 1, sent ? count : 0, output->text);
    return sent;
}

// The number that the last line starts with, or NaN. That line has an end.
static bool read_last_label(const struct csv_output *output, double *label, struct lw_error *error)
{
    const struct lw_file *file = output->file;
    char bytes[SCAN_BYTES + 1] = "";
    int64_t start = file->size - 1;
    for (const char *end = NULL; !end && start > 0;) {
        size_t count = (size_t)MIN(start, SCAN_BYTES);
        start -= (int64_t)count;
        if (!lw_file_read(file, start, count, bytes, error))
            return false;
        end = memrchr(bytes, '\n', count);
        start += end ? end + 1 - bytes : 0;
    }
    if (!lw_file_read(file, start, (size_t)MIN(file->size - start, SCAN_BYTES), bytes, error))
        return false;
    *label = lw_cell_read((struct lw_cell){bytes, strcspn(bytes, ",\t\r\n")}, '.').value;
    return true;
}

// Joined data with no date and no pause has no time of its own, so its times go on from the file's
// last row, unless it starts after that anyway.
static bool run_on(struct csv_output *output, struct lw_error *error)
{
    const struct lw_csv_layout *layout = &output->layout;
    const struct lw_axis *axis = layout->adds_seconds ? layout->plan->item.clock : layout->axis;
    if (!layout->plan->joined || layout->plan->time == LW_TIME_UTC ||
        !lw_axis_has_coordinates(axis) || axis->names || !lw_timebase_is_even(axis->base) ||
        axis->base->epoch.is_known || lw_axis_is_spectral(axis) ||
        !(axis->blocks || (!layout->adds_seconds && (lw_axis_is_time(axis) || axis->is_stated))))
        return true;
    double last;
    if (!read_last_label(output, &last, error))
        return false;
    double samples = (double)(layout->adds_seconds ? axis->blocks->hop : axis->stride);
    double steps =
        round((last - lw_axis_label(axis, 0, 0)) / (samples * axis->base->segments->step)) + 1;
    if (steps > 0 && steps * fabs(samples) < 0x1p60)
        *(layout->adds_seconds ? &output->iterations_before : &output->rows_before) =
            (int64_t)steps;
    return true;
}

// The pending text is the header.
static bool resume(struct csv_output *output, struct lw_error *error)
{
    const struct lw_file *file = output->file;
    char last = '\0';
    if (!lw_check_headings(&output->layout, file, output->pending, &output->line_end, error) ||
        !lw_file_read(file, file->size - 1, 1, &last, error))
        return false;
    if (last != '\n')
        return lw_fail(error, LW_CODE_BAD_ARGUMENT,
                       "cannot append to %s: its last line has no end, and may have been cut short",
                       file->name);
    rewind(output->text);
    return run_on(output, error);
}

static bool open_writer(void *state, const struct lw_write_plan *plan, struct lw_file *file,
                        struct lw_error *error)
{
    struct csv_output *output = state;
    *output = (struct csv_output){layout_of(plan), file, .line_end = "\n"};
    output->text = open_memstream(&output->pending, &output->pending_bytes);
    if (!output->text)
        return lw_fail_memory(error);
    if (!lw_put_headings(&output->layout, output->text, error))
        return false;
    if (file->size > 0)
        return gather_text(output, error) && resume(output, error);
    fputs(output->line_end, output->text);
    return send_item(output, 0, true, error);
}

static bool add_item(struct csv_output *output, const struct item *item, struct lw_error *error)
{
    int64_t start = output->file->size;
    for (int64_t row = 0; row < item->rows && output->layout.channels > 0; row++) {
        put_row(output, item, row);
        if (ftell(output->text) >= PIECE_BYTES && !send_item(output, start, false, error))
            return false;
    }
    return send_item(output, start, true, error);
}

static bool add(void *state, struct lw_items *items, struct lw_error *error)
{
    struct csv_output *output = state;
    for (int64_t i = 0; i < items->count; i++) {
        struct item item = {(const char *)items->data + (size_t)i * items->item_bytes,
                            items->first + i, items->place + i,
                            items->is_short ? items->length : output->layout.rows};
        int64_t whole_size = output->file->size;
        if (!add_item(output, &item, error)) {
            lw_file_truncate(output->file, whole_size);
            return false;
        }
    }
    return true;
}

static int64_t item_lines(const struct lw_write_plan *plan)
{
    return layout_of(plan).rows;
}

static bool close_writer(void *state, struct lw_error *error)
{
    (void)error;
    struct csv_output *output = state;
    if (output->text)
        fclose(output->text);
    free(output->pending);
    return true;
}

// Only reading needs libcsv.
static bool open_reader(struct lw_arena *arena, const struct lw_file *file,
                        const struct lw_read_options *options, struct lw_reader *reader,
                        struct lw_error *error)
{
    const struct lw_codec *codec = lw_format_module_load("csv", LW_CODE_FILE_IO, error);
    return codec && codec->open(arena, file, options, reader, error);
}

static const struct lw_writer writer = {
    .plan = plan_writing,
    .open = open_writer,
    .add = add,
    .item_lines = item_lines,
    .marking = LW_MARK_EACH_WRITE,
    .close = close_writer,
    .state_size = sizeof(struct csv_output),
    .joins_short = true,
    .stacks_short = true,
    .has_time_column = true,
    .adds_singly = true,
    .streams = true,
};

const struct lw_codec lw_csv_codec = {.open = open_reader, .writer = &writer};
