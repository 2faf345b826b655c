#include "os/thread.h"
#include "run/runtime.h"

bool lw_stopwatch_calibrate(struct lw_resource_state *device, struct lw_error *error)
{
    struct lw_queue *queue = device->queues[0].handle;
    bool ok = lw_clock_create(device->device, &device->origin, error) &&
              (!device->origin || (lw_event_record(device->device, device->origin, queue, error) &&
                                   lw_queue_drain(device->device, queue, error)));
    device->origin_seconds = lw_clock_seconds();
    return ok;
}

static bool record_clock(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                         size_t slot, struct lw_event *clock, struct lw_error *error)
{
    return lw_event_record(lw_runtime_device(runtime, instruction->device), clock,
                           lw_runtime_queue(runtime, instruction->device, slot)->handle, error);
}

static struct lw_stopwatch *running_watch(struct lw_runtime *runtime,
                                          const struct lw_instruction *instruction, size_t slot)
{
    struct lw_stopwatch *watch = &runtime->instructions[instruction->position].watches[slot];
    return runtime->is_timed[slot] && watch->stop ? watch : NULL;
}

bool lw_stopwatch_start(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                        size_t slot, struct lw_error *error)
{
    struct lw_stopwatch *watch = running_watch(runtime, instruction, slot);
    if (watch)
        watch->range.count = 0;
    return !watch || record_clock(runtime, instruction, slot, watch->start, error);
}

bool lw_stopwatch_stop(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                       size_t slot, struct lw_range range, struct lw_error *error)
{
    struct lw_stopwatch *watch = running_watch(runtime, instruction, slot);
    runtime->timing.costs[instruction->position].iterations += range.count;
    if (watch && !record_clock(runtime, instruction, slot, watch->stop, error))
        return false;
    if (watch)
        watch->range = range;
    return true;
}

static void read_watch(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                       size_t slot, const struct lw_stopwatch *watch)
{
    const struct lw_resource_state *state = &runtime->resources[instruction->device->index];
    struct lw_error ignored;
    double since_origin = 0;
    double seconds = 0;
    if (!lw_clock_interval(state->device, watch->start, watch->stop, &seconds, &ignored) ||
        (state->origin &&
         !lw_clock_interval(state->device, state->origin, watch->start, &since_origin, &ignored)))
        return;
    double began = state->origin_seconds + since_origin;
    lw_timing_note(&runtime->timing,
                   &(struct lw_timed_interval){instruction->step, instruction, slot, watch->range,
                                               began, began + seconds});
}

void lw_stopwatch_read(struct lw_runtime *runtime, const struct lw_step *step, size_t slot)
{
    if (!runtime->is_timed[slot])
        return;
    runtime->is_timed[slot] = false;
    lw_instruction_list instructions = lw_step_instructions(&runtime->plan->program, step);
    LW_EACH (instruction, instructions) {
        struct lw_stopwatch *watch = &runtime->instructions[(*instruction)->position].watches[slot];
        if (watch->range.count > 0)
            read_watch(runtime, *instruction, slot, watch);
        watch->range.count = 0;
    }
}
