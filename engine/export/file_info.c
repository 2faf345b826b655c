// A file's description is built as JSON, and the text for people is made from that.
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "export/export.h"
#include "export/values.h"
#include "io/formats/text/titles.h"
#include "io/inspect.h"
#include "node/labels.h"

enum {
    MOST_UNNAMED_CHANNELS = 1 << 16 // beyond this, their units are not listed
};

// The text made fit for JSON, whatever bytes it has.
static const char *shown(struct lw_arena *arena, const char *text)
{
    return lw_cell_text(arena, (struct lw_cell){text, strlen(text)});
}

static json_t *text_json(struct lw_arena *arena, const char *text)
{
    return text ? json_string(shown(arena, text)) : json_null();
}

static json_t *texts_json(struct lw_arena *arena, const char *const *texts, size_t count)
{
    json_t *list = texts ? json_array() : json_null();
    for (size_t i = 0; texts && i < count; i++)
        json_array_append_new(list, text_json(arena, texts[i]));
    return list;
}

static json_t *rate_json(double rate)
{
    return rate > 0 && isfinite(rate) ? json_real(rate) : json_null();
}

static void add_array(struct lw_arena *arena, json_t *object, const struct lw_array *array)
{
    json_t *shape = json_array();
    for (int axis = 0; axis < array->shape.rank; axis++)
        json_array_append_new(shape, json_integer(array->shape.extent[axis]));
    json_object_set_new(object, "shape", shape);
    json_object_set_new(object, "dtype", json_string(lw_dtype_name(array->dtype)));
    json_object_set_new(object, "rate", rate_json(lw_array_rate(array)));
    json_object_set_new(object, "unit", text_json(arena, array->unit));
}

static json_t *channel_json(struct lw_arena *arena, const struct lw_channel *channel)
{
    return json_pack("{so ss? sI so so so}", "name", text_json(arena, channel->name), "dtype",
                     channel->problem ? NULL : lw_dtype_name(channel->dtype), "samples",
                     (json_int_t)channel->length, "rate", rate_json(channel->rate), "unit",
                     text_json(arena, channel->unit), "problem",
                     text_json(arena, channel->problem));
}

static json_t *parts_json(struct lw_arena *arena, const struct lw_inspection *inspection)
{
    json_t *parts = json_array();
    LW_EACH (part, inspection->parts) {
        json_t *channels = json_array();
        LW_EACH (channel, part->channels)
            json_array_append_new(channels, channel_json(arena, channel));
        json_t *object = json_pack("{ss? so so so}", "key", inspection->key, "name",
                                   text_json(arena, part->name), "channels", channels, "problem",
                                   text_json(arena, part->problem));
        if (part->array)
            add_array(arena, object, part->array);
        json_array_append_new(parts, object);
    }
    return parts;
}

static json_t *key_json(struct lw_arena *arena, const char *text)
{
    return text_json(arena, lw_escape_dollars(arena, text));
}

static json_t *read_json(struct lw_arena *arena, const char *path,
                         const struct lw_inspection *inspection)
{
    json_t *read = json_pack("{ss so}", "type", "Read", "path", key_json(arena, path));
    if (inspection->format_is_stated)
        json_object_set_new(read, "format", json_string(inspection->format));
    if (inspection->encoding)
        json_object_set_new(read, "encoding", key_json(arena, inspection->encoding));
    const char *part = inspection->chosen ? inspection->chosen->name : NULL;
    if (part) // a graph cannot give an empty name, but it can give the number
        json_object_set_new(
            read, inspection->key,
            *part ? key_json(arena, part)
                  : json_sprintf("%td", inspection->chosen - inspection->parts.items));
    if (inspection->channels.count > 0)
        json_object_set_new(read, "channels", json_array());
    LW_EACH (channel, inspection->channels)
        json_array_append_new(json_object_get(read, "channels"), key_json(arena, *channel));
    return read;
}

static json_t *units_json(struct lw_arena *arena, const struct lw_array *array, int axis)
{
    int unit_axis = lw_array_unit_axis(array);
    if (axis < 0 || (unit_axis >= 0 && unit_axis != axis))
        return json_null();
    int64_t count = array->shape.extent[axis];
    if (!lw_axis_names(array->axes[axis]) && unit_axis < 0 &&
        (!array->unit || count > MOST_UNNAMED_CHANNELS))
        return json_null();
    json_t *units = json_array();
    for (int64_t i = 0; i < count; i++)
        json_array_append_new(units, text_json(arena, lw_array_stated_unit(array, i)));
    return units;
}

