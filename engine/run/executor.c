#include "run/executor.h"

static enum lw_outcome outcome_of(bool well)
{
    return well ? LW_OUTCOME_DONE : LW_OUTCOME_FAILED;
}

static enum lw_outcome take_item(struct lw_executor *executor,
                                 const struct lw_instruction *instruction, size_t slot,
                                 struct lw_error *error)
{
    const struct lw_feed *feed = executor->feeds[instruction->position];
    if (feed && feed->readings[slot].arrival == LW_ARRIVAL_FAILURE) {
        *error = feed->readings[slot].error;
        return LW_OUTCOME_FAILED;
    }
    bool got = true;
    void *into = lw_machine_memory(&executor->machine, instruction->output, slot)->host;
    if (!feed && !lw_streams_read(&executor->streams, instruction, into, &got, error))
        return LW_OUTCOME_FAILED;
    return got ? LW_OUTCOME_DONE : LW_OUTCOME_NOTHING;
}

static bool sound_alarm(struct lw_ledger *ledger, const struct lw_instruction *instruction,
                        const void *item, struct lw_error *error)
{
    const struct lw_alarm *alarm = &instruction->alarm;
    alarm->describe(alarm->settings, lw_ledger_iteration(ledger, instruction->step), item, error);
    if (alarm->warning)
        lw_ledger_warn(ledger, instruction->step, error);
    return alarm->warning;
}

static bool take_effect(struct lw_executor *executor, const struct lw_instruction *instruction,
                        size_t slot, struct lw_error *error)
{
    struct lw_machine *machine = &executor->machine;
    if (!lw_await_inputs(machine, instruction, slot, error))
        return false;
    const void *item = instruction->input_count
                           ? lw_machine_memory(machine, instruction->inputs[0], slot)->host
                           : NULL;
    return instruction->action == LW_ACTION_WRITE
               ? lw_streams_write(&executor->streams, instruction,
                                  lw_ledger_iteration(&executor->ledger, instruction->step), item,
                                  error)
               : sound_alarm(&executor->ledger, instruction, item, error);
}

static bool release(struct lw_executor *executor, const struct lw_instruction *instruction,
                    struct lw_error *error)
{
    if (!executor->machine.held[instruction->resource->index].acquired)
        return true;
    executor->ledger.released[executor->ledger.released_count++] = instruction->step;
    return lw_machine_release(&executor->machine, instruction->resource, error);
}

enum lw_outcome lw_perform(struct lw_executor *executor, const struct lw_instruction *instruction,
                           size_t slot, struct lw_error *error)
{
    switch (instruction->action) {
    case LW_ACTION_COMPUTE:
        return outcome_of(lw_compute(&executor->machine, instruction, slot, error));
    case LW_ACTION_RESERVE:
        return LW_OUTCOME_DONE;
    case LW_ACTION_READ:
        return take_item(executor, instruction, slot, error);
    case LW_ACTION_ACQUIRE:
        return outcome_of(lw_machine_acquire(&executor->machine, instruction->resource, error));
    case LW_ACTION_RELEASE:
        return outcome_of(release(executor, instruction, error));
    case LW_ACTION_WRITE:
    case LW_ACTION_ALARM:
        break;
    }
    return outcome_of(take_effect(executor, instruction, slot, error));
}

static enum lw_outcome complete(struct lw_executor *executor,
                                const struct lw_instruction *instruction,
                                const struct lw_slot *slot, struct lw_error *error)
{
    bool ran_ahead = !instruction->is_effect && instruction->position < slot->done_until;
    if (ran_ahead ? slot->work_is_lost && instruction->device
                  : slot->has_failed && instruction->position == slot->done_until) {
        *error = slot->failure;
        return LW_OUTCOME_FAILED;
    }
    if (ran_ahead)
        return LW_OUTCOME_DONE;
    if (!instruction->step->loop && !lw_machine_equip(&executor->machine, instruction, 0, error))
        return LW_OUTCOME_FAILED;
    return lw_perform(executor, instruction, slot->number, error);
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

// Whether it went well.
static bool run_instructions(struct lw_executor *executor, const struct lw_step *step,
                             const struct lw_slot *slot)
{
    struct lw_error error;
    enum lw_outcome outcome = outcome_of(!step->unavailable);
    LW_EACH (instruction, step->instructions)
        if (outcome == LW_OUTCOME_DONE)
            outcome = complete(executor, *instruction, slot, &error);
    if (outcome == LW_OUTCOME_FAILED)
        lw_ledger_raise(&executor->ledger, step, step->unavailable ? step->unavailable : &error);
    bool well = outcome == LW_OUTCOME_DONE;
    if (!step->loop || executor->plan->options.plain)
        well = finish_queued(executor, slot) && well;
    lw_ledger_finish(&executor->ledger, step, well);
    return well;
}

// After a stop request an inner loop runs out if it has a count, so that its iteration is whole.
static void run_inner_loop(struct lw_executor *executor, const struct lw_step *loop,
                           const struct lw_slot *slot)
{
    struct lw_ledger *ledger = &executor->ledger;
    bool is_endless = loop->most_iterations == INT64_MAX;
    lw_ledger_begin_loop(ledger, loop);
    for (int64_t i = 0; i < loop->most_iterations && !lw_ledger_loop_failed(ledger, loop); i++) {
        if (is_endless && lw_cancel_requested(executor->stop))
            break;
        lw_execute_iteration(executor, loop, i, slot);
    }
    lw_ledger_end_loop(ledger, loop);
}

void lw_execute_iteration(struct lw_executor *executor, const struct lw_step *loop,
                          int64_t iteration, const struct lw_slot *slot)
{
    const struct lw_step *steps = executor->plan->program.steps;
    lw_ledger_begin_iteration(&executor->ledger, loop, iteration);
    for (size_t i = loop->index + 1; i < loop->end; i = steps[i].end) {
        if (!lw_ledger_admit(&executor->ledger, &steps[i]))
            continue;
        if (steps[i].kind == LW_STEP_LOOP)
            run_inner_loop(executor, &steps[i], slot);
        else
            run_instructions(executor, &steps[i], slot);
    }
    finish_queued(executor, slot);
    lw_ledger_end_iteration(&executor->ledger, loop);
}

void lw_execute_step(struct lw_executor *executor, const struct lw_step *step)
{
    if (lw_ledger_admit(&executor->ledger, step)) {
        bool well = run_instructions(executor, step, &(struct lw_slot){0});
        lw_streams_finish(&executor->streams, &executor->ledger, step, well);
    }
}
