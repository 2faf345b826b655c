#include "api/runner.h"

#include <pthread.h>
#include <stdlib.h>

#include "api/each_ranks.h"
#include "api/fit.h"
#include "api/report_file.h"
#include "api/summary.h"
#include "base/clock.h"
#include "base/host_limits.h"
#include "run/report.h"

// More cores than this read a file no faster.
enum {
    MOST_CORES = 16
};

struct lw_runner {
    struct lw_options options;
    struct lw_cancel *stop;
    struct lw_depot depot;
    struct lw_means means;

    bool has_started, has_ended;
    enum labwire_status status; // the worst so far
    struct lw_execution execution;
    struct lw_each each;
    struct lw_relay relay;    // of `each` under MPI
    bool awaits_others;       // its own files have ended
    struct lw_error obstacle; // that the options point to
    json_t *report;
    json_t *outcome;         // of rank 0, which is that of every rank; NULL without them
    struct lw_error spoiler; // what failed after the graph's own end, if its code is not 0

    pthread_mutex_t lock; // of what follows
    struct lw_progress progress;
    double began, loop_began;
};

// The caller's thread needs a core of its own and, where there are many, so do the two that start
// the reads: a worker that is put off its core holds up a whole block.
static size_t count_workers(void)
{
    size_t cores = lw_core_count();
    cores = cores < MOST_CORES ? cores : MOST_CORES;
    return cores - 1 - 2 * cores / MOST_CORES;
}

// Rank 0 speaks and reports for all. With too little, a rank still takes part, to tell the others.
static void join_ranks(struct lw_runner *run)
{
    struct lw_options *options = &run->options;
    options->ranks = lw_ranks_open(run->stop, &run->obstacle);
    run->means.pool = options->ranks ? lw_pool_create(count_workers(), &run->obstacle) : NULL;
    options->obstacle = run->means.pool ? NULL : run->obstacle.message;
    run->progress.rank = options->ranks ? options->ranks->rank : 0;
    if (run->progress.rank == 0)
        return;
    options->report = options->trace = NULL;
    options->listen = options->each ? lw_relay_listen : NULL;
    options->context = &run->relay;
}

struct lw_runner *lw_runner_create(const struct lw_options *options, struct lw_cancel *stop)
{
    struct lw_error error;
    struct lw_runner *run = calloc(1, sizeof *run);
    if (!(run || lw_fail_memory(&error))) {
        lw_tell(options, LABWIRE_ERROR, "error: %s", error.message);
        return NULL;
    }
    run->options = *options;
    run->began = lw_clock_seconds();
    pthread_mutex_init(&run->lock, NULL);
    run->means.stop = run->stop = stop;
    run->means.depot = options->each ? &run->depot : NULL;
    if (options->mpi)
        join_ranks(run);
    else
        run->means.pool = lw_pool_create(count_workers(), &error);
    if (run->means.pool || options->mpi)
        return run;
    lw_tell(options, LABWIRE_ERROR, "error %d: %s", error.code, error.message);
    lw_runner_destroy(run);
    return NULL;
}

static void note_status(struct lw_runner *run, enum labwire_status status)
{
    run->status = status > run->status ? status : run->status;
}

static void spoil(struct lw_runner *run, const struct lw_error *error)
{
    lw_tell(&run->options, LABWIRE_ERROR, "error: %s", error->message);
    run->spoiler = *error;
    note_status(run, error->device_lost ? LABWIRE_DEVICE_LOST : LABWIRE_FAILED);
}

static bool start_next_file(struct lw_runner *run)
{
    const struct lw_each *each = &run->each;
    if (each->current >= each->files.count || run->status == LABWIRE_DEVICE_LOST ||
        lw_cancel_requested(run->stop)) {
        run->awaits_others = true;
        return run->options.ranks && lw_relay_end(&run->relay, &run->each);
    }
    const struct lw_each_file *file = &each->files.items[each->current];
    lw_tell(&run->options, LABWIRE_NOTE, "file %zu of %zu: %s", each->current + 1,
            each->files.count, file->path);
    struct lw_options options = each->front.options;
    options.report = NULL;
    lw_execution_start(&run->execution, &options, file->setting, &run->means);
    if (run->execution.run && !run->depot.shelves)
        lw_tell_devices(&run->execution);
    return true;
}

