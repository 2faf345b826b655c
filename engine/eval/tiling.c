#include "eval/tiling.h"

#include <stdlib.h>

enum {
    SMALL_TILE = 64, // elements; a tile of fewer is mostly overhead
    LONG_FOLD = 128, // elements; a shorter fold is faster beside its neighbours than alone
    FEW_ROWS = 4,
    LONG_ROW = 256, // elements; such a row is a tile alone, so that inputs are read where they lie
    VECTOR = 64,    // the most elements that a loop takes at once
};

static bool continues(const struct lw_operands *operands, const struct lw_tiling_axis *inner,
                      const struct lw_tiling_axis *outer)
{
    for (size_t i = 0; i < operands->count; i++)
        if (outer->stride[i] != inner->stride[i] * inner->extent)
            return false;
    return true;
}

// Adds the box's axes from `inner` out to `outer`, and at least `fewest`. Drops those of one
// element, and merges those that every operand crosses in even steps.
static void add_axes(struct lw_tiling *tiling, const struct lw_box *box, int inner, int outer,
                     int fewest)
{
    const struct lw_operands *operands = tiling->operands;
    int first = tiling->axis_count;
    for (int index = inner; index >= outer; index--) {
        struct lw_tiling_axis *axis = &tiling->axes[tiling->axis_count];
        axis->extent = box->extent[index];
        axis->piece = 1;
        if (axis->extent == 1)
            continue;
        for (size_t i = 0; i < operands->count; i++)
            axis->stride[i] = lw_box_stride(&operands->views[i], index);
        if (tiling->axis_count > first && continues(operands, axis - 1, axis))
            axis[-1].extent *= axis->extent;
        else
            tiling->axis_count++;
    }
    while (tiling->axis_count < first + fewest)
        tiling->axes[tiling->axis_count++] = (struct lw_tiling_axis){.extent = 1, .piece = 1};
}

// The axis from `first` up to `end` along which some input has its smallest stride, if that is
// smaller than along `other`; else `other`.
static int closer_axis(const struct lw_tiling *tiling, int first, int end, int other)
{
    int best = other;
    for (size_t i = 0; i < tiling->operands->output && best == other; i++)
        for (int axis = first; axis < end; axis++) {
            int64_t stride = llabs(tiling->axes[axis].stride[i]);
            if (stride != 0 && stride < llabs(tiling->axes[best].stride[i]))
                best = axis;
        }
    return best;
}

// Moves one of the axes from `first` up to `end` to their front: the preferred one, or the longest
// if the preferred one would make small tiles with a side of `across`.
static void lead_with(struct lw_tiling *tiling, int first, int end, int preferred, int64_t across)
{
    struct lw_tiling_axis *axes = tiling->axes;
    int best = preferred;
    if (axes[best].extent * across < SMALL_TILE)
        for (int axis = first; axis < end; axis++)
            best = axes[axis].extent > axes[best].extent ? axis : best;
    struct lw_tiling_axis leader = axes[best];
    axes[best] = axes[first];
    axes[first] = leader;
}

// The largest power of two whose square is no more than `area`.
static int64_t square_side(int64_t area)
{
    int64_t side = 1;
    while (4 * side * side <= area)
        side *= 2;
    return side;
}

// Pieces of about one size, and whole vectors, so that none is mostly overhead.
static int64_t even_piece(int64_t extent, int64_t most)
{
    int64_t pieces = howmany(extent, most);
    return MIN(most, ((extent - 1) / pieces / VECTOR + 1) * VECTOR);
}

// Makes the tile as wide as it can be with room for `fewest_rows`, and then as high as it can be.
static void shape_tile(struct lw_tiling *tiling, int64_t area, int64_t most_columns,
                       int64_t fewest_rows)
{
    struct lw_tiling_axis *rows = &tiling->axes[tiling->row_axis];
    struct lw_tiling_axis *columns = &tiling->axes[tiling->column_axis];
    fewest_rows = MIN(MIN(fewest_rows, rows->extent), area);
    columns->piece =
        even_piece(columns->extent, MIN(MIN(columns->extent, most_columns), area / fewest_rows));
    bool is_one_row = fewest_rows == 1 && columns->piece >= LONG_ROW;
    rows->piece = is_one_row ? 1 : MIN(rows->extent, area / columns->piece);
    tiling->area = rows->piece * columns->piece;
}

