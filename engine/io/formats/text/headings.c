#include "io/formats/text/csv.h"

#include <inttypes.h>

#include "base/text.h"
#include "base/unit.h"

enum {
    SPARE_BYTES = 64 // how much longer a file's title may be than ours
};

static const char BYTE_ORDER_MARK[] = "\xEF\xBB\xBF";

// A title is NAMESUFFIX (UNIT). The suffix is for further axes and for complex parts.
struct heading {
    const char *name, *suffix;
    const char *unit; // or NULL
    bool is_frequency;
};

struct job {
    const struct lw_csv_layout *layout;
    struct lw_arena *arena;
    LW_LIST(struct heading) headings;

    FILE *text;

    const struct lw_file *file;
    const char *own, *line_end;
    struct lw_error *error;
    bool fits;
};

static bool has_unit(struct lw_title title, const char *unit)
{
    struct lw_phrase own = {""};
    lw_phrase_add(&own, "%.*s", (int)MIN(title.unit.length, sizeof own.text), title.unit.text);
    return unit && *own.text && lw_units_alike(own.text, unit);
}

// A name from another format may have its unit in it already.
static struct lw_cell without_unit(const char *name, const char *unit)
{
    struct lw_title title = lw_title_split(lw_cell_of(name));
    return has_unit(title, unit) && title.name.length ? title.name : lw_cell_of(name);
}

static void put_escaped(FILE *text, struct lw_cell part)
{
    for (size_t i = 0; i < part.length; i++) {
        if (part.text[i] == '"')
            fputc('"', text);
        fputc(part.text[i], text);
    }
}

static void put_heading(FILE *text, struct heading heading)
{
    fputs(lw_title_needs_guard(heading.name) ? "\"'" : "\"", text);
    put_escaped(text, without_unit(heading.name, heading.unit));
    put_escaped(text, lw_cell_of(heading.suffix));
    if (heading.unit) {
        fputs(" (", text);
        put_escaped(text, lw_cell_of(heading.unit));
        fputc(')', text);
    }
    fputc('"', text);
}

void lw_put_name(FILE *text, const char *name, const char *unit)
{
    put_heading(text, (struct heading){name, "", .unit = unit});
}

static struct heading axis_heading(const struct lw_axis *axis)
{
    const char *unit = axis->names ? "" : lw_axis_unit(axis);
    bool is_frequency = lw_unit_hertz(lw_cell_of(unit)) != 0 || strncmp(unit, "1/", 2) == 0;
    const char *name = axis->names             ? "channel"
                       : lw_axis_is_time(axis) ? "time"
                       : is_frequency          ? "frequency"
                                               : "x";
    return (struct heading){name, "", *unit ? unit : NULL, is_frequency};
}

// A heading has the channel's name or number along each axis, but no unit that varies by row.
static struct heading channel_heading(const struct job *job, int64_t channel)
{
    const struct lw_csv_layout *layout = job->layout;
    const struct lw_array *item = &layout->plan->item;
    int unit_axis = lw_array_unit_axis(item);
    struct heading heading = {"value", "",
                              .unit = unit_axis < 0 ? lw_array_stated_unit(item, 0) : NULL};
    int64_t stride = layout->channels;
    for (int axis = layout->first; axis < layout->end; axis++) {
        stride /= item->shape.extent[axis];
        int64_t index = channel / stride % item->shape.extent[axis];
        const char *const *names = lw_axis_names(item->axes[axis]);
        const char *name = names ? names[index]
                                 : lw_arena_format(job->arena, "%s%" PRId64,
                                                   axis == layout->first ? "ch" : "", index);
        if (axis == layout->first)
            heading.name = name;
        else
            heading.suffix = lw_arena_format(job->arena, "%s_%s", heading.suffix, name);
        if (axis == unit_axis)
            heading.unit = lw_array_stated_unit(item, index);
    }
    return heading;
}

static void list_headings(struct job *job)
{
    const struct lw_csv_layout *layout = job->layout;
    if (layout->plan->stacked)
        LW_PUSH(job->arena, job->headings, (struct heading){"iteration", .suffix = ""});
    if (layout->plan->time == LW_TIME_UTC)
        LW_PUSH(job->arena, job->headings, (struct heading){"timestamp", .suffix = ""});
    if (layout->adds_seconds)
        LW_PUSH(job->arena, job->headings, (struct heading){"time", "", .unit = "s"});
    if (layout->axis)
        LW_PUSH(job->arena, job->headings, axis_heading(layout->axis));
    for (int64_t channel = 0; channel < layout->channels; channel++) {
        struct heading heading = channel_heading(job, channel);
        const char *suffix = heading.suffix;
        for (int part = 0; part < layout->parts; part++) {
            if (layout->parts > 1)
                heading.suffix =
                    lw_arena_format(job->arena, "%s %s", suffix, part ? "imag" : "real");
            LW_PUSH(job->arena, job->headings, heading);
        }
    }
}