// Until its path is checked, the report might land on a file of the graph.
static bool may_report(const struct lw_runner *run)
{
    const struct lw_front *front = run->options.each ? &run->each.front : &run->execution.front;
    return run->options.report && front->checked.can_report;
}

// A check may take long, so an earlier run's report is marked before it.
static bool start(struct lw_runner *run)
{
    run->has_started = true;
    bool is_marked = run->options.report && lw_report_file_is_old(&run->options);
    if (is_marked)
        lw_report_file_begin(&run->options);
    if (run->options.each)
        run->status = lw_each_open(&run->each, &run->options, run->stop);
    else
        lw_execution_start(&run->execution, &run->options, NULL, &run->means);
    if (!is_marked && may_report(run))
        lw_report_file_begin(&run->options);
    if (run->options.each)
        return start_next_file(run);
    if (run->execution.run)
        lw_tell_devices(&run->execution);
    if (run->execution.team)
        lw_tell_split(&run->execution);
    return true;
}

static bool go_on(struct lw_runner *run)
{
    if (run->awaits_others)
        return lw_relay_await(&run->relay, &run->each);
    if (run->options.each && run->options.ranks)
        lw_relay_poll(&run->relay, &run->each);
    if (lw_execution_step(&run->execution))
        return true;
    enum labwire_status status = lw_execution_status(&run->execution);
    note_status(run, status);
    if (run->execution.run)
        lw_tell_summary(&run->execution);
    if (!run->options.each)
        return false;
    json_t *report = lw_execution_report(&run->execution);
    if (run->options.ranks)
        lw_relay_enter(&run->relay, &run->each, status, report);
    else
        lw_each_enter(&run->each, run->each.current, status, report);
    run->each.current += run->each.stride;
    lw_execution_close(&run->execution);
    return start_next_file(run);
}

static void note_progress(struct lw_runner *run)
{
    const struct lw_run *current = run->execution.run;
    const struct lw_pipeline *pipeline = current && current->in_loop ? &current->pipeline : NULL;
    struct lw_progress *progress = &run->progress;
    pthread_mutex_lock(&run->lock);
    progress->files = run->each.files.count;
    progress->files_done = run->each.ended;
    if (!pipeline) {
        progress->loop[0] = '\0';
    } else if (!progress->loop[0]) {
        snprintf(progress->loop, sizeof progress->loop, "%s", pipeline->loop->id);
        progress->length = pipeline->length < INT64_MAX ? pipeline->length : 0;
        run->loop_began = lw_clock_seconds();
    }
    progress->iterations = pipeline ? pipeline->iterations_committed : 0;
    pthread_mutex_unlock(&run->lock);
}

bool lw_runner_step(struct lw_runner *run)
{
    if (run->has_ended)
        return false;
    run->has_ended = !(run->has_started ? go_on(run) : start(run));
    note_progress(run);
    return !run->has_ended;
}

struct lw_progress lw_runner_progress(struct lw_runner *run)
{
    pthread_mutex_lock(&run->lock);
    struct lw_progress progress = run->progress;
    double now = lw_clock_seconds();
    progress.seconds = now - run->began;
    progress.loop_seconds = progress.loop[0] ? now - run->loop_began : 0;
    pthread_mutex_unlock(&run->lock);
    return progress;
}

bool lw_runner_is_planned(const struct lw_runner *run)
{
    return run->execution.run || run->options.each;
}

struct lw_endpoints lw_runner_connectors(const struct lw_runner *run)
{
    const struct lw_run *current = run->execution.run;
    return current ? current->endpoints : (struct lw_endpoints){0};
}

