#include "codegen/emitter.h"

#include <inttypes.h>
#include <stdlib.h>

#include "codegen/expression.h"
#include "codegen/kernel.h"

void lw_writer_add_preamble(struct lw_writer *writer)
{
    lw_source_add_prelude(&writer->source);
    lw_source_add_index_type(&writer->source, writer->layout.largest_index);
    lw_source_add_element(&writer->source, writer->map, &writer->layout.needs);
}

void lw_writer_add_entry(struct lw_writer *writer, const char *output_type)
{
    const struct lw_op *map = writer->map;
    struct lw_entry entry = {.name = LW_KERNEL_ENTRY,
                             .output_type = output_type,
                             .input_count = map->input_count,
                             .in_place = map->in_place};
    for (size_t i = 0; i < map->input_count; i++)
        entry.input_types[i] = lw_source_type(map->inputs[i].dtype);
    lw_source_add_entry(&writer->source, &entry);
    for (int axis = 0; axis < writer->layout.rank; axis++)
        lw_buffer_format(&writer->source, "    const index_t n%d = %" PRId64 "%s;\n", axis,
                         writer->layout.extent[axis], axis == 0 ? " * iterations" : "");
}

void lw_writer_add_place(struct lw_writer *writer, int first, int end)
{
    for (int axis = end - 1; axis > first; axis--)
        lw_buffer_format(&writer->source, "        const index_t i%d = rest %% n%d; rest /= n%d;\n",
                         axis, axis, axis);
    lw_buffer_format(&writer->source, "        const index_t i%d = rest;\n", first);
}

// Indices are unsigned and wrap, so the order of the terms does not matter.
const char *lw_writer_walk(const struct lw_writer *writer, const struct lw_walk *walk)
{
    struct lw_arena *arena = writer->source.arena;
    const char *sum = lw_arena_format(arena, "%" PRId64, walk->offset);
    for (int axis = 0; axis < writer->layout.rank; axis++)
        if (walk->stride[axis] != 0)
            sum =
                lw_arena_format(arena, "%s %c i%d * %lld", sum, walk->stride[axis] < 0 ? '-' : '+',
                                axis, llabs(walk->stride[axis]));
    return sum;
}

static void add_input(struct lw_writer *writer, size_t input)
{
    const struct lw_layout *layout = &writer->layout;
    const char *index = lw_writer_walk(writer, &layout->inputs[input]);
    if (layout->inputs[input].staged)
        lw_buffer_format(&writer->source, ", tile%zu[SLOT%zu(cell)]", input, input);
    else if (layout->needs.read[input])
        lw_buffer_format(&writer->source, ", in%zu[%s]", input, index);
    if (layout->needs.gathered[input])
        lw_buffer_format(&writer->source, ", &in%zu[%s]", input, index);
}

void lw_writer_add_element(struct lw_writer *writer)
{
    const struct lw_layout *layout = &writer->layout;
    lw_buffer_format(&writer->source, "element(first_iteration + (%s)%s",
                     layout->needs.iteration ? lw_writer_walk(writer, &layout->iteration) : "0",
                     layout->needs.end ? ", end_iteration" : "");
    for (size_t i = 0; i < writer->map->input_count; i++)
        add_input(writer, i);
    for (int axis = 0; axis < LW_MAX_RANK; axis++)
        if (layout->needs.index[axis])
            lw_buffer_format(&writer->source, ", %s",
                             lw_writer_walk(writer, &layout->indices[axis]));
    lw_buffer_format(&writer->source, ")");
}
