// Writes the JSON of a recording. A capture goes into blank room after the last one, in a write
// that lies within a page and so is never torn. When the room runs out, the file is replaced.
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "io/formats/sigmf/sigmf.h"
#include "io/output.h"

#define ENDING "\n    ]\n}" // of the text, if the captures come last

enum {
    INDENT = 4,
    LONGEST_CAPTURE = 512,
};

// A JSON array, with null for each NULL text. NULL if `texts` is, or if a text is not UTF-8, which
// JSON cannot hold.
static json_t *list_of(const char *const *texts, int64_t count)
{
    json_t *list = texts ? json_array() : NULL;
    for (int64_t i = 0; list && i < count; i++) {
        if (json_array_append_new(list, texts[i] ? json_string(texts[i]) : json_null()) != 0) {
            json_decref(list);
            list = NULL;
        }
    }
    return list;
}

static bool declare_extension(json_t *global)
{
    json_t *list = json_object_get(global, "core:extensions");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = json_string_value(json_object_get(json_array_get(list, i), "name"));
        if (name && strcmp(name, "labwire") == 0)
            return true;
    }
    if (!list && json_object_set_new(global, "core:extensions", list = json_array()) != 0)
        return false;
    return !json_is_array(list) ||
           json_array_append_new(list, json_pack("{ss ss sb}", "name", "labwire", "version",
                                                 "1.0.0", "optional", true)) == 0;
}

// Replaces the file's text. If `with_room` is set, the captures must come last.
static bool store(struct lw_sigmf_editor *editor, const json_t *root, bool with_room,
                  struct lw_error *error)
{
    char *dense = json_dumps(root, JSON_INDENT(INDENT));
    size_t length = dense ? strlen(dense) : 0;
    size_t room = with_room ? MAX(length, LW_TEAR_BYTES) : 0;
    char *text = dense ? realloc(dense, length + room + 1) : NULL;
    if (!text) {
        free(dense);
        return lw_fail_memory(error);
    }
    size_t ending = length - strlen(ENDING);
    memmove(text + ending + room, text + ending, strlen(ENDING));
    memset(text + ending, ' ', room);
    text[length + room] = '\n';
    bool stored = editor->meta->size == 0
                      ? lw_file_write(editor->meta, 0, length + room + 1, text, error)
                      : lw_output_rewrite(editor->meta->output, length + room + 1, text, error);
    free(text);
    editor->room = stored && with_room ? (int64_t)ending : 0;
    editor->room_end = stored && with_room ? (int64_t)(ending + room) : 0;
    return stored;
}

bool lw_sigmf_save(struct lw_file *meta, const struct lw_sigmf *sigmf, struct lw_error *error)
{
    // clang-format off
    json_t *root = json_pack("{s{ss ss sI so* ss so* so* so*} s[{si}] s[]}", "global",
                             "core:datatype", lw_sigmf_datatype(&sigmf->storage).text,
                             "core:version", "1.2.0",
                             "core:num_channels", (json_int_t)sigmf->channels,
                             "core:sample_rate", sigmf->rate > 0 ? json_real(sigmf->rate) : NULL,
                             "core:recorder", "Labwire",
                             "labwire:channel_names", list_of(sigmf->names, sigmf->channels),
                             "labwire:unit", json_string(sigmf->unit),
                             "labwire:units", list_of(sigmf->units, sigmf->channels),
                             "captures", "core:sample_start", 0, "annotations");
    // clang-format on
    bool is_made = root && (!(sigmf->names || sigmf->unit || sigmf->units) ||
                            declare_extension(json_object_get(root, "global")));
    bool saved = is_made ? store(&(struct lw_sigmf_editor){.meta = meta}, root, false, error)
                         : lw_fail_memory(error);
    json_decref(root);
    return saved;
}

// Takes ownership of the value, which is NULL if memory ran out.
static bool set(json_t *object, const char *key, json_t *value)
{
    return json_object_set_new(object, key, value) == 0;
}

