// Opens and closes graphs, and moves them from stage to stage.
#include "api/run_object.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/resources.h"
#include "os/text.h"
#include "os/thread.h"

// More cores than this read a file no faster.
enum {
    MOST_CORES = 16
};

const char *labwire_version(void)
{
    return LABWIRE_VERSION;
}

enum labwire_status lw_decline(struct lw_run_object *graph, enum labwire_status status,
                               const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    lw_mutex_lock(&graph->lock);
    vsnprintf(graph->why.text, sizeof graph->why.text, format, arguments);
    lw_mutex_unlock(&graph->lock);
    va_end(arguments);
    return status;
}

enum labwire_status lw_decline_name(struct lw_run_object *graph, const char *noun,
                                    const char *typed, const char *const *names, size_t count)
{
    struct lw_spelling spelling = {.typed = typed};
    struct lw_phrase all = {""};
    for (size_t i = 0; i < count; i++) {
        lw_spelling_offer(&spelling, names[i]);
        lw_phrase_add(&all, i + 1 < count ? "%s, " : "and %s", names[i]);
    }
    if (lw_spelling_is_close(&spelling))
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "there is no %s '%s'; did you mean '%s'?",
                          noun, typed, spelling.best);
    return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "there is no %s '%s'; there are %s", noun, typed,
                      all.text);
}

enum labwire_status lw_give_outcome(struct lw_run_object *graph)
{
    lw_mutex_lock(&graph->lock);
    enum labwire_status outcome = graph->outcome;
    const char *source = json_string_value(json_object_get(graph->cluster, "source"));
    if (outcome != LABWIRE_OK)
        snprintf(graph->why.text, sizeof graph->why.text, "%s",
                 source ? source : "the host is out of memory or threads");
    lw_mutex_unlock(&graph->lock);
    return outcome;
}

enum labwire_status lw_lock_before_start(struct lw_run_object *graph, const char *call)
{
    lw_mutex_lock(&graph->lock);
    enum lw_stage stage = graph->stage;
    if (stage == LW_STAGE_OPEN)
        return LABWIRE_OK;
    lw_mutex_unlock(&graph->lock);
    return lw_decline(graph, LABWIRE_OUT_OF_ORDER, "%s came %s", call,
                      stage == LW_STAGE_CHECKING
                          ? "while the graph was being checked"
                          : "after the start; open the graph again for another run");
}

static void clear_logs(struct lw_run_object *graph)
{
    free(graph->messages.text);
    free(graph->answer.text);
    graph->messages = graph->answer = (struct lw_log){0};
}

enum labwire_status lw_lock_and_begin(struct lw_run_object *graph, const char *call,
                                      enum lw_stage stage)
{
    enum labwire_status status = lw_lock_before_start(graph, call);
    if (status != LABWIRE_OK)
        return status;
    graph->stage = stage;
    graph->worker = lw_thread_self();
    clear_logs(graph);
    return LABWIRE_OK;
}

void lw_advance(struct lw_run_object *graph, enum lw_stage stage)
{
    lw_mutex_lock(&graph->lock);
    graph->stage = stage;
    graph->was_ready |= stage == LW_STAGE_READY;
    lw_condition_broadcast(&graph->changed);
    lw_mutex_unlock(&graph->lock);
}

void lw_conclude(struct lw_run_object *graph, enum lw_stage stage, enum labwire_status outcome,
                 json_t *cluster)
{
    lw_mutex_lock(&graph->lock);
    json_decref(graph->cluster);
    graph->cluster = cluster;
    graph->outcome = outcome;
    lw_mutex_unlock(&graph->lock);
    lw_advance(graph, stage);
}

bool lw_is_listener(struct lw_run_object *graph)
{
    lw_mutex_lock(&graph->lock);
    bool is_at_work = graph->stage != LW_STAGE_OPEN && graph->stage != LW_STAGE_ENDED &&
                      lw_thread_is_self(graph->worker);
    lw_mutex_unlock(&graph->lock);
    return is_at_work;
}

// The worker needs a core of its own and, where there are many, so do the two threads that start
// the reads. A pool thread that is preempted holds up a whole block.
bool lw_start_pool(struct lw_run_object *graph, struct lw_error *error)
{
    size_t available = lw_core_count();
    size_t cores = MIN(available, MOST_CORES);
    graph->pool = lw_pool_create(cores - 1 - 2 * cores / MOST_CORES, error);
    return graph->pool != NULL;
}

