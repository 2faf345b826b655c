#include "run/executor.h"

// One run of a step.
struct turn {
    const struct lw_step *step;
    const struct lw_slot *slot;
    bool takes_input; // false when it only closes its group
    bool completes;   // its group
    bool is_extra;    // only for others' sake in a closing pass, so nothing of it leaves the loop
};

static struct lw_entry *entry_of(struct lw_executor *executor, const struct lw_step *step)
{
    return &executor->ledger.entries[step->index];
}

bool lw_phase_applies(const struct lw_instruction *instruction, int64_t earlier_runs, size_t choice)
{
    switch (instruction->phase) {
    case LW_PHASE_FIRST:
        return earlier_runs == 0;
    case LW_PHASE_LATER:
        return earlier_runs > 0;
    case LW_PHASE_CHOSEN:
        return instruction->choice == choice;
    default:
        return instruction->phase == LW_PHASE_ALWAYS;
    }
}

// Does the instruction if it belongs to this turn and did not run ahead.
static enum lw_outcome settle(struct lw_executor *executor, const struct turn *turn,
                              const struct lw_instruction *instruction, struct lw_error *error)
{
    const struct lw_slot *slot = turn->slot;
    const struct lw_entry *entry = entry_of(executor, turn->step);
    if (slot->has_failed && instruction->position == slot->done_until) {
        *error = slot->failure;
        return LW_OUTCOME_FAILED;
    }
    bool completing = instruction->phase == LW_PHASE_COMPLETE;
    if (completing
            ? !turn->completes
            : !turn->takes_input || !lw_phase_applies(instruction, entry->tally, entry->choice))
        return LW_OUTCOME_DONE;

    if (turn->is_extra && instruction->output &&
        instruction->output->lifetime == LW_LIFETIME_EXPORTED)
        return LW_OUTCOME_DONE;

    bool ran_ahead = !instruction->is_effect && instruction->position < slot->done_until;
    if (ran_ahead && slot->work_is_lost && instruction->device) {
        *error = slot->failure;
        return LW_OUTCOME_FAILED;
    }
    if (ran_ahead)
        return LW_OUTCOME_DONE;
    if (!turn->step->loop && !lw_machine_equip(&executor->machine, instruction, 0, error))
        return LW_OUTCOME_FAILED;
    int64_t number = completing ? entry->tally + turn->takes_input
                                : lw_ledger_iteration(&executor->ledger, turn->step);
    return lw_perform(executor, instruction, slot->number, number, error);
}

static bool finish_queued(struct lw_executor *executor, const struct lw_slot *slot)
{
    const struct lw_step *blamed = NULL;
    struct lw_error error;
    bool well = lw_await_slot(&executor->machine, slot->number, &blamed, &error);
    if (!well)
        lw_ledger_raise(&executor->ledger, blamed, &error);
    return well;
}

// Whether it went well. A user's kernel is waited for, so that a fault in it is laid at its door.
static bool take_turn(struct lw_executor *executor, const struct turn *turn)
{
    const struct lw_step *step = turn->step;
    struct lw_error error;
    enum lw_outcome outcome = step->unavailable ? LW_OUTCOME_FAILED : LW_OUTCOME_DONE;
    bool waits = !step->loop || executor->plan->options.plain;
    LW_EACH (instruction, step->instructions) {
        if (outcome == LW_OUTCOME_DONE)
            outcome = settle(executor, turn, *instruction, &error);
        waits |= lw_instruction_is(*instruction, LW_OP_KERNEL);
    }
    if (outcome == LW_OUTCOME_FAILED)
        lw_ledger_raise(&executor->ledger, step, step->unavailable ? step->unavailable : &error);
    bool well = (!waits || finish_queued(executor, turn->slot)) && outcome == LW_OUTCOME_DONE;
    struct lw_entry *entry = entry_of(executor, step);
    entry->tally = turn->completes ? 0 : entry->tally + well;
    lw_ledger_finish(&executor->ledger, step, well && (turn->completes || !step->group));
    return well;
}

