#include <string.h>

#include "run/run.h"

static bool read_zeros(void *state, int64_t first, int64_t count, void *into, int64_t *got,
                       struct lw_error *error)
{
    (void)first, (void)error;
    const struct lw_value *item = state;
    memset(into, 0, item->bytes * (size_t)count);
    *got = count;
    return true;
}

void lw_dry_run_arrange(struct lw_plan *plan)
{
    struct lw_program *program = &plan->program;
    for (struct lw_step *step = program->steps; step < program->steps + program->step_count;
         step++) {
        step->slots = 1;
        step->most_iterations = step->most_iterations > 0;
    }
    LW_EACH (allocation, plan->allocations)
        allocation->is_lent = false;
    LW_EACH (item, program->instructions) {
        struct lw_instruction *instruction = *item;
        if (instruction->action == LW_ACTION_READ)
            instruction->source = (struct lw_source){.settings = instruction->output,
                                                     .blocks = instruction->source.blocks,
                                                     .seekable = true,
                                                     .read = read_zeros};
        else if (instruction->action == LW_ACTION_WRITE)
            instruction->sink = lw_null_sink();
    }
}

static void prepare(struct lw_executor *executor, const struct lw_instruction *instruction)
{
    struct lw_error error;
    bool has_failed = executor->ledger.error_count > 0;
    bool ok = true;
    if (instruction->action == LW_ACTION_RELEASE ||
        (instruction->action == LW_ACTION_ACQUIRE && !has_failed))
        ok = lw_perform(executor, instruction, &(struct lw_slot){0}, (struct lw_range){0, 1},
                        &error) == LW_OUTCOME_DONE;
    else if (!has_failed)
        ok = lw_runtime_prepare(&executor->runtime, instruction, 0, &error);
    if (!ok)
        lw_ledger_raise(&executor->ledger, instruction->step, &error);
}

void lw_dry_run_prepare(struct lw_run *run)
{
    struct lw_executor *executor = &run->executor;
    const struct lw_program *program = &executor->plan->program;
    for (; run->next_step < program->step_count;
         run->next_step = program->steps[run->next_step].end) {
        const struct lw_step *step = &program->steps[run->next_step];
        if (step->kind == LW_STEP_LOOP)
            lw_runtime_regroup(&executor->runtime, step, 1);
        lw_instruction_list instructions = lw_step_instructions(program, step);
        LW_EACH (instruction, instructions)
            prepare(executor, *instruction);
        lw_runtime_unprepare(&executor->runtime, step, 0);
    }
}
