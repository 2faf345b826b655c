// The kernel of a map with no fold.
#include <inttypes.h>

#include "codegen/emitter.h"

enum {
    BANK_BYTES = 4,
    ALL_BANKS_BYTES = 128,
};

int64_t lw_grid_work_groups(const struct lw_grid *grid, int64_t iterations)
{
    return howmany(iterations * grid->slices, grid->slices_per_band) * grid->work_groups_per_band;
}

// Opens a loop in which `cell` is each of this thread's places among the work-group's.
static void add_loop(struct lw_emitter *emitter, int64_t steps, const char *cell)
{
    lw_strbuf_format(&emitter->source,
                     "#pragma unroll\n"
                     "    for (u32 step = 0; step < %" PRId64 "; step++) {\n"
                     "        const u32 %s = step * %d + THREAD;\n",
                     steps, cell, LW_WORK_GROUP_SIZE);
}

// A work-group takes a run of the output. A thread reads all that it needs before it writes, and
// past the end reads the last element, so that no branch or store delays a read.
static struct lw_grid add_plain_body(struct lw_emitter *emitter)
{
    struct lw_strbuf *source = &emitter->source;
    const struct lw_layout *layout = &emitter->layout;
    int64_t steps = layout->steps;
    lw_strbuf_format(source,
                     "    const index_t first = GROUP * %" PRId64 ", count = n0 * %" PRId64 ";\n"
                     "    %s results[%" PRId64 "];\n",
                     steps * LW_WORK_GROUP_SIZE, layout->output.stride[0],
                     lw_source_type(emitter->map->output.dtype), steps);

    add_loop(emitter, steps, "cell");
    lw_strbuf_format(source, "        index_t rest = min(first + cell, count - 1);\n");
    lw_emitter_add_place(emitter, 0, layout->rank);
    lw_strbuf_format(source, "        results[step] = ");
    lw_emitter_add_element(emitter);
    lw_strbuf_format(source, ";\n    }\n");

    add_loop(emitter, steps, "cell");
    lw_strbuf_format(source, "        if (first + cell < count)\n"
                             "            out[first + cell] = results[step];\n"
                             "    }\n");
    return (struct lw_grid){lw_shape_count(&emitter->map->output.shape), steps * LW_WORK_GROUP_SIZE,
                            1};
}

// A tile holds its cells column by column. Gaps put the cells of a row in different banks.
static void add_tile(struct lw_emitter *emitter, size_t input)
{
    enum lw_dtype dtype = emitter->map->inputs[input].dtype;
    int64_t size = (int64_t)lw_dtype_size(dtype);
    int64_t rows = emitter->layout.tile_rows;
    int64_t between_gaps = rows * size > ALL_BANKS_BYTES ? rows : ALL_BANKS_BYTES / size;
    lw_strbuf_format(&emitter->source,
                     "#define SLOT%zu(cell) ((cell) + (cell) / %" PRId64 " * %" PRId64 ")\n"
                     "    SHARED %s tile%zu[SLOT%zu(ROWS * COLUMNS)];\n",
                     input, between_gaps, howmany(BANK_BYTES, size), lw_source_type(dtype), input,
                     input);
}

// Finds the work-group's place: i0, i1, ... but first_row and first_column for the tile's two axes.
static struct lw_grid add_tile_place(struct lw_emitter *emitter)
{
    struct lw_strbuf *source = &emitter->source;
    const struct lw_layout *layout = &emitter->layout;
    struct lw_grid grid = {.slices = layout->extent[0], .work_groups_per_band = 1};
    lw_strbuf_format(source, "    index_t rest = GROUP;\n");
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        int64_t span = 1;
        if (axis == layout->rank - 1) {
            span = layout->tile_columns;
            lw_strbuf_format(source, "    const index_t first_column = COLUMNS * ");
        } else if (axis == layout->row_axis) {
            span = layout->tile_rows;
            lw_strbuf_format(source, "    const index_t first_row = ROWS * ");
        } else {
            lw_strbuf_format(source, "    const index_t i%d = ", axis);
        }
        if (axis == 0) {
            lw_strbuf_format(source, "rest;\n");
            grid.slices_per_band = span;
        } else {
            int64_t work_groups = howmany(layout->extent[axis], span);
            lw_strbuf_format(source, "(rest %% %" PRId64 "); rest /= %" PRId64 ";\n", work_groups,
                             work_groups);
            grid.work_groups_per_band *= work_groups;
        }
    }
    return grid;
}

