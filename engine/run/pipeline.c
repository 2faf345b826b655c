#include "run/pipeline.h"

#include "base/clock.h"

// How long to wait for a block before looking at the devices again, or for a stop request.
enum {
    DEVICE_POLL_NANOSECONDS = 20 * 1000,
    STOP_POLL_NANOSECONDS = 20 * 1000 * 1000
};

static struct lw_slot *slot_of(struct lw_pipeline *pipeline, int64_t iteration)
{
    return &pipeline->slots[(size_t)iteration % pipeline->slot_count];
}

// The instruction that could not be equipped, or NULL.
static const struct lw_instruction *equip_slot(struct lw_pipeline *pipeline, size_t slot,
                                               struct lw_error *error)
{
    struct lw_executor *executor = pipeline->executor;
    lw_instruction_list all = lw_step_instructions(&executor->plan->program, pipeline->loop);
    LW_EACH (instruction, all)
        if (!lw_machine_equip(&executor->machine, *instruction, slot, error))
            return *instruction;
    return NULL;
}

// One slot is enough, so running out of memory for the others is no error.
static bool equip(struct lw_pipeline *pipeline)
{
    struct lw_executor *executor = pipeline->executor;
    for (; pipeline->slot_count < pipeline->loop->slots; pipeline->slot_count++) {
        struct lw_error error;
        const struct lw_instruction *failed = equip_slot(pipeline, pipeline->slot_count, &error);
        if (failed && pipeline->slot_count > 0 && error.code == LW_CODE_OUT_OF_MEMORY) {
            lw_machine_unequip(&executor->machine, pipeline->loop, pipeline->slot_count);
            break;
        }
        if (failed) {
            lw_ledger_raise(&executor->ledger, failed->step, &error);
            return false;
        }
    }
    return true;
}

void lw_pipeline_start(struct lw_pipeline *pipeline, struct lw_executor *executor,
                       const struct lw_step *loop, struct lw_feed *feeds, size_t feed_count)
{
    bool lacks_input = lw_ledger_loop_lacks_input(&executor->ledger, loop);
    *pipeline =
        (struct lw_pipeline){.executor = executor,
                             .loop = loop,
                             .feeds = feeds,
                             .feed_count = feed_count,
                             .ahead_until = lacks_input ? loop->first_position : loop->ahead_until,
                             .limit = loop->most_iterations};
    lw_ledger_begin_loop(&executor->ledger, loop);
    if (!equip(pipeline))
        return;
    struct lw_error error;
    if (!lw_cancel_open(&pipeline->cancel, &error)) {
        lw_ledger_raise(&executor->ledger, loop, &error);
        return;
    }
    struct lw_io io = {executor->machine.pool, &pipeline->cancel};
    for (size_t i = 0; i < feed_count; i++)
        lw_feed_open(&feeds[i], &io, pipeline->slot_count);
    pipeline->is_flowing = true;
    pipeline->began = lw_clock_seconds();
}

static void end_before(struct lw_pipeline *pipeline, int64_t iteration)
{
    pipeline->limit = iteration < pipeline->limit ? iteration : pipeline->limit;
}

// A block that a pipe has already given up still counts, so that a stop request loses no data.
static void heed_stop(struct lw_pipeline *pipeline)
{
    if (lw_cancel_requested(pipeline->executor->stop) && !lw_cancel_requested(&pipeline->cancel)) {
        end_before(pipeline, pipeline->requested);
        lw_cancel_request(&pipeline->cancel);
    }
}

static void request_blocks(struct lw_pipeline *pipeline)
{
    while (pipeline->requested < pipeline->limit &&
           pipeline->requested - pipeline->committed < (int64_t)pipeline->slot_count) {
        size_t slot = (size_t)pipeline->requested % pipeline->slot_count;
        for (size_t i = 0; i < pipeline->feed_count; i++) {
            struct lw_feed *feed = &pipeline->feeds[i];
            const struct lw_value *block = feed->instruction->output;
            lw_feed_request(feed, slot, pipeline->requested,
                            lw_machine_memory(&pipeline->executor->machine, block, slot)->host);
        }
        pipeline->requested++;
    }
}

