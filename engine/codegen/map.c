// The kernel of a map. In its source, i0, i1, ... are an element's place along the layout's axes
// and n0, n1, ... their extents.
#include <inttypes.h>
#include <stdlib.h>

#include "codegen/dialect.h"
#include "codegen/expression.h"
#include "codegen/kernel.h"
#include "codegen/layout.h"

enum {
    BYTES_FOR_A_THREAD = 32, // so many in flight hide the latency of memory
    MOST_ELEMENTS_FOR_A_THREAD = 16,
    BANK_BYTES = 4,
    ALL_BANKS_BYTES = 128,
};

struct writer {
    struct lw_source_text source;
    const struct lw_op *map;
    struct lw_layout layout;
};

static int64_t divide_up(int64_t count, int64_t size)
{
    return (count + size - 1) / size;
}

int64_t lw_grid_groups(const struct lw_grid *grid, int64_t iterations)
{
    return divide_up(iterations * grid->slices, grid->slices_per_band) * grid->groups_per_band;
}

// Indices are unsigned and wrap, so the order of the terms does not matter.
static void add_index(struct writer *writer, const struct lw_walk *walk)
{
    lw_source_add(&writer->source, "[%" PRId64, walk->offset);
    for (int axis = 0; axis < writer->layout.rank; axis++)
        if (walk->stride[axis] != 0)
            lw_source_add(&writer->source, " %c i%d * %lld", walk->stride[axis] < 0 ? '-' : '+',
                          axis, llabs(walk->stride[axis]));
    lw_source_add(&writer->source, "]");
}

static void add_element_call(struct writer *writer)
{
    lw_source_add(&writer->source, "element(");
    for (size_t i = 0; i < writer->map->input_count; i++) {
        lw_source_add(&writer->source, "%s", i ? ", " : "");
        if (writer->layout.inputs[i].staged) {
            lw_source_add(&writer->source, "tile%zu[SLOT%zu(cell)]", i, i);
        } else {
            lw_source_add(&writer->source, "in%zu", i);
            add_index(writer, &writer->layout.inputs[i]);
        }
    }
    lw_source_add(&writer->source, ");\n");
}

// Opens a loop in which `cell` is each of this thread's places among the group's.
static void add_loop(struct writer *writer, int64_t steps, const char *cell)
{
    lw_source_add(&writer->source,
                  "#pragma unroll\n"
                  "    for (u32 step = 0; step < %" PRId64 "; step++) {\n"
                  "        const u32 %s = step * %d + THREAD;\n",
                  steps, cell, LW_GROUP_THREADS);
}

static int64_t elements_for_a_thread(const struct lw_op *map)
{
    size_t widest = lw_dtype_size(map->output.dtype);
    for (size_t i = 0; i < map->input_count; i++)
        if (lw_dtype_size(map->inputs[i].dtype) > widest)
            widest = lw_dtype_size(map->inputs[i].dtype);
    int64_t elements = BYTES_FOR_A_THREAD / (int64_t)widest;
    return elements < MOST_ELEMENTS_FOR_A_THREAD ? elements : MOST_ELEMENTS_FOR_A_THREAD;
}

// A group takes a run of the output. A thread reads all that it needs before it writes, and past
// the end reads the last element, so that no branch or store holds a read back.
static struct lw_grid add_plain_body(struct writer *writer)
{
    struct lw_source_text *source = &writer->source;
    const struct lw_layout *layout = &writer->layout;
    int64_t steps = elements_for_a_thread(writer->map);
    lw_source_add(source,
                  "    const index_t first = GROUP * %" PRId64 ", count = n0 * %" PRId64 ";\n"
                  "    %s results[%" PRId64 "];\n",
                  steps * LW_GROUP_THREADS, layout->output.stride[0],
                  lw_source_type(writer->map->output.dtype), steps);

    add_loop(writer, steps, "cell");
    lw_source_add(source, "        index_t rest = min(first + cell, count - 1);\n");
    for (int axis = layout->rank - 1; axis > 0; axis--)
        lw_source_add(source, "        const index_t i%d = rest %% n%d; rest /= n%d;\n", axis, axis,
                      axis);
    lw_source_add(source, "        const index_t i0 = rest;\n        results[step] = ");
    add_element_call(writer);
    lw_source_add(source, "    }\n");

    add_loop(writer, steps, "cell");
    lw_source_add(source, "        if (first + cell < count)\n"
                          "            out[first + cell] = results[step];\n"
                          "    }\n");
    return (struct lw_grid){lw_shape_count(&writer->map->output.shape), steps * LW_GROUP_THREADS,
                            1};
}

// A tile holds its cells column by column. Gaps put the cells of a row in different banks.
static void add_tile(struct writer *writer, size_t input)
{
    enum lw_dtype dtype = writer->map->inputs[input].dtype;
    int64_t size = (int64_t)lw_dtype_size(dtype);
    int64_t rows = writer->layout.tile_rows;
    int64_t between_gaps = rows * size > ALL_BANKS_BYTES ? rows : ALL_BANKS_BYTES / size;
    lw_source_add(&writer->source,
                  "#define SLOT%zu(cell) ((cell) + (cell) / %" PRId64 " * %" PRId64 ")\n"
                  "    SHARED %s tile%zu[SLOT%zu(ROWS * COLUMNS)];\n",
                  input, between_gaps, divide_up(BANK_BYTES, size), lw_source_type(dtype), input,
                  input);
}

