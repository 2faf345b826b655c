// Runs a graph, once or for each file of a batch, and the calls that start, stop and wait for that.
#include <math.h>

#include "api/run_object.h"
#include "os/thread.h"

static void note_progress(struct lw_run_object *graph)
{
    const struct lw_run *run = graph->instance.run;
    const struct lw_pipeline *pipeline = run && run->in_loop ? &run->pipeline : NULL;
    struct lw_progress *progress = &graph->progress;
    lw_mutex_lock(&progress->lock);
    progress->files = graph->each.files.count;
    progress->files_done = graph->each.ended;
    if (!pipeline) {
        progress->loop[0] = '\0';
    } else if (!progress->loop[0]) {
        snprintf(progress->loop, sizeof progress->loop, "%s", pipeline->loop->id);
        progress->length = pipeline->length < INT64_MAX ? pipeline->length : 0;
        progress->loop_began = lw_clock_seconds();
    }
    progress->iterations = pipeline ? pipeline->iterations_committed : 0;
    lw_mutex_unlock(&progress->lock);
}

// Hands the Inputs and Outputs to the program. With an Input, labwire_start waits for its loop.
static void publish_endpoints(struct lw_run_object *graph)
{
    enum lw_stage stage = LW_STAGE_READY;
    if (graph->instance.run)
        graph->endpoints = graph->instance.run->endpoints;
    LW_EACH (endpoint, graph->endpoints)
        stage = endpoint->is_input ? LW_STAGE_PLANNED : stage;
    lw_advance(graph, stage);
}

// If the only instance was refused, the end of the run is what labwire_start waits for.
static enum labwire_status run_instance(struct lw_run_object *graph)
{
    const struct lw_instance *instance = &graph->instance;
    if (instance->run && !graph->device_cache.devices)
        lw_tell_devices(graph);
    if (instance->team)
        lw_tell_split(graph);
    note_progress(graph);
    if (graph->stage == LW_STAGE_STARTING && (instance->run || graph->options.each))
        publish_endpoints(graph);
    while (lw_instance_step(graph)) {
        note_progress(graph);
        if (graph->stage == LW_STAGE_PLANNED && lw_run_is_connected(instance->run))
            lw_advance(graph, LW_STAGE_READY);
        if (graph->ranks && graph->options.each && lw_ranks_poll(graph->ranks))
            lw_each_receive_outcomes(graph);
    }
    if (instance->run)
        lw_tell_summary(graph);
    note_progress(graph);
    enum labwire_status status = lw_instance_status(instance);
    graph->status = MAX(graph->status, status);
    return status;
}

// Rank 0 waits for the files of the other ranks.
static void join_batches(struct lw_run_object *graph)
{
    struct lw_ranks *ranks = graph->ranks;
    if (ranks->rank > 0) {
        lw_each_send_end(graph);
        return;
    }
    for (double since = lw_clock_seconds(); graph->each.ended_ranks < ranks->size - 1;) {
        lw_ranks_nap(ranks, since);
        lw_each_receive_outcomes(graph);
        note_progress(graph);
    }
}

// The files are dealt to the ranks in turn.
static void run_batch(struct lw_run_object *graph)
{
    struct lw_each *each = &graph->each;
    int rank = graph->ranks ? graph->ranks->rank : 0;
    size_t stride = graph->ranks ? (size_t)graph->ranks->size : 1;
    for (size_t file = (size_t)rank; file < each->files.count; file += stride) {
        if (graph->status == LABWIRE_DEVICE_LOST || lw_cancel_requested(&graph->stop))
            break;
        lw_tell(graph, LABWIRE_NOTE, "file %zu of %zu: %s", file + 1, each->files.count,
                each->files.items[file].path);
        lw_instance_open(graph, LW_GOAL_RUN, each->files.items[file].setting);
        enum labwire_status status = run_instance(graph);
        struct lw_each_outcome outcome = {file, rank, status, lw_instance_report(&graph->instance)};
        if (rank > 0)
            lw_each_send_outcome(graph, &outcome);
        lw_each_enter(graph, &outcome);
        json_array_clear(each->unsent);
        lw_instance_close(graph);
        note_progress(graph);
    }
    if (graph->ranks)
        join_batches(graph);
}

