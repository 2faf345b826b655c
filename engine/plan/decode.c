#include "node/lowering.h"
#include "plan/plan.h"

// The host map that makes what this instruction downloads, if it is better done on the device.
static struct lw_instruction *decoder_of(const struct lw_instruction *download)
{
    if (!lw_instruction_copies(download, LW_COPY_TO_DEVICE))
        return NULL;
    const struct lw_value *decoded = download->inputs[0];
    struct lw_instruction *map = decoded->maker;
    bool movable = lw_instruction_is(map, LW_OP_MAP) && decoded->lifetime == LW_LIFETIME_LOCAL &&
                   decoded->bytes == download->output->bytes &&
                   map->step->loop == download->step->loop;
    for (size_t i = 0; movable && i < map->input_count; i++)
        movable = map->inputs[i] == map->inputs[0];
    return movable && (map->input_count == 0 || map->inputs[0]->bytes <= decoded->bytes) ? map
                                                                                         : NULL;
}

static bool is_slow_on_device(const struct lw_plan *plan, const struct lw_instruction *download,
                              const struct lw_instruction *map)
{
    return plan->bindings[download->device->index]->choice.info.lacks_doubles &&
           lw_op_computes_in_double(plan->program.arena, &map->op);
}

static struct lw_value *download_bytes(struct lw_lowering *lowering, struct lw_value *stored)
{
    struct lw_shape bytes = {1, {(int64_t)stored->bytes}};
    return lw_lowering_copy(lowering, (struct lw_operand){stored, lw_view_dense(LW_U8, &bytes)})
        .value;
}

// Replaces `download` by a download of the stored bytes, if there are any, and a device map.
static void swap(struct lw_program *program, struct lw_instruction *download,
                 const struct lw_instruction *map)
{
    struct lw_step *step = download->step;
    lw_instruction_list before = step->instructions;
    struct lw_lowering lowering = {program, step, .buffer = download->output->buffer};
    step->instructions = (lw_instruction_list){0};
    LW_EACH (instruction, before) {
        if (*instruction != download) {
            LW_PUSH(program->arena, step->instructions, *instruction);
            continue;
        }
        struct lw_value *staged =
            map->input_count ? download_bytes(&lowering, map->inputs[0]) : NULL;
        struct lw_operand inputs[LW_MAX_INPUTS];
        for (size_t i = 0; i < map->input_count; i++)
            inputs[i] = (struct lw_operand){staged, map->op.inputs[i]};
        struct lw_instruction *moved =
            lw_lowering_compute(&lowering, &map->op, inputs, map->input_count);
        moved->output = download->output;
        moved->output->maker = moved;
    }
}

void lw_move_decoding(struct lw_plan *plan)
{
    struct lw_program *program = &plan->program;
    lw_instruction_list moved = {0};
    LW_EACH (download, program->instructions) {
        struct lw_instruction *map = decoder_of(*download);
        if (map && !is_slow_on_device(plan, *download, map)) {
            swap(program, *download, map);
            LW_PUSH(program->arena, moved, map);
        }
    }
    lw_program_index(program);
    LW_EACH (map, moved)
        if ((*map)->output->readers.count == 0)
            lw_instruction_remove(*map);
    lw_program_index(program);
}
