#include "plan/plan.h"

// A value that the host made stays unchanged for as long as anything reads it.
static bool download_is_needless(const struct lw_instruction *download)
{
    return !download->inputs[0]->maker->device;
}

// The device's memory must still be there, and unchanged, for the last reader on the host.
static bool upload_is_needless(const struct lw_instruction *upload)
{
    const struct lw_value *input = upload->inputs[0];
    LW_EACH (reader, upload->output->readers)
        if ((*reader)->device ||
            (input->buffer && (*reader)->position > input->buffer->release->position))
            return false;
    return input->lifetime == LW_LIFETIME_LOCAL;
}

static bool is_needless(const struct lw_plan *plan, const struct lw_instruction *instruction)
{
    bool download = lw_instruction_copies(instruction, LW_COPY_TO_DEVICE);
    if (!download && !lw_instruction_copies(instruction, LW_COPY_TO_HOST))
        return false;
    return lw_plan_shares_host_memory(plan, instruction->device) &&
           instruction->output->lifetime == LW_LIFETIME_LOCAL &&
           (download ? download_is_needless(instruction) : upload_is_needless(instruction));
}

void lw_share_memory(struct lw_plan *plan)
{
    LW_EACH (item, plan->program.instructions) {
        struct lw_instruction *copy = *item;
        if (!is_needless(plan, copy))
            continue;
        LW_EACH (reader, copy->output->readers)
            for (size_t i = 0; i < (*reader)->input_count; i++)
                if ((*reader)->inputs[i] == copy->output)
                    (*reader)->inputs[i] = copy->inputs[0];
        lw_instruction_remove(copy);
    }
    lw_program_index(&plan->program);
}