// Until its path is checked, the report might land on a file of the graph.
static bool may_report(const struct lw_run_object *graph)
{
    return graph->options.report &&
           (graph->options.each ? graph->each.can_report : graph->instance.checked.can_report);
}

// A check may take long, so an earlier run's report is marked before it.
static void check_and_run(struct lw_run_object *graph)
{
    const struct lw_options *options = &graph->options;
    bool is_marked = lw_report_file_is_old(options);
    if (is_marked)
        lw_report_file_begin(options);
    graph->status = options->each ? lw_each_open(graph, &graph->stop)
                                  : lw_instance_open(graph, LW_GOAL_RUN, NULL);
    if (!is_marked && may_report(graph))
        lw_report_file_begin(options);
    if (options->each)
        run_batch(graph);
    else
        run_instance(graph);
}

// A new reference to the run's first error, or else to its first warning; NULL for none.
static json_t *first_cluster(const struct lw_run_object *graph)
{
    bool is_list = json_is_array(graph->report);
    json_t *warning = NULL;
    for (size_t i = 0; i < (is_list ? json_array_size(graph->report) : 1); i++) {
        const json_t *report = is_list ? json_array_get(graph->report, i) : graph->report;
        json_t *error = json_object_get(report, "error");
        if (json_is_true(json_object_get(error, "status")))
            return json_incref(error);
        warning = warning ? warning : json_array_get(json_object_get(report, "warnings"), 0);
    }
    return json_incref(graph->failure ? graph->failure : warning);
}

// Tells a failure that comes after the run's last step.
static void fail_late(struct lw_run_object *graph, const struct lw_error *error)
{
    lw_tell_failure(graph, error->code, "%s", error->message);
    graph->status = MAX(graph->status, error->device_lost ? LABWIRE_DEVICE_LOST : LABWIRE_FAILED);
}

static void write_report(struct lw_run_object *graph)
{
    graph->report = graph->options.each ? json_incref(graph->each.reports)
                                        : lw_instance_report(&graph->instance);
    if (!may_report(graph))
        return;
    json_t *cause = graph->status == LABWIRE_OK ? NULL : first_cluster(graph);
    struct lw_error error;
    if (!lw_report_file_write(&graph->options, graph->report, cause, &error))
        fail_late(graph, &error);
    json_decref(cause);
}

static void write_trace(struct lw_run_object *graph)
{
    const struct lw_runtime *runtime = graph->runtime;
    if (!graph->options.trace || !runtime)
        return;
    if (runtime->timing.trace_lost > 0)
        lw_tell(graph, LABWIRE_WARNING, "warning: the trace holds only the first %d events",
                LW_MOST_TRACED);
    struct lw_error error;
    if (!lw_trace_write(runtime, graph->instance.began, graph->options.trace, &error))
        fail_late(graph, &error);
}

static void finish(struct lw_run_object *graph)
{
    struct lw_error error;
    if (!lw_device_cache_clear(&graph->device_cache, &error) &&
        graph->status != LABWIRE_DEVICE_LOST)
        fail_late(graph, &error);
    graph->status = MAX(graph->status, graph->each.worst);
    lw_each_tell_summary(graph);
    write_report(graph);
    write_trace(graph);
}

// Rank 0 reports for all. A rank that lacks something still takes part, to tell the others.
static void join_ranks(struct lw_run_object *graph)
{
    struct lw_error error;
    graph->ranks = lw_ranks_open(&graph->stop, &error);
    if (!graph->ranks || !lw_start_pool(graph, &error))
        graph->obstacle = error;
    if (graph->ranks && graph->ranks->rank > 0)
        graph->options.report = graph->options.trace = NULL;
}

// Every rank ends with rank 0's status and error cluster. Takes over this rank's cluster, and
// returns rank 0's.
static json_t *leave_ranks(struct lw_run_object *graph, json_t *cluster)
{
    json_t *outcome = lw_ranks_close(
        graph->ranks, json_pack("{si so*}", "status", graph->status, "cluster", cluster));
    graph->ranks = NULL;
    graph->status = (enum labwire_status)lw_number_in(outcome, "status");
    cluster = json_incref(json_object_get(outcome, "cluster"));
    json_decref(outcome);
    return cluster;
}