static void put_all(void *context)
{
    struct job *job = context;
    list_headings(job);
    LW_EACH (heading, job->headings) {
        if (heading > job->headings.items)
            fputc(job->layout->separator, job->text);
        put_heading(job->text, *heading);
    }
}

static bool take(const char **at, char wanted)
{
    bool found = **at == wanted;
    *at += found;
    return found;
}

// The next cell, with its quotes and its guard taken off.
static const char *take_title(const struct job *job, const char **at)
{
    struct lw_strbuf title = {.arena = job->arena};
    for (bool quoted = take(at, '"'); **at; ++*at) {
        if (quoted ? take(at, '"') && **at != '"'
                   : **at == job->layout->separator || lw_line_end_length(*at))
            break;
        lw_strbuf_append(&title, *at, 1);
    }
    return lw_title_unguarded(lw_strbuf_text(&title));
}

static bool spells(struct lw_cell text, struct lw_cell name, const char *suffix)
{
    return text.length == name.length + strlen(suffix) &&
           memcmp(text.text, name.text, name.length) == 0 &&
           memcmp(text.text + name.length, suffix, strlen(suffix)) == 0;
}

enum match {
    OTHER_NAME,
    OTHER_UNIT,
    SAME,
};

// The unit may be left out, or stand before the suffix. A frequency may be called x.
static enum match compare(const char *found, struct heading heading)
{
    struct lw_cell whole = lw_cell_of(found);
    struct lw_cell name = without_unit(heading.name, heading.unit);
    size_t stem = whole.length - MIN(strlen(heading.suffix), whole.length);
    bool ends_in_suffix = strcmp(found + stem, heading.suffix) == 0;
    struct lw_title title =
        lw_title_split((struct lw_cell){found, ends_in_suffix ? stem : whole.length});
    if (spells(whole, name, heading.suffix))
        return SAME;
    if (!spells(title.name, ends_in_suffix ? lw_cell_trimmed(name) : name,
                ends_in_suffix ? "" : heading.suffix) &&
        !(heading.is_frequency && lw_cell_is(title.name, "x")))
        return OTHER_NAME;
    return has_unit(title, heading.unit) ? SAME : OTHER_UNIT;
}

// Consumes the titles that match, and returns the first heading that does not, or NULL.
static const struct heading *find_mismatch(const struct job *job, const char **at,
                                           const char **found)
{
    if (strncmp(*at, job->own, strlen(job->own)) == 0) {
        *at += strlen(job->own);
        return NULL;
    }
    LW_EACH (heading, job->headings) {
        bool is_next = heading == job->headings.items || take(at, job->layout->separator);
        *found = is_next ? take_title(job, at) : "";
        if (!is_next || compare(*found, *heading) != SAME)
            return heading;
    }
    return NULL;
}

static void check_all(void *context)
{
    struct job *job = context;
    const struct lw_file *file = job->file;
    list_headings(job);
    size_t size =
        MIN((size_t)file->size, strlen(job->own) + SPARE_BYTES * (job->headings.count + 1));
    char *start = lw_arena_alloc(job->arena, size + 1, 1);
    if (!lw_file_read(file, 0, size, start, job->error))
        return;
    const char *at = start + (strncmp(start, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0);
    const char *found = "";
    const struct heading *mismatch = find_mismatch(job, &at, &found);
    job->line_end = take(&at, '\r') ? "\r\n" : "\n";
    job->fits = !mismatch && take(&at, '\n');
    if (mismatch && compare(found, *mismatch) == OTHER_UNIT)
        lw_error_set(
            job->error, LW_CODE_BAD_ARGUMENT,
            "cannot append to %s: it has the column '%s', but the unit of these values is %s; "
            "write another file, correct that title, or state their unit with a Label",
            file->name, lw_cell_excerpt(job->arena, lw_cell_of(found)),
            mismatch->unit ? mismatch->unit : "unknown");
    else if (!job->fits)
        lw_error_set(job->error, LW_CODE_BAD_ARGUMENT,
                     "cannot append to %s: its first line is not %s", file->name, job->own);
}

static bool run_job(struct job *job, void (*body)(void *context), struct lw_error *error)
{
    job->arena = lw_arena_create();
    bool done = job->arena && lw_arena_guard(job->arena, body, job);
    lw_arena_destroy(job->arena);
    return done || lw_fail_memory(error);
}

bool lw_put_headings(const struct lw_csv_layout *layout, FILE *text, struct lw_error *error)
{
    return run_job(&(struct job){layout, .text = text}, put_all, error);
}

bool lw_check_headings(const struct lw_csv_layout *layout, const struct lw_file *file,
                       const char *own, const char **line_end, struct lw_error *error)
{
    struct job job = {layout, .file = file, .own = own, .line_end = *line_end, .error = error};
    bool done = run_job(&job, check_all, error);
    *line_end = job.line_end;
    return done && job.fits;
}