// Channels that start apart have no one start, and a recording that is retuned no one centre.
static void add_timing(json_t *file, const struct lw_axis *axis)
{
    const struct lw_timebase *base = axis && axis->base ? axis->base : &(struct lw_timebase){0};
    json_int_t pauses = 0;
    json_int_t retunes = 0;
    json_int_t rate_changes = 0;
    for (size_t i = 1; i < base->segment_count; i++) {
        const struct lw_segment *next = &base->segments[i];
        double due = lw_timebase_coordinate(base, next - 1, next->first);
        pauses += fabs(next->start - due) > fabs(next[-1].step) / 2;
        retunes += next->centre != next[-1].centre;
        rate_changes += !lw_steps_match(next->step, next[-1].step);
    }
    struct lw_date start =
        lw_axis_has_coordinates(axis) ? lw_axis_date(axis, 0, 0) : (struct lw_date){0};
    double centre = lw_axis_is_retuned(axis) ? 0 : lw_axis_centre(axis, 0, 0);
    json_object_set_new(file, "start",
                        start.is_known ? json_string(lw_date_phrase(start).text) : json_null());
    json_object_set_new(file, "centre",
                        centre != 0 && isfinite(centre) ? json_real(centre) : json_null());
    json_object_set_new(file, "pauses", json_integer(pauses));
    json_object_set_new(file, "retunes", json_integer(retunes));
    json_object_set_new(file, "rate_changes", json_integer(rate_changes));
    json_object_set_new(file, "uneven", json_boolean(base->coordinates));
    json_object_set_new(file, "skewed", json_boolean(base->is_skewed));
}

static void describe(struct lw_arena *arena, const char *path,
                     const struct lw_inspection *inspection, json_t *file)
{
    const struct lw_reader *reader = &inspection->reader;
    int axis = lw_reader_channel_axis(reader);
    const char *const *names = axis >= 0 ? lw_axis_names(reader->array.axes[axis]) : NULL;
    size_t count = axis >= 0 ? (size_t)reader->array.shape.extent[axis] : 0;
    json_t *warnings = json_array();
    if (reader->damage)
        json_array_append_new(warnings, text_json(arena, reader->damage));
    LW_EACH (note, reader->notes)
        json_array_append_new(warnings, text_json(arena, *note));
    if (reader->array.shape.rank == 2 && !reader->is_image && !names &&
        lw_shape_is_tall(&reader->array.shape))
        json_array_append_new(
            warnings,
            json_string("a signal is [channels, samples]; if this is [samples, channels], "
                        "give the Read 'time_axis: 0'"));
    if (strcmp(shown(arena, path), path) != 0)
        json_array_append_new(warnings,
                              json_string("the path is not UTF-8 text, so this Read will not find "
                                          "the file; rename it, or give the path with --set"));

    json_object_set_new(file, "format", json_string(inspection->format));
    add_array(arena, file, &reader->array);
    json_object_set_new(file, "channels", texts_json(arena, names, count));
    json_object_set_new(file, "units", units_json(arena, &reader->array, axis));
    add_timing(file, lw_array_last_axis(&reader->array));
    json_object_set_new(file, "read", read_json(arena, path, inspection));
    json_object_set_new(file, "ambiguity", text_json(arena, inspection->ambiguity));
    json_object_set_new(file, "warnings", warnings);
    json_object_set_new(file, "contents", parts_json(arena, inspection));
}

json_t *lw_file_json(struct lw_arena *arena, const char *path, const char *format,
                     const char *encoding, struct lw_error *error)
{
    struct lw_inspection *inspection = LW_NEW(arena, struct lw_inspection);
    if (!lw_inspect_file(arena, path, format, encoding, inspection, error))
        return NULL;
    json_t *file = lw_json_keep(arena, json_object());
    describe(arena, path, inspection, file);
    return file;
}

