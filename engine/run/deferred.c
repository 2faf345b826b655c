#include "run/deferred.h"

static bool do_run(struct lw_executor *executor, const struct lw_step *step, size_t slot,
                   struct lw_error *error)
{
    const struct lw_arrears *run = &executor->arrears[step->index];
    struct lw_range range = {lw_run_of(run->first, run->end), 1};
    LW_EACH (item, step->instructions) {
        const struct lw_instruction *instruction = *item;
        if (instruction->span == LW_SPAN_RUN &&
            lw_phase_applies(instruction, run->runs_before, 0) &&
            !lw_compute(&executor->machine, instruction, slot, range, error))
            return false;
    }
    return true;
}

bool lw_put_off(struct lw_executor *executor, const struct lw_step *step,
                const struct lw_slot *slot, struct lw_error *error)
{
    struct lw_arrears *run = &executor->arrears[step->index];
    bool well = true;
    if (run->end == 0)
        executor->behind[executor->behind_count++] = step;
    else if (run->end < slot->at && step->total)
        well = do_run(executor, step, slot->number, error);
    if (run->end == 0 || run->end < slot->at)
        *run = (struct lw_arrears){slot->at,
                                   .runs_before = lw_ledger_entry(&executor->ledger, step)->tally};
    run->end = slot->at + 1;
    return well;
}

void lw_put_off_again(struct lw_executor *executor, const struct lw_slot *slot, int64_t times)
{
    for (size_t i = 0; i < executor->behind_count; i++) {
        struct lw_arrears *run = &executor->arrears[executor->behind[i]->index];
        run->end += run->end == slot->at ? times : 0;
    }
}

bool lw_catch_up(struct lw_executor *executor, const struct lw_slot *slot,
                 const struct lw_step **blamed, struct lw_error *error)
{
    bool well = true;
    for (size_t i = 0; i < executor->behind_count && well; i++) {
        *blamed = executor->behind[i];
        well = do_run(executor, *blamed, slot->number, error);
    }
    executor->machine.has_lost_work |= !well;
    lw_forget_put_off(executor);
    return well;
}

void lw_forget_put_off(struct lw_executor *executor)
{
    while (executor->behind_count > 0)
        executor->arrears[executor->behind[--executor->behind_count]->index].end = 0;
}