static void work(struct lw_run_object *graph)
{
    struct lw_numerics numerics = lw_numerics_reset();
    double began = lw_clock_seconds();
    graph->diagnostics.arena = lw_arena_create();
    struct lw_error error;
    if (graph->options.mpi)
        join_ranks(graph);
    if (graph->options.mpi || lw_start_pool(graph, &error)) {
        lw_mutex_lock(&graph->progress.lock);
        graph->progress.began = began;
        graph->progress.rank = graph->ranks ? graph->ranks->rank : 0;
        lw_mutex_unlock(&graph->progress.lock);
        check_and_run(graph);
        finish(graph);
    } else {
        lw_tell_error(graph, &error);
        graph->status = LABWIRE_FAILED;
    }
    json_t *cluster = first_cluster(graph);
    if (graph->ranks)
        cluster = leave_ranks(graph, cluster);
    lw_conclude(graph, LW_STAGE_ENDED, graph->status, cluster);
    lw_numerics_restore(&numerics);
}

static enum labwire_status run(struct lw_run_object *graph)
{
    enum labwire_status status = lw_lock_and_begin(graph, "labwire_run", LW_STAGE_STARTING);
    if (status != LABWIRE_OK)
        return status;
    lw_mutex_unlock(&graph->lock);
    work(graph);
    return lw_give_outcome(graph);
}

int32_t labwire_run(labwire_graph graph)
{
    LW_WITH_GRAPH(graph, run(open));
}

// The thread keeps its working directory, so that the run's paths survive the program's chdir.
static void *work_in_own_thread(void *graph)
{
    lw_thread_keep_directory();
    work(graph);
    return NULL;
}

// Call with the lock held, which it releases. Returns the stage that the graph has by then.
static enum lw_stage await_stage(struct lw_run_object *graph, enum lw_stage wanted, double deadline)
{
    for (bool in_time = true; graph->stage < wanted && in_time;)
        in_time = lw_condition_wait(&graph->changed, &graph->lock, deadline);
    enum lw_stage stage = graph->stage;
    lw_mutex_unlock(&graph->lock);
    return stage;
}

static enum labwire_status start(struct lw_run_object *graph)
{
    enum labwire_status status = lw_lock_and_begin(graph, "labwire_start", LW_STAGE_STARTING);
    if (status != LABWIRE_OK)
        return status;
    graph->has_own_thread = true;
    if (lw_thread_start(&graph->worker, work_in_own_thread, graph) == 0) {
        await_stage(graph, LW_STAGE_READY, INFINITY);
        return graph->was_ready ? LABWIRE_OK : lw_give_outcome(graph);
    }
    graph->has_own_thread = false;
    graph->stage = LW_STAGE_OPEN;
    lw_mutex_unlock(&graph->lock);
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

static enum labwire_status await_end(struct lw_run_object *graph, int32_t timeout)
{
    if (graph->stage < LW_STAGE_STARTING)
        return lw_decline(graph, LABWIRE_OUT_OF_ORDER, "labwire_wait came before the start");
    if (lw_is_listener(graph))
        return lw_decline(graph, LABWIRE_OUT_OF_ORDER, "a listener cannot wait for its own graph");
    lw_mutex_lock(&graph->lock);
    if (await_stage(graph, LW_STAGE_ENDED, lw_deadline_in(timeout)) == LW_STAGE_ENDED)
        return lw_give_outcome(graph);
    return lw_decline(graph, LABWIRE_TIMEOUT, "the run did not end within %d ms%s", timeout,
                      lw_timeout_reason(graph, NULL).text);
}

int32_t labwire_wait(labwire_graph graph, int32_t timeout)
{
    LW_WITH_GRAPH(graph, await_end(open, timeout));
}

static enum labwire_status refuse(struct lw_run_object *graph, const char *reason)
{
    if (!reason)
        return lw_decline(graph, LABWIRE_BAD_ARGUMENT, "the reason is NULL");
    enum labwire_status status = lw_lock_before_start(graph, "labwire_refuse");
    if (status != LABWIRE_OK)
        return status;
    struct lw_numerics numerics = lw_numerics_reset();
    lw_report_file_refuse(&graph->options, reason);
    lw_numerics_restore(&numerics);
    lw_mutex_unlock(&graph->lock);
    return LABWIRE_OK;
}

int32_t labwire_refuse(labwire_graph graph, const char *reason)
{
    LW_WITH_GRAPH(graph, refuse(open, reason));
}
