#include "api/messages.h"

#include <inttypes.h>

#include "base/clock.h"
#include "run/report.h"

void lw_tell_cluster(const struct lw_options *options, const struct lw_cluster *cluster)
{
    lw_tell(options, cluster->status ? LABWIRE_ERROR : LABWIRE_WARNING, "%s %d: %s",
            cluster->status ? "error" : "warning", cluster->code, lw_cluster_source(cluster));
}

void lw_tell_devices(const struct lw_execution *execution)
{
    const struct lw_machine *machine = &execution->run->executor.machine;
    LW_EACH (device, machine->devices) {
        const struct lw_binding *binding = machine->plan->bindings[(*device)->index];
        const struct lw_device_choice *choice = &binding->choice;
        if (binding->found)
            lw_tell(&execution->front.options, LABWIRE_NOTE, "running on %s:%zu, %s%s%s%s",
                    choice->backend_name, choice->index, choice->info.name,
                    *choice->passed_over ? " (" : "", choice->passed_over,
                    *choice->passed_over ? ")" : "");
    }
}

void lw_tell_split(const struct lw_execution *execution)
{
    const struct lw_options *options = &execution->front.options;
    const struct lw_team *team = execution->team;
    const struct lw_program *program = &execution->run->executor.plan->program;
    int size = team->ranks->size;
    if (team->loops_end == 0 && size > 1)
        lw_tell(options, LABWIRE_WARNING,
                "warning: the graph has no loop to split, so only one of %d ranks has work", size);
    for (size_t i = 0; i < team->loops_end; i = program->steps[i].end) {
        const struct lw_split *split = &team->splits[i];
        if (program->steps[i].kind == LW_STEP_LOOP)
            lw_tell(options, LABWIRE_NOTE, "'%s' has %" PRId64 " iteration%s, on %d of %d rank%s",
                    program->steps[i].id, split->length, split->length == 1 ? "" : "s",
                    split->ranks, size, size == 1 ? "" : "s");
    }
}

void lw_tell_errors(const struct lw_execution *execution)
{
    const struct lw_ledger *ledger = &execution->run->executor.ledger;
    for (size_t i = 0; i < ledger->error_count; i++)
        lw_tell_cluster(&execution->front.options, ledger->errors[i]);
    if (ledger->error_count > 0 && execution->team && execution->team->culprit[0])
        lw_tell(&execution->front.options, LABWIRE_ERROR, "error: the run failed on %s",
                execution->team->culprit);
}

static void tell_repeats(const struct lw_options *options, const struct lw_ledger *ledger)
{
    for (size_t i = 0; i < ledger->warning_count; i++) {
        const struct lw_warning *warning = &ledger->warnings[i];
        if (warning->count > 1)
            lw_tell(options, LABWIRE_WARNING, "warning %d: %s '%s' warned %" PRId64 " times in all",
                    warning->first.code, warning->step->type_name, warning->step->id,
                    warning->count);
    }
}

// An old file that was left alone could be taken for the result.
static void tell_unwritten(const struct lw_options *options, const struct lw_ledger *ledger)
{
    LW_EACH (item, ledger->program->instructions) {
        const struct lw_step *step = (*item)->step;
        if ((*item)->action == LW_ACTION_WRITE && (*item)->sink.publish && !step->loop &&
            ledger->entries[step->index].runs == 0)
            lw_tell(options, LABWIRE_NOTE,
                    "%s '%s' was skipped, so any file at its path is not from this run",
                    step->type_name, step->id);
    }
}

static void tell_bottlenecks(const struct lw_options *options, const struct lw_executor *executor)
{
    const struct lw_program *program = &executor->plan->program;
    for (size_t i = 0; i < program->step_count; i = program->steps[i].end) {
        const struct lw_entry *entry = &executor->ledger.entries[i];
        if (entry->iterations == 0)
            continue;
        struct lw_load_factors load = lw_loop_load(executor, &program->steps[i]);
        lw_tell(options, LABWIRE_NOTE,
                "bottleneck of '%s': %s (busy: reading %.0f%%, link %.0f%%, compute %.0f%%, "
                "writing %.0f%%)",
                program->steps[i].id, load.bottleneck, 100 * load.reading, 100 * load.link,
                100 * load.compute, 100 * load.writing);
    }
}

static void tell_outcome(const struct lw_execution *execution)
{
    const struct lw_options *options = &execution->front.options;
    enum labwire_status status = lw_execution_status(execution);
    struct lw_phrase summary = {""};
    lw_phrase_add(&summary, status != LABWIRE_OK                          ? "failed"
                            : execution->run->executor.streams.is_stopped ? "stopped"
                                                                          : "done");
    int64_t iterations = lw_run_iterations(execution->run);
    if (iterations > 0)
        lw_phrase_add(&summary, " after %" PRId64 " iteration%s,", iterations,
                      iterations == 1 ? "" : "s");
    lw_tell(options, LABWIRE_NOTE, "%s in %.3f s", summary.text,
            lw_clock_seconds() - execution->began);
    if (status == LABWIRE_DEVICE_LOST)
        lw_tell(options, LABWIRE_ERROR, "%s", lw_device_is_lost);
}

void lw_tell_summary(const struct lw_execution *execution)
{
    const struct lw_options *options = &execution->front.options;
    const struct lw_executor *executor = &execution->run->executor;
    tell_repeats(options, &executor->ledger);
    lw_tell_errors(execution);
    tell_unwritten(options, &executor->ledger);
    tell_bottlenecks(options, executor);
    tell_outcome(execution);
}

const char lw_device_is_lost[] = "error: the device is lost, and a new process is needed to use it";
