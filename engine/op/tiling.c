#include "op/tiling.h"

#include <stdlib.h>

enum {
    COLUMNS,
    ROWS
};
enum {
    SMALL_TILE = 64 // elements; a tile of fewer is mostly overhead
};

static int64_t smaller(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t pieces(int64_t whole, int64_t piece)
{
    return (whole + piece - 1) / piece;
}

// The output is dense, so only an input can keep two axes apart.
static bool continues(const struct lw_op *op, const struct lw_tiling_axis *inner,
                      const struct lw_tiling_axis *outer)
{
    for (size_t i = 0; i < op->input_count; i++)
        if (outer->stride[i] != inner->stride[i] * inner->extent)
            return false;
    return true;
}

// Drops axes of one element and merges those that every operand crosses in even steps.
static void collect_axes(struct lw_tiling *tiling, int64_t iterations)
{
    const struct lw_op *op = tiling->op;
    int64_t inside = 1;
    for (int index = op->output.shape.rank - 1; index >= -1; index--) {
        struct lw_tiling_axis *axis = &tiling->axes[tiling->axis_count];
        axis->extent = index < 0 ? iterations : op->output.shape.extent[index];
        axis->stride[LW_TILING_OUTPUT] = inside;
        for (size_t i = 0; i < op->input_count; i++)
            axis->stride[i] =
                index < 0 ? op->inputs[i].iteration_stride : op->inputs[i].stride[index];
        inside *= axis->extent;
        if (axis->extent == 1)
            continue;
        if (tiling->axis_count > 0 && continues(op, axis - 1, axis))
            axis[-1].extent *= axis->extent;
        else
            tiling->axis_count++;
    }
    while (tiling->axis_count <= ROWS)
        tiling->axes[tiling->axis_count++] = (struct lw_tiling_axis){.extent = 1};
}

// The axis along which some input lies more closely than along the columns, or COLUMNS.
static int find_transposed_axis(const struct lw_tiling *tiling)
{
    int best = COLUMNS;
    for (size_t i = 0; i < tiling->op->input_count && best == COLUMNS; i++)
        for (int axis = ROWS; axis < tiling->axis_count; axis++) {
            int64_t stride = llabs(tiling->axes[axis].stride[i]);
            if (stride != 0 && stride < llabs(tiling->axes[best].stride[i]))
                best = axis;
        }
    return best;
}

static void choose_rows(struct lw_tiling *tiling, int preferred)
{
    struct lw_tiling_axis *axes = tiling->axes;
    int best = preferred;
    if (axes[best].extent * axes[COLUMNS].extent < SMALL_TILE)
        for (int axis = ROWS; axis < tiling->axis_count; axis++)
            best = axes[axis].extent > axes[best].extent ? axis : best;
    struct lw_tiling_axis rows = axes[best];
    axes[best] = axes[ROWS];
    axes[ROWS] = rows;
}

// The largest power of two whose square is no more than `area`.
static int64_t square_side(int64_t area)
{
    int64_t side = 1;
    while (4 * side * side <= area)
        side *= 2;
    return side;
}

void lw_tiling_plan(struct lw_tiling *tiling, const struct lw_op *map, int64_t iterations,
                    int64_t capacity)
{
    tiling->op = map;
    tiling->axis_count = 0;
    collect_axes(tiling, iterations);
    int transposed = find_transposed_axis(tiling);
    choose_rows(tiling, transposed == COLUMNS ? ROWS : transposed);

    int64_t width = tiling->axes[COLUMNS].extent;
    int64_t height = tiling->axes[ROWS].extent;
    int64_t fewest_rows = transposed == COLUMNS ? 1 : smaller(height, square_side(capacity));
    tiling->columns = smaller(width, capacity / fewest_rows);
    tiling->rows = smaller(height, capacity / tiling->columns);
    tiling->count = pieces(width, tiling->columns) * pieces(height, tiling->rows);
    for (int axis = ROWS + 1; axis < tiling->axis_count; axis++)
        tiling->count *= tiling->axes[axis].extent;
}

void lw_tiling_locate(const struct lw_tiling *tiling, int64_t index, struct lw_tile *tile)
{
    const struct lw_op *op = tiling->op;
    tile->start[LW_TILING_OUTPUT] = 0;
    for (size_t i = 0; i < op->input_count; i++)
        tile->start[i] = op->inputs[i].offset;
    for (int number = 0; number < tiling->axis_count; number++) {
        const struct lw_tiling_axis *axis = &tiling->axes[number];
        int64_t piece = number == COLUMNS ? tiling->columns : number == ROWS ? tiling->rows : 1;
        int64_t count = pieces(axis->extent, piece);
        int64_t first = index % count * piece;
        index /= count;
        if (number <= ROWS)
            *(number == ROWS ? &tile->rows : &tile->columns) = smaller(piece, axis->extent - first);
        tile->start[LW_TILING_OUTPUT] += first * axis->stride[LW_TILING_OUTPUT];
        for (size_t i = 0; i < op->input_count; i++)
            tile->start[i] += first * axis->stride[i];
    }
}

struct lw_pitch lw_tiling_pitch(const struct lw_tiling *tiling, size_t operand)
{
    return (struct lw_pitch){.row = tiling->axes[ROWS].stride[operand],
                             .column = tiling->axes[COLUMNS].stride[operand]};
}
