// A tile is folded by combining its halves until one row is left. Tiles are combined by halves too,
// which makes the whole a pairwise sum whose every step is a loop over dense elements.
#include <string.h>

#include "eval/tile.h"

enum {
    ROW_BYTES = 4096,
    WAYS = 8, // a long fold is split this many ways for other threads, recursively
};

// The fold of some tiles, for each of their columns.
struct partial {
    alignas(LW_MIN_REGISTER_BYTES) char value[ROW_BYTES];
    int64_t index[ROW_BYTES / sizeof(int64_t)]; // of LW_FOLD_ARGMAX
};

struct fold {
    const struct lw_evaluation *evaluation;
    lw_loop *combine;
    lw_argmax_loop *argmax; // NULL except for LW_FOLD_ARGMAX
    int64_t columns;
    size_t row_bytes;
};

struct split {
    const struct fold *fold;
    int64_t first, count;
    struct partial parts[WAYS];
};

int64_t lw_fold_columns(const struct lw_op *map)
{
    return ROW_BYTES / (int64_t)lw_dtype_size(map->output.dtype);
}

static void combine(const struct fold *fold, void *into, const void *a, const void *b, int64_t rows)
{
    fold->combine(into, (const void *[]){a, b}, (size_t)(rows * fold->columns));
}

// Folds the rows into one, and returns where that lies. The values are not changed.
static const void *fold_rows(const struct fold *fold, struct lw_registers *registers,
                             const char *values, int64_t rows)
{
    char *spare = lw_register_storage(registers, fold->evaluation->steps->spare);
    for (; rows > 1; rows -= rows / 2, values = spare) {
        size_t middle = (size_t)(rows / 2) * fold->row_bytes;
        size_t upper = (size_t)(rows - rows / 2) * fold->row_bytes;
        combine(fold, spare, values, values + upper, rows / 2);
        if (rows % 2 && values != spare)
            memcpy(spare + middle, values + middle, fold->row_bytes);
    }
    return values;
}

static void merge(const struct fold *fold, struct partial *earlier, const struct partial *later)
{
    if (!fold->argmax) {
        combine(fold, earlier->value, earlier->value, later->value, 1);
        return;
    }
    struct lw_argmax_candidates candidates = {.rows = later->value,
                                              .maxima = later->value,
                                              .columns = fold->columns,
                                              .first_index = later->index,
                                              .index_stride = 1};
    fold->argmax(earlier->value, earlier->index, &candidates);
}

// Folds one tile, and returns where its row lies: in `room`, or in an input.
static const void *fold_tile(const struct fold *fold, struct lw_registers *registers, int64_t index,
                             void *room)
{
    struct lw_tile tile;
    lw_tiling_locate(&fold->evaluation->tiling, index, &tile);
    if (tile.rows == 1)
        return lw_evaluate_tile(registers, &tile, room);
    const void *values = lw_evaluate_tile(registers, &tile, NULL);
    return memcpy(room, fold_rows(fold, registers, values, tile.rows), fold->row_bytes);
}

// As fold_tile, for a run of tiles.
static const void *fold_by_halves(const struct fold *fold, struct lw_registers *registers,
                                  int64_t first, int64_t count, void *room)
{
    if (count == 1)
        return fold_tile(fold, registers, first, room);
    alignas(LW_MIN_REGISTER_BYTES) char more_room[ROW_BYTES];
    const void *earlier = fold_by_halves(fold, registers, first, count / 2, room);
    const void *later =
        fold_by_halves(fold, registers, first + count / 2, count - count / 2, more_room);
    combine(fold, room, earlier, later, 1);
    return room;
}

static void find_maxima(const struct fold *fold, struct lw_registers *registers, int64_t first,
                        int64_t count, struct partial *result)
{
    for (int64_t number = first; number < first + count; number++) {
        struct lw_tile tile;
        lw_tiling_locate(&fold->evaluation->tiling, number, &tile);
        struct lw_argmax_candidates candidates = {
            .rows = lw_evaluate_tile(registers, &tile, NULL),
            .columns = fold->columns,
            .first_index = &tile.start[fold->evaluation->steps->fold_counter]};
        if (number == first) {
            memcpy(result->value, candidates.rows, fold->row_bytes);
            lw_fill(result->index, candidates.first_index, fold->columns, sizeof *result->index);
        }
        candidates.maxima = fold_rows(fold, registers, candidates.rows, tile.rows);
        fold->argmax(result->value, result->index, &candidates);
    }
}

static void fold_range(const struct fold *fold, struct lw_registers *registers, int64_t first,
                       int64_t count, struct partial *result);

static void fold_part(void *context, size_t way)
{
    struct split *split = context;
    int64_t start = split->count * (int64_t)way / WAYS;
    int64_t end = split->count * (int64_t)(way + 1) / WAYS;
    struct lw_registers registers;
    lw_registers_init(&registers, split->fold->evaluation);
    fold_range(split->fold, &registers, split->first + start, end - start, &split->parts[way]);
}

static void fold_in_parts(const struct fold *fold, int64_t first, int64_t count,
                          struct partial *result)
{
    struct split split;
    split.fold = fold;
    split.first = first;
    split.count = count;
    lw_pool_for(fold->evaluation->pool, WAYS, fold_part, &split);
    for (size_t apart = 1; apart < WAYS; apart *= 2)
        for (size_t way = 0; way < WAYS; way += 2 * apart)
            merge(fold, &split.parts[way], &split.parts[way + apart]);
    *result = split.parts[0];
}

static void fold_range(const struct fold *fold, struct lw_registers *registers, int64_t first,
                       int64_t count, struct partial *result)
{
    if (count >= WAYS && count >= WAYS / 2 * fold->evaluation->tiles_per_task) {
        fold_in_parts(fold, first, count, result);
    } else if (fold->argmax) {
        find_maxima(fold, registers, first, count, result);
    } else {
        const void *row = fold_by_halves(fold, registers, first, count, result->value);
        if (row != result->value)
            memcpy(result->value, row, fold->row_bytes);
    }
}

static struct fold describe(const struct lw_evaluation *evaluation, int64_t columns)
{
    enum lw_fold_kind kind = evaluation->op->fold.kind;
    enum lw_dtype dtype = evaluation->op->map->dtype;
    return (struct fold){.evaluation = evaluation,
                         .combine = lw_fold_loop(kind, dtype, evaluation->steps->vectors),
                         .argmax = kind == LW_FOLD_ARGMAX ? lw_argmax_loop_of(dtype) : NULL,
                         .columns = columns,
                         .row_bytes = (size_t)columns * lw_dtype_size(dtype)};
}

void lw_fold_tiles(struct lw_registers *registers, int64_t first)
{
    const struct lw_evaluation *evaluation = registers->evaluation;
    struct lw_tile tile;
    lw_tiling_locate(&evaluation->tiling, first, &tile);
    struct fold fold = describe(evaluation, tile.columns);
    struct partial result;
    fold_range(&fold, registers, first, evaluation->tiling.fold_count, &result);

    // Each column is a row of the copy, since they may lie apart in the output.
    size_t output = evaluation->steps->operands.output;
    size_t size = lw_dtype_size(evaluation->op->output.dtype);
    lw_copy_rectangle(evaluation->output + tile.start[output] * (int64_t)size,
                      lw_tiling_pitch(&evaluation->tiling, output).column,
                      fold.argmax ? (const void *)result.index : result.value,
                      (struct lw_pitch){.row = 1}, tile.columns, 1, size);
}