// Finds the group's place: i0, i1, ... but first_row and first_column for the tile's two axes.
static struct lw_grid add_tile_place(struct writer *writer)
{
    struct lw_source_text *source = &writer->source;
    const struct lw_layout *layout = &writer->layout;
    struct lw_grid grid = {.slices = layout->extent[0], .groups_per_band = 1};
    lw_source_add(source, "    index_t rest = GROUP;\n");
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        int64_t span = 1;
        if (axis == layout->rank - 1) {
            span = layout->tile_columns;
            lw_source_add(source, "    const index_t first_column = COLUMNS * ");
        } else if (axis == layout->row_axis) {
            span = layout->tile_rows;
            lw_source_add(source, "    const index_t first_row = ROWS * ");
        } else {
            lw_source_add(source, "    const index_t i%d = ", axis);
        }
        if (axis == 0) {
            lw_source_add(source, "rest;\n");
            grid.slices_per_band = span;
        } else {
            int64_t groups = divide_up(layout->extent[axis], span);
            lw_source_add(source, "(rest %% %" PRId64 "); rest /= %" PRId64 ";\n", groups, groups);
            grid.groups_per_band *= groups;
        }
    }
    return grid;
}

// Cells past an edge read the edge, so that no branch holds a read back.
static void add_tile_reads(struct writer *writer, int64_t steps)
{
    const struct lw_layout *layout = &writer->layout;
    add_loop(writer, steps, "cell");
    lw_source_add(&writer->source,
                  "        const index_t i%d = min(first_row + cell %% ROWS, n%d - 1);\n"
                  "        const index_t i%d = min(first_column + cell / ROWS, n%d - 1);\n",
                  layout->row_axis, layout->row_axis, layout->rank - 1, layout->rank - 1);
    for (size_t i = 0; i < writer->map->input_count; i++) {
        if (!layout->inputs[i].staged)
            continue;
        lw_source_add(&writer->source, "        tile%zu[SLOT%zu(cell)] = in%zu", i, i, i);
        add_index(writer, &layout->inputs[i]);
        lw_source_add(&writer->source, ";\n");
    }
    lw_source_add(&writer->source, "    }\n");
}

static void add_tile_writes(struct writer *writer, int64_t steps)
{
    int rows = writer->layout.row_axis;
    int columns = writer->layout.rank - 1;
    add_loop(writer, steps, "place");
    lw_source_add(&writer->source,
                  "        const u32 row = place / COLUMNS, column = place %% COLUMNS;\n"
                  "        const u32 cell = column * ROWS + row;\n"
                  "        const index_t i%d = first_row + row, i%d = first_column + column;\n"
                  "        if (i%d < n%d && i%d < n%d)\n"
                  "            out",
                  rows, columns, rows, rows, columns, columns);
    add_index(writer, &writer->layout.output);
    lw_source_add(&writer->source, " = ");
    add_element_call(writer);
    lw_source_add(&writer->source, "    }\n");
}

static struct lw_grid add_tiled_body(struct writer *writer)
{
    const struct lw_layout *layout = &writer->layout;
    lw_source_add(&writer->source, "#define ROWS %" PRId64 "\n#define COLUMNS %" PRId64 "\n",
                  layout->tile_rows, layout->tile_columns);
    for (size_t i = 0; i < writer->map->input_count; i++)
        if (layout->inputs[i].staged)
            add_tile(writer, i);
    struct lw_grid grid = add_tile_place(writer);

    int64_t steps = layout->tile_rows * layout->tile_columns / LW_GROUP_THREADS;
    add_tile_reads(writer, steps);
    lw_source_add(&writer->source, "    BARRIER();\n");
    add_tile_writes(writer, steps);
    return grid;
}

struct lw_kernel lw_kernel_map(struct lw_arena *arena, const struct lw_op *map)
{
    struct writer writer = {.source = {.arena = arena}, .map = map, .layout = lw_layout_of(map)};
    struct lw_source_text *source = &writer.source;
    lw_source_add_prelude(source);
    lw_source_add_index_type(source, writer.layout.largest_index);
    lw_source_add_element(source, map);
    lw_source_add_entry(source, map->output.dtype, map->inputs, map->input_count, map->in_place);
    for (int axis = 0; axis < writer.layout.rank; axis++)
        lw_source_add(source, "    const index_t n%d = %" PRId64 "%s;\n", axis,
                      writer.layout.extent[axis], axis == 0 ? " * iterations" : "");

    struct lw_grid grid = writer.layout.tiled ? add_tiled_body(&writer) : add_plain_body(&writer);
    return (struct lw_kernel){lw_source_finish(source), map->input_count, grid};
}
