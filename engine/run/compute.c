#include "run/compute.h"

#include "os/thread.h"

static bool await_lane(struct lw_machine *machine, const struct lw_resource *device, size_t slot,
                       struct lw_error *error)
{
    struct lw_lane *lane = lw_machine_lane(machine, device, slot);
    bool was_idle = !lane->in_use;
    lane->in_use = NULL;
    bool well = was_idle || lw_queue_drain(lw_machine_device(machine, device), lane->queue, error);
    machine->has_lost_work |= !well;
    return well;
}

bool lw_await_inputs(struct lw_machine *machine, const struct lw_instruction *instruction,
                     size_t slot, struct lw_error *error)
{
    for (size_t i = 0; i < instruction->input_count; i++) {
        const struct lw_resource *device = instruction->inputs[i]->maker->device;
        if (device && device != instruction->device && !await_lane(machine, device, slot, error))
            return false;
    }
    return true;
}

bool lw_await_slot(struct lw_machine *machine, size_t slot, const struct lw_step **blamed,
                   struct lw_error *error)
{
    bool well = true;
    LW_EACH (device, machine->devices) {
        const struct lw_step *step = lw_machine_lane(machine, *device, slot)->in_use;
        if (!await_lane(machine, *device, slot, error)) {
            *blamed = step;
            well = false;
        }
    }
    return well;
}

static void evaluate(struct lw_machine *machine, const struct lw_instruction *instruction,
                     size_t slot, struct lw_range range, int64_t end)
{
    const void *inputs[LW_MAX_INPUTS];
    for (size_t i = 0; i < instruction->input_count; i++)
        inputs[i] = lw_machine_memory(machine, instruction->inputs[i], slot)->host;
    struct lw_stint stint = {instruction->step, instruction, slot, range,
                             .began = lw_clock_seconds()};
    lw_evaluator_run(machine->equipment[instruction->position].evaluator, machine->pool,
                     lw_machine_memory(machine, instruction->output, slot)->host, inputs,
                     range.first, range.count, end);
    stint.ended = lw_clock_seconds();
    lw_timing_note(&machine->timing, &stint);
}

struct lw_bindings lw_bindings_of(struct lw_machine *machine,
                                  const struct lw_instruction *instruction, size_t slot)
{
    struct lw_bindings bindings = {.iterations = 1};
    for (size_t i = 0; instruction->outputs[i]; i++)
        bindings.outputs[i] = lw_machine_memory(machine, instruction->outputs[i], slot);
    for (size_t i = 0; i < instruction->input_count; i++)
        bindings.inputs[i] = lw_machine_memory(machine, instruction->inputs[i], slot);
    return bindings;
}

static bool submit(struct lw_machine *machine, const struct lw_instruction *instruction,
                   size_t slot, struct lw_range range, int64_t end, struct lw_error *error)
{
    struct lw_bindings bindings = lw_bindings_of(machine, instruction, slot);
    bindings.first_iteration = range.first;
    bindings.iterations = range.count;
    bindings.end_iteration = end;
    lw_machine_lane(machine, instruction->device, slot)->in_use = instruction->step;
    if (!lw_stopwatch_start(machine, instruction, slot, error))
        return false;
    if (lw_instruction_runs_user_code(instruction))
        machine->running_kernel = instruction->step->id;
    bool queued =
        lw_op_submit(lw_machine_device(machine, instruction->device),
                     machine->equipment[instruction->position].prepared[slot], &bindings, error);
    if (machine->running_kernel)
        machine->running_kernel = NULL;
    return queued && lw_stopwatch_stop(machine, instruction, slot, range, error);
}

// Hoisted work is waited for, so that every slot's queue may use it.
bool lw_compute(struct lw_machine *machine, const struct lw_instruction *instruction, size_t slot,
                struct lw_range range, struct lw_error *error)
{
    struct lw_instruction_state *equipment = &machine->equipment[instruction->position];
    bool is_hoisted = instruction->span == LW_SPAN_ALL;
    if (lw_instruction_bytes(instruction) == 0 || equipment->is_done)
        return true;
    int64_t end = range.first + range.count;
    if (instruction->span != LW_SPAN_GROUP)
        range.count = 1;
    if (!lw_await_inputs(machine, instruction, slot, error))
        return false;
    if (!instruction->device)
        evaluate(machine, instruction, slot, range, end);
    else if (!submit(machine, instruction, slot, range, end, error) ||
             (is_hoisted && !await_lane(machine, instruction->device, slot, error)))
        return false;
    equipment->is_done = is_hoisted;
    return true;
}
