// Opens and closes graphs.
#include "api/graph.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "nodes/nodes.h"

enum {
    MOST_MESSAGE_BYTES = 1 << 20
};

const char *labwire_version(void)
{
    return LABWIRE_VERSION;
}

enum labwire_status lw_decline(struct lw_open_graph *graph, enum labwire_status status,
                               const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&graph->lock);
    vsnprintf(graph->why.text, sizeof graph->why.text, format, arguments);
    pthread_mutex_unlock(&graph->lock);
    va_end(arguments);
    return status;
}

enum labwire_status lw_lock_before_start(struct lw_open_graph *graph, const char *call)
{
    pthread_mutex_lock(&graph->lock);
    enum lw_stage stage = graph->stage;
    if (stage == LW_STAGE_OPEN)
        return LABWIRE_OK;
    pthread_mutex_unlock(&graph->lock);
    return lw_decline(graph, LABWIRE_OUT_OF_ORDER, "%s came %s", call,
                      stage == LW_STAGE_CHECKING
                          ? "while the graph was being checked"
                          : "after the start; open the graph again for another run");
}

bool lw_is_listener(struct lw_open_graph *graph)
{
    pthread_mutex_lock(&graph->lock);
    bool is_at_work = graph->stage != LW_STAGE_OPEN && graph->stage != LW_STAGE_ENDED &&
                      pthread_equal(graph->worker, pthread_self());
    pthread_mutex_unlock(&graph->lock);
    return is_at_work;
}

static void keep_message(struct lw_open_graph *graph, const char *text, size_t length)
{
    pthread_mutex_lock(&graph->lock);
    size_t bytes = graph->message_bytes + length;
    char *grown = bytes < MOST_MESSAGE_BYTES ? realloc(graph->messages, bytes + 1) : NULL;
    if (grown) {
        memcpy(grown + graph->message_bytes, text, length + 1);
        graph->messages = grown;
        graph->message_bytes = bytes;
    }
    pthread_mutex_unlock(&graph->lock);
}

void lw_hear(void *context, int32_t kind, const char *text)
{
    struct lw_open_graph *graph = context;
    if (*text)
        keep_message(graph, text, strlen(text));
    if (graph->listener)
        graph->listener(graph->context, kind, text);
}

struct lw_habits lw_suspend_habits(void)
{
    struct lw_habits habits = {.locale = lw_use_c_locale()};
    fegetenv(&habits.arithmetic);
    fesetenv(FE_DFL_ENV);
    return habits;
}

void lw_resume_habits(const struct lw_habits *habits)
{
    fesetenv(&habits->arithmetic);
    uselocale(habits->locale);
}

double lw_deadline_in(int32_t milliseconds)
{
    return milliseconds < 0 ? INFINITY : lw_clock_seconds() + 1e-3 * milliseconds;
}

static void destroy(struct lw_open_graph *graph)
{
    lw_runner_destroy(graph->runner);
    json_decref(graph->cluster);
    free(graph->messages);
    lw_arena_destroy(graph->arena);
    lw_cancel_close(&graph->stop);
    pthread_cond_destroy(&graph->changed);
    pthread_mutex_destroy(&graph->lock);
    free(graph);
}

static void copy_source(void *context)
{
    struct lw_open_graph *graph = context;
    struct lw_options *options = &graph->options;
    options->graph = lw_arena_string(graph->arena, options->graph, strlen(options->graph));
    if (options->text)
        options->text = lw_arena_string(graph->arena, options->text, strlen(options->text));
}

static enum labwire_status create(const char *path, const char *text, labwire_graph *handle)
{
    struct lw_error unheard;
    struct lw_open_graph *graph = calloc(1, sizeof *graph);
    if (!graph || !lw_cancel_open(&graph->stop, &unheard)) {
        free(graph);
        return LABWIRE_EXHAUSTED;
    }
    pthread_mutex_init(&graph->lock, NULL);
    lw_condition_init(&graph->changed);
    graph->options =
        (struct lw_options){path, text, lw_standard_nodes(), .listen = lw_hear, .context = graph};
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
    struct lw_open_graph *open = lw_handle_enter(graph);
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
        pthread_join(open->worker, NULL);
    destroy(open);
    return LABWIRE_OK;
}
