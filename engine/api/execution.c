#include "api/execution.h"

#include "api/record.h"
#include "api/summary.h"
#include "base/clock.h"
#include "run/report.h"

static void tell_note(void *context, const char *text)
{
    lw_tell(context, LABWIRE_NOTE, "%s", text);
}

static void guard_output(void *context, const struct lw_step *step, bool begins)
{
    const struct lw_front *front = context;
    const char *path = front->checked.order.items[step->index]->inferred.path;
    if (path && path[0] == '-' && !path[1])
        front->options.listen(front->options.context,
                              begins ? LABWIRE_WILL_PRINT : LABWIRE_HAS_PRINTED, "");
}

static void refuse_connectors(struct lw_front *front, const struct lw_plan *plan)
{
    LW_EACH (item, plan->program.instructions) {
        const struct lw_step *step = (*item)->step;
        if (!lw_instruction_connection(*item))
            continue;
        lw_diagnose(&front->diagnostics, step->at,
                    "%s '%s' has no program to %s, and no Subgraph calls this file",
                    step->type_name, step->id,
                    (*item)->action == LW_ACTION_READ ? "push to it" : "pull from it");
        lw_diagnose_fix(&front->diagnostics,
                        "name this file in a Subgraph node of another graph, or have a program "
                        "call labwire_start, with no 'each'");
    }
}

static enum labwire_status check_devices(struct lw_front *front, const struct lw_plan *plan)
{
    size_t told = front->diagnostics.list.count;
    LW_EACH (device, plan->program.resources) {
        const struct lw_binding *binding = plan->bindings[(*device)->index];
        if (!binding || !binding->is_unable)
            continue;
        lw_diagnose_as(&front->diagnostics, LW_SEVERITY_DATA, binding->error.code,
                       (struct lw_position){0}, binding->error.message);
        lw_diagnose_fix(&front->diagnostics, "name another device, or let 'auto' choose one");
    }
    return told == front->diagnostics.list.count ? LABWIRE_OK
                                                 : lw_front_tell_from(front, told, false);
}

static bool is_split(const struct lw_options *options)
{
    return options->ranks && !options->each;
}

static void plan(void *context)
{
    struct lw_execution *execution = context;
    struct lw_front *front = &execution->front;
    struct lw_means *means = execution->means;
    execution->start_status = LABWIRE_REFUSED;
    if (front->is_rehearsal && !lw_front_knows_shapes(front))
        return;
    size_t told = front->diagnostics.list.count;
    struct lw_plan *plan = lw_front_plan(front);
    if (is_split(&front->options))
        lw_split_check(plan, &front->diagnostics);
    else if (!front->is_rehearsal && (!front->options.has_host || front->options.each))
        refuse_connectors(front, plan);
    if (front->record)
        lw_record_check_devices(front, plan);
    execution->start_status = lw_front_tell_from(front, told, true);
    if (execution->start_status == LABWIRE_OK)
        execution->start_status = check_devices(front, plan);
    if (execution->start_status != LABWIRE_OK)
        return;
    if (front->is_rehearsal)
        lw_rehearsal_arrange(plan);
    execution->run = lw_run_create(plan, means->pool, means->stop);
    struct lw_executor *executor = &execution->run->executor;
    executor->is_rehearsal = front->is_rehearsal;
    executor->streams.needs_whole_run = front->options.each != NULL;
    executor->machine.listener = (struct lw_listener){tell_note, &front->options};
    executor->machine.depot = means->depot;
    if (front->options.listen && !front->is_rehearsal)
        executor->write_hook = (struct lw_write_hook){guard_output, front};
    if (is_split(&front->options))
        execution->team = lw_team_create(front->options.ranks, plan, execution->run);
    means->machine = &executor->machine;
}

static bool open_execution(struct lw_execution *execution, const struct lw_options *options,
                           const char *setting, struct lw_means *means)
{
    *execution = (struct lw_execution){
        .means = means, .began = lw_clock_seconds(), .start_status = LABWIRE_FAILED};
    bool opened = lw_front_open(&execution->front, options);
    execution->front.setting = setting;
    return opened;
}

static void check_and_plan(struct lw_execution *execution, const struct lw_cancel *stop)
{
    execution->start_status = lw_front_check(&execution->front, stop);
    if (execution->start_status == LABWIRE_OK &&
        !lw_front_guard(&execution->front, plan, execution))
        execution->start_status = LABWIRE_FAILED;
}

void lw_execution_start(struct lw_execution *execution, const struct lw_options *options,
                        const char *setting, struct lw_means *means)
{
    if (open_execution(execution, options, setting, means))
        check_and_plan(execution, means->stop);
    if (is_split(options))
        execution->start_status = lw_front_agree(&execution->front, execution->start_status,
                                                 execution->team ? execution->team->outline : 0);
    if (execution->start_status != LABWIRE_OK) {
        execution->run = NULL;
        execution->team = NULL;
        means->machine = NULL;
    }
}

void lw_execution_rehearse(struct lw_execution *execution, const struct lw_options *options,
                           const char *setting, struct lw_means *means)
{
    if (!open_execution(execution, options, setting, means))
        return;
    execution->front.is_rehearsal = true;
    check_and_plan(execution, NULL);
}

bool lw_execution_step(struct lw_execution *execution)
{
    if (!execution->run ||
        !(execution->team ? lw_team_step(execution->team) : lw_run_step(execution->run)))
        return false;
    const struct lw_ledger *ledger = &execution->run->executor.ledger;
    for (; execution->warnings_told < ledger->warning_count; execution->warnings_told++)
        lw_tell_cluster(&execution->front.options,
                        &ledger->warnings[execution->warnings_told].first);
    return true;
}

enum labwire_status lw_execution_status(const struct lw_execution *execution)
{
    if (!execution->run)
        return execution->start_status;
    const struct lw_ledger *ledger = &execution->run->executor.ledger;
    if (ledger->error_count == 0)
        return LABWIRE_OK;
    return ledger->device_lost ? LABWIRE_DEVICE_LOST : LABWIRE_FAILED;
}

json_t *lw_execution_report(const struct lw_execution *execution)
{
    double seconds = lw_clock_seconds() - execution->began;
    if (!execution->run)
        return lw_front_refusal(&execution->front, execution->start_status, seconds);
    const struct lw_ledger *ledger = &execution->run->executor.ledger;
    json_t *report = lw_report_json(&(struct lw_report){
        execution->run, ledger->error_count ? ledger->errors[0] : NULL, seconds,
        execution->run->executor.streams.is_stopped || execution->front.is_stopped});
    report = lw_front_add_warnings(&execution->front, report);
    if (!report || !execution->team || lw_team_complete_report(execution->team, report))
        return report;
    json_decref(report);
    return NULL;
}

void lw_execution_close(struct lw_execution *execution)
{
    if (execution->means)
        execution->means->machine = NULL;
    lw_front_close(&execution->front);
    *execution = (struct lw_execution){0};
}
