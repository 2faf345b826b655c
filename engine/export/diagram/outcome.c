#include "export/diagram/sheet.h"

#include <errno.h>
#include <inttypes.h>
#include <jansson.h>
#include <string.h>

#include "check/relations.h"
#include "os/file.h"

enum {
    MOST_QUOTED_WARNINGS = 3
};

static void add_count(struct lw_phrase *phrase, int64_t count, const char *noun)
{
    lw_phrase_add(phrase, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

static void add_time(struct lw_phrase *phrase, double seconds)
{
    static const struct {
        double seconds;
        const char *name;
    } units[] = {{3600, "h"}, {60, "min"}, {1, "s"}, {1e-3, "ms"}, {1e-6, "µs"}};
    size_t unit = 0;
    while (unit + 1 < LW_COUNT(units) && seconds < 0.9995 * units[unit].seconds)
        unit++;
    lw_phrase_add(phrase, "%.3g %s", seconds / units[unit].seconds, units[unit].name);
}

struct lw_phrase lw_outcome_phrase(const struct lw_node_outcome *outcome)
{
    struct lw_phrase phrase = {""};
    if (outcome->iterations > 0)
        add_count(&phrase, outcome->iterations, "iteration");
    else
        add_count(&phrase, outcome->runs, "run");
    if (outcome->seconds > 0) {
        lw_phrase_add(&phrase, " in ");
        add_time(&phrase, outcome->seconds);
    }
    if (outcome->skipped > 0)
        lw_phrase_add(&phrase, ", %" PRId64 " skipped", outcome->skipped);
    if (outcome->bottleneck)
        lw_phrase_add(&phrase, "; bottleneck: %s", outcome->bottleneck);
    return phrase;
}

static int64_t integer_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static struct lw_node_outcome outcome_of(const json_t *report, const struct lw_node *node)
{
    const json_t *counts = json_object_get(json_object_get(report, "nodes"), node->id);
    const json_t *loop = json_object_get(json_object_get(report, "loops"), node->id);
    const json_t *time = loop ? json_object_get(loop, "seconds")
                              : json_object_get(json_object_get(report, "times"), node->id);
    return (struct lw_node_outcome){counts != NULL,
                                    integer_at(counts, "runs"),
                                    integer_at(counts, "skipped"),
                                    integer_at(loop, "iterations"),
                                    json_number_value(time),
                                    .bottleneck =
                                        json_string_value(json_object_get(loop, "bottleneck"))};
}

// A cluster's source starts with "Type 'id'". NULL if the graph has no such node.
static const struct lw_node *origin_of(const struct lw_sheet *sheet, const json_t *cluster)
{
    const char *source = text_at(cluster, "source");
    const char *quote = source + strcspn(source, " ");
    if (strncmp(quote, " '", 2) != 0)
        return NULL;
    const char *id = lw_arena_string(sheet->arena, quote + 2, strcspn(quote + 2, "'"));
    return lw_names_find(&sheet->graph->ids, id);
}

static struct lw_node_outcome *shown_outcome(const struct lw_sheet *sheet,
                                             const struct lw_node *node)
{
    return &lw_sheet_node_of(sheet, lw_sheet_node_of(sheet, node)->shown_as)->outcome;
}

static bool was_skipped(const struct lw_sheet *sheet, const struct lw_node *node)
{
    const struct lw_node_outcome *outcome = &lw_sheet_node_of(sheet, node)->outcome;
    return outcome->skipped > 0 || outcome->runs == 0;
}

// Whether the error comes to the node: by a wire, from a loop that a wire leaves, or by the
// skipping of its own loop.
static bool is_reached(const struct lw_sheet *sheet, const struct lw_node *node,
                       const bool *reached)
{
    LW_EACH (wire, node->wires)
        if (reached[lw_node_lift(wire->from, lw_common_loop(wire->from, node))->index])
            return true;
    return node->loop && reached[node->loop->index] && was_skipped(sheet, node->loop);
}

// A report counts the skips for an error and those for a `when` together, so the wires tell which
// the error may have caused.
static void follow_error(struct lw_sheet *sheet, const struct lw_node *origin)
{
    bool *reached = LW_NEW_ARRAY(sheet->arena, bool, sheet->graph->nodes.count);
    reached[origin->index] = true;
    for (bool spreads = true; spreads;) {
        spreads = false;
        LW_EACH (item, sheet->graph->nodes) {
            const struct lw_node *node = *item;
            if (!reached[node->index] && !is_reached(sheet, node, reached))
                continue;
            for (; node; node = node->loop) {
                spreads |= !reached[node->index];
                reached[node->index] = true;
            }
        }
    }
    shown_outcome(sheet, origin)->failed = true;
    LW_EACH (node, sheet->graph->nodes)
        if (reached[(*node)->index] && was_skipped(sheet, *node) &&
            !shown_outcome(sheet, *node)->failed &&
            (!(*node)->inserted || lw_sheet_node_of(sheet, *node)->shown_as == *node))
            shown_outcome(sheet, *node)->skipped_for_error = true;
}

// A call's own entry may stand outside the implied loop, so it takes the counts of an Output.
static void count_calls(struct lw_sheet *sheet)
{
    LW_EACH (node, sheet->graph->nodes) {
        const struct lw_node *call = lw_sheet_caller(sheet, *node);
        if (call && lw_node_role(*node) == LW_ROLE_OUTPUT &&
            !lw_sheet_node_of(sheet, call)->holds_nodes)
            lw_sheet_node_of(sheet, call)->outcome = lw_sheet_node_of(sheet, *node)->outcome;
    }
}

// A closed call takes the time of all that it stands for. A loop's is that of its own nodes.
static void time_calls(struct lw_sheet *sheet)
{
    LW_EACH (node, sheet->graph->nodes) {
        const struct lw_sheet_node *drawn = lw_sheet_node_of(sheet, *node);
        if (drawn->shown_as != *node && (*node)->at.call && lw_node_role(*node) != LW_ROLE_LOOP)
            shown_outcome(sheet, *node)->seconds += drawn->outcome.seconds;
    }
}

static const char *summary_of(struct lw_arena *arena, const json_t *report)
{
    struct lw_phrase summary = {"Run: "};
    if (integer_at(report, "iterations") > 0) {
        add_count(&summary, integer_at(report, "iterations"), "iteration");
        lw_phrase_add(&summary, " in ");
    }
    add_time(&summary, json_number_value(json_object_get(report, "seconds")));
    const json_t *devices = json_object_get(report, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++)
        lw_phrase_add(&summary, " %s %s", i ? "and" : "on",
                      text_at(json_array_get(devices, i), "name"));
    size_t warnings = json_array_size(json_object_get(report, "warnings"));
    if (warnings > 0) {
        lw_phrase_add(&summary, ", with ");
        add_count(&summary, (int64_t)warnings, "warning");
    }
    return lw_arena_format(arena, "%s", summary.text);
}

static void mark_clusters(struct lw_sheet *sheet, const json_t *report)
{
    const json_t *warnings = json_object_get(report, "warnings");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        const json_t *warning = json_array_get(warnings, i);
        if (i < MOST_QUOTED_WARNINGS)
            LW_PUSH(sheet->arena, sheet->run_warnings,
                    lw_arena_format(sheet->arena, "Warning %" PRId64 ": %s",
                                    integer_at(warning, "code"), text_at(warning, "source")));
        const struct lw_node *node = origin_of(sheet, warning);
        if (node)
            shown_outcome(sheet, node)->warned = true;
    }
    const json_t *error = json_object_get(report, "error");
    if (!json_is_true(json_object_get(error, "status")))
        return;
    sheet->run_error = lw_arena_format(sheet->arena, "Error %" PRId64 ": %s",
                                       integer_at(error, "code"), text_at(error, "source"));
    const struct lw_node *origin = origin_of(sheet, error);
    if (origin && lw_sheet_node_of(sheet, origin)->outcome.is_known)
        follow_error(sheet, origin);
}

static void release_json(void *json)
{
    json_decref(json);
}

// NULL after an error.
static const json_t *load(struct lw_arena *arena, const char *path, struct lw_error *error)
{
    FILE *file = strcmp(path, "-") == 0 ? stdin : lw_fopen(path, "r");
    json_error_t syntax = {0};
    json_t *report = file ? json_loadf(file, 0, &syntax) : NULL;
    if (!file || ferror(file))
        lw_error_set_errno(error, errno, "cannot read the report '%s'", path);
    else if (!report)
        lw_error_set(error, LW_CODE_FILE_IO, "the report '%s' is not JSON: line %d: %s", path,
                     syntax.line, syntax.text);
    if (file && file != stdin)
        fclose(file);
    lw_arena_defer(arena, release_json, report);
    return report;
}

bool lw_sheet_read_report(struct lw_sheet *sheet, const char *path, const char **unreported_id,
                          struct lw_error *error)
{
    const json_t *report = load(sheet->arena, path, error);
    if (!report)
        return false;
    if (json_is_array(report))
        return lw_fail(error, LW_CODE_FILE_IO,
                       "'%s' is not the report of one run, but a list, as --each writes; take one "
                       "out with jq '.[0]'",
                       path);
    const json_t *nodes = json_object_get(report, "nodes");
    if (!json_is_object(nodes) || !json_is_object(json_object_get(report, "error")))
        return lw_fail(error, LW_CODE_FILE_IO,
                       "'%s' is not the report of one run, as 'labwire run --report' writes it",
                       path);
    *unreported_id = NULL;
    LW_EACH (node, sheet->graph->nodes) {
        struct lw_node_outcome *outcome = &lw_sheet_node_of(sheet, *node)->outcome;
        *outcome = outcome_of(report, *node);
        if (!outcome->is_known && !(*node)->inserted && !*unreported_id &&
            json_object_size(nodes) > 0)
            *unreported_id = (*node)->id;
    }
    count_calls(sheet);
    time_calls(sheet);
    mark_clusters(sheet, report);
    sheet->run_summary = summary_of(sheet->arena, report);
    return true;
}
