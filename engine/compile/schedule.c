#include <unistd.h>

#include "compile/plan.h"

// Across a link, two iterations are being read, and one each is going down, computing, coming up
// and being written. Elsewhere more would only push each other out of the cache.
enum {
    SLOTS_ACROSS_A_LINK = LW_MAX_SLOTS,
    SLOTS_OTHERWISE = 3,
    HOST_MEMORY_SHARE = 8, // the slots take no more than one part in so many
};

static bool is_state(const struct lw_value *value, const struct lw_step *loop)
{
    return value->lifetime == LW_LIFETIME_CARRIED ||
           (value->lifetime == LW_LIFETIME_EXPORTED && lw_step_within(value->maker->step, loop));
}

static bool touches_state(const struct lw_instruction *instruction, const struct lw_step *loop)
{
    bool touches = instruction->output && is_state(instruction->output, loop);
    for (size_t i = 0; i < instruction->input_count; i++)
        touches = touches || is_state(instruction->inputs[i], loop);
    return touches && instruction->device;
}

// Work that runs ahead may turn out to have been skipped. That does no harm to shared state only
// if the whole loop then ends with an error, so not if errors are cleared.
static size_t ahead_until(const struct lw_program *program, const struct lw_step *loop,
                          bool clears_errors)
{
    size_t until = loop->end_position;
    for (size_t i = loop->end - 1; i > loop->index; i--)
        if (program->steps[i].kind == LW_STEP_LOOP)
            until = program->steps[i].first_position;
    if (!clears_errors && until == loop->end_position)
        return until;
    size_t position = loop->first_position;
    while (position < until && !touches_state(program->instructions.items[position], loop))
        position++;
    return position;
}

// `latest` has an empty place for each resource, and is left so.
static void order_state(const struct lw_program *program, const struct lw_step *loop,
                        struct lw_instruction **latest)
{
    lw_instruction_list ahead = lw_step_instructions(program, loop);
    ahead.count = loop->ahead_until - loop->first_position;
    LW_EACH (item, ahead) {
        struct lw_instruction *instruction = *item;
        if (!touches_state(instruction, loop))
            continue;
        struct lw_instruction **previous = &latest[instruction->device->index];
        instruction->takes_state = !*previous;
        instruction->hands_on_state = true;
        if (*previous)
            (*previous)->hands_on_state = false;
        *previous = instruction;
    }
    LW_EACH (instruction, ahead)
        if ((*instruction)->device)
            latest[(*instruction)->device->index] = NULL;
}

// A device that runs out of memory says so, and the run makes do with fewer. The host may not.
static size_t count_slots(const struct lw_plan *plan, const struct lw_step *loop)
{
    size_t slots = SLOTS_OTHERWISE;
    double host_bytes = 0;
    lw_instruction_list instructions = lw_step_instructions(&plan->program, loop);
    LW_EACH (instruction, instructions) {
        const struct lw_value *output = (*instruction)->output;
        if (!output)
            continue;
        if (plan->allotments.items[output->allotment].pinned_by)
            slots = SLOTS_ACROSS_A_LINK;
        if (!output->buffer || lw_plan_shares_host_memory(plan, output->buffer->device))
            host_bytes += (double)output->bytes;
    }
    double allowed =
        (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE) / HOST_MEMORY_SHARE;
    while (slots > 1 &&
           ((double)slots * host_bytes > allowed || (int64_t)slots > loop->most_iterations))
        slots--;
    return slots;
}

void lw_schedule(struct lw_plan *plan)
{
    const struct lw_program *program = &plan->program;
    bool clears_errors = false;
    for (size_t i = 0; i < program->step_count; i++)
        clears_errors |= program->steps[i].kind == LW_STEP_CLEAR;
    struct lw_instruction **latest =
        LW_NEW_ARRAY(program->arena, struct lw_instruction *, program->resources.count);

    for (size_t i = 0; i < program->step_count; i = program->steps[i].end) {
        struct lw_step *loop = &program->steps[i];
        if (loop->kind != LW_STEP_LOOP)
            continue;
        if (loop->most_iterations > plan->options.most_iterations)
            loop->most_iterations = plan->options.most_iterations;
        bool plain = plan->options.plain;
        loop->slots = plain ? 1 : count_slots(plan, loop);
        loop->ahead_until =
            plain ? loop->first_position : ahead_until(program, loop, clears_errors);
        order_state(program, loop, latest);
    }
}
