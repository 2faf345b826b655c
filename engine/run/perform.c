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
    if (instruction->action == LW_ACTION_TEST) {
        executor->ledger.entries[instruction->step->index].truth = item && *(const uint8_t *)item;
        return true;
    }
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
                           size_t slot, int64_t iteration, struct lw_error *error)
{
    switch (instruction->action) {
    case LW_ACTION_COMPUTE:
        return outcome_of(lw_compute(&executor->machine, instruction, slot, iteration, error));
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
    case LW_ACTION_TEST:
        break;
    }
    return outcome_of(take_effect(executor, instruction, slot, error));
}
