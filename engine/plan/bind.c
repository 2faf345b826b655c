#include "plan/plan.h"

static void list_tasks(const struct lw_program *program, const struct lw_resource *device,
                       struct lw_device_needs *needs)
{
    needs->tasks.count = 0;
    LW_EACH (item, program->instructions)
        if ((*item)->device == device && (*item)->action == LW_ACTION_COMPUTE)
            LW_PUSH(program->arena, needs->tasks,
                    ((struct lw_device_task){(*item)->step->id, &(*item)->op}));
}

// Whether an op computes with doubles that come from a wire or go to one. Doubles that stay inside
// a node, such as a total or a phase, can be emulated.
static bool works_on_doubles(struct lw_arena *arena, const struct lw_instruction *instruction)
{
    const struct lw_op *op = &instruction->op;
    bool found = false;
    for (size_t i = 0; i < instruction->input_count; i++)
        found |= lw_dtype_is_double(op->inputs[i].dtype) &&
                 instruction->inputs[i]->maker->step != instruction->step;
    for (size_t i = 0; i < lw_op_output_count(op); i++)
        LW_EACH (reader, instruction->outputs[i]->readers)
            found |= lw_dtype_is_double(lw_op_output(op, i)->dtype) &&
                     (*reader)->step != instruction->step;
    return found && lw_op_computes_in_double(arena, op);
}

static struct lw_device_needs needs_of(const struct lw_plan *plan, const struct lw_resource *device)
{
    const struct lw_program *program = &plan->program;
    struct lw_device_needs needs = {.arena = program->arena, .turn = plan->options.device_turn};
    list_tasks(program, device, &needs);
    LW_EACH (item, program->instructions) {
        const struct lw_instruction *instruction = *item;
        if (!needs.managed && instruction->action == LW_ACTION_ACQUIRE &&
            instruction->resource->device == device && instruction->resource->managed)
            needs.managed = instruction->step->id;
        if (!needs.doubles && instruction->action == LW_ACTION_COMPUTE &&
            instruction->device == device && works_on_doubles(program->arena, instruction))
            needs.doubles = instruction->step->id;
    }
    return needs;
}

void lw_bind(struct lw_plan *plan)
{
    const struct lw_program *program = &plan->program;
    plan->bindings = LW_NEW_ARRAY(program->arena, struct lw_binding *, program->resources.count);
    LW_EACH (item, program->resources) {
        const struct lw_resource *device = *item;
        if (device->kind != LW_RESOURCE_DEVICE)
            continue;
        const struct lw_device_spec *forced = plan->options.device;
        struct lw_binding *binding = LW_NEW(program->arena, struct lw_binding);
        binding->needs = needs_of(plan, device);
        binding->found =
            lw_device_choose(&binding->needs, forced ? forced : device->request.specs,
                             forced ? 1 : device->request.count, &binding->choice, &binding->error);
        plan->bindings[device->index] = binding;
    }
}

void lw_check_bindings(struct lw_plan *plan)
{
    LW_EACH (device, plan->program.resources) {
        struct lw_binding *binding = plan->bindings[(*device)->index];
        if (!binding || !binding->found)
            continue;
        const struct lw_device_choice *choice = &binding->choice;
        struct lw_error cause;
        list_tasks(&plan->program, *device, &binding->needs);
        binding->is_unable = !lw_device_meets(choice, &binding->needs, &cause);
        if (binding->is_unable)
            lw_error_set(&binding->error, cause.code, "cannot use device %s%s%s:%zu (%s): %.700s",
                         choice->passed_over, *choice->passed_over ? "; " : "",
                         choice->backend_name, choice->index, choice->info.name, cause.message);
    }
}
