#include "api/messages.h"

#include <stdlib.h>
#include <string.h>

#include "api/run_object.h"
#include "base/utf8.h"
#include "os/thread.h"

enum {
    MOST_MESSAGE_BYTES = 1 << 20,
    MOST_QUOTED = 50, // finding a line walks its file, and nobody reads so many excerpts
};

static const char out_of_memory[] = "error: the host is out of memory\n";

// False, having added nothing, if the log would reach `limit` or memory ran out.
static bool append(struct lw_run_object *graph, struct lw_log *log, const char *text, size_t limit)
{
    size_t added = strlen(text);
    lw_mutex_lock(&graph->lock);
    char *grown = log->length + added < limit ? realloc(log->text, log->length + added + 1) : NULL;
    if (grown) {
        memcpy(grown + log->length, text, added + 1);
        *log = (struct lw_log){grown, log->length + added};
    }
    lw_mutex_unlock(&graph->lock);
    return grown != NULL;
}

// Rank 0 speaks for all.
void lw_tell_text(struct lw_run_object *graph, enum labwire_message kind, const char *text)
{
    if (graph->is_muted)
        return;
    if (graph->ranks && graph->ranks->rank > 0) {
        lw_each_relay(graph, kind, text);
        return;
    }
    if (kind <= LABWIRE_ERROR)
        append(graph, &graph->messages, text, MOST_MESSAGE_BYTES);
    else if (kind == LABWIRE_ANSWER && !append(graph, &graph->answer, text, INT32_MAX))
        lw_arena_give_up(graph->diagnostics.arena);
    if (graph->listener)
        graph->listener(graph->context, kind, text);
}