// After a stop request an inner loop runs out if it has a count, so that its iteration is whole.
static void run_inner_loop(struct lw_executor *executor, const struct lw_step *loop,
                           const struct lw_slot *slot)
{
    struct lw_ledger *ledger = &executor->ledger;
    bool is_endless = loop->most_iterations == INT64_MAX;
    int64_t done = 0;
    lw_ledger_begin_loop(ledger, loop);
    while (done < loop->most_iterations && !(is_endless && lw_cancel_requested(executor->stop))) {
        lw_execute_iteration(executor, loop, done++, slot);
        if (lw_ledger_loop_is_over(ledger, loop))
            break;
    }
    lw_execute_closing(executor, loop, done, slot->number);
    lw_ledger_end_loop(ledger, loop);
}

static void run_admitted(struct lw_executor *executor, const struct lw_step *step,
                         const struct lw_slot *slot, bool closing)
{
    bool completes = step->group && (closing || entry_of(executor, step)->tally + 1 == step->group);
    if (step->kind == LW_STEP_LOOP)
        run_inner_loop(executor, step, slot);
    else
        take_turn(executor, &(struct turn){step, slot, true, .completes = completes});
}

void lw_execute_iteration(struct lw_executor *executor, const struct lw_step *loop,
                          int64_t iteration, const struct lw_slot *slot)
{
    const struct lw_step *steps = executor->plan->program.steps;
    lw_ledger_begin_iteration(&executor->ledger, loop, iteration);
    for (size_t i = loop->index + 1; i < loop->end; i = steps[i].end)
        if (lw_ledger_admit(&executor->ledger, &steps[i]))
            run_admitted(executor, &steps[i], slot, false);
    finish_queued(executor, slot);
    lw_ledger_end_iteration(&executor->ledger, loop);
}

static bool is_fed(struct lw_executor *executor, const struct lw_step *step)
{
    for (const struct lw_step *part = step; part < step + (step->end - step->index); part++)
        LW_EACH (link, part->links)
            if (link->kind != LW_LINK_ERROR && lw_step_within(link->from, step->loop) &&
                !lw_step_within(link->from, step) && entry_of(executor, link->from)->is_fed)
                return true;
    return false;
}

static void run_extra(struct lw_executor *executor, const struct lw_step *step,
                      const struct lw_slot *slot)
{
    struct lw_entry *entry = entry_of(executor, step);
    struct lw_entry before = *entry;
    if (lw_ledger_admit_closing(&executor->ledger, step, false))
        take_turn(executor, &(struct turn){step, slot, true, .is_extra = true});
    entry->runs = before.runs;
    entry->skipped = before.skipped;
    entry->present_at = before.present_at;
}

// A step runs if a short group has reached it, or it has an error to clear. A steady one runs too,
// uncounted, since such a step may need its value as well.
static void close_step(struct lw_executor *executor, const struct lw_step *step,
                       const struct lw_slot *slot, bool with_steady)
{
    struct lw_entry *entry = entry_of(executor, step);
    bool fed = is_fed(executor, step);
    bool has_error = lw_ledger_begin_closing(&executor->ledger, step);
    bool is_due = fed || (has_error && step->kind == LW_STEP_CLEAR);
    if (is_due && lw_ledger_admit_closing(&executor->ledger, step, fed))
        run_admitted(executor, step, slot, true);
    if (!fed && with_steady && step->is_steady)
        run_extra(executor, step, slot);
    if (step->group && entry->tally > 0 && !(entry->out && entry->out->status))
        take_turn(executor, &(struct turn){step, slot, .completes = true});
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
        bool is_open = steps[i].group && entry_of(executor, &steps[i])->tally > 0;
        has_open_group |= is_open;
        has_readers_inside |= is_open && steps[i].group < INT64_MAX;
    }
    if (!has_open_group || lw_ledger_loop_failed(&executor->ledger, loop))
        return;

    struct lw_slot slot = {.number = slot_number};
    entry_of(executor, loop)->iteration = iterations - 1;
    for (size_t i = loop->index + 1; i < loop->end; i = steps[i].end)
        close_step(executor, &steps[i], &slot, has_readers_inside);
    finish_queued(executor, &slot);
    lw_ledger_end_iteration(&executor->ledger, loop);
}

void lw_execute_step(struct lw_executor *executor, const struct lw_step *step)
{
    if (lw_ledger_admit(&executor->ledger, step)) {
        bool well = take_turn(executor, &(struct turn){step, &(struct lw_slot){0}, true,
                                                       .completes = step->group > 0});
        lw_streams_finish(&executor->streams, &executor->ledger, step, well);
    }
}