bool lw_runner_is_connected(const struct lw_runner *run)
{
    const struct lw_run *current = run->execution.run;
    return current && lw_run_is_connected(current);
}

const char *lw_runner_kernel(const struct lw_runner *run)
{
    const struct lw_machine *machine = run->means.machine;
    return machine ? machine->running_kernel : NULL;
}

static void step_to_end(struct lw_runner *run)
{
    bool more = true;
    while (more)
        more = lw_runner_step(run);
}

static void write_trace(struct lw_runner *run)
{
    const struct lw_machine *machine = run->means.machine;
    if (!run->options.trace || !machine)
        return;
    if (machine->timing.trace_lost > 0)
        lw_tell(&run->options, LABWIRE_WARNING, "warning: the trace holds only the first %d events",
                LW_MOST_TRACED);
    struct lw_error error;
    if (!lw_trace_write(machine, run->execution.began, run->options.trace, &error))
        spoil(run, &error);
}

static void write_report(struct lw_runner *run)
{
    run->report =
        run->options.each ? json_incref(run->each.reports) : lw_execution_report(&run->execution);
    if (!may_report(run))
        return;
    json_t *cause = run->status == LABWIRE_OK ? NULL : lw_runner_cluster(run);
    struct lw_error error;
    if (!lw_report_file_write(&run->options, run->report, cause, &error))
        spoil(run, &error);
    json_decref(cause);
}

static void leave_ranks(struct lw_runner *run)
{
    if (!run->options.ranks)
        return;
    run->outcome = lw_ranks_close(run->options.ranks, json_pack("{si so*}", "status", run->status,
                                                                "cluster", lw_runner_cluster(run)));
    run->status = (enum labwire_status)lw_number_in(run->outcome, "status");
    run->options.ranks = NULL;
}

enum labwire_status lw_runner_finish(struct lw_runner *run)
{
    step_to_end(run);
    struct lw_error error;
    if (!lw_depot_clear(&run->depot, &error) && run->status != LABWIRE_DEVICE_LOST)
        spoil(run, &error);
    note_status(run, run->relay.worst);
    lw_each_tell_summary(&run->each);
    write_report(run);
    write_trace(run);
    leave_ranks(run);
    return run->status;
}

const json_t *lw_runner_report(const struct lw_runner *run)
{
    return run->report;
}

json_t *lw_runner_cluster(const struct lw_runner *run)
{
    if (run->outcome)
        return json_incref(json_object_get(run->outcome, "cluster"));
    bool is_list = json_is_array(run->report);
    json_t *warning = NULL;
    for (size_t i = 0; i < (is_list ? json_array_size(run->report) : 1); i++) {
        const json_t *report = is_list ? json_array_get(run->report, i) : run->report;
        json_t *error = json_object_get(report, "error");
        if (json_is_true(json_object_get(error, "status")))
            return json_incref(error);
        warning = warning ? warning : json_array_get(json_object_get(report, "warnings"), 0);
    }
    if (run->spoiler.code == 0)
        return json_incref(warning);
    return json_pack("{sbsiso?}", "status", true, "code", run->spoiler.code, "source",
                     lw_json_text(run->spoiler.message));
}

enum labwire_status lw_runner_fit(struct lw_runner *run, const char *control, char **record)
{
    run->has_ended = true;
    return lw_fit(&run->options, control, &run->means, record);
}

void lw_runner_destroy(struct lw_runner *run)
{
    if (!run)
        return;
    if ((run->has_started || run->options.ranks) && !run->has_ended) {
        lw_cancel_request(run->stop);
        step_to_end(run);
    }
    leave_ranks(run);
    json_decref(run->outcome);
    json_decref(run->relay.messages);
    struct lw_error unheard; // the caller has not asked for the outcome
    json_decref(run->report);
    lw_execution_close(&run->execution);
    lw_each_close(&run->each);
    lw_depot_clear(&run->depot, &unheard);
    lw_pool_destroy(run->means.pool);
    pthread_mutex_destroy(&run->lock);
    free(run);
}