static void plan_map(struct lw_tiling *tiling, int64_t area)
{
    tiling->column_axis = 0;
    tiling->row_axis = 1;
    int transposed = closer_axis(tiling, 1, tiling->axis_count, 0);
    lead_with(tiling, 1, tiling->axis_count, transposed ? transposed : 1, tiling->axes[0].extent);
    shape_tile(tiling, area, area, transposed ? square_side(area) : 1);
}

static void plan_fold(struct lw_tiling *tiling, int folded, bool in_order,
                      struct lw_tile_limits limits)
{
    const struct lw_tiling_axis *axes = tiling->axes;
    tiling->row_axis = 0;
    tiling->column_axis = folded;
    if (!in_order)
        lead_with(tiling, 0, folded, closer_axis(tiling, 0, folded, 0), axes[folded].extent);
    lead_with(tiling, folded, tiling->axis_count,
              closer_axis(tiling, folded, tiling->axis_count, folded), axes[0].extent);
    bool lies_across = closer_axis(tiling, folded, folded + 1, 0) == folded;
    int64_t columns = lies_across || axes[0].extent < LONG_FOLD ? limits.fold_columns : 1;
    int64_t rows_across = axes[folded].extent < LONG_ROW ? FEW_ROWS : 1;
    shape_tile(tiling, limits.area, columns, lies_across ? rows_across : LONG_FOLD);
}

static void find_origin(struct lw_tiling *tiling, const struct lw_box *box, int rank,
                        size_t local_inputs)
{
    const struct lw_operands *operands = tiling->operands;
    for (size_t i = 0; i < operands->count; i++) {
        tiling->origin[i] = operands->views[i].offset;
        if (i >= local_inputs && i != operands->output)
            for (int axis = 0; axis <= rank; axis++)
                tiling->origin[i] += box->first[axis] * lw_box_stride(&operands->views[i], axis);
    }
}

void lw_tiling_plan(struct lw_tiling *tiling, const struct lw_op *map,
                    const struct lw_operands *operands, const struct lw_box *box,
                    size_t local_inputs, struct lw_tile_limits limits)
{
    int kept = map->output.shape.rank;
    int rank = kept + map->fold.shape.rank;
    bool folds = map->fold.kind != LW_FOLD_NONE;
    tiling->operands = operands;
    tiling->axis_count = 0;
    find_origin(tiling, box, rank, local_inputs);
    add_axes(tiling, box, rank, kept + 1, folds ? 1 : 0);
    int folded = tiling->axis_count;
    add_axes(tiling, box, kept, 0, folds ? 1 : 2);
    if (folds)
        plan_fold(tiling, folded, map->fold.kind == LW_FOLD_ARGMAX, limits);
    else
        plan_map(tiling, limits.area);

    tiling->count = tiling->fold_count = 1;
    for (int number = 0; number < tiling->axis_count; number++) {
        struct lw_tiling_axis *axis = &tiling->axes[number];
        axis->pieces = howmany(axis->extent, axis->piece);
        tiling->count *= axis->pieces;
        tiling->fold_count *= number < folded ? axis->pieces : 1;
    }
}

void lw_tiling_locate(const struct lw_tiling *tiling, int64_t index, struct lw_tile *tile)
{
    const struct lw_operands *operands = tiling->operands;
    for (size_t i = 0; i < operands->count; i++)
        tile->start[i] = tiling->origin[i];
    for (int number = 0; number < tiling->axis_count; number++) {
        const struct lw_tiling_axis *axis = &tiling->axes[number];
        int64_t place = index < axis->pieces ? index : index % axis->pieces;
        index = index < axis->pieces ? 0 : index / axis->pieces;
        int64_t first = place * axis->piece;
        if (number == tiling->row_axis)
            tile->rows = MIN(axis->piece, axis->extent - first);
        if (number == tiling->column_axis)
            tile->columns = MIN(axis->piece, axis->extent - first);
        for (size_t i = 0; i < operands->count; i++)
            tile->start[i] += first * axis->stride[i];
    }
}

struct lw_pitch lw_tiling_pitch(const struct lw_tiling *tiling, size_t operand)
{
    return (struct lw_pitch){.row = tiling->axes[tiling->row_axis].stride[operand],
                             .column = tiling->axes[tiling->column_axis].stride[operand]};
}
