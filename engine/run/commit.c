// Takes a slot's iterations through the ledger one by one, as if none had run ahead. Where they
// cannot differ, it enters one and multiplies.

#include "run/commit.h"

// Encodes the items of the whole group for each sink.
static void prepare_effects(struct lw_executor *executor, const struct lw_step *loop,
                            struct lw_slot *slot)
{
    const lw_instruction_list *instructions = &executor->plan->program.instructions;
    for (size_t position = loop->first_position; position < slot->done_until; position++) {
        const struct lw_instruction *instruction = instructions->items[position];
        if (instruction->is_effect && instruction->span == LW_SPAN_GROUP &&
            !lw_compute(&executor->runtime, instruction, slot->number, slot->range, &slot->failure))
            slot->done_until = position;
    }
}

// How many of the next iterations go as the one before did. The group's last is left out, since its
// block may be one that could not be read.
static int64_t count_alike(struct lw_executor *executor, const struct lw_step *loop,
                           const struct lw_slot *slot)
{
    const struct lw_step *steps = executor->plan->program.steps;
    int64_t count = loop->is_uniform ? slot->range.count - slot->at - 1 : 0;
    for (size_t i = loop->index + 1; i < loop->end && count > 0; i++) {
        const struct lw_entry *entry = &executor->ledger.entries[i];
        if (steps[i].window && entry->has_run)
            count = entry->tally ? MIN(count, steps[i].window - entry->tally - 1) : 0;
    }
    return count;
}

// Writes the next `count` items in one call, and returns how many were taken. A failure is ignored
// here, since the next iteration's own write meets it again.
static int64_t write_ahead(struct lw_executor *executor, const struct lw_step *loop,
                           const struct lw_slot *slot, int64_t count)
{
    lw_instruction_list instructions = lw_step_instructions(&executor->plan->program, loop);
    LW_EACH (item, instructions) {
        const struct lw_instruction *write = *item;
        struct lw_range range = {slot->range.first + slot->at, count};
        struct lw_error met_again;
        if (write->action == LW_ACTION_WRITE && !write->follows_deferred &&
            lw_ledger_entry(&executor->ledger, write->step)->has_run)
            return lw_write(executor, write, slot, range, &met_again);
    }
    return count;
}

static void repeat(struct lw_executor *executor, const struct lw_step *loop, struct lw_slot *slot)
{
    int64_t count = count_alike(executor, loop, slot);
    if (count == 0)
        return;
    count = write_ahead(executor, loop, slot, count);
    lw_ledger_repeat_iteration(&executor->ledger, loop, count);
    lw_deferred_repeat(executor, slot, count);
    slot->at += count;
}

// After a failure, the totals are still wanted for their salvage.
static void finish_deferred(struct lw_executor *executor, const struct lw_step *loop,
                            const struct lw_slot *slot)
{
    struct lw_ledger *ledger = &executor->ledger;
    if (executor->deferring_count == 0 ||
        (lw_ledger_loop_failed(ledger, loop) && executor->runtime.has_lost_work)) {
        lw_deferred_discard(executor);
        return;
    }
    const struct lw_step *blamed = NULL;
    struct lw_error error;
    lw_ledger_entry(ledger, loop)->iteration = slot->range.first + slot->at - 1;
    if (!lw_deferred_flush(executor, slot, &blamed, &error))
        lw_ledger_raise(ledger, blamed, &error);
    lw_finish_queued(executor, slot);
    lw_ledger_end_iteration(ledger, loop);
}

void lw_commit(struct lw_executor *executor, const struct lw_step *loop, struct lw_slot *slot,
               bool may_stop)
{
    if (slot->range.count > 1)
        prepare_effects(executor, loop, slot);
    for (slot->at = 0;; repeat(executor, loop, slot)) {
        lw_execute_iteration(executor, loop, slot->range.first + slot->at, slot);
        if (++slot->at == slot->range.count || lw_ledger_loop_is_over(&executor->ledger, loop) ||
            (may_stop && lw_is_stopping(executor)))
            break;
    }
    finish_deferred(executor, loop, slot);
}