void lw_tell(struct lw_run_object *graph, enum labwire_message kind, const char *format, ...)
{
    char text[2 * sizeof(struct lw_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char line[2 * sizeof text];
    lw_escape_controls(text, line, sizeof line - 1);
    memcpy(line + strlen(line), "\n", sizeof "\n");
    lw_tell_text(graph, kind, line);
}

void lw_tell_cluster(struct lw_run_object *graph, const struct lw_cluster *cluster)
{
    lw_tell(graph, cluster->status ? LABWIRE_ERROR : LABWIRE_WARNING, "%s %d: %s",
            cluster->status ? "error" : "warning", cluster->code, lw_cluster_source(cluster));
}

void lw_note_failure(struct lw_run_object *graph, int code, const char *source)
{
    if (!graph->failure && !graph->is_muted)
        graph->failure = lw_cluster_json(
            &(struct lw_cluster){.status = true, .code = code, .source = (char *)source});
}

void lw_tell_error(struct lw_run_object *graph, const struct lw_error *error)
{
    lw_tell(graph, LABWIRE_ERROR, "error %d: %s", error->code, error->message);
    lw_note_failure(graph, error->code, error->message);
}

void lw_tell_failure(struct lw_run_object *graph, int code, const char *format, ...)
{
    char source[2 * sizeof(struct lw_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(source, sizeof source, format, arguments);
    va_end(arguments);
    lw_tell(graph, LABWIRE_ERROR, "error: %s", source);
    lw_note_failure(graph, code, source);
}

struct guarded {
    struct lw_run_object *graph;
    lw_task *task;
    const void *argument;
    enum labwire_status status;
};

static void call_task(void *context)
{
    struct guarded *call = context;
    call->status = call->task(call->graph, call->argument);
}

enum labwire_status lw_guard(struct lw_run_object *graph, struct lw_arena *arena, lw_task *task,
                             const void *argument)
{
    struct guarded call = {graph, task, argument, LABWIRE_FAILED};
    if (!arena || !lw_arena_guard(arena, call_task, &call))
        lw_tell_text(graph, LABWIRE_ERROR, out_of_memory);
    return call.status;
}

const struct lw_diagnostic *lw_first_problem(const struct lw_diagnostics *diagnostics,
                                             enum lw_severity severity)
{
    LW_EACH (diagnostic, diagnostics->list)
        if (diagnostic->severity == severity)
            return diagnostic;
    return NULL;
}

// The problem as an error cluster. The caller frees its source, which is NULL if memory ran out.
static struct lw_cluster cluster_of(const struct lw_diagnostic *problem)
{
    struct lw_position at = problem->at;
    char *source = NULL;
    int length = at.line   ? asprintf(&source, "%s:%d: %s", at.file, at.line, problem->message)
                 : at.file ? asprintf(&source, "%s: %s", at.file, problem->message)
                           : asprintf(&source, "%s", problem->message);
    return (struct lw_cluster){.status = problem->severity != LW_SEVERITY_WARNING,
                               .code = problem->code,
                               .source = length < 0 ? NULL : source};
}

// As cluster_of, for the problem behind a check's status. With none, the check ran out of memory.
static struct lw_cluster cause_of(const struct lw_diagnostics *diagnostics,
                                  enum labwire_status status)
{
    const struct lw_diagnostic *problem = lw_first_problem(
        diagnostics, status == LABWIRE_REFUSED ? LW_SEVERITY_ERROR : LW_SEVERITY_DATA);
    return problem ? cluster_of(problem)
                   : (struct lw_cluster){.status = true, .code = LW_CODE_OUT_OF_MEMORY};
}

static void tell_problem(struct lw_run_object *graph, const struct lw_diagnostic *problem,
                         const struct lw_names *sources)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (stream)
        lw_diagnostic_print(problem, (struct lw_style){sources, graph->options.colour}, stream);
    bool printed = stream && fclose(stream) == 0;
    lw_tell_text(graph, problem->severity == LW_SEVERITY_WARNING ? LABWIRE_WARNING : LABWIRE_ERROR,
                 printed ? text : out_of_memory);
    free(text);
}

enum labwire_status lw_tell_problems(struct lw_run_object *graph,
                                     const struct lw_diagnostics *diagnostics, size_t first,
                                     bool skips_data)
{
    size_t told = 0;
    for (size_t i = first; i < diagnostics->list.count; i++) {
        const struct lw_diagnostic *problem = &diagnostics->list.items[i];
        if (!skips_data || problem->severity != LW_SEVERITY_DATA)
            tell_problem(graph, problem, told++ < MOST_QUOTED ? &diagnostics->sources : NULL);
    }
    if (diagnostics->errors == 0 && (skips_data || diagnostics->data_errors == 0))
        return LABWIRE_OK;
    enum labwire_status status = diagnostics->errors > 0 ? LABWIRE_REFUSED : LABWIRE_FAILED;
    struct lw_cluster cause = cause_of(diagnostics, status);
    lw_note_failure(graph, cause.code, cause.source);
    free(cause.source);
    return status;
}

struct disagreement {
    struct lw_diagnostics *diagnostics;
    struct lw_mismatch mismatch;
};

static enum labwire_status tell_disagreement(struct lw_run_object *graph, const void *argument)
{
    const struct disagreement *disagreement = argument;
    struct lw_diagnostics *diagnostics = disagreement->diagnostics;
    const struct lw_error *error = &disagreement->mismatch.error;
    size_t told = diagnostics->list.count;
    lw_diagnose_as(diagnostics, disagreement->mismatch.severity, error->code,
                   (struct lw_position){0},
                   lw_arena_format(diagnostics->arena, "%s", error->message));
    return lw_tell_problems(graph, diagnostics, told, false);
}

enum labwire_status lw_agree(struct lw_run_object *graph, struct lw_diagnostics *diagnostics,
                             enum labwire_status status, uint64_t fingerprint)
{
    const struct lw_diagnostic *error = lw_first_problem(diagnostics, LW_SEVERITY_ERROR);
    struct lw_readiness own = {status == LABWIRE_OK,
                               error ? error : lw_first_problem(diagnostics, LW_SEVERITY_DATA),
                               fingerprint};
    struct disagreement disagreement = {.diagnostics = diagnostics};
    if (lw_ranks_agree(graph->ranks, &own, &disagreement.mismatch) || status != LABWIRE_OK)
        return status;
    return disagreement.mismatch.error.message[0]
               ? lw_guard(graph, diagnostics->arena, tell_disagreement, &disagreement)
               : LABWIRE_FAILED;
}

json_t *lw_report_with_problems(struct lw_report report, const struct lw_diagnostics *diagnostics,
                                enum labwire_status status)
{
    struct lw_cluster cause = {0};
    if (status != LABWIRE_OK) {
        cause = cause_of(diagnostics, status);
        report.error = &cause;
    }
    json_t *json = lw_report_json(&report);
    free(cause.source);
    size_t added = 0;
    int failures = 0;
    LW_EACH (problem, diagnostics->list) {
        if (problem->severity != LW_SEVERITY_WARNING || added == LW_MOST_WARNINGS)
            continue;
        struct lw_cluster warning = cluster_of(problem);
        failures += json_array_insert_new(json_object_get(json, "warnings"), added++,
                                          lw_cluster_json(&warning));
        free(warning.source);
    }
    if (failures == 0)
        return json;
    json_decref(json);
    return NULL;
}
