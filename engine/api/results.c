// What a program can ask of a graph's check or run.
#include <stdlib.h>
#include <string.h>

#include "api/graph.h"
#include "run/report.h"

// The caller's room for a text.
struct room {
    char *text;
    int32_t capacity;
    int32_t *needed;
};

// It takes no lock, and so is safe in a signal handler. A character is never cut in two.
static enum labwire_status fill(struct room room, const char *text, size_t length)
{
    if (room.capacity < 0 || (!room.text && room.capacity > 0))
        return LABWIRE_BAD_ARGUMENT;
    if (room.needed)
        *room.needed = (int32_t)MIN(length + 1, INT32_MAX);
    if (room.capacity == 0)
        return LABWIRE_TRUNCATED;
    size_t kept = MIN(length, (size_t)room.capacity - 1);
    while (kept > 0 && kept < length && (text[kept] & 0xc0) == 0x80)
        kept--;
    memcpy(room.text, text, kept);
    room.text[kept] = '\0';
    return kept < length ? LABWIRE_TRUNCATED : LABWIRE_OK;
}

static enum labwire_status explained(struct lw_open_graph *graph, enum labwire_status status)
{
    if (status == LABWIRE_OK)
        return status;
    return lw_decline(graph, status,
                      status == LABWIRE_TRUNCATED ? "the text is longer than the capacity"
                                                  : "the text is NULL, or its capacity negative");
}

static enum labwire_status refuse_early(struct lw_open_graph *graph)
{
    return lw_decline(graph, LABWIRE_OUT_OF_ORDER,
                      "the run has not ended; call labwire_wait first");
}

static enum labwire_status give_error(struct lw_open_graph *graph, int32_t *status, int32_t *code,
                                      struct room room)
{
    pthread_mutex_lock(&graph->lock);
    if (graph->stage != LW_STAGE_OPEN && graph->stage != LW_STAGE_ENDED) {
        pthread_mutex_unlock(&graph->lock);
        return refuse_early(graph);
    }
    bool has_failed = graph->outcome != LABWIRE_OK;
    json_int_t number = json_integer_value(json_object_get(graph->cluster, "code"));
    const char *source = json_string_value(json_object_get(graph->cluster, "source"));
    if (status)
        *status = has_failed;
    if (code)
        *code = has_failed && !graph->cluster ? LW_CODE_OUT_OF_MEMORY : (int32_t)number;
    enum labwire_status filled = fill(room, source ? source : "", source ? strlen(source) : 0);
    pthread_mutex_unlock(&graph->lock);
    return room.text ? explained(graph, filled) : LABWIRE_OK;
}

int32_t labwire_error(labwire_graph graph, int32_t *status, int32_t *code, char *source,
                      int32_t capacity, int32_t *needed)
{
    LW_WITH_GRAPH(graph, give_error(open, status, code,
                                    (struct room){source, source ? capacity : 0, needed}));
}

// Jansson marks a value while it prints it, so only one thread may at a time.
static enum labwire_status give_report(struct lw_open_graph *graph, struct room room)
{
    if (graph->stage != LW_STAGE_ENDED)
        return refuse_early(graph);
    struct lw_habits habits = lw_suspend_habits();
    pthread_mutex_lock(&graph->lock);
    char *text =
        graph->runner ? json_dumps(lw_runner_report(graph->runner), LW_REPORT_STYLE) : NULL;
    pthread_mutex_unlock(&graph->lock);
    lw_resume_habits(&habits);
    if (!text)
        return lw_decline(graph, LABWIRE_EXHAUSTED, "the host is out of memory");
    enum labwire_status filled = fill(room, text, strlen(text));
    free(text);
    return explained(graph, filled);
}

int32_t labwire_report(labwire_graph graph, char *text, int32_t capacity, int32_t *needed)
{
    LW_WITH_GRAPH(graph, give_report(open, (struct room){text, capacity, needed}));
}

static enum labwire_status give_messages(struct lw_open_graph *graph, struct room room)
{
    pthread_mutex_lock(&graph->lock);
    enum labwire_status filled =
        fill(room, graph->messages ? graph->messages : "", graph->message_bytes);
    pthread_mutex_unlock(&graph->lock);
    return explained(graph, filled);
}

int32_t labwire_messages(labwire_graph graph, char *text, int32_t capacity, int32_t *needed)
{
    LW_WITH_GRAPH(graph, give_messages(open, (struct room){text, capacity, needed}));
}

// Its own failure would replace what it was asked for.
static enum labwire_status give_reason(struct lw_open_graph *graph, struct room room)
{
    pthread_mutex_lock(&graph->lock);
    enum labwire_status filled = fill(room, graph->why.text, strlen(graph->why.text));
    pthread_mutex_unlock(&graph->lock);
    return filled;
}

static int32_t ask_reason(labwire_graph graph, struct room room)
{
    LW_WITH_GRAPH(graph, give_reason(open, room));
}

int32_t labwire_why(labwire_graph graph, char *text, int32_t capacity, int32_t *needed)
{
    static const char no_graph[] = "the graph is closed, or was never opened";
    struct room room = {text, capacity, needed};
    int32_t status = ask_reason(graph, room);
    if (status == LABWIRE_BAD_HANDLE)
        fill(room, no_graph, sizeof no_graph - 1);
    return status;
}

static enum labwire_status give_progress(struct lw_open_graph *graph, double *figures,
                                         int32_t count, struct room loop)
{
    if (count < 0 || (!figures && count > 0))
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT,
                          "the figures are NULL, or their count negative");
    struct lw_runner *runner = graph->runner;
    struct lw_progress now = runner ? lw_runner_progress(runner) : (struct lw_progress){0};
    const double all[LABWIRE_FIGURE_COUNT] = {
        [LABWIRE_SECONDS] = now.seconds,       [LABWIRE_ITERATIONS] = (double)now.iterations,
        [LABWIRE_LENGTH] = (double)now.length, [LABWIRE_LOOP_SECONDS] = now.loop_seconds,
        [LABWIRE_FILES] = (double)now.files,   [LABWIRE_FILES_DONE] = (double)now.files_done,
        [LABWIRE_MPI_RANK] = now.rank,
    };
    for (int32_t i = 0; i < count; i++)
        figures[i] = i < LABWIRE_FIGURE_COUNT ? all[i] : 0;
    fill(loop, now.loop, strlen(now.loop));
    return LABWIRE_OK;
}

int32_t labwire_progress(labwire_graph graph, double *figures, int32_t count, char *loop,
                         int32_t capacity)
{
    LW_WITH_GRAPH(graph, give_progress(open, figures, count, (struct room){loop, capacity, NULL}));
}

static enum labwire_status give_kernel(const struct lw_open_graph *graph, struct room room)
{
    const struct lw_runner *runner = graph->runner;
    const char *id = runner ? lw_runner_kernel(runner) : NULL;
    return fill(room, id ? id : "", id ? strlen(id) : 0);
}

int32_t labwire_running_kernel(labwire_graph graph, char *text, int32_t capacity)
{
    LW_WITH_GRAPH(graph, give_kernel(open, (struct room){text, capacity, NULL}));
}
