// A grouped loop updates a total, or a value that leaves it, in one call for each range of
// consecutive iterations in which the step ran. This file collects those ranges.
#include "run/commit.h"

static bool flush_step(struct lw_executor *executor, const struct lw_step *step, size_t slot,
                       struct lw_error *error)
{
    const struct lw_deferred *deferred = &executor->deferred[step->index];
    struct lw_range range = {deferred->first, deferred->end - deferred->first};
    LW_EACH (item, step->instructions) {
        const struct lw_instruction *instruction = *item;
        if (instruction->span == LW_SPAN_DEFERRED &&
            lw_phase_applies(instruction, deferred->runs_before, 0) &&
            !lw_compute(&executor->runtime, instruction, slot, range, error))
            return false;
    }
    return true;
}

// After a gap, a total must fold in the earlier range first. An export needs only the latest range.
bool lw_deferred_add(struct lw_executor *executor, const struct lw_step *step,
                     const struct lw_slot *slot, struct lw_error *error)
{
    struct lw_deferred *deferred = &executor->deferred[step->index];
    bool ok = true;
    if (deferred->end == 0)
        executor->deferring[executor->deferring_count++] = step;
    else if (deferred->end < slot->at && step->window)
        ok = flush_step(executor, step, slot->number, error);
    if (deferred->end == 0 || deferred->end < slot->at) {
        deferred->first = slot->at;
        deferred->runs_before = lw_ledger_entry(&executor->ledger, step)->tally;
    }
    deferred->end = slot->at + 1;
    return ok;
}

void lw_deferred_repeat(struct lw_executor *executor, const struct lw_slot *slot, int64_t times)
{
    for (size_t i = 0; i < executor->deferring_count; i++) {
        struct lw_deferred *deferred = &executor->deferred[executor->deferring[i]->index];
        deferred->end += deferred->end == slot->at ? times : 0;
    }
}

bool lw_deferred_flush(struct lw_executor *executor, const struct lw_slot *slot,
                       const struct lw_step **blamed, struct lw_error *error)
{
    bool ok = true;
    for (size_t i = 0; i < executor->deferring_count && ok; i++) {
        *blamed = executor->deferring[i];
        ok = flush_step(executor, *blamed, slot->number, error);
    }
    executor->runtime.has_lost_work |= !ok;
    lw_deferred_discard(executor);
    return ok;
}

void lw_deferred_discard(struct lw_executor *executor)
{
    while (executor->deferring_count > 0)
        executor->deferred[executor->deferring[--executor->deferring_count]->index].end = 0;
}
