// Starts a group's work on the devices, ahead of the ledger.
#include "run/pipeline.h"

// Slot 0 is timed in its first few uses, and then once in every TIMED_ONE_IN rounds through the
// slots. A slot that is used more often than FIRST_USES is worth a recording.
enum {
    FIRST_USES = 4,
    TIMED_ONE_IN = 16
};

// Issuing assumes that no step is skipped, so each has run once for each earlier iteration.
static enum lw_outcome issue_one(struct lw_executor *executor, struct lw_slot *slot,
                                 const struct lw_instruction *instruction)
{
    int64_t earlier_runs = slot->range.first - instruction->step->loop->first_iteration;
    bool applies = !instruction->is_effect && lw_phase_applies(instruction, earlier_runs, 0);
    return applies ? lw_perform(executor, instruction, slot, slot->range, &slot->failure)
                   : LW_OUTCOME_DONE;
}

// The state that iterations share passes from each slot's queue to the next one's.
static bool take_state(struct lw_pipeline *pipeline, struct lw_slot *slot,
                       const struct lw_instruction *instruction)
{
    struct lw_runtime *runtime = &pipeline->executor->runtime;
    size_t previous = (slot->number + pipeline->slot_count - 1) % pipeline->slot_count;
    struct lw_slot_queue *queue = lw_runtime_queue(runtime, instruction->device, slot->number);
    queue->last_step = instruction->step;
    return lw_queue_wait(lw_runtime_device(runtime, instruction->device), queue->handle,
                         lw_runtime_queue(runtime, instruction->device, previous)->state,
                         &slot->failure);
}

static bool hand_on_state(struct lw_runtime *runtime, struct lw_slot *slot,
                          const struct lw_instruction *instruction)
{
    struct lw_slot_queue *queue = lw_runtime_queue(runtime, instruction->device, slot->number);
    return lw_event_record(lw_runtime_device(runtime, instruction->device), queue->state,
                           queue->handle, &slot->failure);
}

// The slot's recording of the calls from `first` on, or NULL. It is made when first wanted, after
// the slot has submitted each op. A failure costs only time: the calls are made one by one.
static struct lw_recording *recording_of(struct lw_runtime *runtime,
                                         const struct lw_instruction *first, size_t slot)
{
    struct lw_slot_recording *own = &runtime->instructions[first->position].recordings[slot];
    if (own->was_tried)
        return own->recording;
    struct lw_submission calls[LW_MOST_RECORDED];
    size_t count = 0;
    LW_EACH (item, first->recorded)
        calls[count++] =
            (struct lw_submission){runtime->instructions[(*item)->position].prepared[slot],
                                   lw_bindings_of(runtime, *item, slot)};
    struct lw_error ignored;
    own->was_tried = true;
    lw_recording_create(lw_runtime_device(runtime, first->device),
                        lw_runtime_queue(runtime, first->device, slot)->handle, calls, count,
                        &own->recording, &ignored);
    return own->recording;
}

static enum lw_outcome replay(struct lw_runtime *runtime, struct lw_slot *slot,
                              const struct lw_instruction *first, struct lw_recording *recording)
{
    struct lw_slot_queue *queue = lw_runtime_queue(runtime, first->device, slot->number);
    LW_EACH (item, first->recorded) {
        runtime->timing.costs[(*item)->position].iterations++;
        queue->last_step = (*item)->step;
    }
    if (!lw_recording_replay(lw_runtime_device(runtime, first->device), queue->handle, recording,
                             &slot->failure))
        return LW_OUTCOME_FAILED;
    slot->done_until = first->recorded_end - 1;
    return LW_OUTCOME_DONE;
}

// Issues the instruction at `done_until`, or the recording that starts there, and moves past it.
static enum lw_outcome issue_next(struct lw_pipeline *pipeline, struct lw_slot *slot)
{
    struct lw_executor *executor = pipeline->executor;
    struct lw_runtime *runtime = &executor->runtime;
    struct lw_instruction *const *instructions = executor->plan->program.instructions.items;
    const struct lw_instruction *first = instructions[slot->done_until];
    if (first->takes_state && !take_state(pipeline, slot, first))
        return LW_OUTCOME_FAILED;
    bool may_replay =
        first->recorded.count > 0 && slot->uses > FIRST_USES && !runtime->is_timed[slot->number];
    struct lw_recording *recording = may_replay ? recording_of(runtime, first, slot->number) : NULL;
    enum lw_outcome outcome =
        recording ? replay(runtime, slot, first, recording) : issue_one(executor, slot, first);
    if (outcome != LW_OUTCOME_DONE)
        return outcome;
    const struct lw_instruction *last = instructions[slot->done_until];
    if (last->hands_on_state && !hand_on_state(runtime, slot, last))
        return LW_OUTCOME_FAILED;
    slot->done_until++;
    return LW_OUTCOME_DONE;
}

void lw_issue(struct lw_pipeline *pipeline, struct lw_slot *slot, size_t until)
{
    struct lw_runtime *runtime = &pipeline->executor->runtime;
    int64_t round = pipeline->issued / (int64_t)pipeline->slot_count;
    bool is_due = ++slot->uses <= FIRST_USES || round >= slot->timed_in + TIMED_ONE_IN;
    runtime->is_timed[slot->number] = runtime->timing.trace || (slot->number == 0 && is_due);
    slot->timed_in = is_due ? round : slot->timed_in;
    slot->has_failed = slot->work_is_lost = false;
    for (slot->done_until = pipeline->loop->first_position; slot->done_until < until;) {
        enum lw_outcome outcome = issue_next(pipeline, slot);
        slot->has_failed = outcome == LW_OUTCOME_FAILED;
        if (outcome != LW_OUTCOME_DONE)
            return;
    }
    if (pipeline->borrows)
        return; // such a loop never polls its devices, and so needs no event
    LW_EACH (device, runtime->devices) {
        struct lw_slot_queue *queue = lw_runtime_queue(runtime, *device, slot->number);
        if (queue->last_step && !lw_event_record(lw_runtime_device(runtime, *device), queue->done,
                                                 queue->handle, &slot->failure))
            slot->work_is_lost = true;
    }
}