void lw_release_work(struct lw_run_object *graph)
{
    lw_instance_close(graph);
    json_decref(graph->each.reports);
    json_decref(graph->each.unsent);
    graph->each = (struct lw_each){0};
    lw_arena_destroy(graph->diagnostics.arena);
    graph->diagnostics = (struct lw_diagnostics){0};
    lw_pool_destroy(graph->pool);
    graph->pool = NULL;
    json_decref(graph->failure);
    json_decref(graph->report);
    graph->failure = graph->report = NULL;
}

struct lw_numerics lw_numerics_reset(void)
{
    struct lw_numerics numerics = {.locale = lw_use_c_locale()};
    fegetenv(&numerics.arithmetic);
    fesetenv(FE_DFL_ENV);
    return numerics;
}

void lw_numerics_restore(const struct lw_numerics *numerics)
{
    fesetenv(&numerics->arithmetic);
    lw_restore_locale(numerics->locale);
}

double lw_deadline_in(int32_t milliseconds)
{
    return milliseconds < 0 ? INFINITY : lw_clock_seconds() + 1e-3 * milliseconds;
}

static void destroy(struct lw_run_object *graph)
{
    lw_release_work(graph);
    json_decref(graph->cluster);
    clear_logs(graph);
    lw_arena_destroy(graph->arena);
    lw_cancel_close(&graph->stop);
    lw_condition_destroy(&graph->changed);
    lw_mutex_destroy(&graph->lock);
    lw_mutex_destroy(&graph->progress.lock);
    free(graph);
}

static void copy_source(void *context)
{
    struct lw_run_object *graph = context;
    struct lw_options *options = &graph->options;
    options->path = lw_arena_string(graph->arena, options->path, strlen(options->path));
    if (options->text)
        options->text = lw_arena_string(graph->arena, options->text, strlen(options->text));
}

static enum labwire_status create(const char *path, const char *text, labwire_graph *handle)
{
    struct lw_error ignored;
    struct lw_run_object *graph = calloc(1, sizeof *graph);
    if (!graph || !lw_cancel_open(&graph->stop, &ignored)) {
        free(graph);
        return LABWIRE_EXHAUSTED;
    }
    lw_mutex_init(&graph->lock);
    lw_mutex_init(&graph->progress.lock);
    lw_condition_init(&graph->changed);
    graph->options = (struct lw_options){path, text, .iterations = INT64_MAX};
    graph->arena = lw_arena_create();
    if (graph->arena && lw_arena_guard(graph->arena, copy_source, graph))
        *handle = lw_handle_open(graph);
    if (*handle)
        return LABWIRE_OK;
    destroy(graph);
    return LABWIRE_EXHAUSTED;
}

int32_t labwire_open(const char *path, labwire_graph *graph)
{
    if (graph)
        *graph = 0;
    return (int32_t)(path && graph ? create(path, NULL, graph) : LABWIRE_BAD_ARGUMENT);
}

int32_t labwire_open_text(const char *text, const char *name, labwire_graph *graph)
{
    if (graph)
        *graph = 0;
    name = name && *name ? name : "<text>";
    return (int32_t)(text && graph ? create(name, text, graph) : LABWIRE_BAD_ARGUMENT);
}

// The run's end also ends whatever call is waiting for a block.
int32_t labwire_close(labwire_graph graph)
{
    struct lw_run_object *open = lw_handle_enter(graph);
    if (!open)
        return LABWIRE_BAD_HANDLE;
    enum labwire_status status =
        lw_is_listener(open)
            ? lw_decline(open, LABWIRE_OUT_OF_ORDER, "a listener cannot close its own graph")
        : !lw_handle_shut(graph) ? LABWIRE_BAD_HANDLE
                                 : LABWIRE_OK;
    if (status != LABWIRE_OK) {
        lw_handle_leave(graph);
        return (int32_t)status;
    }
    lw_cancel_request(&open->stop);
    lw_handle_close(graph);
    if (open->has_own_thread)
        lw_thread_join(open->worker);
    destroy(open);
    return LABWIRE_OK;
}
