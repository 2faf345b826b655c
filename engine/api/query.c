// labwire_check and labwire_query: all that can be asked without a run.
#include <string.h>

#include "api/fit.h"
#include "base/utf8.h"
#include "export/diagram/output.h"
#include "export/export.h"
#include "nodes/nodes.h"
#include "os/thread.h"

static enum labwire_status answer(struct lw_run_object *graph, const char *text)
{
    lw_tell_text(graph, LABWIRE_ANSWER, text);
    return LABWIRE_OK;
}

// Takes over `json`, which is NULL if memory ran out.
static enum labwire_status answer_json(struct lw_run_object *graph, json_t *json, size_t flags)
{
    struct lw_arena *arena = graph->diagnostics.arena;
    const char *text = lw_json_dump(arena, lw_json_keep(arena, json), JSON_INDENT(2) | flags);
    return answer(graph, lw_arena_format(arena, "%s\n", text));
}

static enum labwire_status check(struct lw_run_object *graph, const void *unused)
{
    (void)unused;
    if (!graph->options.each)
        return lw_instance_open(graph, LW_GOAL_CHECK, NULL);
    enum labwire_status worst = lw_each_open(graph, NULL);
    LW_EACH (file, graph->each.files) {
        enum labwire_status status = lw_instance_open(graph, LW_GOAL_CHECK, file->setting);
        if (status != LABWIRE_OK)
            lw_tell(graph, LABWIRE_ERROR, "error: the run for '%s' would fail", file->path);
        worst = MAX(worst, status);
    }
    if (graph->each.refused_alike > 0)
        lw_each_tell_summary(graph);
    return worst;
}

static enum labwire_status help(struct lw_run_object *graph, const void *unused)
{
    (void)unused;
    struct lw_diagnostics *diagnostics = &graph->diagnostics;
    const char *text = lw_controls_help(graph->options.path, graph->options.text, diagnostics);
    return text ? answer(graph, lw_escaped(diagnostics->arena, text))
                : lw_tell_problems(graph, diagnostics, 0, false);
}

// Opens an instance and, if that has no error, calls the task under its guard.
static enum labwire_status with_instance(struct lw_run_object *graph, enum lw_goal goal,
                                         lw_task *task)
{
    enum labwire_status status = lw_instance_open(graph, goal, NULL);
    return status == LABWIRE_OK ? lw_guard(graph, graph->instance.diagnostics.arena, task, NULL)
                                : status;
}

// A setting or a kernel's path may be any bytes, but YAML has no way to write those.
static enum labwire_status refuse_bytes(struct lw_run_object *graph, const char *text,
                                        const char *mended)
{
    const char *line = mended;
    for (size_t i = 0; text[i] == mended[i]; i++)
        line = mended[i] == '\n' ? mended + i : line;
    line += strspn(line, "\n ");
    lw_tell_failure(graph, LW_CODE_BAD_ARGUMENT,
                    "a graph file is UTF-8, and a setting or a path in this line is not:");
    lw_tell(graph, LABWIRE_ERROR, "  %.*s", (int)strcspn(line, "\n"), line);
    lw_tell(graph, LABWIRE_ERROR,
            "  fix: rename the file, or run the graph as it is with that --set");
    return LABWIRE_REFUSED;
}

static enum labwire_status write_out(struct lw_run_object *graph, const void *unused)
{
    (void)unused;
    bool fits = false;
    const char *text = lw_expanded_text(&graph->instance.checked, graph->options.device, &fits);
    if (!fits)
        lw_tell(graph, LABWIRE_WARNING,
                "warning: written out, the graph is over the limits for a file, and will not load");
    const char *mended = lw_arena_adopt(graph->diagnostics.arena, lw_utf8_filter(text));
    return strcmp(text, mended) == 0 ? answer(graph, text) : refuse_bytes(graph, text, mended);
}

static enum labwire_status expand(struct lw_run_object *graph, const void *unused)
{
    (void)unused;
    return with_instance(graph, LW_GOAL_EXPAND, write_out);
}

static enum labwire_status write_plan(struct lw_run_object *graph, const void *unused)
{
    (void)unused;
    const char *text = lw_explanation(graph->instance.plan);
    return answer(graph, lw_escaped(graph->diagnostics.arena, text));
}