static const char *text_at(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

// One line for an array, a channel or a part, with whatever of these it has.
static void write_facts(struct lw_strbuf *out, const json_t *object)
{
    const json_t *shape = json_object_get(object, "shape");
    const json_t *samples = json_object_get(object, "samples");
    if (text_at(object, "dtype"))
        lw_strbuf_format(out, "  %s ", text_at(object, "dtype"));
    for (size_t axis = 0; axis < json_array_size(shape); axis++)
        lw_strbuf_format(out, "%s%lld", axis ? ", " : "[",
                         json_integer_value(json_array_get(shape, axis)));
    if (shape)
        lw_strbuf_add(out, json_array_size(shape) ? "]" : "[]");
    if (samples && text_at(object, "dtype"))
        lw_strbuf_format(out, "[%lld]", json_integer_value(samples));
    if (json_is_real(json_object_get(object, "rate")))
        lw_strbuf_format(out, " at %.10g Hz", json_real_value(json_object_get(object, "rate")));
    if (text_at(object, "unit"))
        lw_strbuf_format(out, " in %s", text_at(object, "unit"));
    if (text_at(object, "problem"))
        lw_strbuf_format(out, "  cannot be read: %s", text_at(object, "problem"));
    lw_strbuf_add(out, "\n");
}

static void write_contents(struct lw_strbuf *out, const json_t *contents)
{
    size_t number;
    const json_t *part;
    json_array_foreach(contents, number, part)
    {
        const json_t *channels = json_object_get(part, "channels");
        if (text_at(part, "name")) {
            lw_strbuf_format(out, "%s '%s'", text_at(part, "key"), text_at(part, "name"));
            write_facts(out, part);
        }
        for (size_t i = 0; i < json_array_size(channels); i++) {
            const json_t *channel = json_array_get(channels, i);
            lw_strbuf_format(out, "  %3zu  %-20s", i, text_at(channel, "name"));
            write_facts(out, channel);
        }
    }
}

static void write_channels(struct lw_strbuf *out, const json_t *file)
{
    const json_t *names = json_object_get(file, "channels");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *unit = json_string_value(json_array_get(json_object_get(file, "units"), i));
        lw_strbuf_format(out, "  %3zu  %s%s%s\n", i, json_string_value(json_array_get(names, i)),
                         unit && *unit ? "  in " : "", unit ? unit : "");
    }
}

static void write_count(struct lw_strbuf *out, const json_t *file, const char *key, const char *one,
                        const char *several)
{
    json_int_t count = json_integer_value(json_object_get(file, key));
    if (count > 0)
        lw_strbuf_format(out, "It has %lld %s.\n", count, count == 1 ? one : several);
}

static void write_timing(struct lw_strbuf *out, const json_t *file)
{
    if (text_at(file, "start"))
        lw_strbuf_format(out, "It starts at %s.\n", text_at(file, "start"));
    if (json_is_real(json_object_get(file, "centre")))
        lw_strbuf_format(out, "Its centre frequency is %.15g Hz.\n",
                         json_real_value(json_object_get(file, "centre")));
    write_count(out, file, "pauses", "pause", "pauses");
    write_count(out, file, "retunes", "retune", "retunes");
    write_count(out, file, "rate_changes", "change of rate", "changes of rate");
    if (json_is_true(json_object_get(file, "uneven")))
        lw_strbuf_add(out, "Its steps are uneven.\n");
    if (json_is_true(json_object_get(file, "skewed")))
        lw_strbuf_add(out, "Its channels start over a sample apart.\n");
}

static void write_read(struct lw_strbuf *out, json_t *read)
{
    const char *before = "read: {";
    const char *key;
    json_t *value;
    json_object_foreach(read, key, value)
    {
        lw_strbuf_format(out, "%s%s: ", before, key);
        for (size_t i = 0; i < json_array_size(value); i++)
            lw_strbuf_format(
                out, "%s%s", i ? ", " : "[",
                lw_yaml_quote(out->arena, json_string_value(json_array_get(value, i))));
        lw_strbuf_add(
            out, json_is_array(value) ? "]" : lw_yaml_quote(out->arena, json_string_value(value)));
        before = ", ";
    }
    lw_strbuf_add(out, "}\n");
}

const char *lw_file_text(struct lw_arena *arena, const char *path, const json_t *file)
{
    struct lw_strbuf *out = &(struct lw_strbuf){.arena = arena};
    const json_t *contents = json_object_get(file, "contents");
    lw_strbuf_format(out, "%s (%s)\n", shown(arena, path), text_at(file, "format"));
    write_contents(out, contents);
    if (json_array_size(json_object_get(json_array_get(contents, 0), "channels")) == 0)
        write_channels(out, file);
    lw_strbuf_format(out, "\n%s gives",
                     text_at(file, "ambiguity") ? "This Read, one of several," : "This Read");
    write_facts(out, file);
    write_timing(out, file);
    struct lw_strbuf text = {.arena = arena};
    lw_strbuf_add(&text, lw_escaped(arena, lw_strbuf_text(out)));
    write_read(&text, json_object_get(file, "read")); // YAML has escapes of its own
    return lw_strbuf_text(&text);
}
