#include "codegen/emitter.h"

#include <inttypes.h>
#include <stdlib.h>

#include "codegen/expression.h"
#include "codegen/kernel.h"

void lw_emitter_add_preamble(struct lw_emitter *emitter)
{
    lw_source_add_prelude(&emitter->source);
    lw_source_add_index_type(&emitter->source, emitter->layout.largest_index);
    lw_source_add_element(&emitter->source, emitter->map, &emitter->layout.needs);
}

void lw_emitter_add_entry(struct lw_emitter *emitter, const char *output_type)
{
    const struct lw_op *map = emitter->map;
    struct lw_kernel_entry entry = {.name = LW_KERNEL_ENTRY,
                                    .output_type = output_type,
                                    .input_count = map->input_count,
                                    .in_place = map->in_place};
    for (size_t i = 0; i < map->input_count; i++)
        entry.input_types[i] = lw_source_type(map->inputs[i].dtype);
    lw_source_add_entry(&emitter->source, &entry);
    for (int axis = 0; axis < emitter->layout.rank; axis++)
        lw_strbuf_format(&emitter->source, "    const index_t n%d = %" PRId64 "%s;\n", axis,
                         emitter->layout.extent[axis], axis == 0 ? " * iterations" : "");
}

void lw_emitter_add_place(struct lw_emitter *emitter, int first, int end)
{
    for (int axis = end - 1; axis > first; axis--)
        lw_strbuf_format(&emitter->source,
                         "        const index_t i%d = rest %% n%d; rest /= n%d;\n", axis, axis,
                         axis);
    lw_strbuf_format(&emitter->source, "        const index_t i%d = rest;\n", first);
}

// Indices are unsigned and wrap, so the order of the terms does not matter.
const char *lw_emitter_affine(const struct lw_emitter *emitter, const struct lw_affine *affine)
{
    struct lw_arena *arena = emitter->source.arena;
    const char *sum = lw_arena_format(arena, "%" PRId64, affine->offset);
    for (int axis = 0; axis < emitter->layout.rank; axis++)
        if (affine->stride[axis] != 0)
            sum = lw_arena_format(arena, "%s %c i%d * %lld", sum,
                                  affine->stride[axis] < 0 ? '-' : '+', axis,
                                  llabs(affine->stride[axis]));
    return sum;
}

static void add_input(struct lw_emitter *emitter, size_t input)
{
    const struct lw_layout *layout = &emitter->layout;
    const char *index = lw_emitter_affine(emitter, &layout->inputs[input]);
    if (layout->inputs[input].staged)
        lw_strbuf_format(&emitter->source, ", tile%zu[SLOT%zu(cell)]", input, input);
    else if (layout->needs.read[input])
        lw_strbuf_format(&emitter->source, ", in%zu[%s]", input, index);
    if (layout->needs.gathered[input])
        lw_strbuf_format(&emitter->source, ", &in%zu[%s]", input, index);
}

void lw_emitter_add_element(struct lw_emitter *emitter)
{
    const struct lw_layout *layout = &emitter->layout;
    lw_strbuf_format(&emitter->source, "element(first_iteration + (%s)%s",
                     layout->needs.iteration ? lw_emitter_affine(emitter, &layout->iteration) : "0",
                     layout->needs.end ? ", end_iteration" : "");
    for (size_t i = 0; i < emitter->map->input_count; i++)
        add_input(emitter, i);
    for (int axis = 0; axis < LW_MAX_RANK; axis++)
        if (layout->needs.index[axis])
            lw_strbuf_format(&emitter->source, ", %s",
                             lw_emitter_affine(emitter, &layout->indices[axis]));
    lw_strbuf_format(&emitter->source, ")");
}
