#include "plan/listing.h"

#include "support/suite.h"

const struct lw_step *first_loop(const struct lw_plan *plan)
{
    const struct lw_step *step = plan->program.steps;
    while (step->kind != LW_STEP_LOOP)
        step++;
    return step;
}

static const char *name_of(const struct lw_instruction *instruction)
{
    if (instruction->action == LW_ACTION_TEST)
        return "test";
    if (instruction->action != LW_ACTION_COMPUTE)
        return instruction->action == LW_ACTION_READ ? "read" : "write";
    if (instruction->op.kind == LW_OP_COPY)
        return (const char *[]){"down", "up", "copy"}[instruction->op.copy];
    if (instruction->op.kind == LW_OP_MAP && instruction->op.fold.kind)
        return "fold";
    if (instruction->op.kind == LW_OP_MAP)
        return instruction->device ? "map" : "host-map";
    if (instruction->op.kind == LW_OP_FUSED_FFT)
        return instruction->op.fused.store->fold.kind ? "fused-fold" : "fused";
    return instruction->op.kind == LW_OP_FFT ? "fft" : "blas";
}

static const char *mark_of(const struct lw_instruction *instruction)
{
    if (instruction->span == LW_SPAN_ALL || instruction->span == LW_SPAN_DEFERRED)
        return instruction->span == LW_SPAN_ALL ? "!" : "+";
    return instruction->input_count && instruction->op.in_place ? "*" : "";
}

const char *listing(const struct lw_plan *plan)
{
    const char *text = "";
    lw_instruction_list instructions = lw_step_instructions(&plan->program, first_loop(plan));
    LW_EACH (item, instructions) {
        const struct lw_instruction *instruction = *item;
        if (instruction->action == LW_ACTION_RESERVE)
            continue;
        text = lw_arena_format(test_arena, "%s%s%s", text, *text ? " " : "", name_of(instruction));
        if (instruction->output)
            text = lw_arena_format(test_arena, "%s:%zu%s", text, instruction->output->bytes,
                                   mark_of(instruction));
    }
    return text;
}
