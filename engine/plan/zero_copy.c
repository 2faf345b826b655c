// Lets a device read and write a host program's small blocks directly in pinned memory. Starting a
// copy takes longer than such a block takes to cross the link.
#include "plan/plan.h"

enum {
    MOST_BYTES = 256 << 10
};

// An op that reads each element many times, as a product does, would cross the link for each.
static bool can_reach(const struct lw_instruction *instruction, const struct lw_instruction *copy)
{
    const struct lw_op *op = &instruction->op;
    return instruction->action == LW_ACTION_COMPUTE && lw_op_descriptor(op->kind)->is_single_pass &&
           instruction->device == copy->device && instruction->step->loop == copy->step->loop &&
           lw_op_elements(op) <= MOST_BYTES;
}

static bool is_read_by_host_and(const struct lw_value *value, const struct lw_instruction *copy)
{
    LW_EACH (reader, value->readers)
        if ((*reader)->device && *reader != copy)
            return false;
    return true;
}

static bool drop_download(struct lw_instruction *download)
{
    struct lw_value *block = download->inputs[0];
    const struct lw_value *copy = download->output;
    struct lw_instruction *reader = copy->readers.count == 1 ? copy->readers.items[0] : NULL;
    if (!reader || !lw_value_is_lent(block) || !is_read_by_host_and(block, download) ||
        !can_reach(reader, download))
        return false;
    for (size_t i = 0; i < reader->input_count; i++)
        if (reader->inputs[i] == copy)
            reader->inputs[i] = block;
    return true;
}

static bool drop_upload(struct lw_instruction *upload)
{
    const struct lw_value *result = upload->inputs[0];
    struct lw_instruction *maker = result->maker;
    if (!lw_value_is_lent(upload->output) || result->readers.count > 1 || !can_reach(maker, upload))
        return false;
    maker->outputs[lw_value_index(result)] = upload->output;
    upload->output->maker = maker;
    return true;
}

static bool is_small_copy(const struct lw_plan *plan, const struct lw_instruction *instruction)
{
    if (!lw_instruction_is(instruction, LW_OP_COPY) || !instruction->device)
        return false;
    const struct lw_binding *binding = plan->bindings[instruction->device->index];
    const struct lw_value *from = instruction->inputs[0];
    const struct lw_value *to = instruction->output;
    return binding->found && binding->choice.info.reaches_pinned_memory &&
           from->lifetime == LW_LIFETIME_LOCAL && to->lifetime == LW_LIFETIME_LOCAL &&
           !from->is_grouped && from->bytes == to->bytes && to->bytes <= MOST_BYTES;
}

void lw_zero_copy(struct lw_plan *plan)
{
    LW_EACH (item, plan->program.instructions) {
        struct lw_instruction *copy = *item;
        if (is_small_copy(plan, copy) &&
            ((copy->op.copy == LW_COPY_TO_DEVICE && drop_download(copy)) ||
             (copy->op.copy == LW_COPY_TO_HOST && drop_upload(copy))))
            lw_instruction_remove(copy);
    }
    lw_program_index(&plan->program);
}
