// A closing pass completes each short window, and runs the steps that depend on it as if in the
// last iteration. The other steps keep their entries, and their values are still there.
#include "run/commit.h"

static bool is_fed(struct lw_ledger *ledger, const struct lw_step *step)
{
    for (const struct lw_step *part = step; part < step + (step->end - step->index); part++) {
        bool has_run = part == step && lw_ledger_entry(ledger, step)->tally > 0;
        LW_EACH (link, part->links) {
            if (link->kind == LW_LINK_ERROR || (link->kind == LW_LINK_SEED && has_run))
                continue;
            if (lw_step_within(link->from, step->loop) && !lw_step_within(link->from, step) &&
                lw_ledger_entry(ledger, link->from)->is_fed)
                return true;
        }
    }
    return false;
}

static void close_step(struct lw_executor *executor, const struct lw_step *step,
                       const struct lw_slot *slot)
{
    struct lw_ledger *ledger = &executor->ledger;
    struct lw_entry *entry = lw_ledger_entry(ledger, step);
    bool fed = is_fed(ledger, step);
    bool has_error = lw_ledger_relay(ledger, step);
    if ((fed || (has_error && step->kind == LW_STEP_CLEAR)) &&
        lw_ledger_admit_closing(ledger, step))
        lw_execute_admitted(executor, step, slot, true);

    bool is_short = step->window && entry->tally > 0 && !lw_cluster_is_uncleared(entry->out);
    if (is_short) {
        entry->out = entry->out && entry->out->status ? NULL : entry->out;
        lw_fire(executor, &(struct lw_firing){step, slot, .completes = true});
    }
    for (struct lw_entry *part = entry; part < entry + (step->end - step->index); part++)
        part->is_fed = (fed || is_short) && !part->absent;
}

void lw_execute_closing(struct lw_executor *executor, const struct lw_step *loop,
                        int64_t iterations, size_t slot_number)
{
    struct lw_ledger *ledger = &executor->ledger;
    const struct lw_step *steps = executor->plan->program.steps;
    bool has_short_window = false;
    for (size_t i = loop->index + 1; i < loop->end; i = steps[i].end)
        has_short_window |= steps[i].window && ledger->entries[i].tally > 0;
    if (!has_short_window || lw_ledger_loop_failed(ledger, loop))
        return;

    struct lw_slot slot = {.number = slot_number};
    lw_ledger_entry(ledger, loop)->iteration = iterations - 1;
    for (size_t i = loop->index + 1; i < loop->end; i = steps[i].end)
        close_step(executor, &steps[i], &slot);
    lw_finish_queued(executor, &slot);
    lw_ledger_end_iteration(ledger, loop);
}
