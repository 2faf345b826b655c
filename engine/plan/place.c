#include "plan/plan.h"

// Keeps the pass linear in a loop of any size.
enum {
    MOST_LOOKED_BACK = 64
};

static size_t add_allocation(struct lw_plan *plan, struct lw_allocation allocation)
{
    LW_PUSH(plan->program.arena, plan->allocations, allocation);
    return plan->allocations.count - 1;
}

// Pinning is slow, and pays only for memory that one device copies again and again.
static const struct lw_resource *pinning_device(const struct lw_plan *plan,
                                                const struct lw_value *value)
{
    const struct lw_resource *device = value->maker->device;
    LW_EACH (item, value->readers) {
        const struct lw_instruction *reader = *item;
        if (device && reader->device && reader->device != device)
            return NULL;
        device = reader->device ? reader->device : device;
    }
    bool repeats = value->maker->step->loop && value->lifetime == LW_LIFETIME_LOCAL;
    return repeats && device && !lw_plan_shares_host_memory(plan, device) ? device : NULL;
}

// Memory bandwidth limits a stream, so a result is uploaded into the pinned memory that its block
// came from, which is still in the cache. The device's queue keeps the two copies in order.
static struct lw_allocation *spent_staging(const struct lw_plan *plan, const struct lw_value *value,
                                           const struct lw_resource *device)
{
    if (!device || !value->maker->device)
        return NULL;
    size_t loop_start = lw_step_outermost(value->maker->step)->first_position;
    size_t count = plan->allocations.count;
    for (size_t i = count > MOST_LOOKED_BACK ? count - MOST_LOOKED_BACK : 0; i < count; i++) {
        struct lw_allocation *allocation = &plan->allocations.items[i];
        if (allocation->pinned_by == device && !allocation->is_lent &&
            allocation->taken_until > loop_start && allocation->taken_until <= value->born)
            return allocation;
    }
    return NULL;
}

static void place_on_host(struct lw_plan *plan, struct lw_value *value)
{
    const struct lw_resource *device = pinning_device(plan, value);
    bool is_lent = lw_value_is_lent(value);
    const struct lw_allocation *spent = is_lent ? NULL : spent_staging(plan, value, device);
    value->allocation =
        spent
            ? (size_t)(spent - plan->allocations.items)
            : add_allocation(plan, (struct lw_allocation){.pinned_by = device, .is_lent = is_lent});
    struct lw_allocation *allocation = &plan->allocations.items[value->allocation];
    allocation->bytes = value->bytes > allocation->bytes ? value->bytes : allocation->bytes;
    allocation->taken_until = value->dies + 1;
}

// Every buffer that a loop writes outlasts the loop, so within a loop the value of an implied
// buffer can use another buffer's memory.
static bool may_use(const struct lw_value *value, const struct lw_resource *buffer)
{
    return buffer == value->buffer ||
           (buffer && value->buffer->is_implied && value->maker->step->loop &&
            buffer->device == value->buffer->device);
}

static const struct lw_value *input_to_replace(const struct lw_instruction *maker)
{
    const struct lw_value *output = maker->output;
    for (size_t i = 0; i < maker->input_count && output->lifetime == LW_LIFETIME_LOCAL; i++) {
        const struct lw_value *input = maker->inputs[i];
        if (may_use(output, input->buffer) && input->bytes == output->bytes &&
            input->lifetime == LW_LIFETIME_LOCAL && input->dies == maker->position &&
            input->maker->step->loop == maker->step->loop &&
            lw_instruction_may_overwrite(maker, input))
            return input;
    }
    return NULL;
}

// The smallest earlier value of the same iteration whose memory is free and large enough, or NULL.
static const struct lw_value *spent_value(const struct lw_plan *plan, const struct lw_value *value)
{
    const struct lw_step *loop = lw_step_outermost(value->maker->step);
    const struct lw_value *best = NULL;
    if (!loop || value->lifetime != LW_LIFETIME_LOCAL || !value->buffer->is_implied)
        return NULL;
    for (size_t position = value->born;
         position-- > loop->first_position && value->born - position <= MOST_LOOKED_BACK;) {
        LW_EACH_OUTPUT (output, plan->program.instructions.items[position]) {
            const struct lw_value *spent = *output;
            if (spent->lifetime == LW_LIFETIME_LOCAL && may_use(value, spent->buffer) &&
                plan->allocations.items[spent->allocation].taken_until <= value->born &&
                spent->bytes >= value->bytes && (!best || spent->bytes < best->bytes))
                best = spent;
        }
    }
    return best;
}

// A buffer's own allocation comes first in its list, and then the newest.
static size_t vacant_allocation(struct lw_plan *plan, const struct lw_value *value)
{
    size_t first = value->buffer->allocation;
    size_t index = first;
    for (size_t looked_at = 0; looked_at < MOST_LOOKED_BACK; looked_at++) {
        const struct lw_allocation *allocation = &plan->allocations.items[index];
        if (allocation->bytes == value->bytes && allocation->taken_until <= value->born)
            return index;
        index = allocation->next;
        if (!index)
            break;
    }
    size_t added =
        add_allocation(plan, (struct lw_allocation){value->bytes, .buffer = value->buffer,
                                                    .next = plan->allocations.items[first].next});
    plan->allocations.items[first].next = added;
    return added;
}

static void place_output(struct lw_plan *plan, struct lw_instruction *maker, struct lw_value *value)
{
    if (!value->buffer) {
        place_on_host(plan, value);
        return;
    }
    if (value->lifetime == LW_LIFETIME_CARRIED) {
        value->allocation = value->buffer->allocation;
    } else if (value->maker == maker) {
        const struct lw_value *replaced = input_to_replace(maker);
        replaced = replaced ? replaced : spent_value(plan, value);
        value->allocation = replaced ? replaced->allocation : vacant_allocation(plan, value);
        plan->allocations.items[value->allocation].taken_until = value->dies + 1;
    }
    plan->allocations.items[value->allocation].is_needed = true;
    for (size_t i = 0; i < maker->input_count; i++)
        maker->op.in_place |= maker->inputs[i]->allocation == value->allocation;
}

void lw_place(struct lw_plan *plan)
{
    const struct lw_program *program = &plan->program;
    LW_EACH (item, program->resources) {
        struct lw_resource *buffer = *item;
        if (buffer->kind == LW_RESOURCE_BUFFER)
            buffer->allocation =
                add_allocation(plan, (struct lw_allocation){buffer->bytes, .buffer = buffer,
                                                            .is_needed = !buffer->is_implied});
    }
    LW_EACH (instruction, program->instructions)
        LW_EACH_OUTPUT (output, *instruction)
            if ((*output)->lifetime == LW_LIFETIME_CARRIED)
                plan->allocations.items[(*output)->buffer->allocation].taken_until = SIZE_MAX;
    LW_EACH (instruction, program->instructions)
        LW_EACH_OUTPUT (output, *instruction)
            place_output(plan, *instruction, *output);
}
