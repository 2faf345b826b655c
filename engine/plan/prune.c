#include "plan/plan.h"

// A user's kernel may print or fault, and the next iteration reads state without naming it.
static bool matters_unread(const struct lw_instruction *instruction)
{
    if (instruction->action != LW_ACTION_COMPUTE && instruction->action != LW_ACTION_RESERVE &&
        instruction->action != LW_ACTION_LOCATE)
        return true;
    enum lw_lifetime lifetime = instruction->output->lifetime;
    return lw_instruction_runs_user_code(instruction) || lifetime == LW_LIFETIME_STATE ||
           lifetime == LW_LIFETIME_CARRIED;
}

void lw_prune(struct lw_plan *plan)
{
    struct lw_program *program = &plan->program;
    bool *is_read = LW_NEW_ARRAY(program->arena, bool, program->instructions.count);
    for (size_t position = program->instructions.count; position-- > 0;) {
        struct lw_instruction *instruction = program->instructions.items[position];
        if (!is_read[position] && !matters_unread(instruction)) {
            lw_instruction_remove(instruction);
            continue;
        }
        for (size_t i = 0; i < instruction->input_count; i++)
            is_read[instruction->inputs[i]->maker->position] = true;
    }
    lw_program_index(program);
}
