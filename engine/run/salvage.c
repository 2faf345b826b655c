// A failure must not lose a long run's total. What a final total holds so far is taken through the
// steps after its loop, which the ledger still counts as skipped, and ends in partial files.
#include <inttypes.h>

#include "run/commit.h"

static void warn_of_loss(struct lw_executor *executor, const struct lw_step *step,
                         const struct lw_error *error)
{
    struct lw_error warning;
    lw_error_set(&warning, error->code, "the total so far is lost: %s", error->message);
    lw_ledger_warn(&executor->ledger, step, &warning);
}

// Does the step's instructions of one phase, except its writes and alarms.
static bool compute(struct lw_executor *executor, const struct lw_step *step, enum lw_phase phase,
                    int64_t number)
{
    struct lw_runtime *runtime = &executor->runtime;
    struct lw_error error;
    bool ok = true;
    LW_EACH (item, step->instructions) {
        const struct lw_instruction *instruction = *item;
        if (ok && instruction->phase == phase && instruction->action != LW_ACTION_WRITE &&
            instruction->action != LW_ACTION_ALARM)
            ok = (step->loop || lw_runtime_prepare(runtime, instruction, 0, &error)) &&
                 lw_perform(executor, instruction, &(struct lw_slot){0},
                            (struct lw_range){number, 1}, &error) == LW_OUTCOME_DONE;
    }
    const struct lw_step *blamed = NULL;
    ok &= lw_await_slot(runtime, 0, &blamed, &error);
    if (!ok)
        warn_of_loss(executor, step, &error);
    return ok;
}

static bool is_salvaged(const struct lw_step *step)
{
    LW_EACH (state, step->states)
        if ((*state)->rules->is_salvaged)
            return true;
    return false;
}

void lw_salvage_totals(struct lw_executor *executor, const struct lw_step *loop)
{
    struct lw_ledger *ledger = &executor->ledger;
    const struct lw_step *steps = ledger->program->steps;
    for (size_t i = loop->index + 1; i < loop->end; i = steps[i].end) {
        struct lw_entry *entry = &ledger->entries[i];
        if (!is_salvaged(&steps[i]) || lw_cluster_is_uncleared(&entry->own) ||
            executor->runtime.has_lost_work || ledger->device_lost)
            continue;
        if (entry->tally == 0)
            entry->totalled = entry->folded;
        else if (compute(executor, &steps[i], LW_PHASE_COMPLETE, entry->tally))
            entry->totalled = entry->tally;
    }
}

// The fewest inputs of any total that the step's value comes from. 0 if it comes from none, or if
// more than an error keeps the step from running.
static int64_t totalled_in(const struct lw_ledger *ledger, const struct lw_step *step)
{
    int64_t fewest = 0;
    LW_EACH (link, step->links) {
        const struct lw_entry *from = &ledger->entries[link->from->index];
        if (link->kind == LW_LINK_ERROR)
            continue;
        if ((from->absent && !from->totalled) || (link->kind == LW_LINK_WHEN && !from->truth))
            return 0;
        if (from->totalled)
            fewest = fewest ? MIN(fewest, from->totalled) : from->totalled;
    }
    return fewest;
}

static bool only_computes(const struct lw_step *step)
{
    LW_EACH (instruction, step->instructions)
        if ((*instruction)->action == LW_ACTION_READ || (*instruction)->phase != LW_PHASE_ALWAYS)
            return false;
    return step->kind != LW_STEP_RELEASE && !step->unavailable;
}

static void write_partial(struct lw_executor *executor, const struct lw_instruction *write,
                          int64_t totalled)
{
    struct lw_phrase what = {""};
    lw_phrase_add(&what, "the total of %" PRId64 " input%s", totalled, totalled == 1 ? "" : "s");
    const void *item = lw_runtime_memory(&executor->runtime, write->inputs[0], 0)->host;
    struct lw_error outcome;
    if (lw_streams_salvage(&executor->streams, &write->sink, item, what.text, &outcome))
        lw_ledger_warn(&executor->ledger, write->step, &outcome);
    else
        warn_of_loss(executor, write->step, &outcome);
}

// A Write that ran, and failed before it took its item, is given another try as well.
void lw_salvage_step(struct lw_executor *executor, const struct lw_step *step)
{
    struct lw_ledger *ledger = &executor->ledger;
    struct lw_entry *entry = lw_ledger_entry(ledger, step);
    int64_t totalled = totalled_in(ledger, step);
    const struct lw_instruction *write = lw_step_write(step);
    if (!entry->absent || !totalled) {
        entry->totalled = totalled;
        return;
    }
    bool is_wanted = write
                         ? write->sink.salvages && executor->streams.at[write->position].items == 0
                         : !entry->has_run;
    if (!is_wanted || ledger->device_lost || !only_computes(step) ||
        !compute(executor, step, LW_PHASE_ALWAYS, 0))
        return;
    entry->totalled = totalled;
    if (write)
        write_partial(executor, write, totalled);
}