static enum labwire_status explain(struct lw_run_object *graph, const void *unused)
{
    (void)unused;
    return with_instance(graph, LW_GOAL_EXPLAIN, write_plan);
}

static enum labwire_status draw(struct lw_run_object *graph, const void *request)
{
    const struct lw_instance *instance = &graph->instance;
    struct lw_drawing drawing = *(const struct lw_drawing *)request;
    struct lw_error error;
    bool is_drawn =
        lw_diagram_draw(&drawing, instance->checked.graph, &instance->diagnostics, &error);
    if (drawing.unreported_id)
        lw_tell(graph, LABWIRE_WARNING,
                "warning: the report '%s' has no node '%s', and may be of another graph",
                drawing.report, drawing.unreported_id);
    if (!is_drawn) {
        lw_tell_failure(graph, error.code, "%s", error.message);
        return drawing.is_refused ? LABWIRE_REFUSED : MAX(instance->status, LABWIRE_FAILED);
    }
    LW_EACH (problem, instance->diagnostics.list)
        if (problem->severity == LW_SEVERITY_DATA)
            lw_tell(graph, LABWIRE_NOTE, "note: some wires are drawn with no type: %s",
                    problem->message);
    return instance->status;
}

// A graph with errors is drawn if it can be loaded, and gives LABWIRE_REFUSED.
static enum labwire_status diagram(struct lw_run_object *graph, const void *path)
{
    const struct lw_options *options = &graph->options;
    struct lw_error error;
    struct lw_drawing drawing = {path, lw_diagram_format(path, &error), options->path,
                                 options->report, .expanded = options->expanded};
    if (!drawing.format) {
        lw_tell_failure(graph, error.code, "%s", error.message);
        return LABWIRE_REFUSED;
    }
    enum labwire_status status = lw_instance_open(graph, LW_GOAL_DRAW, NULL);
    return status != LABWIRE_FAILED && graph->instance.checked.graph
               ? lw_guard(graph, graph->instance.diagnostics.arena, draw, &drawing)
               : status;
}

static enum labwire_status list_types(struct lw_run_object *graph, const void *unused)
{
    (void)unused;
    const struct lw_registry *registry = lw_standard_nodes();
    if (!graph->options.json)
        return answer(graph, lw_type_list(graph->diagnostics.arena, registry));
    json_t *list = json_array();
    for (const struct lw_node_type *const *type = registry->types; *type; type++)
        json_array_append_new(list, lw_describe_type(*type));
    return answer_json(graph, list, 0);
}

static enum labwire_status describe_type(struct lw_run_object *graph, const void *name)
{
    struct lw_arena *arena = graph->diagnostics.arena;
    const struct lw_node_type *type = lw_registry_find(lw_standard_nodes(), name);
    if (type)
        return graph->options.json ? answer_json(graph, lw_describe_type(type), 0)
                                   : answer(graph, lw_type_help(arena, type));
    lw_tell_failure(graph, LW_CODE_BAD_ARGUMENT, "there is no type '%s'%s", (const char *)name,
                    lw_type_suggestion(arena, lw_standard_nodes(), name));
    lw_tell(graph, LABWIRE_ERROR, "'labwire nodes' lists them all.");
    return LABWIRE_REFUSED;
}

static enum labwire_status schema(struct lw_run_object *graph, const void *unused)
{
    (void)unused;
    return answer_json(graph, lw_schema(lw_standard_nodes()), 0);
}

// Lists a back end's devices, in the answer or in `json`. With `processors` it lists only the CPUs
// behind an interface for GPUs. Without, it lists the others and tells any failure. Returns how
// many devices the back end has of both kinds.
static size_t list_backend(struct lw_run_object *graph, const char *name, bool processors,
                           json_t *json)
{
    struct lw_error error;
    const struct lw_backend *backend = lw_backend_load(name, &error);
    size_t index = 0;
    for (size_t count = 1; index < count; index++) {
        struct lw_device_info info = {0};
        if (!backend || !backend->enumerate(index, &info, &count, &error)) {
            if (!processors)
                lw_tell(graph, LABWIRE_WARNING, "%s: %s", name, error.message);
            break;
        }
        if (info.is_processor == processors && json)
            json_array_append_new(json, lw_device_json(name, index, &info));
        else if (info.is_processor == processors)
            answer(graph, lw_device_text(graph->diagnostics.arena, name, index, &info));
    }
    return index;
}

