#include "compile/plan.h"

static size_t add_storage(struct lw_plan *plan, struct lw_storage storage)
{
    LW_PUSH(plan->program.arena, plan->storages, storage);
    return plan->storages.count - 1;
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

static const struct lw_value *input_to_replace(const struct lw_instruction *maker)
{
    const struct lw_value *output = maker->output;
    for (size_t i = 0; i < maker->input_count && output->lifetime == LW_LIFETIME_LOCAL; i++) {
        const struct lw_value *input = maker->inputs[i];
        if (input->buffer == output->buffer && input->bytes == output->bytes &&
            input->lifetime == LW_LIFETIME_LOCAL && input->dies == maker->position &&
            input->maker->step->loop == maker->step->loop &&
            lw_instruction_may_overwrite(maker, input))
            return input;
    }
    return NULL;
}

static size_t free_storage(struct lw_plan *plan, const struct lw_value *value)
{
    size_t index = value->buffer->storage;
    for (;; index = plan->storages.items[index].next) {
        const struct lw_storage *storage = &plan->storages.items[index];
        if (storage->bytes == value->bytes && storage->taken_until <= value->born)
            return index;
        if (!storage->next)
            break;
    }
    size_t added = add_storage(plan, (struct lw_storage){value->bytes, .buffer = value->buffer});
    plan->storages.items[index].next = added;
    return added;
}

static void place_output(struct lw_plan *plan, struct lw_instruction *maker)
{
    struct lw_value *value = maker->output;
    if (!value->buffer) {
        value->storage = add_storage(
            plan, (struct lw_storage){value->bytes, .pinned_by = pinning_device(plan, value)});
        return;
    }
    if (value->lifetime == LW_LIFETIME_CARRIED) {
        value->storage = value->buffer->storage;
    } else {
        const struct lw_value *replaced = input_to_replace(maker);
        value->storage = replaced ? replaced->storage : free_storage(plan, value);
        plan->storages.items[value->storage].taken_until = value->dies + 1;
    }
    for (size_t i = 0; i < maker->input_count; i++)
        maker->op.in_place |= maker->inputs[i]->storage == value->storage;
}

void lw_place(struct lw_plan *plan)
{
    const struct lw_program *program = &plan->program;
    LW_EACH (item, program->resources) {
        struct lw_resource *buffer = *item;
        if (buffer->kind == LW_RESOURCE_BUFFER)
            buffer->storage =
                add_storage(plan, (struct lw_storage){buffer->bytes, .buffer = buffer});
    }
    LW_EACH (instruction, program->instructions) {
        const struct lw_value *output = (*instruction)->output;
        if (output && output->lifetime == LW_LIFETIME_CARRIED)
            plan->storages.items[output->buffer->storage].taken_until = SIZE_MAX;
    }
    LW_EACH (instruction, program->instructions)
        if ((*instruction)->output)
            place_output(plan, *instruction);
}
