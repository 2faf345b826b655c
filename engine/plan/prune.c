#include "plan/plan.h"

// A user's kernel may print or fault, and the next iteration reads state without naming it.
static bool matters_unread(const struct lw_instruction *instruction)
{
    if (instruction->action != LW_ACTION_COMPUTE && instruction->action != LW_ACTION_RESERVE &&
        instruction->action != LW_ACTION_LOCATE)
        return true;
    return lw_instruction_runs_user_code(instruction) ||
           lw_instruction_writes(instruction, LW_LIFETIME_STATE) ||
           lw_instruction_writes(instruction, LW_LIFETIME_CARRIED);
}

// Only trailing optional outputs can be dropped. Any other unread output is still written.
static void drop_optional_outputs(struct lw_instruction *instruction, size_t wanted)
{
    struct lw_op *op = &instruction->op;
    const struct lw_op_descriptor *kind = lw_op_descriptor(op->kind);
    size_t kept = MAX(wanted, 1 + kind->extra_outputs - kind->optional_outputs);
    while (lw_op_output_count(op) > kept)
        instruction->outputs[op->extra_output_count--] = NULL;
}

void lw_prune(struct lw_plan *plan)
{
    struct lw_program *program = &plan->program;

    // By position: the number of outputs up to the last one that is read.
    size_t *wanted = LW_NEW_ARRAY(program->arena, size_t, program->instructions.count);
    for (size_t position = program->instructions.count; position-- > 0;) {
        struct lw_instruction *instruction = program->instructions.items[position];
        bool matters = matters_unread(instruction);
        if (!matters && wanted[position] == 0) {
            lw_instruction_remove(instruction);
            continue;
        }
        if (!matters && instruction->action == LW_ACTION_COMPUTE)
            drop_optional_outputs(instruction, wanted[position]);
        for (size_t i = 0; i < instruction->input_count; i++) {
            const struct lw_value *input = instruction->inputs[i];
            size_t *count = &wanted[input->maker->position];
            *count = MAX(*count, lw_value_index(input) + 1);
        }
    }
    lw_program_index(program);
}
