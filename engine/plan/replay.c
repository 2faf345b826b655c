// Finds, in the work that runs ahead, the stretches of calls that a back end could record once.
#include "plan/plan.h"

// Two calls are no cheaper as a recording.
enum {
    LEAST_RECORDED = 3
};

// Whether the instruction has work that runs ahead in every iteration after the first.
static bool recurs(const struct lw_instruction *instruction)
{
    bool is_idle = instruction->is_effect || instruction->span == LW_SPAN_ALL ||
                   instruction->action == LW_ACTION_RESERVE ||
                   lw_instruction_bytes(instruction) == 0;
    return !is_idle &&
           (instruction->phase == LW_PHASE_ALWAYS || instruction->phase == LW_PHASE_LATER);
}

// A recording freezes the iteration's number and each address, and cannot wait for another device.
static bool can_record(struct lw_arena *arena, const struct lw_instruction *instruction,
                       const struct lw_resource *device)
{
    bool can = instruction->device == device;
    LW_EACH_OUTPUT (output, instruction)
        can = can && !lw_value_is_lent(*output);
    for (size_t i = 0; i < instruction->input_count; i++) {
        const struct lw_resource *maker = instruction->inputs[i]->maker->device;
        can = can && (!maker || maker == device) && !lw_value_is_lent(instruction->inputs[i]);
    }
    return can && !lw_op_counts_iterations(arena, &instruction->op);
}

// Returns the position after the recording. Shared state can be awaited only at a recording's
// start, and handed on only at its end.
static size_t find_recording(const struct lw_program *program, struct lw_instruction *first,
                             size_t until)
{
    lw_instruction_list calls = {0};
    size_t end = first->position;
    while (end < until && calls.count < LW_MOST_RECORDED) {
        struct lw_instruction *next = program->instructions.items[end];
        bool is_foreign = next->hands_on_state && next->device != first->device;
        if ((next != first && next->takes_state) || is_foreign ||
            (recurs(next) && !can_record(program->arena, next, first->device)))
            break;
        if (recurs(next))
            LW_PUSH(program->arena, calls, next);
        end++;
        if (next->hands_on_state)
            break;
    }
    if (calls.count < LEAST_RECORDED)
        return first->position + 1;
    first->recorded = calls;
    first->recorded_end = end;
    return end;
}

void lw_find_recordings(struct lw_plan *plan)
{
    const struct lw_program *program = &plan->program;
    for (size_t i = 0; i < program->step_count; i = program->steps[i].end) {
        const struct lw_step *loop = &program->steps[i];
        for (size_t position = loop->first_position;
             loop->ungrouped.step && position < loop->ahead_until;) {
            struct lw_instruction *first = program->instructions.items[position];
            const struct lw_binding *binding =
                first->device ? plan->bindings[first->device->index] : NULL;
            bool may_start = binding && binding->found && binding->choice.backend->record &&
                             (recurs(first) || first->takes_state);
            position = may_start ? find_recording(program, first, loop->ahead_until) : position + 1;
        }
    }
}
