// Starts prepared ops, and waits for them.
#include "os/thread.h"
#include "run/runtime.h"

static bool await_queue(struct lw_runtime *runtime, const struct lw_resource *device, size_t slot,
                        struct lw_error *error)
{
    struct lw_slot_queue *queue = lw_runtime_queue(runtime, device, slot);
    bool was_idle = !queue->last_step;
    queue->last_step = NULL;
    bool ok = was_idle || lw_queue_drain(lw_runtime_device(runtime, device), queue->handle, error);
    runtime->has_lost_work |= !ok;
    return ok;
}

bool lw_await_inputs(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                     size_t slot, struct lw_error *error)
{
    for (size_t i = 0; i < instruction->input_count; i++) {
        const struct lw_resource *device = instruction->inputs[i]->maker->device;
        if (device && device != instruction->device && !await_queue(runtime, device, slot, error))
            return false;
    }
    return true;
}

bool lw_await_slot(struct lw_runtime *runtime, size_t slot, const struct lw_step **blamed,
                   struct lw_error *error)
{
    bool ok = true;
    LW_EACH (device, runtime->devices) {
        const struct lw_step *step = lw_runtime_queue(runtime, *device, slot)->last_step;
        if (!await_queue(runtime, *device, slot, error)) {
            *blamed = step;
            ok = false;
        }
    }
    return ok;
}

static void evaluate(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                     size_t slot, struct lw_range range, int64_t end)
{
    const void *inputs[LW_MAX_INPUTS];
    for (size_t i = 0; i < instruction->input_count; i++)
        inputs[i] = lw_runtime_memory(runtime, instruction->inputs[i], slot)->host;
    struct lw_timed_interval interval = {instruction->step, instruction, slot, range,
                                         .began = lw_clock_seconds()};
    lw_evaluator_run(runtime->instructions[instruction->position].evaluator, runtime->pool,
                     lw_runtime_memory(runtime, instruction->output, slot)->host, inputs,
                     range.first, range.count, end);
    interval.ended = lw_clock_seconds();
    lw_timing_note(&runtime->timing, &interval);
}

struct lw_bindings lw_bindings_of(struct lw_runtime *runtime,
                                  const struct lw_instruction *instruction, size_t slot)
{
    struct lw_bindings bindings = {.iterations = 1};
    for (size_t i = 0; instruction->outputs[i]; i++)
        bindings.outputs[i] = lw_runtime_memory(runtime, instruction->outputs[i], slot);
    for (size_t i = 0; i < instruction->input_count; i++)
        bindings.inputs[i] = lw_runtime_memory(runtime, instruction->inputs[i], slot);
    return bindings;
}

static bool submit(struct lw_runtime *runtime, const struct lw_instruction *instruction,
                   size_t slot, struct lw_range range, int64_t end, struct lw_error *error)
{
    struct lw_bindings bindings = lw_bindings_of(runtime, instruction, slot);
    bindings.first_iteration = range.first;
    bindings.iterations = range.count;
    bindings.end_iteration = end;
    lw_runtime_queue(runtime, instruction->device, slot)->last_step = instruction->step;
    if (!lw_stopwatch_start(runtime, instruction, slot, error))
        return false;
    if (lw_instruction_runs_user_code(instruction))
        runtime->running_kernel = instruction->step->id;
    bool queued =
        lw_op_submit(lw_runtime_device(runtime, instruction->device),
                     runtime->instructions[instruction->position].prepared[slot], &bindings, error);
    if (runtime->running_kernel)
        runtime->running_kernel = NULL;
    return queued && lw_stopwatch_stop(runtime, instruction, slot, range, error);
}

// Hoisted work is waited for, so that every slot's queue may use it.
bool lw_compute(struct lw_runtime *runtime, const struct lw_instruction *instruction, size_t slot,
                struct lw_range range, struct lw_error *error)
{
    struct lw_instruction_state *state = &runtime->instructions[instruction->position];
    bool is_hoisted = instruction->span == LW_SPAN_ALL;
    if (lw_instruction_bytes(instruction) == 0 || state->is_done)
        return true;
    int64_t end = range.first + range.count;
    if (instruction->span != LW_SPAN_GROUP)
        range.count = 1;
    if (!lw_await_inputs(runtime, instruction, slot, error))
        return false;
    if (!instruction->device)
        evaluate(runtime, instruction, slot, range, end);
    else if (!submit(runtime, instruction, slot, range, end, error) ||
             (is_hoisted && !await_queue(runtime, instruction->device, slot, error)))
        return false;
    state->is_done = is_hoisted;
    return true;
}
