#include "api/instance.h"

#include <stdlib.h>
#include <string.h>

#include "api/record.h"
#include "api/settings.h"
#include "base/terminal.h"
#include "mpi/ranks.h"
#include "run/report.h"

// Finding a line walks its file, and nobody reads so many excerpts.
enum {
    MOST_QUOTED = 50
};

static const char out_of_memory[] = "error: the host is out of memory\n";

static void deliver(const struct lw_options *options, enum labwire_message kind, const char *text)
{
    if (options->listen)
        options->listen(options->context, kind, text);
}

void lw_tell(const struct lw_options *options, enum labwire_message kind, const char *format, ...)
{
    char text[2 * sizeof(struct lw_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char line[2 * sizeof text];
    lw_escape_controls(text, line, sizeof line - 1);
    memcpy(line + strlen(line), "\n", sizeof "\n");
    deliver(options, kind, line);
}

static void tell_diagnostic(const struct lw_options *options,
                            const struct lw_diagnostic *diagnostic, const struct lw_names *sources)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (stream)
        lw_diagnostic_print(diagnostic, (struct lw_style){sources, options->colour}, stream);
    bool printed = stream && fclose(stream) == 0;
    deliver(options, diagnostic->severity == LW_SEVERITY_WARNING ? LABWIRE_WARNING : LABWIRE_ERROR,
            printed ? text : out_of_memory);
    free(text);
}

bool lw_front_open(struct lw_front *front, const struct lw_options *options)
{
    *front = (struct lw_front){.options = *options, .diagnostics = {.arena = lw_arena_create()}};
    if (!front->diagnostics.arena)
        deliver(options, LABWIRE_ERROR, out_of_memory);
    return front->diagnostics.arena != NULL;
}

void lw_front_close(struct lw_front *front)
{
    lw_arena_destroy(front->diagnostics.arena);
    front->diagnostics.arena = NULL;
}

bool lw_front_guard(struct lw_front *front, void (*body)(void *context), void *context)
{
    bool whole = lw_arena_guard(front->diagnostics.arena, body, context);
    if (!whole)
        deliver(&front->options, LABWIRE_ERROR, out_of_memory);
    return whole;
}

struct checking {
    struct lw_front *front;
    const struct lw_cancel *stop;
};

// Ranks that keep time apart would leave gaps between their ranges.
static void check_ranks(struct lw_front *front)
{
    const struct lw_options *options = &front->options;
    if (options->obstacle)
        lw_front_refuse(front, "--mpi: %s", options->obstacle);
    if (options->mpi && !options->each && options->duration > 0)
        lw_front_refuse(front, "--mpi gives each rank a range of iterations, which --duration "
                               "would cut short; use --iterations");
    if (options->mpi && !options->each && options->period > 0)
        lw_front_refuse(front,
                        "--mpi runs iterations side by side, so they cannot have a --period");
}

static void check(void *context)
{
    const struct checking *checking = context;
    struct lw_front *front = checking->front;
    const struct lw_options *options = &front->options;
    struct lw_error error;
    if (options->device && !lw_device_spec_parse(options->device, &front->device, &error))
        lw_diagnose(&front->diagnostics, (struct lw_position){0}, "%s", error.message);
    check_ranks(front);
    front->recorded_setting = options->fit ? lw_record_read(front) : NULL;
    if (front->record)
        lw_record_check_controls(front);
    struct lw_check request = {.load = {.path = options->graph,
                                        .text = options->text,
                                        .settings = lw_front_settings(front),
                                        .registry = options->nodes,
                                        .may_be_subgraph = front->takes_subgraph},
                               .will_run = checking->stop != NULL,
                               .stop = checking->stop,
                               .report_path = options->report,
                               .trace_path = options->trace,
                               .fit_path = options->fit,
                               .is_rehearsal = front->is_rehearsal,
                               .is_one_of_many = options->mpi,
                               .ends_loops = options->is_bounded || options->duration > 0,
                               .listings = options->listings};
    lw_check(&request, &front->diagnostics, &front->checked);
}

enum labwire_status lw_front_check(struct lw_front *front, const struct lw_cancel *stop)
{
    if (!lw_front_guard(front, check, &(struct checking){front, stop}))
        return LABWIRE_FAILED;
    const struct lw_diagnostic *problem = lw_front_problem(front, LW_SEVERITY_DATA);
    front->is_stopped =
        lw_cancel_requested(stop) && problem && problem->code == LW_CODE_END_OF_FILE;
    return lw_front_tell(front, front->needs_no_data || (stop && front->checked.can_run));
}

enum labwire_status lw_front_tell(struct lw_front *front, bool goes_on)
{
    return lw_front_tell_from(front, 0, goes_on);
}

enum labwire_status lw_front_tell_from(struct lw_front *front, size_t first, bool goes_on)
{
    size_t told = 0;
    for (size_t i = first; i < front->diagnostics.list.count; i++) {
        const struct lw_diagnostic *diagnostic = &front->diagnostics.list.items[i];
        if (!goes_on || diagnostic->severity != LW_SEVERITY_DATA)
            tell_diagnostic(&front->options, diagnostic,
                            told++ < MOST_QUOTED ? &front->diagnostics.sources : NULL);
    }
    if (front->diagnostics.errors > 0)
        return LABWIRE_REFUSED;
    return goes_on || front->diagnostics.data_errors == 0 ? LABWIRE_OK : LABWIRE_FAILED;
}

const struct lw_diagnostic *lw_front_problem(const struct lw_front *front,
                                             enum lw_severity severity)
{
    LW_EACH (diagnostic, front->diagnostics.list)
        if (diagnostic->severity == severity)
            return diagnostic;
    return NULL;
}

struct objection {
    struct lw_front *front;
    struct lw_dissent dissent;
};

static void add_objection(void *context)
{
    const struct objection *objection = context;
    struct lw_diagnostics *diagnostics = &objection->front->diagnostics;
    const struct lw_error *error = &objection->dissent.error;
    lw_diagnose_as(diagnostics, objection->dissent.severity, error->code, (struct lw_position){0},
                   lw_arena_format(diagnostics->arena, "%s", error->message));
}

enum labwire_status lw_front_agree(struct lw_front *front, enum labwire_status status,
                                   uint64_t outline)
{
    const struct lw_diagnostic *problem = lw_front_problem(front, LW_SEVERITY_ERROR);
    struct lw_readiness own = {status == LABWIRE_OK,
                               problem ? problem : lw_front_problem(front, LW_SEVERITY_DATA),
                               outline};
    struct objection objection = {.front = front};
    if (lw_ranks_agree(front->options.ranks, &own, &objection.dissent) || status != LABWIRE_OK)
        return status;
    size_t told = front->diagnostics.list.count;
    return objection.dissent.error.message[0] && lw_front_guard(front, add_objection, &objection)
               ? lw_front_tell_from(front, told, false)
               : LABWIRE_FAILED;
}

// NULL if memory ran out.
static char *source_of(const struct lw_diagnostic *problem)
{
    struct lw_position at = problem->at;
    char *source = NULL;
    int length = at.line   ? asprintf(&source, "%s:%d: %s", at.file, at.line, problem->message)
                 : at.file ? asprintf(&source, "%s: %s", at.file, problem->message)
                           : asprintf(&source, "%s", problem->message);
    return length < 0 ? NULL : source;
}

json_t *lw_front_add_warnings(const struct lw_front *front, json_t *report)
{
    json_t *warnings = json_object_get(report, "warnings");
    size_t added = 0;
    int failures = 0;
    LW_EACH (diagnostic, front->diagnostics.list) {
        if (diagnostic->severity != LW_SEVERITY_WARNING || added == LW_MOST_WARNINGS)
            continue;
        struct lw_cluster cluster = {.code = diagnostic->code, .source = source_of(diagnostic)};
        failures += json_array_insert_new(warnings, added++, lw_cluster_json(&cluster));
        free(cluster.source);
    }
    if (failures == 0)
        return report;
    json_decref(report);
    return NULL;
}

json_t *lw_front_refusal(const struct lw_front *front, enum labwire_status status, double seconds)
{
    const struct lw_diagnostic *problem =
        lw_front_problem(front, status == LABWIRE_REFUSED ? LW_SEVERITY_ERROR : LW_SEVERITY_DATA);
    struct lw_cluster cluster = {.status = true,
                                 .code = problem ? problem->code : LW_CODE_OUT_OF_MEMORY};
    cluster.source = problem ? source_of(problem) : NULL;
    json_t *report =
        lw_report_json(&(struct lw_report){NULL, &cluster, seconds, front->is_stopped});
    free(cluster.source);
    return lw_front_add_warnings(front, report);
}

bool lw_front_knows_shapes(struct lw_front *front)
{
    size_t told = front->diagnostics.list.count;
    LW_EACH (item, front->checked.order) {
        const struct lw_node *node = *item;
        if (node->type->gives_value && !node->inferred.known) {
            lw_diagnose(&front->diagnostics, node->at,
                        "there can be no plan without the shape of '%s'", node->id);
            lw_diagnose_fix(&front->diagnostics,
                            "give it a file of that shape in place of the pipe");
            break;
        }
    }
    return lw_front_tell_from(front, told, true) == LABWIRE_OK;
}

struct lw_plan *lw_front_plan(struct lw_front *front)
{
    const struct lw_options *options = &front->options;
    struct lw_plan_options choices = {options->device ? &front->device : NULL,
                                      options->is_bounded ? options->iterations : INT64_MAX,
                                      .plain = options->plain,
                                      .traced = options->trace != NULL,
                                      .duration = options->duration,
                                      .period = options->period,
                                      .device_turn =
                                          options->ranks ? (size_t)options->ranks->local_rank : 0};
    return lw_plan(&front->checked, &choices);
}
