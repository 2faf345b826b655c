// Checks, starts, stops and waits for a graph.
#include <math.h>
#include <sched.h>

#include "api/authoring.h"
#include "api/graph.h"

// With the lock held.
static void begin(struct lw_open_graph *graph, enum lw_stage stage)
{
    graph->stage = stage;
    graph->worker = pthread_self();
    graph->message_bytes = 0;
}

static void advance(struct lw_open_graph *graph, enum lw_stage stage)
{
    pthread_mutex_lock(&graph->lock);
    graph->stage = stage;
    graph->was_ready |= stage == LW_STAGE_READY;
    pthread_cond_broadcast(&graph->changed);
    pthread_mutex_unlock(&graph->lock);
}

// Takes over `cluster`.
static void conclude(struct lw_open_graph *graph, enum labwire_status outcome, json_t *cluster,
                     enum lw_stage stage)
{
    pthread_mutex_lock(&graph->lock);
    json_decref(graph->cluster);
    graph->cluster = cluster;
    graph->outcome = outcome;
    pthread_mutex_unlock(&graph->lock);
    advance(graph, stage);
}

// Gives the outcome, with the cluster's source as its reason.
static enum labwire_status explain_outcome(struct lw_open_graph *graph)
{
    struct lw_phrase source = {""};
    pthread_mutex_lock(&graph->lock);
    enum labwire_status outcome = graph->outcome;
    const char *text = json_string_value(json_object_get(graph->cluster, "source"));
    lw_phrase_add(&source, "%s", text ? text : "the host is out of memory or threads");
    pthread_mutex_unlock(&graph->lock);
    return outcome == LABWIRE_OK ? outcome : lw_decline(graph, outcome, "%s", source.text);
}

static enum labwire_status check(struct lw_open_graph *graph)
{
    enum labwire_status status = lw_lock_before_start(graph, "labwire_check");
    if (status != LABWIRE_OK)
        return status;
    begin(graph, LW_STAGE_CHECKING);
    pthread_mutex_unlock(&graph->lock);
    json_t *cluster = NULL;
    struct lw_habits habits = lw_suspend_habits();
    status = lw_check_graph(&graph->options, &cluster);
    lw_resume_habits(&habits);
    conclude(graph, status, cluster, LW_STAGE_OPEN);
    return explain_outcome(graph);
}

int32_t labwire_check(labwire_graph graph)
{
    LW_WITH_GRAPH(graph, check(open));
}

static bool has_input(struct lw_endpoints connectors)
{
    LW_EACH (connector, connectors)
        if (connector->is_input)
            return true;
    return false;
}

// A graph that was refused has no connectors, and its end is what labwire_start waits for.
static void step_to_end(struct lw_open_graph *graph, struct lw_runner *runner)
{
    if (!lw_runner_step(runner) || !lw_runner_is_planned(runner))
        return;
    graph->connectors = lw_runner_connectors(runner);
    advance(graph, has_input(graph->connectors) ? LW_STAGE_PLANNED : LW_STAGE_READY);
    while (lw_runner_step(runner))
        if (graph->stage == LW_STAGE_PLANNED && lw_runner_is_connected(runner))
            advance(graph, LW_STAGE_READY);
}

static void work(struct lw_open_graph *graph)
{
    struct lw_habits habits = lw_suspend_habits();
    struct lw_runner *runner = lw_runner_create(&graph->options, &graph->stop);
    graph->runner = runner;
    if (runner)
        step_to_end(graph, runner);
    enum labwire_status outcome = runner ? lw_runner_finish(runner) : LABWIRE_FAILED;
    conclude(graph, outcome, runner ? lw_runner_cluster(runner) : NULL, LW_STAGE_ENDED);
    lw_resume_habits(&habits);
}

// With a working directory of its own, its files stay where they were when the program moves on.
static void *work_apart(void *graph)
{
    (void)unshare(CLONE_FS); // a sandbox may forbid it
    work(graph);
    return NULL;
}

static enum labwire_status run(struct lw_open_graph *graph)
{
    enum labwire_status status = lw_lock_before_start(graph, "labwire_run");
    if (status != LABWIRE_OK)
        return status;
    begin(graph, LW_STAGE_STARTING);
    pthread_mutex_unlock(&graph->lock);
    work(graph);
    return explain_outcome(graph);
}

int32_t labwire_run(labwire_graph graph)
{
    LW_WITH_GRAPH(graph, run(open));
}

// Called with the lock held, and frees it. Gives the stage that the graph has by then.
static enum lw_stage await_stage(struct lw_open_graph *graph, enum lw_stage wanted, double deadline)
{
    for (bool in_time = true; graph->stage < wanted && in_time;)
        in_time = lw_condition_wait(&graph->changed, &graph->lock, deadline);
    enum lw_stage stage = graph->stage;
    pthread_mutex_unlock(&graph->lock);
    return stage;
}

static enum labwire_status start(struct lw_open_graph *graph)
{
    enum labwire_status status = lw_lock_before_start(graph, "labwire_start");
    if (status != LABWIRE_OK)
        return status;
    begin(graph, LW_STAGE_STARTING);
    graph->options.has_host = true;
    graph->has_own_thread = lw_thread_start(&graph->worker, work_apart, graph) == 0;
    if (graph->has_own_thread) {
        await_stage(graph, LW_STAGE_READY, INFINITY);
        return graph->was_ready ? LABWIRE_OK : explain_outcome(graph);
    }
    graph->options.has_host = false;
    graph->stage = LW_STAGE_OPEN;
    pthread_mutex_unlock(&graph->lock);
    return lw_decline(graph, LABWIRE_EXHAUSTED, "the system cannot start a thread");
}

int32_t labwire_start(labwire_graph graph)
{
    LW_WITH_GRAPH(graph, start(open));
}

int32_t labwire_stop(labwire_graph graph)
{
    LW_WITH_GRAPH(graph, (lw_cancel_request(&open->stop), LABWIRE_OK));
}

static enum labwire_status await_end(struct lw_open_graph *graph, int32_t timeout)
{
    if (graph->stage < LW_STAGE_STARTING)
        return lw_decline(graph, LABWIRE_OUT_OF_ORDER, "labwire_wait came before the start");
    if (lw_is_listener(graph))
        return lw_decline(graph, LABWIRE_OUT_OF_ORDER, "a listener cannot wait for its own graph");
    pthread_mutex_lock(&graph->lock);
    if (await_stage(graph, LW_STAGE_ENDED, lw_deadline_in(timeout)) == LW_STAGE_ENDED)
        return explain_outcome(graph);
    return lw_decline(graph, LABWIRE_TIMEOUT, "the run did not end within %d ms%s", timeout,
                      lw_holdup(graph, NULL).text);
}

int32_t labwire_wait(labwire_graph graph, int32_t timeout)
{
    LW_WITH_GRAPH(graph, await_end(open, timeout));
}