// core:global_index tells other programs of a gap that has no dates. NULL if memory ran out.
static json_t *capture_of(const struct lw_sigmf_editor *editor, const struct lw_even_run *run)
{
    const struct lw_segment *stamp = &run->stamp;
    int64_t number = editor->first_number + stamp->first;
    double steps = (stamp->start - editor->start) / stamp->step;
    bool has_index = editor->has_rate && round(steps) > (double)stamp->first && steps < 0x1p53 &&
                     fabs(steps - round(steps)) <= 0.1;
    json_t *capture = json_pack("{sI}", "core:sample_start", (json_int_t)number);
    if (capture &&
        (!has_index ||
         set(capture, "core:global_index", json_integer(editor->global_index + llround(steps)))) &&
        (stamp->centre == 0 || set(capture, "core:frequency", json_real(stamp->centre))) &&
        (!run->date.is_known ||
         set(capture, "core:datetime", json_string(lw_date_phrase(run->date).text))) &&
        (stamp->first == 0 || set(capture, "labwire:start", json_real(stamp->start))) &&
        (editor->has_rate || set(capture, "labwire:step", json_real(stamp->step))))
        return capture;
    json_decref(capture);
    return NULL;
}

// Keeps the captures that start before `sample`, makes them the last entry, and returns them.
static json_t *captures_before(const struct lw_sigmf_editor *editor, json_t *root, int64_t sample)
{
    json_t *list = json_object_get(root, "captures");
    list = json_array_size(list) > 0
               ? json_incref(list)
               : json_pack("[{sI}]", "core:sample_start", (json_int_t)editor->first_number);
    for (size_t count = json_array_size(list); count > 0; count--) {
        const json_t *last = json_array_get(list, count - 1);
        if (json_number_value(json_object_get(last, "core:sample_start")) <
            (double)(editor->first_number + sample))
            break;
        json_array_remove(list, count - 1);
    }
    json_object_del(root, "captures");
    return set(root, "captures", list) ? list : NULL;
}

// The first capture gives the recording its start and its rate.
static bool describe_start(struct lw_sigmf_editor *editor, json_t *global,
                           const struct lw_segment *stamp)
{
    editor->start = stamp->start;
    editor->global_index = editor->first_number;
    json_object_del(global, "labwire:start");
    bool states_start = stamp->start != 0 || editor->first_number != 0;
    return (!states_start || set(global, "labwire:start", json_real(stamp->start))) &&
           (!editor->has_rate ||
            set(global, "core:sample_rate", json_real(lw_rate_of_step(stamp->step)))) &&
           ((!states_start && editor->has_rate) || declare_extension(global));
}

static bool rewrite_with(struct lw_sigmf_editor *editor, const struct lw_even_run *run,
                         struct lw_error *error)
{
    json_t *root = lw_sigmf_parse(editor->meta, 0, error);
    if (!root)
        return false;
    json_t *global = json_object_get(root, "global");
    bool is_first = run->stamp.first == 0;
    bool is_made =
        (is_first ? describe_start(editor, global, &run->stamp) : declare_extension(global)) &&
        json_array_append_new(captures_before(editor, root, run->stamp.first),
                              capture_of(editor, run)) == 0;
    bool stored = is_made ? store(editor, root, !is_first, error) : lw_fail_memory(error);
    json_decref(root);
    return stored;
}

bool lw_sigmf_add_capture(struct lw_sigmf_editor *editor, const struct lw_even_run *run,
                          struct lw_error *error)
{
    if (!isfinite(run->stamp.start) || !isfinite(run->stamp.step))
        return lw_fail(error, LW_CODE_BAD_ARGUMENT, "%s cannot hold a time of %g s",
                       editor->meta->name, run->stamp.start + run->stamp.step);
    if (editor->room_end - editor->room < INT64_C(2) * LONGEST_CAPTURE)
        return rewrite_with(editor, run, error);
    char text[LONGEST_CAPTURE] = ",";
    json_t *capture = capture_of(editor, run);
    size_t length = capture ? json_dumpb(capture, text + 1, sizeof text - 1, 0) : 0;
    json_decref(capture);
    if (length++ == 0)
        return lw_fail_memory(error);
    if (editor->room % LW_TEAR_BYTES + (int64_t)length > LW_TEAR_BYTES)
        editor->room = roundup(editor->room, LW_TEAR_BYTES);
    editor->room += (int64_t)length;
    return lw_file_write(editor->meta, editor->room - (int64_t)length, length, text, error);
}

bool lw_sigmf_tidy(struct lw_sigmf_editor *editor, int64_t length, struct lw_error *error)
{
    json_t *root = lw_sigmf_parse(editor->meta, 0, error);
    if (!root)
        return false;
    bool stored = captures_before(editor, root, MAX(length, 1)) ? store(editor, root, false, error)
                                                                : lw_fail_memory(error);
    json_decref(root);
    return stored;
}