// Whether the blocks of the next iteration to issue are all there. The end of any source ends the
// loop, even while another is still waiting.
static bool await_blocks(struct lw_pipeline *pipeline, int64_t nanoseconds)
{
    bool pending = false;
    bool failed = false;
    for (size_t i = 0; i < pipeline->feed_count; i++) {
        enum lw_arrival arrival =
            lw_feed_await(&pipeline->feeds[i], (size_t)pipeline->issued % pipeline->slot_count,
                          pending ? 0 : nanoseconds);
        if (arrival == LW_ARRIVAL_END) {
            pipeline->ran_out = !lw_cancel_requested(&pipeline->cancel);
            end_before(pipeline, pipeline->issued);
            return false;
        }
        pending |= arrival == LW_ARRIVAL_PENDING;
        failed |= arrival == LW_ARRIVAL_FAILURE;
    }
    if (failed && !pending)
        end_before(pipeline, pipeline->issued + 1);
    return !pending;
}

// With no step skipped, each has run as often as there have been iterations.
static enum lw_outcome issue_instruction(struct lw_pipeline *pipeline,
                                         const struct lw_instruction *instruction,
                                         struct lw_slot *slot, int64_t iteration)
{
    bool applies = !instruction->is_effect && lw_phase_applies(instruction, iteration, 0);
    return applies ? lw_perform(pipeline->executor, instruction, slot->number, iteration,
                                &slot->failure)
                   : LW_OUTCOME_DONE;
}

// The same, in its turn among the iterations in flight.
static enum lw_outcome issue_on_state(struct lw_pipeline *pipeline,
                                      const struct lw_instruction *instruction,
                                      struct lw_slot *slot, int64_t iteration)
{
    struct lw_machine *machine = &pipeline->executor->machine;
    size_t previous = (slot->number + pipeline->slot_count - 1) % pipeline->slot_count;
    struct lw_event *taken = lw_machine_lane(machine, instruction->device, previous)->state;
    struct lw_lane *lane = lw_machine_lane(machine, instruction->device, slot->number);
    struct lw_device *device = lw_machine_device(machine, instruction->device);
    lane->in_use = instruction->step;
    bool well =
        (!instruction->takes_state || lw_queue_wait(device, lane->queue, taken, &slot->failure)) &&
        issue_instruction(pipeline, instruction, slot, iteration) == LW_OUTCOME_DONE &&
        (!instruction->hands_on_state ||
         lw_event_record(device, lane->state, lane->queue, &slot->failure));
    return well ? LW_OUTCOME_DONE : LW_OUTCOME_FAILED;
}

// Starts the next iteration's work as if no step will be skipped, up to the first that fails.
static void issue(struct lw_pipeline *pipeline)
{
    struct lw_machine *machine = &pipeline->executor->machine;
    const lw_instruction_list *instructions = &machine->plan->program.instructions;
    int64_t iteration = pipeline->issued++;
    struct lw_slot *slot = slot_of(pipeline, iteration);
    slot->number = (size_t)(slot - pipeline->slots);
    slot->has_failed = slot->work_is_lost = false;
    for (slot->done_until = pipeline->loop->first_position;
         slot->done_until < pipeline->ahead_until; slot->done_until++) {
        const struct lw_instruction *instruction = instructions->items[slot->done_until];
        enum lw_outcome outcome = instruction->takes_state || instruction->hands_on_state
                                      ? issue_on_state(pipeline, instruction, slot, iteration)
                                      : issue_instruction(pipeline, instruction, slot, iteration);
        slot->has_failed = outcome == LW_OUTCOME_FAILED;
        if (outcome != LW_OUTCOME_DONE)
            return;
    }
    LW_EACH (device, machine->devices) {
        struct lw_lane *lane = lw_machine_lane(machine, *device, slot->number);
        if (lane->in_use && !lw_event_record(lw_machine_device(machine, *device), lane->done,
                                             lane->queue, &slot->failure))
            slot->work_is_lost = true;
    }
}

