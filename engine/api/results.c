// What a program can ask of a graph's check, query or run.
#include <stdlib.h>

#include "api/run_object.h"
#include "os/thread.h"

static enum labwire_status explained(struct lw_run_object *graph, enum labwire_status status)
{
    if (status == LABWIRE_OK)
        return status;
    return lw_decline(graph, status,
                      status == LABWIRE_TRUNCATED ? "the text is longer than the capacity"
                                                  : "the text is NULL, or its capacity negative");
}

static enum labwire_status refuse_early(struct lw_run_object *graph)
{
    return lw_decline(graph, LABWIRE_OUT_OF_ORDER,
                      "the run has not ended; call labwire_wait first");
}

static enum labwire_status give_error(struct lw_run_object *graph, int32_t *status, int32_t *code,
                                      struct lw_text_out out)
{
    lw_mutex_lock(&graph->lock);
    if (graph->stage != LW_STAGE_OPEN && graph->stage != LW_STAGE_ENDED) {
        lw_mutex_unlock(&graph->lock);
        return refuse_early(graph);
    }
    bool has_failed = graph->outcome != LABWIRE_OK;
    json_int_t number = json_integer_value(json_object_get(graph->cluster, "code"));
    const char *source = json_string_value(json_object_get(graph->cluster, "source"));
    if (status)
        *status = has_failed;
    if (code)
        *code = has_failed && !graph->cluster ? LW_CODE_OUT_OF_MEMORY : (int32_t)number;
    enum labwire_status filled = lw_copy_text(out, source);
    lw_mutex_unlock(&graph->lock);
    return out.text ? explained(graph, filled) : LABWIRE_OK;
}

int32_t labwire_error(labwire_graph graph, int32_t *status, int32_t *code, char *source,
                      int32_t capacity, int32_t *needed)
{
    LW_WITH_GRAPH(graph, give_error(open, status, code,
                                    (struct lw_text_out){source, source ? capacity : 0, needed}));
}

// Jansson marks a value while it prints it, so only one thread may at a time.
static enum labwire_status give_report(struct lw_run_object *graph, struct lw_text_out out)
{
    if (graph->stage != LW_STAGE_ENDED)
        return refuse_early(graph);
    struct lw_numerics numerics = lw_numerics_reset();
    lw_mutex_lock(&graph->lock);
    char *text = json_dumps(graph->report, LW_REPORT_STYLE);
    lw_mutex_unlock(&graph->lock);
    lw_numerics_restore(&numerics);
    if (!text)
        return lw_decline(graph, LABWIRE_EXHAUSTED, "the host is out of memory");
    enum labwire_status filled = lw_copy_text(out, text);
    free(text);
    return explained(graph, filled);
}

int32_t labwire_report(labwire_graph graph, char *text, int32_t capacity, int32_t *needed)
{
    LW_WITH_GRAPH(graph, give_report(open, (struct lw_text_out){text, capacity, needed}));
}

static enum labwire_status give_log(struct lw_run_object *graph, const struct lw_log *log,
                                    struct lw_text_out out)
{
    lw_mutex_lock(&graph->lock);
    enum labwire_status filled = lw_copy_text(out, log->text);
    lw_mutex_unlock(&graph->lock);
    return explained(graph, filled);
}

int32_t labwire_messages(labwire_graph graph, char *text, int32_t capacity, int32_t *needed)
{
    LW_WITH_GRAPH(graph,
                  give_log(open, &open->messages, (struct lw_text_out){text, capacity, needed}));
}

int32_t labwire_answer(labwire_graph graph, char *text, int32_t capacity, int32_t *needed)
{
    LW_WITH_GRAPH(graph,
                  give_log(open, &open->answer, (struct lw_text_out){text, capacity, needed}));
}

// A failure of this call is not noted, since that would replace the reason that the caller wants.
static enum labwire_status give_reason(struct lw_run_object *graph, struct lw_text_out out)
{
    lw_mutex_lock(&graph->lock);
    enum labwire_status filled = lw_copy_text(out, graph->why.text);
    lw_mutex_unlock(&graph->lock);
    return filled;
}

static int32_t ask_reason(labwire_graph graph, struct lw_text_out out)
{
    LW_WITH_GRAPH(graph, give_reason(open, out));
}

int32_t labwire_why(labwire_graph graph, char *text, int32_t capacity, int32_t *needed)
{
    struct lw_text_out out = {text, capacity, needed};
    int32_t status = ask_reason(graph, out);
    if (status == LABWIRE_BAD_HANDLE)
        lw_copy_text(out, "the graph is closed, or was never opened");
    return status;
}

static enum labwire_status give_progress(struct lw_run_object *graph, double *figures,
                                         int32_t count, struct lw_text_out loop)
{
    if (count < 0 || (!figures && count > 0))
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT,
                          "the figures are NULL, or their count negative");
    struct lw_progress *progress = &graph->progress;
    lw_mutex_lock(&progress->lock);
    double now = lw_clock_seconds();
    const double all[LABWIRE_FIGURE_COUNT] = {
        [LABWIRE_SECONDS] = progress->began > 0 ? now - progress->began : 0,
        [LABWIRE_ITERATIONS] = (double)progress->iterations,
        [LABWIRE_LENGTH] = (double)progress->length,
        [LABWIRE_LOOP_SECONDS] = progress->loop[0] ? now - progress->loop_began : 0,
        [LABWIRE_FILES] = (double)progress->files,
        [LABWIRE_FILES_DONE] = (double)progress->files_done,
        [LABWIRE_MPI_RANK] = progress->rank,
    };
    lw_copy_text(loop, progress->loop);
    lw_mutex_unlock(&progress->lock);
    for (int32_t i = 0; i < count; i++)
        figures[i] = i < LABWIRE_FIGURE_COUNT ? all[i] : 0;
    return LABWIRE_OK;
}

int32_t labwire_progress(labwire_graph graph, double *figures, int32_t count, char *loop,
                         int32_t capacity)
{
    LW_WITH_GRAPH(graph,
                  give_progress(open, figures, count, (struct lw_text_out){loop, capacity, NULL}));
}

static enum labwire_status give_kernel(const struct lw_run_object *graph, struct lw_text_out out)
{
    const struct lw_runtime *runtime = graph->runtime;
    return lw_copy_text(out, runtime ? runtime->running_kernel : NULL);
}

int32_t labwire_running_kernel(labwire_graph graph, char *text, int32_t capacity)
{
    LW_WITH_GRAPH(graph, give_kernel(open, (struct lw_text_out){text, capacity, NULL}));
}