// Cells past an edge read the edge, so that no branch delays a read.
static void add_tile_reads(struct lw_emitter *emitter, int64_t steps)
{
    const struct lw_layout *layout = &emitter->layout;
    add_loop(emitter, steps, "cell");
    lw_strbuf_format(&emitter->source,
                     "        const index_t i%d = min(first_row + cell %% ROWS, n%d - 1);\n"
                     "        const index_t i%d = min(first_column + cell / ROWS, n%d - 1);\n",
                     layout->row_axis, layout->row_axis, layout->rank - 1, layout->rank - 1);
    for (size_t i = 0; i < emitter->map->input_count; i++) {
        if (!layout->inputs[i].staged)
            continue;
        lw_strbuf_format(&emitter->source, "        tile%zu[SLOT%zu(cell)] = in%zu[%s];\n", i, i, i,
                         lw_emitter_affine(emitter, &layout->inputs[i]));
    }
    lw_strbuf_format(&emitter->source, "    }\n");
}

static void add_tile_writes(struct lw_emitter *emitter, int64_t steps)
{
    int rows = emitter->layout.row_axis;
    int columns = emitter->layout.rank - 1;
    add_loop(emitter, steps, "place");
    lw_strbuf_format(&emitter->source,
                     "        const u32 row = place / COLUMNS, column = place %% COLUMNS;\n"
                     "        const u32 cell = column * ROWS + row;\n"
                     "        const index_t i%d = first_row + row, i%d = first_column + column;\n"
                     "        if (i%d < n%d && i%d < n%d)\n"
                     "            out[%s] = ",
                     rows, columns, rows, rows, columns, columns,
                     lw_emitter_affine(emitter, &emitter->layout.output));
    lw_emitter_add_element(emitter);
    lw_strbuf_format(&emitter->source, ";\n    }\n");
}

static struct lw_grid add_tiled_body(struct lw_emitter *emitter)
{
    const struct lw_layout *layout = &emitter->layout;
    lw_strbuf_format(&emitter->source, "#define ROWS %" PRId64 "\n#define COLUMNS %" PRId64 "\n",
                     layout->tile_rows, layout->tile_columns);
    for (size_t i = 0; i < emitter->map->input_count; i++)
        if (layout->inputs[i].staged)
            add_tile(emitter, i);
    struct lw_grid grid = add_tile_place(emitter);

    int64_t steps = layout->tile_rows * layout->tile_columns / LW_WORK_GROUP_SIZE;
    add_tile_reads(emitter, steps);
    lw_strbuf_format(&emitter->source, "    BARRIER();\n");
    add_tile_writes(emitter, steps);
    return grid;
}

struct lw_kernel lw_kernel_map(struct lw_arena *arena, const struct lw_op *map)
{
    struct lw_emitter emitter = {
        .source = {.arena = arena}, .map = map, .layout = lw_layout_of(arena, map)};
    if (map->fold.kind != LW_FOLD_NONE)
        return lw_emitter_fold(&emitter);
    lw_emitter_add_preamble(&emitter);
    lw_emitter_add_entry(&emitter, lw_source_type(map->output.dtype));
    struct lw_grid grid =
        emitter.layout.tiled ? add_tiled_body(&emitter) : add_plain_body(&emitter);
    return (struct lw_kernel){
        .source = lw_source_finish(&emitter.source), .input_count = map->input_count, .grid = grid};
}

bool lw_map_needs_doubles(struct lw_arena *arena, const struct lw_op *map)
{
    lw_terms terms = lw_terms_of(arena, map->map);
    LW_EACH (term, terms)
        if (lw_operator_needs_doubles(term->expr))
            return true;
    return map->fold.kind > LW_FOLD_SUM && lw_dtype_is_double(map->map->dtype);
}