// What an iteration could not issue is done when it commits, and nothing may overtake that.
static bool is_held_up(struct lw_pipeline *pipeline)
{
    if (pipeline->issued == pipeline->committed)
        return false;
    const struct lw_slot *latest = slot_of(pipeline, pipeline->issued - 1);
    return latest->done_until < pipeline->ahead_until || latest->work_is_lost;
}

static bool can_issue(struct lw_pipeline *pipeline)
{
    return pipeline->issued < pipeline->requested && pipeline->issued < pipeline->limit &&
           !is_held_up(pipeline);
}

static bool is_done(struct lw_pipeline *pipeline, struct lw_slot *slot)
{
    struct lw_machine *machine = &pipeline->executor->machine;
    bool done = true;
    LW_EACH (device, machine->devices) {
        struct lw_lane *lane = lw_machine_lane(machine, *device, slot->number);
        if (done && lane->in_use &&
            !lw_event_poll(lw_machine_device(machine, *device), lane->done, &done, &slot->failure))
            slot->work_is_lost = true;
    }
    return done || slot->work_is_lost;
}

static void commit(struct lw_pipeline *pipeline)
{
    struct lw_executor *executor = pipeline->executor;
    struct lw_slot *slot = slot_of(pipeline, pipeline->committed);
    const struct lw_step *blamed = NULL;
    if (!lw_await_slot(&executor->machine, slot->number, &blamed, &slot->failure))
        slot->work_is_lost = true;
    lw_execute_iteration(executor, pipeline->loop, pipeline->committed++, slot);
    if (lw_ledger_loop_is_over(&executor->ledger, pipeline->loop)) {
        end_before(pipeline, pipeline->committed);
        pipeline->ran_out = false; // reading ahead may have met the end
    }
}

static bool commit_next(struct lw_pipeline *pipeline)
{
    for (;;) {
        heed_stop(pipeline);
        request_blocks(pipeline);
        while (can_issue(pipeline) && await_blocks(pipeline, 0))
            issue(pipeline);
        if (pipeline->committed >= pipeline->limit)
            return false;
        bool in_flight = pipeline->committed < pipeline->issued;
        if (in_flight &&
            (!can_issue(pipeline) || is_done(pipeline, slot_of(pipeline, pipeline->committed)))) {
            commit(pipeline);
            return true;
        }
        await_blocks(pipeline, in_flight ? DEVICE_POLL_NANOSECONDS : STOP_POLL_NANOSECONDS);
    }
}

static void halt(struct lw_pipeline *pipeline)
{
    struct lw_executor *executor = pipeline->executor;
    struct lw_ledger *ledger = &executor->ledger;
    ledger->entries[pipeline->loop->index].seconds = lw_clock_seconds() - pipeline->began;
    lw_cancel_request(&pipeline->cancel);

    // What is still in flight comes after the last iteration, so a failure in it does not count.
    struct lw_error error;
    const struct lw_step *blamed = NULL;
    for (size_t slot = 0; slot < pipeline->slot_count; slot++)
        lw_await_slot(&executor->machine, slot, &blamed, &error);

    for (struct lw_feed *feed = pipeline->feeds; feed < pipeline->feeds + pipeline->feed_count;
         feed++) {
        lw_feed_halt(feed);
        if (pipeline->ran_out && lw_feed_leftover(feed, pipeline->committed, &error))
            lw_ledger_warn(ledger, feed->instruction->step, &error);
        lw_feed_close(feed);
    }
    lw_cancel_close(&pipeline->cancel);
    lw_execute_closing(executor, pipeline->loop, pipeline->committed, 0);
}

bool lw_pipeline_advance(struct lw_pipeline *pipeline)
{
    if (pipeline->is_flowing && commit_next(pipeline))
        return true;
    if (pipeline->is_flowing)
        halt(pipeline);
    struct lw_ledger *ledger = &pipeline->executor->ledger;
    lw_streams_finish(&pipeline->executor->streams, ledger, pipeline->loop,
                      !lw_ledger_loop_failed(ledger, pipeline->loop));
    lw_ledger_end_loop(ledger, pipeline->loop);
    return false;
}
