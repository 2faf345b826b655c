#include "run/turn.h"

static bool is_fed(struct lw_executor *executor, const struct lw_step *step)
{
    for (const struct lw_step *part = step; part < step + (step->end - step->index); part++)
        LW_EACH (link, part->links)
            if (link->kind != LW_LINK_ERROR && lw_step_within(link->from, step->loop) &&
                !lw_step_within(link->from, step) &&
                lw_ledger_entry(&executor->ledger, link->from)->is_fed)
                return true;
    return false;
}

static void run_extra(struct lw_executor *executor, const struct lw_step *step,
                      const struct lw_slot *slot)
{
    struct lw_entry *entry = lw_ledger_entry(&executor->ledger, step);
    struct lw_entry before = *entry;
    if (lw_ledger_admit_closing(&executor->ledger, step, false))
        lw_take_turn(executor, &(struct lw_turn){step, slot, true, .is_extra = true});
    entry->runs = before.runs;
    entry->skipped = before.skipped;
    entry->present_at = before.present_at;
}

// A step runs if a short group has reached it, or it has an error to clear. A steady one runs too,
// uncounted, since such a step may need its value as well.
static void close_step(struct lw_executor *executor, const struct lw_step *step,
                       const struct lw_slot *slot, bool with_steady)
{
    struct lw_entry *entry = lw_ledger_entry(&executor->ledger, step);
    bool fed = is_fed(executor, step);
    bool has_error = lw_ledger_begin_closing(&executor->ledger, step);
    bool is_due = fed || (has_error && step->kind == LW_STEP_CLEAR);
    if (is_due && lw_ledger_admit_closing(&executor->ledger, step, fed))
        lw_execute_admitted(executor, step, slot, true);
    if (!fed && with_steady && step->is_steady)
        run_extra(executor, step, slot);
    if (step->group && entry->tally > 0 && !(entry->out && entry->out->status))
        lw_take_turn(executor, &(struct lw_turn){step, slot, .completes = true});
    for (struct lw_entry *part = entry; part < entry + (step->end - step->index); part++)
        part->is_fed = (fed || step->group) && !part->absent;
}

void lw_execute_closing(struct lw_executor *executor, const struct lw_step *loop,
                        int64_t iterations, size_t slot_number)
{
    const struct lw_step *steps = executor->plan->program.steps;
    bool has_open_group = false;
    bool has_readers_inside = false;
    for (size_t i = loop->index + 1; i < loop->end; i = steps[i].end) {
        bool is_open = steps[i].group && lw_ledger_entry(&executor->ledger, &steps[i])->tally > 0;
        has_open_group |= is_open;
        has_readers_inside |= is_open && steps[i].group < INT64_MAX;
    }
    if (!has_open_group || lw_ledger_loop_failed(&executor->ledger, loop))
        return;

    struct lw_slot slot = {.number = slot_number};
    lw_ledger_entry(&executor->ledger, loop)->iteration = iterations - 1;
    for (size_t i = loop->index + 1; i < loop->end; i = steps[i].end)
        close_step(executor, &steps[i], &slot, has_readers_inside);
    lw_finish_queued(executor, &slot);
    lw_ledger_end_iteration(&executor->ledger, loop);
}