static enum labwire_status list_devices(struct lw_run_object *graph, const void *unused)
{
    (void)unused;
    json_t *json =
        graph->options.json ? lw_json_keep(graph->diagnostics.arena, json_array()) : NULL;
    size_t found = 0;
    for (const char *const *name = lw_auto_backends; *name; name++)
        found += list_backend(graph, *name, false, json);
    for (const char *const *name = lw_auto_backends; *name; name++)
        list_backend(graph, *name, true, json);
    if (json)
        answer_json(graph, json_incref(json), 0);
    if (found > 0)
        return LABWIRE_OK;
    lw_note_failure(graph, LW_CODE_DEVICE, "no back end has a device");
    return LABWIRE_FAILED;
}

static enum labwire_status describe_file(struct lw_run_object *graph, const void *path)
{
    const struct lw_options *options = &graph->options;
    struct lw_arena *arena = graph->diagnostics.arena;
    struct lw_error error;
    json_t *file = lw_file_json(arena, path, options->format, options->encoding, &error);
    if (!file) {
        lw_tell_failure(graph, error.code, "%s", error.message);
        return error.code == LW_CODE_BAD_ARGUMENT ? LABWIRE_REFUSED : LABWIRE_FAILED;
    }
    if (options->json)
        return answer_json(graph, json_incref(file), JSON_REAL_PRECISION(15));
    answer(graph, lw_file_text(arena, path, file));
    const json_t *warnings = json_object_get(file, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++)
        lw_tell(graph, LABWIRE_WARNING, "warning: %s",
                json_string_value(json_array_get(warnings, i)));
    return LABWIRE_OK;
}

static enum labwire_status perform(struct lw_run_object *graph, const char *call, lw_task *task,
                                   const char *subject)
{
    enum labwire_status status = lw_lock_and_begin(graph, call, LW_STAGE_CHECKING);
    if (status != LABWIRE_OK)
        return status;
    lw_mutex_unlock(&graph->lock);
    struct lw_numerics numerics = lw_numerics_reset();
    graph->diagnostics.arena = lw_arena_create();
    status = lw_guard(graph, graph->diagnostics.arena, task, subject);
    json_t *cluster = json_incref(graph->failure);
    lw_release_work(graph);
    lw_numerics_restore(&numerics);
    lw_conclude(graph, LW_STAGE_OPEN, status, cluster);
    return lw_give_outcome(graph);
}

int32_t labwire_check(labwire_graph graph)
{
    LW_WITH_GRAPH(graph, perform(open, "labwire_check", check, NULL));
}

static const struct query {
    const char *topic;
    lw_task *task;
    bool needs_subject;
} queries[] = {
    {"help", help, false},         {"expand", expand, false}, {"explain", explain, false},
    {"diagram", diagram, true},    {"fit", lw_fit, true},     {"nodes", list_types, false},
    {"node", describe_type, true}, {"schema", schema, false}, {"devices", list_devices, false},
    {"info", describe_file, true},
};

static enum labwire_status query(struct lw_run_object *graph, const char *topic,
                                 const char *subject)
{
    if (!topic)
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "the topic is NULL");
    const char *topics[LW_COUNT(queries)];
    for (size_t i = 0; i < LW_COUNT(queries); i++) {
        topics[i] = queries[i].topic;
        if (strcmp(topic, topics[i]) != 0)
            continue;
        if (queries[i].needs_subject && !subject)
            return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "the subject of '%s' is NULL", topic);
        return perform(graph, "labwire_query", queries[i].task, subject);
    }
    return lw_decline_name(graph, "topic", topic, topics, LW_COUNT(topics));
}

int32_t labwire_query(labwire_graph graph, const char *topic, const char *subject)
{
    LW_WITH_GRAPH(graph, query(open, topic, subject));
}
